"""List the networks that mmvcod runs, with their configs and weights."""

import argparse
import json
from dataclasses import asdict


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--json",
        action="store_true",
        help="print a list that also has licences and published scores",
    )


def run(args: argparse.Namespace) -> None:
    from mmvcod.errors import require_framework

    require_framework()
    from mmvcod.zoo.index import model_index

    entries = list(model_index().values())
    if args.json:
        print(json.dumps([asdict(entry) for entry in entries], indent=2))
        return
    rows = [("Name", "Config", "Weights")]
    for entry in entries:
        source = "--weights NAME" if entry.weights else entry.weights_page
        rows.append((entry.name, entry.config, source or "not published"))
    name_width, config_width = (max(len(row[n]) for row in rows) for n in (0, 1))
    for name, config, source in rows:
        print(f"{name:{name_width}}  {config:{config_width}}  {source}")
