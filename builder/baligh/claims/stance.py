"""Whose view a statement is, and whether the author accepts it."""

import re

from baligh.arabic.letters import cue, fold
from baligh.claims.bounds import without_connective
from baligh.claims.claim import Claim, Voice
from baligh.claims.excerpt import Excerpt
from baligh.sources.book import Book, Line, Span

# A scholar's name: أبو زيد, ابن الأعرابي, الأصمعي. بعضهم (some of them) and غيره (another) count as names.
_NAME = (
    r"(?:(?:الشيخ |القاضي )?(?:أبو|ابن) (?:عبد الله|\w+)(?: (?:بن|ابن) \w+)*(?: ال\w+ي(?=:))?|(?!الذي|التي)ال\w{3,}ي"
    r"|الخليل|سيبويه|الفراء|الأخفش|المبرد|ثعلب|يعقوب|يونس|قطرب|الليث|الزجاج|الأحمر|المفضل|عمارة"
    r"|بعضهم|غيره|آخرون|قوم(?=:)|بعض (?:الناس|العلماء|النحويين|أهل \w+))"
)
# قال الخليل (al-Khalīl said); وقيل (and it is said).
_SPEAKER = cue(rf"\b[وف]?((?:قال|حكى|ذكر|زعم|يقول) ({_NAME})\b|قال (\w+ بن \w+)(?=:)|(?<=و)قيل\b|^قيل\b)")
_NAME_AND_COLON = cue(rf"\b{_NAME}:")
# "That is worthless", "the right reading is", "the first is better".
_VERDICT = cue(
    r"\b[وف]?(?:ليس (?:هذا |ذلك |ذاك |الأمر |المعنى |هو )?(?:بشيء|بجيد|بصحيح|بالوجه|بالجيد|بالمعروف|بمعروف|بصواب|كذلك"
    r"|كذاك"
    r"|كما (?:قال|زعم|ظن|ذكر)\w*|على ما \w+)|(?:هذا|هو|ذلك|هي|هذه|قوله)(?: \w+)? (?:خطأ|غلط|باطل|فاسد|تصحيف|وهم|محال"
    r"|بعيد"
    r"|هذيان|رديء|رديئة|مردود|تعسف|ضعيف|لحن)\b|الصحيح|الصواب|الرواية (?:الصحيحة|الجيدة)|الأجود|الوجه (?:الأول|ما )"
    r"|(?:القول )?الأول (?:هو )?(?:أجود|أصح|أحسن|أشبه|أكشف|أقرب|أولى|أعرف|أشهر|الوجه|الصواب|الصحيح)|القول (?:هو )?الأول"
    r"|(?:قد )?(?:أخطأ|غلط) |لم (?:يصنع شيئا|يعرف (?:معنى|ابن)|يفهم)|لا (?:يصح|وجه له|معنى له|أحسب)"
    r"|أحسبه (?:غلطا|خطأ|تصحيفا)|هذا لا شيء|خطأ[،.] ?و?إنما)"
)
# He claimed; the common people say; if someone objects.
_DISOWNED = cue(
    r"\b[وف]?(?:زعم\w*|[يت]زعم\w*|توهم|يتوهم|يظن|العامة|(?:ف?إن|لو) (?:قيل|قلت|قال قائل)|لا يقال|لا يجوز أن"
    r"|ليس (?:يريد|المراد|المعنى)"
    r"|لم يرد|من (?:قال|جعل|ذهب|فسر\w*)|أخطأ|غلط)\b"
)
_SAID_FURTHER = cue(r"و?قال(?:وا)?: ")  # he went on to say
# It is said; some read; he held.
_REPORTED = cue(r"\b[وف]?(?:قيل|قالوا|ذهب|فسر\w*|رواه|روى|يروى|بعضهم)\b")
_POINTS_BACK = cue(r"[وف]?(?:ليس|هذا|هو|ذلك|هي|هذه|قد|أخطأ|غلط|لم|لا)\b")  # "and this", "and it is not"
# "Some claim that", then within a few words of the view, "and that is worthless".
_PLAINLY_REPORTED = cue(r"\b[وف]?(?:[يت]?زعم\w*|[يت]?توهم|قيل|قال (?:بعضهم|قوم|بعض)|العامة)\b[^.\n]*$")
_PLAINLY_REFUTED = cue(
    r"\W*[وف]?(?:ليس (?:هذا |ذلك )?(?:بشيء|بصحيح|بصواب|كذلك)|(?:هذا|هو|ذلك) (?:خطأ|غلط|باطل|فاسد|تصحيف))\b"
)
_STOP = re.compile(r"[.؟!]+[»\]]? |\n|$")
_PARAGRAPH_REACH, _SPEAKER_REACH, _NAMELESS_REACH = 1500, 100, 12  # characters


def _is_among(name: str, names: list[str]) -> bool:
    return any(fold(other) in name or name in fold(other) for other in names)


def _voice(speaker: re.Match[str]) -> Voice:
    name = 2 if speaker[2] else 3
    return Voice(Span(*speaker.span(1)), Span(*speaker.span(name)) if speaker[name] else None)


def _is_author(excerpt: Excerpt, name: str) -> bool:
    config = excerpt.book.config
    kunya = name.startswith("ابو ") and name in fold(config.author or "")
    return kunya or _is_among(name, config.known_as) or fold(config.author or "-").endswith(name)


def voice_in(excerpt: Excerpt, span: Span, is_sure: bool = False) -> Voice | None:
    """The speaker whom these words open by naming, if not the author. `is_sure`: a reader says that they name one."""
    speaker = _SPEAKER.match(excerpt.text, *span)
    if speaker is None:
        return Voice(Span(without_connective(excerpt.text, *span), span.end), None) if is_sure else None
    name = speaker[2] or speaker[3]
    return None if name and _is_author(excerpt, name) else _voice(speaker)


def transmitter_at(excerpt: Excerpt, offset: int) -> Voice | None:
    """One who passed the book on and added to it, if he speaks at `offset`."""
    names = excerpt.book.config.transmitters
    voice = voice_at(excerpt, offset + 2) if names else None
    return voice if voice and voice.name and _is_among(excerpt.text[slice(*voice.name)], names) else None


def is_plainly_rejected(excerpt: Excerpt, view: Span) -> bool:
    """Whether a view is reported, and called wrong in the very next words. Sentence cuts play no part."""
    return bool(
        _PLAINLY_REFUTED.match(excerpt.text, view.end, excerpt.span.end)
        and _PLAINLY_REPORTED.search(
            excerpt.text, max(excerpt.span.start, view.start - 120), min(view.start + 14, view.end)
        )
    )


def opens_in_transmitters_voice(book: Book, line: Line) -> bool:
    names = book.config.transmitters
    speaker = names and _SPEAKER.match(book.plain, line.start + book.plain.startswith("[", line.start), line.end)
    return bool(speaker and (name := speaker[2] or speaker[3]) and _is_among(name, names))


def quotes_a_transmitter(excerpt: Excerpt, span: Span) -> bool:
    names = excerpt.book.config.transmitters
    speakers = (found[2] or found[3] for found in _SPEAKER.finditer(excerpt.text, *span)) if names else ()
    return any(name and _is_among(name, names) for name in speakers)


def _sentence_start(text: str, offset: int) -> int:
    reach = max(offset - _PARAGRAPH_REACH, 0)
    return max(text.rfind(". ", reach, offset) + 2, text.rfind("\n", reach, offset) + 1, reach)


def _sentence_end(text: str, offset: int) -> int:
    stop = _STOP.search(text, offset, offset + _PARAGRAPH_REACH)
    return stop.end() if stop else len(text)


def voice_at(excerpt: Excerpt, offset: int) -> Voice | None:
    """Who speaks at `offset`, if not the author.

    A scholar's words end with the sentence. A transmitter's run on to the end of the paragraph or of its brackets.
    """
    text, names, reach = (
        excerpt.text,
        excerpt.book.config.transmitters,
        max(excerpt.span.start, offset - _PARAGRAPH_REACH),
    )
    start = sentence = _sentence_start(text, offset)
    bracket = text.rfind("[", reach, offset)
    is_bracketed = bracket > text.rfind("]", reach, offset)
    if is_bracketed or names:
        start = min(max(text.rfind("\n", reach, offset) + 1, reach), bracket if is_bracketed else offset)
    speakers = [found for found in _SPEAKER.finditer(text, start, offset + 30) if found.start() < offset]
    if not speakers:
        return None
    speaker = speakers[-1]
    name = speaker[2] or speaker[3] or ""
    has_ended = not is_bracketed and text.rfind("]", speaker.end(), offset) > 0
    names_a_poet = not excerpt.layout.profile.is_punctuated and text.startswith(
        "،", speaker.end()
    )  # and a verse follows
    if has_ended or names_a_poet or (name and _is_author(excerpt, name)):
        return None
    goes_on = (name and _is_among(name, names)) or (is_bracketed and speaker.start() > bracket)
    return _voice(speaker) if goes_on or speaker.start() >= sentence else None


def may_be_anothers(excerpt: Excerpt, claim: Claim) -> bool:
    """Whether a scholar's words may have ended: he was named far back, or another since, or for an earlier gloss.

    A transmitter's run on.
    """
    text, voice, start = excerpt.text, claim.voice, claim.statement.start
    if not voice or (voice.name and _is_among(text[slice(*voice.name)], excerpt.book.config.transmitters)):
        return False
    is_the_next_gloss = claim.meaning and "، و" in text[start - 3 : start + 1]
    reach = _SPEAKER_REACH if voice.name and not is_the_next_gloss else _NAMELESS_REACH
    return start - voice.cue.end >= reach or bool(_NAME_AND_COLON.search(text, voice.cue.end + 1, start))


def _is_disowned(text: str, start: int, end: int) -> bool:
    """By the words that lead up to it, or by the sentence that "he went on" continues."""
    earlier = _sentence_start(text, start - 2) if _SAID_FURTHER.match(text, start) else start
    return bool(_DISOWNED.search(text, earlier, max(start, end)))


def is_rejected(excerpt: Excerpt, claim: Claim) -> bool:
    """Whether the author sets this view out only to reject it, or to prefer another."""
    if claim.aspect in ("objection", "correctness", "story", "difference"):  # these set out what is said, and by whom
        return False
    text, core, voice = excerpt.text, claim.definition or claim.statement, claim.voice
    start = _sentence_start(text, core.start)
    lead_end = claim.term.start if claim.definition and claim.term else core.start + 14
    if _is_disowned(text, min(start, voice.cue.start) if voice else start, lead_end):
        return True
    if claim.kind == "variant":  # the answer is that a reading exists, with the author's verdict on it
        return False
    end = _sentence_end(text, core.end - 1)
    if voice or _REPORTED.search(text, start, core.start):
        later = (end, _sentence_end(text, end))
        verdicts = (_VERDICT.search(text, at, at + 40) for at in later if "\n" not in text[core.end : at])
        return bool(_VERDICT.search(text, core.end if claim.definition else core.start, end) or any(verdicts))
    at = end if end - core.end < 4 else core.end + 1 + text.startswith("،", core.end)
    return bool(_VERDICT.match(text, at) and (at != end or _POINTS_BACK.match(text, at)))
