"""Following one object with SAM 2, in one direction and in bounded memory."""

from typing import NamedTuple

import numpy as np
import torch

from mmvcod.media.images import resize_to
from mmvcod.sam.model import Features, Sam
from mmvcod.sam.prompts import Prompt, from_runs

_BOX_LABELS = (2, 3)  # SAM 2 takes a box as two clicks of these kinds


class Estimate(NamedTuple):
    """SAM 2's answer for one frame.

    Attributes:
        logits: A small square that covers the frame, positive on the object.
        confidence: From 0 to 1, in the mask or, if it is empty, in the absence.
    """

    logits: np.ndarray
    confidence: float

    def mask(self, shape: tuple[int, int]) -> np.ndarray:
        return resize_to(self.logits, shape) > 0


class Tracker:
    """Takes prompted frames, then the frames that follow them (or precede them).

    Args:
        sam: The model.
        shape: The height and width that prompts refer to.
        recent: How many of the latest frames to attend to, beside the prompted
            ones. Time grows with it, and SAM 2 was trained with 6.
    """

    def __init__(self, sam: Sam, shape: tuple[int, int], recent: int = 6) -> None:
        from transformers import Sam2VideoInferenceSession

        self._sam, self._shape, self._recent = sam, shape, recent
        self._session = Sam2VideoInferenceSession(
            inference_device=sam.device,
            inference_state_device=sam.device,
            dtype=torch.float32,
        )
        self._session.obj_id_to_idx(0)
        self._step = 0

    def prompt(self, features: Features, prompt: Prompt) -> Estimate:
        """Segment a prompted frame, and remember it for good."""
        if prompt.runs is not None:
            mask = self._sam.squared(from_runs(prompt.runs, self._shape)[..., None])
            self._session.add_mask_inputs(0, self._step, (mask >= 0.5).float())
        else:
            corners = np.reshape(prompt.box or [], (-1, 2))
            labelled = [[*xy, n] for xy, n in zip(corners, _BOX_LABELS, strict=False)]
            points = torch.tensor([[labelled + (prompt.clicks or [])]]).float()
            scale = self._sam.side / torch.tensor(self._shape[::-1])
            inputs = dict(
                point_coords=points[..., :2] * scale, point_labels=points[..., 2].int()
            )
            self._session.add_point_inputs(0, self._step, inputs)
        self._session.obj_with_new_inputs = [0]
        return self.follow(features)

    def recall(self, features: Features, runs: str) -> None:
        """Remember a mask as if it had just been tracked, to take up a stopped run."""
        self._session.frames_tracked_per_obj[0][self._step] = {"reverse": False}
        self.prompt(features, Prompt(runs))

    def follow(self, features: Features) -> Estimate:
        """Segment the next frame."""
        self._session.cache.cache_vision_features(
            self._step,
            {"vision_feats": features, "vision_pos_embeds": self._sam.positions},
        )
        with self._sam.running():
            # A frame makes the session stream; its cached features are used instead.
            output = self._sam.model(self._session, self._step, frame=torch.empty(0))
        self._forget()
        self._step += 1
        presence = float(output.object_score_logits.float().sigmoid())
        confidence = presence * self._sam.quality if presence > 0.5 else 1 - presence
        return Estimate(output.pred_masks[0, 0].float().cpu().numpy(), confidence)

    def _forget(self) -> None:
        """A session keeps several MB of every frame; the model reads only a few."""
        session = self._session
        session.cache.clear_all()
        session.processed_frames = None
        session.frames_tracked_per_obj[0].clear()
        tracked = session.output_dict_per_obj[0]["non_cond_frame_outputs"]
        tracked.get(self._step, {}).pop("high_res_masks", None)
        if old := tracked.get(self._step - self._recent):
            # It stays an object pointer, and its picture is no longer attended to.
            old["maskmem_features"] = old["maskmem_features"][:0].clone()
            old["maskmem_pos_enc"] = old["maskmem_pos_enc"][:0].clone()
        pointers = self._sam.model.config.max_object_pointers_in_encoder
        tracked.pop(self._step - pointers, None)
