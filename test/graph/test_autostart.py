"""A stall while the nodes start delays the task, and does not cancel it."""

import rclpy

from harness.rig import live
from rrc_ros.interface import topics


def test_the_task_starts_after_a_fault_during_start_up():
    with live(patient=True, executor={"autostart": "planner,late"}) as rig:
        rig.send(topics.FAULT, data="clock_jump")
        rig.wait_state("fault")
        late = rclpy.create_node("late", context=rig.node.context, namespace="rrc_sim")
        late.create_subscription(rig.status.__class__, topics.STATUS.name, lambda _: None, 1)
        rig.wait_state("moving")
