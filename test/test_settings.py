"""YAML as people really write it gives the clean file's result, or names the cause."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rrc_ros.errors import InputError
from rrc_ros.reward.scene import Scene, load_scene
from rrc_ros.settings import validate

CLEAN = """\
name: café
duration: 10
start: [0, 1]
goal: {hand: [0.3, 0.4, 0.001]}
features:
  Cup: {type: tilt}
"""
BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{i + 1}: &a{i + 1} [*a{i}, *a{i}]\n" for i in range(40))


@pytest.fixture
def load(tmp_path):
    def load(text, encoding="utf-8"):
        (tmp_path / "scene.yaml").write_bytes(text.encode(encoding))
        return load_scene(tmp_path / "scene.yaml")

    return load


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("0.001", "1e-3"),
        ("10", "010"),
        ("10", "'10'"),
        ("\n", "\r\n"),
        ("name", "\ufeffname"),
        ("name", "---\n# A title\n\nname"),
        ("duration", "Duration"),
        ("hand", "HAND"),
        ("features:", "objects:\n  # laptop: {}\ntable:\nfeatures:"),
    ],
)
def test_spellings_give_the_same_scene(load, old, new):
    scene = load(CLEAN.replace(old, new))
    assert scene == load(CLEAN)
    assert (scene.duration, scene.goal.hand[2], list(scene.features)) == (10, 0.001, ["Cup"])


def test_encodings(load):
    assert load(CLEAN, "utf-16").name == "café"
    with pytest.raises(InputError, match="UTF-8"):
        load(CLEAN, "cp1252")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("start", "duration: 5\nstart", 'line 3: not valid YAML: found duplicate key "duration".'),
        ("start", "Duration: 5\nstart", "`duration` is given twice"),
        ("duration", "duraton", "unknown key `duraton`; the valid keys are name, start, goal,"),
        ("hand", "hnad", "yaml: goal: unknown key `hnad`; the valid keys are hand, tilt, yaw,"),
        ("[0, 1]", "[0, x]", "yaml: start.item 2: should be a number, not 'x'."),
        ("[0, 1]", "3", "yaml: start: should be a list or `key: value` lines, not 3."),
        (", 0.001", "", "yaml: goal.hand.item 3: is missing."),
        ("0.001", "0,001", "yaml: goal.hand: should have at most 3 items, not 4."),
        ("0.001", ".nan", "yaml: goal.hand.item 3: should be a finite number."),
        ("10", "1:30", "duration: should be a number, not '1:30'"),
        ("10", "10\nsmoothness:", "smoothness: should be a number, not None"),
        ("  Cup", "\tCup", "line 6"),
        ("café", "!!python/object:os.getcwd {}", "not valid YAML"),
        ("café", "2024-13-45", "Cannot read"),
        pytest.param("name", BOMB + "name", "more than 50000 values", id="aliases"),
        pytest.param("café", "&loop [*loop]", "holds itself", id="loop"),
        pytest.param(CLEAN, "- " * 2000, "nests too deeply", id="depth"),
        pytest.param("café", "x" * 100_000, "limit of 100 kB", id="size"),
        pytest.param(CLEAN, "", "must hold `key: value` lines", id="empty"),
    ],
)
def test_faults_name_their_cause(load, old, new, message):
    with pytest.raises(InputError, match=re.escape(message)):
        load(CLEAN.replace(old, new))


@given(
    st.sampled_from(list(Scene.model_fields)),
    st.recursive(
        st.none() | st.booleans() | st.floats() | st.text(max_size=4),
        lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(["hand", 1, "x"]), inner),
        max_leaves=8,
    ),
)
def test_any_value_is_taken_or_blamed_on_its_key(key, value):
    content = {"name": "x", "start": [0], "goal": [1], "features": {"cup": {"type": "tilt"}}}
    try:
        scene = validate(Scene, content | {key: value}, "here")
    except InputError as error:
        assert key in str(error)
    else:
        assert Scene.from_json(scene.to_json()) == scene
