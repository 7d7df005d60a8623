"""Running a model over a stream of frames, one clip in memory at a time."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import takewhile

import cv2
import numpy as np
import torch
from mmengine.dataset import Compose
from mmengine.registry import DefaultScope
from mmseg.models import EncoderDecoder
from mmseg.structures import SegDataSample
from torch import Tensor, nn

from mmvcod.datasets.clips import Clip, cut_clips
from mmvcod.engine.fast_model import FastModel
from mmvcod.errors import InputError
from mmvcod.evaluation.metric import probability_maps
from mmvcod.inference.extras import Upscaler
from mmvcod.inference.loading import LoadedModel
from mmvcod.models.layers.time import is_temporal


@dataclass(eq=False)
class _Frame:
    pixels: Tensor  # uint8 at the model's size, so that little goes to a GPU
    sample: SegDataSample
    features: tuple[Tensor, ...] = ()  # each (1, C, H, W)


class ClipStreamer:
    """Gives the maps of ``tools/test.py``, computing each frame's features once.

    The model is cut before its first temporal module. What comes before runs on
    each frame once, and overlapping clips share the result.
    """

    def __init__(
        self,
        loaded: LoadedModel,
        fast: FastModel,
        overlap: int,
        upscaler: Upscaler | None,
    ) -> None:
        self.fast = fast
        self.model = model = fast.model
        self.clip_len = loaded.clip_len
        self.overlap = overlap
        self.upscaler = upscaler
        with DefaultScope.overwrite_default_scope("mmseg"):
            self._pipeline = Compose(loaded.pipeline)

        neck = getattr(model, "neck", None) or []
        stages = [model.backbone, *([neck] if _is_single(neck) else neck)]
        self._whole = (
            type(model) is not EncoderDecoder
            or (model.test_cfg or {}).get("mode") == "slide"
            or is_temporal(model.backbone)
        )
        self._per_frame = list(takewhile(lambda stage: not is_temporal(stage), stages))
        self._per_clip = stages[len(self._per_frame) :]

    def __call__(
        self, frames: Iterable[np.ndarray], stills: bool = False
    ) -> Iterator[np.ndarray]:
        """Yield a uint8 probability map for each RGB frame, in order."""
        prepared = map(self._prepare, frames)
        for run in ([frame] for frame in prepared) if stills else [prepared]:
            for clip in cut_clips(run, self.clip_len, self.overlap):
                with self.fast.running():
                    self._encode(
                        [f for f in dict.fromkeys(clip.items) if not f.features]
                    )
                    maps = probability_maps(self._decode(clip))
                yield from maps

    def _prepare(self, frame: np.ndarray) -> _Frame:
        is_rgb = isinstance(frame, np.ndarray) and frame.shape[2:] == (3,)
        if not is_rgb or frame.dtype != np.uint8 or not frame.size:
            found = getattr(frame, "dtype", type(frame)), getattr(frame, "shape", "")
            raise InputError(f"A frame must be RGB uint8, (H, W, 3), not {found}")
        seen = self.upscaler(frame) if self.upscaler else frame
        bgr = cv2.cvtColor(seen, cv2.COLOR_RGB2BGR)
        shapes = dict(img_shape=bgr.shape[:2], ori_shape=frame.shape[:2])
        packed = self._pipeline(dict(img=bgr, **shapes))
        return _Frame(packed["inputs"], packed["data_samples"])

    def _encode(self, frames: list[_Frame]) -> None:
        batch = self.model.data_preprocessor(
            dict(
                inputs=[frame.pixels for frame in frames],
                data_samples=[frame.sample for frame in frames],
            )
        )
        features = batch["inputs"]
        for stage in () if self._whole else self._per_frame:
            features = stage(features)
        levels = [features] if self._whole else features
        for at, frame in enumerate(frames):
            frame.features = tuple(level[at : at + 1] for level in levels)
            frame.sample = batch["data_samples"][at]

    def _decode(self, clip: Clip[_Frame]) -> Iterator[Tensor]:
        levels = zip(*(frame.features for frame in clip.items), strict=True)
        features = tuple(torch.cat(level) for level in levels)
        metas = [frame.sample.metainfo for frame in clip.items]
        if self._whole:
            logits = self.model.inference(features[0], metas)
        else:
            for stage in self._per_clip:
                features = stage(features)
            logits = self.model.decode_head.predict(
                features, metas, self.model.test_cfg
            )
        for at in clip.owned:  # one at a time, since these are at the source's size
            sample = SegDataSample(metainfo=metas[at])
            self.model.postprocess_result(logits[at : at + 1], [sample])
            yield sample.seg_logits.data


def _is_single(neck: object) -> bool:
    return not isinstance(neck, list | nn.Sequential)
