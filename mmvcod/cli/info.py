"""Report a model's parameters, FLOPs and frames a second."""

import argparse
import json
import sys
from contextlib import redirect_stdout

from mmvcod.cli.options import (
    add_cfg_options,
    add_device_argument,
    add_speed_arguments,
    speed_options,
)
from mmvcod.errors import require_framework


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "model",
        metavar="CONFIG_OR_WEIGHTS",
        help="a config such as vcod/yuv20k.py, a checkpoint, or a model's name",
    )
    add(
        "--size",
        nargs=2,
        type=int,
        metavar=("HEIGHT", "WIDTH"),
        help="the input's size (default: the config's, or 512 512 if it sets none)",
    )
    add("--json", action="store_true", help="print one JSON object")
    add("--no-speed", action="store_true", help="only count; do not time the model")
    add_cfg_options(parser, "model.backbone.scales=[1]")
    add_device_argument(parser)
    add_speed_arguments(parser)


def run(args: argparse.Namespace) -> None:
    require_framework()
    from mmvcod.analysis.complexity import build_like, describe, measure_speed

    with redirect_stdout(sys.stderr):  # MMEngine logs to stdout, which holds the JSON
        loaded = build_like(args.model, args.cfg_options)
        facts = describe(loaded, args.size and tuple(args.size))
        if not args.no_speed:
            facts |= measure_speed(
                loaded.model, facts["input_size"], args.device, **speed_options(args)
            )
    print(json.dumps(facts, indent=2) if args.json else _as_text(facts))


def _as_text(facts: dict) -> str:
    height, width = facts["input_size"]
    rows = [
        ("Input", f"{height} x {width}, {facts['clip_length']} at a time"),
        ("Parameters", f"{facts['parameters'] / 1e6:.3f} M"),
        *(
            (f"  {name}", f"{count / 1e6:.3f} M")
            for name, count in facts["parameters_by_part"].items()
        ),
        ("FLOPs a frame", f"{facts['flops'] / 1e9:.3f} G (multiply-adds)"),
    ]
    if "frames_per_second" in facts:
        speed = "{frames_per_second:.3g} on {device} in {precision}".format(**facts)
        rows.append(("Frames a second", speed))
    return "\n".join(f"{name:<18}{value}" for name, value in rows)
