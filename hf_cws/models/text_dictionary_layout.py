"""Learn from a dictionary's first lines what no single line can say: its separator, header and order of columns."""

import csv
import re
from dataclasses import dataclass, field
from itertools import zip_longest

from .text_dictionary_fields import HAN, TAG, as_count, is_attribute, is_reading, most

SEPARATORS = "\t;|,，；"  # The comma comes late, since it also occurs inside cells.
_WORD_NAMES = """中文 中文名 中文名称 中文名稱 zh chinese
word term token keyword phrase entry vocab vocabulary entity text name 词 詞 词语 詞語 词汇 詞彙
词条 詞條 单词 單詞 词组 詞組 新词 新詞 关键词 關鍵詞 关键字 關鍵字 术语 術語 实体 實體 名称 名稱 简称 簡稱
品名 姓名"""
_COUNT_NAMES = """count freq frequency weight df tf
词频 詞頻 频率 頻率 频次 頻次 频数 頻數 次数 次數 权重 權重 数量 數量"""
_TAG_NAMES = """tag pos postag flag nature upos xpos partofspeech label type category class
词性 詞性 词类 詞類 标签 標籤 类别 類別 类型 類型 分类 分類"""
_OTHER_NAMES = """id no index code pinyin reading note comment en english
序号 序號 编号 編號 编码 編碼 代码 代碼 拼音 注音 备注 備註 说明 說明 释义 釋義 解释 解釋 英文"""
_NAMES = [names.split() for names in (_WORD_NAMES, _COUNT_NAMES, _TAG_NAMES, _OTHER_NAMES)]
_MOST_TITLE_LINES = 4
_FEWEST_ROWS_TO_REPEAT = 5
_ENDS_IN_A_COUNT = re.compile(r"\S\s+\d+(?:\s+[a-z]+)?\s*$")
_THOUSANDS = re.compile(r"(?<!\S)\d{1,3}(?:,\d{3})+(?!\S)")
_SLASH_AND_TAG = re.compile(rf"[^/]*?[^\0-~][^/]*+/{TAG.pattern}")


@dataclass
class Layout:
    separator: str | None = None
    header_lines: int = 0
    word_column: int = 0
    # The columns of the count and the tag, where a header names them. Otherwise each cell is known by its looks.
    named_columns: tuple[int | None, int | None] | None = None
    has_readings: bool = False
    has_slash_tags: bool = False
    chinese_tags: set[str] = field(default_factory=set)

    @property
    def could_be_jiebas(self) -> bool:
        return not (self.header_lines or self.word_column or self.has_readings) and self.separator in (None, "\t")

    def plain_line(self) -> re.Pattern[str] | None:
        """Word, count and tag on the lines, nearly all of most files, that need none of the slower rules."""
        if self.word_column or self.named_columns not in (None, (1, 2), (1, None)):
            return None
        gap = "[ \t]++" if self.separator in (None, "\t") else f"[{self.separator}]++"
        return re.compile(rf"([^\W_]++)(?:{gap}([1-9][0-9]*+))?(?:{gap}([a-z]++))?")


def unquoted(cell: str) -> str:
    cell = cell.strip().strip("\u200b\ufeff")
    return cell[1:-1].replace('""', '"').strip() if len(cell) > 1 and cell[0] + cell[-1] in ('""', "''") else cell


def split_cells(line: str, separator: str | None) -> list[str]:
    if separator in (None, "\t") or '"' not in line:
        return [*map(unquoted, line.split(separator))]
    return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True))]


def _name(cell: str) -> str:
    return re.sub(r"[(（].*|[\W_]", "", cell.lower()).removesuffix("s" * (cell.lower() not in ("pos", "class")))


def _column(header: list[str], names: list[str]) -> int | None:
    """A Chinese name may have a modifier before it, as in 药品名称."""
    cells = [(_name(cell), cell.lower(), cell[-2:] * (not cell.isascii())) for cell in header]
    return next((index for name in names for index, spellings in enumerate(cells) if name in spellings), None)


def _is_named(cell: str) -> bool:
    return any(_column([cell], names) is not None for names in _NAMES)


def _separates(line: str, separator: str, is_table: bool) -> bool:
    """Whether the mark stands between cells, and is no part of a word such as "1,000" or "Hello, world"."""
    if separator not in line or len(cells := split_cells(_THOUSANDS.sub("0", line), separator)) < 2:
        return False
    if separator == "\t" or any(is_attribute(cell) or _is_named(cell) for cell in cells):
        return True
    return separator.isascii() and (is_table or bool(HAN.search(line) and not _ENDS_IN_A_COUNT.search(line)))


def _looks_like_header(cells: list[str], below: list[list[str]], separator: str | None, is_table: bool) -> bool:
    filled = [cell for cell in cells if cell]
    if any(map(is_attribute, filled)):
        return is_table and filled == [*map(str, range(len(filled)))]  # pandas numbers columns that have no names.
    if len(filled) == 1:  # In a plain list, 关键词 is a word like any other.
        return (is_table or (len(cells) > 1 and not cells[0])) and _column(filled, _NAMES[0]) is not None
    if separator is None:
        return False
    # Names that we do not know still stand out above a column of numbers.
    return (separator != "\t" or any(map(_is_named, filled))) and any(
        name and not any(map(str.isdigit, name)) and all(as_count(cell) is not None for cell in column)
        for name, column in zip(cells, zip_longest(*below, fillvalue=""), strict=False)
    )


def _header_lines(rows: list[list[str]], separator: str | None, is_table: bool) -> int:
    """How many lines the header takes, with the titles above it."""
    top = rows[: _MOST_TITLE_LINES + 1 if separator else 1]
    for index, cells in enumerate(top):
        if any(map(is_attribute, filter(None, cells))):
            break
        names = [*filter(_is_named, cells)]  # One that recurs below is a class, as in "数据类型,术语".
        if len(names) > 1 and not any(names[-1] in row and row != cells for row in rows[index + 1 :]):
            return index + 1
    # With fewer known names to go by, it is the first line that is no title.
    index = next((index for index, cells in enumerate(top) if sum(map(bool, cells)) > 1), 0)
    found = (at for at in (0, index) if rows and _looks_like_header(rows[at], rows[at + 1 :], separator, is_table))
    return next(found, -1) + 1


def _word_column(rows: list[list[str]], separator: str | None) -> int:
    """The first column of Chinese. Between spaces, only numbers, tags or readings may come before it."""
    columns = list(zip_longest(*rows, fillvalue=""))
    chinese = [index for index, cells in enumerate(columns) if most(map(HAN.search, cells), rows)]
    # Words differ from row to row, and classes do not.
    varied = [index for index in chinese if most(set(columns[index]), rows)]
    if separator and varied and len(rows) >= _FEWEST_ROWS_TO_REPEAT:
        return varied[0]
    index = next(iter(chinese), 0)
    if not index:
        return 0
    is_sure = separator is not None or len(rows) > 1  # Alone, "360 安全卫士" is a word.
    for cells in columns[:index]:
        readings = (is_reading(word, cell, even_bare=is_sure) for word, cell in zip(columns[index], cells, strict=True))
        if not (is_sure and all(map(is_attribute, cells))) and not most(readings, rows):
            return 0
    return index


def _reading(cells: list[str], word_column: int, separator: str | None) -> str | None:
    word, others = "".join(cells[word_column : word_column + 1]), cells[:word_column] + cells[word_column + 1 :]
    if separator is None:
        others.append(" ".join(others[: len(word)]))
    return next((cell for cell in others if is_reading(word, cell, even_bare=True)), None)


def find_layout(lines: list[str], is_table: bool) -> Layout:
    """`lines` has no blanks or comments. `is_table` says that the file is named as a spreadsheet's."""
    uses = {mark: sum(_separates(line, mark, is_table) for line in lines) for mark in SEPARATORS}
    commonest = max(uses, key=uses.__getitem__)
    layout = Layout(separator := commonest if 2 * uses[commonest] > len(lines) else None)
    rows = [split_cells(line, separator) for line in lines]
    layout.header_lines = _header_lines(rows, separator, is_table)
    header, rows = rows[layout.header_lines - 1] if layout.header_lines else [], rows[layout.header_lines :]
    if len(header) == 1:
        layout.separator = separator or ","  # A spreadsheet of one column, whose cells are whole words.
    word, count, tag = (_column(header, names) for names in _NAMES[:3])
    layout.word_column = _word_column(rows, separator) if word is None else word
    if (count, tag) != (None, None) or (header and all(map(_is_named, filter(None, header)))):
        layout.named_columns = count, tag
    # A reading differs from word to word, and a tag that is spelt in pinyin does not.
    layout.has_readings = most({_reading(cells, layout.word_column, separator) for cells in rows}, rows)
    words = ["".join(cells[layout.word_column : layout.word_column + 1]) for cells in rows]
    layout.has_slash_tags = len(rows) > 1 and most(map(_SLASH_AND_TAG.fullmatch, words), rows)
    layout.chinese_tags = {
        cells[-1] for cells in rows if len(cells) > 1 and HAN.match(cells[0][-1:]) and HAN.match(cells[-1])
    }
    return layout
