"""A case is a question with its right answer. Four cases lend each other their answers as wrong choices."""

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from baligh.arabic.letters import CODEC, MARK, WORD, cue, fingerprints, plain, plain_words, wordset
from baligh.arabic.verse import SEPARATOR
from baligh.arabic.words import is_function_word, readings, stems, stems_of
from baligh.choice import stable_hash
from baligh.records import TextSpan
from baligh.resources import settings

Stems = frozenset[str]
# "And it is said", "and it may be": the author goes on to another answer.
_ANOTHER_VIEW = cue(
    r"\b(?:و?قيل|و?يجوز|و?يحتمل|ويمكن|وإن شئت|ولك أن|وقال (?:آخرون|بعضهم|قوم|غيره)|ويقال:? (?:بل|هو|هي))\b"
)
_NEXT_CLAUSE = 30  # characters
_PARTICLES = [particle.encode(CODEC) for particle in ("", "و", "ف", "ب", "ل", "ك", "وب", "ول")]
# A definition may open with these, and they tell nothing of its sense.
_EMPTY_WORDS = wordset("شيء الشيء رجل الرجل للرجل أمر الأمر لمن فيمن ضرب يريد يعني أراد معناه جمع واحد فلان فلانا")
_GIST, _ROOT = 2, 3  # words; letters
_DOUBLED = cue(r"(.)(?=\1)")


class Case(NamedTuple):
    kind: str
    book: str
    entry_id: str
    claim: str | None
    confidence: float  # 0 for a mere witness, which can dispute a key but cannot be one
    shown: str  # the verse, āya, proverb or definition
    term: str
    key: str
    span: TextSpan  # of the key; for a meter, of the bayt
    subjects: frozenset[str]  # what identifies the thing asked about, in any book
    means: Stems  # what its key says
    shuns: Stems  # what no wrong choice may mean
    form: tuple[str, str] = ("", "")  # what a wrong choice's look must share with the key's, and what it should

    @property
    def question(self) -> str:
        template: str = settings("exam")["questions"][self.kind]
        return template.format(shown=self.shown, term=self.term)

    @property
    def lot(self) -> int:
        """Its place in a shuffle that no other case changes."""
        return stable_hash(f"{self.kind} {self.book} {self.shown} {self.term} {self.key}")


class Passage:
    """A stretch of a book without its vowels, and the way back to the book's offsets."""

    def __init__(self, text: str, start: int, end: int) -> None:
        words = text[start:end]
        self.plain = plain(words)
        self._offsets: Sequence[int] = range(start, start + len(words) + 1)
        if len(self.plain) < len(words):
            self._offsets = [at for at in self._offsets if at == start + len(words) or not MARK.match(text, at)]

    def span(self, start: int, end: int) -> TextSpan:
        return self._offsets[start], self._offsets[end]


def without_reference(shown: str) -> str:
    """An āya less its sūra and number."""
    return shown.partition("﴾")[0]


@lru_cache(1 << 13)
def stems_in(text: str) -> Stems:
    return frozenset(stems(plain(without_reference(text))))


@lru_cache(1 << 13)
def words_in(text: str) -> frozenset[bytes]:
    return frozenset(plain_words(text))


@lru_cache(1 << 13)
def traces(text: str) -> Stems:
    """All by which one text could be seen to repeat another: its stems, and its words less particles and pronouns."""
    words = (word for word in WORD.findall(plain(without_reference(text))) if not is_function_word(word))
    return stems_in(text).union(bare for word in words for bare in readings(word) if len(bare) >= _ROOT)


def shares_a_root(word: str, definition: str) -> bool:
    """A stem may keep a derived form's letters, as in متشتم from شتم, so one within another counts."""
    ours, theirs = ([_DOUBLED.sub("", stem) for stem in stems_in(text)] for text in (word, definition))
    is_within = any(
        min(len(one), len(other)) >= _ROOT and (one in other or other in one) for one in ours for other in theirs
    )
    return is_within or not traces(word).isdisjoint(traces(definition))


def gist(definition: str) -> Stems:
    """The stems of the first telling words of a plain text: what kind of thing it names."""
    found: set[str] = set()
    for word in WORD.findall(definition):
        if word not in _EMPTY_WORDS:
            found |= stems_of([word])
            if len(found) == _GIST:
                break
    return frozenset(found)


def subjects_of(verses: str) -> frozenset[str]:
    """Editions differ by a word here and there, so either hemistich identifies a verse."""
    return frozenset(half.decode(CODEC) for half in fingerprints(verses.replace(SEPARATOR, "\n").split("\n")) if half)


def times_in(shown: str, term: str) -> int:
    """How often these words stand in a verse, with or without a particle before them."""
    words = b" ".join(plain_words(term))
    verse = b" %s " % b" ".join(plain_words(without_reference(shown)))
    return sum(verse.count(b" %s%s " % (particle, words)) for particle in _PARTICLES) if words else 0


def offers_another(text: str, start: int, end: int) -> bool:
    """Whether a statement, or the clause after it, gives a second answer."""
    return bool(_ANOTHER_VIEW.search(plain(text[start : end + _NEXT_CLAUSE])))


@cache
def rivals_of(kind: str, label: str) -> Stems:
    """With the label itself."""
    return frozenset([label, *(name for pair in settings("exam")["rivals"][kind] if label in pair for name in pair)])
