"""The `baligh` command. Work is imported inside each command, so that `--help` answers at once."""

# ruff: noqa: E402
from baligh import terminal

terminal.end_quietly_on_interrupt()  # before the other imports, which take long enough to be interrupted

import gc
import io
import os
import sys
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

import baligh_hamasa as api
from baligh.errors import BalighError, file_errors

app = typer.Typer(
    help="Instruction-tuning data from classical Arabic philology.",
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)

Out = Annotated[Path, Option(help="The release folder.")]
BooksDir = Annotated[Path | None, Option(help="Where the catalogue's files are. Without it, they are downloaded.")]
Model = Annotated[str | None, Option(help="gemini:NAME or openai:NAME. Without it, no request is made.")]
RulesOnly = Annotated[bool, Option("--rules-only", help="Build without a model's work, and let any earlier go.")]
BaseUrl = Annotated[str | None, Option(help="The model server's address.")]
CacheDir = Annotated[Path | None, Option(help="Where paid answers and downloaded books are kept.")]
Budget = Annotated[float | None, Option(min=0, help="The most that this run may spend, in US dollars.")]
Price = Annotated[tuple[float, float] | None, Option(help="Dollars per million input and output tokens.")]
Yes = Annotated[bool, Option("--yes", "-y", help="Accept the estimated cost.")]
Limit = Annotated[int | None, Option(min=1, help="Try only this many entries of each book, or this many poems.")]
DryRun = Annotated[bool, Option("--dry-run", help="Show what would be sent, and stop.")]
Batch = Annotated[bool, Option("--batch", help="Use Gemini's Batch API, at half the price.")]
Export = Annotated[Path | None, Option(help="Write unanswered requests to this JSON Lines file, and send nothing.")]
Import = Annotated[Path | None, Option(help="First store the answers in this JSON Lines file, or folder of them.")]
AskAgain = Annotated[bool, Option("--ask-again", help="Pay again for requests whose stored replies are unusable.")]
AcceptUnusable = Annotated[bool, Option("--accept-unusable", help="Go on even if most replies are unusable.")]
Concurrency = Annotated[int | None, Option(min=1, help="The most requests in flight (256).")]
Timeout = Annotated[float | None, Option(min=0.01, help="Seconds to wait for one reply (600).")]
Release = Annotated[Path, Argument(help="A release folder.")]
AnyRelease = Annotated[str, Argument(help="A release folder, or a Hub id.")]
Revision = Annotated[str | None, Option(help="A tag, branch or commit on the Hub.")]
_RELEASE, _RUNS = Path(api.DEFAULT_RELEASE), Path(api.DEFAULT_RUNS)


def _approve(estimate: Any, needs_yes: bool) -> bool:
    from baligh import reports

    reports.estimate(estimate)
    return not needs_yes or (sys.stdin.isatty() and typer.confirm("Go on?"))


def _given(arguments: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in arguments.items() if value is not None and value is not False}


def _run(build: Any, arguments: dict[str, Any]) -> None:
    """Call a building function with the options that were given, and report."""
    from baligh import reports

    try:
        reports.build(build(approve=_approve, **_given(arguments)))
    except BalighError as error:
        if hasattr(error, "build"):
            reports.build(error.build)
        raise


@app.command()
def build(
    books: Annotated[
        list[str] | None, Argument(help="Slugs, files, folders of volumes or configs. Default: hamasa and kamil.")
    ] = None,
    all_books: Annotated[bool, Option("--all", help="Every book in the catalogue.")] = False,
    books_dir: BooksDir = None,
    out: Out = _RELEASE,
    remove: Annotated[list[str] | None, Option(help="Take this book, or `poems`, out of the release.")] = None,
    replace: Annotated[bool, Option("--replace", help="Let a book replace another that has its slug.")] = False,
    rules_only: RulesOnly = False,
    reading: Annotated[list[str] | None, Option(metavar="SLUG=FILE", help="Replay this reading of a book.")] = None,
    hold_out: Annotated[list[str] | None, Option(help="Put the whole of this book in the test split.")] = None,
    no_hold_out: Annotated[list[str] | None, Option(help="Give a held-out book its usual splits again.")] = None,
    repack: Annotated[bool, Option("--repack", help="Apply the review's decisions; no book need be named.")] = False,
    workers: Annotated[int | None, Option(min=1, help="Books mined on at once. Default: one a core.")] = None,
    dask: Annotated[str | None, Option(help="A Dask scheduler's address; its workers must see the same files.")] = None,
    model: Model = None,
    base_url: BaseUrl = None,
    cache_dir: CacheDir = None,
    budget: Budget = None,
    price: Price = None,
    yes: Yes = False,
    limit: Limit = None,
    dry_run: DryRun = False,
    batch: Batch = False,
    export_requests: Export = None,
    import_answers: Import = None,
    ask_again: AskAgain = False,
    accept_unusable: AcceptUnusable = False,
    concurrency: Concurrency = None,
    timeout: Timeout = None,
) -> None:
    """Build books into a release. Its other books are kept."""
    arguments = dict(locals())
    pairs = [given.partition("=")[::2] for given in arguments.pop("reading") or ()]
    if not all(map(all, pairs)):
        raise BalighError("--reading takes a book's slug and a file, as in --reading my-book=my-book.reading.jsonl.")
    _run(api.build, {**arguments, "readings": dict(pairs) or None})


@app.command()
def poems(
    table: Annotated[str, Argument(help="A Parquet, JSON Lines or CSV file, a Hub dataset, or a release.")],
    out: Out = _RELEASE,
    max_bayts: Annotated[int, Option(min=1, help="Longer poems are left out.")] = 20,
    min_meter_rows: Annotated[
        int | None, Option(min=0, help="Meters with fewer rows are left out. By default 0.4% of the rows, at most 500.")
    ] = None,
    max_tokens: Annotated[int, Option(min=1, help="Longer rows are left out; needs --tokenizer.")] = 2048,
    tokenizer: Annotated[str | None, Option(help="A Hub name, a folder or a tokenizer.json.")] = None,
    licence: Annotated[str | None, Option(help="The table's licence, as the Hub names it.")] = None,
    credit: Annotated[str | None, Option(help="Whom the card should credit for the table.")] = None,
    replace: Annotated[bool, Option("--replace", help="Let the release's earlier poems go.")] = False,
    rules_only: RulesOnly = False,
    model: Model = None,
    base_url: BaseUrl = None,
    cache_dir: CacheDir = None,
    budget: Budget = None,
    price: Price = None,
    yes: Yes = False,
    limit: Limit = None,
    dry_run: DryRun = False,
    batch: Batch = False,
    export_requests: Export = None,
    import_answers: Import = None,
    ask_again: AskAgain = False,
    accept_unusable: AcceptUnusable = False,
    concurrency: Concurrency = None,
    timeout: Timeout = None,
) -> None:
    """Build the poems config, alone or beside a release's books."""
    _run(api.poems, locals())


@app.command()
def validate(
    release: AnyRelease = api.DEFAULT_RELEASE,
    revision: Revision = None,
    books_dir: Annotated[Path | None, Option(help="Also hold the release against the source files here.")] = None,
) -> None:
    """Check a release against its books."""
    from baligh import reports

    result = api.validate(release, revision=revision, books_dir=books_dir)
    reports.validation(result)
    raise typer.Exit(0 if result.ok else 1)


@app.command()
def publish(
    release: Release,
    repo_id: Annotated[str, Argument(help="owner/name on the Hub.")],
    dry_run: DryRun = False,
    public: Annotated[bool, Option("--public", help="Make a new repository public.")] = False,
    tag: Annotated[str | None, Option(help="Tag the commit.")] = None,
    create_pr: Annotated[bool, Option("--create-pr", help="Open a pull request.")] = False,
    remove_books: Annotated[bool, Option("--remove-books", help="Allow removing books from the Hub's copy.")] = False,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Allow writing to a dataset that Balīgh did not make.")
    ] = False,
    replace: Annotated[bool, Option("--replace", help="Allow a lesser or other copy to replace the Hub's.")] = False,
) -> None:
    """Push a release to the Hub in one commit."""
    options = dict(locals())
    from baligh import reports

    done = api.publish(**options, show=reports.plan)
    reports.say(f"Published and verified: {done.url or done.commit}" if done.commit else "Nothing was sent.")


@app.command()
def review(
    release: Release = _RELEASE,
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any free port.")] = 8765,
    reviewer: Annotated[str, Option(help="Who is judging. The card prints this beside an audit.")] = "unnamed",
) -> None:
    """Read records beside their pages, and accept or reject them."""
    from baligh.review.server import serve

    serve(release.resolve(), port, reviewer, lambda url: terminal.write(f"Reviewing {release} at {url} (Ctrl-C stops)"))


@app.command()
def exam(
    model: Annotated[str, Option(help="gemini:NAME, openai:NAME or file:NAME.")],
    release: AnyRelease = api.DEFAULT_RELEASE,
    name: Annotated[
        str | None,
        Option(help="What to call the run. A new name asks afresh, as new weights need. Default: the model."),
    ] = None,
    out: Annotated[Path, Option(help="The folder of saved runs.")] = _RUNS,
    misses: Annotated[int, Option(min=0, help="How many misses to print. The saved run has them all.")] = 10,
    revision: Revision = None,
    base_url: BaseUrl = None,
    cache_dir: CacheDir = None,
    budget: Budget = None,
    price: Price = None,
    yes: Yes = False,
    limit: Annotated[int | None, Option(min=1, help="Ask only this many items, spread over the kinds.")] = None,
    dry_run: DryRun = False,
    batch: Batch = False,
    export_requests: Export = None,
    import_answers: Import = None,
    ask_again: AskAgain = False,
    accept_unusable: AcceptUnusable = False,
    concurrency: Concurrency = None,
    timeout: Timeout = None,
) -> None:
    """Have a model sit a release's exam, and save the run."""
    arguments = _given(locals())
    from baligh import exam_reports

    del arguments["misses"]
    exam_reports.sitting(api.exam(approve=_approve, **arguments), misses)


@app.command()
def compare(
    before: Annotated[Path, Argument(help="A run that `baligh exam` saved.")],
    after: Annotated[Path, Argument(help="Another.")],
    chart: Annotated[Path | None, Option(help="The SVG file to draw. Default: beside the second run.")] = None,
) -> None:
    """Compare two runs of the exam, with a paired test and a chart."""
    from baligh import exam_reports

    chart = chart or after.parent / f"{before.stem}-vs-{after.stem}.svg"
    exam_reports.comparison(api.compare(before, after, chart=chart), chart)


@app.command()
def scan(
    hemistichs: Annotated[list[str] | None, Argument(help="Without any, a poem is read from standard input.")] = None,
) -> None:
    """Give a poem's meter, form, rhyme and feet, and show where a verse breaks."""
    given = [text.encode("utf-8", "surrogateescape").decode("utf-8", "replace") for text in hemistichs or ()]
    found = api.scan(given or sys.stdin.buffer.read().decode("utf-8-sig", "replace"))
    terminal.write(found.report())


@app.command()
def books() -> None:
    """List the catalogue."""
    from baligh import reports
    from baligh.sources.config import catalogue

    rows = [
        (slug, c.title, c.author, "model-written sample" if c.model_written else f"d. {c.died_ah} AH")
        for slug, c in catalogue().items()
    ]
    reports.table(("Slug", "Title", "Author", ""), rows)


@app.command()
def inspect(
    book: Annotated[str, Argument(help="A slug, a file, a folder of volumes or a config.")],
    books_dir: BooksDir = None,
    cache_dir: CacheDir = None,
    entries: Annotated[int, Option(min=0, help="How many entries to list.")] = 10,
    line: Annotated[int | None, Option(min=1, help="Say what the rules made of this line of the file.")] = None,
) -> None:
    """Show what Balīgh understands of a book, and write nothing."""
    from baligh import reports
    from baligh.book_mining import mine_book
    from baligh.explaining import explain
    from baligh.sources.config import resolve
    from baligh.sources.files import cache_folder, fetch, with_folders
    from baligh.sources.read import read_book

    config = with_folders(resolve(book), books_dir, cache_folder(cache_dir))
    path = fetch(config, books_dir, cache_folder(cache_dir))[0] if config.source.file else None
    if line is None:
        reports.inspection(mine_book(read_book(config, path)), entries)
    else:
        reports.explanation(explain(read_book(config, path), line))


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the scanner's matrices are too small to gain from threads
    os.environ.setdefault("TRANSFORMERS_NO_ADVISORY_WARNINGS", "1")
    terminal.reopen_closed_streams()
    for stream in (sys.stdout, sys.stderr):  # a pipe's default encoding may have no Arabic
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        with file_errors():
            app()
    except BalighError as error:
        sys.exit("baligh: " + "".join(char if char.isprintable() else " " for char in str(error)))
    finally:
        gc.freeze()  # or Python would look through all that was loaded, several times, on its way out
