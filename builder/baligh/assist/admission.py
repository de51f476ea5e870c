"""A reading's items, found again in the repaired book and put to the guards.

A reader and a judge have weighed their sense, so these guards hold only what text alone can prove. None looks at
sentence cuts, nor at the rule that made a proposal.
"""

from bisect import bisect_right
from collections.abc import Collection, Mapping, Sequence

from rapidfuzz.distance import Levenshtein

from baligh.arabic.letters import cuts_word
from baligh.arabic.rewrites import rewrite_objection
from baligh.assist.positions import Letters, Position
from baligh.assist.reading import Dialogue, GlossTask, Mend, Outline, Passage, ReadClaim, Rewrite
from baligh.claims.aspects import KINDS
from baligh.claims.bounds import stops_short, unclosed, with_marks
from baligh.claims.claim import About, Claim, Commentary, Refused, Voice, Written, claim_id
from baligh.claims.context import states_meaning
from baligh.claims.excerpt import Excerpt
from baligh.claims.judged import JUDGED
from baligh.claims.question import contains_words, question_objection
from baligh.claims.stance import is_plainly_rejected
from baligh.repair.edits import Edit, Repaired
from baligh.repair.guard import differences, drops_vowels
from baligh.repair.lexicon import Lexicon
from baligh.sources.book import Span
from baligh.tasks.glossary import MIN_REVERSE
from baligh.tasks.hiwar import Talk
from baligh.tasks.sharh import Inverted
from baligh.tasks.sharh_kamil import outlined
from baligh.tasks.tahwil import Rewritten

_MOST_VERSES = 12
_LONGEST_CLAIM, _LONGEST_PASSAGE = 2500, 12000  # characters
_SHORTEST_PASSAGE, _LONGEST_PHRASE = 5, 5  # words


def located(source: Letters, position: Position, inside: Span | None = None) -> Span:
    span = source.locate(position, inside)
    if span is None:
        raise Refused("words_gone")
    return span


def admitted_edit(item: Mend, source: Letters, lexicon: Lexicon) -> Edit:
    span = located(source, item.at)
    before = source.book.slice(*span)
    if "\n" in before + item.after or differences(before, item.after) is None:
        raise Refused("repair_changes_a_word")
    if drops_vowels(before, item.after):
        raise Refused("repair_drops_vowels")
    if lexicon.spoils_a_word(before, item.after):
        raise Refused("repair_changes_a_word")
    return Edit(*span, item.after)


class Gate:
    """Each public method gives what an item stands for, or raises `Refused`."""

    def __init__(self, source: Letters, repaired: Repaired, excerpts: Collection[Excerpt]) -> None:
        self.book, self._source, self._moved = repaired.book, source, repaired.moved
        self._excerpts, self._excerpt_starts = list(excerpts), [excerpt.span.start for excerpt in excerpts]
        self._verses: dict[Position, int] = {}

    def excerpt_at(self, offset: int) -> Excerpt | None:
        at = bisect_right(self._excerpt_starts, offset) - 1
        return self._excerpts[at] if at >= 0 and offset < self._excerpts[at].span.end else None

    def about(self, position: Position) -> Span:
        return Span(*map(self._moved, self._source.about(position)))

    def _letters(self, position: Position, inside: Span | None = None) -> Span:
        start, end = located(self._source, position, inside)
        start, end = self._moved(start), self._moved(end)
        return Span(start, end - (self.book.letters[end - 1] == " "))  # a repair may have parted it from the next word

    def _words(self, position: Position, excerpt: Excerpt, inside: Span | None) -> Span:
        span = self._letters(position, inside)
        if not excerpt.span.start <= span.start < span.end <= excerpt.span.end:
            raise Refused("outside_entry")
        if cuts_word(excerpt.text, *span):
            raise Refused("mid_word")
        return span

    def _whole_verses(self, excerpt: Excerpt, span: Span) -> Span:
        first, last = self.book.line_at(span.start), self.book.line_at(span.end - 1)
        opening, closing = excerpt.verses.get(first), excerpt.verses.get(last)
        if (opening and span.start > opening.span.start) or (closing and span.end < closing.span.end):
            raise Refused("cuts_a_verse")
        lines = self.book.lines
        return Span(lines[first].start if opening else span.start, lines[last].end if closing else span.end)

    def _answer(self, position: Position, longest: int) -> tuple[Excerpt, Span]:
        span = self._letters(position)
        excerpt = self.excerpt_at(span.start)
        if excerpt is None or span.end > excerpt.span.end:
            raise Refused("outside_entry")
        if cuts_word(excerpt.text, *span):
            raise Refused("mid_word")
        span = with_marks(excerpt.text, self._whole_verses(excerpt, span), closes=True)
        if span.end - span.start > longest:
            raise Refused("too_long")
        if unclosed(excerpt.text[slice(*span)]):
            raise Refused("unclosed_quotation")
        if stops_short(excerpt, span):
            raise Refused("cut_short")
        return excerpt, span

    def _verse_lines(self, positions: Sequence[Position], excerpt: Excerpt) -> tuple[int, ...]:
        for position in positions:
            if position not in self._verses:
                self._verses[position] = self.book.line_at(self._letters(position).start)
        return self._run([self._verses[position] for position in positions], excerpt)

    @staticmethod
    def _run(lines: Sequence[int], excerpt: Excerpt) -> tuple[int, ...]:
        run = tuple(range(min(lines), max(lines) + 1)) if lines else ()
        if not all(line in excerpt.verses for line in run):
            is_near = all(excerpt.entry.first_line <= line < excerpt.entry.end_line for line in run)
            raise Refused("no_verse" if is_near else "outside_entry")
        if len(run) > _MOST_VERSES:
            raise Refused("too_long")
        return run

    def _check_question(
        self, question: str, excerpt: Excerpt, answer: Span, given: Sequence[Span], is_inverted: bool = False
    ) -> None:
        known = " ".join([excerpt.text[start:end] for start, end in given])
        if reason := question_objection(question, excerpt.text[slice(*answer)], known, is_inverted):
            raise Refused(reason)

    def _check_asks(self, question: str, excerpt: Excerpt, claim: Claim, verses: Sequence[int]) -> None:
        given = [*(excerpt.verses[line].span for line in verses), *filter(None, [claim.term])]
        self._check_question(question, excerpt, claim.definition or claim.statement, given)

    def claim(self, item: ReadClaim, miner: str) -> Claim:
        excerpt, statement = self._answer(item.at, _LONGEST_CLAIM)
        printed = self._source.locate(item.at)
        term, meaning, cue, name = (
            at and with_marks(excerpt.text, self._words(at, excerpt, printed if at[:2] >= item.at[:2] else None))
            for at in (item.term, item.definition, item.cue, item.speaker)
        )
        verses, is_gloss, meaning = (
            self._verse_lines(item.verses, excerpt),
            KINDS[item.aspect] == "gloss",
            term and meaning,
        )
        if is_plainly_rejected(excerpt, meaning if is_gloss and meaning else statement):
            raise Refused("rejected_by_author")
        if item.question is None or item.persona is None:
            raise Refused("not_confirmed")
        claim = Claim(
            item.aspect,
            statement,
            verses,
            term,
            definition=meaning if is_gloss else None,
            paraphrase=None if is_gloss else meaning,
            in_verse=self._in_verse(excerpt, term, verses) if "gloss_context" in item.glosses else None,
            voice=cue and Voice(cue, name),
            miner=miner,
            rule=item.rule,
            subject=None if verses else excerpt.subjects.of_claim(term, statement, excerpt.span.start),
            written=Written(item.question, item.persona),
        )
        self._check_asks(item.question, excerpt, claim, verses)
        return claim._replace(id=claim_id(self.book, claim))

    @staticmethod
    def _in_verse(excerpt: Excerpt, term: Span | None, verses: Sequence[int]) -> Span | None:
        words = excerpt.words(*term) if term else []
        anchor = excerpt.anchor(words, verses)
        return anchor.in_verse if anchor and anchor.words == len(words) <= _LONGEST_PHRASE else None

    def gloss(self, claim: Claim, task: GlossTask) -> bool:
        """Whether the claim has what this task needs."""
        excerpt, meaning = self.excerpt_at(claim.statement.start), claim.meaning
        if not (excerpt and claim.term and meaning):
            return False
        definition = excerpt.text[slice(*meaning)]
        if unclosed(definition) or "\n" in definition or self.book.line_at(meaning.start) in excerpt.verses:
            raise Refused("not_a_definition")
        if self.book.line_at(claim.term.start) in excerpt.verses and task == "gloss_reverse":
            return False  # its answer would be a piece of a verse
        if task != "gloss_context":
            is_reversible = claim.aspect == "word" and not claim.voice and len(definition) >= MIN_REVERSE
            return bool(claim.definition) and (task == "gloss" or is_reversible)
        if not claim.in_verse:
            return bool(claim.subject and claim.subject.quoted)
        verse = excerpt.text[slice(*excerpt.verses[self.book.line_at(claim.in_verse.start)].span)]
        if states_meaning(verse, definition) or contains_words(verse, definition):
            raise Refused("context_states_meaning")
        return True

    def _prose(self, position: Position) -> tuple[Excerpt, Span]:
        excerpt, span = self._answer(position, _LONGEST_PASSAGE)
        if self.book.has_gap(*span):
            raise Refused("editor_inside")
        if len(excerpt.words(*span)) < _SHORTEST_PASSAGE:
            raise Refused("cut_short")
        return excerpt, span

    def passage(self, item: Passage, miner: str) -> Commentary | Inverted:
        excerpt, span = self._prose(item.at)
        verses = self._verse_lines(item.verses, excerpt)
        if is_plainly_rejected(excerpt, span):
            raise Refused("rejected_by_author")
        if item.question is not None:
            self._check_question(item.question, excerpt, span, [excerpt.verses[line].span for line in verses], True)
            return Inverted(span, verses, item.question, miner)
        title = None if verses else excerpt.subjects.title_over(span.start, excerpt.span.start)
        subject = title and excerpt.subjects.of_title(title)
        if not (verses or subject):
            raise Refused("no_verse")
        return Commentary(verses, span, miner, item.rule, JUDGED, subject)

    def rewrite(self, item: Rewrite, miner: str) -> Rewritten:
        _, span = self._prose(item.at)
        target = self.book.slice(*span)
        if reason := rewrite_objection(target, item.text, item.variety):
            raise Refused(reason)
        printed = with_marks(self._source.book.plain, located(self._source, item.at), closes=True)
        distance = Levenshtein.distance(self._source.book.slice(*printed), target)
        return Rewritten(span, item.variety, item.text, item.granularity, item.self_contained, distance, miner)

    def dialogue(self, item: Dialogue, claims: Mapping[str, Claim]) -> Talk:
        """A turn follows from the one before, so a dialogue ends where a claim has fallen."""
        turns: list[tuple[str, Claim]] = []
        for name, question in item.turns:
            if name not in claims:
                break
            turns.append((question, claims[name]))
        excerpt = self.excerpt_at(turns[0][1].statement.start) if len(turns) > 1 else None
        if excerpt is None:
            raise Refused("needs_its_claims")
        verses = self._run([line for _, claim in turns for line in claim.verses], excerpt)
        said_by_then = excerpt.span.start
        for question, claim in turns:
            if not said_by_then <= claim.statement.start < excerpt.span.end:
                raise Refused("turns_out_of_order")
            said_by_then = claim.statement.end
            self._check_asks(question, excerpt, claim, verses)
        if not verses:
            raise Refused("no_verse")
        return Talk(About(verses), item.persona, turns)

    @staticmethod
    def outline(item: Outline, claims: Mapping[str, Claim]) -> list[Claim]:
        standing = [claims[name] for name in item.claims if name in claims]
        chosen = outlined(standing, standing[0].about) if standing and item.claims[0] in claims else []
        if not chosen:
            raise Refused("needs_its_claims")
        return chosen
