"""Rules on a poem's text and on its description."""

import re
from collections.abc import Sequence

from baligh.arabic.letters import MARKS, WORD, cue, plain
from baligh.arabic.prosody.meters import METERS
from baligh.arabic.verse import SEPARATOR

TATWEEL = "ـ"
OPENING = "القصيدة تتحدث عن"
_INNER_TATWEEL = re.compile(f"(?<=[^ـ])ـ++(?![{MARKS}]*$)")
_METER = "|".join(meter.removeprefix("ال") for meter in METERS)
# Several meters' names are everyday words (الطويل, long), so they count only after "meter" or "weight".
_NAMES_FORM = cue(
    rf"(?:بحر|وزن|مجزوء|مشطور|مخلع)(?:ها)?(?: هو)? (?:ال)?(?:{_METER})\b|\b[وب]?(?:المنسرح|المجتث|المتدارك|الرجز"
    rf"|الهزج)\b"
    r"|قافي[ةت]|القوافي|حرف الروي|رويها|تفعيل|(?:\d+|ثلاثة|أربعة|خمسة|ستة|سبعة|ثمانية|تسعة|عشرة?|عشر[وي]ن) (?:أبيات"
    r"|بيتا|أشطر|شطرا)"
    r"|(?:من|في) بيتين|بيت واحد|قصيدة (?:قصيرة|طويلة)|عدد (?:ال)?أبيات"
)
_ORDERS = cue(r"(?:^|[.،؛:] )[وف]?(?:اكتب|انظم|ألف قصيدة|أنشئ|استخدم|استعمل|اجعل|التزم|احرص|يجب|عليك أن|قم ب)")
_VERSE_BY_VERSE = cue(r"البيت (?:الأول|الثاني|الثالث|الرابع)")
_COPIED_RUN = 5  # words
_FEWEST_WORDS, _MOST_WORDS = 8, 130


def trim_tatweel(hemistich: str) -> str:
    """At the edge of a hemistich, tatweel marks a word that the two halves share. Elsewhere it only stretches."""
    text = " ".join(hemistich.split())
    return " ".join(re.sub("ـ+", TATWEEL, _INNER_TATWEEL.sub("", text)).split()) if TATWEEL in text else text


def as_lines(hemistichs: Sequence[str]) -> str:
    return "\n".join(SEPARATOR.join(hemistichs[at : at + 2]) for at in range(0, len(hemistichs), 2))


def _copies(words: list[str], hemistichs: Sequence[str]) -> bool:
    said = f" {' '.join(words)} "
    poem = plain("\n".join(hemistichs).replace(TATWEEL, ""))
    runs = set(zip(*(words[at:] for at in range(_COPIED_RUN)), strict=False))
    verse = WORD.findall(poem)
    if not runs.isdisjoint(zip(*(verse[at:] for at in range(_COPIED_RUN)), strict=False)):
        return True
    short = (half for half in poem.split("\n") if 2 <= half.count(" ") < _COPIED_RUN)
    return any(f" {half} " in said for half in short)


def description_objection(description: str, hemistichs: Sequence[str]) -> str | None:
    text = plain(description)
    words = WORD.findall(text)
    if not text.startswith(OPENING):
        return "wrong_opening"
    if "\n" in text or not _FEWEST_WORDS <= len(words) <= _MOST_WORDS:
        return "not_one_short_paragraph"
    if re.search("[A-Za-z<>{}]", text):
        return "not_arabic"
    if _NAMES_FORM.search(text):
        return "names_the_form"
    if _ORDERS.search(text):
        return "gives_orders"
    if len(_VERSE_BY_VERSE.findall(text)) > 1:
        return "verse_by_verse"
    return "copies_a_verse" if _copies(words, hemistichs) else None
