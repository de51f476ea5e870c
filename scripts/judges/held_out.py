"""What the scanner is never trained on."""

import random
import re
from collections.abc import Iterable

import pyarrow.parquet as pq

from baligh.arabic.letters import bare, skeleton

TEST_POETS = {"أبو تمام", "ابن الخياط", "كشاجم", "ابن الرومي"}  # never tuned on, either
_TEST_POET_NAMED = re.compile(r"[أا]ب[وىيا] تمام|الطائ[يى]|\b[ول]?حبيب\b|بن الروم[يى]|كشاجم|بن الخياط")
TUNING_POETS = {"ابن سنان الخفاجي", "البحتري"}
TEST_PROSE, TUNING_PROSE = {"kamil", "maydani"}, {"zahir"}  # books, by slug
_FINAL_SHARE, _TUNING_SHARE = 0.10, 0.07
_SHARED_LETTERS = 14


def metrec_parts(table: str) -> dict[str, list[dict]]:
    """The training half of MetRec, as `final`, `tuning` and `train`, each with its share of every meter."""
    rows = pq.read_table(table).to_pylist()
    random.Random(0).shuffle(rows)
    parts: dict[str, list[dict]] = {"final": [], "tuning": [], "train": []}
    for meter in sorted({row["poem meter"] for row in rows}):
        alike = [row for row in rows if row["poem meter"] == meter]
        final, held = round(_FINAL_SHARE * len(alike)), round((_FINAL_SHARE + _TUNING_SHARE) * len(alike))
        parts["final"] += alike[:final]
        parts["tuning"] += alike[final:held]
        parts["train"] += alike[held:]
    return parts


def names_a_test_poet(text: str) -> bool:
    """Commentators also call Abū Tammām by his first name, Ḥabīb, and his tribe's, al-Ṭāʾī."""
    return bool(_TEST_POET_NAMED.search(bare(text)))


def traces(hemistichs: Iterable[str]) -> set[str]:
    """Two texts are near-duplicates if they share one: a run of letters, or a whole hemistich that is shorter."""
    return {
        letters[at : at + _SHARED_LETTERS]
        for letters in map(skeleton, hemistichs)
        if letters
        for at in range(max(1, len(letters) - _SHARED_LETTERS + 1))
    }
