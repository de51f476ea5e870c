"""Sections that a modern editor wrote.

Each line is evidence for the editor or for the author, and changing from one to the other has a cost that a title
lowers. The cheapest reading of the whole book stands, so a section needs evidence all along it.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import islice, pairwise

import numpy as np

from baligh.arabic.letters import cue, wordset
from baligh.sources.book import Book
from baligh.sources.document import EDITOR_HEADING
from baligh.sources.signs import Offsets, offsets_of
from baligh.sources.vocabulary import vocabulary_of
from baligh.structure.stated import stated_bounds


def _with_particles(words: str) -> frozenset[str]:
    return frozenset(particle + word for word in wordset(words) for particle in ("", "و", "ف", "ب", "ل"))


# Print, the academy and the late reference works: "doctor", "edition", "manuscript", "Brockelmann".
_MODERN = _with_particles("""
الدكتور دكتور الدكتوراه طبعة الطبعة طبعته مطبعة المطبعة المطبوعة الناشر مكتبة المكتبة مجلة مجلته المستشرق المستشرقين
المستشرقون للميلاد الميلادي الميلادية مخطوط مخطوطة المخطوط المخطوطة المخطوطات الخطية بتحقيق الباحث الباحثين الباحثون
الفهارس فهرس الهامش الهوامش ثقافة ثقافته الثقافة الثقافية شخصية شخصيته التراث دراستنا الدراسات بروكلمان الزركلي
السيوطي خلكان الداودي الزركشي الصفدي إستانبول استانبول العلمية الاجتماعية السياسية الفنية الفني الأدبية التاريخية
""")
# The words of a life or a preface, which an author may use too: "his works", "his death", "the reader".
_BIOGRAPHY = _with_particles("""
المؤلف مؤلفه مؤلفاته مصنفاته تصانيفه وفاته ولادته مولده توفي ترجمته ترجمة شيوخه تلاميذه تلامذته المؤرخون المؤرخين
المحقق القارئ القاهرة الأستاذ منهج منهجه عصره العصر نشأته النسخ النسخة ياقوت الذهبي النديم الوفيات المترجم
""")
# A philologist at work: "he means", "that is", "it is also read", "one says".
_EXPLAINING = _with_particles("يقول أي يريد يعني أراد يروى يقال قوله أنشد المعنى معناه الواحد واحدها")
_SIGNS = {word: 2 * (word in _MODERN) + (word in _BIOGRAPHY) for word in _MODERN | _BIOGRAPHY}
_DIGIT = re.compile(r"\d")
_PRINTING = cue(r"\d{4} ?م\b| (?:طبعة|الطبعة|مطبعة|المطبعة|المستشرق\w*|للميلاد) ")

# "The editor's introduction", "index of verses", "list of sources": no author writes these.
_EDITORS_TITLE = cue(
    r"\W*(?:(?:مقدمة|كلمة|تقديم|تصدير|منهج|عمل\w*)(?: في)? (?:المحقق|التحقيق|الناشر|الطبعة|المصحح|المعلق)"
    r"|وصف (?:النسخ|المخطوط)\w*|(?:مقدمة لل|ال)?(?:فهرس|فهرست|فهارس)|(?:ثبت|قائمة) (?:المصادر|المراجع)"
    r"|المصادر والمراجع|(?:جدول )?المحتويات|ملحق الديوان|ترجمة (?:المؤلف|المصنف|الشارح))\b"
)
# "Foreword", "life of", "appendix". The words also mean "fronting", "heading" and "what is joined on".
_DOUBTFUL_TITLE = cue(r"\W*(?:تصدير|تقديم|مقدمة|تمهيد|مدخل|ترجمة|التعريف|المراجع|ملحق|زيادات|ذيل)\b")
_LIFE_OF = cue(r"\W*(?:ترجمة|التعريف ب\w+|حياة|نبذة عن)\b")
_BOOK_OPENS = cue(r"\W*(?:بسم الله الرحمن|مقدمة (?:المؤلف|المصنف|الشارح))")
_AUTHOR_OPENS = cue(rf"{_BOOK_OPENS.pattern}|\W*(?:قال (?:الشيخ|الإمام|القاضي)|هذا كتاب)")
_CHAPTER = cue(r"\W*(?:ال)?(?:باب|كتاب|سورة|حرف|معلقة|قافية|جزء|مجلس)\b")
_BASMALA = "\nبسم الله الرحمن"
_COLOPHON = cue(r"\W*(?:تم|كمل|نجز|انتهى) (?:هذا )?الكتاب")

_PER_CHARACTER = 1 / 600  # prose that shows nothing is the author's
_MARKED_SECTION, _UNMARKED_SECTION = 6000, 1200  # characters for which a plain title is evidence enough
_LONGEST_LULL = 30_000
_SURE = 1e6


def _is_title(book: Book, index: int) -> bool:
    start, end, heading, _ = book.lines[index]
    return end - start < (200 if heading else 50)


def _evidence(book: Book, verses: set[int]) -> tuple[list[float], list[int]]:
    """For each line, the odds on the editor, and how often it explains."""
    words = vocabulary_of(book.bare).folded()
    starts, ends = np.array(book.line_starts), np.array(book.line_ends)

    def by_line(offsets: Offsets) -> Offsets:
        return offsets.searchsorted(ends) - offsets.searchsorted(starts)

    signs, found = np.zeros(len(starts)), words.are_among(_SIGNS)
    spelt = (words.words[number] for number in words.numbers[found])
    for index, word in set(zip(book.lines_at(words.starts[found]).tolist(), spelt, strict=True)):
        signs[index] += _SIGNS[word]  # a word counts once in a line
    digits = offsets_of(_DIGIT, book.plain)
    numbers = np.minimum(by_line(digits[np.diff(digits, prepend=-2) > 1]), 1 + by_line(words.starts) // 6)
    numbers[[index for index, line in enumerate(book.lines) if line.heading]] = 0
    explains = by_line(words.starts[words.are_among(_EXPLAINING)])
    odds = signs + 0.7 * numbers - 0.6 * explains - (ends - starts) * _PER_CHARACTER
    odds[[*verses]] = explains[[*verses]] = 0
    return odds.tolist(), explains.tolist()


def _costs(book: Book, index: int) -> tuple[float, float]:
    """What it costs for the editor to start at this line, and for the author to."""
    start, end, heading, numbered = book.lines[index]
    if _AUTHOR_OPENS.match(book.plain, start, end):
        return 5, 0
    if not _is_title(book, index):
        return (2 if _COLOPHON.match(book.plain, start, end) else 12), (4 if numbered else 12)
    if _EDITORS_TITLE.match(book.plain, start, end):
        return 0, 12
    if _DOUBTFUL_TITLE.match(book.plain, start, end) or _COLOPHON.match(book.plain, start, end):
        return 2, 8
    if _CHAPTER.match(book.plain, start, end):
        return 7, 2
    return (7, 7) if heading else (10, 10)


def _titled_sections(book: Book, verses: set[int]) -> Iterator[range]:
    """What stands under a title that can only be an editor's."""
    lines, last = book.lines, 0
    for first, (start, end, level, _) in enumerate(lines):
        if first < last and not level:
            continue
        if level == EDITOR_HEADING or (_is_title(book, first) and _EDITORS_TITLE.match(book.plain, start, end)):
            reach = len(book.plain) if level == EDITOR_HEADING else _MARKED_SECTION if level else _UNMARKED_SECTION
            last = first + 1
            while last < len(lines) and lines[last].end < start + reach:
                opens = last > first + 1 and level != EDITOR_HEADING and _costs(book, last)[1] <= 2
                if opens or 0 < lines[last].heading <= (level or EDITOR_HEADING):
                    break
                reach += lines[last].end - lines[last].start if level and last in verses else 0
                last += 1
            yield range(first, last)


def _lives(book: Book, numbered: list[int], explains: list[int]) -> Iterator[range]:
    """In a commentary on numbered verses, a poet's life that stands between two poems and explains next to nothing."""
    lines, usual, end = book.lines, sum(explains) / len(book.plain), 0
    for first, line in enumerate(lines):
        if first >= end and _is_title(book, first) and _LIFE_OF.match(book.plain, line.start, line.end):
            end = next(iter(numbered[bisect_right(numbered, first) :][:1]), len(lines))
            size = lines[end - 1].end - line.start
            if size > _UNMARKED_SECTION and sum(explains[first:end]) < usual * size / 2:
                yield range(first, end - _is_title(book, end - 1))


def _supplement(book: Book) -> range:
    """An editor's own continuation of the book opens with a basmala, and only it knows of printing."""
    earliest = book.plain.find(_BASMALA, len(book.plain) // 2)
    if earliest < 0 or not _PRINTING.search(book.plain, earliest):
        return range(0)
    signs = [sign.start() for sign in islice(_PRINTING.finditer(book.plain), 3)]
    opening = book.plain.rfind(_BASMALA, 0, signs[0]) if len(signs) > 2 else -1
    if opening < len(book.plain) / 2 or signs[0] - opening > (len(book.plain) - opening) / 2:
        return range(0)
    return range(bisect_left(book.lines, (opening,)), len(book.lines))


def _cheapest(book: Book, odds: list[float], free_ends: set[int]) -> set[int]:
    author, editor = 0.0, -3.0
    switches = []
    for index, gain in enumerate(odds):
        start, end = _costs(book, index)
        end = 0 if index in free_ends else end
        has_ended, has_started = editor - end > author, author - start > editor
        switches.append((has_ended, has_started))
        author, editor = editor - end if has_ended else author, (author - start if has_started else editor) + gain
    is_editors, found = editor > author, set()
    for index in reversed(range(len(odds))):
        if is_editors:
            found.add(index)
        is_editors ^= switches[index][is_editors]
    return found


def _lulls(book: Book, found: list[int]) -> Iterator[range]:
    """An introduction quotes at length. It goes on for as long as nothing shows that the author has begun."""
    for before, after in pairwise(found):
        lull = range(before + 1, after)
        is_short = (
            bool(lull)
            and _costs(book, lull.start)[1] > 2
            and book.lines[after].start - book.lines[before].end < _LONGEST_LULL
        )
        is_in_front = is_short and found[0] == 0 and book.lines[after].start < len(book.plain) / 5
        if is_in_front and not any(_BOOK_OPENS.match(book.plain, book.lines[at].start) for at in lull):
            yield lull


def editorial_lines(book: Book, verses: set[int], numbered: list[int]) -> set[int]:
    """`verses` are the lines of verse, and `numbered` those of a commentary that numbers its base verses."""
    odds, explains = _evidence(book, verses)
    lives = _lives(book, numbered, explains) if numbered else ()
    sections = [*_titled_sections(book, verses), *lives, _supplement(book)]
    for index in (index for section in sections for index in section):
        odds[index] = max(odds[index], 0) + 3
    first, last = stated_bounds(book)
    if first is not None and last is not None:
        tagged = {
            index for section in sections[:-1] if book.lines[section[0]].heading == EDITOR_HEADING for index in section
        }
        return {index for index in range(len(odds)) if not first <= index <= last} | tagged
    if first is not None:
        odds[: first + 1] = [*[_SURE] * first, -_SURE]
    if last is not None:
        odds[last:] = [-_SURE, *[_SURE] * (len(odds) - last - 1)]
    found = _cheapest(book, odds, {section.stop for section in sections} | {first or 0})
    return found.union(*_lulls(book, sorted(found)))
