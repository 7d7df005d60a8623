import subprocess
import sys
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from mmvcod.data.footage import Footage
from mmvcod.inference.ranks import share_of
from tests import videos

NAMES = st.sampled_from(["fox", "Fox", "fox-2", "fox-2-2", "cam-1", "cam-2", "owl"])


@given(st.lists(NAMES), st.integers(1, 4))
def test_each_input_goes_to_one_rank_and_namesakes_to_the_same(names, ranks):
    inputs = [Footage(Path(name), Path(str(at))) for at, name in enumerate(names)]
    shares = [share_of(inputs, rank, ranks) for rank in range(ranks)]
    taken = sorted(int(footage.path.name) for share in shares for footage in share)
    assert taken == list(range(len(names)))
    if "fox" in names and "fox-2" in names:
        foxes = [any("ox" in str(each.name) for each in share) for share in shares]
        assert sum(foxes) == 1


def test_torchrun_divides_a_folder_and_outlasts_a_bad_file(checkpoint, tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/a.mp4").write_text("no video")
    for name, length in (("b", 40), ("c", 2), ("d", 7)):
        videos.write(
            tmp_path / f"in/{name}.mp4", list(map(videos.numbered, range(length)))
        )
    torchrun = ["torch.distributed.run", "--nproc-per-node=2", "--rdzv-backend=c10d"]
    loopback = ["--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
    predict = ["mmvcod", "predict", tmp_path / "in", "--weights", checkpoint]
    command = [sys.executable, "-m", *torchrun, *loopback, "-m", *predict]
    done = subprocess.run(
        [*command, "--out", tmp_path / "out"], capture_output=True, text=True
    )
    assert done.returncode != 0
    assert done.stderr.count("a.mp4: not a video") == 1
    assert done.stdout.count("frames a second") == 3
    counts = {
        f.parent.name: len(list(f.iterdir())) for f in tmp_path.glob("out/*/masks")
    }
    assert counts == {"b": 40, "c": 2, "d": 7}
    assert done.stdout.count("4 files: 3 with an animal, 1 damaged or failed") == 1
