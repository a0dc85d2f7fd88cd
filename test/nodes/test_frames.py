"""TF's frames in the arm's, against plain products of matrices."""

import math

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from rrc_ros.errors import UnknownFrame
from rrc_ros.interface.frames import FrameTree, pose_fields
from rrc_ros.interface.messages import time_fields

pytest.importorskip("rrc_msgs.msg")
from geometry_msgs.msg import TransformStamped

from rrc_ros.nodes.support.interfaces import fill

RANDOM = np.random.default_rng(0)


def join(tree, parent, child, stamp=None):
    """Add a random transform, static unless it has a `stamp`, and return its matrix."""
    turn, matrix = Rotation.random(random_state=RANDOM), np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = turn.as_matrix(), RANDOM.normal(size=3)
    place, quaternion = pose_fields(matrix[:3, 3], turn.as_quat()).values()
    fields = {
        "header": {"frame_id": parent, "stamp": time_fields(stamp or 0.0)},
        "child_frame_id": child,
        "transform": {"translation": place, "rotation": quaternion},
    }
    tree.add([fill(TransformStamped(), fields)], static=stamp is None)
    return matrix


def test_a_frame_is_found_through_the_common_root_and_is_as_old_as_its_oldest_link(panda):
    tree, q = FrameTree(panda), np.array(panda.profile.home)
    base, camera = join(tree, "world", panda.base_link), join(tree, "/world", "camera", 7.0)
    head = join(tree, "camera", "head", 9.0)
    pose, stamp = tree.locate("head", q)
    assert pose.homogeneous == pytest.approx(np.linalg.inv(base) @ camera @ head)
    assert (stamp, tree.locate("world", q).stamp) == (7.0, math.inf)


def test_a_frame_on_the_hand_needs_no_transforms_of_the_arm(panda):
    tree, q = FrameTree(panda), RANDOM.uniform(panda.lower, panda.upper)
    camera = join(tree, panda.profile.tool.link, "camera")
    expected = panda.poses(q).tool_frame[0] @ camera
    assert tree.locate("camera", q).pose.homogeneous == pytest.approx(expected)


@pytest.mark.parametrize("name", ["nowhere", "island", "a"])
def test_a_frame_that_is_not_joined_to_the_arm_is_unknown(panda, name):
    tree = FrameTree(panda)
    for parent, child in (("sea", "island"), ("a", "b"), ("b", "a")):
        join(tree, parent, child)
    with pytest.raises(UnknownFrame):
        tree.locate(name, np.array(panda.profile.home))
