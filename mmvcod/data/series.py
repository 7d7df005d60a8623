"""Telling from their names which frames follow each other."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from itertools import pairwise
from statistics import median_high, median_low

from mmvcod.data.pairing import stem

_COPY = re.compile(r"(.*\d.*?)(?: ?\(\d+\)|(?: -)?[ _]copy(?: \(?\d+\)?)?)")
_CAMERA = re.compile(r"[a-z]+[-_ ]?\d{1,3}(?=\D+\d)")
_CLOCKS = (  # what comes before it, hours, minutes, seconds, and what comes after
    re.compile(r"(.*?)(?<!\d)(\d\d)[-_:.h]([0-5]\d)[-_:.m]([0-5]\d)[-_.]\d+(\D*)"),
    re.compile(
        r"(.*?)(?<!\d)(?:(\d\d)[-_:.h])?([0-5]\d)[-_:.m]([0-5]\d)(?:[-_.]\d{3,})?(\D*)"
    ),
    re.compile(r"(.*?\d{8}\D?)([0-2]\d)([0-5]\d)([0-5]\d)(?:[-_.]?\d+)?(\D*)"),
    re.compile(r"(.*\D|)([0-2]\d)([0-5]\d)([0-5]\d)(?:[-_.]\d+)?(\D*)"),
)
_GAP = 1.5  # times the usual step


def split_series(names: Sequence[str]) -> list[list[int]]:
    """Group the positions of file names into unbroken numbered series, each in order.

    A series ends where its numbers skip, and a name that fits none stands alone.
    """
    stems = _plain_stems(names)
    by_pattern = defaultdict(list)
    for at, (text, twin) in enumerate(stems):
        by_pattern[_pattern(text), twin].append(at)
    runs = []
    for members in by_pattern.values():
        texts = [stems[at][0] for at in members]
        places, least_step = _clock_places(texts), 1
        if places is None:
            places, least_step = _counter_places(texts), 0
        series = defaultdict(list)
        for at, (key, place) in zip(members, places, strict=True):
            series[key].append((place, at))
        for placed in series.values():
            runs += _between_gaps(sorted(placed), least_step)
    return sorted(runs)


def camera_keys(names: Sequence[str]) -> list[tuple]:
    """A value for each photo's name that differs between cameras, as far as it says."""
    return [
        (_pattern(text), twin, (match := _CAMERA.match(text)) and match[0])
        for text, twin in _plain_stems(names)
    ]


def _plain_stems(names: Sequence[str]) -> list[tuple[str, str]]:
    """Each stem, with its suffix if another file has that stem too.

    ``03 (1)`` counts as ``03`` unless another file is that frame.
    """
    stems = [stem(name).casefold() for name in names]
    originals = [(match := _COPY.fullmatch(text)) and match[1] for text in stems]
    counts, claims = Counter(stems), Counter(originals)
    return [
        (
            original if original and counts[original] + claims[original] == 1 else text,
            name.rpartition(".")[2] if counts[text] > 1 else "",
        )
        for name, text, original in zip(names, stems, originals, strict=True)
    ]


def _pattern(text: str) -> str:
    return re.sub(r"\d+", "0", text)


def _clock_places(texts: list[str]) -> list[tuple[Hashable, int]] | None:
    """Each name's series and its time in seconds, if all names end in a time of day."""
    for clock in _CLOCKS:
        matches = [match for text in texts if (match := clock.fullmatch(text))]
        if len(matches) == len(texts) and len({match[1] for match in matches}) <= max(
            len(texts) // 2, 1
        ):
            return [
                ((m[1], m[5]), 3600 * int(m[2] or 0) + 60 * int(m[3]) + int(m[4]))
                for m in matches
            ]
    return None


def _counter_places(texts: list[str]) -> list[tuple[Hashable, int]]:
    """The number that varies most counts frames. If it repeats, others name series."""
    fields = [[int(digits) for digits in re.findall(r"\d+", text)] for text in texts]
    columns = [set(column) for column in zip(*fields, strict=True)]
    if not columns:
        return [(text, 0) for text in texts]
    counter = max(range(len(columns)), key=lambda at: (len(columns[at]), at))
    repeats = len(columns[counter]) < len(texts)
    return [
        ((*each[:counter], *each[counter + 1 :]) if repeats else (), each[counter])
        for each in fields
    ]


def _between_gaps(placed: list[tuple[int, int]], least_step: int) -> list[list[int]]:
    steps = [later - earlier for (earlier, _), (later, _) in pairwise(placed)]
    # Steps of 1 and 2 alternate where a video's rate was changed.
    usual = min(median_high(steps), 2 * median_low(steps) or 1) if steps else 0
    longest = max(_GAP * usual, least_step)
    runs = [[placed[0][1]]]
    for step, (_, at) in zip(steps, placed[1:], strict=True):
        if step > longest:
            runs.append([])
        runs[-1].append(at)
    return runs
