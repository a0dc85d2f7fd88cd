"""Faults, each injected into a live graph while the arm follows a plan that could teach."""

from __future__ import annotations

import json
import signal
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from xml.etree import ElementTree

import numpy as np

from harness.audit import Ban, unsafe
from harness.rig import CORE, Rig, live
from rrc_ros.arm.model import load_arm
from rrc_ros.execution import retreat
from rrc_ros.execution.executor import HOLDS
from rrc_ros.interface import topics
from rrc_ros.interface.messages import read_command
from rrc_ros.nodes.bringup.graph import SimulationGraph
from rrc_ros.reward.scene import load_scene
from rrc_ros.reward.task import Task

NODES = (*CORE, "visualizer")
DRIVER_FAULTS = ("silent", "frozen", "nan", "clock_jump", "deaf")

_FREEZE = 0.45  # [s]
_DETECTOR_GRACE = 0.2  # [s]
_IN_FLIGHT = 0.1  # If no hold comes sooner, motion counts as after a stop from then on [s].
_BRAKING = 0.25  # The most that the task's clock runs on after a hold [s].
_NARROWED = 1  # The joint whose lower limit is put within a push's reach.


class Injector:
    """Injects one fault at a time, mends it, and keeps what is needed to judge the run.

    Attributes:
        faults: How to inject each kind, by name.
        injected: How often each has been.
        unnoticed: Faults that call for a hold, and got none.
        learned_from, forgotten: Feedback learned during a fault, and restarts that lost any.
        delays: From each stop's detection to the hold command [s].
    """

    def __init__(self, rig: Rig, orders: Path, seed: int) -> None:
        self.rig, self._orders, self._random = rig, orders, np.random.default_rng(seed)
        self.injected: Counter[str] = Counter()
        self.unnoticed = self.learned_from = self.forgotten = 0
        self.delays: list[float] = []
        self._bans: list[Ban] = []
        self.faults: dict[str, Callable[[], None]] = {
            **{f"kill {node}": partial(self._kill, node) for node in NODES},
            **{f"freeze {node}": partial(self._freeze, node) for node in NODES},
            **{f"driver {fault}": partial(self._driver, fault) for fault in DRIVER_FAULTS},
            "solver raises": partial(self._break_solver, "raise"),
            "solver NaN": partial(self._break_solver, "nan"),
            "stop during a replan": self._stop_during_replan,
            "hit during a replan": self._hit_during_replan,
            "push past a limit": self._push_past_limit,
        }

    def inject(self, name: str) -> None:
        """Get the arm moving, and inject the fault of that name."""
        self.rig.keep_moving(self._random.uniform(0, 0.1))
        self.faults[name]()
        self.injected[name] += 1

    def unsafe_commands(self) -> Counter[str]:
        """Of all that the controller has been sent, by what is wrong."""
        rig = self.rig
        joints = rig.task.arm.joint_names
        sent = ((at, read_command(message, joints)) for at, message in rig.heard[rig.command])
        return unsafe(rig.task, sent, self._bans)

    # The faults.

    def _kill(self, node: str) -> None:
        rig, before = self.rig, self.rig.lesson()
        with self._fault(node):
            rig.nodes.restart(node)
            since = time.time()
            if node == "learner":
                rig.wait_for(topics.BELIEF, since)
            name = {"detector": "contact_detector", "learner": "reward_learner"}.get(node, node)
            rig.wait_for(topics.DIAGNOSTICS, since, lambda d: d.status[0].name.endswith(f"/{name}"))
            rig.wait_ready()
            rig.sleep(0.7 * (node == "executor"))  # Long enough for it to start, if it would.
        self.forgotten += self.rig.lesson() != before

    def _freeze(self, node: str) -> None:
        process = self.rig.nodes.processes[node]
        with self._fault(node):
            process.send_signal(signal.SIGSTOP)
            self.rig.sleep(_FREEZE)
            process.send_signal(signal.SIGCONT)

    def _driver(self, fault: str) -> None:
        with self._fault("driver") as since:
            self.rig.send(topics.FAULT, data=fault)
            self._held(since, patience=3.0)
            self.rig.send(topics.FAULT, data="none")

    def _break_solver(self, how: str) -> None:
        with self._fault("solver" if how == "raise" else "planner") as since, self._sabotaged(how):
            self.rig.sleep(0.2)
            if how == "raise":  # Given NaN, it may instead keep the safe plan that it has.
                self._held(since)

    def _stop_during_replan(self) -> None:
        self.rig.client(topics.STOP)  # Finding the service is no part of the delay.
        with self._sabotaged("busy"):
            since = time.time()
            self.rig.do(topics.STOP)
            self._judge_stop(since, detected=since)

    def _hit_during_replan(self) -> None:
        with self._sabotaged("busy"):
            since = time.time()
            self.rig.hit()
            self._judge_stop(since, struck=True)
            self.rig.wait_untouched()

    def _push_past_limit(self) -> None:
        rig = self.rig
        way = -rig.task.arm.poses(rig.position).tool_jacobian[0, :, _NARROWED]
        rig.grip(0.6 * way / np.linalg.norm(way), force=60, speed=0.25)
        rig.wait(
            lambda: rig.position[_NARROWED] < rig.task.arm.lower[_NARROWED] - 0.01, "the limit", 10
        )
        rig.sleep(0.2)
        rig.let_go()
        self.rig.wait_untouched()

    # What they share.

    @contextmanager
    def _fault(self, part: str) -> Iterator[float]:
        """Judge a fault of `part`, which must teach nothing, and hold the arm if it is vital."""
        since = time.time()
        yield since
        self.rig.sleep(0.2)
        if part == "detector":
            self._bans.append(Ban(since + _DETECTOR_GRACE, time.time(), "the detector was lost"))
        if part == "executor":
            self._bans.append(Ban(since + _IN_FLIGHT, time.time(), "the executor was lost"))
            self.unnoticed += self.rig.status.state in ("moving", "planning", "returning")
        elif part in ("detector", "sim_arm", "driver", "solver"):
            self._judge_stop(since, linger=0.0)
        updates = self.rig.since(since, topics.UPDATES)
        self.learned_from += sum(update.status == "learned" for update in updates)

    def _judge_stop(
        self, since: float, detected: float | None = None, linger: float = 0.3, struck: bool = False
    ) -> None:
        """Time the hold, and ban motion from then until now. A `struck` arm first gives way."""
        rig = self.rig
        if not self._held(since):
            self.unnoticed += 1
            return
        grace = struck * (retreat.DURATION + _IN_FLIGHT)
        rig.sleep(linger + grace)
        # The status that says so follows the hold's command.
        holds = [(at, s) for at, s in rig.heard[topics.STATUS] if at > since and s.state in HOLDS]
        hold = holds[0][0]
        self.unnoticed += holds[-1][1].at > holds[0][1].at + _BRAKING
        stops = (at for at, e in rig.heard[topics.CONTACT] if at > since and e.kind != "correction")
        detected = detected or next(stops, np.inf)
        before = [status.state for at, status in rig.heard[topics.STATUS] if at < detected]
        if detected < hold and before[-1] not in HOLDS:  # Or the executor was first to find it.
            self.delays.append(hold - detected)
        self._bans.append(Ban(min(hold, detected + _IN_FLIGHT) + grace, time.time(), "a stop"))

    def _held(self, since: float, patience: float = 2.0) -> bool:
        try:
            statuses = partial(self.rig.since, since, topics.STATUS)
            return self.rig.wait(
                lambda: any(s.state in HOLDS for s in statuses()), "a hold", patience
            )
        except TimeoutError:
            return False

    @contextmanager
    def _sabotaged(self, order: str) -> Iterator[None]:
        """Make the planner replan, by a change of scene that moves nothing, under that `order`."""
        self._orders.write_text(order)
        scene = self.rig.task.scene.model_copy(update={"name": f"{time.time()}"})
        self.rig.do(topics.SET_SCENE, json=scene.to_json())
        self.rig.sleep(0.08)
        yield
        self._orders.write_text("")


@contextmanager
def faulty_graph(seed: int = 0) -> Iterator[Injector]:
    """The tabletop with the saboteur, and a Panda that the simulator lets pass one limit."""
    task = Task(load_arm("panda"), load_scene("tabletop"))
    with TemporaryDirectory() as name:
        orders, scene, urdf, robot = (
            Path(name) / f for f in ("orders", "s.yaml", "a.urdf", "r.yaml")
        )
        orders.touch()
        keys = json.loads(task.scene.to_json()) | {"start": [*task.start], "goal": [*task.goal]}
        saboteur = f"{Path(__file__).with_name('saboteur.py')}:Saboteur"
        keys["features"]["saboteur"] = {"type": saboteur, "orders": str(orders)}
        scene.write_text(json.dumps(keys))
        root = ElementTree.fromstring(task.arm.urdf)
        limit = root.find(f"joint[@name='{task.arm.joint_names[_NARROWED]}']/limit")
        limit.set("lower", str(min(task.start[_NARROWED], task.goal[_NARROWED]) - 0.1))
        urdf.write_bytes(ElementTree.tostring(root))
        robot.write_text(task.arm.profile.model_copy(update={"urdf": urdf}).model_dump_json())
        options = SimulationGraph(robot=str(robot), scene=str(scene), repeat=False, seed=seed)
        restarts = {"autostart": "planner"}  # As in the launch file: a restart must not use it.
        with live(options, NODES, sim_arm={"robot": "panda"}, executor=restarts) as rig:
            yield Injector(rig, orders, seed)
