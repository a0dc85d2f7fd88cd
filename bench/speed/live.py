"""The live graph under steady pushing: how soon a push is answered, and what the detector drops."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from rrc_ros.cli._ros import require_ros
from rrc_ros.cli.options import terminal
from rrc_ros.interface import topics
from rrc_ros.nodes.bringup.graph import SimulationGraph
from rrc_ros.reward.scene import Scene, load_scene

if TYPE_CHECKING:
    from harness.rig import Rig

SOAK = 5.0
"""Runs of at least this long also report how memory and latency grew [min]."""


ROUTE = (1.5, 0.6), (1.5, -0.6)
"""Of the person [m]."""
TRACK = {"topic": "person/pose", "floor": True, "route": ROUTE}


class Delays(NamedTuple):
    """Until the executor has a plan for one push [ms].

    Attributes:
        end, release: From those, to the plan for the finished push.
        weights: From its end, to the first plan with the very same weights.
        onset: From that, to the first plan that gives way to it.
    """

    end: float
    release: float
    weights: float
    onset: float


def run(minutes: float = 1.5) -> dict[str, float]:
    """Push the simulated Panda every two seconds or so, with the visualizer running too."""
    require_ros("bench speed")
    random, console = np.random.default_rng(0), terminal(True)
    delays: list[Delays] = []
    memory: list[float] = []
    with _beside_a_walker() as rig:
        rig.keep_moving()
        rig.client(topics.GET_QUESTION)
        rig.sleep(10.0)
        asked = time.monotonic()
        rig.do(topics.GET_QUESTION)
        first_question = time.monotonic() - asked
        rig.keep_moving()
        first, began = _reports(rig), time.monotonic()
        lags, behind = [], []
        while time.monotonic() < began + 60 * minutes:
            rig.keep_moving(0.2)
            since = time.time()
            direction = np.array([-1, 0, -1]) + random.normal(size=3) * [1, 0.2, 1]
            release = rig.push(0.15 * direction / np.linalg.norm(direction), random.uniform(0.3, 1))
            if _answered(rig, since, release.id):
                delays.append(_delays(rig, release))
                console.print(f"push {len(delays)}: {delays[-1].end:.0f} ms", end="\r")
            memory.append(sum(_resident(process.pid) for process in rig.nodes.processes.values()))
            lags.append(_value(rig, "contact_detector", "lag_p99_ms"))
            behind.append(_value(rig, "sim_arm", "behind_ms"))
            for messages in rig.heard.values():
                del messages[:-100]  # Or the rig itself would slow down.
        last = _reports(rig)
    samples, seconds = last - first
    from_end, from_release, to_weights, from_onset = np.array(delays).T
    figures = {
        "pushes_timed": len(delays),
        "push_to_plan_p50_ms": np.median(from_end),
        "push_to_plan_p95_ms": np.percentile(from_end, 95),
        "release_to_plan_p95_ms": np.percentile(from_release, 95),
        "push_to_weights_p95_ms": np.percentile(to_weights, 95),
        "onset_to_plan_p50_ms": np.median(from_onset),
        "onset_to_plan_p95_ms": np.percentile(from_onset, 95),
        "samples_dropped": round(seconds * rig.task.arm.profile.driver.rate - samples),
        "detector_lag_p99_ms": max(
            lags[len(lags) // 2 :]
        ),  # Each covers a minute; the first ones, start-up.
        "simulation_behind_worst_ms": max(behind),
        "first_question_ms": 1000 * first_question,
        "graph_memory_mb": memory[-1] / 1e6,
    }
    if minutes >= SOAK:
        # The first quarter fills the nodes' caches and windows.
        (_, early, _, late), (_, before, _, after) = (
            np.array_split(x, 4) for x in (from_end, memory)
        )
        figures["latency_growth"] = np.median(late) / np.median(early)
        figures["memory_growth"] = np.mean(after) / np.mean(before)
    return figures


@contextmanager
def _beside_a_walker() -> Iterator[Rig]:
    """The demo's graph, with its person tracked, and pacing beyond the desk."""
    from harness.rig import CORE, live

    scene = load_scene("tabletop").model_dump(exclude_unset=True)
    scene["objects"]["person"] |= {"position": (*ROUTE[0], 0.2), "track": TRACK}
    with TemporaryDirectory(prefix="rrc-") as folder:
        (file := Path(folder, "scene.yaml")).write_text(Scene.model_validate(scene).to_json())
        with live(SimulationGraph(scene=str(file), repeat=False), (*CORE, "visualizer")) as rig:
            yield rig


def _delays(rig: Rig, release: Any) -> Delays:
    plans = [(at, p) for at, p in rig.heard[topics.ACTIVE_PLAN] if p.feedback_id == release.id]
    sent = next(at for at, event in rig.heard[topics.CONTACT] if event is release)
    answered, final = next((at, plan) for at, plan in plans if not plan.provisional)
    alike = next(at for at, plan in plans if plan.weights == final.weights)
    seconds = answered - release.end, answered - sent, alike - release.end
    return Delays(*1000 * np.array([*seconds, plans[0][0] - release.start]))


def _answered(rig: Rig, since: float, push: str) -> float | None:
    """When the executor took the plan for the finished push [s]; None if it changed no plan."""

    def taken() -> float | None:
        plans = rig.heard[topics.ACTIVE_PLAN]
        return next((at for at, p in plans if p.feedback_id == push and not p.provisional), None)

    final = rig.wait_for(
        topics.UPDATES, since, lambda u: u.feedback.id == push and u.status != "provisional"
    )
    if final.status != "learned":
        return None
    # Only the end of the run, or a hold, excuses the planner.
    rig.wait(lambda: taken() or rig.status.state != "moving", "the new plan")
    return taken()


def _values(message: Any) -> dict[str, str]:
    return {pair.key: pair.value for pair in message.status[0].values}


def _value(rig: Rig, node: str, key: str) -> float:
    """From the node's latest diagnostics."""
    reports = (
        d for d in reversed(rig.since(0, topics.DIAGNOSTICS)) if d.status[0].name.endswith(node)
    )
    return float(_values(next(reports))[key])


def _reports(rig: Rig) -> Any:
    """How many samples the detector has taken, and the stamp of the last [s]."""
    rig.sleep(1.2)
    return np.array([_value(rig, "contact_detector", key) for key in ("samples", "stamp")])


def _resident(pid: int) -> int:
    """[bytes]"""
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")
