import json
import runpy
import xml.etree.ElementTree as ElementTree

import pytest
import yaml

import baligh_hamasa
from asking import KEY
from baligh.assembly.harness import write_task_files
from baligh.errors import BalighError
from baligh.release import manifest
from baligh.sitting import run as runs
from baligh.sitting.comparison import mcnemar, paired_interval
from exams import ITEMS, KINDS, WORDS, knowing, saying, with_exam
from helpers import ROOT, run, write
from servers.hub import WRITE
from servers.model import ModelServer


@pytest.fixture
def sit(release, tmp_path, monkeypatch):
    monkeypatch.setenv("GEMINI_API_KEY", KEY)
    with_exam(release)

    def sit(server, model="openai:x", **options):
        where = {"out": tmp_path / "runs", "cache_dir": tmp_path / "cache", "base_url": server and server.url}
        return baligh_hamasa.exam(release, model=model, **{"yes": True, **where, **options})

    return sit


@pytest.mark.parametrize(("model", "batch"), [("openai:x", False), ("gemini:x", False), ("gemini:x", True)])
def test_every_back_end_sits_it_with_no_schema_and_pays_once(model, batch, sit):
    with ModelServer(knowing(lambda number: number % 3 == 0 or number < 6)) as server:
        first, again = sit(server, model, batch=batch), sit(server, model, batch=batch)
    assert len(server.asked) == 60 and (first.from_store, again.from_store) == (0, 60)
    assert not any(server.schemas) and not any("response_format" in call.parameters for call in server.calls)
    assert first.run == again.run == runs.read(first.path)
    assert first.run.score == (60, 24, 0, 0.4, 0.286, 0.526)
    assert {kind: s.right for kind, s in first.run.by_kind.items()} == {"sense": 20, "parsing": 2, "meter": 2}
    assert {book: s.items for book, s in first.run.by_book.items()} == {"own": 40, "other": 20}
    assert first.run.misses[0].item.place == "own, vol. 2, p. 107" and KEY not in first.path.read_text("utf-8")


def test_unreadable_replies_are_wrong_and_say_why(sit):
    odd = {
        0: "لا أدري",
        1: "",
        2: {"text": "", "finish": "blocked"},
        3: {"text": "<think>أ) السيف", "finish": "truncated"},
        4: {"text": "قال الشاعر " * 999},
        5: {"text": "ب) الناقة السريعة\n" + "قال الشاعر " * 999},
        6: "<think>لعله أ</think>ج",
    }
    with ModelServer(saying(lambda number: odd.get(number, f"الكلمة: {WORDS[number % 4]}."))) as server:
        done = sit(server).run
    assert (done.score.right, done.score.unreadable) == (55, 5)
    assert done.unreadable == {"no_single_choice": 1, "reply_empty": 1, "reply_blocked": 1, "reply_truncated": 2}
    assert len(server.asked) == 62  # only the empty reply and the unfinished thought are asked again


def test_a_model_that_never_gives_a_choice_scores_nothing_and_does_not_stop_the_run(sit):
    with ModelServer(saying(lambda _: "I am a small model.")) as server:
        assert sit(server).run.score[:3] == (60, 0, 60)


def test_replies_are_not_sampled_unless_the_model_insists(sit):
    with ModelServer(knowing(bool)) as willing, ModelServer(knowing(bool), refuses=("temperature",)) as unwilling:
        assert sit(willing).run.score == sit(unwilling, "openai:y").run.score
    assert all("temperature" in call.parameters for call in willing.calls)


def test_new_weights_behind_one_model_name_are_asked_afresh(sit):
    with ModelServer(knowing(lambda _: False)) as base, ModelServer(knowing(lambda _: True)) as tuned:
        before, after = sit(base, name="before"), sit(tuned, name="after")
        assert baligh_hamasa.compare(before, after).overall.difference == 1
        with pytest.raises(BalighError, match="another --name"):
            baligh_hamasa.compare(before, sit(tuned, name="before"))


def test_a_dry_run_a_limit_and_a_budget(sit, tmp_path):
    with ModelServer(knowing(bool)) as server:
        assert sit(server, dry_run=True).estimate["exam"].requests == 60
        assert not server.asked and not (tmp_path / "runs").exists()
        with pytest.raises(BalighError, match="Allow it with --yes"):
            sit(server, price=(1, 1), yes=False)
        few, more = sit(server, limit=6), sit(server, limit=9)
        assert [score.items for score in few.run.by_kind.values()] == [2, 2, 2] and len(server.asked) == 9
        server.bills.clear()
        with pytest.raises(BalighError, match="Raise --budget"):
            sit(server, price=(10, 10), budget=0.03)
        assert 0 < server.billed(10, 10) <= 0.03
        assert len({few.path, more.path, sit(server).path}) == 3 and len(server.asked) == 60


def test_it_can_be_sat_through_files(sit, tmp_path):
    with pytest.raises(BalighError, match="Unanswered requests: 60"):
        sit(None, "file:x", export_requests=tmp_path / "requests.jsonl")
    with ModelServer(knowing(lambda number: number < 45)) as server:
        rows = server.run_batch_file(tmp_path / "requests.jsonl")
    answers = write(tmp_path / "answers.jsonl", "\n".join(map(json.dumps, rows)))
    assert sit(None, "file:x", import_answers=answers).run.score.right == 45


def test_bad_input_is_refused_before_anything_is_asked(sit, release, tmp_path):
    mine = write(tmp_path / "runs/mine.json", "{}")
    with ModelServer(knowing(bool)) as server:
        assert sit(server, name="../a/b", limit=1).path == tmp_path / "runs/a-b.limit-1.json"
        for options, message in [
            ({"name": "mine"}, "no run that can be replaced"),
            ({"name": "a b", "limit": 1}, "holds another run"),
            ({"name": "/"}, "--name needs"),
            ({"limit": 0}, "--limit must"),
            ({"out": mine}, "mine.json"),
            ({"budgett": 1}, "Did you mean `budget`"),
        ]:
            with pytest.raises(BalighError, match=message):
                sit(server, **options)
        write(release / manifest.need(release)["shards"][-1]["path"], "cut")
        with pytest.raises(BalighError, match="Restore it"):
            sit(server)
    assert len(server.asked) == 1 and mine.read_text() == "{}"
    with pytest.raises(BalighError, match="has no exam"):
        baligh_hamasa.exam(ROOT / "tests/data/format-1/release", model="file:x")


def test_the_paired_test_and_its_interval():
    assert [mcnemar(*counts) for counts in [(0, 0), (5, 5), (6, 0), (1, 9)]] == [1, 1, 2 / 64, 22 / 1024]
    assert 0 < mcnemar(1500, 1000) < 1e-20
    assert paired_interval(10, 2, 100) == pytest.approx((0.0082, 0.1487), abs=1e-4)


def test_two_runs_are_compared_on_what_they_share(sit, release, tmp_path):
    with ModelServer(
        saying(lambda number: "أبجد"[number % 4] if number < 20 else "أ" if number < 50 else "؟")
    ) as server:
        before = sit(server, name="<b>&")
    rebuilt = [{**item, "id": f"new-{item['id']}"} for item in ITEMS[:58]] + [{**ITEMS[58], "answer": 0}]
    with_exam(release, rebuilt)
    with ModelServer(knowing(lambda number: number >= 2)) as server:
        after = sit(server, name="after")
    found = baligh_hamasa.compare(before.path, str(after.path), chart=tmp_path / "chart.svg")
    assert (found.overall.after.items, found.overall.gained, found.overall.lost) == (58, 30, 2)
    assert found.overall.low < found.overall.difference == 28 / 58 < found.overall.high
    assert found.overall.p == mcnemar(30, 2) and (found.readable.after.items, found.readable.gained) == (50, 22)
    assert sum(change.gained for change in found.by_kind.values()) == 30
    texts = [*ElementTree.parse(tmp_path / "chart.svg").getroot().itertext()]
    assert {"<b>&", "all (58)", "+48.3 points, p < 0.001"} <= set(texts)


def test_only_whole_runs_of_a_known_format_are_compared(tmp_path):
    specimen = ROOT / "tests/data/exam-run-1.json"
    stored = json.loads(specimen.read_bytes())
    assert runs.read(specimen).score[:3] == (3, 1, 1)
    for content, message in [
        (specimen.read_bytes()[:-40], "not a whole run"),
        (b"\xff[]", "not a whole run"),
        (json.dumps({**stored, "format": runs.FORMAT + 1}), "Upgrade"),
        (json.dumps({**stored, "name": "b", "prompts": "other"}), "different prompts"),
        (json.dumps({**stored, "name": "b"}).replace("\\u061f", "?"), "share no item"),
    ]:
        with pytest.raises(BalighError, match=message):
            baligh_hamasa.compare(specimen, write(tmp_path / "other.json", content))


def test_the_commands_report_scores_misses_and_the_verdict(release, tmp_path):
    def exam(server, name):
        options = ["--model", "openai:x", "--base-url", server.url, "--cache-dir", "cache", "--name", name]
        return run("exam", with_exam(release), *options, "--misses", 2, cwd=tmp_path).stdout

    with ModelServer(saying(lambda number: "\x1b[2J؟" if number == 1 else "أ")) as server:
        said = exam(server, "before")
    with ModelServer(knowing(lambda _: True)) as server:
        exam(server, "after")
    assert "own, vol. 2, p. 101" in said and "Misses shown: 2 of 45" in said and "\x1b" not in said
    assert "counted as wrong: 1 (1 no_single_choice)" in said and "all 60 15 1 25.0% 15.8% to" in " ".join(said.split())
    compared = run("compare", "baligh-exams/before.json", "baligh-exams/after.json", cwd=tmp_path).stdout
    assert "after beats before" in compared and (tmp_path / "baligh-exams/before-vs-after.svg").is_file()


def test_the_task_files_give_the_harness_each_kinds_items(release):
    write_task_files(release, manifest.need(with_exam(release)))
    group = yaml.safe_load((release / "harness/baligh_exam.yaml").read_text())
    assert group["task"] == [f"baligh_exam_{kind}" for kind in sorted(KINDS)]
    for name in group["task"]:
        task = yaml.load((release / f"harness/{name}.yaml").read_text(), yaml.BaseLoader)
        module, function = task["custom_dataset"].split(".")
        load = runpy.run_path(str(release / f"harness/{module}.py"))[function]
        items = load(**task["metadata"], **task["dataset_kwargs"])[task["test_split"]].to_list()
        assert items == [item for item in ITEMS if name.endswith(item["kind"])]
        assert {task[key] for key in ("doc_to_text", "doc_to_choice", "doc_to_target")} <= items[0].keys()


def test_a_built_exam_is_sat_from_the_hub_and_its_task_files_go_with_it(books_dir, hub, tmp_path, monkeypatch):
    built = baligh_hamasa.build("kamil", books_dir=books_dir, out=tmp_path / "release", workers=1)
    items = baligh_hamasa.load("exam", release=built.path, split="test")
    assert {f"harness/baligh_exam_{kind}.yaml" for kind in items["kind"]} < built.manifest["files"].keys()
    monkeypatch.setenv("HF_TOKEN", WRITE)
    baligh_hamasa.publish(built.path, "someone/exam")
    assert "harness/baligh_exam_items.py" in hub.repos["someone/exam"].files
    with ModelServer(lambda *_: {"text": "ب"}) as server:
        where = {"base_url": server.url, "cache_dir": tmp_path / "cache", "out": tmp_path}
        score = baligh_hamasa.exam("someone/exam", model="openai:x", **where).run.score
    assert score[:3] == (len(items), list(items["answer"]).count(1), 0)
    baligh_hamasa.build("sample", remove="kamil", out=built.path)
    assert not list(built.path.glob("harness/*"))
