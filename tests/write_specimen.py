"""Writes data/format-N/whole.tar.xz: a reviewed release with a model's work and poems, its review log and its answers.

Run it once for each new format: `python tests/write_specimen.py`. All the text is model-written.
"""

import shutil
import tempfile
from pathlib import Path

import baligh_hamasa
from baligh.release import manifest
from baligh.review.desk import Desk, Sent
from helpers import READING, ROOT, SAMPLE_TEXT, write
from servers.reader import Reader

# A copy whose first verse differs, so that some of its records fall in another split and are withheld.
COPY = SAMPLE_TEXT.partition("### || وقال آخر")[0].replace("# وقفت على", "# عرجت على")


def write_specimen(books: Path, folder: Path) -> None:
    out = folder / "release"
    read, copy = write(books / "read.txt", SAMPLE_TEXT), write(books / "copy.txt", COPY)
    baligh_hamasa.build(read, out=out, readings={read.stem: READING})
    baligh_hamasa.build(copy, out=out)
    with Reader() as server:
        model = {"model": "openai:specimen", "base_url": server.url, "cache_dir": folder / "cache", "yes": True}
        baligh_hamasa.poems(out, out=out, min_meter_rows=1, licence="cc0-1.0", credit="A model", **model)
    desk = Desk(out, "a test")
    for number, verdict, is_audit in ((0, "reject", False), (20, "reject", True), (30, "accept", True)):
        record = desk.records({"book": "read"})["items"][number]
        desk.decide(Sent(record["id"], record["key"], verdict, is_audit))
    record = desk.records({"book": "read", "task": "gloss"})["items"][-1]
    desk.decide(Sent(record["id"], record["key"], "mend", question=f"هل تفسر لي «{record['meta']['term']}»؟"))
    baligh_hamasa.build(copy, out=out)
    for lock in folder.glob("**/*.lock"):
        lock.unlink()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as sources, tempfile.TemporaryDirectory() as stored:
        write_specimen(Path(sources), Path(stored))
        shutil.make_archive(str(ROOT / f"tests/data/format-{manifest.FORMAT}/whole"), "xztar", stored)
