import os
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import numpy as np
import pytest

from neuron import Neuron, NumericalError, Op, mean_and_grad
from neuron.batch import cores
from neuron.batch.cores import Sharing

X = np.random.default_rng(0).uniform(0.1, 2, 123_457)
PATIENCE = 30  # seconds, so that a broken test fails and does not hang
decay = mean_and_grad(lambda a, k, x: (a * (-k * x).exp() - x.log()) ** 2)


@pytest.fixture
def use_helpers(monkeypatch):
    """Sets how many helpers join in, whatever the clock and the machine say."""

    def use(helpers):
        def always(self, work, chunks, seconds_alone):
            return cores._with_helpers(work, chunks, helpers)

        monkeypatch.setattr(Sharing, "_try_threads", always)

    use(2)
    return use


def helpers_alive():
    return [thread for thread in threading.enumerate() if thread.name == cores._HELPER]


def test_any_number_of_threads_gives_the_same_bits(use_helpers):
    answers = set()
    for helpers in 0, 1, 3:
        use_helpers(helpers)
        model = Neuron(1, activation="sigmoid")
        model.fit(X, np.cos(9 * X) > X - 1)
        answers.add((decay(0.7, 0.3, X), *(p.data for p in model.parameters())))
    assert len(answers) == 1
    assert not helpers_alive()


def test_the_first_faulty_row_is_named(use_helpers):
    column = X.copy()
    column[[59_999, 60_000, 123_000]] = -1
    with pytest.raises(NumericalError, match=r"row 59999 .*log\(-1.0\)"):
        decay(0.7, 0.3, column)


def test_users_threads_share_one_function(use_helpers):
    rates = np.linspace(0, 1, 12)
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(lambda k: decay(0.7, k, X), rates))
    assert together == [decay(0.7, k, X) for k in rates]


def test_a_users_operation_stays_in_its_thread(use_helpers):
    callers = set()

    def double(x):
        callers.add(threading.current_thread())
        return 2 * x

    op = Op("double", double, lambda x: 2.0)
    mean_and_grad(lambda w, x: op(w * x))(1.0, X)
    assert callers == {threading.current_thread()}


def test_an_interpreter_without_threads(use_helpers, monkeypatch):
    def refuse(self):
        raise RuntimeError("can't start new thread")

    expected = decay(0.7, 0.3, X)
    monkeypatch.setattr(threading.Thread, "start", refuse)
    assert decay(0.7, 0.3, X) == expected


def test_what_a_helper_fails_at_is_done_again(use_helpers):
    has_failed = threading.Event()

    def work(chunk):
        if threading.current_thread().name == cores._HELPER:
            has_failed.set()
            raise MemoryError
        assert chunk < cores._TIMED_CHUNKS or has_failed.wait(PATIENCE)
        return -chunk

    assert list(Sharing().map(work, range(20))) == [-chunk for chunk in range(20)]


def test_ctrl_c_stops_the_helpers(monkeypatch):
    is_joining, join, done = threading.Event(), threading.Thread.join, []

    def noted_join(thread):
        is_joining.set()
        join(thread)

    def work(chunk):
        if threading.current_thread().name != cores._HELPER:
            raise KeyboardInterrupt
        is_joining.wait(PATIENCE)
        done.append(chunk)

    monkeypatch.setattr(threading.Thread, "join", noted_join)
    with pytest.raises(KeyboardInterrupt):
        cores._with_helpers(work, range(100), helpers=2)
    assert len(done) <= 2
    assert not helpers_alive()


@pytest.mark.parametrize(("seconds_shared", "expected"), [(1, range(20)), (1000, [0, 3, 8, 17])])
def test_threads_that_do_not_pay_are_tried_ever_more_rarely(monkeypatch, seconds_shared, expected):
    tried = []
    monkeypatch.setattr(cores, "usable_cores", lambda: 2)
    monkeypatch.setattr(cores, "perf_counter", count(step=seconds_shared).__next__)
    monkeypatch.setattr(cores, "_with_helpers", lambda work, chunks, _: tried.append(chunks[0]))
    sharing = Sharing()
    for call in range(20):
        sharing._try_threads(abs, [call], seconds_alone=10)
    assert tried == list(expected)


def test_the_cores_that_may_be_used(monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0, 2, 5}, raising=False)
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    assert cores._helpers_for(seconds=1) == 2
    assert cores._helpers_for(seconds=1e-4) == 0
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    assert cores._helpers_for(seconds=1) == 0
