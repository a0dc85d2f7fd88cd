"""The report's figures of one lesson. Draw and save them under `STYLE`."""

from __future__ import annotations

import io
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Ellipse, Patch, Rectangle

from rrc_ros.arrays import Array
from rrc_ros.geometry.layout import SceneObject
from rrc_ros.records.inference import Lesson
from rrc_ros.records.measures import widened
from rrc_ros.teaching.summary import COLOR, draw_weights

STYLE: Any = {
    "svg.fonttype": "none",  # The browser draws the text, in any script.
    "text.parse_math": False,  # A name may hold dollar signs.
    "font.family": "sans-serif",
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 10,
    "legend.frameon": False,
}
_EVENTS = {
    "correction": ("push", "#f2b134"),
    "off": ("stop", "#d1495b"),
    "contact": ("object or load", "#4c956c"),
    "fault": ("fault", "0.4"),
}
_AFTER, _BEFORE = COLOR, "#8a8f98"
_WIDTH = 10.0  # [in]


def timeline(lesson: Lesson) -> Figure:
    """External torques with the events, then each weight, on one time axis."""
    names, offsets = lesson.estimate.names, lesson.offsets
    figure = Figure((_WIDTH, 2.9 + 1.05 * len(names)), layout="constrained")
    heights = [3] + [1] * len(names)
    axes = figure.subplots(1 + len(names), sharex=True, height_ratios=heights, squeeze=False)[:, 0]
    _torques(axes[0], lesson)
    times = [0.0, *lesson.moments, offsets[-1]]
    steps = [widened(each.estimate, names) for each in lesson.updates]
    estimates = [lesson.untaught, *steps, lesson.estimate]
    draw_weights(list(axes[1:]), times, estimates)
    for plot in axes:
        for offset in offsets[1:-1]:
            plot.axvline(offset, color="0.3", lw=0.6, ls=":")
    axes[-1].set(xlabel="time from the first joint state [s]", xlim=(0, offsets[-1] or 1))
    return figure


def paths(lesson: Lesson) -> Figure:
    """The hand's way before and after, from above and from the side, and the cup's tilt."""
    arm, scene = lesson.runs[-1].arm, lesson.runs[-1].scene
    figure = Figure((_WIDTH, 3.6), layout="constrained")
    above, height, tilt = figure.subplots(1, 3, width_ratios=[1.3, 1, 1])
    styles = [("before", _BEFORE, "--"), ("after", _AFTER, "-")]
    for plan, (label, color, dashes) in zip(lesson.plans, styles, strict=True):
        times = np.linspace(plan.start_time, plan.end_time, 120)
        poses = arm.poses(plan.position(times))
        hand, line = poses.tool_position, {"color": color, "ls": dashes, "lw": 2}
        above.plot(*hand[:, :2].T, label=label, **line)
        height.plot(times, hand[:, 2] - scene.floor, label=label, **line)
        tilt.plot(times, np.degrees(np.arccos(np.clip(poses.cup_axis[:, 2], -1, 1))), **line)
    for name, place in {"start": hand[0], "goal": hand[-1], "base": np.zeros(3)}.items():
        above.plot(*place[:2], "o", color="0.2", ms=4)
        above.annotate(name, place[:2], (-6, 0), textcoords="offset points", ha="right")
    for name, thing in scene.objects.items():
        above.add_patch(_footprint(thing))
        above.annotate(_text(name), thing.position[:2], ha="center", va="center")
    above.set(title="The hand from above", xlabel="x [m]", ylabel="y [m]")
    above.set_aspect("equal", "datalim")
    height.set(title="Its height over the table [m]", xlabel="task time [s]")
    tilt.set(title="The cup's tilt [°]", xlabel="task time [s]")
    for plot in (height, tilt):
        plot.set_ylim(0, 1.1 * plot.get_ylim()[1])
    height.legend(loc="lower center", ncols=2)
    return figure


def _torques(plot: Any, lesson: Lesson) -> None:
    legend: dict[str, Any] = {}
    marks: dict[str, Any] = {}
    gone = [each for each in lesson.withdrawn if each.source == "detector"]
    for run, offset in zip(lesson.runs, lesson.offsets, strict=False):
        shift = offset - run.whole.start
        if run.trace.points:
            times, torques = map(np.array, zip(*run.trace.points, strict=True))
            plot.set_prop_cycle(None)
            lines = plot.plot(times + shift, torques, lw=0.8)
            legend |= zip(map(_text, run.arm.joint_names), lines, strict=True)
        own = {each.id for each in (*run.feedback, *run.whole.withdrawn)} & run.whole.given
        withdrawn = [each.time for each in gone if each.id in own]
        for event in run.events:
            label, color = _EVENTS.get(event.kind, _EVENTS["fault"])
            span: Array = np.array([event.start, event.end]) + shift
            look: Any = {"color": color, "alpha": 0.3, "lw": 1.5, "zorder": 0}
            if any(event.start - 0.3 <= moment <= event.end for moment in withdrawn):
                label, look = (
                    f"{label}, withdrawn",
                    look | {"fill": False, "hatch": "//", "alpha": 1},
                )
            marks[label] = plot.axvspan(*span, **look)
    plot.set_title("External joint torques [N m]")
    legend |= marks
    plot.legend(legend.values(), legend.keys(), loc="upper left", bbox_to_anchor=(1, 1.05))


def _footprint(thing: SceneObject) -> Patch:
    (x, y, _), (length, width, _) = thing.position, thing.size
    yaw = np.degrees(np.arctan2(*thing.frame[1::-1, 0]))
    look: Any = {"angle": yaw, "facecolor": "#e4e7eb", "edgecolor": "#b5bac1"}
    if thing.shape in ("cylinder", "sphere"):
        return Ellipse((x, y), length, length, **look)
    corner = x - length / 2, y - width / 2
    return Rectangle(corner, length, width, rotation_point="center", **look)


def _text(name: str) -> str:
    return name if len(name) <= 40 else f"{name[:39]}…"


def as_svg(figure: Figure) -> str:
    """An element for a page."""
    out = io.StringIO()
    figure.savefig(out, format="svg", metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"]))
    return "<svg" + out.getvalue().partition("<svg")[2]
