"""The card, as a visitor to the Hub reads it."""

import html
import json
import re
import shutil

import pytest
from huggingface_hub import DatasetCard

import baligh_hamasa
from baligh.card import card
from baligh.card.examples import examples
from baligh.errors import BalighError
from baligh.licences import HUB_IDS, combined_licence
from baligh.resources import settings
from baligh.review.desk import Desk, Sent
from baligh.sources.config import catalogue
from baligh.sources.files import sha256
from helpers import READING, ROOT, SAMPLE, SAMPLE_TEXT, records, write


def text_of(release):
    return html.unescape((release / "README.md").read_text("utf-8"))


def section(release, title):
    return re.split(r"\n#{2,3} ", text_of(release).partition(f"# {title}\n")[2])[0]


def redrawn(release, change):
    listed = json.loads((release / "manifest.json").read_bytes())
    change(listed)
    card.write(release, listed, card.draw_from(release, listed) | {"examples": examples(release, listed)})
    return release


def test_with_no_audit_the_card_says_so_and_gives_no_figure(release):
    limits = section(release, "Accuracy and limits")
    assert "No audit of these records is recorded" in limits and "%" not in limits


def test_an_audit_speaks_only_for_the_books_that_it_drew_from(release, tmp_path):
    desk = Desk(release, "a test")
    for record, verdict in zip(desk.records({})["items"], ["accept", "accept", "accept", "flag"], strict=False):
        desk.decide(Sent(record["id"], record["key"], verdict, audit=True))
    baligh_hamasa.build(shutil.copy(SAMPLE, tmp_path / "other.txt"), out=release)
    limits = section(release, "Accuracy and limits")
    assert "audit of own, 3 of 4 records were judged right (75%;" in limits and "No audit of other is" in limits


@pytest.mark.parametrize("is_the_same", [True, False])
def test_a_recorded_audit_speaks_only_for_the_reading_that_it_judged(is_the_same, tmp_path, monkeypatch):
    counts = {"reading_sha256": sha256(READING) if is_the_same else "0" * 64, "right": 95, "wrong": 1, "judged": 100}
    monkeypatch.setitem(settings("audit"), "books", {"sample": counts})
    monkeypatch.setitem(settings("audit"), "method", "A model judged.")
    release = baligh_hamasa.build(SAMPLE, out=tmp_path / "out", readings={"sample": READING}).path
    limits = section(release, "Accuracy and limits")
    assert ("95 of 100 records were judged right (95.0%;" in limits) == is_the_same == ("No audit" not in limits)


def test_the_card_says_which_sources_have_no_vowels(release, tmp_path):
    head, _, body = SAMPLE_TEXT.partition("### |")
    vocalised = write(tmp_path / "marked.txt", head + "### |" + re.sub("([ب-غف-ه])", "\\1\u064e", body))
    baligh_hamasa.build(vocalised, out=release)
    assert "The source of own has no vowels" in section(release, "Accuracy and limits")
    vowels = re.findall(r"^\| (\w+) \|.*\| (\w+) \|$", section(release, "What became of each source file"), re.M)
    assert vowels[1:] == [("marked", "yes"), ("own", "none")]


def test_the_shares_of_a_file_are_shown_where_they_were_counted(release):
    account = {"used": 500, "unused": 250, "editor": 125, "footnote": 100, "markup": 25}
    redrawn(release, lambda listed: listed["books"]["own"].update(account=account))
    assert "| own | 50.0% | 25.0% | 12.5% | 10.0% | 2.5% |" in text_of(release)
    redrawn(release, lambda listed: listed["books"]["own"].pop("account", None))
    assert "| own | – | – | – | – | – |" in text_of(release)


def test_every_table_has_as_many_cells_in_each_row_as_in_its_head(release, tmp_path):
    baligh_hamasa.build(shutil.copy(SAMPLE, tmp_path / "other.txt"), out=release)
    baligh_hamasa.poems(release, out=release, min_meter_rows=1)
    tables = re.findall(r"(?:^\|.*\n)+", (release / "README.md").read_text("utf-8"), re.M)
    assert len(tables) > 9 and all(len({row.count("|") for row in table.splitlines()}) == 1 for table in tables)


def test_examples_come_from_training_and_hold_no_riddle_or_stray_letter(tmp_path):
    spoiled = SAMPLE_TEXT.replace("يقول: رب أرض", "يقول: ن رب أرض").replace("وتلوذ: تلجأ.", "والقرى: الظهر.")
    release = baligh_hamasa.build(write(tmp_path / "own.txt", spoiled), out=tmp_path / "out").path
    shown, by_id = section(release, "Examples"), {record["id"]: record for record in records(release)}
    is_odd = re.compile(" ن |مما قيل").search
    assert {match[0] for r in by_id.values() for m in r["messages"] if (match := is_odd(m["content"]))} >= {" ن "}
    assert not is_odd(shown)
    assert [by_id[name]["split"] for name in re.findall(r"record (\S+)\.", shown)] == ["train"] * 7


@pytest.mark.parametrize(("given", "hint"), [("CC BY 4.0", "Did you mean `cc-by-4.0`"), ("حقوقه محفوظة", "`other`")])
def test_a_licence_that_the_hub_would_refuse_stops_the_build(given, hint, release, tmp_path):
    write(tmp_path / "text.txt", SAMPLE_TEXT)
    config = write(tmp_path / "mine.toml", f'licence = "{given}"\n[source]\nfile = "text.txt"')
    with pytest.raises(BalighError, match=hint):
        baligh_hamasa.build(config, out=tmp_path / "out")
    with pytest.raises(BalighError, match=hint):
        baligh_hamasa.poems(release, out=tmp_path / "out", licence=given)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(("stored", "shown"), [("CC BY 4.0", "cc-by-4.0"), ("all rights reserved", "other")])
def test_a_licence_that_an_old_release_stored_gives_a_card_that_the_hub_takes(stored, shown, tmp_path):
    release = shutil.copytree(ROOT / "tests/data/format-1/release", tmp_path / "old")
    listed = json.loads((release / "manifest.json").read_bytes())
    listed["books"]["stored"]["licence"] = stored
    write(release / "manifest.json", json.dumps(listed))
    write(tmp_path / "text.txt", SAMPLE_TEXT)
    baligh_hamasa.build(write(tmp_path / "new.toml", 'licence = "CC0-1.0"\n[source]\nfile = "text.txt"'), out=release)
    assert DatasetCard.load(release / "README.md").data.license == shown


def test_the_catalogues_licences_combine_to_one_of_the_hubs():
    licences = {config.licence for config in catalogue().values()}
    assert licences <= HUB_IDS and combined_licence(licences) == "cc-by-nc-sa-4.0"
