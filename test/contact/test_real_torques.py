"""Detection and calibration on other people's recordings of real arms."""

import pytest

from bench.detection import calibration, pushes
from rrc_ros.bags.logs import read_log


@pytest.fixture
def data(shared):
    return shared / "data"


def test_labelled_pushes_are_found_soon_with_no_false_event(data):
    score = pushes.ours(data)
    assert score.found >= 0.95 * score.labelled > 100
    assert score.median_delay_ms <= 80
    assert score.false_events == score.free_motion_events == 0


def test_repeated_samples_are_not_a_frozen_driver(data, panda):
    clean, repeated = (
        [(e.kind, e.start) for e in pushes.released(panda, read_log(data / name, panda))]
        for name in ("panda_pushes/a4.csv", "panda_pushes/with_repeats/a4.csv")
    )
    assert repeated == [(kind, pytest.approx(start, abs=0.02)) for kind, start in clean]


def test_half_a_panda_run_calibrates_the_other_half(data):
    figures = calibration.panda(data, pushes=2)
    assert figures["panda_payload_kg"] < 0.15
    assert figures["panda_residual_after"] < figures["panda_residual_before"] / 5
    assert (figures["panda_untouched_events"], figures["panda_added_pushes_found"]) == (0, 1)


def test_short_gen3_runs_do_no_harm_and_show_the_sign(data):
    figures = calibration.gen3(data)
    assert figures["gen3_worst_residual_ratio"] <= 1
    assert figures["gen3_asks_for_more"] == figures["gen3_sign_right"] == 1


def test_either_kuka_run_calibrates_the_other(data):
    figures = calibration.med7(data)
    assert (figures["med7_run1_events"], figures["med7_run2_events"]) == (1, 0)
    for run in ("run1", "run2"):
        assert figures[f"med7_{run}_sign_right"] == 1
        assert figures[f"med7_{run}_added_pushes_found"] > 0.9


def test_other_jaco_trials_calibrate_every_single_trial(data):
    figures = calibration.jaco(data)
    assert figures["jaco_trials_with_push"] == 1
    assert figures["jaco_events_before_start"] == figures["jaco_stops"] == 0
