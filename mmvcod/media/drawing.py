"""Drawing masks on frames."""

import cv2
import numpy as np

TRUTH_COLOUR = (40, 220, 90)
PREDICTION_COLOUR = (255, 60, 160)


def overlay(
    frame: np.ndarray, mask: np.ndarray, colour: tuple[int, int, int]
) -> np.ndarray:
    """Tint and outline a bool mask on a copy of an RGB frame of the same size."""
    picture = frame.copy()
    binary = mask.view(np.uint8)
    left, top, width, height = cv2.boundingRect(binary)
    if width == 0:
        return picture
    window = np.s_[top : top + height, left : left + width]
    tint = np.hstack([np.eye(3) * 0.6, np.reshape(colour, (3, 1)) * 0.4])
    tinted = cv2.transform(frame[window], tint)
    picture[window] = cv2.copyTo(tinted, binary[window], picture[window].copy())
    contours, _ = cv2.findContours(binary, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    cv2.drawContours(picture, contours, -1, colour, max(1, min(mask.shape) // 300))
    return picture


def outlined(frame: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """Draw a line just outside a bool mask, so that the animal's markings show."""
    picture = frame.copy()
    left, top, width, height = cv2.boundingRect(mask.view(np.uint8))
    if width == 0:
        return picture
    line = max(2, round(min(mask.shape) / 300))
    window = np.s_[
        max(top - line, 0) : top + height + line,
        max(left - line, 0) : left + width + line,
    ]
    kernel = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * line + 1,) * 2)
    grown = cv2.dilate(mask[window].view(np.uint8), kernel).view(bool)
    picture[window][grown & ~mask[window]] = PREDICTION_COLOUR
    return picture


def captioned(picture: np.ndarray, caption: str) -> np.ndarray:
    """Put a caption in a dark bar above a picture."""
    bar = np.full((24, picture.shape[1], 3), 24, np.uint8)
    font = cv2.FONT_HERSHEY_SIMPLEX
    cv2.putText(bar, caption, (6, 17), font, 0.5, (240, 240, 240), 1, cv2.LINE_AA)
    return np.vstack([bar, picture])


def side_by_side(
    frame: np.ndarray, truth: np.ndarray, prediction: np.ndarray
) -> np.ndarray:
    """frame | truth | prediction, from an RGB frame and two bool masks."""
    return np.hstack(
        [
            captioned(frame, "frame"),
            captioned(overlay(frame, truth, TRUTH_COLOUR), "truth"),
            captioned(overlay(frame, prediction, PREDICTION_COLOUR), "prediction"),
        ]
    )
