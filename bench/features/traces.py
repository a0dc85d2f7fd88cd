"""Features from five of a person's real traces on a Jaco2, against the authors' true ones."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from bench.data import shared
from rrc_ros.arm.model import Arm, load_arm
from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.arrays import Array
from rrc_ros.geometry.layout import Layout, SceneObject
from rrc_ros.reward.traces import ENOUGH, Trace, fit_traces

SETS = ("cup", "laptop", "laptop-moving", "proxemics", "between-objects")


def truth(name: str, hand: Array, cup: Array, layout: Layout) -> Array:
    """The authors' formula, for positions of the `hand` and axes of the `cup`, shapes (n, 3)."""
    first, second = (hand[:, :2] - thing.position[:2] for thing in layout.objects.values())
    if name == "cup":
        return 1 - cup[:, 2]
    if name == "proxemics":
        return np.maximum(0.3 - np.linalg.norm(first / [1, 3], axis=1), 0)
    if name != "between-objects":
        return np.maximum(0.3 - np.linalg.norm(second, axis=1), 0)
    line = first[0] - second[0]
    along = first @ line / (line @ line)
    aside = np.linalg.norm(first - along[:, None] * line, axis=1)
    nearer = np.linalg.norm([first, second], axis=2).min(axis=0)
    return np.max(
        [0.2 - nearer, 0.5 * (0.2 - aside) * (along > 0) * (along < 1), 0 * aside], axis=0
    )


def correlations(name: str, draws: int, rising: bool = False) -> Iterator[tuple[float, float]]:
    """For each draw of five traces: on the set's other traces, and all over the workspace.

    Args:
        rising: Leave out the traces that begin where the true feature is already high.
    """
    arm = load_arm(Path(__file__).parents[1] / "jaco" / "robot.yaml")
    files = sorted((shared() / "data" / "jaco_traces" / "traces").glob(f"{name}_*.csv"))
    recorded = [_read(file) for file in files]
    if rising:
        starts = [truth(name, *theirs, layout) for _, layout, theirs in recorded]
        top = max(map(max, starts))
        recorded = [
            each for each, true in zip(recorded, starts, strict=True) if true[0] < 0.3 * top
        ]
    rng = np.random.default_rng(0)
    anywhere = rng.uniform(0, 2 * np.pi, (10_000, arm.dof))
    for _ in range(draws):
        order = rng.permutation(len(recorded))
        shown, others = ([recorded[k] for k in part] for part in np.split(order, [ENOUGH]))
        feature = fit_traces([Trace.of(arm, path, layout) for path, layout, _ in shown])
        pairs = [
            (feature.value(arm.poses(path.positions), layout), truth(name, *theirs, layout))
            for path, layout, theirs in others
        ]
        layout, poses = others[0][1], arm.poses(anywhere)
        everywhere = feature.value(poses, layout), truth(name, *_theirs(arm, anywhere), layout)
        yield np.corrcoef(np.hstack(pairs))[0, 1], np.corrcoef(everywhere)[0, 1]


def _theirs(arm: Arm, q: Array) -> tuple[Array, Array]:
    poses = arm.poses(q)
    return poses.tool_position, poses.cup_axis


def _read(file: Path) -> tuple[Trajectory, Layout, tuple[Array, Array]]:
    """A trace, the two objects that it was made beside, and the authors' hand and cup."""
    table = np.loadtxt(file, delimiter=",", skiprows=1)
    time, q, hand, cup, *places = np.split(table, [1, 8, 11, 14, 17], axis=1)
    objects = {
        name: SceneObject(shape="sphere", position=tuple(place[0]), size=(0.1, 0.1, 0.1))
        for name, place in zip(("first", "second"), places, strict=True)
    }
    return Trajectory(time[:, 0], q), Layout(objects=objects), (hand, cup)
