"""A format-1 release that was parted from its review file still shows what the review found."""

from collections.abc import Set
from pathlib import Path
from typing import Any

from baligh.assembly import carrying
from baligh.assembly.packing import base_verses, leak_test, marks_of
from baligh.checks import leaks
from baligh.release import decisions, manifest
from baligh.release.book_files import REJECTED, BookFiles
from baligh.release.decisions import Decision
from baligh.release.facts import Manifest
from baligh.release.verdicts import format_1_key


def rejections(release: Path, listed: Manifest) -> dict[str, Decision]:
    """Format 1 withheld a record for one of two reasons, so those that do not leak were rejected."""
    counts = {slug: facts["left_out"].get(REJECTED, 0) for slug, facts in listed["books"].items()}
    if listed["format"] > 1 or not any(counts.values()) or manifest.damaged(release, listed, counts):
        return {}
    if listed["review"] == decisions.digest(decisions.read(release), listed["books"]):
        return {}
    marks, withheld, entries = {}, {}, {}
    for slug in counts:
        kept, left_out = carrying.stored_records(release, listed, slug)
        records, ids = sorted(kept + left_out, key=lambda r: r.id), {record.id for record in left_out}
        marks[slug] = marks_of(
            records,
            BookFiles(release, slug).text,
            base_verses(release, manifest.shards_of(listed, slug, manifest.VERSES)),
        )
        withheld[slug] = {at: record for at, record in enumerate(records) if record.id in ids}
        entries[slug] = [record.meta.entry_id for record in records]
    found, logged = {}, {line["key"] for line in decisions.read(release).values()}
    for slug, leaked in leaks.leaking(marks).items():
        is_leak = leak_test(leaked, entries[slug].__getitem__)
        for at, record in withheld[slug].items() if counts[slug] else ():
            if not is_leak(at) and (key := format_1_key(record)) not in logged:
                found[f"{key} {record.id}"] = {
                    "key": key,
                    "decision": decisions.REJECT,
                    "id": record.id,
                    "book": slug,
                    "audit": False,
                }
    return found


def audit(listed: Manifest, decided: dict[str, Decision], carried: Set[str]) -> dict[str, Any] | None:
    """Only its totals are known, so it holds for as long as all the books that it drew from are carried unchanged."""
    found = listed["audit"]
    if not found or not (listed["format"] == 1 or found.get("is_unlogged")):
        return None
    books = found.get("books", list(listed["books"]))
    is_superseded = decisions.audit(decided, books) is not None
    return {**found, "books": books, "is_unlogged": True} if set(books) <= carried and not is_superseded else None
