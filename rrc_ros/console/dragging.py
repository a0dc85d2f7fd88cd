"""The pointer as a hand: it pulls the simulated arm, and slides objects over the table."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import viser

from rrc_ros.arm.model import Arm
from rrc_ros.arrays import Array
from rrc_ros.console.figure import Figure
from rrc_ros.console.link import Relay, Robot
from rrc_ros.console.shapes import vector
from rrc_ros.console.stage import Group
from rrc_ros.geometry.clearance import Clearance
from rrc_ros.geometry.layout import Layout
from rrc_ros.reward.scene import Scene

DragEvent = viser.SceneNodeDragEvent[Any]

FARTHEST = 1.5
"""How far one drag may move an object [m]."""

SLACK = 0.025
"""A pointer that has moved less [m] only rests on the arm. To hold on would block and stop it."""


class Dragging:
    """Turns drags into requests. viser ends the drag of a page whose connection drops.

    Args:
        refuse: Is told why a drag has no effect.

    Attributes:
        allowed: Whether the arm is known to be simulated. Otherwise drags do nothing.
        guiding: Whether a demonstration is being given. A pull is then level, unless Shift is
            held, because the goal seldom lies in the plane that faces the camera.
        q: The arm's configuration [rad].
        scene: The scene in force; None if its objects must stay.
    """

    def __init__(
        self, robot: Robot, relay: Relay, arm: Arm, figure: Figure, refuse: Callable[[str], None]
    ) -> None:
        self._robot, self._relay, self._arm, self._refuse = robot, relay, arm, refuse
        self.allowed, self.guiding, self.q = False, False, np.array(arm.profile.home)
        self.scene: Scene | None = None
        self._holder: int | None = None
        self._body, self._point, self._target = 0, np.zeros(3), np.zeros(3)
        self._origin: Array | None = None  # Where the point was when the pull began.
        self._grabbed: dict[int | None, Array] = {}
        self._frames: dict[str, viser.FrameHandle] = {}
        for body, mesh in figure.meshes:
            pull = relay.handler(partial(self._pull, body, mesh.vertices.astype(float)))
            mesh.on_drag("left")(pull)
            mesh.on_drag("left", modifier="shift")(pull)

    def watch(self, name: str, group: Group) -> None:
        """Let the object `name` be dragged."""
        self._frames[name] = group.frame
        for solid in group.solids:
            solid.on_drag("left")(self._relay.handler(partial(self._slide, name)))

    def tick(self) -> None:
        """Repeat the pull, without which the simulator lets go."""
        if self._holder is not None and not self.allowed:
            self._release()
        if self._origin is not None:
            self._robot.pull(self._body, self._point, self._target)

    def _pull(self, body: int, surface: Array, event: DragEvent) -> None:
        frame = self._arm.poses(self.q).frames[0, body]
        turn, place = frame[:3, :3], frame[:3, 3]
        if event.phase == "start" and self.allowed and self._holder is None:
            # The arm has moved on since the press, so the nearest point of it is taken.
            pressed = turn.T @ (event.start_position - place)
            self._point = surface[np.linalg.norm(surface - pressed, axis=1).argmin()]
            self._holder, self._body = event.client_id, body
            self._grabbed[event.client_id] = np.array(event.end_position)
        if event.client_id != self._holder:
            return
        shift = event.end_position - self._grabbed[event.client_id]
        if self.guiding and event.modifier is None:
            shift = self._shift(event)
        if self._origin is None and np.linalg.norm(shift) > SLACK:
            self._origin = place + turn @ self._point
        if self._origin is not None:
            self._target = self._origin + shift
        if event.phase == "end":
            self._release()

    def _release(self) -> None:
        self._grabbed.pop(self._holder, None)
        self._holder = self._origin = None
        self._robot.let_go()

    def _shift(self, event: DragEvent) -> Array:
        eye, pointer = event.client.camera.position, np.array(event.end_position)
        return level_shift(self._grabbed[event.client_id], eye, pointer)

    def _slide(self, name: str, event: DragEvent) -> None:
        if self.scene is None or name not in self.scene.objects:
            return
        if event.phase == "start" and self.allowed:
            self._grabbed[event.client_id] = np.array(event.start_position)
        if event.client_id not in self._grabbed:
            return
        self._frames[name].position = shift = self._shift(event)
        if event.phase == "end":
            # The object goes back until the robot has accepted the new scene.
            self._frames[name].position = np.zeros(3)
            del self._grabbed[event.client_id]
            if self.allowed:
                place = vector(np.round(self.scene.objects[name].position + shift, 3))
                self._drop(name, self.scene.moved({name: (place, None)}))

    def _drop(self, name: str, scene: Scene) -> None:
        """The simulated arm would take an object that lands on it for a person's blow."""
        if lands_on_arm(self._arm, self.q, scene.layout, name):
            self._refuse(f"The arm is in the way, so the {name} stays; drop it somewhere else.")
        else:
            self._robot.set_scene(scene)


def level_shift(grabbed: Array, eye: Array, pointer: Array) -> Array:
    """The level move [m] that takes `grabbed` to the ray from `eye` through `pointer`."""
    ray, drop = pointer - eye, grabbed[2] - eye[2]
    if ray[2] * drop <= 0:
        return np.zeros(3)
    shift: Array = (eye + ray * drop / ray[2] - grabbed) * [1, 1, 0]
    return shift * FARTHEST / max(float(np.linalg.norm(shift)), FARTHEST)


def lands_on_arm(arm: Arm, q: Array, layout: Layout, name: str) -> bool:
    """Whether the object `name` overlaps the arm at `q` [rad], or what that holds."""
    clearance = Clearance(arm, layout)
    overlapping = np.flatnonzero(clearance.gaps(q[None], within=0.0)[:, 0] < 0)
    return any(clearance.names(int(pair))[1] == f"the {name}" for pair in overlapping)
