"""What both models share: their inputs, and the passage between B/M/E/S inside and B/I labels outside."""

from contextlib import nullcontext
from typing import Any

import torch
from safetensors import SafetensorError
from torch import nn
from torch.nn.functional import pad
from transformers import PreTrainedModel
from transformers import initialization as init
from transformers.modeling_outputs import TokenClassifierOutput

from .checkpoint_format import damaged, head_index
from .network_layers import LexiconEmbedding, Packing, PositionEmbedding
from .text_rules import BLANK, VERDICT

BEGIN, MIDDLE, END, SINGLE = range(4)
OUTSIDE = 0  # The label "O". Tag x has the labels 1 + 2x (B) and 2 + 2x (I).
IMPOSSIBLE = -1e4
_WINNING_MARGIN = 1e-3
_EMBEDDING_DEVIATION = 0.1


def positions_and_tags(labels: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """B/M/E/S and the tag for a run of B-x and I-x labels."""
    starts = labels % 2 == 1
    ends = starts.roll(-1)
    ends[-1:] = True
    positions = torch.where(starts, torch.where(ends, SINGLE, BEGIN), torch.where(ends, END, MIDDLE))
    return positions, (labels - 1) // 2


class SegmentationModel(PreTrainedModel):
    base_model_prefix = "hf_cws"
    _auto_class = "AutoModelForTokenClassification"
    accepts_loss_kwargs = False
    embedding: PositionEmbedding

    def __init__(self, config: Any) -> None:
        super().__init__(config)
        config.check()  # `from_pretrained(standard=...)` changes the configuration after it is built.
        self.embedding = PositionEmbedding(config)

    @classmethod
    def from_pretrained(cls, pretrained_model_name_or_path: Any, *args: Any, **kwargs: Any) -> Any:
        """As the stock method, but missing weights are an error instead of being filled at random."""
        path, output_loading_info = pretrained_model_name_or_path, kwargs.pop("output_loading_info", False)
        try:
            model, report = super().from_pretrained(path, *args, output_loading_info=True, **kwargs)
        except SafetensorError as error:
            raise damaged(path, error) from None
        if report["missing_keys"] and not kwargs.get("ignore_mismatched_sizes"):
            raise damaged(path, f"it lacks {min(report['missing_keys'])}")
        return (model, report) if output_loading_info else model

    def get_input_embeddings(self) -> nn.Module:
        return self.embedding.unigrams

    def _init_weights(self, module: nn.Module) -> None:
        if isinstance(module, nn.Linear):
            init.kaiming_uniform_(module.weight, nonlinearity="linear" if self.config.batch_norm else "relu")
            if module.bias is not None:
                init.zeros_(module.bias)
        elif isinstance(module, nn.Embedding):
            init.normal_(module.weight, std=_EMBEDDING_DEVIATION)
        elif isinstance(module, LexiconEmbedding):
            init.zeros_(module.tags)
            init.normal_(module.frequencies, std=_EMBEDDING_DEVIATION)
        elif isinstance(module, nn.BatchNorm1d):
            super()._init_weights(module)
        else:
            for tensor in (*module.parameters(recurse=False), *module.buffers(recurse=False)):
                init.zeros_(tensor)

    def forward(
        self,
        input_ids: torch.Tensor | None = None,
        attention_mask: torch.Tensor | None = None,
        unigram_ids: torch.Tensor | None = None,
        bigram_ids: torch.Tensor | None = None,
        lexicon_ids: torch.Tensor | None = None,
        constraints: torch.Tensor | None = None,
        standard_ids: torch.Tensor | None = None,
        labels: torch.Tensor | None = None,
        standard: str | None = None,
        return_dict: bool | None = None,
    ) -> TokenClassifierOutput | tuple[torch.Tensor, ...]:
        """Take the output of `CharBigramTokenizer`, each (batch, tokens).

        `standard` chooses the head, or `standard_ids` (batch,) one for each text. `labels` are ids of
        `config.id2label`, or -100. The argmax of `logits` is the decoded result. In training mode with
        labels nothing is decoded, and only the loss is returned.
        """
        if unigram_ids is None or bigram_ids is None or lexicon_ids is None or constraints is None:
            raise ValueError(
                "Pass all of CharBigramTokenizer's output, as in model(**tokenizer(text, return_tensors='pt')); "
                "load it after `import hf_cws` or with trust_remote_code=True."
            )
        mask = unigram_ids.bool() if attention_mask is None else unigram_ids.logical_and(attention_mask)
        given = {"unigram_ids": unigram_ids, "bigram_ids": bigram_ids, "lexicon_ids": lexicon_ids}
        for name, values in (given | {"constraints": constraints, "labels": labels}).items():
            if values is not None and values.shape != mask.shape:
                raise ValueError(f"{name} must have the shape {tuple(mask.shape)}, not {tuple(values.shape)}.")
        if standard_ids is None:
            head = head_index(self.config.standards, standard or self.config.standard)
            standard_ids = unigram_ids.new_full(mask.shape[:1], head)
        # On one sentence, autograd's bookkeeping is a seventh of the time even under no_grad.
        with nullcontext() if torch.is_grad_enabled() else torch.inference_mode():
            packing, logits = Packing(mask), None
            inputs = {name: values.take(packing.places) for name, values in given.items()}
            inputs["heads"] = standard_ids.take(packing.rows)
            scores, loss = self.score(inputs, packing, None if labels is None else labels.take(packing.places))
            if labels is None or not self.training:
                logits = self._publish(scores.float(), constraints.take(packing.places), packing)
        # A copy is an ordinary tensor again, which the caller may change in place.
        output = TokenClassifierOutput(*(None if tensor is None else tensor.clone() for tensor in (loss, logits)))
        return output.to_tuple() if return_dict is False else output

    def _publish(self, scores: torch.Tensor, constraints: torch.Tensor, packing: Packing) -> torch.Tensor:
        (in_word,) = (constraints & VERDICT != BLANK).nonzero(as_tuple=True)
        log_probabilities, chosen = self.decode(
            scores.index_select(0, in_word), constraints.take(in_word), packing.rows.take(in_word)
        )
        # The pipeline takes the argmax, so the decoded label must have the highest score.
        log_probabilities = log_probabilities.clamp(min=IMPOSSIBLE)
        winners = log_probabilities.amax(dim=1, keepdim=True) + _WINNING_MARGIN
        decoded = pad(log_probabilities.scatter(1, chosen.unsqueeze(1), winners), (1, 0), value=IMPOSSIBLE)
        logits = scores.new_full((packing.mask.numel(), decoded.shape[1]), IMPOSSIBLE)
        logits[:, OUTSIDE] = 0
        return logits.index_copy_(0, packing.places.take(in_word), decoded).unflatten(0, packing.mask.shape)

    def score(
        self, inputs: dict[str, torch.Tensor], packing: Packing, labels: torch.Tensor | None
    ) -> tuple[torch.Tensor, torch.Tensor | None]:
        """Each character's scores, as (characters, B/M/E/S * tags), and the loss if there are labels."""
        raise NotImplementedError

    def decode(
        self, scores: torch.Tensor, constraints: torch.Tensor, rows: torch.Tensor
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """The log-probability of each label but "O", and the index of the decoded one among those."""
        raise NotImplementedError
