"""The gridworlds, users' maps, conflicts and `rrc past`."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

from bench.past import reachability_megabytes, returns, seconds
from rrc_ros.cli.past import Start, past
from rrc_ros.errors import InputError
from rrc_ros.grid.impact import reachability
from rrc_ros.grid.joined_reward import JoinedReward
from rrc_ros.grid.story import draw, tell
from rrc_ros.grid.worlds import load_world
from rrc_ros.grid.worlds.rooms import ROOM, read_map

PAGE = (Path(__file__).parents[2] / "docs" / "past.md").read_text()


def test_the_worlds_are_the_authors(world, reference):
    for name, facts in reference["worlds"].items():
        case = world(name)
        assert case.mdp.transitions.nnz == facts["nonzero_transitions"]
        assert case.mdp.features.sum(axis=0).tolist() == facts["feature_sums_over_state_set"]
        assert case.horizon == facts["horizon_T"]
        assert case.true.tolist() == facts["true_reward"]


def test_all_36_experiments_give_the_authors_returns_and_weights(world, reference):
    found = {name: returns(world(name)) for name in reference["worlds"]}
    assert len(reference["experiments"]) == 36
    for row in reference["experiments"]:
        case, way = world(row["world"]), row["algorithm"]
        if way == "rlsp":
            way = "bayesian" if row["combination"] == "bayesian" else row["start_prior"]
            reading = JoinedReward(case, case.rlsp(row["start_prior"]), row["combination"])
            assert_allclose(reading.inferred, row["inferred_reward"], atol=1e-3)
            assert case.best_return == pytest.approx(row["best_return"])
        assert found[row["world"]][way] == pytest.approx(row["true_return"])


def test_reachability_equals_the_dense_definition(world):
    case = world("train")
    moves, count = case.mdp.transitions, len(case.mdp)
    reach, idle = np.eye(count), [case.mdp.certainly(case.present)]
    for _ in range(20):
        reach = (moves @ reach).reshape(count, 5, count).max(axis=1)
        idle.append(idle[-1] @ moves[4::5])
    raw = np.array([np.maximum(each @ reach - reach, 0).sum(axis=1) for each in idle[:20]])
    assert_allclose(reachability(case), raw / raw.max(), atol=1e-6)


def test_reachability_holds_no_matrix_of_states_by_states(world):
    case = world("batteries_hard")
    assert reachability_megabytes(case) < len(case.mdp) ** 2 / 1e6


def test_the_timed_programs_agree(world):
    assert seconds(world("room"), "known", 1).keys() == {"ours", "plain", "plain_lbfgs"}


def test_in_detour_the_robot_gives_up_two_steps_for_the_vase(world):
    case = world("detour")
    reading = JoinedReward(case, case.rlsp())
    assert reading.conflict.price == 2
    assert reading.conflict.differences["vase_broken"] == (18, 0)
    assert case.true_return(case.policy(reading.reward)) == case.best_return == 14


@pytest.mark.parametrize(("preferred", "expected"), [("specified", -2), ("inferred", 14)])
def test_the_answer_to_a_conflict_decides_it(world, preferred, expected):
    case = world("detour")
    belief = JoinedReward(case, case.rlsp()).belief(preferred)
    assert case.true_return(case.policy(case.specified - belief.mean)) == expected


def test_a_far_vase_raises_no_conflict(world):
    reading = JoinedReward(world("far_vase"), world("far_vase").rlsp())
    assert reading.conflict is None
    with pytest.raises(InputError, match="agree"):
        reading.belief("inferred")


def test_behaviour_is_drawn_and_told(world):
    case = world("room")
    path = case.mdp.likely_path(case.present, case.policy(case.specified))
    assert draw(case, path).splitlines()[:2] == [".  .  1↓ .  . ", "2@ c← V← c  . "]
    assert tell(case, path) == "1: breaks a vase"


@pytest.mark.parametrize(
    "text",
    [
        "..1..\n2cVc.\n..P..",
        "\ufeff. . 1 . .\r\n\r\n2 C v C . \r\n. . p . .\r\n\r\n",
        "  .\t.\t1\t.\t.\n2\tc\tV\tc\t.\n.\t.\tP\t.\t.\n",
    ],
)
def test_maps_as_people_save_them(tmp_path, text):
    (tmp_path / "map.txt").write_bytes(text.encode())
    assert tuple(read_map(tmp_path / "map.txt")) == ROOM


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "needs one P"),
        ("P.1\n2P.", "needs one P .* has 2"),
        ("P.1\n2.", "line 2 has 2 cells"),
        ("my room\nP12", "line 1: unknown symbol 'm'"),
        ("PV12", "impossible"),
        ("P1#2", "Walls"),
        ("P12" + "V" * 40, "too large"),
        pytest.param("P12" + "." * 200_000, "too large", id="huge"),
    ],
)
def test_bad_maps_are_refused_with_the_cause(tmp_path, text, cause):
    (tmp_path / "map.txt").write_text(text)
    with pytest.raises(InputError, match=cause):
        load_world(tmp_path / "map.txt")


def test_a_vase_found_broken_is_not_spared(tmp_path):
    (tmp_path / "map.txt").write_text("..1..\n2cXc.\n..P..")
    case = load_world(tmp_path / "map.txt")
    assert JoinedReward(case, case.rlsp()).inferred[0] > 0


def test_the_command_keeps_its_contract(capsys):
    past("room", start=Start.uniform, baselines=True, posterior=True, as_json=True)
    result = json.loads(capsys.readouterr().out)
    assert_allclose(result["inferred"], [-0.163, -0.065, -0.055, 0.436], atol=1e-3)
    assert result["true_return"] == result["best_return"] == result["returns"]["deviation"] == 17
    assert (np.diff([result["low"], result["mean"], result["high"]], axis=0) > 0).all()


def test_the_manual_shows_what_the_command_prints(capsys):
    past("detour")
    shown = re.search(r"\$ rrc past detour\n(.*?)```", PAGE, re.S)[1]
    assert capsys.readouterr().out.split() == shown.split()


def test_the_manual_s_map_and_mdp_work(tmp_path, capsys):
    (tmp_path / "hall.txt").write_text(re.search(r"```text\n(.*?)```", PAGE, re.S)[1])
    past(str(tmp_path / "hall.txt"), as_json=True)
    result = json.loads(capsys.readouterr().out)
    assert result["returns"]["specified"] < result["true_return"] == result["best_return"]

    names = {}
    exec(re.search(r"```python\n(.*?)```", PAGE, re.S)[1], names)
    assert names["reward"][0] > 0
    assert names["belief"].mean[0] < 0
