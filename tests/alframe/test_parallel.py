import itertools
import os
import subprocess
import sys
import time
from contextlib import closing

import pytest

from alframe import AlframeError, PluginError
from alframe.parallel import parallel_map, tell


def dies_once_at(number, mark):
    def square(item):
        if item == number and not mark.exists():
            mark.touch()
            os._exit(1)
        tell(item)
        return item * item

    return square


def test_results_keep_the_order_of_items_and_come_from_other_processes():
    def slow_at_first(item):
        time.sleep(0.2 * (item == 0))
        return item, os.getpid()

    items, processes = zip(*parallel_map(slow_at_first, range(9), jobs=2), strict=True)
    assert items == tuple(range(9))
    assert os.getpid() not in processes


def test_only_a_few_items_are_read_ahead():
    endless = itertools.count()
    with closing(parallel_map(abs, endless, jobs=2)) as results:
        assert list(itertools.islice(results, 5)) == [0, 1, 2, 3, 4]
    assert next(endless) <= 10


@pytest.mark.parametrize(("items", "jobs"), [([], None), ([1], None), ([1, 2, 3], 1)])
def test_little_work_stays_in_this_process(items, jobs):
    heard = []
    results = parallel_map(lambda item: tell(item) or os.getpid(), items, jobs=jobs, listener=heard.append)
    assert list(results) == [os.getpid()] * len(items)
    assert heard == items


def test_a_killed_worker_loses_nothing(tmp_path):
    heard, mark = [], tmp_path / "died"
    results = list(parallel_map(dies_once_at(3, mark), range(8), jobs=2, listener=heard.append))
    assert mark.exists()
    assert results == [item * item for item in range(8)]
    assert set(heard) == set(range(8))


def test_workers_that_always_die_end_in_one_line():
    with pytest.raises(AlframeError, match="keep dying"):
        list(parallel_map(os._exit, [1, 1], jobs=2))


def test_an_error_reaches_the_caller_as_itself():
    def refuse(item):
        raise PluginError(f"No {item}.")

    with pytest.raises(PluginError, match=r"^No 0\.$"):
        list(parallel_map(refuse, range(4), jobs=2))


# The feeder is made slow to end, as on a busy machine. One that outlives the call races with the program's exit.
SCRIPT = """
import threading, time
from loky.backend.queues import Queue
from alframe.parallel import parallel_map
from alframe.progress import reporting

def negated(number):
    with reporting("Negating", 1, "numbers"):
        return -number

feed = Queue._feed
Queue._feed = lambda *arguments: feed(*arguments) or time.sleep(0.2)
print(*parallel_map(negated, [1, 2], jobs=2), threading.active_count())
"""


def test_a_script_needs_no_main_guard_and_ends_quietly(tmp_path):
    (script := tmp_path / "script.py").write_text(SCRIPT)
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, timeout=60)
    assert (done.stdout, done.stderr) == ("-1 -2 1\n", "")


def test_without_dask_the_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(PluginError, match="'dask' extra"):
        list(parallel_map(abs, [1], scheduler="tcp://127.0.0.1:0"))
