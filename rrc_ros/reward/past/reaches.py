"""The person's recent past as an MDP: a hand that goes from place to place, among things."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rrc_ros.arrays import Array
from rrc_ros.errors import InputError
from rrc_ros.geometry.layout import SceneObject
from rrc_ros.grid.mdp import Mdp
from rrc_ros.grid.rlsp import Rlsp
from rrc_ros.reward.scene import Past

STEP = 0.03
"""How far the hand goes in a step, and how wide a lane is [m]."""

LANES = 8
"""On either side of the direct way."""

SPREAD = 0.05
"""About how far a hand that has nothing to avoid strays from the direct way [m]."""

HAND_RADIUS = 0.05
MAX_ROUTE = 20.0
"""[m]"""

MAX_THINGS = 6
MAX_STATES = 300_000

# A random walk of variance 2/3 a step that pays k lane^2 / 2 settles at a variance of
# sqrt(2 / 3k) / 2.
_STRAYING = (STEP / SPREAD) ** 4 / 6
_BLOCKED = 20.0  # The cost of a step inside an obstacle.


class ReachingHand(NamedTuple):
    """Where the hand is, and what it has touched: bit k is thing k."""

    step: int
    lane: int
    touched: int


class Reaches(NamedTuple):
    """The likelihood of the past, whatever has been touched.

    Attributes:
        rlsp: Its first feature is the hand's effort, whose weight in the reward is -1. The others
            say, in the last step only, whether each of `near` has been touched.
        near: The indices of the things that the hand could have touched.
    """

    rlsp: Rlsp[ReachingHand]
    near: tuple[int, ...]


def reaches(past: Past, things: Sequence[SceneObject], obstacles: Sequence[SceneObject]) -> Reaches:
    """In each step the hand goes on along its way, and keeps its lane or changes it by one."""
    points = _lattice(past)
    hits = [_touches(thing, points) for thing in things]
    near = tuple(k for k, hit in enumerate(hits) if hit.any())
    if len(near) > MAX_THINGS or points[..., 0].size << len(near) > MAX_STATES:
        raise InputError(
            f"The past is too much to weigh: the hand passes {len(near)} things that can fall "
            f"(at most {MAX_THINGS}) over {len(points) * STEP:.1f} m. Keep its latest places only."
        )
    none = np.zeros(points.shape[:2], dtype=int)
    touched = sum((hits[k].astype(int) << bit for bit, k in enumerate(near)), none).tolist()
    blocked = sum((_touches(thing, points) for thing in obstacles), none) > 0
    effort = _STRAYING * np.arange(-LANES, LANES + 1) ** 2 / 2 + _BLOCKED * blocked
    last = len(points) - 1

    def step(hand: ReachingHand, action: int) -> dict[ReachingHand, float]:
        if hand.step == last:
            return {hand: 1}
        lane = min(max(hand.lane + action - 1, 0), 2 * LANES)
        return {ReachingHand(hand.step + 1, lane, hand.touched | touched[hand.step + 1][lane]): 1}

    def features(hand: ReachingHand) -> dict[str, float]:
        ended = hand.touched if hand.step == last else 0
        fallen = {f"thing_{k}": ended >> bit & 1 for bit, k in enumerate(near)}
        return {"effort": effort[hand.step, hand.lane], **fallen}

    first = ReachingHand(0, LANES, 0)
    mdp = Mdp.explore([first], 3, step, features)
    ends = [hand for hand in mdp.states if hand.step == last]
    return Reaches(Rlsp(mdp, mdp.certainly(first), ends, last + 1), near)


@lru_cache(16)
def carelessly(
    past: Past, things: tuple[SceneObject, ...], obstacles: tuple[SceneObject, ...]
) -> tuple[tuple[int, ...], Array]:
    """What a person who cares about none of `things` would have touched.

    Returns:
        The indices of the things within reach, and the chance of each set of them, by its bits.
    """
    rlsp, near = reaches(past, things, obstacles)
    ends = rlsp.forecast(np.append(-1.0, np.zeros(len(near))))
    chances = np.exp(list(ends.values()))
    return near, np.asarray(np.bincount([hand.touched for hand in ends], chances, 1 << len(near)))


def _lattice(past: Past) -> Array:
    """Where the hand is [m] at each step and in each lane, shape (steps, lanes, 3)."""
    places = np.array(past.hand)
    if not np.linalg.norm(np.diff(places, axis=0), axis=1).sum() <= MAX_ROUTE:
        raise InputError(f"The hand's past is over {MAX_ROUTE:g} m long; give places in metres.")
    lanes = STEP * np.arange(-LANES, LANES + 1)[:, None]
    rows: list[Array] = []
    for here, there in pairwise(places):
        heading = np.arctan2(*(there - here)[1::-1])
        steps = max(1, round(float(np.linalg.norm(there - here)) / STEP))
        way = np.linspace(here, there, 1 + steps)[:, None]
        rows.append(way + lanes * [-np.sin(heading), np.cos(heading), 0])
    return np.concatenate([rows[0][:1], *(row[1:] for row in rows)])


def _touches(thing: SceneObject, points: Array) -> NDArray[np.bool_]:
    """Whether a hand at each of `points` [m] touches `thing` as it stands."""
    standing = thing.model_copy(update={"state": "upright"})
    local = (points - thing.position) @ standing.frame[:3, :3]
    half = np.array(thing.size) / 2 + HAND_RADIUS
    if thing.shape in ("box", "mesh"):
        return np.asarray((np.abs(local) < half).all(axis=-1))
    if thing.shape == "sphere":
        return np.asarray(np.linalg.norm(local, axis=-1) < half[0])
    level = np.linalg.norm(local[..., :2], axis=-1)
    return np.asarray((level < half[0]) & (np.abs(local[..., 2]) < half[2]))
