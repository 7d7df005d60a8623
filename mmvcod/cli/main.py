"""The entry point. Subcommands import their heavy parts only when they run."""

import argparse
import logging
import os
import pkgutil
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

import mmvcod.cli
from mmvcod.errors import InputError, MissingFrameworkError


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"mmvcod: error: {message}. See '{self.prog} --help'.\n")


def main(argv: Sequence[str] | None = None) -> int:
    parser = _Parser(prog="mmvcod", description=mmvcod.__doc__)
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
    # Pillow warns below the limit of media.limits.
    warnings.filterwarnings("ignore", ".* could be decompression bomb")
    logging.raiseExceptions = False  # on a full disk, each log line prints a traceback
    try:
        return args.run(args) or 0
    except (InputError, ImportError, OSError) as error:
        message = _describe(error)
        if message is None or os.environ.get("MMVCOD_TRACEBACK"):
            raise
        print(f"mmvcod: error: {message}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130


def _describe(error: Exception) -> str | None:
    """One line for an error that the user can fix."""
    if isinstance(error, ImportError) and not isinstance(error, MissingFrameworkError):
        return _no_libgl() if "libGL" in str(error) else None
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename2 or error.filename}: {error.strerror}"
    # From a loader's worker, the message comes below that worker's traceback.
    return str(error).rpartition("InputError: ")[2].strip()


def _no_libgl() -> str:
    from importlib.metadata import version  # slow to import

    headless = "opencv-python-headless"
    return (
        "The installed OpenCV needs libGL, which this machine lacks. Run: "
        f"pip install --force-reinstall --no-deps {headless}=={version(headless)}"
    )
