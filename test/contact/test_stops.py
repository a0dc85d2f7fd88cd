"""Stops by every route. Only a person's is released as an off, and only an off teaches."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rrc_ros.contact.detector import Detector

RUNNING, REFLEX, USER_STOP, RECOVERING = 2, 4, 5, 6


@pytest.fixture(scope="module")
def moving(panda, record):
    return record(panda, path=lambda t: 0.3 * t * np.eye(7)[0])


@pytest.fixture(scope="module")
def pushed(panda, record, press):
    return record(panda, force=press([0, 9, -12], 0.5, 9))  # Straight down would be a load.


def feed(detector, log, start, end):
    return [e for s in log[(start <= log.time) & (log.time < end)] for e in detector.update(s)]


def outcomes(events):
    return [event.kind for event in events if event.phase == "release"]


def from_one_second(log, **fields):
    late = log.time[:, None] >= 1
    return replace(log, **{k: np.where(late, v, getattr(log, k)) for k, v in fields.items()})


@pytest.mark.parametrize(
    ("spoil", "reason", "by"),
    [
        (lambda log: log[(log.time < 1) | (log.time > 1.5)], "silent", 1.2),
        (lambda log: from_one_second(log, effort=log.effort[199]), "froze", 1.2),
        (lambda log: from_one_second(log, effort=np.nan), "NaN", 1.2),
        (lambda log: from_one_second(log, position=np.inf), "NaN", 1.2),
        (lambda log: from_one_second(log, effort=log.effort * 1e200), "nonsense", 1.2),
        (lambda log: replace(log, time=log.time - 5 * (log.time >= 1)), "clock", 1.0),
        (lambda log: replace(log, time=log.time + 5e8 * (log.time >= 1)), "silent", 1.2),
        (lambda log: from_one_second(log, effort=log.effort / 100), "power", 1.04),
        (lambda log: from_one_second(log, position=log.position[200], velocity=0), "brakes", 1.04),
    ],
)
def test_a_fault_is_raised_once_and_its_jolt_teaches_nothing(
    panda, moving, released, spoil, reason, by
):
    (event,) = released(panda, spoil(moving))
    assert (event.kind, reason in event.reason) == ("fault", True)
    assert 0.95 < event.start <= event.detected <= by + 1e-9


@pytest.fixture(scope="module")
def halting(panda, record):
    def path(t):
        late = np.clip(t - 1, 0, 0.1)
        return (0.3 * (np.minimum(t, 1) + late) - 1.5 * late**2) * np.eye(7)[0]

    return record(panda, path=path)


def test_a_hold_within_the_acceleration_limit_is_not_brakes(panda, halting, released):
    assert released(panda, halting) == []


@pytest.mark.parametrize("stream", ["bunched", "repeated"])
def test_nor_is_it_when_the_samples_stall_meanwhile(panda, halting, released, stream):
    stalled = (halting.time >= 1) & (halting.time < 1.12)
    if stream == "bunched":  # They are stamped as they arrive.
        log = replace(
            halting, time=np.where(stalled, 1.119 + (halting.time - 1) / 200, halting.time)
        )
    else:  # The efforts come on a topic of their own.
        last = np.where(stalled, 199, np.arange(len(stalled)))
        log = replace(halting, position=halting.position[last], velocity=halting.velocity[last])
    assert "fault" not in outcomes(released(panda, log))


def test_a_twitch_of_the_resting_wrist_is_not_brakes(panda, record, released):
    log = record(panda)
    log.velocity[200:203, 6] = 0.1
    assert released(panda, log) == []


def test_glitches_are_skipped(panda, moving, released):
    samples = list(moving)
    samples[100] = samples[100]._replace(effort=np.full(7, np.nan))
    samples[150], samples[151] = samples[151], samples[150]
    samples[200] = samples[200]._replace(time=np.nan)
    repeated = [s for sample in samples for s in (sample, sample._replace(time=sample.time + 2e-3))]
    assert released(panda, repeated) == []


def test_silence_is_noticed_on_another_clock_and_ends_when_samples_return(panda, moving):
    detector = Detector(panda)
    assert "no joint states" in detector.trouble
    assert detector.tick(0.0) + detector.tick(50.0) + feed(detector, moving, 0, 1) == []
    assert detector.tick(1e9) + detector.tick(1e9 + 0.15) == []
    assert detector.trouble is None
    (onset,) = detector.tick(1e9 + 0.25)
    assert (onset.kind, onset.detected) == ("fault", pytest.approx(1.195))
    assert outcomes(detector.tick(1e9 + 0.5)) == ["fault"]
    assert "silent" in detector.trouble
    assert feed(detector, moving, 1.6, 2) == []
    assert detector.trouble is None


def test_a_wrong_sign_holds_the_arm_for_good(panda, pushed):
    detector = Detector(panda)
    assert outcomes(feed(detector, replace(pushed, effort=-pushed.effort), 0, 2)) == ["fault"]
    assert "effort.sign" in detector.trouble
    assert not detector.torque.any()


@pytest.mark.parametrize(
    ("value", "touched", "expected"),
    [
        (USER_STOP, False, ["off"]),
        (RECOVERING, False, ["fault"]),
        (REFLEX, False, ["fault"]),
        (REFLEX, True, ["correction", "off"]),
        (RECOVERING, True, ["correction", "fault"]),
    ],
)
def test_the_drivers_status_is_classed(panda, moving, pushed, value, touched, expected):
    detector, (signal,), log = Detector(panda), panda.profile.stops, pushed if touched else moving
    events = feed(detector, log, 0, 1) + detector.status(signal, RUNNING)
    events += detector.status(signal, value) + detector.status(signal, value)
    # The stop goes on to cut the power and the driver, which is no news.
    events += feed(detector, from_one_second(log, effort=log.effort / 100), 1, 1.3)
    events += detector.tick(0) + detector.tick(1)
    assert outcomes(events) == expected
    assert f"robot_mode = {value}" in detector.trouble


@pytest.mark.parametrize(("at", "expected"), [(1.1, ["off"]), (1.5, ["fault", "fault"])])
def test_a_persons_status_explains_brakes_only_if_it_comes_soon(panda, moving, at, expected):
    detector, log = Detector(panda), from_one_second(moving, effort=moving.effort / 100)
    events = feed(detector, log, 0, at) + detector.status(panda.profile.stops[0], USER_STOP)
    assert outcomes(events) == expected


def test_a_jolt_before_silence_is_never_released_as_a_hit(panda, record, press):
    detector, log = Detector(panda), record(panda, force=press([0, 0, -90], 1, 9, ramp=0.01))
    events = feed(detector, log, 0, 1.05)
    assert events[-1].kind == "off"
    events += [event for now in np.arange(0, 1, 0.02) for event in detector.tick(now)]
    assert outcomes(events) == ["fault"]


def test_the_stop_service_commits_the_push_before_it(panda, pushed):
    detector = Detector(panda)
    events = (
        feed(detector, pushed, 0, 1.5) + detector.stop("asked") + feed(detector, pushed, 1.5, 2)
    )
    assert outcomes(events) == ["correction", "off"]
    assert len({event.id for event in events}) == 2


@given(st.lists(st.sampled_from(["run", "gap", "tick", "stop", RUNNING, REFLEX, USER_STOP, 6])))
def test_every_onset_is_released_exactly_once_whatever_happens(panda, pushed, happenings):
    detector, now = Detector(panda), 0.4
    events = feed(detector, pushed[::4], 0, now)
    for index, what in enumerate(happenings):
        if what in ("run", "gap"):
            events += feed(detector, pushed[::4], now, now + 0.12) if what == "run" else []
            now += 0.12
        elif what == "tick":
            events += detector.tick(0.15 * index)
        else:
            signal = panda.profile.stops[0]
            events += detector.stop("asked") if what == "stop" else detector.status(signal, what)
    stories = {}
    for event in events + detector.finish():
        stories.setdefault(event.id, []).append(event.phase)
        assert event.start <= event.detected <= event.end
    for phases in stories.values():
        assert (phases[0], phases.index("release")) == ("onset", len(phases) - 1)
