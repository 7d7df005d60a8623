"""The tables of ``compare``: headings, quoted rows, gaps, seeds and paired tests."""

import json

import numpy as np
import pytest
from scipy import stats

from mmvcod.cli.main import main
from mmvcod.errors import InputError
from mmvcod.evaluation import score_frame
from mmvcod.evaluation.quoted import Quote, read_quoted
from tests.helpers import blob, grey, save

SEQUENCES = range(6)


def shifted(seed, shift):
    return np.roll(grey(blob(seed)), shift + seed % 3, axis=1)


def scores_of(shift, key):
    return np.array([score_frame(shifted(n, shift), blob(n))[key] for n in SEQUENCES])


@pytest.fixture
def compare(tmp_path, monkeypatch):
    """Maps are in folders named for their shift. Shift 4 lacks the images."""
    monkeypatch.chdir(tmp_path)
    for n in SEQUENCES:
        save(tmp_path / f"videos/{n}/GT/0.png", grey(blob(n)))
        save(tmp_path / f"images/GT/{n}.png", grey(blob(n)))
        for shift in (1, 2, 4):
            save(tmp_path / f"{shift}/videos/{n}/0.png", shifted(n, shift))
            if shift != 4:
                save(tmp_path / f"{shift}/Images/{n}.png", shifted(n, shift))

    def run(options):
        data = "--data Videos videos split=all --data Images images split=all"
        forms = "--json a.json --markdown a.md --latex a.tex"
        assert main(f"compare {data} {options} {forms}".split()) == 0
        texts = [(tmp_path / f"a.{form}").read_text("utf-8") for form in ("md", "tex")]
        return json.loads((tmp_path / "a.json").read_text()), *texts

    return run


def test_the_papers_columns_with_dashes_and_quoted_rows(compare, tmp_path):
    (tmp_path / "q.csv").write_text(
        "method,dataset,S_alpha,MAE\nOld_1,videos,.999,.5\n"
    )
    _, markdown, latex = compare("--maps Far 4 --maps Near 1 --quoted q.csv")
    rows = {row.split(" & ")[0]: row.split(" & ")[1:] for row in latex.splitlines()}
    headings = [r"$S_\alpha$", r"$F_\beta$", r"$F_\beta^\omega$", "$M$", "$E_m$"]
    headings += ["mIoU", "mDice"]
    arrows = [r"\,$\downarrow$" if h == "$M$" else r"\,$\uparrow$" for h in headings]
    expected = " & ".join(map(str.__add__, headings * 2, arrows * 2))
    assert rf"Method & {expected} \\" in latex
    assert rows[r"Old\_1$^\dagger$"][:4] == [r"\textbf{0.999}", "--", "--", "0.500"]
    far, near = (scores_of(shift, "mae").mean() for shift in (4, 1))
    main_rows = [
        row.split(" & ") for row in latex.split(r"\bottomrule")[0].splitlines()
    ]
    assert main_rows[-2][4] == f"{far:.3f}" and main_rows[-2][8:14] == ["--"] * 6
    assert main_rows[-1][4] == rf"\textbf{{{near:.3f}}}"
    assert max(len(row) for row in latex.splitlines() if r"\caption" in row) < 110
    assert "| Videos M ↓ |" in markdown and "Far has no maps for Images." in markdown


def test_the_paired_test_is_scipys(compare):
    record = compare("--maps Far 2 --maps Near 1 --baseline Far")[0]
    assert [each["dataset"] for each in record["differences"]] == ["Videos", "Images"]
    for each in record["differences"]:
        for key in ("sm", "mae", "iou_mean"):
            test = stats.ttest_rel(scores_of(1, key), scores_of(2, key))
            low, high = test.confidence_interval()
            expected = dict(mean=(low + high) / 2, low=low, high=high, p=test.pvalue)
            assert each["scores"][key] == pytest.approx(expected | {"pairs": 6})
    far, near = (r["overall"] for r in record["results"] if r["dataset"] == "Videos")
    gain = record["differences"][0]["scores"]["em_max"]["mean"]
    assert gain == pytest.approx(near["em_max"] - far["em_max"])


def test_seeds_give_a_mean_and_a_spread(compare):
    options = "--maps Base 4 --maps Ours 1 --maps Ours 2 --baseline Base"
    record, markdown, _ = compare(options)
    runs = np.array([scores_of(shift, "sm") for shift in (1, 2)])
    mean, deviation = runs.mean(), runs.mean(1).std(ddof=1)
    assert f"| Ours | **{mean:.3f} ± {deviation:.3f}** |" in markdown
    assert record["runs"][0]["deviation"]["sm"] == pytest.approx(deviation)
    expected = stats.ttest_rel(runs.mean(0), scores_of(4, "sm")).pvalue
    assert record["differences"][0]["scores"]["sm"]["p"] == pytest.approx(expected)


@pytest.mark.parametrize(
    "text",
    [
        "method,dataset,sm,wfm,mae\nSINet,CAD,0.621,,0.045\n",
        "Table 2;;\n\nDataset;Model;Year;S\u03b1 ↑;F\u03b2\u03c9 ↑;M↓\n"
        "Image methods;;\nCAD;SINet;2020;0,621;-;0,045\n",
        "Method\tDataset\t$S_\\alpha\\uparrow$\tMAE\nSINet\tCAD\t62.1%\t.045\n",
    ],
)
def test_quoted_figures_read_as_they_were_typed(text, tmp_path):
    (tmp_path / "q.csv").write_text(text, encoding="utf-8")
    expected = Quote("SINet", "CAD", pytest.approx({"sm": 0.621, "mae": 0.045}))
    assert read_quoted(tmp_path / "q.csv") == [expected]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("method,sm\nSINet,62.1\n", "line 2: '62.1' under sm is not a score"),
        ("method,sm,IoU\nSINet,.6,.4\n", "'IoU' is no score that mmvcod knows"),
        ("method,sm,sm\nSINet,.6,.4\n", "two columns hold sm"),
        ("method,sm\nSINet,0,6\n", "more cells than the header"),
    ],
)
def test_unclear_quoted_figures_name_the_cause(text, message, tmp_path):
    (tmp_path / "q.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        read_quoted(tmp_path / "q.csv")
