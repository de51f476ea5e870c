"""One book, from its file to its candidate records. This is the unit of work that an executor is given."""

from collections import Counter
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from baligh import prompts
from baligh.assist.proposals import Proposals, proposals, proposed_edits
from baligh.assist.stages import PROMPTS, Findings
from baligh.claims.claim import RULES, Refusal
from baligh.claims.mining import mine
from baligh.claims.scene import Scene
from baligh.executors import without_cycle_collection
from baligh.release import book_files, jsonl, manifest, schema
from baligh.release.book_files import BookFiles
from baligh.release.packing import Staged, stage
from baligh.release.shards import table_from, write_shard
from baligh.repair.edits import Edit, Repaired, apply
from baligh.repair.lexicon import Lexicon
from baligh.repair.punctuation import punctuation_edits
from baligh.repair.spelling import spelling_edits
from baligh.sources.book import Book, Span
from baligh.sources.config import BookConfig
from baligh.sources.read import read_book
from baligh.structure.layout import BASE, Layout, chosen_entries, lay_out
from baligh.tasks.glossary import Glossary
from baligh.tasks.record import Record, split_of
from baligh.tasks.sharh import add_inverted
from baligh.tasks.tahwil import add_tahwil
from baligh.tasks.views import sheet_for

_FACTS = {"title", "author", "died_ah", "licence", "credit", "model_written"}


@dataclass(frozen=True)
class Worked:
    repaired: Repaired
    layout: Layout
    records: list[Record]
    refusals: list[Refusal]


def read_and_lay_out(config: BookConfig, path: Path | None) -> tuple[Book, Layout]:
    book = read_book(config, path)
    return book, lay_out(book)


def repair(book: Book, findings: Findings) -> tuple[Repaired, list[Refusal]]:
    lexicon = Lexicon(book.bare)
    proposed = list(proposed_edits(findings, book, lexicon))
    edits = [*spelling_edits(book, lexicon), *punctuation_edits(book), *(e for e in proposed if isinstance(e, Edit))]
    repaired = apply(book, edits)
    refusals = [refusal for refusal in proposed if isinstance(refusal, Refusal)]
    refusals += [
        Refusal("repair_changes_a_word", Span(*edit[:2]), findings.model, edit.after) for edit in repaired.refused
    ]
    refusals += [Refusal(reason, Span(offset, offset), findings.model) for reason, offset in findings.unusable]
    return repaired, [refusal._replace(span=Span(*map(repaired.moved, refusal.span))) for refusal in refusals]


def work_through(original: Book, findings: Findings | None = None, limit: int | None = None) -> Worked:
    findings = findings or Findings(RULES)
    layout = lay_out(original, findings.roles)
    repaired, refusals = repair(original, findings)
    scenes = {entry.id: Scene(repaired.book, layout, entry) for entry in chosen_entries(layout, limit)}
    from_model = proposals(findings, scenes, original, repaired.moved)
    entries = [(mine(scene, (own := from_model.get(name, Proposals())).claims), own) for name, scene in scenes.items()]
    glossary = Glossary([mined for mined, _ in entries])
    records = []
    for mined, own in entries:
        sheet = sheet_for(mined, glossary)
        for question in own.inverted.values():
            add_inverted(sheet, question)
        for number, passage in enumerate(own.rewritten.values()):
            add_tahwil(sheet, passage, number)
        records += sheet.records
        refusals += [*own.refusals, *sheet.refusals]
    return Worked(repaired, layout, records, refusals)


def _verse_index(book: Book, layout: Layout) -> list[dict[str, Any]]:
    return [
        {
            "book_slug": book.config.slug,
            "entry_id": entry.id,
            "source_line": book.place(book.lines[line].start).source_line,
            "text": book.slice(*book.lines[line][:2]),
            "role": verse.role,
            "poet": entry.poet if verse.role == BASE else None,
            "meter": verse.meter,
            "rhyme": verse.rhyme,
        }
        for entry in layout.entries
        for line in range(entry.first_line, entry.end_line)
        if (verse := layout.verses.get(line))
    ]


def _write_book_files(folder: Path, worked: Worked) -> None:
    book, entries = worked.repaired.book, worked.layout.entries
    edges = [0, *(book.text_span(book.lines[entry.first_line].start, 0)[0] for entry in entries[1:]), len(book.text)]
    rows = {
        book_files.ENTRIES: (
            {"id": e.id, "start": start, "end": end, "split": split_of(e), "poet": e.poet, "editorial": e.is_editorial}
            for e, start, end in zip(entries, edges, edges[1:], strict=False)
        ),
        book_files.REPAIRS: worked.repaired.log,
        book_files.PLACES: (
            (book.text_span(at, 0)[0], *place) for at, place in zip(book.place_starts, book.places, strict=True)
        ),
        book_files.REFUSALS: (
            {**refusal._asdict(), "span": book.text_span(*refusal.span)} for refusal in worked.refusals
        ),
    }
    folder.mkdir(parents=True, exist_ok=True)
    (folder / book_files.TEXT).write_bytes(book.text.encode())
    for name, content in rows.items():
        jsonl.write(folder / name, content)


@without_cycle_collection()
def build_book(
    staged: Path, config: BookConfig, path: Path | None, findings: Findings | None, limit: int | None
) -> Staged:
    worked = work_through(read_book(config, path), findings, limit)
    book, slug = worked.repaired.book, config.slug
    _write_book_files(BookFiles(staged, slug).folder, worked)
    verses = _verse_index(book, worked.layout)
    tables = [table_from(jsonl.lines_of(verses), schema.VERSES)] if verses else []
    facts = {
        **book.config.model_dump(include=_FACTS),
        "profile": asdict(worked.layout.profile),
        "entries": len(worked.layout.entries),
        "refusals": dict(Counter(refusal.reason for refusal in worked.refusals)),
        "limit": limit,
        "model": findings and findings.model,
        "model_profile": findings and findings.profile,
        "prompts": findings and [*map(prompts.version, PROMPTS)],
    }
    base_verses = [(verse["entry_id"], verse["text"]) for verse in verses if verse["role"] == BASE]
    shards = [write_shard(staged, slug, manifest.VERSES, "train", table) for table in tables]
    return Staged(facts, shards, stage(staged, slug, worked.records, book.text, base_verses))
