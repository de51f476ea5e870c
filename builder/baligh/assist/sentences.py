"""An entry's prose, cut into the sentences that a model sees numbered."""

from collections.abc import Iterator
from typing import NamedTuple

from baligh.arabic.letters import cue
from baligh.claims.excerpt import Excerpt
from baligh.sources.book import Span
from baligh.structure.lines import announces
from baligh.structure.verse import BASE

_NEW_TOPIC = "وقوله|وأما قوله|فأما قوله|ويروى|ومعنى البيت|والمعنى|المعنى:|ف?يقول:|وانتصب|وارتفع|وجواب|والضمير في|وشبه"
# A point of grammar that follows a comma: وتتر في موضع الصفة (and tuturru stands as an adjective).
_NEW_POINT = (
    r"وموضع |و(?:الباء|اللام|الفاء|الواو|الكاف) (?:في|من) "
    r"|و(?!ه[وي] )«?\w+(?: \w+)?»? (?:في موضع ال|انتصب|ارتفع|صفة ل|ظرف ل|بدل من|مفعول ثان)"
)
_QUOTED = r"«[^»]{0,200}»|\{[^}]{0,200}\}|\.{2,}"
_BREAK = cue(
    rf"{_QUOTED}|([.؟!]+[»\]]? |[،؛] (?={_NEW_TOPIC}|{_NEW_POINT}|ف?يقول |وقال [^ :]+(?: [^ :]+){{0,3}}:)"
    r"| (?=وقوله[: ]|وت(?:حرير|لخيص|حقيق) المعنى: )|(?<!حرير)(?<!لخيص)(?<!حقيق)(?<!حاصل)"
    r"(?<!كون)(?<!صير)(?<!أن)(?<!كان)(?<!في)(?<!هذا)(?<!على)(?<!ليس) (?=المعنى: ))"
)
# Where there is no punctuation, only a formula shows that a new statement starts.
_BEFORE_FORMULA = (
    rf"(?<!أن)(?<!أنه)(?<!كما)(?<!من)(?<!حيث)(?<!لا)(?<!كان)(?<!الذي)،? (?=(?:{_NEW_TOPIC}|يقول|وروى|ومن روى"
    r"|ومثله|وهذا (?:كقول|من قول|مثل قول|منقول)\w*|وهو (?:من|منقول من) قول|و?قال (?:ابن|أبو|ال\w+ي)|وقال (?:يمدح\w*"
    r"|يرثي\w*|يهجو\w*|يصف|أيضا|وقد|في|له|فيه|ارتجالا))(?: |(?<=:)))"
)
_BARE_BREAK = cue(rf"{_QUOTED}|([.؟!]+ |{_BEFORE_FORMULA})")
# Notes that stand without their verse are parted by their labels too: hard words, parsing, meaning.
_LABEL_BREAK = cue(rf"{_QUOTED}|([.؟!]+ |{_BEFORE_FORMULA}| (?=(?:الغريب|الإعراب|المعنى) ))")
_LONGEST_SENTENCE = 2500


class Sentence(NamedTuple):
    start: int
    end: int
    line: int


def _cuts(excerpt: Excerpt, start: int, end: int) -> Iterator[Span]:
    is_bare = not excerpt.layout.profile.is_punctuated or excerpt.text.count("،", start, end) < (end - start) // 300
    breaks = _LABEL_BREAK if excerpt.layout.profile.lacks_verses else _BARE_BREAK if is_bare else _BREAK
    for mark in breaks.finditer(excerpt.text, start, end):
        if mark[1] and mark.start() > start:
            yield Span(start, mark.start() + len(mark[1].rstrip(" ،؛")))
            start = mark.end()
    while end - start > _LONGEST_SENTENCE:  # too long to be an answer; cut only to bound the work on it
        cut = max(excerpt.text.rfind(" ", start, start + _LONGEST_SENTENCE), start + _LONGEST_SENTENCE // 2)
        yield Span(start, cut)
        start = cut + 1
    if start < end:
        yield Span(start, end)


def sentences_of(excerpt: Excerpt) -> list[Sentence]:
    entry, lines = excerpt.entry, excerpt.book.lines
    prose = [at for at in range(entry.first_line, entry.end_line) if not (lines[at].heading or at in excerpt.verses)]
    return [Sentence(*span, at) for at in prose if not entry.is_editorial for span in _cuts(excerpt, *lines[at].span)]


def with_cited_verses(excerpt: Excerpt, sentence: Sentence) -> int:
    """Where a sentence ends, with the verses that it brings in."""
    lines, verses, last = excerpt.book.lines, excerpt.layout.verses, sentence.line
    if sentence.end == lines[last].end and announces(excerpt.text, sentence.start, sentence.end):
        while (
            last + 1 in excerpt.verses and verses[last + 1].role != BASE and verses[last + 1].run == sentence.line + 1
        ):
            last += 1
    return lines[last].end if last > sentence.line else sentence.end


def verses_explained(excerpt: Excerpt, line: int) -> list[int]:
    """The base verses last set out before a line, unless a heading has come since."""
    group: list[int] = []
    for at in range(line - 1, excerpt.entry.first_line - 1, -1):
        if at in excerpt.verses and excerpt.layout.verses[at].role == BASE:
            group.insert(0, at)
        elif group or excerpt.book.lines[at].heading:
            break
    return group
