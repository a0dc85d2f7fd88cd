"""The published learners' settings, fitted to one kind of person with the truth in view."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.optimize import minimize

from bench.learning.tasks import LARGEST, POPULATION, Layout
from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.arrays import Array
from rrc_ros.choice.feedback import Feedback
from rrc_ros.reward.groundings import fitted
from rrc_ros.teaching.baselines import AllAtOnce, ConfidenceWeighted, OneAtATime, savings

RIVALS = {"all-at-once": AllAtOnce, "one-at-a-time": OneAtATime, "confidence": ConfidenceWeighted}

Lessons = Sequence[tuple[Layout, list[Feedback[Trajectory]]]]


def tuned(lessons: Lessons) -> str:
    """The rule that does best on `lessons`, of each rival stepping at each sample or push."""
    return min(_fit(name, each, lessons) for name in RIVALS for each in (True, False))[1]


def _fit(name: str, each_sample: bool, lessons: Lessons) -> tuple[float, str]:
    """Each feature's gain, clip and range or doubt, and the start, for the least mean regret."""
    task = lessons[0][0].task
    pushes = [
        [
            savings(layout.task, fitted(layout.task, push), each_sample)
            for push in feedback
            if push.kind == "correction"
        ]
        for layout, feedback in lessons
    ]
    ranges = np.vstack([push.saved for each in pushes for push in each]).std(axis=0)
    extra = {"one-at-a-time": {"ranges": ranges}, "confidence": {"doubt": 0.25}}.get(name, {})
    rule = RIVALS[name](task.names, task.priors, POPULATION)

    def options(x: Array) -> dict[str, Array]:
        """x holds logarithms: of the overall gain and the start, then of each feature's own."""
        gains, clips, own = np.exp(x[2:].reshape(3, -1))
        shared = {"step": 20 * np.exp(x[0]) * gains, "clip": LARGEST * clips}
        return (
            shared | {"weights": POPULATION * np.exp(x[1])} | {k: v * own for k, v in extra.items()}
        )

    def regret(x: Array) -> float:
        tried, total = replace(rule, **options(x)), 0.0
        for (layout, _), taught in zip(lessons, pushes, strict=True):
            weights = tried.weights
            for push in taught:
                weights = tried.stepped(weights, push)
            total += layout.rough_regret(weights)
        # The penalty keeps a setting that these pushes cannot decide at a sensible value.
        return total / len(lessons) + 0.01 * x[2:] @ x[2:]

    start = np.zeros(2 + 3 * len(task.names))
    best = minimize(regret, start, method="L-BFGS-B", options={"eps": 0.05, "maxiter": 12})
    listed = (f"{key}={value.round(4).tolist()}" for key, value in options(best.x).items())
    return float(best.fun), f"{name}({', '.join(listed)}, each_sample={each_sample})"
