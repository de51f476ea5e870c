"""What the command line prints."""

from __future__ import annotations

import json
import sys
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from rich.console import Console
from rich.table import Table

from baligh import terminal
from baligh.checks.tally import CHECKS, EXAM_CHECKS, POEM_CHECKS, Validation, cell
from baligh.release import manifest
from baligh.release.manifest import taken_for

if TYPE_CHECKING:
    from baligh.book_mining import MinedBook
    from baligh.explaining import Explanation
    from baligh.hub.changes import Plan
    from baligh.models.costs import Estimate
    from baligh.pipeline import Build
    from baligh.release.facts import PoemFacts


_ACCOUNTS = {"used": "Used", "unused": "Unused", "editor": "Editor's", "footnote": "Footnotes", "markup": "Markup"}
_LARGEST_EXCLUDED = 8


def _inert(value: object) -> str:
    """A book's text must not drive the terminal."""
    return "".join(char for char in str(value) if char.isprintable() or char == "\n")


def say(text: str) -> None:
    terminal.write(_inert(text))


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    if not (rows := list(rows)):
        return
    drawn = Table(box=None)
    for heading, value in zip(headings, rows[0], strict=True):
        drawn.add_column(heading, justify="right" if isinstance(value, int) else "left", overflow="fold")
    for row in rows:
        drawn.add_row(*(f"{value:,}" if isinstance(value, int) else _inert(value) for value in row))
    console = Console(markup=False, emoji=False, highlight=False, width=None if sys.stdout.isatty() else 200)
    with console.capture() as captured:
        console.print(drawn)
    terminal.write(captured.get())


def estimate(stages: Estimate) -> None:
    rows = [(name, s.requests, s.input_tokens, s.output_tokens, f"${s.dollars:.2f}") for name, s in stages.items()]
    table(("Stage", "Requests", "Input tokens", "Output tokens", "Cost"), rows)
    requests, dollars = sum(s.requests for s in stages.values()), sum(s.dollars for s in stages.values())
    say(f"{requests:,} requests to send, for about ${dollars:.2f}.")


def _shares(counts: Mapping[str, int] | None) -> list[str]:
    return [f"{counts[kind] / max(sum(counts.values()), 1):.1%}" if counts else "" for kind in _ACCOUNTS]


def _poems(facts: PoemFacts) -> None:
    left = [rows for _, rows in facts["lineage"]]
    steps = zip(facts["lineage"], [left[0], *left], strict=False)
    table(("Poems", "Rows", "Dropped"), [(step, rows, before - rows) for (step, rows), before in steps])
    if dropped := facts.get("dropped_rows"):
        names = ", ".join(f"{meter} ({rows:,})" for meter, rows in dropped.items())
        say(f"Meters kept: {len(facts['meters'])}. Dropped for too few rows: {names}. --min-meter-rows 1 keeps them.")
    if facts.get("withheld"):
        say(
            f"{facts['withheld']:,} poems are withheld, in books/poems/, since a hemistich of each is in another split."
        )
    if count := facts["descriptions"]["none"]:
        say(f"{count:,} poems have no description, so their prompts have no topic. --model writes them.")


def build(result: Build) -> None:
    if result.estimate is not None:
        estimate(result.estimate)
    if not (listed := result.manifest):
        return
    books, by_book = listed["books"], manifest.rows_by(manifest.record_shards(listed), "book")
    states = {slug: "built" if slug in result.built else "kept" for slug in books}
    table(
        ("Book", "Records", *_ACCOUNTS.values(), ""),
        [
            (
                s,
                by_book[s],
                *_shares(books[s].get("account")),
                states[s] + ", model-written" * books[s]["model_written"],
            )
            for s in books
        ],
    )
    table(("Task", "Records"), [*sorted(result.counts.items()), *[("all", by_book.total())] * bool(books)])
    table(("Refused as", "Count"), manifest.refusals(listed).most_common())
    if listed["poems"]:
        _poems(listed["poems"])
    for slug in (slug for slug in books if not by_book[slug]):
        say(f"{slug} gave no records. {taken_for(books[slug]['profile'])}")
    for slug in result.spared:
        say(f"{slug} is kept as it is, with the work of {books[slug]['model']}. --rules-only rebuilds it without that.")
    if held := [slug for slug in books if books[slug].get("hold_out")]:
        say(f"Held out, with every record in the test split: {', '.join(held)}.")
    if result.removed:
        say(f"Removed from the release: {', '.join(result.removed)}.")
    for slug, share in ((slug, facts.get("unread_share")) for slug, facts in books.items() if facts["model"]):
        if share:
            say(f"A model has read part of {slug}. Rules alone made {share:.0%} of its records; see `meta.miner`.")
    if not all(facts["model"] for facts in books.values()):
        say("A model (--model) would add tahwil, inverted sharh, written questions, and claims that no rule finds.")
    configs = manifest.configs(listed)
    config = "poems" if listed["poems"] and not result.built else "qa" if "qa" in configs else next(iter(configs))
    say(f'Validated. Load it with: load_dataset({json.dumps(str(result.path), ensure_ascii=False)}, "{config}")')


def validation(result: Validation) -> None:
    labels = {name: f"{number}. {label}" for number, (name, label) in enumerate(CHECKS.items(), 1)}
    labels |= POEM_CHECKS | EXAM_CHECKS
    for part, checks in result.results.items():
        rows = [
            (label, cell(checks[name]), ", ".join(checks[name]["failures"]))
            for name, label in labels.items()
            if name in checks
        ]
        table((part, "Passed / checked", ""), rows)
    say("Valid." if result.ok else f"Not valid: {len(result.failures)} checks failed.")


def _record_rows(changes: Plan) -> list[tuple[object, ...]]:
    """A line for each task that changes or loses records, and one for all that a book only gains."""
    rows: list[tuple[object, ...]] = []
    for book, groups in groupby(changes.records.items(), lambda item: item[0][0]):
        tasks = {task: counts for (_, task), counts in groups}
        gains = {task: n.added for task, n in tasks.items() if n.added and not (n.changed or n.removed)}
        rows += [(book, ", ".join(gains), sum(gains.values()), 0, 0)] * bool(gains)
        rows += [(book, task, *n) for task, n in tasks.items() if n.changed or n.removed]
    return rows


def plan(changes: Plan) -> None:
    if changes.unreachable:
        say(f"Not compared with the Hub, so everything counts as new. {changes.unreachable}")
    table(("Book", "Tasks", "Added", "Changed", "Removed"), _record_rows(changes))
    for loss in changes.losses:
        say(f"This would {loss}, which needs --replace.")
    if changes.is_foreign:
        say("Balīgh did not make this dataset; writing to it needs --overwrite.")
    if changes.removed_books:
        say(f"This removes {', '.join(changes.removed_books)}, which needs --remove-books.")
    say(f"{len(changes.send):,} files to send ({changes.bytes:,} bytes), {len(changes.delete):,} to delete.")


def explanation(found: Explanation) -> None:
    say(found.text)
    table(("Rule", "Confidence", "Outcome", "Answer"), found.proposals)
    say(found.summary)


def inspection(mined: MinedBook, entries: int) -> None:
    from baligh.account import account, excluded

    book, layout = mined.repaired.book, mined.layout
    roles, verses = Counter(verse.role for verse in layout.verses.values()), layout.verses
    facts = {
        "title": book.config.title or "not stated",
        "author": book.config.author or "not stated",
        **{
            name.replace("_", " "): "، ".join(v) if isinstance(v, tuple) else str(v)
            for name, v in vars(layout.profile).items()
        },
        "pages": len({place[1:] for place in book.places if place.page is not None}),
        "headings": sum(bool(line.heading) for line in book.lines),
        "entries": len(layout.entries),
        "entries left out as the editor's": sum(entry.is_editorial for entry in layout.entries),
        "base verses": roles["base"],
        "cited verses": roles["cited"],
        "repairs": len(mined.repaired.log),
        **{f"{task} records": count for task, count in sorted(Counter(r.task for r in mined.records).items())},
    }
    table((book.config.slug, ""), facts.items())
    counts = account(book, layout, mined.records)
    table(("The file", "Characters", "Share"), zip(_ACCOUNTS.values(), counts.values(), _shares(counts), strict=True))
    table(
        ("Left out as", "Lines", "Characters", "Opens with"),
        [
            (_ACCOUNTS[kind], f"{first} to {last}", size, " ".join(text[:300].split()[:10]))
            for kind, first, last, size, text in excluded(book, layout)[:_LARGEST_EXCLUDED]
        ],
    )
    rows = []
    for entry in layout.entries[:entries]:
        base = [
            line for line in range(entry.first_line, entry.end_line) if line in verses and verses[line].role == "base"
        ]
        start, end = book.lines[base[0] if base else entry.first_line][:2]
        meter = (base and verses[base[0]].meter) or ""
        rows.append(
            (entry.id, book.place(start).source_line, len(base), meter, book.slice(start, min(end, start + 70)))
        )
    table(("Entry", "Line", "Base verses", "Meter", "Opens with"), rows)
    if not mined.records:
        say(f"No records. {taken_for(vars(layout.profile))}")
