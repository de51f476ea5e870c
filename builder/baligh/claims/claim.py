"""A claim is one thing that the author says. Miners propose claims; the guards admit or refuse them."""

from dataclasses import dataclass
from typing import NamedTuple

from baligh.sources.book import Span

RULES = "rules"

# An aspect is the question that a claim answers. Its kind goes in `fact_kind`.
KINDS = {
    "word": "gloss",  # what a word means
    "usage": "gloss",  # what an idiom means
    "plural": "gloss",  # what a plural is the plural of
    "case": "grammar",
    "slot": "grammar",  # where a conditional's answer, a predicate or an object stands
    "pronoun": "grammar",
    "particle": "grammar",
    "syntax": "grammar",  # any other point of grammar
    "origin": "morphology",
    "form": "morphology",
    "variant": "variant",
    "meaning": "meaning",  # of the whole verse
    "phrase": "meaning",
    "reason": "meaning",  # why the poet chose these words
    "remark": "meaning",  # any other comment on a phrase
    "figure": "rhetoric",
    "simile": "rhetoric",
    "background": "background",
    "parallel": "parallel",
}


class Voice(NamedTuple):
    """Whom the author is quoting."""

    cue: Span  # قال الخليل (al-Khalīl said), or قيل (it is said)
    name: Span | None


class Written(NamedTuple):
    """A user turn that a model wrote, and that passed the question guard and the judge."""

    text: str
    persona: str
    follow_up: str | None  # the same question as a later turn of a dialogue
    verses: tuple[int, ...]  # what the asker has in view


@dataclass(slots=True)
class Claim:
    aspect: str
    statement: Span  # the author's whole statement, with his support for it
    verses: tuple[int, ...] = ()  # the lines that it explains
    term: Span | None = None  # the words that it is about
    definition: Span | None = None
    miner: str = RULES
    is_bound: bool = False  # the gloss says what the poet meant here, not what the word means anywhere
    written: Written | None = None
    # Set by the guards:
    voice: Voice | None = None
    in_verse: Span | None = None  # the term as the verse spells it

    @property
    def kind(self) -> str:
        return KINDS[self.aspect]


class Refusal(NamedTuple):
    reason: str
    span: Span
    miner: str = RULES
    detail: str = ""
