"""The printed page round an answer, in pieces that are marked as answer, subject or neither."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from baligh.records import Record, TextSpan
from baligh.release.book_files import BookFiles

_MARGIN = 1200  # characters shown on either side, where a page is longer or unknown
_QUOTED = re.compile(r"«([^»]{8,})»")


def subject_span(record: Record, files: BookFiles) -> TextSpan | None:
    """Its verse or proverb; or else a hemistich that its question quotes."""
    if record.meta.context_span or record.task != "gloss":
        return record.meta.context_span
    start, entry = record.meta.spans[-1][0], files.entries[record.meta.entry_id]
    quoted = [words for words in _QUOTED.findall(record.messages[1].content) if words != record.meta.term]
    at = files.text.rfind(quoted[-1], entry["start"], start) if quoted else -1
    return (at, at + len(quoted[-1])) if at >= 0 else None


def _extent(files: BookFiles, start: int, end: int) -> TextSpan:
    places, first, last = files.places, files.place_index(start), files.place_index(max(end - 1, start))
    while first and places[first - 1][2:] == places[first][2:] and start - places[first][0] < _MARGIN:
        first -= 1
    while last + 1 < len(places) and places[last + 1][2:] == places[last][2:] and places[last][0] - end < _MARGIN:
        last += 1
    bottom = places[last + 1][0] if last + 1 < len(places) else len(files.text)
    return max(places[first][0], start - 2 * _MARGIN), min(bottom, end + 2 * _MARGIN)


def printed_page(files: BookFiles, answers: Sequence[TextSpan], subject: TextSpan | None = None) -> dict[str, Any]:
    marked = [*((*span, "answer") for span in answers), *([(*subject, "verse")] if subject else [])]
    top, bottom = _extent(files, min(mark[0] for mark in marked), max(mark[1] for mark in marked))
    edges = sorted({top, bottom, *(edge for start, end, _ in marked for edge in (start, end))})
    pieces = [
        {"text": files.text[a:b], "mark": next((kind for start, end, kind in marked if start <= a and b <= end), None)}
        for a, b in pairwise(edges)
    ]
    _, line, volume, page = files.places[files.place_index(answers[0][0])]
    return {"pieces": pieces, "book": files.slug, "line": line, "volume": volume, "page": page}
