"""Everything that the rules find in some entries: proposed, scored, and put to the guards, likeliest first."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from baligh.claims.claim import Claim, Commentary, Mined, Refusal, Use, claim_id
from baligh.claims.context import context_objection, holds_only_here
from baligh.claims.excerpt import Excerpt
from baligh.claims.guards import commentary_objection, objection
from baligh.claims.repeats import repeats
from baligh.claims.stance import voice_at
from baligh.resources import settings
from baligh.rules.evidence import Doubts
from baligh.rules.network import Floats
from baligh.rules.proposals import Proposals, are_second_cuts
from baligh.rules.scorer import Scorer, Scoring, shipped
from baligh.rules.spans import spans_of
from baligh.rules.table import RULES, Rule, follow_a_gloss, have_aspect, have_shape
from baligh.rules.tokens import Tokens
from baligh.rules.vocabulary import Ints
from baligh.sources.book import Span
from baligh.sources.config import BookConfig
from baligh.subjects.finding import Subject

LEAST_CONFIDENCE = 0.83
_RUN = 2_500_000  # characters that are tokenised together, which bounds the memory
_SEQUEL_REACH = 22  # tokens from a definition to what follows it
_SHORT_ANSWER = 3  # words, of which one misprinted spoils it
_A_RIVAL = 0.5  # the confidence of a sense that may be the verse's
_BUCKET = 256  # characters
_BARE_PLURAL = re.compile(r"جمع «?\w+»?(?: و«?\w+»?)?")  # the plural of X, or of X and Y


@dataclass(frozen=True)
class Policy:
    least: float = LEAST_CONFIDENCE
    least_noted: float = 0.5  # a proposal under this is not worth a line among the refusals; 0 notes even repeats
    scorer: Scorer | None = None  # the shipped one
    least_on_words: float = 0  # of a note on some words of a subject that is no verse


def policy_for(config: BookConfig, excerpts: Sequence[Excerpt]) -> Policy:
    """The config's bar, or else the highest that any subject which the book sets out asks."""
    if config.min_confidence or not excerpts:
        return Policy(config.min_confidence or LEAST_CONFIDENCE)
    rows = [settings("subjects")[name] for name in excerpts[0].subjects.set_out]
    least, on_words = (
        max([LEAST_CONFIDENCE, *(row.get(key, 0) for row in rows)])
        for key in ("least_confidence", "least_confidence_on_words")
    )
    return Policy(least, least_on_words=on_words)


class Scored(NamedTuple):
    """A proposal in the book's offsets."""

    rule: Rule
    statement: Span
    term: Span | None
    definition: Span | None
    in_verse: Span | None
    verses: tuple[int, ...]
    sense: Span | None
    subject: Subject | None
    is_misprinted: bool
    chances: Sequence[float]  # by the scorer's VERDICTS


def with_their_glosses(found: Proposals, is_sound: Ints) -> tuple[Proposals, Ints]:
    """Each sequel takes the term of the last sound gloss, and the second result has that gloss's row, or -1."""
    glosses = np.append(-1, is_sound[np.argsort(found.body[is_sound], kind="stable")])
    gloss = glosses[np.searchsorted(np.maximum.accumulate(found.definition_end[glosses[1:]]), found.start, "right")]
    is_near = (gloss >= 0) & (found.start - found.definition_end[gloss] < _SEQUEL_REACH) & follow_a_gloss(found.rule)
    gloss = np.where(is_near, gloss, -1)
    taken = {
        name: np.where(is_near, getattr(found, name)[gloss], getattr(found, name))
        for name in ("term", "lemma", "term_end")
    }
    return found._replace(**taken), gloss


def scored_columns(scoring: Scoring) -> tuple[Proposals, Doubts, Floats, Ints]:
    """Every proposal that has boundaries, with its chances and the row of the gloss that it follows."""
    found, doubts = scoring.shaped(scoring.proposals)
    is_sequel = follow_a_gloss(found.rule)
    chances = scoring.chances(found, doubts) * ~is_sequel[:, None]
    sound = np.flatnonzero(have_shape(found.rule, "gloss") & (chances[:, -1] + chances[:, 0] > 1))
    found, gloss = with_their_glosses(found, sound)
    rows = np.flatnonzero(gloss >= 0)
    chances[rows] = scoring.chances(found.take(rows), doubts.take(rows))
    return found, doubts, chances, gloss


def _spans(edges: Ints) -> list[Span | None]:
    return [Span(start, end) if start < end else None for start, end in edges.tolist()]


def scored(scoring: Scoring, least: float) -> Iterator[Scored]:
    """Likeliest first. Of two cuts of one fact that are both right, a reader's taste decides."""
    found, _, chances, gloss = scored_columns(scoring)
    spans, counts = spans_of(scoring.tokens, found), scoring.counts
    rows = np.flatnonzero(chances[:, :-1].max(1, initial=0) >= max(least, 1e-12))
    # A rule that can say what a note is about goes first, and so does a whole note before one view in it.
    is_vague = have_aspect(found.rule[rows], "remark", "syntax_option")
    delay = is_vague * 0.3 + are_second_cuts(found)[rows]
    rows = rows[np.argsort(delay - chances[rows, 0] - chances[rows, -1] / 2, kind="stable")]
    is_short = found.definition_end - found.body <= _SHORT_ANSWER
    return map(
        Scored,
        [RULES[number] for number in found.rule[rows].tolist()],
        map(Span._make, spans.statement[rows].tolist()),
        *(_spans(edges[rows]) for edges in (spans.term, spans.definition, spans.in_verse)),
        [tuple(range(first, end)) for first, end in spans.verses[rows].tolist()],
        _spans(spans.definition[gloss[rows]] * (gloss[rows, None] >= 0)),
        [scoring.subjects[number - 1] if number else None for number in found.subject[rows].tolist()],
        (is_short & (counts.unknown(found.body, found.definition_end) > 0))[rows].tolist(),
        chances[rows].astype(float).round(2).tolist(),
    )


def _with_the_ayas_and(text: str, found: Scored) -> Scored:
    """An opening "and" is dropped from an answer, unless it is the āya's own."""
    term, (start, end), quoted = found.term, found.statement, found.subject and found.subject.quoted
    if term and quoted and quoted[0] in "وف" and text[term.start - 1] == quoted[0] != text[term.start]:
        return found._replace(term=Span(term.start - 1, term.end), statement=Span(min(start, term.start - 1), end))
    return found


def _claim(excerpt: Excerpt, found: Scored) -> Claim:
    aspect, definition, is_gloss = found.rule.aspect, found.definition, found.rule.shape == "gloss"
    if aspect == "word" and definition and _BARE_PLURAL.fullmatch(excerpt.text, *definition):
        aspect = "plural"
    has_speaker = found.rule.shape not in ("name", "sequel") and aspect != "parallel"
    core = definition.start if is_gloss and definition else found.statement.start + 2
    return Claim(
        aspect,
        found.statement,
        found.verses,
        found.subject.span if found.subject and aspect == "occasion" else found.term,
        definition=definition if is_gloss else None,
        paraphrase=None if is_gloss else definition,
        sense=None if is_gloss else found.sense,
        in_verse=found.in_verse,
        voice=voice_at(excerpt, core) if has_speaker else None,
        rule=found.rule.name,
        subject=found.subject,
    )


def _uses(claim: Claim, found: Scored, least: float) -> tuple[Use, ...]:
    qa, in_context, alone, reverse, _ = found.chances
    is_as_scored = claim.verses == found.verses and (claim.about.name or not claim.definition or alone > 0)
    uses = [Use("qa", qa if is_as_scored else min(qa, alone))]
    is_quoted = claim.in_verse or (claim.subject and claim.subject.quoted)
    if claim.meaning and is_quoted and claim.aspect in ("word", "phrase"):
        uses.append(Use("gloss_context", in_context))
    if claim.definition:
        uses.append(Use("gloss", alone))
    if claim.aspect == "word" and not claim.voice:
        uses.append(Use("gloss_reverse", min(reverse, alone)))
    if claim.aspect == "occasion" and claim.meaning:
        uses.append(Use("gloss_reverse", reverse))
    return tuple(use for use in uses if use.confidence >= least)


def _senses_in_verses(excerpt: Excerpt, proposals: Sequence[Scored]) -> dict[Span, Span]:
    """An author who lists a word's senses gives the verse's first, or marks it with "here"."""
    glosses = [
        (not holds_only_here(excerpt, found.term, found.definition), found.definition, found.in_verse)
        for found in proposals
        if found.in_verse and found.term and found.definition and found.chances[0] >= _A_RIVAL
        if found.rule.shape == "gloss"
    ]
    return {in_verse: definition for _, definition, in_verse in sorted(glosses, reverse=True)}


class _Admission:
    """One entry's proposals, which come likeliest first."""

    def __init__(self, excerpt: Excerpt, policy: Policy, proposals: Sequence[Scored]) -> None:
        self._excerpt, self._least, self._notes_all = excerpt, policy.least, not policy.least_noted
        self._least_on_words = max(policy.least, policy.least_on_words)
        self._claims: list[Claim] = []
        self._commentaries: list[Commentary] = []
        self._refusals: list[Refusal] = []
        self._nearby: dict[int, list[Claim]] = defaultdict(list)
        self._senses = _senses_in_verses(excerpt, proposals)
        for found in proposals:
            self._consider(found)

    def _refuse(self, reason: str, found: Scored) -> None:
        self._refusals.append(Refusal(reason, found.statement, detail=f"{found.rule.name} {found.chances[0]:.2f}"))

    def _consider_commentary(self, found: Scored) -> None:
        commentary = Commentary(
            found.verses, found.statement, rule=found.rule.name, confidence=found.chances[0], subject=found.subject
        )
        is_unsure = commentary.confidence < self._least
        if reason := "low_confidence" if is_unsure else commentary_objection(self._excerpt, commentary):
            self._refuse(reason, found)
        else:
            self._commentaries.append(commentary)

    def _consider(self, found: Scored) -> None:
        if found.rule.shape == "commentary":
            return self._consider_commentary(found)
        if max(found.chances[: 4 if found.definition else 1]) < self._least:
            return self._refuse("low_confidence", found)
        excerpt, claim = self._excerpt, _claim(self._excerpt, _with_the_ayas_and(self._excerpt.text, found))
        buckets = range(claim.statement.start // _BUCKET, claim.statement.end // _BUCKET + 1)
        if any(repeats(claim, other) for bucket in buckets for other in self._nearby[bucket]):
            return self._refuse("repeats_a_fact", found) if self._notes_all else None
        if claim.definition and claim.verses and (reason := context_objection(excerpt, claim, self._senses)):
            self._refuse(reason, found)
            claim = claim._replace(verses=(), in_verse=None)
        if claim.definition and claim.term and holds_only_here(excerpt, claim.term, claim.definition):
            found = found._replace(chances=[*found.chances[:2], 0, 0, found.chances[-1]])
        is_on_words = claim.subject and claim.term and claim.aspect != "occasion"
        uses = _uses(claim, found, self._least_on_words if is_on_words else self._least)
        if reason := "misprinted" if found.is_misprinted else objection(excerpt, claim) if uses else "low_confidence":
            return self._refuse(reason, found)
        claim = claim._replace(uses=uses, id=claim_id(excerpt.book, claim))
        self._claims.append(claim)
        for bucket in buckets:
            self._nearby[bucket].append(claim)
        return None

    def result(self) -> Mined:
        return Mined(
            tuple(sorted(self._claims, key=lambda claim: (claim.meaning or claim.statement, claim.statement))),
            tuple(sorted(self._commentaries, key=lambda commentary: commentary.span)),
            tuple(sorted(self._refusals, key=lambda refusal: refusal.span)),
        )


def runs_of(excerpts: Sequence[Excerpt]) -> Iterator[Sequence[Excerpt]]:
    first = 0
    for at, excerpt in enumerate(excerpts):
        if at > first and excerpt.span.end - excerpts[first].span.start > _RUN:
            yield excerpts[first:at]
            first = at
    yield from filter(None, [excerpts[first:]])


def scoring_of(run: Sequence[Excerpt], scorer: Scorer) -> Scoring:
    return Scoring(Tokens(run, scorer.vocabulary), scorer.weights)


def mine(excerpts: Sequence[Excerpt], policy: Policy = Policy()) -> dict[str, Mined]:
    """By entry. The entries are of one book, in its order."""
    mined: dict[str, Mined] = {}
    for run in runs_of(excerpts):
        proposals, starts = [list[Scored]() for _ in run], [one.span.start for one in run]
        for found in scored(scoring_of(run, policy.scorer or shipped()), min(policy.least, policy.least_noted)):
            proposals[bisect_right(starts, found.statement.start) - 1].append(found)
        mined |= {one.entry.id: _Admission(one, policy, own).result() for one, own in zip(run, proposals, strict=True)}
    return mined
