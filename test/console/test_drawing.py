"""The shapes, against the geometry that they stand for."""

from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.console.activity import Activity
from rrc_ros.console.chart import SHOWN, lessons_html, weights_svg
from rrc_ros.console.dragging import FARTHEST, lands_on_arm, level_shift
from rrc_ros.console.drawing import draw_objects, draw_paths, draw_push, locate_push
from rrc_ros.console.runs import Runs
from rrc_ros.reward.scene import load_scene
from rrc_ros.reward.task import Task

coordinates = st.tuples(*[st.floats(-1, 1)] * 3).map(np.array)
names = st.text(st.characters(exclude_categories=["Cc", "Cs", "Cn"]), min_size=1)


def line(start, end, first, last):
    return Trajectory(np.array([start, end], float), np.array([[first], [last]], float))


def test_the_plan_is_drawn_from_the_start_to_the_goal(tabletop):
    plan = Trajectory(np.array([0.0, 10.0]), np.array([tabletop.start, tabletop.goal]))
    points = draw_paths(tabletop, plan)[0].points
    assert points[0] == pytest.approx(tabletop.scene.start.hand, abs=0.005)
    assert points[-1] == pytest.approx(tabletop.scene.goal.hand, abs=0.005)


def test_each_object_is_drawn_as_high_as_it_is_modelled(tabletop):
    shapes = draw_objects(tabletop.scene)
    for name, thing in tabletop.scene.objects.items():
        solids = [shape for shape in shapes if shape.name == name and shape.kind != "label"]
        ends = [
            shape.position[2] + side * shape.size[2] for shape in solids for side in (-0.5, 0.5)
        ]
        assert (min(ends) + max(ends)) / 2 == pytest.approx(thing.position[2])
        assert np.ptp(ends) == pytest.approx(thing.size[2])
        assert [shape.text for shape in shapes if shape.kind == "label"].count(name) == 1


@pytest.mark.parametrize("place", ["hand", "elbow"])
def test_a_push_is_drawn_where_and_how_it_was_applied(panda, place):
    def pushed(q):
        poses = panda.poses(q)
        return poses.tool_position[0] if place == "hand" else poses.origins[0, 3]

    q, force = np.array([0.2, 0.6, 0.1, -1.6, 0.1, 2.0, 0.8]), np.array([-4.0, 15.0, 3.0])
    work = [force @ (pushed(q + step) - pushed(q - step)) / 2e-6 for step in 1e-6 * np.eye(7)]
    point, found = locate_push(panda, q, np.array(work))
    assert point == pytest.approx(pushed(q))
    assert found @ force / np.linalg.norm(found) / np.linalg.norm(force) > 0.9
    assert draw_push(panda, q, np.zeros(7)) == []


def test_the_plan_before_is_the_one_from_before_the_push():
    runs = Runs()
    runs.add(line(0, 10, 0, 10), now=0.0)
    assert runs.previous is None
    for step in range(5):
        runs.add(line(0, 10, 1 + step, 10), now=4 + step / 10)
    assert runs.previous.position([0, 4, 10]).ravel() == pytest.approx([0, 4, 10])

    before = runs.previous
    runs.add(line(0, 10, 5.01, 10), now=7.0)
    assert runs.previous is before


@given(coordinates, coordinates)
def test_a_dragged_object_stays_level_and_under_the_pointer(grabbed, pointer):
    eye = np.array([2.0, -2.0, 1.5])
    shift = level_shift(grabbed, eye, pointer)
    assert shift[2] == 0
    assert np.linalg.norm(shift) <= FARTHEST + 1e-9
    if np.linalg.norm(shift) < FARTHEST - 1e-9:
        assert np.cross(grabbed + shift - eye, pointer - eye) == pytest.approx(0, abs=1e-9)


def test_an_object_can_be_dropped_while_the_arm_holds_another_but_not_on_that(panda):
    kitchen = Task(panda, load_scene("kitchen"))
    q, tool = kitchen.start, panda.poses(kitchen.start).tool_frame[0]
    below = tool[:3, 3] - [0, 0, 0.1]
    layout = kitchen.layout.moved({"mug": (below, None)}).holding("mug", tool)
    assert not lands_on_arm(panda, q, layout, "tray")
    assert lands_on_arm(panda, q, layout.moved({"tray": (below, None)}), "tray")


def test_the_bar_says_why_a_task_has_failed():
    failed = Activity("idle", "Step 3: The fingers closed on nothing.", cause="grasp_failed")
    assert failed.sentence == "The task has failed. Step 3: The fingers closed on nothing."
    assert not Activity("idle").failure


@given(names, st.integers(1, 2 * SHOWN))
def test_any_name_stays_text_in_the_chart(name, steps):
    history = np.arange(steps)[:, None, None] + np.array([[0.0], [-1.0], [2.0]])
    chart = ElementTree.fromstring(weights_svg([name], history))
    assert chart.findtext("g/title") == name
    assert chart.findtext("g/text[@class='interval']") == f"{steps - 2:.1f} to {steps + 1:.1f}"
    lessons = lessons_html(["first", name]).replace("reversed", "")
    assert [item.text for item in ElementTree.fromstring(lessons)] == [name, "first"]
