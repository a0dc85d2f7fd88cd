"""One push for a feature that the learner's scene lacks, and one for a feature that it has."""

import numpy as np

from bench.learning.people import KINDS, person
from bench.learning.tasks import Layout, case
from rrc_ros.reward.task import Task
from rrc_ros.teaching.learner import Learner

WEIGHT = 9.0


def pushes(seed: int) -> list[float]:
    """For each: whether it was doubted, and the most that a weight moved, in prior deviations."""
    task = case(seed)[0].task
    wanted = task.names[seed // len(KINDS) % len(task.names)]
    layout = Layout(task, task.weights({wanted: WEIGHT}))
    push = person(KINDS[seed % len(KINDS)], layout, seed)(layout.planner.plan(0 * layout.wants))
    if push is None:
        return [np.nan] * 4
    others = {name: entry for name, entry in task.scene.features.items() if name != wanted}
    results = []
    for known in (Task(task.arm, task.scene.model_copy(update={"features": others})), task):
        update = Learner(known).learn(push)
        moved = (update.estimate.mean - known.prior_weights) / [prior.sd for prior in known.priors]
        results += [float(update.confidence < 0.5), float(np.abs(moved).max())]
    return results
