"""Logs as tools write them give the numbers that were put in."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from rrc_ros.arm.model import load_arm
from rrc_ros.bags.logs import read_log
from rrc_ros.errors import InputError

TIME = 50 + np.arange(20) / 100
Q = np.array([0, -0.3, 0, -2, 0, 1.7, 0.8]) + 0.5 * (TIME[:, None] - 50)
DQ, TAU = np.full_like(Q, 0.5), 3 * Q
JITTER = 0.003 * (np.arange(20) % 3)


@pytest.fixture
def read(tmp_path, panda):
    def read(header, rows, arm=panda, topic=None):
        lines = (",".join(map(str, row)) for row in [header, *rows])
        (tmp_path / "log.csv").write_text("\n".join(lines))
        return read_log(tmp_path / "log.csv", arm, topic)

    return read


def assert_whole(log):
    found = np.c_[log.time, log.position, log.velocity, log.effort]
    assert_allclose(found, np.c_[TIME, Q, DQ, TAU], atol=1e-9)


def indexed(*patterns, count=7):
    return [pattern.format(index) for pattern in patterns for index in range(count)]


def of_topic(topic, arm):
    fields = ("position", "velocity", "effort")
    return [f"{topic}/{joint}/{field}" for field in fields for joint in arm.joint_names]


def test_libfrankas_older_names_and_its_milliseconds(read):
    names = indexed(" q[{}]", " q_d[{}]", " dq[{}]", " tau_J[{}]", " tau_J_d[{}]")
    columns = np.c_[Q, 0 * Q, DQ, TAU, 0 * Q]
    assert_whole(read(["duration", *names], np.c_[1000 * TIME, columns]))
    assert_whole(read(["time [s]", *names], np.c_[TIME, columns]))
    with pytest.raises(InputError, match=r"time \[s\]"):
        read(["time", *names], np.c_[TIME, columns])
    with pytest.raises(InputError, match=r"no values of state.tau_J\[0\]"):
        read(["time", *names[:21]], np.c_[1000 * TIME, columns[:, :21]])


def test_plotjugglers_topics_share_a_file(read, panda):
    stamp = [f"/left/franka/joint_states/header/stamp/{part}" for part in ("sec", "nanosec")]
    header = ["__time", *stamp, *of_topic("/left/franka/joint_states", panda)]
    rows = []
    for time, late, values in zip(TIME, JITTER, np.c_[Q, DQ, TAU], strict=True):
        rows += [[time + late, 50, 1e9 * (time - 50), *values, *[""] * 21]]
        rows += [[time + late + 1e-3, *[""] * 23, *values[:14], *[1] * 7]]
    assert_whole(read(header + of_topic("/merged", panda), rows))
    assert (read(header + of_topic("/merged", panda), rows, topic="merged").effort == 1).all()
    with pytest.raises(InputError, match="choose one with --topic"):
        read([name.replace("franka", "a") for name in header] + of_topic("/merged", panda), rows)


def test_plotjugglers_wrench_is_joined_to_the_joint_states_that_follow(read):
    arm = load_arm("ur")
    wrench = [
        f"/{arm.profile.effort.topic}/wrench/{p}/{a}" for p in ("force", "torque") for a in "xyz"
    ]
    rows = []
    for time, q in zip(TIME, Q[:, :6], strict=True):
        rows += [[time, *q, *DQ[0, :6], *[9] * 6, *[""] * 6]]
        rows += [[time + 0.009, *[""] * 18, 0, 0, 0, 0, 0, time]]
    log = read(["__time", *of_topic("/joint_states", arm), *wrench], rows, arm)
    assert_allclose(np.c_[log.time, log.effort[:, 5]], np.c_[TIME[1:], TIME[:-1]])


@pytest.mark.parametrize("fingers_first", [False, True])
def test_rostopics_rows_are_read_by_their_own_names(read, panda, fingers_first):
    fields = ("field.name{}", "field.position{}", "field.velocity{}", "field.effort{}")
    header = ["%time", "field.header.seq", "field.header.stamp", "field.header.frame_id"]
    rows, random = [], np.random.default_rng(0)
    for time, late, *arrays in zip(TIME, JITTER, Q, DQ, TAU, strict=True):
        start, order = [round(1e9 * (time + late)), 0, round(1e9 * time), ""], random.permutation(7)
        cells = [cell for array in (np.array(panda.joint_names), *arrays) for cell in array[order]]
        rows += [[*start, "finger", 0.01, 0, 0], [*start, *cells]][:: 1 if fingers_first else -1]
    header += indexed(*fields, count=1 if fingers_first else 7)
    assert_whole(read(header, rows))
    if not fingers_first:
        assert_whole(
            read(["note", *header[::-1]], [["x", *row[::-1]] for row in rows if len(row) > 8])
        )
    with pytest.raises(InputError, match="no rows with the arm's joints"):
        read(header, rows, load_arm("fr3"))
    with pytest.raises(InputError, match="line 42"):
        read(header, [*rows, [*start, *cells[:-3]]])


def test_rostopics_franka_state_without_stamps(read):
    header = ["%time", "field.header.stamp", *indexed("field.q{}", "field.dq{}", "field.tau_J{}")]
    assert_whole(read(header, np.c_[1e9 * TIME, 0 * TIME, Q, DQ, TAU]))


def test_rtdes_currents_are_never_torques(read):
    header = ["timestamp", *indexed("actual_q_{}", "actual_current_{}", count=6)]
    with pytest.raises(InputError, match="no values of actual_TCP_force_0"):
        read(header, np.c_[TIME, Q[:, :6], TAU[:, :6]], load_arm("ur"))
