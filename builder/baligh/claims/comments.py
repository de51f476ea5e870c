"""Rules that propose every kind of claim but glosses. Each reads the formula that opens a sentence."""

from collections.abc import Iterator
from dataclasses import dataclass

from baligh.arabic.letters import WORD
from baligh.arabic.words import is_function_word, stem, stems
from baligh.claims import formulas
from baligh.claims.bounds import covers_verses
from baligh.claims.claim import Claim
from baligh.claims.cues import VERDICT
from baligh.claims.scene import Scene, Sentence
from baligh.sources.book import Span

_LONGEST_STATEMENT = 900
_MOST_VERSES_ASKED = 4
_NEARBY_LINES = 20
_ON_A_PHRASE = ("phrase", "figure", "remark", "case", "syntax")
_CLOSERS = {"«": "»", "(": ")"}


@dataclass(frozen=True, slots=True)
class _Lemma:
    span: Span
    line: int
    end: int  # after any closing mark
    rest: int  # where the comment on it starts


def _lemma(scene: Scene, sentence: Sentence, start: int, is_cited: bool) -> _Lemma | None:
    """The words of a verse that the prose quotes at `start`."""
    text, stop = scene.text, sentence.stop
    close = text.find(_CLOSERS[text[start]], start, stop) if text[start : start + 1] in _CLOSERS else -1
    found = list(WORD.finditer(text, start, close if close > 0 else min(stop, start + 90)))
    words, lines = [word[0] for word in found], scene.candidates(sentence, reach_back=is_cited)
    anchor = scene.anchor(words, lines)
    if close > 0 and (not anchor or anchor.words < len(words)):  # a quotation may be slightly miscopied
        wanted = scene.book.stems(start, close)
        line = next((at for at in lines if 2 * len(wanted & scene.verses[at].stems) > len(wanted)), None)
        nearby = (scene.verses.get(sentence.line + offset) for offset in range(-_NEARBY_LINES, _NEARBY_LINES))
        if line is not None and len(words) == 1 and any(verse and words[0] in verse.places for verse in nearby):
            return None  # it is no slip, but a word of some other verse
        span, end = Span(start + 1, close), close + 1
    elif anchor:
        line, span = anchor.line, Span(found[0].start(), found[anchor.words - 1].end())
        if close > 0:
            end = close + 1
        else:
            end = scene.end_of_quotation(line, anchor.in_verse.end, span.end, stop)
            span = Span(span.start, end)
    else:
        return None
    while (
        close < 0 and " " in text[slice(*span)] and is_function_word(last := scene.words(*span)[-1]) and len(last) < 4
    ):
        span = Span(span.start, span.start + len(text[span.start : span.end - len(last)].rstrip(" ،")))
    rest = end
    while rest < stop and text[rest] in " ،:-":
        rest += 1
    return None if line is None else _Lemma(span, line, end, rest)


def _unmarked_aspect(scene: Scene, start: int, stop: int) -> str | None:
    """What a comment with no formula is about, by the technical words near its start."""
    text, size = scene.text, len(scene.words(start, stop))
    if size < 3 or formulas.REFERS_BACK.match(text, start, stop):
        return None
    found = [
        (m.start(), name)
        for name, cue in (("syntax", formulas.SYNTAX), ("figure", formulas.RHETORIC))
        if (m := cue.search(text, start, min(stop, start + 70)))
    ]
    return min(found)[1] if found else "remark" if size > 5 else None


def _about_words(scene: Scene, index: int, start: int) -> Claim | None:
    sentence, text = scene.sentences[index], scene.text
    statement, stop = Span(sentence.start, sentence.end), sentence.stop
    for named, before, after in formulas.BEFORE:
        opening = before.match(text, start, stop)
        lemma = opening and _lemma(scene, sentence, opening.end(), "قول" in opening[0])
        if opening and lemma and after.match(text, lemma.rest, stop):
            if opening.groupdict():
                return Claim(named, statement, (lemma.line,), Span(opening.start("term"), lemma.end))
            if named == "pronoun" or not all(map(is_function_word, scene.words(*lemma.span))):
                aspect = _unmarked_aspect(scene, start, stop) if named == "remark" else named
                if aspect == "option" and formulas.SYNTAX.search(text, lemma.rest, min(stop, lemma.rest + 40)):
                    aspect = "syntax_option"
                return Claim(aspect, statement, (lemma.line,), lemma.span) if aspect else None
    headed = formulas.HEADED.match(text, start, stop)
    at = headed.end() if headed else start + (text[start] == "و" and not sentence.opens_commentary)
    lemma = _lemma(scene, sentence, at, bool(headed))
    if not lemma or (
        not (headed and text[at] in _CLOSERS)
        and not (headed and lemma.rest > lemma.end + 1)
        and all(map(is_function_word, scene.words(*lemma.span)))
    ):
        return None
    if headed and lemma.rest == stop and (rest := scene.following(index)) and not rest.opens_paragraph:
        return Claim("phrase", Span(sentence.start, rest.end), (lemma.line,), lemma.span)  # قوله كذا، يقول: …
    aspect = next((name for name, cue in formulas.AFTER if cue.match(text, lemma.rest, stop)), None)
    is_quoted = text[at] in _CLOSERS
    # With no cue at all, a sentence is about a verse's word if it opens on it and is no part of a paraphrase.
    is_subject = at > start and not headed and text.startswith("ال", at) and scene.layout.profile.is_punctuated
    is_subject = is_subject and lemma.line in sentence.group and not sentence.cited and text[sentence.start - 2] == "."
    if aspect is None and (is_quoted or is_subject or (headed and not headed[0].startswith("ثم"))):
        aspect = _unmarked_aspect(scene, lemma.rest, stop)
    short = aspect == "phrase" and formulas.THAT_IS.match(text, lemma.rest, stop)
    return (
        Claim(aspect, statement, (lemma.line,), lemma.span, paraphrase=Span(*short.span(1)) if short else None)
        if aspect
        else None
    )


def _in_use(scene: Scene, sentence: Sentence, start: int) -> Claim | None:
    """Forms and phrases of one of the verse's words, with no meaning given."""
    opening = formulas.ONE_SAYS.match(scene.text, start, sentence.stop)
    if not opening or formulas.DEFINES.search(scene.text, opening.end(), sentence.stop):
        return None
    roots = [
        root
        for word in scene.words(opening.end(), sentence.stop)[:2]
        if len(root := stem(word)) > 2 and not is_function_word(word)
    ]
    for line in sentence.group:
        verse = scene.verses[line]
        for word, span in zip(verse.words, verse.spans, strict=True):
            if stem(word) in roots[:1] and not is_function_word(word):
                return Claim("in_use", Span(sentence.start, sentence.end), (line,), Span(*span))
    return None


def verses_echoed(scene: Scene, sentence: Sentence, needed: int) -> tuple[int, ...]:
    """The verses that a sentence is about, judged by the words of theirs that it takes up."""
    said = scene.book.stems(sentence.start, sentence.stop)
    group, cited = sentence.group, sentence.cited
    counts = {line: len(said & scene.verses[line].stems) for line in (*group, *cited)}
    best = max((counts[line] for line in group), default=0)
    best_cited = max((counts[line] for line in cited), default=0)
    if cited and (best_cited >= best or sentence.explains_quotation):
        group, best = cited, best_cited
        if (best < 2 and not sentence.explains_quotation) or cited[-1] != sentence.line - 1:
            return ()
    if best < needed:
        return ()
    if best > 1:
        strong = [line for line in group if counts[line] >= max(2, best / 2.2)]
        group = tuple(range(strong[0], strong[-1] + 1))
    return group if len(group) <= _MOST_VERSES_ASKED else ()


def _parallel(sentence: Sentence, previous: Claim | None) -> tuple[int, ...]:
    """Its "like it" points at whatever was said last, so that must have been the verse or its meaning."""
    if sentence.end == sentence.stop:
        return ()
    if previous and previous.aspect == "meaning" and sentence.start - previous.statement.end < 3:
        return previous.verses
    return sentence.group if sentence.opens_commentary and len(sentence.group) == 1 else ()


def _variant(scene: Scene, sentence: Sentence, start: int, is_close: bool) -> tuple[int, ...]:
    reading = stems(" ".join(scene.words(start, sentence.end)[1:6]))
    counts = {line: len(reading & scene.verses[line].stems) for line in scene.candidates(sentence)}
    best = [line for line, count in counts.items() if count == max(counts.values()) and (count or is_close)]
    return tuple(best) if len(best) == 1 else ()


def _about_verse(scene: Scene, sentence: Sentence, start: int, previous: Claim | None) -> Claim | None:
    text, has_base_text = scene.text, scene.layout.profile.has_base_text
    aspect, needed = next(
        ((name, n) for name, cue, n in formulas.WHOLE if cue.match(text, start, sentence.stop)), ("", 0)
    )
    statement = Span(sentence.start, scene.book.lines[sentence.line].end if aspect == "background" else sentence.end)
    is_first = sentence.opens_commentary or sentence.explains_quotation
    is_close = is_first or (has_base_text and not sentence.cited)  # nothing else is being talked about
    if aspect == "parallel" and previous and previous.term and previous.aspect in _ON_A_PHRASE:
        is_next = sentence.start - previous.statement.end < 3 and sentence.end > sentence.stop
        return Claim("phrase_parallel", statement, previous.verses, previous.term) if is_next else None
    if aspect == "parallel":
        verses = _parallel(sentence, previous)
    elif aspect == "variant":
        verses = _variant(scene, sentence, start, is_close)
    elif aspect == "aim":
        verses = (
            sentence.group
            if is_close and len(sentence.group) <= 2 and (is_first or (previous and previous.aspect == "meaning"))
            else ()
        )
    elif aspect:
        needed = (
            0
            if aspect == "meaning" and needed == 1 and is_close
            else min(needed, 1)
            if is_first
            else needed + (not is_close)
        )
        verses = verses_echoed(scene, sentence, needed)
    elif is_first and has_base_text and _is_paraphrase(scene, sentence):
        aspect, verses = "meaning", verses_echoed(scene, sentence, 3)
    else:
        verses = ()
    return Claim(aspect, statement, verses) if verses else None


def _is_paraphrase(scene: Scene, sentence: Sentence) -> bool:
    """A commentary may open by saying the verse again, with no formula and no technical word."""
    text, (start, stop) = scene.text, (sentence.start, sentence.stop)
    first = scene.words(start, min(stop, start + 20))[:1]
    is_technical = formulas.SYNTAX.search(text, start, stop) or formulas.LEXICAL.search(text, start, stop)
    opens_on_its_word = bool(first) and any(first[0] in scene.verses[line].words for line in sentence.group)
    is_word_list = (opens_on_its_word and "، و" in text[start:stop]) or "«" in text[start:stop]
    return (
        bool(first)
        and not (is_technical or is_word_list)
        and not first[0].startswith(("ال", "وال", "قول", "وقول", "هذ", "قال"))
    )


def _propose(scene: Scene, index: int, previous: Claim | None) -> Claim | None:
    sentence = scene.sentences[index]
    attributed = formulas.ATTRIBUTED.match(scene.text, sentence.start, sentence.stop - 1)
    start = attributed.end() if attributed else sentence.start
    return (
        _about_words(scene, index, start)
        or _about_verse(scene, sentence, start, previous)
        or _in_use(scene, sentence, start)
        or _objection_answered(scene, index)
    )


def _goes_on(scene: Scene, claim: Claim, index: int) -> bool:
    """Whether this sentence finishes the claim's thought."""
    text, sentence = scene.text, scene.sentences[index]
    if claim.aspect == "variant" and VERDICT.match(text, sentence.start, sentence.stop):
        return True
    if claim.kind == "parallel" or sentence.opens_paragraph:
        return False
    is_after_comma = text[sentence.start - 2] == "،"
    if claim.aspect != "meaning" and formulas.EXPLAINS_ON.match(text, sentence.start, sentence.stop):
        own = _propose(scene, index, None)
        return own is None or (is_after_comma and not covers_verses(scene, own.statement, own.verses))
    if not formulas.GOES_ON.match(text, sentence.start, sentence.stop):
        return False
    own = _about_words(scene, index, sentence.start)
    if claim.aspect == "meaning" and (other := _about_verse(scene, sentence, sentence.start, None)):
        return other.aspect != "other_meaning"
    return (
        own is None
        or own.term is None
        or (claim.term is not None and scene.words(*own.term)[0] in scene.words(*claim.term))
    )


def _closing_parallel(scene: Scene, claim: Claim) -> Claim | None:
    """A verse with which a claim ends: كما قال الآخر (as another said)."""
    last = scene.sentences[scene.index_at(claim.statement.end - 1)]
    found = last.end > last.stop and formulas.AS_ANOTHER_SAID.search(
        scene.text, max(last.start, last.stop - 60), last.stop
    )
    if not found or claim.aspect not in ("meaning", *_ON_A_PHRASE):
        return None
    return Claim(
        "phrase_parallel" if claim.term else "parallel", Span(found.start(1), last.end), claim.verses, claim.term
    )


def _objection_answered(scene: Scene, index: int) -> Claim | None:
    """فإن قيل: كيف كذا؟ قلت: … (if someone asks: how so? I say: …)"""
    sentence, after = scene.sentences[index], scene.following(index)
    asked = formulas.IF_ASKED.fullmatch(scene.text, sentence.start, sentence.stop)
    if not (asked and after and scene.text.startswith("قلت", after.start)):
        return None
    verses = verses_echoed(scene, sentence, 1)
    return Claim("objection", Span(after.start, after.end), verses, Span(*asked.span(1))) if verses else None


def propose_comments(scene: Scene) -> Iterator[Claim]:
    previous = None
    for index, sentence in enumerate(scene.sentences):
        if (previous and sentence.start < previous.statement.end) or not (sentence.group or sentence.cited):
            continue
        if claim := _propose(scene, index, previous):
            last = scene.index_at(claim.statement.end - 1)
            while (
                (after := scene.following(last))
                and after.end - claim.statement.start < _LONGEST_STATEMENT
                and _goes_on(scene, claim, last + 1)
            ):
                claim.statement, last = Span(claim.statement.start, after.end), last + 1
            previous = Claim(claim.aspect, claim.statement, claim.verses, claim.term)
            yield claim
            if parallel := _closing_parallel(scene, previous):
                yield parallel
