"""The checks' own judgement of repairs, markup and source files."""

import csv
import json
import shutil
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

import baligh_hamasa
from baligh.checks.apparatus import markup_in
from baligh.checks.source import Printed
from baligh.checks.source_text import source_text
from baligh.checks.unrepaired import unrepaired_pieces
from baligh.checks.validate import validate
from baligh.checks.wording import HEADINGS, keeps_the_words
from baligh.claims.aspects import ASPECTS
from baligh.repair import guard
from baligh.sources import read
from helpers import SAMPLE, SAMPLE_TEXT, sample_paragraphs, write

ALL_KINDS = ["diacritic", "letter_fold", "whitespace", "punctuation", "duplicate_letter", "archaic_variant"]
SPELLINGS = st.text("اأبلىيةهَّ ،«1", max_size=5)


@given(SPELLINGS, SPELLINGS, SPELLINGS)
def test_the_check_and_the_guard_agree_on_a_repair(start, old, new):
    before, after = start + old, start + new
    if kinds := guard.differences(before, after):
        assert keeps_the_words(before, after, kinds)
    else:
        assert "1" in before or not any(keeps_the_words(before, after, [kind]) for kind in ALL_KINDS)


def test_the_check_knows_every_old_spelling_and_heading_that_the_builder_uses():
    for old, new in guard._ARCHAIC.items():
        assert keeps_the_words(f"و{old}", f"و{new}", guard.differences(f"و{old}", f"و{new}"))
    assert {aspect.heading for aspect in ASPECTS.values()} - {None} <= set(HEADINGS)


@pytest.mark.parametrize(("before", "after"), [("قتل", "قاتل"), ("لا يرى", "يرى"), ("قال زيد", "زيد قال"), ("5", "6")])
def test_no_kind_of_repair_excuses_a_changed_word(before, after):
    assert not any(keeps_the_words(before, after, kinds) for kinds in [ALL_KINDS, *zip(ALL_KINDS)])


def test_a_repair_must_own_up_to_changed_letters():
    assert keeps_the_words("فى", "في", ["letter_fold"]) and not keeps_the_words("فى", "في", ["whitespace"])


@given(st.lists(st.tuples(SPELLINGS, SPELLINGS, SPELLINGS), max_size=5), st.sets(st.integers(0, 50)))
def test_undoing_a_log_gives_the_text_back_wherever_it_is_cut(edits, cuts):
    original, text, log = "", "", []
    for kept, before, after in edits:
        log.append({"start": len(text + kept), "before": before, "after": after})
        original, text = original + kept + before, text + kept + after
    assert "".join(piece for _, piece in unrepaired_pieces(text, log, (c for c in cuts if c <= len(text)))) == original


MARKUP = {
    "a mARkdown tag": ["ms0123", "msA012", "Milestone300", "%~%", "### |", "~~", "$RWY$", "@QUR@", "NoteV01P012N03"],
    "HTML": ["<span class='x'>", "</p>", "&nbsp;"],
    "a page mark": ["PageV01P020", "PageEndV01P002", "[ص: 21]", "(2/14)"],
    "a footnote mark": ["«4»", "(¬2)", "(12)", "[٣]", "(^1)", "²"],
    "a meter tag": ["[من المتقارب]", "(الطويل)", "[مجزوء الكامل]", "[مِنَ الوَافِرِ]"],
    "mirrored brackets": [") قفا نبك (", "(أ) ثم ) ب (", "] كذا [", "» كذا «"],
}


@pytest.mark.parametrize(("sort", "mark"), [(sort, mark) for sort, marks in MARKUP.items() for mark in marks])
def test_each_sort_of_markup_is_known(sort, mark):
    assert markup_in(f"الربع: المنزل {mark} الذي يقيم فيه القوم.") == sort


@pytest.mark.parametrize(
    "turn",
    [
        "ما معنى «الطويل» في قوله: سقى الله ... وجاد ثراه؟",
        "وهو من الطويل (أي التام) [وفيه خرم]، وهي 37 بيتا.",
        "قال تعالى: {وهل أتاك نبأ الخصم} [ص: 21]، وقال: {الم} [البقرة: 1].",
    ],
)
def test_an_authors_own_brackets_and_numbers_are_no_markup(turn):
    assert markup_in(turn) is None


PAGE = "الربع: المنزل (1) الذي لا يقيم فيه أحد، وليس بقفر [البقرة: 24] عند العرب.\n(1) حاشية المحقق\nوالنؤي: حفيرة"


@pytest.mark.parametrize(
    ("line", "is_found"),
    [
        ("الرَّبعُ: المنزل الذي لا يقيم فيه أحد، وليس بقفر عند العرب. والنؤي: حفيرة", True),
        ("الربع: المنزل الذي لا يقيم فيه رجل، وليس بقفر عند العرب.", False),
        ("الربع: المنزل الذي يقيم فيه أحد، وليس بقفر عند العرب.", False),
        ("الربع: المنزل الذي لا يقيم فيه أحد عند العرب.", False),
        ("الربع: المنزل الكبير الذي لا يقيم فيه أحد", False),
        ("الربع: المنزل الذي لا يقيم", False),
        ("يقيم فيه أحد", False),
    ],
)
def test_a_line_may_skip_apparatus_and_nothing_else(line, is_found):
    assert (Printed(PAGE).find(line) is not None) == is_found


def test_a_bare_meter_tag_and_a_folio_may_be_skipped():
    printed = Printed("قال الشاعر من البسيط ... ما كل 139 / ب ما يتمنى 140 / أالمرء")
    assert printed.find("قال الشاعر") and printed.find("ما كل ما يتمنى المرء")


def archive(path, content):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as file:
        file.writestr("part.xml", content)


LINE = "الربع: المنزل الذي يقيم فيه القوم"
CONTAINERS = {
    "a.txt": lambda path: write(path, LINE.encode("cp1256")),
    "b.txt": lambda path: write(path, LINE.encode("utf-16")),
    "c.txt": lambda path: write(path, LINE.encode("utf-16-be")),
    "d.htm": lambda path: write(path, f"<p>{LINE}</p>".encode("ascii", "xmlcharrefreplace")),
    "e.jsonl": lambda path: write(path, json.dumps({"text": LINE})),
    "f.parquet": lambda path: pq.write_table(pa.table({"page": [1], "text": [LINE]}), path),
    "g.docx": lambda path: archive(path, f"<t>{LINE[:9]}</t><t>{LINE[9:]}</t>"),
    "volumes": lambda path: write(path / "002.htm", LINE),
}


@pytest.mark.parametrize("name", CONTAINERS)
def test_the_words_of_each_container_are_found(name, tmp_path):
    CONTAINERS[name](tmp_path / name)
    printed = Printed(source_text(tmp_path / name))
    assert printed.find(LINE) and printed.find(LINE.replace("القوم", "الناس")) is None


def source_result(release, books_dir):
    return validate(release, books_dir=books_dir).results["own"]["source_matches"]


def test_a_book_built_by_path_is_found_by_its_hash_and_no_path_is_kept(tmp_path):
    (tmp_path / "mine").mkdir()
    with (tmp_path / "mine/own.csv").open("w", encoding="utf-8", newline="") as file:
        rows = [(page, text) for page, (_, text, _) in enumerate(sample_paragraphs(), 1)]
        csv.writer(file).writerows([("page", "text"), *reversed(rows)])
    release = baligh_hamasa.build(tmp_path / "mine/own.csv", out=tmp_path / "out").path
    shutil.move(tmp_path / "mine/own.csv", write(tmp_path / "shelf/deep/renamed.bin", ""))
    assert source_result(release, tmp_path / "shelf")["status"] == "passed"
    assert str(tmp_path) not in (release / "manifest.json").read_text("utf-8")


def test_a_source_that_is_changed_or_missing_fails_and_none_given_is_no_pass(release, tmp_path):
    write(tmp_path / "shelf/own.txt", SAMPLE_TEXT.replace("الجلد", "الحجر"))
    assert "SHA-256" in source_result(release, tmp_path / "shelf")["failures"][0]
    assert source_result(release, None)["status"] == "nothing to check"
    with pytest.raises(baligh_hamasa.BalighError, match="not a folder"):
        validate(release, books_dir=tmp_path / "nowhere")


def test_a_reader_that_changes_a_word_is_caught_by_the_source_alone(tmp_path, monkeypatch):
    def misread(config, path):
        return read.read_book(config, write(tmp_path / "misread.txt", SAMPLE_TEXT.replace("لا يهتدي", "يهتدي")))

    monkeypatch.setattr("baligh.book_output.read_book", misread)
    release = baligh_hamasa.build(shutil.copy(SAMPLE, tmp_path / "own.txt"), out=tmp_path / "out").path
    assert validate(release).ok
    assert source_result(release, SAMPLE.parent)["failures"] == ["line 24 of sample.txt"]
