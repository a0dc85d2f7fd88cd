import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.integrate import quad

from rrc_ros.arm.trajectory import EASING, Trajectory
from rrc_ros.errors import InputError
from rrc_ros.geometry.places import HandPose
from rrc_ros.reward.features import FEATURE_TYPES
from rrc_ros.reward.model import FeatureEntry
from rrc_ros.reward.task import Task


@pytest.mark.parametrize("kind", FEATURE_TYPES)
@given(seed=st.integers(0, 10_000))
def test_gradient_matches_differences_and_curvature_is_convex(tabletop, kind, seed):
    near = {"object": "laptop"} if "object" in FEATURE_TYPES[kind].model_fields else {}
    near |= {
        "region": {"to": "person", "midway": 0.5, "height": 0.3, "radii": (0.2, 0.3)},
        "pointing": {"axis": (1, 2, 0)},
        "traced": {
            "knots": (np.eye(9)[:4] / 3).tolist(),
            "heights": (1, -2, 3, 1),
            "reach": 0.4,
            "turn": 1,
        },
    }.get(kind, {})
    feature = FeatureEntry(type=kind, **near).feature(kind)
    arm, scene = tabletop.arm, tabletop.scene
    q = (tabletop.start + tabletop.goal) / 2 + np.random.default_rng(seed).normal(0, 0.3, 7)
    ahead, behind = (feature.value(arm.poses(q + h * np.eye(7)), scene) for h in (1e-6, -1e-6))
    assert_allclose(feature.gradient(arm.poses(q), scene)[0], (ahead - behind) / 2e-6, atol=1e-6)
    assert np.linalg.eigvalsh(feature.curvature(arm.poses(q), scene)).min() > -1e-9


def test_costs_are_integrals_whatever_the_waypoints_and_the_duration(tabletop):
    ends, way = np.array([tabletop.start, tabletop.goal]), tabletop.goal - tabletop.start
    cubic = Trajectory(np.array([0, 10.0]), ends, 0 * ends)
    # For 3s^2 - 2s^3, the squared first and second derivatives integrate to 1.2 and 12.
    expected = [tabletop.scene.smoothness / 2 * (1.2 + 12 * EASING**2) * way @ way]
    for k in range(4):
        at = lambda s, k=k: tabletop.values(tabletop.arm.poses(cubic.position(10 * s)))[0, k]  # noqa: E731
        expected.append(quad(at, 0, 1)[0])
    assert_allclose(tabletop.costs(cubic), expected, rtol=1e-4)

    times = np.linspace(0, 10, 57)
    slow = Task(tabletop.arm, tabletop.scene.model_copy(update={"duration": 30}))
    finer = Trajectory(3 * times, cubic.position(times), cubic.velocity(times) / 3)
    assert_allclose(slow.costs(finer), expected, rtol=1e-4)


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"goal": HandPose(hand=(2, 0, 0.3))}, "cannot reach"),
        ({"goal": (0, 0, 0, -90, 0, 90, 0)}, "panda_joint4.*radians"),
        ({"start": (0, 0)}, "2 angles"),
        ({"features": {"x": FeatureEntry(type="colour")}}, "unknown type 'colour'"),
        ({"features": {"x": FeatureEntry(type="proximity", object="cat")}}, "No object 'cat'"),
        ({"features": {"x": FeatureEntry(type="tilt", radius=1)}}, "radius"),
        ({"features": {"x": FeatureEntry(type="absent.py:Mine")}}, "Cannot load absent.py"),
    ],
)
def test_a_bad_scene_is_refused_with_the_cause(tabletop, change, reason):
    with pytest.raises(InputError, match=reason):
        Task(tabletop.arm, tabletop.scene.model_copy(update=change))
