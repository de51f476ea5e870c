"""How many of a verse's words a stretch of prose takes up, for all of a book's verses at once."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from baligh.arabic.words import content_stem
from baligh.sources.vocabulary import vocabulary_of


def echoes(verses: Sequence[str], *replies: Sequence[str]) -> list[list[int]]:
    """By reply and verse, the stems that the two share. Each reply has a plain text for each verse."""
    texts = [*chain(verses, *replies)]
    words = vocabulary_of(" ".join(texts))
    serials = {"": 0}
    stems = np.array([serials.setdefault(stem, len(serials)) for stem in map(content_stem, words.words)], np.intp)
    ends = words.starts.searchsorted(np.cumsum([len(text) + 1 for text in texts]))
    owners = np.repeat(np.arange(len(texts)), np.diff(ends, prepend=0))
    # A text and a stem of it, as one number. The verses' come first.
    pairs = np.sort(owners * len(serials) + stems[words.numbers])
    pairs = pairs[(np.diff(pairs, prepend=-1) > 0) & (pairs % len(serials) > 0)]
    in_verse = pairs % (len(verses) * len(serials))
    is_shared = pairs[pairs.searchsorted(in_verse)] == in_verse
    counts = np.bincount(pairs[is_shared] // len(serials), minlength=len(texts))
    return [*counts.reshape(1 + len(replies), len(verses))[1:].tolist()]
