"""Coloured squares on black, and a stand-in for SAM 2 that follows a colour."""

import numpy as np
import torch

from mmvcod.media.images import resize_to
from mmvcod.sam.model import QUICK, Sam
from mmvcod.sam.prompts import from_runs

SHAPE = (64, 64)
RED, GREEN, BLUE = (250, 0, 0), (0, 250, 0), (0, 0, 250)


def square(left, top, side=12):
    mask = np.zeros(SHAPE, bool)
    mask[top : top + side, left : left + side] = True
    return mask


def scene(*things):
    frame = np.zeros((*SHAPE, 3), np.uint8)
    for mask, colour in things:
        frame[mask] = colour
    return frame


class ColourSam(Sam):
    side = 4 * SHAPE[0]
    device = torch.device("cpu")
    encoded = 0

    def __init__(self, name=None, device=None, view=QUICK):
        self.view = view
        self.name = name or "colours"

    def fingerprint(self):
        return self.name

    def encode(self, frame):
        ColourSam.encoded += 1
        return [torch.tensor(resize_to(frame, SHAPE))]


class ColourMemory:
    def __init__(self, sam, recent=6):
        self.colour = np.zeros(3)

    def prompt(self, features, prompt, shape, lasting=True):
        frame = resize_to(features[0].numpy(), shape)
        if lasting and prompt.runs:
            self.colour = np.median(frame[from_runs(prompt.runs, shape)], axis=0)
        elif prompt.runs is None:
            box = prompt.box and np.reshape(prompt.box, (2, 2)).mean(axis=0).tolist()
            x, y = box or prompt.clicks[0][:2]
            self.colour = frame[int(y), int(x)].astype(float)
        return self.follow(features)

    def undo(self):
        pass

    def follow(self, features):
        alike = abs(features[0].numpy() - self.colour).max(axis=2) < 100
        found = alike & (self.colour.max() > 100)
        return np.where(found, 20, -20).astype(np.float32), 0.95
