"""Any feature, made to be about a thing that the gripper holds."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from rrc_ros.arm.kinematics import Chain, Poses
from rrc_ros.arrays import Array
from rrc_ros.geometry.layout import Layout
from rrc_ros.reward.features import Feature

_UP = np.array([0.0, 0.0, 1.0])


class OfHeld(Feature):
    """A `feature` that takes the frame of the thing `held` for the tool's, and its z for up.

    It costs nothing while the gripper holds something else, or nothing.
    """

    feature: Feature
    held: str

    def value(self, poses: Poses, layout: Layout) -> Array:
        thing = self._of_the_thing(poses, layout)
        return self.feature.value(thing, layout) if thing else np.zeros(len(poses.q))

    def gradient(self, poses: Poses, layout: Layout) -> Array:
        thing = self._of_the_thing(poses, layout)
        return self.feature.gradient(thing, layout) if thing else np.zeros(poses.q.shape)

    def curvature(self, poses: Poses, layout: Layout) -> Array:
        thing = self._of_the_thing(poses, layout)
        return self.feature.curvature(thing, layout) if thing else super().curvature(poses, layout)

    def sentences(self, name: str) -> tuple[str, str]:
        return self.feature.sentences(name)

    def outline(self, layout: Layout) -> list[Array]:
        return self.feature.outline(layout)

    def _of_the_thing(self, poses: Poses, layout: Layout) -> Poses | None:
        layout.thing(self.held)  # A misspelt name would otherwise cost nothing for ever.
        if layout.held is None or layout.held.name != self.held:
            return None
        if (key := (OfHeld, layout.held)) not in poses.memo:
            arm, frame = poses.chain, layout.held.frame
            chain = Chain(arm.placements, arm.axes, arm.tool @ frame, _UP)
            moved = replace(poses, chain=chain, tool_frame=poses.tool_frame @ frame, memo={})
            poses.memo[key] = moved
        found: Poses = poses.memo[key]
        return found
