"""Books in the forms that people have them."""

import datetime
import zipfile

import docx
import pytest
from docx.oxml import parse_xml
from hypothesis import given
from hypothesis import strategies as st

import baligh_hamasa
from baligh.arabic.letters import letter_count, skeleton
from baligh.errors import BalighError
from baligh.sources import files
from baligh.sources.config import BookConfig, Source, resolve
from baligh.sources.read import read_book
from baligh.sources.rows import from_page_rows
from baligh.sources.stitch import stitch
from baligh.sources.web import from_html
from editions import SAVERS, as_epub, as_shamela, as_sheet, as_text, as_word, pages_of
from helpers import SAMPLE, SAMPLE_TEXT, mine_book, records, sample_paragraphs, turns, write

PARAGRAPHS = sample_paragraphs()
PAGES = ["\n".join(text for _, text, _ in members) for _, members in pages_of(PARAGRAPHS)]
CONFIG = BookConfig(slug="x", source=Source(file="x"))
BAYT = PARAGRAPHS[2][1]


def read(path):
    return read_book(resolve(path), path)


def said(book):
    return [[*map(skeleton, turns(record))] for record in mine_book(book).records]


def paging(book):
    return list(dict.fromkeys(place[1:] for place in book.places))


def from_rows(columns, *rows):
    table = [dict(zip(columns, (*row[:-1], PAGES[row[-1]]), strict=True)) for row in rows]
    return stitch(CONFIG, from_page_rows(table, CONFIG.source, "x"))


SAMPLE_BOOK = read(SAMPLE)


@pytest.mark.parametrize("suffix", SAVERS)
def test_each_format_gives_the_samples_records_and_validates_against_its_file(suffix, tmp_path):
    (tmp_path / "in").mkdir()
    path = SAVERS[suffix](tmp_path / f"in/book{suffix}", PARAGRAPHS)
    assert said(read(path)) == said(SAMPLE_BOOK)
    release = baligh_hamasa.build(path, out=tmp_path / "out").path
    assert baligh_hamasa.validate(release, books_dir=tmp_path / "in").ok


@pytest.mark.parametrize("encoding", ["cp1256", "utf-16", "utf-16-le", "utf-16-be", "utf-8-sig"])
def test_encodings(encoding, tmp_path):
    assert read(as_text(tmp_path / "a.txt", PARAGRAPHS, encoding)).text == SAMPLE_BOOK.text


def test_text_that_was_cut_inside_a_letter_is_not_read_as_another_encoding(tmp_path):
    with pytest.raises(BalighError, match="damaged"):
        read(write(tmp_path / "a.txt", "\n".join(PAGES).encode()[:-2]))


def test_a_shamela_export_keeps_pages_vowels_and_names_and_loses_its_footnotes(tmp_path):
    marked = [
        (page, text.replace("الربع:", "الرَّبْعُ1:").replace("الأديم:", "الأديم (٢):"), h) for page, text, h in PARAGRAPHS
    ]
    book = read(as_shamela(tmp_path / "a.htm", marked, notes="1 قال المحقق: كذا.</p>(٢) انظر اللسان."))
    assert book.text == SAMPLE_BOOK.text.replace("الربع:", "الرَّبْعُ:")
    assert paging(book) == [(None, 1), (None, 2), (None, 3), (None, 4)]
    assert (book.config.title, book.config.author) == ("شرح المقطعات", "فلان بن فلان")
    assert book.place(book.bare.index("ذريني أبذل")).source_line == 6  # the file has a page a line


def test_a_folder_of_volumes(tmp_path):
    folder = tmp_path / "in/شَرْحُ الديوان"
    as_shamela(folder / "010.htm", [p for p in PARAGRAPHS if p[0] > 2], volume=10)
    as_shamela(folder / "002.htm", [p for p in PARAGRAPHS if p[0] <= 2], volume=2)
    as_shamela(folder / "المقدمة.htm", [(1, BAYT, False), (1, "الربع: كلمة المحقق. يقول: هذا كلام الناشر.", False)])
    write(folder / "Thumbs.db", b"\0")
    assert read(folder).text == SAMPLE_BOOK.text and paging(read(folder)) == [(2, 1), (2, 2), (10, 3), (10, 4)]
    release = baligh_hamasa.build(folder, out=tmp_path / "out").path
    assert {record["book_slug"] for record in records(release)} == {"شرح-الديوان"}
    assert baligh_hamasa.validate(release, books_dir=tmp_path / "in").ok


@pytest.mark.parametrize(
    "names", [("ج2.txt", "ج10.txt"), ("الجزء الثاني.txt", "الجزء العاشر.txt"), ("v ii.txt", "v x.txt")]
)
def test_volumes_are_ordered_by_their_numbers(names, tmp_path):
    for name, text in zip(names, ("\n".join(PAGES[:2]), "\n".join(PAGES[2:])), strict=True):
        write(tmp_path / name, text)
    assert read(tmp_path).text == SAMPLE_BOOK.text and paging(read(tmp_path)) == [(2, None), (10, None)]


@pytest.mark.parametrize("names", [("a.txt", "b.txt"), ("0200Foo.txt", "0300Bar.txt"), ("1.txt", "01.txt")])
def test_a_folder_of_other_files_is_no_book(names, tmp_path):
    for name in names:
        write(tmp_path / name, SAMPLE_TEXT)
    with pytest.raises(BalighError, match="order is unclear"):
        read(tmp_path)


def test_a_web_pages_furniture_notes_and_verse_tables():
    first, second = BAYT.split(" ... ")
    source = f"""<html><head><title/><script>var a = "نص";</script></head><body><nav>الرئيسية</nav>
    <span role="doc-pagebreak" title="7"/><h1>باب <b>الوصف</b></h1>
    <table><tr><td><p>{first}</p></td><td>***</td><td>{second}</td></tr></table>
    <p>الر<b>بع</b><sup>3</sup>: المنزل<a epub:type="noteref">*</a>
       الذي <span epub:type="pagebreak">8</span>يقيم<br>فيه.</p><aside epub:type="footnote">قال المحقق</aside>"""
    book = stitch(CONFIG, from_html(source, "x"))
    assert book.text.split("\n") == ["باب الوصف", BAYT, "الربع: المنزل الذي يقيم", "فيه."]
    assert [bool(line.heading) for line in book.lines] == [True, False, False, False]
    assert [tuple(book.place(book.text.index(word))) for word in ("وقفت", "يقيم")] == [(3, None, 7), (5, None, 8)]
    assert ("footnote", 5, "قال المحقق") in book.asides


def test_words_tables_raised_marks_and_tracked_changes(tmp_path):
    document = docx.Document()
    for cell, half in zip(document.add_table(1, 2).rows[0].cells, BAYT.split(" ... "), strict=True):
        cell.text = half
    paragraph = document.add_paragraph("الربع")
    paragraph.add_run(" 12").font.superscript = True
    space = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
    paragraph._p.append(parse_xml(f"<w:del {space}><w:r><w:t>الدار</w:t></w:r></w:del>"))
    paragraph._p.append(parse_xml(f"<w:ins {space}><w:r><w:t>: المنزل.</w:t></w:r></w:ins>"))
    document.save(tmp_path / "a.docx")
    assert read(tmp_path / "a.docx").text == f"{BAYT}\nالربع: المنزل."


VOLUME_PAGE_TEXT = ("volume", "page", "text")
TWO_VOLUMES = [(1, 11), (1, 12), (2, 1), (2, 2)]
ONE_VOLUME = [(1, 1), (1, 2), (1, 3), (1, 4)]
TABLES = {
    "Arabic names": (("الجزء", "رقمُ الصفحة", "النص"), [(1, 4 - n, 3 - n) for n in range(4)], ONE_VOLUME),
    "volumes in words": (
        ("الجزء", "الصفحة", "النص"),
        [("الثاني", 1, 2), ("الأول", 11, 0), ("الجزء الأول", 12, 1), ("الثانى", 2, 3)],
        TWO_VOLUMES,
    ),
    "volume given once": (VOLUME_PAGE_TEXT, [(1, 11, 0), ("", 12, 1), (2, 1, 2), (None, 2, 3)], TWO_VOLUMES),
    "a repeated row": (VOLUME_PAGE_TEXT, [(1, n % 4 + 1, n % 4) for n in range(5)], ONE_VOLUME),
    "volume/page": (("page", "text"), [("2/1", 2), ("1/11", 0), ("١/١٢", 1), ("2 / 2", 3)], TWO_VOLUMES),
    "page/volume": (("page", "text"), [("1/2", 2), ("11/1", 0), ("12/1", 1), ("2/2", 3)], TWO_VOLUMES),
    "fractions": (VOLUME_PAGE_TEXT, [(1.0, f"{n + 1}.0", n) for n in (3, 1, 2, 0)], ONE_VOLUME),
    "exponents": (VOLUME_PAGE_TEXT, [(1, "1.1E+01", 0), (1, "1,2e1", 1), (2, 1, 2), (2, 2, 3)], TWO_VOLUMES),
    "a blank page": (
        VOLUME_PAGE_TEXT,
        [(1, 1, 0), (1, "#DIV/0!", 1), (1, 3, 2), (1, 4, 3)],
        [(1, 1), (1, None), (1, 3), (1, 4)],
    ),
    "pages that restart": (("page", "text"), [(1, 0), (2, 1), (1, 2), (2, 3)], [(None, 1), (None, 2)]),
    "a serial number": (("id", "page", "text"), [(9, 1, 2), (7, 1, 0), (8, 2, 1), (10, 2, 3)], [(None, 1), (None, 2)]),
}


@pytest.mark.parametrize("name", TABLES)
def test_page_rows_are_put_in_order(name):
    columns, rows, pages = TABLES[name]
    book = from_rows(columns, *rows)
    assert book.text == SAMPLE_BOOK.text and paging(book) == pages


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([(1, 14, 3), (1, "", 1), (1, 13, 2), (1, 11, 0)], "order of the pages is unclear at row 3"),
        ([(2, 1, 2), ("", 12, 1), (1, 11, 0), ("", 2, 3)], "order of the pages is unclear"),
        ([(1, 12, 1), (1, 11, 0), (1, 12, 2), (1, 11, 3)], "order of the pages is unclear"),
        ([(1, "3/11", 0), (1, "3/12", 1)], "row 1: its page is not one number"),
        ([(1, datetime.date(2020, 1, 2), 0)], "Excel makes one of 1/2"),
    ],
)
def test_rows_in_no_clear_order_are_refused(rows, cause):
    with pytest.raises(BalighError, match=cause):
        from_rows(VOLUME_PAGE_TEXT, *rows)


def test_poems_from_excel(tmp_path):
    rows = [["Poem Verses", "poem meter"], [str(BAYT.split(" ... ")), "الطويل"]]
    built = baligh_hamasa.poems(as_sheet(tmp_path / "a.xlsx", rows), out=tmp_path / "out", min_meter_rows=0)
    assert built.manifest["poems"]["meters"] == {"الطويل": 1}


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.pdf", b"%PDF-1.7\n", "is a PDF"),
        ("a.txt", b"%PDF-1.7\n", "is a PDF"),
        ("a.doc", b"\xd0\xcf\x11\xe0\xa1", "old or password-protected Office file"),
        ("a.rtf", b"{\\rtf1", "an RTF document"),
        ("a.bok", b"\0\1\0\0Standard Jet DB", ".bok"),
        ("a.odt", b"PK\3\4", "zipped document"),
        ("a.docx", b"PK\3\4", "not readable as a Word document"),
        ("a.epub", b"text", "not readable as an EPUB"),
        ("a.xlsx", b"text", "not readable as a spreadsheet"),
        ("a.xls", b"text", "not readable as a spreadsheet"),
        ("a.html", b"<div>" * 5000, "nests its tags"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unread_format_is_named(name, content, cause, tmp_path):
    with pytest.raises(BalighError, match=cause):
        read(write(tmp_path / name, content))


@pytest.mark.parametrize("suffix", [".docx", ".epub", ".xlsx"])
def test_an_archive_that_unpacks_too_large_is_refused_unread(suffix, tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_UNPACKED_BYTES", 1 << 20)
    path = SAVERS[suffix](tmp_path / f"a{suffix}", PARAGRAPHS)
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("filler", bytes(2 << 20))
    with pytest.raises(BalighError, match="unpacks to more than the limit"):
        read(path)


@pytest.fixture(scope="module")
def archives(tmp_path_factory):
    folder = tmp_path_factory.mktemp("archives")
    savers = {".epub": as_epub, ".docx": as_word, ".xlsx": SAVERS[".xlsx"]}
    return [save(folder / f"a{suffix}", PARAGRAPHS) for suffix, save in savers.items()]


@given(st.data())
def test_a_damaged_archive_is_read_or_refused_plainly(archives, data):
    sound = data.draw(st.sampled_from(archives))
    with zipfile.ZipFile(sound) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    name = data.draw(st.sampled_from(sorted(parts)))
    start = data.draw(st.integers(0, len(parts[name])))
    parts[name] = (
        parts[name][:start] + data.draw(st.binary(max_size=4)) + parts[name][start + data.draw(st.integers(0, 200)) :]
    )
    with zipfile.ZipFile(damaged := sound.with_stem("damaged"), "w") as archive:
        for each, content in parts.items():
            archive.writestr(each, content)
    try:
        assert letter_count(read(damaged).text) > 0
    except BalighError as error:
        assert "damaged" in str(error) and "\n" not in str(error)


TAGS = ["<p>", "</p>", "<div class='PageText'>", "<div class='PageHead'>", "<div class='footnote'>", "</div>", "<br/>"]
TAGS += [
    "<table><tr><td>",
    "</td><td>",
    "</table>",
    "<h2>",
    "</h2>",
    "<sup>",
    "</sup>",
    "<pre>",
    "&nbsp;",
    "\n",
    " ",
    "(1)",
]
TAGS += ["<span role='doc-pagebreak' title='4'>", "<span class='title'>", "</span>", "الربع: المنزل", "القسم:", BAYT]


@given(st.lists(st.sampled_from(TAGS), max_size=30).map("".join))
def test_no_letter_of_a_web_page_vanishes(source):
    book = stitch(CONFIG, from_html(source, "x"))
    assert letter_count(book.text) + sum(letter_count(aside.text) for aside in book.asides) == letter_count(source)


CELLS = st.sampled_from(
    [None, "", 1, 2, 2.0, "3", "1/2", "2/1", "الأول", "مقدمة", "٤", "1-2", -1, 10**12, float("nan")]
)


@given(st.lists(st.tuples(CELLS, CELLS, st.integers(0, 3)), min_size=1, max_size=6))
def test_any_rows_are_refused_or_keep_every_page(rows):
    try:
        book = from_rows(VOLUME_PAGE_TEXT, *rows)
    except BalighError as error:
        assert "row" in str(error)
    else:
        assert all(skeleton(PAGES[row[-1]]) in skeleton(book.text) for row in rows)
