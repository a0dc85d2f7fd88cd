"""A real arm is not swung round by its first `start`."""

import time

from harness.rig import live, patient_profile
from harness.trial import tabletop
from rrc_ros.interface import topics
from rrc_ros.nodes.bringup.graph import SimulationGraph

KINOVAS_HOME = (0, 0.26, 3.14, -2.27, 0, 0.96, 1.57)


def test_start_names_a_wide_first_move_and_leaves_it_to_return_to_start(tmp_path):
    (parked := tmp_path / "parked.yaml").write_text(tabletop(start=KINOVAS_HOME).model_dump_json())
    robot = patient_profile("gen3", tmp_path, 200)
    options = SimulationGraph(robot=robot, enabled=False, speed=0.1, use_sim_time=True)
    nodes = {"sim_arm": {"scene": str(parked)}, "executor": {"simulated": False}}
    with live(options, patient=True, **nodes) as rig:

        def refusal():
            answer = rig.call(topics.START)
            assert not answer.success
            return answer.message

        assert "not enabled" in refusal()
        rig.wait(lambda: rig.call(topics.ENABLE, data=True).success, "leave to move")
        assert "joint_6 by 92 degrees" in refusal()
        assert "`return_to_start`" in rig.wait_for(topics.STATUS, time.time(), state="idle").reason
        assert not rig.heard[rig.command]

        rig.do(topics.RETURN_TO_START)
        rig.wait_state("returning")
        rig.do(topics.START)

        # While it was disabled, anybody may have moved it.
        rig.do(topics.ENABLE, data=False)
        rig.do(topics.ENABLE, data=True)
        rig.wait(lambda: "joint_6" in refusal(), "it to come to rest")
