"""Make the model that a recipe trains: a new one, or a checkpoint grown to fit new data."""

from typing import Any

import numpy as np
import torch
from transformers import AutoModelForTokenClassification

from ..corpora import Sentence
from ..locating import locate
from ..models.checkpoint_format import known_tags
from ..models.modeling_dcn import DCNForTokenClassification
from ..models.modeling_joint import JointTaggerForTokenClassification
from ..models.network_labels import BEGIN, SINGLE
from ..models.text_vocabulary import UNKNOWN, Vocabulary
from ..models.text_vocabulary_building import build_vocabulary, symbols_of
from ..models.tokenization import CharBigramTokenizer
from ..settings import check_options
from .lexicon import read_lexicon
from .papers.baselines import BiLSTMTagger, BiRNNTagger
from .pretraining.topics import character_topics
from .pretraining.vectors import pretrained_vectors
from .recipe import Recipe
from .word_tagging import frequent_words

MODEL_CLASSES: dict[str, Any] = {
    "dcn": DCNForTokenClassification,
    "joint": JointTaggerForTokenClassification,
    "bilstm": BiLSTMTagger,
    "birnn": BiRNNTagger,
}


def tag_set(by_standard: dict[str, list[Sentence]]) -> list[str]:
    return sorted({tag for sentences in by_standard.values() for row in sentences for tag in row.pos})


def _tagger_tags(by_standard: dict[str, list[Sentence]]) -> list[str]:
    tags = tag_set(by_standard)
    if tags and not all(row.pos for sentences in by_standard.values() for row in sentences):
        raise ValueError(
            "Only some training sentences have tags; tag them all, or set keep_tags: false on each corpus."
        )
    return tags


def _vocabulary(recipe: Recipe, texts: list[str], has_bigrams: bool, base: Vocabulary | None) -> Vocabulary:
    settings = recipe.vocabulary
    return build_vocabulary(
        texts,
        min_character_count=settings.min_character_count,
        min_bigram_count=settings.min_bigram_count,
        max_bigrams=settings.max_bigrams if has_bigrams else 0,
        lexicon=read_lexicon(settings.lexicon, recipe.word_lists),
        base=base,
    )


def _set_frequencies(model: Any, vocabulary: Vocabulary, texts: list[str]) -> None:
    """The frequency task's targets: log counts, standardised over the characters of the text."""
    if hasattr(model, "log_frequencies"):
        rows = vocabulary.unigram_rows[symbols_of(vocabulary, texts)]
        logs = np.log1p(np.bincount(rows, minlength=model.config.vocab_size))
        model.log_frequencies.copy_(torch.from_numpy((logs - logs[rows].mean()) / (logs[rows].std() or 1)))


def mix_out(embedding: torch.nn.Embedding, rate: float) -> None:
    """In training, read this share of the vectors as they are now, whatever they have learnt since.

    New text is full of entries that training never moved, so the layers above must stay able to read those.
    """
    pretrained = embedding.weight.detach().clone()

    def swap(module: torch.nn.Module, inputs: tuple[torch.Tensor], vectors: torch.Tensor) -> torch.Tensor:
        if not module.training:
            return vectors
        is_swapped = torch.rand(len(vectors), 1, device=vectors.device) < rate
        return torch.where(is_swapped, pretrained[inputs[0].cpu()].to(vectors), vectors)

    embedding.register_forward_hook(swap)


def _pretrain(model: Any, recipe: Recipe, vocabulary: Vocabulary, texts: list[str], seed: int) -> None:
    settings, embedding = recipe.vectors, model.embedding
    texts = texts[:: -(-sum(map(len, texts)) // settings.max_characters)]
    for origin, name in ((settings.characters, "unigram"), (settings.bigrams, "bigram")):
        if origin and (layer := getattr(embedding, f"{name}s", None)) is not None:
            weight = layer.weight.data
            table = pretrained_vectors(origin, f"{name}_ids", tuple(weight.shape), vocabulary, texts, settings, seed)
            found = table.any(axis=1)
            weight[found] = torch.from_numpy(table[found]).to(weight)
            if settings.mixout:
                mix_out(layer, settings.mixout)
    if topics := model.config.topics:
        embedding.topics.copy_(torch.from_numpy(character_topics(vocabulary, texts, topics, seed)))


def new_student(
    recipe: Recipe, by_standard: dict[str, list[Sentence]], raw: list[str], seed: int
) -> tuple[Any, CharBigramTokenizer]:
    settings = dict(recipe.model)
    check_options([kind := settings.pop("type", "dcn")], [*MODEL_CLASSES, "teacher"], "model type")
    config_class = MODEL_CLASSES[kind].config_class
    check_options(settings, config_class.defaults(), "model")
    word_limit = settings.get("word_vocab_size", 0)  # A DCN gets a POS head only if the recipe sizes one.
    tags = _tagger_tags(by_standard) if kind != "dcn" else tag_set(by_standard) if word_limit else []
    config = config_class(**settings | {"standards": list(by_standard), "pos_tags": tags})
    if bool(config.lexicon_size) != bool(recipe.vocabulary.lexicon or recipe.word_lists):
        raise ValueError("Set both model.lexicon_size and vocabulary.lexicon, or neither.")
    texts = [row.text for sentences in by_standard.values() for row in sentences]
    is_pretrained = recipe.vectors.characters or recipe.vectors.bigrams
    # Without pretraining, what occurs only in raw text would keep its random vector.
    vocabulary = _vocabulary(recipe, texts + raw if is_pretrained else texts, config.bigram_size > 0, None)
    config.update(vocabulary.sizes)
    if word_limit:
        words = frequent_words(by_standard, vocabulary, word_limit - 1)
        config.word_vocab_size = len(words) + 1
    model = MODEL_CLASSES[kind](config)
    if word_limit and tags:
        model.tagger.know(words)
    _set_frequencies(model, vocabulary, texts)
    if is_pretrained or config.topics:
        _pretrain(model, recipe, vocabulary, texts + raw, seed)
    return model, CharBigramTokenizer(vocabulary, pos_tags=config.pos_tags)


def _copy_weights(old: Any, new: Any) -> None:
    source, target = old.state_dict(), new.state_dict()
    same_tags = known_tags(old.config.to_dict()) == known_tags(new.config.to_dict())
    default_head = old.config.standards.index(old.config.standard or old.config.standards[0])
    for name, tensor in target.items():
        if name.startswith(new.tag_weights) and not same_tags:
            continue
        if name == "corrections" and default_head:  # A tagger's heads after the first; new ones copy the default.
            tensor[:] = source[name][default_head - 1]
        if name.startswith("heads.") and name not in source:
            name = f"heads.{default_head}.{name.split('.', 2)[2]}"
        if name not in source:
            continue
        if name.startswith("embedding.") and tensor.shape != source[name].shape:
            tensor[:] = source[name][UNKNOWN] if "bigram" not in name else 0  # As they were read until now.
        tensor[tuple(slice(size) for size in source[name].shape)] = source[name]


def continued_student(recipe: Recipe, by_standard: dict[str, list[Sentence]]) -> tuple[Any, CharBigramTokenizer]:
    """Grow `recipe.init_from` by the data's new characters, bigrams, standards and tags."""
    folder = locate(recipe.init_from or "")
    old = AutoModelForTokenClassification.from_pretrained(folder)
    settings = {name: getattr(old.config, name) for name in old.config.defaults()}
    changes = {name: value for name, value in recipe.model.items() if name != "type"}
    adjustable = [name for name, value in old.config.defaults().items() if isinstance(value, float)]
    check_options(changes, adjustable, "model (only rates and weights can change with init_from)")
    texts = [row.text for sentences in by_standard.values() for row in sentences]
    base = CharBigramTokenizer.from_pretrained(folder).vocabulary
    vocabulary = _vocabulary(recipe, texts, old.config.bigram_size > 0, base)
    settings["standards"] = list(dict.fromkeys([*old.config.standards, *by_standard]))
    if isinstance(old, DCNForTokenClassification):
        known, tags = old.config.word_tags, tag_set(by_standard)
        settings["pos_tags"] = [] if not (known and tags) else known if set(tags) <= set(known) else tags
    else:
        tags = _tagger_tags(by_standard)
        if old.config.pos_tags and not tags:
            raise ValueError(f"{recipe.init_from} is a tagger, so it needs a tagged corpus; or start from dcn-small.")
        if not set(tags) <= set(old.config.pos_tags):  # The old heads cannot give the new tags.
            settings |= {"standards": list(by_standard), "pos_tags": tags}
    config = type(old.config)(**settings | changes | vocabulary.sizes | {"standard": recipe.standards[0]})
    model = type(old)(config)
    _copy_weights(old, model)
    _set_frequencies(model, vocabulary, texts)
    return model, CharBigramTokenizer(vocabulary, pos_tags=known_tags(config.to_dict()))


def check_cut_bias(model: Any, biases: dict[str, float]) -> None:
    heads = model.config.standards if isinstance(model, DCNForTokenClassification) else []
    if unknown := biases.keys() - set(heads):
        raise ValueError(f"cut_bias names {min(unknown)!r}, which is not the standard of a DCN head in this model.")


@torch.no_grad()
def add_cut_bias(model: Any, biases: dict[str, float]) -> None:
    """Raise each named head's log-odds of a cut: on text that it has not seen, a model joins too readily."""
    for standard, bias in biases.items():
        head = model.heads[model.config.standards.index(standard)]
        head.output.bias[[BEGIN, SINGLE]] += bias
        if head.exit is not None:
            head.exit.bias += bias


def use_default_labels(model: Any) -> None:
    """A DCN learns with tags in its labels, but is saved to give B-WORD and I-WORD unless it is asked for tags."""
    if isinstance(model, DCNForTokenClassification):
        plain = type(model.config).from_dict(model.config.to_dict(), with_tags=False)
        model.config.update({name: getattr(plain, name) for name in ("pos_tags", "id2label", "label2id")})
