"""``CamouflageMetric`` against the published way from probabilities to scores."""

import numpy as np
import pytest
import torch
from PIL import ExifTags, Image

from mmvcod.datasets import ClipDataset
from mmvcod.evaluation import score_folder
from mmvcod.evaluation.metric import CamouflageMetric
from tests.evaluation.test_scorer import library_scores
from tests.helpers import blob, grey, save, write_sequence

pytestmark = pytest.mark.usefixtures("mmseg_scope")

PIPELINE = [dict(type=name) for name in ("LoadFrame", "LoadMask", "PackSegInputs")]
NOTHING = np.zeros((24, 32), bool)


def sample(probability, truth, **facts):
    return dict(
        seg_logits=dict(data=torch.tensor(probability, dtype=torch.float32)[None]),
        gt_sem_seg=dict(data=torch.tensor(truth)[None].long()),
        **facts,
    )


def evaluate(*samples, **options):
    metric = CamouflageMetric(**options)
    metric.process(None, samples)
    return metric.evaluate(len(samples))


def test_a_faint_map_is_stretched_before_it_is_rounded():
    noise = np.random.default_rng(0).random((24, 32))
    faint = np.float32(0.0015 * blob(3) + 0.0002 * noise)
    stretched = (faint - faint.min()) / (faint.max() - faint.min() + 1e-8)
    expected = library_scores(np.uint8(np.rint(255 * stretched)), blob(3))[0]
    found = evaluate(sample(faint, blob(3)))
    assert expected["sm"] > 0.9
    for key, value in expected.items():
        assert found[f"cod/{key}"] == pytest.approx(value, abs=1e-4)


def test_saved_maps_give_the_metrics_scores_and_alarms(tmp_path):
    from mmvcod.evaluation.metric import save_published_map

    frames = [(0.001, blob(1)), (0.9, blob(1)), (0.004, NOTHING), (0.6, NOTHING)]
    samples = [sample(peak * blob(1), truth) for peak, truth in frames]
    for n, (_, truth) in enumerate(frames):
        save(tmp_path / f"gt/{n}.png", grey(truth))
        save_published_map(tmp_path / f"maps/{n}.png", samples[n])
    np.testing.assert_array_equal(Image.open(tmp_path / "maps/0.png"), grey(blob(1)))
    found = evaluate(*samples)
    record = score_folder(tmp_path / "maps", tmp_path / "gt").to_dict()
    assert found["cod/sm"] == pytest.approx(record["overall"]["sm"])
    for key in ("false_alarms", "misses"):
        assert found[f"cod/{key}"] == record[key] == 0.5


def test_checkpoints_are_not_chosen_for_a_false_alarm():
    seen = sample(0.9 * blob(1), blob(1))
    noise = np.random.default_rng(0).integers(2, size=(24, 32)) / 255
    quiet = evaluate(seen, sample(noise, NOTHING))
    alarmed = evaluate(seen, sample(0.99 * blob(2), NOTHING))
    assert quiet["cod/sm"] < alarmed["cod/sm"]  # the published formula
    assert quiet["cod/sm_select"] == pytest.approx(1 - noise.mean() / 2)
    assert alarmed["cod/sm_select"] == pytest.approx(1 - 0.99 * blob(2).mean() / 2)
    alone = evaluate(seen)
    assert alone["cod/sm_select"] == alone["cod/sm"] and "cod/misses" not in alone


@pytest.mark.parametrize("border", [0, 255], ids=["0 and 255", "labels with void"])
def test_truth_from_a_stock_dataset(border, tmp_path):
    from mmseg.datasets import BaseSegDataset

    animal = blob(1) & np.roll(blob(1), 1, 0)
    labels = np.where(animal, 1, 255 * blob(1)) if border else grey(animal)
    save(tmp_path / "img/a.jpg", np.dstack([grey(animal)] * 3))
    save(tmp_path / "ann/a.png", labels.astype(np.uint8))
    steps = ("LoadImageFromFile", "LoadAnnotations", "PackSegInputs")
    dataset = BaseSegDataset(
        data_root=str(tmp_path),
        data_prefix=dict(img_path="img", seg_map_path="ann"),
        metainfo=dict(classes=("background", "animal")),
        pipeline=[dict(type=name) for name in steps],
    )
    loaded = dataset[0]["data_samples"].to_dict()
    assert evaluate(sample(animal, NOTHING) | loaded)["cod/iou_bin"] == 1


def test_benchmarks_under_one_root_are_never_pooled(tmp_path):
    for folder, name in (("CAMO", "camourflage_00001"), ("NC4K", "1")):
        for role in ("Imgs", "GT"):
            save(tmp_path / f"TestDataset/{folder}/{role}/{name}.png", grey(blob(1)))
    dataset = ClipDataset(
        tmp_path / "TestDataset", "test", clip_len=1, pipeline=PIPELINE
    )
    found = evaluate(
        sample(blob(1), NOTHING) | dataset[0]["data_samples"].to_dict(),
        sample(~blob(1), NOTHING) | dataset[1]["data_samples"].to_dict(),
    )
    assert (found["cod/CAMO/mae"], found["cod/NC4K/mae"]) == (0, 1)
    assert "cod/mae" not in found


@pytest.mark.parametrize(("still", "frames"), [(True, 3), (False, 1)])
def test_the_moca_protocol_drops_no_unrelated_image(still, frames):
    samples = [
        sample(blob(1), blob(1), labelled_after=n, still=still) for n in range(3)
    ]
    assert evaluate(*samples, protocol="moca")["cod/frames"] == frames


@pytest.mark.parametrize("orientation", range(2, 9))
def test_a_mask_turns_with_its_frame(orientation, tmp_path):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    corner = np.zeros((24, 32), np.uint8)
    corner[:8, :16] = 255
    save(tmp_path / "Imgs/1.jpg", corner, exif=exif, quality=95)
    save(tmp_path / "GT/1.png", corner, exif=exif)
    clip = ClipDataset(tmp_path, clip_len=2, pipeline=PIPELINE)[0]
    mask = clip["data_samples"][0].gt_sem_seg.data[0]
    assert mask.shape == ((32, 24) if orientation > 4 else (24, 32))
    assert torch.equal(clip["inputs"][0, 0] > 127, mask.bool())


def test_spans_share_no_frame_and_lose_none(tmp_path):
    write_sequence(tmp_path / "fox", 12, labelled={1, 4, 7, 10})
    write_sequence(tmp_path / "owl", 3)

    def frames(span):
        dataset = ClipDataset(
            tmp_path, ["fox"], clip_len=2, span=span, pipeline=PIPELINE
        )
        return {
            int(s.frame): s.scored for clip in dataset for s in clip["data_samples"]
        }

    first, last = frames((0, 0.7)), frames((0.7, 1))
    assert max(first) < min(last) == 10
    assert [n for n, scored in (first | last).items() if scored] == [1, 4, 7, 10]
