"""The checks' names, and their results."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

CHECKS = {
    "entries_tile": "entries tile the book, with no gap or overlap",
    "passages_verbatim": "passages are verbatim slices",
    "verses_whole": "no verse is cut mid-bayt",
    "words_whole": "no boundary falls mid-word",
    "repairs_allowed": "every repair passes the guard again",
    "tahwil_identical": "taḥwīl targets are byte-identical to the source",
    "mined_found": "mined pairs are found in the book",
    "context_hides_answer": "no context contains its own answer",
    "inverted_found": "inverted answers are found in the book",
    "ids_unique": "record ids are unique",
    "context_in_entry": "a gloss's context belongs to its own entry",
    "spans_rebuild": "each assistant turn is rebuilt from its spans, and `fidelity` recomputes",
    "no_leaks": "no entry, subject, question or long answer sits in two splits",
    "schema_uniform": "schema and message roles are uniform",
    "manifest_matches": "the manifest's hashes and the card's counts match the shards",
    "repairs_undo": "undoing the logged repairs gives the text as it was read",
    "authors_only": "no record comes from an editor's section",
    "no_markup": "no turn holds markup, a page or footnote mark, or a meter tag",
    "splits_filed": "each record is in its entry's split",
    "jsonl_matches": "`all.jsonl` repeats the shards, in every column",
    "ayat_match": "each āya shown is the muṣḥaf's, under its own sūra and number",
    "source_matches": "the text stands in its source file (with `--books-dir`)",
}
POEM_CHECKS = {
    "poems_shape": "each poem has an even number of hemistichs, within the limit",
    "poems_tatweel": "tatweel stands only at the edge of a hemistich",
    "poems_description": "each description passes the guard again",
    "poems_sft": "the SFT columns are rebuilt from the poem",
    "poems_tokens": "no row is over the token limit",
    "poems_meters": "each meter is one of the sixteen, with the stated number of rows",
    "poems_no_leaks": "no poem is repeated, and no bayt sits in two splits",
    "poems_apart": "no hemistich of a poem stands in another split, of the poems or of a book's records",
    "poems_lineage": "the lineage table ends at the number of rows",
}
EXAM_CHECKS = {
    "exam_keys": "each exam key stands on its page, in an entry of the test split",
    "exam_choices": "an item has four different choices, and each wrong one is the key of another item",
    "exam_unseen": "each key's claim is in a test record, and no other split has the claim or the same gloss",
}
WHOLE_RELEASE, THE_EXAM = "(release)", "(exam)"
_EXAMPLES = 3
Tally = dict[str, Any]
Results = Iterator[tuple[object, object]]  # what was checked, and whether it passed


def _status(passed: int, checked: int) -> str:
    return "failed" if passed < checked else "passed" if checked else "nothing to check"


def tally(results: Iterable[tuple[object, object]], failures: list[str] | None = None) -> Tally:
    """A tally names only a few failures. An empty list, if given, is filled with them all."""
    checked, failures = 0, [] if failures is None else failures
    for what, passed in results:
        checked += 1
        if not passed:
            failures.append(str(what))
    count = checked - len(failures)
    return {"passed": count, "checked": checked, "status": _status(count, checked), "failures": failures[:_EXAMPLES]}


def malformed() -> tuple[type[Exception], ...]:
    """What reading broken data raises."""
    from pyarrow import ArrowException  # the reports import this module, and must start at once

    return OSError, ValueError, LookupError, TypeError, AttributeError, ArrowException


def guarded(check: Callable[[], Iterable[tuple[object, object]]], failures: list[str] | None = None) -> Tally:
    """Data too broken to check has failed the check."""
    try:
        return tally(check(), failures)
    except malformed() as error:
        return tally([(f"unreadable data ({type(error).__name__}: {str(error)[:100]})", False)])


@dataclass(frozen=True)
class Validation:
    """Tallies by book (or `poems`, or the whole release), then by check."""

    results: dict[str, dict[str, Tally]]

    @property
    def failures(self) -> list[tuple[str, str]]:
        return [(part, name) for part, checks in self.results.items() for name, t in checks.items() if t["failures"]]

    @property
    def ok(self) -> bool:
        return not self.failures

    def __bool__(self) -> bool:
        return self.ok

    def first_failure(self) -> str:
        part, name = self.failures[0]
        return (
            f"{part}: {(CHECKS | POEM_CHECKS | EXAM_CHECKS)[name]}: fails at {self.results[part][name]['failures'][0]}"
        )


def total(results: Iterable[Tally]) -> Tally:
    """One check, over several books."""
    results = list(results)
    passed, checked = (sum(result[key] for result in results) for key in ("passed", "checked"))
    return {"passed": passed, "checked": checked, "status": _status(passed, checked)}


def cell(result: Tally | None) -> str:
    if result is None:
        return ""
    counts = f"{result['passed']:,} / {result['checked']:,}"
    return {"passed": counts, "failed": f"FAILED {counts}"}.get(result["status"], "nothing to check")
