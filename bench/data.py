"""Where other people's recordings are. The project may not ship them."""

import os
from pathlib import Path

from rrc_ros.errors import InputError


def shared() -> Path:
    """The folder that holds `data/` and `rlsp/`: RRC_SHARED, or `shared` beside the checkout."""
    folder = Path(os.environ.get("RRC_SHARED", Path(__file__).resolve().parents[2] / "shared"))
    if not (folder / "data").is_dir():
        raise InputError(f"The recordings are not in {folder}; set RRC_SHARED to where they are.")
    return folder
