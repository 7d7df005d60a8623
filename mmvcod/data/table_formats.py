"""The one table writer: terminal, CSV, Markdown and LaTeX. Text stays text."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, chain, groupby
from pathlib import Path
from typing import NamedTuple

from mmvcod.media.files import atomic_path

Cell = str | int | float | None
QUOTED = "†"  # follows the name of a method whose figures come from a paper


class Symbol(NamedTuple):
    """A heading as markup. It is written unescaped, so it is never a user's text."""

    markdown: str
    latex: str


class Mean(float):
    """The mean of several runs, which is shown with their standard deviation."""

    deviation: float

    def __new__(cls, mean: float, deviation: float) -> "Mean":
        self = super().__new__(cls, mean)
        self.deviation = deviation
        return self


@dataclass
class Table:
    """Rows of names and numbers.

    Attributes:
        title: Its caption.
        columns: The headings.
        rows: A cell for each column; ``None`` where there is no value.
        groups: A heading above each column's, which neighbours may share.
        best: The (row, column) of the cells to set in bold.
        symbols: What stands for a heading in Markdown and LaTeX.
    """

    title: str
    columns: list[str]
    rows: list[list[Cell]]
    groups: list[str] = field(default_factory=list)
    best: set[tuple[int, int]] = field(default_factory=set)
    symbols: Mapping[str, Symbol] = field(default_factory=dict)

    @property
    def headings(self) -> list[str]:
        return self.under_groups(self.columns, str)

    def under_groups(
        self, columns: list[str], escape: Callable[[str], str]
    ) -> list[str]:
        groups = map(escape, self.groups or [""] * len(columns))
        return [" ".join(pair).strip() for pair in zip(groups, columns, strict=True)]

    def marked_up(self, form: str, escape: Callable[[str], str]) -> list[str]:
        """The headings in ``markdown`` or ``latex``."""
        return [
            getattr(self.symbols[name], form) if name in self.symbols else escape(name)
            for name in self.columns
        ]

    def is_text(self, column: int) -> bool:
        return any(isinstance(row[column], str) for row in self.rows)

    def cells(
        self, escape: Callable[[str], str], bold: str = "{}"
    ) -> Iterator[list[str]]:
        """The rows as text, with ``bold`` formatting the best cells."""
        for row_index, row in enumerate(self.rows):
            yield [
                (bold if (row_index, column) in self.best else "{}").format(
                    escape(cell if isinstance(cell, str) else _number(cell))
                )
                for column, cell in enumerate(row)
            ]

    def spans(self) -> list[tuple[str, int]]:
        """Each group with its number of columns."""
        return [(name, len(list(run))) for name, run in groupby(self.groups)]


def as_text(tables: Sequence[Table], notes: Sequence[str]) -> str:
    blocks = []
    for table in tables:
        lines = [[*map(_printable, table.columns)], *table.cells(_printable)]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        block = [_printable(table.title)]
        if table.groups:
            ends = accumulate(count for _, count in table.spans())
            block.append(
                "".join(
                    _printable(name).ljust(sum(widths[end - count : end]) + 2 * count)
                    for (name, count), end in zip(table.spans(), ends, strict=True)
                ).rstrip()
            )
        for line in lines:
            padded = (
                cell.ljust(width) if table.is_text(column) else cell.rjust(width)
                for column, (cell, width) in enumerate(zip(line, widths, strict=True))
            )
            block.append("  ".join(padded).rstrip())
        blocks.append("\n".join(block))
    return "\n\n".join([*blocks, "\n".join(map(_printable, notes))]).rstrip() + "\n"


def write_csv(
    path: Path, headings: Sequence[str], rows: Iterable[Iterable[Cell]]
) -> None:
    with (
        atomic_path(path) as partial,
        partial.open(
            "w", encoding="utf-8", errors="backslashreplace", newline=""
        ) as file,
    ):
        csv.writer(file).writerows(
            [_not_a_formula(cell) if isinstance(cell, str) else cell for cell in row]
            for row in chain([headings], rows)
        )


def as_markdown(tables: Sequence[Table], notes: Sequence[str]) -> str:
    blocks = []
    for table in tables:
        rule = [
            ":--" if table.is_text(at) else "--:" for at in range(len(table.columns))
        ]
        lines = [
            table.under_groups(table.marked_up("markdown", _markdown), _markdown),
            rule,
            *table.cells(_markdown, "**{}**"),
        ]
        body = "\n".join(f"| {' | '.join(line)} |" for line in lines)
        blocks.append(f"## {_markdown(table.title)}\n\n{body}")
    return "\n\n".join([*blocks, *map(_markdown, notes)]) + "\n"


def as_latex(
    tables: Sequence[Table], notes: Sequence[str], comments: Sequence[str] = ()
) -> str:
    """One ``table*`` each, which needs the booktabs and adjustbox packages.

    ``notes`` join each caption, and ``comments`` are only for the file's reader.
    """
    top = [r"\usepackage{booktabs,adjustbox}", *map(_printable, comments)]
    blocks = ["\n".join(f"% {line}" for line in top)]
    for table in tables:
        align = "".join(
            "l" if table.is_text(at) and name not in table.symbols else "c"
            for at, name in enumerate(table.columns)
        )
        rows = table.cells(_latex, r"\textbf{{{}}}")
        lines = [
            r"\begin{table*}",
            r"\centering",
            rf"\caption{{{_latex(' '.join([f'{table.title}.', *notes]))}}}",
            r"\smallskip",
            r"\begin{adjustbox}{max width=\textwidth}",
            rf"\begin{{tabular}}{{{align}}}",
            r"\toprule",
            *_latex_groups(table),
            _latex_row(table.marked_up("latex", _latex)),
            r"\midrule",
            *map(_latex_row, rows),
            r"\bottomrule",
            r"\end{tabular}",
            r"\end{adjustbox}",
            r"\end{table*}",
        ]
        blocks.append("\n".join(lines))
    return "\n\n".join(blocks) + "\n"


def _latex_row(cells: Iterable[str]) -> str:
    return " & ".join(cells) + r" \\"


def _latex_groups(table: Table) -> list[str]:
    """The row of groups, and a rule under each."""
    if not (spans := table.spans()):
        return []
    ends = accumulate(count for _, count in spans)
    rules = (
        rf"\cmidrule(lr){{{end - count + 1}-{end}}}"
        for (name, count), end in zip(spans, ends, strict=True)
        if name
    )
    cells = (rf"\multicolumn{{{n}}}{{c}}{{{_latex(name)}}}" for name, n in spans)
    return [_latex_row(cells), " ".join(rules)]


def _number(value: int | float | None) -> str:
    if value is None:
        return "-"
    if isinstance(value, Mean):
        return f"{value:.3f} ± {value.deviation:.3f}"
    return f"{value:.3f}" if isinstance(value, float) else str(value)


def _printable(text: str) -> str:
    return "".join(char if char.isprintable() else " " for char in text)


def _not_a_formula(text: str) -> str:
    return f"'{text}" if re.match(r"\s*[=+\-@]|[\t\r]", text) else text


def _markdown(text: str) -> str:
    # An underscore inside a word is no emphasis, and names are full of them.
    return re.sub(r"[\\`*\[\]<>|&~$#]|\b_|_\b", r"\\\g<0>", _printable(text))


_LATEX = str.maketrans(
    {
        **{char: f"\\{char}" for char in "&%$#_{}"},
        # After a row's closing backslashes, these would be read as its options.
        **{char: f"{{{char}}}" for char in "[]*"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "±": r"$\pm$",
        QUOTED: r"$^\dagger$",
    }
)


def _latex(text: str) -> str:
    if text == "-":
        return "--"
    if re.fullmatch(
        r"[-+]?\d\.\d+(\.\.[-+]?\d\.\d+)?", text
    ):  # a number, or an interval
        text = text.replace("-", "$-$")
        return "{[}" + text.replace("..", ", ") + "]" if ".." in text else text
    return _printable(text).translate(_LATEX)
