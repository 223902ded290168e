"""Scratch databases use DuckDB instances again, and share nothing through them."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import duckdb
import pytest

from auditor_adapters import Item, Scores

pytestmark = pytest.mark.threads

STATE = """select database_name from duckdb_databases() union all select table_name from information_schema.tables
union all select current_setting('memory_limit') union all select current_setting('threads')::varchar order by 1"""


def test_a_failure_leaves_no_data_setting_or_lock():
    with Scores() as scores:
        fresh = scores.fetch(STATE)
    with pytest.raises(duckdb.CatalogException), Scores() as scores, scores.every_column():
        scores.add_items("file", "", "m", [Item("q", 1)])
        scores.fetch("create table kept (a int); create temp table passing (a int); attach 'file.duckdb' as store")
        scores.fetch("use store; begin; create table unfinished (a int); from absent")
    with duckdb.connect("file.duckdb") as store:
        assert store.execute("show tables").fetchall() == []
    with Scores() as scores:
        assert (scores.fetch(STATE), scores.size()) == (fresh, 0)


def test_threads_keep_their_own_scores():
    together = Barrier(6, timeout=60)

    def models(name):
        with Scores() as scores:
            scores.add_items("file", "", name, [Item("q", 1)])
            together.wait()
            return scores.distinct("model")

    with ThreadPoolExecutor(together.parties) as pool:
        assert list(pool.map(models, "abcdefghijkl")) == [[name] for name in "abcdefghijkl"]


def test_each_spills_into_its_own_folder():
    for _ in range(2):
        with Scores() as scores:
            scores.fetch("set memory_limit = '20MB'; create table large as from range(4_000_000)")
            assert list((scores.folder / "spill").iterdir())
        assert not scores.folder.exists()


def test_no_thread_is_left_and_a_forked_process_goes_on():
    script = """
import os, duckdb
from auditor_adapters import Scores
def work():
    with Scores() as scores:
        print(*scores.fetch("select count(distinct range % 7) from range(500_000)")[0], flush=True)
threads = len(os.listdir("/proc/self/task"))
work()
assert len(os.listdir("/proc/self/task")) == threads
if os.fork():
    assert os.wait()[1] == 0
work()
"""
    assert subprocess.check_output([sys.executable, "-c", script], timeout=120).split() == [b"7"] * 3
