"""What a build will do to the release that is there. It stops here if it would lose anything unasked."""

import hashlib
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, partial, reduce
from pathlib import Path
from typing import Any

from baligh import resources
from baligh.errors import BalighError
from baligh.release import likeness, manifest
from baligh.release.book_files import READING, BookFiles
from baligh.release.facts import Manifest
from baligh.sources.config import BookConfig

BOOK_FAULTS = (LookupError, ValueError, RecursionError, MemoryError)  # Balīgh's own, on one book


@dataclass(frozen=True)
class Wishes:
    limit: int | None = None
    remove: Collection[str] = ()
    replace: bool = False
    rules_only: bool = False
    has_model: bool = False
    hold_out: Mapping[str, bool] = field(default_factory=dict)
    readings: Mapping[str, Path] = field(default_factory=dict)  # by slug


@dataclass(frozen=True)
class Job:
    config: BookConfig
    origin: dict[str, Any]
    path: Path | None
    sha256: str | None
    reading: bytes | None = None  # as its file has it; only a book that is rebuilt needs it parsed

    @property
    def size(self) -> int:
        """Of the file, or of the folder of volumes."""
        paths = [self.path, *self.path.rglob("*")] if self.path else []
        return sum(path.stat().st_size for path in paths if path.is_file())

    def facts(self, limit: int | None) -> dict[str, Any]:
        """What the manifest says of the source. `inputs` changes when the book's records could."""
        config = self.config.model_dump_json(exclude={"source": {"file"}})
        inputs = repr([_code_digest(), config, self.origin, self.sha256, limit])
        digest = hashlib.sha256(inputs.encode() + (self.reading or b"")).hexdigest()
        return {"format": manifest.FORMAT, "origin": self.origin, "source_sha256": self.sha256, "inputs": digest}


@dataclass(frozen=True)
class Plan:
    jobs: dict[str, Job]
    kept: dict[str, Any]  # the facts of the earlier books that stay, unless a job gives a new copy
    spared: list[str]  # asked for, and kept as they are for the sake of a model's work
    replaced: list[str]  # their jobs are other books under the same slug


@cache
def _code_digest() -> str:
    code = [path for pattern in ("*.py", "*.npz") for path in resources.CODE.rglob(pattern)]
    files = [*sorted(code), *sorted(resources.CONFIGS.glob("*.toml")), *sorted(resources.CARD.glob("*.jinja"))]
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()


def _books_to_keep(out: Path, earlier: Manifest | None, jobs: dict[str, Job], wishes: Wishes) -> dict[str, Any]:
    """Every book of the earlier release stays, but for those removed by name, and the sample once real books come."""
    books = earlier["books"] if earlier else {}
    parts = list(dict.fromkeys([*books, *[manifest.POEMS] * bool(earlier and earlier["poems"])]))
    if unknown := [slug for slug in wishes.remove if slug not in parts]:
        raise BalighError(f"{out} has no book {unknown[0]} to remove. It has: {', '.join(parts) or 'none'}.")
    staying = [part for part in parts if part not in wishes.remove]
    samples = {job.config.model_written for job in jobs.values()}
    has_real_data = False in samples or any(part not in books or not books[part]["model_written"] for part in staying)
    if True in samples and has_real_data:
        raise BalighError(f"The model-written sample cannot share {out} with real books. Give it another --out.")
    spellings = {slug.lower(): slug for slug in staying}
    if twins := [slug for slug in jobs if spellings.get(slug.lower(), slug) != slug]:
        raise BalighError(f"{twins[0]} and {spellings[twins[0].lower()]} in {out} differ only in case. Rename one.")
    return {s: facts for s, facts in books.items() if s in staying and not (facts["model_written"] and has_real_data)}


def _held_out_as_before(job: Job, facts: Mapping[str, Any], wishes: Wishes) -> Job:
    """A book that was held out stays so until the command or its config says otherwise."""
    is_stated = "hold_out" in job.config.model_fields_set
    wanted = wishes.hold_out.get(job.config.slug, job.config.hold_out if is_stated else bool(facts.get("hold_out")))
    return replace(job, config=job.config.model_copy(update={"hold_out": wanted}))


def _texts(out: Path, job: Job) -> tuple[str, str] | None:
    """None if the old one is lost, or the new one cannot be read, which its job will report."""
    from baligh.sources.read import read_book

    try:
        return BookFiles(out, job.config.slug).text, read_book(job.config, job.path).text
    except (BalighError, FileNotFoundError, *BOOK_FAULTS):
        return None


def _is_replaced(out: Path, earlier: Manifest, job: Job, wishes: Wishes) -> bool:
    slug, facts = job.config.slug, earlier["books"][job.config.slug]
    if wishes.limit and not facts["limit"]:
        raise BalighError(f"--limit would replace the whole of {slug} in {out} with a few entries. Use another --out.")
    why = likeness.difference(slug, facts, job.facts(wishes.limit), partial(_texts, out, job))
    if why and not wishes.replace:
        count = manifest.rows_by(manifest.record_shards(earlier), "book")[slug]
        raise BalighError(
            f"{out} has another book called {slug}: {why}. Its {count:,} records would go. "
            "To keep both, rename your file; to let them go, add --replace."
        )
    return bool(why)


def _stored_reading(out: Path, earlier: Manifest, job: Job) -> bytes | None:
    """The release's own reading of this very file, if it is as it was written."""
    name = f"books/{job.config.slug}/{READING}"
    if name not in earlier["files"] or job.sha256 != earlier["books"][job.config.slug]["source_sha256"]:
        return None
    content = (out / name).read_bytes() if (out / name).is_file() else b""
    return content if hashlib.sha256(content).hexdigest() == earlier["files"][name]["sha256"] else None


def _with_readings(job: Job, stored: bytes | None) -> Job:
    """The catalogue's reading, then the release's, then the one given. Where they overlap, the later speaks."""
    shipped = resources.CONFIGS / "readings" / f"{job.config.slug}.jsonl"
    is_catalogued = job.origin["kind"] == likeness.CATALOGUE and shipped.is_file()
    found = list(dict.fromkeys(filter(None, [shipped.read_bytes() if is_catalogued else None, stored, job.reading])))
    if len(found) > 1:
        from baligh.assist.reading import dumps, loads, merge

        found = [dumps(reduce(merge, map(loads, found)))]
    return replace(job, reading=found[0] if found else None)


def _is_spared(out: Path, earlier: Manifest, job: Job, wishes: Wishes) -> bool:
    """A book whose model's work cannot be replayed is never rebuilt without it, unless the user says so."""
    slug, facts = job.config.slug, earlier["books"][job.config.slug]
    if not facts["model"] or job.reading or wishes.has_model or wishes.rules_only:
        return False
    obstacles = {
        "its source has changed": job.sha256 != facts["source_sha256"],
        "other entries are asked for": wishes.limit != facts["limit"],
        "its splits are to change": job.config.hold_out != bool(facts.get("hold_out")),
        "its files were edited or lost": bool(manifest.damaged(out, earlier, [slug])),
    }
    if why := next((why for why, holds in obstacles.items() if holds), None):
        count = manifest.rows_by(earlier["shards"], "book", "task")[slug, "tahwil"]
        raise BalighError(
            f"{facts['model']} read {slug}, and {why}. A rebuild would lose that work: {count:,} tahwil records, and "
            "its questions and claims. Name the model again, or to let the work go, add --rules-only."
        )
    return True


def plan(out: Path, earlier: Manifest | None, asked: dict[str, Job], wishes: Wishes) -> Plan:
    kept = _books_to_keep(out, earlier, asked, wishes)
    jobs = {slug: _held_out_as_before(job, kept.get(slug, {}), wishes) for slug, job in asked.items()}
    spared, replaced, stored = [], [], {}
    for slug in [slug for slug in jobs if slug in kept]:
        if earlier and _is_replaced(out, earlier, jobs[slug], wishes):
            replaced.append(slug)
        elif earlier and (reading := _stored_reading(out, earlier, jobs[slug])):
            stored[slug] = reading
        elif earlier and _is_spared(out, earlier, jobs[slug], wishes):
            spared.append(slug)
            # These stand in no record, so a config can mend them without a rebuild.
            kept[slug] = kept[slug] | jobs.pop(slug).config.model_dump(
                include={"licence", "credit"}, exclude_unset=True
            )
    if not wishes.rules_only:
        jobs = {slug: _with_readings(job, stored.get(slug)) for slug, job in jobs.items()}
    return Plan(jobs, kept, spared, replaced)
