"""What a model declares so that testing, prediction and export cannot disagree."""

from collections.abc import Sequence
from itertools import takewhile
from typing import Any

from torch import Tensor, nn

from mmvcod.datasets.clips import ClipLayout
from mmvcod.models.layers.time import is_temporal

Features = tuple[Tensor, ...]  # each has one row for each frame


class ClipModel(nn.Module):
    """A segmentor in two halves: what depends on one frame, and what on its clip.

    mmseg's ``data_preprocessor`` comes before the two, and its
    ``postprocess_result`` after them. The defaults suit a backbone, necks and a head.

    Attributes:
        clip: The frames that the model takes, and which of them it predicts.
    """

    clip: ClipLayout
    data_preprocessor: Any
    postprocess_result: Any

    @property
    def segmentor(self) -> Any:
        """The mmseg model that holds the weights."""
        return self

    def encode_frames(self, x: Tensor) -> Features:
        """The features of ``(N, C, H, W)`` frames, which need not form whole clips."""
        features: Any = x
        for stage in self.frame_stages():
            features = stage(features)
        return (x,) if features is x else tuple(features)

    def decode_clip(self, features: Features, input_size: Sequence[int]) -> Tensor:
        """Logits ``(B*P, 1 or 2, h, w)`` for the P predicted frames of B clips."""
        metas = frame_metas(len(features[0]), input_size)
        head, test_cfg = self.segmentor.decode_head, self.segmentor.test_cfg
        return head.predict(self.mix_frames(features), metas, test_cfg)

    def mix_frames(self, features: Features) -> Features:
        """Run the stages from the first that looks across frames."""
        done = len(self.frame_stages())
        mixed: Any = features if done else features[0]
        for stage in self._stages()[done:]:
            mixed = stage(mixed)
        return mixed

    def frame_stages(self) -> list[nn.Module]:
        """The backbone and necks before the first that has ``num_frames``."""
        return list(takewhile(lambda stage: not is_temporal(stage), self._stages()))

    def _stages(self) -> list[nn.Module]:
        neck = getattr(self.segmentor, "neck", None)
        necks = neck if isinstance(neck, nn.Sequential) else [neck]
        return [self.segmentor.backbone, *(neck for neck in necks if neck is not None)]


def frames_mixed_by(model: nn.Module) -> int:
    """The clip length that a model's temporal modules were built for."""
    return max(getattr(part, "num_frames", 1) for part in model.modules())


def frame_metas(count: int, size: Sequence[int]) -> list[dict]:
    """mmseg's metainfo for frames that were neither resized nor padded."""
    shapes = dict.fromkeys(("ori_shape", "img_shape", "pad_shape"), tuple(size))
    return [dict(shapes) for _ in range(count)]
