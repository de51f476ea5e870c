"""Holding each āya that a record shows against the muṣḥaf. It reads the file by itself, apart from the miners."""

import hashlib
import re
from collections.abc import Sequence
from pathlib import Path

from baligh.checks.rows import Row
from baligh.checks.tally import Results
from baligh.resources import settings

_SHOWN = re.compile(r"﴿([^﴾]*)﴾(?: \(سورة ([^،]+)، الآية (\d+)\))?")
_ASKED_ABOUT = re.compile(r"«([^»]*)»")
_BASMALA = ["بسم", "الله", "الرحمن", "الرحيم"]


def _ayat(content: bytes) -> dict[str, str]:
    """By `sura:aya`."""
    found = {}
    for paragraph in content.decode("utf-8-sig").partition("#META#Header#End#")[2].split("\n# ")[1:]:
        sura, number, text = re.sub(r"ms\d+", "", paragraph).split("|", 2)
        words = re.findall("[ء-ي]+", text)
        has_basmala = int(number) == 1 and int(sura) not in (1, 9)
        found[f"{int(sura)}:{int(number)}"] = " ".join(words[len(_BASMALA) * has_basmala :])
    return found


def _is_the_mushafs(row: Row, ayat: dict[str, str]) -> bool:
    ref, questions = row.subject_ref or "", " ".join(row.contents[1::2])
    if ref not in ayat:
        return False
    sura, number = ref.split(":")
    name = settings("mushaf")["suras"].split()[int(sura) - 1].replace("_", " ")
    # A written question may quote a variant reading, and a template's never does.
    asked_about = _ASKED_ABOUT.findall(questions) if row.template else ()
    return _SHOWN.findall(questions) == [(ayat[ref], name, number)] and all(words in ayat[ref] for words in asked_about)


def ayat_match(rows: Sequence[Row], mushaf: Path) -> Results:
    if not (showing := [row for row in rows if row.subject == "aya"]):
        return
    content = mushaf.read_bytes() if mushaf.is_file() else b""
    is_pinned = hashlib.sha256(content).hexdigest() == settings("mushaf")["source"]["sha256"]
    yield mushaf.name, is_pinned
    ayat = _ayat(content) if is_pinned else {}
    yield from ((row.id, _is_the_mushafs(row, ayat)) for row in showing)
