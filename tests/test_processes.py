"""A build among signals and closed streams."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from functools import partial

import psutil
import pytest

import baligh_hamasa
from helpers import BALIGH, SAMPLE_TEXT, write


@pytest.fixture
def command(tmp_path):
    text = SAMPLE_TEXT + SAMPLE_TEXT.partition("#META#Header#End#")[2] * 40
    books = [write(tmp_path / f"{name}.txt", text) for name in "ab"]
    return [BALIGH, "build", *books, "--workers", "2", "--out", tmp_path / "out"]


def started_workers(process):
    while True:
        assert process.poll() is None
        with suppress(psutil.Error):
            children = psutil.Process(process.pid).children()
            if sum("--process-name" in child.cmdline() for child in children) == 2:
                return children
        time.sleep(0.005)


def is_running(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def test_workers_that_are_still_starting_end_with_a_killed_build(command):
    process = subprocess.Popen(command, stderr=subprocess.DEVNULL)
    children = started_workers(process)
    process.kill()
    process.wait()
    deadline = time.monotonic() + 20
    while (left := [*filter(is_running, children)]) and time.monotonic() < deadline:
        time.sleep(0.05)
    for child in left:
        child.kill()
    assert not left


def test_ctrl_c_is_not_lost_in_an_import_that_drops_every_error(command):
    script = """
import signal, sys
from baligh import cli

class Careless:
    def find_spec(self, name, *rest):
        try:
            if name == "baligh.assembly.assemble":
                signal.raise_signal(signal.SIGINT)
        except BaseException:
            pass

signal.signal(signal.SIGINT, signal.default_int_handler)
sys.meta_path.insert(0, Careless())
cli.main()
"""
    done = subprocess.run([sys.executable, "-c", script, *command[1:]], capture_output=True, text=True, check=False)
    assert done.stderr == "" and done.returncode in (130, -signal.SIGINT)


@pytest.mark.parametrize("delay", [0, 0.05, 0.15, 0.4])
def test_ctrl_c_prints_no_traceback(delay, command):
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a shell's background job would inherit "ignore"
    process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True, preexec_fn=heed)
    started_workers(process)
    time.sleep(delay)
    os.killpg(process.pid, signal.SIGINT)  # as a terminal does
    assert process.communicate(timeout=60)[1] == "" and process.returncode in (130, -signal.SIGINT)


def test_ctrl_c_while_the_command_loads_prints_no_traceback(tmp_path):
    write(tmp_path / "typer.py", "raise KeyboardInterrupt")
    result = subprocess.run([BALIGH, "books"], capture_output=True, env={**os.environ, "PYTHONPATH": str(tmp_path)})
    assert (result.returncode, result.stderr) == (-signal.SIGINT, b"")


@pytest.mark.parametrize("how", ["closed", "nobody reads"])
def test_a_build_needs_no_stdout(how, command):
    reader, writer = os.pipe()
    os.close(reader)
    closing = (lambda: os.close(1)) if how == "closed" else None
    result = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, preexec_fn=closing)
    os.close(writer)
    assert (result.returncode, result.stderr) == (0, b"") and baligh_hamasa.validate(command[-1]).ok
