"""The demo, in a real browser."""

import re
import runpy
import shutil
from types import SimpleNamespace

import pytest
from helpers import ROOT
from playwright.sync_api import expect

import hf_cws
from hf_cws.cli import main
from hf_cws.integrations import demo

script = SimpleNamespace(**runpy.run_path(str(ROOT / "scripts" / "picture_demo.py")))
MARKUP = '<img src=x onerror="window.ran=1"><b>加粗</b>${window.ran=2}{{value}}**星号**[链接](x)&amp;$$公式$$'


def choose(page, label, option):
    page.get_by_label(label, exact=True).click()
    page.get_by_role("option", name=option, exact=True).click()


@pytest.mark.skipif(not script.BROWSER, reason="needs Chromium")
def test_the_page_as_a_space_runs_it(segmenter, tagger, tmp_path):
    text = "王小明在图书馆研究自然语言处理，自然语言处理很有意思"
    with script.served(shutil.copy(demo.__file__, tmp_path / "app.py")) as address, script.opened(address) as opened:
        page, outside = opened
        words, tags, keywords = map(page.locator, ("#words .chip b", "#words .chip small", "#keywords .chip b"))
        assert address.startswith("http://127.0.0.1:")

        page.get_by_label("Text", exact=True).fill(text)
        expect(words).to_have_text(segmenter.cut(text))
        expect(keywords).to_have_text([phrase for phrase, _ in segmenter.keywords(text)])
        others = (hf_cws.Segmenter.from_pretrained(standard=standard) for standard in segmenter.standards)
        other = next(each for each in others if each.cut(text) != segmenter.cut(text))
        choose(page, "Standard", other.standard)
        expect(words).to_have_text(other.cut(text))

        choose(page, "Model", "tagger-small")
        expect(page.get_by_label("Standard", exact=True)).to_have_value(tagger.standard)
        expect(tags).to_have_text([tag for _, tag in tagger.tag(text)])
        page.get_by_label("User words").fill("自然语言处理 nz")
        expect(page.locator("#words .chip", has_text=re.compile("^自然语言处理nz$"))).to_have_count(2)

        page.get_by_label("Text", exact=True).fill(MARKUP)
        expect(words).to_have_text(tagger.cut(MARKUP))
        # Cut into words, markup is harmless anyway. As one word, it must still be text.
        page.get_by_label("User words").fill("\n".join(pieces := ["<i>斜体</i>", "${window.ran=3}", "{{value}}"]))
        page.get_by_label("Text", exact=True).fill(" ".join(pieces))
        expect(words).to_have_text(pieces)
        assert page.locator(".chip img, .chip a, .chip i").count() == 0
        assert page.evaluate("window.ran") is None
        assert outside == []


def test_a_visitors_words_are_their_own_and_bad_input_is_explained():
    def words(text, standard=None, user_words=""):
        return demo.analyse(text, "dcn-small", standard, user_words)[0]

    assert "<b>自然语言处理</b>" in words("研究自然语言处理", user_words="自然语言处理")
    assert "<b>自然语言处理</b>" not in words("研究自然语言处理")
    assert "at most 10,000" in words("好" * 10_001)
    assert "&lt;script&gt;" in words("好", standard="<script>")


def test_the_command_stays_on_loopback_and_sends_nothing(monkeypatch, capsys):
    launches = []
    monkeypatch.setenv("GRADIO_SERVER_NAME", "0.0.0.0")
    monkeypatch.setattr(demo.gr.Blocks, "launch", lambda page, **options: launches.append((page, options)))
    assert [main(["demo", *arguments]) for arguments in ([], ["no-such-model"], ["--port", "70000"])] == [0, 1, 1]
    ((page, options),) = launches
    assert (options["server_name"], options["share"], page.analytics_enabled) == ("127.0.0.1", False, False)
    assert len(capsys.readouterr().err.splitlines()) == 2
