"""Giving a verse a line of its own where an edition runs it into the prose. The scanner must agree."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from baligh.arabic.letters import MARKED_WORD, WORD, bare, letter_count
from baligh.arabic.prosody.network import spell
from baligh.arabic.prosody.scores import bayt_scores
from baligh.arabic.verse import HEMISTICH_GAP, MAX_LINE, has_gap
from baligh.sources.paragraph import GAP, VERSE_FOLLOWS, Paragraph

_EDGE = f" .…{GAP}{VERSE_FOLLOWS}"
_WRAPPED = re.compile(rf"[{_EDGE}]*(?:\( ?\[([^()\[\]]*)\] ?\)|\(([^()]*)\)|\[([^\[\]]*)\]|\*([^*]+)\*)[{_EDGE}،]*")
_DOTS = re.compile(r"\.{2,}|…+")
_OPENS = re.compile(r"[(:\[]|[.؟!] ")
_CLOSES = re.compile(r"[)\]]|[.؟!،](?= |$)")
_NO_VERSE = re.compile(r"[A-Za-z\d{}]|\. |^[^(]*\)|\([^)]*$")
_FEWEST, _MOST = 9, 38  # letters in a hemistich
# The least score at which a bayt is believed: in brackets, between marks of punctuation, and with no mark at its end.
_BRACKETED, _PUNCTUATED, _UNMARKED = -30.0, -15.0, -12.5


class _Bayt(NamedTuple):
    paragraph: int
    start: int
    end: int
    first: str
    second: str
    least_fit: float


def unwrapped(paragraph: Paragraph) -> Paragraph:
    """Without the brackets in which some editions print a verse: (a ... b); (a ... ) or * a * for a hemistich."""
    wrapped = _WRAPPED.fullmatch(paragraph.text) if len(paragraph.text) <= MAX_LINE else None
    if not wrapped or not (wrapped[4] or has_gap(wrapped[wrapped.lastindex or 0])):
        return paragraph
    inside = wrapped[wrapped.lastindex or 0]
    start = wrapped.start(wrapped.lastindex or 0)
    end = start + len(inside.rstrip(_EDGE))
    return replace(paragraph.part(end - len(inside.strip(_EDGE)), end), is_verse=True)


def _is_plainly_a_bayt(paragraph: Paragraph) -> bool:
    text, bayt = paragraph.text, paragraph.bayt()
    if bayt and paragraph.is_verse:
        return True
    if not bayt or "(" in text or ")" in text or ": " in text:
        return False
    shorter, longer = sorted(map(letter_count, bayt))
    return longer < 1.5 * shorter


def _after_meter_tags(paragraph: Paragraph) -> Iterator[Paragraph]:
    """قال [من الرجز] ... a ... b ... c ...: after the tag, dots part the hemistichs and close the last."""
    text, done = paragraph.text, 0
    for tag in re.finditer(rf"(?:{VERSE_FOLLOWS}[ .]*|^)(?:\.\.|…)[ .]*", text):
        if tag.start() < done:
            continue
        yield paragraph.part(done, tag.start() + 1 if tag.start() else 0)
        done, pending = tag.end(), None
        while done < len(text):
            dots = _DOTS.search(text, done, done + MAX_LINE)
            end = dots.start() if dots else len(text)
            size = letter_count(text[done:end]) if end - done < MAX_LINE else 0
            is_prose = VERSE_FOLLOWS in text[done:end] or not (dots or pending is not None or done == tag.end())
            if is_prose or not 6 < size <= 2 * _MOST:
                break
            if pending is None and size <= _MOST - 4:
                pending = done
            elif pending is None or size <= _MOST:
                yield replace(paragraph.part(done if pending is None else pending, end), is_verse=True)
                pending = None
            else:
                break
            done = dots.end() if dots else end
        if pending is not None:
            yield replace(paragraph.part(pending, len(text[:done].rstrip(_EDGE))), is_verse=True)
    yield paragraph.part(done)


def _candidates(index: int, text: str) -> Iterator[_Bayt]:
    gaps = [gap.span() for gap in HEMISTICH_GAP.finditer(text)]
    for (_, after_last), (left, right), (before_next, _) in zip(
        [(0, 0), *gaps], gaps, [*gaps[1:], (len(text), 0)], strict=False
    ):
        earliest, latest = max(after_last, left - MAX_LINE // 2), min(before_next, right + MAX_LINE // 2)
        starts = [after_last, *(mark.end() for mark in _OPENS.finditer(text, earliest, left))]
        ends = [before_next, *(mark.start() for mark in _CLOSES.finditer(text, right, latest))]
        for start in (s for s in starts if s >= earliest and _FEWEST <= letter_count(text[s:left]) <= _MOST):
            size, first = letter_count(text[start:left]), text[start:left]
            may_run_on = not start and size > 15 and ":" not in first
            words = (word.end() for word in MARKED_WORD.finditer(text, right, latest)) if may_run_on else ()
            for end, least in {**dict.fromkeys(words, _UNMARKED), **dict.fromkeys(ends, _PUNCTUATED)}.items():
                second = text[right:end] if end <= latest else ""
                is_bracketed = text[start - 1 : start] == "(" and text[end : end + 1] == ")"
                if is_bracketed and not WORD.search(second) and size > 15:
                    yield _Bayt(index, start, start + len(first.rstrip()), first, "", _PUNCTUATED)
                elif abs(letter_count(second) - size) <= 8 and not _NO_VERSE.search(first + second):
                    yield _Bayt(index, start, end, first, second, _BRACKETED if is_bracketed else least)


def _cut(paragraph: Paragraph, bayts: list[tuple[float, _Bayt]]) -> Iterator[Paragraph]:
    """The best reading of each gap wins, and of two that overlap, the earlier."""
    text, done = paragraph.text, 0
    best: dict[int, _Bayt] = {bayt.start + len(bayt.first): bayt for _, bayt in sorted(bayts)}
    for _, bayt in sorted(best.items()):
        if bayt.start >= done:
            yield paragraph.part(done, done + len(text[done : bayt.start].rstrip(" ([")))
            yield replace(paragraph.part(bayt.start, bayt.end), is_verse=True)
            done = bayt.end
            while done < len(text) and text[done] in f"{_EDGE})]،":
                done += 1
    yield paragraph.part(done)


def _lines(paragraph: Paragraph, parts: Iterator[Paragraph]) -> list[Paragraph]:
    lines = [part for part in parts if WORD.search(part.text)] or [paragraph]
    return [lines[0], *(replace(line, numbered=False) for line in lines[1:])]


def with_verses_apart(paragraphs: list[Paragraph]) -> list[Paragraph]:
    tagged: list[Paragraph] = []
    is_announced = False
    for paragraph in paragraphs:
        has_tag = VERSE_FOLLOWS in paragraph.text or (is_announced and paragraph.text[0] in ".…")
        lines = _lines(paragraph, _after_meter_tags(paragraph)) if has_tag and not paragraph.heading else [paragraph]
        lines[0].is_verse |= is_announced
        tagged += lines
        is_announced = has_tag and lines[-1].text.rstrip(" .").endswith(VERSE_FOLLOWS)
    candidates = [
        bayt
        for index, each in enumerate(tagged)
        if not each.heading and has_gap(each.text) and not _is_plainly_a_bayt(each)
        for bayt in _candidates(index, each.text)
    ]
    fits = bayt_scores([(spell(bare(bayt.first)), spell(bare(bayt.second))) for bayt in candidates]).max(1)
    believed: dict[int, list[tuple[float, _Bayt]]] = {}
    for bayt, fit in zip(candidates, fits.tolist(), strict=True):
        if fit > bayt.least_fit:
            believed.setdefault(bayt.paragraph, []).append((fit - bayt.least_fit, bayt))
    return [
        line
        for index, each in enumerate(tagged)
        for line in (_lines(each, _cut(each, believed[index])) if index in believed else [each])
    ]
