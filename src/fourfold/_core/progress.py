"""A progress bar for long work, which the command turns on when it has a terminal."""

import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

from fourfold._words.figures import shortened

_DELAY = 0.5
Item = TypeVar("Item")
is_shown: ContextVar[bool] = ContextVar("is_shown", default=False)
# Another front end's own display: it is called with each amount read, and the total if that is known.
watcher: ContextVar[Callable[[int, int | None], None] | None] = ContextVar("watcher", default=None)


@contextmanager
def progress(name: str, total: int | None, unit: str = "B") -> Iterator[Callable[[int], object]]:
    """Gives the function to call with each amount read. Nothing shows in the first half second."""
    if not is_shown.get():
        watch = watcher.get()
        yield lambda amount: watch and watch(amount, total)
        return
    from tqdm import tqdm

    with tqdm(
        desc=shortened(name),
        total=total,
        unit=unit,
        unit_scale=total is None or total > 9999,
        delay=_DELAY,
        leave=False,
    ) as bar:
        # The bar must show even while the first item, which may do work for all the rest, is not done.
        waking = threading.Timer(_DELAY * 1.1, bar.update, [0])
        waking.start()
        try:
            yield bar.update
        finally:
            waking.cancel()
            waking.join()


def tracked(items: Iterable[Item], total: int) -> Iterator[Item]:
    """The items, with a bar that moves as each is dealt with."""
    with progress("fourfold", total, unit="") as advance:
        for item in items:
            yield item
            advance(1)
