import pytest
import torch
import torch.nn.functional as F

from mmvcod.errors import InputError
from mmvcod.inference.loading import build_model
from mmvcod.models.segmentors.tta import AugmentedModel
from mmvcod.zoo.configs import load_config
from tests.golden import seeded_frames, seeded_state

TWO_LOGITS = dict(type="FCNHead", in_channels=24, in_index=0, channels=8, num_classes=2)


def seeded_model(**changes):
    cfg = load_config("vcod/demo.py")
    cfg.model.update(changes)
    if "decode_head" in changes:
        cfg.model.decode_head = changes["decode_head"]
    model = build_model(cfg.to_dict()).model
    model.load_state_dict(seeded_state(model.state_dict()))
    return model


def probabilities(logits):
    return logits.sigmoid() if logits.shape[1] == 1 else logits.softmax(1)


@torch.no_grad()
@pytest.mark.parametrize(
    "changes", [{}, dict(type="EncoderDecoder", decode_head=TWO_LOGITS)]
)
def test_it_is_the_average_of_separate_runs(changes):
    model, frames = seeded_model(**changes), seeded_frames(5, 128, 96)
    runs = []
    for size in (96, 96), (128, 96), (160, 128):
        view = F.interpolate(frames, size, mode="bilinear")
        metas = [dict(ori_shape=size, img_shape=size)] * 5
        for logits in (
            model.inference(view, metas),
            model.inference(view.flip(3), metas).flip(3),
        ):
            runs.append(
                probabilities(F.interpolate(logits, (128, 96), mode="bilinear"))
            )
    expected = torch.stack(runs).mean(0)
    assert (expected - runs[2]).abs().max() > 1e-3

    tta = AugmentedModel(model)
    logits = tta.decode_clip(tta.encode_frames(frames), (128, 96))
    torch.testing.assert_close(probabilities(logits), expected, atol=1e-5, rtol=0)


def test_a_model_of_one_size_is_only_flipped():
    model = seeded_model()
    model.decode_head.fixed_size = True
    assert AugmentedModel(model).views == [(1, []), (1, [3])]
    with pytest.raises(InputError, match="one input size"):
        AugmentedModel(model, scales=[0.5, 1])


@pytest.mark.parametrize(
    "options", [dict(scales=[0]), dict(scales=[]), dict(flips=["diagonal"])]
)
def test_wrong_options_are_named(options):
    with pytest.raises(InputError, match=f"TTA {next(iter(options))}"):
        AugmentedModel(seeded_model(), **options)
