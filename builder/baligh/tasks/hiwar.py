"""`hiwar`: one persona's short dialogue on one subject, one fact a turn."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from baligh.claims.claim import About, Claim
from baligh.claims.excerpt import Excerpt
from baligh.tasks.asking import as_written, ask, from_templates, in_voice, key_of, persona_for, voice
from baligh.tasks.record import EntryRecords, all_right, made_of, statement

_MOST_TURNS = 3


class Talk(NamedTuple):
    about: About
    persona: str
    turns: list[tuple[str, Claim]]  # each question as it is sent, but for a written first one, which lacks its verse


def add_talk(output: EntryRecords, talk: Talk) -> None:
    excerpt, claims = output.excerpt, [claim for _, claim in talk.turns]
    opening, *later = (question for question, _ in talk.turns)
    questions = [as_written(excerpt, opening, talk.about).text if claims[0].written else opening, *later]
    output.add(
        "hiwar",
        [(question, statement(excerpt, claim)) for question, claim in zip(questions, claims, strict=True)],
        talk.about,
        source="composed",
        **made_of(excerpt, claims, all_right(claims)),
        **voice(talk.persona),
    )


def _topics(claims: Sequence[Claim]) -> dict[About, list[Claim]]:
    """A note on a word joins the verses that a paraphrase takes together. Elsewhere "the verse" would be unclear."""
    together = {line: claim.verses for claim in claims if claim.aspect == "meaning" for line in claim.verses}
    topics = defaultdict(list)
    for claim in claims:
        if claim.about.name and claim.confidence():
            joined = together.get(claim.verses[0]) if claim.term and claim.verses else None
            topics[About(joined) if joined else claim.about].append(claim)
    return topics


def _question(excerpt: Excerpt, claim: Claim) -> tuple[str, str]:
    words = claim.in_verse or claim.term
    return claim.aspect, excerpt.text[slice(*words)] if words else ""


def _conversations(excerpt: Excerpt, claims: list[Claim], least: float) -> Iterator[list[Claim]]:
    """In the book's order. No turn overlaps the last, or asks its question again."""
    turns: list[Claim] = []
    for claim in sorted(claims, key=lambda claim: claim.statement):
        is_asked = _question(excerpt, claim) in [_question(excerpt, other) for other in turns]
        if turns and (is_asked or claim.statement.start < turns[-1].statement.end):
            continue
        if len(turns) == _MOST_TURNS or all_right([*turns, claim]) < least:
            yield turns
            turns = [] if len(turns) != 1 or claim.confidence() > turns[0].confidence() else turns
            if turns:
                continue
        turns = [*turns, claim]
    yield turns


def templated_talks(output: EntryRecords, claims: Sequence[Claim]) -> Iterator[Talk]:
    excerpt = output.excerpt
    for about, on_them in _topics(claims).items():
        for turns in _conversations(excerpt, on_them, output.least) if len(on_them) > 1 else ():
            if len(turns) > 1:
                keys = ["hiwar" + key_of(claim) for claim in turns]
                persona, asked = (
                    persona_for(turns, keys[0]),
                    [ask(excerpt, *pair, about) for pair in zip(turns, keys, strict=True)],
                )
                questions = [in_voice(excerpt, persona, asked[0], keys[0], about).text]
                questions += [
                    from_templates("hiwar", key, "follow_up", ask=question.text).text
                    for key, question in zip(keys[1:], asked[1:], strict=True)
                ]
                yield Talk(about, persona, [*zip(questions, turns, strict=True)])
