"""Fixtures that every test folder shares."""

import os
from pathlib import Path

import pytest
from hypothesis import settings

from rrc_ros.arm.model import load_arm
from rrc_ros.reward.scene import load_scene
from rrc_ros.reward.task import Task

# Humble checks the type of each field that is set. This has later distributions do so too.
os.environ["ROS_PYTHON_CHECK_FIELDS"] = "1"

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")

LIVE = (
    *("cli/test_demo", "console/test_live", "console/test_no_simulator"),
    *("console/test_participant", "graph/", "install/", "launch/", "nodes/test_check"),
    *("nodes/test_listener", "records/test_live", "records/test_one_pipeline"),
    *("records/test_replay", "ros/", "sim/test_makers"),
)
"""The tests that start a graph, which needs both cores of a small machine."""
LONGEST = "sim/test_safe_contact"


@pytest.hookimpl(tryfirst=True)  # Before xdist reads the groups.
def pytest_collection_modifyitems(items):
    """Workers share out whole files, for their fixtures. Then one takes the live tests alone."""

    def group(item):
        name = item.path.relative_to(Path(__file__).parent).as_posix()
        return "live" if name.startswith(LIVE) else name

    items.sort(key=lambda item: (group(item) == "live", not group(item).startswith(LONGEST)))
    for item in items:
        item.add_marker(pytest.mark.xdist_group(group(item)))


@pytest.fixture(scope="session")
def shared():
    """The folder of other people's recordings and figures, which the project cannot ship."""
    folder = Path(os.environ.get("RRC_SHARED", Path(__file__).parents[2] / "shared"))
    if not (folder / "data").is_dir():
        missing = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        missing(f"The recordings are not in {folder}; set RRC_SHARED to where they are.")
    return folder


@pytest.fixture(scope="session")
def panda():
    return load_arm("panda")


@pytest.fixture(scope="session")
def tabletop(panda):
    return Task(panda, load_scene("tabletop"))
