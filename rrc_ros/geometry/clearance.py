"""Signed distances from the whole arm to the table, the obstacles and itself."""

from __future__ import annotations

import numpy as np

from rrc_ros.arm.model import Arm
from rrc_ros.arrays import Array, Indices
from rrc_ros.geometry.body import RESTING, loaded_body, shared_body
from rrc_ros.geometry.layout import Layout, SceneObject
from rrc_ros.geometry.pairs import Pairs
from rrc_ros.geometry.shape_table import shape_table

MARGINS = {"table": 0.015, "obstacle": 0.02, "person": 0.08, "itself": 0.01}
"""The room that plans leave [m]."""

SLIP, SWING = (0.025, 0.05), 0.4
"""The least and the most that a held thing is taken to move in the fingers [m]. Between them it is
what its far end does in a swing of this angle [rad], as when the hand is pushed or tilted."""

HORIZON, OWN_HORIZON = 0.05, 0.005
"""A gap with more room than this [m] does not shape a plan. Some of the arm's own never open."""

GENTLE = 0.01
"""A margin that a grasp has used up comes back at this share of the rate after a touch."""

ENDLESS = 40.0
"""The table is a cube of this size [m]."""


class Clearance(Pairs):
    """Every pair of things that must not touch: a part of the arm, and a solid or another part.

    Attributes:
        solids, people: The pairs of a part and anything but the arm, and those with a person.
        groups: A number that the pairs of one body and one other thing share, shape (pairs,).
        slip: By how much each gap may be narrower than it seems [m], shape (pairs,).
    """

    def __init__(self, arm: Arm, layout: Layout) -> None:
        body, held, slip = shared_body(arm, layout.fingers), layout.held, 0.0
        if held:
            length = np.linalg.norm(held.position) + layout.objects[held.name].half.max()
            slip = float(np.clip(SWING * length, *SLIP))
            body = loaded_body(arm, layout.fingers, held, layout.objects[held.name])
        self.body = body
        things = list(layout.obstacles.items())
        roles: list[str] = [thing.role for _, thing in things]
        if layout.table:
            centre = 0.0, 0.0, layout.table.height - ENDLESS / 2
            cube = SceneObject.model_construct(shape="box", position=centre, size=(ENDLESS,) * 3)
            things, roles = [*things, ("table", cube)], [*roles, "table"]
        named = list(zip(things, roles, strict=True))
        shapes = shape_table(body.parts, [*body.furniture, *(thing for _, thing in things)])
        own, bodies = len(body.parts), shapes.kinds[:, 0]
        self._names = body.links[:own]
        self._names += [f"the {name}" for name in (*body.links[own:], *(n for n, _ in things))]
        roles = ["itself"] * own + ["obstacle"] * len(body.furniture) + roles

        tested = np.ones((len(body.reach), len(things)), dtype=bool)
        if (
            layout.table
            and abs((arm.chain.placements[0, :3, :3] @ arm.chain.axes[0])[2]) > 1 - 1e-9
        ):
            # It only turns on the table, so it may stand in it, and can get no deeper.
            tested[bodies[: len(tested)] == 0, -1] = False
        touchable = [name in layout.touchable and role != "table" for (name, _), role in named]
        tested[np.ix_(bodies[: len(tested)] == arm.dof - 1, np.flatnonzero(touchable))] = False
        scene = np.argwhere(tested) + np.array([0, len(body.links)])
        is_person = np.array(roles) == "person"
        pairs = np.vstack([body.pairs, scene])
        order = np.lexsort((bodies[pairs[:, 1]], pairs[:, 0]))
        resting = (scene[:, 0] < body.held) & ~is_person[scene[:, 1]]
        allowance = np.append(body.allowance, RESTING * resting)
        super().__init__(arm, shapes, pairs[order], body.reach, allowance[order])
        part, other = self.pairs.T
        self.groups: Indices = bodies[part] * len(bodies) + other
        self._usual = np.array([MARGINS[role] for role in roles])[other]
        self._itself = other < own
        # A held thing keeps its margin from the real surface, though it may rest on that.
        self._usual += allowance[order] * (part < body.held)
        self.slip: Array = slip * ((part < body.held) & ~self._itself & ~is_person[other])
        self._usual += self.slip
        self.solids: Indices = np.flatnonzero(~self._itself)
        self.people: Indices = np.flatnonzero(is_person[other])

    def margins(self, ends: Array, from_rest: bool) -> Array:
        """The room to leave in each pair [m]: as a rule, at the start and at the goal.

        Two more columns say how briskly to regain the first, and the horizon; shape (pairs, 5).
        A gap that is narrow at both `ends` (2, joints) may be so by design, and two of the arm's
        own links that are close at either end may not be able to part.
        """
        first, last = self.gaps(ends, within=max(MARGINS.values())).T
        own = np.maximum(np.minimum(first, last) / 2, 0.001)
        usual = np.minimum(np.where(self._itself, own, np.maximum(first, last)), self._usual)
        gentle = (np.minimum(first, last) >= 0) & (from_rest | (first >= usual))
        gentle[self.people] = False
        horizon = np.where(self._itself, OWN_HORIZON, HORIZON)
        return np.column_stack([usual, first, last, np.where(gentle, GENTLE, 1.0), horizon])

    def names(self, pair: int) -> tuple[str, str]:
        """The link, and what it must not touch."""
        part, other = self.pairs[pair]
        return self._names[part], self._names[other]
