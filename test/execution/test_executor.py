"""The executor, with a real planner and guard, before a controller whose arm is ideal."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.audit import brakes
from harness.ideal_arm import EPOCH, Bench, changed
from rrc_ros.arm.model import Arm
from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.errors import RrcError
from rrc_ros.execution.command_stream import LEASE
from rrc_ros.execution.executor import TICK, ExecutorSettings
from rrc_ros.execution.heartbeat import Heartbeat
from rrc_ros.geometry.layout import SceneObject
from rrc_ros.planning.guard import Guard
from rrc_ros.planning.requests import Plan
from rrc_ros.reward.task import Task


def with_ball(task, centre):
    """It is too large to fit between the fingers."""
    ball = SceneObject(shape="sphere", position=tuple(centre), size=(0.09, 0.09, 0.09))
    return changed(task, objects=task.scene.objects | {"ball": ball})


@pytest.fixture(scope="module")
def task(tabletop):
    return changed(tabletop, duration=4.0)


@pytest.fixture(scope="module")
def stiff(task):
    profile = task.arm.profile
    compliance = profile.compliance.model_copy(update={"yields": False, "max_deflection": 0.2})
    return Task(
        Arm(profile.model_copy(update={"compliance": compliance}), task.arm.urdf), task.scene
    )


@pytest.fixture
def moving(task):
    return Bench(task).ask("start").run(1.0)


@pytest.mark.parametrize("distribution", ["humble", "jazzy", "rolling"])
def test_set_point_is_continuous_across_replans_however_late_commands_come(task, distribution):
    bench = Bench(task, distribution).ask("start").run(0.6)
    for wants in ({"laptop": 20}, {"table": 20}, {"cup": 20}):
        bench.weights, before = task.weights(wants), bench.executor.plan
        bench.replan()
        assert bench.executor.plan is not before
        bench.run(0.6)
    bench.run(6.0)
    assert (bench.executor.state, bench.executor.runs) == ("idle", 1)
    assert bench.set_point == pytest.approx(task.goal, abs=1e-3)
    assert max(bench.jumps) < 1e-5
    bench.assert_within_limits()


def test_it_keeps_to_the_plan(moving):
    plan, at = moving.executor.plan.trajectory, moving.executor.progress(moving.now).at
    assert 0.6 < at < 1.0
    assert moving.set_point == pytest.approx(plan.position(at), abs=2e-3)


def test_arm_rests_soon_after_the_executor_dies(moving):
    speed = np.abs(moving.state[1]).max()
    moving.now += LEASE + speed / 3.0 + 0.1
    assert speed > 0.1
    assert not moving.state[1].any()


def test_hardware_is_still_until_enabled_and_then_slow(task):
    bench = Bench(task, **ExecutorSettings().model_dump())
    with pytest.raises(RrcError, match="enable"):
        bench.ask("start")
    bench.torque = np.ones(7)
    bench.event("off").run(0.2)
    bench.torque = np.zeros(7)
    assert not bench.ask("enable").run(0.2).commands
    bench.ask("start").run(2.0)
    assert bench.executor.progress(bench.now).at == pytest.approx(0.5, abs=0.05)


def test_lost_detector_ends_motion_and_its_return_restarts_none(moving):
    moving.silent, lost = True, moving.now
    moving.run(0.5)
    assert (moving.executor.state, moving.executor.reason) == (
        "fault",
        "The detector has gone silent.",
    )
    assert all(brakes(command) for sent, command in moving.commands if sent > lost + 0.2)
    with pytest.raises(RrcError, match="silent"):
        moving.ask("resume")
    moving.silent, count = False, len(moving.commands)
    assert len(moving.run(1.0).commands) == count
    assert moving.ask("resume").run(6.0).executor.runs == 1


@pytest.mark.parametrize(("kind", "state"), [("off", "stopped"), ("fault", "fault")])
def test_stop_brakes_with_no_step_and_nothing_follows(moving, kind, state):
    stale = moving.replanner.answer(moving.executor.request(moving.now), moving.weights + 5)
    moving.event(kind)
    count, hold = len(moving.commands), moving.commands[-1][1]
    assert (brakes(hold), moving.executor.state) == (True, state)
    assert max(moving.jumps) < 1e-5
    moving.executor.on_plan(stale, moving.now)
    moving.torque = np.full(7, 5.0)
    assert len(moving.run(0.5).commands) == count
    with pytest.raises(RrcError, match="resume"):
        moving.ask("start")


@pytest.mark.parametrize(("event", "state"), [("off", "stopped"), (None, "fault")])
def test_drivers_stop_halts_at_its_heartbeat_and_is_classed_by_its_event(moving, event, state):
    moving.trouble, count = "the driver reports a stop", len(moving.commands)
    assert moving.run(2 * TICK).executor.state == "moving"
    moving.trouble = ""
    if event:
        moving.event(event)
    assert moving.run(0.2).executor.state == state
    assert [brakes(command) for _, command in moving.commands[count:]] == [True]


def reported(bench, kind):
    """The driver says why the brakes closed."""
    report = "the driver reports a stop"
    bench.event(kind, reason=report).event(kind, phase="release", reason=report)
    return bench.executor.state, bench.executor.cause, bench.executor.reason


@pytest.mark.parametrize(("kind", "state"), [("off", "stopped"), ("fault", "fault")])
def test_brakes_that_are_felt_first_are_classed_by_the_drivers_report(moving, kind, state):
    count = len(moving.event("fault").commands)
    assert reported(moving, kind) == (state, "driver", "the driver reports a stop")
    assert len(moving.run(0.5).commands) == count


@pytest.mark.parametrize("when", ["before", "before guiding", "after"])
def test_a_persons_stop_explains_no_other_fault(moving, when):
    if when == "after":
        moving.event("fault")
    moving.event("fault", id="another")
    if when == "before guiding":
        assert moving.run(1.0).ask("guide").executor.state == "guiding"
    if when != "after":
        moving.event("fault")
    assert reported(moving, "off") == ("fault", "fault", "so")


def test_commands_that_the_guard_keeps_refusing_become_a_hold(moving):
    path = moving.executor.stream.path
    hand = moving.task.arm.poses(path.position(2.4)).tool_position[0]
    moving.executor.stream.guard = Guard(moving.task.arm, with_ball(moving.task, hand).layout)
    assert "guard refused a command" in moving.run(2.5).executor.reason
    assert not moving.executor.stream.guard.collision(moving.set_point)


def test_contact_slows_the_clock_and_caps_the_spring_and_a_hold_releases_it(task):
    bench = Bench(task, max_spring_torque=8).ask("start").run(1.0)
    bench.held, bench.torque = bench.set_point, np.ones(7)
    stiffness = task.arm.profile.per_joint(task.arm.profile.compliance.stiffness)
    clock = []
    for _ in range(150):
        clock.append(bench.run(TICK).executor.progress(bench.now).at)
        bench.torque = stiffness * (bench.held - bench.set_point)
    at = clock[24]
    assert clock[-1] - at == pytest.approx(0.4 * 2.5, abs=1e-3)
    planned = bench.executor.plan.trajectory.position(at + 1)
    assert np.linalg.norm(stiffness * (planned - bench.held)) > 20
    assert np.linalg.norm(stiffness * (bench.set_point - bench.held)) == pytest.approx(8, rel=0.1)
    assert bench.event("off").run(1.0).set_point == pytest.approx(bench.held, abs=1e-3)
    with pytest.raises(RrcError, match="let go"):
        bench.ask("resume")


def test_admittance_settles_at_torque_over_stiffness_within_its_bound(stiff):
    bench = Bench(stiff)
    bench.torque = np.array([8.0, 0, 0, 0, 0, 0, 50])
    assert bench.run(4.0).set_point - stiff.start == pytest.approx(
        [0.1, 0, 0, 0, 0, 0, 0.2], abs=2e-3
    )
    bench.torque = np.zeros(7)
    assert bench.run(3.0).set_point == pytest.approx(stiff.start, abs=2e-3)


def test_admittance_comes_to_rest_in_a_firm_hand_that_it_feels_late(stiff):
    bench, hand, firmness = Bench(stiff), stiff.start[0] + 0.02, 500.0
    torques = [0.0, 0.0]
    for _ in range(200):
        torques.append(firmness * (hand - bench.run(TICK).set_point[0]))
        bench.torque = np.eye(7)[0] * torques[-3]
    in_series = 0.02 / (1 / firmness + 1 / 80)
    assert torques[-25:] == pytest.approx([in_series] * 25, abs=0.2)


def test_replans_do_not_renew_the_admittances_bound(stiff):
    bench = Bench(stiff).ask("start").run(0.5)
    bench.torque, first = np.array([0, 0, 0, 0, 0, 0, 50.0]), bench.executor.plan.trajectory
    for _ in range(16):
        bench.run(0.2).replan()
    offset = bench.set_point - first.position(bench.executor.progress(bench.now).at)
    assert offset[6] == pytest.approx(0.2, abs=0.02)


@settings(max_examples=5)
@given(st.lists(st.floats(-40, 40), min_size=7, max_size=7))
def test_no_hand_guides_the_arm_beyond_a_limit_or_into_the_scene(stiff, torque):
    bench = Bench(stiff).ask("guide")
    bench.torque = np.array(torque)
    bench.run(3.0).assert_within_limits()
    assert bench.executor.state == "guiding"
    guard = bench.executor.stream.guard
    assert not any(guard.collision(command.positions[-1]) for _, command in bench.commands)


def test_a_stiff_arm_that_is_pushed_at_the_table_slides_along_it(stiff):
    bench = Bench(stiff).ask("guide")
    for _ in range(40):
        bench.torque = [-4, 0, -40] @ stiff.arm.poses(bench.set_point).tool_jacobian[0]
        assert not bench.run(0.1).executor.stream.refusal
    clearance = bench.executor.stream.guard.clearance
    assert 0.005 < clearance.gaps(bench.set_point[None], clearance.solids).min() < 0.02
    assert np.abs(bench.state[1]).max() > 0.01


def test_hold_of_an_arm_pushed_past_a_limit_stays_inside_and_it_can_go_on(moving):
    moving.held, moving.torque = moving.set_point.copy(), np.ones(7)
    moving.held[6] = moving.task.arm.upper[6] + 0.05
    moving.run(0.1).event("off").run(4.0)
    assert 0 <= moving.task.arm.upper[6] - moving.set_point[6] < 0.06
    moving.held, moving.torque = None, np.zeros(7)
    assert moving.run(0.1).ask("resume").run(15.0).executor.runs == 1
    moving.assert_within_limits()


def test_spring_that_swings_past_a_limit_is_not_taken_to_have_been_moved(moving):
    held, executor = moving.event("off").run(1.0).set_point, moving.executor
    swung, none = held.copy(), np.zeros(7)
    swung[6] = moving.task.arm.upper[6] + 0.1
    for speed in (1.0, 0.0):  # On its way out, and at the turn.
        moving.now += TICK
        executor.on_heartbeat(Heartbeat(moving.now, moving.now, swung, none + speed, none, False))
        with pytest.raises(RrcError, match="still swinging"):
            executor.resume(moving.now)
    assert executor.stream.rest.position == pytest.approx(held)
    assert moving.run(0.1).ask("resume").run(10.0).executor.runs == 1
    moving.assert_within_limits()


@pytest.mark.parametrize("deed", ["stop", "touch", "start"])
def test_arm_jogged_while_disabled_is_never_sent_back(stiff, deed):
    bench = Bench(stiff, enabled=False)
    jogged = stiff.start + 0.2
    bench.controller.hold(jogged)
    bench.run(TICK).ask("enable")
    if deed == "touch":
        bench.torque = np.full(7, 0.1)
    else:
        bench.ask("start") if deed == "start" else bench.ask("hold", "stopped", "so")
    assert bench.run(0.2).set_point == pytest.approx(jogged, abs=0.02)
    assert max(bench.jumps, default=0) < 1e-5


def test_controller_that_drops_commands_is_noticed_and_left_no_jump(moving):
    moving.deaf = True
    moving.run(1.5)
    assert moving.executor.state == "fault"
    assert "panda_arm_controller" in moving.executor.reason
    assert moving.commands[-1][1].positions[0] == pytest.approx(moving.set_point, abs=1e-3)


@pytest.mark.parametrize(("which", "left"), [("task", 0.055), ("stiff", 0.055), ("stiff", 0.02)])
def test_arm_that_is_left_short_of_its_goal_has_not_arrived(request, which, left):
    bench = Bench(task := request.getfixturevalue(which)).ask("start").run(0.1)
    while np.abs(bench.commands[-1][1].positions[-1] - task.goal).max() > left:
        bench.run(TICK)
    bench.deaf = True
    executor = bench.run(2.0).executor
    assert (executor.state, executor.runs) == ("fault", 0)
    assert "rad short" in executor.reason
    bench.deaf = False
    assert bench.ask("resume").run(4.0).executor.runs == 1
    assert bench.set_point == pytest.approx(task.goal, abs=1e-3)


@pytest.mark.parametrize(("way", "state"), [(0.015, "idle"), (0.04, "fault")])
def test_spring_that_never_stirs_arrives_only_within_its_stiction(task, way, state):
    bench = Bench(task)
    bench.held = task.start
    assert bench.ask("go_to", task.start + way * np.eye(7)[0]).run(3.0).executor.state == state


def test_spring_that_creeps_after_its_controller_went_deaf_has_not_arrived(moving, task):
    while np.abs(moving.set_point - task.goal).max() > 0.05:
        moving.run(TICK)
    moving.held = moving.set_point
    for _ in range(100):
        moving.held = moving.held - 0.02 * TICK * np.eye(7)[0]
        moving.run(TICK)
    assert (moving.executor.state, moving.executor.runs) == ("fault", 0)


def test_spring_that_sags_under_an_unknown_weight_arrives(moving):
    while moving.executor.state == "moving":
        moving.held = moving.set_point + 0.04 * np.eye(7)[1]
        moving.run(TICK)
    assert (moving.executor.state, moving.executor.runs) == ("idle", 1)


def test_failed_or_unsafe_plan_holds_and_says_why(task):
    dive = Trajectory(np.array([0, 4.0]), np.array([task.start, task.start + 5]))
    for plan, words in (
        (Plan(9, 0, None, "it diverged"), "it diverged"),
        (Plan(9, 0, dive), "limit"),
    ):
        bench = Bench(task).ask("start").run(0.2)
        bench.executor.on_plan(
            replace(plan, request=bench.executor.request(bench.now).id), bench.now
        )
        assert bench.executor.state == "fault"
        assert words in bench.executor.reason


def test_obstacle_put_in_the_way_is_avoided(moving):
    task, plan = moving.task, moving.executor.plan.trajectory
    hand = task.arm.poses(plan.position(2.6)).tool_position[0]
    crowded = with_ball(task, hand)
    moving.replanner.set_task(crowded)
    moving.executor.set_scene(crowded.layout, crowded.motion_goal, moving.now)
    assert moving.executor.state == "planning"
    guard = moving.executor.stream.guard
    assert guard.collision(plan.position(2.6))
    assert not any(guard.collision(moving.run(0.1).set_point) for _ in range(80))
    assert moving.executor.runs == 1


@pytest.mark.parametrize("jump", [-100.0, 100.0])
def test_clock_that_jumps_is_a_fault_from_which_it_can_resume(moving, jump):
    here, moving.now = moving.set_point, moving.now + jump
    moving.controller.hold(here)
    assert moving.run(1.0).executor.state == "fault"
    assert np.abs(moving.set_point - here).max() < 0.2
    assert moving.ask("resume").run(7.0).executor.runs == 1


def test_repeat_returns_without_teaching(task):
    bench, states = Bench(task, repeat=True).ask("start"), []
    while states.count("moving") < 2 and bench.now < EPOCH + 15:
        state = bench.run(TICK).executor.progress(bench.now).state
        states += [state] * (states[-1:] != [state])
    assert states == ["moving", "idle", "returning", "idle", "moving"]
    assert bench.set_point == pytest.approx(task.start, abs=2e-3)


def test_pause_between_two_runs_does_not_shorten_the_next(task):
    bench = Bench(task)
    bench.controller.hold(task.start + 0.1)
    bench.run(0.3).ask("start").run(2.6)
    assert bench.executor.state == "idle"
    bench.ask("hold", "paused", "so").ask("resume").run(0.1)
    assert bench.executor.plan.trajectory.start_time == 0


def test_continuous_joint_that_wraps_is_neither_astray_nor_sent_the_long_way(task):
    urdf = task.arm.urdf.replace(
        '"panda_joint7" type="revolute"', '"panda_joint7" type="continuous"'
    )
    ends = {"start": (*task.start[:6], 2.9), "goal": (*task.goal[:6], -2.9)}
    bench = Bench(Task(Arm(task.arm.profile, urdf), task.scene.model_copy(update=ends)))
    hear = bench.executor.on_heartbeat
    bench.executor.on_heartbeat = lambda beat: hear(
        replace(
            beat,
            position=np.append(beat.position[:6], (beat.position[6] + np.pi) % (2 * np.pi) - np.pi),
        )
    )
    assert bench.ask("start").run(7.0).executor.runs == 1
    assert bench.set_point[6] == pytest.approx(-2.9, abs=2e-3), "in the driver's count of turns"
    assert max(np.ptp(command.positions[:, 6]) for _, command in bench.commands) < 0.1


@pytest.mark.parametrize(("stall", "sent"), [(0.05, True), (0.45, False)])
def test_a_piece_that_a_stall_has_outdated_is_not_sent(tabletop, stall, sent):
    bench = Bench(tabletop).ask("start").run(2)
    bench.deliver = lambda: None
    bench.run(2 * TICK)
    assert bool(bench.executor.take_command(bench.now + stall)) == sent


@pytest.mark.parametrize(("slowdown", "rate"), [(0.4, 0.6), (1, 0.25), (-1, 1), (np.nan, 1)])
def test_a_wish_to_go_slowly_only_ever_slows_the_arm(tabletop, slowdown, rate):
    bench = Bench(tabletop).ask("start").run(0.1)
    bench.executor.plan = replace(bench.executor.plan, slowdown=slowdown)
    bench.run(1.0)
    assert bench.executor.stream.set_point(bench.now).rate == pytest.approx(rate, abs=0.01)
