"""From a staged release's shards to its exam. Each book is read in a worker, and fours are made across them."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Executor, Future
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa

from baligh.arabic.letters import cuts_word
from baligh.choice import stable_hash
from baligh.exam import fours, glosses, meanings, meters, parsing
from baligh.exam.case import Case, stems_in
from baligh.exam.fours import Four
from baligh.exam.lexicon import Glosses, Lexicon, glosses_of
from baligh.exam.statements import statements
from baligh.exam.taught import taught_in
from baligh.executors import without_cycle_collection
from baligh.release import manifest, schema
from baligh.release.book_files import BookFiles
from baligh.release.facts import Manifest, Shard
from baligh.release.shards import read_shard, write_shard
from baligh.release.verdicts import exam_key
from baligh.resources import settings

FEWEST_ITEMS = 40  # a smaller exam could not tell two models apart
_MOST_OF_A_KIND = 1200  # which bounds the time that a large library takes
_READERS = (glosses.senses, parsing.parsings, meanings.paraphrases, meanings.occasions, glosses.words)


class Found(NamedTuple):
    cases: list[Case]
    places: dict[int, list[Any]]  # the source line, volume and page of each key, by where it starts
    glosses: Glosses
    hemistichs: str  # that training shows


def _stands(case: Case, files: BookFiles) -> bool:
    entry, (start, end) = files.entries[case.entry_id], case.span
    return entry["start"] <= start < end <= entry["end"] and not cuts_word(files.text, start, end)


@without_cycle_collection()
def cases_of(release: Path, slug: str, shards: Sequence[Shard], is_lexicon: bool) -> Found:
    files = BookFiles(release, slug)
    said = list(statements(release, files, shards))
    taught = taught_in(release, files.text, shards)
    tested = (one for one in said if one.is_tested and one.claim not in taught.claims)
    if is_lexicon:  # what follows its verses is as often the next headword as a note on them
        tested = (one for one in tested if one.subject != "verse")
    cases = [case for one in tested for read in _READERS for case in read(one, files.text)]
    index = [read_shard(release / shard["path"]) for shard in shards if shard["task"] == manifest.VERSES]
    bayts, hemistichs = meters.bayts(files, pa.concat_tables(index), taught.verses) if index else ([], "")
    cases = [case for case in cases + bayts if _stands(case, files)]
    places = {case.span[0]: files.place_at(case.span[0]) for case in cases if case.confidence}
    return Found(cases, places, glosses_of(taught, said), hemistichs)


def _topics(case: Case) -> set[tuple[object, ...]]:
    """What two cases share if they ask the same question."""
    if case.kind == "word":
        return {(case.kind, stems_in(case.shown))}
    return {(case.kind, subject, stem) for subject in case.subjects for stem in stems_in(case.term) or [case.term]}


def undisputed(cases: Iterable[Case]) -> Iterator[Case]:
    """The confident ones that no other answer contradicts, each question and each claim once."""
    cases = sorted(cases, key=lambda case: (case.kind == "word", case.lot, case.span, -case.confidence))
    topics, answers = [*map(_topics, cases)], defaultdict[object, list[Case]](list)
    for case, own in zip(cases, topics, strict=True):
        for topic in own:
            answers[topic].append(case)
    used: set[object] = set()
    for case, own in zip(cases, topics, strict=True):
        if case.confidence < settings("exam")["least_confidence"].get(case.kind, 1):
            continue
        marks = {*own, case.question}
        if case.claim and case.kind != "parsing":  # one statement may parse several words
            marks.add((case.book, case.claim))
        is_disputed = any(case.means.isdisjoint(other.means) for topic in own for other in answers[topic])
        if not is_disputed and used.isdisjoint(marks):
            used |= marks
            yield case


def _fours_of(kind: str, cases: list[Case], lexicon: Lexicon, hemistichs: Iterable[str]) -> list[Four]:
    if kind == "meter":
        return fours.of_labels(meters.confirmed(cases, hemistichs))
    if kind == "parsing":
        return fours.of_labels(cases)
    vetted = list(islice(filter(None, map(lexicon.vetted, cases)), _MOST_OF_A_KIND))
    return fours.of_clauses(vetted) if kind == "paraphrase" else fours.of_like_keys(vetted)


def _items(four: Four, books: Mapping[str, Found]) -> Iterator[dict[str, Any]]:
    """All four list their choices in one order, so each position is right equally often."""
    four = tuple(sorted(four, key=lambda case: stable_hash(f"position {case.lot}")))
    choices = [case.key for case in four]
    for answer, case in enumerate(four):
        source_line, volume, page = books[case.book].places[case.span[0]]
        yield {
            "id": f"{case.book}-{case.kind}-{stable_hash(chr(0).join([case.question, *choices])):016x}",
            "kind": case.kind,
            "question": case.question,
            "choices": choices,
            "answer": answer,
            "book_slug": case.book,
            "entry_id": case.entry_id,
            "volume": volume,
            "page": page,
            "source_line": source_line,
            "span": case.span,
            "claim": case.claim,
        }


def start_on_cases(release: Path, listed: Manifest, executor: Executor) -> dict[str, Future[Found]]:
    shards = {slug: [shard for shard in listed["shards"] if shard["book"] == slug] for slug in listed["books"]}
    if not any(shard["split"] == "test" for shard in manifest.record_shards(listed)):
        return {}
    lexicons = {slug for slug, facts in listed["books"].items() if "headword" in facts["profile"].get("subjects", ())}
    largest_first = sorted(shards, key=lambda slug: -sum(shard["rows"] for shard in shards[slug]))
    return {slug: executor.submit(cases_of, release, slug, shards[slug], slug in lexicons) for slug in largest_first}


@without_cycle_collection()
def make_exam(
    release: Path, listed: Manifest, cases: Mapping[str, Future[Found]], rejected: Collection[str]
) -> list[Shard]:
    """Writes the exam's shards, or none if there are too few items. `rejected` are the keys that a review rejected."""
    if not cases:
        return []
    books = {slug: cases[slug].result() for slug in sorted(cases)}
    lexicon, by_kind = Lexicon([book.glosses for book in books.values()]), defaultdict[str, list[Case]](list)
    for case in undisputed(case for book in books.values() for case in book.cases):
        if not (rejected and exam_key(case.book, case.question, case.key) in rejected):
            by_kind[case.kind].append(case)
    poems = meters.in_training_poems(release, manifest.shards_of(listed, manifest.POEMS, manifest.POEMS))
    hemistichs = chain((book.hemistichs for book in books.values()), poems)
    made = (four for kind, own in by_kind.items() for four in _fours_of(kind, own, lexicon, hemistichs))
    items = sorted((item for four in made for item in _items(four, books)), key=lambda item: item["id"])
    by_book = defaultdict(list)
    for item in items if len(items) >= FEWEST_ITEMS else ():
        by_book[item["book_slug"]].append(item)
    return [
        write_shard(release, slug, manifest.EXAM, "test", pa.Table.from_pylist(own, schema.EXAM))
        for slug, own in sorted(by_book.items())
    ]
