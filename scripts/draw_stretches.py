"""Print seeded-random stretches of the catalogue's books, to be labelled: draw_stretches.py BOOKS_DIR [SEED]"""

import random
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from baligh.sources.config import catalogue

PER_BOOK, SHORTEST, LONGEST = 10, 450, 800  # stretches, and their characters


def stretches(books_dir: Path, seed: int) -> Iterator[tuple[str, str, int, int, list[str]]]:
    """Book, half, first and last line (from 1), and the lines. Each starts at a paragraph."""
    for slug, config in catalogue().items():
        if config.model_written:
            continue
        lines = (books_dir / str(config.source.file)).read_text("utf-8").split("\n")
        starts = [at for at, line in enumerate(lines[:-30]) if line.startswith("# ")]
        for number, first in enumerate(random.Random(f"{seed}{slug}").sample(starts, PER_BOOK)):
            end, size = first, 0
            while size < SHORTEST or (lines[end].startswith("~~") and size < LONGEST):
                size, end = size + len(lines[end]), end + 1
            yield slug, ("tuning", "held-out")[number % 2], first + 1, end, lines[first:end]


if __name__ == "__main__":
    drawn = stretches(Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 0)
    for index, (slug, half, first, last, lines) in enumerate(drawn):
        text = re.sub(r"PageV\w+|ms\d+", "", "\n".join(lines).replace("\n~~", " "))
        print(f"@{index} {slug} {half} {first}-{last}", re.sub(r"\n[#\s]*", "\n", "\n" + text).rstrip())
