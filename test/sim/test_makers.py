"""Each maker's driver, simulated over DDS, with the real nodes pushing and stopping through it."""

import hashlib
import os
import subprocess
import sys
import time

import numpy as np
import pytest

pytest.importorskip("rrc_msgs.msg")

from rclpy.qos import DurabilityPolicy

from harness.rig import live
from rrc_ros.interface import topics
from rrc_ros.nodes.bringup.graph import SimulationGraph

# The makers' packages are no dependency. These have their names, and the fields that profiles read.
LOOK_ALIKES = {
    "franka_msgs": ("FrankaRobotState", "uint8 robot_mode"),
    "example_interfaces": ("Bool", "bool data"),
    "lbr_fri_idl": ("LBRState", "float64[7] external_torque\nint8 safety_state"),
    "ur_dashboard_msgs": ("SafetyMode", "uint8 mode"),
}
MANIFEST = """<package format="3"><name>{}</name><version>0.0.0</version>
<description>For tests.</description><license>Apache-2.0</license>
<maintainer email="maintainers@example.org">The rrc maintainers</maintainer>
<member_of_group>rosidl_interface_packages</member_of_group></package>"""
PROJECT = """cmake_minimum_required(VERSION 3.12)
project({0})
find_package(ament_cmake REQUIRED)
find_package(rosidl_default_generators REQUIRED)
rosidl_generate_interfaces({0} msg/{1}.msg)
ament_package()
"""


@pytest.fixture
def install(request, monkeypatch):
    """Builds a look-alike with rosidl, once for each environment, for the nodes to find."""

    def install(package):
        message, fields = LOOK_ALIKES[package]
        key = hashlib.sha256(f"{sys.prefix}{message}{fields}".encode()).hexdigest()[:8]
        source = request.config.cache.mkdir(f"{package}-{key}")
        build, prefix = source / "build", source / "install"
        if not (source / "built").exists():
            (source / "msg").mkdir(exist_ok=True)
            (source / "msg" / f"{message}.msg").write_text(fields)
            (source / "package.xml").write_text(MANIFEST.format(package))
            (source / "CMakeLists.txt").write_text(PROJECT.format(package, message))
            options = [
                *("-DBUILD_TESTING=OFF", f"-DCMAKE_INSTALL_PREFIX={prefix}"),
                *(f"-DPython3_EXECUTABLE={sys.executable}", "-DPYTHON_INSTALL_DIR=python"),
            ]
            subprocess.run(["cmake", "-S", source, "-B", build, *options], check=True)
            subprocess.run(["cmake", "--build", build, "--target", "install"], check=True)
            (source / "built").touch()
        monkeypatch.setenv("PYTHONPATH", str(prefix / "python"), prepend=os.pathsep)
        monkeypatch.setenv("LD_LIBRARY_PATH", str(prefix / "lib"), prepend=os.pathsep)

    return install


def read(rig, since):
    return rig.wait_for(topics.UPDATES, since, lambda update: update.status != "provisional")


@pytest.mark.parametrize(
    ("robot", "package", "distribution", "latched", "hold"),
    [
        ("fr3", "franka_msgs", "humble", False, "stopped"),
        ("gen3", "example_interfaces", "jazzy", False, "fault"),
        ("iiwa", "lbr_fri_idl", "jazzy", False, "stopped"),
        ("ur", "ur_dashboard_msgs", "rolling", True, "stopped"),
    ],
)
def test_a_push_and_a_stop_through_the_driver(install, robot, package, distribution, latched, hold):
    install(package)
    arm = {"distribution": distribution, "deliver_stops": True}
    options = SimulationGraph(robot=robot, repeat=False, use_sim_time=True)
    with live(options, patient=True, sim_arm=arm) as rig:
        (signal,) = rig.task.arm.profile.stops
        rig.run_task(until=1.0)
        (offer,) = rig.node.get_publishers_info_by_topic(rig.node.resolve_topic_name(signal.topic))
        assert offer.topic_type == signal.type
        assert (offer.qos_profile.durability == DurabilityPolicy.TRANSIENT_LOCAL) == latched

        since = time.time()
        rig.push((0, 0, -0.3), seconds=0.6)
        lesson = read(rig, since)
        assert (lesson.status, lesson.feedback.kind) == ("learned", "correction")
        lift = rig.task.arm.poses(rig.position).tool_jacobian[0, 2]
        assert lift @ lesson.feedback.vector < -0.01, "it is read with the right sign"

        rig.wait_untouched()
        assert "Rejected" not in rig.nodes.log("sim_arm")
        since = time.time()
        rig.do(topics.PRESS_STOP)
        # The brakes may be felt before the driver reports them.
        rig.wait_for(topics.STATUS, since, lambda status: signal.field in status.reason, state=hold)
        lesson = read(rig, since)
        assert lesson.status == ("learned" if hold == "stopped" else "ignored")
        assert not rig.call(topics.RESUME).success

        rig.do(topics.RELEASE_STOP)
        stopped_at = rig.position
        rig.send(rig.command, joint_names=list(rig.task.arm.joint_names))
        rig.wait(lambda: "it has no points" in rig.nodes.log("sim_arm"), "a rejection")
        assert rig.status.state in ("stopped", "fault"), "it never restarts by itself"
        rig.resume()
        rig.wait(lambda: np.abs(rig.position - stopped_at).max() > 0.05, "the arm to go on")
