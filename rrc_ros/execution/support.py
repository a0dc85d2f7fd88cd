"""Where a thing that is let go comes to rest."""

from __future__ import annotations

import numpy as np

from rrc_ros.geometry.layout import Layout, SceneObject

SUNK = 0.005
"""A top that is this far above a thing's bottom is still what it stands on [m]."""
LEVEL = 0.999
"""The least cosine between the vertical and the axis of a solid with a level top."""


def set_down(layout: Layout, name: str, most: float) -> Layout:
    """With that object lowered onto the table or a level top, if one is within `most` [m] of it."""
    thing = layout.objects[name]
    centre = thing.frame[:3, 3]
    bottom = centre[2] - _half_height(thing)
    tops = [layout.table.height] if layout.table else []
    for other in layout.objects.values():
        if other is not thing and other.shape in ("box", "cylinder") and other.role != "person":
            frame = other.frame
            vertical, inside = np.abs(frame[2, :3]) > LEVEL, (centre - frame[:3, 3]) @ frame[:3, :3]
            if vertical.any() and (vertical | (np.abs(inside) <= other.half)).all():
                tops.append(frame[2, 3] + _half_height(other))
    fall = bottom - max((top for top in tops if top <= bottom + SUNK), default=-np.inf)
    if not fall <= most or np.isinf(fall):
        return layout
    x, y, z = thing.position
    return layout.moved({name: ((x, y, float(z - fall)), None)})


def _half_height(thing: SceneObject) -> float:
    """Half its extent along the vertical [m]."""
    reach = np.abs(thing.frame[2, :3]) * thing.half
    if thing.shape == "sphere":
        return float(thing.half[0])
    return float(np.hypot(*reach[:2]) + reach[2] if thing.shape == "cylinder" else reach.sum())
