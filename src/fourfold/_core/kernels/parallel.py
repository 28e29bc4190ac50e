"""Threads for NumPy and Polars calls, which release the interpreter's lock."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

Item = TypeVar("Item")
Answer = TypeVar("Answer")

# Past this many threads, memory bandwidth is the limit.
_MOST_THREADS = 8


def thread_count() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _MOST_THREADS)


def in_parallel(work: Callable[[Item], Answer], items: Sequence[Item]) -> list[Answer]:
    if len(items) < 2:
        return [work(item) for item in items]
    return list(in_order(work, items, ahead=len(items)))


def in_order(work: Callable[[Item], Answer], items: Iterable[Item], ahead: int) -> Iterator[Answer]:
    """Answers in the items' order, with at most `ahead` of them waiting in memory."""
    from concurrent.futures import Future, ThreadPoolExecutor

    pool = ThreadPoolExecutor(thread_count())
    waiting: deque[Future[Answer]] = deque()
    try:
        for item in items:
            waiting.append(pool.submit(work, item))
            if len(waiting) > ahead:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def spans(length: int, size: int) -> list[slice]:
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]


def shares(length: int, smallest: int) -> list[slice]:
    """One span for each thread, unless that would make them smaller than is worth a thread."""
    if length <= smallest:
        return [slice(0, length)]
    return spans(length, max(smallest, -(-length // thread_count())))
