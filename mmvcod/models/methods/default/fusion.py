"""From appearance and motion on a clip's patches to a logit for each pixel."""

from itertools import combinations_with_replacement

import torch
import torch.nn.functional as F
from mmseg.registry import MODELS
from torch import Tensor, nn

_COMPONENTS = 96  # of the patch descriptors; the rest cost time and change little
_TEMPERATURE = 0.12  # of cosine similarities
_USUAL_MOTION = 0.85  # the quantile that wind and water reach, and an animal exceeds
_AT_REST = 0.2  # the motion that noise alone reaches
_SKIRT = 0.3  # of a peak's height: where its region ends
_REGION_RADIUS = 16  # patches
_SHARPNESS = 20  # logits for the whole height of a peak
_STILL_SLOPE = 4  # the head's weight decay makes its logits too timid
_RUNNER_UP_PENALTY = 8


@MODELS.register_module()
class CueFusion(nn.Module):
    """Share evidence among look-alike patches, and outline each peak of it.

    Args:
        motion_weight: The most logits that motion adds to a patch's appearance.
        threshold: The sum at which a moving thing is as likely an animal as not.
        still_threshold: The same for appearance alone.
        outline: The share of a peak's height at which its mask ends.
    """

    def __init__(
        self,
        motion_weight: float = 6.0,
        threshold: float = 3.5,
        still_threshold: float = 0.4,
        outline: float = 0.6,
    ) -> None:
        super().__init__()
        self.motion_weight, self.outline = motion_weight, outline
        self.threshold, self.still_threshold = threshold, still_threshold

    def forward(
        self, descriptors: Tensor, appearance: Tensor, motion: Tensor
    ) -> Tensor:
        """From ``(T, C, h, w)`` and two ``(T, h, w)`` to logits ``(T, 1, 4h, 4w)``."""
        matches, weights = match_patches(descriptors)

        def shared(cue: Tensor, weights: Tensor) -> Tensor:
            mean = (cue.flatten()[matches] * weights).sum(-1) / weights.sum(-1)
            return mean.view_as(cue)[:, None]

        # An animal may move in only a few frames. So those in which nothing moves
        # hardly count, and the others are averaged as a root mean square.
        activity = motion.flatten(1).amax(1).clamp(_AT_REST, 1) ** 4
        motion = shared(motion.square(), weights * activity).sqrt()
        appearance = shared(appearance, weights)
        usual = motion.flatten(1).quantile(_USUAL_MOTION, dim=1)[:, None, None, None]
        return self.outline_peaks(appearance, (motion - usual).clamp(min=0))

    def outline_peaks(self, appearance: Tensor, motion: Tensor) -> Tensor:
        """Give each region the logit of its peak, falling away at its outline."""
        evidence = appearance + self.motion_weight * motion.tanh()
        ground = evidence.flatten(1).median(dim=1).values[:, None, None, None]
        height = (evidence - ground).clamp(min=1e-3)
        logit = torch.maximum(
            evidence - self.threshold,
            _STILL_SLOPE * (appearance - self.still_threshold),
        )
        peak, logit = _spread_peaks(height, logit)
        # Of the regions that are probably no animal, only the best stays visible.
        best = logit.amax((2, 3), keepdim=True).clamp(max=0)
        logit = logit - _RUNNER_UP_PENALTY * (best - logit).clamp(min=0)

        peak, logit = (F.interpolate(part, scale_factor=4) for part in (peak, logit))
        height = F.interpolate(height, scale_factor=4, mode="bicubic")
        inside = _SHARPNESS * (height / peak - self.outline)
        return (inside.sigmoid() * logit.sigmoid()).logit(1e-6)


def match_patches(descriptors: Tensor) -> tuple[Tensor, Tensor]:
    """For each patch of a clip, its likeliest twin in every frame.

    Returns:
        The twins' indices among all ``T*h*w`` patches, and weights that sum to 1
        over the frames. Both are ``(T*h*w, T)``.
    """
    frames = len(descriptors)
    patches = descriptors.flatten(2).mT.flatten(0, 1)  # (T*N, C)
    patches = patches - patches.mean(0)
    axes = torch.linalg.eigh(patches.T @ patches).eigenvectors[:, -_COMPONENTS:]
    by_frame = F.normalize(patches @ axes, dim=1).unflatten(0, (frames, -1))
    similarity = patches.new_empty(*by_frame.shape[:2], frames)
    matches = torch.empty_like(similarity, dtype=torch.long)
    # A pair of frames at a time fits the cache. All at once would take gigabytes.
    for at, other in combinations_with_replacement(range(frames), 2):
        pairs = by_frame[at] @ by_frame[other].T
        similarity[at, :, other], matches[at, :, other] = pairs.max(1)
        similarity[other, :, at], matches[other, :, at] = pairs.max(0)
    similarity, matches = similarity.flatten(0, 1), matches.flatten(0, 1)
    first_patch = torch.arange(frames, device=matches.device) * by_frame.shape[1]
    return matches + first_patch, (similarity / _TEMPERATURE).softmax(1)


def _spread_peaks(height: Tensor, logit: Tensor) -> tuple[Tensor, Tensor]:
    """Give each patch the greatest height and logit of the hill that it lies on."""
    both = torch.cat([height, logit], dim=1)
    for _ in range(_REGION_RADIUS):
        around = F.max_pool2d(both, 3, 1, 1)
        both = torch.where(height > _SKIRT * around[:, :1], around, both)
    peak, logit = F.max_pool2d(both, 3, 1, 1).split(1, dim=1)
    return peak, logit
