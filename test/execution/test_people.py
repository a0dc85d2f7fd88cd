"""People and things that move: the executor and the planner, before an ideal arm."""

import numpy as np
import pytest

from harness.audit import brakes
from harness.ideal_arm import FAR, Bench, Room, changed, with_track
from rrc_ros.errors import InputError, RrcError
from rrc_ros.execution.executor import TICK
from rrc_ros.geometry.layout import SceneObject
from rrc_ros.sim.walker import Walkers
from rrc_ros.tracks import TrackSource

AT_THE_GOAL = (0.5, 0.6, 0.2)


@pytest.fixture(scope="module")
def task(tabletop):
    return with_track(changed(tabletop, duration=3.0))


@pytest.fixture
def room(task):
    return Room(task).run(0.4).ask("start").run(0.6)


def test_it_waits_while_a_person_is_at_the_goal_and_goes_on_by_itself(room):
    room.walk(AT_THE_GOAL).run(0.5)
    assert room.status[0] == "waiting"
    assert not room.state[1].any()
    with pytest.raises(RrcError, match="no hold"):
        room.ask("resume")
    assert room.run(11).status[0] == "waiting"
    assert room.walk(FAR).finish() == 1
    assert max(room.jumps) < 1e-5
    room.assert_within_limits()


def test_it_goes_around_a_person_who_stands_in_the_way(task):
    room = Room(task)
    room.place = 0.95, 0.0, 0.2
    straight = Bench(changed(task, objects={}, features={})).ask("start").run(1.6).set_point
    room.run(0.4).ask("start")
    gaps = [room.run(0.1).gap for _ in range(100)]
    room.controller.hold(straight)
    assert room.executor.runs == 1
    assert min(gaps) > 0.25 > room.gap


def test_a_hold_outlasts_a_wait(room):
    room.walk(AT_THE_GOAL).ask("hold", "paused", "so").walk(FAR).run(1.0)
    assert room.status == ("paused", "pause")
    assert room.ask("resume").finish() == 1


def test_braking_and_going_on_need_no_planner(room):
    room.replan = lambda: None
    assert room.walk(AT_THE_GOAL).run(0.3).status[0] == "waiting"
    assert room.walk(FAR).finish() == 1


def test_a_pose_that_blocks_the_way_brakes_the_arm_within_that_call(room):
    count = len(room.commands)
    room.now += 0.011
    room.see(AT_THE_GOAL)
    assert [brakes(command) for _, command in room.commands[count:]] == [True]


@pytest.mark.parametrize("seed", range(4))
def test_the_arm_is_at_rest_before_a_person_who_walks_at_it_arrives(room, seed):
    random = np.random.default_rng(seed)
    room.run(random.uniform(0, 0.3))
    angle = random.uniform(-1.5, 1.5)
    room.walk((1.6 * np.cos(angle), 1.6 * np.sin(angle), 0.2), 2.0).ask("return_to_start")
    while room.gap > 0.05:
        way = room.task.arm.poses(room.set_point).tool_position[0, :2] - room.place[:2]
        room.walk(room.place + np.append(TICK * way / np.linalg.norm(way), 0) * 0.999)
    assert not room.state[1].any()
    assert room.status[0] != "fault"


@pytest.mark.parametrize(
    ("place", "words"),
    [
        (None, "old"),
        ((np.nan, 0, 0), "NaN"),
        ((np.inf, 0, 0), "NaN"),
        ((1e9, 0, 0), "away"),
        ((9.0, 0, 0.2), "jumped"),
    ],
)
def test_a_track_that_fails_is_no_empty_room(room, place, words):
    room.place = place
    room.run(0.6)
    assert room.status == ("waiting", "unseen")
    assert words in room.executor.reason
    assert not room.state[1].any()
    assert room.executor.sightings[0].position == FAR
    assert room.executor.progress(room.now).state == "idle", "Nothing teaches."
    room.place = FAR
    assert room.run(0.2).status[0] == "waiting"
    assert room.finish() == 1


@pytest.mark.parametrize(
    ("wrong", "words"),
    [({"age": -5}, "future"), ({"age": 5}, "old"), ({"orientation": (0, 0, 3, 3)}, "quaternion")],
)
def test_poses_with_wrong_stamps_or_orientations_do_not_count(room, wrong, words):
    room.place = None
    for _ in range(20):
        room.run(TICK).see(FAR, **wrong)
    assert words in room.executor.reason


def test_it_never_sets_off_before_it_has_seen_the_person(task):
    room = Room(task)
    room.place = None
    assert room.ask("start").run(1.0).status == ("waiting", "unseen")
    assert not room.commands


def test_a_change_of_scene_forgets_nobody(room):
    room.executor.set_scene(room.task.layout, room.task.motion_goal, room.now)
    assert room.run(TICK).status == ("moving", "")


def test_it_gives_way_while_it_waits(tabletop):
    hand = SceneObject(shape="sphere", position=FAR, size=(0.1, 0.1, 0.1), role="person")
    room = Room(with_track(tabletop, thing=hand)).run(0.4).ask("start").run(2.0)
    room.walk(room.task.arm.poses(room.set_point).tool_position[0] + (0.1, -0.1, 0), 1.5).run(0.3)
    assert room.status == ("waiting", "near")
    assert room.executor.progress(room.now).state == "moving", "A push would teach."
    before = room.set_point
    room.held, room.torque = before + 0.3, np.full(7, 10.0)
    assert np.abs(room.run(0.5).set_point - before).max() > 0.05


def test_a_tracked_thing_at_rest_is_passed_as_closely_as_any_obstacle(tabletop):
    short = changed(tabletop, duration=3.0)
    bowl = SceneObject(shape="sphere", position=(0.34, 0.45, 0.2), size=(0.1, 0.1, 0.1))
    room = Room(with_track(short, "bowl", bowl))
    room.place = bowl.position
    room.see = lambda place: Room.see(room, place, "bowl")
    assert room.run(0.4).ask("start").finish() == 1


def test_a_track_has_one_source(tabletop):
    person = dict(tabletop.scene.objects["person"]) | {"track": {"topic": "a", "frame": "b"}}
    with pytest.raises(InputError, match="either"):
        tabletop.scene.changed(objects={"person": person}, features={})


def test_walkers_keep_to_their_speed_and_the_tracker_to_its_rate(tabletop):
    walkers = Walkers(with_track(tabletop, route=((1, 1, 0.5), (2, -1)), speed=0.8).layout)
    times = np.arange(0, 100, 0.02)
    frames = sum(len(walkers.sightings(now)) for now in times)
    places = np.array([walkers.places(now)[0].position for now in times])
    speeds = np.linalg.norm(np.diff(places, axis=0), axis=1) / 0.02
    assert frames == 3000
    assert 0.7 < speeds.max() <= 0.8
    assert (speeds == 0).any()


def test_a_floor_that_is_given_as_a_height_is_refused():
    with pytest.raises(ValueError, match="true or false"):
        TrackSource(topic="pose", floor=0.0)
