"""The catalogue's books as the scorer sees them, each with a word list that the other books made."""

import pickle
import re
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from baligh.assist.positions import Letters, Position
from baligh.book_mining import read_and_lay_out
from baligh.claims.excerpt import Excerpt, excerpts_of
from baligh.repair.mend import mend
from baligh.rules.evidence import sense_keys
from baligh.rules.mining import scoring_of
from baligh.rules.network import COMMON_WORDS
from baligh.rules.scorer import Scorer
from baligh.rules.table import follow_a_gloss, have_shape
from baligh.rules.vocabulary import Table, Vocabulary, keys_of
from baligh.rules.word_types import WordTypes
from baligh.sources.book import Book, Span
from baligh.sources.config import catalogue
from baligh.sources.files import cache_folder, with_folders
from baligh.structure.layout import Layout, chosen_entries

HERE = Path(__file__).parent
CACHE = cache_folder(None) / "scorer" / "books.pickle"
# Commentaries on the same poems share a fold, since they share verses and often words. Other books of one kind do not.
FOLDS = (
    ("hamasa", "farisi", "thalab", "gharib-hadith", "maydani", "majaz"),
    ("wahidi", "mujiz", "ukbari", "kamil", "islah", "mufradat"),
    ("qali", "simt", "zawzani", "mustaqsa", "gharib-quran", "furuq"),
    ("dhu-rumma", "maani", "abyat-sibawayh", "zahir", "maqayis", "tibyan"),
)
# Each is the only book of its kind, so a scorer that lacks it says little of the shipped one, which has it.
PEERLESS = ("tibyan", "furuq", "maqayis")
_PUNCTUATION = re.compile(r"(?<!\.)\.(?!\.)|[،؛:؟!«»]")
_EMPTY = Table(np.zeros(0, np.int64), np.zeros(0, np.int64))


@dataclass
class Volume:
    source: Book
    layout: Layout

    @cached_property
    def repaired(self):
        return mend(self.source)

    @cached_property
    def letters(self) -> Letters:
        return Letters(self.source)

    @cached_property
    def excerpts(self) -> list[Excerpt]:
        return excerpts_of(self.repaired.book, self.layout, chosen_entries(self.layout, None))

    def span(self, position: Position) -> Span:
        return Span(*map(self.repaired.moved, self.letters.about(position)))

    def position(self, span: Span) -> Position | None:
        return self.letters.position(Span(*map(self.repaired.origin, span)))

    def unpunctuated(self) -> "Volume":
        """As an edition with no marks would have it, at the same offsets. Few such editions have been read."""
        bare = Volume(self.source, replace(self.layout, profile=replace(self.layout.profile, is_punctuated=False)))
        book = replace(self.repaired.book, text=_PUNCTUATION.sub(" ", self.repaired.book.text))
        bare.repaired, bare.letters = replace(self.repaired, book=book), self.letters
        return bare


def volumes(books_dir: Path, cache: Path) -> dict[str, Volume]:
    """Laying the books out takes a while, so `cache` keeps that. Delete it when the readers change."""
    if not cache.exists():
        configs = [with_folders(c, books_dir, cache_folder(None)) for c in catalogue().values() if not c.model_written]
        cache.parent.mkdir(parents=True, exist_ok=True)
        cache.write_bytes(pickle.dumps({c.slug: read_and_lay_out(c, books_dir / c.source.file) for c in configs}))
    return {slug: Volume(*pair) for slug, pair in pickle.loads(cache.read_bytes()).items()}


def _table(keys_by_book: dict[str, np.ndarray], without: str | None) -> Table:
    keys, books = np.unique(np.concatenate([k for s, k in keys_by_book.items() if s != without]), return_counts=True)
    return Table(keys[books > 1], books[books > 1])


class WordLists:
    def __init__(self, shelf: dict[str, Volume]) -> None:
        counts = {slug: Counter(volume.repaired.book.letters.split()) for slug, volume in shelf.items()}
        self._keys = {"words": {slug: np.unique(keys_of(words)) for slug, words in counts.items()}}
        everywhere = Counter()
        for words in counts.values():  # the root keeps one book's favourites from counting as common
            everywhere.update({word: count**0.5 for word, count in words.items() if not word.startswith("وال")})
        common = keys_of(word for word, _ in everywhere.most_common(COMMON_WORDS))
        self._common = Table(np.sort(common), np.argsort(common) + 1)
        known = Vocabulary(self._common, _table(self._keys["words"], None), _EMPTY, _EMPTY, _EMPTY)
        self._keys["cores"] = {slug: np.unique(WordTypes.of([*words], known).core) for slug, words in counts.items()}
        self._keys |= {"defined": {}, "senses": {}}
        for slug, volume in shelf.items():
            if volume.excerpts:
                scoring = scoring_of(volume.excerpts, Scorer({}, known))
                rule = scoring.proposals.rule
                glosses = scoring.proposals.take(have_shape(rule, "gloss", "name") & ~follow_a_gloss(rule))
                for name, keys in zip(("defined", "senses"), sense_keys(scoring.counts, glosses), strict=True):
                    self._keys[name][slug] = np.unique(keys)

    def without(self, slug: str | None) -> Vocabulary:
        return Vocabulary(self._common, **{name: _table(keys, slug) for name, keys in self._keys.items()})
