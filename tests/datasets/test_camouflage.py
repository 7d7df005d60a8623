import cv2
import numpy as np
import pytest

from mmvcod.datasets.camouflage import camouflage_frames


def test_only_motion_tells_the_animal_from_the_ground():
    rng = np.random.default_rng(0)
    cues = []  # (sequences, cue, animal | seam | ground)
    for _ in range(150):
        (before, _), (frame, mask) = camouflage_frames(rng, 2)
        pixels = frame.mean(2)
        seam = cv2.morphologyEx(mask.view(np.uint8), cv2.MORPH_GRADIENT, None) > 0
        maps = (
            pixels,
            np.abs(pixels - pixels.mean()),
            np.hypot(*np.gradient(pixels)),
            np.abs(pixels - before.mean(2)),
        )
        cues.append([[cue[at].mean() for at in (mask, seam, ~mask)] for cue in maps])
    *still, motion = np.mean(cues, axis=0)
    for animal, seam, ground in still:
        assert animal == pytest.approx(ground, rel=0.05)
        assert seam == pytest.approx(ground, rel=0.08)
    assert motion[0] > 3 * motion[2] > 0  # the camera moves too
