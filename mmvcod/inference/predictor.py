"""A loaded model with its options, applied to a stream of frames."""

import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import numpy as np
from mmengine.config import Config

from mmvcod.engine.devices import find_device
from mmvcod.engine.fast_model import FastModel
from mmvcod.errors import InputError
from mmvcod.inference.extras import Refiner, Upscaler
from mmvcod.inference.frame_result import FrameResult
from mmvcod.inference.key_frames import TAIL, WINDOW, on_key_frames
from mmvcod.inference.loading import load_model
from mmvcod.inference.resting import LONGEST_REST, keep_resting_animals, small_copy
from mmvcod.inference.streaming import ClipStreamer
from mmvcod.media.scene_cuts import split_at_cuts
from mmvcod.models.methods.default import CueSegmentor
from mmvcod.models.methods.default.encoder import encoder_folder
from mmvcod.sam.model import Sam
from mmvcod.sam.refiner import Refiner as SamRefiner

_NEEDED_SIDE = 960


class Predictor:
    """Turns frames into masks.

    Args:
        model: A config or its file. mmvcod's checkpoints carry their own.
        weights: A checkpoint, a published file, or a name from ``mmvcod models``.
            With no model either, it is the default detector. With a model and no
            weights, the model is untrained, with a warning.
        device: Such as ``cpu`` or ``cuda:1``. By default a GPU if there is one.
        threshold: The probability above which a pixel counts as animal.
        overlap: Frames that neighbouring clips share; the config's by default.
        precision: ``fp32``, ``bf16``, ``fp16``, or ``auto`` for the fastest that
            the device has. The attribute holds the one in use.
        compile: Use ``torch.compile``, for long jobs on a GPU.
        upscaler: Enlarges each frame first; masks keep the source's size.
        refiner: Improves the model's maps, a window of frames at a time.
        refine: Whether SAM 2 is that refiner; by default only for the default detector.
        sam: SAM 2's name on the Hugging Face hub, its folder, or a loaded one. It
            implies ``refine``.
        encoder: A folder with the weights of the default detector's encoder.
        tta: Average over flips and scales.
        key_frames: Run the models only where the picture has changed enough, and
            carry masks between those frames by optical flow. That is the default
            only for the default detector.

    Attributes:
        needed_side: If set, larger frames of files are halved down to this length.
    """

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
        sam: str | Sam | None = None,
        encoder: str | Path | None = None,
        tta: bool = False,
        key_frames: bool | None = None,
    ) -> None:
        if not 0 <= threshold <= 1:
            raise InputError(f"The threshold must lie in 0..1, not {threshold}")
        self.threshold = threshold
        self.device = find_device(device)
        if refine is False and (refiner or sam):
            raise InputError("--no-refine leaves SAM 2 out, so it cannot go with --sam")
        with encoder_folder(encoder):
            self.loaded = load_model(model, weights or (None if model else "default"))
        # Fine-tuned copies too. Published models stay exactly as published.
        self._is_default = isinstance(self.loaded.model, CueSegmentor)
        if encoder and not self._is_default:
            raise InputError("--encoder is only for the default detector")
        self.key_frames = self._is_default if key_frames is None else key_frames
        self.needed_side = _NEEDED_SIDE if self._is_default and not upscaler else None

        self.clip_len = self.loaded.clip.length
        most = len(self.loaded.clip.positions) - 1
        if overlap is None:
            overlap = min(self.loaded.config.test_dataloader.dataset.overlap or 0, most)
        if not 0 <= overlap <= most:
            raise InputError(f"The overlap must lie in 0..{most}")
        self.overlap, self.tta = overlap, tta
        fast = FastModel(self.loaded.model, self.device, precision, compile, tta)
        self.model, self.precision = fast.model, fast.precision
        if refiner is None and (
            sam or (self._is_default if refine is None else refine)
        ):
            refiner = SamRefiner(sam, device, coarse_maps=self._is_default)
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
            "tta": self.tta,
            "key_frames": self.key_frames,
        }

    @property
    def period(self) -> int:
        """After how many frames of a shot clips and windows are in step again."""
        if self.key_frames:
            return WINDOW
        window = self.refiner.window if self.refiner else 1
        return math.lcm(self.loaded.clip.period(self.overlap), window)

    @property
    def reach(self) -> int:
        """How many frames before or after a frame can change its map."""
        window = self.refiner.window if self.refiner else 0
        models = 2 * self.clip_len * self.loaded.clip.stride + window
        rest = LONGEST_REST if self._is_default else 0
        return (WINDOW + TAIL if self.key_frames else models) + rest

    def stream(
        self, frames: Iterable[np.ndarray], stills: bool = False, stretch: bool = False
    ) -> Iterator[FrameResult]:
        """Yield a result for each frame, in order, a clip or a window late.

        No clip or window reaches across a scene cut.

        Args:
            frames: RGB uint8 arrays, ``(H, W, 3)``.
            stills: The frames are unrelated, and must not inform each other.
            stretch: Stretch the model's maps to 0..255 before rounding them, as the
                papers do for scoring. Steps after the model need true probabilities,
                so with any of those it does nothing.
        """
        faults: list[InputError] = []

        def until_fault(source: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
            try:
                yield from map(_checked, source)
            except InputError as error:  # the frames before it still get results
                faults.append(error)

        readable = until_fault(frames)
        for shot in (
            ([frame] for frame in readable) if stills else split_at_cuts(readable)
        ):
            for probability in self._maps_of_shot(iter(shot), stretch):
                yield FrameResult(probability, self.threshold)
        if faults:
            raise faults[0]

    def _maps_of_shot(
        self, frames: Iterator[np.ndarray], stretch: bool
    ) -> Iterator[np.ndarray]:
        if stretch and not (self.refiner or self.key_frames or self._is_default):
            return self._streamer(frames, stretch=True)
        if not self._is_default:
            return self._detect(frames)
        return keep_resting_animals(_paired(frames, self._detect, small_copy))

    def _detect(self, frames: Iterator[np.ndarray]) -> Iterator[np.ndarray]:
        if self.key_frames:
            return on_key_frames(frames, self._streamer, self.refiner)
        if self.refiner is None:
            return self._streamer(frames)
        return self.refiner(_paired(frames, self._streamer, np.array))


def _paired(
    frames: Iterator[np.ndarray], detect: Callable, copy: Callable
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """A copy of each frame with its map, since a camera may reuse its buffer."""
    waiting: deque[np.ndarray] = deque()  # tee() would keep frames in blocks of 57

    def kept(frame: np.ndarray) -> np.ndarray:
        waiting.append(copy(frame))
        return frame

    return ((waiting.popleft(), values) for values in detect(map(kept, frames)))


def _checked(frame: np.ndarray) -> np.ndarray:
    is_rgb = isinstance(frame, np.ndarray) and frame.shape[2:] == (3,)
    if not is_rgb or frame.dtype != np.uint8 or not frame.size:
        found = getattr(frame, "dtype", type(frame)), getattr(frame, "shape", "")
        raise InputError(f"A frame must be RGB uint8, (H, W, 3), not {found}")
    return frame
