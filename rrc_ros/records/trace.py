"""A long signal, thinned for a plot as it streams by."""

from __future__ import annotations

from rrc_ros.arrays import Array

_POINTS = 3000


class TorqueTrace:
    """At most a few thousand points. Each is the largest of its stretch, so no push is lost.

    Attributes:
        points: A time [s] and a value for each stretch.
    """

    def __init__(self) -> None:
        self.points: list[tuple[float, Array]] = []
        self._stride, self._seen, self._largest = 1, 0, 0.0

    def between(self, start: float, end: float) -> TorqueTrace:
        """The points from `start` to `end` [s]."""
        part = TorqueTrace()
        part.points = [point for point in self.points if start <= point[0] <= end]
        return part

    def add(self, time: float, value: Array) -> None:
        """Take the next sample."""
        size = value.dot(value)
        if self._seen % self._stride == 0:
            if len(self.points) == _POINTS:
                pairs = zip(self.points[::2], self.points[1::2], strict=True)
                self.points = [max(pair, key=lambda p: p[1].dot(p[1])) for pair in pairs]
                self._stride *= 2
            self.points.append((time, value.copy()))
            self._largest = size
        elif size > self._largest:
            self.points[-1], self._largest = (time, value.copy()), size
        self._seen += 1
