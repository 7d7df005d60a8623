"""SAM 2's memory of one object, which stays the same size however long it runs."""

import numpy as np
import torch

from mmvcod.sam.crops import Shape
from mmvcod.sam.model import Features, Sam
from mmvcod.sam.prompts import Prompt, from_runs

_BOX_LABELS = (2, 3)  # SAM 2 takes a box as two clicks of these kinds


Answer = tuple[np.ndarray, float]  # square logits, and the confidence in them


class ObjectMemory:
    """Takes prompted pictures, then the pictures that follow them (or precede them).

    Args:
        sam: The model.
        recent: How many of the latest frames to attend to, beside the prompted
            ones. Time grows with it, and SAM 2 was trained with 6.
    """

    def __init__(self, sam: Sam, recent: int = 6) -> None:
        from transformers import Sam2VideoInferenceSession

        self._sam, self._recent = sam, recent
        self._session = Sam2VideoInferenceSession(
            inference_device=sam.device,
            inference_state_device=sam.device,
            dtype=torch.float32,
        )
        self._session.obj_id_to_idx(0)
        self._step = 0

    def prompt(
        self, features: Features, prompt: Prompt, shape: Shape, lasting: bool = True
    ) -> Answer:
        """Segment a prompted picture.

        Args:
            features: The picture's.
            prompt: In the pixels of a picture of ``shape``.
            shape: Its height and width.
            lasting: Remember it for good, and not as if it had just been tracked.
        """
        if not lasting:
            self._session.frames_tracked_per_obj[0][self._step] = {"reverse": False}
        if prompt.runs is not None:
            mask = self._sam.squared(from_runs(prompt.runs, shape)[..., None])
            self._session.add_mask_inputs(0, self._step, (mask >= 0.5).float())
        else:
            corners = np.reshape(prompt.box or [], (-1, 2))
            labelled = [[*xy, n] for xy, n in zip(corners, _BOX_LABELS, strict=False)]
            points = torch.tensor([[labelled + (prompt.clicks or [])]]).float()
            scale = self._sam.side / torch.tensor(shape[::-1])
            inputs = dict(
                point_coords=points[..., :2] * scale, point_labels=points[..., 2].int()
            )
            self._session.add_point_inputs(0, self._step, inputs)
        self._session.obj_with_new_inputs = [0]
        return self.follow(features)

    def follow(self, features: Features) -> Answer:
        """Segment the next picture."""
        self._forget()
        self._session.cache.cache_vision_features(
            self._step,
            {"vision_feats": features, "vision_pos_embeds": self._sam.positions},
        )
        with self._sam.running():
            # A frame makes the session stream; its cached features are used instead.
            output = self._sam.model(self._session, self._step, frame=torch.empty(0))
        self._session.cache.clear_all()
        self._step += 1
        presence = float(output.object_score_logits.float().sigmoid())
        confidence = presence * self._sam.quality if presence > 0.5 else 1 - presence
        return output.pred_masks[0, 0].float().cpu().numpy(), confidence

    def undo(self) -> None:
        """Forget the last picture, so that another view of it can take its place."""
        self._step -= 1
        session = self._session
        for kept in (
            *session.output_dict_per_obj[0].values(),
            session.frames_tracked_per_obj[0],
            session.point_inputs_per_obj[0],
            session.mask_inputs_per_obj[0],
        ):
            kept.pop(self._step, None)

    def _forget(self) -> None:
        """A session keeps several MB of every frame; the model reads only a few."""
        session, last = self._session, self._step - 1
        session.processed_frames = None
        for kept in (session.frames_tracked_per_obj, session.mask_inputs_per_obj):
            kept[0].pop(last, None)
        tracked = session.output_dict_per_obj[0]["non_cond_frame_outputs"]
        tracked.get(last, {}).pop("high_res_masks", None)
        if old := tracked.get(last - self._recent):
            # It stays an object pointer, and its picture is no longer attended to.
            old["maskmem_features"] = old["maskmem_features"][:0].clone()
            old["maskmem_pos_enc"] = old["maskmem_pos_enc"][:0].clone()
        pointers = self._sam.model.config.max_object_pointers_in_encoder
        tracked.pop(last - pointers, None)
