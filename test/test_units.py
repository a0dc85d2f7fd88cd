"""A slip of unit in YAML is refused, with the key and the likely unit."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rrc_ros import units
from rrc_ros.arm.profile import RobotProfile, StopSignal, load_profile
from rrc_ros.contact.stops import Status
from rrc_ros.errors import InputError
from rrc_ros.reward.scene import Scene, load_scene
from rrc_ros.settings import Settings


def saved(tmp_path, settings, key, value):
    content = place = settings.model_dump(mode="json")
    *parents, last = key.split(".")
    for parent in parents:
        place = place[parent]
    place[last] = value
    (path := tmp_path / "slip.yaml").write_text(json.dumps(content))
    return path


@pytest.mark.parametrize(
    ("key", "value", "unit"),
    [
        ("objects.person.position", [100, 50, 20], "centimetres"),
        ("objects.person.size", [36, 36, 130], "centimetres"),
        ("objects.person.size", [0.36, 0.36, 5.5], "centimetres"),
        ("objects.laptop.size", [220, 320, 3000], "like millimetres"),
        ("objects.laptop.yaw", 45, "degrees"),
        ("start.tilt", [-30, 0], "degrees"),
        ("goal.hand", [34, 45, 36], "centimetres"),
        ("duration", 10000, "milliseconds"),
        ("table.height", -20, "centimetres"),
        ("features.laptop.radius", 16, "centimetres"),
        ("features.cup.unit", 35, "degrees"),
        ("groundings.reaction", 400, "milliseconds"),
    ],
)
def test_in_a_scene(tmp_path, tabletop, key, value, unit):
    path = saved(tmp_path, tabletop.scene, key, value)
    with pytest.raises(InputError, match=f"{key}: .*{unit}"):
        load_scene(path)
    assert Scene.from_json(path.read_text()).name == "tabletop", "a stored one still opens"


@pytest.mark.parametrize(
    ("key", "value", "unit"),
    [
        ("limits.velocity", 30, "degrees a second"),
        ("limits.acceleration", 90, "degrees a second squared"),
        ("limits.speed_near_person", 250, "millimetres a second"),
        ("limits.person_distance", 50, "centimetres"),
        ("detection.silence", 200, "milliseconds"),
        ("detection.release", 20, "milliseconds"),
        ("effort.lag", 16, "milliseconds"),
        ("compliance.max_deflection", 20, "degrees"),
        ("tool.mass", 730, "grams"),
        ("tool.center", [0, 0, 30], "centimetres"),
        ("driver.rate", 1, "kilohertz"),
        ("home", [0, -17, 0, -115, 0, 97, 45], "degrees"),
    ],
)
def test_in_a_profile(tmp_path, panda, key, value, unit):
    with pytest.raises(InputError, match=f"{key}: .*{unit}"):
        load_profile(saved(tmp_path, panda.profile, key, value))


def fields(model):
    for name, field in model.model_fields.items():
        yield name, field
        if isinstance(field.annotation, type) and issubclass(field.annotation, Settings):
            yield from fields(field.annotation)


@pytest.mark.parametrize("model", [RobotProfile, Scene])
def test_every_field_with_a_unit_has_a_range(model):
    unchecked = {
        name
        for name, field in fields(model)
        if (field.description or "").rstrip(".").endswith("]")
        and not any(isinstance(each, units.Range) for each in field.metadata)
    }
    assert unchecked <= {"gravity", "locked", "fingers"}, (
        "checked by its length, and by the URDF's limits"
    )


@given(st.integers(0, 20), st.sampled_from([int, str, " {} ".format]), st.integers(0, 20))
def test_a_stop_value_may_be_in_quotes(listed, spell, sent):
    signal = StopSignal(topic="t", type="a/msg/B", field="f", person=(spell(listed),))
    for value in (sent, float(sent), bytes([sent])):
        assert bool(Status().update(signal, value, False, 0.0)) == (sent == listed)


def test_so_may_a_truth_value_but_it_has_one_meaning():
    assert StopSignal(topic="t", type="a/msg/B", field="f", fault=("True",)).meaning(True)
    with pytest.raises(ValueError, match="once"):
        StopSignal(topic="t", type="a/msg/B", field="f", fault=("5",), person=(5,))
