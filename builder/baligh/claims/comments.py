"""Rules that propose every kind of claim but glosses. Each reads the formula that opens a sentence."""

from collections.abc import Iterator
from dataclasses import dataclass

from baligh.arabic.letters import WORD, cue
from baligh.arabic.words import is_function_word, stems
from baligh.claims.claim import Claim
from baligh.claims.cues import NAME, VERDICT
from baligh.claims.scene import Scene, Sentence
from baligh.sources.book import Span

_HIS_WORDS = r"(?:قول(?:ه|ها):? ?)"
_ATTRIBUTED = cue(rf"و?قال {NAME}:? ")
# Formulas that stand before the words of the verse, and what must follow those words.
_BEFORE = [
    # وانتصب مقبلا على الحال (muqbilan is accusative as a circumstance)
    (
        "case",
        cue(rf"[وف]?(?:انتصب|ارتفع|انجر|ينتصب|يرتفع|نصب|رفع|انتصاب|ارتفاع)ت? {_HIS_WORDS}?"),
        cue(r"(?:على|ب|لأن)"),
    ),
    ("case", cue(rf"و?موضع {_HIS_WORDS}?"), cue(r".{0,30}(?:نصب|رفع|جر|حال|الإعراب)")),
    # وجواب إذا طاروا (the answer of "when" is "they fly")
    ("slot", cue(rf"و?(?P<term>جواب|خبر|مفعول|فاعل|العامل في) {_HIS_WORDS}?"), cue(r"\W*\w")),
    # والضمير في منها يعود إلى السلم (the pronoun in minhā goes back to "peace")
    (
        "pronoun",
        cue(rf"و?(?:الضمير|الهاء) (?:في|من) {_HIS_WORDS}?"),
        cue(r".{0,25}(?:[يت]عود|[يت]رجع|راجع|عائد|ضمير)|ل(?!يس)"),
    ),
    # والباء في بنصري زائدة (the bāʾ in bi-naṣrī is redundant)
    (
        "particle",
        cue(rf"و?(?P<term>(?:الباء|اللام|الواو|الفاء|الكاف|الألف|التاء|الهاء) (?:في|من)) {_HIS_WORDS}?"),
        cue(r"\W*\w"),
    ),
    # وإنما خص الشتاء لأن (he singled out winter because)
    ("reason", cue(r"و?(?:إنما (?:قال|خص|ذكر)|خص|ذكر|قال):? "), cue(r".{0,40}?\bلأن")),
    # وأصل الندبة الدعاء (the root sense of al-nudba is calling)
    ("origin", cue(r"و?(?:أصل|اشتقاق|الأصل في) "), cue(r"\W*\w")),
    # وكنى بالثياب عن القلب (by "clothes" he alluded to the heart)
    ("figure", cue(r"و?(?:كنى ب|استعار )"), cue(r"\W*\w")),
    # ومعنى طلق اليدين أنه سخي ("open-handed" means that he is generous)
    ("phrase", cue(rf"و?معنى {_HIS_WORDS}?|و?(?:أراد|يريد|يعني|أشار|المراد) بقول(?:ه|ها):? ?"), cue(r"\W*\w")),
]
_HEADED = cue(rf"(?:[وف]?أما |[وف])?{_HIS_WORDS}")
_MAY_BE = r"(?:ف?(?:هو|هي|إنه|إنما) )?(?:(?:يجوز|يحتمل) أن [يت]كون )?"
# Formulas that follow the words of the verse.
_AFTER = [
    ("case", cue(
        _MAY_BE + r"(?:(?:انتصب|ارتفع|انجر|[يت]نتصب|[يت]رتفع|انتصابه|ارتفاعه|موضعه|منصوب|مرفوع|مجرور|معطوف|مبتدأ|تمييز)ا?\b"
        r"|في موضع (?:ال)?(?:حال|نصب|رفع|جر|صفة|خبر|مفعول|بدل|ظرف)|(?:نصب|رفع|عطف)ه? (?:على|ب)|حال(?:ا)?(?: من| ل|[،.])"
        r"|بدلا? من|صفة ل|من صفة|ظرفا? ل|خبر (?:ال)?(?:مبتدأ|ابتداء|كان)|مفعولا? (?:له|به|ثان)|جواب )"
    )),
    ("figure", cue(_MAY_BE + r"(?:كناية|استعارة|مستعار|مجاز|تعريض|التفات|تهكم|تشبيه|(?:هذا )?مثل(?:[،.]| ل| ضربه))")),
    ("origin", cue(_MAY_BE + r"(?:أصله|أصلها|الأصل فيه|مأخوذة?|مشتقة?|اشتقاقه|من قولهم|من قولك)\b")),
    ("form", cue(_MAY_BE + r"(?:مصدر|تصغير|تأنيث|تثنية|اسم (?:ال)?(?:فاعل|مفعول)|فعيل|فعول|فعلان|مفعال|مفعل|افتعل|تفعل|تفاعل|فعال|فعلة|منسوب)\b")),
    ("phrase", cue(r"(?:فإنه |فإنما |إنما )?(?:أي|ف?يريد|يعني|أراد|ف?يقول|يصف|ف?معناه|ف?المعنى|ف?المراد|يراد)\b")),
]  # fmt: skip
_SYNTAX = cue(
    r"\b[وف]?(?:حذف|أضمر|إضمار|التقدير|تقديره|الضمير|الإعراب|المضاف|العامل|الجملة|المفعول|الابتداء|الشرط|الاستثناء|النصب)"
)
# Formulas that speak of the verse as a whole, and how many of its words the sentence must take up.
_WHOLE = [
    ("meaning", cue(r"(?:[وف]?يقول|والشاعر يقول|[وف]?معنى (?:البيت|البيتين)|المعنى|و?تلخيص المعنى)\b"), 1),  # he says
    ("meaning", cue(r"(?:[وف]المعنى|ومعنى الكلام|و?المراد|يريد|يصف|وصف|أي|أراد|يعني|معناه|تقول)\b"), 2),  # the sense is
    ("simile", cue(r"[وف]?(?:شبه|يشبه|إنما شبه) (?=.* ب)"), 1),  # he likened
    ("variant", cue(rf"و?(?:يروى|(?:قد )?روي|(?:روى|رواه|يرويه) {NAME}|بعضهم (?:يروي|يرويه)|في رواية)\b"), 1),  # it is also read
    ("background", cue(  # the occasion of these verses was
        r"و?(?:(?:كان )?(?:ال)?سبب (?:في )?(?:هذه الأبيات|هذا الشعر|ذلك أن)|(?:كان من )?خبر هذه الأبيات|هذه الأبيات قالها"
        r"|كان من (?:خبره|حديثه|قصته) أن|قال هذا (?:الشعر|حين|لما)|كانت العرب|كان من عاد\w+)"
    ), 1),
    ("parallel", cue(  # like it are another's words
        r"و?(?:مثله|نحوه|(?:مثل|نحو|يشبه|قريب من) هذا|في طريقته|في (?:هذا المعنى|معناه)|نحو منه|قريب منه|أخذه"
        r"|(?:هذا|هو)(?: البيت| المعنى)? (?:كقول|(?:مثل|نحو|من|مأخوذ من|منقول من|يشبه) قول|كما قال))"
    ), 0),
]  # fmt: skip
# Sentences that cannot stand without the one before: وذلك أن (and that is because), والآخر (and the other).
_GOES_ON = cue(
    r"(?:وذلك|وذاك|لأن\w*|أي|[وف]?كأنه (?:قال|أراد)|فكأن\w*|و?التقدير|ألا ترى|ثم قال|ثم أخذ|فلذلك|ولذلك|يدل على|ويدل على"
    r"|و?أحدهما|(?:و|والوجه )(?:الآخر|الثاني|الثالث)|و?يجوز (?:أيضا )?أن|ويحتمل أن|ف?يكون|ويكون|وإن شئت|وإن جعلت|فلما|فإذا|بل)\b"
)
_EXPLAINS_ON = cue(r"(?:[وف]?المعنى|و?معناه|و?المراد|يريد|يعني|وهو|وهي|وهما)\b")
_REFERS_BACK = cue(r".{0,25}(?:قد (?:مضى|تقدم|مر|فسر\w*|ذكر\w*)|على ما (?:تقدم|مضى))")
_LONGEST_STATEMENT = 900
_MOST_VERSES_ASKED = 4


@dataclass(frozen=True, slots=True)
class _Lemma:
    span: Span
    line: int
    rest: int  # where the comment on it starts


def _lemma(scene: Scene, sentence: Sentence, start: int, is_cited: bool) -> _Lemma | None:
    """The words of a verse that the prose quotes at `start`."""
    text = scene.text
    close = text.find("»", start, sentence.stop) if text.startswith("«", start) else -1
    found = list(WORD.finditer(text, start, close if close > 0 else min(sentence.stop, start + 90)))
    words, lines = [word[0] for word in found], scene.candidates(sentence, reach_back=is_cited)
    anchor = scene.anchor(words, lines)
    if close > 0 and (not anchor or anchor.words < len(words)):  # a quotation may be slightly miscopied
        wanted = stems(text[start:close])
        line = next((at for at in lines if 3 * len(wanted & scene.verses[at].stems) > 2 * len(wanted)), None)
        return _Lemma(Span(start + 1, close), line, close + 1) if line is not None and len(words) > 1 else None
    if not anchor:
        return None
    end = found[anchor.words - 1].end()
    return _Lemma(Span(found[0].start(), end), anchor.line, close + 1 if close > 0 else end)


def _skip_marks(text: str, at: int, stop: int) -> int:
    while at < stop and text[at] in " ،:-":
        at += 1
    return at


def _about_words(scene: Scene, sentence: Sentence, start: int) -> Claim | None:
    text, stop = scene.text, sentence.stop
    statement = Span(sentence.start, sentence.end)
    for aspect, before, after in _BEFORE:
        if (opening := before.match(text, start, stop)) and (lemma := _lemma(scene, sentence, opening.end(), False)):
            rest = _skip_marks(text, lemma.rest, stop)
            if after.match(text, rest, stop):
                term = lemma.span
                if opening.groupdict():
                    term = Span(opening.start("term"), lemma.rest)
                elif all(map(is_function_word, scene.words(*term))) and aspect != "pronoun":
                    return None
                return Claim(aspect, statement, (lemma.line,), term)
    headed = _HEADED.match(text, start, stop)
    at = headed.end() if headed else start + (text[start] == "و" and not sentence.opens_commentary)
    lemma = _lemma(scene, sentence, at, bool(headed))
    if not lemma or all(map(is_function_word, scene.words(*lemma.span))):
        return None
    rest = _skip_marks(text, lemma.rest, stop)
    aspect = next((aspect for aspect, after in _AFTER if after.match(text, rest, stop)), None)
    if aspect is None and headed and len(scene.words(rest, stop)) > 4 and not _REFERS_BACK.match(text, rest, stop):
        aspect = "syntax" if _SYNTAX.search(text, rest, stop) else "remark"
    return Claim(aspect, statement, (lemma.line,), lemma.span) if aspect else None


def verses_echoed(scene: Scene, sentence: Sentence, end: int, needed: int) -> tuple[int, ...]:
    """The verses that a statement is about, judged by the words of theirs that it takes up."""
    said = stems(scene.text[sentence.start : end])
    group, cited = sentence.group, sentence.cited
    counts = {line: len(said & scene.verses[line].stems) for line in (*group, *cited)}
    best = max((counts[line] for line in group), default=0)
    best_cited = max((counts[line] for line in cited), default=0)
    if cited and best_cited >= best:
        group, best = cited, best_cited
        if best < 2 or cited[-1] != sentence.line - 1:
            return ()
    if best < needed:
        return ()
    if best > 1:
        strong = [line for line in group if counts[line] >= max(2, best / 3)]
        group = tuple(range(strong[0], strong[-1] + 1))
    return group if len(group) <= _MOST_VERSES_ASKED else ()


def _about_verse(scene: Scene, index: int, start: int, previous: Claim | None) -> Claim | None:
    sentence, text = scene.sentences[index], scene.text
    aspect, needed = next(((name, n) for name, rule, n in _WHOLE if rule.match(text, start, sentence.stop)), ("", 0))
    statement = Span(sentence.start, sentence.end)
    if aspect == "parallel":
        # "Like it" points at whatever was said last, so that must have been the verse's meaning.
        if previous and previous.aspect == "meaning" and sentence.start - previous.statement.end < 3:
            return Claim(aspect, statement, previous.verses) if sentence.end > sentence.stop else None
        is_sure = sentence.opens_commentary and len(sentence.group) == 1 and sentence.end > sentence.stop
        return Claim(aspect, statement, sentence.group) if is_sure else None
    if not aspect:
        return None
    is_close = scene.layout.profile.has_base_text and not sentence.cited
    if aspect == "variant":
        reading = stems(" ".join(scene.words(start, sentence.end)[1:6]))
        lines = [line for line in scene.candidates(sentence) if reading & scene.verses[line].stems]
        if not lines and not sentence.cited and len(sentence.group) == 1:
            lines = list(sentence.group) if is_close or sentence.opens_commentary else []
        return Claim(aspect, statement, tuple(lines)) if len(lines) == 1 else None
    if aspect == "meaning" and needed == 1 and (is_close or sentence.opens_commentary):
        needed = 0
    elif aspect == "meaning" and (len(scene.words(start, sentence.stop)) < 8):
        return None
    elif sentence.opens_commentary:
        needed = min(needed, 1)
    elif aspect == "meaning":
        needed += 1
    if aspect == "background":
        statement = Span(sentence.start, scene.book.lines[sentence.line].end)
    verses = verses_echoed(scene, sentence, sentence.stop, needed)
    return Claim(aspect, statement, verses) if verses else None


def _extend(scene: Scene, index: int, claim: Claim) -> int:
    """Take in the sentences that finish the thought. Returns the index of the last."""
    text = scene.text
    while (after := scene.following(index)) and after.end - claim.statement.start < _LONGEST_STATEMENT:
        is_verdict = claim.aspect == "variant" and VERDICT.match(text, after.start, after.stop)
        is_sequel = claim.aspect not in ("meaning", "parallel") and text[scene.sentences[index].stop] == "،"
        is_sequel = is_sequel and _EXPLAINS_ON.match(text, after.start, after.stop)
        goes_on = _GOES_ON.match(text, after.start, after.stop) and not after.opens_paragraph
        if not (is_verdict or is_sequel or (goes_on and claim.aspect != "parallel")):
            break
        index += 1
        claim.statement = Span(claim.statement.start, max(claim.statement.end, after.end))
    return index


def propose_comments(scene: Scene) -> Iterator[Claim]:
    previous, taken = None, -1
    for index, sentence in enumerate(scene.sentences):
        if index <= taken or not (sentence.group or sentence.cited):
            continue
        attributed = _ATTRIBUTED.match(scene.text, sentence.start, sentence.stop - 1)
        start = attributed.end() if attributed else sentence.start
        if claim := _about_words(scene, sentence, start) or _about_verse(scene, index, start, previous):
            taken = _extend(scene, index, claim)
            previous = Claim(claim.aspect, claim.statement, claim.verses)
            yield claim
