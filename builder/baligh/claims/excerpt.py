"""One entry of a book, with its verses, as the guards and tasks see it."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from baligh.arabic.letters import WORD
from baligh.arabic.words import readings, stem, without_article
from baligh.sources.book import Book, Span
from baligh.structure.entries import Entry
from baligh.structure.layout import Layout
from baligh.subjects.finding import Subjects


class VerseWords:
    def __init__(self, book: Book, start: int, end: int) -> None:
        self._letters = letters = book.letters[start:end]
        self._start = start
        self.words = letters.split()
        self.span = Span(end - len(letters.lstrip()), start + len(letters.rstrip()))

    @cached_property
    def spans(self) -> list[tuple[int, int]]:
        return [(self._start + word.start(), self._start + word.end()) for word in WORD.finditer(self._letters)]

    @cached_property
    def places(self) -> dict[str, int]:
        places = {reading: at for at, word in enumerate(self.words) for reading in readings(word)}
        return places | {word: at for at, word in reversed(list(enumerate(self.words)))}

    def match(self, words: Sequence[str]) -> tuple[int, int]:
        """Where the longest opening stretch of `words` stands in the verse, and its length."""
        best = (0, 0)
        first = self.places.get(words[0], self.places.get(without_article(words[0])))
        starts = [at for at, word in enumerate(self.words) if word == words[0] or at == first]
        for start in starts:
            length = 1
            for ours, theirs in zip(self.words[start + 1 :], words[1:], strict=False):
                if ours != theirs and (len(theirs) < 4 or ours[0] != theirs[0] or stem(ours) != stem(theirs)):
                    break
                length += 1
            if length > best[1]:
                best = (start, length)
        return best


class Anchor(NamedTuple):
    """Words of the prose, found in a verse."""

    line: int
    words: int
    in_verse: Span


class Excerpt:
    def __init__(self, book: Book, layout: Layout, entry: Entry, subjects: Subjects) -> None:
        self.subjects = subjects
        self.book, self.layout, self.entry, self.text = book, layout, entry, book.plain
        lines = range(entry.first_line, entry.end_line)
        self.span = Span(book.lines[lines[0]].start, book.lines[lines[-1]].end)
        self.verses = {at: VerseWords(book, *book.lines[at].span) for at in lines if at in layout.verses}
        self.verse_starts = {book.lines[at].start for at in self.verses if at}

    def anchor(self, words: Sequence[str], lines: Sequence[int]) -> Anchor | None:
        """The verse that holds the longest opening stretch of `words`."""
        best = None
        first = words[0] if words else ""
        bare_first = without_article(first)
        for line in lines if words else ():
            verse = self.verses[line]
            if first in verse.places or bare_first in verse.places:
                start, length = verse.match(words)
                if best is None or length > best.words:
                    best = Anchor(line, length, Span(verse.spans[start][0], verse.spans[start + length - 1][1]))
        return best

    def words(self, start: int, end: int) -> list[str]:
        return self.book.letters[start:end].split()


def excerpts_of(book: Book, layout: Layout, entries: Iterable[Entry]) -> list[Excerpt]:
    subjects = Subjects(book, layout)
    return [Excerpt(book, layout, entry, subjects) for entry in entries]
