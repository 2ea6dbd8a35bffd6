"""A pretrained encoder fine-tuned to segment and tag, so that it can label text for a small model.

It is a stock token-classification model that reads one token for each character. Its labels are
blocks: "standard:B", "standard:M", "standard:E", "standard:S" for each standard, then "/TAG" for each POS.
"""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from torch.nn.functional import cross_entropy
from transformers import AutoModelForTokenClassification, AutoTokenizer

from ...corpora import Sentence
from ...models.text_characters import OTHER, character_kinds
from ...models.text_vocabulary_building import character_folds
from ...settings import check_options
from ..data.batches import IGNORED_LABEL, Examples
from ..data.sentences import pieces_of

_LAYER_NUMBER = re.compile(r"\.layers?\.(\d+)\.")
# Common Chinese punctuation that BERT's vocabulary lacks.
_STAND_INS = dict(zip("“”‘’—–…", "「」『』--.", strict=True))
_FULL_WIDTH = dict(zip(",;:?!()", "，；：？！（）", strict=True))
_POS_LOSS_WEIGHT = 0.5
_BATCH_SIZE = 32


def _usual_spelling(character: str) -> str:
    """Simplified script, narrow letters and wide punctuation, however the gold or the raw text was typed."""
    if character_kinds()[ord(character)] == OTHER:
        return chr(character_folds()[ord(character)])
    return unicodedata.normalize("NFKC", character) if character.isalnum() else _FULL_WIDTH.get(character, character)


@dataclass
class TeacherScores:
    """For each character: the log-odds that a word starts there, and the log-probability of each tag."""

    starts: np.ndarray
    tags: np.ndarray


class Teacher:
    def __init__(self, model: Any, tokenizer: Any) -> None:
        self.model, self.tokenizer = model, tokenizer
        labels = [model.config.id2label[index] for index in range(model.config.num_labels)]
        self.pos_tags = [label[1:] for label in labels if label.startswith("/")]
        self.standards = [label[:-2] for label in labels[: len(labels) - len(self.pos_tags) : 4]]
        if not labels[0].endswith(":B"):
            raise ValueError(f"{model.name_or_path} is not a teacher; make one with `hf-cws train teacher`.")
        self._token_ids: dict[str, int] = {}

    @classmethod
    def from_pretrained(cls, path: str, **settings: Any) -> Teacher:
        model = AutoModelForTokenClassification.from_pretrained(path, **settings)
        return cls(model, AutoTokenizer.from_pretrained(path))

    @classmethod
    def from_encoder(cls, settings: dict[str, Any], standards: list[str], pos_tags: list[str], window: int) -> Teacher:
        if "encoder" not in settings or not window:
            raise ValueError("A teacher needs model.encoder and data.max_length; start from the `teacher` recipe.")
        check_options(settings, ["type", "encoder", "layers", "frozen_layers"], "teacher")
        labels = [f"{standard}:{position}" for standard in standards for position in "BMES"]
        labels += [f"/{tag}" for tag in pos_tags]
        teacher = cls.from_pretrained(
            settings["encoder"],
            id2label=dict(enumerate(labels)),
            label2id={label: index for index, label in enumerate(labels)},
            ignore_mismatched_sizes=True,
            **({"num_hidden_layers": settings["layers"]} if settings.get("layers") else {}),
        )
        teacher.model.config.window = window
        # By default BERT is saved under its old weight names, which the Trainer skips when it resumes.
        teacher.model.save_pretrained = partial(teacher.model.save_pretrained, save_original_format=False)
        if frozen := settings.get("frozen_layers", 0):
            for name, weight in teacher.model.named_parameters():
                layer = _LAYER_NUMBER.search(name)
                weight.requires_grad = int(layer[1]) >= frozen if layer else "embeddings" not in name
            for name, module in teacher.model.named_modules():
                layer = _LAYER_NUMBER.search(name)
                if isinstance(module, torch.nn.Dropout) and (not layer or int(layer[1]) < frozen):
                    module.p = 0.0  # Frozen layers cannot adapt to the noise.
        return teacher

    def _token_id(self, character: str) -> int:
        if character not in self._token_ids:
            self._token_ids[character] = self.tokenizer.unk_token_id
            usual = _usual_spelling(character).replace("。", getattr(self.model.config, "full_stop", "。"))
            for spelling in (usual, usual.lower(), _STAND_INS.get(character, ""), character):
                ids = self.tokenizer.encode(spelling, add_special_tokens=False)
                if ids and ids[-1] != self.tokenizer.unk_token_id:
                    self._token_ids[character] = ids[-1]
                    break
        return self._token_ids[character]

    def _encode(self, texts: Sequence[str]) -> Examples:
        first, *_, last = self.tokenizer.encode("")
        ids = [token for text in texts for token in (first, *map(self._token_id, text), last)]
        return Examples({"input_ids": np.array(ids)}, {}, np.array([len(text) + 2 for text in texts]))

    def encode_sentences(self, by_standard: dict[str, list[Sentence]]) -> Examples:
        """A label is `position label + 4 * standards * (tag + 1)`, with tag -1 in untagged text."""
        tag_ids = {tag: index for index, tag in enumerate(self.pos_tags)}
        texts, labels = [], []
        for standard, sentences in by_standard.items():
            head = 4 * self.standards.index(standard)
            for sentence in sentences:
                words = ["".join(word.split()) for word in sentence.words]
                texts.append("".join(words))
                labels.append(IGNORED_LABEL)
                for index, word in enumerate(words):
                    tag = tag_ids[sentence.pos[index]] + 1 if sentence.pos else 0
                    positions = [3] if len(word) == 1 else [0, *[1] * (len(word) - 2), 2]
                    labels += [position + head + 4 * len(self.standards) * tag for position in positions]
                labels.append(IGNORED_LABEL)
        # A corpus that ends its sentences with "." would leave the teacher guessing at "。".
        self.model.config.full_stop = max("。.", key="".join(texts).count)
        examples = self._encode(texts)
        examples.columns["labels"] = np.array(labels)
        return examples

    def loss(self, outputs: Any, labels: torch.Tensor, **_: Any) -> torch.Tensor:
        logits, labels = outputs.logits[labels >= 0].float(), labels[labels >= 0]
        width = 4 * len(self.standards)
        tags, heads, positions = labels // width - 1, labels % width // 4, labels % 4
        position_logits = logits[:, :width].unflatten(1, (-1, 4))[torch.arange(len(labels)), heads]
        loss = cross_entropy(position_logits, positions, reduction="sum")
        if self.pos_tags:
            loss = loss + _POS_LOSS_WEIGHT * cross_entropy(logits[:, width:], tags, ignore_index=-1, reduction="sum")
        return loss / len(labels)

    @torch.inference_mode()
    def score(self, texts: Sequence[str], standard: str) -> list[TeacherScores]:
        """Score short texts without whitespace."""
        if standard not in self.standards:
            raise ValueError(f"The teacher has no standard {standard!r}; it has {', '.join(self.standards)}.")
        head = 4 * self.standards.index(standard)
        examples, scores = self._encode(texts), {}
        by_length = np.argsort(examples.lengths, kind="stable").tolist()
        for start in range(0, len(texts), _BATCH_SIZE):
            rows = by_length[start : start + _BATCH_SIZE]
            batch = {name: values.to(self.model.device) for name, values in examples.collate(rows).items()}
            logits = self.model(**batch).logits.float().cpu()
            begin, middle, end, single = logits[..., head : head + 4].log_softmax(-1).unbind(-1)
            starts = torch.logaddexp(begin, single) - torch.logaddexp(middle, end)
            ends = torch.logaddexp(end, single) - torch.logaddexp(begin, middle)
            # Both neighbours of a gap have an opinion on it.
            starts = (starts[:, 1:] + ends[:, :-1]) / 2
            tags = logits[:, 1:, 4 * len(self.standards) :].log_softmax(-1)
            for index, row in enumerate(rows):
                length = len(texts[row])
                scores[row] = TeacherScores(starts[index, :length].numpy(), tags[index, :length].numpy())
        return [scores[row] for row in range(len(texts))]

    def pieces(self, text: str) -> list[str]:
        """The text, in pieces no longer than those that the teacher was trained on."""
        return list(pieces_of(text, self.model.config.window))

    def to_sentence(self, text: str, starts: np.ndarray, tags: np.ndarray) -> Sentence:
        """`starts` says of each character whether it starts a word; its characters vote on a word's tag."""
        edges = [0, *(np.flatnonzero(starts[1:]) + 1).tolist(), len(text)]
        votes = np.add.reduceat(tags, edges[:-1])
        pos = [self.pos_tags[tag] for tag in votes.argmax(axis=1)] if self.pos_tags else []
        return Sentence(text, [text[start:end] for start, end in pairwise(edges)], pos)

    def predict(self, texts: Sequence[str], standard: str) -> list[Sentence]:
        pieces = [self.pieces("".join(text.split())) for text in texts]
        scores = iter(self.score([piece for row in pieces for piece in row], standard))
        sentences = []
        for text, row in zip(texts, pieces, strict=True):
            parts = [self.to_sentence(piece, s.starts > 0, s.tags) for piece, s in zip(row, scores, strict=False)]
            words, tags = [w for part in parts for w in part.words], [t for part in parts for t in part.pos]
            sentences.append(Sentence(text, words, tags))
        return sentences
