"""Decoding `JointState` messages, which are nearly all of a bag."""

from __future__ import annotations

import struct

import numpy as np

from rrc_ros.arrays import Array
from rrc_ros.bags.storage import BagTopic
from rrc_ros.bags.wire import deserialize
from rrc_ros.interface.messages import read_time

JointState = tuple[float, list[str], Array, Array, Array]
"""The stamp [s], names, positions, velocities and efforts."""

_START = struct.Struct("<4siI")  # The kind of CDR, and the stamp.
_LITTLE_ENDIAN = b"\0\1\0\0"


class JointStateDecoder:
    """Spares the library the joints' names, which take most of its time and seldom change.

    A message with three full arrays ends in positions, velocities and efforts, with a padded
    count before the last two. If all else but its stamp is as before, those are read directly.
    """

    def __init__(self) -> None:
        self._names: list[str] = []
        self._layout: object = None

    def __call__(self, topic: BagTopic, data: bytes) -> JointState:
        n = len(self._names)
        if self._layout == _layout(data, n):
            _, sec, nanosec = _START.unpack_from(data)
            values = np.frombuffer(
                data[-24 * n - 16 :], "<f8"
            )  # A copy, which NumPy finds aligned.
            return sec + nanosec / 1e9, self._names, values[:n], values[n + 1 : -n - 1], values[-n:]
        state = deserialize(topic, data)
        arrays = state.position, state.velocity, state.effort
        if topic.encoding == "cdr" and data.startswith(_LITTLE_ENDIAN):
            full = all(len(array) == len(state.name) > 0 for array in arrays)
            if full and data.endswith(state.effort.tobytes()):
                self._names, self._layout = state.name, _layout(data, len(state.name))
        return read_time(state.header.stamp), state.name, *arrays


def _layout(data: bytes, joints: int) -> tuple[bytes, bytes, bytes]:
    """The bytes that decide where the numbers lie: the kind, the names and two of the counts."""
    velocities = -16 * joints - 16
    return data[:4], data[_START.size : velocities - 8 * joints], data[velocities : velocities + 4]
