"""Where the shipped robots, scenes and models are."""

from pathlib import Path

from rrc_ros.errors import InputError

_ABOVE = Path(__file__).resolve().parents[1:]
SHARE = next(
    folder
    for folder in (_ABOVE[0], *(prefix / "share" / "rrc_ros" for prefix in _ABOVE))
    if (folder / "package.xml").is_file()
)
"""The checkout, or else the package's folder in the prefix that pip or colcon installed to."""


def find_config(kind: str, name_or_path: str | Path) -> Path:
    """The YAML file of a shipped `kind` ("robot" or "scene"), or the user's own file."""
    shipped = {path.stem: path for path in (SHARE / "config" / f"{kind}s").glob("*.yaml")}
    path = shipped.get(str(name_or_path), Path(name_or_path).expanduser())
    if not path.is_file():
        raise InputError(
            f"No {kind} {str(name_or_path)!r}; give a YAML file or one of: "
            f"{', '.join(sorted(shipped))}."
        )
    return path.resolve()
