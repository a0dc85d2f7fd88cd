"""Penalties on impact, the rivals of RLSP: they need no past, but cannot tell good from bad."""

from typing import Any

import numpy as np

from rrc_ros.arrays import Array
from rrc_ros.grid.cells import STAY
from rrc_ros.grid.worlds.case import Case

DEVIATION_WEIGHT = 0.5
_COLUMNS = 32
"""Targets handled at once. Memory grows with states times this, never with states squared."""


def deviation(case: Case[Any]) -> Array:
    """How far each state's features are from the present ones, shape (states,)."""
    features = case.mdp.features
    change = features - features[case.mdp.index[case.present]]
    return np.asarray(DEVIATION_WEIGHT * np.linalg.norm(change, axis=1))


def reachability(case: Case[Any]) -> Array:
    """How much less can be reached than after standing still, shape (robot horizon, states).

    A target's reach is the best chance of being there after exactly `robot_horizon` actions.
    The losses over all targets are added, and scaled so that the greatest is 1.
    """
    mdp, horizon = case.mdp, case.robot_horizon
    idle = mdp.occupancy(case.present, np.full((horizon - 1, len(mdp)), STAY))
    baselines = np.flatnonzero(idle.any(axis=0))

    # Many actions have the same outcomes, so each distinct row is multiplied once.
    rows = mdp.transitions.tolil()
    keys = [(*states, *chances) for states, chances in zip(rows.rows, rows.data, strict=True)]
    example = {key: row for row, key in enumerate(keys)}
    distinct, which = np.unique([example[key] for key in keys], return_inverse=True)
    outcomes = mdp.transitions[distinct].astype(np.float32)
    by_action = np.ascontiguousarray(which.reshape(len(mdp), -1).T)

    # What cannot be reached from the present cannot be lost.
    targets = np.flatnonzero(mdp.distances(case.present) < 2 * horizon)
    loss = np.zeros((len(baselines), len(mdp)))
    for block in np.array_split(targets, 1 + len(targets) // _COLUMNS):
        reach = (np.arange(len(mdp))[:, None] == block).astype(np.float32)
        for _ in range(horizon):
            reach = (outcomes @ reach).take(by_action, axis=0).max(axis=0)
        for row, baseline in zip(loss, baselines, strict=True):
            row += np.maximum(reach[baseline] - reach, 0).sum(axis=1)
    penalty = idle[:, baselines] @ loss
    return np.asarray(penalty / (penalty.max() or 1))
