"""Footnotes that a typist set in the text, in brackets, at the place of their marks."""

import re
from collections import defaultdict
from collections.abc import Iterator

from baligh.arabic.letters import cue, plain
from baligh.sources.document import FOOTNOTE, Document
from baligh.sources.paragraph import GAP, Paragraph

# How an editor writes: "in the original", "in one copy", "a miscopying", or the name of a later dictionary.
_EDITOR_SAYS = cue(
    r"\b[وف]?(?:في (?:الأصل|الأصول|أصول|المطبوع\w*|المخطوط\w*|نسخة|بعض النسخ|اللسان|القاموس|الصحاح|التاج|ديوانه)|كذا في"
    r"|انظر(?! كيف| إلى)|حفظي|المحفوظ|تحريف|ساقط من|سقط من|زيادة من|لعل الصواب|البيت ل\w+|عجز بيت|ضبطه)\b"
)
_QUOTES_GOD = cue(r"(?:تعالى|عز وجل|قوله)\W*$")
_BRACKET = re.compile(r"[()]")
_SHORTEST = 12  # characters, below which brackets say nothing of the book
_MOST_PARAGRAPHS = 8
Point = tuple[int, int]  # a paragraph, and an offset in it


def _outermost(paragraphs: list[Paragraph]) -> Iterator[tuple[Point, Point]]:
    pairs: list[tuple[Point, Point]] = []
    opened: list[Point] = []
    for index, paragraph in enumerate(paragraphs):
        if paragraph.heading:
            opened = []
        if "(" not in paragraph.text and ")" not in paragraph.text:
            continue
        opened = [point for point in opened[-9:] if index - point[0] < _MOST_PARAGRAPHS]
        for mark in _BRACKET.finditer(paragraph.text):
            if mark[0] == "(":
                opened.append((index, mark.start()))
            elif opened:
                start = opened.pop()
                while pairs and pairs[-1][0] > start:
                    pairs.pop()
                pairs.append((start, (index, mark.end())))
    return iter(pairs)


def _spans(paragraphs: list[Paragraph], start: Point, end: Point) -> list[tuple[int, int, int]]:
    return [
        (index, start[1] if index == start[0] else 0, end[1] if index == end[0] else len(paragraphs[index].text))
        for index in range(start[0], end[0] + 1)
    ]


def without_inline_notes(document: Document, paragraphs: list[Paragraph]) -> list[Paragraph]:
    """Where many of a book's brackets hold an editor's words, so do the rest. Elsewhere they must open with them."""
    brackets = [_spans(paragraphs, *pair) for pair in _outermost(paragraphs)]
    texts = [plain(" ".join(paragraphs[at].text[start:end] for at, start, end in spans)) for spans in brackets]
    long = [text for text in texts if len(text) > _SHORTEST]
    all_are_notes = sum(bool(_EDITOR_SAYS.search(text)) for text in long) > 5 + len(long) / 8
    edits = defaultdict(list)
    for spans, text in zip(brackets, texts, strict=True):
        at, start, _ = spans[0]
        is_signed = len(spans) == 1 and len(text) > 2 * _SHORTEST and "..." not in text and _EDITOR_SAYS.match(text, 1)
        if not (is_signed or all_are_notes) or paragraphs[at].heading:
            continue
        if not _QUOTES_GOD.search(plain(paragraphs[at].text[max(0, start - 30) : start])):
            for at, start, end in spans:
                document.set_aside(
                    FOOTNOTE, paragraphs[at].fragment_at(start).source_line, paragraphs[at].text[start:end]
                )
                edits[at].append((start, end, GAP))
    return [each.edited(edits[at]) if at in edits else each for at, each in enumerate(paragraphs)]
