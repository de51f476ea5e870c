"""Have a model judge some of the rules' claims, so that the scorer can learn from its verdicts.

python scripts/scorer/label.py draw BOOKS_DIR FOLDER --per-book 300 --seed 1
python scripts/scorer/label.py keep FOLDER      (once each FOLDER/N.txt has its N.answer)
"""

import argparse
import gc
import random
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from from_labels import LABELS, labels_of
from shelf import CACHE, Volume, volumes

from baligh.assist.reading import RIGHT
from baligh.claims.claim import Claim, Commentary
from baligh.claims.excerpt import Excerpt
from baligh.records import FAULTS
from baligh.release import jsonl
from baligh.rules.mining import Policy, mine
from baligh.tasks.asking import ask, key_of
from baligh.tasks.glossary import Glossary
from baligh.tasks.record import with_voice

PREFACE = """\
Judge each numbered record below by the rubric. Its answer is the words of an old book. The user sees only the verses,
āya, proverb or root that the record names (V1, V2…), its question, and what stands between ⟦ and ⟧. The words outside
those marks are for you alone: they show whether the answer is cut rightly, and whose view it is. An answer that
is clear only with them is `dangling`.
  Q        a question and its answer
  sharh    asked to explain its verses: it must give their meaning, and not dwell on a verse that is not shown
  term = definition, where the definition is the whole answer:
  here     asked what the term means in the verse
  alone    asked with no verse and no vowels: an educated reader must accept this sense for those bare letters
  singular asked what the term is the plural of
  reverse  asked for the word, or the proverb, that has this definition, and answered with the term
Save one line for every number as {answer}: the number, a space, and `right` or the rubric's kind of fault.

"""
_LABELS = {"gloss_context": "here", "gloss": "alone", "gloss_reverse": "reverse"}
_BEFORE, _AFTER, _LONGEST, _SHEET = 55, 75, 1500, 88_000  # characters
_BLOCK = 4  # neighbouring claims, which can share a verse on the sheet


def _in_context(excerpt: Excerpt, span, lead: str = "") -> str:
    text, (start, end) = excerpt.book.bare, span
    before = text[max(start - _BEFORE, 0) : start].rpartition("\n")[2]
    answer = f"…{before}⟦{lead}{text[start:end]}⟧{text[end : end + _AFTER].rpartition(' ')[0]}…"
    return answer.replace("\n", " / ")


class Sheet:
    def __init__(self) -> None:
        self.rows, self.labels, self.numbers, self._verses = [], [], [], {}

    def _number(self, task: str) -> str:
        self.numbers.append([len(self.labels) - 1, task])
        return f"#{len(self.numbers)}"

    def _shown(self, excerpt: Excerpt, verses: tuple[int, ...]) -> str:
        keys = [(excerpt.book.config.slug, line) for line in verses]
        for key in (key for key in keys if key not in self._verses):
            self._verses[key] = f"V{len(self._verses) + 1}"
            self.rows.append(f"{self._verses[key]} {excerpt.book.bare[slice(*excerpt.book.lines[key[1]].span)]}")
        return "".join(f" {self._verses[key]}" for key in keys)

    def _subject(self, found: Claim | Commentary) -> str:
        if not (subject := found.subject and found.subject.whole):
            return ""
        if subject not in self._verses:
            self._verses[subject] = f"V{len(self._verses) + 1}"
            self.rows.append(f"{self._verses[subject]} {subject.name} {subject.text}")
        return f" {self._verses[subject]}"

    def add(self, volume: Volume, excerpt: Excerpt, found: Claim | Commentary, glossary: Glossary) -> None:
        self.labels.append({"book": excerpt.book.config.slug, **_positions(volume, found)})
        verses, text = self._shown(excerpt, found.verses) + self._subject(found), excerpt.book.bare
        if isinstance(found, Commentary):
            self.rows.append(f"{self._number('qa')}{verses} sharh {_in_context(excerpt, found.span)}")
            return
        lead = f"{text[slice(*found.voice.cue)]}: " if len(with_voice(found, [found.statement])) > 1 else ""
        lead = f"الفرق بين {found.subject.text} " if found.aspect == "difference" else lead
        question = ask(excerpt, found, key_of(found), found.about).text
        self.rows.append(f"{self._number('qa')}{verses} Q {question} {_in_context(excerpt, found.statement, lead)}")
        tasks = [task for task in _LABELS if found.confidence(task)]
        tasks = [task for task in tasks if task != "gloss_reverse" or not glossary.reverse_objection(found)]
        if tasks:
            labels = _LABELS | {"gloss": "singular"} if found.aspect == "plural" else _LABELS
            numbers = " ".join(f"{self._number(task)} {labels[task]}" for task in tasks)
            self.rows.append(f"  {numbers}: {text[slice(*found.term)]} = {text[slice(*found.meaning)]}")


def _positions(volume: Volume, found: Claim | Commentary) -> dict:
    is_claim = isinstance(found, Claim)
    spans = (found.statement, found.term, found.meaning) if is_claim else (found.span, None, None)
    at, term, definition = (span and [*volume.position(span)] for span in spans)
    verses = [[*volume.position(volume.repaired.book.lines[line].span)] for line in found.verses]
    return {"rule": found.rule, "at": at, "term": term, "definition": definition, "verses": verses}


def _drawn(volume: Volume, options: argparse.Namespace) -> Iterator[tuple]:
    """Doubtful claims teach most, so the likeliest are drawn less often."""
    slug, mined = volume.source.config.slug, mine(volume.excerpts, Policy(options.least, options.least))
    lots, judged = random.Random(f"{options.seed} {slug}"), {tuple(label["at"]) for label in labels_of(slug)}
    claims = [(excerpt, claim) for excerpt in volume.excerpts for claim in mined[excerpt.entry.id].claims]
    glossary = Glossary(volume.repaired.book, (claim for _, claim in claims))
    claims = [pair for pair in claims if pair[1].confidence() < options.sure or lots.random() < 0.35]
    claims = [pair for pair in claims if pair[1].rule in (options.rules or [pair[1].rule])]
    blocks = [claims[at : at + _BLOCK] for at in range(0, len(claims), _BLOCK)]
    chosen = [pair for block in lots.sample(blocks, min(options.per_book // _BLOCK, len(blocks))) for pair in block]
    whole = [(e, one) for e in volume.excerpts for one in mined[e.entry.id].commentaries]
    whole = [pair for pair in whole if pair[1].span.end - pair[1].span.start < _LONGEST and not options.rules]
    chosen += lots.sample(whole, min(options.per_book // 10, len(whole) // 8))
    for excerpt, found in chosen:
        if tuple(_positions(volume, found)["at"]) not in judged:
            yield volume, excerpt, found, glossary


def draw(options: argparse.Namespace) -> None:
    options.folder.mkdir(parents=True, exist_ok=True)
    sheets = [Sheet()]
    for slug, volume in volumes(options.books_dir, CACHE).items():
        for drawn in _drawn(volume, options) if volume.excerpts and slug in (options.books or [slug]) else ():
            if sum(map(len, sheets[-1].rows)) > _SHEET:
                sheets.append(Sheet())
            sheets[-1].add(*drawn)
    for number, sheet in enumerate(sheets, 1 + len([*options.folder.glob("*.txt")])):
        path = options.folder.resolve() / f"{number}.txt"
        path.write_text(PREFACE.format(answer=path.with_suffix(".answer")) + "\n".join(sheet.rows) + "\n", "utf-8")
        jsonl.write(path.with_suffix(".key"), [{"labels": sheet.labels, "numbers": sheet.numbers}])
    print(f"{len(sheets)} sheets, {sum(len(sheet.labels) for sheet in sheets)} claims")


def keep(options: argparse.Namespace) -> None:
    """Verdicts join the earlier ones. Taking a sheet in twice changes nothing."""
    new = defaultdict(list)
    for path in sorted(options.folder.glob("*.answer")):
        [key] = jsonl.read(path.with_suffix(".key"))
        for number, verdict in re.findall(r"^#?(\d+) (\w+)", path.read_text("utf-8"), re.MULTILINE):
            if verdict in (RIGHT, *FAULTS) and int(number) <= len(key["numbers"]):
                label, task = key["numbers"][int(number) - 1]
                key["labels"][label].setdefault("verdicts", {})[task] = verdict
        for label in key["labels"]:
            new[label.pop("book")] += [label] * ("verdicts" in label)
    LABELS.mkdir(exist_ok=True)
    for slug, labels in new.items():
        merged = {(*label["at"], label["rule"]): label for label in (*labels_of(slug), *labels)}
        jsonl.write(LABELS / f"{slug}.jsonl", (merged[key] for key in sorted(merged)))
    print(f"{sum(map(len, new.values()))} claims have verdicts")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    drawing, keeping = (
        steps.add_parser(n) for steps in [parser.add_subparsers(required=True)] for n in ("draw", "keep")
    )
    drawing.add_argument("books_dir", type=Path)
    for step, work in ((drawing, draw), (keeping, keep)):
        step.add_argument("folder", type=Path)
        step.set_defaults(work=work)
    drawing.add_argument("--books", nargs="*", help="slugs (default: all)")
    drawing.add_argument("--rules", nargs="*", help="their names (default: all)")
    drawing.add_argument("--per-book", type=int, default=300)
    drawing.add_argument("--least", type=float, default=0.4, help="the lowest confidence to draw from")
    drawing.add_argument("--sure", type=float, default=0.9, help="from this confidence up, draw about a third as often")
    drawing.add_argument("--seed", required=True)
    gc.disable()
    (chosen := parser.parse_args()).work(chosen)
