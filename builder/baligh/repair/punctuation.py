"""Rules for punctuation: quotation marks paired as « and », stray brackets dropped, spaces set right."""

import re
from collections.abc import Iterator

from baligh.arabic.letters import codes_of
from baligh.repair.edits import Edit
from baligh.sources.book import Book
from baligh.sources.signs import Offsets, matches_at, offsets_of

_QUOTE_SIGN = re.compile('["“”«»]')
_QUOTE = re.compile(f" ?{_QUOTE_SIGN.pattern} ?")
_JOINS_ON = re.compile(r"(?:^|\W)[وفبلك]$|^$|[(\[]$")
_BRACKET = re.compile(r"[()\[\]{}]")
_PARTNER = {")": "(", "]": "[", "}": "{"}
# A stop with a space before it, or one with none after it, or a Latin comma.
_SPACING = re.compile(r"(?P<spaced>(?<= )(?:[،؛:؟!,](?!\S)|\.(?![.\w])))|[،؛:](?=[ء-ي])|,")
_STOP = re.compile("[،؛:؟!,.]")
_STRAY_COST = 100  # a quotation is taken to be about this long before a stray mark is the likelier story
_LONGEST_BRACKET = 3000


def _pairs(text: str, marks: list[re.Match[str]]) -> list[bool]:
    """For each mark, whether it opens a pair with the next. Marks in no pair are strays."""
    costs, opens = [0.0] * (len(marks) + 2), [False] * len(marks)
    for at in reversed(range(len(marks))):
        costs[at] = costs[at + 1] + _STRAY_COST
        if at + 1 < len(marks) and "»" not in marks[at][0] and "«" not in marks[at + 1][0]:
            inside = text[marks[at].end() : marks[at + 1].start()]
            cost = min(len(inside), 120) + 30 * (". " in inside) + 90 * (inside[:1] in "،.:؛" or inside[-1:] == ":")
            if inside and cost + costs[at + 2] <= costs[at]:
                costs[at], opens[at] = cost + costs[at + 2], True
    return opens


def _quotation_edits(text: str, start: int, end: int) -> Iterator[Edit]:
    marks = list(_QUOTE.finditer(text, start, end))
    opens, closing = _pairs(text, marks), False
    for mark, could_open in zip(marks, opens, strict=True):
        left, right = text[max(start, mark.start() - 3) : mark.start()], text[mark.end() : min(end, mark.end() + 1)]
        space_after = " " if right and right not in ".،؛:؟!)]}" else ""
        if closing:
            after = "»" + space_after
        elif could_open:
            is_prefix = _JOINS_ON.search(left)
            after = "«" if is_prefix else " «"
        else:
            after = space_after if left else ""
        closing = could_open and not closing
        yield Edit(*mark.span(), after)


def _bracket_edits(text: str) -> Iterator[Edit]:
    waiting: dict[str, re.Match[str]] = {}
    strays = []
    for mark in matches_at(_BRACKET, text, offsets_of(_BRACKET, text)):
        sign = mark[0]
        opener = waiting.pop(sign if sign in "([{" else _PARTNER[sign], None)
        if sign in "([{":
            strays += [opener] if opener else []
            waiting[sign] = mark
        elif opener is None or mark.start() - opener.start() > _LONGEST_BRACKET:
            strays += [opener, mark] if opener else [mark]
    for stray in [*strays, *waiting.values()]:
        neighbours = text[stray.start() - 1 : stray.end() + 1 : 2]
        yield Edit(*stray.span(), " " if neighbours.isalpha() else "")


def _unusual_stops(text: str) -> Offsets:
    """Nearly all stops follow a word and precede a space or are an ellipsis, and need no look."""
    stops, codes = offsets_of(_STOP, text), codes_of(f"\n{text}\n")
    before, stop, after = codes[stops], codes[stops + 1], codes[stops + 2]
    return stops.compress(((before == ord(" ")) & (after != ord("."))) | (after >= ord("ء")) | (stop == ord(",")))


def punctuation_edits(book: Book) -> Iterator[Edit]:
    text = book.bare
    taken: set[int] = set()
    for index in dict.fromkeys(book.lines_at(offsets_of(_QUOTE_SIGN, text)).tolist()):
        for edit in _quotation_edits(text, *book.lines[index].span):
            taken.update(range(edit.start, edit.end))
            yield edit
    yield from _bracket_edits(text)
    for mark in matches_at(_SPACING, text, _unusual_stops(text)):
        if (start := mark.start() - bool(mark["spaced"])) not in taken:
            yield Edit(start, mark.end(), mark[0].replace(",", "،") + " " * text[mark.end() : mark.end() + 1].isalpha())
