"""Real people's pushes on a Kinova Jaco2, none of which is an object or a load."""

from bench.data import shared
from bench.jaco.recordings import HERE
from rrc_ros.arm.model import load_arm
from rrc_ros.bags.logs import read_log
from rrc_ros.contact.detector import detect


def pushes_taught() -> float:
    """The share of all touches in the deliberate trials that are released as corrections."""
    arm, kinds = load_arm(HERE / "robot.yaml"), []
    for log in sorted((shared() / "data" / "jaco_pushes").glob("*/*.csv")):
        if ".plan" not in log.name and "accident" not in log.name:
            kinds += [e.kind for e in detect(arm, read_log(log, arm)) if e.phase == "release"]
    return kinds.count("correction") / len(kinds)
