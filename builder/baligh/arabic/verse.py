"""How a line of verse is printed."""

import re

from baligh.arabic.letters import WORD, letter_count

SEPARATOR = " ... "
# Each branch opens with a fixed character, so that a search can skip to the next of them.
HEMISTICH_GAP = re.compile(r"%~%|\.\.\.+|……*|\*\**|\. \. \.|\|[|=۞]*|=[|=۞]*|۞[|=۞]*|   +")
MAX_LINE = 260  # characters, with room for full vocalisation


def has_gap(line: str) -> bool:
    """Whether HEMISTICH_GAP is in it. This is several times as fast as a search."""
    return (
        "..." in line or ". . ." in line or "   " in line or "%~%" in line
        or "…" in line or "*" in line or "|" in line or "=" in line or "۞" in line
    )  # fmt: skip


def last_word(line: str) -> str:
    """With whatever follows it. The rhyme is in it, and is found faster there than in the whole line."""
    last = line.rpartition(" ")[2]
    return last if WORD.search(last) else line


def halves(line: str) -> tuple[str, str] | None:
    """The two hemistichs of a line that is printed as a bayt."""
    if len(line) > MAX_LINE or not has_gap(line):
        return None
    parts = [(part, size) for part in HEMISTICH_GAP.split(line) if (size := letter_count(part))]
    if len(parts) != 2:
        return None
    (first, first_size), (second, second_size) = parts
    return (first.strip(), second.strip()) if 4 <= first_size <= 46 and 4 <= second_size <= 46 else None
