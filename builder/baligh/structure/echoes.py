"""How many of a verse's words a stretch of prose takes up, for all of a book's verses at once."""

import numpy as np

from baligh.arabic.words import content_stem
from baligh.sources.book import Book
from baligh.sources.vocabulary import vocabulary_of

_OPENING = 40  # characters, within which the prose's first two words are sought


def echoes(book: Book, passages: list[tuple[int, int, int]]) -> tuple[list[int], list[int]]:
    """Each passage is where verse starts, where the prose after it starts, and where that ends.

    Gives the stems that each verse shares with its prose, and those that it shares with the prose's first two words.
    """
    vocabulary = vocabulary_of(book.bare)
    verses, proses, ends = np.array(passages, np.intp).reshape(-1, 3).T
    third_words = np.append(vocabulary.starts, [len(book.bare)] * 3)[vocabulary.starts.searchsorted(proses) + 2]
    openings = np.minimum(np.minimum(ends, proses + _OPENING), third_words)
    words, numbers, owners = vocabulary.within(book.plain, np.r_[verses, proses, proses], np.r_[proses, ends, openings])
    serials = {"": 0}
    stems = np.array([serials.setdefault(stem, len(serials)) for stem in map(content_stem, words)], np.intp)
    # A span and a stem of it, as one number. The verses' come first.
    pairs = np.sort(owners * len(serials) + stems[numbers])
    pairs = pairs[(np.diff(pairs, prepend=-1) > 0) & (pairs % len(serials) > 0)]
    in_verse = pairs % (len(passages) * len(serials))
    is_shared = pairs[pairs.searchsorted(in_verse)] == in_verse
    counts = np.bincount(pairs[is_shared] // len(serials), minlength=3 * len(passages))
    _, in_prose, in_opening = counts.reshape(3, len(passages)).tolist()
    return in_prose, in_opening
