"""Where the scene's own weights and those read from its past disagree about what to do."""

from __future__ import annotations

import numpy as np

from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.arrays import Array
from rrc_ros.choice.evidence import total_costs
from rrc_ros.choice.particles import Particles
from rrc_ros.choice.queries import Question, information
from rrc_ros.choice.types.comparison import Comparison
from rrc_ros.reward.world import ArmWorld

NOTICEABLE = 0.05
"""Two plans disagree if they are ever this far apart at the hand [m]."""


def find_conflict(
    world: ArmWorld, specified: Array, belief: Particles
) -> Question[Trajectory] | None:
    """As a comparison: the plan for the `specified` weights, then that for the belief's mean."""
    task = world.task
    paths = world.best(specified), world.best(belief.mean)
    times = np.linspace(0, task.duration, 41)
    told, inferred = (task.arm.poses(path.position(times)).tool_position for path in paths)
    apart = np.linalg.norm(inferred - told, axis=1).max()
    if apart < NOTICEABLE:
        return None
    costs = np.array([world.costs(path) for path in paths])
    saved = (belief.mean - specified) * (costs[0] - costs[1])[1:]
    k = int(saved.argmax())
    wish = task.features[k].sentences(task.names[k])[int(costs[1, 1 + k] > costs[0, 1 + k])]
    weights, rationality = belief.samples(256)
    return Question(
        Comparison.kind,
        f"The first plan does as I was told. The second goes {100 * apart:.0f} cm out of its way, "
        f"because how things were left says: {wish}. Which do you prefer?",
        information(total_costs(costs, weights), rationality[Comparison.kind]),
        Comparison.effort or 1.0,
        paths=paths,
    )
