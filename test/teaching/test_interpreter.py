from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from rrc_ros.arm.model import Arm
from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.contact.events import Event
from rrc_ros.execution.progress import Progress
from rrc_ros.reward.task import Task
from rrc_ros.teaching.effort import InteractionEffort
from rrc_ros.teaching.history import on_schedule
from rrc_ros.teaching.interpreter import Interpreter

JOINT = np.eye(7)
PLAN = Trajectory(np.array([0.0, 10]), np.array([0 * JOINT[0], JOINT[0]]))
REPLAN = Trajectory(np.array([3.0, 10]), np.array([0.3 * JOINT[0] + JOINT[1], JOINT[0]]))
EPOCH = 100.0


def touch(start, end, way=JOINT[1], kind="correction", stray=0.0, clock=lambda t: t):
    """The events of a touch that bends the arm 0.2 rad at its middle, with a torque of 6 N m."""

    def q(t):
        bend = 0.2 * (1 - abs(2 * (t - start) / (end - start) - 1))
        return PLAN.position(clock(t)) + stray + bend * way

    times, torque = np.linspace(start, end, 11)[1:], 6 * way
    events = [
        Event(
            *(f"t{start}", "correction", "ongoing", EPOCH + start, EPOCH + times[0], EPOCH + t),
            *("a push", torque, torque, torque, EPOCH + times[0], q(start), q(times[0]), q(t)),
        )
        for t in times
    ]
    last = events.pop()
    if kind != "correction":
        last = replace(last, kind=kind, detected=last.end)
        events.append(replace(last, phase="onset"))
    return [replace(events[0], phase="onset"), *events[1:], replace(last, phase="release")]


def stop(time, kind="off"):
    stamp, zero, q = EPOCH + time, np.zeros(7), PLAN.position(time)
    onset = Event(f"s{time}", kind, "onset", *[stamp] * 3, "why", *[zero] * 3, stamp, q, q, q)
    return [onset, replace(onset, phase="release")]


def reports(state=lambda t: "moving", plan=lambda t: 1, clock=lambda t: t, **fields):
    times = np.arange(0, 10.01, 0.05)
    return [Progress(EPOCH + t, clock(t), state(t), plan(t), **fields) for t in times]


def read(task, events, progress):
    interpreter = Interpreter(task.arm)
    interpreter.add_plan(1, PLAN), interpreter.add_plan(2, REPLAN)
    both = sorted([*events, *progress], key=lambda x: x.end if isinstance(x, Event) else x.stamp)
    add = {Event: interpreter.add_event, Progress: interpreter.add_progress}
    return [r for item in both for r in add[type(item)](item)] + interpreter.finish()


def taught(readings):
    return [reading.feedback for reading in readings if reading.status == "final"]


def halted(state, since):
    return reports(state=lambda t: "moving" if t < since else state, clock=lambda t: min(t, since))


@pytest.fixture(scope="module")
def stiff(tabletop):
    arm = tabletop.arm
    compliance = arm.profile.compliance.model_copy(update={"yields": False, "stiffness": 40.0})
    return Task(
        Arm(arm.profile.model_copy(update={"compliance": compliance}), arm.urdf), tabletop.scene
    )


def test_a_long_push_is_one_choice_against_the_plan_at_its_onset(tabletop):
    readings = read(tabletop, touch(2, 6), reports(plan=lambda t: 1 if t < 3 else 2))
    assert [r.status for r in readings] == ["provisional"] * 9 + ["final"]
    (feedback,) = taught(readings)
    assert feedback.plan is PLAN
    assert (feedback.kind, feedback.time, feedback.at) == (
        "correction",
        EPOCH + 2,
        pytest.approx(4),
    )
    assert_allclose(feedback.vector, 0.2 * JOINT[1], atol=1e-9)


def test_a_slowed_clock_and_an_arm_off_its_plan_are_not_deflection(tabletop):
    def clock(t):
        return min(t, 2 + (t - 2) / 4)

    events = touch(2, 6, clock=clock, stray=0.1 + 2 * np.pi * JOINT[4])
    (feedback,) = taught(read(tabletop, events, reports(clock=clock)))
    assert feedback.at == pytest.approx(2.5)
    assert_allclose(feedback.vector, 0.2 * JOINT[1], atol=1e-9)


def test_a_stiff_arm_is_read_from_its_motion_if_it_gave_way_and_else_from_torque(stiff):
    (feedback,) = taught(read(stiff, touch(2, 4), reports()))
    assert_allclose(feedback.vector, 0.2 * JOINT[1], atol=1e-9)
    strong = [replace(event, mean_torque=4 * event.mean_torque) for event in touch(2, 4)]
    (feedback,) = taught(read(stiff, strong, reports()))
    assert feedback.at == pytest.approx(3)
    assert_allclose(feedback.vector, 24 / 40 * JOINT[1])


def test_a_push_keeps_its_course_ten_times_a_second(tabletop):
    (feedback,) = taught(read(tabletop, touch(2, 4), reports()))
    at, moved, torque = np.split(np.array(feedback.course), [1, 8], axis=1)
    assert_allclose(at[:, 0], np.linspace(2.1, 4, 20))
    assert moved[:, 1].max() == pytest.approx(0.2, abs=0.02)
    assert_allclose(torque.mean(axis=0), feedback.torque)


@pytest.mark.parametrize(
    ("events", "progress", "why"),
    [
        (touch(0.05, 0.35), reports(), "too near the start or the goal"),
        (touch(9.65, 9.95), reports(), "too near the start or the goal"),
        (touch(2, 3), reports(state=lambda t: "idle"), "not following a plan"),
        (touch(2, 3), reports(state=lambda t: "returning"), "not following a plan"),
        (touch(2, 3, 0.02 * JOINT[1]), reports(), "too slight"),
        (touch(2, 3), [], "not following a plan"),
        (touch(2, 3), reports(plan=lambda t: 7), "not following a plan"),
        (touch(2, 4), halted("paused", 3), "pause"),
        (touch(2, 4), halted("fault", 3), "fault"),
        (touch(2, 5), reports()[:50] + reports()[90:], "fault"),
        (touch(2, 4, kind="fault"), reports(), "fault"),
        (stop(4, "fault"), reports(), "fault"),
        (stop(4), halted("paused", 3), "pause"),
        (stop(4), halted("stopped", 3), "not following a plan"),
        (stop(9.9), reports(), "too near the goal"),
    ],
)
@pytest.mark.parametrize("task", ["tabletop", "stiff"])
def test_what_teaches_nothing_says_why(request, task, events, progress, why):
    readings = read(request.getfixturevalue(task), events, progress)
    assert not taught(readings)
    assert readings[-1].status == "ignored"
    assert why in readings[-1].note


def test_a_provisional_reading_is_withdrawn_when_the_detector_dies(tabletop):
    readings = read(tabletop, touch(2, 4)[:4], halted("fault", 3.2))
    assert [r.status for r in readings[-2:]] == ["provisional", "ignored"]


def test_a_stop_teaches_even_if_the_arm_halted_just_before_its_stamp(tabletop):
    (feedback,) = taught(read(tabletop, stop(4.02), halted("stopped", 4)))
    assert (feedback.kind, feedback.text, feedback.plan) == ("off", "", PLAN)
    assert feedback.at == pytest.approx(4, abs=0.15)


def test_a_grab_is_only_a_stop_but_a_push_that_ends_in_one_is_both(tabletop):
    grab = taught(read(tabletop, touch(2, 3, -JOINT[0], "off"), halted("stopped", 3.01)))
    assert [(f.kind, f.at) for f in grab] == [("off", pytest.approx(2))]
    both = taught(read(tabletop, touch(2, 3, JOINT[1], "off"), halted("stopped", 3.01)))
    assert [(f.kind, round(f.at, 6)) for f in both] == [("correction", 2.5), ("off", 3)]
    assert both[0].id != both[1].id


def test_not_stopping_is_a_choice_only_while_watched_and_untouched(tabletop):
    assert not read(tabletop, [], reports())
    assert not read(tabletop, [], reports(watched=True, touched=True))
    choices = taught(read(tabletop, [], reports(watched=True)[:100]))
    assert [(f.kind, f.text, round(f.at)) for f in choices] == [
        ("off", "continue", t) for t in (0, 2)
    ]


@given(st.randoms(use_true_random=False))
def test_the_order_of_arrival_changes_nothing(tabletop, random):
    events = [*touch(1, 2.5), *touch(4, 5), *stop(7)]
    progress = reports(
        state=lambda t: "moving" if t < 7.01 else "stopped", plan=lambda t: 1 if t < 3 else 2
    )[::4]
    interpreter = Interpreter(tabletop.arm)
    streams = [
        [(interpreter.add_event, event) for event in events],
        [(interpreter.add_progress, report) for report in progress],
    ]
    readings = interpreter.add_plan(1, PLAN)
    streams[1].insert(random.randrange(40), (lambda plan: interpreter.add_plan(2, plan), REPLAN))
    while streams := [stream for stream in streams if stream]:
        add, item = random.choice(streams).pop(0)
        readings += add(item)
    expected = taught(read(tabletop, events, progress))
    assert len(expected) == 3
    assert list(map(vars, taught(readings))) == list(map(vars, expected))


def test_pushes_teach_again_after_the_clock_jumps_back(tabletop):
    interpreter = Interpreter(tabletop.arm)
    interpreter.add_plan(1, PLAN)
    for report in reports():
        interpreter.add_progress(replace(report, stamp=report.stamp + 500))
    readings = [r for report in reports() for r in interpreter.add_progress(report)]
    readings += [r for event in touch(2, 3) for r in interpreter.add_event(event)]
    assert [f.at for f in taught(readings)] == [pytest.approx(2.5)]


def test_a_recording_without_progress_keeps_to_its_plans(tabletop):
    events = [*touch(2, 2.8), *touch(4, 5), *touch(11, 12)]
    schedule = on_schedule([(EPOCH, PLAN), (EPOCH + 3, REPLAN)], EPOCH)
    readings = read(tabletop, events, [replace(each, plan=each.plan + 1) for each in schedule])
    assert [r.status for r in readings if r.status != "provisional"] == [
        "final",
        "final",
        "ignored",
    ]
    assert [f.plan for f in taught(readings)] == [PLAN, REPLAN]


def test_effort_counts_people_and_not_faults():
    effort = InteractionEffort()
    for event in [*touch(1, 3), *touch(4, 4.5, -JOINT[0]), *stop(6), *touch(7, 8, kind="fault")]:
        effort.add(event)
    assert effort == InteractionEffort(2, 1, pytest.approx(2.5), pytest.approx(6 * 2.5))
