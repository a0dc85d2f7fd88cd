"""People who push, without physics. None weighs costs as the learner supposes."""

from collections.abc import Callable

import numpy as np

from bench.learning.tasks import Layout
from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.arrays import Array
from rrc_ros.choice.feedback import Feedback

KINDS = ("own optimum", "hand only", "noisy and late", "biased")

_CONTENT = 0.05  # Nobody pushes an arm that is this near [rad] to what they want.

Person = Callable[[Trajectory], Feedback[Trajectory] | None]


def person(kind: str, layout: Layout, seed: int) -> Person:
    """Someone who watches a plan, and pushes once near where it is farthest from their ideal."""
    rng = np.random.default_rng([seed, 1])
    task, arm = layout.task, layout.task.arm
    times = np.linspace(0.15, 0.85, 29) * task.duration
    stiffness = arm.profile.per_joint(arm.profile.compliance.stiffness)

    def at_the_hand(q: Array, move: Array) -> Array:
        """How the joints give way to the force that moves the hand by `move` [m]."""
        jacobian = arm.poses(q).tool_jacobian[0]
        give = jacobian.T / stiffness[:, None]
        return np.asarray(give @ np.linalg.solve(jacobian @ give, move))

    def push(plan: Trajectory) -> Feedback[Trajectory] | None:
        # Drawn first, so that every learner meets the same luck.
        share, jitter, late = rng.uniform(0.3, 1.0), rng.normal(0, 0.4), rng.uniform(0.5, 1.5)
        noise = rng.standard_normal(arm.dof) / np.sqrt(arm.dof)
        gaps = np.linalg.norm(layout.ideal.position(times) - plan.position(times), axis=1)
        if gaps.max() < _CONTENT:
            return None
        at = float(np.clip(times[np.argmax(gaps)] + jitter, times[0], times[-1]))
        here, there = plan.position(at), layout.ideal.position(at)
        hand, wanted_hand = arm.poses(np.array([here, there])).tool_position
        vector, sloppiness = share * (there - here), 0.1
        if kind == "hand only":
            vector = at_the_hand(here, share * (wanted_hand - hand))
        elif kind == "noisy and late":
            at, sloppiness = min(at + late, 0.9 * task.duration), 0.4
        elif kind == "biased":
            # They push harder than others, and always a little toward themselves.
            pull = at_the_hand(here, np.array(task.scene.objects["person"].position) - hand)
            vector = 1.3 * vector + 0.3 * np.linalg.norm(vector) * pull / np.linalg.norm(pull)
        vector = vector + sloppiness * np.linalg.norm(vector) * noise
        return Feedback("correction", plan=plan, at=at, vector=tuple(vector))

    return push
