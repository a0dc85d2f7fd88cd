"""The walk-through in docs/your-arm.md, and the commands that it uses."""

import json
import re
import shlex
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest

from rrc_ros.arm.model import load_arm
from rrc_ros.arm.profile import RobotProfile, load_profile
from rrc_ros.cli.main import main
from rrc_ros.settings import Settings

DOCS = Path(__file__).parents[2] / "docs"
PAGE = (DOCS / "your-arm.md").read_text()


@pytest.fixture
def rrc(tmp_path, monkeypatch, capsys):
    """Runs a command line in an empty folder; gives its JSON, or its complaint."""
    monkeypatch.chdir(tmp_path)

    def run(line):
        monkeypatch.setattr(sys, "argv", [*shlex.split(line), "--json"])
        with pytest.raises(SystemExit) as ended:
            main()
        printed = capsys.readouterr()
        return f"{printed.err}{ended.value.code}" if ended.value.code else json.loads(printed.out)

    return run


def test_the_walk_through(rrc):
    shutil.copy(DOCS / "examples/my_arm.urdf.xacro", ".")
    Path("my_arm.yaml").write_text(re.search(r"```yaml\n(.*?)```", PAGE, re.DOTALL)[1])
    lines = re.findall(r"^rrc \w+ .*--robot .*", PAGE, re.MULTILINE)
    plan, lesson, calibrated, detected = map(rrc, lines)
    assert plan["joint_names"] == list(load_arm("calibrated.yaml").joint_names)
    assert calibrated["residual_after"] < calibrated["residual_before"] / 2
    assert lesson["feedback"] == detected["events"] == []
    assert "new file" in rrc(lines[2])


def test_every_key_of_a_profile_is_in_the_reference():
    for name, field in RobotProfile.model_fields.items():
        nested = isinstance(field.annotation, type) and issubclass(field.annotation, Settings)
        for key in [f"{name}.{key}" for key in field.annotation.model_fields] if nested else [name]:
            assert f"`{key}`" in PAGE


def save(log):
    header = ["time"] + [f"{name}{j}" for name in ("q", "dq", "tau") for j in range(1, 8)]
    table = np.c_[log.time, log.position, log.velocity, log.effort]
    np.savetxt("log.csv", table, delimiter=",", header=",".join(header))


def test_detect_lists_each_event_once(rrc, panda, record, press):
    save(record(panda, force=press([0, 0, -15], 1.0, 1.5)))
    (event,) = rrc("rrc detect log.csv")["events"]
    assert event["kind"] == "correction"
    assert 1.0 < event["start"] <= event["detected"] < 1.08 < 1.4 < event["end"] < 1.55
    assert "kilograms" in rrc("rrc detect log.csv --payload -1")
    assert "absent.csv" in rrc("rrc detect absent.csv")


def test_calibrate_mends_the_sign_in_the_part_that_it_is_given(rrc, panda, record, press, changed):
    save(record(changed(panda, effort={"sign": -1}), 4, 50, force=press([0, 0, -40], 3, 3.5)))
    assert "--live" in rrc("rrc calibrate")
    assert "touched" in rrc("rrc calibrate log.csv")
    assert rrc("rrc calibrate log.csv --until 2.5")["reversed_sign"]
    profile = load_profile("calibrated.yaml")
    assert (profile.effort.sign, profile.stops) == (-1, panda.profile.stops)
    assert profile.tool.mass == pytest.approx(0.76, abs=0.02)
