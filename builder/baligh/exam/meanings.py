"""`paraphrase` asks what a verse says, and `occasion` when a proverb is said. No key repeats a word of its question."""

from collections.abc import Iterator
from itertools import groupby

from baligh.arabic.letters import cue
from baligh.arabic.words import stems
from baligh.exam.case import Case, Passage, gist, offers_another, traces
from baligh.exam.statements import Statement

_HE_SAYS = cue(r"(?<!لا )(?<!لم )\b[وف]?(?:يقول|يريد|يعني|أي|المعنى|معناه|معنى البيت|أراد)\b:? ")
# Here a commentator stops paraphrasing, to quote, parse or gloss.
_ASIDE = cue(
    r"\b[وفك]?(?:قوله|قولهم?|قول|قال|يقال|قيل|يروى|روى|رواية|يجوز|البيت|الشاعر|الضمير|الهاء|نصب|التقدير|جمع|مثله|أصله?)\b"
    r"|[«(\[\n\d.]|\w: |\bثم (?:قال|صرح|لما|وصف)|\b(?:فأفرد|وصفه|وقصد به|فلان)\b"
    r"|، وال\w+ ال|-|\b[^\Wو]\b"  # a gloss, or debris
)
# Many editions have no commas, so a clause also ends before a word that opens one.
_CLAUSE = cue(
    r"\w[^.،؛;:!؟]*?(?= *(?:[.،؛;:!؟]|$)"
    r"| (?:[وف]?(?:لأن\w*|لكن\w*)|[وف](?:لا|لم|ما|إن\w*|إذا|لو|قد|هو|هي|هم|ليس|كأن\w*))\b| (?:أي|يعني) )"
)
_AFTERTHOUGHT = cue(r"(?:لأن\w*|إذ|ثم|حتى|مما|بذلك)\b")  # it gives a reason or an end, for words that are not shown
_THAT_IS = cue(r"(?:أي|يعني|يريد|يقول) ")
_OPENING = 22  # characters before the paraphrase, besides the words that it takes up
_FEWEST_WORDS, _MOST_WORDS, _FEWEST_STEMS = 4, 40, 3
_LEAST_SHARE = 1 / 7  # of the paraphrase, so that a key is no afterthought
# يضرب لمن يطلب ما لا يدرك: "it is said of one who seeks what he cannot reach".
_IS_SAID = cue(
    r"\b(?:و?يضرب(?: (?:هذا|المثل|مثلا?))*|يقال(?: هذا| ذلك)?(?= لمن| عند)) "
    r"(?P<key>(?P<form>ل|فيمن|في |عند )[^.\n:«(\[]*?)"
    r"(?=(?:[،؛] [وف]?| و)(?:قالت?|قيل|يقال|أصله?|أول من|ذلك أن|يروى|أنشد|مثله|منه قوله?|هذا|هو من)\b"
    r"|[،؛]? (?:أي|يعني|قال(?= \w+(?: \w+)?(?::|$))|كقولهم?)\b|[،؛]? ?(?:[.\n]|$))"
)
_MOST_OCCASION_WORDS = 16


def _clauses_apart(paraphrase: str, start: int, end: int, verse: frozenset[str]) -> tuple[int, int]:
    """The longest run of whole clauses that has no word of the verse."""
    clauses = (clause for clause in _CLAUSE.finditer(paraphrase, start) if clause.end() <= end)
    runs = [
        list(run) for is_apart, run in groupby(clauses, lambda clause: verse.isdisjoint(traces(clause[0]))) if is_apart
    ]
    return max(((run[0].start(), run[-1].end()) for run in runs), key=lambda run: run[1] - run[0], default=(0, 0))


def paraphrases(said: Statement, text: str) -> Iterator[Case]:
    if (said.task, said.fact_kind, said.subject) != ("qa", "meaning", "verse"):
        return
    passage, verse = Passage(text, *said.span), traces(said.shown)
    if not (opening := _HE_SAYS.search(passage.plain, 0, len(said.term) + _OPENING)):
        return
    aside = _ASIDE.search(passage.plain, opening.end())
    end = aside.start() if aside else len(passage.plain)
    first, last = _clauses_apart(passage.plain, opening.end(), end, verse)
    first = that_is.end() if (that_is := _THAT_IS.match(passage.plain, first, last)) else first
    key, span = passage.plain[first:last], passage.span(first, last)
    means = frozenset(stems(key))
    is_fit = (
        said.confidence
        and _FEWEST_WORDS <= len(key.split()) <= _MOST_WORDS
        and len(means) >= _FEWEST_STEMS
        and len(key) >= _LEAST_SHARE * (end - opening.end())
        and len(said.term.split()) != 1  # that is a gloss
        and not _AFTERTHOUGHT.match(key)
        and said.shown.count("\n") < 3
        and not offers_another(text, said.span[0], span[1])
    )
    if is_fit:
        yield said.case("paraphrase", said.shown, said.term, text[slice(*span)], span, means)
    else:  # a witness, by all that it adds to the verse
        whole = frozenset(stems(passage.plain[opening.end() :])) - verse
        yield said.case("paraphrase", said.shown, said.term, "", said.span, whole)._replace(confidence=0)


def occasions(said: Statement, text: str) -> Iterator[Case]:
    if (said.task, said.subject) != ("qa", "proverb") or not said.shown:
        return
    passage, proverb = Passage(text, *said.span), traces(said.shown)
    if found := _IS_SAID.search(passage.plain):
        span, means = passage.span(*found.span("key")), frozenset(stems(found["key"]))
        form = "", "person" * (found["form"] in ("ل", "فيمن"))
        case = said.case("occasion", said.shown, "", text[slice(*span)], span, gist(found["key"]))
        case = case._replace(shuns=means, form=form)
        is_fit = (
            case.means and traces(case.key).isdisjoint(proverb) and len(found["key"].split()) <= _MOST_OCCASION_WORDS
        )
        yield case if is_fit else case._replace(confidence=0)
