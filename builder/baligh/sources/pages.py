"""Page marks in running text. A number is a page's only where the marks show it to be."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from baligh.arabic.letters import cue, plain
from baligh.sources.document import MARKUP, Document, Fragment, Joint

# mARkdown's own marks: PageV01P020 and PageEndV01P020 close a page, and PageBegV01P020 opens one.
_TAGGED = (
    r"(?P<tag>(?:Starting)?(?:Page|Folio)[A-Za-z]{0,9}?)V(?P<part>[A-Z]?\d{1,4}|[A-Z]{1,2})P(?P<leaf>\d{1,6})[ABab]?"
)
# Typed marks: [ص: 20] opens a page, and (1/20) at a line's end closes one. Both are also how one cites.
_TYPED = r"\[ ?ص ?:? ?(?P<opened>\d{1,5}) ?\]|\((?P<volume>\d{1,2})/(?P<closed>\d{1,4})\)\s*$"
_MARK = re.compile(rf"(?=[SPF\[(])(?:{_TAGGED}|{_TYPED})")
# The end of an āya, after which ص is Sūrat Ṣād: a closing brace, or "God said" in the same sentence.
_AFTER_AYA = cue(r"(?:[}﴾﴿»]|(?:تعالى|عز وجل|جل وعز|سبحانه)[^.]{0,200})[\s.،]*$")
_CITES_SURA = re.compile(r"\[[ء-ي][ء-ي ]{1,14}[:/] ?\d{1,3}\]")
_AYAT_OF_SAD = 88
_NEIGHBOURS = 3
LONGEST_PAGE = 15_000  # characters; text that is further from its mark is on a page whose mark is missing


class _Mark(NamedTuple):
    fragment: int
    start: int
    end: int
    kind: str
    volume: int | None
    page: int | None
    opens: bool


def _marks(fragments: list[Fragment]) -> Iterator[_Mark]:
    for at, fragment in enumerate(fragments):
        text = fragment.text
        for mark in _MARK.finditer(text) if "V" in text or "[" in text or "/" in text else ():
            where = (at, *mark.span())
            if tag := mark["tag"]:
                volume = int(mark["part"]) if mark["part"].isdigit() else None
                page = None if "Wrong" in tag or "Folio" in tag else int(mark["leaf"]) or None
                yield _Mark(*where, "tagged", page and volume, page, "Beg" in tag or "Start" in tag)
            elif mark["opened"]:
                yield _Mark(*where, "opening", None, int(mark["opened"]), True)
            else:
                yield _Mark(*where, "closing", int(mark["volume"]), int(mark["closed"]), False)


def _follows(before: _Mark, after: _Mark) -> bool:
    return before.volume == after.volume and 0 < (after.page or 0) - (before.page or 0) <= 2


def _may_cite(mark: _Mark, fragments: list[Fragment]) -> bool:
    before = fragments[mark.fragment].text[max(0, mark.start - 400) : mark.start]
    if not before.strip() and mark.fragment:
        before = fragments[mark.fragment - 1].text[-400:]
    return mark.opens and (mark.page or 0) <= _AYAT_OF_SAD and bool(_AFTER_AYA.search(plain(before)))


def _believed(marks: list[_Mark], fragments: list[Fragment]) -> Iterator[_Mark]:
    """Typed marks of one kind that count up through the book, or that have a line to themselves."""
    in_sad = all(mark.opens and (mark.page or 0) <= _AYAT_OF_SAD for mark in marks)
    if marks and in_sad and sum(bool(_CITES_SURA.search(f.text)) for f in fragments) > 3 * len(marks):
        return
    sure = [not _may_cite(mark, fragments) for mark in marks]
    chained = []
    for at, mark in enumerate(marks):
        near = range(max(0, at - _NEIGHBOURS), at + _NEIGHBOURS + 1)
        others = [marks[other] for other in near if other < len(marks) and other != at and sure[other]]
        is_taken = not sure[at] and any(other.page == mark.page for other in others)
        chained.append(
            not is_taken and any(_follows(o, mark) if o[:2] < mark[:2] else _follows(mark, o) for o in others),
        )
    is_series = 2 * sum(chained) > len(marks)
    for mark, is_sure, is_chained in zip(marks, sure, chained, strict=True):
        is_alone = len(fragments[mark.fragment].text.strip()) <= mark.end - mark.start
        if (is_series and is_chained) or (is_sure and is_alone):
            yield mark


def _number(page: list[Fragment], mark: _Mark) -> None:
    """Number fragments, nearest to the mark first."""
    size = 0
    for fragment in page:
        if size > LONGEST_PAGE:
            return
        size += len(fragment.text)
        if fragment.page is None or mark.kind == "tagged":
            fragment.volume, fragment.page = mark.volume, mark.page


def _filled(fragments: list[Fragment]) -> list[Fragment]:
    return [fragment for fragment in fragments if fragment.text.strip() or fragment.heading]


def _split(document: Document, marks: list[_Mark]) -> list[tuple[_Mark, int]]:
    """Cut the fragments at the marks. Gives each mark with the number of fragments before it."""
    done: list[Fragment] = []
    cuts: list[tuple[_Mark, int]] = []
    copied = 0
    for at, own in groupby(marks, lambda mark: mark.fragment):
        done += _filled(document.fragments[copied:at])
        whole, copied = document.fragments[at], at + 1
        start, joint = 0, whole.joint
        for mark in (*own, None):
            text = whole.text[start : mark.start if mark else None]
            if start and text.lstrip().startswith("# "):
                text, joint = text.lstrip()[2:], Joint.PARAGRAPH
            if text.strip():
                done.append(Fragment(text, joint, whole.source_line, whole.heading, whole.volume, whole.page))
                joint = Joint.WRAP
            if mark:
                document.set_aside(MARKUP, whole.source_line, whole.text[mark.start : mark.end])
                cuts.append((mark, len(done)))
                start = mark.end
    document.fragments = done = done + _filled(document.fragments[copied:])
    for _, edge in cuts:
        if edge < len(done) and done[edge].joint is Joint.PARAGRAPH:
            done[edge].joint = Joint.SEAM
    return cuts


def paginate(document: Document) -> Document:
    found = list(_marks(document.fragments))
    kinds = {kind: [mark for mark in found if mark.kind == kind] for kind in ("tagged", "opening", "closing")}
    typed = [mark for kind in ("opening", "closing") for mark in _believed(kinds[kind], document.fragments)]
    cuts = _split(document, sorted([*kinds["tagged"], *typed], key=lambda mark: mark[:2]))
    for kind in kinds:
        own = [cut for cut in cuts if cut[0].kind == kind]
        edges = [0, *(edge for _, edge in own), len(document.fragments)]
        for (mark, _), before, here, after in zip(own, edges, edges[1:], edges[2:], strict=False):
            if mark.page and (kind == "tagged" or not any(tag.page for tag in kinds["tagged"][:50])):
                _number(document.fragments[here:after] if mark.opens else document.fragments[before:here][::-1], mark)
    return document
