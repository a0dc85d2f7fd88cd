from dataclasses import replace

import numpy as np
import pinocchio as pin
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.signal import lfilter

from rrc_ros.contact.detector import Detector, detect
from rrc_ros.contact.dynamics import Dynamics, with_payload
from rrc_ros.contact.observer import Observer
from rrc_ros.errors import InputError

DOWN = np.array([0.0, 0.0, -15.0])
ASIDE = np.array([0.0, 20.0, 0.0])  # No weight pulls that way.


def sway(t):
    return 0.4 * np.sin(1.5 * t + np.arange(7))


def sweep(t):
    return 0.3 * t * np.eye(7)[0]


def test_the_observer_gives_the_applied_torque_in_fast_motion(panda, record):
    log = record(panda, 1.0, 1000, lambda t: sway(2 * t), lambda t: DOWN + 0 * t)
    readings = list(filter(None, map(Observer(panda).update, log)))[30:]
    late = np.array([panda.profile.home + sway(2 * (r.time - 0.025)) for r in readings])
    assert_allclose(
        [r.residual for r in readings], DOWN @ panda.poses(late).tool_jacobian, atol=0.2
    )


@pytest.mark.parametrize("rate", [10, 100, 1000])
@pytest.mark.parametrize("has_velocity", [True, False])
def test_a_push_in_motion_is_one_correction(panda, record, press, rate, has_velocity):
    log = record(panda, 2.8, rate, sway, press(DOWN, 1.0, 2.0))
    onset, *ongoing, release = detect(panda, log if has_velocity else replace(log, velocity=None))
    assert (onset.phase, release.phase) == ("onset", "release")
    assert {event.phase for event in ongoing} == {"ongoing"}
    assert {(e.id, e.kind) for e in (*ongoing, release)} == {(onset.id, "correction")}
    assert 1.0 < onset.detected < 1.13 + 3 / rate
    assert release.end == pytest.approx(2.0, abs=0.1 + 1 / rate)
    applied = DOWN @ panda.poses(release.peak_position).tool_jacobian[0]
    assert_allclose(release.peak_torque, applied, atol=1 + 5 / rate)


def test_a_push_that_is_let_go_is_released_after_the_profiles_pause(panda, record, press):
    detector, news = Detector(panda), {}
    for sample in record(panda, 2.4, 1000, sway, press(ASIDE, 1.0, 2.0, ramp=0.05)):
        news |= {e.phase: (e, sample.time, detector.touching) for e in detector.update(sample)}
    (fading, *_), (release, told, touching) = news["fading"], news["release"]
    assert told - release.end == pytest.approx(panda.profile.detection.release, abs=0.003)
    assert touching  # The arm waits for longer than the learner.
    assert (fading.end, fading.reason) == (release.end, release.reason)


@pytest.mark.parametrize("gap", np.arange(0, 0.13, 0.01))
def test_a_push_that_goes_on_after_a_gap_is_followed_to_its_end(
    panda, record, press, released, gap
):
    first, second = press(ASIDE, 0.5, 1.2, ramp=0.02), press(ASIDE, 1.2 + gap, 2.0, ramp=0.02)
    events = released(panda, record(panda, 2.4, 1000, sway, lambda t: first(t) + second(t)))
    assert {event.kind for event in events} == {"correction"}
    assert len(events) == 1 or gap > 0.04
    assert events[-1].end == pytest.approx(2.0, abs=0.1)


@settings(max_examples=12)
@given(st.floats(0, 2 * np.pi), st.floats(8, 30), st.floats(0.3, 2.0), st.integers(0, 99))
def test_any_push_at_rest_is_one_correction(panda, record, press, released, way, size, span, seed):
    force = size * np.array([0, np.cos(way), np.sin(way)])
    log = record(panda, span + 1, 100, force=press(force, 0.5, 0.5 + span), seed=seed)
    (event,) = released(panda, log)
    applied = force @ panda.poses(event.position).tool_jacobian[0]
    assert event.kind == "correction"
    assert event.mean_torque @ applied > 0.99 * np.linalg.norm(event.mean_torque) * np.hypot.reduce(
        applied
    )


def test_a_push_that_goes_on_has_its_true_length_and_hides_no_hit(panda, record, press, released):
    side = press([0, 15, 0], 1, 14)
    (push,) = released(panda, record(panda, 15, 50, force=side))
    assert (push.kind, push.end) == ("correction", pytest.approx(14, abs=0.1))
    for blow in ([0, 120, 0], [0, -120, 0], [0, 0, 120]):
        hit = press(blow, 12.5, 12.6, ramp=0.01)
        (stop,) = released(panda, record(panda, 15, 50, force=lambda t, h=hit: side(t) + h(t)))
        assert (stop.kind, stop.detected) == ("off", pytest.approx(12.55, abs=0.05))


def test_a_weight_that_never_ends_is_a_load_and_is_absorbed(panda, record, press):
    detector = Detector(panda)
    log = record(panda, 13, 50, force=press(DOWN, 1, 99))
    events = [e for sample in log for e in detector.update(sample) if e.phase == "release"]
    assert [(e.kind, e.reason) for e in events] == [("contact", "a load of 1.53 kg picked up")]
    assert not (detector.touching or detector.finish())
    assert_allclose(detector.load, DOWN @ panda.poses(log.position[0]).tool_jacobian[0], atol=0.3)


@pytest.mark.parametrize("seconds", [1, 8])
def test_a_weight_that_ends_was_a_push(panda, record, press, released, seconds):
    (event,) = released(panda, record(panda, seconds + 2, 50, force=press(DOWN, 1, 1 + seconds)))
    assert event.kind == "correction"
    assert (event.start, event.end) == pytest.approx((1, 1 + seconds), abs=0.1)
    assert_allclose(event.mean_torque, DOWN @ panda.poses(event.position).tool_jacobian[0], atol=1)


def test_letting_go_of_a_gentle_push_is_no_push_the_other_way(panda, record, press, released):
    events = released(panda, record(panda, 8, 50, force=press(DOWN / 10, 1, 7, ramp=3)))
    assert all(event.mean_torque[1] > 0 and event.end < 7 for event in events)

    def creep(t):
        return DOWN * 0.025 * t * (t < 5)

    assert released(panda, record(panda, 7, 50, force=creep)) == []


def test_ids_repeat_in_a_replay_and_differ_between_runs(panda, record, press, released):
    log = record(panda, force=press(DOWN, 0.5, 1.5))
    other = replace(log, position=log.position + 1e-4)
    first, again, second = (released(panda, run)[0] for run in (log, log, other))
    assert first.start == second.start
    assert first.id == again.id != second.id


def test_a_hard_hit_is_an_off_and_the_same_force_built_slowly_is_not(
    panda, record, press, released
):
    (hit,) = released(panda, record(panda, 1.5, force=press(5 * DOWN, 0.5, 0.56, ramp=0.01)))
    assert (hit.kind, hit.reason) == ("off", "a hard hit")
    assert hit.detected < 0.54
    (push,) = released(panda, record(panda, 2.5, force=press(5 * DOWN, 0.5, 2, ramp=0.6)))
    assert push.kind == "correction"


@pytest.mark.parametrize(("pace", "kind"), [(0.0, "off"), (0.5, "correction"), (-1, "correction")])
def test_only_a_touch_that_holds_the_arm_is_a_grab(panda, record, press, pace, kind):
    def path(t):  # From 1 s on, the arm keeps this share of its pace.
        return sweep(t - (1 - pace) * 0.03 * np.logaddexp(0, (t - 1.0) / 0.03))

    events = list(detect(panda, record(panda, 2.5, 200, path, press([5, -15, 0], 1.0, 2.2))))
    assert events[0].kind == "correction"
    assert [(e.id, e.kind) for e in events if e.phase == "release"] == [(events[0].id, kind)]


def test_a_hand_that_rests_on_the_arm_at_the_start_is_waited_out(panda, record, press, released):
    def force(t):
        return press(3 * DOWN, -1, 1.5, ramp=1)(t) + press(DOWN, 5, 5.5)(t)

    (event,) = released(panda, record(panda, 6, 50, force=force))
    assert 5 < event.start < 5.1


def test_a_drivers_low_pass_is_allowed_for(panda, record, changed):
    log = record(panda, 1.5, 200, lambda t: 0.03 * np.sin(12 * t) * np.eye(7)[1])
    smooth = log.effort.copy()
    for row in range(1, len(smooth)):
        smooth[row] += np.exp(-0.005 / 0.03) * (smooth[row - 1] - smooth[row])

    def worst(arm):
        readings = filter(None, map(Observer(arm).update, replace(log, effort=smooth)))
        return max(abs(r.residual).max() for r in readings if r.time > 0.3)

    assert worst(changed(panda, effort={"lag": 0.03})) < 0.2 * worst(panda)


def test_a_slow_low_pass_in_the_driver_does_not_delay_a_push(
    panda, record, changed, press, released
):
    log = record(panda, 2.5, 100, force=press(15 * DOWN, 1.5, 2.0))

    def detected(lag):
        smooth = lfilter(
            [1 - (kept := np.exp(-0.01 / lag))], [1, -kept], log.effort - log.effort[0], 0
        )
        arm = changed(panda, effort={"lag": lag})
        (event,) = released(arm, replace(log, effort=log.effort[0] + smooth))
        return event.detected, event.end

    assert detected(0.1) == pytest.approx(detected(0.016), abs=0.011)


def test_a_payload_replaces_the_tools_mass(panda):
    def mass(arm):
        return pin.computeTotalMass(Dynamics(arm).model)

    assert mass(panda) - mass(with_payload(panda, 0)) == pytest.approx(0.76)
    assert mass(with_payload(panda, 2.5)) - mass(with_payload(panda, 0)) == pytest.approx(2.5)
    for impossible in (-1, 730, np.nan):
        with pytest.raises(InputError, match="kilograms"):
            with_payload(panda, impossible)


@pytest.mark.parametrize(("seconds", "absorbed"), [(0.7, False), (1.5, True)])
def test_a_light_weight_beside_a_gripped_thing_must_last_to_be_a_load(
    panda, record, press, seconds, absorbed
):
    log, detector = record(panda, 3.0, force=press([0, 0, -3], 1, 1 + seconds)), Detector(panda)
    detector.handle("carrying")
    loads = []
    for sample in log:
        detector.update(sample)
        loads.append(detector.load.any())
    assert any(loads) == absorbed
