"""A model's findings, turned into spans of the repaired book and put to the guards."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from rapidfuzz.distance import Levenshtein

from baligh.arabic.dialects import MSA
from baligh.arabic.letters import inside_word, normalise, plain
from baligh.arabic.rewrites import rewrite_objection
from baligh.assist.shapes import Pointed, PointedClaim, PointedQuestion, PointedRewrite
from baligh.assist.stages import MOST_VERSES, Answered, Findings
from baligh.claims.bounds import points_at_nothing, tidy
from baligh.claims.claim import KINDS, Claim, Refusal, Written
from baligh.claims.question import question_objection
from baligh.claims.scene import Scene
from baligh.claims.stance import is_rejected, voice_at
from baligh.repair.edits import Edit
from baligh.repair.lexicon import Lexicon
from baligh.resources import settings
from baligh.sources.book import Book, Span
from baligh.tasks.sharh import Inverted
from baligh.tasks.tahwil import Rewritten

_NEEDS_NO_TERM = {"variant", "meaning", "simile", "background", "parallel"}
_ASPECTS = {
    *_NEEDS_NO_TERM,
    "word",
    "usage",
    "plural",
    "case",
    "pronoun",
    "syntax",
    "origin",
    "form",
    "phrase",
    "reason",
    "figure",
}
_SHORTEST_PASSAGE = 6  # words


class _Refused(Exception):
    """Its argument is the reason."""


@dataclass
class Proposals:
    claims: list[Claim] = field(default_factory=list)
    inverted: dict[Span, Inverted] = field(default_factory=dict)
    rewritten: dict[Span, Rewritten] = field(default_factory=dict)
    refusals: list[Refusal] = field(default_factory=list)


def proposed_edits(findings: Findings, book: Book, lexicon: Lexicon) -> Iterator[Edit | Refusal]:
    for answered in findings.readings:
        for edit in answered.reading.edits:
            unit = answered.stretch.unit(edit.line) or answered.stretch.units[0]
            before = plain(edit.before.strip())
            start = book.plain.find(before, unit.start, unit.end) if before and answered.stretch.unit(edit.line) else -1
            end, detail = start + len(before), f"{edit.before} → {edit.after}"[:200]
            if start < 0 or inside_word(book.plain, start) or inside_word(book.plain, end):
                yield Refusal("not_in_book", Span(unit.start, unit.end), findings.model, detail)
            elif lexicon.spoils_a_word(book.bare[start:end], edit.after):
                yield Refusal("repair_changes_a_word", Span(start, end), findings.model, detail)
            else:
                yield Edit(start, end, normalise(edit.after.strip()))


@dataclass(frozen=True)
class _Reader:
    """Reads the items of one reply that point into one entry."""

    answered: Answered
    scene: Scene
    original: Book
    moved: Callable[[int], int]
    model: str

    def span(self, pointed: Pointed) -> Span:
        span = self.answered.stretch.span(pointed)
        if span is None:
            raise _Refused("wrong_line_numbers")
        start, end = self.moved(span.start), self.moved(span.end)
        sentence = self.scene.sentences[self.scene.index_at(end - 1)]
        return Span(start, sentence.end if end >= sentence.stop else end)  # with the verses that it announces

    def verses(self, numbers: list[int], span: Span) -> tuple[int, ...]:
        units = [*map(self.answered.stretch.unit, numbers)]
        lines = sorted(unit.line for unit in units if unit and unit.mark)
        in_reach = self.scene.candidates(self.scene.sentences[self.scene.index_at(span.start)], reach_back=True)
        is_run = len(lines) == len(units) <= MOST_VERSES and all(b == a + 1 for a, b in pairwise(lines))
        if not is_run or not set(lines).issubset(in_reach):
            raise _Refused("wrong_line_numbers")
        return tuple(lines)

    def check_verdict(self, kind: str, at: int) -> None:
        verdict = self.answered.verdicts.get((kind, at))
        if verdict is None or not (verdict.faithful and verdict.fitting):
            raise _Refused(
                "not_judged" if verdict is None else "judged_unfit" if verdict.faithful else "judged_unfaithful"
            )

    def given(self, verses: tuple[int, ...]) -> str:
        return " ".join(self.scene.text[slice(*self.scene.verses[line].span)] for line in verses)

    def claim(self, item: PointedClaim, at: int) -> Claim:
        scene, span = self.scene, self.span(item)
        if item.aspect not in _ASPECTS or item.persona not in settings("personas"):
            raise _Refused("reply_malformed")
        verses, is_gloss = self.verses(item.verses, span), KINDS[item.aspect] == "gloss"
        needs_term = item.aspect not in _NEEDS_NO_TERM
        term = scene.find(plain(item.term), *span) if needs_term else None
        definition = scene.find(plain(item.meaning), term.end, span.end) if term and is_gloss else None
        if (needs_term and not term) or (is_gloss and not definition):
            raise _Refused("not_in_book")
        words = scene.words(*term) if term and verses and not is_gloss else []
        if words and not (scene.anchor(words, verses) or any(scene.echoes(word, verses) for word in words)):
            raise _Refused("term_not_in_verse")
        if term and definition:  # a line may hold several glosses, and this answer starts at its own
            lead = scene.text[span.start : term.start]
            span = Span(term.start - lead.endswith("«"), span.end) if len(lead) > 14 else span
        answer, given = scene.text[slice(*(definition or span))], f"{self.given(verses)} {item.term}".strip()
        question, follow_up = (" ".join(text.split()) for text in (item.question, item.follow_up))
        if reason := question_objection(question, answer, given):
            raise _Refused(reason)
        self.check_verdict("claim", at)
        short = None if question_objection(follow_up, answer, given) else follow_up
        written = Written(question, item.persona, short, verses)
        return Claim(item.aspect, span, verses, term, definition, miner=self.model, written=written)

    def passage(self, pointed: Pointed) -> Span:
        """A slice that can be an answer by itself, in the author's own voice."""
        scene, span = self.scene, tidy(self.scene, self.span(pointed), keep_start=True)
        if isinstance(span, str):
            raise _Refused(span)
        if scene.book.has_gap(*span):
            raise _Refused("editor_inside")
        if len(scene.words(*span)) < _SHORTEST_PASSAGE:
            raise _Refused("cut_short")
        voice = voice_at(scene, span.start + 2)
        if voice and voice.cue.start < span.start:
            raise _Refused("speaker_left_out")
        return span

    def inverted(self, item: PointedQuestion, at: int) -> Inverted:
        scene, span, question = self.scene, self.passage(item), " ".join(item.question.split())
        verses = self.verses(item.verses, span)
        if points_at_nothing(scene, Span(span.start + (scene.text[span.start] in "وف"), span.end)):
            raise _Refused("dangling_start")
        if is_rejected(scene, Claim("remark", span), voice_at(scene, span.start + 2)):
            raise _Refused("rejected_by_author")
        given, answer = self.given(verses), scene.text[slice(*span)]
        if reason := question_objection(question, answer, given, is_inverted=True):
            raise _Refused(reason)
        self.check_verdict("question", at)
        return Inverted(span, verses, question, self.model)

    def rewritten(self, item: PointedRewrite, at: int) -> Rewritten:
        span, dialects = self.passage(item), self.answered.stretch.dialects
        if at >= len(dialects):
            raise _Refused("not_judged")
        target, seen = self.scene.book.slice(*span), self.answered.stretch.span(item) or span
        if span.end - span.start < 0.9 * (seen.end - seen.start) or span.end > self.moved(seen.end) + 1:
            raise _Refused("cut_short")  # the rewrite is of other words than the passage that could stand
        msa, in_dialect = item.msa.strip(), item.dialect.strip()
        for kind, variety, text in ((MSA, MSA, msa), ("dialect", dialects[at], in_dialect)):
            if reason := rewrite_objection(target, text, variety):
                raise _Refused(reason)
            self.check_verdict(kind, at)
        distance = Levenshtein.distance(self.original.slice(*seen), target)
        granularity = "sentence" if item.first == item.last else "block"
        return Rewritten(span, msa, dialects[at], in_dialect, granularity, item.self_contained, distance, self.model)


def proposals(
    findings: Findings, scenes: dict[str, Scene], original: Book, moved: Callable[[int], int]
) -> dict[str, Proposals]:
    """By entry."""
    found: dict[str, Proposals] = defaultdict(Proposals)
    for answered in findings.readings:
        reading = answered.reading
        for items in (reading.claims, reading.questions, reading.rewrites):
            for at, item in enumerate(items):
                unit = answered.stretch.unit(item.first) or answered.stretch.units[0]
                reader, own = _Reader(answered, scenes[unit.entry], original, moved, findings.model), found[unit.entry]
                try:
                    if isinstance(item, PointedClaim):
                        own.claims.append(reader.claim(item, at))
                    elif isinstance(item, PointedQuestion):
                        asked = reader.inverted(item, at)
                        own.inverted.setdefault(asked.span, asked)
                    elif isinstance(item, PointedRewrite):
                        passage = reader.rewritten(item, at)
                        own.rewritten.setdefault(passage.span, passage)
                except _Refused as refused:
                    detail = getattr(item, "question", None) or getattr(item, "msa", "")
                    own.refusals.append(
                        Refusal(refused.args[0], Span(moved(unit.start), moved(unit.end)), findings.model, detail[:300])
                    )
    return found
