"""Records, and answers put together from spans of the book."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from math import prod
from typing import Any

from baligh.choice import pick
from baligh.claims.claim import RULES, About, Claim, Refusal
from baligh.claims.excerpt import Excerpt
from baligh.claims.judged import JUDGED
from baligh.records import Message, Meta, Record
from baligh.sources.book import Book, Span
from baligh.structure.splits import split_of
from baligh.tasks.asking import wording

Part = Span | str  # the book's words, or a heading or mark between them


@cache
def _system_turns(task: str, subject: str | None) -> list[Message]:
    return [Message("system", text) for text in wording(task, "system", subject)]


def with_voice(claim: Claim, parts: Sequence[Part]) -> list[Part]:
    """A quoted view keeps its speaker."""
    first = next(part for part in parts if isinstance(part, Span))
    if claim.voice is None or first.start <= claim.voice.cue.start < first.end:
        return list(parts)
    return [claim.voice.cue, ": ", *parts]


def statement(excerpt: Excerpt, claim: Claim) -> list[Part]:
    text, span = excerpt.text, claim.statement
    is_closed = text[span.end - 1] in ".؟!" or text.rfind("\n", *span) + 1 in excerpt.verse_starts
    parts = with_voice(claim, [span] if is_closed else [span, "."])
    if claim.aspect == "difference" and claim.subject and claim.subject.span:  # the title opens the sentence
        return [Span(text.rfind("\n", 0, claim.subject.span.start) + 1, claim.subject.span.end), " ", *parts]
    return parts


def said_by(excerpt: Excerpt, claims: Iterable[Claim]) -> str | None:
    names = (excerpt.book.slice(*claim.voice.name) for claim in claims if claim.voice and claim.voice.name)
    return "، ".join(dict.fromkeys(names)) or None


def text_of(book: Book, parts: Iterable[Part]) -> str:
    return "".join([part if isinstance(part, str) else book.slice(*part) for part in parts])


def all_right(claims: Sequence[Claim]) -> float:
    """The chance that a record made of these is right. A judge has seen a read one whole."""
    return JUDGED if claims[0].written else round(prod([claim.confidence() for claim in claims]), 2)


def found_by(miner: str, confidence: float = JUDGED, rule: str | None = None) -> dict[str, Any]:
    """What `meta` says of who found a record. A model's have passed the rubric in the judge's prompt."""
    return {"miner": miner, "rule": rule, "confidence": confidence, "verdicts": None if miner == RULES else ("right",)}


def made_of(excerpt: Excerpt, claims: Sequence[Claim], confidence: float) -> dict[str, Any]:
    rules = "+".join([claim.rule for claim in claims if claim.rule]) or None
    facts = {"claims": tuple([claim.id for claim in claims]), "said_by": said_by(excerpt, claims)}
    return found_by(claims[0].miner, confidence, rules) | facts


@dataclass
class EntryRecords:
    """The records of one entry."""

    excerpt: Excerpt
    claims: Sequence[Claim]
    least: float  # the confidence that a record composed of rules' claims must keep
    records: list[Record] = field(default_factory=list)
    refusals: list[Refusal] = field(default_factory=list)
    _counts: Counter[str] = field(default_factory=Counter)

    def claims_in(self, span: Span) -> tuple[str, ...]:
        start, end = span
        return tuple([claim.id for claim in self.claims if start <= claim.statement[0] and claim.statement[1] <= end])

    def add(self, task: str, turns: Sequence[tuple[str, Sequence[Part]]], about: About = About(), **meta: Any) -> None:
        """`turns` pairs each question with its answer, and `about` is what the first question shows."""
        book, entry = self.excerpt.book, self.excerpt.entry
        messages, spans = [pick(_system_turns(task, about.name), turns[0][0])], list[Span]()
        for question, parts in turns:
            messages += [Message("user", question), Message("assistant", text_of(book, parts))]
            spans += [part for part in parts if not isinstance(part, str)]
        lines, subject = about
        shown = Span(book.lines[lines[0]].start, book.lines[lines[-1]].end) if lines else None
        shown = subject.span if subject and subject.name == "proverb" and task != "gloss_reverse" else shown
        meta["subject"] = about.name or ("headword" if meta.get("term") else None)
        label, slug = meta.get("source", "mined") if task == "sharh" else task, book.config.slug
        place = book.place(spans[0].start)
        facts = Meta(
            book=book.config.title or slug,
            book_slug=slug,
            entry_id=entry.id,
            poet=entry.poet,
            volume=place.volume,
            page=place.page,
            source_line=place.source_line,
            spans=tuple([book.text_span(*span) for span in spans]),
            context_span=book.text_span(*shown) if shown else None,
            subject_ref=subject.ref if subject else None,
            **meta,
        )
        name = f"{entry.id}-{label}-{self._counts[label]:02d}"
        self.records.append(Record(name, task, self._split, slug, tuple(messages), facts))
        self._counts[label] += 1

    @cached_property
    def _split(self) -> str:
        return split_of(self.excerpt.entry)
