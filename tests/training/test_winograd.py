import copy

import pytest
import torch

from hf_cws.models.network_layers import Convolution, Packing
from hf_cws.training import winograd


@pytest.mark.parametrize("lengths", [[128], [1, 70, 0, 2, 6, 65]])
def test_outputs_and_gradients_are_the_plain_convolutions(lengths, monkeypatch):
    torch.manual_seed(0)
    plain = Convolution(128, 130, range(-1, 2))
    winograd.use_winograd(fast := copy.deepcopy(plain))
    calls, convolve = [], winograd.convolve
    monkeypatch.setattr(winograd, "convolve", lambda *args: calls.append(1) or convolve(*args))
    packing = Packing(torch.arange(max(lengths)) < torch.tensor(lengths)[:, None])
    values = torch.randn(sum(lengths), 128, requires_grad=True)
    results = []
    for layer in (plain, fast):
        output = layer(values, packing)
        results.append([output, *torch.autograd.grad(output.square().sum(), (values, layer.weight, layer.bias))])
    torch.testing.assert_close(*results, atol=2e-3, rtol=1e-3)
    assert torch.equal(fast.eval()(values, packing), results[0][0])
    assert len(calls) == 1  # In training only.
