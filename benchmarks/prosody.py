"""The scanner's accuracy and speed on poets that it was neither trained nor tuned on.

Usage: python benchmarks/prosody.py POEMS.parquet [POET...]
"""

import os
import sys
import time
from collections import Counter

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import pyarrow.parquet as pq

from baligh.arabic.prosody.scan import scan_many

TEST_POETS = ["أبو تمام", "ابن الخياط", "كشاجم", "ابن الرومي"]


def measure(examples):
    started = time.process_time()
    scans = list(scan_many(verses for verses, _ in examples))
    rate = sum(len(verses) // 2 for verses, _ in examples) / (time.process_time() - started)
    right = Counter(meter for found, (_, meter) in zip(scans, examples, strict=True) if found.meter == meter)
    return right, Counter(meter for _, meter in examples), rate, sum(found.meter is None for found in scans)


if __name__ == "__main__":
    rows = [row for row in pq.read_table(sys.argv[1]).to_pylist() if row["poet name"] in (sys.argv[2:] or TEST_POETS)]
    poems = [(row["poem verses"], row["poem meter"]) for row in rows]
    bayts = [(verses[at : at + 2], meter) for verses, meter in poems for at in range(0, len(verses) - 1, 2)]
    results = [measure(poems), measure(bayts)]
    print("| Meter | Poems | Single bayts |\n|---|---|---|")
    for meter, _ in results[0][1].most_common():
        print(f"| {meter} |", " | ".join(f"{right[meter]}/{total[meter]}" for right, total, *_ in results), "|")
    print("| all |", " | ".join(f"{right.total() / total.total():.1%}" for right, total, *_ in results), "|")
    print("| given no meter |", " | ".join(str(none) for *_, none in results), "|")
    print("| bayts a second, one core |", " | ".join(f"{rate:,.0f}" for _, _, rate, _ in results), "|")
