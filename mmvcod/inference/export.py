"""Exporting a model as ONNX, or as a slim checkpoint for sharing."""

from functools import reduce
from importlib.util import find_spec
from pathlib import Path

import torch
from mmengine.config import Config
from mmseg.structures import SegDataSample
from torch import Tensor, nn

from mmvcod.errors import InputError
from mmvcod.evaluation.metric import foreground_probability
from mmvcod.inference.loading import LoadedModel, load_model
from mmvcod.media.files import atomic_path
from mmvcod.models.segmentors.adapter import as_clip_model
from mmvcod.models.segmentors.contract import frame_metas


class _ClipToProbability(nn.Module):
    """RGB from 0 to 255, ``(T, 3, H, W)``, to probabilities, ``(T, 1, H, W)``."""

    def __init__(self, loaded: LoadedModel) -> None:
        super().__init__()
        self.model = as_clip_model(loaded.model)
        options = loaded.config.model.get("data_preprocessor", {})
        self.wants_rgb = options.get("bgr_to_rgb") or options.get("rgb_to_bgr")

    def forward(self, clip: Tensor) -> Tensor:
        x = clip if self.wants_rgb else clip.flip(1)
        preprocessor = self.model.data_preprocessor
        if hasattr(preprocessor, "mean"):
            x = (x - preprocessor.mean) / preprocessor.std
        size = clip.shape[2:]
        logits = self.model.decode_clip(self.model.encode_frames(x), size)
        samples = [SegDataSample(metainfo=m) for m in frame_metas(len(logits), size)]
        self.model.postprocess_result(logits, samples)
        maps = [foreground_probability(sample.seg_logits.data) for sample in samples]
        return torch.stack(maps)[:, None]


def export_model(
    weights: str | Path, out: str | Path, config: str | Path | Config | None = None
) -> None:
    """Write ONNX if ``out`` ends in ``.onnx``, or a slim checkpoint for ``.pth``."""
    out = Path(out)
    if out.suffix not in (".onnx", ".pth"):
        raise InputError(f"{out}: must end in .onnx or .pth")
    if out.resolve() == Path(weights).resolve():
        raise InputError(f"{out}: is the input, which resuming needs. Name a new file.")
    if out.suffix == ".onnx" and find_spec("onnxscript") is None:
        raise InputError("ONNX export needs an extra: pip install '.[onnx]'")
    loaded = load_model(config, weights)
    if out.suffix == ".pth":
        loaded.save(out)
    else:
        _write_onnx(loaded, out)


def _adaptive_max_pool(x: Tensor, size: list[int]) -> tuple[Tensor, Tensor]:
    """The same windows as gathers, since ONNX pools only with a whole-number step."""
    for axis, count in zip((2, 3), size, strict=True):
        length, steps = x.shape[axis], torch.arange(count)
        first, last = steps * length // count, ((steps + 1) * length - 1) // count
        widest = max(
            ((n + 1) * length - 1) // count - n * length // count for n in range(count)
        )
        taps = [
            x.index_select(axis, torch.minimum(first + n, last))
            for n in range(widest + 1)
        ]
        x = reduce(torch.maximum, taps)
    return x, torch.zeros_like(x, dtype=torch.long)  # nothing reads the indices


def _write_onnx(loaded: LoadedModel, out: Path) -> None:
    size = loaded.preprocessing.size
    if size is None:
        raise InputError("ONNX needs a test pipeline that resizes to one fixed size")
    example = torch.zeros(loaded.clip.length, 3, *size)
    traced = torch.export.export(_ClipToProbability(loaded).eval(), (example,))
    pooling = torch.ops.aten.adaptive_max_pool2d.default
    program = torch.onnx.export(
        traced.run_decompositions({pooling: _adaptive_max_pool}),
        input_names=["clip"],
        output_names=["probability"],
        opset_version=18,
        dynamo=True,
        verbose=False,
    )
    assert program is not None
    for node in program.model.graph.all_nodes():
        node.metadata_props.clear()  # stack traces, with this computer's paths
    with atomic_path(out) as partial:
        program.save(partial, external_data=False)
