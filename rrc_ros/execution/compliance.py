"""How the set point gives way to a person, an object or a load.

All arrays have shape (joints,); positions are in radians and velocities in rad/s. Each law turns
the set point, and where it would be untouched, into the velocity that it should have.
"""

from __future__ import annotations

import math
from abc import ABC, abstractmethod

import numpy as np
import pinocchio as pin

from rrc_ros.arm.model import Arm
from rrc_ros.arrays import Array
from rrc_ros.contact.steady_force import LOAD_TIME
from rrc_ros.execution.heartbeat import Heartbeat
from rrc_ros.execution.set_point import closing

RETURN_SPEED = 0.15
"""Of a set point that goes back to its plan, as a norm [rad/s]."""
LETTING_GO = 0.6
"""After a touch, the arm treats itself as touched for this long [s]."""

_SLACK = 2.5  # What a spring that has been let go may go on pulling with [N m].
_RECOIL = 0.85  # The share of the speed near a person at which a spring may throw the hand.
_UNANSWERED = 0.02, 5  # A release goes unanswered for so many steps of this length [s].
_CHASE = 15.0  # The gain with which a set point makes for the arm [1/s].
_ANSWER = 0.1  # How late an arm answers a torque, before any filter on its commands [s].
_CREEP = 0.02  # How fast an admittance first gives way to something unknown [rad/s].
_TRUST = 0.25  # It may cover, in this long, as much again as a force has let it move [s].
_UNDIMINISHED, _LED = 0.85, 4.0  # Where it keeps this share, the way counts so many times more.
_OVERRUN = 0.002  # A stiff arm's set point that is less beyond it is only its lag [rad].
_LOAD_STEP = 1.0  # A load changes more at once only as it is found, or fades [N m].
_SWING = 0.3  # A smaller net torque has no direction worth noting [N m].
_CALMING = 1.0  # How soon it forgets a swing, and how far it was let move [s].


class ComplianceLaw(ABC):
    """What both kinds of arm share.

    Attributes:
        sag: How far the load moves the arm from its set point.
        strain: The share of a spring's cap that a new load takes, while that may yet be a hand.
    """

    def __init__(self, arm: Arm) -> None:
        self._stiffness = arm.profile.per_joint(arm.profile.compliance.stiffness)
        self._hardest = arm.max_acceleration
        self.sag = self._torque = self._position = np.zeros(arm.dof)
        self._untouched_for, self._stamp, self.strain = math.inf, -math.inf, 0.0

    def feel(self, beat: Heartbeat, set_point: Array, planned: Array) -> None:
        """Take the newest state, with the set point and where that would be untouched."""
        elapsed, self._stamp = min(max(beat.stamp - self._stamp, 0.0), 1.0), beat.stamp
        self._untouched_for = 0.0 if beat.touching else self._untouched_for + elapsed
        self._feel(beat, elapsed, set_point, planned)

    @property
    def letting_go(self) -> bool:
        """Whether it is touched, or just was."""
        return self._untouched_for < LETTING_GO

    @abstractmethod
    def following(self, set_point: Array, planned: Array, velocity: Array) -> Array:
        """Along a plan that is at `planned` with this `velocity`."""

    @abstractmethod
    def guided(self, set_point: Array) -> Array:
        """After a hand, freely."""

    @abstractmethod
    def giving_back(self, set_point: Array, retreat: Array) -> Array:
        """In a hold: out of any force, and at the velocity `retreat` besides."""

    def origin(self, planned: Array) -> Array:
        """Where a new plan should begin, given the old plan's position."""
        return planned

    def settle(self, position: Array) -> None:  # noqa: B027
        """A hold or guiding begins, in which the untouched arm is to rest at `position`."""

    @abstractmethod
    def _feel(self, beat: Heartbeat, elapsed: float, set_point: Array, planned: Array) -> None: ...

    def _returning(self, error: Array) -> Array:
        velocity = closing(error, self._hardest)
        return velocity / max(float(np.linalg.norm(velocity)) / RETURN_SPEED, 1.0)


class Spring(ComplianceLaw):
    """For an arm whose controller yields. The set point trails it, which caps the spring's force.

    When it is let go, the set point meets the arm, so that it does not snap back. That takes a
    tenth of a second, so the spring is also never stretched enough to throw the hand in that time.

    Args:
        max_torque: The cap on the norm of the spring's joint torques [N m].
    """

    def __init__(self, arm: Arm, max_torque: float) -> None:
        super().__init__(arm)
        self._max_torque = max_torque
        self._touching = self._led = self._doubted = False
        self._rest, self._loaded_at = np.zeros(arm.dof), -math.inf
        self._arm, self._data, self._recoil = arm, arm.model.createData(), np.zeros((1, 3, arm.dof))

    def following(self, set_point: Array, planned: Array, velocity: Array) -> Array:
        if (chase := self._chase(set_point)) is not None:
            return chase
        stretch, share = planned - self._position, self._share(planned)
        if share == 1:
            return velocity + self._unless_pressing(self._returning(planned - self.sag - set_point))
        # Leave out the part of the plan's velocity that would stretch the spring further.
        torque = self._stiffness * stretch
        growth = max(float(torque @ (self._stiffness * velocity) / (torque @ torque)), 0.0)
        back = closing(self.origin(planned) - self.sag - set_point, self._hardest)
        return share * (velocity - growth * stretch) + self._unless_pressing(back)

    def guided(self, set_point: Array) -> Array:
        if self._led:
            self._rest = self._position
        return self.giving_back(set_point, 0 * set_point)

    def giving_back(self, set_point: Array, retreat: Array) -> Array:
        if self._chase(set_point) is not None:
            self._rest = self._position - self._torque / self._stiffness
        return closing(self._rest - self.sag - set_point, self._hardest) + retreat

    def origin(self, planned: Array) -> Array:
        return self._position + self._share(planned) * (planned - self._position)

    def settle(self, position: Array) -> None:
        self._rest = position

    def _feel(self, beat: Heartbeat, elapsed: float, set_point: Array, planned: Array) -> None:
        sag = beat.load / self._stiffness if beat.load.size else self.sag
        step = self._stiffness * (sag - self.sag)
        if np.linalg.norm(step) > _LOAD_STEP:
            if self._touching and self._torque @ step > step @ step / 2:  # The touch was a load.
                self._untouched_for, self._loaded_at = math.inf, beat.stamp
            else:  # What was taken for a load lets go.
                self._untouched_for = 0.0
        unsure = 0 <= beat.stamp - self._loaded_at < LOAD_TIME
        self.strain = unsure * float(np.linalg.norm(self._stiffness * sag)) / self._max_torque
        self._position, self._torque, self._touching = beat.position, beat.torque, beat.touching
        self._doubted = beat.touching and beat.cause == "object"
        self._led, self.sag = beat.touching and beat.cause != "load", sag
        if beat.touching:
            self._recoil = self._thrown(beat.position)

    def _unless_pressing(self, back: Array) -> Array:
        """The way `back` to the plan waits, as the plan does, for the verdict on what is in it."""
        return 0 * back if self._doubted and back @ self._torque < 0 else back

    def _thrown(self, position: Array) -> Array:
        """The hand's velocity at each step after a release, for each radian of stretch.

        In m/s, shape (steps, 3, joints). The steps are implicit, so a link may have no mass.
        """
        arm, (step, count) = self._arm, _UNANSWERED
        mass, spring = pin.crba(arm.model, self._data, position), np.diag(self._stiffness)
        damping = np.diag(arm.profile.per_joint(arm.profile.compliance.damping))
        yielding = np.linalg.inv(mass + step * damping + step**2 * spring)
        stretch, velocities = np.eye(arm.dof), [np.zeros_like(spring)]
        for _ in range(count):
            velocities.append(yielding @ (mass @ velocities[-1] + step * spring @ stretch))
            stretch = stretch - step * velocities[-1]
        return np.asarray(arm.poses(position).tool_jacobian[0] @ np.array(velocities))

    def _share(self, planned: Array) -> float:
        """Of the way from the arm to the plan, at which the spring is at its cap."""
        if not self._touching:
            return 1.0
        stretch, fastest = planned - self._position, self._arm.profile.limits.speed_near_person
        pull = np.linalg.norm(self._stiffness * stretch) / self._max_torque
        throw = np.linalg.norm(self._recoil @ stretch, axis=1).max() / (_RECOIL * fastest)
        return 1 / float(max(pull, throw, 1.0))

    def _chase(self, set_point: Array) -> Array | None:
        """Toward the arm, if the spring pulls much harder than anyone holds against it."""
        pull = self._stiffness * (set_point + self.sag - self._position)
        size = float(np.linalg.norm(pull))
        excess = size - float(np.linalg.norm(self._torque)) - _SLACK
        if excess <= 0 or not self.letting_go:
            return None
        return closing(-excess / size * pull / self._stiffness, self._hardest, _CHASE)


class Admittance(ComplianceLaw):
    """For a stiff arm: damping * x' + stiffness * x = torque, for a bounded offset x from the plan.

    The arm answers a torque a tenth of a second late, so against anything firm it would ring. It
    therefore moves along a force no faster than that force has earned: one that has lasted over a
    distance is no stiffer than itself over that distance. Each swing of the force starts anew.
    """

    def __init__(self, arm: Arm) -> None:
        super().__init__(arm)
        self._damping = arm.profile.per_joint(arm.profile.compliance.damping)
        self._caution = _ANSWER / (_ANSWER + arm.profile.driver.command_lag)
        self._bound = arm.profile.compliance.max_deflection
        self._direction = self._met_at = self._waiting = np.zeros(arm.dof)
        self._set_point: Array | None = None
        self._behind = self._ahead = 0.0  # How far it has been from here, along the force [rad].
        self._swings = self._peak = 0.0
        self._unrelieved = 0.0  # How far the arm itself has gone with the force undiminished [rad].

    def following(self, set_point: Array, planned: Array, velocity: Array) -> Array:
        if not self.letting_go:
            return velocity + self._returning(planned - set_point)
        return self._earned(velocity + self._net(set_point - planned) / self._damping)

    def guided(self, set_point: Array) -> Array:
        return self._earned(self._torque / self._damping)

    def giving_back(self, set_point: Array, retreat: Array) -> Array:
        # What stops the arm leaves the set point beyond it, and that is what presses.
        overrun = self._position - set_point
        pressing = overrun @ self._torque > 0 and np.abs(overrun).max() > _OVERRUN
        unwinding = closing(overrun * pressing, self._hardest, _CHASE)
        return unwinding + self._earned(self._torque / self._damping + retreat)

    def _feel(self, beat: Heartbeat, elapsed: float, set_point: Array, planned: Array) -> None:
        self._torque = beat.torque * (beat.cause != "load")
        # The way back to the plan waits, as the plan does, for the verdict on what is in it.
        doubted = beat.touching and beat.cause == "object"
        self._met_at = self._met_at if doubted else set_point - planned
        self._waiting = self._met_at * (doubted and self._met_at @ self._torque > 0)
        before = set_point if self._set_point is None else self._set_point
        moved, kept = (
            float((set_point - before) @ self._direction),
            math.exp(-elapsed / _CALMING),
        )
        gone = float((beat.position - self._position) @ self._direction)
        self._set_point, self._position = set_point, beat.position
        self._swings = kept * self._swings
        self._behind = max(kept * self._behind + moved, 0.0)
        self._ahead = max(kept * self._ahead - moved, 0.0)
        force = float(self._torque @ self._direction)
        self._peak = max(kept * self._peak, force)
        undiminished = force > _UNDIMINISHED * self._peak
        self._unrelieved = max(kept * self._unrelieved + gone, 0.0) * undiminished
        net = self._net(set_point - planned)
        if (size := float(np.linalg.norm(net))) > _SWING:
            self._turn_to(net / size)
        elif self._untouched_for > 3 * LETTING_GO:
            self._direction, self._behind, self._ahead = 0 * net, 0.0, 0.0

    def _turn_to(self, direction: Array) -> None:
        """A force that swings round, or whirls, loses what it has earned."""
        angle = math.acos(np.clip(direction @ self._direction, -1, 1)) * self._direction.any()
        if self._behind + self._ahead < _CREEP:
            self._swings += angle / math.pi
        kept, self._direction = math.exp(-2 * angle), direction
        self._behind, self._ahead = kept * self._behind, kept * self._ahead
        self._unrelieved *= kept

    def _net(self, offset: Array) -> Array:
        """The torque that the spring does not balance at this `offset` [N m]."""
        most, torque = self._stiffness * self._bound, self._torque + self._stiffness * self._waiting
        return np.asarray(np.clip(torque, -most, most) - self._stiffness * offset)

    def _earned(self, velocity: Array) -> Array:
        """`velocity`, scaled down until its part along the force is one that has been earned."""
        earned = self._behind + self._ahead + _LED * max(self._unrelieved - _OVERRUN / 2, 0.0)
        fastest = self._caution * _CREEP / 2**self._swings + earned / _TRUST
        return velocity / max(abs(float(velocity @ self._direction)) / fastest, 1.0)
