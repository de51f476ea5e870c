"""Headwords: where a gloss starts. A colon alone is a poor cue, so each rule also asks something of the word."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

from baligh.arabic.letters import cue, wordset
from baligh.arabic.words import is_function_word, stem
from baligh.claims.cues import NAME, NOT_HEADWORDS
from baligh.claims.scene import Scene, Sentence
from baligh.sources.book import Span

_W = "[ء-ي]+"
_HIS_WORDS = (
    r"(?P<cited>(?:[وف]?أما |[وف])?قول(?:ها|ه)\b(?: صلى الله عليه وسلم| تعالى| عز وجل)?:? ?"
    r"|و?معنى (?:قوله:? ?)?|[وف]?أما )?"
)
_QUOTED = rf"[وف]?[«(](?P<quoted>{_W}(?: {_W}){{0,2}})[»)]"
_TERM = rf"(?:{_QUOTED}|(?P<term>{_W}(?: {_W}){{0,2}}?))"
# "Here", "also", "with a fatḥa": what may stand between a word and its meaning.
_PLACE = (
    r"(?:،? -?(?:هاهنا|ههنا|ها هنا|هنا|أيضا|في اللغة|في الأصل|في هذا الموضع|في البيت|عندهم|بالفتح|بالكسر|بالضم"
    r"|ب(?:فتح|ضم|كسر) ال\w+(?: و(?:فتح|ضم|كسر)ها)?|في غير هذا(?: ال\w+)?|مقصور|ممدود)-?،?)?"
)
_CLAUSE_START = cue(
    rf"[،؛\]-] |[»)] (?=ال)|\[| (?=و|فال)|قال(?<![^ و\n]قال)(?: {NAME})?: |قال {NAME} (?=ال)|\bعن {NAME}: "
)
# Tried in this order wherever a clause starts.
_AT_CLAUSE = {
    # الصعل: الصغير الرأس (al-ṣaʿl: small of head)
    "colon": cue(rf"{_HIS_WORDS}{_TERM}{_PLACE}: (?:(?:ها? ?)?هنا )?(?:(?P<means>أي|يعني|يريد|هو|هي):? )?"),
    # قوله أبسلوا أي أسلموا (his word ubsilū, that is, they were given up)
    "that_is": cue(
        rf"{_HIS_WORDS}{_TERM}{_PLACE}،? (?P<means>أي|(?:يعني|يريد|أراد|يراد)(?: به| بها)?|معناه|معناها|بمعنى"
        r"|(?:ف|إنما )?ه[وي]|ف?أصله(?= ال)|يقول):? "
    ),
    # ومعنى حفز دفع; وتأويل الأكناف الجوانب (the sense of al-aknāf is sides)
    "sense_of": cue(rf"و?(?:معنى|تأويل) (?:{_QUOTED}|(?P<term>{_W})){_PLACE}:? (?!أي )"),
    # والورد والتورد واحد (al-wird and al-tawarrud are one)
    "same_as": cue(rf"(?P<term>و?ال{_W}) و(?=ال{_W} (?:بمعنى(?: واحد)?|واحد)(?:[.،؛]|$))"),
    # والسراة الظهر (al-sarāh is the back); والجرائر جمع جريرة
    "side_by_side": cue(rf"{_HIS_WORDS}(?:{_QUOTED}|(?P<term>{_W})){_PLACE} (?=[ء-ي])"),
}
# Searched for anywhere in a sentence, if it has the text given first.
_ANYWHERE = {
    # أراد بالمدمع الدمع (by al-madmaʿ he meant tears)
    "meant_by": (
        cue("(?:راد|يريد|عني) ب"),
        cue(rf"\b[وف]?(?P<means>أراد|يريد|يعني|عنى|المراد) ب(?:قوله:? ?)?(?:{_QUOTED}|(?P<term>{_W})):? "),
    ),
    # من الزرف، وهو الزيادة (from al-zarf, which is increase)
    "which_is": (
        cue(" وه[وي] "),
        cue(
            rf"(?<![ء-ي])(?P<cited>من (?=ال|«)|مصدر |تأنيث |جمع |واحدها |واحدتها |الواحد |الواحدة )?(?:{_QUOTED}"
            rf"|(?P<term>{_W}))[،:]? وه[وي] "
        ),
    ),
    # يقال: قبرت الإنسان، إذا دفنته (one says qabartu l-insān when one has buried him)
    "one_says": (
        cue("يقال|يقولون|قولهم|تقول|قيل|^و?قال:"),
        cue(
            r"(?:(?P<cited>\b[وف]?(?:يقال|يقولون|قولهم|تقول|ومنه قيل)(?: منه| أيضا| من ال\w+(?=:))?:? |^و?قال: )"
            r"|(?<=[،؛] )و)(?:قد )?"
            rf"«?(?P<term>{_W}(?: {_W}){{0,6}}?)»?(?:،? يا فتى)?[،:]? (?P<means>إذا|أي):? "
        ),
    ),
}
_EXPLAINING = cue(r"قوله| وال\w+: ال| يقال")
_SPEAKS = cue(r"\b[وف]?(?:قال|يقال|قيل|يقول|يريد|أراد|المعنى|قوله|ذلك|شبه|كنا|كنت|في (?:هذا|غير|المثل))")
# A quick look at a clause's first characters rules most patterns out.
_HEAD_REACH = 60
_SIGNS = {
    "colon": re.compile(": ").search,
    "that_is": cue(r" (?:أي|يعني|يريد|أراد|يراد|معناه|بمعنى|ف?ه[وي]|ف?أصله|يقول)\S? ").search,
    "sense_of": cue("و?(?:معنى|تأويل) ").match,
    "same_as": cue(r"و?ال\w+ وال").match,
}
_MARKED = ("ال", "وال", "فال", "«", "و«", "قوله", "وقوله", "واما", "فاما")
_OWN_BA = wordset("بين بعد بعض بني بنو بلاد بها به بهم بيت")  # their ب is no preposition
_RESTATES = cue("يعني|يريد|أراد|يراد|يقول|معناه")
_IN_THIS_VERSE = cue("يعني|يريد|أراد|عنى|المراد|يراد|يقول")


@dataclass(slots=True)
class Head:
    rule: str
    start: int
    term: Span
    body: int  # where the definition starts
    is_bound: bool
    is_cited: bool  # quoted, or announced as the poet's words or the Arabs'
    is_in_verse: bool
    is_paraphrase: bool  # the cue is "that is" or "he means", not a plain definition


def _goes_on_quoting(scene: Scene, line: int, in_verse: Span, term_end: int, stop: int) -> bool:
    """Whether the prose's next word is the verse's next word, so that the quotation has not ended."""
    ours, theirs = (
        scene.words(term_end, min(stop, term_end + 25)),
        scene.words(in_verse.end, scene.verses[line].span.end),
    )
    return scene.text[term_end] == " " and bool(ours) and ours[:1] == theirs[:1]


def _is_among_glosses(scene: Scene, sentence: Sentence, word: str) -> bool:
    """In a paragraph that explains a speech, a word from that speech needs no colon."""
    text, paragraph = scene.text, scene.book.lines[sentence.line].start
    is_explaining = _EXPLAINING.search(
        text, max(paragraph, sentence.start - 300), min(sentence.stop, sentence.start + 300)
    )
    return bool(is_explaining) and text.find(word[2:], max(scene.span.start, paragraph - 5000), paragraph) >= 0


def _head(scene: Scene, sentence: Sentence, found: re.Match[str], rule: str, shift: int = 0) -> Head | None:
    groups = found.groupdict()
    is_quoted = groups.get("quoted") is not None
    start, end = (shift + at for at in found.span("quoted" if is_quoted else "term"))
    words, lines = scene.words(start, end), scene.candidates(sentence)
    is_cited = is_quoted or start > shift + found.start() + 1
    if not is_cited and words[0][0] in "وف" and len(words[0]) > 3 and start == shift + found.start():
        is_own = sentence.opens_commentary and start == sentence.start
        if words[0][1:3] == "ال" or (
            words[0][0] == "و" and not (is_own and any(words[0] in scene.verses[at].words for at in lines))
        ):
            start, words[0] = start + 1, words[0][1:]
    is_formula = any(word in NOT_HEADWORDS or (word[0] in "وف" and word[1:] in NOT_HEADWORDS) for word in words)
    if _SPEAKS.search(scene.text, start, end) if rule == "one_says" else is_formula:
        return None
    if rule == "meant_by" and not is_quoted and "ب" + words[0] in _OWN_BA:
        return None
    content = [word for word in words if not is_function_word(word)]
    is_defined, is_single = words[0].startswith("ال") and len(words[0]) > 3 and bool(content), len(words) == 1
    anchor = scene.anchor(words, scene.candidates(sentence, reach_back=True) if is_cited else lines)
    is_in_verse = anchor is not None and anchor.words == len(words)
    if rule == "one_says":
        is_headword = (
            bool(content) and not words[0].startswith("لل") and words[0] not in ("له", "لها", "لمن", "في", "من", "ان")
        )
    elif not content:
        is_headword = is_in_verse and rule == "sense_of"
    elif rule == "which_is":
        is_headword = (
            bool(groups["cited"]) or is_quoted or (is_defined and (is_in_verse or scene.echoes(words[0], lines)))
        )
    elif is_in_verse:
        assert anchor
        is_short = len(content) < 3 and (len(words) < 3 or rule == "colon")
        is_headword = is_short and (
            is_quoted or not _goes_on_quoting(scene, anchor.line, anchor.in_verse, end, sentence.stop)
        )
    else:
        is_echo = any(scene.echoes(word, lines) for word in content)
        # The author explains speeches and ḥadīth too: قوله الثرثارون يعني (by "the prattlers" he means).
        is_said_earlier = (
            "قول" in (groups.get("cited") or "")
            and scene.text.find(scene.text[start:end], max(scene.span.start, start - 6000), sentence.start) >= 0
        )
        if is_said_earlier and rule in ("colon", "that_is") and len(content) == len(words) < 3:
            is_headword, groups["means"] = True, "هو" if is_defined else groups["means"]
        elif rule == "colon":
            is_phrase = len(words) == len(content) == 2 and is_echo
            if words[-1].startswith("وال"):  # two forms of one word, unless the first ends another gloss
                is_phrase = (
                    is_defined
                    and len(words) == 2
                    and len(set(stem(words[0])) & set(stem(words[1]))) > 1 + (len(stem(words[0])) > 2)
                )
            is_phrase |= len(words) == 3 and is_defined and words[1] == "من"
            is_headword = is_quoted or is_phrase or (is_single and (is_defined or is_echo))
        elif rule == "that_is" and groups["means"] == "اي":
            is_headword = is_echo and len(words) == len(content) < 3
        else:
            is_headword = is_single and is_defined and (is_echo or _is_among_glosses(scene, sentence, words[0]))
    means = groups.get("means") or ""
    if not is_headword or (means == "يقول" and not is_cited):
        return None
    body = shift + (found.start("means") if means == "اذا" else found.end())
    body += (
        "اما" in (groups.get("cited") or "") and scene.text[body : body + 1] == "ف"
    )  # أما كذا فكذا (as for X, it is Y)
    is_bound, is_paraphrase = (
        bool(_IN_THIS_VERSE.match(means)),
        rule != "meant_by" and (means == "اي" or bool(_RESTATES.match(means))),
    )
    return Head(rule, shift + found.start(), Span(start, end), body, is_bound, is_cited, is_in_verse, is_paraphrase)


def _anywhere(scene: Scene, sentence: Sentence, rule: str) -> Iterator[Head | None]:
    (sign, pattern), own = _ANYWHERE[rule], scene.text[sentence.start : sentence.stop]
    for found in pattern.finditer(own) if sign.search(own) else ():
        yield _head(scene, sentence, found, rule, sentence.start)


def _at_clauses(scene: Scene, sentence: Sentence) -> Iterator[Head | None]:
    text, stop = scene.text, sentence.stop
    lines = scene.candidates(sentence)
    for start in (sentence.start, *(mark.end() for mark in _CLAUSE_START.finditer(text, sentence.start, stop))):
        opening = text[start : min(stop, start + _HEAD_REACH)]
        rules = [rule for rule, sign in _SIGNS.items() if sign(opening)]
        # Most و join two words of one clause, so a bare word needs a pause before it, and a place in the verse.
        word = opening.partition(" ")[0]
        is_paused = start == sentence.start or text[start - 2] in "،؛:"
        if word.startswith(_MARKED) or (
            is_paused and any(word in (words := scene.verses[at].places) or word[1:] in words for at in lines)
        ):
            rules.append("side_by_side")
        for rule in rules:
            if (found := _AT_CLAUSE[rule].match(text, start, stop)) and (head := _head(scene, sentence, found, rule)):
                yield head
                break


def heads(scene: Scene, sentence: Sentence) -> list[Head]:
    """In order. Of two that overlap, the one with the stronger cue stands."""
    found: list[Head] = []
    first, last = (
        (_anywhere(scene, sentence, rule) for rule in ("meant_by", "one_says")),
        _anywhere(scene, sentence, "which_is"),
    )
    for head in filter(None, chain(*first, _at_clauses(scene, sentence), last)):
        rivals = [other for other in found if other.start < head.body and head.start < other.body]
        if all(other.rule == "side_by_side" for other in rivals):
            found = [*(other for other in found if other not in rivals), head]
    return sorted(found, key=lambda head: head.start)
