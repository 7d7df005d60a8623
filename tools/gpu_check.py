"""Try mmvcod on this machine's GPUs in under ten minutes, and write one report."""

import argparse
import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import psutil
import torch

from mmvcod.datasets.camouflage import write_camouflage
from mmvcod.media.files import write_text

ROOT = Path(__file__).parents[1]
_LINES_KEPT = 60


class Step(NamedTuple):
    """A command, and its time limit in seconds. The limits add up to 590."""

    title: str
    limit: int
    command: list


class Outcome(NamedTuple):
    verdict: str
    seconds: float
    megabytes: int
    output: str


def steps(scratch: Path, dry_run: bool) -> list[Step]:
    python, data = [sys.executable, "-m"], ["--data-root", scratch / "data"]
    brief = [*data, "--max-iters", 3, "--no-validate", "--pretrained", "none", "--amp"]
    model = "vcod/demo.py" if dry_run else "vcod/yuv20k.py"
    ranks = 2 if dry_run else torch.cuda.device_count()
    tests = ["tests/gpu/test_cuda.py"]
    if not dry_run:
        tests.append("tests/engine/test_fast_model.py")
    pytest = [*python, "pytest", "-q", "--tb=short", "--disable-warnings", "-m", ""]
    train = [*python, "mmvcod", "train", model, *brief, "--work-dir", scratch / "one"]
    train += ["--cfg-options", "train_dataloader.batch_size=1"]
    together = ["--work-dir", scratch / "ranks"]
    trained = scratch / "ranks/iter_3.pth"
    bench = [*python, "mmvcod", "bench", "--only", "inference", "--models", "b2"]
    return [
        Step("Every model against the CPU", 220, [*pytest, *tests]),
        Step(
            "The default detector, SAM 2 and the upscalers",
            60,
            [*pytest, "tests/gpu/test_cuda_jobs.py"],
        ),
        Step(f"Training {model}", 60, train),
        Step(
            f"Training on {ranks} ranks",
            45,
            ["tools/dist_train.sh", "vcod/demo.py", ranks, *brief, *together],
        ),
        Step(
            f"Testing on {ranks} ranks",
            45,
            ["tools/dist_test.sh", "vcod/demo.py", trained, ranks, *data, *together],
        ),
        *([] if dry_run else [Step("The benchmark", 160, bench)]),
    ]


def run(step: Step, log: Path, dry_run: bool) -> Outcome:
    env = os.environ | dict(PYTHON=sys.executable, MMVCOD_DRY_RUN="1" * dry_run)
    if dry_run:
        env["CUDA_VISIBLE_DEVICES"] = ""
    before = peak = _device_memory()
    started, verdict = time.monotonic(), None
    with log.open("wb") as output:
        command = [*map(str, step.command)]
        job = subprocess.Popen(command, cwd=ROOT, env=env, stdout=output, stderr=output)
        while job.poll() is None:
            peak = max(peak, _device_memory())
            if not dry_run and time.monotonic() - started > step.limit:
                verdict = f"FAILED: stopped after {step.limit} s"
                _kill(job.pid)
            time.sleep(0.1)
    lines = log.read_text(errors="replace").splitlines()
    return Outcome(
        verdict or (f"FAILED: status {job.returncode}" if job.returncode else "passed"),
        time.monotonic() - started,
        (peak - before) // 2**20,
        "\n".join(lines[-_LINES_KEPT:]),
    )


def _device_memory() -> int:
    """Bytes in use on the first GPU, by any process."""
    free, total = torch.cuda.mem_get_info(0) if torch.cuda.is_available() else (0, 0)
    return total - free


def _kill(pid: int) -> None:
    for process in [*psutil.Process(pid).children(recursive=True), psutil.Process(pid)]:
        with suppress(psutil.NoSuchProcess):
            process.kill()


def report(outcomes: dict[str, Outcome], dry_run: bool) -> str:
    gpus = map(torch.cuda.get_device_name, range(torch.cuda.device_count()))
    machine = "A dry run on the CPU" if dry_run else ", ".join(gpus)
    lines = [
        "# GPU check\n",
        f"{machine}; torch {torch.__version__}, CUDA {torch.version.cuda}.\n",
        "| Step | Result | Seconds | Peak device memory, MB |\n|---|---|--:|--:|",
    ]
    for title, (verdict, seconds, megabytes, _) in outcomes.items():
        lines.append(f"| {title} | {verdict} | {seconds:.0f} | {megabytes} |")
    for title, outcome in outcomes.items():
        lines.append(f"\n## {title}\n\n```\n{outcome.output}\n```")
    return "\n".join(lines) + "\n"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--out", type=Path, default=Path("work_dirs/gpu-check.md"), help="the report"
    )
    parser.add_argument(
        "--dry-run",
        action="store_true",
        help="try the check itself on the CPU, with a tiny model and no benchmark",
    )
    args = parser.parse_args()
    if not (args.dry_run or torch.cuda.is_available()):
        parser.error("torch finds no GPU. --dry-run tries the check on the CPU")
    outcomes = {}
    with TemporaryDirectory() as folder:
        scratch, rng = Path(folder), np.random.default_rng(0)
        write_camouflage(scratch / "data/train", ["ant", "bee", "cod", "eel"], 10, rng)
        write_camouflage(scratch / "data/test", ["owl", "yak"], 10, rng)
        for step in steps(scratch, args.dry_run):
            print(f"{step.title}: ", end="", flush=True)
            outcomes[step.title] = run(step, scratch / "log", args.dry_run)
            print(outcomes[step.title].verdict)
            write_text(args.out, report(outcomes, args.dry_run))
    print(f"The report is in {args.out}")
    return any(outcome.verdict != "passed" for outcome in outcomes.values())


if __name__ == "__main__":
    sys.exit(main())
