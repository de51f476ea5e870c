"""Splits stratified by meter, form and length. Poems that share a bayt go together."""

from collections import defaultdict
from collections.abc import Sequence

from xxhash import xxh3_64_intdigest

from baligh.arabic.letters import fingerprints
from baligh.arabic.poems import as_lines
from baligh.poems.filters import Poem


def _families(poems: Sequence[Poem]) -> list[tuple[int, list[int]]]:
    """Each with a hash that orders it whatever the order of the rows."""
    leader = list(range(len(poems)))

    def root(at: int) -> int:
        while leader[at] != at:
            leader[at] = at = leader[leader[at]]
        return at

    owner: dict[int, int] = {}
    lowest = []
    for at, poem in enumerate(poems):
        bayts = [*map(xxh3_64_intdigest, fingerprints(as_lines(poem.verses).split("\n")))]
        lowest.append(xxh3_64_intdigest(b"%d" % min(bayts)))
        for bayt in bayts:
            leader[root(owner.setdefault(bayt, at))] = root(at)
    families = defaultdict(list)
    for at in range(len(poems)):
        families[root(at)].append(at)
    return [(min(lowest[at] for at in members), members) for members in families.values()]


def split_poems(poems: Sequence[Poem]) -> dict[str, list[int]]:
    """Strata are laid end to end and dealt out in turn, so each is within one poem or family of 90/5/5."""

    def place(family: tuple[int, list[int]]) -> tuple[object, ...]:
        return min((poems[at].meter, poems[at].form, len(poems[at].verses)) for at in family[1]), family[0]

    splits: dict[str, list[int]] = defaultdict(list)
    for turn, (_, members) in enumerate(sorted(_families(poems), key=place)):
        splits[{6: "validation", 16: "test"}.get(turn % 20, "train")] += members
    return {split: sorted(members) for split, members in splits.items()}
