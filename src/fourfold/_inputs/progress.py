"""A progress bar for long reads, which the command turns on when it has a terminal."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from fourfold._words.figures import shortened

is_shown: ContextVar[bool] = ContextVar("is_shown", default=False)


@contextmanager
def progress(name: str, total: int | None, unit: str = "B") -> Iterator[Callable[[int], object]]:
    """Gives the function to call with each amount read. Nothing shows in the first half second."""
    if not is_shown.get():
        yield lambda _: None
        return
    from tqdm import tqdm

    with tqdm(desc=shortened(name), total=total, unit=unit, unit_scale=True, delay=0.5, leave=False) as bar:
        yield bar.update
