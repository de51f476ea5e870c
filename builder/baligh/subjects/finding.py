"""The subject that a place in a book is about, where that is no verse."""

import re
from bisect import bisect_right
from functools import cached_property
from typing import NamedTuple

from baligh.arabic.words import has_root
from baligh.sources.book import Book, Span
from baligh.sources.mushaf import mushaf_file, read_mushaf
from baligh.structure import titles
from baligh.structure.layout import Layout
from baligh.structure.titles import Title
from baligh.subjects.ayat import Track

_OF_A_TITLE = {titles.PROVERB: "proverb", titles.ROOT: "headword", titles.PAIR: "headword"}


class Subject(NamedTuple):
    name: str  # a row of configs/subjects.toml
    text: str  # an āya, in the muṣḥaf's wording; or the book's own words
    ref: str | None = None
    span: Span | None = None  # where the book sets it out
    quoted: str | None = None  # the words of an āya that are asked about

    @property
    def whole(self) -> "Subject":
        return Subject(*self[:-1]) if self.quoted else self


class Subjects:
    def __init__(self, book: Book, layout: Layout) -> None:
        self._book, self._layout = book, layout

    @cached_property
    def titles(self) -> dict[int, Title]:
        """By line. They are found again, since repairs have moved their words."""
        has_some = set(self._layout.profile.subjects) - {"verse"}
        return titles.find_titles(self._book, self._layout.verses) if has_some else {}

    @property
    def set_out(self) -> set[str]:
        """The subjects of its titles. A plain list of words has none."""
        return {_OF_A_TITLE.get(title.sort, "aya") for title in self.titles.values()}

    @cached_property
    def track(self) -> Track | None:
        if "aya" not in self._layout.profile.subjects:
            return None
        return Track(self._book, read_mushaf(mushaf_file(self._book.config)))

    @cached_property
    def _numbers(self) -> dict[int, str]:
        """The edition's numbers, by source line."""
        found = ((aside.source_line, re.fullmatch(r"\W*(\d+)\W*", aside.text)) for aside in reversed(self._book.asides))
        return {line: number[1] for line, number in found if number}

    def aya(self, quotation: Span) -> Subject | None:
        title = self.title_over(quotation.start, 0)
        found = self.track and self.track.find(quotation, title.span if title and title.sort == titles.AYA else None)
        return (
            Subject("aya", found.aya.text, f"{found.aya.sura}:{found.aya.number}", quoted=found.words)
            if found
            else None
        )

    def of_title(self, title: Title) -> Subject | None:
        book, start = self._book, self._book.lines[title.line].start
        if title.sort == titles.AYA:
            return (found := self.aya(title.span)) and found.whole
        number = book.plain[start : title.span.start].strip(" -") or self._numbers.get(book.place(start).source_line)
        refs = {titles.PROVERB: number, titles.ROOT: book.bare[slice(*title.span)].replace(" ", "")}
        return Subject(_OF_A_TITLE[title.sort], book.slice(*title.span), refs.get(title.sort), title.span)

    @cached_property
    def _in_order(self) -> list[Title]:
        return list(self.titles.values())

    def title_over(self, offset: int, earliest: int) -> Title | None:
        at = bisect_right(self._in_order, offset, key=lambda title: title.end) - 1
        return self._in_order[at] if at >= 0 and self._in_order[at].span.start >= earliest else None

    def of_claim(self, term: Span | None, statement: Span, earliest: int) -> Subject | None:
        """For a reader's claim that names no verse. `earliest` is where its entry starts."""
        if found := term and self.aya(term):
            return found
        title = self.title_over(statement.start, earliest)
        if title is None or title.sort == titles.AYA or "\n" in self._book.plain[title.end + 1 : statement.start]:
            return None  # a later paragraph may be on something that has no title
        is_of_the_root = term and has_root(self._book.letters[slice(*term)], self._book.plain[slice(*title.span)])
        return self.of_title(title) if title.sort != titles.ROOT or is_of_the_root else None
