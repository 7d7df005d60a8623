"""Opening whatever users give as weights."""

from difflib import get_close_matches
from pathlib import Path

import mmvcod
from mmvcod.engine.checkpoints import FORMAT_VERSION, plain, read_checkpoint
from mmvcod.engine.downloads import download, is_url
from mmvcod.errors import InputError
from mmvcod.zoo.convert import convert, recognise
from mmvcod.zoo.index import Entry, model_index


def open_weights(source: str | Path) -> dict:
    """Read our checkpoint, or a method's published file as if it were one.

    Args:
        source: A file, a URL, or a name from the index. A model that was published
            in two files takes both, with a comma between them.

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
    """The files that ``source`` stands for, downloaded where they have to be."""
    parts = [part.strip() for part in str(source).split(",")]
    is_list = Path(parts[0]).expanduser().is_file() or all(map(is_url, parts))
    if Path(source).expanduser().is_file() or not is_list:
        parts = [str(source)]
    return [_local_file(part) for part in parts]


def _local_file(source: str) -> Path:
    if is_url(source):
        return download(source)
    path = Path(source).expanduser()
    if path.is_file():
        return path
    if entry := model_index().get(source):
        return _weights_of(entry)
    if near := get_close_matches(source, model_index(), cutoff=0.8):
        raise InputError(f"{source}: no such checkpoint. Did you mean '{near[0]}'?")
    return path


def _weights_of(entry: Entry) -> Path:
    if entry.weights and is_url(entry.weights):
        return download(entry.weights)
    if entry.weights:
        return Path(mmvcod.__file__).parents[1] / entry.weights
    if entry.weights_page:
        raise InputError(
            f"{entry.name}: its authors give no link that a program can follow. "
            f"Download the weights from {entry.weights_page} and give their path."
        )
    raise InputError(
        f"{entry.name} has no published weights. "
        f"Train it with: mmvcod train {entry.config}"
    )
