"""OpenITI mARkdown. Its tags are listed in OpenITI's `oimdp` and `openiti` packages."""

import re

from baligh.sources.document import EDITOR_HEADING, FOOTNOTE, MARKUP, Document, Fragment, Joint, as_typed
from baligh.sources.pages import paginate
from baligh.sources.signs import holders_of

TERMS = {"licence": "cc-by-nc-sa-4.0", "credit": "OpenITI, doi:10.5281/zenodo.3082463"}
_MAGIC, _HEADER_END = "######OpenITI#", "#META#Header#End#"
_STATED = {"title": "020.BookTITLE|bk|Book", "author": "010.AuthorNAME|auth|Auth"}
# A section (### ||), an editor's or a scribe's section, or a biography, event or dictionary entry (### $DIC_LEX$).
_HEADING = re.compile(
    r"### *(?:(?P<other>\|+(?:EDITOR|PARATEXT|APPENDIX)\|?)|(?P<level>\|+)? *(?P<entry>\$[A-Z_]+\$|\$+|@(?: RAW)?)?)"
    r" *(?:AUTO|CHECK)?"
)
_ANNOTATION = re.compile(r"#META#|######|#@?COMMENT#?|#ENTITIES#|#~:|#\$#|NoteV\d")  # a whole line of it
_NOTE = re.compile(r"~!~.{0,5000}?~!!~", re.DOTALL)
_TAG = re.compile(
    r"""(?=[ ]?[A-Za-z@\#$!])[ ]?(?:
        Milestone\d+ | ms[A-Z]?\d+ | NoteV\w+? P\d+[AB]?(?:N\d+)?   # milestones, and the place of a note
      | @?Y[A-Z]\d+                                                # years
      | (?:@[A-Z]{3})?[@\#][A-Z][A-Za-z_]*(?:\$[A-Za-z\d_+-]+)?[@\#]?\d*  # names, quotations, parts of a ḥadīth
      | @[A-Za-z\d_@]+ | \#~:[A-Za-z_]+:                           # open tags and morphological classes
      | \$[A-Z_]+\$? | \$+                                         # a riwāya, a dictionary entry
      | !\[[^\[\]]{0,80}\]\([^()\s]{0,300}\)                       # a page's image
    )""",
    re.VERBOSE,
)
_MAY_HAVE_TAG = re.compile(r"[A-Za-z@$%]")  # a tag that opens with # has a Latin letter too
_HEMISTICH_TAG = re.compile(r"-?%~%-?|% +%|%%")


def is_openiti(text: str) -> bool:
    return _MAGIC in text[:200] or _HEADER_END in text[:50_000] or text.count("\n~~") > 3


def _facts(header: str) -> dict[str, str]:
    found = {name: re.search(rf"#META# (?:{key})\s*::? *([ء-ي][^\n(\[]*)", header) for name, key in _STATED.items()}
    return TERMS | {name: match[1].strip() for name, match in found.items() if match}


def _without_notes(document: Document, body: str, first_line: int) -> str:
    line, counted = first_line, 0

    def remove(note: re.Match[str]) -> str:
        nonlocal line, counted
        line, counted = line + body.count("\n", counted, note.start()), note.start()
        document.set_aside(FOOTNOTE, line, note[0])
        return "\n~~" * note[0].count("\n")

    return _NOTE.sub(remove, body) if "~!!~" in body else body


def _untagged(document: Document, number: int, text: str) -> str:
    for tag in _TAG.findall(text) if "![" in text else ():  # only an image's caption can hold Arabic
        document.set_aside(MARKUP, number, tag)
    text = _TAG.sub("", text)
    return _HEMISTICH_TAG.sub("...", text).replace("%", " ... ") if "%" in text else text


def from_openiti(text: str) -> Document:
    document = Document(len(text))
    header, has_header, body = as_typed(text).partition(_HEADER_END)
    header, body = (header, body) if has_header else ("", header)
    if has_header or _MAGIC in body[:200]:
        document.facts = _facts(header[:50_000])
    document.set_aside(MARKUP, 1, header)
    first_line = header.count("\n") + 1
    heading, is_annotation = 0, False
    lines = _without_notes(document, body, first_line).split("\n")
    tagged = {first_line + index for index in holders_of(lines, _MAY_HAVE_TAG)}
    for number, line in enumerate(lines, first_line):
        if not (line := line.lstrip()):
            continue
        if line.startswith("~~"):
            joint, line = Joint.WRAP, line[2:]
        elif line.startswith("# "):
            heading, joint, line, is_annotation = 0, Joint.PARAGRAPH, line[1:], False
        elif is_annotation := bool(_ANNOTATION.match(line)):
            pass
        elif mark := _HEADING.match(line):
            heading = EDITOR_HEADING if mark["other"] else 4 if mark["entry"] else min(len(mark["level"] or "|"), 8)
            joint, line = Joint.PARAGRAPH, line[mark.end() :]
        else:
            heading, joint, line = 0, Joint.PARAGRAPH, line if _TAG.match(line) else line.removeprefix("#")
        if is_annotation:
            document.set_aside(FOOTNOTE if line.startswith("Note") else MARKUP, number, line)
        else:
            line = _untagged(document, number, line) if number in tagged else line
            document.fragments.append(Fragment(line, joint, number, heading))
    return paginate(document)
