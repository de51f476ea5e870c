"""The one gate through which every claim passes, whoever proposed it."""

from collections.abc import Iterable
from itertools import pairwise

from baligh.arabic.letters import cue, cuts_word, wordset
from baligh.arabic.words import is_function_word, stems_of, without_article
from baligh.claims.bounds import before_next_word, covers_verses, points_at_nothing, tidy, unclosed
from baligh.claims.claim import Claim, Refusal
from baligh.claims.context import place_glosses
from baligh.claims.scene import Scene
from baligh.claims.stance import is_rejected, voice_at
from baligh.sources.book import Span

_LONGEST_ANSWER = 1600  # characters
_ENDS_NO_DEFINITION = wordset("لا بأن أول كل بعض غير على مع بين عند ذو ذات ذي أنه كان ولا وما من في هو هي")
# A question, a quotation, a point of grammar, or a pointer to what was said before.
_DEFINES_NOTHING = cue(
    r"^(?:«|(?:كيف|متى|هل|أين|بناء|مفتعل|مستفعل|متفعل|منفعل|اسم ل\w+ [يت]\w+$)\b)"
    r"|\b(?:مستثنى|محذوف|مضمر|في موضع (?:ال)?(?:مفعول|حال|صفة|نصب|رفع|جر|خبر)|ف(?:اكتفى|خفف|حذف|أضمر|قلب|رخم|وضع|أقام)"
    r"|بالألف والتاء|ذلك صفت\w+|الذي ذكر\w*|الهاء|للإلحاق|اسم (?:ليت|إن|كان|لعل)|معنى (?:مفعول|فاعل)|يسميه"
    r"|ال(?:نصب|رفع|جر) فيه)\b|\bفي ذلك$|^(?:أصح|أجود|أفصح|أشهر|تفعال .*|ما \w+ منه[ام]?)$"
)
_PREPOSITIONS = wordset("في من على عن إلى مع")
_FEWEST_WORDS = {"simile": 4, "background": 10, "variant": 2, "remark": 5, "syntax": 4}


def _only_completes(words: list[str], meaning: list[str]) -> bool:
    """ "That is" often brings back the poet's words with what he left out, or explains just one of them."""
    is_complement = meaning[0] in _PREPOSITIONS and words[0] not in _PREPOSITIONS and words[0][0] not in "بلك"
    is_repeated = len(words) > 1 and stems_of(words) <= stems_of(meaning)
    return is_complement or is_repeated or 2 * len(meaning) < len(words) < 7


def _gloss_objection(scene: Scene, claim: Claim, term: Span, definition: Span) -> str | None:
    words, meaning = scene.words(*term), scene.words(*definition)
    text = scene.text[slice(*definition)]
    if not words or not meaning or any(mark in text for mark in ".\n؟{") or unclosed(text):
        return "not_a_definition"
    if (
        term.start >= definition.start
        or meaning[-1] in _ENDS_NO_DEFINITION
        or isinstance(tidy(scene, definition, keep_start=True), str)
    ):
        return "cut_short"
    if [*map(without_article, words)] == [*map(without_article, meaning)] or (
        all(map(is_function_word, meaning)) and not all(map(is_function_word, words))
    ):
        return "not_a_definition"
    if _DEFINES_NOTHING.search(text) or (claim.is_restated and claim.is_bound and _only_completes(words, meaning)):
        return "not_a_definition"
    return None


def _objection(scene: Scene, claim: Claim) -> str | None:
    """Why a claim cannot stand, if so. On the way it gets its final boundaries and its voice."""
    spans = [span for span in (claim.statement, claim.term, claim.definition) if span]
    if not all(scene.span.start <= span.start < span.end <= scene.span.end for span in spans):
        return "outside_entry"
    if any(cuts_word(scene.text, *span) for span in spans):
        return "mid_word"
    if claim.term and claim.definition:
        if reason := _gloss_objection(scene, claim, claim.term, claim.definition):
            return reason
    elif claim.kind == "gloss" or not (claim.verses or claim.sense):
        return "no_verse"
    if claim.aspect == "poet":  # the name stands inside "X said:", which is no speaker's cue and needs no more
        return None
    core = claim.definition.start if claim.definition else claim.statement.start + 1
    voice = None if claim.sense or claim.kind == "parallel" else voice_at(scene, core if claim.definition else core + 1)
    if is_rejected(scene, claim, voice):
        return "rejected_by_author"
    starts_on_term = claim.term is not None and claim.term.start == claim.statement.start
    if claim.term and claim.term.start == claim.statement.start + 1 and scene.text[claim.statement.start] in "وف":
        claim.statement, starts_on_term = Span(claim.term.start, claim.statement.end), True
    if claim.term and (claim.definition or (claim.aspect == "phrase" and claim.term.start >= claim.statement.start)):
        said_by_then = claim.definition.end if claim.definition else claim.term.end + 4
        claim.statement = before_next_word(scene, claim.statement, claim.term, said_by_then)
    statement = tidy(scene, claim.statement, keep_start=starts_on_term)
    if claim.definition and (isinstance(statement, str) or statement.end < claim.definition.end):
        statement = tidy(scene, Span(claim.statement.start, claim.definition.end), keep_start=starts_on_term)
    if isinstance(statement, str):
        return statement
    if points_at_nothing(scene, statement) and not starts_on_term and claim.kind != "parallel":
        return "dangling_start"
    if statement.end - statement.start > _LONGEST_ANSWER:
        return "too_long"
    said = len(scene.words(*statement)) - len(
        scene.words(*claim.term) if claim.term and claim.term.start >= statement.start else ()
    )
    if said < _FEWEST_WORDS.get(claim.aspect, 1 if claim.definition or claim.aspect == "slot" else 2):
        return "cut_short"
    if claim.aspect == "meaning" and not covers_verses(scene, statement, claim.verses):
        return "cut_short"
    if claim.kind == "parallel" and not claim.sense and "\n" not in scene.text[slice(*statement)]:
        return "cut_short"
    claim.statement, claim.voice = statement, voice
    return None


def _repeats(claim: Claim, other: Claim) -> bool:
    if (
        "poet" in (claim.aspect, other.aspect)
        or (claim.kind == "parallel") != (other.kind == "parallel")
        or (claim.sense and other.sense)
    ):
        return claim.aspect == other.aspect and claim.statement == other.statement
    if claim.definition and other.definition:
        return (
            claim.definition.start < other.definition.end
            and other.definition.start < claim.definition.end
            and (claim.term is not None and other.term is not None and claim.term.end == other.term.end)
        )
    ours, theirs = claim.statement, other.statement
    shared = min(ours.end, theirs.end) - max(ours.start, theirs.start)
    if claim.definition or other.definition:  # a gloss inside a comment is its own fact, unless both open together
        return (
            abs(ours.start - theirs.start) < 8 and shared > 0 and {claim.aspect, other.aspect} & _SAME_AS_GLOSS != set()
        )
    return 2 * shared > min(ours.end - ours.start, theirs.end - theirs.start)


_SAME_AS_GLOSS = {"phrase", "remark", "syntax", "in_use"}


def _end_before(scene: Scene, claim: Claim, after: Claim) -> None:
    """A paraphrase that runs on into a list of glosses ends where the list starts."""
    start, cut = claim.statement.start, after.statement.start - 2
    if (
        claim.kind != "gloss"
        and after.aspect in ("word", "plural")
        and start < cut < claim.statement.end - 3
        and scene.text.startswith(" وال", cut)
    ):
        shorter = tidy(scene, Span(start, cut), keep_start=True)
        if (
            claim.aspect in ("meaning", "simile")
            and isinstance(shorter, Span)
            and covers_verses(scene, shorter, claim.verses)
        ):
            claim.statement = shorter


def admit(scene: Scene, proposals: Iterable[Claim]) -> tuple[list[Claim], list[Refusal]]:
    """Of two proposals for one fact, the first stands."""
    by_sentence: dict[int, list[Claim]] = {}
    admitted, refusals = [], []
    for claim in proposals:
        if reason := _objection(scene, claim):
            refusals.append(Refusal(reason, claim.statement, claim.miner))
            continue
        touched = range(scene.index_at(claim.statement.start), scene.index_at(claim.statement.end - 1) + 1)
        twin = next((other for at in touched for other in by_sentence.get(at, ()) if _repeats(claim, other)), None)
        if twin is None:
            admitted.append(claim)
            for at in touched:
                by_sentence.setdefault(at, []).append(claim)
    admitted.sort(key=lambda claim: (claim.definition or claim.statement).start)
    for claim, after in pairwise(admitted):
        _end_before(scene, claim, after)
    return admitted, refusals + place_glosses(scene, [claim for claim in admitted if claim.definition])
