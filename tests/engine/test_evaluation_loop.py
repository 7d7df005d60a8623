import numpy as np
import py_sod_metrics as sod
import pytest
from PIL import Image

from mmvcod.apis import test_model
from mmvcod.engine.loops import FrameEvaluator
from mmvcod.errors import InputError
from tests.helpers import small_config


def saved_pairs(clips_root, maps):
    """(map, mask) for each frame of each test sequence, straight from the files."""
    return [
        [
            (
                np.asarray(Image.open(maps / folder.name / m.name)),
                np.asarray(Image.open(m)),
            )
            for m in sorted((folder / "GT").iterdir())
        ]
        for folder in sorted((clips_root / "test").iterdir())
    ]


@pytest.mark.parametrize(
    ("protocol", "overlap", "batch_size", "frames"),
    [("video", 0, 1, 22), ("moca", 3, 2, 16), ("image", 4, 4, 22)],
)
def test_scores_are_pysodmetrics_on_each_labelled_frame_once(
    protocol, overlap, batch_size, frames, clips_root, checkpoint, tmp_path
):
    cfg = small_config(clips_root, tmp_path)
    cfg.test_evaluator.protocol = protocol
    cfg.test_dataloader.batch_size = batch_size
    cfg.test_dataloader.dataset.overlap = overlap
    metrics = test_model(cfg, checkpoint, out_dir=tmp_path / "maps")

    groups = saved_pairs(clips_root, tmp_path / "maps")
    if protocol == "moca":
        groups = [group[:-2] for group in groups]
    if protocol == "image":
        groups = [[pair for group in groups for pair in group]]
    results = []
    for group in groups:
        results.append({})
        for metric in (
            sod.Smeasure(),
            sod.WeightedFmeasure(),
            sod.MAE(),
            sod.Emeasure(),
        ):
            for pair in group:
                metric.step(*pair)
            results[-1].update(metric.get_results())

    assert metrics["cod/frames"] == frames
    for key in ("sm", "wfm", "mae"):
        expected = np.mean([result[key] for result in results])
        assert metrics[f"cod/{key}"] == pytest.approx(expected, abs=1e-6)
    curve = np.mean([result["em"]["curve"] for result in results], axis=0)
    assert metrics["cod/em_max"] == pytest.approx(curve.max(), abs=1e-6)


def test_a_stock_metric_sees_each_frame_once_too(clips_root, checkpoint, tmp_path):
    cfg = small_config(clips_root, tmp_path)
    cfg.test_evaluator = dict(type="IoUMetric")
    cfg.test_dataloader.dataset.overlap = 2
    cfg.model.decode_head.threshold = 1.0  # all is background, so the masks decide
    metrics = test_model(cfg, checkpoint, tmp_path / "maps", tmp_path / "shown")
    groups = saved_pairs(clips_root, tmp_path / "maps")
    right = [gt == 0 for group in groups for _, gt in group]
    assert metrics["aAcc"] == pytest.approx(100 * np.mean(right), abs=0.006)
    assert len(list((tmp_path / "shown").glob("*/*.jpg"))) == 22


def test_the_clips_that_pad_a_distributed_sampler_are_withheld(monkeypatch):
    class Recorder:
        metrics, dataset_meta = (), None

        def process(self, samples, batch):
            seen.extend(sample["clip"] for sample in samples)

    seen = []
    for rank, clips in enumerate([(0, 2), (1, 0)]):  # 3 clips, rounded up to 4
        monkeypatch.setattr("mmvcod.engine.loops.get_dist_info", lambda r=rank: (r, 2))
        samples = [dict(clip=clip) for clip in clips for _ in range(2)]
        FrameEvaluator(Recorder(), num_clips=3).process(samples, dict(inputs=clips))
    assert sorted(seen) == [0, 0, 1, 1, 2, 2]


def test_maps_never_overwrite_the_masks(clips_root, checkpoint, tmp_path):
    data = clips_root / "test" / "yak"
    cfg = small_config(data, tmp_path)
    cfg.test_dataloader.dataset.split = "all"
    with pytest.raises(InputError, match="holds the dataset's files"):
        test_model(cfg, checkpoint, out_dir=data / "GT")
