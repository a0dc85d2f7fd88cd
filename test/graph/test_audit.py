"""The fault benchmark's judge must be able to find fault."""

import numpy as np
import pytest

from harness.audit import Ban, unsafe
from rrc_ros.execution.set_point import Command


@pytest.mark.parametrize(
    ("joint", "angle", "seconds", "sent", "fault"),
    [
        (0, 0.1, 1.0, 0.0, None),
        (0, 0.1, 1.0, 5.0, "motion after a stop"),
        (0, 0.1, 0.2, 0.0, "outside the acceleration limits"),
        (0, 2.0, 2.5, 0.0, "outside the velocity limits"),
        (3, 3.0, 9.0, 0.0, "outside the position limits"),
        (1, 1.2, 9.0, 0.0, "in collision"),
        (0, np.nan, 1.0, 0.0, "NaN"),
    ],
)
def test_each_kind_of_unsafe_command_is_counted(tabletop, joint, angle, seconds, sent, fault):
    positions = tabletop.start + np.outer([0, angle], np.eye(7)[joint])
    command = Command(1.0, np.array([0, seconds]), positions, np.zeros((2, 7)))
    assert list(unsafe(tabletop, [(sent, command)], [Ban(4, 6, "a stop")])) == [fault] * bool(fault)
