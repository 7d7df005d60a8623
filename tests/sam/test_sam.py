"""SAM 2 itself: a small random one against transformers' own loop, and a real one."""

import numpy as np
import pytest
import torch

from mmvcod.cli.main import main
from mmvcod.errors import InputError, MissingFrameworkError
from mmvcod.media.images import read_frame, read_map
from mmvcod.media.masks import read_mask
from mmvcod.media.regions import bounding_box, iou
from mmvcod.sam import model as sam_module
from mmvcod.sam.memory import ObjectMemory
from mmvcod.sam.model import Sam
from mmvcod.sam.prompts import Prompt, to_runs
from tests.helpers import blob, grey, randomise, save

transformers = pytest.importorskip("transformers")

TINY = "facebook/sam2.1-hiera-tiny"
SHAPE = (48, 80)
FRAMES = np.random.default_rng(0).integers(0, 256, (24, *SHAPE, 3), np.uint8)


@pytest.fixture(scope="module")
def random_sam(tmp_path_factory):
    """The folder of a SAM 2 that works at 64x64."""
    torch.manual_seed(0)
    config = transformers.Sam2VideoConfig(
        image_size=64,
        vision_config=dict(
            backbone_config=transformers.Sam2HieraDetConfig(
                hidden_size=8,
                embed_dim_per_stage=[8, 16, 32, 64],
                blocks_per_stage=[1, 1, 3, 2],
                window_size_per_stage=[8, 4, 6, 3],  # the last two need padding
                global_attention_blocks=[3],
            ),
            backbone_channel_list=[64, 32, 16, 8],
            backbone_feature_sizes=[[16, 16], [8, 8], [4, 4]],
        ),
        prompt_encoder_config=dict(image_size=64),
        mask_decoder_config=dict(mlp_dim=32),
        memory_attention_num_layers=1,
        memory_attention_feed_forward_hidden_size=32,
        memory_attention_rope_feat_sizes=[4, 4],
    )
    model = randomise(transformers.Sam2VideoModel(config), 0.03)
    model.mask_decoder.pred_obj_score_head.proj_out.bias.data.fill_(9)  # always seen
    folder = tmp_path_factory.mktemp("sam")
    model.save_pretrained(folder)
    return str(folder)


@pytest.mark.parametrize(
    ("prompt", "inputs"),
    [
        (
            Prompt(box=[8, 4, 60, 40], clicks=[[20, 30, 0]]),
            dict(
                input_boxes=[[[8, 4, 60, 40]]],
                input_points=[[[[20, 30]]]],
                input_labels=[[[0]]],
            ),
        ),
        (Prompt(to_runs(blob(0, SHAPE))), dict(input_masks=blob(0, SHAPE))),
    ],
)
def test_tracking_matches_transformers_in_bounded_memory(
    random_sam, monkeypatch, prompt, inputs
):
    monkeypatch.setattr(sam_module, "choose_precision", lambda device: "fp32")
    sam = Sam(random_sam, "cpu")
    size = dict(height=64, width=64)
    processor = transformers.Sam2VideoProcessor(
        transformers.Sam2ImageProcessor(size=size),
        transformers.Sam2VideoVideoProcessor(size=size),
    )
    session = processor.init_video_session(torch.tensor(FRAMES).float())
    processor.add_inputs_to_inference_session(session, 0, 1, **inputs)
    stock = transformers.Sam2VideoModel.from_pretrained(random_sam)
    outputs = stock.propagate_in_video_iterator(session, 0)
    expected = [output.pred_masks[0, 0].numpy() for output in outputs]

    tracker = ObjectMemory(sam)
    found, held = [tracker.prompt(sam.encode(FRAMES[0]), prompt, SHAPE)[0]], []
    for frame in FRAMES[1:]:
        tracker.follow(sam.encode(frame[::-1]))  # a view that is taken back
        tracker.undo()
        found.append(tracker.follow(sam.encode(frame))[0])
        held.append(bytes_in(vars(tracker._session)))
    np.testing.assert_allclose(found, expected, atol=1e-3 * np.std(expected[1:]))
    assert held[-1] == held[-6]


def test_bf16_stays_close_to_fp32(random_sam, monkeypatch):
    def tracked(precision):
        monkeypatch.setattr(sam_module, "choose_precision", lambda device: precision)
        sam = Sam(random_sam, "cpu")
        memory = ObjectMemory(sam)
        memory.prompt(sam.encode(FRAMES[0]), Prompt(to_runs(blob(0, SHAPE))), SHAPE)
        return memory.follow(sam.encode(FRAMES[1]))[0]

    exact, rounded = tracked("fp32"), tracked("bf16")
    assert 0 < np.linalg.norm(rounded - exact) < 0.05 * np.linalg.norm(exact)


def bytes_in(value):
    if isinstance(value, dict):
        return sum(map(bytes_in, value.values()))
    return value.nbytes if isinstance(value, torch.Tensor) else 0


def test_a_recalled_mask_is_not_remembered_for_good(random_sam):
    sam = Sam(random_sam, "cpu")
    tracker = ObjectMemory(sam)
    tracker.prompt(sam.encode(FRAMES[0]), Prompt(box=[8, 4, 60, 40]), SHAPE)
    recalled = Prompt(to_runs(blob(0, SHAPE)))
    tracker.prompt(sam.encode(FRAMES[1]), recalled, SHAPE, lasting=False)
    assert np.isfinite(tracker.follow(sam.encode(FRAMES[2]))[0]).all()
    memory = tracker._session.output_dict_per_obj[0]
    assert [list(frames) for frames in memory.values()] == [[0], [1, 2]]


def test_what_cannot_be_loaded_is_named(tmp_path, random_sam, monkeypatch):
    with pytest.raises(InputError, match=f"--sam {tmp_path}"):
        Sam(str(tmp_path))
    with pytest.raises(InputError, match="device 'abacus'"):
        Sam(random_sam, "abacus")
    monkeypatch.setattr(sam_module, "find_spec", lambda name: None)
    with pytest.raises(MissingFrameworkError, match=r"\.\[sam\]"):
        Sam(random_sam)


@pytest.mark.slow
def test_real_sam_labels_and_refines_a_cat(shared_data, tmp_path, monkeypatch):
    try:
        transformers.Sam2VideoModel.from_pretrained(TINY)
    except OSError:
        pytest.skip(f"{TINY} cannot be downloaded")
    cat = shared_data / "moca" / "TestDataset_per_sq" / "rusty_spotted_cat_0"
    monkeypatch.chdir(tmp_path)
    truth = {}
    for name in ("00000.png", "00005.png"):
        truth[name] = read_mask(cat / "GT" / name)
        frame = read_frame((cat / "Imgs" / name).with_suffix(".jpg"))
        save(tmp_path / "cat" / name, frame)
        save(tmp_path / "pred" / name, grey(truth[name] & (name == "00005.png")))
    box = ",".join(map(str, bounding_box(truth["00005.png"])))
    assert main(["annotate", "cat", "--out=data", f"--box=5:{box}", "--sam", TINY]) == 0
    assert main(["refine", "cat", "pred", "--out=refined", "--sam", TINY]) == 0
    for name, mask in truth.items():
        assert iou(read_mask(tmp_path / "data/cat/GT" / name), mask) > 0.7
        assert iou(read_map(tmp_path / "refined" / name) > 127, mask) > 0.7
