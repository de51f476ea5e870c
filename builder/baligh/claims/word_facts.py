"""Rules for what an author adds to a gloss: the word's forms, its origin, and his evidence for its sense."""

from collections.abc import Iterator
from itertools import pairwise

from baligh.arabic.letters import cue
from baligh.arabic.words import stem, stems
from baligh.claims.claim import Claim
from baligh.claims.scene import Scene
from baligh.sources.book import Span

_FORMS = r":? (?:أيضا )?[^.،؛:\n]{2,45}(?=[.،؛])"
_INFLECTIONS = {
    "its_plural": cue(rf"[.،؛]? و((?:جمعه|جمعها|الجمع|الجميع|يجمع على|تجمع على){_FORMS})"),  # and its plural is
    "its_singular": cue(rf"[.،؛]? و?((?:واحدها|واحدتها|واحدهم|واحده|الواحد|الواحدة){_FORMS})"),  # one of them is
    "its_verb": cue(rf"[.،؛]? و((?:الفعل منه|الفعل منها|فعله){_FORMS})"),  # and its verb is
    # وأصله من الشد (it comes from "tying"); سميت بذلك لظعنها (she is so called because she travels)
    "its_origin": cue(
        r"(?:[،؛][^.:\n]{2,30}?)??[.،؛]? و?(?:ه[وي] )?((?:أصله|أصلها|الأصل فيه|اشتقاقه|مأخوذة?|مشتقة?"
        r"|(?:إنما )?سميت? (?:بذلك|به|ل)\w*) [^.:\n]{5,220}\.)"
    ),
}
# قال زهير: (Zuhayr said) and a verse; ومنه قوله تعالى: (from it is God's word) and an āya.
_EVIDENCE = cue(
    r"[.،؛]?\s(?:و?من ذلك |ومنه |و?على (?:هذا|ذلك) |كما |و(?=قال|أنشد|في))?"
    r"((?:قال|قالت|قول|قوله|كقول|كقوله|أنشد|في القرآن|في الحديث|في المثل)\b[^.،:\n]{0,45}:(?:\n| [«{][^»}]{5,200}[»}]))"
)
_REACH = 90  # characters that may stand between a definition and its evidence


def _evidence(scene: Scene, gloss: Claim, limit: int) -> Span | None:
    assert gloss.term and gloss.definition
    found = _EVIDENCE.search(scene.text, gloss.definition.end, min(limit, gloss.definition.end + _REACH + 260))
    if (
        not found
        or found.start() > gloss.definition.end + _REACH
        or scene.text.count(".", gloss.definition.end, found.start()) > 1
    ):
        return None
    end = scene.sentences[scene.index_at(found.start(1))].end if found[1].endswith("\n") else found.end()
    quoted = stems(scene.text[scene.text.index(":", found.start(1)) : end])
    root = stem(scene.words(*gloss.term)[0])
    is_other_sense = any(
        word in scene.text[gloss.definition.end : found.start()] for word in ("ايضا", "قيل", " اذا ", "يكون")
    )
    return Span(found.start(1), end) if root in quoted and not is_other_sense else None


def propose_word_facts(scene: Scene, glosses: list[Claim]) -> Iterator[Claim]:
    starts = [*(gloss.definition.start for gloss in glosses if gloss.definition), scene.span.end]
    for gloss, (_, limit) in zip(glosses, pairwise(starts), strict=True):
        if gloss.is_bound or gloss.voice or not (gloss.term and gloss.definition):
            continue
        line = gloss.verses[0] if gloss.verses else gloss.near
        for aspect, formula in _INFLECTIONS.items() if gloss.aspect == "word" else ():
            found = formula.match(scene.text, gloss.definition.end, limit)
            letters = set(stem(scene.words(*gloss.term)[0]))
            is_akin = found and any(
                len(letters - set(word)) < len(letters) / 2 for word in scene.words(*found.span(1))[1:]
            )
            if found and (is_akin or (aspect == "its_origin" and found.start(1) - found.start() < 8)):
                yield Claim(aspect, Span(*found.span(1)), term=gloss.term, sense=gloss.definition, near=line)
        if gloss.aspect != "plural" and (evidence := _evidence(scene, gloss, limit)):
            yield Claim("evidence", evidence, term=gloss.term, sense=gloss.definition, near=line)
