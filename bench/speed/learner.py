"""How long the belief takes to update, and to find its best comparison."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np

from harness.advisor import Advisor
from rrc_ros.arm.model import load_arm
from rrc_ros.choice.queries import best_question
from rrc_ros.reward.scene import Scene, load_scene
from rrc_ros.reward.task import Task
from rrc_ros.teaching.learner import Learner
from rrc_ros.teaching.profiles import SUFFIX, Profile
from rrc_ros.teaching.worlds import arm_world

EARLIER, TIMED, PEOPLE, TRAJECTORIES = 1000, 50, 2, 100
MORE_THINGS = {"mug": (0.5, -0.3), "phone": (0.35, 0.15), "book": (0.6, 0.35), "lamp": (0.7, -0.2)}


def run() -> dict[str, float]:
    """Time updates after 1,000 corrections with 8 features, an undo, a query and a profile."""
    task = _crowded_tabletop()
    updates, searches, queries, undos = [], [], [], []
    for seed in range(PEOPLE):
        rng = np.random.default_rng(seed)
        wants = rng.uniform(3, 10, 8) * (rng.random(8) < 0.5)
        learner, world = Learner(task, seed=seed), arm_world(task)
        advisor = Advisor(world, wants, seed)
        plans = [world.best(weights) for weights in learner.samples(TRAJECTORIES)]
        for count in range(EARLIER + TIMED):
            # Varied plans keep the pushes large, and so the belief on the move.
            push = advisor.give("correction", plans[count % len(plans)])
            began = perf_counter()
            learner.take(push)
            if count >= EARLIER:
                updates.append(perf_counter() - began)
            if count >= EARLIER and count % 5 == 0:
                began = perf_counter()
                learner.discover()
                searches.append(perf_counter() - began)
        began = perf_counter()
        learner.undo(push.id)
        undos.append(perf_counter() - began)
        # A new world, so that scoring the trajectories is timed too.
        offered = arm_world(task)
        offered.alternatives = lambda plans=plans: plans
        began = perf_counter()
        best_question(learner.belief, offered, learner.catalogue, ["comparison"])
        queries.append(perf_counter() - began)
    return {
        "update_p95_ms": 1e3 * float(np.percentile(updates, 95)),
        "update_worst_ms": 1e3 * max(updates),
        "search_median_ms": 1e3 * float(np.median(searches)),
        "search_worst_ms": 1e3 * max(searches),
        "undo_1000_ms": 1e3 * max(undos),
        **dict(zip(("first_open_1000_s", "open_1000_s"), _openings(learner), strict=True)),
        "query_ms": 1e3 * float(np.median(queries)),
    }


def _openings(learner: Learner) -> Iterator[float]:
    """How long a profile takes to teach another [s]: when it is new, and after 20 more pieces."""
    with TemporaryDirectory() as folder:
        path = Path(folder, f"long{SUFFIX}")
        for pieces in (learner.feedback[:EARLIER], learner.feedback[EARLIER : EARLIER + 20]):
            for each in pieces:
                Profile(path, learner.task.arm).add(each)
            began = perf_counter()
            Profile(path).teach(Learner(learner.task))
            yield perf_counter() - began


def _crowded_tabletop() -> Task:
    scene = load_scene("tabletop").model_dump()
    for name, place in MORE_THINGS.items():
        thing = {"shape": "box", "position": (*place, 0.02), "size": (0.08, 0.08, 0.04)}
        scene["objects"][name] = thing
        scene["features"][name] = {"type": "proximity", "object": name}
    return Task(load_arm("panda"), Scene.model_validate(scene))
