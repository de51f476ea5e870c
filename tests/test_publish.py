import os
import time

import pytest
from datasets import load_dataset

import baligh_hamasa
from baligh.errors import BalighError
from helpers import SAMPLE_TEXT, contents, records, run, write
from servers.hub import READ, WRITE, Repository

REPO = "someone/baligh-hamasa"
STEPS = ["info", "tree", "yaml", "preupload", "batch", "upload", "complete", "commit"]


@pytest.fixture(autouse=True)
def _token_and_no_waiting(monkeypatch):
    monkeypatch.setenv("HF_TOKEN", WRITE)
    monkeypatch.setattr(time, "sleep", lambda _: None)


def rebuild(release):
    baligh_hamasa.build(write(release.parent / "own.txt", SAMPLE_TEXT.replace("الجلد", "الإهاب")), out=release)


def on_hub(hub):
    return {name: content for name, content in hub.repos[REPO].files.items() if name != ".gitattributes"}


def test_a_published_release_loads_back_and_a_second_publish_sends_nothing(release, hub):
    first = baligh_hamasa.publish(release, REPO, tag="v1")
    assert hub.repos[REPO].private and on_hub(hub) == contents(release) and hub.repos[REPO].refs["v1"] == first.commit
    assert {"upload", "complete"} <= set(hub.steps) and hub.steps.count("commit") == 1
    wanted = [record for record in records(release) if record["task"] == "qa"]
    for loaded in (
        load_dataset(REPO, "qa"),
        load_dataset(REPO, "qa", streaming=True),
        baligh_hamasa.load("qa", release=REPO),
    ):
        assert sorted((row for split in loaded.values() for row in split), key=lambda row: row["id"]) == wanted
    assert baligh_hamasa.validate(REPO).ok
    hub.steps.clear()
    assert baligh_hamasa.publish(release, REPO).commit is None and set(hub.steps) <= {"info", "tree", "file"}


def test_an_update_sends_what_changed_and_leaves_other_files(release, hub):
    baligh_hamasa.publish(release, REPO, public=True)
    hub.repos[REPO].commit({**hub.repos[REPO].files, "data/notes.md": b"theirs"})
    before = len([record for record in records(release) if record["task"] == "tahwil"])
    rebuild(release)
    plan = baligh_hamasa.publish(release, REPO).plan
    assert on_hub(hub) == {**contents(release), "data/notes.md": b"theirs"} and not hub.repos[REPO].private
    assert plan.records["own", "tahwil"] == (0, 0, before) and plan.records["own", "gloss"].changed
    assert not any("verses" in name for name in plan.send)


def test_a_published_release_that_was_edited_fails_validation(release, hub):
    baligh_hamasa.publish(release, REPO)
    hub.repos[REPO].commit({name: content for name, content in hub.repos[REPO].files.items() if "/hiwar/" not in name})
    assert not baligh_hamasa.validate(REPO).ok


@pytest.mark.parametrize("step", STEPS)
def test_a_connection_cut_at_each_step_leaves_the_earlier_release(step, release, hub):
    baligh_hamasa.publish(release, REPO)
    before = on_hub(hub)
    rebuild(release)
    hub.interfere = lambda at: "cut" if at == step else None
    with pytest.raises(BalighError, match="Could not reach the Hub"):
        baligh_hamasa.publish(release, REPO)
    hub.interfere = lambda _: None
    assert on_hub(hub) == before and baligh_hamasa.load("tahwil", release=REPO)


@pytest.mark.parametrize("trouble", [429, 503, "cut", "cut after"])
def test_passing_trouble_at_every_step_still_makes_one_commit(trouble, release, hub):
    for step in ["create", *STEPS]:
        hub.reset()
        hub.interfere = lambda at, step=step: trouble if at == step and hub.steps.count(step) == 1 else None
        baligh_hamasa.publish(release, REPO)
        assert on_hub(hub) == contents(release) and len(hub.repos[REPO].commits) == 2


def test_a_pull_request_is_opened_once_and_leaves_main(release, hub):
    hub.interfere = lambda at: "cut after" if at == "commit" else None
    done = baligh_hamasa.publish(release, REPO, create_pr=True)
    assert on_hub(hub) == {} and len(hub.repos[REPO].pull_requests) == 1 and done.url.endswith("/discussions/1")


def test_a_concurrent_push_is_refused(release, hub):
    hub.interfere = lambda at: at == "preupload" and hub.repos[REPO].commit({"theirs": b"1"}) and None
    with pytest.raises(BalighError, match="Someone else pushed"):
        baligh_hamasa.publish(release, REPO)
    assert on_hub(hub) == {"theirs": b"1"}


def test_a_commit_that_reads_back_wrong_is_reported(release, hub):
    def spoil(step):
        if step == "tree" and "commit" in hub.steps:
            hub.repos[REPO].files["README.md"] += b"!"

    hub.interfere = spoil
    with pytest.raises(BalighError, match=r"README\.md is not ours"):
        baligh_hamasa.publish(release, REPO)


def test_overwriting_or_removing_needs_a_flag(release, hub, tmp_path):
    hub.repos[REPO] = Repository(private=False)
    hub.repos[REPO].commit({"train.csv": b"theirs"})
    with pytest.raises(BalighError, match="--overwrite"):
        baligh_hamasa.publish(release, REPO)
    baligh_hamasa.publish(release, REPO, overwrite=True)
    other = baligh_hamasa.build(write(tmp_path / "other.txt", SAMPLE_TEXT), out=tmp_path / "other").path
    with pytest.raises(BalighError, match=r"remove own.*--remove-books"):
        baligh_hamasa.publish(other, REPO)
    baligh_hamasa.publish(other, REPO, remove_books=True)
    assert on_hub(hub) == {**contents(other), "train.csv": b"theirs"}


def test_the_sample_and_an_edited_release_are_refused(release, hub, tmp_path):
    with pytest.raises(BalighError, match="model-written sample"):
        baligh_hamasa.publish(baligh_hamasa.build("sample", out=tmp_path / "demo").path, REPO)
    (release / "README.md").write_text((release / "README.md").read_text() + "edited")
    with pytest.raises(BalighError, match="was edited"):
        baligh_hamasa.publish(release, REPO)
    assert not hub.steps


@pytest.mark.parametrize(
    ("token", "cause"), [("", "no Hub token"), (READ, "write access"), ("hf_wrong_secret", "refused the token")]
)
def test_a_bad_token_is_explained_and_never_shown(token, cause, release, hub):
    result = run("publish", release, REPO, env={**os.environ, "HF_TOKEN": token})
    assert (
        result.returncode == 1
        and cause in result.stderr
        and "secret" not in result.stdout + result.stderr
        and not hub.repos
    )


def test_a_dry_run_with_no_token_or_network_lists_the_files(release, hub):
    hub.interfere = lambda _: "cut"
    result = run("publish", release, REPO, "--dry-run", env={**os.environ, "HF_TOKEN": ""})
    assert result.returncode == 0 and all(name in result.stdout for name in contents(release)) and not hub.repos
