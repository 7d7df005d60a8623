"""Timing every network of the index, in plain PyTorch and on the fast path."""

from collections.abc import Callable, Sequence

import torch
from mmengine.device import get_device
from tqdm import tqdm

from mmvcod.benchmark.measuring import in_new_process, seconds
from mmvcod.data.table_formats import Cell, Table
from mmvcod.engine.devices import choose_precision
from mmvcod.engine.fast_model import FastModel
from mmvcod.errors import InputError, some
from mmvcod.inference.loading import LoadedModel, build_model
from mmvcod.models.segmentors.contract import ClipModel
from mmvcod.zoo.configs import load_config
from mmvcod.zoo.index import model_index


def networks_table(names: Sequence[str] = ()) -> Table:
    """Time the named networks, or else all that take frames of one size."""
    index = {name: entry for name, entry in model_index().items() if name != "default"}
    if unknown := [name for name in names if name not in index]:
        raise InputError(
            f"Cannot time {some(unknown)}. See the list in 'mmvcod models'."
        )
    best = choose_precision(torch.device(get_device()))
    precisions = list(dict.fromkeys(["fp32", best]))
    rows: list[list[Cell]] = []
    for name in tqdm(names or index, "networks", leave=False):
        (plain, *fast), peak = in_new_process(_times, index[name].config, precisions)
        speeds = [cell for t in fast for cell in (f"{t * 1e3:.0f}", f"{plain / t:.2f}")]
        rows.append([name, f"{plain * 1e3:.0f}", *speeds, peak])
    columns = [column for each in precisions for column in (f"fast {each}", "ratio")]
    return Table(
        f"Milliseconds for each frame of a stream on {get_device()}, networks only",
        ["network", "plain fp32", *columns, "peak MB"],
        rows,
    )


def steady_state(model: ClipModel, loaded: LoadedModel) -> Callable[[], object]:
    """A stream's work for one clip: encode its new frames, and decode it."""
    size = loaded.preprocessing.size
    assert size is not None
    count = len(model.clip.positions)
    frames = torch.randn(count, 3, *size, device=next(model.parameters()).device)
    rows = [position % count for position in range(model.clip.length)]

    def work() -> object:
        features = tuple(level[rows] for level in model.encode_frames(frames))
        return model.decode_clip(features, size).cpu()  # which waits for a GPU

    return work


def _times(config: str, precisions: list[str]) -> list[float]:
    loaded = build_model(load_config(config).to_dict())
    device = torch.device(get_device())

    def when_warm(model: ClipModel) -> float:
        work = steady_state(model, loaded)
        work()
        return seconds(work, repeats=2) / len(model.clip.positions)

    with torch.no_grad():
        times = [when_warm(loaded.model.to(device))]
    for precision in precisions:
        fast = FastModel(loaded.model, device, precision)
        with fast.running():
            times.append(when_warm(fast.model))
    return times
