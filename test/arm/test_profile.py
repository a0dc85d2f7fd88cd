import pytest

from rrc_ros.arm.model import load_arm
from rrc_ros.arm.profile import RobotProfile, load_profile, save_profile
from rrc_ros.contact.detector import Detector
from rrc_ros.contact.intake import Intake
from rrc_ros.errors import InputError
from rrc_ros.settings import validate

STOP = {"topic": "stop", "type": "std_msgs/msg/Bool", "field": "data"}


@pytest.mark.parametrize("name", ["panda", "fr3", "gen3", "iiwa", "ur"])
def test_a_shipped_profile_works_and_survives_saving(name, tmp_path):
    arm = load_arm(name)
    assert Intake(arm).joint_state(0.0, ["finger"], [0], [0], [0]) is None
    assert Detector(arm).torque.shape == (arm.dof,)
    assert (arm.lower < arm.profile.home).all() and (arm.profile.home < arm.upper).all()
    save_profile(arm.profile, tmp_path / "copy.yaml")
    assert load_profile(tmp_path / "copy.yaml") == arm.profile
    with pytest.raises(InputError, match="exists"):
        save_profile(arm.profile, tmp_path / "copy.yaml")


@pytest.mark.parametrize(
    ("keys", "complaint"),
    [
        ({"home": [0, 0]}, "`home` has 2 values for 7"),
        ({"compliance": {"stiffness": [1, 2]}}, "`compliance.stiffness` has 2"),
        ({"calibration": {"masses": [[0, 0, 0, 0]]}}, "`calibration.masses` has 1"),
        ({"detection": {"threshold": 0}}, "greater than 0"),
        ({"joints": ["a"] * 7}, "twice"),
        ({"gravity": [0, 0, -1]}, "9.81"),
        ({"effort": {"kind": "wrench"}}, "`topic` and its `frame`"),
        ({"effort": {"sign": 2}}, "1 or -1"),
        ({"stops": [STOP]}, "each stop value once"),
        ({"stops": [STOP | {"person": [True], "fault": [True]}]}, "each stop value once"),
    ],
)
def test_mistakes_are_named(panda, keys, complaint):
    with pytest.raises(InputError, match=complaint):
        validate(RobotProfile, panda.profile.model_dump() | keys, "arm.yaml")
