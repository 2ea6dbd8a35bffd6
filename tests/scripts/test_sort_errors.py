import runpy
from itertools import pairwise

import pytest
from helpers import ROOT
from hypothesis import given
from hypothesis import strategies as st

from hf_cws.corpora import Sentence

SCRIPT = runpy.run_path(str(ROOT / "scripts" / "sort_errors.py"))
COMMON = {"更", "是", "千", "年", "村", "官", "提出", "1月"}
LISTS = SCRIPT["WordLists"](
    official=COMMON | {"千年", "是非"}, stand_in=COMMON | {"更是", "是非"}, trained=COMMON | {"更是"}
)
TEXT = "天地玄黄宇宙洪荒"
CUTS = st.sets(st.integers(1, len(TEXT) - 1)).map(lambda cuts: cuts | {0, len(TEXT)})


@given(CUTS, CUTS)
def test_stretches_keep_every_word_and_end_at_each_shared_boundary(ours, theirs):
    predicted, gold = ([TEXT[start:end] for start, end in pairwise(sorted(cuts))] for cuts in (ours, theirs))
    pairs = list(SCRIPT["stretches"](predicted, gold))
    assert [word for words, _ in pairs for word in words] == predicted
    assert [word for _, words in pairs for word in words] == gold
    assert all("".join(left) == "".join(right) for left, right in pairs)
    assert len(pairs) == len(ours & theirs) - 1


@pytest.mark.parametrize(
    ("predicted", "gold", "kind"),
    [
        ("更是", "更 是", "ANNOTATION"),
        ("千 年", "千年", "ANNOTATION"),
        ("是 非", "是非", "HELD_OUT"),
        ("村 官", "村官", "NEW_WORD"),
        ("村官", "村 官", "KNOWN_WORDS"),
        ("１ 月", "１月", "KNOWN_WORDS"),
    ],
)
def test_an_error_costs_only_its_own_kind(predicted, gold, kind):
    ours, theirs = ([Sentence.from_words(["提出", *words.split()])] for words in (predicted, gold))
    result = SCRIPT["sort_errors"](ours, theirs, LISTS)
    assert result["f1"] == 40
    assert {name: cost for name, cost in result["costs"].items() if cost} == {SCRIPT[kind]: 60}
