"""Time the scorer side by side with PySODMetrics."""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--frames",
        nargs="+",
        type=int,
        default=[240, 2400],
        metavar="N",
        help="the sizes of the datasets that eval is timed on",
    )


def run(args: argparse.Namespace) -> None:
    from mmvcod.evaluation.benchmark import command_table, scorer_table
    from mmvcod.io.table_formats import as_text

    print(as_text([scorer_table()], []), flush=True)
    print(as_text([command_table(tuple(args.frames))], []), end="")
