"""The files of docs/own-learner.md and docs/study.md, in a folder of their own."""

import json
import re
from pathlib import Path
from types import SimpleNamespace

import pytest
from typer.testing import CliRunner

from rrc_ros.cli._app import command_group
from rrc_ros.cli.infer import infer
from rrc_ros.cli.simulate import simulate
from rrc_ros.cli.study import study

DOCS = Path(__file__).parents[2] / "docs"


@pytest.fixture(scope="session")
def blocks():
    """Gives a page's code as (language, text)."""
    return lambda page: re.findall(r"```(\w*)\n(.*?)```", (DOCS / page).read_text("utf-8"), re.S)


@pytest.fixture
def desk(blocks, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for _, text in (*blocks("own-learner.md"), *blocks("study.md")):
        if file := re.match(r"# (\w+\.\w+)\n", text):
            Path(file[1]).write_text(text)
    return tmp_path


@pytest.fixture(scope="session")
def rrc():
    """Runs a command with `--json` in this process; gives its `json`, and its `error` or None."""
    app = command_group("")
    for command in (infer, simulate, study):
        app.command()(command)

    def run(*words):
        result = CliRunner().invoke(app, [*map(str, words), "--json"])
        return SimpleNamespace(json=json.loads(result.stdout or "null"), error=result.exception)

    return run
