"""Two runs, item by item."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import comb, sqrt
from pathlib import Path
from typing import NamedTuple

from jinja2 import StrictUndefined, Template

from baligh.errors import BalighError
from baligh.sitting import run
from baligh.sitting.run import Mark, Run, Score, grouped, score_of
from baligh.sitting.sitting import Sitting

Pair = tuple[Mark, Mark]


class Change(NamedTuple):
    before: Score
    after: Score
    gained: int
    lost: int
    difference: float
    low: float  # its 95% interval
    high: float
    p: float


@dataclass(frozen=True)
class Comparison:
    before: Run
    after: Run
    overall: Change
    by_kind: dict[str, Change]
    by_book: dict[str, Change]
    readable: Change | None  # on the items where both replies could be read


def mcnemar(gained: int, lost: int) -> float:
    """Exact and two-sided: the chance of so uneven a split, if a changed item were as likely lost as gained."""
    changed = gained + lost
    return min(1.0, 2 * sum(comb(changed, few) for few in range(min(gained, lost) + 1)) / (1 << changed))


def paired_interval(gained: int, lost: int, items: int) -> tuple[float, float]:
    """Bonett and Price's, which adds one item to each side and so holds for few items too."""
    up, down = (gained + 1) / (items + 2), (lost + 1) / (items + 2)
    reach = 1.96 * sqrt((up + down - (up - down) ** 2) / (items + 2))
    return max(up - down - reach, -1), min(up - down + reach, 1)


def _change(pairs: Sequence[Pair]) -> Change:
    gained, lost = sum(b.is_right > a.is_right for a, b in pairs), sum(b.is_right < a.is_right for a, b in pairs)
    before, after = map(score_of, zip(*pairs, strict=True))
    low, high = paired_interval(gained, lost, len(pairs))
    return Change(before, after, gained, lost, (gained - lost) / len(pairs), low, high, mcnemar(gained, lost))


def _run_of(given: str | Path | Sitting) -> Run:
    if not isinstance(given, Sitting):
        return run.read(Path(given).expanduser())
    if given.run is None:
        raise BalighError("A dry run has no replies to compare. Run the exam without dry_run.")
    return given.run


def _draw(comparison: Comparison, chart: Path) -> None:
    source = Path(__file__).with_name("comparison.svg.jinja").read_text("utf-8")
    template = Template(source, undefined=StrictUndefined, autoescape=True, trim_blocks=True)
    names = ["".join(filter(str.isprintable, r.name))[:60] for r in (comparison.before, comparison.after)]
    chart.parent.mkdir(parents=True, exist_ok=True)
    chart.write_text(
        template.render(names=names, rows=[("all", comparison.overall), *comparison.by_kind.items()]), "utf-8"
    )


def compare(first: str | Path | Sitting, second: str | Path | Sitting, chart: Path | None) -> Comparison:
    """An item is shared if it is asked in the same words with the same key, whatever its id in a later build."""
    if chart and chart.suffix.lower() != ".svg":
        raise BalighError(f"The chart is an SVG file. Give it a name that ends in .svg, not {chart.name}.")
    before, after = _run_of(first), _run_of(second)
    if (before.name, before.model) == (after.name, after.model):
        raise BalighError(
            f"Both runs are `{before.name}`, so they share their replies. Sit the exam again with another --name."
        )
    if before.prompts != after.prompts:
        raise BalighError("The two runs were asked with different prompts. Sit the older one again.")
    earlier, later = ({(m.item.question, m.item.choices, m.item.answer): m for m in r.marks} for r in (before, after))
    if not (pairs := [(earlier[key], mark) for key, mark in later.items() if key in earlier]):
        raise BalighError("The two runs share no item. Sit both on the same release.")
    by_kind = {kind: _change(part) for kind, part in grouped(pairs, lambda pair: pair[1].item.kind).items()}
    by_book = {book: _change(part) for book, part in grouped(pairs, lambda pair: pair[1].item.book_slug).items()}
    read = [pair for pair in pairs if None not in (pair[0].chosen, pair[1].chosen)]
    comparison = Comparison(before, after, _change(pairs), by_kind, by_book, _change(read) if read else None)
    if chart:
        _draw(comparison, chart)
    return comparison
