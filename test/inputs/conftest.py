"""Small, made-up inputs of the kinds that labs bring. `cases/` holds them, the long ones packed."""

import json
import lzma
import shlex
import shutil
import sys
from pathlib import Path

import pytest

from rrc_ros.cli.main import main


@pytest.fixture
def case(tmp_path, monkeypatch):
    """Unpacks a case, and enters its folder."""

    def enter(name):
        folder = shutil.copytree(Path(__file__).parent / "cases" / name, tmp_path / name)
        for packed in list(folder.rglob("*.xz")):
            packed.with_suffix("").write_bytes(lzma.decompress(packed.read_bytes()))
            packed.unlink()
        monkeypatch.chdir(folder)

    return enter


@pytest.fixture
def rrc(monkeypatch, capsys):
    """Runs `rrc` with these words; gives its JSON, or its complaint on one line."""

    def run(words):
        monkeypatch.setattr(sys, "argv", ["rrc", *shlex.split(words), "--json"])
        with pytest.raises(SystemExit) as ended:
            main()
        out, err = capsys.readouterr()
        return (
            " ".join(f"{err} {ended.value.code}".split()) if ended.value.code else json.loads(out)
        )

    return run


@pytest.fixture
def edit():
    def edit(name, old, new):
        text = Path(name).read_text()
        assert old in text
        Path(name).write_text(text.replace(old, new))

    return edit
