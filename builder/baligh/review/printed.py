"""The printed page round an answer, in pieces that are marked as answer, subject or neither."""

import re
from collections.abc import Sequence
from itertools import groupby, pairwise
from typing import Any

from baligh.records import Record, TextSpan
from baligh.release.book_files import BookFiles

_MARGIN = 1200  # characters shown on either side, where a page is longer or unknown
_LEAST = 300  # and those shown even from the next page, since a boundary cannot be judged without them
_QUOTED = re.compile(r"«([^»]{8,})»")


def subject_span(record: Record, files: BookFiles) -> TextSpan | None:
    """Its verse or proverb; or else what its question quotes from the entry, or the words that it asks about."""
    if record.meta.context_span or record.task == "tahwil":
        return record.meta.context_span
    start, entry, question = record.meta.spans[-1][0], files.entries[record.meta.entry_id], record.messages[1].content
    for words in sorted([*question.split("\n"), *_QUOTED.findall(question)], key=len, reverse=True):
        found = {files.text.rfind(words, entry["start"], start), files.text.find(words, start, entry["end"])} - {-1}
        if found and words not in ("", record.meta.term):
            at = min(found, key=lambda place: abs(place - start))
            return at, at + len(words)
    term = record.meta.term or ""
    at = files.text.rfind(term, max(start - _LEAST, entry["start"]), start + len(term)) if term else -1
    return (at, at + len(term)) if at >= 0 else None


def _extent(files: BookFiles, start: int, end: int) -> TextSpan:
    places, first, last = files.places, files.place_index(start), files.place_index(max(end - 1, start))
    first_page, last_page = places[first][2:], places[last][2:]
    while first and start - places[first][0] < (_MARGIN if places[first - 1][2:] == first_page else _LEAST):
        first -= 1
    while last + 1 < len(places) and places[last + 1][0] - end < (
        _MARGIN if places[last + 1][2:] == last_page else _LEAST
    ):
        last += 1
    bottom = places[last + 1][0] if last + 1 < len(places) else len(files.text)
    return max(places[first][0], start - 2 * _MARGIN), min(bottom, end + 2 * _MARGIN)


def printed_page(files: BookFiles, answers: Sequence[TextSpan], subject: TextSpan | None = None) -> dict[str, Any]:
    marked = [*((*span, "answer") for span in answers), *([(*subject, "verse")] if subject else [])]
    top, bottom = _extent(files, min(mark[0] for mark in marked), max(mark[1] for mark in marked))
    edges = sorted({top, bottom, *(edge for start, end, _ in marked for edge in (start, end))})

    def mark_of(part: TextSpan) -> str | None:
        return next((kind for start, end, kind in marked if start <= part[0] and part[1] <= end), None)

    pieces = [
        {"text": "".join(files.text[a:b] for a, b in parts), "mark": mark}
        for mark, parts in groupby(pairwise(edges), mark_of)
    ]
    _, line, volume, page = files.places[files.place_index(answers[0][0])]
    return {"pieces": pieces, "book": files.slug, "line": line, "volume": volume, "page": page}
