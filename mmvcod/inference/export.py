"""Exporting a model as ONNX, or as a slim checkpoint for sharing."""

from collections.abc import Sequence
from functools import reduce
from importlib.util import find_spec
from pathlib import Path
from unittest.mock import patch

import cv2
import numpy as np
import torch
import torch.nn.functional as F
from mmengine.config import Config
from mmseg.structures import SegDataSample
from timm.layers import to_2tuple
from torch import Tensor, nn

from mmvcod.datasets.camouflage import camouflage_frames
from mmvcod.errors import InputError
from mmvcod.evaluation.metric import foreground_probability
from mmvcod.inference.loading import LoadedModel, load_model
from mmvcod.media.files import atomic_path
from mmvcod.models.segmentors.adapter import as_clip_model
from mmvcod.models.segmentors.contract import frame_metas

_TOLERANCE = 1 / 255  # of a probability, between the exported file and the model


class _ClipToProbability(nn.Module):
    """RGB from 0 to 255, ``(T, 3, H, W)``, to probabilities, ``(P, 1, H, W)``."""

    def __init__(self, loaded: LoadedModel) -> None:
        super().__init__()
        self.model = as_clip_model(loaded.model)

    def forward(self, clip: Tensor) -> Tensor:
        x, samples = self._prepared(clip)
        logits = self.model.decode_clip(self.model.encode_frames(x), x.shape[2:])
        predicted = self.model.clip.predicted(samples)
        return _probabilities(self.model.postprocess_result(logits, predicted))

    @torch.no_grad()
    def as_tested(self, clip: Tensor) -> Tensor:
        """The same through the segmentor's own ``predict``."""
        return _probabilities(self.model.segmentor.predict(*self._prepared(clip)))

    def _prepared(self, clip: Tensor) -> tuple[Tensor, list[SegDataSample]]:
        metas = frame_metas(len(clip), clip.shape[2:])
        samples = [SegDataSample(metainfo=meta) for meta in metas]
        data = dict(inputs=list(clip.flip(1)), data_samples=samples)
        batch = self.model.data_preprocessor(data)
        for sample in batch["data_samples"]:
            sample.set_metainfo(dict(loose_frame=False))  # they are one clip
        return batch["inputs"], batch["data_samples"]


def _probabilities(samples: list[SegDataSample]) -> Tensor:
    maps = [foreground_probability(sample.seg_logits.data) for sample in samples]
    return torch.stack(maps)[:, None]


def export_model(
    weights: str | Path, out: str | Path, config: str | Path | Config | None = None
) -> None:
    """Write ONNX if ``out`` ends in ``.onnx``, or a slim checkpoint for ``.pth``.

    An ONNX file is written only if ONNX Runtime computes from it what the model does.
    """
    out = Path(out)
    if out.suffix not in (".onnx", ".pth"):
        raise InputError(f"{out}: must end in .onnx or .pth")
    if out.resolve() == Path(weights).resolve():
        raise InputError(f"{out}: is the input, which resuming needs. Name a new file.")
    if out.suffix == ".onnx" and not all(map(find_spec, ("onnxscript", "onnxruntime"))):
        raise InputError("ONNX export needs an extra: pip install '.[onnx]'")
    loaded = load_model(config, weights)
    if out.suffix == ".pth":
        loaded.save(out)
    else:
        _write_onnx(loaded, out)


def _adaptive_max_pool(
    x: Tensor, size: int | Sequence[int], return_indices: bool = False
) -> Tensor:
    """The same windows as gathers, since ONNX pools only with a whole-number step."""
    assert not return_indices
    for axis, count in zip((2, 3), to_2tuple(size), strict=True):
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
    return x


def _write_onnx(loaded: LoadedModel, out: Path) -> None:
    if obstacle := getattr(loaded.model, "onnx_obstacle", None):
        raise InputError(f"This model cannot be written as ONNX: {obstacle}")
    size = loaded.preprocessing.size
    if size is None:
        raise InputError("ONNX needs a test pipeline that resizes to one fixed size")
    model = _ClipToProbability(loaded).eval()
    example = torch.zeros(loaded.clip.length, 3, *size)
    with patch.object(F, "adaptive_max_pool2d", _adaptive_max_pool):
        traced = torch.export.export(model, (example,))
    program = torch.onnx.export(
        traced,
        input_names=["clip"],
        output_names=["probability"],
        opset_version=18,
        dynamo=True,
        verbose=False,
        optimize=False,  # ONNX Runtime does that below, many times as fast
    )
    assert program is not None
    for node in program.model.graph.all_nodes():
        node.metadata_props.clear()  # stack traces, with this computer's paths
    with atomic_path(out) as partial:
        _simplify(program.model_proto.SerializeToString(), partial)
        _check(partial, model, size)


def _simplify(graph: bytes, file: Path) -> None:
    """Fold constants and norms. The basic level keeps to standard operators."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = (
        onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    )
    options.optimized_model_filepath = str(file)
    options.log_severity_level = 3  # errors only
    onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])


def _check(file: Path, model: _ClipToProbability, size: tuple[int, int]) -> None:
    import onnxruntime

    frames = camouflage_frames(np.random.default_rng(0), model.model.clip.length)
    pixels = np.stack([cv2.resize(frame, size[::-1]) for frame, _ in frames])
    clip = np.ascontiguousarray(pixels.transpose(0, 3, 1, 2), np.float32)
    session = onnxruntime.InferenceSession(file, providers=["CPUExecutionProvider"])
    (found,) = session.run(None, {"clip": clip})
    gap = np.abs(found - model.as_tested(torch.from_numpy(clip)).numpy()).max()
    if not gap <= _TOLERANCE:
        raise InputError(
            f"The ONNX model's probabilities differ from this model's by {gap:.3f}, "
            "so no file was written. A component behaves otherwise when it is traced."
        )
