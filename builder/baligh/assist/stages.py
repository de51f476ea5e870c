"""Having a book read, in two rounds: a reader for each stretch, then a judge of what the guards passed."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from baligh import prompts
from baligh.assist.admission import Gate
from baligh.assist.gleaning import Gleaning, is_gleaned
from baligh.assist.judging import Docket, Key, Mended, awaits_verdict, due_at, with_verdicts
from baligh.assist.pointing import Pointer, items_of
from baligh.assist.positions import Letters
from baligh.assist.proposing import Page
from baligh.assist.reading import Mend, Reading, ReadStretch, merge
from baligh.assist.replay import Replay, Sifting, Standing
from baligh.assist.shapes import Findings, Gleanings, Judgement
from baligh.assist.spans import Covered
from baligh.assist.stretches import STRETCH, Choice, Stretch, halves, stretch_of, stretches, without
from baligh.claims.claim import Mined
from baligh.claims.excerpt import excerpts_of
from baligh.models.request import PROMPT_TOO_LONG, Ask, Unusable
from baligh.repair.lexicon import Lexicon
from baligh.repair.mend import mend
from baligh.rules.mining import Policy, mine
from baligh.sources.book import Book, Span
from baligh.structure.layout import Layout, chosen_entries, with_roles

_SMALLEST_TO_SPLIT = 500  # characters; below this, the instructions are what does not fit
_WORTH_A_LOOK = 0.74  # the confidence of a proposal that a reader is shown
_TRUNCATED, _BLOCKED = Unusable("reply_truncated"), Unusable("reply_blocked")


class Progress(NamedTuple):
    reading: Reading  # with all that has been answered, judged or not
    open_requests: int
    stretches: int  # in the book, or in the entries that a limit leaves


@dataclass
class _Desk:
    """One book, while it is being read."""

    ask: Ask
    model: str
    book: Book
    layout: Layout
    limit: int | None

    def __post_init__(self) -> None:
        self.open_requests = 0
        self.source, self.lexicon = Letters(self.book), Lexicon(self.book.bare)
        self.seen = mend(self.book, self.lexicon)
        entries = chosen_entries(self.layout, self.limit)
        self.excerpts = {one.entry.id: one for one in excerpts_of(self.seen.book, self.layout, entries)}
        self._pointer = Pointer(Letters(self.seen.book), self.source, self.seen.origin)

    @cached_property
    def _mined(self) -> dict[str, Mined]:
        return mine(list(self.excerpts.values()), Policy(_WORTH_A_LOOK, _WORTH_A_LOOK))

    async def read(self, stretch: Stretch) -> list[ReadStretch]:
        if not (ranges := self._pointer.edges(stretch.ranges)):
            return []
        page, versions = Page(self.seen.book, stretch, self.excerpts, self._mined), (prompts.version("read"),)
        reply = await self.ask(request := page.request())
        if isinstance(reply, Findings):
            items = items_of(reply, page, self._pointer)
            return [ReadStretch(ranges=ranges, reader=self.ask.answered_by(request), prompts=versions, items=items)]
        if reply is None:
            self.open_requests += 1
            return []
        # A reply that is cut off may have a cause that no smaller stretch would cure, so that is tried only once.
        largest = {PROMPT_TOO_LONG: _SMALLEST_TO_SPLIT, _TRUNCATED: 0.75 * STRETCH}.get(reply, stretch.size)
        if stretch.size > largest and (parts := halves(stretch, self.excerpts)):
            return [done for part in await asyncio.gather(*map(self.read, parts)) for done in part]
        return [ReadStretch(ranges=ranges, reader=self.model, prompts=versions, failure=reply.reason)]

    async def glean(self, reading: Reading, chosen: Sequence[Stretch]) -> Reading:
        """Each read stretch among the chosen gets one second look."""
        gate = Gate(self.source, self.seen, self.excerpts.values())
        units = [unit for stretch in chosen for unit in stretch.own]

        async def gleaned(read: ReadStretch, overruled: set[int]) -> ReadStretch:
            if read.failure or overruled or is_gleaned(read):
                return read
            text = Covered(gate.book, (Span(gate.about(a).start, gate.about(b).end) for a, b in read.ranges))
            if not (own := [unit for unit in units if text.touches(unit.span)]):
                return read
            gleaning = Gleaning(read, stretch_of(own, self.excerpts), self.excerpts, gate, self._pointer)
            reply = await self.ask(gleaning.request())
            self.open_requests += reply is None
            return gleaning.taken_in(reply) if isinstance(reply, Gleanings) else read

        done = await asyncio.gather(*map(gleaned, reading.stretches, Replay(reading, self.book, self.source).overruled))
        return Reading(reading.source_sha256, tuple(done))

    async def _verdicts(
        self, gate: Gate, records: Sequence[Standing | Mended], judges: list[str], is_part: bool = False
    ) -> dict[Key, str]:
        docket = Docket(gate)
        reply = await self.ask(request := docket.request(records))
        self.open_requests += reply is None
        if isinstance(reply, Judgement):
            judges.append(self.ask.answered_by(request))
            return docket.verdicts(reply)
        # The reader is paid by now, so one flagged record should not cost all the others.
        may_help = reply == PROMPT_TOO_LONG or (reply in (_BLOCKED, _TRUNCATED) and not is_part)
        if may_help and len(records) > 1 and len(request.user) > _SMALLEST_TO_SPLIT:
            parts = records[: len(records) // 2], records[len(records) // 2 :]
            first, second = await asyncio.gather(*(self._verdicts(gate, part, judges, True) for part in parts))
            return first | second
        return {}

    async def judge(self, reading: Reading) -> Reading:
        """Whatever passes the guards and has no verdict, be it new, or refused once by a guard since mended."""
        replay = Replay(reading, self.book, self.source)
        edits = replay.edits(self.lexicon, before_judge=True)[0]
        repaired = mend(self.book, self.lexicon, edits.values()) if edits else self.seen
        layout, entries = self.layout, [excerpt.entry for excerpt in self.excerpts.values()]
        if roles := replay.roles():  # a build lays the book out by them, and the judge must see what it will ship
            layout, entries = with_roles(self.book, roles, self.limit)
        gate = Gate(self.source, repaired, excerpts_of(repaired.book, layout, entries))

        async def judged(stretch: ReadStretch, overruled: set[int]) -> ReadStretch:
            records: list[Standing | Mended] = [*Sifting(gate, stretch, before_judge=True).standing(overruled)]
            for number, item in enumerate(stretch.items):
                if isinstance(item, Mend) and (edit := edits.get(item)):
                    span = Span(repaired.moved(edit.start), repaired.moved(edit.end))
                    records.append(Mended(number, self.book.slice(edit.start, edit.end), span))
            waiting, judges = sorted((one for one in records if awaits_verdict(stretch, one)), key=due_at), list[str]()
            verdicts = await self._verdicts(gate, waiting, judges) if waiting else {}
            return with_verdicts(stretch, verdicts, judges) if verdicts else stretch

        done = await asyncio.gather(*map(judged, reading.stretches, replay.overruled))
        return Reading(reading.source_sha256, tuple(done))


async def read_on(
    ask: Ask,
    model: str,
    book: Book,
    layout: Layout,
    limit: int | None,
    earlier: Reading,
    choice: Choice | None = None,
    glean: bool = False,
) -> Progress:
    """Add to a reading. Nothing that it has is asked again, but for stretches whose reply could not be used."""
    desk = _Desk(ask, model, book, layout, limit)
    parts = stretches(desk.excerpts)
    chosen = [parts[number] for number in sorted(set(choice(len(parts))))] if choice else parts
    read = Replay(earlier, book, desk.source).covered(desk.seen, usable=True)
    unread = [piece for stretch in chosen for piece in without(stretch, read.touches, desk.excerpts)]
    new = [done for part in await asyncio.gather(*map(desk.read, unread)) for done in part]
    reading = merge(earlier, Reading(earlier.source_sha256, tuple(new)))
    reading = await desk.glean(reading, chosen) if glean else reading
    if not (glean and desk.open_requests):  # one judge then sees both readers' records together
        reading = await desk.judge(reading)
    return Progress(reading, desk.open_requests, len(parts))


async def consult(
    ask: Ask,
    model: str,
    book: Book,
    layout: Layout,
    limit: int | None,
    *,
    sha256: str | None,
    earlier: Reading | None = None,
    choice: Choice | None = None,
) -> Reading | None:
    """The earlier reading with the chosen stretches added, or None while a request is unanswered."""
    earlier = earlier or Reading(sha256)
    earlier.check_source(sha256)
    progress = await read_on(ask, model, book, layout, limit, earlier, choice)
    return None if progress.open_requests else progress.reading
