"""A claim is one thing that the author says. Miners propose claims; the guards admit or refuse them."""

import re
from typing import NamedTuple

from xxhash import xxh3_64_hexdigest

from baligh.arabic.letters import CODEC, skeletons
from baligh.claims.aspects import KINDS
from baligh.sources.book import Book, Span
from baligh.subjects.finding import Subject

RULES = "rules"
_WEAK_LETTERS, _DOUBLED = "اوي".encode(CODEC), re.compile(rb"(.)(?=\1)")


class Voice(NamedTuple):
    """Whom the author is quoting."""

    cue: Span  # قال الخليل (al-Khalīl said), or قيل (it is said)
    name: Span | None


class Written(NamedTuple):
    """A user turn that a model wrote, and that passed the question guard and the judge."""

    text: str
    persona: str


class About(NamedTuple):
    """What a user turn shows: verses, by their lines, or another subject, or nothing."""

    verses: tuple[int, ...] = ()
    subject: Subject | None = None

    @property
    def name(self) -> str | None:
        return self.subject.name if self.subject else "verse" if self.verses else None


class Use(NamedTuple):
    """A task that a claim is fit for, and the chance that its record is right."""

    task: str
    confidence: float


class Claim(NamedTuple):
    aspect: str
    statement: Span  # the author's whole statement, with his support for it
    verses: tuple[int, ...] = ()  # the lines that it explains
    term: Span | None = None  # the words that it is about
    definition: Span | None = None
    paraphrase: Span | None = None  # the few words that say what a phrase means, where there are such
    sense: Span | None = None  # for a fact that follows a gloss, which sense of the term it is about
    in_verse: Span | None = None  # the term as the verse spells it
    voice: Voice | None = None
    miner: str = RULES
    rule: str | None = None
    written: Written | None = None
    uses: tuple[Use, ...] = ()
    id: str = ""
    subject: Subject | None = None  # where it explains no verse

    @property
    def about(self) -> About:
        return About(self.verses, self.subject and self.subject.whole)

    @property
    def kind(self) -> str:
        return KINDS[self.aspect]

    @property
    def meaning(self) -> Span | None:
        return self.definition or self.paraphrase

    def confidence(self, task: str = "qa") -> float:
        """Zero for a task that it is not fit for."""
        for name, confidence in self.uses:
            if name == task:
                return confidence
        return 0.0


class Commentary(NamedTuple):
    """All that the author says on some verses or another subject, as one slice."""

    verses: tuple[int, ...]
    span: Span
    miner: str = RULES
    rule: str | None = None
    confidence: float = 0.0
    subject: Subject | None = None


def claim_id(book: Book, claim: Claim) -> str:
    """Its source line and a hash of its consonants, which no repair changes. Who proposed it plays no part."""
    spans = (claim.term, claim.definition) if claim.term and claim.definition else (claim.statement,)
    letters = b" ".join(skeletons([book.plain[start:end] for start, end in spans]))
    consonants = _DOUBLED.sub(b"", letters.translate(None, _WEAK_LETTERS))
    return f"{book.place(spans[-1].start).source_line}-{xxh3_64_hexdigest(consonants)[:10]}"


class Refused(Exception):
    def __init__(self, reason: str, detail: str = "") -> None:
        self.reason, self.detail = reason, detail


class Refusal(NamedTuple):
    reason: str
    span: Span
    miner: str = RULES
    detail: str = ""


class Mined(NamedTuple):
    """What the rules give for one entry."""

    claims: tuple[Claim, ...] = ()
    commentaries: tuple[Commentary, ...] = ()
    refusals: tuple[Refusal, ...] = ()
