"""Checks on the `poems` config, read from disk."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq

from baligh.arabic.letters import fingerprints
from baligh.arabic.poems import TATWEEL, as_lines, description_objection, trim_tatweel
from baligh.arabic.prosody.meters import METERS
from baligh.checks import poem_leaks
from baligh.checks.tally import POEM_CHECKS, Tally, malformed, tally
from baligh.release.manifest import POEMS
from baligh.release.shards import shards_on_disk


def _row_results(row: dict[str, Any], facts: Mapping[str, Any]) -> Iterator[tuple[str, object]]:
    verses, description, prompt = row["poem verses"], row["enhanced_description"], row["sft_prompt"]
    yield "poems_shape", all(verses) and len(verses) % 2 == 0 and 0 < len(verses) <= 2 * facts["max_bayts"]
    is_trimmed = TATWEEL not in row["sft_completion"] or all(verse == trim_tatweel(verse) for verse in verses)
    yield "poems_tatweel", is_trimmed and TATWEEL not in (description or "")
    if description is not None:
        yield "poems_description", description_objection(description, verses) is None
    roles, (system, user, answer) = zip(*((m["role"], m["content"]) for m in row["messages"]), strict=True)
    yield "poems_sft", (
        roles == ("system", "user", "assistant")
        and answer == row["sft_completion"] == as_lines(verses)
        and prompt == f"{system}\n\n{user}\n\n"
        and row["sft_full_text"] == prompt + answer
        and row["sft_num_lines"] == len(verses)
        and all(str(part) in user for part in (row["base_meter"], row["form"], len(verses), description or ""))
    )  # fmt: skip
    if facts["tokenizer"]:
        yield "poems_tokens", 0 < row["sft_total_tokens"] <= facts["max_tokens"]


def _results(release: Path, facts: Mapping[str, Any], books: Iterable[str]) -> dict[str, list[tuple[object, object]]]:
    results: dict[str, list[tuple[object, object]]] = defaultdict(list)
    meters: Counter[str] = Counter()
    poems: set[int] = set()
    split_of_bayt: dict[int, str] = {}
    keys = []
    for path in shards_on_disk(release, POEMS):
        split = path.name.partition("-")[0]
        for batch in pq.ParquetFile(path).iter_batches(2000):
            for row in batch.to_pylist():
                name = f"row {meters.total()}"
                meters[row["base_meter"]] += 1
                for check, passed in _row_results(row, facts):
                    results[check].append((name, bool(passed)))
                bayts = fingerprints(as_lines(row["poem verses"]).split("\n"))
                is_apart = all(split_of_bayt.setdefault(hash(bayt), split) == split for bayt in bayts)
                results["poems_no_leaks"].append((name, is_apart and hash(tuple(bayts)) not in poems))
                poems.add(hash(tuple(bayts)))
                keys.append((split, poem_leaks.keys_of(row["poem verses"])))
    if "withheld" in facts:  # poems that were stored without it were never held to this
        leaks = poem_leaks.leaking(release, books, keys)
        results["poems_apart"] = [(f"row {at}", not is_leak) for at, is_leak in enumerate(leaks)]
    results["poems_meters"] = [(m, m in METERS and n == facts["meters"].get(m)) for m, n in sorted(meters.items())]
    results["poems_lineage"] = [("the last step", facts["lineage"][-1][1] == facts["rows"] == meters.total())]
    return results


def check_poems(release: Path, facts: Mapping[str, Any], books: Iterable[str]) -> dict[str, Tally]:
    try:
        results = _results(release, facts, books)
    except malformed() as error:
        results = {"poems_shape": [(f"unreadable data ({str(error)[:100]})", False)]}
    return {name: tally(results.get(name, ())) for name in POEM_CHECKS}
