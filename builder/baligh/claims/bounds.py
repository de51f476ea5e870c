"""Where an answer starts and ends, so that it is whole and stands alone."""

import re
from collections.abc import Collection

from baligh.arabic.letters import WORD, cue, wordset
from baligh.claims.excerpt import Excerpt
from baligh.sources.book import Span
from baligh.structure.lines import announces
from baligh.structure.verse import BASE

_CONNECTED = cue(
    r"[وف](?=ال|[«(]|(?:قول|يقول|يروى|روى|روي|معنى|إنما|انتص|انجر|ارتف|يرتفع|ينتصب|نصب|رفع|موضع|جواب|خبر|مفعول|فاعل"
    r"|أصل|اشتقاق|أراد|يريد"
    r"|يعني|يقال|يقولون|تقول|قال|قيل|مثل|نحو|شبه|كنى|استعار|خص|ذكر|كان|هذ|أشار|أما|تأويل|قد|في|تلخيص|يجوز|يحتمل|جعل"
    r"|أضاف|وصف|كرر|حذف|نكر|فائدة|تعلق|عطف|دل |نبه|يشير|من روى|بعض|هو |هي ))"
)
_POINTS_AT_NOTHING = cue(r"(?:هو|هي|هما|هم|ذلك|ذاك|كذلك|لأن\w*|لذلك|فيه|منه|به|له|بل|لكن\w*)\b")
_NEEDS_MORE = wordset(
    "من في عن إلى حتى إذا كأن ثم أو بل أي الذي التي كما لأن بن أبو قال فقال يقول يقال و قول وهذا وبهذا"
)
_PROMISES_MORE = cue(
    r"(?:أصلان|كلمتان|وجهين|وجهان|معنيين|معنيان|قولان|وجوها|أوجه|أقوال)(?: \w+ان(?: جدا)?)?(?:[:.]|،? أحد|$)"
    r"|[:،] أحدهما:? "
)
_KEEPS_PROMISE = cue(r"(?:الآخر|الثاني|الأخرى|ويجوز|وإما|أو )")
_FIRST_WAY = cue(r"\bأحدها:")  # one of them
_LAST_WAY = {"ثلاث": "الثالث", "اربع": "الرابع", "خمس": "الخامس"}
_COUNTS_ITS_WAYS = cue(r"(ثلاث|أربع|خمس)ة (?:أوجه|أقوال|أصول)|(?:أوجه|أصول) (ثلاث|أربع|خمس)ة")
# It has come before; as we have said; we shall mention it.
_REFERS_BACK = cue(
    r"(?:\b(?:وقد|كما|على ما)|\): قد) (?:تقدم|مضى|مضت|مر|سبق|تكلمنا|(?:ذكر|فسر|بين|قدم)(?:ت|نا)?(?:ه|ها)?)\b"
    r"|ما ذكرنا في|سنذكره"
)
_ENDS_ON_THAT = cue(r"(?:\. ثم \w+ (?:ذلك|هذا)|مشبه بذلك|تلك حاله?ا?)\W*$")  # then he did this; likened to that
# "Then he stressed this", "and he also said": a paragraph's last words, which bring in the next verse.
_LEADS_ON = cue(r"\b(?:ثم (?:أكد|ذكر|وصف|بين|فسر|عاد|أخبر|زاد)|(?:ثم |[وف])قال)(?: \w+){0,5}\W*$")
_GIST = cue(r"المعنى:(?<![^ \n]المعنى:)")
_CLAUSE_BREAK = re.compile(r"[.،؛؟!]| (?=(?:ثم|وقال|فقال|كما قال|ولذلك قال) )")
_NAME_AND_STOP = cue(r"(?:ولذلك|كما|،) قال (?:الشاعر|الآخر|\w+ بن \w+)\.$|كما قال:؟$")
_BRACKETS = re.compile(r"[«»()\[\]{}]")
_OPENING = re.compile(r"[«(\[{]+ ?[وف]?$")
_CLOSING = re.compile(r"[\d .؟!،]{0,6}[»)\]}]")
_STOP = re.compile(r"(?: \d+)?(?:[؟!]+|\.(?!\.))")
_OPENERS = {"»": "«", ")": "(", "]": "[", "}": "{"}


def unclosed(text: str) -> list[int]:
    """The offsets of quotation marks and brackets that have no partner."""
    if not _BRACKETS.search(text):
        return []
    waiting: list[re.Match[str]] = []
    strays = []
    for mark in _BRACKETS.finditer(text):
        if mark[0] not in _OPENERS:
            waiting.append(mark)
        elif waiting and waiting[-1][0] == _OPENERS[mark[0]]:
            waiting.pop()
        else:
            strays.append(mark.start())
    return sorted(strays + [mark.start() for mark in waiting])


def without_announcement(excerpt: Excerpt, start: int, end: int) -> int:
    """Drop a closing "as the poet said:" whose verse is not in the span."""
    text = excerpt.text
    while end > start:
        end = start + len(text[start:end].rstrip(" ،؛-\n"))
        line = text.rfind("\n", start, end) + 1
        is_cut_off = text[end - 1] == ":" or (text[end : end + 1] in ("\n", "") and text[end - 1] not in ".؟!»}]")
        is_left_hanging = _NAME_AND_STOP.search(text, max(start, line, end - 50), end) and text[end : end + 1] == "\n"
        if line in excerpt.verse_starts or not (
            is_left_hanging or (is_cut_off and announces(text, max(start, line), end))
        ):
            break
        breaks = [mark.end() for mark in _CLAUSE_BREAK.finditer(text, max(start, line, end - 120), end - 1)]
        end = breaks[-1] if breaks else line - 1 if line > start and end - line < 120 else start
    return end


def without_connective(text: str, start: int, end: int) -> int:
    """The start of an answer, less an "and" or "then" that ties it to what went before."""
    return start + (1 if _CONNECTED.match(text, start, end) else 3 if text.startswith("ثم قال", start) else 0)


def with_marks(text: str, span: Span, closes: bool = False) -> Span:
    """Words, with the quotation marks and brackets that pair with one among them. `closes` adds a final stop."""
    start, end = span
    strays = unclosed(text[start:end])
    for stray in strays:
        mark = text[span.start + stray]
        if mark in _OPENERS:
            before = _OPENING.search(text, max(start - 4, 0), start)
            start = before.start() if before and _OPENERS[mark] in before[0] else start
    for _ in strays:
        after = _CLOSING.match(text, end)
        end = (
            after.end() if after and len(unclosed(text[start : after.end()])) < len(unclosed(text[start:end])) else end
        )
    stop = _STOP.match(text, end) if closes else None
    return Span(start, stop.end() if stop else end)


def ends_in_mid_air(answer: str) -> bool:
    """Whether plain text ends on a word that plainly needs another, such as "from" or "he said"."""
    return answer[-1] not in "».}؟!" and not _NEEDS_MORE.isdisjoint(WORD.findall(answer[-12:])[-1:])


def stops_short(excerpt: Excerpt, span: Span) -> bool:
    text = excerpt.text
    return ends_in_mid_air(text[slice(*span)]) and text.rfind("\n", *span) + 1 not in excerpt.verse_starts


def points_at_nothing(excerpt: Excerpt, span: Span) -> bool:
    return bool(_POINTS_AT_NOTHING.match(excerpt.text, *span))


def refers_outside(excerpt: Excerpt, span: Span) -> bool:
    text, tail = excerpt.text, (max(span.start + 1, span.end - 60), span.end)
    is_before_a_line = (
        text[span.end : span.end + 1] in ("\n", "") and text.rfind("\n", *span) + 1 not in excerpt.verse_starts
    )
    ends_so = _ENDS_ON_THAT.search(text, *tail) or (is_before_a_line and _LEADS_ON.search(text, *tail))
    return bool(ends_so or _REFERS_BACK.search(text, *span))


def sums_up_more(excerpt: Excerpt, span: Span, verses: Collection[int]) -> bool:
    """A note that is labelled "The sense:" is on all the base verses since the last one, and those must be shown."""
    if not (label := _GIST.search(excerpt.text, *span)):
        return False
    since = max(excerpt.text.rfind(label[0], excerpt.span.start, label.start()), excerpt.span.start)
    covered = (line for line, verse in excerpt.verses.items() if since <= verse.span.start < label.start())
    return any(excerpt.layout.verses[line].role == BASE and line not in verses for line in covered)


def breaks_its_promise(excerpt: Excerpt, span: Span) -> bool:
    """Whether it says that there are several ways to take something, and leaves one out."""
    promises = (_PROMISES_MORE.search(excerpt.text, *span), *_FIRST_WAY.finditer(excerpt.text, *span))
    if any(promise and not _KEEPS_PROMISE.search(excerpt.text, promise.end(), span.end) for promise in promises):
        return True
    counted = _COUNTS_ITS_WAYS.search(excerpt.text, *span)
    return bool(counted and excerpt.text.find(_LAST_WAY[counted[1] or counted[2]], counted.end(), span.end) < 0)
