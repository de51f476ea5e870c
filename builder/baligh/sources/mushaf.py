"""The muṣḥaf: a pinned source, in whose wording āyāt are shown."""

import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

from baligh.errors import BalighError
from baligh.resources import settings
from baligh.sources.config import BookConfig
from baligh.sources.files import cache_folder, fetch

SURAS = [name.replace("_", " ") for name in settings("mushaf")["suras"].split()]
_TAGS = re.compile(r" ?(?:ms\d+|PageV\w+)|\n~~")  # a milestone may stand even inside an āya's number
_AYA = re.compile(r"^# (\d+)\|(\d+)\| ?(.+)$", re.MULTILINE)
_BASMALA = "بسم الله الرحمن الرحيم "


class Aya(NamedTuple):
    sura: int
    number: int
    text: str


def pinned() -> BookConfig:
    return BookConfig(slug="the muṣḥaf", **{key: value for key, value in settings("mushaf").items() if key != "suras"})


def mushaf_file(config: BookConfig) -> Path:
    """From the first of the book's `mushaf_folders` that has it, or beside the book; or else downloaded."""
    source = pinned()
    beside = [Path(config.source.file).parent] if config.source.file else []
    folder = next((at for at in (*config.mushaf_folders, *beside) if (at / str(source.source.file)).is_file()), None)
    try:
        return fetch(source, folder, config.cache_dir or cache_folder(None))[0]
    except BalighError as error:
        raise BalighError(f"It follows the Qurʾān, whose āyāt are shown from the muṣḥaf. {error}") from None


@cache
def read_mushaf(path: Path) -> list[Aya]:
    """The file sets the basmala before each sūra's first āya. It is an āya only in the Fātiḥa."""
    text = _TAGS.sub(lambda tag: " " * (tag[0] == "\n~~"), path.read_text("utf-8-sig"))
    ayat = (Aya(int(sura), int(number), " ".join(words.split())) for sura, number, words in _AYA.findall(text))
    return [aya._replace(text=aya.text.removeprefix(_BASMALA)) if aya.number == 1 else aya for aya in ayat]
