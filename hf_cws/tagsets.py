"""Universal POS tags for those of PKU, jieba, UD Chinese GSD and the Chinese Treebank.

One table serves them all, since the tags that two sets share mean the same. It follows the Chinese UD treebanks:
classifiers are nouns, aspect markers and the copula are auxiliaries, and localisers are adpositions.
"""

# Each row: PKU's and jieba's tags, then GSD's and the Treebank's.
_TAGS_BY_UPOS = {
    "ADJ": ("a Ag ag al b Bg bg bl z zg", "JJ VA"),
    "ADP": ("f p pba pbei", "BA IN LC P"),
    "ADV": ("ad d Dg df dg dl vd", "AD RB"),
    "AUX": ("ug uguo ul ule uz uzhe vshi vu", "AS BB LB MD SB VC"),
    "CCONJ": ("c cc", "CC"),
    "DET": ("", "DT"),
    "INTJ": ("e o", "IJ ON"),
    "NOUN": ("an j n na Ng ng nl q Qg qg qt qv s t Tg tg TIME vn vvn", "ADD M NN NNB NT"),
    "NUM": ("m Mg mg mq", "CD LS OD"),
    "PART": (
        "h k u ud ude1 ude2 ude3 udeng Ug uj usuo uv uzhi xc y Yg yg",
        "DEC DEG DER DEV ETC MSP PFA PFN SFA SFN SFV SP UH",
    ),
    "PRON": ("r Rg rg rr ry rz", "PN PRD PRP WP"),
    "PROPN": ("LOC nr nr1 nr2 nrf nrfg nrg nrj nrt ns nsf nt nw nz ORG PER", "NNP NR"),
    "PUNCT": ("ew w wd wf wj wky wkz wm wn wp ws wt wu ww wyy wyz", "\" '' ( ) , . ... / : `` EC HYPH PU"),
    "SCONJ": ("", "CS"),
    "SYM": ("", "EM URL"),
    "VERB": ("i l v vf Vg vg vi vl vq vx vyou", "VE VV"),
    "X": ("eng g nx x", "FW IC NOI XX"),
}
_UPOS = {tag: upos for upos, sets in _TAGS_BY_UPOS.items() for tag in (upos, *" ".join(sets).split())}


def to_upos(tag: str) -> str:
    """The universal tag for a PKU, jieba, GSD, Chinese Treebank or universal tag, and "X" for any other."""
    return _UPOS.get(tag, "X")
