"""The examples of docs/recordings.md and docs/study.md work as they are written."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
from typer.testing import CliRunner

from rrc_ros.cli import profile
from rrc_ros.interface import topics
from rrc_ros.teaching.profiles import Profile

DOCS = Path(__file__).parents[2] / "docs"
RECORDINGS, STUDY = ((DOCS / name).read_text("utf-8") for name in ("recordings.md", "study.md"))
TEXT = RECORDINGS + STUDY.partition("## A real participant")[2]  # test/study runs the rest.


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", TEXT, re.DOTALL)


@pytest.fixture
def workplace(lesson, panda, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("RRC_PROFILES", str(tmp_path))
    for name in ("run1", "study/p01"):
        shutil.copytree(lesson.path, name)
    Profile("p01", panda).add(lesson.learner.updates[0].feedback)


@pytest.mark.parametrize("line", "".join(blocks("sh")).splitlines())
def test_commands(workplace, rrc_infer, line):
    _, command, *words = shlex.split(line.replace("study/*", "study/p01"), comments=True)
    if command == "profile":
        assert CliRunner().invoke(profile.app, words).exit_code == 0
    else:
        result = rrc_infer(*words)
        assert result.error is None and result.json["failures"] == []
        assert all(Path(word).stat().st_size for word in words if "." in word)


def test_python(workplace, capsys):
    [example] = blocks("python")
    exec(example, {})
    assert "['correction', 'off']" in capsys.readouterr().out


def test_the_services_exist():
    called = set(re.findall(r"ros2 service call /(\w+) (\S+)", TEXT))
    assert called and called <= {v for v in vars(topics).values() if isinstance(v, topics.Service)}
