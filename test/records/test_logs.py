"""CSV files as people save them give the clean file's numbers, or a message with the cause."""

import re

import numpy as np
import pytest
from numpy.testing import assert_allclose

from rrc_ros.arm.model import load_arm
from rrc_ros.bags import csv_table as table
from rrc_ros.bags.logs import read_log, read_plans, read_trajectory
from rrc_ros.errors import InputError

TIME = np.arange(20) / 100
Q = np.array([0, -0.3, 0, -2, 0, 1.7, 0.8]) + 0.5 * TIME[:, None]
DQ, TAU = np.full_like(Q, 0.5), 3 * Q


def text(time=TIME, **groups):
    names = ["time"]
    for name, values in groups.items():
        names += [name] if values.ndim == 1 else [f"{name}{j + 1}" for j in range(values.shape[1])]
    rows = np.column_stack([time, *groups.values()]).tolist()
    return "".join(",".join(map(str, row)) + "\n" for row in [names, *rows])


CLEAN = text(q=Q, dq=DQ, tau=TAU)


@pytest.fixture
def saved(tmp_path):
    def save(content):
        (tmp_path / "file.csv").write_bytes(content.encode())
        return tmp_path / "file.csv"

    return save


@pytest.mark.parametrize(
    "content",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", "\t").upper(),
        "# " + CLEAN.replace(",", "  "),
        "Trial 3, time of day unknown\n\n" + CLEAN.replace("\n", ",\n,,\n# a note\n"),
        re.sub(r"[^,\n]+", r'"\g<0>"', CLEAN),
        text(tau=TAU, label=TIME * np.nan, dq=DQ, tau_ext=Q, q=Q),
        text(1000 * TIME, q=Q, dq=DQ, tau=TAU).replace("time", "Time (ms)"),
        re.sub(r"\bq\d", r"\g<0> [deg]", text(q=np.degrees(Q), dq=DQ, tau=TAU)),
    ],
    ids=range(9),
)
def test_habits_of_saving_change_nothing(panda, saved, content):
    log = read_log(saved(content), panda)
    assert_allclose(
        np.c_[log.time, log.position, log.velocity, log.effort], np.c_[TIME, Q, DQ, TAU]
    )


def test_velocities_are_optional(panda, saved):
    for content in (text(q=Q, tau=TAU), text(q=Q, dq=DQ * np.nan, tau=TAU).replace("nan", "")):
        assert [sample.velocity for sample in read_log(saved(content), panda)] == [None] * 20


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        ("", "no header"),
        (CLEAN.splitlines()[0], "no rows"),
        (text(q=Q[:, :6], tau=TAU), "no values of q7"),
        (text(q=np.c_[Q, Q], tau=TAU), "right --robot"),
        (text(q=Q), "no values of tau1"),
        (CLEAN.replace("dq1", "Q1"), "two columns named q1"),
        (CLEAN.replace("tau1", "tau1 [A]"), "give it in nm"),
        (CLEAN.replace("\n0.02,", "\nnan,"), "line 4: time is empty, NaN"),
        (CLEAN.replace("\n0.02,", "\n#N/A,"), "line 4: time is '#N/A'"),
        (CLEAN.replace(".", ","), "semicolons"),
        (CLEAN[:-80], "line 21"),
        (text(q=np.degrees(Q), tau=TAU), "radians, not degrees"),
        (text(q=Q, dq=np.degrees(DQ), tau=TAU), "not deg/s"),
        (text(1000 * TIME, q=Q, tau=TAU), "not milliseconds"),
        (text(q=Q, tau=1000 * TAU), "in N m"),
        (text(TIME[::-1], q=Q, tau=TAU), "must increase"),
    ],
    ids=lambda value: value if len(value) < 30 else "",
)
def test_what_could_be_misread_is_refused(panda, saved, content, complaint):
    with pytest.raises(InputError, match=complaint):
        read_log(saved(content), panda)


def test_a_huge_file_is_refused_unread(panda, saved, monkeypatch):
    monkeypatch.setattr(table, "MAX_BYTES", 100)
    with pytest.raises(InputError, match="split it"):
        read_log(saved(CLEAN), panda)


def test_a_wrench_log_gives_joint_torques(saved):
    arm, names = load_arm("ur"), ("fx", "fy", "fz", "tx", "ty", "tz")
    wrench = {name: np.full(20, 2.0 * (name == "tz")) for name in names}
    log = read_log(saved(text(q=Q[:, :6], tau=TAU[:, :6], **wrench)), arm)
    assert_allclose(log.effort[:, 5], 2.0)  # The last joint turns about the tool's z axis.


def test_plans_are_grouped_by_issue_in_any_row_order(panda, saved):
    time, issued = np.array([9.0, 0, 9, 3]), np.array([2.5, 0, 0, 2.5])
    path = saved(text(time, q=Q[:4], issued=issued))
    (first, whole), (second, rest) = read_plans(path, panda)
    assert (first, second, list(whole.times), list(rest.times)) == (0, 2.5, [0, 9], [3, 9])
    assert_allclose(rest.positions, Q[[3, 0]])
    with pytest.raises(InputError, match="holds 2 plans"):
        read_trajectory(path, panda)
    with pytest.raises(InputError, match="not in milliseconds"):
        read_plans(saved(text(1000 * time, q=Q[:4])), panda)


def test_a_demonstration_goes_the_short_way_across_half_a_turn(saved):
    q = np.zeros((2, 7))
    q[:, 0] = 3.1, -3.1
    shown = read_trajectory(saved(text(TIME[:2], q=q)), load_arm("gen3"))
    assert shown.positions[1, 0] == pytest.approx(2 * np.pi - 3.1)


def test_a_continuous_joint_may_have_turned_a_few_times(tmp_path):
    def read(angle):
        rows = "".join(f"{time},{angle},0,0,0,0,0,0\n" for time in (0, 0.1, 0.2))
        (tmp_path / "shown.csv").write_text(f"time,q1,q2,q3,q4,q5,q6,q7\n{rows}")
        return read_trajectory(tmp_path / "shown.csv", load_arm("gen3"))

    assert np.cos(read(13.5).positions[:, 0]) == pytest.approx(np.cos(13.5))
    with pytest.raises(InputError, match="not degrees"):
        read(90)
