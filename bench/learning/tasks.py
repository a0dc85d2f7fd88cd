"""Random tasks, and random things to want in them."""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from rrc_ros.arm.model import Arm, load_arm
from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.arrays import Array
from rrc_ros.errors import RrcError
from rrc_ros.planning.planner import Planner
from rrc_ros.records.measures import regret
from rrc_ros.reward.scene import Scene, load_scene
from rrc_ros.reward.task import Task

SMALLEST, LARGEST = 3.0, 14.0
"""Of a true weight that is not zero."""

POPULATION = np.array([2.1, 4.25, 4.25, 4.25])
"""The true mean of the weights over all people."""


@dataclass(frozen=True, eq=False)
class Layout:
    """A task and the true weights, shape (features,), of the person beside it."""

    task: Task
    wants: Array

    @cached_property
    def planner(self) -> Planner:
        return Planner(self.task)

    @cached_property
    def ideal(self) -> Trajectory:
        """What the person would like the arm to do."""
        return self.planner.plan(self.wants)

    def regret(self, plan: Trajectory) -> float:
        """The true cost of a whole-task plan, less the ideal's."""
        return regret(self.task, self.wants, plan, self.ideal)

    def rough_regret(self, weights: Array) -> float:
        """Of the plan for `weights`, to second order: quick enough to fit a rival by."""
        error = weights - self.wants
        return float(error @ self._curvature @ error / 2)

    @cached_property
    def _curvature(self) -> Array:
        """How much of each feature is saved for more of each weight."""
        about, step = (self.wants + POPULATION) / 2, 2.0
        plans = [
            self.planner.plan(w) for w in np.vstack([about, about + step * np.eye(len(about))])
        ]
        here, *there = (self.task.costs(plan)[1:] for plan in plans)
        saved = (here - np.array(there)) / step
        values, axes = np.linalg.eigh(saved + saved.T)
        return np.asarray(axes * np.maximum(values, 0) / 2 @ axes.T)


@cache
def case(seed: int, features: int = 4) -> tuple[Layout, Layout]:
    """The layout in which a person teaches, and another in which they want the same.

    Beyond four, the `features` are bells around papers on the table, which nobody minds.
    """
    rng = np.random.default_rng(seed)
    # Not the learner's prior: one to three features matter, all of them noticeably.
    wants = np.zeros(features)
    cared = rng.choice(4, rng.integers(1, 4), replace=False)
    wants[cared] = rng.uniform(SMALLEST, LARGEST, len(cared))
    wants[0] *= rng.choice([1, 1, 1, -1])
    papers = np.random.default_rng([seed, 3]).uniform([0.2, -0.6], [0.8, 0.6], (features - 4, 2))
    return _layout(rng, wants, papers), _layout(rng, wants, papers)


def changed(wants: Array, seed: int) -> Array:
    """What the same person wants after a change of mind: one feature in place of another."""
    rng, new = np.random.default_rng([seed, 4]), wants.copy()
    new[rng.choice(np.flatnonzero(wants))] = 0
    new[rng.choice(np.flatnonzero(wants == 0))] = rng.uniform(SMALLEST, LARGEST)
    return new


def _layout(rng: np.random.Generator, wants: Array, papers: Array) -> Layout:
    while True:
        scene = _tabletop().model_dump(exclude_unset=True) | {"new_features": False}
        side = rng.choice([-1, 1])
        for end, sign in (("start", side), ("goal", -side)):
            hand = rng.uniform([0.25, 0.35, 0.25], [0.45, 0.5, 0.45]) * [1, sign, 1]
            scene[end] = {"hand": hand.tolist(), "tilt": rng.uniform(-0.6, 0.6, 2).tolist()}
        things = scene["objects"]
        things["laptop"]["position"] = [*rng.uniform([0.45, -0.2], [0.7, 0.2]), 0.015]
        bearing, distance = rng.uniform(-0.8, 0.8), rng.uniform(1.05, 1.2)
        things["person"]["position"] = [distance * np.cos(bearing), distance * np.sin(bearing), 0.2]
        for index, place in enumerate(papers):
            name = f"paper_{index}"
            things[name] = {"shape": "box", "position": [*place, 0.005], "size": [0.1, 0.1, 0.01]}
            scene["features"][name] = {"type": "proximity", "object": name}
        try:
            layout = Layout(Task(_panda(), Scene.model_validate(scene)), wants)
            layout.regret(layout.ideal)
        except RrcError:  # Out of reach, or in collision.
            continue
        return layout


@cache
def _panda() -> Arm:
    """Reporting at 250 Hz, which halves the time that the physics takes."""
    arm = load_arm("panda")
    driver = arm.profile.driver.model_copy(update={"rate": 250})
    return Arm(arm.profile.model_copy(update={"driver": driver}), arm.urdf)


_tabletop = cache(lambda: load_scene("tabletop"))
