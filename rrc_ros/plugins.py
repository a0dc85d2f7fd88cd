"""Classes that users write in their own files."""

import pkgutil
import runpy
from functools import cache
from pathlib import Path
from typing import Any

from rrc_ros.errors import InputError


@cache
def load_class(reference: str, base: type) -> Any:
    """The subclass of `base` named by `package.module:Class` or `file.py:Class`."""
    where, _, name = reference.rpartition(":")
    try:
        found = (
            runpy.run_path(where).get(name)
            if where.endswith(".py")
            else pkgutil.resolve_name(reference)
        )
    except Exception as error:  # The user's code can raise anything.
        raise InputError(f"Cannot load {reference}: {error!r}") from error
    if not (isinstance(found, type) and issubclass(found, base)):
        raise InputError(f"{reference} must name a subclass of {base.__name__}.")
    return found


def anchored(reference: str, folder: Path) -> str:
    """`reference`, with a relative file taken from `folder`."""
    where, _, name = reference.rpartition(":")
    return f"{folder / where}:{name}" if where.endswith(".py") else reference
