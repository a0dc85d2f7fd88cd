from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from rrc_ros.arm.model import Arm
from rrc_ros.contact import calibration
from rrc_ros.contact.calibration import calibrate, residual_rms
from rrc_ros.contact.dynamics import Dynamics, with_payload
from rrc_ros.errors import InputError

COULOMB = np.linspace(0.8, 0.2, 7)


def tour(t):
    return 0.7 * np.sin(np.linspace(0.5, 1.3, 7) * t + np.arange(7))


@pytest.fixture(scope="module")
def runs(panda, record):
    """Of a Panda with a 1.5 kg tool, friction and offsets."""
    truth = Dynamics(with_payload(panda, 1.5)).model
    log = record(panda, 30, 30, tour, truth=truth)
    log = replace(log, effort=log.effort + COULOMB * np.sign(log.velocity) + 0.3)
    return log[:300], log[300:600], log[600:]


def test_it_recovers_what_was_put_in_and_holds_on_another_run(panda, runs, released):
    result = calibrate(panda, runs[:2])
    fitted = Arm(result.profile, panda.urdf)
    assert result.payload == pytest.approx(1.5, abs=0.05)
    assert_allclose(result.profile.calibration.coulomb, COULOMB, atol=0.12)
    assert_allclose(result.profile.calibration.offset, 0.3, atol=0.15)
    assert (result.reversed_sign, result.needs) == (False, ())
    assert residual_rms(fitted, runs[2]) < 0.06 * residual_rms(panda, runs[2])
    assert released(fitted, runs[2]) == []
    assert calibrate(fitted, runs[:2]).payload == pytest.approx(result.payload, abs=0.03)


def test_a_short_run_changes_only_the_payload_and_says_what_it_needs(panda, runs):
    result = calibrate(panda, [runs[0][:60]])
    assert not np.any(result.profile.calibration.coulomb)
    assert np.all(np.array(result.profile.detection.moving) >= panda.profile.detection.moving)
    assert "only the payload" in result.needs[0]
    assert "panda_joint1" in result.needs[1]


def test_a_still_arm_weighs_its_tool(panda, record):
    log = record(panda, 2, 50, truth=Dynamics(with_payload(panda, 2.5)).model)
    assert calibrate(panda, [log]).payload == pytest.approx(2.5, abs=0.03)


def test_a_touched_run_is_left_out(panda, record, press, runs):
    touched = record(panda, 12, 30, tour, press([0, 0, -30], 7, 7.8))
    result = calibrate(panda, [touched, runs[0]])
    assert result.touches == (pytest.approx(7.4, abs=0.4),)
    assert result.profile == calibrate(panda, runs[:1]).profile
    with pytest.raises(InputError, match=r"touched the arm at 7\."):
        calibrate(panda, [touched])


def test_a_jolt_is_reported_and_does_not_deafen_the_arm(panda, record):
    log = record(panda, 12, 100, tour, truth=Dynamics(with_payload(panda, 1.5)).model)
    jolt = 25 * np.sin(2 * np.pi * 10 * log.time) * (abs(log.time - 6.05) < 0.05)
    calm = calibrate(panda, [log])
    jolted = calibrate(panda, [replace(log, effort=log.effort + jolt[:, None] * np.eye(7)[1])])
    assert (calm.jolts, jolted.jolts) == ((), (pytest.approx(6, abs=0.1),))
    assert max(jolted.profile.detection.moving) < 1


def test_a_fit_that_is_no_better_is_refused(panda, record):
    log = record(panda, 5, 50)
    hum = 1.5 * np.sin(2 * np.pi * log.time)[:, None] * np.eye(7)[0]
    with pytest.raises(InputError, match="no better than the profile"):
        calibrate(panda, [replace(log, effort=log.effort + hum)])


def test_too_little_and_too_much_are_refused(panda, runs, monkeypatch):
    with pytest.raises(InputError, match="at least 1 s"):
        calibrate(panda, [runs[0][:20], []])
    monkeypatch.setattr(calibration, "MAX_SAMPLES", 500)
    with pytest.raises(InputError, match="500 samples"):
        calibrate(panda, runs)
