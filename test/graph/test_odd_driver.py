"""A driver as they really come, on the live graph. Each test leaves the graph fit for the next.

The simulator runs on its own clock, which starts at 100 s, while the nodes keep the computer's.
The nodes hear its joint states only as this file relays them.
"""

import json
import time

import numpy as np
import pytest

from harness.rig import live
from rrc_ros.arm.profile import load_profile
from rrc_ros.interface import messages, topics
from rrc_ros.interface.topics import Topic
from rrc_ros.nodes.bringup.graph import SimulationGraph

STATES = Topic("odd/joint_states", "sensor_msgs/msg/JointState", "stream")
LATCHED = Topic("odd/stopped", "std_msgs/msg/Bool", "latched")
VOLATILE = LATCHED._replace(qos="events")


class Relay:
    """Best effort, shuffled, repeated, with a gripper, no velocities, and a second robot."""

    def __init__(self, rig):
        self.rig, self.random = rig, np.random.default_rng(0)
        self.source = STATES._replace(name=load_profile("panda").driver.joint_states)
        rig.listen(self.source)
        rig.advertise(STATES)
        self.period, self.sent, self.shift, self.arm = 0.01, 0.0, 0.0, True

    def __call__(self):
        state, self.rig.heard[self.source] = self.rig.last(self.source), []
        if state is None or time.monotonic() - self.sent < self.period:
            return
        self.sent, order = time.monotonic(), self.random.permutation(8)
        header = messages.header_fields(messages.read_time(state.header.stamp) + self.shift)
        other = {"name": ["other_1"], "position": [self.random.normal()], "effort": [50.0]}
        self.rig.send(STATES, header=header, **other)
        fields = {
            "name": np.array([*state.name, "finger"])[order].tolist(),
            "position": np.append(state.position, 0.02)[order].tolist(),
            "effort": np.append(state.effort, np.nan)[order].tolist(),
        }
        for _ in range(2 * self.arm):
            self.rig.send(STATES, header=header, **fields)


@pytest.fixture(scope="module")
def odd(tmp_path_factory):
    keys = load_profile("panda").model_dump(mode="json")
    keys["driver"] |= {"joint_states": STATES.name, "rate": 10}
    keys["detection"]["silence"] = 1.5
    keys["stops"].append(
        {
            "topic": LATCHED.name,
            "type": LATCHED.type,
            "field": "data",
            "person": [True],
            "latched": True,
        }
    )
    profile = tmp_path_factory.mktemp("odd") / "odd.yaml"
    profile.write_text(json.dumps(keys))
    with live(
        SimulationGraph(robot=str(profile), namespace="lab/left_arm", repeat=False),
        ready=False,
        sim_arm={"robot": "panda", "use_sim_time": True},
        executor={"heartbeat_timeout": 5.0},
    ) as rig:
        rig.advertise(LATCHED)
        rig.advertise(VOLATILE)
        rig.send(LATCHED, data=True)  # Before the nodes have finished starting.
        rig.meanwhile = Relay(rig)
        yield rig


def test_stop_latched_before_the_start_is_heard_and_teaches_nothing(odd):
    odd.wait_for(topics.HEARTBEAT, 0, lambda beat: LATCHED.name in beat.trouble)
    odd.wait(lambda: LATCHED.name in odd.call(topics.START).message, "the refusal")
    odd.send(LATCHED, data=False)
    odd.wait_ready()
    assert not odd.lesson()["feedback"]
    assert not any(len(command.points) > 1 for command in odd.since(0, odd.command))


def test_commands_are_stamped_on_the_drivers_clock_and_a_push_teaches(odd):
    odd.keep_moving(0.3)
    since = time.time()
    assert messages.read_time(odd.last(odd.command).header.stamp) < 1000
    release = odd.push((-0.15, 0, 0))
    assert odd.wait_for(topics.UPDATES, since, status="learned").feedback.id == release.id
    odd.wait_untouched()


def test_ten_samples_a_second_are_enough_to_move_and_a_volatile_stop_is_heard(odd):
    odd.meanwhile.period = 0.1
    odd.keep_moving(1.0)
    since = time.time()
    odd.send(VOLATILE, data=True)
    assert LATCHED.name in odd.wait_state("stopped").reason
    assert odd.wait_for(topics.UPDATES, since, status="learned").feedback.kind == "off"
    odd.send(VOLATILE, data=False)
    odd.meanwhile.period = 0.01


@pytest.mark.parametrize(("key", "value"), [("arm", False), ("shift", -50.0)])
def test_only_other_joints_or_a_clock_jump_is_a_fault_that_teaches_nothing(odd, key, value):
    odd.keep_moving(latest=0.5)
    lesson = odd.lesson()
    setattr(odd.meanwhile, key, value)
    odd.wait_state("fault")
    odd.meanwhile.arm = True
    odd.wait_ready()
    assert odd.wait_for(topics.STATUS, time.time()).state == "fault"
    assert odd.lesson() == lesson
