"""`sharh_kamil`: several claims on one subject, under fixed headings."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from baligh.claims.aspects import ASPECTS, HEADINGS
from baligh.claims.claim import About, Claim
from baligh.tasks.asking import from_templates, key_of, quoting
from baligh.tasks.record import EntryRecords, Part, all_right, made_of, statement


def _heading(claim: Claim) -> str | None:
    return ASPECTS[claim.aspect].heading


def _is_on(claim: Claim, about: About) -> bool:
    return claim.about == about or (bool(claim.verses) and set(claim.verses) <= set(about.verses))


def _gives_the_meaning(claim: Claim) -> bool:
    """No book paraphrases a whole āya, so a phrase's meaning stands for that."""
    return claim.aspect in ("meaning", "occasion", "core") or (claim.aspect == "phrase" and claim.about.name == "aya")


def outlined(claims: Sequence[Claim], about: About) -> list[Claim]:
    """The subject's meaning, then the claims on it that repeat nothing. None, without a second heading."""
    on_it = sorted((c for c in claims if _is_on(c, about) and _heading(c)), key=lambda claim: claim.statement)
    chosen = [claim for claim in on_it if _gives_the_meaning(claim) and claim.about == about][:1]
    for claim in on_it if chosen else ():
        start, end = claim.statement
        # With no question before it, a note must name its own word, and a note on "the verse" must have only one.
        is_clear = (
            start <= claim.term.start < end if claim.term and claim.aspect != "occasion" else claim.about == about
        )
        if is_clear and not any(start < other.statement.end and other.statement.start < end for other in chosen):
            chosen.append(claim)
    return chosen if len({*map(_heading, chosen)}) > 1 else []


def confident_outlines(claims: Sequence[Claim], least: float) -> Iterator[list[Claim]]:
    """An outline is as good as its worst part, so it loses its least likely notes until it is likely enough."""
    nearby: dict[object, list[Claim]] = defaultdict(list)
    for claim in claims:
        if claim.about.name and claim.confidence():
            nearby[claim.verses[0] if claim.verses else claim.about].append(claim)
    for about in dict.fromkeys(claim.about for claim in claims if _gives_the_meaning(claim)):
        chosen = outlined([claim for key in about.verses or [about] for claim in nearby.get(key, ())], about)
        while chosen and all_right(chosen) < least:
            weakest = min(chosen[1:], key=Claim.confidence)
            chosen = outlined([claim for claim in chosen if claim is not weakest], about)
        yield from filter(None, [chosen])


def by_heading(claims: Sequence[Claim]) -> Iterator[tuple[str, list[Claim]]]:
    """Under each, in the book's order."""
    for heading in HEADINGS:
        if under := [claim for claim in claims if _heading(claim) == heading]:
            yield heading, sorted(under, key=lambda claim: claim.statement)


def add_full_commentary(output: EntryRecords, claims: Sequence[Claim]) -> None:
    """`claims` are as `outlined` gives them."""
    excerpt, about, sections = output.excerpt, claims[0].about, list(by_heading(claims))
    parts: list[Part] = []
    for heading, under in sections:
        parts += ["\n\n" * bool(parts) + f"{heading}:"]
        parts += [part for claim in under for part in ("\n", *statement(excerpt, claim))]
    asked = from_templates("sharh_kamil", key_of(claims[0]), on=about.name, **quoting(excerpt, about))
    output.add(
        "sharh_kamil",
        [(asked.text, parts)],
        about,
        source="composed",
        template=asked.template,
        **made_of(excerpt, [claim for _, under in sections for claim in under], all_right(claims)),
    )
