"""The exam's items, as a release holds them and as a model is asked them."""

from collections import Counter
from collections.abc import Sequence
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from baligh import prompts
from baligh.choice import stable_hash
from baligh.errors import BalighError
from baligh.loading.location import Location
from baligh.models.request import Prose, Request
from baligh.release import manifest
from baligh.release.shards import read_shard

LABELS = ("أ", "ب", "ج", "د")
Choice = Annotated[int, Meta(ge=0, le=3)]
_MOST_TOKENS, _EXPECTED_TOKENS = 1000, 10  # the cap leaves room for a little thinking, and is raised if that needs more


class Item(Struct, frozen=True):
    id: str
    kind: str
    question: str
    choices: tuple[str, str, str, str]
    answer: Choice
    book_slug: str
    entry_id: str
    volume: int | None
    page: int | None

    @property
    def place(self) -> str:
        numbers = [f"{unit} {n}" for unit, n in (("vol.", self.volume), ("p.", self.page)) if n is not None]
        return ", ".join([self.book_slug, *(numbers if self.page is not None else [self.entry_id])])


def items_of(location: Location) -> list[Item]:
    names = [shard["path"] for shard in location.manifest["shards"] if shard["task"] == manifest.EXAM]
    if not names:
        raise BalighError(
            f"{location.name} has no exam: it is older than the exam, or its test split is too small. "
            "Build it again, with more books if need be."
        )
    items = []
    for name, path in zip(names, location.paths(names), strict=True):
        if manifest.describe(path.parent, [path.name])[path.name] != location.manifest["files"].get(name):
            raise BalighError(f"{name} is not the file that {location.name} lists. Restore it, or build again.")
        items += msgspec.convert(read_shard(path).to_pylist(), list[Item])
    return items


def sample(items: Sequence[Item], limit: int) -> list[Item]:
    """The kinds take turns, and a larger sample holds a smaller one, so no reply is paid for twice."""
    taken, turns = Counter[str](), {}
    for item in sorted(items, key=lambda item: stable_hash(item.id)):
        taken[item.kind] += 1
        turns[item] = taken[item.kind]
    kept = set(sorted(turns, key=turns.__getitem__)[:limit])
    return [item for item in items if item in kept]


def prompt_versions() -> str:
    return "+".join(map(prompts.version, ("exam_system", "exam_user")))


def request_for(item: Item, run_name: str) -> Request[Prose]:
    user = prompts.render("exam_user", question=item.question, choices=zip(LABELS, item.choices, strict=True))
    return Request("exam", prompts.render("exam_system"), user, Prose, _MOST_TOKENS, _EXPECTED_TOKENS, None, run_name)
