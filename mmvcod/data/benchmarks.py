"""Facts about the published datasets."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Benchmark:
    """A published dataset.

    Attributes:
        name: As the papers spell it.
        folder_pattern: Matches the name of a folder that holds it.
        file_pattern: Matches its file names, where those give it away.
        common_names: Anyone might name files so, so the names alone prove nothing.
        stills: It holds unrelated images.
        test_only: It has no training part.
        masks: The number of masks in each split, or under ``all``.
        sequences: The number of sequences, likewise.
    """

    name: str
    folder_pattern: str | None = None
    file_pattern: str | None = None
    common_names: bool = False
    stills: bool = False
    test_only: bool = False
    masks: Mapping[str, int] = field(default_factory=dict)
    sequences: Mapping[str, int] = field(default_factory=dict)

    def split_with(self, masks: int) -> str | None:
        """The split that one folder with this many masks must be, if any."""
        if self.test_only:
            return "test"
        sizes = {count: split for split, count in self.masks.items() if self.stills}
        return sizes.get(masks)


BENCHMARKS = (
    Benchmark(
        "MoCA-Mask (pseudo-labels)",
        r"moca-video-(train|test)|moca.*pseudo.*",
        sequences={"train": 71},
    ),
    Benchmark(
        "MoCA-Mask",
        r"moca[-_](video|mask)|(train|test)dataset_per_sq",
        masks={"train": 3946, "test": 745},
        sequences={"train": 71, "test": 16},
    ),
    Benchmark("YUV20K", r"yuv20k", masks={"all": 24295}, sequences={"all": 91}),
    Benchmark(
        "CAD",
        r"cad(2016)?|camouflaged[-_ ]?animal[-_ ]?dataset",
        test_only=True,
        masks={"all": 191},
        sequences={"all": 9},
    ),
    Benchmark(
        "COD10K",
        file_pattern=r"cod10k-(non)?cam-.*",
        stills=True,
        masks={"train": 3040, "test": 2026},
    ),
    Benchmark(
        "CAMO",
        file_pattern=r"camourflage_\d+\..*",
        stills=True,
        masks={"train": 1000, "test": 250},
    ),
    Benchmark(
        "CHAMELEON",
        file_pattern=r"animal-[1-9]\d?\..*",
        common_names=True,
        stills=True,
        test_only=True,
        masks={"all": 76},
    ),
    Benchmark("NC4K", r"nc4k", stills=True, test_only=True, masks={"all": 4121}),
)

_FOLDERS_ABOVE = 4  # CAD/converted_mask/frog/groundtruth is the deepest layout


def identify(folder: Path, file_name: str, count: int = 0) -> Benchmark | None:
    """The benchmark that a folder of frames or masks belongs to, if it is known.

    Args:
        folder: The folder.
        file_name: One of its files.
        count: How many files it holds, where that is known.
    """
    parts = [
        part.lower() for part in folder.absolute().parts[: -_FOLDERS_ABOVE - 1 : -1]
    ]
    for benchmark in BENCHMARKS:
        pattern = benchmark.file_pattern
        if pattern and re.fullmatch(pattern, file_name.lower()):
            is_named = any(benchmark.name.lower() in part for part in parts[:2])
            is_whole = count in benchmark.masks.values()
            if is_named or is_whole or not benchmark.common_names:
                return benchmark
    for part in parts:
        for benchmark in BENCHMARKS:
            pattern = benchmark.folder_pattern
            if pattern and re.fullmatch(pattern, part):
                return benchmark
    return None
