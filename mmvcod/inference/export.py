"""Exporting a model as ONNX, or as a slim checkpoint for sharing."""

from functools import reduce
from importlib.util import find_spec
from pathlib import Path

import torch
from mmengine.config import Config
from torch import Tensor, nn

from mmvcod.errors import InputError
from mmvcod.inference.loading import LoadedModel, load_model
from mmvcod.media.files import atomic_path
from mmvcod.models.layers.common import animal_probability, bilinear
from mmvcod.zoo.configs import RESIZES


class _ClipToProbability(nn.Module):
    """RGB from 0 to 255, ``(T, 3, H, W)``, to probabilities, ``(T, 1, H, W)``."""

    def __init__(self, loaded: LoadedModel) -> None:
        super().__init__()
        self.model = loaded.model
        options = loaded.config.model.get("data_preprocessor", {})
        self.wants_rgb = options.get("bgr_to_rgb") or options.get("rgb_to_bgr")

    def forward(self, clip: Tensor) -> Tensor:
        x = clip if self.wants_rgb else clip.flip(1)
        preprocessor = self.model.data_preprocessor
        if hasattr(preprocessor, "mean"):
            x = (x - preprocessor.mean) / preprocessor.std
        logits = bilinear(self.model(x, mode="tensor"), clip.shape[2:])
        return animal_probability(logits)[:, None]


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
    resizes = [step for step in loaded.pipeline if step["type"] in RESIZES]
    if len(resizes) != 1 or resizes[0].get("keep_ratio"):
        raise InputError("ONNX needs a test pipeline that resizes to one fixed size")
    width, height = resizes[0]["scale"]
    example = torch.zeros(loaded.clip_len, 3, height, width)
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
