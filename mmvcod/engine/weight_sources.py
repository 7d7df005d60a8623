"""Opening whatever users give as weights."""

from pathlib import Path

from mmvcod.engine.checkpoints import FORMAT_VERSION, plain, read_checkpoint
from mmvcod.zoo.convert import convert, recognise


def open_weights(source: str | Path) -> dict:
    """Read our checkpoint, or a method's published file as if it were one.

    Args:
        source: A file. A model that was published in two files takes both, with a
            comma between them.

    Returns:
        ``read_checkpoint``'s result. That of a published file has our names for
        its tensors, its method's config, and ``converted``, a ``Converted``.
    """
    checkpoints = {str(file): read_checkpoint(file) for file in weight_files(source)}
    first, *others = checkpoints.values()
    if not others and recognise(first["state_dict"]) is None:
        return first
    done = convert({name: each["state_dict"] for name, each in checkpoints.items()})
    record = dict(format_version=FORMAT_VERSION, config=plain(done.config().to_dict()))
    return dict(state_dict=done.weights, meta=dict(mmvcod=record), converted=done)


def weight_files(source: str | Path) -> list[Path]:
    """The files that ``source`` stands for."""
    whole = Path(source).expanduser()
    parts = [Path(part.strip()).expanduser() for part in str(source).split(",")]
    return parts if not whole.is_file() and parts[0].is_file() else [whole]
