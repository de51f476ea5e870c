"""Checks on one book's shards, read from disk and held against the book's text."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cache, lru_cache
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

from baligh.arabic.letters import cuts_word, plain_words
from baligh.arabic.verse import SEPARATOR
from baligh.checks import leaks
from baligh.checks.apparatus import is_modern, markup_in, opens_as_editors
from baligh.checks.ayat import ayat_match
from baligh.checks.rows import Row, record_schemas, rows_of
from baligh.checks.tally import CHECKS, Results, Tally, guarded, malformed, tally
from baligh.checks.unrepaired import unrepaired_pieces
from baligh.checks.wording import fidelity, gives_away, is_rebuilt, keeps_the_words
from baligh.executors import without_cycle_collection
from baligh.records import TASKS
from baligh.release import schema
from baligh.release.book_files import ENTRIES, MUSHAF, REPAIRS, BookFiles
from baligh.release.shards import read_shard, shards_on_disk


class _Book:
    """Each public method is the check of that name."""

    def __init__(self, release: Path, slug: str, facts: Mapping[str, Any]) -> None:
        self.files, self.facts = BookFiles(release, slug), facts
        self.text, self.entries = self.files.text, self.files.entries
        self.rows: list[Row] = []
        self.verses: list[tuple[str, str, str]] = []
        self.schemas = []
        self._is_format_1 = facts.get("format", 1) == 1  # the format in which the book was mined
        known = record_schemas(facts.get("format", 1))
        for path in shards_on_disk(release, slug):
            table, is_index = read_shard(path), path.parent.name == "verses"
            self.schemas.append((path.name, table.schema in ([schema.VERSES] if is_index else known)))
            if self.schemas[-1][1] and is_index:
                self.verses += zip(*(table[name].to_pylist() for name in ("entry_id", "text", "role")), strict=True)
            elif self.schemas[-1][1]:
                self.rows += rows_of(table, path)
        self._verse_lines = {text for _, text, _ in self.verses}
        self._entry_texts = {name: self.text[entry["start"] : entry["end"]] for name, entry in self.entries.items()}

    def _entry_text(self, entry_id: str) -> str:
        return self._entry_texts.get(entry_id, "")

    def _bounds(self, entry_id: str) -> tuple[int, int]:
        entry = self.entries.get(entry_id)
        return (entry["start"], entry["end"]) if entry else (0, 0)

    def _in_entry(self, row: Row, spans: list[list[int]]) -> bool:
        first, last = self._bounds(row.entry_id)
        return bool(spans) and all(first <= start < end <= last for start, end in spans)

    def _context(self, row: Row) -> str:
        return self.text[slice(*row.context_span)] if row.context_span else ""

    def _is_slice(self, row: Row) -> bool:
        return self._in_entry(row, row.spans) and row.contents[2::2] == [
            self.text[start:end] for start, end in row.spans
        ]

    def _cuts_verse(self, offset: int) -> bool:
        if self.text.find(SEPARATOR, max(0, offset - 150), offset + 150) < 0:
            return False
        start, end = self.text.rfind("\n", max(0, offset - 300), offset) + 1, self.text.find("\n", offset, offset + 300)
        line = self.text[start : end if end >= 0 else offset + 300] if start or offset < 300 else ""
        return start < offset < start + len(line) - 1 and SEPARATOR in line and line in self._verse_lines

    def _boundaries(self) -> Iterator[tuple[str, list[list[int]]]]:
        yield from ((name, [[entry["start"], entry["end"]]]) for name, entry in self.entries.items())
        yield from ((row.id, row.spans) for row in self.rows)

    def entries_tile(self) -> Results:
        entries = self.files.rows(ENTRIES)
        edges = [0, *(entry["end"] for entry in entries)]
        yield from (
            (entry["id"], edge == entry["start"] < entry["end"]) for entry, edge in zip(entries, edges, strict=False)
        )
        yield "the end of the book", edges[-1] == len(self.text)

    def passages_verbatim(self) -> Results:
        return ((row.id, self._is_slice(row)) for row in self.rows if row.task in ("sharh", "tahwil"))

    def verses_whole(self) -> Results:
        for entry, text, _ in self.verses:
            yield f"a verse of {entry}", f"\n{text}\n" in f"\n{self._entry_text(entry)}\n"
        for name, spans in self._boundaries():
            yield name, not any(self._cuts_verse(edge) for span in spans for edge in span)

    def words_whole(self) -> Results:
        return ((name, not any(cuts_word(self.text, *span) for span in spans)) for name, spans in self._boundaries())

    def repairs_allowed(self) -> Results:
        is_allowed = cache(keeps_the_words)
        for repair in self.files.rows(REPAIRS):
            is_there = self.text.startswith(repair["after"], repair["start"])
            yield (
                f"offset {repair['start']}",
                is_there and is_allowed(repair["before"], repair["after"], tuple(repair["kinds"])),
            )

    def tahwil_identical(self) -> Results:
        return ((row.id, self._is_slice(row)) for row in self.rows if row.task == "tahwil")

    def mined_found(self) -> Results:
        for row in self.rows:
            entry = self._entry_text(row.entry_id)
            if row.task.startswith("gloss"):
                answer = row.term if row.task == "gloss_reverse" else row.definition
                yield (
                    row.id,
                    row.term
                    and row.definition
                    and row.term in entry
                    and row.definition in entry
                    and row.contents[2].endswith(answer or ""),
                )
            elif row.source == "mined" and row.subject in ("aya", "headword"):
                yield row.id, row.contents[2] in entry
            elif row.source == "mined":
                verse = self._context(row)
                yield row.id, verse and verse in entry and verse in row.contents[1] and row.contents[2] in entry

    def context_hides_answer(self) -> Results:
        for row in self.rows:
            if row.task == "gloss_context" and (meaning := row.definition or row.contents[2]):
                yield row.id, not gives_away(row.contents[1], self._context(row), meaning)

    def inverted_found(self) -> Results:
        return (
            (row.id, row.contents[2] in self._entry_text(row.entry_id)) for row in self.rows if row.source == "inverted"
        )

    def ids_unique(self) -> Results:
        counts = Counter(row.id for row in self.rows)
        return ((row.id, counts[row.id] == 1 and row.id.startswith(f"{self.files.slug}-")) for row in self.rows)

    def context_in_entry(self) -> Results:
        for row in self.rows:
            if row.context_span or (row.task == "gloss_context" and row.subject != "aya"):
                verse = self._context(row)
                is_verse = row.subject == "proverb" or all(line in self._verse_lines for line in verse.split("\n"))
                yield (
                    row.id,
                    row.context_span
                    and is_verse
                    and verse in row.contents[1]
                    and self._in_entry(row, [row.context_span]),
                )

    def spans_rebuild(self) -> Results:
        words_of = lru_cache(2)(lambda entry: set(plain_words(self._entry_text(entry))))
        for row in sorted(self.rows, key=attrgetter("entry_id")):
            answers = row.contents[2::2]
            yield (
                row.id,
                (
                    self._in_entry(row, row.spans)
                    and is_rebuilt(answers, [self.text[start:end] for start, end in row.spans])
                    and fidelity("\n".join(answers), words_of(row.entry_id)) == (row.fidelity, row.missing_words)
                    and self.files.places[self.files.place_index(row.spans[0][0])][1:]
                    == [row.source_line, row.volume, row.page]
                ),
            )

    def schema_uniform(self) -> Results:
        yield from self.schemas
        for row in self.rows:
            turns = (len(row.roles) - 1) // 2
            has_roles = row.roles == ["system", *["user", "assistant"] * turns] and (turns > 1) == (row.task == "hiwar")
            is_filed = (row.task, row.split) == row.shard and row.task in TASKS and row.book_slug == self.files.slug
            yield row.id, turns and has_roles and is_filed and all(row.contents)

    def repairs_undo(self) -> Results:
        if not self._is_format_1:
            [(_, text)] = unrepaired_pieces(self.text, self.files.rows(REPAIRS))
            yield "text.txt", hashlib.sha256(text.encode()).hexdigest() == self.facts["unrepaired_sha256"]

    def authors_only(self) -> Results:
        """By the builder's own marks, and since format 2 also by signs that it may have missed."""
        editors = {name for name, entry in self.entries.items() if entry["editorial"]}
        if self._is_format_1:
            return ((row.id, row.entry_id not in editors) for row in self.rows)
        editors |= {name for name, text in self._entry_texts.items() if opens_as_editors(text)}
        return ((row.id, not (row.entry_id in editors or any(map(is_modern, row.contents[2::2])))) for row in self.rows)

    def no_markup(self) -> Results:
        """Format 1 made no such promise."""
        return ((row.id, not any(map(markup_in, row.contents[1:]))) for row in self.rows if not self._is_format_1)

    def splits_filed(self) -> Results:
        for row in self.rows:
            splits = {row.split, row.shard[1], self.entries.get(row.entry_id, {}).get("split")}
            yield row.id, len(splits) == 1 and (row.split == "test" or not self.facts.get("hold_out"))

    def ayat_match(self) -> Results:
        return ayat_match(self.rows, self.files.folder / MUSHAF)

    def marks(self) -> leaks.Marks:
        rows = self.rows
        shown = leaks.exposed(
            [row.contents[1] for row in rows],
            [row.contents[2::2] for row in rows],
            [*map(self._context, rows)],
            [leaks.subject_key(row.subject, row.subject_ref) for row in rows],
        )
        base_verses = [(entry, text) for entry, text, role in self.verses if role == "base"]
        return leaks.marks(shown, [row.entry_id for row in rows], [row.shard[1] for row in rows], base_verses)


class Checked(NamedTuple):
    tallies: dict[str, Tally]
    marks: leaks.Marks
    ids: list[str]
    faulty: dict[str, str]  # the records that fail a check, each with that check's name


@without_cycle_collection()
def check_book(release: Path, slug: str, facts: Mapping[str, Any]) -> Checked:
    """The checks that need nothing but the book's own files, and `facts`, which the manifest has or will have."""
    try:
        book = _Book(release, slug, facts)
        marks = book.marks()
    except malformed() as error:
        unreadable = tally([(f"unreadable data ({str(error)[:100]})", False)])
        return Checked({"schema_uniform": unreadable}, leaks.marks_on([], leaks.exposed_by([], ""), []), [], {})
    ids = [row.id for row in book.rows]
    known, tallies, faulty = set(ids), {}, dict[str, str]()
    for name in (name for name in CHECKS if hasattr(book, name)):
        failures: list[str] = []
        tallies[name] = guarded(getattr(book, name), failures)
        faulty = dict.fromkeys(known.intersection(failures), name) | faulty
    return Checked(tallies, marks, ids, faulty)
