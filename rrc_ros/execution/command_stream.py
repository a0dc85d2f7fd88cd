"""Guarded commands that follow a plan, yield to a person, or hold."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.arrays import Array
from rrc_ros.execution.bounds import NearSolids, inside_limits
from rrc_ros.execution.compliance import Admittance, Spring
from rrc_ros.execution.heartbeat import Heartbeat
from rrc_ros.execution.retreat import Retreat
from rrc_ros.execution.set_point import STEP, Command, Knot, Piece, overshoot
from rrc_ros.planning.guard import Guard

LEASE = 0.2
"""Every command has begun to brake this long after the heartbeat that it rests on [s]."""

LINGERING = 2.0
"""Whoever touched the arm counts as near it for this long [s]."""

_HEADROOM = 0.98  # The share of each limit that is used, so that rounding never crosses it.
_TRAILING = 0.96  # Likewise, of the speed near a person, which varies more between knots.
_WAITING = 1.5  # How much slower a set point goes for what the arm is too fast.
_STRAINED = 0.5  # Beyond this `strain`, an arm that is let go could pass the speed limit.
_OVERPOWERED = 0.1  # A stiff arm that is forced this far from its set point is not following [rad].
_IN_TIME = 0.6  # The share of the time left for braking that is used, since that time shrinks.
_LAG = 0.06  # Of the servos, and of the detector, at most [s].
_RATE_CHANGE = 2.0  # Of the task's clock [1/s].
_ARRIVED = 1e-3  # [rad]
_STILL_SPEED, _STILL_TIME = 0.05, 0.2  # An arm rests once it is this slow [rad/s] this long [s].
# How far from its set point an arm can rest, untouched and touched [rad]. An untouched stiff arm
# is at its set point: if its brakes cut a command short, going on from ours would jerk it.
_SPRING_SLACK, _STIFF_SLACK = (0.05, 0.35), (0.0, 0.01)


class CommandStream:
    """Moves the set point. Times are on the joint states' clock [s].

    Args:
        near: Continuous joints count their turns so as to begin nearest this [rad].
        speed: The share of the plan's pace to move at.
        max_spring_torque: See `Spring`.

    Attributes:
        path: What the arm follows, on the task's clock. With none it comes to rest.
        usual_speed: The fastest that `path` may take the hand past a person [m/s of that clock].
        braking: Unless it gives way, it goes slowly enough to stop well within this time [s].
        beat: The newest state of the arm, with continuous joints unwrapped.
        refusal: Why the guard refused the last piece, if it did. The one before runs on to rest.
    """

    def __init__(
        self, guard: Guard, beat: Heartbeat, near: Array, speed: float, max_spring_torque: float
    ) -> None:
        self.guard, self.arm, self.speed = guard, guard.arm, speed
        self.path: Trajectory | None = None
        self.usual_speed, self.braking, self.refusal = np.inf, np.inf, ""
        self.beat = replace(beat, position=self.arm.nearest_turn(beat.position, near))
        self._reported = beat.position
        self._fastest = _HEADROOM * self.arm.max_velocity
        self._hardest = _HEADROOM * self.arm.max_acceleration
        self._yields = self.arm.profile.compliance.yields
        self._compliance = (
            Spring(self.arm, max_spring_torque) if self._yields else Admittance(self.arm)
        )
        self._slack = _SPRING_SLACK if self._yields else _STIFF_SLACK
        self._piece = Piece.resting(self.beat.position, beat.stamp)
        self._sent = self._moved_until = self._stirred = self._touched = -np.inf
        self._retreat: Retreat | None = None
        self._command: Command | None = None
        self._lag = _LAG + self.arm.profile.driver.command_lag
        self._untouched = deque([self.beat], maxlen=round(_LAG / (STEP / 2)))

    def feel(self, beat: Heartbeat) -> None:
        """Take the arm's newest state, whose continuous joints may have wrapped."""
        self._reported = beat.position
        self.beat = replace(beat, position=self.arm.nearest_turn(beat.position, self.beat.position))
        set_point = self.set_point(beat.stamp).position
        self._compliance.feel(self.beat, set_point, self.planned(beat.stamp))
        if np.abs(beat.velocity).max() > _STILL_SPEED:
            self._stirred = beat.sampled
        if beat.touching:
            self._touched = beat.stamp
        else:
            self._untouched.append(self.beat)
        if self.path is None and not beat.trouble:
            self._anchor(beat.stamp)

    def take_command(self) -> Command | None:
        """What must now be sent to the controller, once."""
        command, self._command = self._command, None
        return command

    def set_point(self, now: float) -> Knot:
        """Where the controller has been told to be."""
        return self._piece.state(now)

    def planned(self, now: float) -> Array:
        """Where the path is, or without one the set point [rad]."""
        here = self.set_point(now)
        return here.position if self.path is None else self.path.position(here.at)

    def expected(self, now: float) -> Array:
        """Where that puts the untouched arm, with its load [rad]."""
        return self.set_point(now).position + self._compliance.sag

    @property
    def rest(self) -> Knot:
        """Where the untouched arm ends if nothing more is sent."""
        last = self._piece.knots[-1]
        return last._replace(position=last.position + self._compliance.sag)

    @property
    def giving_way(self) -> bool:
        """Whether the arm is touched, or just was."""
        return self._compliance.letting_go

    def arrived(self, now: float) -> bool:
        """Whether the path is over, and nothing but a person keeps the arm from its end."""
        if self.path is None or self.set_point(now).at < self.path.end_time:
            return False
        end = self.path.positions[-1]
        return self.beat.touching or np.abs(self.expected(now) - end).max() < _ARRIVED

    def swinging(self, now: float) -> bool:
        """Whether the arm is still in motion, untouched and far from its resting set point.

        Only once it rests does it show whether it came back, or was moved by something else.
        """
        return self._stirring and not self.beat.touching and self._astray(now)

    def backing_off(self, now: float) -> bool:
        """Whether a hold's release has yet to run its time."""
        return self._retreat is not None and not self._retreat.is_late(now)

    def origin(self, now: float) -> Knot:
        """The state from which a new path would be followed; its velocity is the path's own."""
        if self.path is None:
            return self.rest
        at = self._piece.committed(now).knots[-1].at
        return Knot(self._compliance.origin(self.path.position(at)), self.path.velocity(at), at)

    def begin(self, now: float, at: float) -> None:
        """Set the task's clock to `at` [s], to go on from rest where the arm really is."""
        self.path = self._retreat = None
        self._anchor(now)
        self._piece = self._piece.at_clock(at)
        self._compliance.settle(self.rest.position)

    def shift(self, seconds: float) -> None:
        """The clock has jumped by this much."""
        self._piece = replace(self._piece, start=self._piece.start + seconds)
        self._moved_until += seconds

    def stay(self, now: float) -> None:
        """Take the present place as the path, so as to yield around it."""
        self.begin(now, self.rest.at)
        times = self.rest.at + np.array([-STEP, 0.0])
        self.path = Trajectory(times, np.array([self.rest.position] * 2))

    def follow(self, now: float, rate: float) -> None:
        """Go on along the path, with the task's clock heading for `rate`."""
        if self._due(now):
            assert self.path is not None
            ahead = self.set_point(now).at + np.array([0, self.speed * LEASE])
            pace = self.path.position(ahead), self.path.velocity(ahead), self.usual_speed
            rate = min(rate, float(self.guard.speed_limit.unhurried(*pace).min()))
            # A pushed spring is far from its set point, and the guard sees only that.
            places = [self.set_point(now).position] + [self.beat.position] * self.giving_way
            rate *= min(self.guard.speed_limit.astray(pace[0], q - pace[0][0]) for q in places)
            self._extend(now, partial(self._along_path, self.speed * rate))

    def follow_hand(self, now: float) -> None:
        """Go where a person leads."""
        if self._due(now):
            self._extend(now, lambda knot, _: (self._compliance.guided(knot.position), 0.0))

    def brake(self, now: float) -> None:
        """Come to rest as soon as the limits allow."""
        self.path = self._retreat = None
        if now >= self._piece.end:
            return
        committed = self._piece.committed(now)
        piece = committed.continued(lambda knot, _: knot, -np.inf, self._hardest)
        old = self._piece.trajectory()
        # A piece that the guard still passes comes to rest by itself, if a little later.
        if not self.guard.violations(piece.trajectory()) or self.guard.violations(old):
            self._send(piece)

    def hold(self, now: float, release: bool = False, away: Array | None = None) -> None:
        """Brake. With `release`, go on to give back any force for as long as `give_back` is called.

        Args:
            away: The torque of something that it has run into, to back away from [N m].
        """
        self.brake(now)
        if release:
            self._compliance.settle(self.beat.position)
            self._retreat = Retreat(self.arm, now, self.rest.position, away, self._untouched[0])
            self.give_back(now)

    def give_back(self, now: float) -> None:
        """Go on with a hold's release, if that is not over."""
        retreat = self._retreat
        if retreat is None or not self._due(now):
            return
        here = self.set_point(now)
        lag = np.abs(here.position - self.beat.position) - self._lag * np.abs(here.velocity)
        if not self._yields and lag.max() > _OVERPOWERED:
            self.end_release()  # Its controller may have given up, and would leap to a new piece.
            return
        if (place := retreat.update(self.beat, now)) is not None:
            self._compliance.settle(place)
        if retreat.is_over(now, here):
            self.brake(now)
            return

        def law(knot: Knot, _: float) -> tuple[Array, float]:
            if (velocity := retreat.retracing(knot.position, now)) is None:
                velocity = self._compliance.giving_back(knot.position, retreat.velocity)
            return velocity, 0.0

        self._extend(now, law)

    def end_release(self) -> None:
        """The arm's state is not to be trusted, so let the last piece run out."""
        self._retreat = None

    def rebase(self, now: float) -> None:
        """Take the arm's own position for the set point, which the controller has not used."""
        self.path = self._retreat = None
        self._piece = Piece.resting(self._here, now, self.rest.at)
        self._send(self._piece.committed(now))

    def _due(self, now: float) -> bool:
        """In contact every heartbeat is answered, and otherwise every other."""
        return self.giving_way or not 0 <= now - self._sent < 0.75 * STEP

    def _extend(self, now: float, law: Callable[[Knot, float], tuple[Array, float]]) -> None:
        """Make the next piece, in which `law` gives the velocity and rate after each step."""
        committed, limit = self._piece.committed(now), self.guard.speed_limit
        allowed = self._allowed_speed(committed.knots[-1].position)
        seconds = np.inf if self.giving_way else max(_IN_TIME * self.braking, 1e-6)
        fastest = np.minimum(self._fastest, seconds * self._hardest)
        # A stiff arm goes where its set point does, so that must slide along what it is pushed at.
        slides = self.giving_way and not self._yields
        solids = NearSolids(self.guard.clearance, committed.knots[-1].position) if slides else None

        def advance(knot: Knot, step: float) -> Knot:
            velocity, rate = law(knot, step)
            velocity = solids.along(knot.position, velocity) if solids else velocity
            velocity = inside_limits(self.arm, knot.position, velocity, self._hardest)
            excess = overshoot(velocity, fastest)
            if allowed < np.inf:
                # A set point that trails the arm slows it, and needs no room to overshoot.
                stretch = self.beat.position - knot.position
                trails = bool(np.linalg.norm(stretch) > _SPRING_SLACK[0] and stretch @ velocity > 0)
                most = max(allowed, _TRAILING * self.arm.profile.limits.speed_near_person * trails)
                excess = max(excess, float(limit.link_speeds(knot.position, velocity)[0]) / most)
            change = velocity / excess - knot.velocity
            if (jerk := overshoot(change, self._hardest * step)) == 1:
                return knot.stepped(step, velocity / excess, rate / excess)
            return knot.stepped(step, knot.velocity + change / jerk, rate / excess)

        piece = committed.continued(advance, min(now, self.beat.stamp) + LEASE, self._hardest)
        self._sent, self.refusal = now, ""
        if not (piece.moves or now < self._piece.end):
            self._piece = piece
        elif violations := self.guard.command_violations(
            piece.trajectory(len(committed.knots) - 1)
        ):
            self.refusal = violations[0]
        else:
            self._send(piece)

    def _allowed_speed(self, position: Array) -> float:
        """Of any link, for a set point at `position` [rad], in m/s."""
        beat, limit, strain = self.beat, self.guard.speed_limit, self._compliance.strain
        near = 0 <= beat.stamp - self._touched < LINGERING or strain > _STRAINED
        allowed = float(limit.allowed(np.zeros(1) if near else limit.distances(position))[0])
        if not self._yields or allowed == np.inf or beat.touching:
            return allowed
        # A spring that is catching up is faster than its set point, which then waits for it.
        # So would one be whose load is really a hand, when that lets go.
        ahead = float(limit.link_speeds(beat.position, beat.velocity)[0]) - allowed
        spared = max(_WAITING * ahead / allowed, 2 * (strain - _STRAINED), 0.0)
        return allowed * (1 - min(spared, 0.8))

    def _send(self, piece: Piece) -> None:
        """In the driver's own count of turns, or a controller could take the long way round."""
        path, self._piece = piece.trajectory(), piece
        self._moved_until = piece.end  # The servos take a little longer.
        assert path.velocities is not None
        turns = self._reported - self.beat.position
        self._command = Command(piece.start, path.times, path.positions + turns, path.velocities)

    def _along_path(self, wanted_rate: float, knot: Knot, step: float) -> tuple[Array, float]:
        assert self.path is not None
        change = _RATE_CHANGE * step
        rate = min(max(wanted_rate, knot.rate - change), knot.rate + change)
        if knot.at >= self.path.end_time or (self.beat.touching and self.beat.cause == "object"):
            rate = 0.0
        velocity = rate * self.path.velocity(knot.at + step * (knot.rate + rate) / 2)
        return self._compliance.following(
            knot.position, self.path.position(knot.at), velocity
        ), rate

    def _anchor(self, now: float) -> None:
        """If something else has moved the resting arm, such as a pendant, never send it back."""
        if not (self._stirring or self._retreat) and self._astray(now):
            self._piece = Piece.resting(self._here, self._piece.end, self.rest.at)
            self._compliance.settle(self.beat.position)

    @property
    def _here(self) -> Array:
        """The set point of an arm that rests where this one is. A spring's stays within limits."""
        position = self.beat.position - self._compliance.sag
        return np.clip(position, self.arm.lower, self.arm.upper) if self._yields else position

    @property
    def _stirring(self) -> bool:
        return 0 <= self.beat.sampled - self._stirred < _STILL_TIME

    def _astray(self, now: float) -> bool:
        beat = self.beat
        far = np.abs(beat.position - self.rest.position).max() > self._slack[beat.touching]
        return bool(far) and min(now, beat.sampled) >= self._moved_until + _STILL_TIME
