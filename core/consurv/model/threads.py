"""Keeping a fit on one thread."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

import torch
from threadpoolctl import ThreadpoolController

_controller = cache(ThreadpoolController)
_lock, _limit, _users = threading.Lock(), ExitStack(), set[object]()


@contextmanager
def one_thread() -> Iterator[None]:
    """These matrices are too small to gain from threads, whose waiting on each other makes a fit
    a hundred times slower when other programs share the cores."""
    before, user = torch.get_num_threads(), object()
    torch.set_num_threads(1)
    with _lock:
        # numpy's limit holds for the whole process, so the last to leave lifts it.
        if not _users:
            _limit.enter_context(_controller().limit(limits=1, user_api="blas"))
        _users.add(user)
    try:
        yield
    finally:
        torch.set_num_threads(before)
        with _lock:
            _users.remove(user)
            if not _users:
                _limit.close()
