"""Whole-process times and peak memory for each feature, beside the floor: speed.py BOOKS_DIR [SECTION...]

Sections: build, use, poems. BOOKS_DIR's neighbours `tools` and `poems` supply the floor and the poems.
"""

import compileall
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import urllib.request
from pathlib import Path
from urllib.parse import urlencode

import psutil
import pyarrow as pa
import pyarrow.parquet as pq

from baligh.resources import CODE
from baligh.sources.config import catalogue

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from servers.hub import WRITE, Hub

BALIGH = Path(sys.executable).with_name("baligh")


def timed(*command, **options):
    """Seconds, and the most memory that the process and its children held at once, in MB."""
    started, peak = time.perf_counter(), 0
    process = psutil.Popen([*map(str, command)], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, **options)
    while True:
        try:
            errors = process.communicate(timeout=0.25)[1]
            break
        except subprocess.TimeoutExpired:
            try:
                peak = max(peak, sum(each.memory_info().rss for each in [process, *process.children(recursive=True)]))
            except psutil.Error:
                continue
    assert process.returncode == 0, errors.decode()[-2000:]
    return time.perf_counter() - started, peak >> 20


def python(code, **options):
    return timed(sys.executable, "-c", f"import baligh_hamasa as b; {code}", **options)


def row(*cells):
    print("|", " | ".join(f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in cells), "|", flush=True)


def inputs(books_dir, scratch):
    files = {slug: books_dir / config.source.file for slug, config in catalogue().items() if not config.model_written}
    head, end, body = files["hamasa"].read_text("utf-8").partition("#META#Header#End#")
    (scratch / "tenfold.txt").write_text(head + end + body * 10, "utf-8")
    return {
        "sample": (["sample"], [catalogue()["sample"].source.file]),
        "two books": (["hamasa", "kamil"], [files["hamasa"], files["kamil"]]),
        "two books, by rule": (["hamasa", "kamil"], [files["hamasa"], files["kamil"]]),
        "all books": (list(files), files.values()),
        "largest book": (["hamasa"], [files["hamasa"]]),
        "ten times that": ([str(scratch / "tenfold.txt")], [scratch / "tenfold.txt"]),
    }


def build(books_dir, scratch):
    row("Input", "Floor", "Build", "× floor", "MB", "From Python", "Rebuild", "Validate", "From Python")
    for name, (books, files) in inputs(books_dir, scratch).items():
        out, floors, builds = scratch / name.replace(" ", "-"), [], []
        by_rule = name.endswith("by rule")
        command = (BALIGH, "build", *books, "--books-dir", books_dir, "--out", out, *["--rules-only"] * by_rule)
        call = f"b.build({books}, books_dir={str(books_dir)!r}, out={str(out)!r}, rules_only={by_rule})"
        from_python = python(call)[0]
        for _ in range(1 if name == "ten times that" else 3):
            shutil.rmtree(out)
            floors.append(timed(sys.executable, books_dir.parent / "tools/floor.py", *files)[0])
            builds.append(timed(*command))
        floor, seconds = statistics.median(floors), statistics.median(seconds for seconds, _ in builds)
        checks = timed(BALIGH, "validate", out)[0], python(f"assert b.validate({str(out)!r})")[0]
        row(
            name, floor, seconds, seconds / floor, max(mb for _, mb in builds), from_python, timed(*command)[0], *checks
        )


def review(release):
    """Seconds to start, and the slowest filter in milliseconds."""
    started = time.perf_counter()
    with subprocess.Popen([BALIGH, "review", release, "--port", "0"], stdout=subprocess.PIPE, text=True) as server:
        url, times = server.stdout.readline().split(" at ")[1].split()[0], []
        ready = time.perf_counter() - started
        filters = [
            {},
            {"task": "qa", "persona": "editor"},
            {"book": "kamil", "order": "doubt"},
            {"subject": "aya", "rule": "words_then_parsing", "decision": "undecided"},
            *({"q": q} for q in ("ا", "السَّيف", "ظغظغ", "يقول إن")),
        ]
        for path in [
            *(f"records?{urlencode(chosen)}" for chosen in filters),
            "refusals?q=%D8%A7%D9%84",
            "audit",
            "page?record=refusal-9",
        ]:
            started = time.perf_counter()
            json.load(urllib.request.urlopen(f"{url}api/{path}"))
            times.append(time.perf_counter() - started)
        server.terminate()
    return ready, round(1000 * max(times))


def use(books_dir, scratch):
    hub = Hub()
    env = {
        **os.environ,
        "HF_ENDPOINT": hub.url,
        "HF_TOKEN": WRITE,
        "HF_HUB_DISABLE_XET": "1",
        "HF_HOME": str(scratch / "hf"),
    }
    env["HF_UPDATE_DOWNLOAD_COUNTS"], sys.modules["servers.hub"].PART = "0", 16 << 20
    row("Input", "load_dataset", "load", "Publish", "Again, from Python", "Review starts", "Slowest filter, ms")
    for name in ("two books", "all books"):
        out, repo = str(scratch / name.replace(" ", "-")), f"someone/{name[:3]}"
        timed(BALIGH, "build", *inputs(books_dir, scratch)[name][0], "--books-dir", books_dir, "--out", out)
        loads = (f"import datasets; datasets.load_dataset({out!r}, 'qa')", f"b.load('qa', release={out!r})")
        publishing = (
            timed(BALIGH, "publish", out, repo, env=env)[0],
            python(f"b.publish({out!r}, {repo!r})", env=env)[0],
        )
        row(name, *(python(code, env=env)[0] for code in loads), *publishing, *review(out))
    verse = "وقفت على ربع محت رسمه الصبا"
    row("--help", "scan", "scan, from Python")
    row(timed(BALIGH, "--help")[0], timed(BALIGH, "scan", verse)[0], python(f"b.scan([{verse!r}])")[0])


def poems(books_dir, scratch):
    """Distinct poems are made by pairing real hemistichs of one meter anew."""
    source = [
        poem
        for poem in pq.read_table(books_dir.parent / "poems/poems.parquet").to_pylist()
        if len(poem["poem verses"]) <= 60
    ]
    halves = {}
    for poem in source:
        halves.setdefault((poem["poem meter"], poem["form"]), []).extend(poem["poem verses"][1::2])
    row("Rows", "Seconds", "MB")
    for count in (13_000, 130_000):
        rows = []
        for number in range(count):
            poem = source[number % len(source)]
            verses, pool = list(poem["poem verses"]), halves[poem["poem meter"], poem["form"]]
            verses[1::2] = [pool[(number * 7919 + at) % len(pool)] for at in range(len(verses) // 2)]
            rows.append(
                {
                    **poem,
                    "poem verses": verses,
                    "description": f"القصيدة تتحدث عن الشوق والديار وتقلب الأيام في نبرة حزينة {number}.",
                }
            )
        pq.write_table(pa.Table.from_pylist(rows), scratch / "poems.parquet")
        del rows
        row(f"{count:,}", *timed(BALIGH, "poems", scratch / "poems.parquet", "--out", scratch / f"poems-{count}"))


if __name__ == "__main__":
    compileall.compile_dir(CODE, quiet=1)  # as an installed copy is, whatever the environment says of bytecode
    with tempfile.TemporaryDirectory() as folder:
        for section in sys.argv[2:] or ["build", "use", "poems"]:
            {"build": build, "use": use, "poems": poems}[section](Path(sys.argv[1]).resolve(), Path(folder))
