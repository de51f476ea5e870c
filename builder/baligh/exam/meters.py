"""`meter` asks for a bayt's meter. The key is its poem's, where the scanner finds the same in the bayt alone."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from baligh.arabic.letters import CODEC, cue, fingerprints
from baligh.arabic.prosody.scan import scan_many
from baligh.arabic.verse import SEPARATOR
from baligh.exam.case import Case, rivals_of, subjects_of
from baligh.release.book_files import BookFiles
from baligh.release.facts import Shard

_MOST_OF_A_POEM, _MOST_OF_A_METER = 20, 500
_SURE = 0.97
_DEBRIS = cue(r"[\d\[\]()]")


def _hemistichs(halves: Sequence[str]) -> str:
    """As `subjects_of` has them, a line each."""
    return b"\n".join(fingerprints(halves)).decode(CODEC)


def in_training_poems(release: Path, shards: Iterable[Shard]) -> Iterator[str]:
    for shard in (shard for shard in shards if shard["split"] != "test"):
        for batch in pq.ParquetFile(release / shard["path"]).iter_batches(5000, columns=["poem verses"]):
            yield _hemistichs(batch["poem verses"].flatten().to_pylist())


def bayts(files: BookFiles, index: pa.Table, asked: Iterable[str]) -> tuple[list[Case], str]:
    """From a book's verse index: the cases of its test split, and the hemistichs that its other splits explain."""
    tested = [name for name, entry in files.entries.items() if entry["split"] == "test" and not entry["editorial"]]
    is_tested, cases = pc.is_in(index["entry_id"], pa.array(tested, pa.string())), []
    of_poem: Counter[tuple[str, ...]] = Counter()
    for verse in index.filter(is_tested).to_pylist():
        line, meter, entry = verse["text"], verse["meter"], files.entries[verse["entry_id"]]
        start = files.text.find(line, entry["start"], entry["end"])
        of_poem[poem := (entry["id"], meter, verse["rhyme"])] += 1
        is_whole = start >= 0 and line.count(SEPARATOR) == 1 and not _DEBRIS.search(line)
        if meter and is_whole and of_poem[poem] <= _MOST_OF_A_POEM:
            where, span = (files.slug, entry["id"], None), (start, start + len(line))
            means, shuns = frozenset([meter]), rivals_of("meter", meter)
            cases.append(Case("meter", *where, 1, line, "", meter, span, subjects_of(line), means, shuns))
    base = index["text"].filter(pc.and_not(pc.equal(index["role"], "base"), is_tested)).to_pylist()
    return cases, _hemistichs("\n".join([*base, *asked]).replace(SEPARATOR, "\n").split("\n"))


def confirmed(cases: Sequence[Case], elsewhere: Iterable[str]) -> list[Case]:
    """Those that training does not show. Only so many of a meter are scanned, since the rarer ones bound their use."""
    unseen = {half for case in cases for half in case.subjects}
    for hemistichs in elsewhere:
        unseen.difference_update(hemistichs.split("\n"))
    counts: Counter[str] = Counter()
    few = []
    for case in (case for case in cases if case.subjects <= unseen):
        counts[case.key] += 1
        few += [case] * (counts[case.key] <= _MOST_OF_A_METER)
    scans = scan_many(case.shown.split(SEPARATOR) for case in few)
    return [case for case, scan in zip(few, scans, strict=True) if scan.meter == case.key and scan.confidence >= _SURE]
