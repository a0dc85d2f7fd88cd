"""Classes that users write in their own files."""

import pkgutil
import runpy
from functools import cache
from pathlib import Path
from typing import Any

from rrc_ros.errors import InputError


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
