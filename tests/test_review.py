"""The review page, in a real browser. tests/test_decisions.py has what its decisions do to a build."""

import json
import re
import shutil
import socket
import subprocess
import urllib.request
from contextlib import contextmanager
from urllib.error import HTTPError

import pytest
from playwright.sync_api import expect, sync_playwright

import baligh_hamasa
from baligh.arabic.letters import normalise, plain
from baligh.card.card import meanings
from baligh.release import decisions, manifest
from baligh.review.desk import Desk, Sent
from baligh.review.exam_items import items_in
from helpers import BALIGH, READING, ROOT, SAMPLE_TEXT, records, turns, write
from reviewing import build_by_rule, build_with_twins
from test_exam import _examined, examined  # noqa: F401

HOSTILE = "الجلد &copy <1 onclick=x>"
OUT_OF_VIEW = """[...document.querySelectorAll('#keys :is(button, select, input)')].filter((control) => {
  const { left, right, bottom } = control.getBoundingClientRect();
  return left < 0 || right > innerWidth || bottom > innerHeight;
}).map((control) => control.outerHTML)"""
HIGHLIGHT_TOP = """{
  const page = document.querySelector('#page');
  (page.querySelector('mark.answer').offsetTop - page.scrollTop) / page.clientHeight;
}"""


@contextmanager
def serving(release, port=0, reviewer="a test"):
    command = [BALIGH, "review", release, "--port", str(port), "--reviewer", reviewer]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().split(" at ")[1].split()[0]
        finally:
            process.terminate()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser):
    with browser.new_context() as context:
        page, errors = context.new_page(), []
        page.on("pageerror", lambda error: errors.append(error))
        yield page
    assert not errors


@pytest.fixture(scope="module")
def read_once(tmp_path_factory):
    folder = tmp_path_factory.mktemp("read")
    return baligh_hamasa.build(
        write(folder / "own.txt", SAMPLE_TEXT), out=folder / "out", readings={"own": READING}
    ).path


@pytest.fixture
def read(read_once, tmp_path):
    """A release that a model read."""
    return shutil.copytree(read_once, tmp_path / "out")


def shown(page):
    """The id of the record in view, once it can be decided."""
    expect(page.locator("mark.answer").first).to_be_visible()
    page.wait_for_timeout(350)
    return page.locator("#about").inner_text().split(" · ")[0]


def press(page, key):
    name = shown(page)
    with page.expect_response("**/api/page?*"):
        page.keyboard.press(key)
    return name


def lines(release):
    path = decisions.path_for(release)
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()] if path.exists() else []


def ids(release):
    return {record["id"] for record in records(release)}


def test_records_with_one_answer_are_decided_apart(page, tmp_path):
    release = build_with_twins(tmp_path)
    before = ids(release)
    with serving(release) as url:
        page.goto(f"{url}?task=qa&q=جرير")
        expect(page.locator("#status")).to_have_text("3 records")
        _, _, rejected = (press(page, key) for key in "afr")
        page.reload()
        expect(page.locator("#list li")).to_have_class(["accept", "flag", "reject"])
    baligh_hamasa.build(out=release, repack=True)
    assert {name for name in before - ids(release) if "-qa-" in name} == {rejected}


@pytest.mark.parametrize("query", ["ماء", "الْأَدِيم", "على منزل", "OWN-000001-QA-0", "ريح تهب", "ریح"])
def test_search_finds_the_very_words_and_marks_them(query, page, read):
    wanted = plain(normalise(query)).lower()
    count = sum(any(wanted in plain(text) for text in (record["id"], *turns(record))) for record in records(read))
    with serving(read) as url:
        page.goto(url)
        page.fill("[name=q]", query)
        expect(page.locator("#status")).to_have_text(f"{count} records")
        assert 0 < count < len(records(read))
        if not query.isascii():
            assert plain(page.locator("#turns mark.match").first.inner_text()) == wanted
        page.press("[name=q]", "Enter")
        expect(page.locator("[name=q]")).not_to_be_focused()


def test_search_does_not_cross_words_or_drop_a_hamza(page, read):
    with serving(read) as url:
        for query in ("ريحتهب", "الخبا تدفع"):
            page.goto(f"{url}?q={query}")
            expect(page.locator("#status")).to_have_text("0 records")


def test_filters_combine_and_each_counts_what_it_would_find(page, read, tmp_path):
    for release, facets in ((read, ("subject", "kind", "dialect")), (build_by_rule(tmp_path / "rules"), ("rule",))):
        with serving(release) as url:
            for facet in facets:
                values = [
                    set((r["meta"][facet.replace("kind", "fact_kind")] or "").split("+")) for r in records(release)
                ]
                counts = {value: sum(value in own for own in values) for value in set().union(*values) - {""}}
                page.goto(url)
                page.select_option(f"[name={facet}]", min(counts))
                expect(page.locator("#status")).to_contain_text(f"{counts[min(counts)]} record")
                expect(page.locator(f"[name={facet}]")).to_contain_text(f"{max(counts)} ({counts[max(counts)]})")
            page.goto(f"{url}?task=qa&kind=grammar")
            both = sum((r["task"], r["meta"]["fact_kind"]) == ("qa", "grammar") for r in records(release))
            expect(page.locator("#status")).to_have_text(f"{both} records")


def test_an_audit_draws_afresh_after_a_rebuild_and_can_go_back(page, read):
    with serving(read) as url:
        page.goto(f"{url}?view=audit")
        first = shown(page)
        page.reload()
        assert shown(page) == first
        drawn = [press(page, key) for key in "aara"]
        expect(page.locator("#status")).to_contain_text("3 of 4 right")
        press(page, "u")
        expect(page.locator("#status")).to_contain_text("2 of 3 right")
        assert shown(page) == drawn[-1]
        baligh_hamasa.build(out=read, repack=True)
        page.goto(f"{url}?view=audit")
        later = [press(page, "a") for _ in range(6)]
        expect(page.locator("#status")).to_contain_text("8 of 9 right")
    assert len({*drawn[:3], *later}) == 9


def test_an_audit_is_no_fixed_shuffle(page, read):
    with serving(read) as url:
        firsts = {page.request.get(f"{url}api/audit").json()["drawn"] for _ in range(40)}
    assert len(firsts) > 20


def test_typing_in_a_filter_decides_nothing(page, read):
    with serving(read) as url:
        page.goto(url)
        shown(page)
        page.focus("[name=persona]")
        page.keyboard.type("teacher", delay=80)
        expect(page.locator("[name=persona]")).to_have_value("teacher")
        expect(page.locator("#about")).to_contain_text("teacher")
    assert lines(read) == []


def test_a_list_used_with_the_mouse_gives_the_keys_back(page, read):
    with serving(read) as url:
        page.goto(url)
        shown(page)
        page.click("#kind")
        page.keyboard.press("ArrowDown")
        page.keyboard.press("Enter")
        press(page, "r")
    assert [(line["decision"], line["kind"]) for line in lines(read)] == [("reject", "not_definition")]


def test_a_double_click_or_a_held_key_decides_once(page, read):
    with serving(read) as url:
        page.goto(url)
        shown(page)
        page.dblclick("[data-action=reject]", delay=40)
        shown(page)
        for key in ("r", "Enter"):
            page.focus("[data-action=reject]")
            for _ in range(16):
                page.keyboard.down(key)
                page.wait_for_timeout(50)
            page.keyboard.up(key)
            shown(page)
    assert len(lines(read)) == 3


@pytest.mark.parametrize("restarts", [False, True])
def test_a_rebuild_is_announced_and_no_record_meets_anothers_page(restarts, page, tmp_path):
    release, port = build_by_rule(tmp_path), free_port()

    def rebuild():
        build_by_rule(tmp_path, SAMPLE_TEXT.replace("الربع: المنزل الذي يقيم فيه القوم. ", ""))

    def step():
        page.keyboard.press("j")
        expect(page.locator("#notice")).to_contain_text("rebuilt")
        expect(page.locator("#status")).to_have_text(f"{len(records(release))} records")
        assert shown(page) and page.locator("mark.answer").first.inner_text() in page.locator("#turns").inner_text()
        expect(page.locator("#warning")).to_be_hidden()

    with serving(release, port) as url:
        page.goto(url)
        shown(page)
        rebuild()
        if not restarts:
            step()
    if restarts:
        with serving(release, port):
            step()


def test_two_auditors_verdicts_on_one_record_are_both_kept(page, read):
    name = records(read)[0]["id"]
    with serving(read, reviewer="one") as first, serving(read, reviewer="two") as second:
        for url, key in ((first, "r"), (second, "a")):
            page.goto(f"{url}?view=audit&drawn={name}")
            assert shown(page) == name and page.locator("#verdict").is_hidden()
            assert press(page, key) == name
        expect(page.locator("#status")).to_contain_text("1 of 2 right")
    audit = baligh_hamasa.build(out=read, repack=True).manifest["audit"]
    assert (audit["right"], audit["judged"], audit["by"]) == (1, 2, ["one", "two"]) and name not in ids(read)


def test_flagged_records_can_be_listed_counted_and_cleared(page, read):
    with serving(read) as url:
        page.goto(url)
        flagged = [press(page, "f"), press(page, "f")]
        expect(page.locator("[name=decision]")).to_contain_text("flagged (2)")
        page.select_option("[name=decision]", "flag")
        expect(page.locator("#status")).to_have_text("2 records")
        assert press(page, "c") == flagged[0]
        expect(page.locator("#status")).to_have_text("1 record")


def test_the_address_keeps_the_place(page, read):
    name = next(record["id"] for record in reversed(records(read)) if record["task"] == "qa")
    with serving(read) as url:
        page.goto(f"{url}?record={name}")
        assert shown(page) == name
        press(page, "k")
        before = shown(page)
        page.reload()
        assert shown(page) == before != name
        page.click("[data-view=charts]")
        expect(page.locator("#charts progress").first).to_be_visible()
        page.click("[data-view=records]")
        assert shown(page) == before
        for _ in range(3):
            page.go_back()
        expect(page.locator("#about")).to_contain_text(name)
        page.fill("[name=q]", before)
        expect(page.locator("#status")).to_have_text("1 record")
        assert shown(page) == before
        page.goto(f"{url}?record=nothing")
        expect(page.locator("#notice")).to_contain_text("no record nothing")


@pytest.mark.parametrize(("width", "language"), [(1400, "en"), (700, "en"), (390, "en"), (390, "ar")])
def test_the_question_the_buttons_and_the_highlight_stay_in_view(width, language, page, read):
    page.set_viewport_size({"width": width, "height": 760})
    page.add_init_script(f"localStorage.setItem('language', '{language}')")
    with serving(read) as url:
        for task in ("hiwar", "sharh_kamil", "tahwil", "gloss"):
            page.goto(f"{url}?task={task}")
            for _ in range(3):
                expect(page.locator("mark.answer").first).to_be_in_viewport(ratio=0.3)
                expect(page.locator("#turns .user").first).to_be_in_viewport(ratio=0.9)
                assert page.evaluate(OUT_OF_VIEW) == [] and page.evaluate(HIGHLIGHT_TOP) < 0.75
                assert page.evaluate("document.querySelector('#reading-pane').scrollTop") == 0
                page.evaluate("document.querySelector('#reading-pane').scrollTop = 999")
                if page.is_enabled("[data-action=next]"):
                    with page.expect_response("**/api/page?*"):
                        page.click("[data-action=next]")
        page.click("[data-action=mend]")
        expect(page.locator("[data-word=save_mend]")).to_be_in_viewport(ratio=1)


def test_the_last_lines_highlight_is_not_at_the_edge_and_the_ends_of_a_list_stop(page, read):
    page.set_viewport_size({"width": 390, "height": 760})
    with serving(read) as url:
        page.goto(url)
        shown(page)
        assert page.is_disabled("[data-action=previous]") and page.is_disabled("#earlier")
        last = page.request.get(f"{url}api/records?offset=99999").json()["items"][-1]["id"]
        page.goto(f"{url}?record={last}")
        assert shown(page) == last and page.evaluate(HIGHLIGHT_TOP) < 0.75
        assert page.is_disabled("[data-action=next]") and page.is_disabled("#later")
        assert page.is_enabled("[data-action=previous]") and page.is_enabled("#earlier")


def test_a_stopped_server_gets_a_plain_warning_that_then_goes(page, read):
    port = free_port()
    with serving(read, port) as url:
        page.goto(url)
        name = shown(page)
    page.keyboard.press("a")
    expect(page.locator("#warning")).to_contain_text("does not answer")
    with serving(read, port):
        assert press(page, "a") == name
        expect(page.locator("#warning")).to_be_hidden()
    assert [line["id"] for line in lines(read)] == [name]


def test_refusals_are_filtered_shown_on_their_page_and_a_rejected_record_is_restored(page, read):
    with serving(read) as url:
        page.goto(f"{url}?task=tahwil")
        expect(page.locator("#turns")).to_contain_text("A model's rewrite")
        name = press(page, "r")
        baligh_hamasa.build(out=read, repack=True)
        assert name not in ids(read)
        page.goto(f"{url}?view=refusals")
        shown(page)
        everything = page.locator("#list li").count()
        page.select_option("[name=reason]", "vetoed")
        expect(page.locator("#verdict")).to_contain_text("vetoed or mended")
        assert page.locator("#list li").count() < everything
        assert page.locator("mark.answer").inner_text() == page.locator("#turns").inner_text()
        page.fill("[name=q]", "ظغظغ")
        expect(page.locator("#status")).to_have_text("0 refusals")
        page.goto(f"{url}?view=refusals&task=tahwil&reason=rejected_in_review")
        assert press(page, "a") == name
    baligh_hamasa.build(out=read, repack=True)
    assert name in ids(read)


def test_a_long_refusal_is_shown_whole(page, tmp_path):
    remark = " ".join(["وأصله من قولهم في الرجل إذا كثر ماله وعم نواله"] * 20)
    release = build_by_rule(tmp_path, f"{SAMPLE_TEXT}# {remark}\n")
    start = (release / "books/own/text.txt").read_text("utf-8").index(remark)
    refusal = {"reason": "too_long", "span": [start, start + len(remark)], "detail": "origin_of 0.40"}
    write(release / "books/own/refusals.jsonl", json.dumps(refusal))
    with serving(release) as url:
        page.goto(f"{url}?view=refusals&rule=origin_of&q=عم نواله")
        expect(page.locator("#turns")).to_have_text(remark)
        expect(page.locator("mark.answer")).to_have_text(remark)
        expect(page.locator("#page")).to_contain_text("إلا بخير")


def test_a_tahwil_pair_is_labelled_and_a_decision_can_be_undone(page, read):
    pair = next(record for record in records(read) if record["meta"]["dialect"])
    with serving(read) as url:
        page.goto(f"{url}?record={pair['id']}")
        expect(page.locator(".caption")).to_have_text(
            [f"A model's rewrite: {pair['meta']['dialect']}", "The author's words"]
        )
        expect(page.locator("#turns .user, #turns .assistant")).to_have_text(turns(pair))
        assert page.locator("mark.answer").inner_text() == turns(pair)[1]
        for key in "fkru":
            press(page, key)
        assert shown(page) == pair["id"]
        expect(page.locator("#verdict")).to_have_text("flagged")


def exam_of(release):
    return {item["question"]: item for item in items_in(release, manifest.need(release))}


def test_an_exam_item_is_judged_rejected_and_restored_like_a_gloss(page, examined):  # noqa: F811
    before, trained = exam_of(examined), ids(examined)
    with serving(examined) as url:
        page.goto(f"{url}?task=gloss")
        expect(page.locator("#status")).to_have_text(f"{len(trained)} records")
        page.click("[data-view=exam]")
        expect(page.locator("#status")).to_have_text(f"{len(before)} exam items")
        page.select_option("[name=kind]", "word")
        expect(page.locator("#about")).to_contain_text("word")
        name, question = shown(page), page.locator("#turns .user").inner_text()
        key = before[question]["choices"][before[question]["answer"]]
        expect(page.locator(".choices li")).to_have_text(before[question]["choices"])
        expect(page.locator(".choices .key, mark.answer")).to_have_text([key, key])
        assert f"«{page.locator('mark.verse').inner_text()}»" in question
        press(page, "q")
        after = exam_of(baligh_hamasa.build(out=examined, repack=True).path)
        assert question not in after and len(after) >= len(before) - 4 and ids(examined) == trained
        assert baligh_hamasa.validate(examined).ok
        page.goto(f"{url}?view=exam&decision=reject")
        assert press(page, "c") == name
        assert exam_of(baligh_hamasa.build(out=examined, repack=True).path) == before
        page.goto(f"{url}?view=exam&record={name}")
        expect(page.locator("#reach")).to_contain_text("gloss 1")
        press(page, "r")
    assert question not in exam_of(baligh_hamasa.build(out=examined, repack=True).path)
    assert len(trained - ids(examined)) == 1


def test_an_exam_item_is_never_audited_and_its_pass_ends_with_its_choices(examined):  # noqa: F811
    desk = Desk(examined)
    assert {desk.audit({})["items"][0]["task"] for _ in range(40)} == {"gloss"}
    first, *rest = desk.records({"view": "exam", "kind": "word"})["items"]
    mate = next(item for item in rest if item["choices"] == first["choices"])
    desk.decide(Sent(mate["id"], mate["key"], "accept"))
    assert desk.records({"view": "exam", "decision": "accept"})["total"] == 1
    desk.decide(Sent(first["id"], first["key"], "reject"))
    baligh_hamasa.build(out=examined, repack=True)
    assert Desk(examined).records({"view": "exam", "decision": "accept"})["total"] == 0


def test_one_fact_of_a_dialogue_can_be_called_false(page, read):
    with serving(read) as url:
        page.goto(f"{url}?task=hiwar")
        name = shown(page)
        expect(page.locator("#reach")).to_contain_text("only this record")
        [claim] = page.select_option("#fact", index=1)
        expect(page.locator("#reach")).to_contain_text("also removes")
        press(page, "r")
    going = {record["id"] for record in records(read) if claim in record["meta"]["claims"]}
    assert ids(read) - ids(baligh_hamasa.build(out=read, repack=True).path) == going > {name}


def test_the_page_says_what_a_rejection_removes_and_a_bad_question_removes_only_itself(page, read):
    before = records(read)
    [claim] = next(r["meta"]["claims"] for r in before if r["task"] == "qa" and "حفيرة تجعل" in turns(r)[1])
    repeating = {record["id"] for record in before if claim in record["meta"]["claims"]}
    with serving(read) as url:
        page.goto(f"{url}?task=qa&q=حفيرة تجعل")
        expect(page.locator("#reach")).to_contain_text(f"also removes {len(repeating) - 1}")
        name = press(page, "q")
        baligh_hamasa.build(out=read, repack=True)
        assert {record["id"] for record in before} - ids(read) == {name}
        page.goto(f"{url}?record={name}")
        assert shown(page) == name and page.input_value("#kind") == "bad_question"
        page.select_option("#kind", "wrong_sense")
        page.fill("#note", "a private note")
        page.press("#note", "Enter")
        press(page, "r")
    baligh_hamasa.build(out=read, repack=True)
    assert {record["id"] for record in before} - ids(read) == repeating and len(repeating) > 2
    assert (lines(read)[-1]["kind"], lines(read)[-1]["note"]) == ("wrong_sense", "a private note")


SELECT = """words => {
  const walker = document.createTreeWalker(document.querySelector('#page'), NodeFilter.SHOW_TEXT);
  while (walker.nextNode() && !walker.currentNode.data.includes(words));
  const node = walker.currentNode, at = node.data.indexOf(words);
  getSelection().setBaseAndExtent(node, at, node, at + words.length);
}"""


def test_a_mend_is_made_by_selecting_words_and_must_pass_the_guards(page, read):
    with serving(read) as url:
        page.goto(f"{url}?task=gloss&q=حفيرة تجعل")
        name = shown(page)
        page.keyboard.press("m")
        page.evaluate(SELECT, "الصبا: ريح تهب من")
        expect(page.locator("#new-answer")).to_have_text("الصبا: ريح تهب من")
        page.click("[data-word=save_mend]")
        expect(page.locator("#warning")).to_contain_text("stop before the thought does")
        page.evaluate(SELECT, "فيرة تجعل حول الخب")
        expect(page.locator("#new-answer")).to_have_text("حفيرة تجعل حول الخباء")
        page.fill("#mend textarea", "ما النؤي عند أهل البادية؟")
        page.click("[data-word=save_mend]")
        expect(page.locator("#verdict")).to_contain_text("mended")
        expect(page.locator("mark.answer")).to_have_text("حفيرة تجعل حول الخباء")
        assert press(page, "a") == name
    baligh_hamasa.build(out=read, repack=True)
    [record] = [record for record in records(read) if record["id"] == name]
    assert turns(record) == ["ما النؤي عند أهل البادية؟", "حفيرة تجعل حول الخباء"] and baligh_hamasa.validate(read).ok


def test_the_queue_starts_with_the_least_confident(page, tmp_path):
    release = build_with_twins(tmp_path)
    with serving(release) as url:
        page.goto(f"{url}?view=queue")
        least = min(record["meta"]["confidence"] for record in records(release))
        expect(page.locator("#about")).to_contain_text(f"confidence {least}")


def test_a_hemistich_that_a_question_quotes_is_highlighted(page, read):
    desk, hemistich = Desk(read), "فلم يبق منه غير نؤي وأحجار"
    gloss = desk.records({"task": "gloss", "q": "حفيرة تجعل"})["items"][0]
    desk.decide(Sent(gloss["id"], gloss["key"], "mend", question=f"ما معنى «النؤي» في «{hemistich}»؟"))
    with serving(baligh_hamasa.build(out=read, repack=True).path) as url:
        page.goto(f"{url}?record={gloss['id']}")
        expect(page.locator("mark.verse")).to_have_text(hemistich)


def test_an_inverted_sharh_is_shown_and_the_interface_comes_in_arabic(page, read):
    inverted = next(record for record in records(read) if record["meta"]["source"] == "inverted")
    with serving(read) as url:
        page.goto(f"{url}?record={inverted['id']}")
        expect(page.locator("mark.answer")).to_have_text(turns(inverted)[1])
        page.click("#language")
        page.reload()
        expect(page.locator("html")).to_have_attribute("dir", "rtl")
        expect(page.locator("[data-action=accept]")).to_contain_text("قبول")
        expect(page.locator("#status")).to_contain_text("السجلات")
        page.goto(f"{url}?view=refusals&reason=vetoed")
        shown(page)
        for part in ("#verdict", "nav", "#place bdi >> nth=1", "[name=reason]"):
            assert not re.search("[a-z]", page.locator(part).inner_text())


def test_each_reason_has_its_arabic_and_no_other_has():
    table = (ROOT / "builder/baligh/review/page/reasons.js").read_text("utf-8")
    assert set(re.findall(r"^  (\w+):", table, re.M)) == {re.sub("^failed_.*", "failed", key) for key in meanings()}


def test_a_books_text_stays_text_and_nothing_is_loaded_from_elsewhere(page, tmp_path):
    release, requested = build_by_rule(tmp_path, SAMPLE_TEXT.replace("الجلد.", f"الجلد. {HOSTILE}.")), []
    page.on("request", lambda request: requested.append(request.url))
    with serving(release) as url:
        page.goto(f"{url}?task=gloss&q=الأديم")
        expect(page.locator("#page")).to_contain_text(HOSTILE)
        expect(page.locator("#place")).to_contain_text("page 2")
    assert all(address.startswith(url) for address in requested)


def test_other_sites_can_neither_post_nor_read(release):
    with serving(release) as url:
        record = json.load(urllib.request.urlopen(f"{url}api/records"))["items"][0]
        body = json.dumps({"id": record["id"], "key": record["key"], "decision": "reject"}).encode()

        def post(**headers):
            headers = {"Content-Type": "application/json", **headers}
            return urllib.request.urlopen(urllib.request.Request(f"{url}api/decisions", body, headers))

        for headers in (
            {"Origin": "http://elsewhere.test"},
            {"Origin": "null"},
            {"Host": "elsewhere.test"},
            {"Content-Type": "text/plain"},
        ):
            with pytest.raises(HTTPError, match="403"):
                post(**headers)
        assert not decisions.read(release)
        post()
    assert decisions.rejected(decisions.read(release), "own") == {record["key"]}
