from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mmvcod.data.layouts import find_sequences
from mmvcod.data.sequences import Frame, Sequence
from mmvcod.data.splits import as_stills, select_split
from mmvcod.errors import InputError
from tests.helpers import write_sequence

NAMES = ["owl_1", "savanna nightjar_1", "0012", "train", "yak"]


def dataset(names):
    return [Sequence(name, [Frame("0.jpg", "0.png")], None, None) for name in names]


def chosen(sequences, split, root=Path("/none"), splits=None):
    return [s.name for s in select_split(sequences, root, str(split), splits).sequences]


@given(st.sets(st.text("abcdef", min_size=1, max_size=4), min_size=3, max_size=40))
def test_our_split_divides_scenes_three_ways(scenes):
    endings = ("_1", "_4.1", " 2")
    sequences = dataset([scene + ending for scene in scenes for ending in endings])
    parts = [chosen(sequences, split) for split in ("train", "val", "test")]
    assert sorted(n for part in parts for n in part) == sorted(
        s.name for s in sequences
    )
    for part in parts:
        present = {name.rstrip("_ .124") for name in part}
        assert len(part) == 3 * len(present) > 0


def test_our_split_is_fixed_and_stays_as_a_dataset_grows():
    animals = ["ant", "bee", "cod", "doe", "eel", "fox", "gnu", "hen", "jay", "koi"]
    assert chosen(dataset(animals), "test") == ["doe", "fox", "jay"]
    grown = chosen(dataset([*animals, *(f"{name}fly" for name in animals)]), "test")
    assert [name for name in grown if name in animals] == chosen(
        dataset(animals), "test"
    )


def test_validation_comes_out_of_training_and_never_out_of_test(tmp_path):
    for folder in ("Train/ant", "Train/bee", "Train/cod", "Test/eel"):
        write_sequence(tmp_path / folder, 1)
    sequences = find_sequences(tmp_path)
    assert chosen(sequences, "test") == ["eel"]
    assert sorted(chosen(sequences, "train") + chosen(sequences, "val")) == [
        "ant",
        "bee",
        "cod",
    ]
    with pytest.raises(InputError, match="train split is empty"):
        chosen([s for s in sequences if s.split == "test"], "train")


def test_images_of_one_name_in_train_and_test_stay_apart(tmp_path):
    for split in ("Train", "Test"):
        write_sequence(tmp_path / split, 4)
    sequences = as_stills(find_sequences(tmp_path))
    assert chosen(sequences, "trainval") == chosen(sequences, "val") == ["Train"]


def test_davis_reports_on_val_so_val_picks_no_checkpoint(shared_data):
    root = shared_data / "davis"
    sequences = find_sequences(root)
    for split, file in (("trainval", "train.txt"), ("test", "val.txt")):
        listed = (root / "ImageSets" / file).read_text().split()
        assert chosen(sequences, split, root) == sorted(listed)
    assert set(chosen(sequences, "val", root)) < set(
        chosen(sequences, "trainval", root)
    )


@pytest.mark.parametrize(
    "text",
    [
        "owl_1\nsavanna nightjar_1\n0012\ntrain\n",
        "\ufeffSequence\r\n OWL_1 \r\n\r\nSavanna_Nightjar_1\r\n12\r\ntrain",
        'My test set;\n;\nname;note\n"owl_1";x\n'
        "savanna nightjar_1;a, b\n'0012;\ntrain;\n",
        "# a comment\nowl_1, savanna nightjar_1, 0012\ntrain\n",
        "/JPEGImages/480p/owl_1/00000.jpg /Annotations/480p/owl_1/00000.png\n"
        "data/savanna nightjar_1/\n0012\ntrain\n",
    ],
)
def test_a_list_reads_as_it_was_saved(text, tmp_path):
    (tmp_path / "list.csv").write_text(text, encoding="utf-8")
    assert chosen(dataset(NAMES), tmp_path / "list.csv") == NAMES[:4]


def test_a_table_assigns_splits(tmp_path):
    table = tmp_path / "splits.csv"
    table.write_text("Split,Sequence\nTraining,owl_1\ntest,train\nvalidation,yak\n")
    for split, names in dict(train=["owl_1"], val=["yak"], test=["train"]).items():
        assert chosen(dataset(NAMES), split, splits=table) == names


def test_a_misspelt_name_is_an_error(tmp_path):
    (tmp_path / "list.txt").write_text("yak\nowl_2\n")
    with pytest.raises(InputError, match=r"list\.txt, line 2: .*'owl_2'"):
        chosen(dataset(NAMES), tmp_path / "list.txt")


@pytest.mark.parametrize(
    "text",
    [
        "sequence,notes,split\nyak,do not train,test\n#3,test,train\n0012,,train\n",
        "#,name,note,set\n1,yak,do not train,Test\n2,#3,,Training\n3,12,,train\n",
        "#3,train\n#yak,train\n# a comment\nyak,test\n0012,train\n",
    ],
)
def test_notes_and_number_signs_move_no_sequence(text, tmp_path):
    table, sequences = tmp_path / "splits.csv", dataset(["#3", "yak", "0012"])
    table.write_text(text)
    assert chosen(sequences, "test", splits=table) == ["yak"]
    assert chosen(sequences, "trainval", splits=table) == ["#3", "0012"]


def test_a_note_in_the_split_column_is_an_error(tmp_path):
    (tmp_path / "a.csv").write_text("sequence,split\nyak,do not train\n0012,test\n")
    with pytest.raises(InputError, match="line 2: the split 'do not train'"):
        chosen(dataset(NAMES), "test", splits=tmp_path / "a.csv")
