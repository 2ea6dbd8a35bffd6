"""The tables and pictures of docs/papers.md."""

from functools import partial
from typing import Any

from matplotlib.figure import Figure
from report_results import PICTURES, Blocks, cell, result

from hf_cws.hub.cards import plot_curves, table
from hf_cws.training.papers.experiments import tables

_DCN_COLUMNS = {"precision": "P", "recall": "R", "f1": "F1", "paper": "Paper's F1"}
_JOINT_COLUMNS = {"f1": "Word F1", "joint_f1": "Micro-F1", "joint_macro_f1": "Macro-F1"}
_OWN_COLUMNS = {"dcn-vectors": {"dev": "Dev F1", "f1": "F1", "oov_recall": "OOV recall"}, "dcn-schedules": {"f1": "F1"}}


def scored_rows(name: str) -> list[dict[str, Any]]:
    """For each finished run of a table and each of its test sets: the run's record, with that set's scores."""
    rows = []
    for run, plan in tables()[name].items():
        record = result(run)
        for scores in record.get("scores", []):
            dev = max(point["f1"] for point in record["curve"])
            rows.append(record | scores | {"dev": dev, "paper": plan.get("paper", {}).get(scores["id"])})
    return rows


def _machine(row: dict[str, Any]) -> str:
    return f"{row['hardware']}, in {'bfloat16' if row['recipe']['trainer'].get('bf16') else 'float32'}"


def experiment(name: str) -> str:
    columns = _OWN_COLUMNS.get(name) or (_JOINT_COLUMNS if name.startswith("joint") else _DCN_COLUMNS)
    scored = scored_rows(name)
    rows = [
        [
            row["name"],
            row["title"],
            *(cell(row.get(key), ".1f" if key == "paper" else ".2f") for key in columns),
            row["cpu_seconds"],
        ]
        for row in scored
    ]
    machines = " or ".join(sorted(set(map(_machine, scored))))
    return f"{table(['Row', 'Test set', *columns.values(), 'CPU seconds'], rows)}\n\nTrained on {machines}."


def pku_errors() -> str:
    costs = {name: run["costs"] for name, run in result("pku-errors").items()}
    rows = [[kind, *(cell(run[kind]) for run in costs.values())] for kind in next(iter(costs.values()))]
    return table(["Kind of error", *costs], rows)


def plot_joint_comparison() -> None:
    rows = scored_rows("joint-comparison")
    figure = Figure(figsize=(9, 1 + 0.3 * len(rows)), layout="constrained")
    accuracy, time = figure.subplots(1, 2, sharey=True)
    names = [row["name"] for row in rows]
    accuracy.bar_label(accuracy.barh(names, [row.get("joint_f1", row["f1"]) for row in rows]), fmt="%.1f")
    time.bar_label(time.barh(names, [row["cpu_seconds"] for row in rows], color="tab:gray"))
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


BLOCKS: Blocks = {
    "pku-errors": pku_errors,
    **{name: partial(experiment, name) for name in tables() if scored_rows(name)},
}
