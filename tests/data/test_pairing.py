from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mmvcod.data.layouts import find_sequences
from mmvcod.data.pairing import pair_names
from mmvcod.errors import InputError
from tests.helpers import write_sequence

SPELLINGS = st.sampled_from(
    ["{:05}.png", "{}.jpg", "{:03}_gt.png", "scorpion1_{:03}.png"]
)
NUMBERS = st.sets(st.integers(0, 120), min_size=1)


@given(NUMBERS, NUMBERS, SPELLINGS, SPELLINGS)
def test_frames_pair_by_number_whatever_the_gaps(left, right, ours, theirs):
    pairs = pair_names([*map(ours.format, left)], [*map(theirs.format, right)], Path())
    assert pairs == {ours.format(n): theirs.format(n) for n in left & right}


def test_unrelated_images_never_pair_by_number():
    assert (
        pair_names(["crab-1.jpg", "moth-2.jpg"], ["owl-1.png", "eel-2.png"], Path())
        == {}
    )


def test_two_candidates_are_an_error():
    with pytest.raises(InputError, match=r"a\.jpg, a\.png all fit a\.png"):
        pair_names(["a.png"], ["a.jpg", "a.png"], Path())
    with pytest.raises(InputError, match=r"fits a\.jpg, a\.bmp"):
        pair_names(["a.jpg", "a.bmp"], ["a.png"], Path())


def test_one_name_in_two_folders_stays_two_sequences(tmp_path):
    for site in ("north", "south"):
        write_sequence(tmp_path / site / "fox", 1)
    (tmp_path / "north/loop").symlink_to(tmp_path)
    assert [s.name for s in find_sequences(tmp_path)] == ["north/fox", "south/fox"]
