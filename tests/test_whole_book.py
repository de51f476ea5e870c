"""Nothing vanishes unseen, and only verse is shown as verse."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import baligh_hamasa
from baligh import book_mining
from baligh.account import account, excluded
from baligh.arabic.letters import letter_count
from baligh.errors import BalighError
from baligh.sources.config import BookConfig, Source, resolve
from baligh.sources.openiti import from_openiti
from baligh.sources.plain import from_plain_text
from baligh.sources.read import read_book
from baligh.sources.stitch import stitch
from baligh.structure.layout import lay_out
from book_texts import BAYT, BOOK_TEXTS
from helpers import SAMPLE_TEXT, SHARED, book_from, mine_book, run, sample_paragraphs, turns, worked_with, write

PLAIN = "\n".join(text for _, text, _ in sample_paragraphs())
SECOND = "سقى الله أياما لنا في ظلاله ... وجاد ثراه كل أوطف مدرار"
PREFACE = (
    "ولد المؤلف سنة 350 وتوفي سنة 421، وذكر السيوطي مؤلفاته وشيوخه.\n"
    "وقد اعتمدنا على نسخة مخطوطة في مكتبة الجامعة، وعلى طبعة صدرت سنة 1951م بتحقيق الدكتور فلان.\n"
    "والطلل: ما شخص من آثار الديار، وهو مدخل إلى ثقافة العصر.\n"
)


def plain_book(text, **facts):
    return stitch(BookConfig(slug="x", source=Source(file="x"), **facts), from_plain_text(text))


def editors_text(book):
    return "\n".join(stretch.text for stretch in excluded(book, lay_out(book)) if stretch.kind == "editor")


def verses(book):
    return [book.slice(*book.lines[line][:2]) for line in sorted(lay_out(book).verses)]


CLEAN = plain_book(PLAIN)


@pytest.mark.parametrize("title", ["تقديم الخبر", "ترجمة الباب", "التعريف بالنداء", "ملحق بالرباعي", "تصدير"])
def test_one_word_does_not_make_a_section_the_editors(title):
    for book in (
        plain_book(PLAIN.replace("وقال آخر", f"{title}\nوقال آخر", 1)),
        book_from(SAMPLE_TEXT.replace("### || وقال آخر", f"### | {title}\n### || وقال آخر", 1)),
    ):
        assert editors_text(book) == "" and len(mine_book(book).records) > 0.95 * len(mine_book(CLEAN).records)


@pytest.mark.parametrize("title", ["", "تقديم\n", "مقدمة المحقق\n"])
def test_an_editors_preface_is_known_by_what_it_says(title):
    assert editors_text(plain_book(f"{title}{PREFACE}بسم الله الرحمن الرحيم\n{PLAIN}")) == title + PREFACE.strip()


def test_an_index_at_the_end():
    index = "فهرس القوافي\n" + "\n".join(f"أحجار: {page}، {page + 40}" for page in range(1, 150))
    assert editors_text(plain_book(f"{PLAIN}\n{index}")) == index


def test_a_poets_life_between_two_numbered_poems():
    life = "ترجمة الشاعر\n" + "نشأ في قومه وخرج إلى الشام، ثم عاد فأقام بها زمنا طويلا ومات بها.\n" * 30
    numbered = "\n".join(
        f"1- {line}" if " ... " in line and "أثافي" not in line else line for line in PLAIN.split("\n")
    )
    assert editors_text(plain_book(numbered.replace("وقال آخر", life + "وقال آخر", 1))) == life.strip()


@pytest.mark.parametrize("bounds", [(3, 10), ("وقفت على ربع", "النكباء: كل ريح")])
def test_a_config_states_where_the_authors_text_lies(bounds):
    book = plain_book(PLAIN, starts_at=bounds[0], ends_at=bounds[1])
    assert [stretch[1:3] for stretch in excluded(book, lay_out(book))] == [(11, PLAIN.count("\n") + 1), (1, 2)]


def test_a_config_overrules_the_evidence_and_states_the_genre():
    assert editors_text(plain_book(PREFACE + PLAIN, starts_at=1, ends_at=999)) == ""
    assert lay_out(plain_book(PLAIN, genre="miscellany")).profile.genre == "miscellany"


@pytest.mark.parametrize(
    ("facts", "cause"),
    [
        ({"starts_at": "وقال آخر"}, "several lines"),
        ({"ends_at": "زرافة"}, "not in"),
        ({"starts_at": 9, "ends_at": 3}, "before"),
    ],
)
def test_a_bound_that_names_no_one_line(facts, cause):
    with pytest.raises(BalighError, match=cause):
        lay_out(plain_book(PLAIN, **facts))


def test_the_accounts_add_up_and_are_shown(tmp_path):
    note = "(1) في الأصل: الربيع، وهو تحريف."
    text = f"{PREFACE}بسم الله الرحمن الرحيم\n{PLAIN}\n_____\n{note}".replace("الربع:", "الربع (1):")
    worked = book_mining.mine_book(plain_book(text))
    counts = account(worked.repaired.book, worked.layout, worked.records)
    assert sum(counts.values()) == len(text) and counts["footnote"] == len(note + "(1)")
    assert counts["editor"] == len(PREFACE.strip()) and counts["used"] > 0.9 * len(PLAIN) > 10 * counts["unused"] > 0
    share, path = f"{counts['editor'] / len(text):.1%}", write(tmp_path / "a.txt", text)
    assert share in run("build", path, "--out", tmp_path / "out").stdout
    assert "1 to 3" in (shown := run("inspect", path).stdout) and "ولد المؤلف سنة" in shown and share in shown


def test_a_numbered_verse_under_a_rule_is_no_footnote():
    assert plain_book(PLAIN.replace("قطعتها وسراب", "-----\n2 قطعتها وسراب")).text == CLEAN.text


def test_footnotes_under_a_rule_end_with_their_page():
    text = "الربع (1): المنزل، وهو\n_______\n(1) قال المحقق: كذا\nفي الأصل.\n\fمعروف."
    assert plain_book(text).text == "الربع: المنزل، وهو معروف."


@pytest.mark.parametrize(
    "citation", ["{وهل أتاك نبأ الخصم} [ص: 21]", "قال تعالى: وهل أتاك نبأ الخصم\n[ص: 21]", "كما في الكتاب (1/20)"]
)
def test_a_citation_is_no_page_number(citation):
    book = plain_book(PLAIN.replace("قول الآخر:", f"قول الآخر: {citation}"))
    assert {place.page for place in book.places} == {None}
    assert "[ص" not in citation or "\n" in citation or "[ص: 21]" in book.text


def test_sura_sad_among_true_page_marks():
    pages = [f"[ص: {20 + n}] كلام الصفحة." for n in range(4)]
    book = plain_book(" ".join([*pages[:2], "{وهل أتاك نبأ الخصم} [ص: 21]", *pages[2:], "{آية} [ص: 70] تم."]))
    assert [place.page for place in book.places] == [20, 21, 22, 23] and book.text.count("[ص") == 2


def test_text_far_from_any_page_mark_has_no_page():
    book = book_from("# الربع: المنزل الذي يقيم فيه القوم.\n" * 1000 + "PageV01P009")
    assert (book.places[0].page, book.places[-1].page) == (None, 9)


@pytest.mark.parametrize(
    "tag",
    [
        *[
            "Milestone300",
            "msA012",
            "ms0123",
            "NoteV01P012N03",
            "$RWY$",
            "YD170",
            "@YB100",
            "@PER02",
            "@PER$0310Tabari",
            "@MGR@PER$0310Tabari",
        ],
        *[
            "@QUR$1_1-2@08",
            "#PER$0279Baladhuri@12",
            "@MATN@",
            "@TOP01",
            "@QB@",
            "#~:cat:",
            "FolioV01P002A",
            "PageWrongV01P007",
        ],
        "~!~ حاشية\n~~ طويلة ~!!~",
        "![صورة](./001.png)",
        "\n#COMMENT# تعليق\nPageV00P000\n#",
    ],
)
def test_no_markdown_tag_is_left(tag):
    assert book_from(SAMPLE_TEXT.replace("الذي يقيم", f"الذي {tag} يقيم")).text == CLEAN.text


@pytest.mark.parametrize(
    "verse", ["% {} % % {} %", "{} -%~%- {}", "{} %~% {}", "% {} % {} %", "({} ... {})", "7 - ({} ... {})"]
)
def test_each_way_of_setting_a_verse(verse):
    assert book_from(SAMPLE_TEXT.replace(BAYT, verse.format(*BAYT.split(" ... ")))).text == CLEAN.text


def test_markdowns_headings_and_pages():
    book = book_from("### $DIC_LEX$ ربع\n# PageBegVM3P003\n# المنزل.\n# PageBegV01P004\n# الدار.\n### @ RAW خبر\n")
    assert book.text.split("\n") == ["ربع", "المنزل.", "الدار.", "خبر"]
    assert [place[1:] for place in book.places] == [(None, None), (None, 3), (1, 4), (1, 4)]


def test_a_users_openiti_file_gets_its_licence_and_a_vocalised_name_a_whole_slug(tmp_path):
    path = write(tmp_path / "شَرْحُ الدِّيوَانِ.txt", SAMPLE_TEXT)
    config = read_book(resolve(path), path).config
    assert (config.slug, config.licence) == ("شرح-الديوان", "cc-by-nc-sa-4.0") and "OpenITI" in config.credit
    path = write(tmp_path / "a.txt", PLAIN)
    assert read_book(resolve(path), path).config.licence == "unknown"


@pytest.mark.parametrize("mark", ["«4»", "(4)", "(¬4)", "[4]", "((4))", "(*)", "(143 / أ)", "/ 93 /", "[12ب]"])
def test_marks_reach_no_turn(mark):
    assert (
        plain_book(PLAIN.replace("الذي يقيم", f"الذي {mark} يقيم").replace(BAYT, f"{BAYT} {mark}")).text == CLEAN.text
    )


def test_mirrored_brackets_are_turned_round_and_sound_ones_are_not():
    assert (
        plain_book("وقوله )ربع( منزل، و (نؤي) و (أحجار) معروفة.").text == "وقوله (ربع) منزل، و (نؤي) و (أحجار) معروفة."
    )
    assert plain_book("قوله ( نؤي ) حفيرة و ( ربع ) منزل").text == "قوله ( نؤي ) حفيرة و ( ربع ) منزل"


@pytest.mark.parametrize(
    "text", ["قال تعالى: (انظر كيف فضلنا بعضهم على بعض وللآخرة أكبر)", "ق: سريعة. وخفق السراب: اضطرب."]
)
def test_what_only_looks_like_a_note_stays(text):
    assert plain_book(text).text == text


def test_an_editors_notes_in_brackets():
    notes = ["(في الأصل: الربيع، وهو تحريف ظاهر)"] * 8 + ["(النؤي: حفير حول الخيمة، قال:\nبيت من الشعر)"]
    assert plain_book("\n".join(f"الربع {note} المنزل." for note in notes)).text.count("(") == 0
    assert "(النؤي" in plain_book(f"الربع {notes[-1]} المنزل.").text


@pytest.mark.parametrize(
    "printed",
    [
        "وقال الشاعر في وصف الدار [من الطويل] ... {} ... {} ...\nوالربع: المنزل.",
        "وقال الشاعر في وصف الدار: من الطويل ... {} ... {} ... والربع: المنزل.",
        "وقال الشاعر في وصف الدار ({}) ({}) والربع: المنزل.",
    ],
)
def test_verses_that_run_into_prose_get_their_own_lines(printed):
    book = plain_book(printed.format(BAYT, SECOND))
    assert verses(book) == [BAYT, SECOND] and "الطويل" not in book.text
    assert book.text.startswith("وقال الشاعر في وصف الدار") and book.text.endswith("\nوالربع: المنزل.")


def test_a_sign_in_prose_makes_no_verse():
    text = "الأديم: الجلد = المدبوغ. والدجى: جمع دجية وهي الظلمة. وانجرت بلدة بإضمار رب. وشبه البلدة بالترس."
    assert plain_book(text).text == text


def test_a_commentary_typed_on_its_verses_line():
    assert plain_book(f"{BAYT} الربع منزل القوم ومحلهم.").text == f"{BAYT}\nالربع منزل القوم ومحلهم."


@pytest.mark.parametrize(
    "prose",
    [
        "وكان قد عيره بعض قومه كثرة إبله.",
        "يقول: كأن هذه الدار إذا أقفرت ... كأنها خط في كتاب قديم",
        "وذكره صاحب الكتاب فقال أوله الحمد لله ... إلخ كلامه",
        "قال الله تعالى:\nوهل أتاك نبأ الخصم إذ تسوروا",
    ],
)
def test_prose_is_not_shown_as_verse(prose):
    assert verses(plain_book(f"وقال أعرابي\n{prose}\n{BAYT}\nالربع: المنزل.")) == [BAYT]


def test_a_numbered_verse_in_brackets_is_explained():
    verse = "وبلدة كظهور الترس موحشة ... لا يهتدي في دجاها الفارس البطل"
    _, found = worked_with(f"1 - ({verse})", "الفارس: راكب الفرس. يقول: رب أرض موحشة لا يعرف الفارس الشجاع طريقه فيها.")
    assert any(verse in turns(record)[0] and "(" not in turns(record)[0] for record in found)


def test_notes_whose_verses_are_not_printed_explain_no_citation():
    note = (
        "{} - الغريب الطلل شخص الدار والدمن جمع دمنة قال الشاعر\n({})\n"
        "المعنى يقول وقفت على ربع الممدوح فلم يبق منه شيء من نؤي ولا أحجار ولا رسم\n"
    )
    worked = mine_book(plain_book("".join(note.format(number, BAYT) for number in range(1, 9)), min_confidence=0.05))
    assert [verse.role for verse in worked.layout.verses.values()] == ["cited"] * 8
    assert {turns(record)[1] for record in worked.records if record["task"] == "qa"} >= {"الدمن جمع دمنة."}
    assert not any(record["meta"]["fact_kind"] == "meaning" or record["task"] == "sharh" for record in worked.records)


@pytest.mark.parametrize(
    "halves",
    [
        ("قِفَا نَبْكِ مِنْ ذِكْرَى حَبِيبٍ وَمَنْزِلِ", "بِسِقْطِ اللِّوَى بَيْنَ الدَّخُولِ فَحَوْمَلِ"),
        ("وَقَفْتُ عَلَى رَبْعٍ مَّحَتْ رَسْمَهُ الصَّبَا", "فَلَمْ يَبْقَ لِلسَّارِي سِوَى النُّؤْيِ وَالْحَجَرْ"),
    ],
)
def test_a_shadda_that_merges_two_letters_is_counted_once(halves):
    assert baligh_hamasa.scan(halves).meter == "الطويل"


@given(BOOK_TEXTS, st.sampled_from([from_openiti, from_plain_text]))
def test_every_letter_is_in_the_book_or_in_an_account(text, reader):
    book = stitch(BookConfig(slug="x", source=Source(file="x")), reader(text))
    assert letter_count(book.text) + sum(letter_count(aside.text) for aside in book.asides) == letter_count(text)
    assert book.place_starts == sorted(book.place_starts)


def test_the_small_files():
    if not (folder := SHARED / "files/small").is_dir():
        pytest.skip("the small files are not in ../shared/files")
    books = {path.name: read_book(resolve(path), path) for path in folder.iterdir()}
    assert {name for name, book in books.items() if book.text != CLEAN.text} == {
        "heading-word.txt",
        "sura-citation.txt",
    }
