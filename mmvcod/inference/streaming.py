"""Running a model over a stream of frames, one clip in memory at a time."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import cycle

import cv2
import numpy as np
import torch
from mmengine.dataset import Compose
from mmengine.registry import DefaultScope
from mmseg.structures import SegDataSample
from torch import Tensor

from mmvcod.datasets.clips import Clip
from mmvcod.engine.fast_model import FastModel
from mmvcod.evaluation.metric import probability_maps, published_map
from mmvcod.inference.extras import Upscaler
from mmvcod.inference.loading import LoadedModel
from mmvcod.models.segmentors.adapter import as_clip_model
from mmvcod.models.segmentors.contract import Features


@dataclass(eq=False)
class PreparedFrame:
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
        self.clip = loaded.clip
        self.overlap = overlap
        self.upscaler = upscaler
        with DefaultScope.overwrite_default_scope("mmseg"):
            self._pipeline = Compose(loaded.preprocessing.steps)

    def __call__(
        self, frames: Iterable[np.ndarray], stretch: bool = False
    ) -> Iterator[np.ndarray]:
        """Yield a uint8 probability map for each RGB frame, in order.

        With ``stretch``, each map is stretched to 0..255 before it is rounded.
        """
        return self.maps(map(self.prepare, frames), stretch)

    def maps(
        self, prepared: Iterable[PreparedFrame], stretch: bool = False
    ) -> Iterator[np.ndarray]:
        """The same for prepared frames, which keep their features for another call."""
        phases = [
            self._maps_of_phase(phase, stretch)
            for phase in _dealt(prepared, self.clip.stride)
        ]
        for phase in cycle(phases):
            if (found := next(phase, None)) is None:
                return
            yield found

    def _maps_of_phase(
        self, frames: Iterable[PreparedFrame], stretch: bool
    ) -> Iterator[np.ndarray]:
        for clip in self.clip.cut(frames, self.overlap):
            if clip.owned:
                with self.fast.running():
                    self._encode(dict.fromkeys(clip.items))
                    samples = self._decode(clip)
                    if stretch:
                        maps = [published_map(sample)[0] for sample in samples]
                    else:
                        maps = probability_maps(s.seg_logits.data for s in samples)
                yield from maps

    def prepare(self, frame: np.ndarray) -> PreparedFrame:
        seen = self.upscaler(frame) if self.upscaler else frame
        bgr = cv2.cvtColor(seen, cv2.COLOR_RGB2BGR)
        shapes = dict(img_shape=bgr.shape[:2], ori_shape=frame.shape[:2])
        packed = self._pipeline(dict(img=bgr, **shapes))
        return PreparedFrame(packed["inputs"], packed["data_samples"])

    def _encode(self, distinct: Iterable[PreparedFrame]) -> None:
        frames = [frame for frame in distinct if not frame.features]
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

    def _decode(self, clip: Clip[PreparedFrame]) -> Iterator[SegDataSample]:
        levels = zip(*(frame.features for frame in clip.items), strict=True)
        features = tuple(torch.cat(level) for level in levels)
        logits = self.model.decode_clip(features, clip.items[0].input_size)
        for at, frame_logits in zip(self.clip.positions, logits, strict=True):
            if at in clip.owned:  # one at a time, since these are at the source's size
                sample = SegDataSample(metainfo=clip.items[at].sample.metainfo)
                self.model.postprocess_result(frame_logits[None], [sample])
                yield sample


def _dealt(
    frames: Iterable[PreparedFrame], count: int
) -> list[Iterator[PreparedFrame]]:
    """Deal a stream out to ``count`` streams in turn, reading it only on demand."""
    queues: list[deque[PreparedFrame]] = [deque() for _ in range(count)]
    arrivals = zip(frames, cycle(queues))

    def drain(own: deque[PreparedFrame]) -> Iterator[PreparedFrame]:
        while True:
            while not own:
                frame, queue = next(arrivals, (None, own))
                if frame is None:
                    return
                queue.append(frame)
            yield own.popleft()

    return [drain(queue) for queue in queues]
