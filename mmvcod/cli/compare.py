"""Make the paper's tables: checkpoints and other methods' maps on several datasets."""

import argparse
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING

from mmvcod.cli import reporting
from mmvcod.errors import InputError

if TYPE_CHECKING:
    from mmvcod.evaluation.compare import Dataset


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--data",
        nargs="+",
        action="append",
        required=True,
        metavar=("NAME ROOT", "KEY=VALUE"),
        help="a test set; the keys are split (default: test), splits, protocol "
        "and attributes",
    )
    parser.add_argument(
        "--model",
        nargs=3,
        action="append",
        default=[],
        metavar=("NAME", "CONFIG", "CKPT"),
        help="a checkpoint to run; its maps are saved under --out",
    )
    parser.add_argument(
        "--maps",
        nargs=2,
        action="append",
        default=[],
        metavar=("NAME", "DIR"),
        help="a method's maps, in DIR/<the dataset's NAME>",
    )
    reporting.add_report_arguments(parser)


def run(args: argparse.Namespace) -> None:
    from mmvcod.evaluation.compare import score_methods

    datasets = [_dataset(words) for words in args.data]
    methods = [name for name, *_ in args.maps + args.model]
    if not methods or (args.model and not args.out):
        raise InputError("Give --maps NAME DIR, or --model NAME CONFIG CKPT and --out")
    for names in (methods, [dataset.name for dataset in datasets]):
        if len(set(names)) < len(names):
            raise InputError(f"Names must differ: {', '.join(names)}")
    keys = reporting.score_keys(args)
    inputs = [path for d in datasets for path in (d.attributes, d.split, d.splits)]
    files = reporting.report_files(args, inputs)

    # Others' maps go first: a fault in them shows before hours of inference.
    options = args.backend, args.workers
    results = []
    for dataset in datasets:
        folders = {name: Path(folder, dataset.name) for name, folder in args.maps}
        results += score_methods(folders, dataset, *options)
    for name, config, checkpoint in args.model:
        from mmvcod.apis import save_maps

        for dataset in datasets:
            folder = args.out / "maps" / _folder(name) / _folder(dataset.name)
            save_maps(config, checkpoint, dataset, folder, args.out / "logs")
            results += score_methods({name: folder}, dataset, *options)
    reporting.report(results, keys, args.by_sequence, files)


def _dataset(words: list[str]) -> "Dataset":
    from mmvcod.evaluation.compare import Dataset

    keys = [field.name for field in fields(Dataset)][2:]
    options = dict(word.partition("=")[::2] for word in words[2:])
    if len(words) < 2 or not set(options) <= set(keys):
        raise InputError(
            f"--data {' '.join(words)}: expected NAME ROOT, then any of "
            + " ".join(f"{key}=..." for key in keys)
        )
    return Dataset(words[0], Path(words[1]), **options).settled()


def _folder(name: str) -> str:
    from urllib.parse import quote

    return quote(name, safe=" +").replace("..", "%2E%2E")
