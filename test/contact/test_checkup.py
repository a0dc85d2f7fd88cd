"""Each way in which a driver can be set up wrongly is found, with its remedy."""

import numpy as np
import pytest

from rrc_ros.bags.logs import read_log
from rrc_ros.contact.checkup import examine
from rrc_ros.contact.dynamics import Dynamics, with_payload
from rrc_ros.contact.events import Sample

TIMES = np.arange(1500) / 1000


def at_rest(arm):
    q = np.array(arm.profile.home)
    noise = np.random.default_rng(0).normal(0, 0.03, (len(TIMES), arm.dof))
    efforts = Dynamics(arm).gravity(q) + noise
    return [Sample(t, q, 0 * q, effort) for t, effort in zip(TIMES, efforts, strict=True)]


def complaints(arm, samples, arrivals=TIMES):
    return [finding for finding in examine(arm, samples, arrivals) if finding.verdict != "ok"]


def test_a_sound_arm_passes_every_check(panda):
    verdicts = {each.check: each.verdict for each in examine(panda, at_rest(panda), TIMES)}
    checks = ["clock", "rate", "values", "pose", "sign", "residual", "quiet"]
    assert verdicts == dict.fromkeys(checks, "ok")


@pytest.mark.parametrize(
    ("spoil", "check", "verdict", "remedy"),
    [
        (lambda s: {"time": 0.0}, "clock", "failed", "stamp"),
        (lambda s: {"time": s.time / 2}, "clock", "failed", "use_sim_time"),
        (lambda s: {"time": s.time % 1}, "clock", "failed", "one node alone"),
        (lambda s: {"time": s.time + 3600}, "clock", "warning", "Synchronise"),
        (lambda s: {"effort": s.effort * np.nan}, "values", "failed", "driver fill"),
        (lambda s: {"effort": s.effort * 0}, "values", "failed", "frozen"),
        (lambda s: {"position": np.degrees(s.position)}, "pose", "failed", "radians"),
        (lambda s: {"effort": -s.effort}, "sign", "failed", "`effort.sign: -1`"),
        (lambda s: {"effort": s.effort / 10}, "residual", "failed", "currents"),
        (lambda s: {"effort": s.effort + 2 * (1 < s.time < 1.3)}, "quiet", "failed", "calibrate"),
    ],
)
def test_a_fault_is_named(panda, spoil, check, verdict, remedy):
    (finding,) = complaints(panda, [each._replace(**spoil(each)) for each in at_rest(panda)])
    assert (finding.check, finding.verdict) == (check, verdict)
    assert remedy in finding.remedy


def test_a_throttled_copy_of_the_topic_fails(panda):
    (finding,) = complaints(panda, at_rest(panda)[::33], TIMES[::33])
    assert (finding.check, finding.detail[:5]) == ("rate", "30 Hz")


def test_an_undeclared_payload_fails(panda):
    (finding,) = complaints(panda, at_rest(with_payload(panda, 2.0)))
    assert "tool.mass" in finding.remedy


def test_real_untouched_torques_pass(panda, shared):
    for path in sorted((shared / "data" / "panda_pushes").glob("*.csv")):
        samples = list(read_log(path, panda)[:60])
        findings = complaints(panda, samples, [sample.time for sample in samples])
        assert [finding.check for finding in findings] == ["rate"], path  # They are kept at 100 Hz.
