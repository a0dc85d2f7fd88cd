"""The markers and the shipped config, against the rules in RViz's source."""

from dataclasses import replace

import numpy as np
import pytest
import yaml

pytest.importorskip("rrc_msgs.msg")
from visualization_msgs.msg import Marker

from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.console import drawing
from rrc_ros.console.shapes import label
from rrc_ros.interface import topics
from rrc_ros.nodes.rviz.markers import marker, marker_array, shapes_of, xyz
from rrc_ros.resources import SHARE
from rrc_ros.teaching.lesson import Estimate


@pytest.fixture(scope="module")
def shapes(tabletop):
    plan = Trajectory(np.array([0.0, 10.0]), np.array([tabletop.start, tabletop.goal]))
    certain_of_zero = Estimate(tabletop.names, *np.zeros((4, 4)))
    return [
        *drawing.draw_scene(tabletop),
        *drawing.draw_objects(tabletop.scene),
        *drawing.draw_paths(tabletop, plan, plan, plan),
        *drawing.draw_fan(tabletop, np.zeros((1, 4))),
        *drawing.draw_push(tabletop.arm, tabletop.start, np.ones(7)),
        *drawing.draw_weights(tabletop, certain_of_zero),
        *drawing.draw_weights(tabletop, replace(certain_of_zero, low=-np.ones(4))),
    ]


def test_rviz_would_find_every_marker_valid(shapes):
    markers = marker_array(shapes, "base").markers
    assert (markers[0].action, markers[0].ns) == (Marker.DELETEALL, "")
    assert len({(each.ns, each.id) for each in markers}) == len(markers)
    for each in markers[1:]:
        turn, count = each.pose.orientation, len(each.points)
        assert each.header.frame_id == "base"
        assert np.isfinite([xyz(each.pose.position), *map(xyz, each.points)]).all()
        assert np.linalg.norm([*xyz(turn), turn.w]) == pytest.approx(1)
        assert min(*xyz(each.scale), each.color.a) > 0
        assert {
            Marker.ARROW: count == 2,
            Marker.LINE_STRIP: count >= 2,
            Marker.LINE_LIST: count >= 2 and count % 2 == 0,
            Marker.TEXT_VIEW_FACING: each.text.strip(),
        }.get(each.type, count == 0)


def test_the_page_gets_the_shapes_that_were_drawn(shapes):
    assert shapes_of(marker_array(shapes, "base")) == shapes


def test_a_label_holds_only_letters_that_rviz_can_draw():
    text = marker(label("théière", "théière", (0, 0, 0)))
    assert (text.ns, text.text) == ("théière", "th?i?re")


def test_the_config_shows_every_layer_and_the_handles(panda):
    config = yaml.safe_load((SHARE / "config/rviz/rrc.rviz").read_text())["Visualization Manager"]
    shown = [display["Topic"] for display in config["Displays"] if "Topic" in display]
    assert {topic["Value"] for topic in shown} == {topic.name for topic in topics.MARKERS.values()}
    assert {topic["Durability Policy"] for topic in shown} == {"Transient Local"}
    namespace = config["Displays"][-1]["Interactive Markers Namespace"]
    assert f"{namespace}/get_interactive_markers" == topics.GET_HANDLES.name
    assert config["Global Options"]["Fixed Frame"] == panda.base_link
