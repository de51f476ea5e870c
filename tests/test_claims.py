"""Each kind of error that a verbatim answer can still make."""

import re
from dataclasses import replace

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from baligh.arabic.letters import cuts_word
from baligh.claims.aspects import ASPECTS
from baligh.claims.bounds import unclosed
from baligh.claims.question import question_objection
from baligh.structure.entries import find_entries
from helpers import HEADER, SAMPLE_TEXT, book_from, mine_book, turns, worked_with

VERSE = "سريت وجنح الليل داج وصاحبي ... حسام صقيل من سيوف بني ذهل"
NEXT = "فلما بدا وجه الصباح أنختها ... إلى علم بين الحزونة والسهل"
CITED = "منازل أقفرت إلا أثافي ... تعاورها الرياح مع السحاب"
MEANING = "يقول: سرت في ظلمة الليل وليس معي صاحب إلا سيف مصقول من سيوفهم."


def answers(records, task=None):
    return [turns(record)[1] for record in records if task in (None, record["task"])]


def glosses(records, task="gloss"):
    return [(r["meta"]["term"], r["meta"]["definition"]) for r in records if r["task"] == task]


@pytest.mark.parametrize(
    ("sentence", "gloss"),
    [
        ("الحسام: السيف القاطع.", ("الحسام", "السيف القاطع")),
        ("والصقيل المجلو.", ("الصقيل", "المجلو")),
        ("أراد بالحسام سيف أبيه.", ("الحسام", "سيف أبيه")),
        ("يقال: دجا الليل، إذا أظلم.", ("دجا الليل", "إذا أظلم")),
        ("والحسام من الحسم، وهو القطع.", ("الحسم", "القطع")),
        ("الجنح: ولد الظلمة وأولها.", ("الجنح", "ولد الظلمة وأولها")),
        ("«داج»: مظلم و«حسام صقيل» سيفه.", ("داج", "مظلم")),
        ("الصقل: أن يجلى السيف.", ("الصقل", "أن يجلى السيف")),
    ],
)
def test_gloss_formulas(sentence, gloss):
    assert glosses(worked_with(VERSE, f"{sentence} {MEANING}")[1])[:1] == [gloss]


def test_what_the_poet_meant_by_a_word_is_asked_with_its_verse():
    assert glosses(worked_with(VERSE, f"قوله داج أي مظلم. {MEANING}")[1], "gloss_context") == [("داج", "مظلم")]


@pytest.mark.parametrize(
    ("sentence", "kind"),
    [
        ("وارتفع حسام على أنه خبر صاحبي.", "grammar"),
        ("ويروى: حسام جراز.", "variant"),
        ("وصقيل فعيل من الصقل.", "morphology"),
        ("شبه سيفه بالصاحب لأنه لا يفارقه.", "rhetoric"),
        ("وكانت العرب تسري بالليل إذا خافت العيون والطلب في النهار.", "background"),
        (f"ومثله قول الآخر:\n# {CITED}", "parallel"),
    ],
)
def test_other_formulas(sentence, kind):
    found = worked_with(VERSE, f"{MEANING} {sentence}")[1]
    assert sorted(r["meta"]["fact_kind"] for r in found if r["task"] == "qa") == sorted(["meaning", kind])


@pytest.mark.parametrize(
    "report",
    [
        "وزعم بعض الناس أن الرواية جنح بالفتح، والجنح: الطائر الصغير. والرواية الصحيحة هي الضم.",
        "وقال بعضهم: الجنح: الطائر الصغير، وليس بشيء.",
        "وقيل: الجنح: الطائر الصغير. والصحيح ما قدمناه.",
        "وزعم قوم أنه يصف الصيد. قال: والجنح: الطائر الصغير.",
        "والجنح: الطائر الصغير. وهذا خطأ.",
        "وقال بعضهم: الجنح: الطائر الصغير، وأحسبه غلطا.",
    ],
)
def test_a_rejected_view_is_never_the_answer(report):
    accepted = worked_with(VERSE, f"{MEANING} والجنح: الطائر الصغير.")[1]
    assert ("الجنح", "الطائر الصغير") in glosses(accepted)
    found = worked_with(VERSE, f"{MEANING} {report}")[1]
    assert not any("الطائر" in turns(r)[-1] for r in found if r["task"] != "sharh")


def test_a_quoted_view_keeps_its_speaker_in_the_answer():
    found = [r for r in worked_with(VERSE, f"{MEANING} وقال أبو زيد: الحسام: السيف القاطع.")[1] if r["meta"]["term"]]
    assert {r["meta"]["said_by"] for r in found} == {"أبو زيد"}
    assert all(answer.startswith("قال أبو زيد: ") for answer in answers(found))


def test_a_transmitters_words_are_not_the_authors():
    paragraphs = [f"{MEANING} قال أبو العباس: الصقيل: المجلو.", "قال أبو الحسن: هذا مشهور. والحسام: السيف القاطع."]
    found = worked_with(VERSE, *paragraphs, known_as=["أبو العباس"], transmitters=["أبو الحسن"])[1]
    assert {r["meta"]["term"]: r["meta"]["said_by"] for r in found if r["task"] == "gloss"} == {
        "الصقيل": None,
        "الحسام": "أبو الحسن",
    }
    assert answers(found, "sharh") == [paragraphs[0]]


@pytest.mark.parametrize("aside", ["والذهل في اللغة: شجر البشام.", "والذهل: شجر البشام."])
def test_an_aside_or_a_name_never_gets_the_verse_as_context(aside):
    found = worked_with(VERSE, f"{MEANING} {aside}")[1]
    about = [r for r in found if r["task"] != "sharh" and "البشام" in turns(r)[-1]]
    assert about and all(r["meta"]["context_span"] is None and "سريت" not in turns(r)[0] for r in about)


def test_the_verses_sense_is_asked_with_its_words_and_no_question_is_a_riddle():
    found = worked_with(
        VERSE,
        MEANING,
        NEXT,
        "العلم ههنا: الجبل. والعلم: الراية. والعلم: رسم الثوب.",
        "يقول: لما أصبحت أنخت ناقتي عند مكان مرتفع بين الوعر والسهل.",
    )[1]
    asked = {turns(r)[1]: turns(r)[0] for r in found if r["task"] == "gloss"}
    assert "إلى علم بين" in asked["الجبل"] and not any("الجبل" in question for question in asked.values())
    assert answers(found, "gloss_context") == ["الجبل"]


def test_a_verse_that_states_the_meaning_is_no_context():
    found = worked_with(VERSE, f"{MEANING} والصقيل: الحسام.", min_confidence=0.1)[1]
    assert glosses(found) and not glosses(found, "gloss_context")


@pytest.mark.parametrize(
    "speech", ["فقال الأمير: اضربوا عنقه.", "والتقدير: سريت ليلا.", "والعرب تقول: الليل أخفى، والنهار: فاضح."]
)
def test_a_colon_after_speech_is_no_definition(speech):
    """After "they say:" two words are a gloss as often as not, so no guard decides, and the scorer must doubt it."""
    assert glosses(worked_with(VERSE, f"{MEANING} {speech}", min_confidence=0.5)[1]) == []


def test_an_answer_keeps_its_cited_verse_and_never_ends_on_an_empty_announcement():
    cited = "ترى الحسام إذا ما سل من خلل ... كأنه البرق في الظلماء يلتهب"
    found = worked_with(
        VERSE,
        f"{MEANING} والحسام: السيف القاطع، قال الشاعر:",
        cited,
        "والصقيل: المجلو، ثم قال:",
        NEXT,
        "يقول: لما بدا الصباح أنختها إلى جبل بين الحزونة والسهل.",
    )[1]
    assert f"الحسام: السيف القاطع، قال الشاعر:\n{cited}" in answers(found, "qa")
    assert "الصقيل: المجلو." in answers(found, "qa")
    assert not any(answer.rstrip(".").endswith((":", "قال")) for answer in answers(found))


def test_a_paraphrase_stops_before_the_next_topic():
    found = worked_with(VERSE, f"{MEANING} والصقيل: المجلو.")[1]
    assert [turns(r)[1] for r in found if r["meta"]["fact_kind"] == "meaning"] == [MEANING]


def test_a_definition_that_holds_anothers_is_not_asked_in_reverse():
    text = "الحسام: السيف القاطع. والصقيل: السيف القاطع المجلو. والجنح: طائفة من ساعات الظلام."
    assert answers(worked_with(VERSE, f"{text} {MEANING}")[1], "gloss_reverse") == ["الجنح"]


def test_a_citation_followed_at_once_by_the_next_base_verse():
    worked, _ = worked_with(
        VERSE,
        f"{MEANING} ومثله قول الآخر:",
        CITED,
        NEXT,
        "يقول: لما بدا الصباح أنختها.",
        "ألا ترى أنه قال:",
        VERSE,
        "فدل على السرى.",
    )
    assert [verse.role for _, verse in sorted(worked.layout.verses.items())][-4:] == ["base", "cited", "base", "cited"]


def test_verse_with_no_separator_is_recognised_and_scanned():
    worked, _ = worked_with(
        VERSE.replace(" ... ", " "), f"{MEANING} قال:", "تعاورها الرياح مع السحاب", "وهذا كثير في كلامهم، وقد مضى."
    )
    whole, lone = [verse for _, verse in sorted(worked.layout.verses.items())][-2:]
    assert (whole.role, whole.meter, whole.rhyme, lone.role, lone.meter) == ("base", "الطويل", "ل", "cited", "الوافر")


@pytest.mark.parametrize(
    ("question", "reason"),
    [
        ("ما معنى الحسام هنا؟", None),
        ("ما معنى الحسام هنا", "question_has_no_mark"),
        ("ما معنى الكلمة في النص السابق؟", "question_not_specific"),
        ("هل الحسام هو السيف القاطع؟", "question_gives_answer"),
    ],
)
def test_the_question_guard(question, reason):
    assert question_objection(question, "السيف القاطع", "الحسام") == reason


@pytest.mark.parametrize(
    ("question", "answer", "given"),
    [
        ("علام انتصب «شر»؟", "انتصب شر على الذم.", "شر"),
        ("علام انتصب «شر»؟", "وانتصب شر بكان.", "شر"),
        ("ما جواب «إذا» في هذا النص؟", "جواب إذا رأيتنا.", VERSE),
        ("لماذا خص النكباء وهي تهب في الشتاء؟", "خص النكباء لأنها تهب في الشتاء فيقل الزاد.", "النكباء"),
        ("وليلا؟", "انتصب ليلا على الظرف.", VERSE),
    ],
)
def test_a_question_may_repeat_its_answers_subject(question, answer, given):
    assert question_objection(question, answer, given) is None


def test_a_full_commentary_has_the_meaning_and_another_heading_and_no_parallel():
    def commentary(*paragraphs):
        return answers(worked_with(VERSE, *paragraphs)[1], "sharh_kamil")

    assert commentary("الحسام: السيف القاطع. وارتفع حسام على أنه خبر صاحبي.") == []
    assert commentary(f"{MEANING} ومثله قول الآخر:", CITED) == []
    assert commentary(f"{MEANING} والصقيل: المجلو. والحسام: السيف القاطع. ومثله قول الآخر:", CITED) == [
        f"المفردات:\nالصقيل: المجلو.\nالحسام: السيف القاطع.\n\nالمعنى:\n{MEANING}"
    ]


def test_a_fact_has_one_id_in_every_task_which_repairs_leave_alone():
    def ids(sentence):
        found = worked_with(VERSE, f"{sentence} {MEANING}")[1]
        return {r["task"]: r["meta"]["claims"] for r in reversed(found) if "الصيقل" in " ".join(turns(r)[1::2])}

    sound = ids("الحسام: السيف الذي لا يفله الصيقل في الصلاة.")
    name = sound["gloss"][0]
    assert len(sound) == 6 and all(claims[0] == name for claims in sound.values()) and len(sound["hiwar"]) == 2
    assert ids("الحسام: السيف الذى لايفله الصيقل فى الصلوة.")["gloss"] == [name]
    assert ids("الحسام: السيف الذي لا يجلوه الصيقل في الصلاة.")["gloss"] != [name]


def test_an_inverted_question_is_short_and_names_its_subject():
    assert (
        question_objection("ما الذي يقال في معنى الحسام؟", "الحسام السيف القاطع", is_inverted=True)
        == "question_too_long"
    )
    assert question_objection("ما معنى الكلام؟", MEANING, is_inverted=True) == "question_not_specific"


PIECES = [
    "الحسام",
    "والصقيل",
    ": ",
    "، ",
    ". ",
    " أي ",
    "وقوله ",
    "يقول: ",
    "السيف القاطع",
    '"',
    "(",
    ")",
    " ",
    "ويروى",
    " وهو ",
    "قال أبو زيد: ",
]
PIECES += [
    "وانتصب ",
    "داج",
    " على الحال",
    "يقال: ",
    " إذا ",
    f":\n# {CITED}\n# ",
    f"\n# {NEXT}\n# ",
    "[",
    "]",
    "أراد ب",
]


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
@example("أراد ب وهو . : ")
def test_whatever_the_prose_an_answer_is_whole_words_with_closed_marks(prose):
    worked, found = worked_with(VERSE, f"{MEANING} {prose}")
    for record in found:
        assert not any(cuts_word(worked.repaired.book.text, *span) for span in record["meta"]["spans"])
        assert not any(map(unclosed, turns(record)[1::2]))


@pytest.mark.parametrize(
    "sentence",
    [
        "قوله سريت أي في الليل.",
        "يريد بني ذهل بن شيبان.",
        "قال: فكنا إذا نزلنا أوقدنا النار.",
        "الحسام هو المفعول الثاني.",
        "حسام: اسم كان.",
        "الصقيل: في معنى مفعول.",
        "الجنح: من الليل.",
        "الحسام: بالرفع.",
        "الصقيل: مثله.",
        "الصقيل: يقرأ بالصاد والسين.",
        "الصقيل: قد ذكر في الباب الأول.",
        "الصقيل: جمع صقيل.",
        "قوله وجنح الليل أي تحت جنح الليل.",
        "الحسام: كيف يقاتل من لا سيف له.",
        "الصقيل: نعت محذوف موصوفه.",
        "يقال: سر بنا لأنك تدرك القوم غدا، أي لعلك.",
    ],
)
def test_what_completes_or_parses_a_word_is_not_its_definition(sentence):
    assert glosses(worked_with(VERSE, f"{sentence} {MEANING}")[1]) == []


@pytest.mark.parametrize(
    ("note", "reason"),
    [
        ("الحسام: السيف القاطع، وقد مضى ذكره.", "leans_on_unseen_text"),
        ("وقال غيره: الحسام: السيف القاطع.", "leans_on_unseen_text"),
        ("وقوله حسام خبر على ما ذكرنا في أول الباب من حكم المبتدأ والخبر جميعا.", "leans_on_unseen_text"),
        ("وقوله صقيل صفة له.", "leans_on_unseen_text"),
        ("وقوله داج: الألف فيه منقلبة عن واو في الحال.", "not_a_parsing"),
        (f"{MEANING[:-1]} ثم أكد هذا المعنى", "leans_on_unseen_text"),
        ("والجنح والجنح: الطائفة من الليل.", "needs_vowels"),
        ("والحسام أيضا: طرف السيف.", "needs_context"),
        ("والمصقلة: خرزة يجلى بها.", "term_not_in_verse"),
        ("وارتفع حسام من ثلاثة أوجه: أحدها أنه خبر، والثاني أنه بدل.", "cut_short"),
        (f"ومثله قول ذي الرمة:\n# {CITED}", "not_a_name"),
        ("والحسام: السيف القاطع وهذا", "cut_short"),
    ],
)
def test_a_guard_names_its_reason(note, reason):
    worked, _ = worked_with(VERSE, note, min_confidence=0.05, poet="المتنبي")
    start = worked.repaired.book.lines[worked.layout.entries[-1].first_line].start
    assert reason in {refusal.reason for refusal in worked.refusals if refusal.span.start >= start}


def test_a_sentence_is_not_cut_between_a_verb_and_its_subject():
    found = answers(worked_with(VERSE, "ويروى: حسام جراز، ويكون المعنى: ومعي سيف قاطع.")[1], "qa")
    assert [answer for answer in found if "يروى" in answer] == ["يروى: حسام جراز، ويكون المعنى: ومعي سيف قاطع."]


def test_a_note_on_one_word_ends_where_the_next_word_is_taken_up():
    found = answers(worked_with(VERSE, "الحسام: السيف القاطع، وسيوف بني ذهل: أجود ما يطبع.")[1], "qa")
    assert "الحسام: السيف القاطع." in found


def test_a_note_on_another_verses_word_is_not_given_to_a_verse_with_its_root():
    later = "وعدت وسيفي كالغدير مصقول ... أشق به الظلماء في الحزن والسهل"
    found = worked_with(VERSE, f"{MEANING} وارتفع «مصقول» على أنه خبر ثان.", later, "يقول: رجعت بسيفي.")[1]
    assert not any(r["meta"]["fact_kind"] == "grammar" and VERSE in turns(r)[0] for r in found)


def test_the_name_of_his_horse_is_asked_only_with_its_verse():
    found = worked_with(VERSE, f"{MEANING} واللاحق: اسم فرسه.")[1]
    assert glosses(found) == []


def test_a_name_that_runs_on_to_another_poets_verse_is_refused():
    book = book_from(f"{SAMPLE_TEXT}### || وقال جرير\n# {VERSE}\n# {MEANING}\n", poet="المتنبي", min_confidence=0.05)
    assert "another_poet" in {refusal.reason for refusal in mine_book(book).refusals}


@pytest.mark.parametrize(
    "between", ["الصقيل: المجلو، الأصمعي: ", "الصقيل: المجلو، و", "الغمد وعاء يصان فيه السيف " * 4]
)
def test_a_scholar_is_not_given_words_that_may_be_anothers(between):
    def speakers(between):
        found = worked_with(VERSE, f"{MEANING} قال الخليل: {between}الحسام: السيف القاطع.")[1]
        return {r["meta"]["said_by"] for r in found if r["meta"]["definition"] == "السيف القاطع"}

    assert speakers("") == {"الخليل"} and speakers(between) == set()


@pytest.mark.parametrize(
    ("sound", "faulty"),
    [
        ("الضيغم: الأسد الشديد.", "الضيغم: الحيوان المعروف."),
        ("الرواحل: اللواتي يرحلن.", "الرواحل: اللواتي."),
        ("ويقال: ليلة داجية، إذا كانت مظلمة.", "ويقال: ليلة داجية، إذا كانت كذلك."),
        ("ويقال: ما في الدار ديار، أي ليس فيها أحد.", "ويقال: ما في الدار ديار، أي أحد."),
        ("ويقال: ما عليه خيط، إذا كان عاريا.", "ويقال: ما عليه خيط، أي ثوب."),
        ("الغريد: المطرب في صوته.", "الغريد: في صوته."),
        ("المباري: إما معارض وإما مسابق.", "المباري: إما معارض."),
        ("الذقن: مجتمع اللحيين.", "الذقن: ذقن الإنسان."),
        ("ويقال: أدجى يدجي، إذا أظلم.", "ويقال: أدجى يدجي لغة، إذا أظلم."),
    ],
)
def test_a_gloss_that_only_points_or_has_lost_its_denial_is_refused(sound, faulty):
    kept, refused = (
        glosses(worked_with(VERSE, f"{MEANING} {note}", min_confidence=0.05)[1]) for note in (sound, faulty)
    )
    assert kept[0][1] in sound and kept[0][0] not in [term.removesuffix(" لغة") for term, _ in refused]


def test_a_verse_that_is_cited_for_one_sense_is_no_context_for_the_next():
    def contexts(lead):
        text = f"{HEADER}# {lead}، قال الشاعر:\n# {NEXT}\n# والعلم: الراية.\n"
        return answers(mine_book(book_from(text, genre="miscellany", min_confidence=0.05)).records, "gloss_context")

    assert "الراية" in contexts("والحزونة: غلظ الأرض") and "الراية" not in contexts("والعلم: الجبل")


@pytest.mark.parametrize(
    ("first_note", "is_kept"), [("الحسام: السيف القاطع.", False), ("المعنى: يصف سراه بالليل.", True)]
)
def test_the_sense_of_a_whole_piece_is_not_given_to_its_last_verse(first_note, is_kept):
    gist = "المعنى: يصف أنه أناخ ناقته عند علم لما بدا الصباح."
    found = worked_with(VERSE, first_note, NEXT, gist, min_confidence=0.05)[1]
    assert any(gist in turns(record)[1] and VERSE not in turns(record)[0] for record in found) == is_kept


def test_a_gloss_does_not_take_in_the_next_one_across_a_line():
    found = worked_with(VERSE, f"{MEANING} الصقيل: المجلو، وقيل: الحسام:", "القاطع.", min_confidence=0.05)[1]
    assert not [answer for answer in answers(found, "qa") if answer.startswith("الصقيل") and "القاطع" in answer]


def test_no_question_needs_two_verses_in_the_nominative():
    """Their name is given in the oblique case alone: هذين البيتين."""
    asked = [question for aspect in ASPECTS.values() for question in aspect.questions("verse")]
    assert asked and not [one for one in asked if re.search(r"(?:لمن|هل|ما|يروى|يقال|ينسب|جاء) \{(?:this|the)\}", one)]


@pytest.mark.parametrize(
    ("words", "answer"), [("لزهير", ["لزهير."]), ("للحطيئة", ["للحطيئة."]), ("لنفسه", []), ("لرجل", [])]
)
def test_a_poet_who_is_named_with_of_is_asked_for_with_whose(words, answer):
    found = worked_with(VERSE, f"{MEANING}\n# وأنشد الأصمعي {words}:\n# {CITED}", min_confidence=0.05)[1]
    named = [record for record in found if record["meta"]["rule"] == "recited_as_his"]
    assert answers(named) == answer and all("لمن" in turns(record)[0] for record in named)


def test_a_note_that_announces_its_views_is_answered_with_all_of_them():
    note = "وقوله حسام فيه ثلاثة أوجه: أحدها: أنه خبر صاحبي. والثاني: أنه بدل منه. والثالث: أنه خبر مبتدأ محذوف."
    found = [answer for answer in answers(worked_with(VERSE, f"{note} {MEANING}")[1], "qa") if "أوجه" in answer]
    assert found == [note[1:]]


def test_a_verse_that_is_quoted_again_after_his_words_opens_no_entry():
    notes = "يقول: هذه منازل أقفرت تعاورها الرياح والسحاب إلا الأثافي."

    def entries(lead):
        worked = worked_with(VERSE, MEANING, lead, CITED, notes)[0]
        verses, last = worked.layout.verses, max(worked.layout.verses)
        as_a_new_poem = verses | {last: replace(verses[last], role="base", poem=last)}
        return len(find_entries(worked.repaired.book, worked.layout.profile, as_a_new_poem, set()))

    assert entries("وقوله:") == entries("وله في الديار:") - 1
