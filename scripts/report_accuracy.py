"""The tables of docs/accuracy.md."""

from functools import partial

from report_results import Blocks, bundled, cell, result

from hf_cws.hub.cards import table
from hf_cws.locating import bundled_names


def comparison(measure: str, spec: str) -> str:
    sets, systems = (result("comparison")[key] for key in ("sets", "systems"))
    rows = [
        [
            about["title"],
            about["standard"],
            *(cell(system.get(measure, {}).get(key), spec) for system in systems.values()),
        ]
        for key, about in sets.items()
    ]
    return table(["Set", "Standard", *(f"{name} {system['version']}" for name, system in systems.items())], rows)


def model_scores(name: str) -> str:
    columns = {"precision": "P", "recall": "R", "f1": "F1", "oov_recall": "OOV recall", "joint_f1": "Joint F1"}
    scores = bundled(name)["scores"]
    columns = {key: title for key, title in columns.items() if any(key in row for row in scores)}
    rows = [[row["title"], row["head"], *(cell(row.get(key)) for key in columns)] for row in scores]
    return table(["Set", "Head", *columns.values()], rows)


def engine() -> str:
    keys = ("engine", "pipeline", "without_rules", "agreement")
    rows = [[row["model"], row["set"], *(cell(row[key]) for key in keys)] for row in result("engine")["rows"]]
    return table(["Model", "Set", "Segmenter", "Pipeline", "Torch, no text rules", "Agreement"], rows)


BLOCKS: Blocks = {
    "comparison": partial(comparison, "f1", ".2f"),
    "crossing": partial(comparison, "crossing", ".1f"),
    "engine": engine,
    **{name: partial(model_scores, name) for name in bundled_names()},
}
