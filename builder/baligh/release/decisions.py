"""A reviewer's decisions, in two files that only grow.

The log beside the release is the reviewer's own, with names and any notes. The copy inside it has what a build needs
and no more, and goes wherever the release goes.
"""

import hashlib
import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import chain
from math import sqrt
from pathlib import Path
from typing import Any

import msgspec
import orjson

from baligh.errors import BalighError
from baligh.release import jsonl

FORMAT = 2  # a line with no `format` is of format 1, whose key left out the record's subject
ACCEPT, REJECT, FLAG, MEND, CLEAR = VERDICTS = "accept", "reject", "flag", "mend", "clear"
NAME = "decisions.jsonl"
_PUBLIC = ("format", "key", "decision", "id", "book", "answer_hash", "kind", "claims", "question", "answer")
Decision = dict[str, Any]


def path_for(release: Path) -> Path:
    return release.with_name(f"{release.name}.review.jsonl")


def _twin(decision: Decision) -> str:
    """Which of the records that share a key. A line with no id is about them all."""
    return decision.get("id") or ""


def _slot(decision: Decision) -> str:
    """A later line replaces an earlier one in its slot. Each auditor has his own, as has each record of a key."""
    return f"{decision['key']} {_twin(decision)} {decision['by'] if decision['audit'] else ''}".strip()


def _parsed(line: bytes) -> Decision:
    row = orjson.loads(line)
    decision = {
        "by": "unnamed",
        "audit": False,
        **row,
        "book": row["book"],
        "decision": row["decision"].strip().lower(),
    }
    texts = (decision["key"], *(decision.get(name) or "" for name in ("id", "answer_hash", "question", "answer")))
    msgspec.convert(decision.get("claims") or [], list[str])
    if decision["decision"] not in VERDICTS or not all(isinstance(text, str) for text in texts):
        raise ValueError
    return decision


def joined(*files: Iterable[Decision]) -> dict[str, Decision]:
    """The last decision in each slot, in the order in which they were made."""
    found: dict[str, Decision] = {}
    for decision in chain(*files):
        found.pop(slot := _slot(decision), None)
        found[slot] = decision
    return found


def read_file(path: Path) -> dict[str, Decision]:
    found, lines = [], path.read_bytes().removeprefix(b"\xef\xbb\xbf").splitlines() if path.exists() else ()
    for number, line in enumerate(lines, 1):
        try:
            found += [_parsed(line)] if line.strip() else []
        except (msgspec.ValidationError, ValueError, KeyError, TypeError, AttributeError):
            raise BalighError(f"{path}, line {number}, is not a decision. Mend or delete that line.") from None
        if found and found[-1].get("format") not in (None, *range(1, FORMAT + 1)):
            raise BalighError(f"{path}, line {number}, is in a review format that is unknown here. Upgrade Balīgh.")
    return joined(found)


def read(release: Path) -> dict[str, Decision]:
    return joined(read_file(release / NAME).values(), read_file(path_for(release)).values())


def _public(decision: Decision) -> Decision:
    """The card names who judged an audit, so that name alone is kept."""
    public = {key: decision[key] for key in _PUBLIC if decision.get(key)} | {"audit": bool(decision["audit"])}
    return public | ({"by": str(decision["by"])} if decision["audit"] else {})


def _append_to(path: Path, rows: list[Decision]) -> None:
    with path.open("a+b") as file:
        file.seek(max(file.tell() - 1, 0))
        lacks_newline = file.read(1) not in (b"", b"\n")
        file.write(b"\n" * lacks_newline + b"".join(jsonl.lines_of(rows)))
        file.flush()
        os.fsync(file.fileno())


def append(release: Path, decision: Decision) -> None:
    """Either file is enough, where the release, or the folder above it, is not ours to write in."""
    log = path_for(release)
    has_log = log.exists() or os.access(log.parent, os.W_OK)
    if has_log:
        _append_to(log, [decision])
    if not has_log or os.access(release, os.W_OK):
        _append_to(release / NAME, [_public(decision)])


def bring_in(release: Path, decided: dict[str, Decision], books: Collection[str]) -> None:
    """Add to the release's own copy the decisions on its books that it lacks, or has in another order."""
    known, wanted = (
        [_public(d) for d in lines.values() if d["book"] in books] for lines in (read_file(release / NAME), decided)
    )
    shared = next((at for at, line in enumerate(wanted) if known[at : at + 1] != [line]), len(wanted))
    if wanted[shared:]:
        _append_to(release / NAME, wanted[shared:])


def _audited(decisions: dict[str, Decision], books: Collection[str]) -> list[Decision]:
    return [d for d in decisions.values() if d["audit"] and d["book"] in books and d["decision"] != CLEAR]


def audit(decisions: dict[str, Decision], books: Collection[str]) -> dict[str, Any] | None:
    """The figures, and the books whose records were judged."""
    judged = sorted({decision["book"] for decision in _audited(decisions, books)})
    figures = _figures(decisions, books)
    return figures and {**figures, "books": judged}


def wilson(right: int, count: int) -> tuple[float, float]:
    """The 95% interval of a share."""
    z = 1.96
    middle = (right + z * z / 2) / (count + z * z)
    reach = z * sqrt(right * (count - right) / count + z * z / 4) / (count + z * z)
    return round(max(middle - reach, 0), 3), round(min(middle + reach, 1), 3)


def _figures(decisions: dict[str, Decision], books: Collection[str]) -> dict[str, Any] | None:
    """Precision over randomly drawn records, with Wilson's 95% interval. A flagged or mended one is not right."""
    judged = _audited(decisions, books)
    if not judged:
        return None
    right, count = sum(d["decision"] == ACCEPT for d in judged), len(judged)
    interval = dict(zip(("low", "high"), wilson(right, count), strict=True))
    return {"right": right, "judged": count, **interval, "by": sorted({str(d["by"]) for d in judged})}


def standing(lines: Sequence[Decision]) -> Decision | None:
    """Of the decisions on one record, in order. Auditors do not see each other's, so there a rejection prevails."""
    last_in_review = max((at for at, line in enumerate(lines) if not line["audit"]), default=0)
    live = [line for line in lines[last_in_review:] if line["decision"] != CLEAR]
    return next(
        (line for line in live if line["decision"] == REJECT and (line["audit"] or len(live) == 1)),
        live[-1] if live else None,
    )


def of_book(decisions: dict[str, Decision], book: str) -> dict[str, Decision]:
    return {slot: decision for slot, decision in decisions.items() if decision["book"] == book}


def changes(decisions: dict[str, Decision], book: str) -> list[Decision]:
    """The rejections and mends that stand. A line is about the record that it names, if any."""
    by_key: dict[str, list[Decision]] = defaultdict(list)
    for line in of_book(decisions, book).values():
        by_key[line["key"]].append(line)
    found = [
        standing([line for line in lines if _twin(line) in ("", name)])
        for lines in by_key.values()
        for name in dict.fromkeys(filter(None, map(_twin, lines))) or [""]
    ]
    return [line for line in found if line and line["decision"] in (REJECT, MEND)]


def rejected(decisions: dict[str, Decision], book: str) -> set[str]:
    return {line["key"] for line in changes(decisions, book) if line["decision"] == REJECT}


def bearing_on(decisions: dict[str, Decision], book: str) -> dict[str, Decision]:
    """Those that can change what a release holds or says of this book."""
    return joined(changes(decisions, book), _audited(decisions, [book]))


def digest(decisions: dict[str, Decision], books: Collection[str]) -> str:
    """Changes when the decisions may change a release. Once a book has lost a record, any line may bring one back."""
    effect: list[Any] = [[sorted(rejected(decisions, book)) for book in sorted(books)], _figures(decisions, books)]
    changed = {book for book in books if changes(decisions, book)}
    effect += sorted(
        [*(str(line.get(name) or "") for name in ("key", "id", "decision", "claims", "question", "answer"))]
        for line in decisions.values()
        if line.get("format") and line["book"] in changed
    )
    return hashlib.sha256(orjson.dumps(effect)).hexdigest()[:16]
