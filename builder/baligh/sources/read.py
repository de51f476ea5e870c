"""From a book's config to its Book."""

from pathlib import Path

from baligh.arabic.letters import skeleton
from baligh.errors import BalighError
from baligh.sources import fragments, tables
from baligh.sources.book import Book
from baligh.sources.config import BookConfig
from baligh.sources.files import read_text
from baligh.sources.stitch import stitch

MAX_PARAGRAPH = 8_000_000  # characters; more than the longest whole book of the genre


def read_book(config: BookConfig, path: Path | None) -> Book:
    source = config.source
    where = path or source.dataset
    if path is None:
        rows = tables.hub_rows(str(source.dataset), source.split, source.revision)
        found = fragments.from_page_rows(rows, source, where)
    elif path.suffix.lower() in tables.TABLE_SUFFIXES:
        key_names = [source.text_column] if source.text_column else fragments.TEXT_COLUMNS
        found = fragments.from_page_rows(tables.file_rows(path, key_names), source, where)
    elif fragments.is_openiti(text := read_text(path)):
        found = fragments.from_openiti(text)
        stated = fragments.openiti_facts(text)
        config = config.model_copy(update={key: value for key, value in stated.items() if not getattr(config, key)})
    else:
        found = fragments.from_plain_text(text)
    if any(len(fragment.text) > MAX_PARAGRAPH for fragment in found):
        raise BalighError(f"{where} has a line of over {MAX_PARAGRAPH:,} characters. Break it into paragraphs.")
    book = stitch(config, found)
    arabic = len(skeleton(book.text))
    if not arabic or arabic < 0.2 * sum(len(fragment.text) for fragment in found):
        raise BalighError(f"{where} holds little or no Arabic text. Check that it is the right file, saved as UTF-8.")
    return book
