"""Which split each part of a book goes to. It depends on that book alone, so adding another moves no record."""

from collections.abc import Callable, Iterable, Sequence
from math import inf

from baligh.choice import stable_hash
from baligh.records import SPLITS
from baligh.structure.entries import Entry
from baligh.structure.layout import Layout
from baligh.structure.parts import Part

_TRAIN, _VALIDATION, _TEST = SPLITS
_SHARE, _LEAST, _MOST, _ROOM = 0.05, 0.045, 0.075, 0.01  # of a book's records, in each of validation and test
# A miscellany or a lexicon explains verses and words that other books explain too, and loses half its test to them.
_LEAST_TEST_OF_MISCELLANY = 0.065
# Few books give proverbs or parsed āyāt, and the exam draws those kinds from their test split alone.
_LEAST_TEST_OF_THE_RARE, _RARE = 0.12, {"aya", "proverb"}
_LONG_POEM = 10  # verses
_MOST_ROUNDS = 12


def split_of(entry: Entry) -> str:
    if entry.split_key is None:
        return _TEST
    bucket = stable_hash(entry.split_key) % 20
    return SPLITS[max(bucket - 17, 0)]


def _has_long_poems(layout: Layout) -> bool:
    poems = [verse.poem for verse in layout.verses.values() if verse.poem is not None]
    return layout.profile.has_base_text and len(poems) > _LONG_POEM * len(set(poems))


def _move(splits: list[str], parts: Iterable[int], sizes: Sequence[int], to: str, needed: float, most: float) -> None:
    """Move parts, in order, until `needed` records have gone. Pass over any that would make it more than `most`."""
    for at in parts:
        if needed > 0 and 0 < sizes[at] <= most:
            splits[at], needed, most = to, needed - sizes[at], most - sizes[at]


def deal(
    layout: Layout, parts: Sequence[Part], sizes: Sequence[int], kept: Callable[[list[str]], list[int]]
) -> list[str]:
    """Each part's split. `sizes` counts each part's records, and `kept` those that given splits would not withhold.

    A part follows its entry; but odes are few and long, so theirs draw their own lots, as do āyāt, proverbs
    and roots, by what they are. If that leaves validation or test too small or too large, the fewest parts move, in
    the order of their lots, as another book on them will do.
    """
    lots = [stable_hash(f"part {part.key}") / 2**64 for part in parts]
    splits = [split_of(part.entry) for part in parts]
    if _has_long_poems(layout) or set(layout.profile.subjects) - {"verse"}:
        splits = [_TEST if lot < _SHARE else _VALIDATION if lot > 1 - _SHARE else _TRAIN for lot in lots]
    ranked = sorted(range(len(parts)), key=lots.__getitem__)
    least_test = _LEAST if layout.profile.has_base_text else _LEAST_TEST_OF_MISCELLANY
    least_test = least_test if _RARE.isdisjoint(layout.profile.subjects) else _LEAST_TEST_OF_THE_RARE
    for _ in range(_MOST_ROUNDS):
        counts, before = kept(splits), list(splits)
        for split, order, share in ((_TEST, ranked, least_test), (_VALIDATION, ranked[::-1], _LEAST)):
            held = sum(count for count, its in zip(counts, splits, strict=True) if its == split)
            lacking, room = share * sum(counts) - held, max(_MOST, share + _ROOM) * sum(counts) - held
            _move(splits, (at for at in order if splits[at] == _TRAIN), sizes, split, lacking, room)
            _move(splits, (at for at in reversed(order) if splits[at] == split), counts, _TRAIN, -room, inf)
        if splits == before:
            break
    return splits
