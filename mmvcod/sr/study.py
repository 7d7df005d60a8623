"""Running a study's grid, so that a failed cell stops no other."""

import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager

from mmvcod.errors import InputError
from mmvcod.media.files import write_text
from mmvcod.sr.cache import Cache
from mmvcod.sr.data import StudyDataset
from mmvcod.sr.findings import Findings
from mmvcod.sr.methods import GridPosition, Method
from mmvcod.sr.plan import Plan
from mmvcod.sr.report import save_report
from mmvcod.sr.steps import DatasetSteps


def run_study(plan: Plan) -> Findings:
    """Run each cell that is neither cached nor missing a file, and save the report."""
    datasets = [dataset for dataset in plan.datasets.values() if dataset.root.exists()]
    if not datasets:
        raise InputError("None of the study's datasets is there")
    findings, cache = Findings(plan), Cache(plan.work_dir)
    steps = findings.datasets

    @contextmanager
    def attempt(*cell: str) -> Iterator[None]:
        label = " / ".join(cell)
        print(label, file=sys.stderr, flush=True)
        try:
            yield
        except Exception as error:  # a method can fail in any way
            cause = str(error)
            if not isinstance(error, InputError):
                trace = cache.log_file(f"errors/{'/'.join(cell)}")
                write_text(trace, traceback.format_exc())
                cause = f"{type(error).__name__}: {error}"
            findings.failures[cell] = cause
            print(f"  failed: {cause}", file=sys.stderr, flush=True)

    def runnable(method: Method, inputs: list[str]) -> list[GridPosition]:
        return [
            place
            for place in plan.places(inputs)
            if place.dataset in steps and not method.missing([place])
        ]

    with cache.claimed():
        for dataset in datasets:
            with attempt(dataset.name):
                steps[dataset.name] = DatasetSteps(plan, cache, StudyDataset(dataset))
        # Methods are the outer loops, so each loads once and only one is in memory.
        for name in plan.upscalers:
            method = plan.upscaler(name)
            for place in runnable(method, [name]):
                with attempt(place.dataset, name):
                    quality = steps[place.dataset].upscale(method, place)
                    findings.quality[place.dataset, name] = quality
        for name in plan.detectors:
            method = plan.detector(name)
            for place in runnable(method, plan.inputs):
                if place.upscaler in steps[place.dataset].ready:
                    with attempt(*(cell := (place.dataset, place.upscaler, name))):
                        scores = steps[place.dataset].detect(method, place, name)
                        findings.scores[cell] = scores
        save_report(findings)
    return findings
