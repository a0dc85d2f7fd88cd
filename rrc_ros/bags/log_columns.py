"""What each tool calls the columns of a log, and their translation into rrc's names."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile

from rrc_ros.arm.profile import RobotProfile
from rrc_ros.bags.csv_table import ColumnLayout, Heading, plain
from rrc_ros.errors import InputError

WRENCH = ("fx", "fy", "fz", "tx", "ty", "tz")


@dataclass(frozen=True)
class Dialect:
    """One tool's names for columns. Alternatives are separated by `|`.

    In a name, `{number}` counts joints from 1 and `{index}` from 0, and `{joint}` is a joint's own
    name. `{states}` and `{efforts}` are the topics of the joint states and of the efforts.

    Attributes:
        time, unit: When the row was written, and its unit unless the heading states one.
        stamp, nanoseconds: When the driver measured it, in the same unit, and any part apart.
        torque, external: The efforts of a profile of each kind.
        wrench: Its six columns, with `{part}` for force or torque, and `{axis}`.
        wrench_axes: The link in whose axes that is, if not the profile's.
        names: The columns in which each row names its own joints.
        merged: Whether topics share the file, each filling only its own cells of a row.
    """

    time: str
    q: str
    dq: str
    unit: str = ""
    stamp: str = ""
    nanoseconds: str = ""
    torque: str = ""
    external: str = ""
    wrench: str = ""
    wrench_axes: str = ""
    names: str = ""
    merged: bool = False


DIALECTS = {
    "rrc": Dialect(
        time="time",
        q="q{number}",
        dq="dq{number}",
        torque="tau{number}",
        external="tau_ext{number}",
        wrench="{part[0]}{axis}",
    ),
    "libfranka": Dialect(
        time="time|duration",
        unit="ms",
        q="state.q[{index}]|q[{index}]",
        dq="state.dq[{index}]|dq[{index}]",
        torque="state.tau_J[{index}]|tau_J[{index}]",
        external="state.tau_ext_hat_filtered[{index}]|tau_ext_hat_filtered[{index}]",
    ),
    "PlotJuggler": Dialect(
        time="__time",
        stamp="{states}/header/stamp|{states}/header/stamp/sec",
        nanoseconds="{states}/header/stamp/nanosec",
        q="{states}/{joint}/position",
        dq="{states}/{joint}/velocity",
        torque="{efforts}/{joint}/effort",
        external="{efforts}/{joint}/effort",
        wrench="{efforts}/wrench/{part}/{axis}|{efforts}/{part}/{axis}",
        merged=True,
    ),
    "rostopic, of a JointState": Dialect(
        time="time",
        unit="ns",
        stamp="field.header.stamp",
        names="field.name{index}",
        q="field.position{index}",
        dq="field.velocity{index}",
        torque="field.effort{index}",
        external="field.effort{index}",
    ),
    "rostopic, of a FrankaState": Dialect(
        time="time",
        unit="ns",
        stamp="field.header.stamp",
        q="field.q{index}",
        dq="field.dq{index}",
        torque="field.tau_J{index}",
        external="field.tau_ext_hat_filtered{index}",
    ),
    "RTDE": Dialect(
        time="timestamp",
        q="actual_q_{index}",
        dq="actual_qd_{index}",
        wrench="actual_TCP_force_{index}",
        wrench_axes="base",
    ),
}


@dataclass
class LogLayout(ColumnLayout):
    """A log's columns under rrc's names.

    Attributes:
        spelling: What the file calls each of them, or would if it had it.
    """

    dialect: Dialect
    spelling: dict[str, str]


@dataclass
class NamedRows(LogLayout):
    """Rows of whole `JointState` messages, whose joints may differ in order and in number.

    Attributes:
        width: The number of the header's cells.
        times, message: The places of the times, and of the names and then each array. In a row of
            another width, the message runs on from its first name.
        second: The array that follows the positions in a row that has just two.
    """

    joints: tuple[str, ...]
    width: int
    times: list[int]
    message: list[int]
    second: str

    def arrange(self, cells: list[str]) -> list[str]:
        """The times, and the arm's angles, speeds and efforts."""
        usual = len(cells) >= self.width and not any(map(str.strip, cells[self.width :]))
        message = [cells[place] for place in self.message] if usual else cells[self.message[0] :]
        rest = [cell.strip() for cell in message if cell.strip()]
        names = list(takewhile(lambda cell: not _NUMBER.fullmatch(cell), rest))
        if names and not set(self.joints) <= set(names):
            return []
        count = len(names)
        if not count or len(rest) not in (2 * count, 3 * count, 4 * count):
            return cells[:1]  # Too short, so that it is refused with its line.
        kinds = ("q", "dq", "effort") if len(rest) == 4 * count else ("q", self.second)
        starts = dict(zip(kinds, range(count, len(rest), count), strict=False))
        if "effort" not in starts:
            return []  # Not the driver's.
        return [cells[place] for place in self.times] + [
            rest[starts[kind] + names.index(joint)] if kind in starts else ""
            for kind in ("q", "dq", "effort")
            for joint in self.joints
        ]


_NUMBER = re.compile(r"[-+−]?(\d*[.,]?\d+(e[-+]?\d+)?|nan|inf)", re.IGNORECASE)


def numbered(prefix: str, count: int) -> list[str]:
    """rrc's names for a column of each joint."""
    return [f"{prefix}{joint + 1}" for joint in range(count)]


def effort_columns(profile: RobotProfile) -> list[str]:
    """rrc's names for the columns of the profile's kind of effort."""
    if profile.effort.kind == "wrench":
        return list(WRENCH)
    return numbered("tau" if profile.effort.kind == "torque" else "tauext", len(profile.joints))


def recognise(
    headings: list[Heading], profile: RobotProfile, topic: str | None = None
) -> LogLayout | None:
    """The layout of a header in any dialect; None for any other line.

    Args:
        topic: Of the joint states, in a file of several topics.
    """
    names = [name for name, _ in headings]
    for dialect in DIALECTS.values():
        if not set(map(plain, dialect.time.split("|"))).intersection(names):
            continue
        topics = _topics(names, profile, topic) if dialect.merged else {}
        if topics is None:
            continue
        wanted = dict(_names(dialect, profile, topics))
        ours = {plain(each): name for name in wanted for each in wanted[name].split("|") if each}
        unnamed = dialect.names and dialect.names.format(index=0) not in names
        if unnamed or "q1" not in map(ours.get, names):
            continue
        renamed = [
            (ours.get(name, name), unit or dialect.unit * (ours.get(name) in ("time", "stamp")))
            for name, unit in headings
        ]
        spelling = {
            name: spelt.partition("|")[0]
            for name, spelt in _names(dialect, profile, dict.fromkeys(topics, "…"))
            if spelt
        }
        layout = LogLayout(renamed, dialect, spelling)
        return _named_rows(layout, names, profile) if dialect.names else layout
    return None


def _named_rows(layout: LogLayout, names: list[str], profile: RobotProfile) -> NamedRows:
    """The `layout` of a header with these `names`, for rows that name their own joints."""
    dialect, count = layout.dialect, len(profile.joints)
    spellings = (
        plain(pattern.format(index=index))
        for pattern in (dialect.names, dialect.q, dialect.dq, dialect.torque)
        for index in range(len(names))
    )
    message = [names.index(name) for name in spellings if name in names]
    times = [place for place, (name, _) in enumerate(layout.headings) if name in ("time", "stamp")]
    # The joint states' own efforts are not those of a profile that takes them from elsewhere.
    efforts = numbered("unused", count) if profile.effort.topic else effort_columns(profile)
    headings = [layout.headings[place] for place in times]
    headings += [(name, "") for name in (*numbered("q", count), *numbered("dq", count), *efforts)]
    second = "dq" if "dq1" in dict(layout.headings) else "effort"
    return NamedRows(
        headings, dialect, layout.spelling, profile.joints, len(names), times, message, second
    )


def _names(
    dialect: Dialect, profile: RobotProfile, topics: dict[str, str]
) -> Iterator[tuple[str, str]]:
    """Each of rrc's names with the dialect's. One joint too many shows a file of another arm."""
    for name in ("time", "stamp", "nanoseconds"):
        yield name, getattr(dialect, name).format(**topics)
    patterns = {"q": dialect.q, "dq": dialect.dq}
    if profile.effort.kind == "wrench":
        for index, name in enumerate(WRENCH):
            part = "force" if index < 3 else "torque"
            yield name, dialect.wrench.format(index=index, part=part, axis=name[1], **topics)
    elif profile.effort.kind == "torque":
        patterns["tau"] = dialect.torque
    else:
        patterns["tauext"] = dialect.external
    for index, joint in enumerate([*profile.joints, "?"]):
        for prefix, pattern in patterns.items():
            spelt = pattern.format(index=index, number=index + 1, joint=joint, **topics)
            yield f"{prefix}{index + 1}", spelt


def _topics(names: list[str], profile: RobotProfile, asked: str | None) -> dict[str, str] | None:
    """The topics of the arm's joint states and efforts, as the columns' names begin."""
    ending = plain(f"/{profile.joints[0]}/position")
    found = [name.removesuffix(ending) for name in names if name.endswith(ending)]
    if not found:
        return None
    efforts = _absolute(profile.effort.topic or "")
    states = _absolute(asked or profile.driver.joint_states)
    named = [states] if states in found else [topic for topic in found if topic.endswith(states)]
    others = [topic for topic in found if not (profile.effort.topic and topic.endswith(efforts))]
    fitting = named or ([] if asked else others)
    if len(fitting) != 1:
        raise InputError(
            f"The log has the arm's joint states on {', '.join(found)}; choose one with --topic."
        )
    if not profile.effort.topic:
        return {"states": fitting[0], "efforts": fitting[0]}
    spaces = (name.partition(f"{efforts}/")[0] for name in names if f"{efforts}/" in name)
    return {"states": fitting[0], "efforts": next(spaces, "") + efforts}


def _absolute(topic: str) -> str:
    return plain(f"/{topic.lstrip('/')}")
