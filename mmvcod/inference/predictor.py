"""A loaded model with its options, applied to a stream of frames."""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from mmengine.config import Config

from mmvcod.data.footage import FrameChoice, find_footage
from mmvcod.engine.devices import find_device
from mmvcod.engine.fast_model import FastModel
from mmvcod.errors import InputError
from mmvcod.inference.extras import Refiner, Upscaler
from mmvcod.inference.frame_result import FrameResult
from mmvcod.inference.loading import load_model
from mmvcod.inference.streaming import ClipStreamer
from mmvcod.media.background import read_ahead
from mmvcod.media.scene_cuts import split_at_cuts
from mmvcod.sam.refiner import Refiner as SamRefiner


class Predictor:
    """Turns frames into masks.

    Args:
        model: A config or its file. mmvcod's checkpoints carry their own.
        weights: A checkpoint. Without one the model is untrained, with a warning.
        device: Such as ``cpu`` or ``cuda:1``. By default a GPU if there is one.
        threshold: The probability above which a pixel counts as animal.
        overlap: Frames that neighbouring clips share; the config's by default.
        precision: ``fp32``, ``bf16``, ``fp16``, or ``auto`` for the fastest that
            the device has. The attribute holds the one in use.
        compile: Use ``torch.compile``, for long jobs on a GPU.
        upscaler: Enlarges each frame first; masks keep the source's size.
        refiner: Improves the model's maps, a window of frames at a time.
        refine: Whether SAM 2 is that refiner.
        sam: SAM 2's name on the Hugging Face hub, or its folder. It implies ``refine``.
    """

    needed_side: int | None = None  # larger frames of files are halved down to it

    def __init__(
        self,
        model: str | Path | Config | None = None,
        weights: str | Path | None = None,
        device: str | None = None,
        threshold: float = 0.5,
        overlap: int | None = None,
        precision: str = "auto",
        compile: bool = False,
        upscaler: Upscaler | None = None,
        refiner: Refiner | None = None,
        refine: bool | None = None,
        sam: str | None = None,
    ) -> None:
        if not 0 <= threshold <= 1:
            raise InputError(f"The threshold must lie in 0..1, not {threshold}")
        self.threshold = threshold
        self.device = find_device(device)
        self.loaded = load_model(model, weights)
        self.clip_len = self.loaded.clip.length
        if overlap is None:
            overlap = self.loaded.config.test_dataloader.dataset.overlap
            overlap = min(overlap or 0, self.clip_len - 1)
        if not 0 <= overlap < self.clip_len:
            raise InputError(f"The overlap must lie in 0..{self.clip_len - 1}")
        self.overlap = overlap
        fast = FastModel(self.loaded.model, self.device, precision, compile)
        self.model, self.precision = fast.model, fast.precision
        if refine is False and (refiner or sam):
            raise InputError("--no-refine leaves SAM 2 out, so it cannot go with --sam")
        if refiner is None and (refine or sam):
            refiner = SamRefiner(sam, device)
        self.upscaler, self.refiner = upscaler, refiner
        self._streamer = ClipStreamer(self.loaded, fast, overlap, upscaler)

    def settings(self) -> dict:
        """Everything that the maps depend on, beside the frames."""
        return {
            "model": self.loaded.fingerprint(),
            "overlap": self.overlap,
            "precision": self.precision,
            "upscaler": self.upscaler.fingerprint() if self.upscaler else None,
            "refiner": self.refiner.fingerprint() if self.refiner else None,
        }

    @property
    def period(self) -> int:
        """After how many frames of a shot clips and windows are in step again."""
        window = self.refiner.window if self.refiner else 1
        return math.lcm(self.clip_len - self.overlap, window)

    @property
    def reach(self) -> int:
        """How many frames before or after a frame can change its map."""
        window = self.refiner.window if self.refiner else 0
        return 2 * self.clip_len * self.loaded.clip.stride + window

    def stream(
        self, frames: Iterable[np.ndarray] | str | Path, stills: bool = False
    ) -> Iterator[FrameResult]:
        """Yield a result for each frame, in order, a clip or refiner's window late.

        No clip or window reaches across a scene cut.

        Args:
            frames: RGB uint8 arrays, ``(H, W, 3)``, or one video, folder or image.
            stills: The frames are unrelated, and must not inform each other.
        """
        if isinstance(frames, str | Path):
            footage, *others = find_footage(Path(frames))
            if others:
                raise InputError(f"{frames}: holds several inputs. Give one of them.")
            stills = stills or footage.stills
            decoded = read_ahead(footage.frames(FrameChoice()), self.clip_len)
            frames = (frame.pixels for frame in decoded)

        faults: list[InputError] = []

        def until_fault(source: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
            try:
                yield from map(_checked, source)
            except InputError as error:  # the frames before it still get results
                faults.append(error)

        readable = until_fault(frames)
        for shot in [readable] if stills else split_at_cuts(readable):
            for probability in self._maps(shot, stills):
                yield FrameResult(probability, self.threshold)
        if faults:
            raise faults[0]

    def _maps(self, frames: Iterator[np.ndarray], stills: bool) -> Iterator[np.ndarray]:
        if self.refiner is None:
            yield from self._streamer(frames, stills)
            return
        waiting: deque[np.ndarray] = deque()  # tee() would keep frames in blocks of 57

        def kept(frame: np.ndarray) -> np.ndarray:
            waiting.append(np.array(frame))  # a camera may reuse its buffer
            return frame

        maps = self._streamer(map(kept, frames), stills)
        pairs = ((waiting.popleft(), probability) for probability in maps)
        for run in ([pair] for pair in pairs) if stills else [pairs]:
            yield from self.refiner(run)


def _checked(frame: np.ndarray) -> np.ndarray:
    is_rgb = isinstance(frame, np.ndarray) and frame.shape[2:] == (3,)
    if not is_rgb or frame.dtype != np.uint8 or not frame.size:
        found = getattr(frame, "dtype", type(frame)), getattr(frame, "shape", "")
        raise InputError(f"A frame must be RGB uint8, (H, W, 3), not {found}")
    return frame
