"""The request that has a stretch read: its numbered lines, and what the rules propose in them."""

from bisect import bisect_right
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property

from baligh import prompts
from baligh.assist.shapes import Findings
from baligh.assist.stretches import Stretch, Unit
from baligh.claims.aspects import ASPECTS, SHARH
from baligh.claims.claim import Claim, Commentary, Mined
from baligh.claims.excerpt import Excerpt
from baligh.models.request import Request, Size
from baligh.sources.book import Book, Span

PASSAGE = "passage"
_GLIMPSE = 2  # words


def span_of(proposal: Claim | Commentary) -> Span:
    return proposal.statement if isinstance(proposal, Claim) else proposal.span


def who_wrote(book: Book) -> str:
    config = book.config
    facts = {
        "book": config.title,
        "author": "، ".join(dict.fromkeys(filter(None, [config.author, *config.known_as]))),
        "not the author": "، ".join(config.transmitters),
    }
    return "".join(f"{name}: {' '.join(value.split())}\n" for name, value in facts.items() if value)


@dataclass(frozen=True)
class Page:
    """What the reader is shown. Lines and proposals are numbered from 1."""

    book: Book
    stretch: Stretch
    excerpts: Mapping[str, Excerpt]
    mined: Mapping[str, Mined]  # by entry

    @cached_property
    def units(self) -> list[Unit]:
        return self.stretch.units

    @cached_property
    def _verse_numbers(self) -> dict[int, int]:
        return {unit.line: number for number, unit in enumerate(self.units, 1) if unit.is_verse}

    @cached_property
    def proposals(self) -> list[Claim | Commentary]:
        """Those that the reader can see whole, verses included."""
        found: list[Claim | Commentary] = []
        for entry in dict.fromkeys(unit.entry for unit in self.stretch.own):
            mined = self.mined.get(entry, Mined())
            found += [*mined.commentaries, *mined.claims]
        first, last = self.stretch.own[0].start, self.stretch.own[-1].end
        inside = [one for one in found if first <= span_of(one).start and span_of(one).end <= last]
        in_view = [one for one in inside if self._verse_numbers.keys() >= set(one.verses)]
        return sorted(in_view, key=lambda proposal: span_of(proposal).start)

    def _number_at(self, offset: int) -> int:
        return bisect_right(self.units, offset, key=lambda unit: unit.start)

    def extent(self, span: Span) -> str:
        """Its lines, and its first and last words where it does not fill them."""
        first, last = self._number_at(span.start), self._number_at(span.end - 1)
        words, letters = self.book.bare[slice(*span)].split(), self.book.letters
        said = f"L{first}" + f"-{last}" * (last > first)
        if len(letters[self.units[first - 1].start : span.start].strip()) > 1:
            said += f" opens({' '.join(words[:_GLIMPSE])})"
        if letters[span.end : self.units[last - 1].end].strip():
            said += f" ends({' '.join(words[-_GLIMPSE:])})"
        return said

    def listed(self, proposal: Claim | Commentary) -> str:
        verses = ",".join(str(self._verse_numbers[line]) for line in proposal.verses)
        where = self.extent(span_of(proposal)) + f" V{verses}" * bool(verses)
        if isinstance(proposal, Commentary):
            return f"{SHARH} {where}"
        said, text = f"{ASPECTS[proposal.aspect].read_as} {where}", self.book.bare
        if ASPECTS[proposal.aspect].shape == "name":
            return f"poet L{self._number_at(proposal.statement.start)} V{verses} {text[slice(*proposal.statement)]}"
        if proposal.voice:
            said += f" speaker({text[slice(*proposal.voice.cue)]})"
        if proposal.term and (definition := proposal.meaning):
            said += f" {text[slice(*proposal.term)]} = {text[slice(*definition)]}"
        return said

    def numbered(self, shown: Callable[[Unit], str] | None = None) -> str:
        rows = []
        for number, unit in enumerate(self.units, 1):
            if number > 1 and unit.entry != self.units[number - 2].entry:
                rows.append("---")
            rows.append(f"{number}{unit.mark} {shown(unit) if shown else self.book.slice(*unit.span)}")
        return who_wrote(self.book) + "\n".join(rows)

    def request(self) -> Request[Findings]:
        dialects, size = self.stretch.dialects, self.stretch.size
        listed = (f"#{number} {self.listed(proposal)}" for number, proposal in enumerate(self.proposals, 1))
        text = "\n".join([self.numbered(), "PROPOSALS", *listed])
        user = f"{prompts.as_data(text)}\nVarieties: {', '.join(dialects)}"
        claims = 2 + len(self.proposals) * 3 // 2
        # Three real stretches took 200 to 235 characters a proposal, with what their reader added, and 400 a passage.
        judged = len(prompts.render("judge")) + size // 20 + 250 * len(self.proposals) + 420 * len(dialects)
        judging = Size("judge", judged, 8 * claims + 10 * len(dialects))
        return Request(
            "read", prompts.render("read"), user, Findings, 24000, 90 * claims + 220 * len(dialects), judging
        )
