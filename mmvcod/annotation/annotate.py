"""One round of labelling: gather prompts and corrections, track, and save."""

from pathlib import Path

from tqdm import tqdm

from mmvcod.annotation import proposals
from mmvcod.annotation.corrections import FrameFiles
from mmvcod.annotation.folder import AnnotationFolder
from mmvcod.annotation.outputs import Summary, write_outputs
from mmvcod.annotation.propagation import plan, propagate
from mmvcod.sam.model import DETAILED, Sam
from mmvcod.sam.prompts import Prompt


def annotate(
    folder: AnnotationFolder,
    weights: str | Path | None = None,
    sam: str | None = None,
    device: str | None = None,
    encoder: str | Path | None = None,
) -> Summary | None:
    """Label every frame, or return ``None`` if there is nothing to start from.

    Args:
        folder: The sequence, with its prompts and corrections.
        weights: A detector that proposes masks with no prompt, such as ``default``.
        sam: SAM 2's name or folder; by default, that of the folder's last run.
        device: Such as ``cpu`` or ``cuda:1``. By default a GPU if there is one.
        encoder: A folder with the weights of the default detector's encoder.
    """
    prompts = _gather(folder)
    if not (weights or folder.detector):
        if not prompts:
            return None
        if folder.main not in prompts:
            folder.main = next(iter(prompts))
    model = Sam(sam or folder.sam, device, DETAILED)
    folder.sam = (
        str(Path(model.name).resolve()) if Path(model.name).is_dir() else model.name
    )
    folder.save()
    proposals.propose(folder, model, weights, encoder)

    length, fingerprint = len(folder.frames), model.fingerprint()
    tracked: dict[str, set[int]] = {folder.main: set()}
    spans = []
    for name, found in prompts.items():
        reach = proposals.REACH if folder.detector and name == folder.main else length
        planned = list(plan(name, found, length, reach, fingerprint))
        tracked[name] = {position for span in planned for position in span.frames}
        spans += planned
    propagate(folder, model, spans)
    return write_outputs(folder, tracked)


def _gather(folder: AnnotationFolder) -> dict[str, dict[int, Prompt]]:
    """Every prompt, by object and position."""
    prompts: dict[str, dict[int, Prompt]] = {}
    reviewed = []
    for position in tqdm(range(len(folder.frames)), "reading", leave=False, delay=1):
        files = FrameFiles(folder, position)
        reviewed += [position] if files.review else []
        for name, prompt in files.prompts.items():
            prompts.setdefault(name, {})[position] = prompt
    absent = dict.fromkeys(reviewed, Prompt(runs=""))
    return {name: absent | found for name, found in prompts.items()}
