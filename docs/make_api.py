"""Writes api.md from the docstrings of the public names: `./run python docs/make_api.py`."""

import inspect
import re
from collections.abc import Iterator
from pathlib import Path

import rrc_ros
from rrc_ros.reward.scene import Scene
from rrc_ros.teaching.lesson import Estimate, Update

PAGE = Path(__file__).with_name("api.md")
INTRODUCTION = """# Python API

`import rrc_ros` gives these names, and the last three are what they return. None needs ROS.
[The notebook](examples/teach.ipynb) shows them at work.
`docs/make_api.py` writes this page from the docstrings.
"""


def signature(name: str, function: object) -> str:
    """Without types, which the docstrings give in words."""
    whole = inspect.signature(function)
    plain = [p.replace(annotation=p.empty) for p in whole.parameters.values() if p.name != "self"]
    return f"{name}{whole.replace(parameters=plain, return_annotation=whole.empty)}"


def text(item: object) -> str:
    """A docstring as Markdown, with its arguments and attributes as lists."""
    body = re.sub(r"\n {8,}", " ", inspect.getdoc(item) or "")
    body = re.sub(r"^(Args|Attributes):$", r"\1:\n", body, flags=re.MULTILINE)
    return re.sub(r"^ {4}([\w, ]+): ", r"- `\1`: ", body, flags=re.MULTILINE)


def members(cls: type) -> Iterator[str]:
    """Its own public methods and properties, and those that it inherits from rrc's classes."""
    ours = [base for base in cls.__mro__ if base.__module__.startswith("rrc_ros")]
    for name in dict.fromkeys(name for base in ours for name in vars(base)):
        member = inspect.getattr_static(cls, name)
        if name.startswith(("_", "model_")):
            continue
        if isinstance(member, property):
            yield f"### `{cls.__name__}.{name}`\n\n{text(member)}\n"
        elif inspect.isroutine(member) and callable(method := getattr(cls, name)):
            yield f"### `{signature(f'{cls.__name__}.{name}', method)}`\n\n{text(method)}\n"


def page() -> str:
    """The whole of it."""
    parts = [INTRODUCTION]
    for item in (*(getattr(rrc_ros, name) for name in rrc_ros.__all__), Scene, Estimate, Update):
        called = inspect.isfunction(item) or item in (
            rrc_ros.Task,
            rrc_ros.Learner,
            rrc_ros.Planner,
        )
        parts.append(f"## `{signature(item.__name__, item) if called else item.__name__}`\n")
        parts += [f"{text(item)}\n", *(members(item) if inspect.isclass(item) else ())]
    return "\n".join(parts)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
