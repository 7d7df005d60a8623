"""Predicting frames that do not come in clips, as mmseg's inference tools send them."""

from mmseg.utils import SampleList
from torch import Tensor

from mmvcod.models.segmentors.contract import ClipModel


def are_loose(samples: SampleList | None) -> bool:
    """Whether ``ClipDataPreProcessor`` got these samples one by one, not as clips."""
    return bool(samples and samples[0].get("loose_frame"))


def predict_as_video(
    model: ClipModel, frames: Tensor, samples: SampleList
) -> SampleList:
    """A result for each of a video's consecutive frames; one image is repeated."""
    features = model.encode_frames(frames)
    results = []
    for clip in model.clip.cut(range(len(frames))):
        chosen = tuple(level[clip.items] for level in features)
        logits = model.decode_clip(chosen, frames.shape[2:])
        logits = logits[[model.clip.positions.index(at) for at in clip.owned]]
        owners = [samples[clip.items[position]] for position in clip.owned]
        results += model.postprocess_result(logits, owners)
    return results
