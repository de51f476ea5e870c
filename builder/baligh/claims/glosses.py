"""Rules that propose glosses. A colon alone is a poor cue, so each rule also asks something of the headword."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from baligh.arabic.letters import cue
from baligh.arabic.words import is_function_word, stem, stems
from baligh.claims.claim import Claim
from baligh.claims.cues import NAME, NOT_HEADWORDS
from baligh.claims.scene import Scene, Sentence
from baligh.sources.book import Span

_W = "[ء-ي]+"
_CLAUSE = r"(?:^|(?<=[،؛:] )|(?<=\[))"
_LEMMA = r"(?:(?:[وف]?أما |[وف])?قول(?:ه|ها):? ?|و?معنى (?:قوله:? ?)?)"
_TERM = rf"(?:و?«(?P<quoted>{_W}(?: {_W}){{0,2}})»|(?P<term>{_W}(?: {_W}){{0,2}}?))"
_PLACE = r"(?:،? -?(?:هاهنا|ههنا|ها هنا|هنا|أيضا|في اللغة|في الأصل|في هذا الموضع|في البيت|بالفتح|بالكسر|بالضم|ب(?:فتح|ضم|كسر) ال\w+|مقصور|ممدود)-?،?)?"
_HEADS = {
    # الصعل: الصغير الرأس (al-ṣaʿl: small of head)
    "colon": cue(rf"(?:{_CLAUSE}|(?<= )(?=وال|و«)){_LEMMA}?{_TERM}{_PLACE}: (?:(?P<means>أي|يعني|يريد|هو|هي):? )?"),
    # قوله أبسلوا أي أسلموا (his word ubsilū, that is, they were given up)
    "that_is": cue(
        rf"(?:{_CLAUSE}|(?<= )(?=و)){_LEMMA}?{_TERM}{_PLACE}،? "
        r"(?P<means>أي|يعني(?: به| بها)?|يريد(?: به| بها)?|أراد به|يراد به|معناه|معناها|بمعنى|(?:ف|إنما )?ه[وي]|أصله(?= ال)|(?<=» )يقول):? "
    ),
    # أراد بالمدمع الدمع (by al-madmaʿ he meant tears)
    "meant_by": cue(
        rf"\b[وف]?(?P<means>أراد|يريد|يعني|عنى|المراد) ب(?:قوله:? ?)?(?:«(?P<quoted>[^»]{{2,25}})»|(?P<term>ال{_W})):? "
    ),
    # ومعنى حتى: إلى أن; وتأويل الأكناف الجوانب (the sense of al-aknāf is sides)
    "sense_of": cue(rf"^و?(?:معنى|تأويل) (?:«(?P<quoted>[^»]{{2,25}})»|(?P<term>{_W})):? (?!أي )"),
    # والسراة الظهر (al-sarāh is the back); والجرائر جمع جريرة
    "side_by_side": cue(
        rf"(?:{_CLAUSE}|(?<= )(?=وال|و«))(?:و?«(?P<quoted>{_W})»|(?P<term>{_W})){_PLACE} (?=ال{_W}|جمع |ضرب من |ما [يت]|أن [يت])"
    ),
    # من الزرف، وهو الزيادة (from al-zarf, which is increase)
    "which_is": cue(
        rf"\b(?:من (?=ال|«)|جمع |واحدها |واحدتها |الواحد |الواحدة )(?:«(?P<quoted>{_W})»|(?P<term>{_W}))[،:]? وه[وي] "
    ),
    # يقال: قبرت الإنسان، إذا دفنته (one says qabartu l-insān when one has buried him)
    "one_says": cue(
        rf"(?:\b[وف]?(?:يقال|يقولون|قولهم|تقول)(?: منه| أيضا)?:? |(?<=[،؛] )و)«?(?P<term>{_W}(?: {_W}){{0,4}}?)»?[،:]? (?P<means>إذا|أي):? "
    ),
}
_NEEDS = {"colon": ": ", "meant_by": " ب", "which_is": " وه"}
_SAYS = cue(r"يقال|يقولون|قولهم|تقول")
# وقيل: هي الحمية (and it is said to be zeal) goes on with the last headword.
_ALSO_SAID = cue(rf"(?:^|(?<=[،؛] ))و(?:قيل|قال {NAME})(?: بل)?:? (?:بل )?ه[وي] ")
_DEFINITION_END = cue(
    r"[.؛:؟!(\[\]]| -|،(?! (?:أو|ثم|حتى|إلا|لا|إذا|ف[يت]\w+|و[يت]\w+ ال\w+|التي|الذي) )"
    r"| (?:[وف]?(?:يقال|يقول|قال|قيل|يريد|يعني|أراد|يروى|أنشد|المعنى|قوله|يصف|شبه)|ومنه|ومثله|أي|والجمع|وجمعه|وجمعها|الواحد"
    r"|الواحدة|واحدها|واحدتها|والواحد|والواحدة|وأصله|وهو|وهي|وهذا|كما|كقوله|وإنما|وجعل|وذلك|لأن\w*|من قولهم)\b"
)
_PLURAL_OF = cue(r"(?:هو |هي )?جمع «?[ء-ي]+»?(?: و[ء-ي]+)?(?:[،:]? وه[وي] )?")
# Remarks on form or syntax, which other rules take.
_NO_DEFINITION = cue(
    r"(?:[وف]?(?:يقال|يقول|قال|قيل|يروى|قوله|يجوز|انتصب|ارتفع|نصب|رفع|مصدر|تصغير|تأنيث|مأخوذ|مشتق|أصله|فعيل|فعول|مفعول|فاعل"
    r"|حال|صفة|بدل|خبر|مبتدأ|ظرف|جواب|مثله|كناية|استعارة|لغة|لغتان|معروف|معروفة|واحد|سواء|فعل|فعال|مفعل|فعلان|افتعل|تفعل|الأول"
    r"|لم|قد|لقد|كان|ليس|إنما|إن|لو|يا|هذا|هذه|ذلك|أراد|يريد|يعني|الوجه|الصحيح|أيضا|دعاء|جميعا|كقولك|كقوله|بمنزلة|من قول\w*)\b"
    r"|في موضع|على |مثل(?:[.،]| [لض]|$)|اسم (?:ال)?فاعل|و|ف[اي])"
)
_SUPPORT = cue(r"(?:و?يقال|ومنه|و?قال|وأنشد|وأصله|وفي (?:القرآن|الحديث|المثل)|وجمعه|والجمع|الواحد|وسمي)\b")
_AS_THEY_SAY = cue(r"(?:كما|كأنه|أن|لا|لم|ولا|لأنه) $")
_OPEN_SPEECH = cue(rf"\b[وف]?(?:يقول|قال|قالت|قالوا|قلت|المعنى|يريد|أي|يقال|يروى|قولهم|يقولون)(?! {NAME}:)\b[^.]*$")
_MAX_DEFINITION_WORDS = 16


@dataclass(slots=True)
class _Head:
    rule: str
    start: int
    term: Span
    body: int
    is_bound: bool


def _headword(scene: Scene, sentence: Sentence, found: re.Match[str], rule: str) -> Span | None:
    is_quoted = found.groupdict().get("quoted") is not None
    start, end = (sentence.start + at for at in found.span("quoted" if is_quoted else "term"))
    words, lines = scene.words(start, end), scene.candidates(sentence)
    if not words:
        return None
    opens_clause = not is_quoted and found.start("term") == found.start()
    if opens_clause and words[0][0] in "وف" and len(words[0]) > 3:
        is_in_verse = any(words[0] in scene.verses[line].words for line in lines)
        if words[0][1:3] == "ال" or (words[0][0] == "و" and not (sentence.opens_commentary and is_in_verse)):
            start, words[0] = start + 1, words[0][1:]
    content = [word for word in words if not is_function_word(word)]
    if any(word in NOT_HEADWORDS or (word[0] in "وف" and word[1:] in NOT_HEADWORDS) for word in words):
        return None
    is_defined = words[0].startswith("ال") and len(words[0]) > 3
    if rule in ("one_says", "which_is"):
        return Span(start, end) if content and not is_function_word(words[0]) else None
    is_cited = is_quoted or not opens_clause
    anchor = scene.anchor(words, scene.candidates(sentence, reach_back=is_cited))
    is_in_verse = anchor is not None and anchor.words == len(words)
    is_echo = any(scene.echoes(word, lines) for word in content)
    if not content:
        is_headword = is_in_verse and rule == "sense_of"
    elif rule == "colon":
        is_phrase = (len(words) == 2 and is_echo) or (len(words) == 3 and is_defined and words[1] == "من")
        is_headword = is_in_verse or (len(words) == 1 and (is_defined or is_echo)) or is_quoted
        is_headword |= is_phrase and not is_function_word(words[0]) and not is_function_word(words[-1])
    elif rule == "side_by_side":
        is_plural = scene.text.startswith("جمع ", sentence.start + found.end())
        is_headword = (is_in_verse or is_echo) and (is_defined or is_plural)
    else:
        is_headword = is_in_verse or (len(words) == 1 and is_defined and is_echo)
    return Span(start, end) if is_headword else None


def _heads(scene: Scene, sentence: Sentence) -> list[_Head]:
    text = scene.text[sentence.start : sentence.stop]
    heads: list[_Head] = []
    for rule, pattern in _HEADS.items():
        if _NEEDS.get(rule, "") not in text or (rule == "one_says" and not _SAYS.search(text)):
            continue
        for found in pattern.finditer(text):
            start, body = sentence.start + found.start(), sentence.start + found.end()
            if any(head.start < body and start < head.body for head in heads):
                continue
            if term := _headword(scene, sentence, found, rule):
                means = found.groupdict().get("means") or ""
                is_bound = means.startswith(("يعني", "يريد", "اراد", "عني", "المراد", "يراد", "يقول"))
                heads.append(
                    _Head(
                        rule, start, term, found.start("means") + sentence.start if means == "اذا" else body, is_bound
                    )
                )
    return sorted(heads, key=lambda head: head.start)


def _definition(scene: Scene, start: int, limit: int) -> Span | None:
    text = scene.text
    plural = _PLURAL_OF.match(text, start, limit)
    if not plural and _NO_DEFINITION.match(text, start, limit):
        return None
    stop = _DEFINITION_END.search(text, plural.end() if plural else start, limit)
    end = start + len(text[start : stop.start() if stop else limit].rstrip(" ،"))
    if stop and stop[0] == ":":  # what precedes a colon is another headword, or a verb of speech
        return None
    return Span(start, end) if 0 < len(scene.words(start, end)) <= _MAX_DEFINITION_WORDS else None


def _is_definition(scene: Scene, sentence: Sentence, head: _Head, definition: Span, is_chained: bool) -> bool:
    """The checks that rules with a weak cue need."""
    text, words = scene.text, scene.words(*definition)
    lines = scene.candidates(sentence)
    if head.rule == "one_says":
        return not _AS_THEY_SAY.search(text, sentence.start, head.start) and (
            is_chained or bool(_SAYS.search(text, head.start, head.term.start))
        )
    if head.rule == "which_is":
        return (len(words) < 9 and not is_function_word(words[0])) or words[0] in ("الذي", "التي", "ما", "ان")
    in_speech = not is_chained and _OPEN_SPEECH.search(text, sentence.start, head.start)
    if head.rule == "side_by_side":
        is_plural, is_relative = words[0] == "جمع", words[0] in ("الذي", "التي", "ما", "ان")
        repeats_verse = any(words[0] in scene.verses[line].words for line in lines) and not is_relative
        is_placed = is_chained or head.start == sentence.start or text[head.start - 2] in "،؛"
        is_short = len(words) <= (10 if is_relative else 6) and words[0] not in NOT_HEADWORDS
        return is_plural or (is_placed and is_short and not repeats_verse and not in_speech)
    if head.rule == "colon":
        return not in_speech or text[head.start] == "و"
    is_mid_clause = head.start != sentence.start and text[head.start - 2] not in "،؛:"
    return head.rule != "that_is" or not (in_speech or (is_mid_clause and not is_chained))


def _statement_end(scene: Scene, index: int, term: Span, limit: int) -> int:
    """A gloss keeps the examples and verses with which the author supports it."""
    sentence, after = scene.sentences[index], scene.following(index)
    if limit < sentence.stop:
        return limit
    if after and not after.opens_paragraph and _SUPPORT.match(scene.text, after.start, after.stop):
        roots = {stem(word) for word in scene.words(*term)}
        if after.end - after.start < 300 and not roots.isdisjoint(stems(scene.text[after.start : after.end])):
            return after.end
    return sentence.end


def _claim(scene: Scene, index: int, head: _Head, definition: Span, limit: int) -> Claim:
    text = scene.text
    is_bare_plural = (plural := _PLURAL_OF.match(text, *definition)) and plural.end() >= definition.end
    aspect = "usage" if head.rule == "one_says" else "plural" if is_bare_plural else "word"
    # These two start in mid-clause, where the words before the headword belong to another statement.
    is_embedded = head.rule == "which_is" or (aspect == "usage" and head.term.start - head.start < 3)
    start = head.term.start - (text[head.term.start - 1] == "«") if is_embedded else head.start
    statement = Span(start, max(definition.end, _statement_end(scene, index, head.term, limit)))
    return Claim(aspect, statement, term=head.term, definition=definition, is_bound=head.is_bound)


def propose_glosses(scene: Scene) -> Iterator[Claim]:
    last: Claim | None = None
    for index, sentence in enumerate(scene.sentences):
        heads = _heads(scene, sentence)
        if last and last.definition and sentence.start - last.definition.end < 4 and not heads:
            also = _ALSO_SAID.match(scene.text[sentence.start : sentence.stop])
            if also and (definition := _definition(scene, sentence.start + also.end(), sentence.stop)):
                yield Claim("word", Span(sentence.start, sentence.end), term=last.term, definition=definition)
        kept: list[tuple[_Head, Span]] = []
        for at, head in enumerate(heads):
            # A gloss inside another's definition (جمع قلوص، وهي الفتية) does not end it.
            limit = next((other.start for other in heads[at + 1 :] if other.rule != "which_is"), sentence.stop)
            definition = _definition(scene, head.body, limit)
            is_chained = bool(kept) and head.start - kept[-1][1].end < 4
            if definition and _is_definition(scene, sentence, head, definition, is_chained):
                kept.append((head, definition))
            elif kept and is_chained and scene.text[head.start - 2] not in "،؛" and head.rule != "colon":
                # That was no headword, so it did not end the definition before it.
                longer = _definition(scene, kept[-1][0].body, limit)
                kept[-1:] = [(kept[-1][0], longer)] if longer else []
        for at, (head, definition) in enumerate(kept):
            others = (other for other, _ in kept[at + 1 :] if other.rule not in ("which_is", "one_says"))
            last = _claim(scene, index, head, definition, next((other.start for other in others), sentence.stop))
            yield last
