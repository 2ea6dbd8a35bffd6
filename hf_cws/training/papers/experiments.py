"""Run the rows of the papers' tables, and keep a small result file for each."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ...records import write_record
from ...settings import check_options, read_yaml
from ..recipe import RECIPES, load_recipe


def tables() -> dict[str, dict[str, Any]]:
    return read_yaml(RECIPES / "experiments.yaml")


def reproduce(names: Iterable[str], data_dir: Path, runs: Path, results: Path, overrides: dict[str, Any]) -> None:
    """Run tables or single rows. Rows with a result file are skipped, and an interrupted one resumes."""
    from ..run import train

    groups = tables()
    groups |= {name: {name: row} for rows in tables().values() for name, row in rows.items()}
    check_options(names := list(names), groups, "table or row")
    for name, row in (item for group in names for item in groups[group].items()):
        if (results / f"{name}.json").exists():
            print(f"{name}: already done")
            continue
        recipe = load_recipe(row["recipe"], *row["overrides"], {"name": name}, overrides, data_dir=data_dir)
        if record := train(recipe, runs / name, resume=True):
            write_record(record, results / f"{name}.json")
