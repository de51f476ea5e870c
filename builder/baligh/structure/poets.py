"""Who composed each poem, where the book says so: his name alone. A doubtful name is left out."""

import re
from collections.abc import Mapping
from dataclasses import replace

from baligh.arabic.letters import bare, cue, fold
from baligh.sources.book import Book
from baligh.structure.profile import Profile
from baligh.structure.runs import METER_NOTE
from baligh.structure.verse import Verse

# Poets known by one name. Any other must have a patronymic, or he could be a scholar, or the hero of a story.
_POETS = (
    r"الأعشى|أعشى \w+|النابغة|زهير|لبيد|عنترة|طرفة|جرير|الفرزدق|الأخطل|الحطيئة|الخنساء|حسان|رؤبة|العجاج|الشماخ|الكميت"
    r"|الطرماح|الراعي|القطامي|كثير|جميل|نصيب|الأحوص|علقمة|أوس|المتلمس|مهلهل|الشنفرى|تأبط شرا|بشار|البحتري|المتنبي|دعبل"
    r"|حاتم|الأفوه|المرقش|البعيث|العرجي|المرار|المخبل|متمم|ليلى الأخيلية|(?:امرؤ|امرئ|امرىء) القيس|ذ[وي] (?:الرمة"
    r"|الإصبع)"
    r"|(?:أبو|أبي) (?:ذؤيب|النجم|نواس|تمام|العتاهية|خراش|كبير|زبيد|دواد|دؤاد|حية|وجزة|الأسود|الشيص|دهبل|صخر|الطمحان"
    r"|الطيب)"
    r"|ابن (?:أحمر|مقبل|ميادة|هرمة|الرومي|المعتز|الدمينة|الرقاع|مفرغ|الزبعرى|قيس الرقيات|أبي ربيعة|أبي عيينة)"
)
_SCHOLARS = (
    "العباس|الحسن|عبيدة|عبيد|زيد|علي|بكر|عمرو|عمر|حاتم|الأعرابي|السكيت|دريد|جني|الأنباري|نصر|محمد|سعيد|عبد|الفتح|عثمان"
)
_FULL_NAME = (
    rf"(?:عبد )?\w+(?: (?:بن|ابن|بنت) (?:أبي |عبد )?\w+)+|(?:أبو|أبي|ابن) (?!(?:{_SCHOLARS}|أبي)\b)\w+"
    r"|الهذلي|\w+ ال\w{3,}ي(?=:)"
)
# وقال عنترة: (and ʿAntara said); كقول أبي نواس يمدح الرشيد: (as Abū Nuwās says in praise of al-Rashīd).
# فقال (so he said) is left out, since people in stories recite other people's verses.
_INTRODUCTION = cue(
    rf"\b(?:و?قالت? |ك?(?=قول ))((?:قول )?(?!(?:رجل|بعض|آخر|الآخر|الشاعر|الراجز|له|لي|في|أبو ال\w+ي"
    rf"|أيضا)\b)(?:{_FULL_NAME}|{_POETS})(?: ال\w+ي)?)"
    r"(?: (?:يصف|يرثي|ترثي|يمدح|يهجو|يذكر|يخاطب|وذكر|في|أيضا)\b[^.،:]{0,45})?[:.]?$"
)
QUOTES_ANOTHER = cue(r"تمثل|ينشد|أنشد|[يت]روى|قيل|يقال|زعم")
# Another, a man, one of them, his sister; and what may follow "he said" in place of a name.
_NAMELESS = (
    r"(?:(?:ال)?(?:آخر|أخرى|شاعر|راجز|أعرابي|أعرابية)|أيضا|رجل|امرأة|بعض\w*|غير\w*|جارية|فتى|غلام|شيخ|عجوز|صبي|مولى|أحد\w*"
    r"|(?:نفس|أخ|أخو|أخي|أخت|أم|أبو|أبي|ابن|ابنت|امرأت|زوج|زوجت|عم)(?:ه|ها)|أخ|أخو|أخت|في\w{0,2}|له\w?|من|على|إلى|عند|بعد|حين|لما"
    r"|و(?:قد|كان|ذكر|هو|هي|قال|كتب|مر|[يت]\w{3,})\w?|هذ\w+|ارتجالا|الذي|التي|أو|بن|الله|عز|جل|سبحانه|النبي|رسول"
    r"|ل(?!بيد|يلى|يلي|قيط)\w+"
    r"|[يت](?!زيد|حيى|عقوب|وسف|ونس|أبط|وبة|ميم|ماضر)\w+)\b"
)
# One link of a name: Ḥātim, Abū Ṣakhr, ʿAbd Yaghūth, Taʾabbaṭa Sharran.
_LINK = r"(?:(?:أبو|أبي|أم|ابن|ابنة|بنت|عبد|عبيد(?= الله)|ذو|ذي|امرؤ|امرئ|تأبط|معدي?(?= ي?كرب)) (?!بن ))*[ء-ي]{2,}"
_NAME = rf"(?!{_NAMELESS}){_LINK}(?: (?:بن|ابن|بنت|ابنة) {_LINK}| (?!الذي|التي)ال[ء-ي]+)*"
_WHOLE_NAME = cue(_NAME)
_SAID = cue(rf"\W*[وف]?(?:قالت?:?(?: في ذلك| آخر،? و?هو)?|أجابت?ها?) ({_NAME})")
_SAME_POET = cue(r"\W*(?:[وف]?قالت?|وله|ولها) أيضا\b(?!\W* و?(?:يقال|قيل|[يت]روى))")  # and he also said
# A heading that is the name: الحارث بن همام; معلقة زهير (Zuhayr's ode).
_TITLED = cue(rf"\W*(?:(?:معلقة|قصيدة|شعر|ديوان) )?((?={_FULL_NAME}|(?:{_POETS})\b|ال\w+ ال\w{{3,}}ي$){_NAME})\W*$")
_DIWAN = cue(rf"\bديوان ((?:{_POETS})(?: المتنبي)?|{_FULL_NAME})(?: ل\w+.*)?$")
_NO_POET = cue(rf"{_NAMELESS}|.* بن (?:السكيت|الأعرابي|جني|الأنباري)")
_NUMBER_OR_CHAPTER = cue(r"[\W\d]*$|\W*باب ")
_NOMINATIVE = {"ابي": "أبو", "ذي": "ذو", "امرئ": "امرؤ", "امريء": "امرؤ"}
_LINES_BACK = 4


def introduction(text: str, start: int, end: int) -> re.Match[str] | None:
    """The poet's name, as group 1, in a line of plain text that ends by introducing his verse."""
    found = _INTRODUCTION.search(text, max(start, end - 100), end)
    return None if found and QUOTES_ANOTHER.search(text, max(start, found.start() - 25), end) else found


def _alone(name: str) -> str:
    """In the form that a name has by itself: أبي نواس, "of Abū Nuwās", is أبو نواس."""
    first, *rest = name.removeprefix("قول ").split()
    is_ubayy = not rest or rest[0] in ("بن", "ابن")
    return " ".join([first if is_ubayy else _NOMINATIVE.get(fold(first), first), *rest])


def is_a_name_alone(name: str) -> bool:
    """Whether plain text is a name and no more, in the form that it has by itself."""
    return bool(_WHOLE_NAME.fullmatch(name)) and _alone(name) == name


def is_of_a_name(words: str) -> bool:
    """Whether plain text is "of" and a name, and no more: لزهير, للحطيئة."""
    return words[0] == "ل" and bool(_WHOLE_NAME.fullmatch("ا" * words.startswith("لل") + words[1:]))


def _named(book: Book, found: re.Match[str] | None) -> str | None:
    return _alone(book.bare[slice(*found.span(1))]) if found else None


def _introduced(book: Book, first: int, verses: Mapping[int, Verse]) -> str | None:
    """From prose that runs up to the verse. It quotes scholars and stories too, so only a sure name will do."""
    before = first - 1 - (first > 1 and bool(METER_NOTE.match(book.plain, *book.lines[first - 1][:2])))
    if before < 0 or before in verses or book.lines[before].heading:
        return None
    name = _named(book, introduction(book.plain, *book.lines[before][:2]))
    return None if name and _NO_POET.match(fold(name)) else name


def _superscription(book: Book, first: int, verses: Mapping[int, Verse]) -> list[int]:
    """A poem's heading, and the next line if that is a number; with no heading, the line before its meter note."""
    lines: list[int] = []
    for line in range(first - 1, max(first - 1 - _LINES_BACK, -1), -1):
        if line in verses:
            break
        lines.insert(0, line)
        if book.lines[line].heading:
            return lines[: 2 if _NUMBER_OR_CHAPTER.match(book.plain, *book.lines[line][:2]) else 1]
    is_noted = len(lines) > 1 and METER_NOTE.match(book.plain, *book.lines[lines[-1]][:2])
    return lines[-2:-1] if is_noted else []


def _over_a_poem(book: Book, first: int, verses: Mapping[int, Verse], previous: str | None) -> str | None:
    for start, end, is_heading, _ in (book.lines[line] for line in _superscription(book, first, verses)):
        if _SAME_POET.match(book.plain, start, end):
            return previous
        if found := _SAID.match(book.plain, start, end) or (is_heading and _TITLED.match(book.plain, start, end)):
            return _named(book, found)
    return None


def _owner_of_diwan(book: Book) -> str | None:
    title = bare(book.config.title or "")
    found = _DIWAN.search(fold(title))
    return book.config.poet or (_alone(title[slice(*found.span(1))]) if found else None)


def _poets(book: Book, profile: Profile, verses: Mapping[int, Verse]) -> dict[int, str | None]:
    """By the first line of each poem."""
    poems = sorted({verse.poem for verse in verses.values() if verse.poem is not None})
    if profile.has_base_text and (owner := _owner_of_diwan(book)):
        return dict.fromkeys(poems, owner)
    poets: dict[int, str | None] = {}
    # Only a commentary sets its poems out under their poets; a miscellany's headings are often its editor's.
    poet, is_set_out = None, profile.has_base_text and (profile.marks_poems or profile.numbers_verses)
    for first in poems:
        named = _over_a_poem(book, first, verses, poet) if is_set_out else None
        poet = poets[first] = named or _introduced(book, first, verses)
    return poets


def with_poets(book: Book, profile: Profile, verses: Mapping[int, Verse]) -> dict[int, Verse]:
    poets = _poets(book, profile, verses)
    named = {
        line: replace(v, poet=poet) for line, v in verses.items() if v.poem is not None and (poet := poets[v.poem])
    }
    return {**verses, **named}
