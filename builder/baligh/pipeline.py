"""A build: which books need work, and where it runs."""

from collections.abc import Iterable
from concurrent.futures import Executor, Future, as_completed
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from baligh.errors import BalighError
from baligh.executors import executor_for, without_cycle_collection
from baligh.planning import BOOK_FAULTS, Job, Plan, Wishes, plan
from baligh.progress import bar
from baligh.release import decisions, folder, likeness, manifest
from baligh.release.facts import Manifest
from baligh.sources.config import BookConfig, catalogue, resolve
from baligh.sources.files import fetch, with_folders
from baligh.terminal import interrupt_held

if TYPE_CHECKING:
    from baligh.assist.reading import Reading
    from baligh.models.costs import Estimate
    from baligh.models.request import Ask
    from baligh.models.session import ModelOptions

T = TypeVar("T")
_SMALL_BOOK = 150_000  # bytes; below this, starting a process costs more than it saves


@dataclass
class Build:
    path: Path
    manifest: Manifest | None = None  # None after a dry run
    built: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    spared: list[str] = field(default_factory=list)  # not rebuilt, since that would lose a model's work
    failed: dict[str, str] = field(default_factory=dict)
    estimate: "Estimate | None" = None

    @property
    def counts(self) -> dict[str, int]:
        """Records per task."""
        return dict(manifest.rows_by(manifest.record_shards(self.manifest), "task")) if self.manifest else {}


class BooksFailed(BalighError):
    """Some books failed. `build` is what became of the others."""

    def __init__(self, build: Build) -> None:
        super().__init__(" ".join(f"{slug}: {why}" for slug, why in build.failed.items()))
        self.build = build


def _reading(slug: str, sha256: str | None, wishes: Wishes) -> bytes | None:
    if slug not in wishes.readings:
        return None
    from baligh.assist.reading import dumps, load

    reading = load(wishes.readings[slug])
    reading.check_source(sha256)
    return dumps(reading)


def _jobs(
    books: Iterable[str | Path], books_dir: Path | None, cache_dir: Path, wishes: Wishes, build: Build
) -> dict[str, Job]:
    configs: dict[str, tuple[BookConfig, str]] = {}
    known = catalogue()
    for book in books:
        config = resolve(book)
        given = likeness.CONFIG if Path(book).suffix.lower() == ".toml" else likeness.FILE
        kind = likeness.CATALOGUE if known.get(config.slug) == config else given
        if configs.setdefault(config.slug.lower(), (config, kind))[0] != config:
            raise BalighError(f"Two books would have the slug {config.slug}. Rename one of the files.")
    if absent := wishes.hold_out.keys() - {config.slug for config, _ in configs.values()}:
        raise BalighError(f"{min(absent)} is not being built, so its splits cannot change. Name it among the books.")
    if absent := wishes.readings.keys() - {config.slug for config, _ in configs.values()}:
        raise BalighError(f"There is a reading for {min(absent)}, which is not being built. Name it among the books.")
    jobs = {}
    for config, kind in configs.values():
        try:
            path, sha256 = fetch(config, books_dir, cache_dir) if config.source.file else (None, None)
            reading = _reading(config.slug, sha256, wishes)
            config = with_folders(config, books_dir, cache_dir)
            jobs[config.slug] = Job(config, likeness.origin(config, kind), path, sha256, reading)
        except BalighError as error:
            build.failed[config.slug] = str(error)
    return jobs


def _gather(label: str, futures: dict[Future[T], str], build: Build) -> dict[str, T]:
    """One bad book fails alone. A full disk or a dead worker is no book's fault, and stops the build."""
    results = {}
    with bar(label, len(futures)) as show:
        for future in as_completed(futures):
            try:
                results[futures[future]] = future.result()
            except BalighError as error:
                build.failed[futures[future]] = str(error)
            except BOOK_FAULTS as error:
                build.failed[futures[future]] = f"Balīgh could not handle this book ({error!r}). Please report it."
            show(advance=1, note=futures[future])
    return dict(sorted(results.items()))


def _consult(
    jobs: dict[str, Job], options: "ModelOptions", limit: int | None, dry_run: bool, executor: Executor, build: Build
) -> None:
    import asyncio

    from baligh.assist.reading import dumps, loads
    from baligh.assist.stages import consult
    from baligh.book_mining import read_and_lay_out
    from baligh.models import session

    books = _gather(
        "Reading", {executor.submit(read_and_lay_out, j.config, j.path): slug for slug, j in jobs.items()}, build
    )

    known = [(book, jobs[s].sha256, loads(kept) if (kept := jobs[s].reading) else None) for s, book in books.items()]

    async def ask_about_all(ask: "Ask") -> "list[Reading | None]":
        return await asyncio.gather(
            *(consult(ask, options.model, *book, limit, sha256=sha, earlier=earlier) for book, sha, earlier in known)
        )

    result = session.run(ask_about_all, options, dry_run)
    if isinstance(result, dict):
        build.estimate = result
    for slug, reading in zip(books, result if isinstance(result, list) else (), strict=False):
        jobs[slug] = replace(jobs[slug], reading=dumps(reading) if reading else None)
    for slug in build.failed:
        jobs.pop(slug, None)


def build_books(
    books: Iterable[str | Path],
    out: Path,
    books_dir: Path | None,
    cache_dir: Path,
    wishes: Wishes,
    model: "ModelOptions | None" = None,
    dry_run: bool = False,
    workers: int | None = None,
    dask: str | None = None,
) -> Build:
    """With no books, the release is only brought up to date with its review."""
    build = Build(out, estimate={} if dry_run else None)
    out = out.resolve()
    jobs, earlier = _jobs(books, books_dir, cache_dir, wishes, build), folder.check_replaceable(out)
    if model or dry_run:
        jobs |= plan(out, earlier, jobs, wishes).jobs  # refuse, and find what is read, before anything is paid for
    if model and jobs:
        with executor_for(sum(job.size > _SMALL_BOOK for job in jobs.values()), workers) as executor:
            _consult(jobs, model, wishes.limit, dry_run, executor, build)
    if not dry_run and (jobs or wishes.remove or not build.failed):
        with folder.locked(out) as earlier:
            if not (jobs or wishes.remove):
                manifest.need(out)
            _update(out, earlier, plan(out, earlier, jobs, wishes), wishes, workers, dask, build)
    if build.failed:
        raise BooksFailed(build)
    return build


def _update(
    out: Path, earlier: Manifest | None, todo: Plan, wishes: Wishes, workers: int | None, dask: str | None, build: Build
) -> None:
    is_damaged = bool(earlier and manifest.damaged(out, earlier))
    stale = {
        slug: job
        for slug, job in todo.jobs.items()
        if is_damaged or not job.path or todo.kept.get(slug, {}).get("inputs") != job.facts(wishes.limit)["inputs"]
    }
    build.spared = todo.spared
    build.removed = sorted({*wishes.remove, *(earlier["books"].keys() - todo.kept.keys() if earlier else ())})
    if earlier and not (stale or is_damaged or build.removed) and todo.kept == earlier["books"]:
        decided = decisions.read(out)
        # Format 1 took a rejection to be about every record with that answer, which a repack puts right.
        is_old_review = earlier["format"] == 1 and decided and not (todo.jobs or todo.spared)
        if earlier["review"] == decisions.digest(decided, todo.kept) and not is_old_review:
            decisions.bring_in(out, decided, todo.kept)
            build.manifest = earlier
            return
    large = sum(job.size > _SMALL_BOOK for job in stale.values()) + len(todo.kept.keys() - stale.keys())
    with folder.staging(out) as staged, executor_for(large, workers, dask) as executor:
        _rebuild(staged, out, earlier, replace(todo, jobs=stale), wishes.limit, executor, build)


def _rebuild(
    staged: Path, out: Path, earlier: Manifest | None, todo: Plan, limit: int | None, executor: Executor, build: Build
) -> None:
    jobs = sorted(todo.jobs.items(), key=lambda item: -item[1].size)
    futures = {executor.submit(_build_book, staged, job, limit): slug for slug, job in jobs}
    with interrupt_held():
        from baligh.assembly.assemble import Parts, assemble  # imported while the workers start
        from baligh.assembly.packing import unstage

    fresh = _gather("Mining", futures, build)
    for slug in todo.jobs.keys() - fresh.keys():
        unstage(staged, slug)
    for slug, book in fresh.items():
        book.facts.update(todo.jobs[slug].facts(limit))
    if fresh or not build.failed:
        parts = Parts(todo.kept, fresh, None, build.removed, [slug for slug in todo.replaced if slug in fresh])
        build.manifest, failed = assemble(staged, out, earlier, parts, executor)
        build.failed |= failed
    build.built = [slug for slug in fresh if slug not in build.failed]
    build.removed = build.removed if build.manifest else []


@without_cycle_collection()  # while it imports, too
def _build_book(staged: Path, job: Job, limit: int | None) -> Any:
    with interrupt_held():
        from baligh.book_output import build_book

    return build_book(staged, job.config, job.path, job.sha256, job.reading, limit)
