"""A reading, replayed on its book: the roles and edits that stand, and then what each entry may make records of."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from baligh.assist.admission import Gate, admitted_edit
from baligh.assist.positions import Letters
from baligh.assist.reading import (
    RIGHT,
    UNANSWERED,
    Answer,
    Dialogue,
    GlossTask,
    Item,
    Lost,
    Mend,
    Outline,
    Passage,
    ReadClaim,
    Reading,
    ReadStretch,
    Rewrite,
    Role,
)
from baligh.assist.spans import Covered
from baligh.claims.claim import Claim, Commentary, Refusal, Refused, Use
from baligh.claims.judged import JUDGED
from baligh.repair.edits import Edit, Repaired
from baligh.repair.lexicon import Lexicon
from baligh.sources.book import Book, Span
from baligh.tasks.sharh import Inverted
from baligh.tasks.tahwil import Rewritten
from baligh.tasks.views import Made


class Standing(NamedTuple):
    """An item that passed the guards, by its number in its stretch."""

    number: int
    made: Made
    offset: int


def _said(item: Item) -> str:
    if isinstance(item, Answer):
        return item.question or ""
    if isinstance(item, Dialogue):
        return " / ".join(question for _, question in item.turns)
    return f"{item.variety}: {item.text}" if isinstance(item, Rewrite) else item.after if isinstance(item, Mend) else ""


def _check_verdict(verdict: str | None, before_judge: bool) -> None:
    if verdict != RIGHT and (verdict or not before_judge):
        raise Refused("judged_faulty" if verdict else "not_judged", verdict or "")


def _refusal(refused: Refused, span: Span, stretch: ReadStretch, item: Item, task: str = "") -> Refusal:
    detail = ": ".join(filter(None, [task, refused.detail, _said(item)]))
    return Refusal(refused.reason, span, stretch.reader, detail[:400])


@dataclass
class Sifting:
    """One stretch's items, through the guards and the verdicts. `before_judge` lets pass what has no verdict yet."""

    gate: Gate
    stretch: ReadStretch
    before_judge: bool = False
    refusals: list[Refusal] = field(default_factory=list)
    _claims: dict[str, Claim] = field(default_factory=dict)
    _seen: set[object] = field(default_factory=set)

    def _refuse(self, refused: Refused, item: Item, task: str = "") -> None:
        span = self.gate.about(item.at)
        if refused.reason == "words_gone" or self.gate.excerpt_at(span.start):  # --limit leaves the others out
            self.refusals.append(_refusal(refused, span, self.stretch, item, task))

    def _once(self, fact: object) -> None:
        if fact in self._seen:
            raise Refused("repeats_a_fact")
        self._seen.add(fact)

    def _gloss_tasks(self, item: ReadClaim, claim: Claim) -> Iterator[GlossTask]:
        for task, verdict in item.glosses.items():
            try:
                if self.gate.gloss(claim, task):
                    _check_verdict(verdict, self.before_judge)
                    yield task
            except Refused as refused:
                self._refuse(refused, item, task)

    def _guarded(self, item: Item) -> tuple[Made, int] | None:
        gate, miner = self.gate, self.stretch.reader
        if isinstance(item, Answer) and item.veto:
            raise Refused("not_confirmed") if item.veto == UNANSWERED else Refused("vetoed", item.veto)
        if isinstance(item, Lost):
            raise Refused(item.reason, item.detail)
        if isinstance(item, ReadClaim):
            return (claim := gate.claim(item, miner)), claim.statement.start
        if isinstance(item, Passage):
            return (passage := gate.passage(item, miner)), passage.span.start
        if isinstance(item, Rewrite):
            return (rewritten := gate.rewrite(item, miner)), rewritten.span.start
        if isinstance(item, Dialogue):
            return (talk := gate.dialogue(item, self._claims)), talk.turns[0][1].statement.start
        if isinstance(item, Outline):
            return (claims := gate.outline(item, self._claims)), claims[0].statement.start
        return None

    def _admitted(self, item: Item, made: Made) -> Made:
        _check_verdict(item.verdict, self.before_judge)
        if isinstance(item, ReadClaim) and isinstance(made, Claim):
            self._once(made.id)
            uses = tuple([Use(task, JUDGED) for task in ("qa", *self._gloss_tasks(item, made))])
            made = self._claims[item.id] = made._replace(uses=uses)
        elif isinstance(made, Commentary | Inverted):
            self._once((type(made), made.span))
        elif isinstance(made, Rewritten):
            self._once((made.dialect is None, made.span))
        return made

    def standing(self, left_out: Collection[int] = ()) -> Iterator[Standing]:
        """Claims come before the records that are composed of them."""
        items = [pair for pair in enumerate(self.stretch.items) if pair[0] not in left_out]
        for number, item in sorted(items, key=lambda pair: isinstance(pair[1], Dialogue | Outline)):
            try:
                if found := self._guarded(item):
                    yield Standing(number, self._admitted(item, found[0]), found[1])
            except Refused as refused:
                self._refuse(refused, item)


class Replay:
    def __init__(self, reading: Reading, original: Book, source: Letters | None = None) -> None:
        self.reading, self.source = reading, source or Letters(original)
        self._ranges = [
            [Span(self.source.about(first).start, self.source.about(last).end) for first, last in stretch.ranges]
            for stretch in reading.stretches
        ]
        self.overruled = [*map(self._overruled, reading.stretches)]

    def _overruled(self, stretch: ReadStretch) -> set[int]:
        """The items in text that was read again."""
        later = self.ranges(after=stretch.edition, usable=True) if self._last_edition > stretch.edition else []
        again = Covered(self.source.book, later)
        return {
            at for at, item in enumerate(stretch.items if later else ()) if again.touches(self.source.about(item.at))
        }

    @property
    def _last_edition(self) -> int:
        return max(stretch.edition for stretch in self.reading.stretches)

    def ranges(self, after: int = -1, usable: bool = False) -> list[Span]:
        """What was put to a reader, in the unrepaired book."""
        return [
            span
            for stretch, spans in zip(self.reading.stretches, self._ranges, strict=True)
            if stretch.edition > after and not (usable and stretch.failure)
            for span in spans
        ]

    def _items(self) -> Iterator[tuple[ReadStretch, Item]]:
        for stretch, overruled in zip(self.reading.stretches, self.overruled, strict=True):
            yield from ((stretch, item) for at, item in enumerate(stretch.items) if at not in overruled)

    def roles(self) -> dict[int, str]:
        """By line of the book."""
        found = {self.source.locate(item.at): item.role for _, item in self._items() if isinstance(item, Role)}
        starts = {span.start: role for span, role in found.items() if span}
        return {self.source.book.line_at(start): role for start, role in starts.items()}

    def edits(self, lexicon: Lexicon, before_judge: bool = False) -> tuple[dict[Mend, Edit], list[Refusal]]:
        """Both speak of the unrepaired book."""
        edits, refusals = {}, []
        for stretch, item in self._items():
            if isinstance(item, Mend):
                try:
                    edit = admitted_edit(item, self.source, lexicon)
                    _check_verdict(item.verdict, before_judge)
                    edits[item] = edit
                except Refused as refused:
                    refusals.append(_refusal(refused, self.source.about(item.at), stretch, item))
        return edits, refusals

    def covered(self, repaired: Repaired, usable: bool = False) -> Covered:
        return Covered(repaired.book, (Span(*map(repaired.moved, span)) for span in self.ranges(usable=usable)))

    def confirmed(self, gate: Gate, repaired: Repaired) -> tuple[dict[str, list[Made]], list[Refusal]]:
        """By entry."""
        found: dict[str, list[Made]] = defaultdict(list)
        refusals, read = [], self.covered(repaired, usable=True)
        for stretch, spans, overruled in zip(self.reading.stretches, self._ranges, self.overruled, strict=True):
            if stretch.failure and spans and not read.holds(span := Span(*map(repaired.moved, spans[0]))):
                refusals.append(Refusal(stretch.failure, span, stretch.reader))
            sifting = Sifting(gate, stretch)
            for _, made, offset in sifting.standing(overruled):
                if excerpt := gate.excerpt_at(offset):
                    found[excerpt.entry.id].append(made)
            refusals += sifting.refusals
        return found, refusals
