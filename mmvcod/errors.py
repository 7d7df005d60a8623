"""Errors that the user can fix. The command line prints them with no traceback."""

import traceback
from collections.abc import Iterable
from importlib.util import find_spec


class InputError(ValueError):
    """A file, folder, option or config that cannot be used, with the cause."""


class MissingFrameworkError(ImportError):
    """A library that only some commands need is not installed."""


def require_framework() -> None:
    """Stop with the install command unless MMSegmentation and timm are present."""
    for module, extra in (("mmseg", "onedl"), ("timm", "model")):
        if find_spec(module) is None:
            raise MissingFrameworkError(
                f"Models need {module}, which is not installed. "
                f"In the mmvcod checkout, run: pip install '.[{extra}]'"
            )


def require_pysodmetrics() -> None:
    """From Python 3.14 on, pip cannot install it with the versions that it asks for."""
    if find_spec("py_sod_metrics") is None:
        raise MissingFrameworkError(
            "PySODMetrics is not installed, and needs Python 3.14 or older. Run: pip "
            "install scikit-image scikit-learn && pip install --no-deps pysodmetrics"
        )


def config_error(config: object, error: BaseException) -> InputError:
    """Say in one line how loading or starting a config failed."""
    while type(error) is ImportError and error.__context__:  # MMEngine wraps these
        error = error.__context__
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno for frame in frames if frame.filename.endswith(str(config))]
    if isinstance(error, SyntaxError):  # quoted, as the line may be a base's
        lines, cause = [error.lineno], f"{error.msg}: {error.text or ''}"
    elif "Original Traceback" in str(error):  # from a loader's worker
        cause = str(error).strip().splitlines()[-1]
    else:
        cause = f"{type(error).__name__}: {error}".split(". Please check")[0]
    where = f", line {lines[-1]}" if lines else ""
    return InputError(
        f"{config}{where}: {' '.join(cause.split()).rstrip('.')}. Check the config and "
        "its options; MMVCOD_TRACEBACK=1 shows where this arose."
    )


def some(items: Iterable[object], limit: int = 5) -> str:
    """List the first few items for a message, and count the rest."""
    names = [str(item) for item in items]
    rest = f" and {len(names) - limit} more" if len(names) > limit else ""
    return ", ".join(names[:limit]) + rest
