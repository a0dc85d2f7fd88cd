"""See-through arms that act out the trajectories of a question."""

from __future__ import annotations

from collections.abc import Sequence

import viser

from rrc_ros.arm.model import Arm
from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.console.drawing import draw_path
from rrc_ros.console.figure import Figure
from rrc_ros.console.shapes import Color, label, vector
from rrc_ros.console.stage import Stage

OPTIONS: dict[str, Color] = {"A": (168, 96, 255), "B": (222, 150, 0)}
SECONDS = 4.0
"""How long one showing takes, whatever the task's duration."""


class Rehearsal:
    """Plays one or two trajectories side by side, over and over."""

    def __init__(self, scene: viser.SceneApi, stage: Stage, arm: Arm) -> None:
        self._scene, self._stage, self._arm = scene, stage, arm
        self._acts: list[tuple[Figure, Trajectory]] = []

    def play(self, paths: Sequence[Trajectory]) -> None:
        """Show `paths` in place of what was shown; none ends the showing."""
        for figure, _ in self._acts:
            figure.root.remove()
        self._acts, shapes = [], []
        for (name, color), path, share in zip(OPTIONS.items(), paths, (0.4, 0.6), strict=False):
            figure = Figure(self._scene, f"/option{name}", self._arm, color)
            figure.pose(path.positions[0])
            self._acts.append((figure, path))
            shapes.append(draw_path(name, self._arm, path, color, 0.011))
            if len(paths) > 1:
                hand = self._arm.poses(path.position(share * path.end_time)).tool_position
                shapes.append(label(name, name, vector(hand[0])))
        self._stage.show("question", shapes)
        self._stage.show_plans(not paths)

    def tick(self, now: float) -> None:
        """Move the arms on to `now` [s]; they rest at the goal for a moment."""
        share = now % (SECONDS + 0.6) / SECONDS
        for figure, path in self._acts:
            figure.pose(path.position(path.start_time + share * (path.end_time - path.start_time)))
