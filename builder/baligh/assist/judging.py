"""The request that has a stretch's records judged. It shows those that passed the guards, as they will ship."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import NamedTuple

from baligh import prompts
from baligh.assist.admission import Gate
from baligh.assist.pointing import fault_of
from baligh.assist.proposing import who_wrote
from baligh.assist.reading import RIGHT, GlossTask, Item, Outline, Passage, ReadClaim, ReadStretch, Rewrite
from baligh.assist.replay import Standing
from baligh.assist.shapes import Judgement
from baligh.claims.claim import Claim, Commentary
from baligh.models.request import Request
from baligh.sources.book import Span
from baligh.tasks.hiwar import Talk
from baligh.tasks.record import statement, text_of, with_voice
from baligh.tasks.sharh import Inverted
from baligh.tasks.sharh_kamil import by_heading
from baligh.tasks.tahwil import Rewritten

_GLOSS_LABELS: dict[GlossTask, str] = {"gloss_context": "here", "gloss": "alone", "gloss_reverse": "reverse"}
_OF_A_PLURAL: dict[GlossTask, str] = {"gloss": "singular"}
_AROUND_AN_EDIT = 18  # characters
_AFTER_A_GLOSS = 70  # characters


class Key(NamedTuple):
    """What one verdict is about."""

    item: int
    gloss: GlossTask | None = None


class Mended(NamedTuple):
    number: int
    before: str
    span: Span


def _verses(standing: Standing) -> tuple[int, ...]:
    made = standing.made
    if isinstance(made, Talk):
        return made.about.verses
    return () if isinstance(made, Rewritten) else made[0].verses if isinstance(made, list) else made.verses


def _subject(made: Claim | Commentary) -> str:
    """An āya or a proverb stands where its verses would."""
    return f" V({made.subject.text})" if made.subject else ""


@dataclass
class Docket:
    """Numbered records. A record made of others' answers names them by number, so each is written out once."""

    gate: Gate
    keys: list[Key] = field(default_factory=list)
    _rows: list[str] = field(default_factory=list)
    _numbers: dict[str, int] = field(default_factory=dict)  # by claim
    _slices: list[tuple[Span, int]] = field(default_factory=list)
    _verse_names: dict[int, str] = field(default_factory=dict)

    def _number(self, key: Key) -> str:
        self.keys.append(key)
        return f"#{len(self.keys)}"

    def _shown(self, verses: Sequence[int]) -> str:
        for line in verses:
            if line not in self._verse_names:
                name = self._verse_names[line] = f"V{len(self._verse_names) + 1}"
                self._rows.append(f"{name} {self.gate.book.slice(*self.gate.book.lines[line][:2])}")
        return "".join(f" {self._verse_names[line]}" for line in verses)

    def _answer(self, claim: Claim) -> str:
        excerpt = self.gate.excerpt_at(claim.statement.start)
        assert excerpt
        return text_of(excerpt.book, statement(excerpt, claim))

    def _named(self, claim: Claim) -> str:
        return f"[{self._numbers[claim.id]}]" if claim.id in self._numbers else self._answer(claim)

    def _passage(self, span: Span) -> str:
        said, at, book = "", span.start, self.gate.book
        for answer, number in sorted(self._slices, key=lambda pair: (pair[0].start, -pair[0].end)):
            if at <= answer.start and answer.end <= span.end:
                said, at = f"{said}{book.slice(at, answer.start)}[{number}]", answer.end
        return said + book.slice(at, span.end)

    def _claim(self, item: int, claim: Claim) -> None:
        assert claim.written
        verses, book = self._shown(claim.verses) + _subject(claim), self.gate.book
        self._rows += [f"{self._number(Key(item))}{verses} Q {claim.written.text}", f"A {self._answer(claim)}"]
        self._numbers[claim.id] = len(self.keys)
        if not (claim.voice and claim.voice.cue.start < claim.statement.start):  # or it is no plain slice
            self._slices.append((claim.statement, len(self.keys)))
        if len(claim.uses) > 1 and claim.term and (meaning := claim.meaning):
            labels = _GLOSS_LABELS | _OF_A_PLURAL if claim.aspect == "plural" else _GLOSS_LABELS
            tasks = [(task, label) for task, label in labels.items() if claim.confidence(task)]
            numbers = " ".join(f"{self._number(Key(item, task))} {label}" for task, label in tasks)
            row = f"{numbers}: {book.slice(*claim.term)} = {text_of(book, with_voice(claim, [meaning]))}"
            self._rows.append(row + self._next_words(claim, meaning.end) * bool(claim.confidence("gloss_context")))

    def _next_words(self, claim: Claim, end: int) -> str:
        """Unless the answer above already shows enough of them."""
        words = self.gate.book.bare[end : end + _AFTER_A_GLOSS].partition("\n")[0].rpartition(" ")[0].strip(" .،")
        return f" → {words}" if words and claim.statement.end < end + _AFTER_A_GLOSS else ""

    def _composed(self, standing: Standing) -> None:
        made, verses = standing.made, self._shown(_verses(standing))
        head = self._number(Key(standing.number)) + verses
        if isinstance(made, Commentary):
            self._rows.append(f"{head}{_subject(made)} sharh {self._passage(made.span)}")
        elif isinstance(made, Inverted):
            self._rows += [f"{head} Q {made.question}", f"A {self._passage(made.span)}"]
        elif isinstance(made, Talk):
            self._rows.append(f"{head} dialogue {' '.join(f'{q} {self._named(claim)}' for q, claim in made.turns)}")
        elif isinstance(made, list):
            parts = (f"{heading}: {' '.join(map(self._named, under))}" for heading, under in by_heading(made))
            self._rows.append(f"{head} outline {' '.join(parts)}")

    def _rewrites(self, rewrites: Iterator[tuple[int, Rewritten]]) -> None:
        for span, pairs in groupby(rewrites, lambda pair: pair[1].span):
            self._rows.append(f"P {self.gate.book.slice(*span)}")
            self._rows += [f"{self._number(Key(item))} {made.variety} {made.text}" for item, made in pairs]

    def _edit(self, edit: Mended) -> None:
        book, (start, end) = self.gate.book, edit.span
        left = book.bare[max(start - _AROUND_AN_EDIT, 0) : start].rpartition("\n")[2].partition(" ")[2]
        right = book.bare[end : end + _AROUND_AN_EDIT].partition("\n")[0].rpartition(" ")[0]
        self._rows.append(
            f"{self._number(Key(edit.number))} edit {left}({edit.before} → {book.slice(start, end)}){right}"
        )

    def request(self, records: Sequence[Standing | Mended]) -> Request[Judgement]:
        """Claims go in the book's order, and what is made of them follows its last claim."""
        standing = [record for record in records if isinstance(record, Standing)]
        for record in sorted(standing, key=due_at):
            if isinstance(record.made, Claim):
                self._claim(record.number, record.made)
            elif not isinstance(record.made, Rewritten):
                self._composed(record)
        self._rewrites((number, made) for number, made, _ in standing if isinstance(made, Rewritten))
        for edit in records:
            if isinstance(edit, Mended):
                self._edit(edit)
        user = prompts.as_data(who_wrote(self.gate.book) + "\n".join(self._rows))
        return Request("judge", prompts.render("judge"), user, Judgement, 8000, 5 * len(self.keys))

    def verdicts(self, judgement: Judgement) -> dict[Key, str]:
        """If the judge speaks twice of one record, the fault stands."""
        said = dict.fromkeys(judgement.right, RIGHT) | {fault.id: fault_of(fault.kind) for fault in judgement.faults}
        return {key: said[number] for number, key in enumerate(self.keys, 1) if number in said}


def due_at(record: Standing | Mended) -> tuple[int, int]:
    if isinstance(record, Mended):
        return record.span.start, 0
    made = record.made
    if isinstance(made, Claim):
        return made.statement.start, 0
    if isinstance(made, Commentary | Inverted | Rewritten):
        return made.span.end, -1
    claims = made if isinstance(made, list) else [claim for _, claim in made.turns]
    return max(claim.statement.start for claim in claims), 1


def awaits_verdict(stretch: ReadStretch, record: Standing | Mended) -> bool:
    item = stretch.items[record.number]
    if isinstance(item, ReadClaim) and isinstance(record, Standing) and isinstance(record.made, Claim):
        claim = record.made
        return not item.verdict or any(claim.confidence(task) and not verdict for task, verdict in item.glosses.items())
    return not item.verdict


def reopened(stretch: ReadStretch, which: Collection[str]) -> ReadStretch:
    """Without some of the verdicts that an earlier prompt gave on claims, and on what is made of claims.

    `which` has kinds of fault, and the tasks whose passes are in doubt: a gloss task, or `sharh_kamil`.
    """

    def left(task: str, verdict: str | None) -> str | None:
        return None if (task if verdict == RIGHT else verdict) in which else verdict

    def cleared(item: Item) -> Item:
        if isinstance(item, ReadClaim):
            item = replace(item, glosses={task: left(task, said) for task, said in item.glosses.items()})
        if isinstance(item, Rewrite) or (isinstance(item, Passage) and not item.question):  # it is copied whole
            return item
        return replace(item, verdict=left("sharh_kamil" if isinstance(item, Outline) else "", item.verdict))

    is_current = prompts.version("judge") in stretch.prompts
    return stretch if is_current else replace(stretch, items=tuple(map(cleared, stretch.items)))


def with_verdicts(stretch: ReadStretch, verdicts: Mapping[Key, str], judges: Sequence[str]) -> ReadStretch:
    """A judge is shown only what stands, so one who sees a record again can fault it, and never clear it."""
    items = []
    for number, item in enumerate(stretch.items):
        if isinstance(item, ReadClaim):
            item = replace(item, glosses={t: verdicts.get(Key(number, t), said) for t, said in item.glosses.items()})
        items.append(replace(item, verdict=verdicts.get(Key(number), item.verdict)))
    return replace(
        stretch,
        items=tuple(items),
        judges=tuple(sorted({*stretch.judges, *judges})),
        prompts=tuple(dict.fromkeys([*stretch.prompts, prompts.version("judge")])),
    )
