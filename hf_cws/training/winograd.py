"""Winograd's width-3 convolution, which takes 8 matrix products for 6 outputs where the plain way takes 18."""

import torch

from ..models.network_layers import Convolution, Packing

_SMALLEST_SIZE = 128
_OUTPUTS = 6
_POINTS = (0.0, 1.0, -1.0, 2.0, -2.0, 0.5, -0.5)


def _evaluation(terms: int) -> torch.Tensor:
    """The matrix that evaluates a polynomial at each point, and last at infinity."""
    powers = torch.vander(torch.tensor(_POINTS, dtype=torch.float64, device="cpu"), terms, increasing=True)
    return torch.cat([powers, powers.new_tensor([[0] * (terms - 1) + [1]])])


_FROM_INPUTS = _evaluation(_OUTPUTS + 2).inverse().T
_FROM_TAPS = _evaluation(3)
_TO_OUTPUTS = _evaluation(_OUTPUTS).T


def convolve(values: torch.Tensor, weight: torch.Tensor, rows: torch.Tensor) -> torch.Tensor:
    """`values` is (characters, input), `weight` is (output, 3 * input), and `rows` numbers each character's text."""
    places = torch.arange(len(values), device=values.device) + rows  # A row of zeros parts two texts.
    tiles = int(places[-1]) // _OUTPUTS + 1
    spaced = values.new_zeros((tiles + 1) * _OUTPUTS, values.shape[1]).index_copy_(0, places + 1, values)
    blocks = spaced.view(tiles + 1, _OUTPUTS, -1)
    inputs = torch.bmm(_FROM_INPUTS.to(values).expand(tiles, -1, -1), torch.cat([blocks[:-1], blocks[1:, :2]], dim=1))
    taps = (_FROM_TAPS.to(values) @ weight.T.reshape(3, -1)).unflatten(1, (-1, len(weight)))
    products = torch.bmm(inputs.transpose(0, 1), taps)
    outputs = torch.bmm(_TO_OUTPUTS.to(values).expand(tiles, -1, -1), products.transpose(0, 1))
    return outputs.flatten(0, 1).index_select(0, places)


class _WinogradConvolution(Convolution):
    def forward(self, values: torch.Tensor, packing: Packing) -> torch.Tensor:  # type: ignore[override]
        # Only where multiplying is the cost. In half precision it would round too much.
        is_plain_cpu = values.is_cpu and values.dtype == torch.float32 and not torch.is_autocast_enabled("cpu")
        if self.training and is_plain_cpu and min(*values.shape, self.out_features) >= _SMALLEST_SIZE:
            return convolve(values, self.weight, packing.rows) + self.bias
        return super().forward(values, packing)


def use_winograd(model: torch.nn.Module) -> None:
    """Make the model's width-3 convolutions train this way. Its weights and saved files stay as they are."""
    for module in model.modules():
        if isinstance(module, Convolution) and len(module.offsets) == 3:
            module.__class__ = _WinogradConvolution
