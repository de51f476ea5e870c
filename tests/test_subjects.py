"""Āyāt, proverbs and headwords. The notes are model-written; the muṣḥaf is read from ../shared."""

import json
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

import baligh_hamasa
from baligh.arabic.words import has_root
from baligh.checks.ayat import _ayat, ayat_match
from baligh.checks.rows import rows_of
from baligh.claims.excerpt import excerpts_of
from baligh.errors import BalighError
from baligh.release.shards import read_shard
from baligh.resources import settings
from baligh.rules.mining import Policy, policy_for
from baligh.sources import files
from baligh.sources.book import Span
from baligh.sources.mushaf import SURAS, read_mushaf
from baligh.structure.layout import lay_out, with_roles
from baligh.structure.titles import find_titles
from baligh.subjects.ayat import Track, _in_order, _is_the_word, spelled
from helpers import HEADER, SHARED, book_from, mine_book, records, turns, write

MUSHAF = SHARED / "books" / settings("mushaf")["source"]["file"]
needs_mushaf = pytest.mark.skipif(not MUSHAF.exists(), reason="the muṣḥaf is not in ../shared/books")
ON_AYAT = """\
### | سورة الفيل
# «ألم يجعل كيدهم في تضليل» أي في ضياع وبطلان.
# «وأرسل عليهم طيرا أبابيل» أي جماعات متفرقة.
# «سجيل»: طين يابس.
# «ترميهم بحجارة من نار» أي محماة.
# «فجعلهم كعصف مأكول» أي كورق زرع أكلته الدواب.
### | سورة الماعون
# قوله تعالى: (فذلك الذي يدع اليتيم): الذي في موضع رفع خبر المبتدأ.
# و (المسكين): مجرور بالإضافة.
# و (الذين هم): صفة للمصلين.
# «ويمنعون الماعون» أي ما يتعاوره الناس بينهم.
"""
PROVERBS = """\
### $ 1 - من زرع الشوك لم يجن العنب
# يضرب لمن يسيء ثم يطلب الإحسان.
### $ 2 - رب قعب أروى من حوض
# القعب: القدح الضخم. يضرب في القليل النافع يغني عن الكثير.
# من غير هذا الباب
# يضرب لمن لا مثل له.
### $ 3 - أبطأ من سلحفاة الوادي
# وأصله أن رجلا أرسل غلامه ليقتبس نارا فلم يرجع إلا بعد سنة. يضرب لمن يتأخر في الحاجة.
# 4 - كل طائر يأوي إلى عشه يضرب في حب الوطن والحنين إليه.
"""
ROOTS = """\
### | (صقل)
# الصاد والقاف واللام أصل يدل على تمليس الشيء. والصيقل: الذي يجلو السيوف. والغمد: وعاء السيف.
### | (حسم)
# الحاء والسين والميم أصل واحد، وهو قطع الشيء عن آخره. والحسام: السيف القاطع.
### | (جنح)
# الجيم والنون والحاء أصل واحد يدل على الميل. والجوانح: أضلاع الصدر.
"""
PAIRS = """\
### | الفرق بين السرى والسير
# أن السرى لا يكون إلا بالليل، والسير يكون بالليل والنهار.
### | الفرق بين الظل والفيء
# أن الظل يكون بالغداة والعشي، والفيء لا يكون إلا بعد الزوال.
# الفرق بين الغيث والمطر أن الغيث ما جاء عند الحاجة إليه، والمطر قد ينفع وقد يضر.
"""
WORD_LIST = (
    "الحسام: السيف القاطع.\nالقيظ: شدة الحر.\nالأين: الإعياء.\nالسيب: العطاء.\nالأديم: الجلد.\nالنمير: الماء العذب.\n"
)


def qa(text, **facts):
    """Whatever the scorer thinks: these tests are about which subject a claim gets."""
    book = book_from(HEADER + text, min_confidence=0.05, mushaf_folders=[MUSHAF.parent], **facts)
    return [record for record in mine_book(book).records if record["task"] == "qa"]


def about(found, words):
    return [(r["meta"]["subject"], r["meta"]["subject_ref"]) for r in found if words in turns(r)[1]]


@pytest.mark.parametrize(
    ("text", "subject"), [(ON_AYAT, "aya"), (PROVERBS, "proverb"), (ROOTS, "headword"), (PAIRS, "headword")]
)
def test_the_profile_finds_a_books_subject(text, subject):
    assert lay_out(book_from(HEADER + text)).profile.subjects == (subject,)


@pytest.mark.parametrize(
    ("text", "stated", "least"),
    [(PROVERBS, None, 0.83), (ROOTS, None, 0.93), (ROOTS, 0.83, 0.83), (WORD_LIST, None, 0.83)],
)
def test_a_lexicon_has_a_higher_bar_unless_its_config_sets_one(text, stated, least):
    book = book_from(HEADER + text, min_confidence=stated)
    assert policy_for(book.config, excerpts_of(book, *with_roles(book, {}, None))).least == least
    assert min(record["meta"]["confidence"] for record in mine_book(book).records) >= least


@pytest.mark.parametrize(("bar", "is_glossed"), [(0.05, True), (1, False)])
def test_a_note_on_a_proverbs_word_has_a_bar_of_its_own(bar, is_glossed):
    book = book_from(HEADER + PROVERBS)
    assert policy_for(book.config, excerpts_of(book, *with_roles(book, {}, None))).least_on_words == 0.93
    found = mine_book(book, policy=Policy(0.05, least_on_words=bar)).records
    assert about(found, "يضرب في القليل") and any(r["meta"]["term"] == "القعب" for r in found) == is_glossed


def test_words_that_a_proverb_lacks_are_not_asked_as_its_own():
    def asked(words):
        found = qa(f"{PROVERBS}### $ 5 - جاء يجر رجليه\n# قوله «{words}» أي يمشي متثاقلا من التعب. يضرب عند الإعياء.\n")
        return about(found, "متثاقلا")

    assert ("proverb", "5") in asked("يجر رجليه") and ("proverb", "5") not in asked("يجر ساقيه")


def test_he_strikes_is_not_taken_for_the_occasion_of_a_proverb():
    def occasions(note):
        found = qa(f"{PROVERBS}### $ 5 - جاء يجر رجليه\n# {note}\n")
        return [turns(record)[1] for record in found if record["meta"]["subject_ref"] == "5"]

    assert occasions("يضرب عند الإعياء.") == ["يضرب عند الإعياء."] and occasions("يضرب صدره ويخطر.") == []


@needs_mushaf
def test_the_mushaf_has_every_aya_and_the_checks_read_it_alike():
    ayat = {f"{aya.sura}:{aya.number}": aya.text for aya in read_mushaf(MUSHAF)}
    assert (len(ayat), len(SURAS), ayat["2:1"], len(ayat["1:1"].split())) == (6236, 114, "الم", 4)
    assert ayat == _ayat(MUSHAF.read_bytes())


@needs_mushaf
def test_an_aya_is_shown_in_the_mushafs_words_under_its_number():
    found = qa(ON_AYAT)
    [record] = [record for record in found if "جماعات" in turns(record)[1]]
    assert "﴿وأرسل عليهم طيرا أبابيل﴾ (سورة الفيل، الآية 3)" in turns(record)[0]
    assert turns(record)[1].startswith("«وأرسل") and record["meta"]["context_span"] is None
    assert set(about(found, "طين يابس")) == {("aya", "105:4")} and about(found, "بالإضافة") == [("aya", "107:3")]


@needs_mushaf
@pytest.mark.parametrize("words", ["محماة", "صفة للمصلين"], ids=["not the muṣḥaf's wording", "in two āyāt"])
def test_a_doubtful_quotation_gets_no_aya(words):
    assert all(subject != "aya" for subject, _ in about(qa(ON_AYAT), words))


@pytest.fixture
def with_ayat(tmp_path):
    write(tmp_path / "gharib.txt", HEADER + ON_AYAT)
    config = write(tmp_path / "gharib.toml", 'min_confidence = 0.05\n[source]\nfile = "gharib.txt"\n')
    return lambda **options: baligh_hamasa.build(
        config, out=tmp_path / "release", cache_dir=tmp_path / "cache", **options
    )


@needs_mushaf
def test_a_release_credits_the_mushaf_and_validation_finds_a_wrong_aya(with_ayat):
    release = with_ayat(books_dir=MUSHAF.parent).path
    assert "tanzil.net" in (release / "README.md").read_text("utf-8")
    assert baligh_hamasa.validate(release).results["gharib"]["ayat_match"]["status"] == "passed"
    shard, kept = next(release.glob("data/gharib/qa/*")), release / "books/gharib/mushaf.txt"
    row = next(row for row in rows_of(read_shard(shard), shard) if row.subject == "aya")
    system, question, answer = row.contents
    spoiled = [
        row._replace(subject_ref="2:255"),
        row._replace(contents=[system, question.replace("﴾", " الله﴾"), answer]),
        row._replace(contents=[system, question.replace("الآية ", "الآية 1"), answer]),
        row._replace(contents=[system, question.replace("«", "«لا "), answer]),
    ]
    assert [passed for _, passed in ayat_match([row, *spoiled], kept)] == [True, True, False, False, False, False]
    write(kept, kept.read_bytes() + b"\n")
    assert not any(passed for _, passed in ayat_match([row], kept))


@needs_mushaf
def test_the_mushaf_is_found_beside_the_book(with_ayat, tmp_path):
    shutil.copyfile(MUSHAF, tmp_path / MUSHAF.name)
    assert any(record["meta"]["subject"] == "aya" for record in records(with_ayat().path))


def test_without_the_mushaf_such_a_book_fails_and_says_why(with_ayat, monkeypatch):
    monkeypatch.setattr(files, "GITHUB", "file:///nowhere")
    with pytest.raises(BalighError, match=r"follows the Qurʾān.*--books-dir"):
        with_ayat()


def test_a_proverb_is_shown_whole_with_its_number():
    found = qa(PROVERBS)
    for words, proverb, number in (
        ("يضرب لمن يسيء", "من زرع الشوك لم يجن العنب", "1"),
        ("القدح الضخم", "رب قعب أروى من حوض", "2"),
        ("أصله أن رجلا", "أبطأ من سلحفاة الوادي", "3"),
        ("حب الوطن", "كل طائر يأوي إلى عشه", "4"),
    ):
        record = next(record for record in found if words in turns(record)[1])
        assert f"«{proverb}»" in turns(record)[0] and about([record], words) == [("proverb", number)]


def test_a_note_after_an_unmarked_proverb_is_not_given_to_the_last_marked_one():
    assert about(qa(PROVERBS), "لا مثل له") == []


def test_a_root_has_its_core_meaning_and_only_its_own_words():
    found = qa(ROOTS)
    assert about(found, "تمليس الشيء") == about(found, "يجلو السيوف") == [("headword", "صقل")]
    assert about(found, "وعاء السيف") == [("headword", None)]


@pytest.mark.parametrize(
    ("word", "root", "has"),
    [
        ("الصيقل", "صقل", True),
        ("استجنحوا", "جنح", True),
        ("الغمد", "صقل", False),
        ("التحديق", "حدا", False),
        ("الجرم", "جري", False),
    ],
)
def test_whether_a_word_has_a_root(word, root, has):
    assert has_root(word, root) == has


def test_a_difference_is_answered_with_its_whole_sentence():
    assert {turns(record)[1] for record in qa(PAIRS) if "الفرق" in turns(record)[1]} == {
        " ".join(text.replace("### | ", "").replace("# ", "").split())
        for text in PAIRS.replace(".\n", ".\0").split("\0")[:-1]
    }


def test_a_plain_word_list_builds(tmp_path):
    release = baligh_hamasa.build(write(tmp_path / "words.txt", WORD_LIST), out=tmp_path / "release").path
    assert ("القيظ", "شدة الحر") in [(r["meta"]["term"], r["meta"]["definition"]) for r in records(release)]
    assert json.loads((release / "manifest.json").read_text())["books"]["words"]["profile"]["subjects"] == ["headword"]


def test_a_book_that_gives_nothing_says_what_it_was_taken_for(tmp_path):
    story = write(tmp_path / "story.txt", "خرج الرجل من بيته في الصباح، ثم عاد إليه في المساء وقد تعب.\n" * 20)
    with pytest.raises(BalighError, match="taken for prose that explains no verse"):
        baligh_hamasa.build(story, out=tmp_path / "release")


def test_a_gloss_on_a_hadith_puts_no_words_in_the_prophets_mouth():
    notes = "".join(
        f"# وفي حديث النبي صلى الله عليه وسلم ذكر هذا الحرف.\n# {line}\n" for line in WORD_LIST.splitlines()
    )
    found = qa(notes)
    assert found and not any(word in turns(r)[0] for r in found for word in ("النبي", "الحديث", "قوله", "قال"))


@given(st.lists(st.integers(0, 9), max_size=12))
def test_the_books_order_is_the_longest_run_that_never_goes_back(numbers):
    longest = []
    for at, number in enumerate(numbers):
        longest.append(1 + max((longest[before] for before in range(at) if numbers[before] <= number), default=0))
    run = _in_order(numbers)
    assert len(run) == max(longest, default=0) and run == sorted(run)
    assert [numbers[at] for at in run] == sorted(numbers[at] for at in run)


@pytest.mark.parametrize(("one", "other"), [("الاية", "لاية"), ("والارض", "ولارض")])
def test_the_article_is_not_taken_for_a_particle(one, other):
    assert spelled(one) != spelled(other) and spelled("الرحمان") == spelled("الرحمن")


def test_roots_are_found_in_plain_text_too():
    text = ROOTS.replace("### | (", "# ").replace(")", "")
    assert about(qa(text), "الحسام") == [("headword", "حسم")]


@pytest.mark.parametrize(
    "untitled",
    [
        "### | 5 -\n# منازل أقفرت إلا أثافي ... تعاورها الرياح مع السحاب\n#",
        "### | 5 - 00\n# ساقية تجف إذا طال عليها القيظ وانقطع عنها الماء",
    ],
    ids=["a verse", "its first words left out"],
)
def test_the_note_on_a_proverb_that_is_no_title_does_not_go_to_the_one_before(untitled):
    text = f"{PROVERBS}### $ 4 - رب أخ لم تلده أمك\n# الأخ: الصديق.\n{untitled} يضرب في تقلب الأحوال.\n"
    found = qa(text)
    assert about(found, "الصديق") and not any("رب أخ" in turns(r)[0] for r in found if "تقلب" in turns(r)[1])


def numbered(*notes):
    return "".join(f"### | {number} - \n# {note}\n" for number, note in enumerate(notes, 11))


def proverbs_shown(text):
    book = book_from(HEADER + text)
    return [book.slice(*title.span) for title in find_titles(book, ()).values()]


def test_a_proverb_whose_first_words_the_edition_left_out_is_not_shown():
    beasts = ["فرس", "نسر", "ذئب", "ظبي", "جمل", "صقر", "نمر", "فهد", "ثور", "بغل", "ديك", "وعل"]
    sayings = [saying for beast in beasts for saying in (f"أسرع من {beast}", f"أقوى من {beast}", f"أصبر من {beast}")]
    for at in (5, 17, 29):
        sayings[at] = "من غراب"
    shown = proverbs_shown(numbered(*(f"{saying} يضرب في المبالغة" for saying in sayings)))
    assert shown == [saying for saying in sayings if saying != "من غراب"]


@pytest.mark.parametrize(
    "run_on",
    [
        "رجع بقعبه الضمير للراعي",
        "ليلك وسراك بالنصب",
        "أصبر من ضب أنشد المبرد",
        "ما أبالي على",
        "أصفى من دمعة من الصفاء",
    ],
)
def test_a_note_that_is_run_on_is_not_shown_as_part_of_its_proverb(run_on):
    sound = ["رب قعب أروى من حوض", "كل طائر يأوي إلى عشه", "من سرى أصبح"]
    assert proverbs_shown(numbered(*(f"{saying} يضرب في الصبر" for saying in [*sound, run_on]))) == sound


@pytest.mark.parametrize(
    ("note", "answer"),
    [
        ("أي الواسع يضرب في القناعة.", "أي الواسع"),
        ("أروى أي أكثر ماء وأشفى للعطش.", "أي أكثر ماء"),
        ("يضرب هذا في موضع «من سرى أصبح».", "يضرب هذا"),
    ],
    ids=["one word's gloss", "a gloss in mid-sentence", "a pointer to another proverb"],
)
def test_what_does_not_explain_a_proverb_is_not_asked_as_if_it_did(note, answer):
    found = qa(f"{PROVERBS}### $ 5 - غدير أروى من بحر\n# {note}\n")
    assert about(found, "يضرب لمن يسيء") and not [record for record in found if turns(record)[1].startswith(answer)]


def test_a_proverb_that_has_a_word_twice_keeps_its_occasion():
    found = qa(f"{PROVERBS}### $ 5 - إن خير الزاد أن تقنع\n# يضرب في الرضا باليسير.\n")
    assert about(found, "الرضا باليسير") == [("proverb", "5")]


@pytest.mark.parametrize(("proverb", "is_asked"), [("أسرى من قنفذ", True), ("جاء القنفذ ساريا", False)])
def test_a_byword_is_asked_for_only_where_the_proverb_compares(proverb, is_asked):
    found = qa(f"{PROVERBS}### $ 5 - {proverb}\n# هو دويبة ذات شوك لا تنام الليل كله.\n")
    assert any(record["meta"]["rule"] == "named_after" for record in found) == is_asked


def test_a_proverb_tagged_as_a_heading_in_mid_story_stays_in_its_sentence():
    book = book_from(f"{HEADER}# وأصله أن رجلا سرى ليلته كلها فلما أصبح قال\n### | : من سرى أصبح.\n# فذهبت مثلا.\n")
    assert not any(line.heading for line in book.lines) and "قال : من سرى" in book.text


@needs_mushaf
@pytest.mark.parametrize(
    ("note", "rule", "ending"),
    [
        ("و (ساهون): يقرأ بالرفع على أنه خبر. ويقرأ بالياء على الحال. وهذا كثير.", "recitation_parsed", "على الحال."),
        ("و (ساهون): قيل: هو خبر ثان. وقيل: هو بدل مما قبل. والسهو الغفلة.", "words_then_views", "مما قبل."),
        ("و (ساهون): خبر المبتدأ مرفوع بالواو، وقد مضى نظيره.", "words_then_parsing", "بالواو."),
        ("و (ساهون): خبر المبتدأ مرفوع بالواو، وقد سبق مثله.", "words_then_parsing", "بالواو."),
        ("و (ساهون): خبر المبتدأ مرفوع بالواو، كما ذكرنا آنفا.", "words_then_parsing", "بالواو."),
    ],
)
def test_a_parsing_has_all_its_views_and_no_reference_to_another_page(note, rule, ending):
    found = qa(ON_AYAT.replace("# «ويمنعون", f"# {note}\n# «ويمنعون"))
    [record] = [record for record in found if "«ساهون»" in turns(record)[0] and record["meta"]["rule"] == rule]
    assert turns(record)[1].endswith(ending) and about([record], ending) == [("aya", "107:5")]


@needs_mushaf
@pytest.mark.parametrize(("later", "is_whole"), [("", True), (" ويقرأ بالياء.", False)])
def test_an_answer_on_recitations_leaves_none_out(later, is_whole):
    found = qa(ON_AYAT.replace("# «ويمنعون", f"# و (ساهون): يقرأ بالرفع. و (صلاتهم): مجرور بعن.{later}\n# «ويمنعون"))
    assert any("يقرأ بالرفع" in turns(record)[1] for record in found) == is_whole


@pytest.mark.parametrize(
    ("title", "note", "is_asked"),
    [
        ("القيظ والحر", "أن القيظ شدة الحر في الصيف، والحر يكون في كل وقت", True),
        ("القيط والحر", "أن القيظ شدة الحر في الصيف، والحر يكون في كل وقت", False),
        ("القيظ والحر والوهج", "أن القيظ شدة الحر في الصيف، والحر يكون في كل وقت", False),
        ("الغمر والغمر", "أن الغمر الماء الكثير، والغمر الحقد في الصدر", False),
        ("القيظ والحر", "أن القيظ ما ذكرناه، والحر يكون في كل وقت", False),
    ],
    ids=["sound", "a misprinted title", "a word left out", "only vowels differ", "it points back"],
)
def test_a_difference_speaks_of_every_word_that_was_asked_about(title, note, is_asked):
    found = qa(f"{PAIRS}### | الفرق بين {title}\n# {note}.\n")
    assert any(f"بين {title}؟" in turns(record)[0] for record in found) == is_asked


@pytest.mark.parametrize(
    ("word", "own", "is_it"),
    [
        ("ما", "ام", False),
        ("الطود", "كالطود", True),
        ("معجزين", "معاجزين", True),
        ("واعلم", "وعلم", False),
        ("منا", "من", False),
    ],
)
def test_a_word_is_not_taken_for_one_with_another_alif_at_either_end(word, own, is_it):
    assert _is_the_word(word, own) == is_it


def placed(title, note, later):
    """The āya and its words for the last quotation of a note, between a title and some later words."""
    book = book_from(f"{HEADER}# قال تعالى: ({title}).\n# {note}\n# «{later}»\n")
    text = book.plain
    quotation, set_out = Span(text.rindex("(") + 1, text.rindex(")")), Span(text.index("(") + 1, text.index(")"))
    found = Track(book, read_mushaf(MUSHAF)).find(quotation, set_out)
    return found and (f"{found.aya.sura}:{found.aya.number}", found.words)


BALAD = "لا أقسم بهذا البلد وأنت حل بهذا البلد ووالد وما ولد"
LUBAD = "يقول أهلكت مالا لبدا"
A_LATER_AYA = "وجوابه «لقد خلقنا الإنسان في كبد»."


@needs_mushaf
@pytest.mark.parametrize(
    ("title", "note", "later", "found"),
    [
        ("قيل يا نوح اهبط بسلام منا", "(يانوح): نداء.", "اهبط بسلام منا", ("11:48", "يا نوح")),
        ("ألا تزر وازرة وزر أخرى", "(أن لا تزر): بدل.", "وأن سعيه سوف يرى", ("53:38", "ألا تزر")),
        ("فذكر فما أنت بنعمة ربك بكاهن", "(بنعمة ربك): حال.", "ربك بكاهن ولا", ("52:29", "بنعمت ربك")),
        ("قال فمن ربكما يا موسى", "(ربكماموسى): خبر.", "فمن ربكما يا", None),
        (BALAD, f"{A_LATER_AYA} (ووالد): معطوف.", LUBAD, ("90:3", "ووالد")),
        (BALAD, f"{A_LATER_AYA} ومثله (ووالد) في العطف.", LUBAD, None),
        (BALAD, f"{A_LATER_AYA} (البلد): بدل.", LUBAD, None),
        (BALAD, "هو قسم. (وأقسم): مضارع.", LUBAD, ("90:1", "أقسم")),
        (BALAD, "قوله تعالى: (وأقسم): مضارع.", LUBAD, None),
        ("مدادا لكلمات ربي لنفد البحر", "(مددا): تمييز.", "ولو جئنا بمثله", ("18:109", "مددا")),
    ],
    ids=[
        "a space left out",
        "a nūn written out",
        "an open tāʾ",
        "a word left out",
        "after a citation of a later āya",
        "a mention that opens no note",
        "in two of the āyāt passed",
        "the author's and inside the brackets",
        "an and that is given as the āya's",
        "the very letters first",
    ],
)
def test_where_a_quotation_stands(title, note, later, found):
    assert placed(title, note, later) == found


def on_quraysh(note):
    quraysh = f"### | سورة قريش\n# قوله تعالى: (الذي أطعمهم من جوع): الذي صفة لرب.\n# و {note}\n"
    return qa(ON_AYAT.replace("### | سورة الماعون", f"{quraysh}### | سورة الماعون"))


@needs_mushaf
@pytest.mark.parametrize(
    ("note", "words", "is_kept"),
    [
        ("(جوع): مجرور بالحرف.", "مجرور بالحرف", True),
        ("(من): متعلقة بالفعل.", "متعلقة بالفعل", False),
        ("(من): في الموضعين متعلقة بالفعل.", "متعلقة بالفعل", True),
        ("(جوع): مجرور بالحرف، والثاني: أنه بدل.", "أنه بدل", False),
        ("(جوع): في جره أوجه: أحدها: هو بدل، والثاني: هو صفة، وفي عامله أوجه: أحدها: هو الفعل.", "هو الفعل", False),
        ("(جوع): مجرور بالحرف (وآمنهم): معطوف.", "بالحرف (وآمنهم)", False),
        ("(جوع): مجرور بالحرف. وقيل: هو تمييز، والتقدير: جوعا.", "هو تمييز", True),
        ("(جوع): مجرور بالحرف. وقيل: ليس حالا، والتقدير: جوعا.", "ليس حالا", False),
        ("(وآمنهم): أي هو وآمنهم.", "هو وآمنهم", False),
        ("(أطعمهم من جوع وآمنهم): حالان من الرب.", "حالان من", True),
        ("(جوع): حالان من الرب.", "حالان من", False),
        ("(جوع): جوابه محذوف دل عليه الأمر.", "جوابه محذوف", True),
        ("(من جوع): من بمعنى الذي.", "بمعنى الذي", True),
        ("(جوع): في جره وجهان: أحدهما: هو بدل أو صفة.", "بدل أو صفة", False),
        ("(جوع): مجرور ب«أطعمهم» (خوف): مجرور أيضا.", "» (خوف)", False),
        ("(جوع): مجرور بالحرف، واحتج بقول الشاعر.", "بقول الشاعر", False),
    ],
    ids=[
        "sound",
        "a word that the āya has twice",
        "both of its places",
        "a second view with no first",
        "a second list left open",
        "the next note",
        "another view",
        "a denial of a view that is not shown",
        "only a pronoun is added",
        "two circumstances, both quoted",
        "two circumstances, one quoted",
        "an answer that is left unsaid",
        "a parsing in plain words",
        "one of two ways",
        "the next note after a quotation",
        "a poet with no verse",
    ],
)
def test_a_note_on_an_aya_stands_alone_and_keeps_to_its_words(note, words, is_kept):
    assert (("aya", "106:4") in about(on_quraysh(note), words)) == is_kept


@needs_mushaf
def test_a_note_on_a_words_letters_is_no_parsing():
    found = on_quraysh("(جوع): بتخفيف الواو مصدر في موضع جر.")
    assert [record["meta"]["fact_kind"] for record in found if "بتخفيف" in turns(record)[1]] == ["morphology"]


@needs_mushaf
@pytest.mark.parametrize(("rest", "is_a_parsing"), [("", False), ("، وهو في موضع نصب", True)])
def test_a_letter_that_stands_for_another_is_no_parsing(rest, is_a_parsing):
    found = on_quraysh(f"(جوع): الواو بدل من الياء{rest}.")
    assert any(r["meta"]["fact_kind"] == "grammar" for r in found if "من الياء" in turns(r)[1]) == is_a_parsing


@needs_mushaf
def test_a_parsing_whose_cut_falls_is_given_with_all_its_views():
    note = "(جوع): مجرور بالحرف، وفي نصبه وجهان: أحدهما: هو حال. والوجه الثاني: أن يكون مفعولا له."
    assert [turns(record)[1] for record in on_quraysh(note) if turns(record)[1].startswith("(جوع)")] == [note]


@needs_mushaf
@pytest.mark.parametrize(
    ("note", "rule", "is_given"),
    [
        ("(جوع): قيل: هو بدل، وأما «جوع» فمجرور.", "words_then_views", True),
        ("(جوع): قيل: هو بدل، وأما «خوف» فمجرور.", "words_then_views", False),
        ("(أطعمهم): ظاهر. وقيل: هو صفة للبيت.", "another_parsing", True),
        ("(جوع): ظاهر، و«أطعمهم»: ظاهر. وقيل: هو صفة للبيت.", "another_parsing", False),
    ],
    ids=["its own word again", "a turn to other words", "a view of one word", "a view of either of two"],
)
def test_views_are_of_the_words_that_are_asked_about(note, rule, is_given):
    assert any(record["meta"]["rule"] == rule for record in on_quraysh(note)) == is_given
