"""Make the record of a run: its settings, credits and scores, without any local path."""

import platform
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import torch

from ..corpora.catalogue import Source
from ..hardware import processor_name
from ..locating import locate
from ..records import Credit, RunRecord, read_labelling_record, read_run
from .lexicon import JIEBA
from .recipe import Recipe, encoder_name

_PRIVATE_ARGUMENTS = ("dir", "token", "hub_", "resume", "deepspeed", "fsdp", "config")


def credit(use: str, title: str, author: str = "", terms: str = "", research_only: bool = False) -> Credit:
    return Credit(use=use, title=title, credit=author, terms=terms, research_only=research_only)


def source_credit(use: str, source: Source) -> Credit:
    return credit(use, source.title, source.credit, source.terms, source.research_only)


def inherited_credits(folder: Path, through: str) -> list[Credit]:
    record = read_run(folder)
    return [{**entry, "use": f"through {through}"} for entry in record["data"]] if record else []


def _credits(recipe: Recipe) -> list[Credit]:
    credits: list[Credit] = []
    for source in recipe.train:
        use = "training data, with model-labelled tags" if source.tag_with else "training data"
        credits += read_labelling_record(source.path).get("data", [source_credit(use, source)])
    credits += [source_credit("unlabelled text", source) for source in recipe.unlabelled]
    if (lexicon := recipe.vocabulary.lexicon) == JIEBA:
        credits.append(credit("lexicon", "jieba 0.42.1 dictionary (lexicon features)", "Sun Junyi", "MIT"))
    elif lexicon:
        credits.append(credit("lexicon", Path(lexicon).name))
    credits += [source_credit("lexicon", source) for source in recipe.word_lists]
    encoders = {"encoder": recipe.model.get("encoder"), "character vectors": encoder_name(recipe.vectors.characters)}
    for use, encoder in encoders.items():
        if encoder:
            credits.append(credit(use, _public_name(encoder), "its publisher", "see its model card"))
    if recipe.init_from:
        credits += inherited_credits(locate(recipe.init_from), _public_name(recipe.init_from))
    # One row for each corpus, listing its uses.
    uses: dict[str, dict[str, None]] = {}
    for entry in credits:
        uses.setdefault(entry["title"], {})[entry["use"]] = None
    return list({entry["title"]: entry | {"use": "; ".join(uses[entry["title"]])} for entry in credits}.values())


def _public_name(location: str) -> str:
    path = Path(encoder_name(location) or location)
    return path.name if path.expanduser().exists() else location


def _public_settings(recipe: Recipe) -> dict[str, Any]:
    def without_paths(settings: Mapping[str, Any]) -> dict[str, Any]:
        return {
            name: _public_name(value) if isinstance(value, str) else value
            for name, value in settings.items()
            if not any(part in name for part in _PRIVATE_ARGUMENTS)
        }

    sections = {name: getattr(recipe, name).model_dump() for name in ("vocabulary", "vectors", "data")}
    sections |= {"model": recipe.model, "trainer": recipe.trainer}
    return {name: without_paths(settings) for name, settings in sections.items()} | {
        "init_from": recipe.init_from and _public_name(recipe.init_from),
        **{
            name: [source.id for source in getattr(recipe, name)]
            for name in ("train", "dev", "unlabelled", "word_lists")
        },
    }


def _curve(log_history: Iterable[Mapping[str, Any]]) -> list[dict[str, float]]:
    return [
        {"epoch": round(entry["epoch"], 2)}
        | {name.removeprefix("eval_"): round(score, 2) for name, score in entry.items() if name.startswith("eval_")}
        for entry in log_history
        if "eval_f1" in entry
    ]


def make_record(recipe: Recipe, trainer: Any, loading_seconds: float, scores: list[dict[str, Any]]) -> RunRecord:
    device, history = trainer.args.device, trainer.state.log_history
    hardware = f"{processor_name()} ({platform.machine()}), {torch.get_num_threads()} thread(s)"
    config = trainer.model.config
    return {
        "name": recipe.name,
        "summary": recipe.summary,
        "notes": recipe.notes,
        "license": recipe.license,
        "model_type": config.model_type,
        "standards": getattr(config, "standards", recipe.standards),
        "pos_tags": getattr(config, "pos_tags", []),
        "parameters": trainer.model.num_parameters(),
        "recipe": _public_settings(recipe),
        "data": _credits(recipe),
        "training_characters": int(trainer.examples.lengths.sum()),
        "seed": trainer.args.seed,
        "hardware": torch.cuda.get_device_name(device) if device.type == "cuda" else hardware,
        "loading_cpu_seconds": round(loading_seconds, 1),
        "cpu_seconds": round(sum(entry.get("cpu_seconds", 0) for entry in history)),
        "curve": _curve(history),
        "scores": scores,
    }
