"""The examples run, and what is generated is up to date."""

import os
import re
import runpy
import shutil
import sys

import pytest
from helpers import ROOT, run_python
from huggingface_hub import ModelCard

import hf_cws
from hf_cws.hub.cards import render_card
from hf_cws.records import read_record

CARDS = sorted(ROOT.glob("model_cards/*.md"))
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *CARDS]
EXAMPLES = {
    f"{page.stem}-{number}": code
    for page in PAGES
    for number, code in enumerate(re.findall(r"```python\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL))
}


@pytest.mark.parametrize("example", EXAMPLES)
def test_example_runs(example, tmp_path, monkeypatch):
    code = EXAMPLES[example]
    monkeypatch.chdir(tmp_path)
    if run := re.search(r'model_id = "(./runs/.*)"', code):  # Paper-size weights are not in the repository.
        shutil.copytree(hf_cws.checkpoint_path("tagger-small" if ".tag(" in code else "dcn-small"), run[1])
    if "pyspark" in code and not shutil.which("java"):
        pytest.skip("Spark needs Java")
    if "pyspark" in code or "num_proc" in code:  # These start processes, which a busy test process should not do.
        run_python("-c", code, env=os.environ | {"PYSPARK_PYTHON": sys.executable, "SPARK_LOCAL_IP": "127.0.0.1"})
    else:
        exec(code, {})


def test_generated_text_is_up_to_date():
    for path, text in runpy.run_path(str(ROOT / "scripts" / "report.py"))["texts"]().items():
        assert path.read_text(encoding="utf-8") == text, f"run scripts/report.py to renew {path.name}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\(([^)#:]+)[)#]", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_ci_runs_the_readmes_test_command():
    command = re.search(r".*-m pytest", (ROOT / "README.md").read_text(encoding="utf-8"))[0]
    assert command in (ROOT / ".ci" / "run").read_text()


@pytest.mark.parametrize("model", ["tagger-small", "tagger-gsd"])
def test_every_tag_is_explained(model):
    tags = hf_cws.Segmenter.from_pretrained(model).pos_tags
    page = (ROOT / "docs" / "tagger.md").read_text(encoding="utf-8")
    assert [tag for tag in tags if f"`{tag}`" not in page and f"` {tag} `" not in page] == []


@pytest.mark.parametrize("path", CARDS, ids=lambda path: path.stem)
def test_card_metadata(path):
    card = ModelCard(path.read_text(encoding="utf-8"))
    data = card.data.to_dict()
    is_open = path.stem == "tagger-gsd"
    assert (data["language"], data["pipeline_tag"]) == ("zh", "token-classification")
    assert data["license"] == ("cc-by-sa-4.0" if is_open else "other")
    assert data["model-index"][0]["name"] == path.stem
    assert data["inference"] == {"parameters": {"aggregation_strategy": "simple"}}
    assert data["widget"]
    assert ("research-only corpora" in card.text) != is_open


def test_users_text_stays_text_in_a_card():
    hostile = 'a"\n---\n```\n<script>|[x](y) {{ z }}'
    record = read_record(ROOT / "hf_cws" / "checkpoints" / "dcn-small" / "results.json") | {"name": hostile}
    record["data"][0]["title"] = record["scores"][0]["title"] = hostile
    card = ModelCard(render_card(record))
    assert card.data.model_name == hostile
    before, code, after = re.split(r"^```.*$", card.text, flags=re.MULTILINE)
    assert not re.search(r"(?<!\\)(<script|\[x)", before + after)
    names = {}
    exec(re.search(r"model_id = .*", code)[0], names)
    assert names["model_id"] == hostile
