import json
from functools import cache

import pytest

from rrc_ros.grid.worlds import load_world


@pytest.fixture(scope="session")
def world():
    """Builds each shipped world once."""
    return cache(load_world)


@pytest.fixture(scope="session")
def reference(shared):
    """The figures of the program of Shah et al."""
    return json.loads((shared / "rlsp" / "reference.json").read_text())
