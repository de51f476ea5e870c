"""The meter, form and rhyme of a poem."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from baligh.arabic.letters import letter_count, normalise
from baligh.arabic.prosody import meters
from baligh.arabic.prosody.network import spell
from baligh.arabic.prosody.rhyme import all_rhyme, rhyme_letter
from baligh.arabic.prosody.scores import Scores, bayt_scores, by_meter, uncut_scores, weights
from baligh.arabic.verse import HEMISTICH_GAP

SOUND = -14.0  # a bayt that scores more scans cleanly
PROSE = -22.0  # what "this is no verse" scores
_POEMS_AT_ONCE = 512
_LONGEST_HEMISTICH = 36


@dataclass(frozen=True)
class Scansion:
    meter: str | None
    form: str | None
    rhyme: str | None
    confidence: float


NO_METER = Scansion(None, None, None, 0.0)


def _bayts(hemistichs: str | Sequence[str]) -> list[tuple[str, str]]:
    text = hemistichs if isinstance(hemistichs, str) else "\n".join(hemistichs)
    halves = [spell(half) for half in HEMISTICH_GAP.sub("\n", normalise(text)).splitlines()]
    if isinstance(hemistichs, str) or len(halves) != len(hemistichs):
        halves = [half for half in halves if half]
    if 2 * sum(len(half) > 40 and letter_count(half) > _LONGEST_HEMISTICH for half in halves) > len(halves):
        return [(line, "") for line in halves]  # whole bayts, their middles unmarked
    return [pair for pair in zip(halves[::2], [*halves[1::2], ""], strict=False) if any(pair)]


def _mend_cuts(poems: Sequence[list[tuple[str, str]]], scores: Sequence[Scores]) -> None:
    """Where a poem is still in doubt, try other middles: many editions keep a shared word whole on one side."""
    doubtful = [
        (poem_scores, index, " ".join(bayts[index]).strip())
        for bayts, poem_scores in zip(poems, scores, strict=True)
        if (sound := poem_scores.max(1) > SOUND).sum() < max(3, len(bayts) / 2)
        for index in np.flatnonzero(~sound)
    ]
    for (poem_scores, index, _), other in zip(doubtful, uncut_scores([line for _, _, line in doubtful]), strict=True):
        if other.max() > PROSE + 4:  # so many tries would otherwise find a meter in prose
            np.maximum(poem_scores[index], other - 2, out=poem_scores[index])


def verdict(scores: Scores, bayts: Sequence[tuple[str, str]]) -> Scansion:
    if not len(scores):
        return NO_METER
    # No bayt weighs more than this against a meter, so a few damaged lines cannot outvote a poem.
    votes = scores + weights()["pattern_bias"]
    totals = np.maximum(votes, votes.max(1, keepdims=True) - 8).sum(0) + weights()["pattern_prior"]
    best = int(totals.argmax())
    evidence = float(np.maximum(scores[:, best] - PROSE, -6).sum())
    if evidence <= 0:
        return NO_METER
    odds = np.exp(by_meter(totals) - totals[best])
    meter, form = meters.PATTERNS[best]
    lines = [half for bayt in bayts for half in bayt if half]
    if meter == "الرجز" and len(lines) > 2 and all_rhyme(lines):  # every hemistich is a line of its own
        form = meters.HALVED if form == meters.FULL else meters.EXHAUSTED
    rhyme = rhyme_letter([second for _, second in bayts if second] or lines)
    return Scansion(meter, form, rhyme, round(float(1 / (odds.sum() + np.exp(-evidence))), 3))


def scan_many(poems: Iterable[str | Sequence[str]]) -> Iterator[Scansion]:
    remaining = iter(poems)
    while chunk := [_bayts(poem) for poem in islice(remaining, _POEMS_AT_ONCE)]:
        together = bayt_scores([bayt for bayts in chunk for bayt in bayts])
        scores = np.split(together, np.cumsum([len(bayts) for bayts in chunk[:-1]], dtype=int))
        _mend_cuts(chunk, scores)
        yield from map(verdict, scores, chunk)
