"""Shared by the tests. All Arabic text in the tests is model-written."""

import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import msgspec

from baligh import book_mining
from baligh.sources.config import BookConfig, Source
from baligh.sources.openiti import from_openiti
from baligh.sources.stitch import stitch

ROOT = Path(__file__).parents[1]
SHARED = ROOT.parent / "shared"
SAMPLE, READING = ROOT / "configs/sample/sample.txt", ROOT / "configs/sample/reading.jsonl"
BALIGH = str(Path(sys.executable).with_name("baligh"))
HEADER = "######OpenITI#\n#META#Header#End#\n"
SAMPLE_TEXT = SAMPLE.read_text("utf-8")


def run(*arguments, **options):
    return subprocess.run([BALIGH, *map(str, arguments)], capture_output=True, text=True, timeout=240, **options)


def book_from(text, **facts):
    return stitch(BookConfig(slug="test", source=Source(file="test"), **facts), from_openiti(text))


def mine_book(*arguments, **options):
    """With its records as all.jsonl has them."""
    mined = book_mining.mine_book(*arguments, **options)
    return replace(mined, records=json.loads(msgspec.json.encode(mined.records)))


def worked_with(*paragraphs, min_confidence=0.35, **facts):
    """The sample, so that the book reads as a commentary, and then a poem made of these paragraphs.

    The bar is low, so that a test of a guard or a task does not hang on how sure the scorer is.
    """
    worked = mine_book(
        book_from(
            SAMPLE_TEXT + "### || وقال آخر\n" + "".join(f"# {p}\n" for p in paragraphs),
            min_confidence=min_confidence,
            **facts,
        )
    )
    return worked, [record for record in worked.records if record["meta"]["entry_id"] == worked.layout.entries[-1].id]


def records(release):
    return [json.loads(line) for line in (release / "all.jsonl").read_text("utf-8").splitlines()]


def turns(record):
    return [message["content"] for message in record["messages"][1:]]


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def sample_paragraphs():
    """Each with its page and whether it is a heading, as another edition would have them."""
    page, found = 1, []
    for line in SAMPLE_TEXT.replace("\n~~", " ").splitlines()[3:]:
        if "PageV" in line:
            page += 1
        else:
            found.append((page, line.lstrip("#| "), line.startswith("###")))
    return found
