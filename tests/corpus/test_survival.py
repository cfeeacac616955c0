"""Real processes that hang, die, are killed or run out of disk."""

import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pandas as pd
import psutil
import pytest

from m21nets import M21NetsError, analyze_corpus

pytestmark = pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")

# Workers load this as they start, which lets a title bring on a fault.
FAULTS = """
import os, sys, time
if "m21nets.corpus.worker" in sys.orig_argv:
    from m21nets.corpus import job
    analyze = job._analyze
    def faulty(portion, recipe):
        if b"ABORT" in portion.data:
            os.abort()
        if b"RAISE" in portion.data:
            print("noise", flush=True)
            raise KeyError("x")
        while b"HANG" in portion.data or (b"Tune 6" in portion.data and os.path.exists({gate!r})):
            open({gate!r} + "-reached", "w").close()
            time.sleep(0.02)
        return analyze(portion, recipe)
    job._analyze = faulty
"""


@pytest.fixture
def gate(tmp_path, monkeypatch):
    """While this file exists, a worker stays at the seventh tune."""
    (hooks := tmp_path / "hooks").mkdir()
    (hooks / "sitecustomize.py").write_text(FAULTS.format(gate=str(tmp_path / "gate")))
    monkeypatch.syspath_prepend(hooks)
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(sys.path))
    return tmp_path / "gate"


@pytest.fixture
def start():
    """Starts a Python module in a process of its own, which ends with the test."""
    with ExitStack() as stack:

        def started(*words, **options):
            command = [sys.executable, "-m", *map(str, words)]
            process = stack.enter_context(subprocess.Popen(command, text=True, **options))
            stack.callback(process.kill)
            return process

        yield started


def wait_for(condition):
    deadline = time.monotonic() + 90
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return value


def held_run(start, gate, *words):
    gate.touch()
    process = start("m21nets", "corpus", *words, stderr=subprocess.PIPE, start_new_session=True)
    wait_for(gate.with_name("gate-reached").exists)
    return process


def clean_run(folder, tmp_path):
    analyze_corpus(folder, tmp_path / "clean", jobs=1, progress=False)
    return tmp_path / "clean"


def test_files_that_abort_raise_or_hang_become_errors_and_are_tried_again(scores, gate, tmp_path):
    folder = scores(3)
    for fault in ("ABORT", "RAISE"):
        (folder / f"001{fault}.krn").write_text(f"!! {fault}")
    options = {"only": "keys", "jobs": 2, "progress": False}
    assert analyze_corpus(folder, tmp_path / "out", **options).pieces == 3
    aborted, raised = pd.read_csv(tmp_path / "out/errors.csv")["error"]
    assert "001ABORT.krn: it killed its worker" in aborted
    assert "KeyError" in raised
    assert analyze_corpus(folder, tmp_path / "out", **options).analyzed == 2

    (tmp_path / "hang.krn").write_text("!! HANG")
    run = analyze_corpus(
        [folder / "000.krn", tmp_path / "hang.krn"], tmp_path / "out", timeout=3, **options
    )
    assert run.pieces == 1
    assert "not done after 3 seconds" in pd.read_csv(tmp_path / "out/errors.csv")["error"][0]


def test_a_killed_worker_costs_nothing(scores, gate, start, outputs, tmp_path):
    process = held_run(start, gate, scores(9), "-o", tmp_path / "out", "-j", 1)
    (worker,) = psutil.Process(process.pid).children()
    worker.kill()
    gate.unlink()
    assert process.wait(90) == 0
    assert outputs(tmp_path / "out") == outputs(clean_run(scores(9), tmp_path))


@pytest.mark.parametrize("how", ["SIGKILL", "SIGINT", "SIGTERM"])
def test_an_interrupted_run_carries_on(scores, gate, start, outputs, tmp_path, how):
    process = held_run(start, gate, scores(9), "-o", tmp_path / "out", "-j", 1)
    (worker,) = psutil.Process(process.pid).children()
    process.send_signal(getattr(signal, how))
    assert "Traceback" not in process.communicate(timeout=90)[1]
    gate.unlink()
    wait_for(lambda: not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE)
    assert analyze_corpus(scores(9), tmp_path / "out", progress=False).analyzed in (3, 4)
    assert outputs(tmp_path / "out") == outputs(clean_run(scores(9), tmp_path))


def test_a_second_run_waits_for_the_first(scores, gate, start, outputs, tmp_path):
    words = scores(9), "-o", tmp_path / "out"
    first = held_run(start, gate, *words)
    second = start("m21nets", "corpus", *words, stderr=subprocess.PIPE)
    assert "waiting" in second.stderr.readline()
    gate.unlink()
    assert (first.wait(90), second.wait(90)) == (0, 0)
    assert outputs(tmp_path / "out") == outputs(clean_run(scores(9), tmp_path))


def test_a_run_carries_on_after_a_full_disk(scores, start, outputs, tmp_path):
    import resource

    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (70_000, 70_000))

    words = "m21nets", "corpus", scores(20), "-o", tmp_path / "out"
    process = start(*words, stderr=subprocess.PIPE, preexec_fn=small_disk)
    message = process.communicate(timeout=90)[1]
    assert "make room" in message
    assert "Traceback" not in message
    assert analyze_corpus(scores(20), tmp_path / "out", progress=False).analyzed < 20
    assert outputs(tmp_path / "out") == outputs(clean_run(scores(20), tmp_path))


@pytest.fixture
def cluster(gate, start, tmp_path):
    """Starts a scheduler and so many workers of one thread, on this machine alone."""
    distributed = pytest.importorskip("distributed")
    local = ["--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard"]
    (elsewhere := tmp_path / "elsewhere").mkdir()
    quiet = {"stderr": subprocess.DEVNULL, "cwd": elsewhere}
    contact = tmp_path / "scheduler.json"

    def started(workers):
        words = "dask", "scheduler", "--port", 0, "--scheduler-file", contact
        scheduler = start(*words, *local, **quiet)
        wait_for(lambda: contact.exists() and contact.read_text().endswith("}"))
        address = pd.read_json(contact, typ="series")["address"]
        assert address.startswith("tcp://127.0.0.1:")
        words = "dask", "worker", address, "--nthreads", 1, "--no-nanny"
        nodes = [start(*words, *local, **quiet) for _ in range(workers)]
        with distributed.Client(address) as client:
            client.wait_for_workers(workers, timeout=90)
        return address, scheduler, nodes

    return started


def test_a_cluster_gives_the_same_results_though_a_worker_is_killed(
    scores, gate, start, cluster, outputs, tmp_path, monkeypatch
):
    address, _, nodes = cluster(2)
    monkeypatch.chdir(scores(12).parent)  # the relative path means nothing where the workers are
    process = held_run(start, gate, "scores", "-o", "out", "--scheduler", address)
    assert not psutil.Process(process.pid).children()
    next(node for node in nodes if psutil.Process(node.pid).children()).kill()
    gate.unlink()
    assert process.wait(90) == 0
    assert outputs(tmp_path / "out") == outputs(clean_run("scores", tmp_path))


def test_one_thread_does_the_work_and_a_dead_scheduler_is_one_message(
    scores, gate, start, cluster, tmp_path
):
    address, scheduler, (node,) = cluster(1)
    process = held_run(start, gate, scores(9), "-o", tmp_path / "out", "--scheduler", address)
    assert psutil.Process(node.pid).children()
    assert not psutil.Process(process.pid).children()
    scheduler.kill()
    message = process.communicate(timeout=90)[1]
    gate.unlink()
    assert (process.returncode, "the cluster failed" in message) == (1, True)
    assert "Traceback" not in message


def test_a_cluster_whose_workers_have_died_is_given_up(
    scores, gate, cluster, tmp_path, monkeypatch
):
    address, _, (node,) = cluster(1)
    monkeypatch.setattr("m21nets.corpus.cluster._WORKER_SECONDS", 2)
    gate.touch()
    with ThreadPoolExecutor() as thread:
        run = thread.submit(analyze_corpus, scores(9), tmp_path / "out", scheduler=address)
        wait_for(gate.with_name("gate-reached").exists)
        node.kill()
        gate.unlink()
        with pytest.raises(M21NetsError, match="no worker for 2 seconds"):
            run.result(90)


def test_a_scheduler_that_does_not_answer_is_named(scores, tmp_path, monkeypatch):
    import socket

    pytest.importorskip("distributed")
    monkeypatch.setattr("m21nets.corpus.cluster._CONNECT_SECONDS", 0.3)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        with pytest.raises(M21NetsError, match="no Dask scheduler answers"):
            analyze_corpus(scores(1), tmp_path / "out", scheduler=address, progress=False)
