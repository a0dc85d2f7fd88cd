"""How hard a person had to work, as studies report it."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from rrc_ros.contact.events import Event


@dataclass
class InteractionEffort:
    """Totals over every touch and stop of a person, whether or not it taught anything.

    Attributes:
        pushes, stops: How many.
        interaction_time: In contact [s].
        effort: The person's absolute joint torques, summed and integrated over time [N m s].
    """

    pushes: int = 0
    stops: int = 0
    interaction_time: float = 0.0
    effort: float = 0.0
    _news: list[Event] = field(default_factory=list, repr=False, compare=False)

    def add(self, event: Event) -> None:
        """Count the detector's next event."""
        news = self._news = [*(e for e in self._news if e.id == event.id), event]
        if event.phase != "release" or event.kind in ("fault", "contact"):
            return
        self.pushes += event.kind == "correction"
        self.stops += event.kind == "off"
        if event.peak_torque.any():
            # Piece by piece, so that a push there and back does not cancel.
            impulses = [e.mean_torque * (e.end - e.start) for e in news]
            self.interaction_time += event.end - event.start
            self.effort += float(np.abs(np.diff(impulses, axis=0, prepend=0)).sum())
