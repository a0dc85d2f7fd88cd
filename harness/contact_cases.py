"""What the world does to the arm. Each case returns what was measured, by the figure it is for."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from harness.trial import Trial, arm_named, tabletop
from rrc_ros.arm.model import Arm
from rrc_ros.arm.shapes import capsules
from rrc_ros.arrays import Array
from rrc_ros.geometry.layout import Layout, SceneObject
from rrc_ros.planning.guard import Guard
from rrc_ros.reward.task import Task
from rrc_ros.tracks import TrackSource

Measured = dict[str, float]

DOWN = np.array([0.0, 0.0, -1.0])
GIVEN_BACK = 0.5
"""How long after a hold the force must be gone [s]."""
FELT = 10.0
"""A smaller force is not counted as meeting an object [N]."""


def hit(trial: Trial, random: Generator) -> Measured:
    """A blow of 120 to 250 N, in any direction, whatever the arm is doing."""
    state = random.choice(["moving", "touched", "loaded", "guided", "returning"])
    trial.run_to(random.uniform(0.1, 0.3))
    if state == "touched":
        trial.grips = [trial.grip(10 * _direction(random), max_force=random.uniform(8, 15))]
        trial.wait(random.uniform(1, 14))
    elif state == "loaded":
        trial.carry(random.uniform(0.3, 2), 0.3)
        trial.wait(random.uniform(0.1, 12))
    elif state != "moving":
        (trial.executor.guide if state == "guided" else trial.executor.return_to_start)(trial.now)
        trial.wait(random.uniform(0.5, 1.5))
    if trial.held_at is not None:
        return {}
    blow = trial.grip(10 * _direction(random), 0.01, max_force=random.uniform(120, 250), speed=10)
    touch, trial.grips = trial.grips, [*trial.grips, blow]
    trial.wait(random.uniform(0.05, 0.12))
    trial.grips = touch
    trial.wait(0.3)
    return {"hits_missed": trial.held_at is None}


def grab(trial: Trial, random: Generator) -> Measured:
    """A hand of 700 to 5000 N/m holds the tool where it is."""
    trial.run_to(random.uniform(0.15, 0.4))
    firmness = np.exp(random.uniform(*np.log([700, 5000])))
    trial.grips = [trial.grip(np.zeros(3), max_force=300, stiffness=firmness)]
    trial.wait(2.0, lambda: trial.held_at)
    if trial.held_at is None:
        return {"grabs_missed": True}
    trial.wait(random.uniform(0.8, 1.5))
    held = trial.largest(trial.forces, trial.held_at + GIVEN_BACK)
    trial.grips = []
    trial.wait(1.5)
    taught = [update.feedback.kind for update in trial.learner.updates] == ["off"]
    return {"grabs_missed": False, "held_force_n": held, "grabs_taught": taught}


def bump(trial: Trial, random: Generator) -> Measured:
    """A solid that the scene lacks stands in the way: rigid, or of 2 to 100 kN/m."""
    trial.run_to(random.uniform(0.05, 0.3))
    stiffness = None if random.random() < 0.3 else np.exp(random.uniform(*np.log([2e3, 1e5])))
    trial.robot.world.add_unlisted(_in_the_way(trial, random), stiffness)
    trial.wait(30, lambda: trial.forces[-1] or trial.executor.state != "moving")
    if not trial.forces[-1] and trial.held_at is None:
        return {}
    trial.wait(8.0, lambda: trial.held_at)
    trial.wait(2.0)
    measured = {"objects_taught": bool(trial.learner.updates), "objects_missed": not trial.held_at}
    if trial.held_at:
        measured["held_force_n"] = trial.largest(trial.forces, trial.held_at + GIVEN_BACK)
    return measured


def with_bystander(task: Task, random: Generator) -> Task:
    """Its person is tracked, and stands across the table, within reach of the hand's way."""
    place = {"position": (1.15, random.uniform(-0.2, 0.2), 0.2), "track": TrackSource(topic="pose")}
    person = task.scene.objects["person"].model_copy(update=place)
    return Task(task.arm, task.scene.changed(objects=task.scene.objects | {"person": person}))


def bump_beside(trial: Trial, random: Generator) -> Measured:
    """A `bump`, in a task `with_bystander`, who touches nothing."""
    measured = bump(trial, random)
    if not measured:
        return {}
    felt = np.array(trial.times)[np.array(trial.forces) > FELT]
    before = felt[felt < (trial.held_at or np.inf)]
    return {name.replace("objects", "objects_near_person"): v for name, v in measured.items()} | {
        "objects_near_person_met_again": bool((np.diff(before) > 0.2).any())
    }


def load(trial: Trial, random: Generator) -> Measured:
    """0.2 to 3 kg is picked up or put down: under way, or in `guide` with nobody there."""
    mass, put_down, guided = np.exp(random.uniform(*np.log([0.2, 3]))), *(random.random(2) < 0.4)
    trial.robot.world.carry(mass * put_down)
    trial.wait(5.0 * put_down)  # The detector doubts a large offset for some seconds.
    if guided:
        trial.wait(1.0)
        trial.executor.guide(trial.now)
    else:
        trial.run_to(random.uniform(0.1, 0.4))
    before = trial.hand
    trial.carry(mass * (not put_down), random.uniform(0, 0.5))
    trial.wait(12.0)
    measured = {"loads_taught": bool(trial.learner.updates), "loads_halted": bool(trial.held_at)}
    if guided and not (put_down and trial.arm.profile.compliance.yields):
        measured["load_drift_m"] = float(np.linalg.norm(trial.hand - before))
    return measured


def push(trial: Trial, random: Generator) -> Measured:
    """10 to 30 N for 0.4 to 3 s, in any direction or straight down, with or without a load."""
    trial.run_to(random.uniform(0.1, 0.3))
    if random.random() < 0.4:
        trial.carry(random.uniform(0.3, 1.5), 0.3)
        trial.wait(random.uniform(1, 1.5))
    way, force = DOWN if random.random() < 0.25 else _direction(random), random.uniform(10, 30)
    reach = 10 if random.random() < 0.5 else random.uniform(0.08, 0.2)
    trial.grips = [trial.grip(reach * way, max_force=force, speed=random.uniform(0.05, 0.5))]
    trial.wait(random.uniform(0.4, 3))
    trial.grips = []
    trial.wait(0.6, lambda: not trial.forces[-1])
    released = trial.now
    trial.wait(2.0)
    taught = any(update.feedback.kind == "correction" for update in trial.learner.updates)
    return {"pushes_taught": taught, "free_speed": trial.largest(trial.speeds, released)}


def release(trial: Trial, random: Generator) -> Measured:
    """The hand is pulled aside with 15 to 30 N, and let go in an instant."""
    trial.run_to(random.uniform(0.1, 0.3))
    grip = trial.grip(10 * _direction(random), max_force=random.uniform(15, 30), speed=0.04)
    trial.grips = [grip]
    trial.wait(random.uniform(1.5, 3))
    trial.grips = [replace(grip, speed=100)]
    trial.wait(0.02)
    trial.grips, released = [], trial.now
    trial.wait(2.0)
    return {"free_speed": trial.largest(trial.speeds, released)}


def passing(trial: Trial, random: Generator) -> Measured:
    """A quick plan goes by the person, whom the arm may have learned to avoid."""
    task = Task(trial.arm, trial.task.scene.model_copy(update={"duration": random.uniform(3, 6)}))
    trial.simulation.loop.pipeline.set_task(task)
    trial.simulation.start()
    person, fastest = task.scene.objects["person"], 0.0
    while trial.executor.state in ("planning", "moving") and trial.now < 30:
        trial.wait(0.02)
        if gap_to(trial.arm, person, trial.robot.world.position) < 0.5:
            fastest = max(fastest, trial.speeds[-1])
    return {"free_speed": fastest}


def intrusion(trial: Trial, random: Generator) -> Measured:
    """A person is placed on the arm, or just in front of it."""
    trial.run_to(random.uniform(0.15, 0.5))
    x, y, _ = trial.hand + random.uniform(0, 0.3) * _direction(random)
    person = trial.task.scene.objects["person"].model_copy(update={"position": (x, y, 0.2)})
    objects = trial.task.scene.objects | {"person": person}
    task = Task(trial.arm, trial.task.scene.model_copy(update={"objects": objects}))
    trial.simulation.loop.pipeline.set_task(task)
    # What is already sent cannot be recalled, and no arm stops faster than its limits allow.
    trial.wait(0.04 + np.abs(trial.robot.set_point[1] / trial.arm.max_acceleration).max())
    braked = deepest = min(gap_to(trial.arm, person, trial.robot.set_point[0]), 0)
    for _ in range(150):
        trial.wait(0.02)
        deepest = min(deepest, gap_to(trial.arm, person, trial.robot.set_point[0]))
    return {"moved_into_person": deepest < braked - 1e-4}


CASES = (hit, grab, bump, load, push, release, bump, push, hit, grab, passing, intrusion, push)
"""Taken in turn. Their number shares no factor with that of the arms."""


def landing(robot: str, speed: float = 0.25, stiffness: float = 75_000) -> tuple[float, float]:
    """The arm comes down on a hand: how fast it meets it [m/s], and the peak force [N].

    ISO/TS 15066 gives the hand that stiffness [N/m].
    """
    ends = {"start": {"hand": [0.45, -0.3, 0.16]}, "goal": {"hand": [0.45, -0.3, 0.03]}}
    trial = Trial(
        Task(arm_named(robot), tabletop(**ends, duration=2.5, table={"height": -0.02})), speed
    )
    hand = SceneObject(shape="box", position=(0.45, -0.3, 0.04), size=(0.18, 0.18, 0.08))
    trial.robot.world.add_unlisted(hand, stiffness)
    trial.simulation.start()
    trial.wait(3 / speed, lambda: trial.forces[-1])
    met = trial.times[np.flatnonzero(trial.forces)[0]]
    trial.wait(2.0)
    return trial.largest(trial.speeds, met - 0.06, met - 0.04), max(trial.forces)


def _direction(random: Generator) -> Array:
    vector = random.normal(size=3)
    return vector / np.linalg.norm(vector)


def gap_to(arm: Arm, person: SceneObject, q: Array) -> float:
    """From the arm's capsules to a person, taken as endlessly tall [m]. It is not the guard's."""
    poses, shares = arm.poses(q), np.linspace(0, 1, 20)[:, None]
    gaps = []
    for capsule in capsules(arm):
        first, last = capsule.placed(poses)[0, :, :2] - person.position[:2]
        gaps.append(np.linalg.norm(first + shares * (last - first), axis=1).min() - capsule.radius)
    return min(gaps) - person.size[0] / 2


def _in_the_way(trial: Trial, random: Generator) -> SceneObject:
    """A solid that the plan is about to meet, with a link at which this arm can feel it."""
    arm, plan, at = trial.arm, trial.executor.plan.trajectory, trial.executor.progress(trial.now).at
    way, wrist = plan.position(at + np.linspace(0, 2.0, 80)), arm.profile.effort.kind == "wrench"
    felt = tuple(c.link for c in capsules(arm) if c.body == arm.dof - 1 or not wrist)
    while True:
        poses = arm.poses(way[random.integers(30, 80)])
        centre = poses.origins[0, 3] if random.random() < 0.2 else poses.tool_position[0]
        thing = SceneObject(
            shape=random.choice(["box", "cylinder", "sphere"]),
            position=tuple(centre + random.uniform(0, 0.15) * _direction(random)),
            size=tuple(random.uniform(0.04, 0.25, 3)),
            yaw=random.uniform(-1.5, 1.5),
        )
        guard = Guard(arm, Layout(objects=trial.task.layout.objects | {"it": thing}))
        first = next((index for index, q in enumerate(way) if guard.collision(q)), 0)
        if 8 < first < 60 and all(
            (guard.collision(q) or "").startswith(felt) for q in way[first : first + 10]
        ):
            return thing
