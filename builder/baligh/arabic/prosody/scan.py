"""A poem's meter, form, rhyme and feet."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from baligh.arabic.letters import letter_count, normalise
from baligh.arabic.prosody import judges, meters
from baligh.arabic.prosody.hemistichs import Hemistich, cut_into_feet
from baligh.arabic.prosody.judges import Floats
from baligh.arabic.prosody.network import spell
from baligh.arabic.prosody.rhyme import all_rhyme, rhyme_letter
from baligh.arabic.verse import HEMISTICH_GAP

DOUBT = 0.05  # a bayt that the quick judge doubts more goes to the careful one
PROSE_PRIOR = 0.007
STRAY = 1e-3  # the chance that a bayt is unrelated to its poem, so that a few damaged ones cannot outvote the rest
_BAYTS_AT_ONCE = 8192
_LONGEST_HEMISTICH = 36
_NAMES = [*(meter for meter, _ in meters.PATTERNS), None]
_SAME_METER = np.array([[name == other for other in _NAMES] for name in _NAMES], np.float32)
Bayts = Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Scansion:
    meter: str | None
    form: str | None
    rhyme: str | None
    confidence: float
    _bayts: Bayts = field(default=(), repr=False, compare=False)

    @cached_property
    def hemistichs(self) -> tuple[Hemistich, ...]:
        """Each with its feet. They are worked out when first asked for, which takes far longer than the meter."""
        return tuple(cut_into_feet(self._bayts, self.meter, self.form)) if self.meter and self.form else ()

    def report(self) -> str:
        facts = {"meter": self.meter, "form": self.form, "rhyme": self.rhyme, "confidence": self.confidence}
        head = "\n".join(f"{name}: {'none' if value is None else value}" for name, value in facts.items())
        return "\n\n".join([head, *(half.report(number) for number, half in enumerate(self.hemistichs, 1))])


NO_METER = Scansion(None, None, None, 0.0)


def _bayts(hemistichs: str | Sequence[str]) -> list[tuple[str, str]]:
    text = hemistichs if isinstance(hemistichs, str) else "\n".join(hemistichs)
    halves = [spell(half) for half in HEMISTICH_GAP.sub("\n", normalise(text)).splitlines()]
    if isinstance(hemistichs, str) or len(halves) != len(hemistichs):
        halves = [half for half in halves if half]
    if 2 * sum(len(half) > 40 and letter_count(half) > _LONGEST_HEMISTICH for half in halves) > len(halves):
        return [(line, "") for line in halves]  # whole bayts, their middles unmarked
    return [pair for pair in zip(halves[::2], [*halves[1::2], ""], strict=False) if any(pair)]


def _lines(bayts: Bayts) -> list[str]:
    return [half for bayt in bayts for half in bayt if half]


def _odds(heard: Floats, sizes: Sequence[int]) -> Floats:
    """By poem and class, from the log-probabilities of each poem's bayts."""
    shares = judges.shares()
    votes = np.log(np.exp(heard) / shares + np.float32(STRAY))
    totals = np.add.reduceat(votes, np.cumsum([0, *sizes[:-1]])) + np.log([*shares[:-1], PROSE_PRIOR], dtype=np.float32)
    return np.exp(judges.log_softmax(totals))


def _judged(poems: Sequence[Bayts]) -> Floats:
    """By poem and class. Each poem has a bayt."""
    sizes, bayts = np.array([*map(len, poems)]), [bayt for poem in poems for bayt in poem]
    odds = _odds(judges.hear(judges.QUICK, bayts), sizes.tolist())
    doubted = (odds @ _SAME_METER).max(1) < 1 - DOUBT / sizes  # a poem's bayts can share one misreading
    if doubted.any():
        again = np.flatnonzero(doubted.repeat(sizes))
        careful = judges.hear(judges.CAREFUL, [bayts[at] for at in again])
        odds[doubted] = _odds(careful, sizes[doubted].tolist())
    return odds


def _verdicts(poems: Sequence[Bayts]) -> Iterator[Scansion]:
    odds = _judged(poems)
    by_meter = odds @ _SAME_METER
    winners = (odds * _SAME_METER[by_meter.argmax(1)]).argmax(1)
    for bayts, best, confidence in zip(poems, winners.tolist(), by_meter.max(1).tolist(), strict=True):
        if best == judges.PROSE:
            yield NO_METER
            continue
        meter, form = meters.PATTERNS[best]
        lines = _lines(bayts)
        if meter == "الرجز" and len(lines) > 2 and all_rhyme(lines):  # every hemistich is a line of its own
            form = meters.HALVED if form == meters.FULL else meters.EXHAUSTED
        rhyme = rhyme_letter([second for _, second in bayts if second] or lines)
        yield Scansion(meter, form, rhyme, round(confidence, 3), bayts)


def _chunks(poems: Iterable[str | Sequence[str]]) -> Iterator[list[Bayts]]:
    chunk: list[Bayts] = []
    size = 0
    for bayts in map(_bayts, poems):
        chunk.append(bayts)
        size += len(bayts) or 1
        if size >= _BAYTS_AT_ONCE:
            yield chunk
            chunk, size = [], 0
    yield chunk


def scan_many(poems: Iterable[str | Sequence[str]]) -> Iterator[Scansion]:
    for chunk in _chunks(poems):
        verdicts = _verdicts([bayts for bayts in chunk if bayts])
        yield from (next(verdicts) if bayts else NO_METER for bayts in chunk)
