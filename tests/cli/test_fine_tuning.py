import shutil
from pathlib import Path

import numpy as np
import pytest
import torch

from mmvcod.apis import fine_tune, fine_tuning_config, test_model
from mmvcod.apis.fine_tuning import FineTuning
from mmvcod.cli.main import main
from mmvcod.data.holding_out import hold_out
from mmvcod.datasets import ClipDataset
from mmvcod.engine.checkpoints import read_checkpoint
from mmvcod.errors import InputError
from mmvcod.inference.loading import load_model
from tests.helpers import save, write_sequence


def write_site(root, with_animal, empty=0, length=6):
    for index in range(with_animal + empty):
        folder = root / f"{'fox' if index < with_animal else 'wind'}_{index}"
        write_sequence(folder, length)
        for mask in (folder / "GT").iterdir() if index >= with_animal else ():
            save(mask, np.zeros((24, 32), np.uint8))
    return root


def frames_seen(root, options):
    clips = ClipDataset(root, **options)
    infos = map(clips.get_data_info, range(len(clips)))
    return {(f["sequence"], f["frame"]) for info in infos for f in info["frames"]}


@pytest.mark.parametrize(
    ("with_animal", "empty", "held_frames"),
    [(1, 0, (2, 0)), (2, 1, (4, 2)), (3, 1, (6, 0)), (8, 2, (12, 6))],
)
def test_each_frame_is_either_trained_on_or_held_out(
    with_animal, empty, held_frames, tmp_path, mmseg_scope
):
    root = write_site(tmp_path / "site", with_animal, empty)
    train, test = (frames_seen(root, part) for part in hold_out(root)[:2])
    assert not train & test
    assert len(train | test) == 6 * (with_animal + empty)
    counts = (sum(kind in name for name, _ in test) for kind in ("fox", "wind"))
    assert tuple(counts) == held_frames


def test_a_datasets_own_test_split_is_never_trained_on(clips_root, mmseg_scope):
    names = {name for name, _ in frames_seen(clips_root, hold_out(clips_root).train)}
    assert names == {"ant", "bee", "cod", "eel"}


def test_data_that_cannot_teach_or_score_is_refused(tmp_path):
    with pytest.raises(InputError, match="no mask shows an animal"):
        hold_out(write_site(tmp_path / "a", 0, 2))
    with pytest.raises(InputError, match="--no-validate"):
        hold_out(write_site(tmp_path / "b", 2, length=1))


@pytest.mark.parametrize("slim", [True, False])
def test_a_checkpoint_is_fine_tuned_and_scored(
    slim, checkpoint, tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    write_site(Path("site"), 2, length=3)
    if slim:
        load_model(weights=checkpoint).save(checkpoint := Path("slim.pth"))
    capsys.readouterr()
    assert main(f"train {checkpoint} --data-root site --max-iters 2".split()) == 0
    held_out, score, verdict = capsys.readouterr().out.splitlines()
    assert held_out.endswith("site: the last third of each clip")

    cfg = fine_tuning_config(result := verdict.split()[-1], "site")
    before, after = (test_model(cfg, weights) for weights in (checkpoint, result))
    assert before["cod/frames"] == 2
    assert before != after
    assert score.endswith(f"{before['cod/sm']:.3f} before, {after['cod/sm']:.3f} after")


@pytest.mark.parametrize(("after", "worse"), [(0.4, True), (0.6, False)])
def test_a_worse_result_is_called_that(
    after, worse, checkpoint, clips_root, monkeypatch, capsys
):
    result = FineTuning("new.pth", {"cod/sm_select": 0.5}, {"cod/sm_select": after})
    monkeypatch.setattr("mmvcod.apis.fine_tune", lambda cfg: result)
    assert main(["train", str(checkpoint), "--data-root", str(clips_root)]) == 0
    assert ("is worse than the start" in capsys.readouterr().out) == worse


def test_a_checkpoints_training_pipeline_cannot_name_code(checkpoint, tmp_path):
    content = read_checkpoint(checkpoint)
    dataset = content["meta"]["mmvcod"]["config"]["train_dataloader"]["dataset"]
    dataset["pipeline"].append(dict(type="os.getcwd"))
    torch.save(content, tmp_path / "odd.pth")
    with pytest.raises(InputError, match="not a registered component"):
        fine_tuning_config(tmp_path / "odd.pth", tmp_path)


@pytest.mark.trial
def test_the_default_detector_learns_a_site(shared_data, tmp_path):
    for name in ("rusty_spotted_cat_0", "hedgehog_3"):
        shutil.copytree(
            shared_data / "moca_peers/clips" / name, tmp_path / "site" / name
        )
    cfg = fine_tuning_config("default", tmp_path / "site")
    cfg.work_dir = str(tmp_path / "run")
    cfg.train_dataloader.dataset.span = (0, 1 / 3)  # scores are on the last thirds
    result = fine_tune(cfg)
    before, after = result.before["cod/sm"], result.after["cod/sm"]
    print(f"S-measure: {before:.3f} before, {after:.3f} after")
    assert after > before
