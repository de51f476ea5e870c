"""Each line of a run of entries, with the verses or the title that its prose could be explaining."""

from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from baligh.arabic.letters import cue
from baligh.claims.stance import opens_in_transmitters_voice
from baligh.rules.vocabulary import Ints
from baligh.sources.book import Book, Line
from baligh.structure.entries import Entry
from baligh.structure.layout import Layout
from baligh.structure.runs import METER_NOTE
from baligh.structure.titles import AYA, PAIR, PROVERB, ROOT, Title
from baligh.structure.verse import BASE

_LONGEST_CHAPTER = 100_000  # characters
PROSE, BASE_VERSE, CITED_VERSE, HEADING = range(4)  # a title has the role of a base verse
SORTS = (None, AYA, PROVERB, ROOT, PAIR)
_HE_SAID = cue(r"\W*و?قالت? ")
# A scribe's closing line: تمت (it is finished), وهي ٣٧ بيتا (it has 37 verses).
_COLOPHON = cue(r"(?:تمت?|كمل|نجز|آخر (?:الجزء|الباب|الكتاب)|وهي \d+|\d+ بيتا)\b")
_OPENS_A_NOTE = cue(r":|\b[وف]?(?:يضرب|أي|قال\w*|يقال|قيل|يروى|يعن\w+|ه[وي])\b")  # it is said; that is; he said
# "The difference between"; or a root spelled out: "s, r and y are one origin".
_OPENS_AN_ARTICLE = cue(r"و?الفرق بين |(?:و?أما )?ال\w{2,4}(?: وال\w{2,5}){1,2} ف?(?:أصل|أصيل|أصول|كلم|ليس|يدل)")
_ITEM_NUMBER = cue(r"\d+ ?-")
_SHORT_LINE = 120  # characters


class Lines(NamedTuple):
    """A column for each fact. A line of the book that runs a title and its note together counts as two."""

    start: Ints
    in_book: Ints  # the book's line
    role: Ints
    sort: Ints  # an index of SORTS, for a title
    entry_first: Ints
    group_first: Ints  # the base verses or the title last set out
    group_end: Ints
    cited_first: Ints  # the verses cited since then, the latest run only
    cited_end: Ints
    is_barrier: Ints  # no answer runs on into it
    is_transmitters: Ints
    is_whole: Ints
    run: Ints  # verses of one rhyme and meter have the same number; other lines have -1


@dataclass
class _Walk:
    book: Book
    layout: Layout
    titles: Mapping[int, Title]
    at: int = 0
    first: int = 0
    group: tuple[int, int] = (0, 0)
    cited: tuple[int, int] = (0, 0)

    def _row(
        self, start: int, number: int, role: int, is_barrier: bool, sort: int = 0, is_whole: bool = False
    ) -> tuple[int, ...]:
        verse, in_view = self.layout.verses.get(number), (0, 0) if self.layout.profile.lacks_verses else self.cited
        is_transmitters = role == PROSE and opens_in_transmitters_voice(self.book, self.book.lines[number])
        facts = is_barrier or self.at == self.first, is_transmitters, verse.is_whole if verse else is_whole
        self.at += 1
        return start, number, role, sort, self.first, *self.group, *in_view, *facts, verse.run if verse else -1

    def _of_a_verse(self, is_base: bool) -> tuple[int, bool]:
        at = self.at
        if is_base and not self.titles:  # under a title, any verse is brought as evidence
            self.group, self.cited = (self.group[0] if self.group[1] == at else at, at + 1), (0, 0)
            return BASE_VERSE, self.layout.profile.has_base_text
        self.cited = self.cited[0] if self.cited[1] == at else at, at + 1
        return CITED_VERSE, False

    def _may_be_a_title(self, line: Line) -> bool:
        """An edition leaves some titles unmarked, and their notes must not go to the last marked one."""
        subjects, text = self.layout.profile.subjects, self.book.plain
        if "proverb" in subjects and self.group[1] != self.at:
            return line.end - line.start < _SHORT_LINE / 2 and not _OPENS_A_NOTE.search(text, *line.span)
        return "headword" in subjects and self.group[1] != self.at and bool(_OPENS_AN_ARTICLE.match(text, line.start))

    @cached_property
    def _marks_no_headings(self) -> bool:
        return sum(bool(line.heading) for line in self.book.lines) < len(self.book.plain) / _LONGEST_CHAPTER

    def _looks_like_a_heading(self, number: int, line: Line) -> bool:
        """A few words with no stop, between two finished paragraphs of prose."""
        text = self.book.plain
        return (
            self.layout.profile.is_punctuated
            and self._marks_no_headings
            and line.end - line.start < _SHORT_LINE / 2
            and text[line.end - 1] not in ".:،؟!"
            and text[line.start - 2] == "."
            and number + 1 not in self.layout.verses
        )

    def _of_other(self, number: int, line: Line) -> tuple[int, bool]:
        text = self.book.plain
        if line.heading or self._looks_like_a_heading(number, line):
            self.group = self.cited = 0, 0
            return PROSE if self.layout.profile.has_base_text and _HE_SAID.match(text, line.start) else HEADING, True
        if line.end - line.start < _SHORT_LINE and (
            METER_NOTE.match(text, *line.span) or _COLOPHON.match(text, *line.span)
        ):
            return HEADING, True
        if self._may_be_a_title(line):
            self.group = self.cited = 0, 0
            return PROSE, True
        if line.numbered and (self.titles or self.group[1] != self.at):  # on the next āya, or on a verse not printed
            self.group = self.cited = 0, 0
            return PROSE, True
        return PROSE, False

    @cached_property
    def _item_numbers(self) -> list[int]:
        """The source lines of numbers that were set aside, such as "12 -"."""
        return sorted(aside.source_line for aside in self.book.asides if _ITEM_NUMBER.match(aside.text))

    def _opens_another_proverb(self, line: Line) -> bool:
        """One that is a verse, or has lost its first words, is no title. Its note is still not the last title's."""
        if "proverb" not in self.layout.profile.subjects:
            return False
        before, here = (self.book.place(max(at, 0)).source_line for at in (line.start - 2, line.start))
        return line.numbered or bisect_right(self._item_numbers, before) < bisect_right(self._item_numbers, here)

    def rows(self, numbers: range, is_mined: bool) -> Iterator[tuple[int, ...]]:
        self.first, self.group, self.cited = self.at, (0, 0), (0, 0)
        for number in numbers:
            line, verse = self.book.lines[number], self.layout.verses.get(number)
            if not is_mined:
                yield self._row(line.start, number, HEADING, True)
            elif title := self.titles.get(number):
                self.group, self.cited = (self.at, self.at + 1), (0, 0)
                note = self.book.letters[title.end : line.end].lstrip()
                yield self._row(line.start, number, BASE_VERSE, True, SORTS.index(title.sort), not note)
                if note:
                    yield self._row(line.end - len(note), number, PROSE, False)
            else:
                if is_another := self._opens_another_proverb(line):
                    self.group = self.cited = 0, 0
                role, is_barrier = self._of_a_verse(verse.role == BASE) if verse else self._of_other(number, line)
                yield self._row(line.start, number, role, is_barrier or is_another)


def lines_of(book: Book, layout: Layout, titles: Mapping[int, Title], entries: Sequence[Entry]) -> Lines:
    """What lies between two of the entries counts as a heading."""
    walk, rows, done = _Walk(book, layout, titles), list[tuple[int, ...]](), entries[0].first_line
    for entry in entries:
        rows += walk.rows(range(done, entry.first_line), is_mined=False)
        rows += walk.rows(range(entry.first_line, done := entry.end_line), is_mined=True)
    return Lines(*np.array(rows, np.int64).T.copy())
