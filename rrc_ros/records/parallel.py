"""Many pieces of work on several cores, of which any may fail without ending the others."""

from __future__ import annotations

import gc
import multiprocessing
import os
import signal
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import Any, NamedTuple, TypeVar

from rrc_ros.errors import RrcError

T = TypeVar("T")

_inherited: list[Callable[[], Any]] = []


class Failure(NamedTuple):
    """Why a piece of work gave no result."""

    reason: str


def usable_cores() -> int:
    """Those that this process may run on, which on a cluster are fewer than the machine's."""
    return len(os.sched_getaffinity(0))


def gather(
    work: Sequence[Callable[[], T]], jobs: int, advance: Callable[[], object]
) -> list[T | Failure]:
    """The outcome of each piece, in order, from up to `jobs` processes; `advance` counts them."""
    jobs, outcomes = min(jobs, len(work)), []
    # Forked workers import nothing again, and inherit the work: a notebook's class has no pickle.
    pool = ProcessPoolExecutor(max(jobs, 1), multiprocessing.get_context("fork"), _inherit, (work,))
    try:
        for outcome in pool.map(_do, range(len(work))) if jobs > 1 else map(_attempt, work):
            outcomes.append(outcome)
            advance()
    except BrokenProcessPool as error:
        raise RrcError("A worker has died, perhaps for lack of memory; try --jobs 1.") from error
    finally:
        pool.shutdown(cancel_futures=True)
    return outcomes


def _attempt(piece: Callable[[], T]) -> T | Failure:
    try:
        return piece()
    except Exception as error:
        return Failure(str(error) if isinstance(error, RrcError | OSError) else repr(error))


def _inherit(work: Sequence[Callable[[], Any]]) -> None:
    gc.freeze()  # To finalize the parent's garbage, such as a node without its threads, can crash.
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C ends a worker at once, and quietly.
    _inherited[:] = work


def _do(index: int) -> Any:
    return _attempt(_inherited[index])
