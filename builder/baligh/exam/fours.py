"""Cases put in fours. Each key of a four is right once and wrong three times, so no choice tells anything by itself."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from operator import attrgetter

from baligh.exam.case import Case, stems_in, traces, words_in

CHOICES = 4
_REACH = 80  # how many cases of a like length are tried
_TRIED = 16  # of those that go with the first
_FAIR = 1.4  # items of the four; a guess gets one
_LABELLED = ("parsing", "meter")  # their keys come from a short list of names
_CLOSE, _LOOSE = 1.4, 2  # how many times the shortest key the longest may be
_SLACK = 3  # characters more
Four = tuple[Case, ...]


def _share_no_words(one: Case, other: Case) -> bool:
    """Neither key repeats the other's question, and two definitions have no word in common."""
    definition = attrgetter("shown" if one.kind == "word" else "key")
    return (
        traces(one.key).isdisjoint(traces(other.shown))
        and traces(other.key).isdisjoint(traces(one.shown))
        and (one.kind == "occasion" or stems_in(definition(one)).isdisjoint(stems_in(definition(other))))
        and not (one.kind == "paraphrase" and one.entry_id == other.entry_id)  # a poem's verses repeat a thought
    )


def _go_together(one: Case, other: Case) -> bool:
    """Whether each one's key is surely wrong for the other."""
    return (
        one.means.isdisjoint(other.shuns)
        and other.means.isdisjoint(one.shuns)
        and one.subjects.isdisjoint(other.subjects)
        and (one.kind in _LABELLED or _share_no_words(one, other))
    )


def _is_fair(four: Four) -> bool:
    """Whether counting the question's small words in each choice does no better than a guess."""
    right = 0.0
    for case in four:
        counts = {other.key: len(words_in(other.key) & words_in(case.question)) for other in four}
        most = [key for key, count in counts.items() if count == max(counts.values())]
        right += (case.key in most) / len(most)
    return right <= _FAIR


def _completions(members: Four, others: Iterable[Case]) -> Iterator[Four]:
    """`others` go with every member but the last, and the earlier ones are preferred."""
    if len(members) == CHOICES:
        yield members
        return
    fitting = list(islice((case for case in others if _go_together(case, members[-1])), _TRIED))
    for at, case in enumerate(fitting, 1):
        yield from _completions((*members, case), fitting[at:])


def _filled(first: Case, others: Iterable[Case]) -> Four | None:
    return next((four for four in _completions((first,), others) if first.kind in _LABELLED or _is_fair(four)), None)


def _by_length(cases: Sequence[Case], longer: float) -> tuple[list[Four], list[Case]]:
    """The fours, and the cases left over."""
    waiting, fours, left = sorted(cases, key=lambda case: len(case.key)), list[Four](), list[Case]()
    while waiting:
        first = waiting.pop(0)
        longest = len(first.key) * longer + _SLACK
        if four := _filled(first, (case for case in waiting[:_REACH] if len(case.key) <= longest)):
            fours.append(four)
            waiting[:_REACH] = [case for case in waiting[:_REACH] if case not in four]
        else:
            left.append(first)
    return fours, left


def _within(cases: Sequence[Case], likeness: Callable[[Case], object], longer: float) -> tuple[list[Four], list[Case]]:
    alike: dict[object, list[Case]] = defaultdict(list)
    for case in cases:
        alike[likeness(case)].append(case)
    results = [_by_length(group, longer) for group in alike.values()]
    return [four for fours, _ in results for four in fours], [case for _, left in results for case in left]


def of_like_keys(cases: Sequence[Case]) -> list[Four]:
    """Keys of one form and length, and of one author where he has enough."""
    fours: list[Four] = []
    passes: list[tuple[Callable[[Case], object], float]] = [
        (attrgetter("form", "book"), _CLOSE),
        (attrgetter("form"), _CLOSE),
        (lambda case: case.form[0], _CLOSE),
        (lambda case: case.form[0], _LOOSE),
    ]
    for likeness, longer in passes:
        made, cases = _within(cases, likeness, longer)
        fours += made
    return fours


def of_clauses(cases: Sequence[Case]) -> list[Four]:
    """Paraphrases have no form to match and are few, so all of a like length are tried together."""
    return _by_length(cases, _LOOSE)[0]


def of_labels(cases: Sequence[Case]) -> list[Four]:
    """For keys from a short list. The commonest go first, which leaves the fewest over."""
    piles: dict[frozenset[str], list[Case]] = defaultdict(list)
    for case in cases:
        piles[case.means].append(case)
    fours = []
    while len(largest := sorted(filter(None, piles.values()), key=len, reverse=True)) >= CHOICES:
        first = largest[0][0]
        fitting = ((case for case in pile if _go_together(case, first)) for pile in largest[1:])
        four = _filled(first, (case for pile in fitting for case in islice(pile, 2)))
        fours += [four] if four else []
        for case in four or [first]:
            piles[case.means].remove(case)
    return fours
