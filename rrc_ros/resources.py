"""Where the shipped robots, scenes and models are."""

from pathlib import Path

from rrc_ros.errors import InputError

SHARE = Path(__file__).resolve().parent.parent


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
