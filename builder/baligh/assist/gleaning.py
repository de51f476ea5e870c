"""A second look at a stretch that was read: the request lists what was found, and asks for the rest."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from baligh import prompts
from baligh.assist.admission import Gate
from baligh.assist.pointing import Pointer, Reply
from baligh.assist.proposing import PASSAGE, Page
from baligh.assist.reading import RIGHT, Answer, Item, Lost, Outline, Passage, ReadClaim, ReadStretch
from baligh.assist.shapes import Gleanings
from baligh.assist.stretches import Stretch, Unit
from baligh.claims.aspects import KINDS
from baligh.claims.claim import Claim, Mined
from baligh.claims.excerpt import Excerpt
from baligh.claims.repeats import repeats, shared
from baligh.models.request import Request
from baligh.sources.book import Span

# A typing error spoils every cut of an answer, but one that fell for its cut may be mended.
_SETTLED = (RIGHT, "debris", None)
_WORTH_MARKING = 3  # words


def is_gleaned(stretch: ReadStretch) -> bool:
    return prompts.version("glean") in stretch.prompts


def _found(stretch: ReadStretch) -> Iterator[Answer]:
    return (item for item in stretch.items if isinstance(item, Answer) and not item.veto and item.verdict in _SETTLED)


@dataclass(frozen=True)
class Gleaning:
    read: ReadStretch
    stretch: Stretch
    excerpts: Mapping[str, Excerpt]
    gate: Gate
    pointer: Pointer

    def _claim(self, item: ReadClaim) -> Claim:
        about = self.gate.about
        verses = tuple(self.pointer.seen.book.line_at(about(verse).start) for verse in item.verses)
        term, meaning = (at and about(at) for at in (item.term, item.definition))
        is_gloss = KINDS[item.aspect] == "gloss"
        return Claim(item.aspect, about(item.at), verses, term, *((meaning, None) if is_gloss else (None, meaning)))

    @cached_property
    def _claims(self) -> list[tuple[ReadClaim, Claim]]:
        return [(item, self._claim(item)) for item in _found(self.read) if isinstance(item, ReadClaim)]

    @cached_property
    def _passages(self) -> list[Span]:
        return [self.gate.about(item.at) for item in _found(self.read) if isinstance(item, Passage) and item.question]

    @cached_property
    def _page(self) -> Page:
        found = {self.stretch.own[0].entry: Mined(tuple(claim for _, claim in self._claims))}
        return Page(self.gate.book, self.stretch, self.excerpts, found)

    def _marked(self, unit: Unit) -> str:
        """A line, with the words that no claim has between ⟦ and ⟧."""
        book, said, at = self.gate.book, "", unit.start
        if unit.mark:
            return book.slice(*unit.span)
        taken = sorted(claim.statement for _, claim in self._claims if shared(claim.statement, unit.span) > 0)
        for start, end in [*taken, (unit.end, unit.end)]:
            start, end = max(start, at), max(min(end, unit.end), at)
            left = book.slice(at, start)
            said += (f"⟦{left}⟧" if len(left.split()) >= _WORTH_MARKING else left) + book.slice(start, end)
            at = end
        return said

    def request(self) -> Request[Gleanings]:
        page = self._page
        found = [*map(page.listed, page.proposals), *(f"{PASSAGE} {page.extent(span)}" for span in self._passages)]
        user = prompts.as_data("\n".join([page.numbered(self._marked), "FOUND", *found]))
        return Request("glean", prompts.render("glean"), user, Gleanings, 16000, 200 + 35 * len(found))

    def _new(self, items: Sequence[Item]) -> Iterator[Item]:
        known = [claim for _, claim in self._claims]
        for item in items:
            claim = self._claim(item) if isinstance(item, ReadClaim) else None
            is_known = isinstance(item, Passage) and any(
                shared(self.gate.about(item.at), span) > 0.5 for span in self._passages
            )
            if is_known or (claim and any(repeats(claim, old) for old in known)):
                yield Lost(item.at, reason="repeats_a_fact")
            else:
                known += [claim] if claim else []
                yield item

    def taken_in(self, said: Gleanings) -> ReadStretch:
        """A verse that had no full commentary gets one, if the new claims complete it."""
        reply = Reply(self._page, self.pointer)
        new = [*self._new([*reply.each(reply.added, said.add)])]
        outlined = {item.at for item in self.read.items if isinstance(item, Outline)}
        claims = [claim for item, claim in self._claims if item.verdict != "debris"]
        claims += [self._claim(item) for item in new if isinstance(item, ReadClaim)]
        new += [outline for outline in reply.outlines(claims) if outline.at not in outlined]
        items = tuple(sorted([*self.read.items, *new], key=lambda item: item.at[:2]))
        return replace(self.read, items=items, prompts=(*self.read.prompts, prompts.version("glean")))
