"""Each format's lines as fragments: text, where it is printed, and how it joins what came before."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import Enum
from typing import Any

from baligh.arabic.letters import bare, normalise
from baligh.errors import BalighError
from baligh.sources.config import Source
from baligh.sources.tables import Row, find_column, is_blank, need_column


class Joint(Enum):
    PARAGRAPH = "a new paragraph"
    WRAP = "the same paragraph"
    SEAM = "a page break, which says nothing of the paragraph"


@dataclass(slots=True)
class Fragment:
    text: str
    joint: Joint
    source_line: int
    heading: int = 0
    volume: int | None = None
    page: int | None = None


TEXT_COLUMNS = ("text", "content", "page text", "page content", "body", "nass", "النص")
_PAGE_COLUMNS = ("page", "page number", "page num", "page no", "pg", "الصفحة")
_VOLUME_COLUMNS = ("volume", "volume number", "vol", "part", "juz", "الجزء")
_ORDER_COLUMNS = ("serial number", "page id", "id")
_BOOK_COLUMNS = ("book id", "book title", "book name", "book")

_HEADER_END = "#META#Header#End#"
_PAGE_END = re.compile(r"PageV(\d{1,4})P(\d{1,6})[AB]?|\((\d{1,2})/(\d{1,4})\)\s*$")
_PAGE_START = re.compile(r"\[ص\s*:?\s*(\d{1,5})\]")
_OPENITI_HEADING = re.compile(r"### *(\|+|\$+)?(EDITOR\||PARATEXT\|)? *(?:AUTO|CHECK)?")
_MARKDOWN_HEADING = re.compile(r"(#{1,6}) ")
_TITLE_SPAN = re.compile(r"\s*<span[^<>]{0,80}title")
_FOOTNOTE_RULE = re.compile(r"\s*¬?[_—─-]{5,}\s*$")
_FOOTNOTE = re.compile(r"\s*(?:[(\[]¬?\^?\d{1,3}[)\]]|\d{1,3}\s|=)")
EDITOR_HEADING = 9  # a level of its own, for what OpenITI's annotators mark as the editor's


def is_openiti(text: str) -> bool:
    return "######OpenITI#" in text[:200] or _HEADER_END in text[:50_000] or text.count("\n~~") > 3


def openiti_facts(text: str) -> dict[str, str]:
    header = text.partition(_HEADER_END)[0][:50_000]
    keys = {"title": "020.BookTITLE|bk|Book", "author": "010.AuthorNAME|auth|Auth"}
    found = {name: re.search(rf"#META# (?:{key})\s*::? *([ء-ي][^\n(\[]*)", header) for name, key in keys.items()}
    return {name: match[1].strip() for name, match in found.items() if match}


def _paged(fragments: Iterable[Fragment]) -> list[Fragment]:
    """Split fragments at page markers. `PageV01P020` and `(1/20)` close a page; `[ص: 20]` opens one."""
    done: list[Fragment] = []
    page_start, at_seam, opened = 0, False, None
    for fragment in fragments:
        rest: str | None = fragment.text
        while rest is not None:
            marker = _PAGE_END.search(rest) or ("[" in rest and _PAGE_START.search(rest))
            text, rest = (rest[: marker.start()], rest[marker.end() :]) if marker else (rest, None)
            if text.strip():
                joint = Joint.SEAM if at_seam and fragment.joint is Joint.PARAGRAPH else fragment.joint
                done.append(Fragment(text, joint, fragment.source_line, fragment.heading, None, opened))
                at_seam, fragment.joint = False, Joint.WRAP
            if not marker or rest is None:
                break
            numbers = [int(number) for number in marker.groups() if number]
            if len(numbers) == 1:
                opened = numbers[0]
            else:
                for earlier in done[page_start:] if numbers[1] else ():
                    earlier.volume, earlier.page = numbers
                page_start = len(done)
            at_seam = True
            if rest.lstrip().startswith("# "):
                rest, fragment.joint = rest.lstrip()[2:], Joint.PARAGRAPH
    return done


def _openiti_lines(text: str) -> Iterator[Fragment]:
    header, found, body = text.partition(_HEADER_END)
    first = header.count("\n") + 1 if found else 1
    heading = 0
    for number, line in enumerate((body if found else header).split("\n"), first):
        line = line.lstrip()
        if line.startswith("~~"):
            yield Fragment(line[2:], Joint.WRAP, number, heading)
        elif line.startswith(("#META#", "######")):
            continue
        elif mark := _OPENITI_HEADING.match(line):
            heading = EDITOR_HEADING if mark[2] else 4 if "$" in mark[0] else len(mark[1] or "|")
            yield Fragment(line[mark.end() :], Joint.PARAGRAPH, number, heading)
        elif line:
            heading = 0
            yield Fragment(line.removeprefix("#"), Joint.PARAGRAPH, number)


def from_openiti(text: str) -> list[Fragment]:
    return _paged(_openiti_lines(normalise(text)))


def _wrap_width(lines: list[str]) -> int | None:
    """The column at which the text was hard-wrapped, if it was."""
    lengths = sorted(len(bare(line)) for line in lines[:5000] if line.strip())
    width = lengths[len(lengths) * 97 // 100] if lengths else 0
    full = sum(length > width - 12 for length in lengths)
    return width if 50 <= width <= 135 and full > max(5, len(lengths) / 4) else None


def _page_lines(lines: Iterable[tuple[int, str]], width: int | None, whole_page: bool) -> Iterator[Fragment]:
    in_footnotes, joint = False, Joint.PARAGRAPH
    for number, line in lines:
        if "\f" in line:
            in_footnotes, joint = False, Joint.SEAM
        if _FOOTNOTE_RULE.match(line):
            in_footnotes, joint = True, Joint.SEAM
        elif not line.strip():
            joint = joint if joint is Joint.SEAM else Joint.PARAGRAPH
        elif not (in_footnotes and (whole_page or _FOOTNOTE.match(line))):
            mark = _MARKDOWN_HEADING.match(line)
            heading = len(mark[1]) if mark else int(bool(_TITLE_SPAN.match(line)))
            yield Fragment(line[mark.end() :] if mark else line, joint, number, heading)
            in_footnotes = False
            joint = Joint.SEAM if width and len(bare(line)) > width - 20 else Joint.PARAGRAPH


def from_plain_text(text: str) -> list[Fragment]:
    lines = normalise(text.replace("\t", "   ")).split("\n")
    return _paged(_page_lines(enumerate(lines, 1), _wrap_width(lines), whole_page=False))


def _number(value: Any) -> int | None:
    digits = re.search(r"\d{1,6}", re.sub(r"(?<=\d)[,. \u00a0\u202f'](?=\d{3}\b)", "", str(value)))
    return int(digits[0]) if digits else None


def from_page_rows(rows: Iterable[Row], source: Source, where: object) -> list[Fragment]:
    pages = [
        (number, row)
        for number, row in enumerate(rows, 1)
        if not is_blank(row)
        and all(str(row[need_column(row, [key], where)]).strip() == str(value) for key, value in source.where.items())
    ]
    if not pages:
        raise BalighError(f"{where} has no rows for this book. Check the file, and `where` in the book's config.")
    columns = list(dict.fromkeys(column for _, row in pages for column in row))

    def column(given: str | None, usual: tuple[str, ...]) -> str:
        return need_column(columns, [given], where) if given else find_column(columns, usual) or ""

    text = need_column(columns, [source.text_column] if source.text_column else TEXT_COLUMNS, where)
    volume, page = column(source.volume_column, _VOLUME_COLUMNS), column(source.page_column, _PAGE_COLUMNS)
    order, book = column(None, _ORDER_COLUMNS), column(None, _BOOK_COLUMNS)
    if len({str(row[book]).strip().lower() for _, row in pages if row.get(book)}) > 1:
        raise BalighError(f"{where} holds several books (column `{book}`). Choose one with `where` in a config.")
    numbers = {row_number: [_number(row.get(key)) for key in (volume, page, order)] for row_number, row in pages}
    unpaged = [row_number for row_number, row in pages if row.get(text) and numbers[row_number][1] is None]
    if page and 0 < len(unpaged) < len(pages) and not order:
        raise BalighError(f"{where}, row {unpaged[0]}, has no page number, so its place is unknown. Give it one.")
    # Page numbers that repeat or are missing cannot order the pages; a serial number, or else the file, does.
    is_ordered_by_page = not unpaged and len({tuple(key[:2]) for key in numbers.values()}) > 0.9 * len(pages)
    pages.sort(key=lambda item: [key or 0 for key in numbers[item[0]][0 if is_ordered_by_page else 2 :]])
    fragments: list[Fragment] = []
    for row_number, row in pages:
        content = row.get(text) or ""
        if not isinstance(content, str):
            raise BalighError(f"{where}, row {row_number}: `{text}` is not text. Name the right `text_column`.")
        lines = re.split(r"\r\n?|\n|<br ?/?>|</p>", normalise(content))
        for index, fragment in enumerate(_page_lines(((row_number, line) for line in lines), None, whole_page=True)):
            fragment.volume, fragment.page = numbers[row_number][:2]
            fragment.joint = fragment.joint if index else Joint.SEAM
            fragments.append(fragment)
    return fragments
