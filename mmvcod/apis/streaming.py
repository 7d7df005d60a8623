"""Running a model over a stream of frames, one clip in memory at a time."""

from collections.abc import Iterable, Iterator
from itertools import takewhile
from typing import NamedTuple

import cv2
import numpy as np
import torch
from mmengine.dataset import Compose
from mmengine.registry import DefaultScope
from mmseg.models import EncoderDecoder
from mmseg.structures import SegDataSample
from torch import Tensor, nn

from mmvcod.apis.loading import LoadedModel
from mmvcod.datasets.clips import Clip, cut_clips
from mmvcod.errors import InputError
from mmvcod.evaluation.metric import probability_map


class _Encoded(NamedTuple):
    features: tuple[Tensor, ...]  # each (1, C, H, W)
    sample: SegDataSample


class ClipStreamer:
    """Gives the maps of ``tools/test.py``, computing each frame's features once.

    The model is cut before its first temporal module. What comes before runs on
    each frame as it arrives, and overlapping clips share the result.
    """

    def __init__(self, loaded: LoadedModel, overlap: int) -> None:
        self.model = model = loaded.model
        self.clip_len = loaded.clip_len
        self.overlap = overlap
        with DefaultScope.overwrite_default_scope("mmseg"):
            self._pipeline = Compose(loaded.pipeline)

        neck = getattr(model, "neck", None) or []
        stages = [model.backbone, *([neck] if _is_single(neck) else neck)]
        self._whole = (
            type(model) is not EncoderDecoder
            or (model.test_cfg or {}).get("mode") == "slide"
            or _is_temporal(model.backbone)
        )
        self._per_frame = list(takewhile(lambda stage: not _is_temporal(stage), stages))
        self._per_clip = stages[len(self._per_frame) :]

    def __call__(
        self, frames: Iterable[np.ndarray], stills: bool = False
    ) -> Iterator[np.ndarray]:
        """Yield a uint8 probability map for each RGB frame, in order."""
        encoded = map(self._encode, frames)
        for run in ([frame] for frame in encoded) if stills else [encoded]:
            for clip in cut_clips(run, self.clip_len, self.overlap):
                yield from self._decode(clip)

    @torch.inference_mode()
    def _encode(self, frame: np.ndarray) -> _Encoded:
        is_rgb = isinstance(frame, np.ndarray) and frame.shape[2:] == (3,)
        if not is_rgb or frame.dtype != np.uint8 or not frame.size:
            found = getattr(frame, "dtype", type(frame)), getattr(frame, "shape", "")
            raise InputError(f"A frame must be RGB uint8, (H, W, 3), not {found}")
        shape = frame.shape[:2]
        bgr = cv2.cvtColor(frame, cv2.COLOR_RGB2BGR)
        packed = self._pipeline(dict(img=bgr, img_shape=shape, ori_shape=shape))
        batch = self.model.data_preprocessor({key: [packed[key]] for key in packed})
        features = batch["inputs"]
        if self._whole:
            return _Encoded((features,), batch["data_samples"][0])
        for stage in self._per_frame:
            features = stage(features)
        return _Encoded(tuple(features), batch["data_samples"][0])

    @torch.inference_mode()
    def _decode(self, clip: Clip[_Encoded]) -> list[np.ndarray]:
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
        maps = []
        for at in clip.owned:  # one at a time, since these are at the source's size
            sample = SegDataSample(metainfo=metas[at])
            self.model.postprocess_result(logits[at : at + 1], [sample])
            maps.append(probability_map(sample.seg_logits.data))
        return maps


def _is_single(neck: object) -> bool:
    return not isinstance(neck, list | nn.Sequential)


def _is_temporal(module: nn.Module) -> bool:
    return any(hasattr(part, "num_frames") for part in module.modules())
