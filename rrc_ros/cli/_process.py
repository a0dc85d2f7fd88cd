"""How a command starts quickly, and ends at Ctrl-C with no traceback."""

import atexit
import gc
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module, util

INTERRUPTED = 128 + signal.SIGINT
"""The exit status after Ctrl-C, as shells give it."""

_interrupted = False


@contextmanager
def handling(ending: signal.Signals, handler: Callable[..., object] | int) -> Iterator[None]:
    """Take a signal with `handler` meanwhile."""
    before = signal.signal(ending, handler)
    try:
        yield
    finally:
        signal.signal(ending, before)


@contextmanager
def loading() -> Iterator[None]:
    """For a command's imports, before it has begun anything that must be cleaned up.

    Ctrl-C ends the process at once, since a library may swallow an exception while it loads.
    What is loaded lives to the end, and to search it for garbage would take a third of the time.
    """
    known = len(sys.modules)
    gc.disable()
    try:
        with handling(signal.SIGINT, signal.SIG_DFL):
            yield
    finally:
        if len(sys.modules) > known:
            gc.freeze()
        gc.enable()


def postpone_numpy_tools() -> None:
    """Have NumPy's Fortran and testing tools load when they are used, which is never.

    SciPy copies every name in NumPy as it loads, and so would load them all.
    """
    numpy = import_module("numpy")
    for name in ("f2py", "testing"):
        spec = None if f"numpy.{name}" in sys.modules else util.find_spec(f"numpy.{name}")
        if spec and spec.loader:
            spec.loader = util.LazyLoader(spec.loader)
            sys.modules[spec.name] = module = util.module_from_spec(spec)
            spec.loader.exec_module(module)
            setattr(numpy, name, module)


def interrupt(*_: object) -> None:
    """Raise `KeyboardInterrupt`, and report none of the errors that it causes."""
    global _interrupted
    _interrupted = True
    sys.unraisablehook = lambda _: None
    threading.excepthook = lambda _: None
    raise KeyboardInterrupt


@contextmanager
def interruptible() -> Iterator[None]:
    """Around a whole command. Compiled code turns a `KeyboardInterrupt` into other errors."""
    try:
        with handling(signal.SIGINT, interrupt):
            yield
    except BaseException:
        if not _interrupted:
            raise
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        sys.exit(INTERRUPTED)
    finally:
        atexit.register(signal.signal, signal.SIGINT, signal.SIG_DFL)  # While Python winds up.
