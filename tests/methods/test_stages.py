"""Starting each stage of a published method from the one before it."""

import pytest
import torch
from mmseg.registry import MODELS

from mmvcod.engine.checkpoints import load_weights
from mmvcod.errors import InputError
from mmvcod.inference.loading import build_model, load_model
from mmvcod.models.key_table import rename
from mmvcod.models.methods.emip import gmflow
from mmvcod.zoo.configs import load_config, nodes_with
from tests.golden import seeded_state, seeded_tensor
from tests.helpers import randomise
from tests.parity import published_layout

pytestmark = pytest.mark.usefixtures("mmseg_scope")

IMAGE = "slt_net/slt-net-image_pvtv2-b5_cod10k.py"
SHORT = "slt_net/slt-net_pvtv2-b5_moca-mask.py"
LONG = "slt_net/slt-net-long_pvtv2-b5_moca-mask.py"
EMIP = "emip/emip_pvtv2-b5_moca-mask.py"
EMIP_LONG = "emip/emip-long_pvtv2-b5_moca-mask.py"


def shallow(name, flow_file=False):
    cfg = load_config(name)
    for encoder in nodes_with(cfg.model, "model_name"):
        encoder.depths = (1, 1, 1, 1)
    for emip in nodes_with(cfg.model, "flow"):
        emip.update(size=(64, 64), flow=dict(pretrained=flow_file))
    return cfg


@pytest.mark.parametrize(
    ("earlier", "later", "places"),
    [
        (IMAGE, SHORT, {"": ""}),
        (SHORT, LONG, {"": "short_term.model.", "neck.": "neck."}),
        (IMAGE, EMIP, {"backbone.": "backbone."}),
        (EMIP, EMIP_LONG, {"": "backbone.model.", "decode_head.": "decode_head."}),
    ],
)
def test_a_stage_takes_the_weights_of_the_one_before(earlier, later, places):
    weights = randomise(MODELS.build(shallow(earlier).model)).state_dict()
    model = MODELS.build(shallow(later).model)
    load_weights(model, model.from_stage_one(weights), earlier)
    for source, target in places.items():
        for key in (key for key in weights if key.startswith(source)):
            found = model.get_submodule(
                (target + key[len(source) :]).rpartition(".")[0]
            )
            assert torch.equal(getattr(found, key.rpartition(".")[2]), weights[key])


def test_a_frozen_model_without_weights_refuses_to_guide_training():
    model = MODELS.build(shallow(EMIP_LONG).model).train()
    assert not any(part.training for part in model.backbone.model.modules())
    with pytest.raises(InputError, match="--load-from"):
        model.encode_frames(torch.zeros(1, 3, 64, 64))


def test_emip_reads_gmflows_own_file(tmp_path):
    theirs = {
        key.removeprefix("GMFlow."): seeded_tensor(key, shape)
        for key, shape in published_layout("emip")["shapes"].items()
        if key.startswith("GMFlow.") and "dwconv" not in key and "adaptor" not in key
    }
    flow = gmflow.GMFlow(str(tmp_path / "flow.pth"))
    with pytest.raises(InputError, match="Get gmflow_things"):
        flow.init_weights()
    torch.save(dict(model=theirs), tmp_path / "flow.pth")
    flow.init_weights()
    ours = flow.state_dict()
    assert all(torch.equal(ours[rename(k, gmflow.RENAMES)], theirs[k]) for k in theirs)


def test_a_zoomnext_checkpoint_of_the_first_release_fits_todays_config(tmp_path):
    released, today = (
        shallow("icod/cod10k_baseline.py"),
        shallow("zoomnext/b5_cod10k.py"),
    )
    released.model.type = "EncoderDecoder"
    loaded = build_model(released.to_dict())
    loaded.model.load_state_dict(seeded_state(loaded.model.state_dict()))
    loaded.save(tmp_path / "old.pth")
    frames = torch.randn(1, 3, 96, 96)
    for config in (None, today):
        model = load_model(config, tmp_path / "old.pth").model
        assert torch.equal(model(frames), loaded.model(frames))
    assert model.test_cfg.resize == "probabilities"
