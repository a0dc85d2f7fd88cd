"""The package, installed outside the checkout and with no ROS."""

import json
import shutil
import sys

import pytest

SOURCES = {
    "wheel": '"$uv" build -q "$clone" -o dist; package=$(echo dist/*.whl)',
    "git": 'package="git+file://$clone"',
}
IMPORT_ALL = """
import importlib, pkgutil, rrc_ros
for module in pkgutil.walk_packages(rrc_ros.__path__, "rrc_ros."):
    if not module.name.startswith("rrc_ros.nodes."):
        importlib.import_module(module.name)
"""


@pytest.mark.parametrize("source", SOURCES)
def test_commands_work_with_what_is_shipped(shell, clone, tmp_path, source):
    shell(
        f"""uv=$1 clone=$2
        {SOURCES[source]}
        "$uv" venv -q --python "$3" env
        "$uv" pip install -q --python env --constraints "$clone/locks/python.txt" "$package"
        env/bin/python -c "$4"
        """,
        *(shutil.which("uv"), clone, sys._base_executable, IMPORT_ALL),
    )

    def rrc(arguments):
        return json.loads(shell(f"env/bin/rrc {arguments} --json").stdout)

    lesson = rrc("simulate --record bag")
    assert lesson["regret_after"] < lesson["regret_before"]
    inferred = rrc("infer bag --report report.html")
    assert len(inferred["feedback"]) == len(lesson["feedback"]) > 0
    assert "laptop" in (tmp_path / "report.html").read_text()
    assert rrc("plan --robot ur")["joint_names"][0] == "shoulder_pan_joint"
    past = rrc("past room")
    assert past["true_return"] == past["best_return"]
    refusal = shell("env/bin/rrc demo", status=1).stderr
    assert "./run rrc demo" in refusal
    assert "Traceback" not in refusal
