"""Train what a recipe describes, score it, and save it with its record and card."""

import gc
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path
from statistics import mean
from typing import Any

import numpy as np
import torch
from safetensors.torch import save_file
from transformers import TrainingArguments, set_seed

from ..corpora import Sentence
from ..corpora.catalogue import Loaded
from ..evaluation import head_for, percentages, run_segmenter, score_sentences
from ..hub.cards import write_card
from ..hub.publishing import push
from ..hub.terms import attach_credits
from ..records import RunRecord, read_run, write_run
from ..segmenter import Segmenter
from .data.batches import Batches
from .data.encoding import encode_sentences, predict
from .data.reading import Gold, read_text, with_spared_dev
from .data.sentences import pieces_of
from .digests import digest, recipe_digests
from .distillation.teacher import Teacher
from .papers.baselines import BiLSTMTagger
from .recipe import Recipe
from .record import make_record, recipe_credits
from .run_folder import RunFolder
from .students import add_cut_bias, check_cut_bias, continued_student, new_student, tag_set, use_default_labels
from .trainer import SegmentationTrainer, training_arguments
from .winograd import use_winograd

Predictor = Callable[[Sequence[str], str], list[Sentence]]


def _score(predictor: Predictor, gold: Gold, standards: list[str], default: str | None) -> list[dict[str, Any]]:
    """A set in a standard that was not trained is scored with the default head, or else the first."""
    rows = []
    for source, sentences in gold:
        head = head_for(source.standard, standards) or default or standards[0]
        predicted = predictor([sentence.text for sentence in sentences], head)
        if head != source.standard:
            predicted = [sentence._replace(pos=[]) for sentence in predicted]
        scores = percentages(score_sentences(predicted, sentences, source.official_vocabulary()))
        rows.append({"id": source.id, "title": source.title, "standard": source.standard, "head": head, **scores})
    return rows


def _dev_metrics(predictor: Predictor, dev: Gold, standards: list[str], default: str | None) -> dict[str, float]:
    scores = [(row["id"], row.get("joint_f1", row["f1"])) for row in _score(predictor, dev, standards, default)]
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
    use_default_labels(model)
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


def _engine_predictor(folder: Path, texts: Sequence[str], standard: str) -> list[Sentence]:
    return run_segmenter(Segmenter.from_pretrained(folder, standard=standard), texts)


def _train_into(folder: RunFolder, recipe: Recipe) -> TrainingArguments:
    """Leave a finished model of this recipe in the folder, unless it is there already."""
    started, is_teacher = time.process_time(), recipe.model.get("type") == "teacher"
    with _collector_paused():
        loaded: Loaded = {}
        recipe = with_spared_dev(recipe, loaded)
        args = training_arguments(recipe, folder.state)
        set_seed(args.seed)
        folder.depend_on(recipe_digests(recipe, args.world_size))
        text = read_text(recipe, args.seed, loaded)
        folder.depend_on(text.digests() | {"word lists": digest(source.raw_lines() for source in recipe.word_lists)})
        if folder.is_finished:
            return args
        if is_teacher:
            model, tokenizer, options, predictor = _prepare_teacher(recipe, args, text.by_standard)
        else:
            model, tokenizer, options, predictor = _prepare_student(recipe, args, text.by_standard, text.raw)
        check_cut_bias(model, recipe.cut_bias)
        # The same text may get other embedding rows from another version of this package or of an encoder.
        folder.depend_on({"token ids": digest(ids.tobytes() for ids in options["examples"].columns.values())})
        dev, test = text.dev, text.test
        del text, loaded  # Or the collector would walk them all through training.
    attach_credits(model.config, credits := recipe_credits(recipe))
    loading_seconds = time.process_time() - started
    with folder.held() if args.process_index == 0 else nullcontext():
        args.distributed_state.wait_for_everyone()
        heads = recipe.standards, getattr(model.config, "standard", None)
        score_dev = partial(_dev_metrics, predictor, dev, *heads)
        trainer = SegmentationTrainer(model, args, score_dev=score_dev, processing_class=tokenizer, **options)
        trainer.train_from(folder.last_checkpoint())
        if args.process_index == 0:
            with folder.finishing() as stage:
                add_cut_bias(model, recipe.cut_bias)
                _save(model.eval(), tokenizer, stage, recipe.half_precision)
                if not is_teacher and not isinstance(model, BiLSTMTagger):  # Score the files as users will run them.
                    predictor = partial(_engine_predictor, stage)
                scores = _score(predictor, test, *heads)
                record = make_record(recipe, credits, trainer, loading_seconds, scores)
                write_card(record, stage)
                write_run(record, stage)
    return args


def train(recipe: Recipe, output: Path, *, resume: bool = False) -> RunRecord | None:
    """Returns the run's record, or None on all but the main process. Resuming a finished run trains nothing."""
    args = _train_into(RunFolder(output, resume=resume, state=recipe.trainer.get("output_dir")), recipe)
    if args.process_index:
        return None
    if args.push_to_hub:  # The Trainer has pushed each epoch; this is the best one, with our card.
        public = args.hub_private_repo is False
        push(output, args.hub_model_id or recipe.name, public=public, token=args.hub_token, revision=args.hub_revision)
    return read_run(output)
