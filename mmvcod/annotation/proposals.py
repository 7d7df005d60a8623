"""Masks with no prompt: a detector's maps, refined."""

from pathlib import Path

from tqdm import tqdm

from mmvcod.annotation.folder import AnnotationFolder, Tracked
from mmvcod.apis import VCODInferencer
from mmvcod.errors import InputError
from mmvcod.sam.model import Sam
from mmvcod.sam.prompts import digest, to_runs

PROPOSAL = ""  # stored beside the objects' masks, under a name that none can have
REACH = 24  # frames on each side of a prompt in which its masks replace proposals


def propose(
    folder: AnnotationFolder,
    sam: Sam,
    weights: str | Path | None,
    encoder: str | Path | None = None,
) -> None:
    """Store a proposal for each frame that lacks one from these weights."""
    if weights:
        detector = VCODInferencer(
            None, weights, str(sam.device), sam=sam, encoder=encoder
        )
        folder.detector = digest(detector.settings())
        folder.save()
    if folder.detector is None:
        return
    positions = range(len(folder.frames))
    missing = next((at for at in positions if not _has_proposal(folder, at)), None)
    if missing is None:
        return
    if not weights:
        raise InputError(
            f"{folder.path}: the detector is not done. Give --weights again."
        )
    positions = positions[missing - missing % detector.period :]
    results = detector.stream(map(folder.read_frame, positions))
    bar = tqdm(results, "proposing", len(positions), False, unit="frame")
    for position, result in zip(positions, bar, strict=True):
        confidence = 1 - result.confidence
        if result.present:
            confidence = float(result.probability[result.mask].mean()) / 255
        tracked = Tracked(folder.detector, to_runs(result.mask), confidence)
        folder.store(position, PROPOSAL, tracked)


def _has_proposal(folder: AnnotationFolder, position: int) -> bool:
    tracked = folder.tracked(position).get(PROPOSAL)
    return tracked is not None and tracked.key == folder.detector
