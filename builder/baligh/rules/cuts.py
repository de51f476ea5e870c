"""Where a definition and an answer could end, and what a network needs to choose among those places."""

from typing import NamedTuple

import numpy as np

from baligh.claims.aspects import SHARH
from baligh.rules.counts import Counts
from baligh.rules.lines import BASE_VERSE, PROSE
from baligh.rules.network import Floats, Inputs, Network, size
from baligh.rules.proposals import Proposals
from baligh.rules.table import RULES, have_aspect, have_shape, have_views
from baligh.rules.tokens import Flags, Tokens
from baligh.rules.vocabulary import Ints

_DEFINITION_ENDS, _ANSWER_ENDS, _GLOSS_ENDS = 6, 12, 6  # how many places are weighed
_LONGEST_DEFINITION, _LONGEST_ANSWER, _LONGEST_COMMENTARY = 24, 260, 1800  # tokens
_OPENING, _LONGEST_WAY = 10, 110  # tokens within which several views are announced, and that one of them takes
# Words with which an author moves on, where no mark shows it.
_TURNS = (
    "his_words", "he_says", "he_means", "that_is", "the_sense", "describes", "one_says", "it_is_said", "said",
    "recited", "its_plural", "its_singular", "its_origin", "is_read", "like_it", "label", "likened", "is_said_of",
    "first_said", "its_news", "is_recited",
)  # fmt: skip
_OTHER_VIEWS = (
    "it_is_said", "may", "vowelled", "grammar_term", "by_noun", "by_word", "in", "from", "particle", "that", "position",
)  # fmt: skip
_LINKED_TURNS = ("this", "it_is", "only", "may", "like", "in", "from", "particle", "was", "origin_of")


class Options(NamedTuple):
    """A row for each proposal, and a column for each place."""

    ends: Ints
    is_open: Flags


def _may_end(tokens: Tokens) -> Flags:
    """After a word or a closing mark, and never inside a verse."""
    follows_a_word = np.roll(tokens.is_word & ~tokens.are("and_alone") | tokens.are("close"), 1)
    return np.where(tokens.role == PROSE, follows_a_word, tokens.are("newline")) & ~tokens.are("close")


def _next(flags: Flags, after: Ints, count: int) -> Ints:
    at = np.append(np.flatnonzero(flags), len(flags))
    return at.take(np.searchsorted(at, after, "right")[:, None] + np.arange(count), mode="clip")


def _options(counts: Counts, start: Ints, ends: Ints, limit: Ints) -> Options:
    is_closed = counts.depth.take(ends, mode="clip") == counts.depth[start, None]
    return Options(ends, (ends <= limit[:, None]) & is_closed)


def definition_ends(counts: Counts, proposals: Proposals) -> Options:
    tokens, body = counts.tokens, proposals.body
    is_turn = (
        ~tokens.is_word
        | (tokens.linked > 0)
        | tokens.are(*_TURNS, "like", "because", "it_is", "also", "when", "and_alone")
    )
    is_turn |= np.roll(tokens.are("plural_of"), 2) | counts.starts[0]
    stop = _next(tokens.are("stop", "question_mark", "newline"), body - 1, 1)[:, 0]
    ends = _next(_may_end(tokens) & is_turn, body, _DEFINITION_ENDS)
    return _options(counts, body, ends, np.minimum(stop, body + _LONGEST_DEFINITION) * proposals.may_define)


def _run_to_a_paragraphs_end(rules: Ints) -> Flags:
    return have_aspect(rules, SHARH, "difference", "story")


def _past_its_ways(counts: Counts, proposals: Proposals, limit: Ints) -> Ints:
    """Where the last view starts, of a note that opens by announcing several; or else where its body does."""
    tokens, body = counts.tokens, proposals.body
    announced = counts.of("ways", "root_word")
    at = np.append(np.flatnonzero(tokens.are("next_way") & (tokens.linked > 0)), len(tokens))
    goes_on = (
        (np.diff(at) < _LONGEST_WAY) & (announced(at[:-1], at[1:]) == 0) & (at[1:] < tokens.limit[tokens.line[at[:-1]]])
    )
    second = np.searchsorted(at, body).clip(max=len(at) - 1)
    lists = np.append(0, np.cumsum(~goes_on))
    last = at[np.searchsorted(lists, lists[second], "right") - 1]
    opening = announced(proposals.start, np.minimum(body + _OPENING, at[second]))
    has_ways = (opening > 0) & (announced(proposals.start, at[second]) == opening) & (at[second] < body + _LONGEST_WAY)
    return np.where(has_ways & (last < limit), last + 3, body)


def answer_ends(counts: Counts, proposals: Proposals) -> Options:
    tokens, start = counts.tokens, proposals.start
    may_end, limit = _may_end(tokens), tokens.limit[tokens.line[start]] - 1
    opens = np.logical_or.reduce(
        [*counts.starts, tokens.are(*_TURNS), tokens.are(*_LINKED_TURNS) & (tokens.linked > 0)]
    )
    opens |= tokens.are("and_alone") & np.roll(opens, -1)
    is_stop = tokens.are("stop", "question_mark", "newline", "semicolon")
    is_stop |= tokens.are("dots") & np.roll(tokens.are("newline"), -1)
    references = _references(tokens)
    is_end = may_end & (is_stop | opens | tokens.are("comma") & np.roll(opens | references, -1))
    is_gloss = have_shape(proposals.rule, "gloss")
    earliest = np.where(is_gloss, proposals.definition_end, _past_its_ways(counts, proposals, limit))
    ends = _next(is_end, earliest, _ANSWER_ENDS)
    ends[is_gloss] = np.column_stack([proposals.definition_end, ends[:, :-1]])[is_gloss]
    ends[is_gloss, _GLOSS_ENDS:] = len(tokens)
    is_commentary = _run_to_a_paragraphs_end(proposals.rule)
    ends[is_commentary] = _commentary_ends(tokens, start[is_commentary], is_end, limit[is_commentary])
    differences = np.flatnonzero(have_aspect(proposals.rule, "difference"))
    first = _end_of_the_contrast(counts, start[differences], limit[differences])
    ends[differences[first > 0]] = len(tokens)
    ends[differences[first > 0], 0] = first[first > 0]
    views = np.flatnonzero(have_views(proposals.rule))
    ends[views] = len(tokens)
    ends[views, 0] = _end_of_the_views(tokens, earliest[views], may_end)
    before_a_reference = np.minimum(limit, _next(references, proposals.body, 1)[:, 0])
    limit = np.where(have_shape(proposals.rule, "note"), before_a_reference, limit)
    longest = np.where(is_commentary, _LONGEST_COMMENTARY, _LONGEST_ANSWER)
    options = _options(counts, start, ends, np.minimum(limit, start + longest))
    options.is_open[have_shape(proposals.rule, "name") | is_gloss & (proposals.definition_end == proposals.body)] = (
        False
    )
    return options


def _references(tokens: Tokens) -> Flags:
    """A note is whole without a closing "and it has been mentioned" or "as we said", which no reader could follow."""
    leads_to_it = tokens.are("particle") & (tokens.linked > 0) | tokens.are("like")
    refers = leads_to_it & np.roll(tokens.are("said_before", "recited"), -1)
    return refers & np.roll(tokens.are("comma", "semicolon", "stop"), 1)


def _end_of_the_views(tokens: Tokens, earliest: Ints, may_end: Flags) -> Ints:
    """The first sentence's end after which no other view of the same words is brought in."""
    is_gap = tokens.are("stop", "newline")
    following = _next(~is_gap, np.arange(len(tokens)), 1)[:, 0].clip(max=len(tokens) - 1)
    goes_on = tokens.are(*_OTHER_VIEWS) & (tokens.linked > 0) | tokens.are("next_way", "talk", "that_is", "is_recited")
    is_broken_off = tokens.are("newline") & (tokens.is_content & (tokens.linked == 0))[following]
    return _next(may_end & is_gap & ~goes_on[following] & ~is_broken_off, earliest, 1)[:, 0]


def _end_of_the_contrast(counts: Counts, start: Ints, limit: Ints) -> Ints:
    """Where the author turns to proofs and origins, once he has spoken of both words of the title; or else 0."""
    tokens, title_end = counts.tokens, counts.tokens.line_starts[counts.tokens.line[start]] - 1
    turns = tokens.are("therefore", "origin_of", "its_origin", "it_is_said", "said") & (tokens.linked > 0)
    ends = _next(turns & _may_end(tokens), start, _ANSWER_ENDS)
    linked = np.append(0, np.flatnonzero(tokens.linked))
    second = linked[np.searchsorted(linked, title_end) - 1]
    roots = tokens.types.peeled_root[tokens.type[[second - 1, title_end - 1]]]
    is_open = (ends <= limit[:, None]) & (roots[0] != roots[1])[:, None]
    for root in roots:
        is_open &= counts.in_text.before(root[:, None], ends - 3) >= start[:, None]
    return np.asarray(ends[np.arange(len(ends)), is_open.argmax(1)] * is_open.any(1))


def _commentary_ends(tokens: Tokens, start: Ints, is_end: Flags, limit: Ints) -> Ints:
    """The first paragraphs' ends, and the last three places before the next verse or another's words."""
    stops_it = (tokens.role == BASE_VERSE) | (tokens.lines.is_transmitters[tokens.line] > 0)
    limit = np.minimum(limit, _next(stops_it, start - 1, 1)[:, 0] - 1)
    at = np.append(0, np.flatnonzero(is_end))
    last = at.take(np.searchsorted(at, limit, "right")[:, None] - np.arange(3, 0, -1), mode="clip")
    newline = tokens.are("newline")
    first = _next(is_end & (newline | np.roll(newline, -1)), start, _ANSWER_ENDS - 3)
    first[first >= last[:, :1]] = len(tokens)
    last[last <= start[:, None]] = len(tokens)
    return np.hstack([first, last])


def cut_inputs(counts: Counts, proposals: Proposals, options: Options) -> Inputs:
    """A row for each open option."""
    tokens, (rows, rank) = counts.tokens, np.nonzero(options.is_open)
    start, body, end = proposals.start[rows], proposals.body[rows], options.ends[options.is_open]
    after = end + ~tokens.is_word[end] + tokens.are("and_alone").take(end + 1, mode="clip")
    term = np.where(proposals.term_end > proposals.term, tokens.root[counts.next_content[proposals.lemma]], 0)[rows]
    # Readings show where a commentary and a poet's name end. Other long answers and other names end as those do.
    aspects = [each.aspect for each in RULES]
    rule = np.where(_run_to_a_paragraphs_end(proposals.rule), aspects.index(SHARH), proposals.rule)
    rule = np.where(have_shape(rule, "name"), aspects.index("poet"), rule)
    numbers = {
        "length": size(end - body),
        "past the definition": size(end - proposals.definition_end[rows]),
        "rank": size(rank),
        "is the last": rank == (options.is_open * np.arange(options.ends.shape[1])).max(1)[rows],
        "room left": size(tokens.limit[tokens.line[start]] - end - 2),
        "stops": size(counts.of("stop", "question_mark")(body, end)),
        "pauses": size(counts.of("comma", "semicolon")(body, end)),
        "colons": size(counts.of("colon")(body, end)),
        "other words taken up": size(counts.lemmas(body + 1, end)),
        "lines": size(counts.of("newline")(body, end)),
        "turns": size(counts.of(*_TURNS)(body, end)),
        "words of the verse": size(counts.echoes(body, end)),
        "words of the verse next": size(counts.echoes(end, end + 9)),
        "a verse comes next": counts.of("verse")(end, end + 9) > 0,
        "the term comes again": counts.in_text.before(term, end + 9) >= end,
        "is punctuated": tokens.profile.is_punctuated,
        "has a base text": tokens.profile.has_base_text,
    }
    for shape, (starts, proposed) in enumerate(zip(counts.starts, counts.proposed, strict=True)):
        numbers[f"passes proposals {shape}"] = size(proposed(body + 1, end))
        numbers[f"a proposal is next {shape}"] = starts.take(after, mode="clip") | starts[end]
    return Inputs.of([start, body, end - 2, end - 1, end, end + 1, end + 2, end + 3], rule[rows], numbers)


def caution(tokens: Tokens, proposals: Proposals, options: Options) -> Floats:
    """What to add to the logit of each of an answer's ends.

    Judges fault a gloss that runs on, and a paraphrase that stops short, far more often than the reverse. A verse that
    is cited for a gloss does no harm.
    """
    later = np.arange(_ANSWER_ENDS, dtype=np.float32).clip(max=2)
    runs_on = have_shape(proposals.rule, "gloss")[:, None] & (tokens.role.take(options.ends, mode="clip") == PROSE)
    return np.asarray(later * (0.5 * have_aspect(proposals.rule, "meaning", "core")[:, None] - 0.8 * runs_on))


def best_cuts(
    network: Network, counts: Counts, proposals: Proposals, options: Options, bias: Floats | int = 0
) -> tuple[Ints, Floats]:
    """Each proposal's likeliest end and its chance, which is 0 where it has no option."""
    open_count = options.is_open.sum(1, keepdims=True)
    doubtful = options._replace(is_open=options.is_open & (open_count > 1))
    logits = np.where(options.is_open, 0, -1e4).astype(np.float32)
    logits[doubtful.is_open] = network(cut_inputs(counts, proposals, doubtful))[:, 0]
    logits += bias
    chances = (open_count[:, 0] > 0) / np.exp(logits - logits.max(1, keepdims=True)).sum(1)
    return options.ends[np.arange(len(logits)), logits.argmax(1)], chances.astype(np.float32)
