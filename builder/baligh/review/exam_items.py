"""An exam item in a record's shape, so that it is listed, shown and decided like one."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from baligh.records import Message, Meta, Record
from baligh.release import decisions, manifest
from baligh.release.book_files import BookFiles
from baligh.release.decisions import Decision
from baligh.release.facts import Manifest
from baligh.release.shards import read_shard

Item = dict[str, Any]


def as_record(item: Item) -> Record:
    said = {"system": "", "user": item["question"], "assistant": item["choices"][item["answer"]]}
    meta = Meta(
        **{name: item[name] for name in ("book_slug", "entry_id", "volume", "page", "source_line")},
        book=item["book_slug"],
        miner="",
        fact_kind=item["kind"],
        spans=(tuple(item["span"]),),
        claims=(item["claim"],) if item["claim"] else (),
    )
    return Record(item["id"], manifest.EXAM, "test", item["book_slug"], tuple(map(Message, said, said.values())), meta)


def items_in(release: Path, listed: Manifest) -> list[Item]:
    paths = (release / shard["path"] for shard in listed["shards"] if shard["task"] == manifest.EXAM)
    return [item for path in paths for item in read_shard(path).to_pylist()]


def rejected_items(decided: Iterable[Decision], books: Mapping[str, BookFiles]) -> Iterable[Item]:
    """A release keeps no rejected item. The reviewer's log does, and it can be shown while its words stand."""
    for line in decided:
        item, files = line.get("item"), books.get(line["book"])
        if item and files and line["decision"] == decisions.REJECT and item["entry_id"] in files.entries:
            words = files.text[slice(*item["span"])]
            if words and (words in item["choices"] or words in item["question"]):
                yield item
