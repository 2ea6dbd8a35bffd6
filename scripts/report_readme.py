"""The examples, table and picture of both READMEs. A block whose name ends in `-zh` is in Chinese."""

from functools import partial
from typing import Any

from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox
from report_results import Blocks, cell, result
from report_speed import benchmark_rows

from hf_cws import Segmenter
from hf_cws.hub.cards import table
from hf_cws.locating import DEFAULT_SEGMENTER, bundled_names

EXAMPLES = ("李雨桐和王子涵去了图书馆", "两个人才能抬动它", "他用GPT-4写了一篇论文", "我們在台北車站搭捷運去看電影")
# Each set's title in English and in Chinese.
SETS = {
    "pku-test": ("News (PKU test)", "新闻（PKU 测试集）"),
    "lcmc-test": ("Unseen genres", "未见过的体裁"),
    "zhuxian-whole-names": ("A novel", "小说"),
}
ENGLISH, CHINESE = range(2)
_HEADERS = (("System", "Speed of cut", "Speed of tag"), ("系统", "分词速度", "词性标注速度"))
_SIDES = [(0, 1), (0, -1), (-1, 0), (1, 0), (-1, 1), (1, 1), (-1, -1), (1, -1)]
_LABEL_GAP, _DOT_SIZE = 5, 12  # In points, and in pixels.


def side_by_side() -> str:
    import jieba

    cuts = Segmenter.from_pretrained().cut, jieba.lcut
    return table(["hf_cws", "jieba"], [[" / ".join(cut(text)) for cut in cuts] for text in EXAMPLES])


def speeds(verb: str) -> dict[str, float]:
    """Each system's million characters a second, a sentence a call."""
    ours: dict[str, float] = {}
    peers: dict[str, float] = {}
    prefix = f"{verb}, sentences"
    for row in benchmark_rows("one-core") + benchmark_rows("peers"):
        model = DEFAULT_SEGMENTER if row["name"] == prefix else row["name"].removeprefix(f"{prefix}, ")
        if model in bundled_names():  # Of several races, the first counts: it is the one with all the text.
            ours.setdefault(model, row["ours"])
            peers.setdefault(row["peer_name"].partition(".")[0], row["peer"])
    return ours | peers


def word_scores() -> dict[str, dict[str, float]]:
    """Each system's F1 by set, ours first."""
    systems = result("comparison")["systems"]
    order = sorted(systems, key=lambda name: (name not in bundled_names(), name != DEFAULT_SEGMENTER))
    return {name: systems[name]["f1"] for name in order}


def headline(language: int) -> str:
    system, *speed_titles = _HEADERS[language]
    by_verb = speeds("cut"), speeds("tag")
    rows = [
        [name, *(cell(scores.get(key), ".1f") for key in SETS), *(cell(each.get(name)) for each in by_verb)]
        for name, scores in word_scores().items()
    ]
    return table([system, *(titles[language] for titles in SETS.values()), *speed_titles], rows)


def _place_label(axes: Axes, name: str, point: tuple[float, float], taken: list[Bbox]) -> Bbox:
    """Write the name on the first side of its dot where it stays in the frame and covers nothing that is taken."""

    def write(side: tuple[int, int]) -> Any:
        across, up = ("center", "left", "right")[side[0]], ("center", "bottom", "top")[side[1]]
        offset = side[0] * _LABEL_GAP, side[1] * _LABEL_GAP
        return axes.annotate(name, point, xytext=offset, textcoords="offset points", size=9, ha=across, va=up)

    def clashes(side: tuple[int, int]) -> int:
        box = (label := write(side)).get_window_extent()
        label.remove()
        return box.count_overlaps(taken) + 2 - axes.bbox.count_contains([box.min, box.max])

    return write(min(_SIDES, key=clashes)).get_window_extent()


def accuracy_against_speed() -> Figure:
    figure = Figure(figsize=(11, 3.8), dpi=100, layout="constrained")
    FigureCanvasAgg(figure)
    scores, speed = word_scores(), speeds("cut")
    panels = {
        axes: {name: (speed[name], f1[key]) for name, f1 in scores.items() if name in speed and key in f1}
        for axes, key in zip(figure.subplots(1, len(SETS), sharey=True), SETS, strict=True)
    }
    for (axes, points), titles in zip(panels.items(), SETS.values(), strict=True):
        for name, point in points.items():
            axes.scatter(*point, s=28, color="tab:red" if name in bundled_names() else "tab:gray", zorder=2)
        axes.set(xscale="log", title=titles[ENGLISH], xmargin=0.2, ymargin=0.12)
        axes.xaxis.set_major_formatter("{x:g}")
        axes.grid(alpha=0.3)
    figure.axes[0].set_ylabel("Word F1")
    figure.supxlabel("Million characters a second, on one core", size=10)
    figure.draw_without_rendering()
    figure.set_layout_engine("none")  # Labels are placed by pixel, so the panels must not move again.
    for axes, points in panels.items():
        corners = axes.transData.transform(list(points.values())) - _DOT_SIZE / 2
        taken = [Bbox.from_bounds(x, y, _DOT_SIZE, _DOT_SIZE) for x, y in corners]
        for name, point in points.items():
            taken.append(_place_label(axes, name, point, taken))
    return figure


BLOCKS: Blocks = {
    "side-by-side": side_by_side,
    "headline": partial(headline, ENGLISH),
    "headline-zh": partial(headline, CHINESE),
}
