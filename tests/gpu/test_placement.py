"""Every model on tensors with no values, which need no GPU.

torch's fake CUDA tensors follow CUDA's rules for devices and autocast. They have
no backward pass without a GPU, so that runs on the meta device.
"""

from contextlib import contextmanager, nullcontext
from unittest.mock import patch

import numpy as np
import pytest
import torch
from torch._subclasses import FakeTensorMode
from torch.overrides import TorchFunctionMode

from tests.gpu.models import CONFIGS, batch_of, build

pytestmark = [
    pytest.mark.slow,
    pytest.mark.usefixtures("mmseg_scope"),
    pytest.mark.skipif(not torch.backends.cuda.is_built(), reason="a CPU-only torch"),
]


class MadeUpValues(TorchFunctionMode):
    """Answers code that looks at values: each is 1, so a mask selects everything."""

    def __torch_function__(self, func, types, args=(), kwargs=None):
        name, first = func.__name__, args[0] if args else None
        if (
            isinstance(first, torch.Tensor)
            and first.untyped_storage().device.type == "meta"
        ):
            if name in ("item", "__bool__", "__int__", "__float__"):
                kinds = dict(__bool__=bool, __float__=float)
                return kinds.get(name, int)(1)
            if name == "__getitem__":
                return self._index(first, args[1])
            if name == "cpu":
                with torch._subclasses.fake_tensor.unset_fake_temporarily():
                    return torch.from_numpy(np.ones(first.shape)).to(first.dtype)
        return func(*args, **kwargs or {})

    @staticmethod
    def _index(tensor, index):
        parts = index if isinstance(index, tuple) else (index,)
        if getattr(parts[-1], "dtype", None) is torch.bool:
            start = len(parts) - 1
            return tensor.flatten(start, start + parts[-1].ndim - 1)
        return tensor[index]


@contextmanager
def cuda_autocast(dtype):
    """``torch.autocast`` would turn itself off on a machine with no GPU."""
    before = torch.get_autocast_dtype("cuda")
    torch.set_autocast_dtype("cuda", dtype)
    torch.set_autocast_enabled("cuda", True)
    try:
        yield
    finally:
        torch.set_autocast_enabled("cuda", False)
        torch.set_autocast_dtype("cuda", before)
        torch.clear_autocast_cache()


def without_values(name, clips_root):
    with torch.device("meta"), MadeUpValues():
        cfg, model = build(name)
    loaders = cfg.train_dataloader, cfg.test_dataloader
    return model, *(batch_of(loader, clips_root) for loader in loaders)


def run(model, batch, mode):
    model.train(mode == "loss")
    return model(**model.data_preprocessor(batch, mode == "loss"), mode=mode)


def run_on_fake_cuda(model, training, testing):
    with FakeTensorMode(allow_non_fake_inputs=True), MadeUpValues(), torch.no_grad():
        model.to_empty(device="cuda:0")
        model.data_preprocessor._device = torch.device("cuda:0")
        with cuda_autocast(torch.float16):
            loss = model.parse_losses(run(model, training, "loss"))[0]
        with cuda_autocast(torch.bfloat16):
            return loss, run(model, testing, "predict")


@pytest.mark.parametrize("name", CONFIGS)
def test_every_model_trains_and_predicts_on_cuda(name, clips_root):
    model, training, testing = without_values(name, clips_root)
    model.data_preprocessor._device = torch.device("meta")
    no_autocast = patch(
        "torch.autocast", lambda *_, **__: nullcontext()
    )  # not for meta
    with MadeUpValues(), no_autocast:
        model.parse_losses(run(model, training, "loss"))[0].backward()
    trained = {k: p for k, p in model.named_parameters() if p.requires_grad}
    assert [key for key, weight in trained.items() if weight.grad is None] == []

    model.zero_grad()
    loss, samples = run_on_fake_cuda(model, training, testing)
    assert (loss.device.type, loss.dtype) == ("cuda", torch.float32)
    assert samples[0].seg_logits.data.is_cuda
    assert samples[0].seg_logits.shape == samples[0].ori_shape


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (lambda x: x + torch.ones(x.shape), "device"),
        (
            lambda x: torch.nn.functional.binary_cross_entropy(x, x),
            "unsafe to autocast",
        ),
    ],
)
def test_a_planted_fault_is_caught(fault, message, clips_root):
    model, *batches = without_values("vcod/demo.py", clips_root)
    model.decode_head.conv_seg.register_forward_hook(lambda _, __, out: fault(out))
    with pytest.raises(RuntimeError, match=message):
        run_on_fake_cuda(model, *batches)
