"""Balīgh: instruction-tuning data from classical Arabic philology. docs/api.md describes each function.

Imports are made where they are needed, so that `import baligh_hamasa` is instant.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from baligh.errors import BalighError, file_errors

if TYPE_CHECKING:
    from datasets import Dataset, DatasetDict

    from baligh.arabic.prosody.scan import Scansion
    from baligh.checks.tally import Validation
    from baligh.hub.publish import Publication
    from baligh.loading.builder_class import BalighHamasa
    from baligh.models.session import ModelOptions
    from baligh.pipeline import Build
    from baligh.sitting.comparison import Comparison
    from baligh.sitting.sitting import Sitting

__all__ = [
    "BalighError", "BalighHamasa", "build", "compare", "exam", "load", "mix", "poems", "publish", "scan", "scan_many",
    "validate",
]  # fmt: skip

DEFAULT_RELEASE, DEFAULT_RUNS = "baligh-hamasa", "baligh-exams"
_Names = str | Sequence[str] | None


def _listed(names: _Names) -> list[str]:
    return [names] if isinstance(names, str) else list(names or ())


def _refuse_unknown(function: Callable[..., Any], options: dict[str, Any]) -> None:
    """Whatever is not a function's own keyword must be one of a model's."""
    if not options.keys() - {"approve"}:
        return
    from difflib import get_close_matches
    from inspect import signature

    from baligh.models.session import ModelOptions

    known = {*signature(function).parameters, *signature(ModelOptions).parameters} - {"model_options"}
    if unknown := sorted(options.keys() - known):
        remedy = "".join(f"Did you mean `{name}`? " for name in get_close_matches(unknown[0], known, 1))
        raise BalighError(f"{function.__name__}() has no keyword `{unknown[0]}`. {remedy}docs/api.md lists them.")


def _model(
    model: str | None, cache_dir: str | Path | None, rules_only: bool, options: dict[str, Any]
) -> ModelOptions | None:
    if model and rules_only:
        raise BalighError("--rules-only builds without a model's work. Leave out either it or --model.")
    if model is None:
        if given := [name for name in options if name not in ("budget", "yes", "approve")]:
            raise BalighError(f"--{given[0].replace('_', '-')} has no effect without a model. Add --model.")
        return None
    from baligh.models.session import ModelOptions
    from baligh.sources.files import cache_folder

    paths = {name: Path(options[name]) for name in ("export_requests", "import_answers") if options.get(name)}
    return ModelOptions(model, cache_folder(cache_dir), **{**options, **paths})


@file_errors()
def build(
    books: str | Path | Iterable[str | Path] | None = None,
    *,
    books_dir: str | Path | None = None,
    out: str | Path = DEFAULT_RELEASE,
    all_books: bool = False,
    remove: _Names = None,
    replace: bool = False,
    rules_only: bool = False,
    readings: Mapping[str, str | Path] | None = None,
    hold_out: _Names = None,
    no_hold_out: _Names = None,
    repack: bool = False,
    model: str | None = None,
    cache_dir: str | Path | None = None,
    limit: int | None = None,
    dry_run: bool = False,
    workers: int | None = None,
    dask: str | None = None,
    **model_options: Any,
) -> Build:
    """Build books into a release, keeping the other books that it has."""
    from baligh.pipeline import build_books
    from baligh.planning import Wishes
    from baligh.sources.config import DEFAULT_BOOKS, catalogue
    from baligh.sources.files import cache_folder

    _refuse_unknown(build, model_options)
    chosen = [books] if isinstance(books, str | Path) else list(books or ())
    if all_books:
        chosen += [slug for slug, config in catalogue().items() if not config.model_written]
    if not (chosen or remove or repack):
        if books is not None:
            raise BalighError("The list of books is empty. Name some, or leave it out for the default books.")
        chosen = list(DEFAULT_BOOKS)
    held = dict.fromkeys(_listed(no_hold_out), False) | dict.fromkeys(_listed(hold_out), True)
    if readings and rules_only:
        raise BalighError("rules_only builds without a model's work. Leave out either it or readings.")
    stored = {slug: Path(path).expanduser() for slug, path in (readings or {}).items()}
    return build_books(
        chosen,
        Path(out).expanduser(),
        Path(books_dir).expanduser().resolve() if books_dir else None,
        cache_folder(cache_dir),
        Wishes(limit, _listed(remove), replace, rules_only, model is not None, held, stored),
        _model(model, cache_dir, rules_only, model_options),
        dry_run,
        workers,
        dask,
    )


@file_errors()
def poems(
    table: str | Path,
    *,
    out: str | Path = DEFAULT_RELEASE,
    max_bayts: int = 20,
    min_meter_rows: int | None = None,
    max_tokens: int = 2048,
    tokenizer: str | Path | None = None,
    licence: str | None = None,
    credit: str | None = None,
    replace: bool = False,
    rules_only: bool = False,
    model: str | None = None,
    cache_dir: str | Path | None = None,
    limit: int | None = None,
    dry_run: bool = False,
    **model_options: Any,
) -> Build:
    """Build the `poems` config from a table, a Hub dataset, or the base poems of a release."""
    from baligh.pipeline import Build
    from baligh.poems.build import Settings, build_poems

    _refuse_unknown(poems, model_options)
    named = str(tokenizer) if tokenizer else None
    settings = Settings(max_bayts, min_meter_rows, max_tokens, named, licence, credit, limit, replace, rules_only)
    path = Path(out).expanduser()
    manifest, estimate = build_poems(
        str(table), path.resolve(), settings, _model(model, cache_dir, rules_only, model_options), dry_run
    )
    return Build(path, manifest, estimate=estimate)


@file_errors()
def validate(
    release: str | Path = DEFAULT_RELEASE, *, revision: str | None = None, books_dir: str | Path | None = None
) -> Validation:
    """Check a release, in a folder or on the Hub, and against the sources in `books_dir`. See `.ok` and `.failures`."""
    from baligh.checks import validate as checking
    from baligh.loading.location import whole_release

    with whole_release(release, revision) as folder:
        return checking.validate(folder, books_dir=Path(books_dir).expanduser().resolve() if books_dir else None)


@file_errors()
def publish(
    release: str | Path,
    repo_id: str,
    *,
    dry_run: bool = False,
    public: bool = False,
    tag: str | None = None,
    create_pr: bool = False,
    remove_books: bool = False,
    overwrite: bool = False,
    replace: bool = False,
    token: str | None = None,
    show: Any = None,
) -> Publication:
    """Validate a release and push it to the Hub in one commit. `show` is given the plan before it is sent."""
    from baligh.hub import publish as publishing

    choices = publishing.Choices(dry_run, public, tag, create_pr, remove_books, overwrite, replace)
    return publishing.publish(Path(release).expanduser().resolve(), repo_id, choices, token, show)


@file_errors()
def load(
    config: str = "all",
    *,
    release: str | Path = DEFAULT_RELEASE,
    split: str | None = None,
    books: _Names = None,
    tasks: _Names = None,
    personas: _Names = None,
    subjects: _Names = None,
    kinds: _Names = None,
    poets: _Names = None,
    min_fidelity: float | None = None,
    min_confidence: float | None = None,
    system: bool = True,
    revision: str | None = None,
) -> DatasetDict | Dataset:
    """Load a config from a folder or the Hub, reading only the shards and rows that pass the filters."""
    from baligh.loading import loading

    filters = loading.Filters(books, tasks, personas, subjects, kinds, poets, min_fidelity, min_confidence)
    return loading.load(release, revision, config, split, filters, system)


def mix(
    records: Dataset, weights: Mapping[str, float] | None = None, *, seed: int = 0, once: bool | None = None
) -> Dataset:
    """Keep each fact once, in a form that the seed chooses; then resample by `weights`, and shuffle.

    A weight names a task, book, subject or kind of fact: 0.25 keeps a quarter of its records, and 2 has each twice.
    Weights on tasks are the caller's own choice of forms, so with one of them repeats stay, unless `once` is true.
    """
    from baligh.loading import mixing

    return mixing.mix(records, weights, seed, once)


@file_errors()
def exam(
    release: str | Path = DEFAULT_RELEASE,
    *,
    model: str,
    name: str | None = None,
    out: str | Path = DEFAULT_RUNS,
    revision: str | None = None,
    cache_dir: str | Path | None = None,
    limit: int | None = None,
    dry_run: bool = False,
    **model_options: Any,
) -> Sitting:
    """Have a model sit a release's exam, and save the run in `out`. Runs with different names share no replies."""
    from baligh.loading.location import Location
    from baligh.sitting.sitting import sit

    _refuse_unknown(exam, model_options)
    if not (options := _model(model, cache_dir, False, model_options)):
        raise BalighError("An exam needs a model to sit it. Add --model.")
    return sit(Location(release, revision), options, name, Path(out).expanduser(), limit, dry_run)


@file_errors()
def compare(
    before: str | Path | Sitting, after: str | Path | Sitting, *, chart: str | Path | None = None
) -> Comparison:
    """Two runs of the exam, on the items that they share. `chart` names an SVG file to draw."""
    from baligh.sitting import comparison

    return comparison.compare(before, after, Path(chart).expanduser() if chart else None)


def scan(hemistichs: str | Sequence[str]) -> Scansion:
    """The `.meter`, `.form`, `.rhyme`, `.confidence` and `.hemistichs` of a poem, vocalised or bare."""
    return next(scan_many([hemistichs]))


def scan_many(poems: Iterable[str | Sequence[str]]) -> Iterator[Scansion]:
    """`scan` for each poem, in batches, which is far faster."""
    from baligh.arabic.prosody import scan as scanning

    return scanning.scan_many(poems)


def __getattr__(name: str) -> Any:
    if name == "BalighHamasa":
        from baligh.loading.builder_class import BalighHamasa

        return BalighHamasa
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
