"""Running a model over a stream of frames, one clip in memory at a time."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import cv2
import numpy as np
import torch
from mmengine.dataset import Compose
from mmengine.registry import DefaultScope
from mmseg.structures import SegDataSample
from torch import Tensor

from mmvcod.datasets.clips import Clip
from mmvcod.engine.fast_model import FastModel
from mmvcod.evaluation.metric import probability_maps
from mmvcod.inference.extras import Upscaler
from mmvcod.inference.loading import LoadedModel
from mmvcod.models.segmentors.adapter import as_clip_model
from mmvcod.models.segmentors.contract import Features


@dataclass(eq=False)
class _Frame:
    pixels: Tensor  # uint8 at the model's size, so that little goes to a GPU
    sample: SegDataSample
    features: Features = ()  # each with one row
    input_size: tuple[int, ...] = ()  # once padded


class ClipStreamer:
    """Gives the maps of ``tools/test.py``, computing each frame's features once."""

    def __init__(
        self,
        loaded: LoadedModel,
        fast: FastModel,
        overlap: int,
        upscaler: Upscaler | None,
    ) -> None:
        self.fast = fast
        self.model = as_clip_model(fast.model)
        self.overlap = overlap
        self.upscaler = upscaler
        with DefaultScope.overwrite_default_scope("mmseg"):
            self._pipeline = Compose(loaded.preprocessing.steps)

    def __call__(
        self, frames: Iterable[np.ndarray], stills: bool = False
    ) -> Iterator[np.ndarray]:
        """Yield a uint8 probability map for each RGB frame, in order."""
        prepared = map(self._prepare, frames)
        for run in ([frame] for frame in prepared) if stills else [prepared]:
            for clip in self.model.clip.cut(run, self.overlap):
                with self.fast.running():
                    self._encode(
                        [f for f in dict.fromkeys(clip.items) if not f.features]
                    )
                    maps = probability_maps(self._decode(clip))
                yield from maps

    def _prepare(self, frame: np.ndarray) -> _Frame:
        seen = self.upscaler(frame) if self.upscaler else frame
        bgr = cv2.cvtColor(seen, cv2.COLOR_RGB2BGR)
        shapes = dict(img_shape=bgr.shape[:2], ori_shape=frame.shape[:2])
        packed = self._pipeline(dict(img=bgr, **shapes))
        return _Frame(packed["inputs"], packed["data_samples"])

    def _encode(self, frames: list[_Frame]) -> None:
        if not frames:
            return
        batch = self.model.data_preprocessor(
            dict(
                inputs=[frame.pixels for frame in frames],
                data_samples=[frame.sample for frame in frames],
            )
        )
        levels = self.model.encode_frames(batch["inputs"])
        for at, frame in enumerate(frames):
            frame.features = tuple(level[at : at + 1] for level in levels)
            frame.sample = batch["data_samples"][at]
            frame.input_size = batch["inputs"].shape[2:]

    def _decode(self, clip: Clip[_Frame]) -> Iterator[Tensor]:
        levels = zip(*(frame.features for frame in clip.items), strict=True)
        features = tuple(torch.cat(level) for level in levels)
        logits = self.model.decode_clip(features, clip.items[0].input_size)
        positions = self.model.clip.predicted(list(range(len(clip.items))))
        for at, frame_logits in zip(positions, logits, strict=True):
            if at in clip.owned:  # one at a time, since these are at the source's size
                sample = SegDataSample(metainfo=clip.items[at].sample.metainfo)
                self.model.postprocess_result(frame_logits[None], [sample])
                yield sample.seg_logits.data
