"""Writing a method's published weights as one of our checkpoints."""

from dataclasses import dataclass
from pathlib import Path

from mmvcod.engine.weight_sources import open_weights, weight_files
from mmvcod.errors import InputError
from mmvcod.inference.loading import model_from
from mmvcod.zoo.convert import unknown_file


@dataclass(frozen=True)
class Conversion:
    """What became of a published file's tensors.

    Attributes:
        title: The network that the tensors belong to.
        num_frames: 1 for an image model.
        converted: How many tensors the new checkpoint holds.
        left_out: The other tensors' names, under the reason for each.
    """

    title: str
    num_frames: int
    converted: int
    left_out: dict[str, list[str]]


def convert_weights(source: str | Path, target: str | Path) -> Conversion:
    """Write a checkpoint that carries its config, and list what it leaves out."""
    if Path(target).resolve() in map(Path.resolve, weight_files(source)):
        raise InputError(f"{target}: is the input. Name a new file.")
    checkpoint = open_weights(source)
    if "converted" not in checkpoint:
        raise unknown_file(source)
    loaded = model_from(None, checkpoint, source)
    loaded.save(Path(target))
    done = checkpoint["converted"]
    return Conversion(
        done.table.title, loaded.clip.length, len(done.weights), done.left_out
    )
