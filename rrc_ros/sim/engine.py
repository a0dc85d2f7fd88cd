"""PyBullet, imported without its greeting."""

import os
from importlib import import_module
from pathlib import Path
from typing import Any


def _import_quietly() -> Any:
    """PyBullet's C code announces its build time on standard error."""
    with Path(os.devnull).open("w") as void, os.fdopen(os.dup(2), "w") as kept:
        os.dup2(void.fileno(), 2)
        try:
            return import_module("pybullet")
        finally:
            os.dup2(kept.fileno(), 2)


bullet = _import_quietly()


def joint_indices(body: int, client: int) -> dict[str, int]:
    """The number of each joint of a `body`, which is also that of the link that it moves."""
    joints = range(bullet.getNumJoints(body, client))
    return {bullet.getJointInfo(body, joint, client)[1].decode(): joint for joint in joints}
