"""The requests for one book: profile, segment, then read and judge each stretch.

Prompts are made from the unrepaired book and from raw replies. No guard has a say in them, so that a changed guard
asks nothing again.
"""

import asyncio
from collections.abc import Iterator
from dataclasses import dataclass, field

from baligh import prompts
from baligh.arabic.dialects import MSA
from baligh.arabic.letters import plain
from baligh.assist import segment
from baligh.assist.shapes import BookProfile, Judgement, Pointed, Reading, Roles, Verdict
from baligh.assist.stretches import Stretch, stretches
from baligh.claims.scene import Scene
from baligh.models.request import Ask, Request, Size, Unusable
from baligh.resources import settings
from baligh.sources.book import Book
from baligh.structure.layout import Layout, chosen_entries, lay_out

PROMPTS = ("profile", "segment", "read", "judge")
_EXCERPTS, _EXCERPT = 5, 900
MOST_VERSES = 4
_MOST_QUESTIONS = 2
_LONGEST_JUDGED = 1800  # characters of any one text in a judge's item


@dataclass
class Answered:
    stretch: Stretch
    reading: Reading
    verdicts: dict[tuple[str, int], Verdict]  # by list and place in it


@dataclass
class Findings:
    """All that a model said of a book, as it said it."""

    model: str
    profile: dict[str, object] | None = None
    roles: dict[int, str] = field(default_factory=dict)
    readings: list[Answered] = field(default_factory=list)
    unusable: list[tuple[str, int]] = field(default_factory=list)  # the reason, and the offset that was asked about


def _profile_request(book: Book) -> Request[BookProfile]:
    step = max(len(book.bare) // _EXCERPTS, _EXCERPT)
    excerpts = "\n…\n".join(book.bare[start : start + _EXCERPT] for start in range(0, len(book.bare), step))
    return Request("profile", prompts.render("profile"), prompts.as_data(excerpts), BookProfile, 4000, 150)


def _prompt_facts(book: Book, layout: Layout, said: BookProfile | Unusable) -> dict[str, str]:
    own = layout.profile
    if isinstance(said, Unusable):
        return {"genre": own.genre, "unit": own.unit, "formulas": "، ".join(own.opening_formulas)}
    # These go into instructions, so only short plain words pass, and only formulas that are in the book.
    formulas = [text for text in said.opening_formulas[:5] if len(text) < 20 and text.replace(" ", "").isalpha()]
    unit = said.unit if len(said.unit) < 50 and said.unit.replace(" ", "").isalpha() else own.unit
    genre = said.genre if said.genre != "other" else own.genre
    return {"genre": genre, "unit": unit, "formulas": "، ".join(f for f in formulas if plain(f) in book.plain)}


def _read_request(book: Book, stretch: Stretch, facts: dict[str, str]) -> Request[Reading]:
    personas = "; ".join(f"{name} ({persona['register']})" for name, persona in settings("personas").items())
    claims, passages = stretch.most_claims, len(stretch.dialects)
    system = prompts.render("read", **facts, personas=personas, claims=claims, dialects=stretch.dialects)
    judging = Size("judge", len(prompts.render("judge")) + 290 * claims + 750 * passages, 20 * (claims + 2 * passages))
    return Request(
        "read", system, prompts.as_data(stretch.numbered(book)), Reading, 16000, 100 * claims + 250 * passages, judging
    )


def _judge_items(book: Book, stretch: Stretch, reading: Reading) -> Iterator[tuple[tuple[str, int], str]]:
    def quoted(pointed: Pointed) -> str | None:
        span = stretch.span(pointed)
        return " ".join(book.slice(*span).split()) if span and span.end - span.start <= _LONGEST_JUDGED else None

    def asked(verses: list[int], question: str, answer: str) -> str:
        units = filter(None, map(stretch.unit, verses[:MOST_VERSES]))
        shown = "".join(f"V: {book.slice(unit.start, unit.end)}\n" for unit in units if unit.mark)
        return f"{shown}Q: {' '.join(question[:400].split())}\nA: {answer}"

    for at, claim in enumerate(reading.claims[: stretch.most_claims]):
        if answer := quoted(claim):
            answer += (
                f"\n(given as: {' '.join(f'{claim.term} = {claim.meaning}'[:200].split())})" if claim.meaning else ""
            )
            yield ("claim", at), asked(claim.verses, f"{claim.question} / {claim.follow_up}", answer)
    for at, question in enumerate(reading.questions[:_MOST_QUESTIONS]):
        if answer := quoted(question):
            yield ("question", at), asked(question.verses, question.question, answer)
    for at, (rewrite, dialect) in enumerate(zip(reading.rewrites, stretch.dialects, strict=False)):
        if passage := quoted(rewrite):
            yield (MSA, at), f"P: {passage}\nR ({MSA}): {' '.join(rewrite.msa[:_LONGEST_JUDGED].split())}"
            yield ("dialect", at), f"R ({dialect}): {' '.join(rewrite.dialect[:_LONGEST_JUDGED].split())}"


async def _read(ask: Ask, book: Book, stretch: Stretch, facts: dict[str, str]) -> Answered | Unusable | None:
    reading = await ask(_read_request(book, stretch, facts))
    if not isinstance(reading, Reading):
        return reading
    items = dict(_judge_items(book, stretch, reading))
    if not items:
        return Answered(stretch, reading, {})
    listed = "\n".join(f"[{number}]\n{text}" for number, text in enumerate(items.values(), 1))
    judgement = await ask(
        Request("judge", prompts.render("judge"), prompts.as_data(listed), Judgement, 8000, 20 * len(items))
    )
    if not isinstance(judgement, Judgement):
        return judgement
    # If the judge speaks twice of one item, the harsher verdict stands.
    by_id = {v.id: v for v in sorted(judgement.verdicts, key=lambda v: not (v.faithful and v.fitting))}
    return Answered(stretch, reading, {key: by_id[n] for n, key in enumerate(items, 1) if n in by_id})


async def consult(ask: Ask, model: str, book: Book, layout: Layout, limit: int | None) -> Findings | None:
    """A stage waits until the one before is settled, since its answers shape the prompts."""
    findings = Findings(model)
    entries = chosen_entries(layout, limit)
    if not entries:
        return findings
    said = await ask(_profile_request(book))
    if said is None:
        return None
    if isinstance(said, Unusable):
        findings.unusable.append((said.reason, 0))
    else:
        findings.profile = said.model_dump()
    facts = _prompt_facts(book, layout, said)

    lines = [line for entry in entries for line in range(entry.first_line, entry.end_line) if line in layout.verses]
    windows = segment.windows(lines)
    system = prompts.render("segment", genre=facts["genre"])
    requests = [
        Request("segment", system, prompts.as_data(segment.outline(book, w)), Roles, 8000, 3 * len(w)) for w in windows
    ]
    usable = []
    for window, roles in zip(windows, await asyncio.gather(*map(ask, requests)), strict=True):
        if roles is None:
            return None
        if isinstance(roles, Roles) and segment.is_complete(window, roles):
            usable.append((window, roles))
        else:
            reason = roles.reason if isinstance(roles, Unusable) else "wrong_line_numbers"
            findings.unusable.append((reason, book.lines[window[0]].start))
    findings.roles = segment.reconcile(layout, usable)

    layout = lay_out(book, findings.roles) if findings.roles else layout
    parts = stretches(Scene(book, layout, entry) for entry in chosen_entries(layout, limit))
    for stretch, result in zip(parts, await asyncio.gather(*(_read(ask, book, s, facts) for s in parts)), strict=True):
        if result is None:
            return None
        if isinstance(result, Unusable):
            findings.unusable.append((result.reason, stretch.units[0].start))
        else:
            findings.readings.append(result)
    return findings
