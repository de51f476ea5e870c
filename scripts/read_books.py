"""Have books read through files: export what is open, take in the answers, and keep the readings.

Run the same command again after each round of answers. docs/readings.md describes the folder.
"""

import argparse
import asyncio
import re
import sys
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from baligh.assist import reading as readings
from baligh.assist.judging import reopened
from baligh.assist.reading import Answer, Reading, Role
from baligh.assist.stages import read_on
from baligh.assist.stretches import Choice, sample
from baligh.book_mining import mine_book, read_and_lay_out
from baligh.claims.claim import RULES
from baligh.errors import BalighError, file_errors
from baligh.models.request import Reply, Request, T, Unusable, parse
from baligh.release import jsonl
from baligh.sources.book import Book
from baligh.sources.config import resolve
from baligh.sources.files import cache_folder, fetch, with_folders

_NAME = re.compile(r"^=== REQUEST (\S+) ===$", re.MULTILINE)
_PREFACE = """\
Below are instructions, and then {count} request(s). Answer each by itself, by the instructions, and save its JSON as
{answers}/NAME.json, where NAME is the request's name.

=== INSTRUCTIONS ===
{system}
"""


@dataclass
class Folder:
    """Answers a request from `answers/`, or notes that it is open."""

    root: Path
    models: dict[str, str | None]  # by stage
    slug: str = ""
    open: dict[str, Request[Any]] = field(default_factory=dict)

    async def __call__(self, request: Request[T], /) -> T | Unusable | None:
        name = f"{self.slug}-{request.stage}-{request.prompt_key[:8]}"
        path = self.root / "answers" / f"{name}.json"
        if path.exists():
            text = path.read_text("utf-8-sig", "replace")
            if not isinstance(answer := parse(Reply(text), request.shape), Unusable):
                return answer
            print(f"{path} cannot be used, so its request stays open: {_fault(text, request)}")
        self.open[name] = request
        return None

    def answered_by(self, request: Request[Any], /) -> str:
        if not (model := self.models[request.stage]):
            option = "--judge" if request.stage == "judge" else "--reader"
            raise BalighError(f"There are answers to take in. Name the model that wrote them with {option}.")
        return model


def _fault(text: str, request: Request[Any]) -> str:
    try:
        request.shape.model_validate_json(text)
    except ValidationError as error:
        return "; ".join(f"{'.'.join(map(str, one['loc']))}: {one['msg']}" for one in error.errors()[:3])
    return "it is not the JSON asked for"


def _batches(requests: dict[str, Request[Any]], size: int) -> Iterator[dict[str, Request[Any]]]:
    for system in dict.fromkeys(request.system for request in requests.values()):
        batch: dict[str, Request[Any]] = {}
        for name, request in (pair for pair in requests.items() if pair[1].system == system):
            if batch and len(system) + sum(len(one.user) for one in [*batch.values(), request]) > size:
                yield batch
                batch = {}
            batch[name] = request
        yield batch


def export(folder: Folder, slugs: Collection[str], size: int) -> None:
    """A file stays as it is while any of its requests is open, since a model may be at work on it."""
    requests, answers, waiting = folder.root / "requests", folder.root / "answers", dict(folder.open)
    for path in (requests, answers):
        path.mkdir(parents=True, exist_ok=True)
    for path in sorted(requests.glob("*.txt")):
        names = _NAME.findall(path.read_text("utf-8"))
        waiting = {name: request for name, request in waiting.items() if name not in names}
        if folder.open.keys().isdisjoint(names) and names and all(name.rsplit("-", 2)[0] in slugs for name in names):
            path.unlink()
    for batch in _batches(waiting, size):
        first = next(iter(batch))
        text = _PREFACE.format(count=len(batch), answers=answers.resolve(), system=batch[first].system)
        text += "".join(f"\n=== REQUEST {name} ===\n{request.user}\n" for name, request in batch.items())
        (requests / f"{first}.txt").write_text(text, "utf-8")


def audit(folder: Path, book: Book, reading: Reading) -> str:
    """The records and refusals that come of the reading, without those of the rules in unread text."""
    mined = mine_book(book, reading)
    records = [record for record in mined.records if record.meta.miner != RULES]
    refusals = [refusal for refusal in mined.refusals if refusal.miner != RULES]
    text, place = mined.repaired.book.slice, mined.repaired.book.place
    rows = [
        {"reason": reason, "source_line": place(span.start).source_line, "text": text(*span), "detail": detail}
        for reason, span, _, detail in refusals
    ]
    folder.mkdir(parents=True, exist_ok=True)
    jsonl.write(folder / f"{book.config.slug}.records.jsonl", records)
    jsonl.write(folder / f"{book.config.slug}.refusals.jsonl", rows)
    items = (item for stretch in reading.stretches for item in stretch.items)
    proposed = sum(not (isinstance(item, Role) or (isinstance(item, Answer) and item.veto)) for item in items)
    tasks, reasons = Counter(record.task for record in records), Counter(row["reason"] for row in rows)
    return f"  proposed by the reader: {proposed}\n  records: {dict(tasks)}\n  refusals: {dict(reasons.most_common())}"


def _numbers(text: str) -> Choice:
    if not re.fullmatch(r"\d+(-\d+)?(,\d+(-\d+)?)*", text):
        raise argparse.ArgumentTypeError("write numbers and ranges, such as 1-40,57")
    ranges = [(int(part.split("-")[0]), int(part.split("-")[-1])) for part in text.split(",")]
    return lambda count: (at for first, last in ranges for at in range(max(first, 1) - 1, min(last, count)))


def _options(arguments: list[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="for the requests and answers")
    parser.add_argument("books", nargs="+", help="slugs or paths")
    parser.add_argument("--books-dir", type=Path)
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--sample", type=int, metavar="N", help="read N stretches from all over each book")
    choice.add_argument("--stretches", type=_numbers, metavar="1-40,57", help="read these stretches of each book")
    parser.add_argument("--seed", default="0", help="of the sample")
    parser.add_argument("--glean", action="store_true", help="have a second reader add what the first missed")
    parser.add_argument(
        "--judge-again",
        nargs="+",
        metavar="FAULT_OR_TASK",
        help="ask today's prompt about what fell for a fault, or passed in a task",
    )
    parser.add_argument("--reader", help="the model that answered the read requests")
    parser.add_argument("--judge", help="the model that answered the judge requests")
    parser.add_argument("--readings", type=Path, help="where each SLUG.jsonl is kept (default: FOLDER/readings)")
    parser.add_argument("--file-size", type=int, default=50_000, help="characters in a file of requests")
    parser.add_argument("--audit", action="store_true", help="write the records and refusals to FOLDER/audit")
    return parser.parse_args(arguments)


@file_errors()
def main(arguments: list[str] | None = None) -> None:
    options = _options(arguments)
    folder = Folder(options.folder, {"read": options.reader, "glean": options.reader, "judge": options.judge})
    configs = [with_folders(resolve(book), options.books_dir, cache_folder(None)) for book in options.books]
    for config in configs:
        path, sha256 = fetch(config, options.books_dir, cache_folder(None)) if config.source.file else (None, None)
        stored = (options.readings or options.folder / "readings") / f"{config.slug}.jsonl"
        earlier = readings.load(stored) if stored.exists() else Reading(sha256)
        earlier.check_source(sha256)
        book, layout = read_and_lay_out(config, path)
        choice = options.stretches if options.sample is None else sample(options.sample, options.seed + config.slug)
        folder.slug, known = config.slug, len(folder.open)
        start = earlier
        if options.judge_again:
            start = replace(earlier, stretches=tuple(reopened(one, options.judge_again) for one in earlier.stretches))
        reading, _, count = asyncio.run(read_on(folder, "file", book, layout, None, start, choice, options.glean))
        if reading != earlier:
            readings.dump(reading, stored)
        waiting = Counter(request.stage for request in [*folder.open.values()][known:])
        print(
            f"{config.slug}: {len(reading.stretches)} of {count} stretches read; "
            f"open: {waiting['read'] + waiting['glean']} to read, {waiting['judge']} to judge"
        )
        if options.audit:
            print(audit(options.folder / "audit", book, reading))
    export(folder, [config.slug for config in configs], options.file_size)
    print(f"Answer the files in {options.folder / 'requests'}, and run again." if folder.open else "Nothing is open.")


if __name__ == "__main__":
    try:
        main()
    except BalighError as error:
        sys.exit(str(error))
