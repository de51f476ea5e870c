"""Which choice a reply gives. A large model names a letter; a small fine-tuned one says the answer itself.

The reader never sees the key, and gives nothing where a reply could mean two choices.
"""

from collections.abc import Sequence

from rapidfuzz import fuzz

from baligh.arabic.letters import WORD, cue, normalise, plain, wordset
from baligh.arabic.words import without_article

_SIGNS = ("ابجد", "abcd", "1234", "١٢٣٤", "۱۲۳۴")
_ORDINALS = ("الاول", "الثاني", "الثالث", "الرابع")
_PLACES = {sign: place for signs in (*_SIGNS, _ORDINALS) for place, sign in enumerate(signs)}
_LABEL = rf"(?P<label>{'|'.join(_PLACES)})(?:(?<=ل)ي|(?<=[يثع])ة)?(?!\w)"
_NOUN = "(?:الخيار|الاختيار|الحرف|حرف|رقم|option|choice|letter)"
# A label stands apart from what follows it, unlike the "A" of "A camel" or the "2" of "2.5".
_OPENING = cue(rf"\W*(?:{_NOUN}\W+)?{_LABEL}(?=[ \t]*(?:$|[^\w\s](?!\d)|\n|هو |هي |is |لأن|because))")
_OPENING_LETTER = cue(r"\W*(?P<label>[أبجد])\s")
# "The right answer is", or a key of a JSON object.
_VERDICT = cue(
    r"(?<!\w)[وف]?(?:الجواب|الإجابة|الصواب|أختار|answer|(?:الخيار|الاختيار)(?= الصحيح)|choice(?=\W*:))"
    r"(?: (?:الصحيحة?|النهائية?))?(?:\W+(?:هو|هي|is))?(?!\w)"
)
_MARKED = cue(rf"(?:(?<![^\s(\[])|(?<=\*))(?P<label>[أبجدa-d])[)\]]|{_NOUN}\W+(?P<named>[أبجدa-d1-4])(?!\w)")
_ALTERNATIVE = cue(rf"\W*(?:(?:أو|أم|و|or|and)\W*)?{_LABEL}")
_DENIED = cue(rf"(?<!\w)(?:و?ليست?|و?لا|not) (?:هو )?(?:{_NOUN} )?\(?{_LABEL}(?:(?!بل |but )[^\n،,.])*")
_NEGATIONS = wordset("لا ليس ليست وليس وليست ولا غير")
_LEAST_LIKENESS, _LEAST_LEAD, _LEAST_OPENING = 85, 15, 4  # two scores out of 100, and a number of words


def _words(text: str) -> list[str]:
    return [without_article(word.replace("ة", "ه")) for word in WORD.findall(text)]


def _occurrences(choice: list[str], said: list[str]) -> list[range]:
    """The first word may carry a particle, as in "and X"."""
    found = []
    for start in range(len(said) - len(choice) + 1) if choice else ():
        first = said[start]
        opens = first == choice[0] or (first[0] in "وفب" and first[1:] == "ال" + choice[0])
        if opens and said[start + 1 : start + len(choice)] == choice[1:]:
            found.append(range(start, start + len(choice)))
    return found


def _quoted(said: list[str], choices: Sequence[list[str]]) -> set[int]:
    """The choices that are said whole, and neither denied nor merely part of a longer one."""
    found = [(place, where) for place, choice in enumerate(choices) for where in _occurrences(choice, said)]
    return {
        place
        for place, where in found
        if _NEGATIONS.isdisjoint(said[max(where.start - 1, 0) : where.start])
        and not any(len(other) > len(where) and where[0] in other and where[-1] in other for _, other in found)
    }


def _in_words(text: str, choices: Sequence[list[str]]) -> set[int]:
    said = _words(text)
    if not said or (quoted := _quoted(said, choices)) or said[0] in _NEGATIONS:
        return quoted if said else set()
    if len(said) >= _LEAST_OPENING and (begun := {p for p, c in enumerate(choices) if c[: len(said)] == said}):
        return begun
    *_, (second, _), (best, place) = sorted(
        (fuzz.ratio(" ".join(said), " ".join(choice)), place) for place, choice in enumerate(choices)
    )
    return {place} if best >= _LEAST_LIKENESS and best - second >= _LEAST_LEAD else set()


def _marked(text: str) -> set[int]:
    return {_PLACES[found["label"] or found["named"]] for found in _MARKED.finditer(text)}


def _opening(text: str, choices: Sequence[list[str]]) -> set[int]:
    """What the first line gives. A label followed by another label, or by another choice's words, gives both."""
    line, _, rest = text.strip(" \n:*").partition("\n")
    whole = {place for place, choice in enumerate(choices) if choice and choice == _words(line)}
    if whole or not (found := _OPENING.match(line) or _OPENING_LETTER.match(line)):
        return whole or _in_words(line, choices) | _marked(line)
    after = line[found.end() :]
    if (found["label"].isdigit() or found["label"] + after[:1] == "a:") and any(map(str.isalpha, after)):
        return _in_words(after, choices)  # a numbered list, or the "A:" that follows a "Q:"
    places = {_PLACES[found["label"]]} | {place for place, choice in enumerate(choices) if choice == _words(after)}
    if _words(after) not in choices and (other := _ALTERNATIVE.match(after)):
        places.add(_PLACES[other["label"]])
    # The list of choices, said again, chooses nothing.
    if (listed := _OPENING.match(rest.strip().partition("\n")[0])) and _PLACES[listed["label"]] == max(places) + 1:
        places.add(_PLACES[listed["label"]])
    return places | (_marked(after) if len(_marked(after)) > 2 else set())


def _view(text: str) -> str:
    return plain(normalise(text)).lower()


def chosen_in(reply: str, question: str, choices: Sequence[str], is_cut: bool = False) -> int | None:
    """The last verdict that is announced; or else what the reply opens with; or else the one choice that it names.

    A reply that was cut off might have gone on to change its mind, so only its opening or a verdict counts.
    """
    text, options = _DENIED.sub(" ", _view(reply)), [_words(_view(choice)) for choice in choices]
    for line in filter(None, map(str.strip, _view(question).splitlines())):
        text = text.replace(line, " ") if len(line.split()) > 2 else text  # a small model often repeats the question
    if exact := [place for place, option in enumerate(options) if option and option == _words(text)]:
        return exact[0] if len(exact) == 1 else _to_the_letter(reply, choices)
    verdicts = (_opening(text[found.end() :], options) for found in reversed([*_VERDICT.finditer(text)][-8:]))
    places = next(filter(None, verdicts), None) or _opening(text, options)
    if not (places or is_cut):
        places = _in_words(text, options) | _marked(text)
    return min(places) if len(places) == 1 else None


def _to_the_letter(reply: str, choices: Sequence[str]) -> int | None:
    """Choices that differ only in their vowels."""
    return next((place for place, choice in enumerate(choices) if choice == reply.strip(" .\n")), None)
