"""Tasks of several steps on the whole loop, judged by where the physics has the thing."""

import math
import re
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from rrc_ros.arm.description import read_description
from rrc_ros.arm.model import Arm
from rrc_ros.arm.profile import Gripper, load_profile
from rrc_ros.execution.executor import HOLDS
from rrc_ros.execution.gripper import GripperState
from rrc_ros.reward.scene import load_scene
from rrc_ros.reward.task import Task
from rrc_ros.sim.hands import Grip
from rrc_ros.sim.lesson import Simulation
from rrc_ros.teaching.learner import Learner

FLANGES = {"ur": "tool0", "gen3": "end_effector_link"}
HERE, THERE = (0.45, 0.0, 0.05), (0.45, 0.1, 0.05)
PICK = [
    {"approach": {"hand": [0, 0, 0.025], "frame": "can"}},
    {"grip": "can"},
    {"approach": {"by": [0, 0, 0.06]}},
]
CARRY = [{"move": {"by": [0, 0.1, 0]}}]
PLACE = [{"approach": {"by": [0, 0, -0.058]}}, {"release": "can"}]


@cache
def arm_with_gripper(robot, turning=False):
    """At 250 Hz at most, which is several times quicker to run."""
    profile, example = load_profile(robot), load_profile("iiwa_gripper")
    changes = {"driver": profile.driver.model_copy(update={"rate": min(profile.driver.rate, 250)})}
    if robot in FLANGES:
        changes |= {key: getattr(example, key) for key in ("urdf", "locked", "tool", "gripper")}
        changes["xacro_args"] = {"arm": f"{robot}.urdf", "flange": FLANGES[robot]}
    profile = profile.model_copy(update=changes)
    urdf = read_description(profile.urdf, profile)
    if turning:  # Tongs: each finger hangs from a hinge, and a greater angle closes them.
        for side, sign in (("left", 1), ("right", -1)):
            hinge = (
                f'<joint name="{side}_finger_joint" type="revolute"><parent link="gripper"/>'
                f'<child link="{side}_finger"/><origin xyz="0 {0.027 * sign} 0.08"/>'
                f'<axis xyz="{sign} 0 0"/><limit lower="-0.5" upper="0.4" effort="9" velocity="2"/>'
            )
            urdf = re.sub(
                f'<joint name="{side}_finger_joint".*?<limit.*?>', hinge, urdf, flags=re.S
            )
        gripper = Gripper(joint="left_finger_joint", open=-0.4, closed=0.4)
        profile = profile.model_copy(update={"gripper": gripper, "locked": {gripper.joint: -0.4}})
    return Arm(profile, urdf)


class Counter(Simulation):
    """An arm above a can. `events` has every one of the detector's, and `holds` every reason."""

    def __init__(self, robot="iiwa_gripper", mass=0.5, turning=False):
        can = {"shape": "cylinder", "position": HERE, "size": (0.05, 0.05, 0.1), "mass": mass}
        above = {"hand": (0.45, 0, 0.13), "yaw": 0}
        features = {"table": {"type": "height", "prior": {"sign": "any"}}}
        scene = load_scene("tabletop").changed(objects={"can": can}, features=features)
        scene = scene.changed(start=above, goal=above)
        super().__init__(Learner(Task(arm_with_gripper(robot, turning), scene)))
        self.executor, self.sequencer = self.loop.executor, self.loop.sequencer
        self.events, self.holds, self.grips = [], set(), []
        take = self.loop.pipeline.add_event
        self.loop.pipeline.add_event = lambda event: (self.events.append(event), take(event))

    @property
    def can(self):
        return np.array(self.robot.world.pose("can")[0])

    def step(self):
        self.robot.hands.hold(self.grips, self.robot.time)
        super().step()
        if self.executor.state in HOLDS:
            self.holds.add(self.executor.reason)

    def wait(self, seconds, until=lambda: False):
        return self._let_pass(seconds, until)

    def begin(self, steps, index):
        self._settle()
        self.sequencer.run(self.driver.now, steps)
        assert self.wait(20, lambda: self.sequencer.index == index)

    def push(self, way, force, seconds):
        arm = self.task.arm
        target = arm.poses(self.robot.world.position).tool_position[0] + way
        self.grips = [Grip(arm.dof - 1, tuple(arm.chain.tool[:3, 3]), tuple(target), force)]
        self.wait(seconds)
        self.grips = []

    def assert_at_rest_with_the_can(self):
        self.wait(1.0)
        assert np.abs(self.robot.world.velocity).max() < 0.01
        assert self.executor.layout.holds("can") and self.can[2] > 0.09
        assert self.executor.state == "idle" and not self.holds


@pytest.mark.parametrize(
    ("robot", "mass", "turning"),
    [("panda", 1.5, False), ("gen3", 0.2, False), ("ur", 1.5, False), ("iiwa_gripper", 0.8, True)],
)
def test_a_load_is_weighed_carried_and_placed_without_an_event(robot, mass, turning):
    counter = Counter(robot, mass, turning)
    assert counter.perform(PICK).code == "succeeded"
    jacobian = counter.task.arm.poses(counter.robot.position).tool_jacobian[0]
    weight, load = -9.81 * jacobian[2], counter.loop.detector.load
    assert load @ weight / (weight @ weight) == pytest.approx(mass, abs=0.25)
    assert counter.can[2] == pytest.approx(0.11, abs=0.015)

    assert counter.perform(CARRY + PLACE + [{"wait": 0.5}]).code == "succeeded"
    assert math.dist(counter.can, THERE) < 0.01 and not counter.robot.world.fallen
    believed = counter.loop.learner.task.layout
    assert believed.held is None and math.dist(believed.objects["can"].position, THERE) < 0.001
    assert not (counter.events or counter.holds or counter.loop.detector.load.any())


@pytest.mark.parametrize(("robot", "way"), [("panda", [0, 0, 1]), ("iiwa_gripper", [1, 0, 0])])
def test_a_push_on_a_loaded_arm_still_teaches(robot, way):
    counter = Counter(robot, 1.5)
    counter.begin([*PICK, {"move": {"by": [0, 0.3, 0.1]}}], 3)
    counter.wait(0.8)
    counter.push(np.array(way), 12, 0.6)
    counter.wait(0.6)
    assert [update.feedback.kind for update in counter.loop.learner.updates] == ["correction"]


def test_fingers_that_close_on_nothing_end_the_task():
    counter = Counter()
    counter.robot.world.move("can", (0.45, 0.3, 0.05))
    result = counter.perform(PICK)
    assert (result.code, result.step) == ("grasp_failed", 1) and "not there" in result.reason
    assert counter.executor.layout.held is None and not counter.executor.busy

    # The fingers open again by themselves before the next attempt.
    assert counter.perform(PICK[2:]).code == "succeeded"
    counter.robot.world.move("can", HERE)
    assert counter.perform(PICK).code == "succeeded"
    counter.assert_at_rest_with_the_can()


def test_a_thing_that_is_lost_ends_the_task_and_teaches_nothing():
    counter = Counter(mass=1.2)
    counter.begin([*PICK, {"move": {"by": [0, 0.3, 0.1]}}], 3)
    counter.wait(0.8)
    counter.robot.world.move("can", (0.45, -0.3, 0.05))
    counter.wait(2.0)
    assert counter.sequencer.result.code == "dropped" and counter.executor.layout.held is None
    assert not (counter.loop.learner.updates or counter.loop.detector.touching)
    assert np.abs(counter.robot.world.velocity).max() < 0.01


def test_every_failure_leaves_the_arm_at_rest_with_what_it_holds():
    counter = Counter(mass=None)
    result = counter.perform([*PICK, {"move": {"hand": [2, 0, 0.3]}}, *PLACE])
    assert (result.code, result.step) == ("unreachable", 3)
    for steps, code in (
        ([{"move": {"hand": [0, 0, 0], "frame": "shelf"}}], "unknown_frame"),
        ([{"approach": {"by": [0, 0, -0.1]}}], "unreachable"),  # The can would be in the table.
        ([{"grip": "can"}], "refused"),
    ):
        assert counter.perform(steps).code == code
    counter.begin(CARRY + PLACE, 0)
    counter.wait(0.6)
    counter.sequencer.cancel(counter.driver.now)
    assert counter.sequencer.result.code == "cancelled" and counter.can[1] < 0.08
    counter.assert_at_rest_with_the_can()

    counter.begin(CARRY + PLACE, 0)
    counter.wait(0.1)
    counter.executor.cancel(counter.driver.now)
    counter.assert_at_rest_with_the_can()
    assert counter.sequencer.result.code == "cancelled"


def test_an_arm_that_was_guided_off_goes_back_before_it_lets_go():
    counter, steps = Counter(), [*PICK, PLACE[0], {"wait": 0.2}, PLACE[1]]
    counter.begin(steps, 4)
    counter.executor.hold(counter.driver.now, "paused", "A pause.")
    counter.wait(0.5)
    counter.executor.guide(counter.driver.now)
    counter.push(np.array([0, 0, 1]), 30, 1.0)
    counter.wait(0.5)
    counter.executor.guide(counter.driver.now, False)
    counter.wait(0.5)
    assert counter.can[2] > 0.08 and counter.sequencer.active
    counter.executor.resume(counter.driver.now)
    assert counter.wait(10, lambda: not counter.executor.layout.held)
    assert math.dist(counter.can, HERE) < 0.005


@pytest.mark.parametrize("error", ["", "There is no such action."])
def test_a_gripper_that_does_not_answer_ends_the_task(error, monkeypatch):
    monkeypatch.setattr("rrc_ros.execution.grasp.PATIENCE", 0.5)
    counter = Counter()
    counter.robot.gripper = None
    counter.begin([{"wait": 0}, {"grip": "can"}], 1)
    assert counter.wait(1, lambda: counter.executor.handling == "gripping")
    if error:
        command = counter.sequencer.take_gripper_command()
        counter.sequencer.on_gripper(GripperState(command.id, math.nan, False, error))
    assert counter.wait(1, lambda: counter.sequencer.result)
    result = counter.sequencer.result
    assert result.code == "no_gripper" and (error or "did not finish") in result.reason


def test_the_manual_s_example_runs(tmp_path, monkeypatch, capsys):
    text = (Path(__file__).parents[2] / "docs/tasks.md").read_text("utf-8")
    scene, program = (text.split(f"```{kind}\n")[1].split("```")[0] for kind in ("yaml", "python"))
    (tmp_path / "fetch.yaml").write_text(scene)
    monkeypatch.chdir(tmp_path)
    exec(program, names := {})
    assert capsys.readouterr().out.startswith("unreachable 1 Step 2: The goal is unreachable")
    assert math.dist(names["simulation"].robot.world.pose("can")[0], (0.45, 0.2, 0.07)) < 0.003


def test_a_yielding_arm_sets_a_thing_down_before_it_lets_go():
    counter = Counter("panda", 0.9)
    counter.begin([*PICK, {"approach": {"by": [0, 0, -0.052]}}, PLACE[1]], 4)
    assert counter.wait(6, lambda: counter.robot.gripper.state.position > 0.03)
    assert counter.can[2] < HERE[2] + 0.001
    assert counter.wait(3, lambda: counter.sequencer.result) and not counter.holds
    assert math.dist(counter.executor.layout.objects["can"].position, HERE) < 0.001
