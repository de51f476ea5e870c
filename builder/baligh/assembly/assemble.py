"""Putting a release together in a staging folder, and installing it only if it validates."""

import shutil
from collections.abc import Collection, Mapping
from concurrent.futures import Executor
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import Any, cast

from baligh.assembly import carrying, unlogged
from baligh.assembly.harness import write_task_files
from baligh.assembly.packing import Packed, Staged, pack, unstage, with_mends, work_file
from baligh.assembly.withheld_poems import Poems, settle
from baligh.card import card
from baligh.card.examples import examples
from baligh.checks import leaks
from baligh.checks.exam import check_exam
from baligh.checks.tally import WHOLE_RELEASE, Validation, tally
from baligh.checks.validate import check_contents, check_manifest, start_on_lines
from baligh.errors import BalighError
from baligh.exam.making import make_exam, start_on_cases
from baligh.progress import bar
from baligh.release import decisions, folder, jsonl, manifest
from baligh.release.decisions import Decision
from baligh.release.facts import Manifest, PoemFacts
from baligh.release.swap import names_in


@dataclass(frozen=True)
class Parts:
    kept: Mapping[str, Any]  # the facts of the earlier books that stay, unless a fresh one takes their place
    fresh: Mapping[str, Staged] = field(default_factory=dict)
    poems: Poems | None = None  # in place of the earlier ones
    removed: Collection[str] = ()
    replaced: Collection[str] = ()  # fresh books that are not the earlier ones of those names


def _finish(
    staged: Path, listed: Manifest, results: dict[str, Any], drawn: dict[str, Any]
) -> tuple[Manifest, Validation]:
    """The card shows the last check, which reads the card. So write, check, write again, and see that it held."""
    hashes = {**listed["files"], **manifest.describe(staged, set(names_in(staged)) - listed["files"].keys())}
    hashes, whole = dict(sorted(hashes.items())), {"manifest_matches": tally([])}
    for is_last in (False, True):
        validation = Validation({**results, WHOLE_RELEASE: whole})
        jsonl.write_json(staged / manifest.VALIDATION, {"ok": validation.ok, "results": validation.results})
        written = manifest.describe(staged, [manifest.VALIDATION, *card.write(staged, listed, drawn)])
        listed = {**listed, "files": hashes | written}
        whole = check_manifest(staged, listed, with_hashes=is_last)
    jsonl.write_json(staged / manifest.MANIFEST, listed)
    return listed, Validation({**results, WHOLE_RELEASE: whole})


def _pack_all(
    staged: Path, books: dict[str, Staged], decided: dict[str, Decision], executor: Executor
) -> dict[str, Packed]:
    books = {slug: with_mends(staged, slug, book, decisions.of_book(decided, slug)) for slug, book in books.items()}
    held_out = [slug for slug, book in books.items() if book.facts.get("hold_out")]
    leaked = leaks.leaking({slug: book.marks for slug, book in books.items()}, held_out)
    packing, packed = {}, {}
    for slug in sorted(books, key=lambda slug: -len(books[slug].marks.hashes)):
        bearing = decisions.of_book(decided, slug) if decisions.bearing_on(decided, slug) else {}
        packing[slug] = executor.submit(pack, staged, slug, leaked[slug], bearing, books[slug].facts)
    with bar("Packing and checking", len(books)) as show:
        for slug in books:
            packed[slug] = packing[slug].result()
            show(advance=1)
    return packed


def _listing(staged: Path, books: dict[str, Staged], packed: dict[str, Packed], poems: Poems | None) -> Manifest:
    """Also writes all.jsonl. The files and the review are listed last."""
    facts, shards = dict[str, Any](), list(poems[1]) if poems else []
    with (staged / manifest.ALL).open("wb") as everything:
        for slug, book in books.items():
            kept = work_file(staged, slug, "kept")
            with kept.open("rb") as part:
                shutil.copyfileobj(part, everything, 1 << 22)
            facts[slug] = book.facts | {"left_out": packed[slug].left_out, "jsonl_bytes": kept.stat().st_size}
            shards += [*packed[slug].shards, *book.verse_shards]
            kept.unlink()
    return Manifest(
        generator="baligh",
        format=manifest.FORMAT,
        version=version("baligh-hamasa"),
        books=facts,
        poems=cast(PoemFacts, poems[0]) if poems else None,
        shards=shards,
        files={},
        audit=None,
        review="",
    )


def _fault(slug: str, results: dict[str, Any], listed: Manifest, earlier: Manifest | None) -> str | None:
    """Why a fresh book cannot enter the release."""
    if not (validation := Validation({slug: results[slug]})).ok:
        return f"It fails validation ({validation.first_failure()}). Please report it."
    had, has = (manifest.rows_by(manifest.record_shards(m), "book")[slug] if m else 0 for m in (earlier, listed))
    if had and not (has or listed["books"][slug]["left_out"]):
        return f"It now gives no records, so its {had:,} earlier ones stay. To drop them, use --remove {slug}."
    return None


def _carry(
    staged: Path, out: Path, earlier: Manifest, kept: Mapping[str, Any], executor: Executor
) -> dict[str, Staged]:
    carrying.check_carriable(out, earlier, list(kept))
    futures = {s: executor.submit(carrying.restage, staged, out, earlier, s, facts) for s, facts in kept.items()}
    return {slug: future.result() for slug, future in futures.items()}


def assemble(
    staged: Path, out: Path, earlier: Manifest | None, parts: Parts, executor: Executor
) -> tuple[Manifest | None, dict[str, str]]:
    """The manifest, and why any fresh books failed. If they all did, nothing is written and there is no manifest."""
    decided = (unlogged.rejections(out, earlier) if earlier else {}) | decisions.read(out)
    books, poems, failed = dict(parts.fresh), parts.poems, dict[str, str]()
    while True:  # a book that fails changes what leaks, so the others are packed again without it
        gone = {*parts.removed, *(slug for slug in parts.replaced if slug not in failed)}
        if earlier:
            books |= _carry(staged, out, earlier, {s: f for s, f in parts.kept.items() if s not in books}, executor)
        if earlier and not parts.poems:
            unstage(staged, manifest.POEMS)
            poems = carrying.carried_poems(staged, out, earlier, gone)
        books = dict(sorted(books.items()))
        packed = _pack_all(staged, books, decided, executor)
        listed = _listing(staged, books, packed, poems and settle(staged, poems, books))
        cases = start_on_cases(staged, listed, executor)
        lines, shown = start_on_lines(staged, listed, executor), executor.submit(examples, staged, listed)
        hashes = executor.submit(manifest.describe, staged, names_in(staged))
        exam = make_exam(staged, listed, cases, {key for slug in books for key in decisions.rejected(decided, slug)})
        listed = {**listed, "shards": [*listed["shards"], *exam]}
        checked = {slug: book.checked for slug, book in packed.items()}
        results = check_contents(staged, listed, checked, lines, executor.submit(check_exam, staged, listed))
        listed = {**listed, "files": hashes.result()}
        shown.result()  # before the shards that it reads may go
        fresh = [slug for slug in parts.fresh if slug not in failed]
        faults = {s: why for s in fresh if (why := _fault(s, results, listed, None if s in gone else earlier))}
        if not faults:
            break
        failed |= faults
        if len(faults) == len(fresh):
            return None, failed
        for slug in faults:
            unstage(staged, slug)
            del books[slug]
    audit = decisions.audit(decided, [slug for slug in books if packed[slug].is_audited])
    audit = audit or (unlogged.audit(earlier, decided, books.keys() - set(fresh)) if earlier else None)
    listed = {**listed, "audit": audit, "review": decisions.digest(decided, books)}
    return _install(staged, out, earlier, listed, results, decided, shown.result()), failed


def _install(
    staged: Path,
    out: Path,
    earlier: Manifest | None,
    listed: Manifest,
    results: dict[str, Any],
    decided: dict[str, Decision],
    shown: dict[str, Any],
) -> Manifest:
    if not (listed["poems"] or listed["books"]):
        raise BalighError(f"Nothing would be left in {out}, so it is unchanged. Delete the folder instead.")
    if not (listed["poems"] or manifest.record_shards(listed)):
        names = ", ".join(listed["books"])
        why = manifest.taken_for(next(iter(listed["books"].values()))["profile"])
        raise BalighError(f"{names} gave no records, so nothing was written. {why}")
    write_task_files(staged, listed)
    listed, validation = _finish(staged, listed, results, card.draw_from(staged, listed) | {"examples": shown})
    if not validation.ok:
        raise BalighError(f"The new release fails validation, so {out} is unchanged ({validation.first_failure()}).")
    decisions.bring_in(out if earlier else staged, decided, listed["books"])
    folder.install(staged, out, earlier)
    return listed
