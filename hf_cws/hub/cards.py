"""Model cards, made from the record of a training run."""

import hashlib
import json
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml
from huggingface_hub import EvalResult, ModelCardData, RepoCard

from ..models.checkpoint_format import DCN_TYPE, JOINT_TYPE
from ..records import Credit
from .terms import CARD_FILE, LICENCE_FILE, RESEARCH_ONLY, WARNING, is_research_only

Record = Mapping[str, Any]

CURVE_FILE = "learning_curve.png"
_TEMPLATE = Path(__file__).with_name("card_template.md")
_TASK = "token-classification"
_EXAMPLES = ("我们在研究生命的起源。", "南京市长江大桥今天通车。")
_METRICS = {
    "f1": "Word F1",
    "oov_recall": "OOV recall",
    "crossing_rate": "Crossing errors, % of words",
    "joint_f1": "Joint F1",
    "joint_macro_f1": "Joint macro-F1",
}
_RESEARCH_LICENCE = {"license": "other", "license_name": RESEARCH_ONLY, "license_link": LICENCE_FILE}
_DATASET_ID = re.compile(r"(?:[\w-]+/)?[\w.-]+", re.ASCII)
_MODEL_ID_LINE = re.compile(r"^model_id = .*$", re.MULTILINE)
_MARKUP = re.compile(r"[\\`*_\[\]<>|#&!~$@]|:(?=//)|(?<=www)\.")
_DESCRIPTIONS = {
    DCN_TYPE: "A DCN Chinese word segmenter (Xie and Hu){}, trained with hf_cws.",
    JOINT_TYPE: "A joint Chinese word segmenter and POS tagger, trained with hf_cws.",
}


def escape(text: object) -> str:
    """Keep text as text in Markdown, on one line."""
    return _MARKUP.sub(r"\\\g<0>", " ".join(str(text).split()))


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [" | ".join(map(escape, row)) for row in (header, *rows)]
    lines.insert(1, " | ".join("---" for _ in header))
    return "\n".join(f"| {line} |" for line in lines)


def bare_record(name: str, config: Mapping[str, Any], credits: Sequence[Credit]) -> Record:
    """All that is known of a checkpoint that was not trained from a recipe."""
    known = {key: config.get(key, []) for key in ("model_type", "standards", "pos_tags")}
    return {"name": name, "summary": "", "notes": [], "data": credits, "scores": [], "curve": [], **known}


def _dataset_id(name: str) -> str:
    """The Hub wants an id even for a data set that it does not hold."""
    if _DATASET_ID.fullmatch(name := name.removeprefix("hf:")):
        return name
    # Chinese file names would otherwise share one id, and their scores be merged.
    digest = [] if name.isascii() else [hashlib.sha256(name.encode(errors="replace")).hexdigest()[:8]]
    return "-".join(re.findall(r"\w+", name, re.ASCII) + digest) or "unnamed"


def _licence_id(name: str) -> str:
    """The Hub spells "CC BY-SA 4.0" as cc-by-sa-4.0."""
    return "-".join(name.lower().split())


def card_for_hub(text: str, repository: str, credits: Sequence[Credit]) -> RepoCard:
    """A folder's card as it is published. It may be the Trainer's, an earlier version's, or edited by hand."""
    try:
        card = RepoCard(_MODEL_ID_LINE.sub(lambda _: f"model_id = {json.dumps(repository)}", text, count=1))
        for model in card.data.get("model-index") or []:
            for dataset in (result["dataset"] for result in model["results"] if "dataset" in result):
                dataset["type"] = _dataset_id(dataset["type"])
    except (yaml.YAMLError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise ValueError(
            f"The metadata at the top of {CARD_FILE} is malformed: {' '.join(str(error).split())}"
        ) from None
    if isinstance(licence := card.data.get("license") or "unknown", str):
        card.data["license"] = licence = _licence_id(licence)
    # A licence that the user chose stands: they may hold rights to the data that others do not.
    is_marked = (licence, card.data.get("license_name")) == ("other", RESEARCH_ONLY)
    if is_marked or (licence == "unknown" and is_research_only(credits)):
        for key, value in _RESEARCH_LICENCE.items():
            card.data[key] = value
        if WARNING not in card.text:
            card.text = f"\n**{WARNING}**\n{card.text}"
    elif licence == "other" and not card.data.get("license_link"):
        card.data["license_name"], card.data["license_link"] = card.data.get("license_name") or "custom", LICENCE_FILE
    return card


def _metadata(record: Record) -> ModelCardData:
    results = [
        EvalResult(_TASK, _dataset_id(row["id"]), row["title"], metric, row[metric], metric_name=name)
        for row in record["scores"]
        for metric, name in _METRICS.items()
        if metric in row
    ]
    licence: dict[str, Any] = {"license": _licence_id(record.get("license", "unknown"))}
    return ModelCardData(
        language="zh",
        library_name="transformers",
        pipeline_tag=_TASK,
        tags=["chinese-word-segmentation", *(["part-of-speech"] if record["pos_tags"] else [])],
        model_name=record["name"],
        eval_results=results or None,
        widget=[{"text": text} for text in _EXAMPLES],
        inference={"parameters": {"aggregation_strategy": "simple"}},
        **_RESEARCH_LICENCE if is_research_only(record["data"]) else licence,
    )


def _results(record: Record) -> str:
    metrics = [metric for metric in _METRICS if any(metric in row for row in record["scores"])]
    rows = [
        [row["title"], row["standard"], row["head"], *(f"{row[m]:.2f}" if m in row else "" for m in metrics)]
        for row in record["scores"]
    ]
    return table(["Test set", "Its standard", "Head used", *(_METRICS[metric] for metric in metrics)], rows)


def render_card(record: Record, *, model_id: str | None = None, curve_file: str = CURVE_FILE) -> str:
    """`model_id` is the Python expression that the usage example loads; by default, the model's name."""
    data = [[e["title"], e["use"], e["credit"] or "not stated", e["terms"] or "not stated"] for e in record["data"]]
    card = RepoCard.from_template(
        _metadata(record),
        str(_TEMPLATE),
        record=record,
        escape=escape,
        description=_DESCRIPTIONS.get(record["model_type"], "").format(" with POS tags" if record["pos_tags"] else ""),
        warning=is_research_only(record["data"]) and WARNING,
        model_id=model_id or json.dumps(record["name"]),
        results=_results(record),
        data=table(["Data", "Use", "Credit", "Terms"], data),
        curve_file=curve_file,
    )
    return f"{card}\n"


def plot_curves(curves: Mapping[str, Sequence[tuple[float, float]]], path: Path) -> None:
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator

    figure = Figure(figsize=(6, 3.6), layout="constrained")
    axes = figure.subplots()
    lines = [axes.plot(*zip(*points, strict=True), marker="o", markersize=3)[0] for points in curves.values()]
    # The default font has no Chinese, and reads a dollar sign as the start of a formula.
    names = [name.replace("$", r"\$") if name.isascii() else f"dev set {n}" for n, name in enumerate(curves, 1)]
    axes.legend(lines, names, fontsize=8)
    axes.set(xlabel="Epoch", ylabel="Dev F1")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.grid(alpha=0.3)
    figure.savefig(path, dpi=100)


def write_card(
    record: Record,
    folder: Path,
    *,
    model_id: str | None = None,
    card_file: str = CARD_FILE,
    curve_file: str = CURVE_FILE,
) -> None:
    if points := record["curve"]:
        names = [name for name in points[0] if name not in ("epoch", "f1")]
        plot_curves({name: [(point["epoch"], point[name]) for point in points] for name in names}, folder / curve_file)
    (folder / card_file).write_text(render_card(record, model_id=model_id, curve_file=curve_file), encoding="utf-8")
