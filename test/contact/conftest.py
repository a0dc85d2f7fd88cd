"""Recordings of an imagined arm, made by plain inverse dynamics."""

import numpy as np
import pinocchio as pin
import pytest

from rrc_ros.arm.model import Arm
from rrc_ros.arm.profile import RobotProfile
from rrc_ros.bags.logs import Log
from rrc_ros.contact.detector import detect


@pytest.fixture(scope="session")
def record():
    def record(arm, seconds=2.0, rate=200, path=None, force=None, truth=None, seed=0):
        """`path(t)` is the offset from home [rad], and `force(t)` acts on the hand [N]."""
        time = np.arange(0, seconds, 1 / rate)
        t, home, h = time[:, None], np.array(arm.profile.home), 1e-3
        before, q, after = (home + (path(t + d) if path else 0 * t) for d in (-h, 0, h))
        v, a = (after - before) / (2 * h), (after - 2 * q + before) / h**2
        model = truth or arm.model
        data, random = model.createData(), np.random.default_rng(seed)
        torque = np.array([pin.rnea(model, data, *row) for row in zip(q, v, a, strict=True)])
        if force:
            torque -= np.einsum("ti,tij->tj", force(t), arm.poses(q).tool_jacobian)
        torque += random.normal(0, 0.02, q.shape)
        return Log(time, q, v + random.normal(0, 3e-4, q.shape), arm.profile.effort.sign * torque)

    return record


@pytest.fixture(scope="session")
def press():
    def press(force, start, end, ramp=0.15):
        return lambda t: np.clip(np.minimum(t - start, end - t) / ramp, 0, 1) * np.array(force)

    return press


@pytest.fixture(scope="session")
def released():
    return lambda arm, samples: [e for e in detect(arm, samples) if e.phase == "release"]


@pytest.fixture(scope="session")
def changed():
    def changed(arm, **keys):
        return Arm(RobotProfile.model_validate(arm.profile.model_dump() | keys), arm.urdf)

    return changed
