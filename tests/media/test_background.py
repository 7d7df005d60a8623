import pytest
from hypothesis import given
from hypothesis import strategies as st

from mmvcod.media.background import read_ahead, write_behind


@given(st.lists(st.none() | st.integers(), max_size=20), st.integers(1, 6))
def test_reading_ahead_keeps_items_and_then_the_error(items, depth):
    taken, seen = [], []

    def source():
        for item in items:
            taken.append(item)
            yield item
        raise KeyError

    with pytest.raises(KeyError):
        for item in read_ahead(source(), depth):
            seen.append(item)
            assert len(taken) <= len(seen) + depth
    assert seen == items


@given(st.integers(0, 19), st.integers(1, 6))
def test_nothing_is_written_after_a_failure(failing, depth):
    written = []

    def write(number):
        if number == failing:
            raise OSError("disk full")
        written.append(number)

    with pytest.raises(OSError, match="disk full"), write_behind(write, depth) as queue:
        for number in range(20):
            queue(number)
    assert written == list(range(failing))
