"""Guarded commands that follow a plan, yield to a person, or hold."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

import numpy as np

from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.arrays import Array
from rrc_ros.planning.guard import Guard
from rrc_ros.reward.task import Task
from rrc_ros.teaching.heartbeat import Heartbeat
from rrc_ros.teaching.set_point import STEP, Command, Knot, Piece, pursue, stepped
from rrc_ros.teaching.yielding import Admittance, Spring

LEASE = 0.2
"""Every command has begun to brake this long after the heartbeat that it rests on [s]."""

_HEADROOM = 0.98  # The share of each limit that is used, so that rounding never crosses it.
_RATE_CHANGE = 2.0  # Of the task's clock [1/s].
_SHORTEST_HOLD = 0.1  # [s]
_ARRIVED = 1e-3  # [rad]
_STILL_SPEED, _STILL_TIME = 0.05, 0.2  # An arm rests once it is this slow [rad/s] this long [s].
# How far from its set point an arm can rest, untouched and touched [rad]. An untouched stiff arm
# is at its set point: if its brakes cut a command short, going on from ours would jerk it.
_SPRING_SLACK, _STIFF_SLACK = (0.05, 0.35), (0.0, 0.01)


class Motion:
    """Moves the set point. Times are on the joint states' clock [s].

    Args:
        speed: The share of the plan's pace, and of each velocity limit, to move at.
        max_spring_torque: See `Spring`.

    Attributes:
        path: What the set point follows, on the task's clock. With none it comes to rest.
        beat: The newest state of the arm.
        refusal: Why the guard refused the last piece, if it did. The one before runs on to rest.
    """

    def __init__(self, task: Task, beat: Heartbeat, speed: float, max_spring_torque: float) -> None:
        self.guard, self.arm = Guard(task), task.arm
        self.path: Trajectory | None = None
        self.beat, self.refusal = beat, ""
        self._speed = speed
        self._fastest = _HEADROOM * speed * self.arm.max_velocity
        self._hardest = _HEADROOM * self.arm.max_acceleration
        yields = self.arm.profile.compliance.yields
        self._yielding = Spring(self.arm, max_spring_torque) if yields else Admittance(self.arm)
        self._slack = _SPRING_SLACK if yields else _STIFF_SLACK
        self._piece = Piece.resting(beat.position, beat.stamp)
        self._planned_for = self._stirred = -np.inf
        self._command: Command | None = None

    def feel(self, beat: Heartbeat) -> None:
        """Take the arm's newest state, whose continuous joints may have wrapped."""
        self.beat = replace(beat, position=self.arm.nearest_turn(beat.position, self.beat.position))
        self._yielding.feel(self.beat)
        if np.abs(beat.velocity).max() > _STILL_SPEED:
            self._stirred = beat.sampled
        if self.path is None:
            self._anchor(beat.stamp)

    def take_command(self) -> Command | None:
        """What must now be sent to the controller, once."""
        command, self._command = self._command, None
        return command

    def set_point(self, now: float) -> Knot:
        """Where the controller has been told to be."""
        return self._piece.state(now)

    @property
    def rest(self) -> Knot:
        """Where the set point ends if nothing more is sent."""
        return self._piece.knots[-1]

    def arrived(self, now: float) -> bool:
        """Whether the path is over, and nothing but a person keeps the set point from its end."""
        here = self.set_point(now)
        if self.path is None or here.at < self.path.end_time:
            return False
        return (
            self.beat.touching or np.abs(here.position - self.path.positions[-1]).max() < _ARRIVED
        )

    def swinging(self, now: float) -> bool:
        """Whether a spring is still in motion, untouched and far from its resting set point.

        Only once it rests does it show whether it came back, or was moved by something else.
        """
        return self._loose and self._astray(now)

    def origin(self, now: float) -> Knot:
        """The state from which a new path would be followed; its velocity is the path's own."""
        if self.path is None:
            return self.rest
        at = self._piece.committed(now).knots[-1].at
        return Knot(self._yielding.origin(self.path.position(at)), self.path.velocity(at), at)

    def begin(self, now: float, at: float) -> None:
        """Set the task's clock to `at` [s], to go on from rest where the arm really is."""
        self._anchor(now)
        since = max(now, self._piece.end)
        self.path, self._piece = None, Piece.resting(self.rest.position, since, at)
        self._planned_for = -np.inf
        self._yielding.restart(0 * self.rest.position)

    def shift(self, seconds: float) -> None:
        """The clock has jumped by this much."""
        self._piece = replace(self._piece, start=self._piece.start + seconds)
        self._planned_for += seconds

    def stay(self, now: float) -> None:
        """Take the present place as the path, so as to yield around it."""
        self.begin(now, self.rest.at)
        times = self.rest.at + np.array([-STEP, 0.0])
        self.path = Trajectory(times, np.array([self.rest.position] * 2))

    def follow(self, now: float, rate: float, guided: bool = False) -> None:
        """Make the next piece if one is due, with the clock heading for `rate`."""
        committed = self._piece.committed(now)
        until = min(now, self.beat.stamp) + LEASE
        free_from = committed.start + STEP * len(committed.knots)
        if now < self._piece.start or not self._planned_for + STEP / 2 < free_from <= until:
            return
        self._planned_for, self.refusal = free_from, ""
        advance = self._follow_hand if guided else partial(self._follow_path, self._speed * rate)
        piece = committed.continued(advance, until, self._hardest)
        if piece.moves or self._piece.moves:
            if violations := self.guard.violations(piece.trajectory):
                if self.path is not None:
                    self._yielding.restart(self.rest.position - self.path.position(self.rest.at))
                self.refusal = violations[0]
                return
            self._command = piece.command
        self._piece = piece

    def hold(self, now: float, release: bool) -> None:
        """Brake. With `release`, to where the arm is, so that it no longer presses on anything."""
        self.path = None
        if not (release or self._piece.moves):
            return  # It is at rest, or braking already.
        self._anchor(now)
        here = self.set_point(now)
        braking = max(float(np.abs(here.velocity / self._hardest).max()), _SHORTEST_HOLD)
        targets = [here.position + here.velocity * braking / 2]
        if now <= self._piece.start:  # It is at rest, or already braking.
            targets = [self.rest.position]
            here, braking = self.rest, max(self._piece.start - now, _SHORTEST_HOLD)
        if release:
            # Only the arm's own motion needs a braking distance; that of a blow does not.
            own = np.clip(self.beat.velocity, *np.sort([0 * here.velocity, here.velocity], axis=0))
            ahead = self.beat.position + own * (now - self.beat.sampled + braking / 2)
            targets.insert(0, self._allowed(ahead))
        ways = (self._way_to(here, target, braking) for target in targets)
        way = next((way for way in ways if not self.guard.violations(way)), None)
        if way is None:  # The last piece passed the guard, and ends at rest by itself.
            return
        end = way.positions[-1:]
        self._command = Command(0.0, way.times[-1:], end, np.zeros_like(end))
        self._piece = Piece.resting(end[0], now + way.end_time, here.at)

    def _anchor(self, now: float) -> None:
        """If something else has moved the resting arm, such as a pendant, never send it back."""
        if not self._loose and self._astray(now):
            self._piece = Piece.resting(self.beat.position, self._piece.end, self.rest.at)

    @property
    def _loose(self) -> bool:
        """Whether the arm is a spring that moves untouched."""
        stirring = 0 <= self.beat.sampled - self._stirred < _STILL_TIME
        return self.arm.profile.compliance.yields and stirring and not self.beat.touching

    def _astray(self, now: float) -> bool:
        beat = self.beat
        far = np.abs(beat.position - self.rest.position).max() > self._slack[beat.touching]
        return bool(far) and min(now, beat.sampled) >= self._piece.end

    def _allowed(self, position: Array) -> Array:
        return np.clip(position, self.arm.lower, self.arm.upper)

    def _way_to(self, here: Knot, target: Array, duration: float) -> Trajectory:
        """The cubic to rest at `target`, made to last long enough to keep within the limits."""
        velocity, distance = here.velocity, target - here.position
        for _ in range(30):
            mean = distance / duration
            ends = np.abs([6 * mean - 4 * velocity, 6 * mean - 2 * velocity]) / duration
            gentle = (ends <= self.arm.max_acceleration).all()
            if gentle and (np.abs(1.5 * mean - velocity / 4) <= self.arm.max_velocity).all():
                break
            duration *= 1.15
        positions, velocities = [here.position, target], [velocity, 0 * velocity]
        return Trajectory(np.array([0.0, duration]), np.array(positions), np.array(velocities))

    def _follow_path(self, wanted_rate: float, knot: Knot) -> Knot:
        assert self.path is not None
        change = _RATE_CHANGE * STEP
        rate = min(max(wanted_rate, knot.rate - change), knot.rate + change)
        if knot.at >= self.path.end_time:
            rate = 0.0
        velocity = rate * self.path.velocity(knot.at + STEP * (knot.rate + rate) / 2)
        return self._toward(
            knot, *self._yielding.target(self.path.position(knot.at), velocity), rate
        )

    def _follow_hand(self, knot: Knot) -> Knot:
        return self._toward(knot, *self._yielding.guided(knot.position), 0.0)

    def _toward(self, knot: Knot, position: Array, velocity: Array, rate: float) -> Knot:
        allowed = self._allowed(position)
        velocity = np.where(allowed == position, velocity, 0.0)
        return stepped(knot, pursue(knot, allowed, velocity, self._fastest, self._hardest), rate)
