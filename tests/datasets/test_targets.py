import numpy as np
from mmcv.transforms import Compose
from mmseg.datasets.transforms import PackSegInputs, RandomFlip

from mmvcod.datasets.transforms.targets import EdgeTarget, GradientTarget


def packed(target, img, mask):
    results = dict(
        img=img, img_shape=mask.shape, gt_seg_map=mask, seg_fields=["gt_seg_map"]
    )
    pipeline = Compose([RandomFlip(prob=1.0), target, PackSegInputs()])
    return pipeline(results)["data_samples"].gt_edge_map.data[0].numpy()


def test_the_edge_follows_the_flipped_mask_and_skips_ignored_pixels():
    mask = np.zeros((6, 16), np.uint8)
    mask[:, :4], mask[:, 13:] = 1, 255
    edge = packed(EdgeTarget(edge_width=3), np.zeros((6, 16, 3), np.uint8), mask)
    assert edge[3].tolist() == [255] * 3 + [0] * 7 + [1] * 4 + [0] * 2


def test_the_gradient_holds_strong_edges_inside_the_mask_alone():
    img = np.zeros((8, 24, 3), np.uint8)
    img[:, 4:], img[:, 8:], img[:, 16:] = 100, 110, 250  # strong, faint, strong
    mask = np.zeros((8, 24), np.uint8)
    mask[:, :12], mask[:, 22:] = 1, 255
    gradient = packed(GradientTarget(), img, mask)
    assert gradient.tolist() == [[255] * 2 + [0] * 17 + [1] + [0] * 4] * 8
