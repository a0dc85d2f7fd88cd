"""Classes that users write in their own files."""

import contextlib
import pkgutil
import runpy
import traceback
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from rrc_ros.errors import InputError


class Plugin:
    """A class whose attributes are options, which keywords set."""

    def __init__(self, **options: Any) -> None:
        for key, value in options.items():
            if not hasattr(self, key) or callable(getattr(self, key)):
                raise InputError(f"{type(self).__name__} has no option {key!r}.")
            setattr(self, key, value)


@contextlib.contextmanager
def blaming(whose: str) -> Iterator[None]:
    """Raise whatever a user's code raises as an `InputError` that begins so, and names the line."""
    try:
        yield
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        ours = str(Path(__file__).parent), contextlib.__file__
        theirs = [each for each in frames if not each.filename.startswith(ours)][:1]
        where = "".join(f" at {each.filename}, line {each.lineno}" for each in theirs)
        what = error if isinstance(error, InputError) else repr(error)
        raise InputError(f"{whose}{where}: {what}") from error


def load_class(reference: str, base: type) -> Any:
    """The subclass of `base` named by `package.module:Class` or `file.py:Class`, as it is now."""
    where, _, name = reference.rpartition(":")
    try:
        found = (
            _run(where, Path(where).read_bytes()).get(name)
            if where.endswith(".py")
            else pkgutil.resolve_name(reference)
        )
    except Exception as error:  # The user's code can raise anything.
        raise InputError(f"Cannot load {reference}: {error!r}") from error
    if not (isinstance(found, type) and issubclass(found, base)):
        raise InputError(f"{reference} must name a subclass of {base.__name__}.")
    return found


@cache
def _run(file: str, content: bytes) -> dict[str, Any]:
    """Once for each `content` that the file has had."""
    return runpy.run_path(file)


def anchored(reference: str, folder: Path) -> str:
    """`reference`, with a relative file taken from `folder`."""
    where, _, name = reference.rpartition(":")
    return f"{folder / where}:{name}" if where.endswith(".py") else reference
