"""Clips of frames and masks from any folder layout that ``mmvcod.data`` reads."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from mmengine.dataset import BaseDataset
from mmengine.logging import print_log
from mmseg.registry import DATASETS
from tqdm import tqdm

from mmvcod.data.layouts import find_sequences
from mmvcod.data.sequences import Frame, Sequence, separate_sets
from mmvcod.data.splits import as_stills, select_split, units_of
from mmvcod.data.video_sequences import with_video_frames
from mmvcod.datasets.caching import with_cache
from mmvcod.datasets.clips import Clip, ClipLayout
from mmvcod.datasets.replay import transform_clip
from mmvcod.datasets.stock_steps import with_our_loaders
from mmvcod.errors import InputError, some
from mmvcod.media.video_frames import FrameAddress

_FRAME_FACTS = (
    *("sequence", "frame", "still", "test_set"),
    *("scored", "labelled_after", "video_frame"),
)


@DATASETS.register_module()
class ClipDataset(BaseDataset):
    """Clips from frame folders or video files. An image is a clip of one frame.

    The pipeline is an ordinary mmseg pipeline for one frame. It runs on every
    frame of a clip with the same random choices. An item holds ``inputs``,
    ``(T, C, H, W)``, and one data sample a frame, whose metainfo has:

    - ``sequence`` and ``frame``: the names that outputs are saved under.
    - ``still``: the frame is known to be one of a folder's unrelated images.
    - ``test_set``: its benchmark, if the root holds several.
    - ``scored``: the frame is labelled and this is the one clip that owns it.
    - ``labelled_after``: how many labelled frames follow in its sequence.

    With ``clip_len=1`` an item is mmseg's own: ``(C, H, W)`` and one sample.
    ``LoadImageFromFile`` and ``LoadAnnotations`` run as ``LoadFrame`` and ``LoadMask``.

    Args:
        data_root: The dataset's folder, as downloaded.
        split: ``train``, ``val``, ``test``, ``trainval``, ``all``, a file that
            lists sequences, or a list of their names.
        splits: A folder of ``{train,val,test}.txt``, or a table with a split
            column, in place of the dataset's own split.
        clip_len: Frames in a clip. A shorter sequence repeats its last frame.
        stride: The step from one frame of a clip to the next.
        overlap: Frames that neighbouring clips share.
        unlabelled_context: Clips run through frames that have no mask, which
            the loss ignores. Otherwise they hold labelled frames only.
        frozen: Every clip is one frame repeated: a control with no motion.
        stills: A flat folder holds unrelated images, not a video. That is assumed
            with ``clip_len=1`` and for the known image datasets.
        video_backend: ``pyav`` or ``decord``, for sequences that are video files.
        cache_dir: Keep each frame here once it is loaded and resized.
        target: For a model that predicts one frame of a clip, that frame's position.
        context: Frames at a clip's start and end that the model only looks at.
        last_clip_wins: A sequence's last clip owns the frames that it shares with
            the one before, as in ZoomNeXt's script.
        span: The part of each sequence's labelled frames to keep, such as
            ``(0, 0.7)`` for training and ``(0.7, 1)`` for validation.
    """

    METAINFO = dict(  # noqa: RUF012
        classes=("background", "animal"), palette=[[0, 0, 0], [255, 60, 160]]
    )

    def __init__(
        self,
        data_root: str | Path,
        split: str | Collection[str] = "all",
        splits: str | None = None,
        clip_len: int = 5,
        stride: int = 1,
        overlap: int = 0,
        unlabelled_context: bool = True,
        frozen: bool = False,
        stills: bool = False,
        video_backend: str = "pyav",
        cache_dir: str | None = None,
        target: int | None = None,
        context: tuple[int, int] = (0, 0),
        last_clip_wins: bool = False,
        span: tuple[float, float] = (0, 1),
        **kwargs: Any,
    ) -> None:
        self.clip = ClipLayout(clip_len, stride, target, context, last_clip_wins)
        if not 0 <= span[0] < span[1] <= 1:
            raise InputError(f"span needs 0 <= start < end <= 1, not {span}")
        self.span = tuple(span)
        self.split = split
        self.splits = Path(splits).expanduser() if splits else None
        self.clip_len = clip_len
        self.stride = stride
        self.overlap = overlap
        self.unlabelled_context = unlabelled_context
        self.frozen = frozen
        self.video_backend = video_backend
        self.stills = stills or clip_len == 1
        self._known_stills = stills
        self.unit_names: list[str] = []
        kwargs["pipeline"] = with_our_loaders(kwargs.get("pipeline") or [])
        super().__init__(data_root=str(Path(data_root).expanduser()), **kwargs)
        if cache_dir:
            folder = Path(cache_dir).expanduser()
            self.pipeline.transforms = with_cache(self.pipeline.transforms, folder)

    def load_data_list(self) -> list[dict]:
        root = Path(self.data_root)
        sequences = find_sequences(root)
        if self.stills:
            sequences = as_stills(sequences)
        selection = select_split(sequences, root, self.split, self.splits)
        orphans = [
            sequence.mask_path(frame)
            for sequence in selection.sequences
            for frame in sequence.frames
            if frame.image is None and not sequence.video
        ]
        if orphans:
            raise InputError(f"Masks with no frame: {some(orphans)}")
        labelled = [s for s in selection.sequences if self._in_span(s).labelled]
        if not labelled:
            raise InputError(f"{root}: no frame of the {self.split} split has a mask")

        kept = [self._in_span(sequence) for sequence in labelled]
        self.unit_names = [unit.name or root.name for unit in units_of(kept)]
        self._test_sets = separate_sets(labelled)
        indexing = tqdm(labelled, "indexing", leave=False, delay=2)  # videos take time
        clips = [clip for sequence in indexing for clip in self._describe(sequence)]
        print_log(
            f"{root}, split {selection.description}: {len(clips)} clips from "
            f"{sum(len(sequence.labelled) for sequence in kept)} labelled frames "
            f"in {len(labelled)} of {len(sequences)} folders",
            logger="current",
        )
        return clips

    def _in_span(self, sequence: Sequence) -> Sequence:
        """The span's labelled frames, and the frames up to the next span's first."""
        labelled = [at for at, frame in enumerate(sequence.frames) if frame.mask]
        first, stop = (round(share * len(labelled)) for share in self.span)
        bounds = [0, *labelled[1:], len(sequence.frames)]
        return replace(sequence, frames=sequence.frames[bounds[first] : bounds[stop]])

    def _cut(self, sequence: Sequence) -> Iterator[Clip[Frame]]:
        if self.frozen or sequence.stills:
            for frame in sequence.labelled:
                yield from self.clip.cut([frame])
            return
        frames = sequence.frames if self.unlabelled_context else sequence.labelled
        for phase in range(min(self.stride, len(frames))):
            yield from self.clip.cut(frames[phase :: self.stride], self.overlap)

    def _describe(self, sequence: Sequence) -> Iterator[dict]:
        addresses: dict[Frame, FrameAddress] = {}
        if sequence.video:
            sequence, addresses = with_video_frames(sequence, self.video_backend)
        sequence = self._in_span(sequence)
        # An image model takes any flat folder apart, even one that holds a video.
        still = sequence.stills and (self._known_stills or bool(sequence.benchmark))
        following = {frame: n for n, frame in enumerate(reversed(sequence.labelled))}
        for clip in self._cut(sequence):
            frames = [
                dict(
                    img_path=str(sequence.video or sequence.image_path(frame)),
                    video_frame=addresses.get(frame),
                    seg_map_path=str(sequence.mask_path(frame)) if frame.mask else None,
                    sequence=sequence.name,
                    frame=frame.name,
                    still=still,
                    test_set=self._test_sets.get(sequence.name, ""),
                    scored=bool(frame.mask) and position in clip.owned,
                    labelled_after=following.get(frame, 0),
                )
                for position, frame in enumerate(clip.items)
            ]
            if any(frame["scored"] for frame in frames):
                yield dict(frames=frames)

    def prepare_data(self, idx: int) -> dict | None:
        frames = self.get_data_info(idx)["frames"]
        facts = [{key: frame[key] for key in _FRAME_FACTS} for frame in frames]
        packed = transform_clip(self.pipeline.transforms, frames)
        if packed is None:
            return None
        samples = [frame["data_samples"] for frame in packed]
        for sample, fact in zip(samples, facts, strict=True):
            sample.set_metainfo(fact)
        if self.clip_len == 1:
            return packed[0]
        for sample in samples:
            if "gt_sem_seg" in sample:  # an eighth of the bytes leave the worker
                sample.gt_sem_seg.data = sample.gt_sem_seg.data.to(torch.uint8)
        inputs = torch.stack([frame["inputs"] for frame in packed])
        return dict(inputs=inputs, data_samples=samples)
