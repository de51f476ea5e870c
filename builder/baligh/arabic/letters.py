"""Three views of a text, from fullest to barest: normalised, plain and skeleton."""

import codecs
import re
import unicodedata
from collections.abc import Sequence
from encodings.iso8859_6 import encoding_table

import numpy as np
from numpy.typing import NDArray
from pyarabic import araby

MARKS = "".join(araby.TASHKEEL) + "\u0653\u0654\u0655\u0670" + "".join(map(chr, range(0x6D6, 0x6EE)))
WORD = re.compile("[ء-غف-ي]+")
MARKED_WORD = re.compile(f"[ء-غف-ي][ء-غف-ي{MARKS}]*")
MARK = re.compile(f"[{MARKS}]")
_PARTICLE = re.compile(f"(?<![ء-ي{MARKS}])[وفبك][{MARKS}]*$")
_INVISIBLE = re.compile("[\u200b-\u200f\u202a-\u202e\u2066-\u2069\u061c\ufeff\u00ad]")
_SHAPED = re.compile("{0}{0}*".format("[\ufb50-\ufd3d\ufd40-\ufdff\ufe70-\ufefc]"))  # x+ is sought slowly
_LOOK_ALIKES = dict(zip("یکھہەۀٱ\u00a0\t", "يكهههةا  ", strict=True))

# In ISO 8859-6 each letter is one byte, and bytes.translate is twenty times as fast as str.translate.
CODEC = "iso8859_6"
_SKELETON_FOLDS = bytes.maketrans("أإآىةؤئ".encode(CODEC), "ااايهوي".encode(CODEC))
_KEPT = "".join(WORD.findall("".join(map(chr, range(0x622, 0x64B))))).encode(CODEC) + b"\0"
_NOT_KEPT = bytes(byte for byte in range(256) if byte not in _KEPT)
_NO_LETTERS = _NOT_KEPT.replace("ء".encode(CODEC), b"") + b"\0"
_PLAIN_FOLDS = bytes.maketrans("أإآى".encode(CODEC) + _NO_LETTERS, "اااي".encode(CODEC) + b" " * len(_NO_LETTERS))
_COMMON_MARKS = MARKS.encode(CODEC, "ignore")
_RARE_MARK = re.compile(f"[{MARKS[len(_COMMON_MARKS) :]}]")


def _encode(text: str, errors: str) -> bytes:
    """As `text.encode(CODEC, errors)`, whose look-up of the codec takes longer than encoding a verse."""
    return codecs.charmap_encode(text, errors, encoding_table)[0]


def codes_of(text: str) -> NDArray[np.uint32]:
    return np.array([text]).view(np.uint32)[: len(text)]


def text_of(codes: NDArray[np.uint32]) -> str:
    """The codes must not end in a zero."""
    return str(codes.view(f"U{len(codes)}").item()) if len(codes) else ""


def are_letters(codes: NDArray[np.uint32]) -> NDArray[np.bool]:
    return ((codes >= 0x621) & (codes <= 0x63A)) | ((codes >= 0x641) & (codes <= 0x64A))


def _swap(text: str, pairs: dict[str, str]) -> str:
    for old, new in pairs.items():
        text = text.replace(old, new)
    return text


def has_unprintable(text: str) -> bool:
    """Besides line breaks. It is far quicker than a search for control codes or direction marks."""
    return not text.replace("\n", " ").isprintable()


def normalise(text: str, keep_tatweel: bool = False) -> str:
    """Undo what typing and typesetting do to letters: shaped and Persian forms, tatweel, direction marks."""
    text = _INVISIBLE.sub("", text) if has_unprintable(text) else text
    text = _SHAPED.sub(lambda shaped: unicodedata.normalize("NFKC", shaped[0]), text)
    if not keep_tatweel:
        text = text.replace(araby.TATWEEL, "")
    if any(mark in text for mark in "\u0653\u0654\u0655"):
        text = unicodedata.normalize("NFC", text.replace("ی", "ي"))
    return _swap(text, _LOOK_ALIKES)


def bare(text: str) -> str:
    """Without diacritics."""
    return MARK.sub("", text)


def fold(text: str) -> str:
    """One form each for alif and yāʾ. Offsets do not move."""
    return text.replace("أ", "ا").replace("إ", "ا").replace("آ", "ا").replace("ى", "ي")


def letters_only(text: str) -> str:
    """Everything but letters turned to spaces. Offsets do not move, and `split` finds words far faster than a regex."""
    codes = codes_of(text)
    return text_of((codes - 32) * are_letters(codes) + 32)  # arithmetic is quicker than choosing between two values


def plain(text: str) -> str:
    """The view that rules read."""
    return fold(bare(text))


def cue(pattern: str) -> re.Pattern[str]:
    """Compile a pattern, written in ordinary spelling, for plain text."""
    return re.compile(fold(pattern))


def wordset(words: str) -> frozenset[str]:
    return frozenset(fold(words).split())


def plain_words(text: str) -> list[bytes]:
    """The words of `plain(text)`, encoded, for comparing in bulk."""
    return _encode(_RARE_MARK.sub("", text), "replace").translate(_PLAIN_FOLDS, _COMMON_MARKS).split()


def _skeleton_bytes(text: str) -> bytes:
    return _encode(text, "ignore").translate(_SKELETON_FOLDS, _NOT_KEPT)


def skeleton(text: str) -> str:
    """Letters only, with every variant folded and bare hamza dropped."""
    return _skeleton_bytes(text.replace("\0", "")).decode(CODEC)


def skeletons(texts: Sequence[str]) -> list[bytes]:
    return [*map(_skeleton_bytes, texts)]


def fingerprints(texts: Sequence[str]) -> list[bytes]:
    """Skeletons with doubled letters collapsed, so that no allowed repair changes one."""
    if not texts:
        return []
    codes = np.frombuffer(_skeleton_bytes("\0".join(text.replace("\0", "") for text in texts)), np.uint8)
    keep = np.ones(len(codes), bool)
    keep[1:] = (codes[1:] != codes[:-1]) | (codes[1:] == 0)
    return codes[keep].tobytes().split(b"\0")


def letter_count(text: str) -> int:
    return len(_encode(text, "ignore").translate(None, _NO_LETTERS))


def inside_word(text: str, offset: int) -> bool:
    """Whether a cut at `offset` would part two letters, or a letter and its diacritic."""
    if not 0 < offset < len(text):
        return False
    before, after = text[offset - 1], text[offset]
    return ("ء" <= before <= "ْ" or before in MARKS) and ("ء" <= after <= "ْ" or after in MARKS)


def cuts_word(text: str, start: int, end: int) -> bool:
    """Whether a span starts or ends inside a word. It may leave out a particle written on its first word."""
    is_after_particle = _PARTICLE.search(text, max(0, start - 4), start) if inside_word(text, start) else True
    return not is_after_particle or inside_word(text, end)
