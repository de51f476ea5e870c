"""Checks, needing no judge, that a rewrite says what its passage says."""

import re
from itertools import pairwise

from rapidfuzz import fuzz

from baligh.arabic.dialects import MSA, in_standard_letters, is_in_variety
from baligh.arabic.letters import WORD, cue, plain, skeleton, wordset
from baligh.arabic.verse import SEPARATOR
from baligh.arabic.words import is_function_word

MAX_SIMILARITY = 90
_SHORTEST, _LONGEST = 0.55, 2.5  # of the passage's length
_LONGEST_MENTION = 6  # words

_NEGATORS = wordset("لا لم لن ليس ليست ليسوا لست لسنا مش مو مب مهب ماشي ماكو مفيش مافيش مافي ماكاينش")
# These negate only sometimes: ما is also "what", and غير "other".
_MAYBE_NEGATORS = wordset(
    "ما غير بغير دون بدون بلا عدم ألا لئلا كيلا لولا قلما أبدا والو مستحيل يمتنع محدش ماحدا محد إلا لما مهو ماهو ماهي "
    "ماهوب ماب موب ماني ماله مالي مالها مالهم ماعاد ماحد ماكان مافيه مابي مابه بلاش كلا هيهات فقط وحده سوى أبى يأبى "
    "أبت امتنع عجز يعجز نفى ينفي رفض يرفض قل"
)
_ANY_NEGATOR = _NEGATORS | _MAYBE_NEGATORS
_LESS_AND = {particle + word: word for word in _ANY_NEGATOR for particle in "وف"}
# "Must", "especially", "still", "soon": negative in form only.
_IDIOMS = wordset("بد سيما شك يزال تزال يزالون يزل تزل أزل يزالوا يلبث محالة جرم يخلو ينفك غير بأس يكاد تكاد يكد")
# Joined to its verb, مايعرف (he does not know); or wrapped round it, مقالش (he did not say).
_SPOKEN_NEGATION = re.compile(r" [وف]?(?:(?:ما[يتنب]|لا[يت]|مي)\w{2,}|م\w{2,}ش)(?= )")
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
    r"\b[وف]?[بل]?(?:ال)?(?=[اثتجرخسعم\d])(?:"  # the first letters, which saves trying each
    + "|".join(f"(?P<n{n}>{words})" for n, words in _NUMBERS.items())
    + r"|(\d+))\b"
)
# Also "the letter alif", "beast", "lady", "company", "his friends", "water".
_ALSO_A_WORD = cue(r"[وف]?[بل]?(?:(?:ال)?(?:ألف|ربعة|مي[ةه]|ميت|تل[ثت])|ال(?:سبع|ست|عشرة?|خمس)|سبعا?(?! \w+ات)|ست)\b")
_COMPOUND_NUMBER = cue(r"(?:[ثت]لا?[ثت]|ربع|خمس|ست|سبع|[ثت]ما?ن|تسع|حد|[ثت]ن)(?:ما?ئة|مي[ةه]|[تط]?(?:اع?|ع)شر?)\b")
_KIN = wordset("بن ابن بنو أبو أبا")  # not أبي or بني, which are also "he refused", "I want" and "it was built"
_NAMES_NOBODY = cue(r"(?:ال)?(?:عم|خال|أخ|أخت|أب|ناس|حلال|سبيل|آدم|أصل)[وي]?(?:[هيكوة]|ي[ةه]|ها|هم|نا)?|\w{3,}ا")
_AS_SPOKEN = str.maketrans("ثذقظ", "تدكض", "اوي")  # a dialect spells a name as it says it, and drops its case
_WELL_KNOWN = wordset("""
الأصمعي سيبويه الخليل الفراء الأخفش المبرد ثعلب الكسائي يونس قطرب المازني الرياشي الجاحظ الأعشى النابغة زهير لبيد
عنترة طرفة جرير الفرزدق الأخطل الحطيئة الخنساء حسان رؤبة العجاج الشماخ الكميت المتنبي البحتري حاتم المهلب
معاوية عثمان مروان خالد زياد النعمان كسرى زيد عمرو قريش تميم هذيل طيء تغلب ربيعة مضر كندة عبس ذبيان ثقيف مازن فزارة
كنانة خزاعة مكة البصرة الكوفة بغداد الحجاز تهامة اليمن الشام العراق مصر اليمامة الطائف دمشق خراسان
""")
_KNOWN_AS = {particle + name: name for particle in ("و", "ف", "ب", "ل", "") for name in _WELL_KNOWN}
_ANY_KIN = _KIN | {f"و{word}" for word in _KIN}
_PARTICLES = re.compile("^[وف]?(?:لل|[بك]?ال|[بل])?(?=...)")
_QUOTATION = re.compile(r'«([^»]+)»|\{([^}]+)\}|﴿([^﴾]+)﴾|"([^"]+)"')
_FOREIGN = re.compile(r"[^\W\d\u0600-\u06ff]")


def similarity(rewrite: str, target: str) -> float:
    return round(fuzz.ratio(skeleton(rewrite), skeleton(target)), 2)


def _negations(words: list[str], is_spoken: bool = False) -> tuple[int, int]:
    """How many negations there are, at least and at most."""
    spoken = {word[1:] for word in _SPOKEN_NEGATION.findall(f" {' '.join(words)} ")}
    stripped = [*map(_LESS_AND.get, words, words)]
    sure = maybe = 0
    for whole, word, after in zip(words, stripped, [*stripped[1:], ""], strict=True):
        if word not in _ANY_NEGATOR:
            maybe += word in spoken
        elif (word in _NEGATORS and after in _IDIOMS) or (is_spoken and whole == "ولا"):  # in speech, also "or"
            maybe += 1
        elif word in _NEGATORS or (word == "ما" and after.endswith("ش")):
            sure += 1
        else:
            maybe += 1
    restricted = min(sure, stripped.count("الا"))  # "nothing but" is fairly rewritten as "only"
    return sure - restricted, sure + maybe


def _changes_negation(old: list[str], new: list[str], variety: str) -> bool:
    """One side denies and the other cannot. Counts may differ, since "neither… nor" can be said with one word."""
    (old_least, old_most), (new_least, new_most) = _negations(old), _negations(new, variety != MSA)
    return bool((old_least and not new_most) or (new_least and not old_most))


def _numbers(text: str) -> tuple[set[int], set[int]]:
    """The numbers that a text surely has, and those that it may have."""
    found = {
        one.start(): int(one.lastgroup[1:] if one.lastgroup else one[one.lastindex or 0])
        for one in _NUMBER.finditer(text)
    }
    return {number for at, number in found.items() if not _ALSO_A_WORD.match(text, at)}, set(found.values())


def _changes_number(old: str, new: str) -> bool:
    """A dual is fairly rewritten with the word "two", and "three hundred" as one word or two."""
    (old_sure, old_any), (new_sure, new_any) = _numbers(old), _numbers(new)
    changed = (old_sure - new_any | new_sure - old_any) - {2}
    return bool(changed) and not _COMPOUND_NUMBER.search(f"{old} {new}")


def _names(words: list[str]) -> set[str]:
    """Well-known names, and those on either side of "son of". "Son of his uncle" names nobody."""
    names = {_KNOWN_AS[word] for word in _KNOWN_AS.keys() & words}
    for at, (word, after) in enumerate(pairwise(words)) if not _ANY_KIN.isdisjoint(words) else ():
        if word in _ANY_KIN and not (is_function_word(after) or _NAMES_NOBODY.fullmatch(after)):
            names.add(after)
            if word == "بن" and at:
                names.add(_PARTICLES.sub("", words[at - 1]))
    return names


def _lacks_a_name(words: list[str], other: str) -> bool:
    names = [skeleton(name.removeprefix("ال")).translate(_AS_SPOKEN) for name in _names(words)]
    return bool(names) and not all(map(skeleton(other).translate(_AS_SPOKEN).__contains__, names))


def _alters_a_quotation(passage: str, rewrite: str) -> bool:
    """Scripture, verse and words under discussion stay as they are. A long quotation is speech, and is rewritten."""
    found = _QUOTATION.finditer(passage)
    quoted = [one[0] for one in found if one[0][0] in "{﴿" or len(one[0].split()) <= _LONGEST_MENTION]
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
    if _changes_negation(old_words, new_words, variety):
        return "rewrite_negation"
    if _changes_number(old, new):
        return "rewrite_number"
    if _lacks_a_name(old_words, new) or _lacks_a_name(new_words, old):
        return "rewrite_name"
    unquoted = "\n".join(line for line in _QUOTATION.sub(" ", rewrite).split("\n") if SEPARATOR not in line)
    return None if is_in_variety(unquoted, variety) else "rewrite_wrong_variety"
