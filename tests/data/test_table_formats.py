import csv

from mmvcod.data.table_formats import Table, as_latex, as_markdown, as_text, write_csv


def table(*names):
    return Table("t", ["name", "sm"], [[name, -0.5] for name in names], best={(0, 1)})


def test_csv_holds_no_formula(tmp_path):
    write_csv(tmp_path / "a.csv", "ab", table("=1+1", "@a", " -b", 'c,"d"').rows)
    text = (tmp_path / "a.csv").read_text()
    names, numbers = zip(*list(csv.reader(text.splitlines()))[1:], strict=True)
    assert names == ("'=1+1", "'@a", "' -b", 'c,"d"')
    assert set(numbers) == {"-0.5"}


def test_latex_holds_no_command():
    text = as_latex([table(r"[a_1]&\input{x}%")], [])
    assert r"{[}a\_1{]}\&\textbackslash{}input\{x\}\% & \textbf{$-$0.500} \\" in text


def test_markdown_holds_no_markup():
    text = as_markdown([table("_a_1|<b>*")], [])
    assert r"| \_a_1\|\<b\>\* | **-0.500** |" in text


def test_the_terminal_gets_no_control_codes():
    assert as_text([table("a\x1b[2J")], []) == "t\nname       sm\na [2J  -0.500\n"
