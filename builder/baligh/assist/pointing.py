"""A reader's reply, which speaks of one page's numbers, turned into items that speak of the source file."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, TypeVar

from pydantic import BaseModel
from rapidfuzz.distance import Postfix, Prefix

from baligh.arabic.dialects import DIALECTS, MSA
from baligh.arabic.letters import MARK, WORD, cue, normalise, plain
from baligh.arabic.rewrites import MAX_SIMILARITY, similarity
from baligh.arabic.words import FUNCTION_WORDS
from baligh.assist import shapes
from baligh.assist.positions import Letters, Position
from baligh.assist.proposing import PASSAGE, Page
from baligh.assist.reading import (
    MENDED,
    UNANSWERED,
    Dialogue,
    GlossTask,
    Item,
    Lost,
    Mend,
    Outline,
    Passage,
    ReadClaim,
    Rewrite,
    Role,
)
from baligh.assist.sentences import Sentence, with_cited_verses
from baligh.assist.stretches import BASE_VERSE, CITED_VERSE, Unit
from baligh.claims.aspects import ASPECTS, KINDS, SHARH
from baligh.claims.bounds import without_announcement, without_connective
from baligh.claims.claim import About, Claim, Commentary, Refused, claim_id
from baligh.claims.excerpt import Excerpt
from baligh.claims.stance import transmitter_at, voice_in
from baligh.records import FAULTS
from baligh.repair.spelling import respell
from baligh.resources import settings
from baligh.sources.book import Span
from baligh.tasks.sharh_kamil import outlined

_ALONE: dict[str, tuple[GlossTask, ...]] = {"yes": ("gloss",), "reverse": ("gloss", "gloss_reverse")}
_EDGE_MARKS = " .،؛:؟!«»()[]{}\"'"
_BARE_ANNOUNCEMENT = cue(r" (?:ثم |حيث |كما )?[وف]?(?:قال|قالت|يقول|أنشد|قوله):$")  # and he said:
_BEFORE_A_POET = cue(r"[وف]?قالت? ")
M = TypeVar("M", bound=BaseModel)


def fault_of(kind: str) -> str:
    return kind if kind in FAULTS else "other"


def _user_turn(text: str) -> str:
    return " ".join(normalise(text, keep_tatweel=True).replace("?", "؟").split())


def _less_and(excerpt: Excerpt, span: Span, term: Span | None = None) -> Span:
    """Without an opening "and", where that is surely no letter of the first word."""
    first = excerpt.words(span.start, min(span.end, span.start + 12))[:1] or [" "]
    term_at = term.start - span.start if term else None
    is_joined = (term_at == 1 and first[0][0] in "وف") or (first[0][0] == "و" and first[0][1:] in FUNCTION_WORDS)
    return Span(span.start + (is_joined and term_at != 0 and excerpt.text[span.start] == first[0][0]), span.end)


@dataclass(frozen=True)
class Pointer:
    """Between the book that the reader saw, which the rules had repaired, and the source."""

    seen: Letters
    source: Letters
    origin: Callable[[int], int]

    def position(self, span: Span) -> Position:
        found = self.source.position(Span(*map(self.origin, span)))
        if found is None:
            raise Refused("not_in_book")
        return found

    def edges(self, spans: list[Span]) -> tuple[tuple[Position, Position], ...]:
        return tuple(filter(None, (self.source.edges(Span(*map(self.origin, span))) for span in spans)))


class Reply:
    def __init__(self, page: Page, pointer: Pointer) -> None:
        self._page, self._book, self._find, self._at = page, page.book, pointer.seen.find, pointer.position
        self.confirmed: dict[int, Claim] = {}

    def _unit(self, number: int) -> Unit:
        if not 1 <= number <= len(self._page.units):
            raise Refused("wrong_line_numbers")
        return self._page.units[number - 1]

    def _excerpt(self, unit: Unit) -> Excerpt:
        return self._page.excerpts[unit.entry]

    def _run(self, numbers: list[int]) -> list[Unit]:
        first, last = self._unit(min(numbers, default=0)), self._unit(max(numbers, default=0))
        units = self._page.units[min(numbers) - 1 : max(numbers)]
        if first.entry != last.entry or any(b.line > a.line + 1 for a, b in pairwise(units)):
            raise Refused("wrong_line_numbers")
        return units

    def _verses(self, numbers: list[int]) -> tuple[int, ...]:
        units = self._run(numbers) if numbers else []
        if not all(unit.is_verse for unit in units):
            raise Refused("wrong_line_numbers")
        return tuple(unit.line for unit in units)

    def _span(self, cut: shapes.Cut, verses: tuple[int, ...] = ()) -> tuple[Excerpt, Span]:
        """`verses` are those that the question shows, which its answer need not repeat."""
        units = self._run(cut.lines)
        first, last, excerpt = units[0], units[-1], self._excerpt(units[0])
        opening = closing = Span(first.start, last.end)
        if WORD.search(cut.opens) and not first.is_verse:
            opening = self._sought(cut.opens, first.span, closing)
        if WORD.search(cut.ends) and not last.is_verse:
            rest = Span(opening.start, last.end)
            closing = self._sought(cut.ends, Span(max(last.start, opening.start), last.end), rest)
        span = Span(without_connective(excerpt.text, opening.start, closing.end), closing.end)
        if excerpt.text[span.end - 1] != ":" or last.mark:
            return excerpt, span
        # It announces a verse. Either that comes too, or the announcement goes.
        with_verse = with_cited_verses(excerpt, Sentence(last.start, last.end, last.line))
        if with_verse > last.end and last.line + 1 not in verses and not isinstance(cut, shapes.Retold):
            return excerpt, Span(span.start, with_verse)
        bare_cue = _BARE_ANNOUNCEMENT.search(excerpt.text, *span)
        is_whole = bare_cue or isinstance(cut, shapes.Retold) or last.line + 1 in verses
        end = bare_cue.start() if bare_cue else span.end if is_whole else without_announcement(excerpt, *span)
        return excerpt, Span(span.start, end)

    def _sought(self, words: str, *places: Span) -> Span:
        tries = (self._find(words, place, loosely=loosely) for loosely in (False, True) for place in places)
        if found := next(filter(None, tries), None):
            return found
        raise Refused("not_in_book")

    def _term(self, words: str, excerpt: Excerpt, span: Span, verses: tuple[int, ...]) -> Span | None:
        """In the answer, or else in its verses, or else as last mentioned."""
        earlier = Span(max(excerpt.span.start, self._page.units[0].start), span.start)
        places = [(span, False), *((self._book.lines[line].span, False) for line in verses), (earlier, True)]
        tries = (self._find(words, *place, loosely=loosely) for loosely in (False, True) for place in places)
        found = next(filter(None, tries), None)
        if found and excerpt.text.startswith(("وال", "فال"), found.start) and found.end - found.start > 4:
            return Span(found.start + 1, found.end)
        return found

    def _new_claim(self, said: shapes.Added) -> Claim:
        excerpt, span = self._span(said, verses := self._verses(said.verses))
        term, definition = self._term(said.term, excerpt, span, verses), None
        if said.definition and (KINDS[said.aspect] == "gloss" or said.aspect == "phrase"):
            if term is None:
                raise Refused("not_in_book")
            after_term = Span(term.end if span.start < term.end < span.end else span.start, span.end)
            definition = self._sought(said.definition, after_term, span)
        if said.aspect == "poet" and (lead := _BEFORE_A_POET.match(excerpt.text, *span)):
            span = Span(lead.end(), span.end)
        span = _less_and(excerpt, span, term)
        core = definition or span
        named = self._find(said.speaker, Span(excerpt.span.start, core.start + len(said.speaker) + 1), last=True)
        voice = (
            voice_in(excerpt, named, is_sure=True) if named else voice_in(excerpt, Span(span.start, core.start + 40))
        )
        voice = (
            None if said.aspect in ("poet", "parallel", "evidence") else voice or transmitter_at(excerpt, span.start)
        )
        if said.aspect == "phrase":
            return Claim(said.aspect, span, verses, term, paraphrase=definition, voice=voice)
        return Claim(said.aspect, span, verses, term, definition, voice=voice)

    def _stored(self, proposal: Claim | Commentary, **more: Any) -> ReadClaim | Passage:
        verses = tuple(self._at(self._book.lines[line].span) for line in proposal.verses)
        more["rule"] = proposal.rule
        if isinstance(proposal, Commentary):
            return Passage(self._at(proposal.span), verses=verses, **more)
        spans = {"term": proposal.term, "definition": proposal.meaning}
        if proposal.voice:
            spans |= {"cue": proposal.voice.cue, "speaker": proposal.voice.name}
        more |= {name: self._at(span) for name, span in spans.items() if span}
        name = claim_id(self._book, proposal)
        return ReadClaim(self._at(proposal.statement), id=name, aspect=proposal.aspect, verses=verses, **more)

    def _asked(self, claim: Claim, said: shapes.Kept, by_rule: bool) -> Item:
        if said.persona not in settings("personas"):
            raise Refused("reply_malformed")
        is_shown = claim.verses or (
            claim.term and self._page.excerpts[self._page.units[0].entry].subjects.aya(claim.term)
        )
        in_context = is_shown and (claim.paraphrase or (claim.definition and claim.aspect == "word"))
        tasks = [*["gloss_context"] * bool(in_context), *(_ALONE.get(said.alone, ()) if claim.definition else ())]
        turn = {"question": _user_turn(said.q), "persona": said.persona}
        item = self._stored(claim, by_rule=by_rule, glosses=dict.fromkeys(tasks), **turn)
        self.confirmed[said.id] = claim
        return item

    def kept(self, said: shapes.Kept) -> Iterator[Item]:
        if not 1 <= said.id <= len(self._page.proposals):
            raise Refused("wrong_line_numbers")
        proposed = self._page.proposals[said.id - 1]
        verses = self._verses(said.verses) if "verses" in said.model_fields_set else proposed.verses
        if isinstance(proposed, Commentary):
            proposal: Claim | Commentary = proposed._replace(verses=verses or proposed.verses)
            yield self._stored(proposal, by_rule=True)
        else:
            proposal = claim = proposed._replace(verses=verses)
            if said.aspect in KINDS and said.aspect != ASPECTS[proposed.aspect].read_as:
                proposal = claim = claim._replace(
                    aspect=said.aspect,
                    definition=claim.meaning if KINDS[said.aspect] == "gloss" else None,
                    paraphrase=claim.meaning if said.aspect == "phrase" else None,
                )
            yield self._asked(claim, said, by_rule=proposal == proposed)
        if isinstance(proposed, Claim) and proposal != proposed:
            yield self._stored(proposed, by_rule=True, veto=MENDED)

    def added(self, said: shapes.Added) -> Iterator[Item]:
        if said.aspect in KINDS:
            yield self._asked(self._new_claim(said), said, by_rule=False)
        elif said.aspect in (SHARH, PASSAGE):
            question, verses = _user_turn(said.q) if said.aspect == PASSAGE else None, self._verses(said.verses)
            yield self._stored(Commentary(verses, self._authors_own(said, verses)), question=question)
        else:
            raise Refused("reply_malformed")

    def _authors_own(self, cut: shapes.Cut, verses: tuple[int, ...] = ()) -> Span:
        excerpt, span = self._span(cut, verses)
        if (voice := transmitter_at(excerpt, span.start)) and voice.cue.start < span.start:
            raise Refused("speaker_left_out")
        return _less_and(excerpt, span)

    def fallen(self, findings: shapes.Findings) -> Iterator[Item]:
        why = {said.id: MENDED for said in findings.add} | {said.id: fault_of(said.kind) for said in findings.veto}
        kept = {said.id for said in findings.keep} - why.keys()
        for number, proposal in enumerate(self._page.proposals, 1):
            if number not in kept:
                yield self._stored(proposal, by_rule=True, veto=why.get(number, UNANSWERED))

    def dialogue(self, said: shapes.Talk) -> Iterator[Item]:
        claims = [self.confirmed[turn.id] for turn in said.turns if turn.id in self.confirmed]
        if said.persona not in settings("personas") or not claims:
            raise Refused("reply_malformed")
        if len(claims) < len(said.turns):
            raise Refused("needs_its_claims")
        turns = [(claim_id(self._book, claim), _user_turn(t.q)) for claim, t in zip(claims, said.turns, strict=True)]
        yield Dialogue(self._at(claims[0].statement), persona=said.persona, turns=tuple(turns))

    def outlines(self, claims: list[Claim]) -> Iterator[Item]:
        for verses in dict.fromkeys(claim.verses for claim in claims if claim.aspect == "meaning" and claim.verses):
            if chosen := outlined(claims, About(verses)):
                yield Outline(self._at(chosen[0].statement), claims=tuple(claim_id(self._book, c) for c in chosen))

    def rewrites(self, said: shapes.Retold) -> Iterator[Item]:
        span = self._authors_own(said)
        at, target = self._at(span), self._book.slice(*span)
        is_block = any(mark in target.rstrip(_EDGE_MARKS) for mark in ".؟!\n") or len(set(said.lines)) > 1
        for variety, text, known in ((MSA, said.msa, [MSA]), (said.variety, said.dialect, DIALECTS)):
            if variety not in known:
                yield Lost(at, reason="reply_malformed", detail=variety[:40])
            elif similarity(text, target) > MAX_SIMILARITY:  # not kept, since it is the book's own passage
                yield Lost(at, reason="rewrite_too_similar", detail=variety)
            else:
                size: Any = "block" if is_block else "sentence"
                yield Rewrite(
                    at, variety=variety, text=text.strip(), granularity=size, self_contained=said.self_contained
                )

    def edit(self, said: shapes.Slip) -> Iterator[Item]:
        unit = self._unit(said.line)
        start = self._book.plain.find(before := plain(said.before.strip()), unit.start, unit.end)
        found = self._sought(said.before, Span(start, start + len(before)) if start >= 0 else unit.span)
        span = self._sought(self._book.plain[slice(*found)], Span(found.start, unit.end))
        old, new = self._book.slice(*span).split(" "), normalise(said.after).strip(_EDGE_MARKS).split()
        head = Prefix.similarity(old, new)
        tail = Postfix.similarity(old[head:], new[head:])
        gone, made = (" ".join(words[head : len(words) - tail]).strip(_EDGE_MARKS) for words in (old, new))
        if gone and made:
            rest = Span(span.start + len(plain(" ".join(old[:head]))), span.end)
            yield Mend(self._at(self._sought(gone, rest)), after=self._with_vowels(gone, made))
        elif gone or made:
            raise Refused("repair_changes_a_word")

    @staticmethod
    def _with_vowels(before: str, after: str) -> str:
        """A model may leave out the book's vowels when it mends something else."""
        return respell(before, after) if not MARK.search(after) and MARK.sub("", before) != after else after

    def roles(self, findings: shapes.Findings) -> Iterator[Item]:
        for number, unit in enumerate(self._page.units, 1):
            if unit.mark == CITED_VERSE and number in findings.base:
                yield Role(self._at(unit.span), role="base")
            elif unit.mark == BASE_VERSE and number in findings.cited:
                yield Role(self._at(unit.span), role="cited")

    def each(self, place: Callable[[M], Iterator[Item]], proposals: list[M]) -> Iterator[Item]:
        for said in proposals:
            try:
                yield from [*place(said)]
            except Refused as refused:
                detail = said.model_dump_json(exclude_defaults=True, exclude={"msa", "dialect"})[:300]
                yield Lost(self._near(said), reason=refused.reason, detail=detail)

    def _near(self, said: BaseModel) -> Position:
        numbers = [said.line] if isinstance(said, shapes.Slip) else said.lines if isinstance(said, shapes.Cut) else []
        named = [self._page.units[number - 1] for number in numbers if 1 <= number <= len(self._page.units)]
        units = (unit.span for unit in [*named, *self._page.stretch.own])
        return self._at(next(span for span in units if self._book.letters[slice(*span)].strip()))


def items_of(findings: shapes.Findings, page: Page, pointer: Pointer) -> tuple[Item, ...]:
    """In the book's order. Of a veto and a confirmation of one proposal, the veto stands."""
    reply, overruled = Reply(page, pointer), {said.id for said in findings.veto} | {said.id for said in findings.add}
    kept = {said.id: said for said in findings.keep if said.id not in overruled}
    items = [
        *reply.each(reply.kept, list(kept.values())),
        *reply.each(reply.added, findings.add),
        *reply.fallen(findings),
        *reply.each(reply.dialogue, findings.dialogues),
        *reply.outlines(list(reply.confirmed.values())),
        *reply.each(reply.rewrites, findings.rewrites),
        *reply.each(reply.edit, findings.edits),
        *reply.roles(findings),
    ]
    return tuple(sorted(items, key=lambda item: item.at[:2]))
