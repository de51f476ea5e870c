"""What must not stand in two splits: an entry, a base verse or other subject, a question or a long answer."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from operator import itemgetter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from baligh.arabic.letters import fingerprints, skeleton
from baligh.arabic.verse import SEPARATOR
from baligh.records import SPLITS, Record

LONG_ANSWER, _LONG_HEMISTICH = 40, 14  # letters
_TRAIN, _TEST = SPLITS.index("train"), SPLITS.index("test")


class Exposure(NamedTuple):
    entry: str
    split: str
    question: str
    answers: Sequence[str]
    verses: str  # those that its question quotes, or its proverb
    subject: str = ""


def subject_key(subject: str | None, ref: str | None) -> str:
    """What two books agree on. A proverb has another number in each, so its words stand for it, as a verse's do."""
    return {"aya": f"aya {ref}", "headword": f"root {skeleton(ref)}"}.get(subject or "", "") if ref else ""


def exposure(record: Record, text: str, entry: str = "") -> Exposure:
    verses = text[slice(*record.meta.context_span)] if record.meta.context_span else ""
    return Exposure(
        entry or record.meta.entry_id,
        record.split,
        record.messages[1].content,
        record.answers,
        verses,
        subject_key(record.meta.subject, record.meta.subject_ref),
    )


class Marks(NamedTuple):
    """Parallel arrays: the hash of something that a record exposes, the record's number, and its split."""

    hashes: NDArray[np.uint64]
    records: NDArray[np.int32]
    splits: NDArray[np.uint8]


def _verse_keys(texts: Sequence[str]) -> list[list[bytes]]:
    """Editions differ by a word here and there, so either hemistich identifies a verse."""
    halves = [text.replace(SEPARATOR, "\n").split("\n") for text in texts]
    prints = iter(fingerprints([half for group in halves for half in group]))
    groups = [[next(prints) for _ in group] for group in halves]
    return [[b"v" + key for key in group if len(key) >= _LONG_HEMISTICH] + [b"V" + b"".join(group)] for group in groups]


def marks(records: Sequence[Exposure], base_verses: Iterable[tuple[str, str]]) -> Marks:
    """`base_verses` pairs an entry with each of its verses. They are marked on its first record; see `leaking`."""
    first = {record.entry: at for at, record in reversed(list(enumerate(records)))}
    questions = fingerprints([record.question for record in records])
    answers = iter(fingerprints([answer for record in records for answer in record.answers]))
    found: list[tuple[bytes, int]] = []
    for at, record in enumerate(records):
        found += [
            (record.entry.encode(), at),
            (questions[at], at),
            *[(record.subject.encode(), at)] * bool(record.subject),
        ]
        for _ in record.answers:
            # A book that copies another seldom copies a whole answer, so its two ends stand for it.
            if len(answer := next(answers)) >= LONG_ANSWER:
                found += [(answer, at), (b"a" + answer[:LONG_ANSWER], at), (b"z" + answer[-LONG_ANSWER:], at)]
    quoted = list(dict.fromkeys(record.verses for record in records if record.verses))
    keys = dict(zip(quoted, _verse_keys(quoted), strict=True))
    found += [(key, at) for at, record in enumerate(records) for key in keys.get(record.verses, ())]
    owned = [(first[entry], text) for entry, text in base_verses if entry in first]
    found += [
        (key, ~at) for (at, _), group in zip(owned, _verse_keys([t for _, t in owned]), strict=True) for key in group
    ]
    numbers = np.fromiter(map(itemgetter(1), found), np.int32, len(found))
    splits = np.array([SPLITS.index(record.split) for record in records], np.uint8)
    hashes = np.fromiter(map(xxh3_64_intdigest, map(itemgetter(0), found)), np.uint64, len(found))
    return Marks(hashes, numbers, splits[np.where(numbers < 0, ~numbers, numbers)])


def _hashes_in(books: Iterable[Marks], split: int) -> NDArray[np.uint64]:
    return np.unique(np.concatenate([np.empty(0, np.uint64), *(m.hashes[m.splits == split] for m in books)]))


def leaking(books: Mapping[str, Marks], held_out: Collection[str] = ()) -> dict[str, set[int]]:
    """The records that must go for the splits to share nothing.

    Validation and test records give way to training records, but every book gives way to one that is held out.
    A negative number `~n` stands for the whole entry of record n, one of whose base verses is shared.
    """
    reserved = _hashes_in((books[slug] for slug in held_out), _TEST)
    others = {slug: marks for slug, marks in books.items() if slug not in held_out}
    by_split = [_hashes_in(others.values(), split) for split in range(len(SPLITS))]
    hashes, counts = np.unique(np.concatenate(by_split), return_counts=True)
    shared, found = hashes[counts > 1], {slug: set[int]() for slug in books}
    for slug, m in others.items():
        gives_way = (m.splits != _TRAIN) & np.isin(m.hashes, shared)
        if held_out:
            gives_way |= (m.splits != _TEST) & np.isin(m.hashes, reserved)
        found[slug] = set(m.records[gives_way].tolist())
    return found
