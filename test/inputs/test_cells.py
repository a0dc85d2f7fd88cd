"""Furniture in a URDF is as solid, and as large, as the URDF says."""

import numpy as np
import pinocchio as pin

from rrc_ros.arm.model import load_arm

PLAN = "plan --robot arm.yaml --scene scene.yaml"


def touches(plan):
    """By Pinocchio and Coal alone, from the URDF."""
    model = pin.buildModelFromUrdf("arm.urdf")
    geometry = pin.buildGeomFromUrdf(model, "arm.urdf", pin.COLLISION)
    *links, furniture = sorted(
        range(geometry.ngeoms), key=lambda i: geometry.geometryObjects[i].name[0] != "l"
    )
    for link in links:
        if geometry.geometryObjects[link].parentJoint:
            geometry.addCollisionPair(pin.CollisionPair(link, furniture))
    times, data, placed = (
        np.linspace(0, plan["times"][-1], 300),
        model.createData(),
        geometry.createData(),
    )
    path = np.transpose(
        [np.interp(times, plan["times"], q) for q in np.transpose(plan["positions"])]
    )
    return any(pin.computeCollisions(model, data, geometry, placed, q, True) for q in path)


def test_a_bench_lets_the_hand_work_above_it(case, rrc):
    case("cell_bench_swollen")
    plan = rrc(PLAN)
    assert load_arm("arm.yaml").poses(np.array(plan["positions"])).tool_position[:, 2].min() > 0.09
    assert not touches(plan)


def test_a_machine_near_home_holds_no_goal_and_is_gone_round(case, rrc, edit):
    case("cell_box_ignored")
    assert "inside the machine" in rrc(PLAN).partition("goal is in collision")[2]
    edit("scene.yaml", "[0.4, 0.45, 0.4]", "[-0.3, 0.45, 0.4]")
    plan = rrc(PLAN)
    assert not touches(plan)
    assert touches({"times": [0, 1], "positions": [plan["positions"][i] for i in (0, -1)]})
