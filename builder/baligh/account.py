"""Where each character of a book's file went."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

import numpy as np

from baligh.records import Record
from baligh.sources.book import Book, Span
from baligh.sources.document import EDITOR, FOOTNOTE, MARKUP
from baligh.structure.layout import Layout

USED, UNUSED = "used", "unused"


class Excluded(NamedTuple):
    """A stretch of the file that is not taken to be the author's."""

    kind: str
    first_line: int
    last_line: int
    characters: int
    text: str


def _editors_sections(book: Book, layout: Layout) -> Iterator[Span]:
    for is_editorial, members in groupby(layout.entries, lambda entry: entry.is_editorial):
        if is_editorial:
            entries = list(members)
            yield Span(book.lines[entries[0].first_line].start, book.lines[entries[-1].end_line - 1].end)


def excluded(book: Book, layout: Layout) -> list[Excluded]:
    """Largest first. Notes on neighbouring lines make one stretch, as a page's footnotes do."""
    found = []
    for start, end in _editors_sections(book, layout):
        text = book.slice(start, end)
        found.append(Excluded(EDITOR, book.place(start).source_line, book.place(end - 1).source_line, len(text), text))
    run = None
    for kind, line, text in book.asides:
        if run and run.kind == kind and line == run.last_line + 1 and min(len(text), run.characters) > 20:
            run = found[-1] = run._replace(last_line=line, characters=run.characters + len(text))
        else:
            found.append(run := Excluded(kind, line, line + text.count("\n"), len(text), text))
    return sorted(found, key=lambda stretch: -stretch.characters)


def account(book: Book, layout: Layout, records: Iterable[Record]) -> dict[str, int]:
    """The counts add up to the file's characters. Used text stands in an answer, or is the verse of a question.

    Readers set aside all the words that they leave out, so what is in no other account has none: it is tags and spaces.
    """
    is_used = np.zeros(len(book.text), bool)
    for meta in (record.meta for record in records):
        for start, end in (*meta.spans, meta.context_span or (0, 0)):
            is_used[start:end] = True
    aside: Counter[str] = Counter()
    for kind, _, text in book.asides:
        aside[kind] += len(text)
    in_sections = sum(len(book.slice(*span)) for span in _editors_sections(book, layout))
    counts = {FOOTNOTE: aside[FOOTNOTE], EDITOR: aside[EDITOR] + in_sections, USED: int(is_used.sum())}
    counts[UNUSED] = len(book.text) - in_sections - counts[USED]
    # Repairs add spaces, and a ligature opens into letters, so a text can be a little longer than its file.
    room = book.file_size
    for kind, count in counts.items():
        counts[kind] = min(count, room)
        room -= counts[kind]
    return {kind: counts.get(kind, room) for kind in (USED, UNUSED, EDITOR, FOOTNOTE, MARKUP)}
