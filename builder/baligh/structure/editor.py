"""Sections that a modern editor wrote."""

from bisect import bisect_left
from itertools import pairwise

from baligh.arabic.letters import cue
from baligh.sources.book import Book
from baligh.sources.fragments import EDITOR_HEADING

_EDITORS_TITLE = cue(
    r"\W*(?:(?:مقدمة|كلمة|تقديم|تصدير|منهج|عمل\w*)(?: في)? (?:المحقق|التحقيق|الناشر|الطبعة|المصحح|المعلق)|تصدير|تقديم"
    r"|ترجمة|التعريف ب\w+|وصف (?:النسخ|المخطوط)\w*|(?:ال)?فهرس\w*|(?:ال)?فهارس|(?:ثبت|قائمة) (?:المصادر|المراجع)"
    r"|المصادر و\w+|المراجع|المحتويات|ملحق)\b"
)
# A Gregorian year, a printed edition, an orientalist.
_MODERN = cue(r"\d{3,4} ?م\b| (?:طبعة|الطبعة|مطبعة|المطبعة|المستشرق\w*|للميلاد) ")
_BASMALA = cue("بسم الله الرحمن الرحيم")


def editorial_lines(book: Book, numbered_lines: set[int] | None) -> set[int]:
    """In a book that numbers its verses, pass their lines: a section with none of them is not the commentary."""
    text, lines = book.plain, book.lines
    titles = {
        index
        for index, line in enumerate(lines)
        if line.end - line.start < (200 if line.heading else 40)
        and (line.heading or text[line.end - 1 : line.end] != ".")
        and (line.heading == EDITOR_HEADING or _EDITORS_TITLE.match(text, line.start, line.end))
    }
    basmalas = [index for index, line in enumerate(lines) if _BASMALA.match(text, line.start, line.end)]
    starts = {0, *titles, *basmalas, *(index for index, line in enumerate(lines) if line.heading)}
    if not any(line.heading for line in lines):
        chapter = cue(r"(?:باب|كتاب|مقدمة المؤلف|معلقة|قال الشيخ|وقال)\b")
        starts |= {index for index, line in enumerate(lines) if chapter.match(text, line.start, line.end)}
    signs = [sign.start() for sign in _MODERN.finditer(text)]
    found: set[int] = set()
    open_level = None
    for first, end in pairwise([*sorted(starts), len(lines)]):
        level = lines[first].heading
        if first in titles:
            open_level = level or EDITOR_HEADING
        elif open_level and level <= open_level:
            open_level = None
        is_editors = bool(open_level) if numbered_lines is None else numbered_lines.isdisjoint(range(first, end))
        if is_editors or first in titles or _is_modern(signs, lines[first].start, lines[end - 1].end):
            found.update(range(first, end))
    # An editor's own supplement opens with a basmala, and only it knows of printing.
    earlier = [index for index in basmalas if signs and lines[index].start < signs[0]]
    if earlier and lines[earlier[-1]].start > len(text) / 2 and len(signs) > 2:
        found.update(range(earlier[-1], len(lines)))
    return found


def _is_modern(signs: list[int], start: int, end: int) -> bool:
    return end - start < 5000 * (bisect_left(signs, end) - bisect_left(signs, start))
