"""The sixteen meters as chains of syllable slots.

`u` is short, `-` long and `x` either. `W` is two shorts or one long, and `B` is `xu` or one long; each fills two
slots. A hemistich may stop at any slot listed for a form, and its last syllable always counts as long.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

FULL, SHORTENED, HALVED, EXHAUSTED, DISLOCATED, DOCKED = "تام", "مجزوء", "مشطور", "منهوك", "مخلع", "أحذ"

# Meters that poets only use shortened (المديد, الهزج, المضارع, المقتضب, المجتث) count as full, as editors label them.
CHAINS: list[tuple[str, str, dict[str, tuple[int, ...]]]] = [
    ("الطويل", "u-x u-xx u-x u-xx", {FULL: (14, 13)}),
    ("المديد", "xu-- xu- xu--", {FULL: (11,)}),
    ("المديد", "xu-- xu- B-", {FULL: (10,)}),
    ("البسيط", "xxu- xu- xxu- W-", {FULL: (14,), SHORTENED: (11,)}),
    ("البسيط", "xxu- xu- u--", {DISLOCATED: (10,)}),
    ("الوافر", "u-W- u-W- u--", {FULL: (13,), SHORTENED: (10,)}),
    ("الكامل", "W-u- W-u- W-u-", {FULL: (15, 14), SHORTENED: (10, 11, 9)}),
    ("الكامل", "W-u- W-u- uu-", {DOCKED: (13,)}),
    ("الكامل", "W-u- W-u- --", {DOCKED: (12,)}),
    ("الهزج", "u-xx u-xx", {FULL: (8, 7)}),
    ("الرجز", "xxu- xxu- xxu-", {FULL: (12, 11), SHORTENED: (8, 7)}),
    ("الرمل", "xu-- xu-- xu--", {FULL: (11, 12), SHORTENED: (8, 7)}),
    ("السريع", "xxu- xxu- -u-", {FULL: (11, 10)}),
    ("المنسرح", "xxu- xx-u xW-", {FULL: (12,), EXHAUSTED: (7,)}),
    ("الخفيف", "xu-- x-u- B--", {FULL: (12, 11), SHORTENED: (8, 7)}),
    ("المضارع", "u--u -u--", {FULL: (8,)}),
    ("المقتضب", "xx-u -uu-", {FULL: (8,)}),
    ("المجتث", "x-u- B--", {FULL: (8,)}),
    ("المتقارب", "u-x u-x u-x u-x", {FULL: (11, 12, 10), SHORTENED: (8, 7)}),
    ("المتدارك", "B- B- B- B-", {FULL: (12,), SHORTENED: (9,)}),
]
METERS = tuple(dict.fromkeys(meter for meter, _, _ in CHAINS))
PATTERNS = tuple(dict.fromkeys((meter, form) for meter, _, forms in CHAINS for form in forms))

# What may leave a slot: a short syllable, a long one, or a long one that stands for two slots.
_MOVES = {
    "u": [(1, 0, 0)],
    "-": [(0, 1, 0)],
    "x": [(1, 1, 0)],
    "W": [(1, 0, 1), (1, 0, 0)],
    "B": [(1, 1, 1), (1, 0, 0)],
}


@dataclass(frozen=True)
class Grammar:
    starts: NDArray[np.float32]  # slot
    moves: NDArray[np.float32]  # slot, move
    exits: NDArray[np.float32]  # pattern, slot


def grammar() -> Grammar:
    """All chains end to end, each after a slot of its own in which scanning starts."""
    moves: list[tuple[int, int, int]] = []
    origins = []
    stops: dict[tuple[str, str], list[int]] = {pattern: [] for pattern in PATTERNS}
    for meter, chain, forms in CHAINS:
        origins.append(len(moves))
        for form, lengths in forms.items():
            stops[meter, form] += [len(moves) + length for length in lengths]
        slots = [move for symbol in chain.replace(" ", "") for move in _MOVES[symbol]]
        moves += [(0, 1, 1), *slots[:-1], (0, 0, 0)]  # a poet may drop the first syllable (خرم)
    starts = np.zeros(len(moves), np.float32)
    starts[origins] = 1
    exits = np.zeros((len(stops), len(moves)), np.float32)
    for pattern, slots_of_pattern in enumerate(stops.values()):
        exits[pattern, slots_of_pattern] = 1
    return Grammar(starts, np.array(moves, np.float32), exits)
