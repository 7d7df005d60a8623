"""Weights as a published file, two of them, a URL, or a name from the index."""

import dataclasses
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest
import torch

from mmvcod.engine import downloads
from mmvcod.engine.weight_sources import open_weights
from mmvcod.errors import InputError
from mmvcod.inference.loading import load_model
from mmvcod.zoo.convert import key_tables
from mmvcod.zoo.index import model_index
from tests.golden import FOLDER
from tests.parity import published_layout

NAME = "zoomnet_resnet50_cod10k-camo"
WEIGHTS = dict(weight=torch.arange(900.0))


@pytest.fixture
def site(tmp_path, monkeypatch):
    """The URL of a local server for ``tmp_path / "site"``, and an empty cache."""
    monkeypatch.setattr(torch.hub, "get_dir", lambda: tmp_path / "cache")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    (tmp_path / "site").mkdir()
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "site")
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def stand_in(name):
    """A published file's names and shapes, in almost no memory."""
    shapes = published_layout(name)["shapes"]
    return {key: torch.zeros(()).expand(shape) for key, shape in shapes.items()}


def test_a_name_downloads_its_file_once(site, tmp_path, monkeypatch):
    entry = dataclasses.replace(model_index()[NAME], weights=f"{site}/model.pth")
    monkeypatch.setitem(model_index(), NAME, entry)
    torch.save(stand_in("zoomnet"), tmp_path / "site/model.pth")
    assert open_weights(NAME)["converted"].table.title == "ZoomNet"
    (tmp_path / "site/model.pth").unlink()
    assert "decode_head.conv_seg.weight" in open_weights(NAME)["state_dict"]


def test_files_of_one_name_at_two_urls_stay_apart(site, tmp_path):
    for value in (1, 2):
        (tmp_path / f"site/{value}").mkdir()
        torch.save(dict(x=torch.tensor(value)), tmp_path / f"site/{value}/model.pth")
        assert open_weights(f"{site}/{value}/model.pth")["state_dict"]["x"] == value


@pytest.mark.parametrize("fault", ["absent", "web page", "cut short"])
def test_a_failed_download_is_explained_and_not_kept(fault, site, tmp_path):
    file = tmp_path / "site/model.pth"
    if fault != "absent":
        torch.save(WEIGHTS, file)
        file.write_bytes(b"<html>" if fault == "web page" else file.read_bytes()[:999])
    with pytest.raises(InputError, match=f"{site}/model.pth: cannot be downloaded"):
        open_weights(f"{site}/model.pth")
    torch.save(WEIGHTS, file)
    torch.testing.assert_close(open_weights(f"{site}/model.pth")["state_dict"], WEIGHTS)


def test_a_link_to_the_hub_goes_through_its_library(tmp_path, monkeypatch):
    def from_the_hub(repository, file, revision):
        assert (repository, file, revision) == ("lab/net", "v1/model.pth", "main")
        torch.save(WEIGHTS, tmp_path / "model.pth")
        return tmp_path / "model.pth"

    monkeypatch.setattr(downloads, "hf_hub_download", from_the_hub)
    monkeypatch.delattr(torch.hub, "download_url_to_file")
    found = open_weights("https://huggingface.co/lab/net/resolve/main/v1/model.pth")
    torch.testing.assert_close(found["state_dict"], WEIGHTS)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("sinet-v2_res2net50_cod10k-camo", "Download the weights from https://drive"),
        ("yuv20k_pvtv2-b5_yuv20k", "mmvcod train vcod/yuv20k.py"),
        ("zoomnet_resnet50_cod10k", f"Did you mean '{NAME}'"),
    ],
)
def test_a_name_without_a_link_says_what_to_do(name, message):
    with pytest.raises(InputError, match=message):
        open_weights(name)


def test_an_unknown_file_gets_the_list_of_what_is_read(tmp_path):
    torch.save(WEIGHTS, tmp_path / "a.pth")
    with pytest.raises(InputError, match=r"a\.pth: not one of .*SINet-V2.*ZoomNeXt"):
        load_model(weights=tmp_path / "a.pth")


@pytest.mark.parametrize(
    "file", sorted(FOLDER.glob("*.gz")), ids=lambda file: file.stem
)
def test_no_published_file_is_taken_for_two_networks(file):
    saved = stand_in(file.name.split(".")[0])
    weights = {key.removeprefix("module."): value for key, value in saved.items()}
    assert sum(table.recognises(weights) for table in key_tables()) == 1


def test_a_model_in_two_files_takes_them_in_either_order(tmp_path):
    long, short, other = (tmp_path / name for name in ("long", "short", "other"))
    for path, name in ((long, "slt_net_long"), (short, "slt_net"), (other, "sinet_v2")):
        torch.save(stand_in(name), path)
    for source in (f"{long},{short}", f"{short}, {long}"):
        keys = open_weights(source)["state_dict"].keys()
        assert {"stem.weight", "short_term.model.decode_head.fusion.0.bias"} <= keys
    with pytest.raises(InputError, match="also needs the weights of short-term SLT"):
        open_weights(long)
    with pytest.raises(InputError, match=r"has no use for .*other"):
        open_weights(f"{short},{other}")
