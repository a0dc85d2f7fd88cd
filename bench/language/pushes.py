"""One push through PyBullet, alone and with a sentence."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from bench.learning.tasks import Layout, case
from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.choice.feedback import Feedback
from rrc_ros.errors import InputError
from rrc_ros.execution.executor import TICK
from rrc_ros.sim.lesson import Simulation
from rrc_ros.sim.person import Person
from rrc_ros.sim.styles import STYLES
from rrc_ros.teaching.learner import Learner

FIRST_SEED = 7000
ALSO = 0.5
"""They name a second feature if it costs them this share of what the first does."""

# For each feature: words that name it, and words that leave it to the push. Then for more of it.
_WORDS = {
    "table": (("that's too high", "lower"), ("you're too low", "higher")),
    "cup": (("don't tilt the cup", "don't spill"),),
    "laptop": (("not over the laptop", "too close"),),
    "person": (("you're too close to me", "too close"),),
}


def regrets(index: int) -> tuple[float, float, float]:
    """After the first push: alone, with vague words, and with words that name what is wrong."""
    layout, _ = case(FIRST_SEED + index)
    if (push := first_push(layout, index)) is None:
        return 0.0, 0.0, 0.0
    task = layout.task
    # The person sees the arm's way and knows their own, but knows nothing of the learner.
    loss = layout.wants * (task.costs(push.plan) - task.costs(layout.ideal))[1:]
    worst = [k for k in np.argsort(-loss)[:2] if loss[k] >= ALSO * loss.max() > 0]
    words = [_WORDS[task.names[k]][int(layout.wants[k] < 0)] for k in worst]
    results = []
    for text in ("", *(vague for _, vague in words[:1]), " and ".join(named for named, _ in words)):
        learner = Learner(task)
        learner.learn(push)
        with suppress(InputError):  # A question goes unanswered.
            learner.learn(Feedback.language(text, during=push))
        results.append(layout.regret(layout.planner.plan(learner.estimate)))
    return results[0], results[-2], results[-1]


def first_push(layout: Layout, seed: int) -> Feedback[Trajectory] | None:
    """By one of the kinds of people, who neither bump the arm nor stop it."""
    style = replace(list(STYLES.values())[seed % len(STYLES)], bumps=0.0, alarm=np.inf)
    learner = Learner(layout.task)
    simulation = Simulation(learner, Person(layout.task, layout.wants, style, seed), seed)
    simulation.start()
    for _ in range(round(2 * layout.task.duration / TICK)):
        simulation.step()
        if pushes := [each for each in learner.feedback if each.kind == "correction"]:
            return pushes[0]
        if simulation.loop.executor.runs:
            break
    return None
