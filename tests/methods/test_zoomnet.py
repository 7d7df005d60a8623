from tests.golden import seeded_masks
from tests.parity import Parity


class TestZoomNet(Parity):
    name = "zoomnet"

    def targets(self, inputs, masks):
        return dict(gt_sem_seg=seeded_masks(2, 128, 128).long())  # the middle view's
