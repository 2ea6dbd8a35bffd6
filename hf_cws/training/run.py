"""Train what a recipe describes, score it, and save it with its record and card."""

import gc
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from statistics import mean
from typing import Any

import numpy as np
import torch
from safetensors.torch import save_file
from transformers import TrainingArguments, set_seed

from ..corpora import Sentence
from ..corpora.catalogue import Loaded, Source
from ..evaluation import head_for, percentages, run_segmenter, score_sentences
from ..hub.cards import write_card
from ..hub.publishing import push
from ..records import RunRecord, write_run
from ..segmenter import Segmenter
from .data.batches import Batches
from .data.encoding import encode_sentences, predict
from .data.sentences import HeldOutText, pieces_of, training_sentences
from .distillation.teacher import Teacher
from .papers.baselines import BiLSTMTagger
from .recipe import Recipe
from .record import make_record
from .students import continued_student, new_student, tag_set
from .trainer import SegmentationTrainer, training_arguments
from .winograd import use_winograd

Predictor = Callable[[Sequence[str], str], list[Sentence]]
Gold = Sequence[tuple[Source, list[Sentence]]]


def _score(predictor: Predictor, gold: Gold, standards: list[str]) -> list[dict[str, Any]]:
    """A set in a standard that was not trained is scored with the first one that was."""
    rows = []
    for source, sentences in gold:
        head = head_for(source.standard, standards) or standards[0]
        predicted = predictor([sentence.text for sentence in sentences], head)
        if head != source.standard:
            predicted = [sentence._replace(pos=[]) for sentence in predicted]
        scores = percentages(score_sentences(predicted, sentences, source.official_vocabulary()))
        rows.append({"id": source.id, "title": source.title, "standard": source.standard, "head": head, **scores})
    return rows


def _dev_metrics(predictor: Predictor, dev: Gold, standards: list[str]) -> dict[str, float]:
    scores = [(row["id"], row.get("joint_f1", row["f1"])) for row in _score(predictor, dev, standards)]
    return dict(scores) | {"f1": mean(score for _, score in scores)}


def _unlabelled_pieces(recipe: Recipe, raw: list[str], labelled_count: int, seed: int) -> list[str]:
    if not recipe.data.unlabelled_share or not raw:
        return []
    wanted = int(recipe.data.unlabelled_share * labelled_count)
    lines = np.random.default_rng(seed).permutation(len(raw))[:wanted]
    return [next(pieces_of(raw[line], recipe.data.max_length or 200)) for line in lines]


def _prepare_student(
    recipe: Recipe, args: TrainingArguments, by_standard: dict[str, list[Sentence]], raw: list[str]
) -> tuple[Any, Any, dict[str, Any], Predictor]:
    if recipe.init_from:
        model, tokenizer = continued_student(recipe, by_standard)
    else:
        model, tokenizer = new_student(recipe, by_standard, raw, args.seed)
    has_language_model = getattr(model.config, "language_model_weight", 0)
    unlabelled = _unlabelled_pieces(
        recipe, raw if has_language_model else [], sum(map(len, by_standard.values())), args.seed
    )
    examples = encode_sentences(by_standard, unlabelled, tokenizer.vocabulary, model.config)
    for module in model.modules():
        if isinstance(module, torch.nn.Embedding):
            module.sparse = args.device.type == "cpu" and args.world_size == 1
    use_winograd(model)
    batches = Batches(
        examples.row_columns["standard_ids"],
        args.per_device_train_batch_size,
        args.seed,
        recipe.data.batches_per_corpus,
        args.world_size,
    )
    return model, tokenizer, {"examples": examples, "batches": batches}, partial(predict, model, tokenizer)


def _prepare_teacher(
    recipe: Recipe, args: TrainingArguments, by_standard: dict[str, list[Sentence]]
) -> tuple[Any, Any, dict[str, Any], Predictor]:
    teacher = Teacher.from_encoder(recipe.model, recipe.standards, tag_set(by_standard), recipe.data.max_length)
    examples = teacher.encode_sentences(by_standard)
    batches = Batches(
        np.zeros(len(examples)),
        args.per_device_train_batch_size,
        args.seed,
        processes=args.world_size,
        sort_by=examples.lengths,
    )
    options = {"examples": examples, "batches": batches, "compute_loss_func": teacher.loss}
    return teacher.model, teacher.tokenizer, options, teacher.predict


def _save(model: Any, tokenizer: Any, output: Path, half_precision: bool) -> None:
    model.save_pretrained(output)
    tokenizer.save_pretrained(output)
    if half_precision:  # config.json still says float32, so that is how it loads. Variances would overflow.
        tensors = {
            name: tensor.half() if tensor.is_floating_point() and ".norm." not in name else tensor
            for name, tensor in model.state_dict().items()
        }
        save_file(tensors, output / "model.safetensors", {"format": "pt"})


@contextmanager
def _collector_paused() -> Iterator[None]:
    """A corpus is millions of objects without a cycle, which the collector would walk again and again."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def train(recipe: Recipe, output: Path, *, resume: bool = False) -> RunRecord | None:
    """Returns the run's record, or None on all but the main process."""
    args = training_arguments(recipe, output, resume)
    set_seed(args.seed)
    started, is_teacher = time.process_time(), recipe.model.get("type") == "teacher"
    with _collector_paused():
        loaded: Loaded = {}
        dev, test, others = (
            [(source, source.sentences(loaded)) for source in sources]
            for sources in (recipe.dev, recipe.test, recipe.held_out)
        )
        held_out = HeldOutText(row.text for _, rows in (*dev, *test, *others) for row in rows)
        by_standard = training_sentences(recipe, held_out, args.seed, loaded)
        raw = held_out.remove_from_raw(line for source in recipe.unlabelled for line in source.raw_lines())
        model, tokenizer, options, predictor = (
            _prepare_teacher(recipe, args, by_standard)
            if is_teacher
            else _prepare_student(recipe, args, by_standard, raw)
        )
        del by_standard, raw  # Or the collector would walk them all through training.
    loading_seconds = time.process_time() - started
    score_dev = partial(_dev_metrics, predictor, dev, recipe.standards)
    trainer = SegmentationTrainer(model, args, score_dev=score_dev, processing_class=tokenizer, **options)
    trainer.train_or_resume()
    if not trainer.is_world_process_zero():
        return None
    _save(model.eval(), tokenizer, output, recipe.half_precision)
    if not is_teacher and not isinstance(model, BiLSTMTagger):  # Score the saved files as users will run them.

        def predictor(texts: Sequence[str], standard: str) -> list[Sentence]:
            return run_segmenter(Segmenter.from_pretrained(output, standard=standard), texts)

    record = make_record(recipe, trainer, loading_seconds, _score(predictor, test, recipe.standards))
    write_card(record, output)
    write_run(record, output)
    if args.push_to_hub:  # The Trainer has pushed each epoch; this is the best one, with our card.
        push(output, trainer.hub_model_id or recipe.name, token=args.hub_token)
    return record
