"""The record of a training run, from which cards and the docs' tables are made.

It may be published, so it holds names and credits but no local path.
"""

import dataclasses
import platform
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import torch

from ..corpora.catalogue import Source
from ..hardware import processor_name
from ..locating import locate
from ..records import RECORD_FILE, read_labelling_record, read_record
from .recipe import Recipe, encoder_name

JIEBA_CREDIT = {"title": "jieba 0.42.1 dictionary (lexicon features)", "credit": "Sun Junyi", "terms": "MIT"}
_PRIVATE_ARGUMENTS = ("dir", "token", "hub_", "resume", "deepspeed", "fsdp", "config")


def credit(source: Source, use: str) -> dict[str, Any]:
    fields = ("title", "credit", "terms", "research_only")
    return {"use": use} | {name: getattr(source, name) for name in fields}


def inherited_credits(record: Mapping[str, Any], through: str) -> list[dict[str, Any]]:
    return [entry | {"use": f"through {through}"} for entry in record.get("data", [])]


def _credits(recipe: Recipe) -> list[dict[str, Any]]:
    credits = []
    for source in recipe.train:
        use = "training data, with model-labelled tags" if source.tag_with else "training data"
        credits += read_labelling_record(source.path).get("data", [credit(source, use)])
    credits += [credit(source, "unlabelled text") for source in recipe.unlabelled]
    if lexicon := recipe.vocabulary.lexicon:
        named = JIEBA_CREDIT if lexicon == "jieba" else {"title": Path(lexicon).name, "credit": "", "terms": ""}
        credits.append({"use": "lexicon", "research_only": False, **named})
    encoders = {"encoder": recipe.model.get("encoder"), "character vectors": encoder_name(recipe.vectors.characters)}
    for use, encoder in encoders.items():
        if encoder:
            named = {"title": _public_name(encoder), "credit": "its publisher", "terms": "see its model card"}
            credits.append({"use": use, "research_only": False, **named})
    if recipe.init_from:
        parent = read_record(locate(recipe.init_from) / RECORD_FILE)
        credits += inherited_credits(parent, _public_name(recipe.init_from))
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

    sections = {name: dataclasses.asdict(getattr(recipe, name)) for name in ("vocabulary", "vectors", "data")}
    sections |= {"model": recipe.model, "trainer": recipe.trainer}
    return {name: without_paths(settings) for name, settings in sections.items()} | {
        "init_from": recipe.init_from and _public_name(recipe.init_from),
        **{name: [source.id for source in getattr(recipe, name)] for name in ("train", "dev", "unlabelled")},
    }


def _curve(log_history: Iterable[Mapping[str, Any]]) -> list[dict[str, float]]:
    return [
        {"epoch": round(entry["epoch"], 2)}
        | {name.removeprefix("eval_"): round(score, 2) for name, score in entry.items() if name.startswith("eval_")}
        for entry in log_history
        if "eval_f1" in entry
    ]


def percentages(scores: Mapping[str, Any]) -> dict[str, float]:
    return {name: round(100 * score, 2) for name, score in scores.items() if isinstance(score, float)}


def make_record(recipe: Recipe, trainer: Any, loading_seconds: float, scores: list[dict[str, Any]]) -> dict[str, Any]:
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
