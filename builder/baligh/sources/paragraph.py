"""A paragraph that remembers which fragment each part of it came from, however it is cut or joined."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from baligh.arabic.verse import halves
from baligh.sources.document import Fragment, Joint

GAP = "\0"  # where an editor's words were taken out
VERSE_FOLLOWS = "\1"  # where an editor's tag named the meter of the next verse


@dataclass(slots=True)
class Paragraph:
    text: str
    starts: list[int]
    fragments: list[Fragment]
    heading: int = 0
    numbered: bool = False
    is_verse: bool = False  # the edition marks it as verse
    _halved: tuple[str, tuple[str, str] | None] = field(default=("", None), compare=False, repr=False)

    def bayt(self) -> tuple[str, str] | None:
        """Its hemistichs. Several steps ask, so they are kept for as long as its text stays the same."""
        if self._halved[0] is not self.text:
            self._halved = self.text, halves(self.text)
        return self._halved[1]

    def fragment_at(self, offset: int) -> Fragment:
        return self.fragments[bisect_right(self.starts, offset) - 1]

    def _with(self, text: str, starts: list[int], fragments: list[Fragment]) -> "Paragraph":
        return Paragraph(text, starts, fragments, self.heading, self.numbered, self.is_verse)

    def part(self, start: int, end: int | None = None) -> "Paragraph":
        """Without the spaces at its edges."""
        piece = self.text[start:end]
        text = piece.strip()
        if len(text) == len(self.text):
            return self
        start += len(piece) - len(piece.lstrip())
        first, last = bisect_right(self.starts, start), bisect_right(self.starts, start + max(len(text) - 1, 0))
        starts = [0, *[offset - start for offset in self.starts[first:last]]]
        return self._with(text, starts, self.fragments[first - 1 : last])

    def edited(self, edits: Iterable[tuple[int, int, str]]) -> "Paragraph":
        """Each edit is a span and its replacement. They are in order, and do not overlap."""
        pieces, starts, copied, shift = [], list[int](), 0, 0
        for start, end, new in edits:
            inside = self.starts[len(starts) : bisect_right(self.starts, end - 1)]
            starts += [offset + shift if offset <= start else start + shift + len(new) for offset in inside]
            pieces += [self.text[copied:start], new]
            copied, shift = end, shift + len(new) - (end - start)
        if not pieces:
            return self
        starts += [offset + shift for offset in self.starts[len(starts) :]]
        return self._with("".join([*pieces, self.text[copied:]]), starts, self.fragments)


def printed(fragments: list[Fragment]) -> list[Paragraph]:
    """The paragraphs as the file has them: each fragment with those that wrap it."""
    paragraphs: list[Paragraph] = []
    texts: list[list[str]] = []
    for fragment in fragments:
        text = fragment.text.strip()
        if fragment.joint is not Joint.WRAP or not paragraphs:
            paragraphs.append(Paragraph(text, [0], [fragment], fragment.heading))
            texts.append([text])
        elif text and (last := paragraphs[-1]).text:
            last.starts.append(last.starts[-1] + len(texts[-1][-1]) + 1)
            last.fragments.append(fragment)
            texts[-1].append(text)
        elif text:
            fragment.joint = last.fragments[0].joint
            paragraphs[-1], texts[-1] = Paragraph(text, [0], [fragment], fragment.heading), [text]
    for paragraph, own in zip(paragraphs, texts, strict=True):
        paragraph.text = " ".join(own)
    return paragraphs


def joined(paragraphs: Sequence[Paragraph]) -> Paragraph:
    if len(paragraphs) == 1:
        return paragraphs[0]
    starts, fragments, offset = [], [], 0
    for paragraph in paragraphs:
        starts += [offset + start for start in paragraph.starts]
        fragments += paragraph.fragments
        offset += len(paragraph.text) + 1
    return paragraphs[0]._with(" ".join([paragraph.text for paragraph in paragraphs]), starts, fragments)
