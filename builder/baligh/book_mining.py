"""One book, from its file to its candidate records."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from baligh.assist.admission import Gate
from baligh.assist.reading import Reading
from baligh.assist.replay import Replay
from baligh.assist.spans import Covered
from baligh.claims.claim import Claim, Mined, Refusal
from baligh.claims.excerpt import Excerpt, excerpts_of
from baligh.records import Record
from baligh.repair.edits import Repaired
from baligh.repair.lexicon import Lexicon
from baligh.repair.mend import mend
from baligh.rules.mining import Policy, mine, policy_for
from baligh.sources.book import Book, Span
from baligh.sources.config import BookConfig
from baligh.sources.read import read_book
from baligh.structure.layout import Layout, lay_out, with_roles
from baligh.tasks.glossary import Glossary
from baligh.tasks.views import records_of


@dataclass(frozen=True)
class MinedBook:
    repaired: Repaired
    layout: Layout
    records: list[Record]
    refusals: list[Refusal]
    policy: Policy


def read_and_lay_out(config: BookConfig, path: Path | None) -> tuple[Book, Layout]:
    book = read_book(config, path)
    return book, lay_out(book)


def _unread(excerpts: Sequence[Excerpt], read: Covered, policy: Policy) -> dict[str, Mined]:
    """What the rules find where no reader has looked."""
    unread = [excerpt for excerpt in excerpts if not read.holds(excerpt.span)]
    mined = mine(unread, policy)
    for name in (excerpt.entry.id for excerpt in unread if read.touches(excerpt.span)):
        claims, commentaries, refusals = mined[name]
        mined[name] = Mined(
            tuple(claim for claim in claims if not read.touches(claim.statement)),
            tuple(commentary for commentary in commentaries if not read.touches(commentary.span)),
            tuple(refusal for refusal in refusals if not read.touches(refusal.span)),
        )
    return mined


def mine_book(
    original: Book,
    reading: Reading | None = None,
    limit: int | None = None,
    policy: Policy | None = None,
    least_noted: float = Policy.least_noted,
) -> MinedBook:
    """The caller holds the reading against the source's hash; see `Reading.check_source`.

    With no policy, the book has its own, with `least_noted`.
    """
    replay, lexicon = Replay(reading, original) if reading else None, Lexicon(original.bare)
    layout, entries = with_roles(original, replay.roles() if replay else {}, limit)
    edits, refusals = replay.edits(lexicon) if replay else ({}, [])
    repaired = mend(original, lexicon, edits.values())
    refusals = [refusal._replace(span=Span(*map(repaired.moved, refusal.span))) for refusal in refusals]
    excerpts = excerpts_of(repaired.book, layout, entries)
    policy = policy or replace(policy_for(original.config, excerpts), least_noted=least_noted)
    confirmed, refused = replay.confirmed(Gate(replay.source, repaired, excerpts), repaired) if replay else ({}, [])
    # A book of which no reply could be used has not been read, and the rules keep it.
    read = replay.covered(repaired) if replay and replay.reading.readers else Covered(repaired.book, ())
    mined = _unread(excerpts, read, policy)
    found = [(one, mined.get(one.entry.id, Mined()), confirmed.get(one.entry.id, [])) for one in excerpts]
    claims = (made for _, by_rule, own in found for made in (*own, *by_rule.claims) if isinstance(made, Claim))
    glossary = Glossary(repaired.book, claims)
    outputs = [records_of(*entry, glossary, policy.least) for entry in found]
    refusals += [*refused, *(refusal for output in outputs for refusal in output.refusals)]
    return MinedBook(repaired, layout, [record for output in outputs for record in output.records], refusals, policy)


def model_facts(reading: Reading | None) -> dict[str, Any]:
    """What the manifest says of who read the book."""
    if not (reading and reading.readers):
        return {"model": None, "judges": None, "prompts": None}
    return {"model": ", ".join(reading.readers), "judges": reading.judges, "prompts": reading.prompts}
