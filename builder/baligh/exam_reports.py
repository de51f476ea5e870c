"""What the command line prints of an exam."""

from collections.abc import Mapping
from pathlib import Path
from textwrap import shorten

from baligh.reports import estimate, say, table
from baligh.sitting.comparison import Change, Comparison
from baligh.sitting.paper import LABELS
from baligh.sitting.run import Mark, Score
from baligh.sitting.sitting import Sitting


def _scores(heading: str, scores: Mapping[str, Score]) -> None:
    rows = [
        (name, s.items, s.right, s.unreadable, f"{s.accuracy:.1%}", f"{s.low:.1%} to {s.high:.1%}")
        for name, s in scores.items()
    ]
    table((heading, "Items", "Right", "Unreadable", "Accuracy", "95% interval"), rows)


def _miss(mark: Mark) -> str:
    item = mark.item
    given, key = (at is not None and f"{LABELS[at]}) {item.choices[at]}" for at in (mark.chosen, item.answer))
    lines = {"asked": item.question, "key": key, "given": given or f"({mark.unreadable}) {mark.reply}"}
    shown = (f"  {label:6}{shorten(str(text), 300, placeholder=' …')}" for label, text in lines.items())
    return "\n".join([f"{item.id} ({item.kind}): {item.place}", *shown, ""])


def sitting(result: Sitting, most_misses: int) -> None:
    if result.estimate is not None:
        estimate(result.estimate)
    if not (run := result.run):
        return
    for mark in (shown := run.misses[:most_misses]):
        say(_miss(mark))
    _scores("Book", run.by_book)
    _scores("Kind", {**run.by_kind, "all": run.score})
    if reasons := ", ".join(f"{count:,} {reason}" for reason, count in run.unreadable.most_common()):
        say(f"Unreadable replies, counted as wrong: {run.score.unreadable:,} ({reasons}).")
    if result.from_store:
        say(f"Replies from the store: {result.from_store:,}. If the model's weights have changed, use a new --name.")
    say(f"Misses shown: {len(shown):,} of {len(run.misses):,}. Every reply, with its page, is in {result.path}.")


def _points(change: Change) -> tuple[str, str, str]:
    interval = f"{100 * change.low:+.1f} to {100 * change.high:+.1f}"
    return f"{100 * change.difference:+.1f}", interval, f"{change.p:.2g}"


def _changes(heading: str, changes: Mapping[str, Change]) -> None:
    rows = [
        (name, c.after.items, f"{c.before.accuracy:.1%}", f"{c.after.accuracy:.1%}", c.gained, c.lost, *_points(c))
        for name, c in changes.items()
    ]
    table((heading, "Items", "Before", "After", "Gained", "Lost", "Points", "95% interval", "p"), rows)


def comparison(found: Comparison, chart: Path) -> None:
    overall, sizes = found.overall, (len(found.before.marks), len(found.after.marks))
    _changes("Book", found.by_book)
    _changes("Kind", {**found.by_kind, "all": overall})
    if max(sizes) > overall.after.items:
        say(f"Only the {overall.after.items:,} items in both runs count. They have {sizes[0]:,} and {sizes[1]:,}.")
    if overall.before.unreadable or overall.after.unreadable:
        say(f"Unreadable, and so wrong: {overall.before.unreadable:,} before, {overall.after.unreadable:,} after.")
        if read := found.readable:
            say("On the {:,} items readable in both: {} points ({}), p = {}.".format(read.after.items, *_points(read)))
    verdict = "is not shown to differ from" if overall.p >= 0.05 else "beats" if overall.difference > 0 else "trails"
    say(f"{found.after.name} {verdict} {found.before.name} (exact McNemar test, p = {overall.p:.2g}). Chart: {chart}")
