"""What a prediction gives back for each input."""

from dataclasses import dataclass
from pathlib import Path


@dataclass
class Outcome:
    """How one input went.

    Attributes:
        source: The input.
        folder: Where its results are, if it got that far.
        frames: How many frames have masks.
        present: In how many of them something was seen.
        computed: How many masks this run made; the others were there.
        seconds: How long that took.
        error: What was wrong with the input, if anything.
        read_as: How it was read, such as ``12 photos in 3 bursts``.
        refused: The error is that its saved results have other settings.
    """

    source: Path
    folder: Path | None = None
    frames: int = 0
    present: int = 0
    computed: int = 0
    seconds: float = 0.0
    error: str | None = None
    read_as: str = ""
    refused: bool = False
