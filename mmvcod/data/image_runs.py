"""Dividing a folder's images into runs: bursts, frames of a video, and lone photos."""

from collections import Counter, defaultdict
from itertools import groupby, pairwise

from mmvcod.data.series import camera_keys, split_series
from mmvcod.media.capture import PhotoTags

BURST_GAP = 30.0  # seconds
MAX_BURST = 100  # photos; a camera that never pauses still gives events to review
_ONE_SIZE = 0.8  # the share of a series that has one size, if it is a video's frames

Runs = list[list[int]]  # positions in the list of names


def find_runs(names: list[str], tags: list[PhotoTags], burst_gap: float) -> Runs:
    """Bursts by their capture times, and untagged frames by their numbers."""
    timed = [at for at, tag in enumerate(tags) if tag.captured]
    untimed = [at for at, tag in enumerate(tags) if not tag.captured]
    plain = [at for at in untimed if not tags[at].camera]
    runs = [[at] for at in untimed if tags[at].camera]

    cameras, keys = defaultdict(list), camera_keys(names)
    for at in timed:
        cameras[tags[at].camera, tags[at].size, keys[at]].append(at)
    for photos in cameras.values():
        runs += _bursts(photos, tags, burst_gap)

    for series in split_series([names[at] for at in plain]):
        runs += _of_one_size([plain[at] for at in series], tags)
    return sorted(runs)


def runs_in_order(names: list[str]) -> Runs:
    """Frames in the given order, divided only where their numbers skip."""
    keys = camera_keys(names)
    series = {at: n for n, run in enumerate(split_series(names)) for at in run}
    runs = [[0]]
    for earlier, later in pairwise(range(len(names))):
        if series[earlier] != series[later] and keys[earlier][0] == keys[later][0]:
            runs.append([])
        runs[-1].append(later)
    return runs


def _bursts(photos: list[int], tags: list[PhotoTags], gap: float) -> Runs:
    moments = sorted((tags[at].clock, at) for at in photos)
    bursts = [[moments[0][1]]]
    for (earlier, _), (later, at) in pairwise(moments):
        if later - earlier > gap or len(bursts[-1]) == MAX_BURST:
            bursts.append([])
        bursts[-1].append(at)
    return bursts


def _of_one_size(series: list[int], tags: list[PhotoTags]) -> Runs:
    """Numbered images of many sizes are a collection, not a video."""
    runs = [list(run) for _, run in groupby(series, lambda at: tags[at].size)]
    sizes = Counter(tags[at].size for at in series if tags[at].size)
    is_video = sizes and max(sizes.values()) >= _ONE_SIZE * sizes.total()
    return runs if is_video or len(series) >= 5 * len(runs) else [[at] for at in series]
