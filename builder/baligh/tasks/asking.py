"""User turns, from the templates in configs/."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from baligh.arabic.words import without_article
from baligh.choice import pick, stable_hash
from baligh.claims.aspects import ASPECTS
from baligh.claims.claim import About, Claim
from baligh.claims.excerpt import Excerpt
from baligh.resources import settings
from baligh.sources.book import Span
from baligh.sources.mushaf import SURAS
from baligh.subjects.finding import Subject

_NAMES = {1: ("هذا البيت", "البيت"), 2: ("هذين البيتين", "البيتين"), 3: ("هذه الأبيات", "الأبيات")}
_HEMISTICH_NAMES = {1: ("هذا الشطر", "الشطر"), 2: ("هذين الشطرين", "الشطرين"), 3: ("هذه الأشطر", "الأشطر")}


class Asked(NamedTuple):
    text: str
    template: str | None


def fill(templates: Sequence[str], name: str, key: str, **values: str) -> Asked:
    index = stable_hash(name + key) % len(templates)
    return Asked(templates[index].format_map(values), f"{name}.{index}")


@cache
def wording(task: str, which: str, subject: str | None) -> list[str]:
    """A subject's own, or else the task's."""
    own: list[str] = settings("subjects")[subject or "verse"].get(task, {}).get(which) or settings("tasks")[task][which]
    return own


def from_templates(task: str, key: str, which: str = "user", on: str | None = None, **values: str) -> Asked:
    name = (task if which == "user" else which) + f"_{on}" * (on not in (None, "verse"))
    return fill(wording(task, which, on), name, key, **values)


def _quoting_subject(subject: Subject) -> dict[str, str]:
    row = settings("subjects")[subject.name]
    if "shown" not in row:
        return {"subject": subject.text}
    sura, _, aya = (subject.ref or "").partition(":")
    shown = row["shown"].format(text=subject.text, sura=SURAS[int(sura) - 1] if aya else "", aya=aya)
    return {"verse": shown, "this": row["this"], "the": row["the"]}


def quoting(excerpt: Excerpt, about: About) -> dict[str, str]:
    """The values with which a template quotes and names its subject."""
    book, lines = excerpt.book, about.verses
    if not lines:
        return _quoting_subject(about.subject) if about.subject else {}
    names = _NAMES if excerpt.layout.verses[lines[0]].is_whole else _HEMISTICH_NAMES
    this, the = names[min(len(lines), 3)]
    return {"verse": book.slice(book.lines[lines[0]].start, book.lines[lines[-1]].end), "this": this, "the": the}


def key_of(claim: Claim) -> str:
    """What varies the wording. It holds no position, so every edition of a text gets the same questions."""
    return claim.id.partition("-")[2]


def unquoted(excerpt: Excerpt, span: Span | None) -> str:
    return excerpt.book.slice(*span).replace("«", "").replace("»", "") if span else ""


def as_spelled(excerpt: Excerpt, claim: Claim) -> str:
    """A glossed word as its verse spells it, less a particle that the gloss does not cover."""
    assert claim.in_verse and claim.term
    start, end = claim.in_verse
    spelled, headword = excerpt.text[start:end], excerpt.text[slice(*claim.term)]
    if spelled.endswith(headword):
        return excerpt.book.slice(*claim.term)
    opening = without_article(headword)[:2]
    particles = next((at for at in range(3) if spelled.startswith((opening, "ال" + opening), at)), 0)
    is_whole = spelled[:particles].strip("وفبكل") or "لل" in spelled[:3]
    return excerpt.book.slice(start + (0 if is_whole else particles), end)


def _term(excerpt: Excerpt, claim: Claim, has_verse: bool) -> str:
    if has_verse and claim.in_verse and claim.aspect == "word":
        return as_spelled(excerpt, claim)
    term, quoted = unquoted(excerpt, claim.term), claim.subject.quoted if has_verse and claim.subject else None
    if claim.aspect not in ("slot", "particle"):
        return quoted or term
    head, _, rest = term.partition(" ")  # جواب إذا (the answer of "when"): only the last words are the verse's
    link = rest.split(" ", 1)[0] + " " if rest.startswith(("في ", "من ")) else ""
    return f"{head} {link}«{quoted or rest.removeprefix(link).removeprefix('قوله').strip(': ()')}»"


def ask(excerpt: Excerpt, claim: Claim, key: str, about: About) -> Asked:
    """The bare question that a claim answers, when `about` is in view."""
    subject = about.name if claim.about.name else None
    term = _term(excerpt, claim, subject is not None)
    if subject in ("verse", "proverb") and claim.aspect == "word" and not claim.in_verse:
        return from_templates("qa", key, "by_root", term=term)
    name = claim.aspect + f"_{subject or 'alone'}" * (subject != "verse")
    values = {"term": term, "sense": unquoted(excerpt, claim.sense), **quoting(excerpt, about)}
    return fill(ASPECTS[claim.aspect].questions(subject or "alone"), name, key, **values)


@cache
def _personas(kinds: frozenset[str]) -> list[str]:
    return [name for name, persona in settings("personas").items() if kinds.issubset(persona["kinds"])]


def persona_for(claims: Sequence[Claim], key: str) -> str:
    return pick(_personas(frozenset([claim.kind for claim in claims])), "persona" + key)


def voice(persona: str) -> dict[str, str]:
    return {"persona": persona, "register": settings("personas")[persona]["register"]}


def in_voice(excerpt: Excerpt, persona: str, question: Asked, key: str, about: About) -> Asked:
    values = quoting(excerpt, about)
    subject = about.name if about.name and "verse" in values else "alone"
    name = persona + f"_{subject}" * (subject != "verse")
    framed = fill(settings("personas")[persona][subject], name, key, ask=question.text, **values)
    return Asked(framed.text, f"{framed.template}+{question.template}")


def as_written(excerpt: Excerpt, question: str, about: About) -> Asked:
    """A model never retypes a verse or an āya, so the book's or the muṣḥaf's own words go before its question."""
    shown = quoting(excerpt, about).get("verse")
    return Asked(f"{shown}\n{question}" if shown else question, None)
