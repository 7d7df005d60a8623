"""The entry point. Subcommands import their heavy parts only when they run."""

import argparse
import pkgutil
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module

import mmvcod.cli
from mmvcod.errors import InputError, MissingFrameworkError


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="mmvcod", description=mmvcod.__doc__)
    parser.add_argument("--version", action="version", version=mmvcod.__version__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for _, name, _ in pkgutil.iter_modules(mmvcod.cli.__path__):
        module = import_module(f"mmvcod.cli.{name}")
        if not hasattr(module, "run"):  # options that commands share
            continue
        command = commands.add_parser(
            name, help=module.__doc__, description=module.__doc__
        )
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    args = parser.parse_args(argv)

    # mmcv warns about a compiled op that nothing here uses.
    warnings.filterwarnings("ignore", "Fail to import ``MultiScaleDeformableAttention")
    try:
        return args.run(args) or 0
    except (InputError, MissingFrameworkError, OSError) as error:
        # From a loader's worker, the message comes below that worker's traceback.
        message = str(error).rpartition("InputError: ")[2].strip()
        print(f"mmvcod: error: {message}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
