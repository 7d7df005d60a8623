"""From files to saved masks, overlays, tables and the report on them all."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from itertools import groupby
from pathlib import Path

import numpy as np
from tqdm import tqdm

from mmvcod.data.footage import Footage, FrameChoice, ListedFrame, SourceFrame, survey
from mmvcod.data.image_runs import BURST_GAP
from mmvcod.data.listing import LeftOut
from mmvcod.data.results_records import REPORT_RECORD
from mmvcod.errors import InputError
from mmvcod.inference.model_source import ModelSource
from mmvcod.inference.outcome import Outcome
from mmvcod.inference.ranks import Ranks, share_of
from mmvcod.inference.report.card import Card
from mmvcod.inference.report.sightings import SightingRule
from mmvcod.inference.report.writing import write_report
from mmvcod.inference.results.folder import ResultsFolder
from mmvcod.inference.results.matching import ResultsFinder
from mmvcod.inference.results.pictures import drawing
from mmvcod.inference.results.plan import RunPlan
from mmvcod.inference.results.planning import start_runs
from mmvcod.inference.resuming import missing_maps
from mmvcod.media.background import read_ahead, write_behind
from mmvcod.media.files import OUT_OF_SPACE, printable
from mmvcod.media.records import claim_folder, read_record

_QUEUED_FRAMES = 5  # on each side of the model


class _OtherSettingsError(InputError):
    """The input is fine, but its saved results were made in another way."""


@dataclass
class Prediction:
    """Runs one model with one set of options over inputs.

    Attributes:
        model: The model.
        out: The results' folder.
        choice: Which frames of videos to look at.
        rule: What counts as a sighting.
        stills: Whether folders of images hold unrelated photos; see ``survey``.
        burst_gap: The longest pause within a burst of photos, in seconds.
        overwrite: Replace the inputs' earlier results.
        ranks: This process among those that share the inputs.
    """

    model: ModelSource
    out: Path
    choice: FrameChoice = field(default_factory=FrameChoice)
    rule: SightingRule = field(default_factory=SightingRule)
    stills: bool | None = None
    burst_gap: float = BURST_GAP
    overwrite: bool = False
    ranks: Ranks = field(default_factory=Ranks)

    def run(
        self, paths: Iterable[Path], tell: Callable[[Outcome], None]
    ) -> Card | None:
        """Predict every input, and ``tell`` how each went as soon as it has.

        Returns:
            What the report says. Only rank 0 writes it, and the others get ``None``.
        """
        if not self.burst_gap >= 0:
            raise InputError(
                f"--burst-gap needs 0 or more seconds, not {self.burst_gap}"
            )
        is_first = self.ranks.rank == 0
        self.model.recall(read_record(self.out / REPORT_RECORD) or {})
        with ExitStack() as stack:
            if is_first:
                stack.enter_context(claim_folder(self.out, "predict"))
            roots, inputs, left_out = self._survey(paths)
            self.ranks.gather([])  # no rank writes before all have listed the inputs
            for each in left_out if is_first else ():
                if each.failed:
                    tell(Outcome(each.path, error=f"{each.path}: {each.reason}"))
            finder, outcomes = ResultsFinder(self.out), []
            share = share_of(inputs, self.ranks.rank, self.ranks.count)
            for number, footage in enumerate(share, 1):
                label = f"{number}/{len(share)} {printable(footage.name)}"
                outcomes.append(self._attempt(footage, finder, label))
                tell(outcomes[-1])
            by_source = {each.source: each for each in self.ranks.gather(outcomes)}
            if not is_first:
                return None
            card = Card(self.out, roots, self.rule)
            for footage in inputs:
                card.add_footage(footage, by_source[footage.path])
            card.add_left_out(left_out)
            # A run that was refused whole leaves the report that fits the results.
            refused = any(each.refused for each in by_source.values())
            if card.events or (inputs and not refused):
                write_report(card, self.model.remembered())
            return card

    def _survey(
        self, paths: Iterable[Path]
    ) -> tuple[dict[Path, Path], list[Footage], list[LeftOut]]:
        """The inputs and the rest, each once, and the given path that each is under."""
        roots: dict[Path, Path] = {}
        inputs: dict[Path, Footage] = {}
        left_out: dict[Path, LeftOut] = {}
        for path in paths:
            found, rest = survey(path, self.stills, self.burst_gap)
            for footage in found:
                inputs.setdefault(footage.path.absolute(), footage)
            left_out |= {each.path: each for each in rest}
            roots = (
                {each.path: path for each in found}
                | {e.path: path for e in rest}
                | roots
            )
        # A photo may be given both by itself and with its folder.
        in_folders = {
            f.absolute() for i in inputs.values() for f in i.files if f != i.path
        }
        return (
            roots,
            [footage for path, footage in inputs.items() if path not in in_folders],
            [each for each in left_out.values() if each.path.absolute() not in inputs],
        )

    def _attempt(self, footage: Footage, finder: ResultsFinder, label: str) -> Outcome:
        outcome = Outcome(footage.path, read_as=footage.describe())
        started = time.perf_counter()
        try:
            folder = finder.find(footage, self._settings(footage))
            self._check(folder)
            if not self.overwrite and folder.is_up_to_date(self._settings(footage)):
                folder.touch()
            else:
                self._predict(folder, outcome, label)
            finder.remember(folder)
        except InputError as error:
            outcome.error = str(error)
            outcome.refused = isinstance(error, _OtherSettingsError)
        except OSError as error:
            if error.errno in OUT_OF_SPACE:
                raise
            outcome.error = f"{error.filename or footage.path}: {error.strerror}"
        else:
            outcome.folder, outcome.error = folder.path, folder.error()
            outcome.frames = folder.record["frames"]
            outcome.present = folder.record["present"]
        outcome.seconds = time.perf_counter() - started
        return outcome

    def _settings(self, footage: Footage) -> dict:
        settings = self.model.settings | dict(threshold=self.rule.threshold)
        if self.stills is not None:
            settings["stills"] = footage.stills
        return settings if footage.photos else settings | asdict(self.choice)

    def _check(self, folder: ResultsFolder) -> None:
        changed = folder.conflicts(self._settings(folder.footage))
        if changed and len(folder.journal) and not self.overwrite:
            raise _OtherSettingsError(
                f"{folder.path} holds results made with another {', '.join(changed)}. "
                "Choose another --out, or replace them with --overwrite."
            )

    def _predict(self, folder: ResultsFolder, outcome: Outcome, label: str) -> None:
        footage = folder.footage
        if self.overwrite or not len(folder.journal):
            # An input with no readable frame gets no folder, and loses nothing.
            next(footage.frames(replace(self.choice, every=None)))
        if self.overwrite or not folder.has_all_masks():
            self.model.load()
            self._check(folder)
        plans = start_runs(
            folder,
            self.choice,
            self._settings(footage),
            self.overwrite,
            lambda: self.model.load().reach,
        )
        damage: list[InputError] = []
        with ExitStack() as stack:
            stack.callback(folder.write_tables, self.choice)  # after Ctrl-C too
            keeps_runs = any(plan.slides for plan in plans)
            pictures = stack.enter_context(
                drawing(folder.path, footage.photos, keeps_runs)
            )
            queue = stack.enter_context(write_behind(lambda job: job(), _QUEUED_FRAMES))
            total = footage.expected_frames(self.choice)
            bar = stack.enter_context(tqdm(None, label, total, False, unit="frame"))

            def save(frame: SourceFrame, new: np.ndarray | None, plan: RunPlan) -> None:
                pictures.add(frame, *folder.save(frame, new, plan))
                outcome.computed += new is not None

            def readable(plan: RunPlan, read: Iterator[tuple]) -> Iterator[SourceFrame]:
                for _, frame, error in read:
                    if error is None and frame:
                        yield frame
                    elif error and footage.files:
                        queue(partial(folder.fail, frame, error, plan))
                    elif error:
                        damage.append(error)

            side = self.model.settings["frame_side"]
            decoded = read_ahead(_decode(plans, side), _QUEUED_FRAMES)
            for number, read in groupby(decoded, key=lambda each: each[0]):
                plan = plans[number]
                frames = readable(plan, read)
                pairs: Iterable = ((frame, None) for frame in frames)
                if plan.slides:
                    queue(partial(pictures.keep_run, plan.slides))
                    bar.update(len(plan.slides))
                elif plan.needs_model:
                    pairs = missing_maps(self.model.load(), frames, plan)
                for frame, new in pairs:
                    queue(partial(save, frame, new, plan))
                    bar.update()
                queue(pictures.end_run)
        folder.finish(damage[0] if damage else None)


def _decode(
    plans: list[RunPlan], side: int | None
) -> Iterator[tuple[int, SourceFrame | ListedFrame | None, InputError | None]]:
    """Yield (the run's number, frame, error), at least once for each run."""
    for number, plan in enumerate(plans):
        yield number, None, None
        try:
            for frame in () if plan.slides else plan.frames:
                try:
                    yield number, frame.read(side), None
                except InputError as error:
                    if not plan.marks:  # a video's next frames would fail alike
                        raise
                    yield number, frame, error
        except InputError as error:
            yield number, None, error
