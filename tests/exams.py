"""A release with an exam of known items, and models that sit it."""

import json
import re

import pyarrow as pa

from baligh.release import manifest
from baligh.release.shards import write_shard

KINDS = ("sense", "parsing", "meter")
WORDS = ("السيف القاطع", "الناقة السريعة", "المطر الدائم", "الأرض الواسعة")
ITEMS = [
    {
        "id": f"own-exam-{number:02d}",
        "kind": KINDS[number % 3],
        "question": f"ما معنى الكلمة في البيت {number}؟",
        "choices": list(WORDS),
        "answer": number % 4,
        "book_slug": "own" if number < 40 else "other",
        "entry_id": f"own-{number:06d}",
        "volume": 2,
        "page": 100 + number,
        "a_later_column": "x",
    }
    for number in range(60)
]


def with_exam(release, items=ITEMS):
    """In place of the exam that it has."""
    listed = manifest.need(release)
    shards = [write_shard(release, "own", "exam", "test", pa.Table.from_pylist(items))] if items else []
    listed["shards"] = [shard for shard in listed["shards"] if shard["task"] != "exam"] + shards
    listed["files"] |= manifest.describe(release, [shard["path"] for shard in shards])
    (release / manifest.MANIFEST).write_text(json.dumps(listed))
    return release


def saying(reply):
    """A misbehaviour for `ModelServer`: `reply(number)` is the text, or the whole outcome, for that item."""

    def misbehave(_, __, user):
        said = reply(int(re.search(r"\d+", user)[0]))
        return said if isinstance(said, dict) else {"text": said}

    return misbehave


def knowing(is_known):
    return saying(lambda number: "أبجد"[(number + (not is_known(number))) % 4])
