"""Labelled pushes on a still Panda, and a fast Panda that nobody touches."""

from __future__ import annotations

import time
from collections.abc import Iterable
from functools import cache, partial
from itertools import count
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rrc_ros.arm.model import Arm, load_arm
from rrc_ros.arrays import Array
from rrc_ros.bags.csv_table import read_table
from rrc_ros.bags.log_columns import recognise
from rrc_ros.bags.logs import Log, read_log
from rrc_ros.contact.detector import detect
from rrc_ros.contact.dynamics import Dynamics, with_payload
from rrc_ros.contact.events import Event, Sample

EARLY, LATE = 0.05, 0.1
"""An onset may come this long before a labelled contact, or after its end [s]."""

Onsets = list[tuple[str, float]]
"""The kind of each event, and when it was raised [s]."""


class Score(NamedTuple):
    """Every event is false that is not the first correction of a labelled contact."""

    labelled: int
    found: int
    median_delay_ms: float
    false_events: int
    free_motion_events: int
    threshold: float = 0.0


def released(arm: Arm, samples: Iterable[Sample]) -> list[Event]:
    """What `rrc detect` lists."""
    return [event for event in detect(arm, samples) if event.phase == "release"]


@cache
def free_motion(data: Path) -> tuple[Arm, Log]:
    """That Panda has no hand."""
    arm = with_payload(load_arm("panda"), 0.0)
    return arm, read_log(data / "panda_free_motion_gpl/excitation.csv", arm)


@cache
def labelled(data: Path) -> list[tuple[Log, Array]]:
    """Each recording with the start and end of its contacts [s], shape (contacts, 2)."""
    arm, recordings = load_arm("panda"), []
    for path in sorted((data / "panda_pushes").glob("*.csv")):
        log = read_log(path, arm)
        _, table = read_table(path, {"label": {}}, partial(recognise, profile=arm.profile))
        edges = np.diff(table["label"], prepend=0, append=0)
        recordings.append((log, np.c_[log.time[edges[:-1] > 0], log.time[edges[1:] < 0]]))
    return recordings


def score(data: Path, onsets: list[Onsets], free_motion_events: int) -> Score:
    """Judge the `onsets` of each labelled recording."""
    delays, contacts, events = [], 0, 0
    for (_, spans), raised in zip(labelled(data), onsets, strict=True):
        corrections = [at for kind, at in raised if kind == "correction"]
        for start, end in spans:
            delays += [at - start for at in corrections if start - EARLY <= at <= end + LATE][:1]
        contacts, events = contacts + len(spans), events + len(raised)
    delay = 1000 * float(np.median(delays))
    return Score(contacts, len(delays), delay, events - len(delays), free_motion_events)


def ours(data: Path) -> Score:
    """The shipped profile, unchanged."""
    arm = load_arm("panda")
    onsets = [[(e.kind, e.detected) for e in released(arm, log)] for log, _ in labelled(data)]
    return score(data, onsets, len(released(*free_motion(data))))


def cost(data: Path) -> float:
    """The detector's processor time for a sample at 1 kHz [us]."""
    arm, log = free_motion(data)
    samples, start = list(log), time.process_time()
    released(arm, samples)
    return 1e6 * (time.process_time() - start) / len(samples)


def rivals(data: Path) -> dict[str, Score]:
    """The least fixed thresholds that survive the free motion: in whole N m, and in tenths."""
    arm, (bare, moving) = load_arm("panda"), free_motion(data)
    in_motion = np.linalg.norm(_residual(bare, moving), axis=1)
    at_rest = []
    for log, _ in labelled(data):
        residual = _residual(arm, log)
        offset = residual[log.time < log.time[0] + 0.4].mean(axis=0)
        at_rest.append((log.time, np.linalg.norm(residual - offset, axis=1)))
    scores = {}
    for name, step in (("fixed", 1.0), ("best_fixed", 0.1)):
        limits = (round(step * index, 1) for index in count(1))
        least = next(limit for limit in limits if not _crossings(moving.time, in_motion, limit))
        onsets = [_crossings(*signal, least) for signal in at_rest]
        scores[name] = score(data, onsets, 0)._replace(threshold=least)
    return scores


def _residual(arm: Arm, log: Log, gain: float = 25.0) -> Array:
    """The textbook first-order momentum observer, on the same model as ours [N m]."""
    dynamics, residual = Dynamics(arm), np.zeros_like(log.effort)
    before, _ = dynamics.momentum(log.position[0], log.velocity[0])
    for row, step in enumerate(np.diff(log.time), start=1):
        momentum, bias = dynamics.momentum(log.position[row], log.velocity[row])
        external = (momentum - before) / step + bias - log.effort[row]
        share = 1.0 if row == 1 else -np.expm1(-gain * step)
        residual[row] = residual[row - 1] + share * (external - residual[row - 1])
        before = momentum
    return residual


def _crossings(times: Array, sizes: Array, threshold: float) -> Onsets:
    """On after 20 ms above `threshold`; off after 50 ms below 70% of it."""
    onsets, on, since = [], False, None
    for now, size in zip(times.tolist(), sizes.tolist(), strict=True):
        if on == (size > (0.7 * threshold if on else threshold)):
            since = None
        elif since is None:
            since = now
        elif now - since >= (0.05 if on else 0.02) - 1e-9:
            on, since = not on, None
            onsets += [("correction", now)] * on
    return onsets
