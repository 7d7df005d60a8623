"""Reading the figures that other papers published, to set beside measured ones."""

import re
from pathlib import Path
from typing import NamedTuple

from mmvcod.data.tables import name_key, read_rows
from mmvcod.errors import InputError
from mmvcod.evaluation.headings import key_of

_METHOD_HEADERS = ("method", "methods", "model", "models", "name")
_DATASET_HEADERS = ("dataset", "data set", "test set", "benchmark")
_NO_VALUE = re.compile(r"[-\u2013\u2014]*|n/?a", re.IGNORECASE)
_NUMBER = re.compile(r"(\d*[.,]?\d+(?:e[-+]?\d+)?)\s*(%?)", re.IGNORECASE)


class Quote(NamedTuple):
    """One method's published scores on one dataset, which is empty if not named."""

    method: str
    dataset: str
    scores: dict[str, float]


def read_quoted(path: Path) -> list[Quote]:
    """Read a table with columns for the method, the dataset and each score."""
    rows = read_rows(path)
    header = next((cells for _, cells in rows if _is_header(cells)), None)
    if header is None:
        raise InputError(f"{path}: no header such as 'method,dataset,sm,wfm,mae'")
    keys = [key_of(title) for title in header]
    for key in filter(None, keys):
        if keys.count(key) > 1:
            raise InputError(
                f"{path}: two columns hold {key}. Give each dataset rows of its own."
            )
    method_at, dataset_at = (
        _column(header, titles) for titles in (_METHOD_HEADERS, _DATASET_HEADERS)
    )
    assert method_at is not None

    quotes: dict[tuple[str, str], Quote] = {}
    first = [cells for _, cells in rows].index(header) + 1
    for line, cells in rows[first:]:
        if cells == header or not any(cells[1:]):  # or a title above some methods
            continue
        place = f"{path}, line {line}"
        if any(cells[len(header) :]):
            raise InputError(f"{place}: has more cells than the header")
        cells = cells + [""] * len(header)
        method = cells[method_at]
        dataset = "" if dataset_at is None else cells[dataset_at]
        if not method or not (dataset or dataset_at is None):
            raise InputError(f"{place}: names no {'dataset' if method else 'method'}")
        quote = Quote(method, dataset, _scores(header, cells, place))
        if quotes.setdefault((method, name_key(dataset)), quote).scores != quote.scores:
            raise InputError(f"{place}: an earlier row has other scores for {method}")
    if not quotes:
        raise InputError(f"{path}: has a header but no methods")
    return list(quotes.values())


def _is_header(cells: list[str]) -> bool:
    return _column(cells, _METHOD_HEADERS) is not None and any(map(key_of, cells))


def _column(header: list[str], titles: tuple[str, ...]) -> int | None:
    written = [name_key(cell) for cell in header]
    return next((written.index(title) for title in titles if title in written), None)


def _scores(header: list[str], cells: list[str], place: str) -> dict[str, float]:
    scores = {}
    for title, cell in zip(header, cells, strict=False):
        number = _NUMBER.fullmatch(cell)
        value = float(number[1].replace(",", ".")) if number else -1.0
        value /= 100 if number and number[2] else 1
        if not (key := key_of(title)):
            if 0 < value < 1:
                raise InputError(
                    f"{place}: '{title}' is no score that mmvcod knows. Head the "
                    "column with a key, such as sm, wfm or iou_mean, or remove it."
                )
        elif 0 <= value <= 1:
            scores[key] = value
        elif not _NO_VALUE.fullmatch(cell):
            raise InputError(
                f"{place}: '{cell}' under {title} is not a score from 0 to 1. "
                "Write 73.4 as 0.734 or 73.4%, and a missing score as a dash."
            )
    return scores
