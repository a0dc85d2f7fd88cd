"""When the arm may move, when it waits, and when it holds."""

from __future__ import annotations

from itertools import count
from typing import Literal

import numpy as np
from pydantic import Field

from rrc_ros.arm.goal import MotionGoal, move, within_limits
from rrc_ros.arm.model import Arm
from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.arrays import Array
from rrc_ros.contact.events import HIT, Event, Handling
from rrc_ros.errors import InputError, RrcError
from rrc_ros.execution.causes import USUAL, HoldCause, Wait, WaitCause, cause_of
from rrc_ros.execution.command_stream import CommandStream
from rrc_ros.execution.glances import Glances
from rrc_ros.execution.heartbeat import Heartbeat
from rrc_ros.execution.legs import Agenda, Leg
from rrc_ros.execution.progress import Mode, Progress, progress_state
from rrc_ros.execution.separation import Surroundings
from rrc_ros.execution.set_point import STEP, Command
from rrc_ros.execution.tracking import TrackingMonitor
from rrc_ros.execution.watchdog import Watchdog
from rrc_ros.geometry.layout import Layout
from rrc_ros.planning.requests import NEAR_START, Plan, PlanRequest
from rrc_ros.settings import Settings, validate
from rrc_ros.tracks import Sighting, placed

Hold = Literal["stopped", "paused", "fault"]
Why = Literal[HoldCause, WaitCause, ""]

HOLDS = ("stopped", "paused", "fault")
TICK = 0.02
"""How often to call `tick`, and to give a heartbeat [s]."""

_UNDER_WAY = ("moving", "returning")
_PLAN_PATIENCE = 10.0  # [s]
_GUARD_PATIENCE = 0.5  # How long the untouched arm may be kept from its plan [s].
_LOOK_PERIOD = 0.01  # Poses that come closer together are judged together, at the next tick [s].
_DWELL = 1.0  # At each end of a repeated task [s].
_DISABLED = "Nothing moves until `enable` is called."
_NO_PLANNER = "The planner does not answer; see whether it is running."
_RESTLESS = "There is no plan yet, because the scene keeps changing."


class ExecutorSettings(Settings):
    """The defaults are those for a real arm."""

    enabled: bool = Field(
        default=False, description="Whether the arm may move before `enable` is called."
    )
    speed: float = Field(default=0.25, ge=0.01, le=1, description="Share of the planned speed.")
    repeat: bool = Field(
        default=False, description="At the goal, return to the start and go again."
    )
    contact_rate: float = Field(
        default=0.4,
        ge=0,
        le=1,
        description="Share of its pace that the plan keeps while it is touched.",
    )
    max_spring_torque: float = Field(
        default=16.0,
        ge=1,
        le=100,
        description="The most that a yielding arm pulls back with [N m].",
    )
    heartbeat_timeout: float = Field(
        default=0.3, ge=0.05, le=10, description="A detector silent for this long is a fault [s]."
    )


class Executor:
    """Follows plans while all is well. A hold lasts until `resume`, whatever caused it.

    Waiting for someone who is tracked is no hold, and ends by itself.

    Times are on the joint states' clock [s]. After any call, send `take_command(now)` to the
    controller. A request that cannot be met raises `RrcError` and changes nothing.

    Args:
        goal: The task's own, which `start` carries out.
        first_id: Of the requests for plans; no earlier executor may have used it.

    Attributes:
        reason: Why it is in this `state`, for people.
        cause: The same in one word, if it holds or waits.
        plan: The plan that it follows, or last followed.
        runs: How often it has reached a goal other than by returning.
        orders: How often it has been given a goal, or told to forget one.
        watched: Set it while a person is known to be watching.
        unfit: Set it to why the controller must not be commanded, while that is so.
        scaling: Set it to the share of its speed that the arm itself allows.
        handling: Set it to what the gripper is doing, for its reports.
    """

    def __init__(
        self,
        arm: Arm,
        layout: Layout,
        goal: MotionGoal,
        settings: ExecutorSettings,
        first_id: int = 1,
    ) -> None:
        self.arm, self.settings = arm, settings
        self._around = Surroundings(arm, layout)
        self.state: Mode = "idle" if settings.enabled else "disabled"
        self.reason = "" if settings.enabled else _DISABLED
        self.cause: Why = ""
        self.plan: Plan | None = None
        self.runs, self.orders, self.watched = 0, 0, False
        self.unfit, self.scaling = "", 1.0
        self.handling: Handling = "empty"
        self.stream: CommandStream | None = None
        self._watchdog, self._agenda = Watchdog(settings.heartbeat_timeout), Agenda(arm, goal)
        self._ids, self._request = count(first_id), 0
        self._oldest_request = 0  # Plans for those since then go on from the same state.
        self._tracking, self._glances = TrackingMonitor(arm.profile), Glances()
        self._set_aside: tuple[Mode, str, Why] | None = None  # A hold, while guided or disabled.
        self._stopped_by = ""
        self._now = self._since = self._unrefused = self._looked = -np.inf

    # What it is told.

    def on_heartbeat(self, beat: Heartbeat) -> None:
        """Take the detector's newest heartbeat."""
        self._watchdog.beat = beat
        state = np.concatenate([beat.position, beat.velocity, beat.torque])
        if len(state) != 3 * self.arm.dof or not np.isfinite(state).all():
            return
        if self.stream is None:
            speed, cap = self.settings.speed, self.settings.max_spring_torque
            self.stream = CommandStream(self._around.guard, beat, self.goal.start, speed, cap)
        self.stream.feel(beat)

    def on_event(self, event: Event, now: float) -> None:
        """Hold at the onset of an off, a contact or a fault."""
        state: Hold = "fault" if event.kind == "fault" else "stopped"
        its_hold = event.id == self._stopped_by and self.state in ("stopped", "fault")
        if event.phase == "release" and its_hold:
            # By now it is known what stopped the arm. Brakes may be felt before they are reported.
            self.state, self.reason, self.cause = state, event.reason, cause_of(event)
        if event.phase != "onset" or event.kind == "correction":
            return
        if event.kind == "contact" and self.state == "guiding" and not event.reason.startswith(HIT):
            return  # It is the hand that has come to rest.
        if self._glances.is_a_hand(event, self._around, now):
            return
        first = self.state not in HOLDS and not (self._set_aside and self._set_aside[0] == "fault")
        away = event.peak_torque if event.kind == "contact" else None
        self.hold(now, state, event.reason, away, cause_of(event))
        if first or its_hold:
            self._stopped_by = event.id

    def on_sighting(self, sighting: Sighting, now: float) -> None:
        """Take a tracker's next pose, whatever it holds, and brake at once if that calls for it."""
        self._around.see(sighting, now)
        if self.stream and self.state in _UNDER_WAY and not 0 <= now - self._looked < _LOOK_PERIOD:
            self._looked = now
            self._look_around(self.stream, now)

    def on_plan(self, plan: Plan, now: float) -> None:
        """Follow `plan` if it is still wanted and safe; hold if there is no safe one."""
        if self.stream is None or not 0 < self._oldest_request <= plan.request <= self._request:
            return
        objection = f"There is no safe plan: {plan.error}"
        if plan.trajectory is not None and (violations := self._check(plan.trajectory, now)):
            objection = f"The guard refused the plan: {violations[0]}"
        if plan.trajectory is None or violations:
            if plan.request == self._request:  # An earlier one was for another layout.
                self.hold(now, "fault", objection, cause="no_way")
        elif self.state == "waiting":
            self.plan = plan
        else:
            self.plan, self.stream.path = plan, plan.trajectory
            if self.state == "planning" and plan.trajectory.start_time == 0:
                self.stream.usual_speed = self.stream.guard.speed_limit.usual_speed(plan.trajectory)
            if self.state == "planning":
                self._get_going(now)
            self._look_around(self.stream, now)

    def set_scene(self, layout: Layout, goal: MotionGoal, now: float) -> None:
        """Go on with another `layout`, or own `goal`. If the plan no longer fits, brake."""
        self._agenda.set_own(goal)
        self._around.set_layout(layout)
        if (stream := self.stream) is None:
            return
        stream.guard = self._around.guard
        if self.state not in ("disabled", "guiding") and (overlap := self._on_a_person(now)):
            self.hold(now, "fault", overlap, cause="person")
        if not self._request:
            return
        self._request, waiting_since = next(self._ids), self._since
        was_waiting = self.state == "planning"
        path = None if was_waiting or self.plan is None else self.plan.trajectory
        under_way = self._agenda.under_way
        if not under_way or (path is not None and self._check(path, now)):
            stream.brake(now)
            self._set_out(now, stream.rest.at if under_way else 0.0)
        if was_waiting:
            self._since, self.reason = waiting_since, _RESTLESS

    def tick(self, now: float) -> None:
        """Watch the detector and the arm, and keep the controller supplied."""
        elapsed, self._now = now - self._now, now
        if self.stream is None:
            return
        if elapsed < 0:
            self.stream.shift(elapsed)
        if self._around.tracking:
            self.stream.guard = self._around.guard
        steady = self._watchdog.is_steady(elapsed)
        if self.state in HOLDS and steady and not self.trouble(now):
            self.stream.give_back(now)
        elif self.state in HOLDS:
            self.stream.end_release()
        if self.state == "disabled" or self.state in HOLDS:
            return
        trouble = self.trouble(now) if steady else "The clock jumped, or the executor stalled."
        if self._watchdog.note(now, trouble):
            if self.state == "idle" and self.stream.path is None:
                self._watchdog.reset()
            elif fault := self._watchdog.fault(now):
                self.hold(now, "fault", fault)
        elif self._request and (overlap := self._on_a_person(now)):
            self.hold(now, "fault", overlap, cause="person")
        elif self.state == "planning":
            if now - self._since > _PLAN_PATIENCE:
                self.hold(now, "fault", self.reason or _NO_PLANNER)
        else:
            self._look_around(self.stream, now)
            self._move(self.stream, now)

    # What it is asked.

    def enable(self, now: float, on: bool = True) -> None:
        """Allow motion, which starts none; or brake, forget the goal and allow none."""
        if not on:
            self.cancel(now)
            if self.stream is not None:
                self.stream.brake(now)
            if self.state in HOLDS:
                self._set_aside = self.state, self.reason, self.cause
            self._enter(now, "disabled", _DISABLED)
        elif self.unfit:
            raise RrcError(self.unfit)
        elif self.state == "disabled":
            self._come_to_rest(now)

    def set_speed(self, speed: float) -> None:
        """Change the share of the planned speed. A moving arm takes it up gradually."""
        self.settings = validate(
            ExecutorSettings, self.settings.model_dump() | {"speed": speed}, "The executor"
        )
        if self.stream is not None:
            self.stream.speed = self.settings.speed

    def start(self, now: float) -> None:
        """Run the task, after going to its start if the arm is elsewhere."""
        away = np.abs(self.check_free(now).rest.position - self.goal.start).max() > NEAR_START
        self._go(now, ["start", "goal"] if away else ["goal"])

    def go_to(self, now: float, goal: Array) -> None:
        """Go from here to `goal` [rad], in the time that the way needs."""
        goal = within_limits(self.arm, goal, "goal")
        self.carry_out(now, move(self.arm, self.check_free(now).rest.position, goal))

    def carry_out(self, now: float, goal: MotionGoal) -> None:
        """Make that move, from wherever the arm is. It gets an id of its own."""
        self.check_free(now)
        if collision := self._around.fixed.collision(goal.end):
            raise InputError(f"The goal is in collision: {collision}.")
        self._go(now, [goal])

    def return_to_start(self, now: float) -> None:
        """Go to the task's start. Nothing teaches on the way."""
        self._go(now, ["start"])

    def guide(self, now: float, on: bool = True) -> None:
        """Begin or cease to follow a person's hand. A hold allows it, and returns afterwards."""
        if on and self.state != "guiding":
            stream = self._healthy(now)
            if self.state in HOLDS:
                self._set_aside = self.state, self.reason, self.cause
            else:
                self.cancel(now)
            stream.begin(now, stream.rest.at)
            self._enter(now, "guiding")
        elif on:
            return
        elif self.state == "guiding" and self._set_aside and self.stream:
            self.stream.brake(now)
            self._come_to_rest(now)
        elif self.state == "guiding":
            self.cancel(now)
        else:
            raise RrcError(f"The arm is not being guided; the executor is {self.state}.")

    def cancel(self, now: float) -> None:
        """Come to rest and forget the goal. A hold stays."""
        self._agenda.legs, self.orders = [], self.orders + 1
        if self.stream is not None and self.state not in (*HOLDS, "disabled"):
            self.stream.brake(now)
            self._come_to_rest(now)

    def hold(
        self, now: float, state: Hold, reason: str, away: Array | None = None, cause: Why = ""
    ) -> None:
        """Brake, give back any force, and stay until `resume`.

        A later cause replaces an earlier one only if it is a fault.

        Args:
            away: The torque of something that the arm has run into, to back away from [N m].
            cause: By default the usual one of that `state`.
        """
        if self.state == "disabled":
            return
        if (stream := self.stream) is not None:
            beat = stream.beat
            seen = not self.trouble(now) and now - beat.sampled < self.settings.heartbeat_timeout
            if away is None and beat.touching and beat.cause == "object":
                away = beat.torque
            if self.state not in HOLDS or (seen and away is not None):
                stream.hold(now, seen and (beat.touching or away is not None), away)
        if self._set_aside:
            self._come_to_rest(now)
        if state == "fault":
            self._stopped_by = ""  # What explains an earlier cause does not explain this one.
        if self.state not in HOLDS or (state == "fault" and self.state != "fault"):
            self._enter(now, state, reason, cause or USUAL[state])

    def resume(self, now: float) -> None:
        """End a hold, and go on from where the arm is."""
        if self.state not in HOLDS:
            raise RrcError(f"There is no hold to resume from; the executor is {self.state}.")
        stream = self._healthy(now)
        if self.state == "stopped" and stream.beat.touching:
            raise RrcError("The arm is still being touched; let go of it, or `guide` it off.")
        if self.cause == "object" and stream.backing_off(now):
            # Until then the detector takes any new touch for the old one.
            raise RrcError("The arm is still backing off; let it come to rest first.")
        self._stand_clear(now)
        if self.busy:
            self._set_out(now, stream.rest.at if self._agenda.midway else 0.0)
        else:
            self._enter(now, "idle")

    # What it says.

    @property
    def goal(self) -> MotionGoal:
        """The task's own."""
        return self._agenda.own

    @property
    def layout(self) -> Layout:
        """The one in force, with what is tracked where it was last seen."""
        return placed(self._around.layout, self.sightings)

    @property
    def sightings(self) -> tuple[Sighting, ...]:
        """Where it believes everything to be that is tracked, and has been seen."""
        return self._around.sightings

    @property
    def crowded(self) -> bool:
        """Whether it could not move now, for someone who is too near or has been lost."""
        return self._around.crowded

    @property
    def busy(self) -> bool:
        """Whether it has a goal, though it may wait or hold."""
        return bool(self._agenda.legs)

    def take_command(self, now: float) -> Command | None:
        """What must be sent to the controller, once; unless a stall has outdated it by `now`."""
        command = self.stream.take_command() if self.stream else None
        if command and now > command.start + STEP + self.settings.heartbeat_timeout:
            return None  # The arm has come to rest, and this would make it leap.
        return command

    def request(self, now: float) -> PlanRequest | None:
        """What a plan made now must do, or None if none is wanted."""
        if self.stream is None or not self._request:
            return None
        origin = self.stream.origin(now)
        state = origin.at, origin.position, origin.velocity
        return PlanRequest(self._request, *state, self._agenda.aim, self.sightings)

    def progress(self, now: float) -> Progress:
        """The report for the interpreter."""
        at = self.stream.set_point(now).at if self.stream else 0.0
        touched = self._watchdog.beat is not None and self._watchdog.beat.touching
        plan = self.plan.id if self.plan else -1
        state = progress_state(self.state, self.cause, self._agenda.aim.teaches)
        return Progress(now, at, state, plan, self.watched, touched, self.sightings, self.handling)

    def trouble(self, now: float) -> str:
        """Why the arm must not move now. Empty if it may."""
        beat = self._watchdog.beat
        if (silence := self._watchdog.silence(now)) or beat is None:
            return silence
        if self.unfit or self.scaling <= 0:
            return self.unfit or "The arm allows no speed; see whether its program is paused."
        usable = self.stream is not None and self.stream.beat.stamp == beat.stamp
        return beat.trouble or ("" if usable else "The arm's state is not known.")

    def check_free(self, now: float) -> CommandStream:
        """Raise `RrcError` unless it would take a goal now. It changes nothing."""
        if self.state in HOLDS or (self._set_aside and self.state == "guiding"):
            reason = self._set_aside[1] if self._set_aside else self.reason
            raise RrcError(f"The arm is holding ({reason}); call `resume` first.")
        stream = self._healthy(now)
        self._stand_clear(now)
        return stream

    def _look_around(self, stream: CommandStream, now: float) -> None:
        """Slow, wait or go on, as the people and things that are tracked allow."""
        around, waiting = self._around, self.state == "waiting"
        if self.state == "guiding" or not (around.tracking or waiting):
            stream.braking = np.inf
            return
        places = np.array([stream.beat.position, stream.expected(now)])
        # Whoever pushes the arm moves it themselves, and must not be fought for that.
        velocity = stream.set_point(now).velocity * (not stream.giving_way)
        wait = around.crowding(now, places, velocity, waiting)
        stream.guard, stream.braking = around.guard, around.braking
        if self._request and self.plan:
            wait = wait or around.blocking(self._rest_of(self.plan.trajectory, now))
        if wait and self._request and not waiting:
            stream.brake(now)
            self._request = next(self._ids)  # From rest there may be a way that there was not.
            self._enter(now, "waiting", wait.reason, wait.cause)
        elif wait:
            self._keep_still(stream, now, wait)
        elif waiting and not stream.giving_way:
            self._go_on(stream, now)

    def _keep_still(self, stream: CommandStream, now: float, wait: Wait) -> None:
        """It still gives way, but does not go back to where it was pushed from."""
        if self.state == "waiting":
            self.cause, self.reason = wait
        if stream.path is not None and not stream.giving_way:
            stream.brake(now)

    def _go_on(self, stream: CommandStream, now: float) -> None:
        """By the plan that it has, which needs no planner, unless it has been moved off that."""
        assert self.plan is not None
        path, at = self.plan.trajectory, stream.rest.at
        stream.brake(now)
        if path is None or np.abs(path.position(at) - stream.rest.position).max() > NEAR_START:
            self._set_out(now, at)
        else:
            stream.begin(now, at)
            stream.path = path
            self._get_going(now)

    def _move(self, stream: CommandStream, now: float) -> None:
        beat = stream.beat
        if self.state == "guiding":
            stream.follow_hand(now)
        elif beat.touching and (excess := stream.guard.excess_force(beat.position, beat.torque)):
            self.hold(now, "fault", f"A force of {excess}.", cause="force")
            return
        elif stream.path is not None or beat.touching:
            if stream.path is None:
                stream.stay(now)
            at, speed = stream.set_point(now).at, self.settings.speed
            pace = self.scaling * (self.plan.share(at, speed) if self.plan else 1)
            stream.follow(now, pace * (self.settings.contact_rate if beat.touching else 1))
        else:
            return
        self._review(stream, now)

    def _review(self, stream: CommandStream, now: float) -> None:
        """Hold if the guard or the controller keeps the arm from its plan; or end the leg."""
        beat = stream.beat
        if beat.touching or not stream.refusal:
            self._unrefused = now
        over = self.state in _UNDER_WAY and stream.arrived(now)
        rested = now - self._since > _DWELL
        objection = self._tracking.objection(
            beat, stream.expected(beat.sampled), stream.planned(beat.sampled), over
        )
        if now - self._unrefused > _GUARD_PATIENCE:
            self.hold(
                now, "fault", f"The guard refused a command: {stream.refusal}", cause="no_way"
            )
        elif objection:
            controller = self.arm.profile.driver.controller
            remedy = f"see whether {controller} is active, and what it logs"
            self.hold(now, "fault", f"{objection}; {remedy}.")
            stream.rebase(now)
        elif over and not self._tracking.short:
            self.runs += self.state == "moving"
            self._agenda.arrive(self.settings.repeat)
            self._enter(now, "idle")
        elif self.state == "idle" and self.busy and rested and not beat.touching:
            self._set_out(now, 0.0)

    def _get_going(self, now: float) -> None:
        self._enter(now, "moving" if self._agenda.aim.teaches else "returning")

    def _go(self, now: float, legs: list[Leg]) -> None:
        self.check_free(now).brake(now)
        self._agenda.legs, self.orders = legs, self.orders + 1
        self._set_out(now, 0.0)

    def _set_out(self, now: float, at: float) -> None:
        assert self.stream is not None
        self.stream.begin(now, at)
        if not at:
            self._agenda.set_out(self.stream.rest.position, next(self._ids))
        self._enter(now, "planning")

    def _come_to_rest(self, now: float) -> None:
        """Be idle, or in the hold that guiding or disabling had set aside."""
        status, self._set_aside = self._set_aside or ("idle", "", ""), None
        self._enter(now, *status)

    def _on_a_person(self, now: float) -> str:
        assert self.stream is not None
        places = np.array([self.stream.beat.position, self.stream.expected(now)])
        overlap = self._around.fixed.person_collision(places)
        return f"A person is where the arm is: {overlap}." if overlap else ""

    def _stand_clear(self, now: float) -> None:
        if overlap := self._on_a_person(now):
            raise RrcError(f"{overlap} They must step back, or `guide` the arm off.")

    def _enter(self, now: float, state: Mode, reason: str = "", cause: Why = "") -> None:
        self.state, self.reason, self.cause = state, reason, cause
        self._since = self._unrefused = now
        self._watchdog.reset()
        self._tracking.restart()
        if state not in (*_UNDER_WAY, "waiting"):
            self._request = self._oldest_request = next(self._ids) if state == "planning" else 0

    def _check(self, path: Trajectory, now: float) -> list[str]:
        """The guard's objections to what is left of `path`, but for what may move off."""
        if path.positions.shape[1] != self.arm.dof:
            return ["it has the wrong number of joints."]
        rest = self._rest_of(path, now)
        return [] if rest is None else self._around.fixed.violations(rest)

    def _rest_of(self, path: Trajectory | None, now: float) -> Trajectory | None:
        assert self.stream is not None
        if path is None:
            return None
        at = max(self.stream.set_point(now).at, path.start_time)
        return None if at > path.end_time - TICK else path.between(at, path.end_time)

    def _healthy(self, now: float) -> CommandStream:
        if self.state == "disabled":
            raise RrcError("The arm is not enabled; call `enable` first.")
        if trouble := self.trouble(now):
            raise RrcError(f"The arm must not move: {trouble}")
        assert self.stream is not None
        if self.stream.swinging(now):
            raise RrcError("The arm is still swinging; let it come to rest first.")
        return self.stream
