"""Where the decisions so far leave each record: what the next build will do, worked out from a few of the records."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from baligh.records import Record
from baligh.release import decisions
from baligh.release.decisions import Decision
from baligh.release.verdicts import claims_like, format_1_key, key_of, placed
from baligh.review.index import Index, answer_hashes

UNDECIDED, REMOVED = "undecided", "removed"
_STATES = [UNDECIDED, decisions.ACCEPT, decisions.REJECT, decisions.FLAG, decisions.MEND, REMOVED]


class Ledger:
    def __init__(self, index: Index) -> None:
        self._index = index
        self._by_key = {slug: defaultdict[str, dict[int, Record]](dict) for slug in index.books}
        self._keyed: set[int] = set()
        self._sought: set[tuple[object, ...]] = set()
        self.enter({})

    def key(self, record: Record) -> str:
        return key_of(record, self._index.books[record.book_slug].text)

    def _make_keys(self, rows: Iterable[int]) -> None:
        for row, record in self._index.take(set(rows) - self._keyed).items():
            self._keyed.add(row)
            for key in (self.key(record), format_1_key(record)):
                self._by_key[record.book_slug][key][row] = record

    def _seek(self, slug: str, lines: Iterable[Decision]) -> None:
        """Keys are slow to make, so a whole book is gone through only for a line that gives no better lead."""
        index = self._index
        leads = {(slug, line["key"], line.get("id"), line.get("answer_hash")) for line in lines} - self._sought
        self._sought |= leads
        self._make_keys(row for *_, answer in leads if answer for row in index.rows_with_answer(slug, answer))
        named = {(key, index.row_of.get(name or "", -1)) for _, key, name, answer in leads if not answer}
        self._make_keys(row for _, row in named if row >= 0)
        if any(row not in self._by_key[slug].get(key, ()) for key, row in named):
            self._make_keys(index.rows_of(slug))

    def enter(self, decided: dict[str, Decision]) -> None:
        index, by_book = self._index, defaultdict(list)
        for line in decided.values():
            by_book[line["book"]].append(line)
        self.decided, self.lines = decided, dict[int, list[Decision]]()
        self.states = np.zeros(len(index.ids), np.int32)
        for slug in by_book.keys() & index.books.keys():
            self._seek(slug, by_book[slug])
            found = placed(self._by_key[slug], by_book[slug])
            self.lines |= found.by_row
            if found.false_facts:
                self.states[index.rows_with_claims(slug, found.false_facts)] = _STATES.index(REMOVED)
        for row, lines in self.lines.items():
            if last := decisions.standing(lines):
                self.states[row] = _STATES.index(last["decision"])
        index.records.set("decision", self.states, _STATES)

    def state(self, row: int) -> str:
        return _STATES[int(self.states[row])]

    def repeating(self, row: int, record: Record, claim: str) -> list[Record]:
        """The other records that would go if this claim were called false."""
        index, slug = self._index, record.book_slug
        self._make_keys(index.rows_with_answer(slug, answer_hashes(record.answers)[0]))
        twins = self._by_key[slug].get(self.key(record), {}).values()
        rows = (at for at in index.rows_with_claims(slug, claims_like([claim], twins)) if at != row)
        going = (at for at in rows if at < index.shipped and self.state(at) in (UNDECIDED, decisions.FLAG, REMOVED))
        return list(index.take(going).values())
