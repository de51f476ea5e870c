"""The scheduler beside its peers: scheduler.py TOOLS_DIR [PEERS_DIR]

TOOLS_DIR holds model_server.py and peers/. PEERS_DIR holds a virtual environment named for each peer.
"""

import asyncio
import json
import os
import runpy
import sqlite3
import subprocess
import sys
import tempfile
import time
import urllib.request
from contextlib import contextmanager
from pathlib import Path

URL = "http://127.0.0.1:8400"
OFFLINE = {
    "TELEMETRY_ENABLED": "false",
    "CURATOR_VIEWER": "0",
    "HF_HUB_OFFLINE": "1",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
}


def send(common):
    """One whole run, as a process of its own. It sends the peers' prompts, and checks that every answer is stored."""
    from pydantic import BaseModel

    from baligh.models import session
    from baligh.models.request import Request

    class Text(BaseModel):
        text: str

    prompts = runpy.run_path(common)["PROMPTS"]

    async def job(ask):
        return await asyncio.gather(*(ask(Request("benchmark", "", prompt, Text, 100, 8)) for prompt in prompts))

    session.run(job, session.ModelOptions("openai:gpt-4o-mini", Path(), f"{URL}/v1", yes=True))
    assert sqlite3.connect("answers.sqlite").execute("SELECT count(*) FROM answers").fetchone() == (len(prompts),)


@contextmanager
def serving(tools, *options):
    with subprocess.Popen([sys.executable, tools / "model_server.py", *options]) as server:
        time.sleep(1.5)
        try:
            yield
        finally:
            server.terminate()


def measure(command, env=None):
    with tempfile.TemporaryDirectory() as scratch:
        started, env = time.perf_counter(), {**os.environ, **OFFLINE, "CURATOR_CACHE_DIR": scratch, **(env or {})}
        subprocess.run(command, cwd=scratch, env=env, check=True, capture_output=True)
        return time.perf_counter() - started, json.load(urllib.request.urlopen(f"{URL}/stats"))


def main(tools, peers=None):
    def ours(count):
        return [sys.executable, Path(__file__).resolve(), str(count), "--send", tools / "peers/common.py"]

    clients = {"Balīgh": (ours(4000), None)}
    for name, extra in {"datatrove": [], "curator": ["1000000"], "distilabel": []}.items() if peers else ():
        tokenizers = next((peers / name).glob("lib/*/site-packages/litellm/**/tokenizers"), "")
        command = [peers / name / "bin/python", tools / f"peers/run_{name}.py", "4000", *extra]
        clients[name] = command, {"TIKTOKEN_CACHE_DIR": str(tokenizers)}
    with serving(tools, "--latency", "0.05"):
        for name, client in clients.items():
            runs = sorted((measure(*client) for _ in range(3)), key=lambda run: run[0])
            print(f"{name}: {runs[1][1]['ok']} answers in {runs[1][0]:.2f} s (median of 3)", flush=True)
    with serving(tools, "--latency", "0.5", "--rps", "50", "--fail", "0.02"):
        stats = measure(ours(3000))[1]
    best = (stats["ok"] + stats["failed"] - 50) / 50 + 0.5  # a failed request uses the allowance too
    print(f"limited: {stats['seconds']} s, {best / stats['seconds']:.1%} of the best rate, {stats['refused']} refused")


if __name__ == "__main__":
    send(sys.argv[3]) if "--send" in sys.argv else main(*(Path(path).resolve() for path in sys.argv[1:]))
