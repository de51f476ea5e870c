"""Putting the exam to a model, through the scheduler, store and budget that builds use."""

import asyncio
import re
from dataclasses import dataclass
from pathlib import Path

from baligh.errors import BalighError
from baligh.loading.location import Location
from baligh.models import session
from baligh.models.costs import Estimate
from baligh.models.request import Ask, Prose, Unusable
from baligh.sitting import paper, run
from baligh.sitting.paper import Item
from baligh.sitting.replies import chosen_in
from baligh.sitting.run import Mark, Run

_LONGEST_NAME = 100


@dataclass(frozen=True)
class Sitting:
    path: Path
    run: Run | None = None  # None after a dry run
    estimate: Estimate | None = None
    from_store: int = 0  # replies that were not asked for this time


def _mark(item: Item, said: Prose | Unusable) -> Mark:
    if isinstance(said, Unusable):
        return Mark(item, "", None, said.reason)
    chosen = chosen_in(said.text, item.question, item.choices, said.is_cut)
    reason = "reply_truncated" if said.is_cut else "no_single_choice"
    return Mark(item, said.text, chosen, reason if chosen is None else None)


def _file_for(out: Path, name: str, model: str, limit: int | None) -> Path:
    """Checked before anything is paid for. A trial has a file of its own, so that it replaces no whole run."""
    stem = re.sub(r"[^\w.-]+", "-", name).strip("-.")[-_LONGEST_NAME:]
    if not (stem and name.isprintable()):
        raise BalighError("--name needs a letter or a digit, and takes only printable characters.")
    path = out / f"{stem}{f'.limit-{limit}' if limit else ''}.json"
    if path.exists():
        try:
            earlier = run.read(path)
        except BalighError:
            raise BalighError(f"{path} is no run that can be replaced. Choose another --name or --out.") from None
        if (earlier.name, earlier.model) != (name, model):
            raise BalighError(f"{path} holds another run, by {earlier.model}. Choose another --name or --out.")
    return path


def sit(
    location: Location, options: session.ModelOptions, name: str | None, out: Path, limit: int | None, dry_run: bool
) -> Sitting:
    if limit is not None and limit < 1:
        raise BalighError("--limit must be 1 or more.")
    name, items = options.model if name is None else name, paper.items_of(location)
    items, path = paper.sample(items, limit) if limit else items, _file_for(out, name, options.model, limit)
    requests, known = [paper.request_for(item, name) for item in items], list[int]()
    if not dry_run:
        out.mkdir(parents=True, exist_ok=True)

    async def job(ask: Ask) -> tuple[list[Prose | Unusable | None], set[str]]:
        said = await asyncio.gather(*map(ask, requests))
        known.append(sum(isinstance(reply, Prose) for reply in said))  # the first pass sees only the store
        return said, {ask.answered_by(request) for request in requests}

    result = session.run(job, options, dry_run)
    if isinstance(result, dict):
        return Sitting(path, estimate=result)
    marks = tuple(_mark(item, said) for item, said in zip(items, result[0], strict=True) if said is not None)
    versions, models = paper.prompt_versions(), tuple(sorted(result[1]))
    done = Run(name=name, model=options.model, answered_by=models, prompts=versions, marks=marks)
    run.save(done, path)
    return Sitting(path, done, from_store=known[0])
