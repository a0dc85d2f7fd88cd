"""The page's 3D view: layers of shapes, under lights and a camera."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count

import numpy as np
import viser

from rrc_ros.console.shapes import Shape

Solid = viser.BoxHandle | viser.CylinderHandle | viser.IcosphereHandle | viser.MeshHandle

FOCUS = np.array([0.47, 0.0, 0.33])
FOV = 0.56
"""The camera's vertical angle [rad], in a window that is wider than high."""

EYE = np.array([0.95, -1.85, 1.45])
"""From the focus to the camera [m]."""


@dataclass(frozen=True)
class Group:
    """The shapes of one name, and the nodes that show them."""

    shapes: list[Shape]
    frame: viser.FrameHandle
    nodes: list[viser.SceneNodeHandle]

    @property
    def solids(self) -> list[Solid]:
        """The nodes that can be taken hold of."""
        return [node for node in self.nodes if isinstance(node, Solid)]


class Stage:
    """Shows shapes. Only what differs from the last time is sent to the browser."""

    def __init__(self, server: viser.ViserServer) -> None:
        self._scene = scene = server.scene
        self._layers: dict[str, dict[str, Group]] = defaultdict(dict)
        self._paths: dict[tuple[str, str], int] = defaultdict(count().__next__)
        self._plans = [scene.add_frame(path, show_axes=False) for path in ("/paths", "/fan")]
        # No shadows or reflections, which a machine without a graphics card cannot afford.
        scene.configure_default_lights(enabled=False)
        scene.configure_environment_map(None)
        scene.add_light_ambient("/lights/room", intensity=1.0)
        scene.add_light_directional("/lights/key", intensity=2.4, position=(1.0, -0.6, 2.0))
        scene.add_light_directional("/lights/fill", intensity=0.6, position=(-0.6, -2.0, 0.3))
        server.initial_camera.look_at, server.initial_camera.position = FOCUS, FOCUS + EYE
        server.initial_camera.fov = FOV
        server.on_client_connect(_keep_fitted)

    def show(self, layer: str, shapes: Sequence[Shape]) -> dict[str, Group]:
        """Make `shapes` all that is in `layer`; return the groups that had to be drawn anew."""
        named: dict[str, list[Shape]] = defaultdict(list)
        for shape in shapes:
            named[shape.name].append(shape)
        groups, drawn = self._layers[layer], {}
        for name in [name for name in groups if named.get(name) != groups[name].shapes]:
            if layer != "moving" or not _moved(groups[name], named.get(name, [])):
                groups.pop(name).frame.remove()
        for name in named.keys() - groups.keys():
            # Numbers, because a slash in a user's name would mean something in a node's path.
            path = f"/{layer}/{self._paths[layer, name]}"
            frame = self._scene.add_frame(path, show_axes=False)
            nodes = [self._add(f"{path}/{i}", shape) for i, shape in enumerate(named[name])]
            drawn[name] = Group(named[name], frame, nodes)
        groups.update(drawn)
        return drawn

    def show_plans(self, visible: bool) -> None:
        """Hide the arm's own paths, to make room for others; or show them again."""
        for layer in self._plans:
            layer.visible = visible

    def _add(self, path: str, shape: Shape) -> viser.SceneNodeHandle:
        scene, color, at = self._scene, shape.color, shape.position
        (width, depth, height), points = shape.size, np.array(shape.points)
        turn = np.roll(shape.orientation, 1)
        match shape.kind:
            case "box":
                return scene.add_box(path, color, shape.size, wxyz=turn, position=at)
            case "cylinder":
                return scene.add_cylinder(path, width / 2, height, color, wxyz=turn, position=at)
            case "sphere":
                return scene.add_icosphere(path, width / 2, color, position=at)
            case "mesh":
                faces = np.arange(len(points)).reshape(-1, 3)
                return scene.add_mesh_simple(
                    path, points, faces, color=color, side="double", wxyz=turn, position=at
                )
            case "line":
                pairs = np.stack([points[:-1], points[1:]], axis=1)
                return scene.add_line_segments(path, pairs, color, thickness=width)
            case "dashes":
                return scene.add_line_segments(
                    path, points.reshape(-1, 2, 3), color, thickness=width
                )
            case "arrow":
                head = min(height, float(np.linalg.norm(points[1] - points[0])))
                return scene.add_arrows(
                    path,
                    points[None],
                    color,
                    shaft_radius=width / 2,
                    head_radius=depth / 2,
                    head_length=head,
                )
            case "label":
                # Its name, because a marker's text is cut down to the letters that RViz can draw.
                return scene.add_label(path, shape.name, position=at, anchor="center-center")


def _moved(group: Group, shapes: list[Shape]) -> bool:
    """Put a group where `shapes` are, if they differ in nothing else. To draw it anew flickers."""
    if len(shapes) != len(group.shapes) or any(
        replace(old, position=new.position, orientation=new.orientation) != new
        for old, new in zip(group.shapes, shapes, strict=True)
    ):
        return False
    for node, shape in zip(group.nodes, shapes, strict=True):
        node.position, node.wxyz = shape.position, np.roll(shape.orientation, 1)
    group.shapes[:] = shapes
    return True


def field_of_view(aspect: float) -> float:
    """The vertical angle [rad] that keeps the whole table in a view of this width over height."""
    return float(2 * np.arctan(np.tan(FOV / 2) * max(1.0, 1.3 / aspect)))


async def _fit(camera: viser.CameraHandle) -> None:
    fov = field_of_view(camera.aspect)
    if abs(camera.fov - fov) > 0.01:
        camera.fov = fov


async def _keep_fitted(client: viser.ClientHandle) -> None:
    """In viser's own loop, since to send to a client from another thread is a race."""
    client.camera.on_update(_fit)
    await _fit(client.camera)
