"""Measure what low resolution costs a detector, and what upscalers win back."""

import argparse
import sys
from pathlib import Path

from mmvcod.cli.options import add_cfg_options, add_device_argument
from mmvcod.errors import require_framework


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(required=True, metavar="ACTION", dest="action")
    add = actions.add_parser(
        "downsample", help="reduce images as MATLAB's bicubic imresize does"
    ).add_argument
    add("source", type=Path, metavar="HR", help="an image, a video, or a folder")
    add(
        "--scale",
        type=int,
        choices=[2, 3, 4],
        default=4,
        help="the factor; 4 by default",
    )
    add("--out", required=True, type=Path, metavar="DIR", help="for the reduced PNGs")
    add("--overwrite", action="store_true", help="replace other pictures in DIR")

    study = actions.add_parser(
        "study", help="run datasets x upscalers x detectors, and write a report"
    )
    add = study.add_argument
    add("config", help="a config file, or a shipped one: sr/demo.py")
    add("--work-dir", metavar="DIR", help="for the images, the maps and the report")
    add("--check", action="store_true", help="only list what is missing")
    add_device_argument(study)
    add_cfg_options(study, "channel=rgb or upscalers.ART=None")


def run(args: argparse.Namespace) -> int:
    if args.action == "study":
        return _study(args)
    from mmvcod.sr.downsample import downsample

    count = downsample(args.source, args.out, args.scale, args.overwrite)
    print(f"{args.source} -> {args.out}: {count} PNGs, reduced x{args.scale}")
    return 0


def _study(args: argparse.Namespace) -> int:
    require_framework()
    from mmvcod.sr.plan import Plan
    from mmvcod.sr.report import REPORT
    from mmvcod.sr.study import run_study
    from mmvcod.zoo.config_edits import set_options
    from mmvcod.zoo.configs import load_config

    cfg = load_config(args.config)
    set_options(cfg, args.cfg_options)
    cfg.work_dir = args.work_dir or cfg.get("work_dir")
    plan = Plan(cfg, args.device)
    if args.check or plan.missing:
        lines = [f"Missing: {line}" for line in plan.missing] or ["Nothing is missing"]
        print(*lines, sep="\n", file=sys.stdout if args.check else sys.stderr)
    if args.check:
        return int(bool(plan.missing))
    findings = run_study(plan)
    print(findings, f"Report: {plan.work_dir / REPORT}", sep="\n")
    return int(bool(findings.problems()))
