import pytest
from hypothesis import given
from hypothesis import strategies as st

from mmvcod.datasets.clips import ClipLayout, cut_clips
from mmvcod.errors import InputError


def cut(length, clip_len, overlap=0):
    clips = cut_clips(range(length), clip_len, overlap)
    return [(clip.items, [clip.items[at] for at in clip.owned]) for clip in clips]


@given(st.integers(0, 40), st.integers(1, 9), st.data())
def test_each_frame_is_owned_once_and_in_order(length, clip_len, data):
    clips = cut(length, clip_len, data.draw(st.integers(0, clip_len - 1)))
    assert [frame for _, owned in clips for frame in owned] == list(range(length))
    for items, owned in clips:
        assert owned
        assert items == [min(items[0] + step, length - 1) for step in range(clip_len)]


def test_worked_examples():
    assert cut(2, 4) == [([0, 1, 1, 1], [0, 1])]
    assert cut(6, 4) == [([0, 1, 2, 3], [0, 1, 2, 3]), ([2, 3, 4, 5], [4, 5])]
    assert [owned for _, owned in cut(7, 3, overlap=2)] == [
        [0, 1],
        [2],
        [3],
        [4],
        [5, 6],
    ]


def test_an_overlap_that_never_advances_is_refused():
    with pytest.raises(InputError, match="overlap=5, clip_len=5"):
        cut(9, 5, overlap=5)


@given(st.integers(0, 30), st.integers(1, 5), st.integers(0, 3), st.integers(0, 3))
def test_context_surrounds_the_predicted_frames(length, count, before, after):
    layout = ClipLayout(before + count + after, context=(before, after))
    clips = list(layout.cut(range(length)))
    assert [clip.items[at] for clip in clips for at in clip.owned] == [*range(length)]
    for clip in clips:
        assert set(clip.owned) <= set(layout.positions)
        start = clip.items[before] - before
        expected = [start + at for at in range(layout.length)]
        assert clip.items == [min(max(at, 0), length - 1) for at in expected]


@given(st.integers(0, 30), st.integers(1, 6))
def test_the_last_clip_can_own_all_its_frames(length, clip_len):
    clips = list(ClipLayout(clip_len, last_clip_wins=True).cut(range(length)))
    latest = {frame: n for n, clip in enumerate(clips) for frame in clip.items}
    owners = [(c.items[at], n) for n, c in enumerate(clips) for at in c.owned]
    assert owners == sorted(latest.items())
