import pytest

from mmvcod.data.attributes import read_attributes
from mmvcod.errors import InputError

NAMES = ["owl_1", "sand cat", "yak"]


def read(text, tmp_path):
    (tmp_path / "a.csv").write_text(text, encoding="utf-8")
    return read_attributes(tmp_path / "a.csv", NAMES)


@pytest.mark.parametrize(
    "text",
    [
        "sequence,Ldm,M-Obj\nowl_1,1,0\nsand cat,1,1\nyak,0,0\n",
        "\ufeffTable 4;;\r\n;;\r\nVideo;m_obj;LDM\r\n"
        "Owl_1;;x\r\n\r\nSand_Cat;1,0;TRUE\r\n",
        "sep=\t\nno.\tname\tldm\tM Obj\tnote\n"
        "1\towl_1\tyes\tno\tdusk\n2\tsand cat\t✓\t✓\n",
        ",Ldm,M-Obj\nowl_1,1.0,\nsand cat,1,1\n",
        'sequence,attributes\nowl_1,Ldm\nsand cat,"ldm; M-Obj"\nyak,\n',
        "sequence,attribute\nowl_1,Ldm\nsand cat,Ldm\nsand cat,M-Obj\n",
        "sequence,attributes\nowl_1,Ldm\nsand cat,Ldm,M-Obj\n",
    ],
)
def test_a_table_reads_as_it_was_saved(text, tmp_path):
    groups = read(text, tmp_path)
    assert list(groups.items()) == [("Ldm", NAMES[:2]), ("M-Obj", ["sand cat"])]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sequence,Ldm\nyak,maybe\n", "line 2: 'maybe' under Ldm"),
        ("sequence,Ldm\ngnu,1\n", "line 2: the dataset has no sequence 'gnu'"),
        ("sequence,Ldm\nyak,1\nYak,0\n", "two rows for 'yak' disagree"),
        ("yak,1\n", "no header"),
        ("sequence,Ldm,Night\nyak,1,?\nowl_1,0,1\n", r"line 2: '\?' under Night"),
        ("sequence,Ldm,Night\nyak,1,maybe\nowl_1,0,x\n", "'maybe' under Night"),
    ],
)
def test_an_unclear_table_names_the_cause(text, message, tmp_path):
    with pytest.raises(InputError, match=message):
        read(text, tmp_path)
