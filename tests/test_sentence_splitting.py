import pytest
from hypothesis import given
from hypothesis import strategies as st

from hf_cws.sentence_splitting import sentences


@pytest.mark.parametrize(
    "marked",
    [
        "下雨了。|你带伞了吗？|快走！|还有一句",
        "他说：“走吧。”|我们就走了。",
        "“她问：‘真的吗？！’”|没人回答。",
        "「好。」|「不好！」|（完。）|再见",
        '他说："走吧。"|她没动。|"为什么？"|他问。',
        "他喊“加油！”，大家都笑了。|到处是“加油！”的喊声。",
        "他说“好！”。|的确如此。",
        "《谁来了？》是一本书（真的！）吧。|对。",
        "圆周率约为3.14，版本是v1.2.3。|请看https://example.com/a?b=1!c和说明.txt。|好",
        "真的吗?|不是!|好",
        "我……我不知道……|“说吧……”|他等着。",
        "It rained.| Mr. Li met J. Smith, e.g. at home.| Why?| Nobody knows.",
        "1. 总则如下。|二．范围",
        "东西不错.|价格是3.5元.|下次再来.",
        "約翰．藍儂是歌手。|增长了３．５％。",
        "标题|\r\n\r\n\u3000第一段。| 第二句|\u2028末行",
        "太好了！！！～|真的。。。|嗯",
    ],
)
def test_sentences(marked):
    assert [sentence.text for sentence in sentences(marked.replace("|", ""))] == [*map(str.strip, marked.split("|"))]


@given(st.text('好的a1。！?.．…“”"《》（），～ \n\r\u3000', max_size=30))
def test_nothing_is_lost_and_offsets_hold(text):
    found = sentences(text)
    assert all(text[start:end] == sentence == sentence.strip() != "" for sentence, start, end in found)
    assert "".join("".join(sentence.text for sentence in found).split()) == "".join(text.split())


def test_only_text_is_split():
    assert sentences(" \n") == []
    with pytest.raises(TypeError, match="one str"):
        sentences(["好。"])
