import threading
import time
from itertools import count

import numpy  # noqa: F401 (loads BLAS)
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from fsr.core.workers import Workers
from fsr.core.workers.blas import one_blas_thread


@pytest.mark.parametrize("jobs", [1, 2])
def test_items_that_are_made_ahead_come_in_order_and_pass_on_errors(jobs):
    def failing():
        yield from (0, None, [], 3)
        raise ValueError("no more")

    taken = []
    with Workers(jobs) as workers, pytest.raises(ValueError, match="no more"):
        for item in workers.ahead(failing()):
            taken.append(item)
    assert taken == [0, None, [], 3]


@pytest.mark.parametrize("batch", [1, 3, 100])
def test_outcomes_come_in_order_whatever_the_batch(batch):
    with Workers(2) as workers:
        assert workers.map(str, range(50), batch=batch) == list(map(str, range(50)))


def test_few_jobs_get_all_workers_and_many_get_one_each():
    def cores(_, job, workers):
        return workers.count

    with Workers(3) as workers:
        assert workers.share(cores, None, "ab", "", fewest=3) == [3, 3]
        assert workers.share(cores, None, "abc", "", fewest=3) == [1, 1, 1]


def test_an_interrupt_stops_the_jobs_that_are_running():
    started, steps, most = threading.Event(), count(), 5000

    def work(_, job, workers):
        if job == "interrupted":
            started.wait()
            raise KeyboardInterrupt
        for _ in workers.ahead(range(most)):
            started.set()
            next(steps)
            time.sleep(0.01)

    with pytest.raises(KeyboardInterrupt), Workers(2) as workers:
        workers.share(work, None, ["interrupted", "long"], "", fewest=2)
    assert 0 < next(steps) < most


def test_the_blas_limit_lasts_until_the_last_of_overlapping_trainings_ends():
    def threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    first, second = one_blas_thread(), one_blas_thread()
    with threadpool_limits(2, "blas"):
        before = threads()
        first.__enter__()
        with second:
            first.__exit__(None, None, None)
            assert threads() <= {1}
        assert threads() == before
