"""Hold BLAS to one thread.

Matrix products round differently with each number of threads, and between small products the idle
threads spin.
"""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import lru_cache
from threading import Lock

from threadpoolctl import ThreadpoolController

# The limit is the whole process's, so it is lifted only when the last thread is done with it.
_lock, _limit = Lock(), ExitStack()
_holders = 0


@contextmanager
def one_blas_thread() -> Iterator[None]:
    global _holders
    with _lock:
        if not _holders:
            _limit.enter_context(_libraries(len(sys.modules)).limit(limits=1))
        _holders += 1
    try:
        yield
    finally:
        with _lock:
            _holders -= 1
            if not _holders:
                _limit.close()


@lru_cache(maxsize=1)
def _libraries(modules: int) -> ThreadpoolController:
    """Finding them takes longer than a frame does. A new one comes only with a new module."""
    return ThreadpoolController().select(user_api="blas")
