"""How a simulated person holds back an arm that is too fast for them."""

from __future__ import annotations

import numpy as np

from rrc_ros.arrays import Array
from rrc_ros.reward.pace import wanted_rates
from rrc_ros.reward.task import Task
from rrc_ros.sim.styles import Style
from rrc_ros.sim.touches import Hold, Shove

PUT_UP_WITH = 0.75
"""They hold the arm back if they want less than this share of its speed."""

CRAWL = 0.03
"""A slower hand bothers nobody [m/s]."""

SECONDS, EFFORT = (0.8, 2.0), (0.4, 0.8)
"""The ranges of how long they hold it back [s], and of the share of their strength."""

ASKEW = 0.15
"""The standard deviation of the force's direction, about each axis [rad]."""

RECOIL = 1.0
"""How much longer than after a push they wait to judge its speed, as the arm springs back [s]."""


class Restraint(Shove):
    """A hand against the tool's way. If the arm halts under it, it holds on as a grab does."""


def restraint(
    task: Task,
    weights: Array,
    hold: Hold,
    style: Style,
    seen: tuple[Array, Array],
    now: float,
    random: np.random.Generator,
) -> Restraint | None:
    """A hand against the tool's way from `now` [s], if they would rather it were slower.

    Args:
        weights: What they want, shape (features,).
        seen: Where the arm was when they last looked [rad], and its velocity [rad/s].
    """
    q, qd = (each[None] for each in seen)
    heading = task.arm.poses(q).moving(qd).tool_velocity[0]
    speed = np.linalg.norm(heading)
    if speed < CRAWL or wanted_rates(task, q, qd, weights[None])[0, 0] > PUT_UP_WITH:
        return None
    force = 0 * hold.points(q[0])
    against = random.normal(-heading / speed, ASKEW)
    force[0] = style.strength * random.uniform(*EFFORT) * against / np.linalg.norm(against)
    return Restraint(hold, force, now, now + random.uniform(*SECONDS))
