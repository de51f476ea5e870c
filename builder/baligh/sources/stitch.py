"""Fragments joined into one text, without the edition's apparatus."""

import re
from dataclasses import dataclass, field

from baligh.arabic.letters import MARKS, WORD, bare
from baligh.arabic.prosody.meters import METERS
from baligh.arabic.verse import MAX_LINE, SEPARATOR, halves
from baligh.sources.book import Book, Line, Place
from baligh.sources.config import BookConfig
from baligh.sources.fragments import Fragment, Joint

_GAP = "\0"
_HAS_APPARATUS = re.compile(r"[\d\[<@$¬&¹²³\x00-\x08\x0e-\x1f]")
_MARKUP = re.compile(r"ms\d+|</?[A-Za-z][^<>]{0,200}>|@[A-Z]+@?\d*|&nbsp;|[$¬\x00-\x08\x0e-\x1f]")
# An editor's references: a folio (121 ب/), a sūra and verse ([البقرة: 24]), a citation's meter ([الطويل]).
_REFERENCE = re.compile(
    r"/?\d{1,3} ?[أابآ] ?/|\[[^\[\]\d]{1,25}[:،/] ?\d[\d،, -]{0,15}\]|\[\d{1,3} ?/? ?[أاب]\]"
    rf"|(?<=:) ?\[(?:من )?(?:مجزوء )?(?:{'|'.join(METERS)})\] ?:?"
)
_FOOTNOTE_NUMBER = re.compile(
    rf""" ?[(\[]\^?\d{{1,3}}[)\]]|(?<=[ء-ي{MARKS}"»}}])\d{{1,2}}(?!\d)|(?<=[ء-ي][.،:؟])\d{{1,2}}(?!\d)|[¹²³]+"""
)
_VERSE_NUMBER = re.compile(r"(?:\d{1,3} ?[أاب]?/? )?[(\[]?\d{1,4} ?[-–.)\]] ?")
_POEM_NUMBER = re.compile(r"[(\[]? ?\d{1,4} ?[)\]]?")
_LINE_NUMBER_ONLY = re.compile(r"\d{1,4} ?[-–]")
_PROSE_MARK = re.compile(r"[.،:؛]|^[وف]?(?:يقول|أي|يعني|يريد|قوله|قال)\b")


@dataclass(slots=True)
class _Paragraph:
    heading: int
    numbered: bool
    parts: list[tuple[str, Fragment]] = field(default_factory=list)

    def short_text(self) -> str | None:
        return " ".join(text for text, _ in self.parts) if len(self.parts) < 4 else None


def _clean(text: str) -> str:
    if _HAS_APPARATUS.search(text):
        text = _MARKUP.sub("", text).strip()
        number = _VERSE_NUMBER.match(text)
        kept = len(text) if _POEM_NUMBER.fullmatch(text) else number.end() if number else 0
        text = text[:kept] + _FOOTNOTE_NUMBER.sub("", _REFERENCE.sub(_GAP, text[kept:]))
    return text.strip()


def _stands_alone(paragraph: _Paragraph) -> bool:
    """Whether it is shaped like a verse: a bayt, or a short line with no mark of prose."""
    text = paragraph.short_text()
    if text is None or len(text) > MAX_LINE:
        return False
    text = bare(text)
    return bool(halves(text)) or (8 < len(text) < 72 and not _PROSE_MARK.search(text.rstrip(".")))


def _continues(before: _Paragraph, after: _Paragraph, is_last_line: bool) -> bool:
    """Whether a page broke in mid-sentence, as opposed to at a heading, a verse or a full stop."""
    ending = before.parts[-1][0].rstrip(_GAP + " ")[-1:]
    if before.heading or after.heading or after.numbered or ending in ".؟!" or _stands_alone(before):
        return False
    if halves(after.short_text() or ""):
        return False
    return not (_stands_alone(after) and (ending == ":" or is_last_line))


def _paragraphs(fragments: list[Fragment]) -> list[_Paragraph]:
    printed: list[_Paragraph] = []
    numbered = False
    for fragment in fragments:
        text = _clean(fragment.text)
        if fragment.joint is Joint.WRAP and printed:
            printed[-1].parts += [(text, fragment)] if text else []
        elif _LINE_NUMBER_ONLY.fullmatch(text):
            numbered = True
        elif _POEM_NUMBER.fullmatch(text):
            printed.append(_Paragraph(fragment.heading or 3, False, [(text, fragment)]))
        elif text.startswith("...") and printed and printed[-1].heading and printed[-1].numbered:
            # Automatic tagging took a poem's first hemistich for a heading.
            printed[-1].heading = 0
            printed[-1].parts.append((text, fragment))
        elif WORD.search(text) or fragment.heading:
            if (number := _VERSE_NUMBER.match(text)) and text[number.end() :]:
                text, numbered = text[number.end() :], True
            printed.append(_Paragraph(fragment.heading, numbered, [(text or "*", fragment)]))
            numbered = False
    joined: list[_Paragraph] = []
    for paragraph in printed:
        ends_bare = not paragraph.parts[-1][0].endswith(".")
        at_seam = joined and paragraph.parts[0][1].joint is Joint.SEAM
        if at_seam and _continues(joined[-1], paragraph, ends_bare and joined[-1].parts[-1][0].endswith("قال")):
            joined[-1].parts += paragraph.parts
        else:
            joined.append(paragraph)
    return joined


def stitch(config: BookConfig, fragments: list[Fragment]) -> Book:
    texts, lines, place_starts, places, gaps = [], [], [], [], []
    offset = 0
    for paragraph in _paragraphs(fragments):
        parts = paragraph.parts
        if not paragraph.heading and (bayt := halves(paragraph.short_text() or "")):
            parts = [(SEPARATOR.join(bayt), parts[0][1])]
        start, pieces = offset, []
        for text, fragment in parts:
            place_starts.append(offset)
            places.append(Place(fragment.source_line, fragment.volume, fragment.page))
            for index, piece in enumerate(text.split(_GAP)):
                if index:
                    gaps.append(offset)
                if piece := " ".join(piece.split()).lstrip(MARKS + " "):
                    pieces.append(piece)
                    offset += len(bare(piece)) + 1
        if pieces:
            texts.append(" ".join(pieces))
            lines.append(Line(start, offset - 1, paragraph.heading, paragraph.numbered))
    return Book(config, "\n".join(texts), lines, place_starts, places, gaps)
