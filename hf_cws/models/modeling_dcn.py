"""DCN and MT-DCN, from Xie and Hu's "A Deep Convolutional Neural Model for Character-Based CWS"."""

import torch
from torch import nn
from torch.nn.functional import binary_cross_entropy_with_logits

from .configuration import DCNConfig
from .modeling import IMPOSSIBLE, SegmentationModel
from .network_labels import BEGIN, END, MIDDLE, OUTSIDE, SINGLE, first_of_texts, state_loss
from .network_layers import Linear, Packing, drop_rows, make_blocks
from .network_word_tagger import WordTagger
from .text_rules import CUT, JOIN

_EXIT_LOSS_WEIGHT = 0.5
_EARLY_SCORES = torch.tensor([0.5, -0.5, -0.5, 0.5], device="cpu")  # Of B, M, E and S, for log-odds of 1.
_STARTS_FIRST = torch.tensor([BEGIN, SINGLE, MIDDLE, END], device="cpu")
_CONTRADICTIONS = torch.tensor([JOIN, CUT], device="cpu")  # Of starting a word, and of continuing one.


def expected_crossings(odds: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
    """The expected number of cuts that slip by one character, given each character's log-odds of starting a word.

    Gaps are decided one by one, so two doubtful neighbours may otherwise make a word that no standard has.
    """
    chances, is_start = odds.sigmoid() * (labels > OUTSIDE), (labels > OUTSIDE) & (labels % 2 == 1)
    missed, false = (1 - chances) * is_start, chances * ~is_start
    return (missed[1:] * false[:-1] + missed[:-1] * false[1:]).sum()


class TagScorer(nn.Module):
    """The paper's two layers on the last block and, for an early exit, a one-layer verdict on the first."""

    def __init__(self, size: int, has_exit: bool) -> None:
        super().__init__()
        self.hidden = Linear(size, size)
        self.output = Linear(size, 4)
        self.exit = Linear(size, 1) if has_exit else None

    def forward(self, last: torch.Tensor, first: torch.Tensor) -> torch.Tensor:
        """The scores of B, M, E and S, then the early log-odds that a word starts."""
        scores = self.output(self.hidden(last).relu())
        return torch.cat([scores, scores[:, :1] * 0 if self.exit is None else self.exit(first)], dim=1).float()


class DCNForTokenClassification(SegmentationModel):
    """A convolutional segmenter. With several `config.standards` this is MT-DCN: one body, and a scorer for each."""

    config_class = DCNConfig
    tag_weights = ("tagger.output.", "tagger.exit.")

    def __init__(self, config: DCNConfig) -> None:
        super().__init__(config)
        self.dropout = nn.Dropout(config.dropout)
        self.blocks = make_blocks(self.embedding.size, config)
        self.heads = nn.ModuleList(TagScorer(config.hidden_size, config.exit_margin > 0) for _ in config.standards)
        if config.word_tags:
            self.tagger = WordTagger(config)
        self.post_init()

    def score(
        self, inputs: dict[str, torch.Tensor], packing: Packing, labels: torch.Tensor | None
    ) -> tuple[torch.Tensor, torch.Tensor | None]:
        values = drop_rows(self.embedding(inputs, packing), self.config.position_dropout, self.training)
        for index, block in enumerate(self.blocks):
            is_dropped = self.training and index in (0, len(self.blocks) - 1)
            values = block(self.dropout(values) if is_dropped else values, packing)
            if index == 0:
                first = values
        scores, odds = self._run_heads(values, first, inputs["heads"]).split_with_sizes([4, 1], dim=1)
        loss = None
        if labels is not None:
            loss = self._loss(scores, odds[:, 0], labels, packing.rows)
            if self.config.crossing_weight:
                loss = loss + self._crossing_loss(scores, odds[:, 0], labels, inputs["heads"] == 0)
            if self.config.pos_tags:
                loss = loss + self.tagger.loss(inputs, packing, labels * inputs.get("is_tagged", 1))
        if margin := self.config.exit_margin:
            scores = torch.where(odds.abs() > margin, odds * _EARLY_SCORES.to(odds), scores)
        return scores, loss

    def _run_heads(self, last: torch.Tensor, first: torch.Tensor, heads: torch.Tensor) -> torch.Tensor:
        present = sorted(set(heads.tolist()))
        if len(present) == 1:
            return self.heads[present[0]](last, first)
        scores = last.new_zeros((len(last), 5), dtype=torch.float32)
        for head in present:
            rows = (heads == head).nonzero()[:, 0]
            scores = scores.index_copy(
                0, rows, self.heads[head](last.index_select(0, rows), first.index_select(0, rows))
            )
        return scores

    def _loss(self, scores: torch.Tensor, odds: torch.Tensor, labels: torch.Tensor, rows: torch.Tensor) -> torch.Tensor:
        is_labelled = labels > OUTSIDE
        loss = state_loss(scores, labels, rows)
        if self.config.exit_margin:
            starts = (labels % 2).float()
            early = binary_cross_entropy_with_logits(odds, starts, is_labelled.float(), reduction="sum")
            loss = loss + _EXIT_LOSS_WEIGHT * early
        return loss / is_labelled.sum().clamp(min=1)

    def _crossing_loss(
        self, scores: torch.Tensor, odds: torch.Tensor, labels: torch.Tensor, counts: torch.Tensor
    ) -> torch.Tensor:
        starts, continues = scores.index_select(1, _STARTS_FIRST.to(scores.device)).view(-1, 2, 2).unbind(1)
        loss = expected_crossings(torch.logaddexp(*starts.T) - torch.logaddexp(*continues.T), labels * counts)
        if self.config.exit_margin:
            loss = loss + _EXIT_LOSS_WEIGHT * expected_crossings(odds, labels * counts)
        return self.config.crossing_weight * loss / (labels > OUTSIDE).sum().clamp(min=1)

    def decode(
        self, scores: torch.Tensor, verdicts: torch.Tensor, rows: torch.Tensor
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """The paper's rule: B and S start a word, and M and E continue one, whatever came before."""
        groups = scores.index_select(1, _STARTS_FIRST.to(scores.device)).view(-1, 2, 2)
        groups = groups.masked_fill((verdicts.unsqueeze(1) == _CONTRADICTIONS.to(verdicts)).unsqueeze(2), IMPOSSIBLE)
        return torch.logaddexp(*groups.unbind(2)).log_softmax(dim=1), groups.amax(dim=2).argmax(dim=1)

    def cut_odds(self, scores: torch.Tensor) -> torch.Tensor:
        return scores[:, [BEGIN, SINGLE]].amax(dim=1) - scores[:, [MIDDLE, END]].amax(dim=1)

    def add_tags(
        self,
        log_probabilities: torch.Tensor,
        chosen: torch.Tensor,
        in_word: torch.Tensor,
        inputs: dict[str, torch.Tensor],
        packing: Packing,
    ) -> tuple[torch.Tensor, torch.Tensor]:
        if not len(chosen):
            return log_probabilities.repeat(1, len(self.config.pos_tags)), chosen
        chosen = chosen * ~first_of_texts(packing.rows.index_select(0, in_word))  # Truncation may cut into a word.
        nowhere = torch.zeros_like(packing.rows, dtype=torch.bool)
        is_start, is_in_word = nowhere.index_copy(0, in_word, chosen == 0), nowhere.index_fill(0, in_word, 1)
        tags = self.tagger(inputs, packing, is_start, is_in_word).index_select(0, (chosen == 0).cumsum(0) - 1)
        return (tags.unsqueeze(2) + log_probabilities.unsqueeze(1)).flatten(1), 2 * tags.argmax(dim=1) + chosen
