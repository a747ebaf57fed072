"""`symsig.batch`: every row stands or falls alone, on any executor. E[(ax)²] = a²σ² gives the expected values."""

import itertools
import os
import subprocess
import sys
import threading
import time
import weakref
from concurrent.futures import Executor, Future, ThreadPoolExecutor

import numpy as np
import pytest
import sympy

import symsig
from symsig.api.parallel.workers import WorkerLost, Workers


class Manual(Executor):
    """Runs the tasks whose numbers are given as they are submitted, and never the others."""

    def __init__(self, numbers):
        self.numbers, self.futures = numbers, []

    def submit(self, task):
        future = Future()
        if len(self.futures) in self.numbers:
            future.set_result(task())
        self.futures.append(future)
        return future


class Fatal(str):
    """Text that ends the process that receives it."""

    def __reduce__(self):
        return os._exit, (9,)


def test_every_kind_of_activation_runs_in_a_process_and_failures_cost_their_own_rows():
    acts = ["a*x", "x*(", Fatal("x"), lambda x: np.abs(x), lambda x: max(x, 0), 2 * sympy.Symbol("x"), None]
    rows = list(symsig.batch([*acts, symsig.Activation("relu")], 2, ordered=True, parameters={"a": 3}))
    assert [row.index for row in rows] == list(range(8))
    assert {row.index: float(row.m2) for row in rows if row.is_decided} == {0: 36, 3: 4, 5: 16, 7: 2}
    assert [row.index for row in rows if row.error] == [1, 4, 6]
    assert "^" in rows[1].error
    assert "np.maximum" in rows[4].error
    assert "died" in rows[2].m1.reason
    assert [row.index for row in rows if row.failure] == [2]


def test_a_row_is_the_signature_that_a_single_call_gives():
    with ThreadPoolExecutor(2) as pool:
        rows = list(symsig.batch(["relu", "x^2"], [1, "0.5"], 1, 30, executor=pool, ordered=True))
    assert [row.index for row in rows] == [0, 0, 1, 1]
    for row, single in zip(rows, symsig.compare(["relu", "x^2"], [1, "0.5"], 1, 30), strict=True):
        assert row.to_data() == {"index": row.index, **single.to_data()}


def test_a_search_runs_on_a_dask_cluster():
    from distributed import Client, LocalCluster

    settings = {"n_workers": 1, "threads_per_worker": 2, "host": "127.0.0.1", "dashboard_address": None}
    candidates = [*(f"{a}*x" for a in range(1, 6)), "5*x", lambda x: 6 * x, "gleu"]
    with LocalCluster(**settings, scheduler_kwargs={"dashboard": False}) as cluster, Client(cluster) as client:
        rows = sorted(symsig.batch(candidates, executor=client.get_executor()), key=lambda row: row.index)
        with pytest.raises(symsig.InputError, match="get_executor"):
            symsig.batch(candidates, executor=client)
    assert [float(row.m2) for row in rows[:-1]] == [1, 4, 9, 16, 25, 25, 36]
    assert "gelu" in rows[-1].error


def test_a_slow_row_holds_back_no_other_and_closing_cancels_it():
    executor = Manual({1, 2})
    rows = symsig.batch(["x", "2*x", "3*x"], executor=executor)
    assert [float(row.m2) for row in itertools.islice(rows, 2)] == [4, 9]
    rows.close()
    assert executor.futures[0].cancelled()


def test_an_interrupt_first_hands_out_the_rows_that_waited_for_their_turn():
    def acts():
        yield from ("x", "2*x")
        raise KeyboardInterrupt

    rows = symsig.batch(acts(), executor=Manual({1}), ordered=True)
    assert float(next(rows).m2) == 4
    with pytest.raises(KeyboardInterrupt):
        next(rows)


def test_endless_input_is_read_only_a_window_ahead_and_no_row_is_kept():
    taken, handed_out = itertools.count(), []
    with ThreadPoolExecutor(1) as pool:
        rows = symsig.batch((f"{next(taken)}*(" for _ in itertools.count()), executor=pool, window=5)
        for row in itertools.islice(rows, 1000):
            handed_out.append(weakref.ref(row))
        assert sum(reference() is not None for reference in handed_out) <= 6
        rows.close()
    assert next(taken) <= 1005


def test_a_fault_in_the_computation_is_unknown_and_no_bad_input(monkeypatch):
    monkeypatch.setattr("symsig.api.parallel.batches.compute", lambda *_, **__: 1 / 0)
    with ThreadPoolExecutor(1) as pool:
        (row,) = symsig.batch(["x"], executor=pool)
    assert (row.error, row.m1.kind) == (None, "unknown")
    assert "ZeroDivisionError" in row.m1.reason


@pytest.mark.parametrize(
    "settings",
    [
        {"sigma": -1},
        {"sigma": []},
        {"digits": 0},
        {"jobs": 0},
        {"window": 1.5},
        {"method": "guess"},
        {"parameters": {"alpah": 1}},
        {"parameters": {"alpha": "("}},
        {"jobs": 2, "executor": Manual(())},
    ],
    ids=lambda settings: "-".join(settings),
)
def test_a_bad_setting_is_refused_before_any_row(settings):
    with pytest.raises(symsig.InputError):
        symsig.batch(["x*(", "leaky_relu"], **settings)


def test_a_task_that_hangs_outside_python_is_killed_and_the_next_one_runs():
    with Workers(1, seconds=0.5) as workers:
        with pytest.raises(WorkerLost, match="killed"):
            workers.submit(time.sleep, 3600).result()
        attempts = (workers.submit(abs, -7) for _ in range(200))  # a loaded machine may start a process too slowly
        assert next(future for future in attempts if not future.exception()).result() == 7


def test_workers_pass_on_errors_are_renewed_and_leave_nothing_behind(monkeypatch):
    monkeypatch.setattr("symsig.api.parallel.workers._TASKS_PER_PROCESS", 3)
    threads = set(threading.enumerate())
    with Workers(1, seconds=600) as workers:
        assert isinstance(workers.submit(int, "x").exception(), ValueError)
        assert workers.submit(print, "noise").result() is None
        first, second = (workers.submit(os.getpid).result() for _ in range(2))
        unfinished = [workers.submit(time.sleep, 3600) for _ in range(2)]
    assert first != second
    assert all(isinstance(future.exception(), WorkerLost) for future in unfinished)
    assert not [thread for thread in set(threading.enumerate()) - threads if not isinstance(thread, threading.Timer)]


def test_a_script_needs_no_main_guard_and_may_abandon_a_batch(tmp_path):
    script = tmp_path / "search.py"
    script.write_text("import symsig\nrows = symsig.batch(['3*x'] + 1000 * ['mish'])\nprint(next(rows).m2.text)\n")
    run = subprocess.run([sys.executable, script], capture_output=True, text=True, timeout=300)
    assert (run.returncode, run.stdout, run.stderr) == (0, "9\n", "")
