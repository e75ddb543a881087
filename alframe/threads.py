"""Keeps BLAS to one thread. Our products are small, so more threads slow them, and would make sums vary by machine."""

from contextlib import AbstractContextManager
from functools import cache

from threadpoolctl import ThreadpoolController


@cache
def _controller() -> ThreadpoolController:
    return ThreadpoolController()


def one_thread() -> AbstractContextManager[object]:
    return _controller().limit(limits=1, user_api="blas")
