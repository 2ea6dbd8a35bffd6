"""The tables of results/benchmark.json: a block `benchmark-GROUP` for each of its groups."""

from functools import partial
from typing import Any

from report_results import Blocks, cell, result

from hf_cws.hub.cards import table


def benchmark_rows(group: str) -> list[dict[str, Any]]:
    return result("benchmark")["groups"].get(group, [])


def method() -> str:
    return "Measured on {hardware}, with {text}.".format(**result("benchmark"))


def group_tables(group: str) -> str:
    races = [
        [row["name"], cell(row["ours"], ".3g"), row["peer_name"], cell(row["peer"], ".3g"), cell(row.get("ratio"))]
        for row in benchmark_rows(group)
        if "ours" in row
    ]
    others = [
        [row["name"], f"{_rounded(row['value'])} {row['unit']}"] for row in benchmark_rows(group) if "value" in row
    ]
    parts = (
        (["Interface", "Million characters/s", "Peer", "Its speed", "Ratio"], races),
        (["Measure", "Value"], others),
    )
    return "\n\n".join(table(header, rows) for header, rows in parts if rows)


def _rounded(value: float) -> str:
    return format(value, ",.0f" if value >= 100 else ".3g")


BLOCKS: Blocks = {
    "benchmark-method": method,
    **{f"benchmark-{group}": partial(group_tables, group) for group in result("benchmark")["groups"]},
}
