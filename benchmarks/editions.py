"""How much of a book's yield survives another format: python benchmarks/editions.py SHARED [SLUG...]

SHARED has books/, the catalogue's files, and files/shamela/, two real exports. Each book loses its tags and page marks,
and is saved in each format.
"""

import gc
import re
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from baligh.arabic.letters import MARK, skeleton
from baligh.book_mining import mine_book
from baligh.records import Record
from baligh.sources.config import catalogue, resolve
from baligh.sources.files import cache_folder, with_folders
from baligh.sources.read import read_book
from editions import as_epub, as_excel, as_html, as_text, as_word

FORMATS = {".html": as_html, ".epub": as_epub, ".docx": as_word, ".xlsx": as_excel}
EXPORTS = {"islah": "islah.htm", "abyat-sibawayh": "abyat-sibawayh"}


def records_of(path: Path) -> list[Record]:
    gc.collect()
    config = with_folders(resolve(path), Path(sys.argv[1], "books"), cache_folder(None))  # for the muṣḥaf
    return mine_book(read_book(config, path)).records


def answers(records: list[Record]) -> list[str]:
    return [skeleton(" ".join(record.answers)) for record in records]


def kept(reference: list[str], path: Path) -> str:
    found = set(answers(records_of(path)))
    return f"{sum(answer in found for answer in reference) / len(reference):.1%}" if reference else "-"


def paragraphs(path: Path) -> list[tuple[int, str, bool]]:
    body = path.read_text("utf-8").partition("#META#Header#End#")[2].replace("\n~~", " ").replace("%~%", "...")
    found, page = [], 1
    for line in body.split("\n"):
        text = re.sub(r"^#+ *(?:\|+(?:PARATEXT\|)?|\$+)? *(?:AUTO|CHECK)? *| ?(?:PageV\w+|ms\d+)", "", line)
        found += [(page, part, line.startswith("###")) for part in text.split(" # ") if part.strip()]
        page += "PageV" in line
    return found


def main(shared: Path, slugs: list[str]) -> None:
    gc.disable()
    print("book | plain text, of OpenITI's answers |", " | ".join(f"{suffix}, of plain text's" for suffix in FORMATS))
    for slug in slugs or [slug for slug, config in catalogue().items() if not config.model_written]:
        source = shared / "books" / catalogue()[slug].source.file
        original, saved = records_of(source), paragraphs(source)
        with tempfile.TemporaryDirectory() as folder:
            plain = answers(records_of(as_text(Path(folder, "a.txt"), saved)))
            shares = [kept(plain, save(Path(folder, f"a{suffix}"), saved)) for suffix, save in FORMATS.items()]
            print(slug, kept(answers(original), Path(folder, "a.txt")), *shares, sep=" | ", flush=True)
        if slug in EXPORTS:
            exported = records_of(shared / "files/shamela" / EXPORTS[slug])
            paged = sum(record.meta.page is not None for record in exported)
            vocalised = sum(bool(MARK.search(record.answers[0])) for record in exported)
            print(f"  export: {len(exported)} records against {len(original)}; {paged} paged, {vocalised} with vowels")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
