"""What an edition adds inside a paragraph: tags, footnote marks, references and notes. Each goes to its account."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from baligh.arabic.letters import MARKS, WORD
from baligh.arabic.prosody.meters import METERS
from baligh.sources.document import EDITOR, FOOTNOTE, MARKUP, Document
from baligh.sources.paragraph import GAP, VERSE_FOLLOWS, Paragraph
from baligh.sources.signs import holders_of

_LETTER = f"[ء-ي{MARKS}]"


def _vocalised(pattern: str) -> str:
    """Let any vowels follow each letter of a pattern that has none in a character class."""
    return re.sub("[ء-ي]", lambda letter: f"{'[اأإ]' if letter[0] in 'اأإ' else letter[0]}[{MARKS}]*", pattern)


_METER = _vocalised(f"(?:(?:مجزوء|مشطور|مخلع|منهوك) )?(?:{'|'.join(METERS)})")
_FROM = _vocalised("من")
# How a critical note opens: a manuscript's letter (ك:), "his dīwān, page", "see:", "unattributed".
_NOTE_OPENS = r"(?:[كقلف]: |ديوانه:? ?\d|ينظر: |بلا عزو في )"
# A search is ten times as fast if it can look for one first letter.
_NAMES_A_METER = _vocalised(f"ل(?:{'|'.join(meter.removeprefix('ال') for meter in METERS)})")


class Apparatus(NamedTuple):
    kind: str
    signs: str  # a paragraph that has none of these has none of this apparatus
    pattern: str
    leaves: str = ""
    opens: str = ""  # how every match opens: a search gives up on other places sooner
    clue: str = ""  # what every match has, if that is more than a sign, and is quicker to look for


_DIGIT = r"\d"
_APPARATUS = (
    Apparatus(
        MARKUP,
        "<&m*",
        r"(?<![^ ])\*\*(?=[ء-ي])|(?<=[ء-ْ.:،])\*\*(?![^ .:،])"
        r"|</?[A-Za-z][^<>]{0,200}>|&(?:nbsp|lt|gt|amp|quot);?| ?ms\d+",
    ),
    # A folio or an earlier printing's page: (143 / أ), [12ب], 121 ب/, / 93 /.
    Apparatus(
        MARKUP,
        _DIGIT,
        r"^\d{1,4} [أب](?:[-/]? |(?=[ء-ي]{6}))| ?\d{1,3} / أ(?=[ء-ي]{3})"
        r"| ?(?:[(\[] ?\d{1,3} ?/? ?[أابآ](?: \d{1,3})? ?[)\]}]|/ ?\d{1,4} ?/"
        r"|/?(?<!\d)\d{1,3} ?[أابآ] ?/|(?<![^ ])\d{1,4} /(?= [ء-ي]|$)"
        r"|/?(?<![\d\[(])\d{1,3} ?/ ?[أابآ](?![ء-ي]))",
        opens=r"[ /(\[]{0,3}\d",
        clue=r"[\d/](?:(?<=/)| {0,2}[أابآ])",
    ),
    # A footnote's mark: (2), ((2)), [2], «2», (¬2), (*), ².
    Apparatus(
        FOOTNOTE,
        r"\d¹²³⁰⁴-⁹*",
        r" ?(?:\(\(\d{1,3}\)\)|[(\[«] ?[¬^]?\d{1,4} ?[)\]»}]|\(¬?\*\))|[¹²³⁰⁴-⁹]+",
        opens=r" ?[(\[«¹²³⁰⁴-⁹]",
    ),
    # The meter of the next verse: [من الطويل], or unbracketed between a colon and the verse.
    Apparatus(
        MARKUP,
        r"\[(:.",
        rf" ?(?:\[ ?(?:{_FROM} )?{_METER} ?\]|^\((?:{_FROM} )?{_METER}\)(?=[ .:]*$)|\({_FROM} {_METER}\)"
        rf"|(?<=:) (?:\({_METER}\)|{_FROM} {_METER})(?=[ .:]*$)|(?<= ){_FROM} {_METER}(?= ?(?:\.\.|…)))(?: ?:)?",
        VERSE_FOLLOWS,
        opens=r" ?[\[(م]",
        clue=_NAMES_A_METER,
    ),
    # A reference: [البقرة: 24], (2/ 15), " 1 - 177، 175 ". [ص: 21] stays, since it may be a sūra or a page.
    Apparatus(
        EDITOR,
        _DIGIT,
        r"\[(?!ص ?: ?\d+\])(?=[^\[\]]{0,40}\d)(?:(?!\.\.)[^\[\]]){1,45}\]"
        r"|\((?=[^()]{0,22}\d)(?:(?!\.\.)[^()]){1,26}\)"
        r'|" ?\d[\d ،,و-]{0,20}"',
        GAP,
    ),
    Apparatus(
        EDITOR, r"\[", r"\[[ء-ي]{2,14}(?: [ء-ي]{2,9})?(?:/ ?\d*|: ?\d+)\.?$", GAP
    ),  # cut off by its paragraph's end
    Apparatus(
        FOOTNOTE,
        r":\d",
        rf"(?:^(?=.{{0,600}}(?:\d|تحريف|النسخ))|(?<=[.)] )){_NOTE_OPENS}.{{0,600}}$",
        GAP,
        opens="[كقلفديب]",
        clue=rf"[.)] {_NOTE_OPENS}",
    ),
    # A raised digit that was typed on the line, against its word.
    Apparatus(
        FOOTNOTE,
        _DIGIT,
        rf"""(?:(?<={_LETTER})|(?<=["»}}﴾)\]])|(?<={_LETTER}[.،:؛؟!])(?<!\[ص:))\d{{1,2}}(?![\d/])"""
        r"|(?<![\d/:-])(?<!\d )\d{1,2}(?=[ء-ي]{2})|(?<=[}»]) \d(?= [ء-ي])|(?<=[ء-ْ]) \d$",
        opens=r" ?\d",
    ),
    # A slash marks where a manuscript's leaf turns.
    Apparatus(
        MARKUP,
        "/\\\\¬$_",
        r"(?<![^ ])[أاب]/ ?| ?(?<![^ (\[.])/+(?!\d)|(?<=[ء-ْ»\"])/(?![^ .،])|[¬$\\]|^_ ",
        opens=r"[ أاب]?/|[¬$\\_]",
    ),
)


class _Search(NamedTuple):
    of: Apparatus
    signs: re.Pattern[str]
    clue: re.Pattern[str]
    pattern: re.Pattern[str]


def _compiled(of: Apparatus) -> _Search:
    signs, pattern = f"[{of.signs}]", f"(?={of.opens})(?:{of.pattern})" if of.opens else of.pattern
    return _Search(of, re.compile(signs), re.compile(of.clue or signs), re.compile(pattern))


_SEARCHES = [*map(_compiled, _APPARATUS)]
_CLUE_LEAD = ". "  # so that a clue need not tell a paragraph's start from a sentence's
_PAIRS = (("(", ")"), ("[", "]"), ("{", "}"), ("«", "»"))
_MAY_BE_MIRRORED = re.compile(r"[)\]}»](?<![^ ].) ?[ء-ي]")
_SIGNS = "".join(each.signs for each in _APPARATUS)
_ANY_SIGN = re.compile(f"[{_SIGNS}]")
_COMMON_SIGNS = ":."  # most paragraphs have one
_RARE_SIGN = re.compile(f"(?![{_COMMON_SIGNS}])[{_SIGNS}{{«]")


def _removals(
    document: Document, text: Paragraph, of: Apparatus, pattern: re.Pattern[str]
) -> Iterator[tuple[int, int, str]]:
    for found in pattern.finditer(text.text):
        start, end = found.span()
        document.set_aside(of.kind, text.fragment_at(start).source_line, found[0].replace(GAP, ""))
        parts_words = of.kind == FOOTNOTE or found[0][0] == " "
        is_between_words = parts_words and start and text.text[start - 1] != " " and WORD.match(text.text, end)
        yield start, end, of.leaves or " " * bool(is_between_words)


def _unmirrored(text: str) -> str:
    """Text typed in visual order closes a bracket before it opens it: قال )كذا( ."""
    for opener, closer in _PAIRS if _MAY_BE_MIRRORED.search(text) else ():
        either = re.escape(opener + closer)
        pair = rf"(?<![^ ]){re.escape(closer)}( ?[ء-ي][^{either}]{{0,600}}){re.escape(opener)}(?![ء-ي])"
        # The stretch between two sound pairs looks the same, so this holds only where no bracket is open.
        pieces, copied, depth = [], 0, 0
        for found in re.finditer(rf"{pair}|[{either}]", text):
            if found[1] is None:
                depth = depth + 1 if found[0] == opener else max(depth - 1, 0)
            elif not depth:
                pieces += [text[copied : found.start()], opener, found[1], closer]
                copied = found.end()
        text = "".join([*pieces, text[copied:]])
    return text


@lru_cache(512)
def _suspected(signs: frozenset[str]) -> list[_Search]:
    present = "".join(signs)
    return [search for search in _SEARCHES if search.signs.search(present)]


def with_apparatus(texts: Sequence[str]) -> set[int]:
    """The indexes of the texts that may have some. All that have a digit or an opening bracket are among them."""
    clues = (search.clue for search in _suspected(frozenset(_COMMON_SIGNS)))
    return holders_of(texts, _RARE_SIGN, *clues, lead=_CLUE_LEAD)


def without_apparatus(document: Document, paragraph: Paragraph) -> Paragraph:
    paragraph.text = _unmirrored(paragraph.text)
    for apparatus, _, clue, pattern in _suspected(frozenset(_ANY_SIGN.findall(paragraph.text))):
        if clue.search(_CLUE_LEAD + paragraph.text):
            paragraph = paragraph.edited(_removals(document, paragraph, apparatus, pattern))
    return paragraph.part(0)
