"""The examples run, and what is generated is up to date."""

import os
import re
import shutil
import sys
from importlib import import_module
from itertools import combinations

import pytest
from helpers import ROOT, run_python
from huggingface_hub import ModelCard

import hf_cws
from hf_cws.hub.cards import render_card
from hf_cws.locating import bundled_names
from hf_cws.records import read_record

CARDS = sorted(ROOT.glob("model_cards/*.md"))
MANUAL = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
READMES = [ROOT / "README.md", ROOT / "README.zh.md"]
PAGES = [*MANUAL, *CARDS]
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
    # These start processes, which a busy test process should not do, or change the jieba layer's global tokenizer.
    if any(name in code for name in ("pyspark", "num_proc", "hf_cws.jieba")):
        run_python("-c", code, env=os.environ | {"PYSPARK_PYTHON": sys.executable, "SPARK_LOCAL_IP": "127.0.0.1"})
    else:
        exec(code, {})


@pytest.fixture
def script(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "scripts")
    return import_module


@pytest.mark.parametrize("page", MANUAL, ids=lambda page: page.name)
def test_generated_blocks_are_up_to_date(page, script):
    assert page.read_text(encoding="utf-8") == script("report").filled(page), "run scripts/report.py"


def test_cards_are_up_to_date(script):
    for path, text in script("report").card_texts().items():
        assert path.read_text(encoding="utf-8") == text, f"run scripts/report.py to renew {path.name}"


def test_the_reference_has_every_public_name_with_a_docstring(script):
    api = script("report_api")
    entries = [entry for lines in api.PUBLIC.values() for line in lines for entry in api.entries(line)]
    names = {name for name, _ in entries}
    assert {f"hf_cws.{name}" for name in hf_cws.__all__} <= names
    assert {name for name in dir(hf_cws.Segmenter) if not name.startswith("_")} <= names
    assert [name for name, item in entries if not item.__doc__] == []


def test_the_pictures_labels_do_not_collide(script):
    for axes in script("report_readme").accuracy_against_speed().axes:
        labels = [(text.get_text(), text.get_window_extent()) for text in axes.texts]
        assert len(labels) > 2
        assert [(a, b) for (a, box), (b, other) in combinations(labels, 2) if box.overlaps(other)] == []


def test_both_readmes_have_the_same_code_and_links():
    def essentials(page):
        text = page.read_text(encoding="utf-8")
        code = [re.sub(r"\s*#.*", "", block) for block in re.findall(r"```.*?```", text, re.DOTALL)]
        blocks = re.findall(r"<!-- results: ([\w-]+?)(?:-zh)? -->", text)
        return code, blocks, set(re.findall(r"\]\((?!README)(.*?)\)", text))

    assert essentials(READMES[0]) == essentials(READMES[1])


def test_the_readme_leads_to_every_page_and_model():
    text = READMES[0].read_text(encoding="utf-8")
    wanted = [f"(docs/{page.name})" for page in ROOT.glob("docs/*.md")] + [f"`{name}`" for name in bundled_names()]
    assert [each for each in wanted if each not in text] == []


def test_the_changelog_starts_with_this_version():
    versions = re.findall(r"^## ([\d.]+)$", (ROOT / "CHANGELOG.md").read_text(encoding="utf-8"), re.MULTILINE)
    assert versions[0] == hf_cws.__version__


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]+))?\)", page.read_text(encoding="utf-8")):
        target = page.parent / (path or page.name)
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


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
    is_open = path.stem in ("dcn-open", "tagger-gsd")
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
