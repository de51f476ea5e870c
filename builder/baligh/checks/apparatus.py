"""What an edition adds to a book, and so what no turn may hold. Written apart from the readers that remove it."""

import re

from baligh.arabic.letters import cue, plain
from baligh.arabic.prosody.meters import METERS

_METER = "|".join(meter.removeprefix("ال") for meter in METERS)
_MARKUP = {
    "a mARkdown tag": r"#|~[~!]|%|\$|@[A-Za-z]|\b(?:ms[A-Z]?|Milestone|NoteV|Y[BDAY])\d|\b(?:AUTO|CHECK)\b",
    "HTML": r"</?[A-Za-z][^<>]*>|&\w{2,8};",
    "a page mark": r"Page(?:Beg|End)?V|\[ ?ص ?:? ?\d+ ?\]|\( ?\d+ ?/ ?\d+ ?\)",
    "a footnote mark": r"[¬¹²³⁰⁴-⁹]|[«(\[] ?\^?\d{1,3} ?[»)\]]",
    "a meter tag": rf"[(\[] ?(?:من )?(?:(?:ال)?(?:بحر|مجزوء|مشطور|منهوك|مخلع) )*ال(?:{_METER}) ?[)\]]",
}
_PATTERNS = {name: cue(pattern) for name, pattern in _MARKUP.items()}
_MAY_BE_MARKUP = re.compile(r"[#~%$@&¬¹²³⁰⁴-⁹(\[A-Za-z\d]")
_BRACKETS = ("()", "[]", "{}", "«»")
_CLOSES_FIRST = re.compile(r"[)\]}»].*[(\[{«]", re.DOTALL)
# Sūrat Ṣād is cited as a page is, [ص: 21], but straight after its āya.
_SAD_AFTER_AYA = re.compile(r"(?<=[}﴾»)]) ?\[ ?ص ?: ?(?:[1-7]?\d|8[0-8]) ?\]")

_EDITORS_TITLE = cue(r"\W*(?:مقدمة|كلمة|تقديم|تصدير) (?:المحقق|التحقيق|الناشر|المصحح|الطبعة)\b[^\n]{0,40}(?:\n|\Z)")
# No classical author knows a Gregorian year of print, an orientalist, or a printing house.
_MODERN = cue(r"\b(?:1[89]|20)\d\d ?م\b|\bالمستشرق(?:ون|ين)?\b|\bالطبعة (?:الأولى|الثانية|الثالثة)|\bدار الكتب المصرية")
_MAY_BE_MODERN = re.compile(r"[\d\u064b-\u0652]")


def _is_mirrored(turn: str, opening: str, closing: str) -> bool:
    """Whether a bracket closes that was never opened, and a later one opens and is never closed."""
    if closing not in turn:
        return False
    depth, has_stray = 0, False
    for sign in re.findall(f"[\\{opening}\\{closing}]", turn):
        has_stray |= sign == closing and not depth
        depth = depth + 1 if sign == opening else max(depth - 1, 0)
    return has_stray and depth > 0


def markup_in(turn: str) -> str | None:
    """The first sort of markup that a turn holds."""
    if _MAY_BE_MARKUP.search(turn):
        text = _SAD_AFTER_AYA.sub("", plain(turn))
        if found := next((name for name, pattern in _PATTERNS.items() if pattern.search(text)), None):
            return found
    is_mirrored = _CLOSES_FIRST.search(turn) and any(_is_mirrored(turn, pair[0], pair[1]) for pair in _BRACKETS)
    return "mirrored brackets" if is_mirrored else None


def opens_as_editors(section: str) -> bool:
    return bool(_EDITORS_TITLE.match(plain(section[:200])))


def is_modern(answer: str) -> bool:
    may_be = "مستشرق" in answer or "الطبعة" in answer or "المصرية" in answer or _MAY_BE_MODERN.search(answer)
    return bool(may_be and _MODERN.search(plain(answer)))
