"""What both models share: their inputs, and the passage between B/M/E/S inside and B/I labels outside."""

from contextlib import nullcontext
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from torch import nn
from torch.nn.functional import pad
from transformers import PreTrainedModel
from transformers import initialization as init
from transformers.modeling_outputs import TokenClassifierOutput

from .checkpoint_format import DCN_TYPE, check_weights, damaged, follow_umask, head_index, known_tags
from .network_decoding import has_suggestions, with_fixed_tags, with_suggestions
from .network_labels import IGNORED, OUTSIDE, complete_labels
from .network_layers import LexiconEmbedding, Packing, PositionEmbedding
from .text_constraints import ENTRY_SHIFT, GIVEN_SHIFT, SHAPE_SHIFT
from .text_rules import BLANK, VERDICT
from .text_shapes import tags_by_shapes
from .text_vocabulary import SPACE_SYMBOL

IMPOSSIBLE = -1e4
_WINNING_MARGIN = 1e-3
_EMBEDDING_DEVIATION = 0.1
_DOWNLOAD_SETTINGS = ("cache_dir", "local_files_only", "proxies", "revision", "subfolder", "token")


def _renumber(labels: torch.Tensor, order: list[int]) -> torch.Tensor:
    """From the ids of `id2label` to the models' own order."""
    is_ignored = labels == IGNORED
    ids = labels.long().masked_fill(is_ignored, 0)
    if len(wrong := ids[(ids < 0) | (ids >= len(order))]):
        raise ValueError(f"A label must be -100 or one of the {len(order)} ids of id2label, not {int(wrong[0])}.")
    return ids.new_tensor(order)[ids].masked_fill(is_ignored, IGNORED)


class SegmentationModel(PreTrainedModel):
    base_model_prefix = "hf_cws"
    _auto_class = "AutoModelForTokenClassification"
    accepts_loss_kwargs = False
    embedding: PositionEmbedding
    tag_weights: tuple[str, ...] = ()  # How the names begin of the weights that are made anew for other tags.

    def __init__(self, config: Any) -> None:
        super().__init__(config)
        config.check()  # `from_pretrained(standard=...)` changes the configuration after it is built.
        self.embedding = PositionEmbedding(config)

    @classmethod
    def from_pretrained(cls, pretrained_model_name_or_path: Any, *args: Any, **kwargs: Any) -> Any:
        """As the stock method, but other tags get a new head, and any other weight that does not fit is an error."""
        path, output_loading_info = pretrained_model_name_or_path, kwargs.pop("output_loading_info", False)
        is_lenient = kwargs.pop("ignore_mismatched_sizes", False)
        try:
            model, report = super().from_pretrained(
                path, *args, output_loading_info=True, ignore_mismatched_sizes=True, **kwargs
            )
        except SafetensorError as error:
            raise damaged(path, error) from None
        download = {name: kwargs[name] for name in _DOWNLOAD_SETTINGS if name in kwargs}
        stored = cls.config_class.get_config_dict(path, **download)[0] if path else {}
        renewed = cls.tag_weights if stored and known_tags(stored) != known_tags(model.config.to_dict()) else ()
        if renewed and cls.config_class.model_type == DCN_TYPE and not known_tags(stored):
            renewed = ("tagger.",)  # It had no POS head at all.
        if renewed:
            fresh = cls(model.config).state_dict()
            model.load_state_dict({name: fresh[name] for name in fresh if name.startswith(renewed)}, strict=False)
        if not is_lenient:
            check_weights(model.config.to_dict(), report["unexpected_keys"], path)
            for name in sorted({*report["missing_keys"], *(name for name, *_ in report["mismatched_keys"])}):
                if not name.startswith(renewed):
                    raise damaged(path, f"it lacks {name} in the shape that config.json asks for")
        return (model, report) if output_loading_info else model

    def save_pretrained(self, save_directory: Any, *args: Any, **kwargs: Any) -> None:
        """As the stock method, but the weights are as readable as config.json."""
        super().save_pretrained(save_directory, *args, **kwargs)
        follow_umask(Path(save_directory))

    def get_input_embeddings(self) -> nn.Module:
        return self.embedding.unigrams

    def resize_token_embeddings(self, *args: Any, **kwargs: Any) -> Any:
        """Change nothing: the network does not read `input_ids`, so added tokens need no rows."""
        return self.get_input_embeddings()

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
        is_tagged: torch.Tensor | None = None,
        standard: str | None = None,
        return_dict: bool | None = None,
        output_hidden_states: bool | None = None,
        output_attentions: bool | None = None,
    ) -> TokenClassifierOutput | tuple[Any, ...]:
        """Take the output of `CharBigramTokenizer`, each (batch, tokens).

        `standard` chooses the head, or `standard_ids` (batch,) one for each text. `labels` are ids of
        `config.id2label`, or -100; a word's first token may stand for it. The argmax of `logits` is the decoded
        result, which keeps words that came already split unless there are labels to compare it with. In training
        mode with labels nothing is decoded. `hidden_states` are the embeddings, then each block's output.
        `is_tagged` (batch,) is 0 for a text from whose labels a DCN must learn only the words.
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
        switches = {"hidden_states": output_hidden_states, "attentions": output_attentions}
        wants = [
            name for name, on in switches.items() if (getattr(self.config, f"output_{name}") if on is None else on)
        ]
        order = self.config.label_order()
        # On one sentence, autograd's bookkeeping is a seventh of the time even under no_grad.
        with nullcontext() if torch.is_grad_enabled() else torch.inference_mode():
            packing, logits = Packing(mask, wants), None
            inputs = {name: packing.pack(values) for name, values in given.items()}
            inputs["heads"] = standard_ids.flatten().index_select(0, packing.rows)
            constraints = packing.pack(constraints)
            if is_tagged is not None:
                inputs["is_tagged"] = is_tagged.flatten().index_select(0, packing.rows)
            split = constraints >> GIVEN_SHIFT & VERDICT
            if labels is not None:
                is_space = inputs["unigram_ids"] == SPACE_SYMBOL
                labels = complete_labels(_renumber(packing.pack(labels), order), is_space, split, packing.rows)
            elif not self.training:
                shapes = constraints & (1 << ENTRY_SHIFT) - (1 << SHAPE_SHIFT)
                constraints = torch.where(split.bool(), split | shapes, constraints)
            scores, loss = self.score(inputs, packing, labels)
            if labels is None or not self.training:
                logits = self._publish(scores.float(), constraints, inputs, packing)
                logits = logits if order == sorted(order) else logits[:, :, order]
        # A copy is an ordinary tensor again, which the caller may change in place.
        output = TokenClassifierOutput(
            *(None if tensor is None else tensor.clone() for tensor in (loss, logits)),
            **{name: tuple(map(torch.clone, tensors)) for name, tensors in packing.collected.items()},
        )
        return output.to_tuple() if return_dict is False else output

    def _publish(
        self, scores: torch.Tensor, constraints: torch.Tensor, inputs: dict[str, torch.Tensor], packing: Packing
    ) -> torch.Tensor:
        config, (in_word,) = self.config, (constraints & VERDICT != BLANK).nonzero(as_tuple=True)
        scores, constraints, rows = (values.index_select(0, in_word) for values in (scores, constraints, packing.rows))
        log_probabilities, chosen = self.decode(scores, constraints & VERDICT, rows)
        if has_suggestions(constraints):
            lexicon_ids = inputs["lexicon_ids"].index_select(0, in_word)
            verdicts = with_suggestions(constraints, lexicon_ids, rows, chosen, self.cut_odds(scores))
            log_probabilities, chosen = self.decode(scores, verdicts, rows)
        if config.pos_tags:
            log_probabilities, chosen = self.add_tags(log_probabilities, chosen, in_word, inputs, packing)
            fixed_tags = tags_by_shapes(config.pos_tags, config.letter_tag, config.symbol_tag)
            chosen = with_fixed_tags(chosen, constraints, fixed_tags)
        # The pipeline takes the argmax, so the decoded label must have the highest score.
        log_probabilities = log_probabilities.clamp(min=IMPOSSIBLE)
        winners = log_probabilities.amax(dim=1, keepdim=True) + _WINNING_MARGIN
        decoded = pad(log_probabilities.scatter(1, chosen.unsqueeze(1), winners), (1, 0), value=IMPOSSIBLE)
        logits = scores.new_full((packing.mask.numel(), decoded.shape[1]), IMPOSSIBLE)
        logits[:, OUTSIDE] = 0
        return logits.index_copy_(0, packing.places.index_select(0, in_word), decoded).unflatten(0, packing.mask.shape)

    def score(
        self, inputs: dict[str, torch.Tensor], packing: Packing, labels: torch.Tensor | None
    ) -> tuple[torch.Tensor, torch.Tensor | None]:
        """Each character's scores, as (characters, B/M/E/S * tags), and the loss if there are labels."""
        raise NotImplementedError

    def decode(
        self, scores: torch.Tensor, verdicts: torch.Tensor, rows: torch.Tensor
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """The log-probability of each label but "O", and the index of the decoded one among those."""
        raise NotImplementedError

    def cut_odds(self, scores: torch.Tensor) -> torch.Tensor:
        """The log-odds that a word starts at each character, against which a user's words are weighed."""
        raise NotImplementedError

    def add_tags(
        self,
        log_probabilities: torch.Tensor,
        chosen: torch.Tensor,
        in_word: torch.Tensor,
        inputs: dict[str, torch.Tensor],
        packing: Packing,
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """The result of `decode` for the characters `in_word`, with tags if it lacks them."""
        return log_probabilities, chosen
