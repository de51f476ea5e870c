"""Lines that set out what the next prose explains: a proverb, a root, two words, or an āya."""

import re
from collections.abc import Collection, Iterator
from itertools import pairwise
from typing import NamedTuple

from baligh.arabic.letters import WORD, cue
from baligh.arabic.words import has_root, without_article
from baligh.sources.book import Book, Line, Span

PROVERB, ROOT, PAIR, AYA = "proverb", "root", "pair", "aya"
# يضرب لمن (it is said of one who), يضرب في (it is said about).
_IS_SAID_OF = cue(r"يضرب (?:هذا |مثلا |المثل )?(?:لمن|لل|في|عند|لما|لكل) ?")
# Where the note starts, in an edition that runs it on: that is; it is said; he said it; its origin; it is also read.
_NOTE_OPENS = cue(
    r"[.،:]? (?:أي|و?[يت]ضرب(?:ه|ان)?|(?:أول من )?قال(?:ه|ته|ها)|و?أصله|و?يروى|وروي|معناه|يعن(?:ي|ون)|يراد|يريد)\b"
)
_NAMES_ITS_HERO = cue(r"ا\w+ من \w+(?: \w+){0,2}?(?= ه[وي] )")  # "more X than Y", and then "he is"
# Words that notes are made of: he said, one says, it is, because, the plural of, was, what is meant, he recited,
# the pronoun, like, a vowel or a case. Or it ends on a preposition, and "that is" was the proverb's own "which".
_OF_A_NOTE = cue(
    r" [وف]?(?:قال|يقال|قيل|ه[وي]|هما|لأنه?ا?|جمع|كانت?|المراد|تفسيره|العامة|أنشد|الضمير|نحو|تصغير|قوله"
    r"|الخطاب|انتصاب?ه?|يمد|ب(?:ال)?(?:فتح|كسر|ضم|نصب|رفع))\b| (?:من|في|على|إلى|عن)$|^ا\w+ من .* من "
)
MORE_THAN = cue(r"أ\w{2,3} من ")  # "more generous than"
_NUMBER = re.compile(r"\d{2,4} ?-? ?")
_ROOT = re.compile(r"[(\[]? ?([ء-ي]{2,4}|[ء-ي](?: [ء-ي]){1,3}) ?[)\]]?:?")
# The difference between X and Y; and the note itself, if it is run on with "that".
_PAIR = cue(r"و?(?:الفرق )?بين ((?:[^ .]+ ){1,4}?و ?[^ .]+(?: [^ .]+){0,5}?)(?:[:.]?$|(?=:? أن ))")
_GOD_SAID = cue(r"(?:قال|قوله) (?:الله )?(?:تعالى|عز وجل):? ?[({«﴿](.+?)[)}»﴾]?\.?$")
_ONLY_AN_AYA = cue(r"قال (?:الله )?(?:تعالى|عز وجل):? ?[({«﴿]([^(){}«»﴿﴾]+)[)}»﴾]?\.?$")
_OPENS_SURA = cue(r"[^ء-ي]*(?:(?:ومن|تفسير|إعراب|غريب) )?(?:ال)?سورة ")
_QUOTES_GOD = cue(r"و?قوله (?:تعالى|عز وجل)")
_FEWEST, _SHORT_LINE, _OPENING = 3, 110, 200  # titles of one sort that make a book's habit; characters
_NEIGHBOURS = 12  # proverbs


class Title(NamedTuple):
    sort: str
    line: int
    span: Span  # the proverb, the root or the words themselves
    end: int  # where the title ends, and any note on its line may start


def _proverb(book: Book, at: int, line: Line) -> Title | None:
    text, number = book.plain, _NUMBER.match(book.plain, line.start)
    if not (line.numbered or number):
        return None
    start, reach = number.end() if number else line.start, min(line.end, line.start + _SHORT_LINE)
    run_on = None if line.heading else _NOTE_OPENS.search(text, start, reach)
    hero = None if line.heading else _NAMES_ITS_HERO.match(text, start, reach)
    end = min(hero.end() if hero else line.end, run_on.start() if run_on else line.end)
    words = text[start:end].rstrip(" .،:")
    is_one_saying = 1 < len(words.split()) <= (18 if end == line.end else 9) and not re.search(
        r"\d|\. |[()\[\]«»]", words
    )
    return Title(PROVERB, at, Span(start, start + len(words)), end) if is_one_saying else None


def _is_a_saying_alone(book: Book, title: Title) -> bool:
    """A note that is run on shows itself by its length, its words, or by taking up a word of the proverb."""
    saying = book.plain[slice(*title.span)]
    words = [without_article(word.removeprefix("و")) for word in saying.replace("ة", "ه").split()]
    long_words = [word for word in words if len(word) > 2]
    return len(words) <= 7 and len({*long_words}) == len(long_words) and not _OF_A_NOTE.search(saying)


def _with_their_first_words(book: Book, found: list[Title]) -> list[Title]:
    """Some editions leave out the words that a proverb shares with the one above. It then breaks the alphabet."""
    sayings = [book.plain[slice(*title.span)] for title in found]
    ditto = sum(bool(MORE_THAN.match(above)) and below.startswith("من ") for above, below in pairwise(sayings))
    if ditto < max(_FEWEST, len(found) / 100):
        return found
    letters = [{saying[0], without_article(saying.split()[0])[0]} for saying in sayings]

    def is_in_order(at: int) -> bool:
        sides = letters[max(at - _NEIGHBOURS, 0) : at], letters[at + 1 : at + 1 + _NEIGHBOURS]
        return any(sum(not letters[at].isdisjoint(other) for other in side) > 0.7 * len(side) for side in sides)

    return [title for at, title in enumerate(found) if is_in_order(at)]


def _proverbs(book: Book, prose: list[tuple[int, Line]]) -> list[Title]:
    found = [title for pair in prose if (title := _proverb(book, *pair))]
    runs_notes_on = sum(title.end < book.lines[title.line].end for title in found) > len(found) / 4
    found = _with_their_first_words(book, found)
    return [title for title in found if not runs_notes_on or _is_a_saying_alone(book, title)]


def _is_taken_up(book: Book, at: int, root: str) -> bool:
    """Plain text marks no headings, but a root's article soon has a word of it."""
    start = book.lines[at].end
    return has_root(" ".join(WORD.findall(book.plain, start, start + _OPENING)), root)


def _pairs(book: Book) -> Iterator[Title]:
    for at, pair in book.openings(_PAIR).items():
        if book.lines[at].heading or "الفرق" in pair[0][:6]:
            yield Title(PAIR, at, Span(*pair.span(1)), pair.end())


def _roots(book: Book) -> Iterator[Title]:
    for at, line in enumerate(book.lines):
        root = _ROOT.fullmatch(book.plain, line.start, line.end) if line.end - line.start < 12 else None
        if root and (line.heading or root[0][0] in "([" or _is_taken_up(book, at, root[1])):
            yield Title(ROOT, at, Span(*root.span(1)), line.end)


def _ayat(book: Book) -> Iterator[Title]:
    for at, said in book.openings(_GOD_SAID).items():
        line = book.lines[at]
        if aya := said if line.heading else _ONLY_AN_AYA.match(book.plain, line.start, line.end):
            yield Title(AYA, at, Span(*aya.span(1)), line.end)


def follows_the_quran(book: Book) -> bool:
    """By its form alone. Whether it really goes through the muṣḥaf is seen when the two are aligned."""
    text = book.plain
    suras = sum(end - start < 60 and bool(_OPENS_SURA.match(text, start)) for start, end, _, _ in book.lines)
    quoting = len(book.openings(_QUOTES_GOD))
    return suras > len(text) / 40_000 or quoting > len(book.lines) / 12


def _habitual(found: list[Title], least: float) -> Iterator[Title]:
    for sort in (PAIR, ROOT, AYA):
        if len(own := [title for title in found if title.sort == sort]) >= max(_FEWEST, least):
            yield from own


def find_titles(book: Book, verses: Collection[int]) -> dict[int, Title]:
    """By line. Only a sort that the book has the habit of counts, so a stray short heading is no root."""
    pages = len(book.plain) / 1500
    headed = [title for title in (*_pairs(book), *_roots(book), *_ayat(book)) if title.line not in verses]
    titles = list(_habitual(headed, pages / 6))
    titles = [title for title in titles if title.sort != AYA] if titles and not follows_the_quran(book) else titles
    if len(_IS_SAID_OF.findall(book.plain)) >= max(_FEWEST, pages / 2):
        titles += _proverbs(book, [(at, line) for at, line in enumerate(book.lines) if at not in verses])
    return {title.line: title for title in sorted(titles, key=lambda title: title.line)}
