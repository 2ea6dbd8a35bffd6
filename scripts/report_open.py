"""The table of docs/open-model.md."""

from report_results import Blocks, bundled, cell, result

from hf_cws.hub.cards import table

DEV_SETS = {"pd-dev": "People's Daily, whole names", "lcmc-dev": "LCMC religion", "zhuxian-pku": "Zhuxian"}


def cantonese_cost() -> str:
    runs = {"dcn-open": bundled("dcn-open"), "Without Cantonese": result("dcn-open-without-cantonese")}
    kept = {name: max(record["curve"], key=lambda epoch: epoch["f1"]) for name, record in runs.items()}
    rows = [[title, *(cell(epoch[key]) for epoch in kept.values())] for key, title in DEV_SETS.items()]
    return table(["Dev set", *kept], rows)


BLOCKS: Blocks = {"cantonese-cost": cantonese_cost}
