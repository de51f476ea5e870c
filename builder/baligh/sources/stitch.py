"""Fragments joined into one text, without the edition's apparatus."""

import re
from collections.abc import Iterator
from dataclasses import replace

from baligh.arabic.letters import WORD, bare, cue, plain
from baligh.arabic.verse import MAX_LINE, halves
from baligh.sources.apparatus import with_apparatus, without_apparatus
from baligh.sources.book import Book
from baligh.sources.config import BookConfig
from baligh.sources.document import EDITOR_HEADING, FOOTNOTE, MARKUP, Document, Joint
from baligh.sources.inline_notes import without_inline_notes
from baligh.sources.paragraph import GAP, VERSE_FOLLOWS, Paragraph, joined, printed
from baligh.sources.typesetting import typeset
from baligh.sources.verse_lines import unwrapped, with_verses_apart

# 12 - before a verse or a note, perhaps after a folio's number. Only a verse may have a bare number before it.
_NUMBER = re.compile(
    r"(?:[-و،] ?)?(?:\d{1,3} ?[أاب]?/? |[أاب][/ ])?[(\[]?\d{1,4} ?[-–.)\]] ?|- \d{1,3} |(?P<bare>\d{1,3} )"
)
_POEM_NUMBER = re.compile(r"[(\[]? ?\d{1,4} ?[)\]]?")
_LINE_NUMBER_ONLY = re.compile(r"\d{1,4} ?[-–]")
_NOTE_NUMBER = re.compile(r"(?=[و\d])(?<!\S)(?:و ?)?(\d{1,4}) ?-(?! ?\d(?!0 ))")
_INLINE_MARK = re.compile(r"\((?:(?<=[ء-ي]\()|(?<=[ء-ي] \())\d{1,3}\)")
_PROSE_MARK = re.compile(r"[.،:؛]|^[وف]?(?:يقول|أي|يعني|يريد|قوله|قال)\b")
# What a new paragraph opens with: "and", "so", or a commentator's formula.
_OPENS_PARAGRAPH = cue(r"[^ء-ي]|[وف]|(?:[يت]قول|أي|يعني|يريد|أراد|قوله|قال|ثم|المعنى|باب|ع)\b|\w+:")
# "Chapter", "sūra", "the difference between".
_TITLE = cue(r"[(\[«]?(?:(?:ال)?باب|فصل|سورة|معلقة|الفرق بين):? (?:[^.:،]|، ?(?!$)){2,70}[.:)\]»]?")
_ANNOUNCES = cue(r"\b[وفك]?(?:قال|قالت|قول|قوله|أنشد\w*|يقول)\b[^.،]{0,40}$")


def _cut_at_numbers(paragraphs: list[Paragraph]) -> Iterator[Paragraph]:
    """Where notes are numbered, the next number starts a paragraph even if the typist ran it on."""
    last = 0
    for paragraph in paragraphs:
        done = 0
        for number in _NOTE_NUMBER.finditer(paragraph.text) if "-" in paragraph.text else ():
            if number.start() > 12 and WORD.search(paragraph.text, done, number.start()):
                if not last or not 0 < int(number[1]) - last <= 3 or paragraph.heading:
                    continue
                yield paragraph.part(done, number.start())
                done = number.start()
            last = int(number[1])
        yield paragraph.part(done)


def _without_number(document: Document, paragraph: Paragraph, brackets_are_notes: bool) -> Paragraph:
    text = paragraph.text
    number = _NUMBER.match(text)
    if not number or not WORD.search(text, number.end()) or (brackets_are_notes and text[0] == "("):
        return paragraph
    if number["bare"] and not halves(text):
        return paragraph
    document.set_aside(MARKUP, paragraph.fragments[0].source_line, number[0])
    return replace(paragraph.part(number.end()), numbered=True)


def _goes_on_as_a_heading(before: Paragraph, heading: Paragraph) -> bool:
    """Automatic tagging takes a saying for a heading wherever it comes, even after "he said"."""
    is_left_open = before.text[-1] not in ".؟!" and not (before.heading or halves(before.text))
    return is_left_open and heading.text.startswith(":") and bool(WORD.search(heading.text))


def _cleaned(document: Document) -> list[Paragraph]:
    paragraphs = list(_cut_at_numbers(without_inline_notes(document, printed(document.fragments))))
    suspects = with_apparatus([paragraph.text for paragraph in paragraphs])
    texts = [paragraphs[index].text for index in suspects]
    lone_numbers = sum(bool(_POEM_NUMBER.fullmatch(text)) for text in texts)
    inline_marks = sum(len(_INLINE_MARK.findall(text)) for text in texts)
    brackets_are_notes = inline_marks > 3 * lone_numbers + 9
    kept: list[Paragraph] = []
    numbered = False
    for index, paragraph in enumerate(paragraphs):
        is_suspect = index in suspects
        if is_suspect and _LINE_NUMBER_ONLY.fullmatch(paragraph.text):
            numbered = True
        elif is_suspect and _POEM_NUMBER.fullmatch(paragraph.text) and (brackets_are_notes or paragraph.text == "00"):
            document.set_aside(FOOTNOTE, paragraph.fragments[0].source_line, paragraph.text)
        elif is_suspect and _POEM_NUMBER.fullmatch(paragraph.text):
            kept.append(replace(paragraph, heading=paragraph.heading or 3))
        elif paragraph.text.startswith("...") and kept and kept[-1].heading and kept[-1].numbered:
            # Automatic tagging took a poem's first hemistich for a heading.
            kept[-1] = replace(joined([kept[-1], without_apparatus(document, paragraph)]), heading=0)
        elif paragraph.heading and kept and _goes_on_as_a_heading(kept[-1], paragraph):
            kept[-1] = joined([kept[-1], without_apparatus(document, replace(paragraph, heading=0))])
        else:
            if is_suspect:
                paragraph = without_apparatus(document, _without_number(document, paragraph, brackets_are_notes))
                paragraph = _without_number(document, paragraph, brackets_are_notes)  # it may have followed a folio's
            if WORD.search(paragraph.text) or paragraph.heading == EDITOR_HEADING:
                paragraph.numbered, paragraph.text, numbered = (
                    paragraph.numbered or numbered,
                    paragraph.text or "*",
                    False,
                )
                kept.append(paragraph if paragraph.heading else unwrapped(paragraph))
            elif _NUMBER.match(paragraph.text):  # it still shows where an item starts
                document.set_aside(MARKUP, paragraph.fragments[0].source_line, paragraph.text)
            elif kept and (VERSE_FOLLOWS in paragraph.text or GAP in paragraph.text):
                kept[-1].text += paragraph.text
    return kept


def _with_titles(paragraphs: list[Paragraph]) -> list[Paragraph]:
    """A file that marks no headings still has them: short lines that open as a chapter's title does."""
    if not any(fragment.heading for paragraph in paragraphs for fragment in paragraph.fragments[:1]):
        for paragraph in paragraphs:
            if len(text := paragraph.text) < MAX_LINE and _TITLE.fullmatch(plain(text)) and not halves(text):
                paragraph.heading = paragraph.heading or 1
    return paragraphs


def _stands_alone(paragraph: Paragraph) -> bool:
    """Whether it is shaped like a verse: a bayt, or a short line with no mark of prose."""
    if len(paragraph.text) > MAX_LINE:
        return False
    text = bare(paragraph.text)
    return paragraph.is_verse or bool(halves(text)) or (8 < len(text) < 72 and not _PROSE_MARK.search(text.rstrip(".")))


def _continues(before: Paragraph, after: Paragraph, is_punctuated: bool) -> bool:
    """Whether a sentence goes on from one paragraph into the next."""
    if before.heading or after.heading or after.numbered or after.is_verse or before.is_verse:
        return False
    if after.text[0] in GAP + "،؛" and not halves(before.text):
        return True
    is_seam = after.fragments[0].joint is Joint.SEAM
    if not (is_seam or (is_punctuated and len(before.text) > 75)):
        return False
    ending = before.text.rstrip(GAP + " ")[-1:]
    may_go_on = ending not in ".؟!" + VERSE_FOLLOWS if is_seam else ending == "،" or "ء" <= ending <= "ْ"
    if not may_go_on or _stands_alone(before) or after.bayt():
        return False
    if _stands_alone(after) and not after.text.endswith("."):
        return is_seam and ending != ":" and not _ANNOUNCES.search(plain(before.text[-90:]))
    if is_seam:
        return not (ending == ":" and _stands_alone(after))
    # A file that has lost its page marks still breaks its paragraphs where the pages turned.
    return len(bare(before.text[-200:])) > 75 and not _OPENS_PARAGRAPH.match(plain(after.text[:40]))


def _rejoined(paragraphs: list[Paragraph]) -> list[Paragraph]:
    endings = [paragraph.text[-1] in ".:؟!" for paragraph in paragraphs if len(paragraph.text) > MAX_LINE // 2]
    is_punctuated = sum(endings) > 0.6 * len(endings)
    groups: list[list[Paragraph]] = []
    tail = None
    for paragraph in paragraphs:
        if tail and _continues(tail, paragraph, is_punctuated):
            groups[-1].append(paragraph)
            tail = joined(groups[-1][-2:])
        else:
            groups.append([tail := paragraph])
    return [*map(joined, groups)]


def stitch(config: BookConfig, document: Document) -> Book:
    return typeset(config, document, with_verses_apart(_rejoined(_with_titles(_cleaned(document)))))
