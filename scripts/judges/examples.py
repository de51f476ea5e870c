"""An endless supply of training examples.

There are too few real bayts to learn from, above all in the rare meters. So a bayt's words are swapped for phrases of
the same rhythm from any other verse, whatever its meter. The result is nonsense that scans.
"""

import re
from collections import Counter, defaultdict
from functools import lru_cache
from itertools import accumulate
from random import choice, choices, randint, random, randrange
from typing import NamedTuple

from baligh.arabic.letters import MARKS, bare
from baligh.arabic.prosody.feet import feet
from baligh.arabic.prosody.meters import FULL, PATTERNS
from baligh.arabic.prosody.parsing import BEATS

UNHEARD = "9"  # in place of a sound that is not known
NO_VERSE, PROSE = 0.1, 0.07  # shares of all examples. What is neither verse nor prose is a jumble of poets' words.
BROKEN = 0.04  # of the verses
_BEATS = str.maketrans({str(output): beats for output, beats in enumerate(BEATS)})
_LETTER = re.compile(f" ?[ء-ي][{MARKS}]*")
_CARELESS = [str.maketrans("أإآ", "ااا"), str.maketrans("ي", "ى"), str.maketrans("ىة", "يه")]
_OFTEN_RUN_ON = {"الخفيف", "المتقارب", "المنسرح", "المديد", "الهزج", "المجتث", "المتدارك", "المضارع", "المقتضب"}
_LONGEST_PHRASE = 3
_INNER = 2  # where a phrase stands, if it does not end the first hemistich (0) or the second (1)


class Phrase(NamedTuple):
    text: str
    sounds: str  # a digit a letter
    beats: str


class Mix(NamedTuple):
    """The shares of verses that keep all their words, and that keep some."""

    real: float
    grafted: float


class Example(NamedTuple):
    first: str
    second: str
    sounds: str
    label: tuple[str, str | None] | None  # meter and form; None for what is no verse


def _joined(phrases: list[Phrase]) -> Phrase:
    texts, sounds, beats = zip(*phrases, strict=True)
    return Phrase(" ".join(texts), "".join(sounds), "".join(beats))


def _phrases(text: str, sounds: str) -> list[Phrase]:
    """A hemistich's words, with those that are sounded as one left together. Its last syllable counts as long."""
    found: list[Phrase] = []
    for word, letters in zip(text.split(), bare(text).split(), strict=True):
        heard, sounds = sounds[: len(letters)], sounds[len(letters) :]
        phrase = Phrase(word, heard, heard.translate(_BEATS))
        if found and heard[0] not in "1478":
            found[-1] = _joined([found[-1], phrase])
        else:
            found.append(phrase)
    if found[-1].beats.endswith("1"):
        found[-1] = found[-1]._replace(beats=found[-1].beats + "0")
    return found


def _unheard(first: str, second: str, label: tuple[str, str | None] | None) -> Example:
    return Example(first, second, UNHEARD * len(bare(first + second).replace(" ", "")), label)


def _runs_on(meter: str, form: str) -> bool:
    """Whether a word is often shared by the two hemistichs."""
    return meter in _OFTEN_RUN_ON or form != FULL


class Examples:
    def __init__(self, corpus: dict) -> None:
        self.prose = [words for text in corpus["prose"] if len(words := text.split()) > 20]
        self.vocalised_prose = [words for words in self.prose if bare(words[5]) != words[5]] or self.prose
        self.stocks: list[dict[str, list[Phrase]]] = [defaultdict(list) for _ in range(3)]  # by place and rhythm
        self.words: list[Phrase] = []
        self.read: dict[tuple[str, str], list[list[list[Phrase]]]] = defaultdict(list)
        self.unread = [bayt for bayt in corpus["bayts"] if not bayt["form"]]
        for bayt in corpus["bayts"]:
            if bayt["form"]:
                halves = [*map(_phrases, bayt["halves"], bayt["sounds"])]
                self.read[bayt["meter"], bayt["form"]] += [halves] * (3 if bayt["source"] == "metrec" else 1)
                self._stock(halves, _runs_on(bayt["meter"], bayt["form"]))
        self.stocked = sum(map(len, self.stocks[_INNER].values()))
        self.shares = self._shares(corpus["bayts"])
        self.cumulative = [*accumulate(self.shares)]

    def _stock(self, halves: list[list[Phrase]], may_be_split: bool) -> None:
        for side, half in enumerate(halves):
            # A word at the middle may be a piece of one, and an opening ال is sounded only there.
            lowest = int((may_be_split and side == 1) or half[0].text.startswith("ا"))
            highest = len(half) - (may_be_split and side == 0)
            self.words += half[lowest:-1]
            for start in range(lowest, highest):
                for end in range(start + 1, min(start + _LONGEST_PHRASE, highest) + 1):
                    phrase = _joined(half[start:end])
                    self.stocks[side if end == len(half) else _INNER][phrase.beats].append(phrase)

    def _shares(self, bayts: list[dict]) -> list[float]:
        """How often each pattern is drawn. MetRec has next to no shortened forms, so the dīwāns give their shares."""
        counts = Counter((bayt["meter"], bayt["form"]) for bayt in bayts if bayt["source"] == "poems")
        meters = Counter(bayt["meter"] for bayt in bayts if bayt["source"] == "metrec")
        shares = [
            meters[meter] + 60 if form == FULL else 40 + 25 * counts[meter, form] ** 0.5 for meter, form in PATTERNS
        ]
        return [share / sum(shares) for share in shares]

    @lru_cache(1 << 20)  # noqa: B019
    def _ways(self, beats: str, place: int) -> tuple[list[list[Phrase]], list[float]]:
        """The stocks of phrases that can open this rhythm, with cumulative odds that count what can follow."""
        stocks, odds = [], []
        for length in range(1, len(beats) + 1):
            rest = beats[length:]
            if rest.startswith("0"):
                continue
            stock = self.stocks[_INNER if rest else place].get(beats[:length])
            onward = stock and (self._ways(rest, place)[1] if rest else [1.0])
            if stock and onward:
                stocks.append(stock)
                odds.append(len(stock) / self.stocked * onward[-1])
        return stocks, [*accumulate(odds)]

    def _fill(self, beats: str, place: int) -> list[Phrase]:
        found = []
        while beats:
            stocks, odds = self._ways(beats, place)
            if not stocks:
                return []
            found.append(choice(choices(stocks, cum_weights=odds)[0]))
            beats = beats[len(found[-1].beats) :]
        return found

    def _graft(self, half: list[Phrase], side: int, is_whole: bool, keeps_rhyme: bool) -> list[Phrase]:
        start, end = 0, max(1, len(half) - keeps_rhyme)
        if not is_whole:
            start = randrange(end)
            end = randint(start + 1, end)
        new = self._fill("".join([phrase.beats for phrase in half[start:end]]), side if end == len(half) else _INNER)
        return half[:start] + new + half[end:] if new else half

    def _by_the_book(self, pattern: tuple[str, str]) -> list[list[Phrase]]:
        """For what real bayts seldom show. Some keep to the usual variant of each foot, as a textbook's examples do."""
        usual = choice((1, 1, 20))
        while True:
            halves = [
                "".join(
                    choices([*foot], [2.5**-cost * (1 if at else usual) for at, (_, cost) in enumerate(foot.values())])[
                        0
                    ]
                    for foot in feet(*pattern)
                )
                for _ in range(2)
            ]
            if all(filled := [self._fill(beats, side) for side, beats in enumerate(halves)]):
                return filled

    def _run_on(self, halves: list[list[Phrase]], meter: str) -> list[Phrase] | None:
        """The same rhythm with no regard for the middle, which is then cut inside a word or at a word's edge."""
        first, second = (_joined(half).beats for half in halves)
        if meter in ("المتقارب", "الهزج") and first.endswith("1010") and random() < 0.5:
            first = first[:-1]
        if not (filled := self._fill(first + second, place=1)):
            return None
        text, sounds, _ = _joined(filled)
        letters = _LETTER.findall(text)
        cut = sum(beats <= len(first) for beats in accumulate(len(BEATS[int(sound)]) for sound in sounds))
        if random() < 0.4:
            edges = [at for at, letter in enumerate(letters) if letter[0] == " "]
            cut = min(edges or [cut], key=lambda edge: abs(edge - cut) + 3 * random())
        return [Phrase("".join(letters[:cut]), sounds, ""), Phrase("".join(letters[cut:]).lstrip(), "", "")]

    def _verse(self, mix: Mix) -> Example:
        if random() < 0.01:
            bayt = choice(self.unread)
            return _unheard(*bayt["halves"], (bayt["meter"], None))
        pattern = choices(PATTERNS, cum_weights=self.cumulative)[0]
        real, kind = self.read.get(pattern, []), random()
        if random() < 30 / (30 + len(real)) + (0.2 if pattern[0] == "المتدارك" else 0.03):  # poets prefer its فَعِلُنْ
            halves = self._by_the_book(pattern)
        elif kind < mix.real and len(real) > 500:
            halves = choice(real)
        else:
            is_whole = kind > mix.real + mix.grafted or len(real) < 500
            keeps_rhyme = len(real) > 500 and random() < 0.5  # two halves that rhyme tell الرجز from its neighbours
            halves = [self._graft(half, side, is_whole, keeps_rhyme) for side, half in enumerate(choice(real))]
        if random() < BROKEN:
            side = randrange(2)
            half = [*halves[side]]
            at = randrange(len(half))
            half[at : at + randrange(2)] = [choice(self.words)] * (len(half) < 3 or random() < 0.7)
            halves = [half, halves[1]] if side == 0 else [halves[0], half]
        runs_on = random() < (0.15 if _runs_on(*pattern) else 0.01)
        first, second = (runs_on and self._run_on(halves, pattern[0])) or map(_joined, halves)
        return Example(first.text, second.text, first.sounds + second.sounds, pattern)

    def _no_verse(self, is_prose: bool) -> Example:
        if is_prose:
            words = choice(self.vocalised_prose if random() < 0.5 else self.prose)
            count = randint(4, 14)
            start = randrange(len(words) - count)
            middle = start + count // 2 + choice((-1, 0, 0, 1))
            return _unheard(" ".join(words[start:middle]), " ".join(words[middle : start + count]), None)
        count = randint(2, 5)
        first, second = (_joined(choices(self.words, k=count + randrange(2))) for _ in range(2))
        return Example(first.text, second.text, first.sounds + second.sounds, None)

    def draw(self, mix: Mix) -> Example:
        kind = random()
        first, second, sounds, label = self._verse(mix) if kind > NO_VERSE else self._no_verse(kind < PROSE)
        layout = random()
        if layout < 0.04:  # its middle unmarked
            first, second = f"{first} {second}".strip(), ""
        elif layout < 0.12 and first and second:  # a lone hemistich
            cut = len(bare(first).replace(" ", ""))
            first, sounds = (first, sounds[:cut]) if layout < 0.08 else (second, sounds[cut:])
            second = ""
        if random() < 0.12:
            habit = choice(_CARELESS)
            first, second = first.translate(habit), second.translate(habit)
        return Example(first, second, sounds, label)
