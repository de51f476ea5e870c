"""What the Hub's copy has that a publish would take from it, besides whole books."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from baligh.release import book_files, decisions, likeness, manifest
from baligh.release.book_files import REJECTED
from baligh.release.facts import Manifest
from baligh.release.likeness import Facts

Download = Callable[[str], Path | None]  # None for a file that the Hub lacks


def _lessened(name: str, old: Facts, new: Facts) -> Iterator[str]:
    if new["limit"] and new["limit"] < (old["limit"] or float("inf")):
        yield f"replace {name} with a trial (limit {new['limit']})"
    if old["model"] and not new["model"]:
        yield f"drop the work of {old['model']} on {name}"
    if old.get("hold_out") and not new.get("hold_out"):
        yield f"move {name}, which is held out, into training"


def _texts(release: Path, slug: str, download: Download) -> tuple[str, str] | None:
    theirs = download(f"books/{slug}/{book_files.TEXT}")
    return (theirs.read_bytes().decode(errors="replace"), book_files.BookFiles(release, slug).text) if theirs else None


def losses(release: Path, ours: Manifest, theirs: Manifest, download: Download) -> Iterator[str]:
    """Each completes "This would ..."."""
    log, decided = download(decisions.NAME), decisions.read(release)
    published = decisions.read_file(log) if log else {}
    for slug in sorted(ours["books"].keys() & theirs["books"].keys()):
        old, new = theirs["books"][slug], ours["books"][slug]
        yield from _lessened(slug, old, new)
        if why := likeness.difference(slug, old, new, partial(_texts, release, slug, download)):
            yield f"replace {slug} with another book ({why})"
        forgotten = len(decisions.bearing_on(published, slug).keys() - decided.keys())
        if not log and not any(decision["book"] == slug for decision in decided.values()):  # format 1 sent no log
            forgotten = max(old["left_out"].get(REJECTED, 0) - new["left_out"].get(REJECTED, 0), 0)
        if forgotten:
            yield f"undo {forgotten:,} review decisions on {slug}"
    if (before := theirs["poems"]) and (after := ours["poems"]):
        yield from _lessened(f"the {manifest.POEMS}", before, after)
        if set(before["source"].split(", ")).isdisjoint(after["source"].split(", ")):
            yield f"replace the poems from {before['source']} with those from {after['source']}"
