"""Feedback without a touch: ten chosen questions, ten random ones, and one sentence ten times."""

import numpy as np

from bench.learning.tasks import case
from harness.advisor import Advisor
from rrc_ros.choice.feedback import Feedback
from rrc_ros.teaching.learner import Learner

QUESTIONS = 10


def regrets(seed: int) -> tuple[float, float, float]:
    """After chosen questions; after random ones of any kind; after random comparisons."""
    layout, _ = case(seed)
    learner, rng = Learner(layout.task), np.random.default_rng([seed, 2])
    paths = learner.world.alternatives()
    askable = [kind for kind, each in learner.catalogue.types.items() if each.effort is not None]
    results = []
    for kinds in (None, askable, ["comparison"]):
        learner.reset()
        advisor = Advisor(learner.world, layout.wants, seed)
        for _ in range(QUESTIONS):
            if kinds is None:
                learner.learn(advisor.answer(learner.question()))
                continue
            kind = str(rng.choice(kinds))
            first, second = (paths[i] for i in rng.choice(len(paths), 2, replace=False))
            pair = (first, second) if kind == "comparison" else ()
            learner.learn(advisor.give(kind, first, pair))
        results.append(layout.regret(layout.planner.plan(learner.estimate.mean)))
    return results[0], results[1], results[2]


def repetition(seed: int) -> float:
    """A weight's move after ten times a sentence, over that after once; for the worst sentence."""
    learner, ratios = Learner(case(seed)[0].task), []
    for index, sentence in enumerate(learner.world.sentences()):
        learner.reset()
        before = learner.estimate.mean[index // 2]
        means = [learner.learn(Feedback.language(sentence)).estimate.mean for _ in range(10)]
        ratios.append((means[-1][index // 2] - before) / (means[0][index // 2] - before))
    return float(max(ratios))
