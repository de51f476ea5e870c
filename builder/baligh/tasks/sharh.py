"""`sharh`: the author's commentary, verbatim, asked for by its verse or by a question written for it."""

from dataclasses import dataclass

from baligh.arabic.letters import skeleton
from baligh.claims.claim import RULES, About, Commentary, Refusal
from baligh.sources.book import Span
from baligh.tasks.asking import as_written, from_templates, quoting
from baligh.tasks.record import EntryRecords, found_by


@dataclass(frozen=True)
class Inverted:
    span: Span
    verses: tuple[int, ...]
    question: str
    miner: str


def _gives_a_meaning(output: EntryRecords, span: Span) -> bool:
    """Or takes up much of a verse."""
    aspects = [claim.aspect for claim in output.claims if span.start <= claim.statement.start < span.end]
    return not {"meaning", "occasion", "ground", "story"}.isdisjoint(aspects) or (
        len(aspects) > 2 and "phrase" in aspects
    )


def add_mined(output: EntryRecords, commentary: Commentary) -> None:
    about = About(commentary.verses, commentary.subject)
    # A judge lets a gloss or two pass as a verse's commentary, and the scorer as a proverb's.
    is_in_doubt = about.name == ("proverb" if commentary.miner == RULES else "verse")
    if is_in_doubt and not _gives_a_meaning(output, commentary.span):
        output.refusals.append(Refusal("no_meaning", commentary.span, commentary.miner))
        return
    values = quoting(output.excerpt, about)
    asked = from_templates("sharh", skeleton("".join(values.values())), on=about.name, **values)
    output.add(
        "sharh",
        [(asked.text, [commentary.span])],
        about,
        template=asked.template,
        claims=output.claims_in(commentary.span),
        **found_by(commentary.miner, commentary.confidence, commentary.rule),
    )


def add_inverted(output: EntryRecords, item: Inverted) -> None:
    question = as_written(output.excerpt, item.question, About(item.verses)).text
    output.add(
        "sharh",
        [(question, [item.span])],
        About(item.verses),
        source="inverted",
        claims=output.claims_in(item.span),
        **found_by(item.miner),
    )
