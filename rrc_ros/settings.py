"""What users write, in YAML files and in options, as validated and immutable settings."""

from __future__ import annotations

import reprlib
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator
from pydantic_core import ErrorDetails
from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError, YAMLError

from rrc_ros.errors import InputError

Vector3 = tuple[float, float, float]

MAX_BYTES = 100_000
MAX_VALUES = 50_000
"""In one file, with its aliases expanded."""

MAY_BE_NULL: dict[str, Any] = {"nullable": True}
"""The `json_schema_extra` of a heading for which null means that there is none."""

_MAX_FAULTS = 5
_KINDS = {"tuple": "a list", "list": "a list", "model": "`key: value` lines"}
_KINDS |= {"dict": _KINDS["model"], "float": "a number", "int": "a whole number"}
_KINDS |= {"bool": "true or false", "string": "text in quotes", "path": "a path"}


class Settings(BaseModel):
    """Refuses unknown keys, NaN and infinity. Keys may differ in case, and use `-` for `_`."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _tidy_keys(cls, content: Any) -> Any:
        if not isinstance(content, dict):
            return content
        tidy = {}
        for written, value in content.items():
            key = plain(written) if plain(written) in cls.model_fields else written
            field = cls.model_fields.get(key)
            if key in tidy:
                raise ValueError(f"`{key}` is given twice")
            if field is None and cls.model_config.get("extra") == "forbid":
                valid = ", ".join(cls.model_fields) or "none"
                raise ValueError(f"unknown key `{written}`; the valid keys are {valid}")
            if field and isinstance(value, bool) and _is_number(field.annotation):
                raise ValueError(f"`{written}` should be a number, not {str(value).lower()}")
            # A heading whose lines are all commented out reads as null.
            default = field and field.get_default(call_default_factory=True)
            heading = isinstance(default, Settings) or default in ({}, ())
            if not (value is None and heading) or (
                field and field.json_schema_extra == MAY_BE_NULL
            ):
                tidy[key] = value
        return tidy


def _is_number(annotation: object) -> bool:
    """Whether it takes a float. Pydantic would then read true as 1."""
    kinds = get_args(annotation)
    return annotation is float or (bool not in kinds and any(map(_is_number, kinds)))


S = TypeVar("S", bound=Settings)


def read_yaml(path: Path) -> dict[str, Any]:
    """The mapping at the top of a YAML file."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read {path}: {error}.") from error
    if not isinstance(content := parse_yaml(data, path), dict):
        raise InputError(f"{path} must hold `key: value` lines.")
    return content


def parse_yaml(data: bytes, origin: object) -> Any:
    """YAML 1.2, in which `1e-3` is a number and `no` a word. `origin` names it in an error."""
    try:
        if len(data) > MAX_BYTES:
            raise ValueError(f"it is over the limit of {MAX_BYTES // 1000} kB")
        content = YAML(typ="safe", pure=True).load(data)
        if any(islice(_values(content), MAX_VALUES, None)):
            raise ValueError(f"it expands to more than {MAX_VALUES} values")
    except MarkedYAMLError as error:
        where = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        problem = str(error.problem).partition(" with value")[0]
        raise InputError(f"{origin}{where}: not valid YAML: {problem}.") from error
    except RecursionError as error:
        raise InputError(f"Cannot read {origin}: it nests too deeply, or holds itself.") from error
    except (ValueError, TypeError, YAMLError) as error:
        cause = str(error).partition("\n")[0]
        hint = "; save it as UTF-8 text" if isinstance(error, YAMLError) else ""
        raise InputError(f"Cannot read {origin}: {cause}{hint}.") from error
    return content


def is_blank(path: Path, key: str) -> bool:
    """Whether nothing is written after a top `key` of a YAML file, which reads as `null` does."""
    nodes = YAML(typ="safe", pure=True).compose(path.read_bytes()).value
    return any(name.value == key and value.value == "" for name, value in nodes)


def validate(model: type[S], content: object, origin: object) -> S:
    """Build `model` from `content`, or say which key of `origin` is wrong."""
    try:
        return model.model_validate(content)
    except ValidationError as error:
        faults = list(_explain(error.errors(), content))
        if len(faults) > _MAX_FAULTS:
            faults[_MAX_FAULTS:] = [f"and {len(faults) - _MAX_FAULTS} more"]
        raise InputError(f"{origin}: {'; '.join(faults).rstrip('.')}.") from error


def parse_weights(text: str) -> dict[str, float]:
    """Read `laptop=8,cup=3`."""
    weights: dict[str, float] = {}
    for pair in filter(str.strip, text.split(",")):
        name, _, value = map(str.strip, pair.partition("="))
        if name in weights:
            raise InputError(f"The weight of {name} is given twice.")
        try:
            weights[name] = float(value)
        except ValueError:
            raise InputError(f"Cannot read {pair!r}; write weights as laptop=8,cup=3.") from None
    return weights


def plain(key: object) -> str:
    """A `key` as fields spell it."""
    return str(key).strip().lower().replace("-", "_").replace(" ", "_")


def _values(content: object) -> Iterator[bool]:
    """Ticks once for each value, lazily, since aliases can make billions from a few lines."""
    yield True
    if isinstance(content, dict | list):
        for item in content.values() if isinstance(content, dict) else content:
            yield from _values(item)


def _explain(errors: list[ErrorDetails], content: object) -> Iterator[str]:
    """One phrase for each wrong key. Pydantic reports every alternative of a union."""
    by_place: dict[tuple[str, ...], list[ErrorDetails]] = {}
    for error in errors:
        by_place.setdefault(_place(error, content), []).append(error)
    parents = {place[:depth] for place in by_place for depth in range(len(place))}
    for place, faults in by_place.items():
        kinds = [_wanted_kind(fault) for fault in faults]
        specific = next((f for f, kind in zip(faults, kinds, strict=True) if not kind), None)
        if place in parents and not (specific and specific["type"] in ("value_error", "too_long")):
            continue  # The alternative that was meant has a fault further in.
        if specific is None:
            wanted = " or ".join(dict.fromkeys(kinds))
            problem = f"should be {wanted}, not {reprlib.repr(faults[0]['input'])}"
        elif specific["type"] == "missing":
            problem = "is missing"
        else:
            problem = specific["msg"].removeprefix("Value error, ").removeprefix("Input ")
            problem = problem.replace(" after validation", "").replace("Tuple should", "should")
        yield f"{'.'.join(place)}: {problem}" if place else problem


def _wanted_kind(error: ErrorDetails) -> str:
    kind, _, failure = error["type"].partition("_")
    return _KINDS.get(kind, "") if failure in ("type", "parsing") else ""


def _place(error: ErrorDetails, content: object) -> tuple[str, ...]:
    """The keys that lead to a fault, less the names that pydantic gives to alternatives."""
    place = []
    for depth, step in enumerate(error["loc"], start=1):
        inner = dict(enumerate(content)) if isinstance(content, list | tuple) else content
        inner = {plain(k): v for k, v in inner.items()} if isinstance(inner, dict) else {}
        if plain(step) in inner or (error["type"] == "missing" and depth == len(error["loc"])):
            place.append(f"item {step + 1}" if isinstance(step, int) else step)
            content = inner.get(plain(step))
    return tuple(place)
