"""The examples of docs/moves.md and docs/pace.md work as they are written."""

import re
from pathlib import Path

import pytest


@pytest.mark.parametrize("page", ["moves.md", "pace.md"])
def test_the_example_runs(page):
    text = (Path(__file__).parents[2] / "docs" / page).read_text(encoding="utf-8")
    (example,) = re.findall(r"```python\n(.*?)```", text, re.DOTALL)
    exec(example, {"__name__": "example"})
