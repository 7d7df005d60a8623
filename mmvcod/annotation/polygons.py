"""Masks as polygons and back. A point is a pixel's centre, as in LabelMe's tools."""

from collections.abc import Iterable

import cv2
import numpy as np

from mmvcod.media.regions import iou

Polygon = list[list[float]]

_FIDELITY = 0.99  # the IoU that simplifying a polygon must keep


def fill(
    polygons: Iterable[Polygon | np.ndarray], shape: tuple[int, ...]
) -> np.ndarray:
    mask = np.zeros(shape, np.uint8)
    for polygon in polygons:  # one call for all would cancel where they overlap
        cv2.fillPoly(mask, [np.rint(polygon).astype(np.int32)], (1,))
    return mask.view(bool)


def outline(mask: np.ndarray) -> list[Polygon]:
    """A polygon for each region, with few points so that it can be edited."""
    left, top, width, height = cv2.boundingRect(mask.view(np.uint8))
    if not width:
        return []
    window = np.ascontiguousarray(mask[top : top + height, left : left + width])
    exact = [_corners(ring) for ring in _rings(window)]
    for tolerance in (2, 1, 0.5):  # pixels
        rings = [cv2.approxPolyDP(ring, tolerance, True)[:, 0] for ring in exact]
        if iou(fill(rings, window.shape), window) >= _FIDELITY:
            break
    else:
        rings = exact
    # Editors need three points, which a lone pixel or a line does not have.
    rings = [np.resize(ring, (max(len(ring), 3), 2)) for ring in rings]
    return [np.add(ring, (left, top)).tolist() for ring in rings]


def _rings(mask: np.ndarray) -> list[np.ndarray]:
    """Each region's border pixels, ``(N, 2)``, as one path.

    LabelMe has no holes, so the path runs down a slit of no width to each hole,
    around it, and back. Any program that fills the polygon then leaves the hole.
    """
    contours, tree = cv2.findContours(
        mask.view(np.uint8), cv2.RETR_CCOMP, cv2.CHAIN_APPROX_NONE
    )
    borders = [contour[:, 0] for contour in contours]
    parents = tree[0, :, 3]
    rings = {at: borders[at] for at in np.flatnonzero(parents < 0)}
    # From the top down, so that a slit ends on a border that is already on the path.
    for at in sorted(
        np.flatnonzero(parents >= 0), key=lambda n: borders[n][:, 1].min()
    ):
        hole = np.roll(borders[at], -borders[at][:, 1].argmin(), axis=0)
        x, y = hole[0]
        y = np.flatnonzero(~mask[:y, x]).max(initial=-1) + 1
        ring = rings[parents[at]]
        fork = ((ring[:, 0] == x) & (ring[:, 1] == y)).argmax()
        rings[parents[at]] = np.vstack([ring[: fork + 1], hole, hole[:1], ring[fork:]])
    return list(rings.values())


def _corners(ring: np.ndarray) -> np.ndarray:
    steps = ring - np.roll(ring, 1, axis=0)
    turns = (steps != np.roll(steps, -1, axis=0)).any(axis=1)
    return ring[turns] if turns.any() else ring
