"""The names that a filter or a weight may use."""

from collections.abc import Collection, Sequence
from difflib import get_close_matches

from baligh.errors import BalighError
from baligh.resources import settings

Names = str | Sequence[str] | None
SUBJECTS = tuple(settings("subjects"))
KINDS = tuple(sorted({aspect["kind"] for aspect in settings("aspects").values()}))
_MOST_LISTED = 50


def chosen(what: str, given: Names, known: Collection[str]) -> list[str] | None:
    names = [given] if isinstance(given, str) else given
    if unknown := [name for name in names or () if name not in known]:
        offered = known if len(known) <= _MOST_LISTED else get_close_matches(str(unknown[0]), known, 5, 0)
        remedy = f"Choose from: {', '.join(offered)}{', …' * (len(offered) < len(known))}"
        raise BalighError(f"There is no {what} `{unknown[0]}` here. {remedy if known else 'Leave that filter out'}.")
    return None if names is None else list(names)
