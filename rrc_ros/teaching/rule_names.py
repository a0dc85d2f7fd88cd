"""A rule as text: a shipped name or `file.py:Class`, and options, as in `one-at-a-time(step=5)`.

The options are part of the name, so that they travel with it in services, bags and tables.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Mapping
from typing import Any

from rrc_ros.errors import InputError

_WITH_OPTIONS = re.compile(r"(.*?[\w-])\s*(\(\s*(?:\w+\s*=.*)?\))", re.DOTALL)


def split_rule(text: str) -> tuple[str, dict[str, Any]]:
    """The rule's name and its options. Their values are Python literals, and run no code."""
    if not (match := _WITH_OPTIONS.fullmatch(text.strip())):
        return text.strip(), {}
    try:
        call = ast.parse(f"rule{match[2]}", mode="eval").body
        if not isinstance(call, ast.Call) or not isinstance(call.func, ast.Name):
            raise ValueError
        return match[1], {str(each.arg): ast.literal_eval(each.value) for each in call.keywords}
    except (SyntaxError, ValueError, TypeError, RecursionError):
        raise InputError(
            f"Cannot read the options of {text!r}; write them as (step=5, start='zero')."
        ) from None


def rule_text(name: str, options: Mapping[str, Any]) -> str:
    """What `split_rule` takes apart."""
    plain = {key: v.tolist() if hasattr(v, "tolist") else v for key, v in options.items()}
    listed = ", ".join(f"{key}={value!r}" for key, value in plain.items())
    return f"{name}({listed})" if options else name


def is_own(text: str) -> bool:
    """Whether the rule is a user's code, which neither a bag nor a message may have run."""
    return ":" in split_rule(text)[0]
