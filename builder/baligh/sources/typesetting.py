"""Finished paragraphs set as one text, with the offset of each line, place and gap."""

from collections.abc import Iterable
from itertools import pairwise

import numpy as np

from baligh.arabic.letters import MARK, MARKS
from baligh.arabic.verse import SEPARATOR, halves
from baligh.sources.book import Book, Line, Place, made_of
from baligh.sources.config import BookConfig
from baligh.sources.document import Document, Fragment
from baligh.sources.paragraph import GAP, VERSE_FOLLOWS, Paragraph
from baligh.sources.signs import offsets_of

_LOOSE = MARKS + " "  # a diacritic that opens a piece has no letter


def _parts(paragraph: Paragraph) -> Iterable[tuple[str, Fragment]]:
    text = paragraph.text
    bayt = halves(text.replace(VERSE_FOLLOWS, "")) if VERSE_FOLLOWS in text else paragraph.bayt()
    if bayt and not paragraph.heading:
        return [(SEPARATOR.join(bayt), paragraph.fragments[0])]
    text = text.replace(VERSE_FOLLOWS, " ")
    if len(paragraph.starts) == 1:
        return [(text, paragraph.fragments[0])]
    return zip(
        [text[start:end] for start, end in pairwise([*paragraph.starts, None])], paragraph.fragments, strict=True
    )


def typeset(config: BookConfig, document: Document, paragraphs: list[Paragraph]) -> Book:
    texts, starts, kept, place_starts, places, gaps = [], [], [], [], [], []
    offset = 0
    for paragraph in paragraphs:
        start, pieces = offset, []
        for text, fragment in _parts(paragraph):
            place_starts.append(offset)
            places.append((fragment.source_line, fragment.volume, fragment.page))
            for piece in text.split(GAP):
                is_spaced_well = piece.isprintable() and "  " not in piece  # no other space is printable
                if piece := (piece.rstrip() if is_spaced_well else " ".join(piece.split())).lstrip(_LOOSE):
                    pieces.append(piece)
                    offset += len(piece) + 1
                gaps.append(offset)
            gaps.pop()  # none follows the last piece
        if pieces:
            texts.append(" ".join(pieces))
            starts.append(start)
            kept.append(paragraph)
    text = "\n".join(texts)
    starts.append(offset)
    if len(marks := offsets_of(MARK, text)):  # a book's offsets do not count them
        starts, place_starts, gaps = (
            np.subtract(each, marks.searchsorted(each)).tolist() for each in (starts, place_starts, gaps)
        )
    lines = [
        (start, after - 1, p.heading, p.numbered) for (start, after), p in zip(pairwise(starts), kept, strict=True)
    ]
    return Book(
        config,
        text,
        made_of(Line, lines),
        place_starts,
        made_of(Place, places),
        gaps,
        frozenset(index for index, paragraph in enumerate(kept) if paragraph.is_verse),
        sorted(document.asides, key=lambda aside: aside.source_line),
        document.size,
    )
