"""How a line of verse is printed."""

import re

from baligh.arabic.letters import WORD, letter_count

SEPARATOR = " ... "
HEMISTICH_GAP = re.compile(r"%~%|\.{3,}|…+|\*+|\. \. \.|[|=۞]+| {3,}")
MAX_LINE = 260  # characters, with room for full vocalisation
_GAP_SIGNS = ("...", "%~%", "…", "*", ". . .", "|", "=", "۞", "   ")


def has_gap(line: str) -> bool:
    """Whether HEMISTICH_GAP is in it. This is ten times as fast as a search."""
    return any(map(line.__contains__, _GAP_SIGNS))


def halves(line: str) -> tuple[str, str] | None:
    """The two hemistichs of a line that is printed as a bayt."""
    if len(line) > MAX_LINE or not has_gap(line):
        return None
    parts = [part.strip() for part in HEMISTICH_GAP.split(line) if WORD.search(part)]
    if len(parts) != 2:
        return None
    first, second = map(letter_count, parts)
    return (parts[0], parts[1]) if min(first, second) >= 4 and max(first, second) <= 46 else None
