"""A feature that costs nothing, through which the planner's optimizer is slowed or broken."""

import sys
import time
from pathlib import Path

import numpy as np

from rrc_ros.arm.kinematics import Poses
from rrc_ros.arrays import Array
from rrc_ros.reward.features import Feature
from rrc_ros.reward.scene import Scene

BUSY = 0.15
"""How long each of the optimizer's steps then keeps a core [s]."""


class Saboteur(Feature):
    """In the planner's process, it obeys the word in the file `orders`: busy, raise or nan."""

    orders: Path

    def value(self, poses: Poses, scene: Scene) -> Array:
        return np.zeros(len(poses.q))

    def gradient(self, poses: Poses, scene: Scene) -> Array:
        order = self.orders.read_text() if Path(sys.argv[0]).stem == "planner" else ""
        if order == "raise":
            raise ArithmeticError("the optimizer was made to fail")
        end = time.monotonic() + BUSY * (order == "busy")
        while time.monotonic() < end:
            pass
        return np.full(poses.q.shape, np.nan if order == "nan" else 0.0)
