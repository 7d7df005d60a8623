"""Make the paper's tables: checkpoints and other methods' maps on several datasets."""

import argparse
from collections import Counter
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING

from mmvcod.cli.reporting import ReportPlan, add_report_arguments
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
        help="a checkpoint to run; its maps are saved under --out. Repeat a NAME "
        "for several seeds, to get their mean and standard deviation",
    )
    parser.add_argument(
        "--maps",
        nargs=2,
        action="append",
        default=[],
        metavar=("NAME", "DIR"),
        help="a method's maps, in DIR/<the dataset's NAME>; a dataset that it "
        "lacks gets a dash. Repeat a NAME for several seeds",
    )
    add_report_arguments(parser)


def run(args: argparse.Namespace) -> None:
    from mmvcod.evaluation.compare import score_methods

    datasets = [_dataset(words) for words in args.data]
    names = [dataset.name for dataset in datasets]
    methods = Counter(name for name, *_ in args.maps + args.model)
    _check(args, names)
    inputs = [path for d in datasets for path in (d.attributes, d.split, d.splits)]
    plan = ReportPlan(args, methods, inputs)
    maps = [(name, _folders_of_maps(Path(top), names)) for name, top in args.maps]
    for name in names if not args.model else ():
        if not any(name in folders for _, folders in maps):
            raise InputError(f"No folder given as --maps holds a folder '{name}'")

    # Others' maps go first: a fault in them shows before hours of inference.
    options = args.backend, args.workers
    results: list = []
    for name, folders in maps:
        for dataset in (d for d in datasets if d.name in folders):
            results += score_methods({name: folders[dataset.name]}, dataset, *options)
    runs: Counter[str] = Counter()
    for name, config, checkpoint in args.model:
        from mmvcod.apis import save_maps

        runs[name] += 1
        own_name = f"{name}, run {runs[name]}" if methods[name] > 1 else name
        for dataset in datasets:
            folder = args.out / "maps" / _folder(own_name) / _folder(dataset.name)
            save_maps(config, checkpoint, dataset, folder, args.out / "logs")
            results += score_methods({name: folder}, dataset, *options)
    plan.write(results, names)


def _check(args: argparse.Namespace, datasets: list[str]) -> None:
    if not (args.maps or args.model) or (args.model and not args.out):
        raise InputError("Give --maps NAME DIR, or --model NAME CONFIG CKPT and --out")
    if len(set(datasets)) < len(datasets):
        raise InputError(f"The datasets' names must differ: {', '.join(datasets)}")
    sources = Counter(
        (run[0], Path(run[-1]).resolve()) for run in args.maps + args.model
    )
    for (name, source), count in sources.items():
        if count > 1:
            raise InputError(f"{source} is given twice as a run of {name}")


def _folders_of_maps(top: Path, datasets: list[str]) -> dict[str, Path]:
    """The folder for each dataset that a method has maps for."""
    from mmvcod.data.tables import NameIndex

    index = NameIndex([folder.name for folder in top.iterdir()])
    found = {name: top / own for name in datasets if (own := index.find(name))}
    if not found:
        raise InputError(f"{top}: holds no folder named {' or '.join(datasets)}")
    return found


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
