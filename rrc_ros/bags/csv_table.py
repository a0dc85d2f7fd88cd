"""Columns of numbers from a CSV file, as people and spreadsheets save it."""

from __future__ import annotations

import csv
import math
import re
from array import array
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TextIO, TypeVar

import numpy as np

from rrc_ros.arrays import Array
from rrc_ros.errors import InputError

MAX_BYTES = 2**30
"""Over an hour of a seven-joint arm at 1 kHz."""
MAX_TITLE_LINES, MAX_LINE = 50, 2**20
SEPARATORS = ",;\t| "
HEADING = re.compile(r"[#%\s]*(.*?)\s*(?:[\[(](?!\d+[\])])\s*(.*?)\s*[\])])?\s*", re.DOTALL)

Units = Mapping[str, float]
"""The units that a heading may state, in lower case without spaces, and their size in SI."""
Heading = tuple[str, str]
"""A column's name as `plain` spells it, and the unit that it states, if any."""


@dataclass
class ColumnLayout:
    """What the cells of a row are."""

    headings: list[Heading]

    def arrange(self, cells: list[str]) -> list[str]:
        """A row of the file in the order of `headings`; empty if it is to be skipped."""
        return cells


L = TypeVar("L", bound=ColumnLayout)


def plain(name: str) -> str:
    """`name` without the case, spaces, dashes and underscores in which spellings differ."""
    return re.sub(r"[\s_-]", "", name.lower())


def read_table(
    path: Path, columns: Mapping[str, Units], recognise: Callable[[list[Heading]], L | None]
) -> tuple[L, dict[str, Array]]:
    """The file's layout, and those of `columns` that it has, in SI units. An empty cell is NaN.

    The header is the first line for which `recognise` gives a layout. The column `line` holds
    each row's line number, for messages.
    """
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path} is over {MAX_BYTES >> 30} GiB; split it, or record a bag.")
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            line, separator, layout = _header(path, file, recognise)
            return layout, _read(path, _rows(path, file, separator, line, layout), layout, columns)
    except (OSError, csv.Error) as error:
        raise InputError(f"Cannot read {path}: {error}") from error


def _read(
    path: Path,
    rows: Iterator[tuple[int, list[str]]],
    layout: ColumnLayout,
    columns: Mapping[str, Units],
) -> dict[str, Array]:
    places: dict[str, int] = {}
    scales = []
    for place, (name, unit) in enumerate(layout.headings):
        if name in places:
            raise InputError(f"{path} has two columns named {name}; keep one.")
        if name in columns:
            if unit and unit not in columns[name]:
                raise InputError(
                    f"{path}: {name} is in {unit!r}; give it in {' or '.join(columns[name])}."
                )
            places[name] = place
            scales.append(columns[name].get(unit, 1.0))
    numbers = array("d")
    for line, cells in rows:
        try:
            numbers.extend([float(cells[place]) for place in places.values()])
        except ValueError:
            where = f"{path}, line {line}"
            numbers.extend([_number(cells[i], name, where) for name, i in places.items()])
        numbers.append(line)
    if not numbers:
        raise InputError(f"{path} has a header but no rows with the arm's joints.")
    table = np.frombuffer(numbers).reshape(-1, len(places) + 1)
    table *= [*scales, 1.0]
    return dict(zip([*places, "line"], table.T, strict=True))


def _header(
    path: Path, file: TextIO, recognise: Callable[[list[Heading]], L | None]
) -> tuple[int, str, L]:
    """The header's line number, its separator and its layout."""
    lines = iter(lambda: file.readline(MAX_LINE), "")
    for number, line in enumerate(islice(lines, MAX_TITLE_LINES), start=1):
        for separator in SEPARATORS:
            headings = list(map(_heading, next(_split([line.lstrip("#% ")], separator), [])))
            while headings and not headings[-1][0]:
                headings.pop()
            if layout := recognise(headings):
                return number, separator, layout
    raise InputError(
        f"{path} has no header with the columns `time` and `q1`, nor one that libfranka, "
        "PlotJuggler, `rostopic echo -p` or RTDE writes for this arm's joints. "
        "Name the columns so, save it as CSV in UTF-8, and give the right --robot."
    )


def _split(lines: TextIO | list[str], separator: str) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _heading(text: str) -> Heading:
    match = HEADING.fullmatch(" ".join(text.lower().split()))
    assert match
    name, unit = match.groups("")
    return plain(name), re.sub(r"[\s·*.]", "", unit)


def _rows(
    path: Path, file: TextIO, separator: str, header_line: int, layout: ColumnLayout
) -> Iterator[tuple[int, list[str]]]:
    """Rows with their line numbers, but for blank ones and comments."""
    width = len(layout.headings)
    for line, row in enumerate(_split(file, separator), start=header_line + 1):
        if not any(map(str.strip, row)) or row[0].startswith("# "):
            continue
        if not (cells := layout.arrange(row)):
            continue
        if len(cells) < width or any(map(str.strip, cells[width:])):
            raise InputError(
                f"{path}, line {line}: the row does not have the cells that the header names. "
                "Mend or delete it; with decimal commas, separate cells by semicolons."
            )
        yield line, cells


def _number(cell: str, name: str, where: str) -> float:
    text = cell.strip().replace("−", "-").replace(",", ".")
    try:
        return float(text) if text else math.nan
    except ValueError:
        raise InputError(f"{where}: {name} is {cell[:40]!r}; write a plain number.") from None
