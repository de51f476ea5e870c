import csv
import hashlib
import io
import json
import random
import re
import threading
import unicodedata
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from baligh.arabic.letters import WORD, letter_count, plain, skeleton
from baligh.arabic.verse import HEMISTICH_GAP, has_gap
from baligh.errors import BalighError
from baligh.sources import files
from baligh.sources.config import BookConfig, Source, resolve
from baligh.sources.openiti import from_openiti
from baligh.sources.plain import from_plain_text
from baligh.sources.read import read_book
from baligh.sources.rows import from_page_rows
from baligh.sources.stitch import stitch
from book_texts import BAYT, BOOK_TEXTS
from helpers import SAMPLE, SAMPLE_TEXT, book_from, mine_book, sample_paragraphs, turns, write
from servers.hub import Repository

PLAIN = "\n".join(text + ("\n[ص: 2]" if text.endswith("في هذا") else "") for _, text, _ in sample_paragraphs())
PAGES = [{"page": n, "text": "\n".join(t for page, t, _ in sample_paragraphs() if page == n)} for n in (1, 2, 3, 4)]
SHUFFLED = random.Random(1).sample(PAGES, 4)
ISOLATED = {
    unicodedata.normalize("NFKC", chr(c)): chr(c)
    for c in range(0xFE80, 0xFEF5)
    if "ISOLATED" in unicodedata.name(chr(c))
}


def as_csv(rows, delimiter=",", above=""):
    out = io.StringIO()
    writer = csv.writer(out, delimiter=delimiter)
    writer.writerows([["Page", " Text"], *([row["page"], row["text"]] for row in rows), ["", ""]])
    return above + out.getvalue()


def understood(path):
    config = resolve(path)
    worked = mine_book(read_book(config, path))
    said = [(r["id"].partition("-")[2], *map(skeleton, turns(r))) for r in worked.records]
    return len(worked.layout.entries), [verse.role for _, verse in sorted(worked.layout.verses.items())], said


EDITIONS = {
    "bom-crlf.txt": "\ufeff" + SAMPLE_TEXT.replace("\n", "\r\n"),
    "plain.txt": PLAIN,
    "blank-lines.txt": PLAIN.replace("\n", "\n\n"),
    "stars.txt": PLAIN.replace(" ... ", " *** "),
    "tabs.txt": PLAIN.replace(" ... ", "\t"),
    "vocalised.txt": re.sub("([ب-غف-ه])", "\\1\u064e", SAMPLE_TEXT),
    "persian.txt": SAMPLE_TEXT.replace("ي", "ی").replace("ك", "ک"),
    "shaped.txt": SAMPLE_TEXT.translate(str.maketrans(ISOLATED)),
    "decomposed.txt": unicodedata.normalize("NFD", SAMPLE_TEXT),
    "tatweel.txt": re.sub("([بتسلم])(?=[ء-ي])", "\\1ــ", SAMPLE_TEXT),
    "direction.txt": SAMPLE_TEXT.replace("\n", "\u200f\n").replace("، ", "،\u200e "),
    "rows.jsonl": "\n\n".join(map(json.dumps, SHUFFLED)),
    "rows.json": json.dumps(SHUFFLED, indent=1),
    "rows.csv": as_csv(SHUFFLED),
    "excel.CSV": "\ufeff" + as_csv(SHUFFLED, ";", above="My book;\n;\n"),
    "rows.tsv": as_csv(SHUFFLED, "\t"),
}


@pytest.mark.parametrize("name", EDITIONS)
def test_every_edition_of_a_text_gives_the_same_entries_and_records(name, tmp_path):
    assert understood(write(tmp_path / name.replace("-", "_"), EDITIONS[name])) == understood(SAMPLE)


def test_parquet_rows(tmp_path):
    pq.write_table(pa.Table.from_pylist(SHUFFLED), tmp_path / "rows.parquet")
    assert understood(tmp_path / "rows.parquet") == understood(SAMPLE)


def test_a_hub_dataset_is_filtered_to_one_book(hub, tmp_path):
    rows = [{"kitab": name, "leaf": row["page"], "matn": row["text"]} for name in ("ours", "other") for row in SHUFFLED]
    hub.repos["someone/library"] = Repository(private=False)
    hub.repos["someone/library"].commit({"train.jsonl": "\n".join(map(json.dumps, rows)).encode()})
    source = 'dataset = "someone/library"\ntext_column = "matn"\npage_column = "leaf"\nwhere = { kitab = "ours" }'
    book = read_book(resolve(write(tmp_path / "mine.toml", f"[source]\n{source}")), None)
    assert book.text == read_book(resolve(SAMPLE), SAMPLE).text
    assert book.place(len(book.plain) - 1).page == 4


def test_the_three_kinds_of_seam():
    book = book_from(
        f"# يقول: وقفت على المنزل، فلم\n# PageV01P001\n# أجد فيه أحدا، ثم قال PageV01P002\n# {BAYT}\nPageV01P003\n"
        "# والربع: المنزل، وهو\nPageV02P001\n### | باب\n"
    )
    assert book.text.split("\n") == [
        "يقول: وقفت على المنزل، فلم أجد فيه أحدا، ثم قال",
        BAYT,
        "والربع: المنزل، وهو",
        "باب",
    ]
    assert [tuple(book.place(book.text.index(word))) for word in ("يقول", "أجد", "والربع")] == [
        (1, 1, 1),
        (3, 1, 2),
        (6, 2, 1),
    ]


def test_the_editions_apparatus_is_left_out():
    assert book_from(f"# 12 - {BAYT}3\n# الربع1: المنزل (2) ms004 <span>كما</span> في {{آية}} [البقرة: 24].").text == (
        f"{BAYT}\nالربع: المنزل كما في {{آية}} ."
    )
    rows = [
        {"page": 1, "text": "الربع: المنزل(1)، وهو\n__________\n(1) قال المحقق: كذا\nفي الأصل."},
        {"page": 2, "text": "معروف."},
    ]
    config = BookConfig(slug="x", source=Source(file="x"))
    assert stitch(config, from_page_rows(rows, config.source, "x")).text == "الربع: المنزل، وهو معروف."


def test_a_modern_editors_introduction_gives_no_answer():
    introduction = f"### | مقدمة المحقق\n# {BAYT}\n# الربع: كلمة المحقق وحده. يقول: هذا شرح كتبه ناشر الكتاب بعده.\n"
    worked = mine_book(book_from(SAMPLE_TEXT.replace("### | باب", introduction + "### | باب")))
    assert worked.layout.entries[0].is_editorial and len(worked.records) > 100
    assert not any("المحقق" in turn or "ناشر" in turn for record in worked.records for turn in turns(record))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", " \n", "is empty"),
        ("a.txt", b"\x01\0\0\0\0\xff\x02", "binary"),
        ("a.txt", "Only English here.", "no Arabic"),
        ("a.csv", "page,words\n1,كلام", "no `text` column"),
        ("a.csv", "page,text\n1,نص,زائد", "more cells"),
        ("a.jsonl", '{"text": "نص"}\n{"text": ', "line 2"),
        ("a.jsonl", '{"text": "نص", "book": 1}\n{"text": "نص", "book": 2}', "several books"),
        ("a.parquet", "نص", "not readable as Parquet"),
        ("a.toml", "title = ", "not valid TOML"),
        ("a.toml", 'titel = "x"\n[source]\nfile = "a"', "titel"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 25 and value.isascii() else "",
)
def test_bad_input_names_its_cause(name, content, cause, tmp_path):
    path = write(tmp_path / name, content)
    with pytest.raises(BalighError, match=cause):
        read_book(resolve(path), path)


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "huge.txt").open("wb") as file:
        file.truncate(files.MAX_BOOK_BYTES + 1)
    with pytest.raises(BalighError, match="limit of 128 MB"):
        files.fetch(resolve(tmp_path / "huge.txt"), None, tmp_path)


def test_a_catalogue_book_is_downloaded_once_and_checked(tmp_path, monkeypatch):
    served = write(tmp_path / "site/owner/repo/abc/book", SAMPLE_TEXT)
    pinned = {"file": "book", "repository": "owner/repo", "commit": "abc", "path": "book"}
    config = BookConfig(slug="x", source=Source(**pinned, sha256=hashlib.sha256(served.read_bytes()).hexdigest()))
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path / "site")) as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        monkeypatch.setattr(files, "GITHUB", f"http://127.0.0.1:{site.server_port}")
        files.fetch(config, None, tmp_path / "cache")
        served.write_text("changed")
        with pytest.raises(BalighError, match="wrong SHA-256"):
            files.fetch(config, None, tmp_path / "second")
        site.shutdown()
    assert files.fetch(config, None, tmp_path / "cache")[0].read_text("utf-8") == SAMPLE_TEXT
    with pytest.raises(BalighError, match=r"Could not download.*--books-dir"):
        files.fetch(config, None, tmp_path / "third")


@given(BOOK_TEXTS, st.sampled_from([from_openiti, from_plain_text]))
def test_lines_always_tile_the_stitched_text(text, reader):
    book = stitch(BookConfig(slug="x", source=Source(file="x")), reader(text))
    assert [book.plain[line.start : line.end] for line in book.lines] == (
        plain(book.text).split("\n") if book.text else []
    )
    assert [book.slice(line.start, line.end) for line in book.lines] == (book.text.split("\n") if book.text else [])


@given(st.text("سمءآيـَ .%~…*|=۞\0aé", max_size=20))
def test_the_quick_tests_of_a_line_agree_with_their_patterns(line):
    assert has_gap(line) == bool(HEMISTICH_GAP.search(line))
    assert letter_count(line) == sum(map(len, WORD.findall(line)))
