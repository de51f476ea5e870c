"""A reviewer's decisions: a plain file beside the release, which no build rewrites."""

import hashlib
import os
from collections.abc import Collection, Sequence
from math import sqrt
from pathlib import Path
from typing import Any

import orjson

from baligh.arabic.letters import fingerprints
from baligh.errors import BalighError

ACCEPT, REJECT, FLAG = "accept", "reject", "flag"
Decision = dict[str, Any]


def path_for(release: Path) -> Path:
    return release.with_name(f"{release.name}.review.jsonl")


def record_key(
    book: str, task: str, answers: Sequence[str], term: str | None, definition: str | None, variant: str | None
) -> str:
    """Names a record by what it says, which outlasts its id, its repairs and the wording of its question."""
    said = b" ".join(fingerprints([*answers, term or "", definition or ""]))
    return hashlib.sha256(f"{book} {task} {variant or ''} ".encode() + said).hexdigest()[:24]


def key_of(record: dict[str, Any]) -> str:
    meta, answers = record["meta"], [message["content"] for message in record["messages"][2::2]]
    return record_key(record["book_slug"], record["task"], answers, meta["term"], meta["definition"], meta["variant"])


def read(release: Path) -> dict[str, Decision]:
    """The last decision on each record."""
    path = path_for(release)
    found = {}
    for number, line in enumerate(
        path.read_bytes().removeprefix(b"\xef\xbb\xbf").splitlines() if path.exists() else (), 1
    ):
        try:
            if line.strip():
                row = orjson.loads(line)
                decision = row["decision"].strip().lower()
                if decision not in (ACCEPT, REJECT, FLAG):
                    raise ValueError
                found[row["key"]] = {"by": "unnamed", "audit": False, **row, "book": row["book"], "decision": decision}
        except (ValueError, KeyError, TypeError, AttributeError):
            raise BalighError(f"{path}, line {number}, is not a decision. Mend or delete that line.") from None
    return found


def append(release: Path, decision: Decision) -> None:
    with path_for(release).open("a+b") as file:
        file.seek(max(file.tell() - 1, 0))
        lacks_newline = file.read(1) not in (b"", b"\n")
        file.write(b"\n" * lacks_newline + orjson.dumps(decision) + b"\n")
        file.flush()
        os.fsync(file.fileno())


def audit(decisions: dict[str, Decision], books: Collection[str]) -> dict[str, Any] | None:
    """Precision over randomly drawn records, with Wilson's 95% interval. A flagged record counts as not right."""
    judged = [d for d in decisions.values() if d["audit"] and d["book"] in books]
    if not judged:
        return None
    right, count, z = sum(d["decision"] == ACCEPT for d in judged), len(judged), 1.96
    middle = (right + z * z / 2) / (count + z * z)
    reach = z * sqrt(right * (count - right) / count + z * z / 4) / (count + z * z)
    interval = {"low": round(max(middle - reach, 0), 3), "high": round(min(middle + reach, 1), 3)}
    return {"right": right, "judged": count, **interval, "by": sorted({str(d["by"]) for d in judged})}


def rejected(decisions: dict[str, Decision], book: str) -> set[str]:
    return {key for key, d in decisions.items() if d["decision"] == REJECT and d["book"] == book}


def digest(decisions: dict[str, Decision], books: Collection[str]) -> str:
    """Changes when the decisions would change a release."""
    effect = [[sorted(rejected(decisions, book)) for book in sorted(books)], audit(decisions, books)]
    return hashlib.sha256(orjson.dumps(effect)).hexdigest()[:16]
