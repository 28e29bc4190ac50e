"""Polars' threads do not survive a fork, and a child that waits for them hangs."""

import os
import sys
from contextlib import suppress
from pathlib import Path

_has_threads = _has_lost_threads = False


def _before_fork() -> None:
    global _has_threads
    if "polars" in sys.modules and not _has_threads:
        # They start at first use. Where that cannot be seen, assume that they have.
        tasks = Path("/proc/self/task")
        _has_threads = not tasks.is_dir()
        for name in tasks.glob("*/comm"):
            with suppress(OSError):
                _has_threads |= name.read_text().removeprefix("polars-").strip().isdecimal()


def _in_child() -> None:
    global _has_lost_threads
    _has_lost_threads = _has_threads


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before_fork, after_in_child=_in_child)


def refuse_if_forked() -> None:
    if _has_lost_threads:
        from fourfold._core.errors import refusal

        raise refusal("error.forked")
