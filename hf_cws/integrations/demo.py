"""A Gradio page that shows words, tags and keywords. Copied as app.py, this file is a Hugging Face Space."""

import copy
import warnings
import zlib
from collections.abc import Sequence
from functools import cache
from html import escape

import gradio as gr

# Absolute, because a Space runs this file outside the package.
from hf_cws import Segmenter
from hf_cws.locating import DEFAULT_SEGMENTER, bundled_names
from hf_cws.models.text_dictionary_file import parse_user_words

MAX_LENGTH = 10_000  # Of each box. A browser is slow to lay out more words.
EXAMPLE = "昨天下午，杭州市图书馆举办了一场关于人工智能的讲座。王小明教授说，人工智能正在改变自然语言处理，详情见 https://example.org。"
_CSS = """
.chips { display: flex; flex-wrap: wrap; gap: 6px; }
.chips, .problem { margin-top: 8px; }
.chip { padding: 3px 8px; border-radius: 6px; text-align: center; background: hsl(var(--hue) 70% 55% / 0.2); }
.chip b { display: block; font-size: 1.25em; font-weight: 500; overflow-wrap: anywhere; }
.chip small { opacity: 0.7; }
.problem { color: var(--error-text-color); }
"""


@cache
def _segmenter(model: str, standard: str | None = None) -> Segmenter:
    return Segmenter.from_pretrained(model, standard=standard, threads=1)


def _chips(items: Sequence[tuple[str, str]], hue: int | None = None) -> str:
    """Each text above its note, coloured by the note unless a hue is given."""
    chips = (
        f'<span class="chip" style="--hue: {hue or zlib.crc32(note.encode()) % 360}">'
        f"<b>{escape(text)}</b><small>{escape(note)}</small></span>"
        for text, note in items
    )
    return f'<div class="chips" lang="zh">{"".join(chips)}</div>'


def _problem(message: object) -> str:
    return f'<p class="problem">{escape(str(message))}</p>'


def analyse(text: str, model: str, standard: str, user_words: str) -> tuple[str, str]:
    """The HTML of the words and of the keywords."""
    if max(len(text), len(user_words)) > MAX_LENGTH:
        return _problem(f"The demo takes at most {MAX_LENGTH:,} characters in each box."), ""
    try:
        segmenter = _segmenter(model, standard)
        with warnings.catch_warnings(record=True, action="always") as notes:
            words = parse_user_words(user_words.splitlines(), "User words")
        if words:
            segmenter = copy.copy(segmenter)  # One visitor's words are not another's.
            segmenter.load_user_words(words)
        tagged = segmenter.tag(text) if segmenter.pos_tags else [(word, "") for word in segmenter.cut(text)]
        keywords = [(phrase, f"{weight:.2f}") for phrase, weight in segmenter.keywords(text)]
    except ValueError as error:
        return _problem(error), ""
    return "".join(_problem(note.message) for note in notes) + _chips(tagged), _chips(keywords, hue=210)


def _standards(model: str) -> gr.Dropdown:
    return gr.Dropdown(_segmenter(model).standards, value=_segmenter(model).standard, label="Standard")


def build(models: Sequence[str]) -> gr.Blocks:
    """The page, on which visitors may choose among `models` and no others."""
    with gr.Blocks(title="hf_cws", analytics_enabled=False) as page:
        gr.Markdown("# hf_cws\nChinese words, part-of-speech tags and keywords.")
        with gr.Row():
            with gr.Column(scale=2):
                text = gr.Textbox(EXAMPLE, label="Text", lines=4)
                with gr.Row():
                    model = gr.Dropdown(list(models), value=models[0], label="Model")
                    standard = _standards(models[0])
                user_words = gr.Textbox(label="User words", info="One a line, with a tag if you like", lines=2)
            with gr.Column(scale=3):
                words = gr.HTML(label="Words and tags", elem_id="words", show_label=True, container=True, padding=True)
                keywords = gr.HTML(label="Keywords", elem_id="keywords", show_label=True, container=True, padding=True)
        inputs, outputs = [text, model, standard, user_words], [words, keywords]
        edits = [page.load, text.change, standard.input, user_words.change]
        gr.on(edits, analyse, inputs, outputs, trigger_mode="always_last", show_progress="hidden")
        model.change(_standards, model, standard).then(analyse, inputs, outputs, show_progress="hidden")
    return page


def serve(models: Sequence[str] = (), host: str | None = None, port: int | None = None) -> None:
    """Serve `models`, then the bundled ones, until interrupted. Without `host` and `port`, Gradio's settings apply."""
    for model in models:
        _segmenter(model)
    build(list(dict.fromkeys([*models, DEFAULT_SEGMENTER, *bundled_names()]))).launch(
        server_name=host,
        server_port=port,
        share=False,
        ssr_mode=False,
        run_history=False,
        enable_monitoring=False,
        max_file_size=1,  # The page takes no uploads.
        footer_links=[],
        theme=gr.themes.Default(font=["system-ui", "sans-serif"], font_mono=["monospace"]),
        css=_CSS,
    )


if __name__ == "__main__":
    serve()
