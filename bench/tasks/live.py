"""On the live graph, from a pose that blocks the arm's way to the command that brakes it."""

from __future__ import annotations

import os
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import numpy as np

from harness.audit import brakes
from rrc_ros.arrays import Array
from rrc_ros.cli._ros import require_ros
from rrc_ros.errors import RrcError
from rrc_ros.interface import messages, topics
from rrc_ros.nodes.bringup.graph import SimulationGraph

if TYPE_CHECKING:
    from harness.rig import Rig

RATE = 30.0
"""Of the poses [Hz]."""
ASIDE = 0.15
"""How far below the way a ball waits. It can cover that between two poses and be believed [m]."""


class _Tracker:
    """Publishes where the balls are, whenever it is called and a frame is due."""

    def __init__(self, rig: Rig, places: dict[str, Array]) -> None:
        self._rig, self.places, self.sent = rig, places, 0.0
        for name in places:
            rig.advertise(topics.pose(name))

    def __call__(self) -> None:
        from harness.rig import stamped

        if time.time() - self.sent >= 1 / RATE:
            self.sent = time.time()
            for name, place in self.places.items():
                self._rig.send(topics.pose(name), **stamped("", place))


def pose_to_brake(count: int = 100, seed: int = 0) -> dict[str, float]:
    """The simulated Panda shuttles in real time, and a tracked ball rises into its goal."""
    require_ros("bench tasks")
    from harness.rig import live

    task, random = SimulationGraph().verify(), np.random.default_rng(seed)
    ends = {"first": task.start, "last": task.goal}
    hands = {name: task.arm.poses(q).tool_position[0] for name, q in ends.items()}
    below = {name: hand - [0, 0, ASIDE] for name, hand in hands.items()}
    ball = {"shape": "sphere", "size": (0.08,) * 3}
    balls = {k: ball | {"position": tuple(v), "track": {"topic": k}} for k, v in below.items()}
    delays: list[float] = []
    with TemporaryDirectory(prefix="rrc-") as folder:
        scene = Path(folder, "scene.yaml")
        scene.write_text(task.scene.changed(objects=task.scene.objects | balls).to_json())
        with live(
            SimulationGraph(scene=str(scene), repeat=False, tracker=False), patient=True
        ) as rig:
            rig.meanwhile = tracker = _Tracker(rig, dict(below))
            while len(delays) < count:
                name = max(ends, key=lambda name: np.abs(ends[name] - rig.position).max())
                rig.go_to(positions=ends[name].tolist(), duration=10.0)
                while len(delays) < count and _under_way(rig, random.uniform(0.3, 0.4)):
                    delays.append(1000 * _block(rig, tracker, name, hands[name]))
                    tracker.places[name] = below[name]
                for heard in rig.heard.values():
                    del heard[:-100]  # Or the rig itself would slow down.
    return {
        "poses_timed": len(delays),
        "pose_to_brake_p50_ms": float(np.median(delays)),
        "pose_to_brake_p99_ms": float(np.percentile(delays, 99)),
        "pose_to_brake_worst_ms": max(delays),
        "load_average": os.getloadavg()[0],
    }


def _under_way(rig: Rig, seconds: float) -> bool:
    """Wait until the arm has moved for so long. False once it is near its goal, or was held."""
    while rig.wait_state("moving", "fault", "stopped").state == "moving":
        since = time.time()
        rig.sleep(seconds)
        if all(status.state == "moving" for status in rig.since(since, topics.STATUS)):
            return bool(rig.status.at < 6)
    rig.resume()
    return False


def _block(rig: Rig, tracker: _Tracker, name: str, goal: Array) -> float:
    """[s], from just before the pose is published until the executor has published the command."""
    tracker.places[name], before = goal, tracker.sent
    sent = rig.wait(lambda: tracker.sent > before and tracker.sent, "the next frame")
    status = rig.wait_for(topics.STATUS, sent, lambda status: status.state != "moving")
    if status.cause not in ("blocked", "near"):
        raise RrcError(f"The arm halted for another reason than the pose: {status.reason}")

    def braked() -> float | None:
        later = (each for each in rig.heard[rig.command] if each.sent > sent)
        joints = rig.task.arm.joint_names
        return next((at for at, each in later if brakes(messages.read_command(each, joints))), None)

    return float(rig.wait(braked, "the braking command") - sent)
