"""Checks, needing no judge, that a rewrite says what its passage says."""

import re

from rapidfuzz import fuzz

from baligh.arabic.dialects import in_standard_letters, is_in_variety
from baligh.arabic.letters import WORD, cue, plain, skeleton, wordset
from baligh.arabic.verse import SEPARATOR
from baligh.arabic.words import is_function_word

MAX_SIMILARITY = 90
_SHORTEST, _LONGEST = 0.6, 2.3  # of the passage's length

_NEGATORS = wordset("لا لم لن ليس ليست ليسوا لست لسنا مش مو مب مهب ماشي ماكو مفيش مافيش مافي ماكاينش")
# These negate only sometimes: ما is also "what", and غير "other".
_MAYBE_NEGATORS = wordset(
    "ما غير بغير دون بدون بلا عدم ألا لئلا كيلا لولا قلما أبدا والو مستحيل يمتنع محدش ماحدا محد إلا"
)
_ANY_NEGATOR = _NEGATORS | _MAYBE_NEGATORS
_WRAPPED_NEGATION = re.compile(r"^[وف]?م\w{2,}ش$")  # مقالش (he did not say)
_NUMBERS = {
    2: "اثنان|اثنين|اثنتان|اثنتين|اتنين|تنين|ثنين|جوج",
    3: "[ثت]لا[ثت][ةه]?ا?|تل[ثت]",
    4: "اربع[ةه]?ا?|ربعة",
    5: "خمس[ةه]?ا?",
    6: "ست[ةه]?ا?",
    7: "سبع[ةه]?ا?",
    8: "[ثت]مان(?:ي[ةه]?|يا)?|تمني[ةه]",
    9: "تسع[ةه]?ا?|تسعود",
    10: "عشر[ةه]?ا?",
    20: "عشر[وي]ن",
    30: "[ثت]لا[ثت][وي]ن",
    40: "ا?ربع[وي]ن",
    50: "خمس[وي]ن",
    60: "ست[وي]ن",
    70: "سبع[وي]ن",
    80: "[ثت]مان[وي]ن",
    90: "تسع[وي]ن",
    100: "ما?ئة|(?<!ال)مي[ةه]|ميت(?= (?:سن|مر|واحد|يوم))",
    1000: "الف|الفا|الاف",
}
_NUMBER = cue(
    r"\b[وف]?[بل]?(?:ال)?(?:" + "|".join(f"(?P<n{n}>{words})" for n, words in _NUMBERS.items()) + r"|(\d+))\b"
)
_KIN = wordset("بن ابن بنو بني أبو أبي أبا بنت آل")
_WELL_KNOWN = wordset("""
الأصمعي سيبويه الخليل الفراء الأخفش المبرد ثعلب الكسائي يونس قطرب المازني الرياشي الجاحظ الأعشى النابغة زهير لبيد
عنترة طرفة جرير الفرزدق الأخطل الحطيئة الخنساء حسان رؤبة العجاج الشماخ الكميت المتنبي البحتري حاتم الحجاج المهلب
معاوية عثمان مروان خالد زياد النعمان كسرى زيد عمرو قريش تميم هذيل طيء تغلب ربيعة مضر كندة عبس ذبيان ثقيف مازن فزارة
كنانة خزاعة مكة البصرة الكوفة بغداد الحجاز تهامة اليمن الشام العراق مصر اليمامة الطائف دمشق خراسان
""")
_PARTICLES = re.compile("^[وف]?(?:لل|[بك]?ال|[بل])?(?=...)")
_QUOTATION = re.compile(r'«([^»]+)»|\{([^}]+)\}|﴿([^﴾]+)﴾|"([^"]+)"')
_FOREIGN = re.compile(r"[^\W\d\u0600-\u06ff]")


def similarity(rewrite: str, target: str) -> float:
    return round(fuzz.ratio(skeleton(rewrite), skeleton(target)), 2)


def _negations(words: list[str]) -> tuple[int, int]:
    """How many negations there are, at least and at most."""
    stripped = [word[1:] if word[0] in "وف" and word[1:] in _ANY_NEGATOR else word for word in words]
    sure = maybe = 0
    for word, after in zip(stripped, [*stripped[1:], ""], strict=True):
        is_wrapped = bool(_WRAPPED_NEGATION.match(word)) and word not in _NEGATORS
        if (word == "لا" and after in ("بد", "سيما", "شك", "يزال", "تزال")) or (word == "لم" and after == "يزل"):
            maybe += 1
        elif word in _NEGATORS or (word == "ما" and after.endswith("ش")) or (is_wrapped and len(word) > 5):
            sure += 1
        elif word in _MAYBE_NEGATORS or is_wrapped:
            maybe += 1
    return sure, sure + maybe


def _numbers(text: str) -> set[int]:
    return {
        int(found.lastgroup[1:] if found.lastgroup else found[found.lastindex or 0]) for found in _NUMBER.finditer(text)
    }


def _names(words: list[str]) -> set[str]:
    names = {name for word in words for name in _WELL_KNOWN if name == word or (name == word[1:] and word[0] in "وفبل")}
    for at, word in enumerate(words[:-1]):
        if word.removeprefix("و") in _KIN and not is_function_word(words[at + 1]):
            names.add(words[at + 1])
            if word == "بن" and at:
                names.add(_PARTICLES.sub("", words[at - 1]))
    return names


def _lacks_a_name(words: list[str], other: str) -> bool:
    letters = skeleton(other)
    return any(skeleton(name.removeprefix("ال")) not in letters for name in _names(words))


def _alters_a_quotation(passage: str, rewrite: str) -> bool:
    quoted = ["".join(parts) for parts in _QUOTATION.findall(passage)]
    quoted += [line for line in passage.split("\n") if SEPARATOR in line]
    letters = skeleton(rewrite)
    return any(skeleton(quotation) not in letters for quotation in quoted)


def rewrite_objection(passage: str, rewrite: str, variety: str) -> str | None:
    if _FOREIGN.search(rewrite):
        return "rewrite_not_arabic"
    if not _SHORTEST <= len(skeleton(rewrite)) / max(len(skeleton(passage)), 1) <= _LONGEST:
        return "rewrite_length"
    if similarity(rewrite, passage) > MAX_SIMILARITY:
        return "rewrite_too_similar"
    if _alters_a_quotation(passage, rewrite):
        return "rewrite_alters_quotation"
    old, new = plain(passage), plain(in_standard_letters(rewrite))
    old_words, new_words = WORD.findall(old), WORD.findall(new)
    (old_least, old_most), (new_least, new_most) = _negations(old_words), _negations(new_words)
    if old_least > new_most or new_least > old_most:
        return "rewrite_negation"
    if _numbers(old) - {2} != _numbers(new) - {2}:  # a dual is fairly rewritten with the word "two"
        return "rewrite_number"
    if _lacks_a_name(old_words, new) or _lacks_a_name(new_words, old):
        return "rewrite_name"
    unquoted = "\n".join(line for line in _QUOTATION.sub(" ", rewrite).split("\n") if SEPARATOR not in line)
    return None if is_in_variety(unquoted, variety) else "rewrite_wrong_variety"
