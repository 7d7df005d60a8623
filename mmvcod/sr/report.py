"""Saving a study's tables, and one HTML page that needs no other file."""

import shutil
from base64 import b64encode
from collections.abc import Iterable, Iterator
from html import escape
from io import BytesIO

import numpy as np
from PIL import Image

from mmvcod.data.table_formats import Table, as_latex, as_markdown, write_csv
from mmvcod.media.files import write_json, write_text
from mmvcod.sr.cache import FORMAT_VERSION
from mmvcod.sr.figures import draw_scatter, gallery
from mmvcod.sr.findings import COLUMNS, Findings

REPORT = "report.html"
_EXAMPLES = 3
_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #222; background: #fff;
       max-width: 1320px; margin: 2em auto; padding: 0 1em }
h2 { border-bottom: 1px solid #ccc; margin-top: 2em }
figure { margin: 1.5em 0; overflow-x: auto }
figcaption { font-weight: 600; margin-bottom: .3em; overflow-wrap: anywhere }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .15em .7em; text-align: right }
thead { border-bottom: 1px solid #888 }
tbody tr:nth-child(even) { background: #f4f4f4 }
.text { text-align: left }
.gallery th, .gallery td, th[colspan] { text-align: center }
.gallery th, .gallery td { padding: 2px 4px; background: #fff }
.gallery img { display: block; width: clamp(96px, 10vw, 144px);
               image-rendering: pixelated }
.plot { max-width: 100% }
.problems { background: #fdf0ed; padding: .8em 2em; overflow-wrap: anywhere }
"""


def save_report(findings: Findings) -> None:
    plan, rows = findings.plan, findings.rows()
    out, notes = plan.work_dir, findings.notes() + findings.problems()
    settings = dict(scale=plan.scale, channel=plan.channel, border=plan.border)
    record = dict(format_version=FORMAT_VERSION, **settings, notes=notes, cells=rows)
    write_json(out / "results.json", record)
    write_csv(out / "results.csv", COLUMNS, (row.values() for row in rows))
    write_text(out / "results.md", as_markdown(findings.tables(), notes))
    write_text(out / "results.tex", as_latex(findings.tables(), findings.notes()))
    shutil.rmtree(out / "plots", ignore_errors=True)
    write_text(out / REPORT, "\n".join(_page(findings)))


def _page(findings: Findings) -> Iterator[str]:
    title = escape(f"Super-resolution and camouflage: {findings.plan.title}")
    yield '<!doctype html><html lang="en"><meta charset="utf-8">'
    yield '<meta name="viewport" content="width=device-width, initial-scale=1">'
    yield f"<title>{title}</title><style>{_STYLE}</style><h1>{title}</h1>"
    if problems := findings.problems():
        yield f'<ul class="problems">{_each("li", map(escape, problems))}</ul>'
    yield f"<ul>{_each('li', map(escape, findings.notes()))}</ul>"
    yield _table(findings.quality_table())
    for dataset, steps in findings.datasets.items():
        yield f"<h2>{escape(dataset)}</h2>"
        if findings.detectors_on(dataset):
            plot = findings.plan.work_dir / "plots" / f"{dataset}.png"
            draw_scatter(findings, dataset, plot)
            yield _image(plot.read_bytes(), f"Avg_D and DM on {dataset}", "plot")
            yield _table(findings.detection_table(dataset))
        frames = steps.data.scored
        stride = -(-len(frames) // _EXAMPLES)
        columns = ["truth", *findings.plan.inputs]
        head = f"<tr><th></th>{_each('th', map(escape, columns))}</tr>"
        for sequence, frame in frames[stride // 2 :: stride]:
            body = (
                f"<th>{escape(label)}</th>"
                + _each("td", map(_picture, pictures, columns))
                for label, pictures in gallery(findings, dataset, sequence, frame)
            )
            name = f"{sequence.name}/{frame.name}".lstrip("/")
            yield _figure(name, head, body, "gallery")
    yield "</html>"


def _each(tag: str, contents: Iterable[str]) -> str:
    return "".join(f"<{tag}>{content}</{tag}>" for content in contents)


def _figure(caption: str, head: str, rows: Iterable[str], kind: str) -> str:
    return (
        f'<figure class="{kind}"><figcaption>{escape(caption)}</figcaption><table>'
        f"<thead>{head}</thead><tbody>{_each('tr', rows)}</tbody></table></figure>"
    )


def _table(table: Table) -> str:
    kinds = [' class="text"' * table.is_text(at) for at in range(len(table.columns))]

    def line(tag: str, cells: Iterable[str]) -> str:
        pairs = zip(kinds, cells, strict=True)
        return "".join(f"<{tag}{kind}>{cell}</{tag}>" for kind, cell in pairs)

    groups = "".join(f'<th colspan="{n}">{escape(g)}</th>' for g, n in table.spans())
    head = _each("tr", filter(None, [groups, line("th", map(escape, table.columns))]))
    rows = (line("td", row) for row in table.cells(escape))
    return _figure(table.title, head, rows, "scores")


def _picture(pixels: np.ndarray | None, description: str) -> str:
    if pixels is None:
        return "-"
    Image.fromarray(pixels).save(encoded := BytesIO(), "png")
    return _image(encoded.getvalue(), description, "example")


def _image(png: bytes, description: str, kind: str) -> str:
    source = f"data:image/png;base64,{b64encode(png).decode()}"
    return f'<img class="{kind}" alt="{escape(description)}" src="{source}">'
