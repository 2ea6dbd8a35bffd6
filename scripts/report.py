"""Write the cards, the pictures and the docs' tables from the result files.

A table goes between the lines `<!-- results: NAME -->` and `<!-- end -->`.
"""

import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from hf_cws.hub.cards import CARD_FILE, plot_curves, render_card, table, write_card
from hf_cws.locating import BUNDLED, bundled_names
from hf_cws.records import RECORD_FILE, read_record
from hf_cws.training.papers.experiments import tables

ROOT = Path(__file__).parent.parent
CARDS, PICTURES = ROOT / "model_cards", ROOT / "docs" / "pictures"
BLOCK = re.compile(r"(<!-- results: ([\w-]+) -->\n).*?(<!-- end -->)", re.DOTALL)
NOT_RUN = "not run yet"
# The least ratio that we aim for, by interface and peer.
TARGETS = {
    ("cut, sentences", "rjieba.cut"): 1,
    ("cut, documents of 5,000 characters", "rjieba.cut"): 1.5,
    ("tokenize, sentences", "rjieba.tokenize"): 1,
    ("cut_for_search, sentences", "rjieba.cut_for_search"): 1,
    ("tag, sentences", "jieba.posseg.lcut"): 7,
    ("cut_batch", "a loop of rjieba.cut"): 2,
    ("cut_arrow", "a loop of rjieba.cut"): 3,
    ("hf-cws segment, a file of 1 GB", "a loop of rjieba.cut"): 3,
    ("cut with a million user words", "cut without"): 0.5,
    ("pipeline, batches of 1", "the same with a free model"): 0.7,
    ("pipeline, batches of 32", "the same with a free model"): 0.7,
}


def result(name: str) -> dict[str, Any]:
    return read_record(ROOT / "results" / f"{name}.json")


def bundled(name: str) -> dict[str, Any]:
    return read_record(BUNDLED / name / RECORD_FILE)


def benchmark_rows(*groups: str) -> list[dict[str, Any]]:
    return [row for name, rows in result("benchmark")["groups"].items() if name in groups or not groups for row in rows]


def speeds() -> dict[str, float]:
    """Million characters a second, a sentence a call."""
    rows = benchmark_rows("one-core")
    cut, tag = (next(row for row in rows if row["name"] == f"{verb}, sentences") for verb in ("cut", "tag"))
    peers = {row["name"].partition(",")[0]: row["value"] for row in benchmark_rows("peers")}
    return {"dcn-small": cut["ours"], "tagger-small": tag["ours"], "rjieba": cut["peer"], **peers}


def headline() -> str:
    systems = result("comparison")["systems"]
    rows = [
        [name, *(f"{systems[name]['f1'][key]:.2f}" for key in ("pku-test", "lcmc-test", "zhuxian-pku")), f"{speed:.2f}"]
        for name, speed in speeds().items()
    ]
    return table(["System", "F1, PKU test", "F1, other genres", "F1, a novel", "Million characters/s"], rows)


def comparison() -> str:
    sets, systems = result("comparison").values()
    rows = [
        [about["title"], about["standard"], *(f"{system['f1'][key]:.2f}" for system in systems.values())]
        for key, about in sets.items()
    ]
    return table(["Set", "Standard", *(f"{name} {system['version']}" for name, system in systems.items())], rows)


def model_scores(name: str) -> str:
    columns = {"precision": "P", "recall": "R", "f1": "F1", "oov_recall": "OOV recall", "joint_f1": "Joint F1"}
    scores = bundled(name)["scores"]
    columns = {key: title for key, title in columns.items() if any(key in row for row in scores)}
    rows = [[row["title"], row["head"], *(f"{row[k]:.2f}" if k in row else "" for k in columns)] for row in scores]
    return table(["Set", "Head", *columns.values()], rows)


def engine() -> str:
    keys = ("engine", "pipeline", "without_rules", "agreement")
    rows = [[row["model"], row["set"], *(f"{row[key]:.2f}" for key in keys)] for row in result("engine")["rows"]]
    return table(["Model", "Set", "Segmenter", "Pipeline", "Torch, no text rules", "Agreement"], rows)


def pku_errors() -> str:
    costs = {name: run["costs"] for name, run in result("pku-errors").items()}
    kinds = next(iter(costs.values()))
    rows = [[kind, *(f"{run[kind]:.2f}" for run in costs.values())] for kind in kinds]
    return table(["Kind of error", *costs], rows)


def benchmark() -> str:
    races = [
        [
            row["name"],
            f"{row['ours']:.3g}",
            row["peer_name"],
            f"{row['peer']:.3g}",
            f"{row['ours'] / row['peer']:.2f}",
            TARGETS.get((row["name"], row["peer_name"]), ""),
        ]
        for row in benchmark_rows()
        if "ours" in row
    ]
    others = [[row["name"], f"{row['value']:.3g} {row['unit']}"] for row in benchmark_rows() if "value" in row]
    run = bundled("dcn-small")
    five_epochs = 5 * run["cpu_seconds"] / run["curve"][-1]["epoch"]
    share = f"{run['loading_cpu_seconds'] / five_epochs:.0%}"
    others.append(["Preparing dcn-small's data, as a share of five of its epochs", share])
    about = f"Measured on {result('benchmark')['hardware']}, with {result('benchmark')['text']}."
    header = ["Interface", "Million characters/s", "Peer", "Its speed", "Ratio", "Target"]
    return "\n\n".join([about, table(header, races), table(["Measure", "Value"], others)])


def experiment_rows(name: str) -> Iterator[tuple[str, dict[str, Any], dict[str, Any], dict[str, Any]]]:
    for row_name, row in tables()[name].items():
        record = result(row_name)
        for scores in record.get("scores", [{}]):
            yield row_name, row, record, scores


def experiment(name: str) -> str:
    is_joint = name.startswith("joint")
    columns = {"f1": "Word F1", "joint_f1": "Micro-F1", "joint_macro_f1": "Macro-F1"}
    if not is_joint:
        columns = {"precision": "P", "recall": "R", "f1": "F1"}
    rows = []
    for row_name, row, record, scores in experiment_rows(name):
        paper = row.get("paper", {})
        figure = paper.get(scores["id"], "") if scores else ", ".join(map(str, paper.values()))
        rows.append(
            [row_name, scores.get("title", NOT_RUN), *(f"{scores[k]:.2f}" if k in scores else "" for k in columns)]
        )
        rows[-1] += [*([] if is_joint else [figure]), record.get("cpu_seconds", "")]
    return table(["Row", "Test set", *columns.values(), *([] if is_joint else ["Paper's F1"]), "CPU seconds"], rows)


BLOCKS: dict[str, Callable[[], str]] = {
    "headline": headline,
    "comparison": comparison,
    "engine": engine,
    "pku-errors": pku_errors,
    "benchmark": benchmark,
    **{name: partial(model_scores, name) for name in bundled_names()},
    **{name: partial(experiment, name) for name in tables()},
}


def cards() -> Iterator[tuple[Path, dict[str, Any], dict[str, Any]]]:
    """Each card's path, record and options."""
    for name in bundled_names():
        model_id = f'hf_cws.checkpoint_path("{name}")'
        yield BUNDLED / name / CARD_FILE, bundled(name), {"model_id": model_id}
        yield CARDS / f"{name}.md", bundled(name), {"model_id": model_id, "curve_file": f"{name}.png"}
    for name, row in (item for rows in tables().values() for item in rows.items()):
        if row.get("card") and result(name):
            yield CARDS / f"{name}.md", result(name), {"model_id": f'"./runs/{name}"', "curve_file": f"{name}.png"}


def texts() -> dict[Path, str]:
    """What every generated text file should hold."""
    pages = {path: path.read_text(encoding="utf-8") for path in (ROOT / "README.md", *ROOT.glob("docs/*.md"))}
    filled = {path: BLOCK.sub(lambda m: f"{m[1]}{BLOCKS[m[2]]()}\n{m[3]}", text) for path, text in pages.items()}
    return filled | {path: render_card(record, **options) for path, record, options in cards()}


def plot_accuracy_against_speed() -> None:
    figure = Figure(figsize=(9, 3.4), layout="constrained")
    sets, systems = result("comparison").values()
    for axes, key in zip(figure.subplots(1, 2), ("pku-test", "lcmc-test"), strict=True):
        for name, speed in speeds().items():
            point = speed, systems[name]["f1"][key]
            axes.scatter(*point, color="tab:red" if name in bundled_names() else "tab:gray")
            axes.annotate(
                name,
                point,
                xytext=(0, 5 if name in bundled_names() else -12),
                textcoords="offset points",
                ha="center",
                fontsize=9,
            )
        axes.set(
            xscale="log", xlabel="Million characters a second, one core", ylabel="Word F1", title=sets[key]["title"]
        )
        axes.margins(0.14)
        axes.grid(alpha=0.3)
    figure.savefig(PICTURES / "accuracy-and-speed.png", dpi=100)


def plot_joint_comparison() -> None:
    rows = [(name, record, scores) for name, _, record, scores in experiment_rows("joint-comparison") if record]
    figure = Figure(figsize=(9, 1 + 0.3 * len(rows)), layout="constrained")
    accuracy, time = figure.subplots(1, 2, sharey=True)
    names = [name for name, _, _ in rows]
    accuracy.bar_label(
        accuracy.barh(names, [scores.get("joint_f1", scores["f1"]) for _, _, scores in rows]), fmt="%.1f"
    )
    time.bar_label(time.barh(names, [record["cpu_seconds"] for _, record, _ in rows], color="tab:gray"))
    accuracy.set(xlabel="Micro-F1", xlim=(0, 110))
    time.set(xlabel="Training time, CPU seconds", xmargin=0.15)
    accuracy.invert_yaxis()
    figure.savefig(PICTURES / "joint-comparison.png", dpi=100)


def plot_learning_curves() -> None:
    curves: dict[str, list[tuple[float, float]]] = {}
    for name in tables()["dcn-table-1"]:
        for point in result(name).get("curve", []):
            for dev_set in sorted(point.keys() - {"epoch", "f1"}):
                curves.setdefault(f"{name}, on {dev_set}", []).append((point["epoch"], point[dev_set]))
    plot_curves(curves, PICTURES / "dcn-learning-curves.png")


if __name__ == "__main__":
    PICTURES.mkdir(exist_ok=True)
    for card, card_record, card_options in cards():
        write_card(card_record, card.parent, card_file=card.name, **card_options)
    for page, content in texts().items():
        page.write_text(content, encoding="utf-8")
    plot_accuracy_against_speed()
    plot_joint_comparison()
    plot_learning_curves()
