import subprocess
import sys

import pytest

from mmvcod.errors import InputError
from mmvcod.media.records import claim_folder, read_record, write_record

HOLD = """
import sys
from pathlib import Path
from mmvcod.media.records import claim_folder

with claim_folder(Path(sys.argv[1]), "train"):
    print("held", flush=True)
    sys.stdin.read()
"""


def test_a_second_writer_is_refused_until_the_first_is_killed(tmp_path):
    command = [sys.executable, "-c", HOLD, tmp_path]
    with subprocess.Popen(command, stdin=-1, stdout=-1) as first:
        first.stdout.readline()
        message = rf"'mmvcod train' \(process {first.pid}\) is writing"
        with pytest.raises(InputError, match=message), claim_folder(tmp_path, "sr"):
            pass
        first.kill()
    with claim_folder(tmp_path, "predict"):
        assert not list(tmp_path.glob("[!.]*"))


def test_records_come_back_unless_they_are_newer_or_foreign(tmp_path):
    path = tmp_path / "run.json"
    assert read_record(path) is None
    write_record(path, {"seed": 3}, version=2)
    assert read_record(path, newest=2) == {"seed": 3, "format_version": 2}
    with pytest.raises(InputError, match="a newer mmvcod"):
        read_record(path)
    for content in ("[1]", "{", '{"loss": 1}'):
        path.write_text(content)
        with pytest.raises(InputError, match="not mmvcod's"):
            read_record(path)
