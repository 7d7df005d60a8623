"""Errors that the user can mend. The command line prints them with no traceback."""

from collections.abc import Iterable
from importlib.util import find_spec


class InputError(ValueError):
    """A file, folder, option or config that cannot be used, with the cause."""


class MissingFrameworkError(ImportError):
    """MMSegmentation or timm is not installed."""


def require_framework() -> None:
    """Stop with the install command unless MMSegmentation and timm are present."""
    for module, extra in (("mmseg", "onedl"), ("timm", "model")):
        if find_spec(module) is None:
            raise MissingFrameworkError(
                f"Models need {module}, which is not installed. "
                f"In the mmvcod checkout, run: pip install '.[{extra}]'"
            )


def some(items: Iterable[object], limit: int = 5) -> str:
    """List the first few items for a message, and count the rest."""
    names = [str(item) for item in items]
    rest = f" and {len(names) - limit} more" if len(names) > limit else ""
    return ", ".join(names[:limit]) + rest
