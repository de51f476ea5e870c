"""What must not stand in two splits: an entry, a base verse or other subject, a question or a long answer."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import chain, compress, count, islice
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from xxhash import xxh3_64_intdigest

from baligh.arabic.letters import fingerprints, skeleton
from baligh.arabic.verse import SEPARATOR
from baligh.records import SPLITS, Record

LONG_ANSWER, _LONG_HEMISTICH = 40, 14  # letters
_TRAIN, _TEST = SPLITS.index("train"), SPLITS.index("test")
_VERSE, _OPENING, _ENDING = 1, 2, 3


class Exposed(NamedTuple):
    """Parallel arrays: the hash of something that a record exposes, and the record's number."""

    hashes: NDArray[np.uint64]
    records: NDArray[np.int32]


class Marks(NamedTuple):
    """The same, for entries and their base verses too, and with each record's split."""

    hashes: NDArray[np.uint64]
    records: NDArray[np.int32]
    splits: NDArray[np.uint8]

    @property
    def owners(self) -> NDArray[np.int32]:
        """Each mark's record, also where it stands for that record's whole entry."""
        return np.where(self.records < 0, ~self.records, self.records)

    def reordered(self, order: Sequence[int]) -> "Marks":
        """For the same records, put in this order."""
        numbers = np.argsort(order).astype(np.int32)[self.owners]
        return self._replace(records=np.where(self.records < 0, ~numbers, numbers))


def subject_key(subject: str | None, ref: str | None) -> str:
    """What two books agree on. A proverb has another number in each, so its words stand for it, as a verse's do."""
    if ref and subject == "headword":
        return f"root {skeleton(ref)}"
    return f"aya {ref}" if ref and subject == "aya" else ""


def _hashed(keys: Iterable[bytes], records: ArrayLike, sort: int = 0) -> Exposed:
    """Equal keys of different sorts have different hashes."""
    return Exposed(np.fromiter(map(xxh3_64_intdigest, keys), np.uint64) + np.uint64(sort), np.array(records, np.int32))


def _joined(*parts: Exposed) -> Exposed:
    return Exposed(*map(np.concatenate, zip(*parts, strict=True)))


def _verse_keys(texts: Sequence[str]) -> list[list[bytes]]:
    """Editions differ by a word here and there, so either hemistich identifies a verse."""
    halves = [text.replace(SEPARATOR, "\n").split("\n") for text in texts]
    prints = iter(fingerprints([*chain.from_iterable(halves)]))
    groups = [[*islice(prints, len(group))] for group in halves]
    return [[key for key in group if len(key) >= _LONG_HEMISTICH] + [b"V" + b"".join(group)] for group in groups]


def _of_verses(texts: Sequence[str], records: ArrayLike) -> Exposed:
    different = [*filter(None, dict.fromkeys(texts))]
    known = dict(zip(different, _verse_keys(different), strict=True))
    keys = [known.get(text, []) for text in texts]
    return _hashed(chain.from_iterable(keys), np.repeat(records, np.fromiter(map(len, keys), np.intp)), _VERSE)


def _of_answers(answers: Sequence[Sequence[str]]) -> Exposed:
    """A book that copies another seldom copies a whole answer, so its two ends stand for it."""
    prints = fingerprints([*chain.from_iterable(answers)])
    is_long = np.fromiter(map(len, prints), np.intp) >= LONG_ANSWER
    records = np.repeat(np.arange(len(answers)), np.fromiter(map(len, answers), np.intp))[is_long]
    long = [*compress(prints, is_long.tolist())]
    return _joined(
        _hashed(long, records),
        _hashed([answer[:LONG_ANSWER] for answer in long], records, _OPENING),
        _hashed([answer[-LONG_ANSWER:] for answer in long], records, _ENDING),
    )


def exposed(
    questions: Sequence[str], answers: Sequence[Sequence[str]], verses: Sequence[str], subjects: Sequence[str]
) -> Exposed:
    """Each has an item a record. `verses` are those that its first question quotes, or its proverb."""
    every = np.arange(len(questions))
    return _joined(
        _hashed(fingerprints(questions), every),
        _of_answers(answers),
        _of_verses(verses, every),
        _hashed(map(str.encode, filter(None, subjects)), [*compress(range(len(subjects)), subjects)]),
    )


def exposed_by(records: Sequence[Record], text: str) -> Exposed:
    metas = [record.meta for record in records]
    return exposed(
        [record.messages[1].content for record in records],
        [record.answers for record in records],
        [text[slice(*meta.context_span)] if meta.context_span else "" for meta in metas],
        [subject_key(meta.subject, meta.subject_ref) for meta in metas],
    )


def marks(
    shown: Exposed, entries: Sequence[str], splits: Sequence[str], base_verses: Iterable[tuple[str, str]]
) -> Marks:
    """`base_verses` pairs an entry with each of its verses. They are marked on one of its records; see `leaking`."""
    one_of = dict(zip(entries, count()))
    owned = [(~one_of[entry], text) for entry, text in base_verses if entry in one_of]
    of_entries = _hashed(map(str.encode, entries), np.arange(len(entries)))
    hashes, records = _joined(shown, of_entries, _of_verses([text for _, text in owned], [at for at, _ in owned]))
    found = Marks(hashes, records, np.fromiter(map(SPLITS.index, splits), np.uint8))
    return found._replace(splits=found.splits[found.owners])


def marks_on(records: Sequence[Record], shown: Exposed, base_verses: Iterable[tuple[str, str]]) -> Marks:
    return marks(shown, [r.meta.entry_id for r in records], [r.split for r in records], base_verses)


def _hashes_in(books: Iterable[Marks], split: int) -> NDArray[np.uint64]:
    """Each once. `np.unique` would build a hash table, which is several times as slow as sorting."""
    hashes = np.sort(np.concatenate([np.empty(0, np.uint64), *(m.hashes[m.splits == split] for m in books)]))
    return np.concatenate([hashes[:1], hashes[1:][hashes[1:] != hashes[:-1]]])


def leaking(books: Mapping[str, Marks], held_out: Collection[str] = ()) -> dict[str, set[int]]:
    """The records that must go for the splits to share nothing.

    Validation and test records give way to training records, but every book gives way to one that is held out.
    A negative number `~n` stands for the whole entry of record n, one of whose base verses is shared.
    """
    reserved = _hashes_in((books[slug] for slug in held_out), _TEST)
    others = {slug: marks for slug, marks in books.items() if slug not in held_out}
    by_split = [_hashes_in(others.values(), split) for split in range(len(SPLITS))]
    hashes = np.sort(np.concatenate(by_split))
    shared, found = hashes[1:][hashes[1:] == hashes[:-1]], {slug: set[int]() for slug in books}
    for slug, m in others.items():
        gives_way = m.splits != _TRAIN
        gives_way[gives_way] = np.isin(m.hashes[gives_way], shared)
        if held_out:
            gives_way |= (m.splits != _TEST) & np.isin(m.hashes, reserved)
        found[slug] = set(m.records[gives_way].tolist())
    return found
