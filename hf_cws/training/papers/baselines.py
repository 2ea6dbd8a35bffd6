"""The joint paper's recurrent baselines. They exist for its comparison table and are not public API."""

import torch
from torch import nn
from torch.nn.utils.rnn import pad_sequence

from ...models.modeling_joint import JointTaggerForTokenClassification
from ...models.network_layers import Packing


class _Bidirectional(nn.Module):
    def __init__(self, kind: type[nn.LSTM] | type[nn.RNN], input_size: int, output_size: int) -> None:
        super().__init__()
        self.directions = nn.ModuleList(kind(input_size, output_size // 2) for _ in range(2))

    def forward(self, values: torch.Tensor, packing: Packing) -> torch.Tensor:
        # Two padded passes, because packed sequences miss the CPU's fused kernels.
        lengths = packing.mask.sum(dim=1).tolist()
        outputs = []
        for backwards, network in enumerate(self.directions):
            sizes = lengths[::-1] if backwards else lengths
            states = network(pad_sequence(list((values.flip(0) if backwards else values).split(sizes))))[0]
            mask = torch.arange(len(states)) < torch.tensor(sizes)[:, None]
            flat = states.transpose(0, 1)[mask.to(states.device)]
            outputs.append(flat.flip(0) if backwards else flat)
        return torch.cat(outputs, dim=1)


class BiLSTMTagger(JointTaggerForTokenClassification):
    _auto_class = None  # type: ignore[assignment]
    cell: type[nn.LSTM] | type[nn.RNN] = nn.LSTM

    def make_encoder(self) -> nn.ModuleList:
        return nn.ModuleList([_Bidirectional(self.cell, self.embedding.size, self.config.hidden_size)])

    def _init_weights(self, module: nn.Module) -> None:
        if not isinstance(module, nn.RNNBase):
            super()._init_weights(module)


class BiRNNTagger(BiLSTMTagger):
    cell = nn.RNN
