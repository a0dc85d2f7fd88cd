"""Decoding `JointState` messages, which are nearly all of a bag."""

from __future__ import annotations

import struct
from operator import itemgetter

import numpy as np

from rrc_ros.arrays import Array
from rrc_ros.bags.storage import BagTopic
from rrc_ros.bags.wire import deserialize
from rrc_ros.interface.messages import read_time

JointState = tuple[float, list[str], Array, Array, Array]
"""The stamp [s], names, positions, velocities and efforts."""

_START = struct.Struct("<4siI")  # The kind of CDR, and the stamp.
_FLOAT = np.dtype("<f8")
_LITTLE_ENDIAN = b"\0\1\0\0"


class JointStateDecoder:
    """Spares the library the joints' names, which take most of its time and seldom change.

    A message with three full arrays ends in positions, velocities and efforts, with a padded
    count before the last two. If all else but its stamp is as before, those are read directly.
    """

    def __init__(self) -> None:
        self._names: list[str] = []
        self._layout: tuple[bytes, ...] | None = None
        self._arrange(0)

    def __call__(self, topic: BagTopic, data: bytes) -> JointState:
        if self._layout == self._layout_of(data):
            _, sec, nanosec = _START.unpack_from(data)
            values = np.frombuffer(data[self._first :], _FLOAT)  # A copy, and so aligned.
            position, velocity, effort = self._arrays_of(values)
            return sec + nanosec / 1e9, self._names, position, velocity, effort
        state = deserialize(topic, data)
        arrays = state.position, state.velocity, state.effort
        if topic.encoding == "cdr" and data.startswith(_LITTLE_ENDIAN):
            full = all(len(array) == len(state.name) > 0 for array in arrays)
            if full and data.endswith(state.effort.tobytes()):
                self._arrange(len(state.name))
                self._names, self._layout = state.name, self._layout_of(data)
        return read_time(state.header.stamp), state.name, *arrays

    def _arrange(self, joints: int) -> None:
        """What decides where the numbers lie is the kind, the names and two of the counts."""
        velocities = -16 * joints - 16
        self._first = velocities - 8 * joints
        self._layout_of = itemgetter(
            slice(4), slice(_START.size, self._first), slice(velocities, velocities + 4)
        )
        self._arrays_of = itemgetter(
            slice(joints), slice(joints + 1, -joints - 1), slice(-joints, None)
        )
