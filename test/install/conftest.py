"""A new user's machine: a clone, an empty folder, and nothing of this environment."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
OURS = ("ROS", "_ROS", "AMENT", "CMAKE", "COLCON", "PYTHON", "LD_LIBRARY", "VIRTUAL_ENV", "RRC_")


@pytest.fixture(scope="session")
def clone(tmp_path_factory):
    """A repository of the working tree's files."""
    folder = tmp_path_factory.mktemp("source") / "rrc"
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    for name in subprocess.check_output(listing, cwd=ROOT, text=True).split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
    for step in (["init", "-q"], ["add", "."], ["commit", "-qm", "Copy"]):
        subprocess.run(["git", *identity, *step], cwd=folder, check=True)
    return folder


@pytest.fixture
def shell(tmp_path):
    """Runs a bash script in an empty folder, and returns how it ended."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith(OURS)}
    path = [part for part in os.environ["PATH"].split(":") if not part.startswith(sys.prefix)]
    environment |= {"PATH": ":".join(path), "ROS_HOME": str(tmp_path / "ros")}

    def run(script, *arguments, status=0):
        command = ["bash", "-ec", script, "bash", *map(str, arguments)]
        done = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=1200
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done

    return run
