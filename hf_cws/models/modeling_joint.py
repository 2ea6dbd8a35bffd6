"""The joint segmentation and POS tagger. docs/tagger.md says how each part reads the paper."""

import torch
from torch import nn
from torch.nn.functional import cross_entropy, mse_loss

from .configuration import JointTaggerConfig
from .modeling import SegmentationModel
from .network_crf import CRF, forward_backward, restrict, text_layout, viterbi
from .network_labels import BEGIN, END, MIDDLE, OUTSIDE, SINGLE, forbidden_states, state_loss
from .network_layers import Packing, make_blocks
from .text_rules import CUT, JOIN


class WindowedAttention(nn.Module):
    """Bahdanau attention over the characters at most `window` places away."""

    def __init__(self, input_size: int, size: int, window: int) -> None:
        super().__init__()
        self.offsets = range(-window, window + 1)
        self.projection = nn.Linear(input_size, 2 * size)  # Queries, then keys.
        self.energy = nn.Linear(size, 1, bias=False)
        self.offset_bias = nn.Parameter(torch.zeros(len(self.offsets)))

    def forward(self, values: torch.Tensor, packing: Packing) -> torch.Tensor:
        queries, keys = self.projection(values).chunk(2, dim=1)
        energies = torch.cat([self.energy((queries + keys.roll(-k, 0)).tanh()) for k in self.offsets], dim=1)
        reachable = packing.window(self.offsets).bool()
        weights = (energies + self.offset_bias).masked_fill(~reachable, -torch.inf).softmax(dim=1)
        packing.collect_attention(weights, self.offsets)
        context = torch.zeros_like(values)
        for index, offset in enumerate(self.offsets):
            context = context.addcmul(weights[:, index, None].to(values.dtype), values.roll(-offset, 0))
        return context


class JointTaggerForTokenClassification(SegmentationModel):
    """Decides words and their POS tags together. Without `config.pos_tags` it only segments."""

    config_class = JointTaggerConfig
    tag_weights = ("layer8.", "corrections", "crf.")

    def __init__(self, config: JointTaggerConfig) -> None:
        super().__init__(config)
        width = config.hidden_size
        self.blocks = self.make_encoder()
        if config.attention_window:
            self.attention = WindowedAttention(width, config.attention_size, config.attention_window)
        # AlexNet's three fully connected layers, as convolutions of size 1.
        self.layer6 = nn.Linear(width * (2 if config.attention_window else 1), width)
        self.dropout = nn.Dropout(config.dropout)
        self.layer7 = nn.Linear(width, width)
        self.layer8 = nn.Linear(width, 4 * len(config.tags))
        if len(config.standards) > 1:  # Standards agree on most words, so the others only correct the first.
            self.corrections = nn.Parameter(torch.zeros(len(config.standards) - 1, *self.layer8.weight.shape))
        self.crf = CRF(len(config.tags), learned=config.crf)
        if config.language_model_weight:
            self.language_model = nn.Linear(width, config.vocab_size)
        if config.frequency_weight:
            self.frequency = nn.Linear(width, 1)
            self.log_frequencies = nn.Buffer(torch.zeros(config.vocab_size))
        self.post_init()

    def make_encoder(self) -> nn.ModuleList:
        return make_blocks(self.embedding.size, self.config)

    def encode(
        self, inputs: dict[str, torch.Tensor], packing: Packing, hidden: torch.Tensor | None = None
    ) -> torch.Tensor:
        """The output of layer 6, which all three tasks share. `hidden` marks the language model's targets."""
        values = self.embedding(inputs, packing, hidden)
        for block in self.blocks:
            values = block(values, packing)
        if self.config.attention_window:
            values = torch.cat([values, self.attention(values, packing)], dim=1)
        return self.dropout(self.layer6(values).relu())

    def score(
        self, inputs: dict[str, torch.Tensor], packing: Packing, labels: torch.Tensor | None
    ) -> tuple[torch.Tensor, torch.Tensor | None]:
        config, characters = self.config, inputs["unigram_ids"]
        is_learning = self.training and labels is not None
        hidden = None
        if is_learning and config.language_model_weight:
            hidden = torch.rand(len(characters), device=characters.device) < config.language_model_rate
        values = self.encode(inputs, packing, hidden)
        features = self.layer7(values).relu()
        scores = self.layer8(features).float()
        for head in range(1, len(config.standards)):
            (rows,) = (inputs["heads"] == head).nonzero(as_tuple=True)
            scores = scores.index_add(0, rows, (features.index_select(0, rows) @ self.corrections[head - 1].T).float())
        if labels is None:
            return scores, None
        loss = self._tagging_loss(scores, labels, packing)
        if hidden is not None:
            guesses = self.language_model(values[hidden]).float()
            surprise = cross_entropy(guesses, characters[hidden], reduction="sum") / hidden.sum().clamp(min=1)
            loss = loss + config.language_model_weight * surprise
        if is_learning and config.frequency_weight and len(characters):
            error = mse_loss(self.frequency(features)[:, 0].float(), self.log_frequencies[characters])
            loss = loss + config.frequency_weight * error
        return scores, loss

    def _tagging_loss(self, scores: torch.Tensor, labels: torch.Tensor, packing: Packing) -> torch.Tensor:
        count = int((labels > OUTSIDE).sum())
        if not (count and self.config.crf):
            return state_loss(scores, labels, packing.rows) / max(count, 1)
        kept, forbidden = forbidden_states(labels, packing.rows, len(self.config.tags))
        return self.crf.loss(scores.index_select(0, kept), forbidden, packing.rows[kept]) / count

    def decode(
        self, scores: torch.Tensor, verdicts: torch.Tensor, rows: torch.Tensor
    ) -> tuple[torch.Tensor, torch.Tensor]:
        tag_count = len(self.config.tags)
        if not len(scores):
            return scores.new_zeros(0, 2 * tag_count), rows
        lengths, is_first = text_layout(rows)
        scores = restrict(scores, (verdicts == CUT) | is_first, (verdicts == JOIN) & ~is_first)
        transitions = self.crf.transitions()
        states = viterbi(scores, transitions, lengths)
        marginals = forward_backward(scores, transitions, lengths)[1].unflatten(1, (4, tag_count))
        by_label = [marginals[:, [BEGIN, SINGLE]].sum(dim=1), marginals[:, [MIDDLE, END]].sum(dim=1)]
        continues = (states // tag_count == MIDDLE) | (states // tag_count == END)
        return torch.stack(by_label, dim=2).flatten(1).log(), 2 * (states % tag_count) + continues

    def cut_odds(self, scores: torch.Tensor) -> torch.Tensor:
        """Both neighbours of a gap have an opinion on it."""
        begin, middle, end, single = scores.unflatten(1, (4, -1)).amax(dim=2).unbind(1)
        starts = torch.maximum(begin, single) - torch.maximum(middle, end)
        return starts + (torch.maximum(end, single) - torch.maximum(begin, middle)).roll(1)
