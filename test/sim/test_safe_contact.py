"""The world breaks in on the whole loop, and the physics says what happened."""

from dataclasses import replace

import numpy as np
import pytest

from bench.contact import measure
from harness import contact_cases as cases
from harness.trial import ROBOTS, Trial, arm_named, random_task, tabletop
from rrc_ros.arm.model import Arm
from rrc_ros.errors import RrcError
from rrc_ros.execution.executor import HOLDS
from rrc_ros.geometry.layout import SceneObject
from rrc_ros.reward.task import Task
from rrc_ros.sim.styles import DEFAULT_STYLE, style_named
from rrc_ros.sim.touches import Hold, Shove

UP = np.array([0.0, 0, 1])


def trial_of(robot, speed=1.0, distribution="jazzy", limits=None, **scene):
    """At 250 Hz at most, which is several times quicker to run."""
    arm = arm_named(robot)
    changes = {
        "driver": arm.profile.driver.model_copy(update={"rate": min(arm.profile.driver.rate, 250)}),
        "limits": arm.profile.limits.model_copy(update=limits or {}),
    }
    task = Task(Arm(arm.profile.model_copy(update=changes), arm.urdf), tabletop(**scene))
    return Trial(task, speed, 0, distribution)


def kinds(trial):
    return [update.feedback.kind for update in trial.learner.updates]


@pytest.mark.parametrize("index", range(len(cases.CASES)))
def test_one_random_case_of_each_kind(index):
    most = {"hold_step_mrad": 0.5, "held_force_n": 20, "free_speed": 0.25, "load_drift_m": 0.02}
    for name, value in measure(index, 0).items():
        if name in ("pushes_taught", "grabs_taught"):
            assert value, name
        elif name not in ("loads_halted", "objects_missed"):
            assert value <= most.get(name, 0), name


def test_an_arm_with_a_wrist_sensor_backs_no_link_into_what_it_hit():
    random = np.random.default_rng(
        [ROBOTS.index("ur"), list(dict.fromkeys(cases.CASES)).index(cases.bump)]
    )
    task = Task(trial_of("ur").arm, random_task("ur", random).scene)
    assert cases.bump(Trial(task, random.choice([0.25, 1.0])), random)["held_force_n"] == 0


def test_friction_does_not_keep_a_stiff_arm_pressed_on_what_it_ran_into():
    assert measure(379, 0)["held_force_n"] < 20


def test_an_arm_that_a_blow_has_overpowered_is_sent_no_leap():
    assert measure(299, 0)["hold_step_mrad"] < 0.5


@pytest.mark.parametrize(
    "case", [(121, 0), (355, 1), (30, 3)], ids=["late", "as a load", "with one"]
)
def test_a_spring_that_is_let_go_stays_within_the_speed_limit(case):
    assert measure(*case)["free_speed"] < 0.25


def test_a_spring_is_never_bent_far_enough_to_throw_the_hand():
    random = np.random.default_rng([0, 4])  # 29 N bends the wrist, with little torque in all.
    trial = Trial(random_task("panda", random), random.choice([0.25, 1.0]))
    assert cases.push(trial, random)["free_speed"] < 0.25


@pytest.mark.parametrize("robot", ROBOTS)
def test_it_lands_on_a_hand_within_what_a_hand_may_bear(robot):
    assert cases.landing(robot)[1] < 140


@pytest.mark.parametrize("robot", ["panda", "iiwa"])
def test_an_object_holds_the_arm_is_located_and_teaches_nothing(robot):
    trial = trial_of(robot)
    trial.run_to(0.1)
    ahead = trial.arm.poses(trial.executor.plan.trajectory.position(3.0)).tool_position[0]
    trial.robot.world.add_unlisted(
        SceneObject(shape="sphere", position=ahead, size=[0.06] * 3), 1e4
    )
    trial.wait(5, lambda: trial.held_at)
    trial.wait(2)
    place = [float(word.strip(",")) for word in trial.executor.reason.split()[-8::3]]
    assert trial.executor.state == "stopped"
    assert np.linalg.norm(place - ahead) < 0.2
    assert (kinds(trial), trial.forces[-1]) == ([], 0)


def beside(robot, x, speed=1.0):
    """Under way, with a person who is tracked standing so far in front [m]."""
    person = tabletop().objects["person"].model_dump()
    person |= {"position": (x, -0.2, 0.2), "track": {"topic": "pose"}}
    trial = trial_of(robot, speed, objects=tabletop().objects | {"person": person})
    trial.run_to(0.3)
    return trial


def press(trial, force, seconds):
    """With a hand that goes along with the tool [N], and then lets go."""
    for _ in range(round(seconds / 0.02)):
        trial.grips = [trial.grip(force / 1000, speed=0.5)]
        trial.wait(0.02)
    trial.grips = []
    trial.wait(0.5)


def test_a_hand_that_holds_a_stiff_arm_back_teaches_and_halts_nothing():
    trial = beside("iiwa", 1.2)
    heading = trial.arm.poses(trial.robot.position).tool_jacobian[0] @ trial.robot.world.velocity
    press(trial, -9 * heading / np.linalg.norm(heading), 1.2)
    assert (trial.held_at, kinds(trial)) == (None, ["correction"])


@pytest.mark.parametrize("robot", ["iiwa", "ur"])
@pytest.mark.parametrize(("force", "pause"), [(15, 0.2), (30, 0.35), (60, 1.0)])
def test_a_second_hold_on_a_stiff_arms_way_back_halts_nothing(robot, force, pause):
    trial = trial_of(robot, duration=6.0)
    trial.run_to(0.3)
    heading = trial.arm.poses(trial.robot.position).tool_jacobian[0] @ trial.robot.world.velocity
    hold = Hold(trial.arm, style_named(DEFAULT_STYLE))
    forces = 0 * hold.points(trial.robot.position)
    forces[0] = -force * heading / np.linalg.norm(heading)
    for rest in (pause, 0.6):
        shove = Shove(hold, forces, trial.now, trial.now + 1.5)
        while trial.now < shove.until:
            trial.grips = list(shove.grips(trial.now, trial.robot.position))
            trial.wait(0.02)
        trial.grips = []
        trial.wait(rest)
    assert (trial.held_at, kinds(trial).count("correction")) == (None, 2)


def go_along(trial, force, seconds, lag):
    """A hand that trails the tool by `lag` ticks, and so drags, as it builds up `force` [N]."""
    grips = []
    for tick in range(round(seconds / 0.02)):
        grips.append(trial.grip(min(tick / 10, 1) * force / 1000, speed=0.5))
        trial.grips = [grips[max(tick - lag, 0)]]
        trial.wait(0.02)
    trial.grips = []
    trial.wait(0.5)


@pytest.mark.parametrize(("robot", "lag"), [("panda", 2), ("panda", 3), ("iiwa", 4)])
@pytest.mark.parametrize("force", [0, 3])
def test_a_light_hand_that_drags_on_the_moving_arm_is_no_object(robot, lag, force):
    trial = trial_of(robot)
    trial.run_to(0.45)
    go_along(trial, force * np.array([-1.0, 0, 0]), 1.0, lag)
    assert trial.held_at is None
    if robot == "panda" and not force:
        assert not kinds(trial), "a drag alone teaches a yielding arm nothing"


@pytest.mark.parametrize("robot", ["panda", "iiwa"])
def test_an_object_just_after_such_a_hand_holds_the_arm_and_teaches_nothing(robot):
    trial = trial_of(robot)
    trial.run_to(0.45)
    go_along(trial, 0 * UP, 0.2, 3)
    taught, at = kinds(trial), trial.executor.progress(trial.now).at + 1.5
    ahead = trial.arm.poses(trial.executor.plan.trajectory.position(at)).tool_position[0]
    trial.robot.world.add_unlisted(
        SceneObject(shape="sphere", position=ahead, size=[0.03] * 3), 3e3
    )
    assert trial.held_at is None
    trial.wait(4, lambda: trial.held_at)
    trial.wait(2)
    assert (trial.executor.cause, kinds(trial), trial.forces[-1]) == ("object", taught, 0)


def test_a_spring_on_its_way_back_to_the_plan_does_not_press_on_what_it_meets():
    trial = trial_of("panda", 0.25)
    trial.run_to(0.3)
    trial.simulation.loop.pipeline.add_event = lambda event: None  # So the plan stays where it is.
    press(trial, np.array([0, -25.0, 10]), 2.5)
    trial.wait(0.3)
    trial.grips = [trial.grip(0 * UP, max_force=300, stiffness=1000)]
    trial.wait(2, lambda: trial.simulation.loop.detector.touching)
    trial.wait(0.12)
    assert (trial.simulation.loop.detector.cause, trial.held_at) == ("object", None)
    assert np.linalg.norm(trial.robot.set_point[1]) < 0.02


@pytest.mark.parametrize(("x", "state"), [(1.2, "moving"), (2.5, "stopped")])
def test_a_glancing_touch_halts_the_arm_unless_someone_is_within_reach(x, state):
    trial = beside("iiwa", x)
    press(trial, 15 * UP, 0.2)
    assert (trial.executor.state, kinds(trial)) == (state, [])


def test_a_second_glancing_touch_at_the_same_place_halts_it_whoever_is_there():
    trial = beside("iiwa", 1.2, speed=0.25)
    for state in ("moving", "stopped"):
        press(trial, 15 * UP, 0.2)
        assert trial.executor.state == state


def test_a_tap_on_an_arm_that_has_just_come_to_rest_is_no_object():
    trial = beside("iiwa", 2.5)
    trial.executor.cancel(trial.now)
    trial.wait(1)
    press(trial, -15 * np.array([0, 1.0, 0]), 0.1)
    assert trial.executor.state == "idle"


@pytest.mark.parametrize("robot", ["panda", "iiwa"])
def test_an_object_beside_a_person_holds_the_arm_which_first_backs_off(robot):
    trial = beside(robot, 1.2, speed=0.5)
    at = trial.executor.progress(trial.now).at + 1.2
    ahead = trial.arm.poses(trial.executor.plan.trajectory.position(at)).tool_position[0]
    ball = SceneObject(shape="sphere", position=ahead, size=[0.06] * 3)
    trial.robot.world.add_unlisted(ball, 3e3)
    trial.wait(5, lambda: trial.held_at)
    trial.wait(1)
    with pytest.raises(RrcError, match="backing off"):
        trial.executor.resume(trial.now)
    trial.wait(1)
    assert (trial.executor.cause, kinds(trial), trial.forces[-1]) == ("object", [], 0)
    trial.executor.resume(trial.now)


@pytest.mark.parametrize("robot", ["panda", "ur"])
@pytest.mark.parametrize("firmness", [1000, 5000])
def test_a_grab_at_the_hardwares_speed_is_a_stop(robot, firmness):
    trial = trial_of(robot, 0.25)
    trial.run_to(0.3)
    trial.grips = [trial.grip(0 * UP, max_force=300, stiffness=firmness)]
    trial.wait(3.5)
    assert (trial.executor.state, kinds(trial)) == ("stopped", ["off"])
    assert trial.largest(trial.forces, trial.held_at + 0.5) < 20
    assert trial.jump < 5e-4


@pytest.mark.parametrize("firmness", [1000, 2000, 3000, 10_000, 30_000])
@pytest.mark.parametrize("guided", [False, True])
def test_the_admittance_rings_up_in_no_hand(firmness, guided):
    trial = trial_of("iiwa")
    trial.wait(0.5)
    if guided:
        trial.executor.guide(trial.now)
    pull = np.array([0.6, 0.6, 0.5]) * 30 / firmness
    trial.grips = [trial.grip(pull, max_force=300, stiffness=firmness)]
    trial.wait(5)
    assert max(trial.forces) < 45
    assert np.ptp(trial.forces[-100:]) < 10


def test_a_person_can_lead_the_arm_off_in_a_hold_which_then_returns():
    trial = trial_of("iiwa")
    trial.run_to(0.2)
    trial.executor.hold(trial.now, "paused", "so")
    trial.grips, before = [trial.grip(0.15 * UP + 0.05, max_force=25)], trial.hand
    trial.wait(0.3)
    trial.executor.guide(trial.now)
    trial.wait(3)
    with pytest.raises(RrcError, match="resume"):
        trial.executor.start(trial.now)
    trial.executor.guide(trial.now, False)
    assert trial.hand[2] > before[2] + 0.1
    assert (trial.executor.state, trial.executor.reason) == ("paused", "so")
    trial.grips = []
    trial.wait(1)
    trial.executor.resume(trial.now)
    trial.wait(15, lambda: trial.executor.runs)
    assert trial.executor.runs == 1


def test_disabling_and_enabling_ends_no_hold():
    trial = trial_of("ur")
    trial.run_to(0.1)
    trial.executor.hold(trial.now, "paused", "so")
    for on in (False, True):
        trial.executor.enable(trial.now, on)
    assert (trial.executor.state, trial.executor.reason) == ("paused", "so")


@pytest.mark.parametrize("robot", ["panda", "ur"])
def test_a_load_is_weighed_teaches_nothing_and_leaves_the_arm_on_its_plan(robot):
    trial = trial_of(robot)
    trial.run_to(0.2)
    trial.carry(1.0, 0.3)
    trial.wait(14, lambda: trial.executor.runs)
    trial.wait(1)
    weight = -9.81 * trial.arm.poses(trial.robot.position).tool_jacobian[0, 2]
    assert trial.simulation.loop.detector.load == pytest.approx(weight, abs=0.6)
    assert (kinds(trial), trial.held_at) == ([], None)
    assert trial.hand == pytest.approx(trial.arm.poses(trial.task.goal).tool_position[0], abs=0.02)


@pytest.mark.parametrize("robot", ["panda", "ur"])
def test_a_steady_push_straight_down_teaches_once_it_ends(robot):
    trial = trial_of(robot)
    trial.run_to(0.2)
    trial.grips = [trial.grip(-10 * UP, max_force=15, speed=2)]
    trial.wait(3)
    assert not kinds(trial)
    trial.grips = []
    trial.wait(1)
    assert kinds(trial) == ["correction"]
    assert trial.learner.estimate.mean[0] > 1, "stay close to the table"


def test_a_long_push_is_learned_once_and_has_its_true_length():
    trial = trial_of("iiwa", duration=30)
    trial.run_to(0.1)
    trial.grips = [trial.grip(np.array([-10.0, 0, 0]), max_force=15)]
    trial.wait(14)
    assert kinds(trial) == ["correction"]
    trial.grips = []
    trial.wait(1)
    effort = trial.simulation.loop.interpreter.effort
    assert (kinds(trial), effort.interaction_time) == (["correction"], pytest.approx(14, abs=0.2))


def test_a_force_over_the_profiles_limit_holds_the_arm():
    trial = trial_of("ur", limits={"force": 25.0})
    trial.run_to(0.2)
    trial.grips = [trial.grip(np.array([-10.0, 0, 0]), max_force=35, speed=0.05)]
    trial.wait(1.5)
    assert (trial.executor.state, kinds(trial)) == ("fault", [])
    assert "limit of 25 N" in trial.executor.reason


def test_with_a_person_on_it_the_arm_holds_and_cannot_be_resumed():
    trial = trial_of("ur")
    trial.run_to(0.3)
    objects = trial.task.scene.model_dump()["objects"]
    objects["person"]["position"] = (*trial.hand[:2], 0.2)
    trial.simulation.loop.pipeline.set_task(Task(trial.arm, tabletop(objects=objects)))
    assert trial.executor.state in HOLDS
    trial.wait(1)
    with pytest.raises(RrcError, match="person is where the arm is"):
        trial.executor.resume(trial.now)


def test_keeping_away_from_a_person_is_no_reason_to_hurry_past_them():
    tops = []
    for weights in ({}, {"person": 10}):
        trial = trial_of("panda")
        trial.learner.estimate = replace(trial.learner.estimate, mean=trial.task.weights(weights))
        trial.run_to(0.55)
        since = trial.now
        trial.wait(20, lambda trial=trial: trial.executor.runs)
        tops.append(trial.largest(trial.speeds, since))
    assert tops[1] < 1.08 * tops[0]


@pytest.mark.parametrize("distribution", ["humble", "jazzy"])
def test_a_hold_on_the_seam_commands_no_turn(distribution):
    home = np.array([0, 0.26, 3.147, -2.27, 0, 0.96, 1.57])  # Kinova's, which reads as -3.136.
    ends = {"start": tuple(home), "goal": tuple(home + 0.6 * np.eye(7)[0]), "duration": 3}
    trial = trial_of("gen3", distribution=distribution, **ends)
    trial.run_to(0.4)
    trial.executor.hold(trial.now, "paused", "so")
    for _ in range(25):
        trial.wait(0.02)
        assert trial.robot.set_point[0][2] == pytest.approx(
            trial.robot.position[2] - 2 * np.pi, abs=0.05
        )
    assert trial.jump < 5e-4
