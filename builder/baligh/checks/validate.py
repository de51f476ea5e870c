"""Validation of a whole release."""

from concurrent.futures import Executor, Future
from functools import partial
from pathlib import Path

import pyarrow as pa

from baligh.checks import leaks
from baligh.checks.book import Checked, check_book
from baligh.checks.exam import check_exam
from baligh.checks.listing import jsonl_matches, manifest_matches
from baligh.checks.poems import check_poems
from baligh.checks.source import check_source, find_sources
from baligh.checks.tally import THE_EXAM, WHOLE_RELEASE, Tally, Validation, guarded, tally
from baligh.errors import BalighError
from baligh.executors import executor_for
from baligh.release import manifest
from baligh.release.facts import Manifest

_SMALL_BOOK = 2_000_000  # bytes of all.jsonl; below this, starting a process costs more than it saves


def check_manifest(release: Path, listed: Manifest, with_hashes: bool = True) -> dict[str, Tally]:
    return {"manifest_matches": guarded(partial(manifest_matches, release, listed, with_hashes))}


def _check_lines(release: Path, listed: Manifest, slug: str) -> Tally:
    found = guarded(partial(jsonl_matches, release, listed, slug))
    pa.default_memory_pool().release_unused()  # this is a worker's last job, and the main process still has the exam
    return found


def start_on_lines(release: Path, listed: Manifest, executor: Executor) -> dict[str, Future[Tally]]:
    """Each book's stretch of all.jsonl, the largest first."""
    slugs = sorted(listed["books"], key=lambda slug: -listed["books"][slug]["jsonl_bytes"])
    return {slug: executor.submit(_check_lines, release, listed, slug) for slug in slugs}


def check_contents(
    release: Path,
    listed: Manifest,
    books: dict[str, Checked],
    lines: dict[str, Future[Tally]],
    exam: Future[dict[str, Tally]],
) -> dict[str, dict[str, Tally]]:
    """Each book's results, with those of the checks that need the whole release."""
    results = {}
    for slug, leaked in leaks.leaking({slug: checked.marks for slug, checked in books.items()}).items():
        ids, failed = books[slug].ids, {max(at, ~at) for at in leaked}
        results[slug] = {
            **books[slug].tallies,
            "no_leaks": tally(zip(ids, (at not in failed for at in range(len(ids))), strict=True)),
            "jsonl_matches": lines[slug].result(),
            "source_matches": tally([]),
        }
    if listed["poems"]:
        results[manifest.POEMS] = check_poems(release, listed["poems"], listed["books"])
    if exam.result():
        results[THE_EXAM] = exam.result()
    return results


def _sources(listed: Manifest, books_dir: Path | None) -> dict[str, Path | None]:
    """For each book that was read from this machine's disk, and not from the Hub, its file if it is there."""
    if books_dir is None:
        return {}
    if not books_dir.is_dir():
        raise BalighError(f"{books_dir} is not a folder. Give --books-dir the folder that holds the books' files.")
    digests = {slug: digest for slug, facts in listed["books"].items() if (digest := facts.get("source_sha256"))}
    found = find_sources(books_dir, set(digests.values()))
    return {slug: found.get(digest) for slug, digest in digests.items()}


def validate(release: Path, workers: int | None = None, books_dir: Path | None = None) -> Validation:
    """With `books_dir`, each book's text is also held against its source file, which is found there by its hash."""
    listed = manifest.need(release)
    sources = _sources(listed, books_dir)
    largest_first = sorted(listed["books"].items(), key=lambda book: -book[1]["jsonl_bytes"])
    with executor_for(sum(facts["jsonl_bytes"] > _SMALL_BOOK for _, facts in largest_first), workers) as executor:
        books = {slug: executor.submit(check_book, release, slug, facts) for slug, facts in largest_first}
        against = {slug: executor.submit(check_source, release, slug, path) for slug, path in sources.items()}
        exam, lines = executor.submit(check_exam, release, listed), start_on_lines(release, listed, executor)
        whole, checked = check_manifest(release, listed), {slug: books[slug].result() for slug in sorted(books)}
        results = check_contents(release, listed, checked, lines, exam)
        for slug, future in against.items():
            results[slug]["source_matches"] = future.result()
    return Validation({**results, WHOLE_RELEASE: whole})
