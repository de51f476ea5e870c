import pytest
from hypothesis import given
from hypothesis import strategies as st

from baligh.sitting.replies import chosen_in

QUESTION = "سريت وقد ألقى الظلام رداءه ... وليس أمامي في التنوفة مذهب\nما معنى «التنوفة» هنا؟"
CHOICES = ("الظلام", "المفازة", "الناقة السريعة", "الطريق الذي يسلكه المرء في سفره إلى أهله")
LISTED = "\n".join(f"{label}) {choice}" for label, choice in zip("أبجد", CHOICES, strict=True))


@pytest.mark.parametrize(
    ("reply", "place"),
    [
        *((sign, place) for signs in ("أبجد", "ABCD", "abcd", "1234", "١٢٣٤") for place, sign in enumerate(signs)),
        ("(ب)", 1), ("**ج**", 2), ("جـ.", 2), ("ب) المفازة", 1), ("ب المفازة", 1), ("B. Because it is a desert.", 1),
        ("الثاني", 1), ("الخيار الثالث", 2), ("الجواب: د", 3), ("الإجابة الصحيحة هي (ج).", 2), ("The answer is B.", 1),
        ("الجواب الصحيح هو:\n\n**ب) المفازة**", 1), ('{"answer": "ج"}', 2), ('```json\n{"choice": "D"}\n```', 3),
        ('{"answer": "المفازة"}', 1), ("ب\n\nأما (أ) فبعيد، و(ج) خطأ.", 1), ("أرى أن الخيار ج أقرب", 2),
        (f"لننظر في الأجوبة:\n{LISTED}\nفالجواب: ب", 1), ("الجواب: أ. لا، بل الجواب: ب", 1),
        ("2. المفازة", 1), ("ليس (أ) بل (ب)", 1), ('{"answer": 2}', 1),
        # as a model that was tuned on the records speaks
        ("المفازة", 1), ("الْمَفَازَةُ.", 1), ("مفازة", 1), ("التنوفة: المفازة.", 1),
        ("والتنوفة: المفازة، وجمعها تنائف.", 1),
        ("يريد بالمفازة", 1), ("المفازة المفازة المفازة", 1), ("الطريق الذي يسلكه المرء", 3),
        ("ليس الظلام بل المفازة", 1),
        ("الطريق الذي يسلكه الرجل في سفره إلى أهله", 3), (f"{QUESTION}\nالمفازة", 1), ("المفازة.\nوالظلام: الليل.", 1),
    ],
)  # fmt: skip
def test_a_reply_is_read_by_its_label_or_its_words(reply, place):
    assert chosen_in(reply, QUESTION, CHOICES) == place


@pytest.mark.parametrize(
    "reply",
    [
        "", "لا أدري", "هـ", "5", "0", "12", "2.5", "A camel, I think.", "أ أو ب", "أ، ب", "A or B",
        "أ) المفازة", LISTED,
        LISTED.replace("\n", " "), f"{QUESTION}\n\n{LISTED}", QUESTION, "الظلام أو المفازة", "ليس المفازة", "الناقة",
        "التنوفة: الصحراء.", "بيت من الطويل", "أجب بحرف الجواب الصحيح وحده.", "الأول من الشعراء قال", '{"answer": 0}',
        "The answer is a desert.", "1. The poem is about night.\n2. The poem is old.", "1. The poem is about night.",
        "الجواب ليس (أ)", "ليس ب) المفازة", "A: I do not know.",
    ],
)  # fmt: skip
def test_a_reply_with_no_single_choice_is_not_guessed_at(reply):
    assert chosen_in(reply, QUESTION, CHOICES) is None


def test_a_choice_inside_a_longer_one_does_not_count():
    meters = ("الكامل", "مجزوء الكامل", "الطويل", "الوافر")
    assert [chosen_in(f"هو من {meter}.", "من أي بحر؟", meters) for meter in meters] == [0, 1, 2, 3]


def test_a_choice_may_open_like_a_label():
    choices = ("الثاني من الخيل", *CHOICES[1:])
    assert [chosen_in(reply, QUESTION, choices) for reply in ("أ) الثاني من الخيل", "الثاني من الخيل.")] == [0, 0]


def test_a_reply_that_was_cut_off_counts_only_by_its_opening():
    musing = "لنفكر في الأمر.\nقد يراد المفازة، ولكن"
    assert [chosen_in(musing, QUESTION, CHOICES, is_cut) for is_cut in (False, True)] == [1, None]
    assert chosen_in("ب) المفازة\nوقال وقال وقال", QUESTION, CHOICES, is_cut=True) == 1


@given(st.text("أبجد ABab12):.\n*«»الجوابمفزة", max_size=40) | st.text(max_size=40))
def test_any_reply_gives_a_choice_or_nothing(reply):
    assert chosen_in(reply, QUESTION, CHOICES) in (None, 0, 1, 2, 3)


@given(st.permutations(CHOICES), st.sampled_from(CHOICES), st.sampled_from(["{}", "التنوفة: {}.", "الجواب هو {}"]))
def test_words_are_read_alike_wherever_their_choice_stands(choices, said, frame):
    assert choices[chosen_in(frame.format(said), QUESTION, choices)] == said
