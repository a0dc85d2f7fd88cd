"""Whether a touch does work on the arm, which a fixed object never does.

The arm has to move into an object to feel it, and the force is gone once it has backed out. A
person or a load keeps on while the arm gives way. Distances are in joint space, along the torque.
"""

from __future__ import annotations

import math
from collections import deque

import numpy as np

from rrc_ros.arm.profile import RobotProfile
from rrc_ros.arrays import Array
from rrc_ros.contact.observer import LAG, Observation, blend, torque_lag

TRAVEL_LAG, VELOCITY_LAG = 2.0, 0.3
"""How far back the untouched arm's travel, and its velocity, are remembered [s]."""
STANDING = 0.003
"""An arm with less recent travel has run into nothing [rad]."""
AT_REST, REST_LAG = 0.003, 0.05
"""An arm is at rest below this speed [rad/s], averaged over this long [s]."""
GIVE, SLIDING = 0.004, 0.1
"""An arm has given way by this much [rad], and this share of its way, which errors hide."""
PASSED = 0.2
"""An arm that has gone this far during a touch was not stopped by it [rad]."""
FRICTION = 0.35
"""Sliding along an object passes for pressing into it by up to this share of the way."""
SQUARE, ACROSS = 0.15, 0.25
"""The cosines between its travel and a torque that it cannot have run into, and hardly has."""
BLOCKED_TIME = (0.45, 1.0)
"""When, after a touch begins, the arm is looked at for being blocked [s]."""
BLOCKED_SHARE, BLOCKED_SPEED, BLOCKED_SPAN = 0.35, 0.01, 0.2
"""A blocked arm advances at under this share of its pace, or this speed [rad/s], so long [s]."""
TURNED = 0.0005
"""An arm that has backed off this far, to no relief, has begun to give way [rad]."""
LASTING = 0.6
"""The share of its peak that a torque keeps while it drives the arm back."""
WANING, GROWING = 0.7, 0.85
"""Over a `BLOCKED_SPAN`, a torque wanes to this share, or grows from this one."""
EASED, EASED_SHARE = 0.001, 0.15
"""An arm this far back out of a spring [rad], and this share of its depth, feels a tenth less."""
BEYOND, BEYOND_SHARE = 0.008, 0.6
"""A touch that ends this deep [rad], and at this share of its deepest, has moved or been passed."""
GOING_ON, GOING_SPEED = 0.7, 0.15
"""Nor does it keep this share of its pace, and this speed [rad/s], in any direction."""
DRAG_SHARE, DRAG_DEPTH = 0.5, 0.002
"""A drag falls to this share of its peak while the arm goes this much deeper [rad]."""
SPRING_DRAG, STIFF_DRAG, DRAG_TAIL = 0.2, 0.6, 0.1
"""It does so this soon on a yielding and on a stiff arm, and is gone this much later [s]."""


class Approach:
    """How the arm moves of itself. Arrays have shape (joints,).

    Attributes:
        moved: In the last reading, delayed as much as its torque is [rad].
        travel, velocity: Lately, while nothing touched it [rad], [rad/s].
        last_velocity: The same, over the last moment alone [rad/s].
        yields: Whether its controller is a spring, which does not back off by itself.
    """

    def __init__(self, profile: RobotProfile) -> None:
        self._lag, self.yields = 2 * LAG + torque_lag(profile), profile.compliance.yields
        self.moved = self.travel = np.zeros(len(profile.joints))
        self.velocity = self.last_velocity = self.moved
        self._position: Array | None = None

    def update(self, reading: Observation, touched: bool) -> None:
        """Take in the next reading."""
        step, before = reading.step, reading.position if self._position is None else self._position
        self.moved = blend(step, self._lag) * (reading.position - before)
        self._position = before + self.moved
        if not touched:
            self.travel = math.exp(-step / TRAVEL_LAG) * self.travel + self.moved
            self.velocity, self.last_velocity = (
                old + blend(step, lag) * (self.moved / step - old)
                for old, lag in ((self.velocity, VELOCITY_LAG), (self.last_velocity, REST_LAG))
            )


class WorkMeter:
    """The evidence of one touch.

    Attributes:
        active: Whether it is known to come from something that moves: a person, or a load.
        at_rest: Whether the arm was when it began, though it may have only just halted.
        outlasted: Whether it kept its force as the arm eased off, if too briefly to be sure.
        dragged: Whether it began as a drag, which faded as the arm slowed, though that went on
            into it. So does a hand that is laid on a moving arm, and what that does next is judged
            by itself.
        least_drag: Set it to how much deeper the arm must go for that [rad].
        direction: Of the strongest torque so far; a unit vector, shape (joints,).
    """

    def __init__(self, approach: Approach) -> None:
        self._approach, self._travel, self._velocity = approach, approach.travel, approach.velocity
        self.active = bool(np.linalg.norm(self._travel) < STANDING)
        self.at_rest = bool(np.linalg.norm(approach.last_velocity) < AT_REST)
        self.dragged, self._deep_drag = False, 0.0  # The peak of one that it went well into.
        self.direction, self.least_drag = 0 * self._travel, DRAG_DEPTH
        self._begin()

    def _begin(self) -> None:
        self.outlasted = self._faded = False
        self._depth = self._deepest = self._last_felt = self._way = self._age = 0.0
        self._size = self._first = self._peak = self._way_at_deepest = self._past_peak = 0.0
        self._past = deque([(0.0, 0.0, 0.0, 0.0)])  # Recent ages, depths, ways and sizes.

    def update(self, torque: Array, step: float, loud: bool) -> None:
        """Take in the `torque` [N m] of a reading that covers `step` [s]."""
        self._look_for_drag(torque)
        moved, self._size = self._approach.moved, float(np.linalg.norm(torque))
        self._first = self._first or self._size
        if loud and (self._size > self._peak or (self.dragged and self._age < DRAG_TAIL)):
            self._peak, self.direction, self._past_peak = self._size, torque / self._size, 0.0
            self._faded = False
        else:
            self._past_peak -= float(moved @ self.direction)
        pressing = loud and float(torque @ self.direction) > 0
        self._depth -= float(moved @ (torque / self._size if pressing else self.direction))
        self._last_felt = self._depth if loud else self._last_felt
        self._way += float(np.linalg.norm(moved))
        if self._depth > self._deepest:
            self._deepest, self._way_at_deepest = self._depth, self._way
        self._age += step
        self._past.append((self._age, self._depth, self._way, self._size))
        while self._past[1][0] <= self._age - BLOCKED_SPAN:
            self._past.popleft()
        eased = self._backed_off > max(EASED, EASED_SHARE * self._deepest)
        self.outlasted |= eased and pressing and self._size > 0.9 * self._peak
        give = GIVE + SLIDING * self._way
        rebound = give - SLIDING * self._way_at_deepest
        # An object cannot hold a spring further back than where it first resisted.
        lasts = self._approach.yields and self._size > self._first / 2
        ousted = self._depth < -GIVE / 2 and (lasts or self.dragged)
        self.active |= pressing and (
            (self._backed_off > rebound and (ousted or self._size > self._unrelieved))
            or (self._depth < -give and self._size > 0.5 * self._peak)
            or (self._age >= BLOCKED_TIME[0] and self.passed)
            or (self._age > BLOCKED_TIME[1] and not self.blocks)
        )

    @property
    def ran_into(self) -> bool:
        """Whether the arm was heading into the torque."""
        return bool(-self._travel @ self.direction > SQUARE * np.linalg.norm(self._travel))

    @property
    def blocks(self) -> bool:
        """Whether it has lasted, and the arm neither gets past it nor is driven back by it."""
        then, depth, way, size = self._past[0]
        advance = (self._depth - depth) / (self._age - then)
        pace = max(-BLOCKED_SHARE * float(self._velocity @ self.direction), BLOCKED_SPEED)
        backing = advance < -BLOCKED_SPEED / 3
        if self._age <= BLOCKED_TIME[1]:
            # While the arm or the force gives way, waiting presses on nothing, and tells more.
            turned = self._backed_off > (0 if size < GROWING * self._size else TURNED)
            lasts = self._size > (LASTING * self._peak if backing else self._unrelieved)
            unprovoked = self._backed_off < self._deepest / 2 or self.across or self.outlasted
            gives = ((backing or turned) and lasts) or (self._size < WANING * size and unprovoked)
        else:
            gives = backing and self._size > 0.9 * self._unrelieved
        goes_on = (self._way - way) / (self._age - then) > max(
            GOING_ON * np.linalg.norm(self._velocity), GOING_SPEED
        )
        return self._age >= BLOCKED_TIME[0] and advance < pace and not (gives or goes_on)

    @property
    def passed(self) -> bool:
        """Whether the arm has gone on regardless."""
        return self._way > PASSED

    @property
    def beyond(self) -> bool:
        """Whether the arm went well into it, and did not have to come back to be free."""
        return self._last_felt > max(BEYOND, BEYOND_SHARE * self._deepest)

    @property
    def across(self) -> bool:
        """Whether it came from the side, or from behind."""
        return bool(-self._velocity @ self.direction < ACROSS * np.linalg.norm(self._velocity))

    @property
    def let_go(self) -> bool:
        """Whether it has faded although the arm has not backed out of it."""
        stayed_in = self._pressed_in and self._backed_off < self._deepest / 3
        return self._size < max(self._deep_drag, 0.4 * self._peak * stayed_in)

    @property
    def stayed(self) -> bool:
        """Whether the arm has not backed off at all."""
        return self._backed_off < GIVE / 4

    def _look_for_drag(self, torque: Array) -> None:
        late = self._age > (SPRING_DRAG if self._approach.yields else STIFF_DRAG)
        if late or self.dragged or self.active or self._faded:
            return
        # It is judged once: later, an arm that has bounced off something may be coming back.
        self._faded = float(torque @ self.direction) < DRAG_SHARE * self._peak
        if self._faded and self._past_peak > self.least_drag:
            self.dragged, self._deep_drag = True, self._peak * self._pressed_in
            self._begin()

    @property
    def _pressed_in(self) -> bool:
        """Against something rigid, the arm goes neither in nor out by enough to see."""
        return self._deepest > GIVE / 2 + FRICTION * self._way

    @property
    def _unrelieved(self) -> float:
        """More torque than an object could still apply, now that the arm has backed off [N m]."""
        relief = (self._peak - self._first) * min(self._backed_off / (self._deepest + GIVE), 1.0)
        return min(0.9 * self._peak, self._peak - relief / 2)

    @property
    def _backed_off(self) -> float:
        return self._deepest - self._depth
