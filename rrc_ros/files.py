"""Files that are written whole or not at all."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft to write, which takes the place of `path` unless the writing fails."""
    with TemporaryDirectory(dir=path.parent, prefix=".rrc-") as folder:
        yield (draft := Path(folder, path.name))
        draft.replace(path)
