import pytest

from rrc_ros.reward.scene import Scene
from rrc_ros.reward.task import Task


@pytest.fixture(scope="session")
def changed(tabletop):
    """The tabletop task with further objects, or other keys."""

    def changed(objects=None, arm=tabletop.arm, **keys):
        content = tabletop.scene.model_dump() | keys
        content["objects"] |= objects or {}
        return Task(arm, Scene.model_validate(content))

    return changed


@pytest.fixture(scope="session")
def cluttered(changed):
    """One obstacle of each shape, two of them in the straight way."""
    return changed(
        {
            "crate": {
                "shape": "box",
                "position": (0.55, 0, 0.2),
                "size": (0.2, 0.1, 0.4),
                "yaw": 0.4,
            },
            "lamp": {"shape": "sphere", "position": (0.55, -0.2, 0.6), "size": (0.1, 0.1, 0.1)},
            "pole": {"shape": "cylinder", "position": (-0.4, 0.2, 0.5), "size": (0.05, 0.05, 1)},
        }
    )
