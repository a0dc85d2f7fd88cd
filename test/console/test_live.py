"""Chromium, and RViz's side of the marker protocol, on the live graph."""

import time

import numpy as np
import pytest
from playwright.sync_api import expect

pytest.importorskip("rrc_msgs.msg")
from visualization_msgs.msg import InteractiveMarkerFeedback as Event

from harness.rig import CORE, live
from rrc_ros.interface import topics
from rrc_ros.nodes.bringup.graph import SimulationGraph
from rrc_ros.nodes.rviz.markers import point, shapes_of, xyz
from rrc_ros.reward.scene import Scene

PATHS = topics.MARKERS["paths"]


@pytest.fixture(scope="module")
def rig():
    options = SimulationGraph(console=True, person=False, repeat=False, use_sim_time=True)
    modules = (*CORE, "visualizer", "console")
    with live(options, modules, patient=True, executor={"speed": 0.6}, console={"port": 0}) as rig:
        rig.ask(topics.GET_QUESTION, kinds=["comparison"])  # The first is slow.
        for topic in (topics.CONSOLE_ADDRESS, topics.HANDLE_UPDATE, topics.DRAG, PATHS):
            rig.listen(topic)
        yield rig


def hand(rig):
    return rig.task.arm.poses(rig.position).tool_position[0]


def at_rest(rig):
    recent = [beat.position for beat in rig.since(time.time() - 0.4, topics.HEARTBEAT)]
    return len(recent) > 10 and np.ptp(recent, axis=0).max() < 0.002


def drawn(rig):
    """The points of the first shape of each name among the paths."""
    return {shape.name: np.array(shape.points) for shape in shapes_of(rig.last(PATHS))[::-1]}


def uncertainty(tab):
    """The summed width of the intervals on the page."""
    texts = tab.locator(".interval").all_text_contents()
    return sum(np.ptp([float(end) for end in text.split(" to ")]) for text in texts)


def test_a_person_pushes_stops_and_answers_in_the_browser(rig, tab, on_screen):
    lessons = tab.locator(".lessons li")
    tab.goto(rig.wait(lambda: rig.last(topics.CONSOLE_ADDRESS), "the address").data)
    expect(tab.locator(".mean")).to_have_count(4)
    expect(tab.locator("#state")).to_have_text("At rest")

    # It is grabbed while paused, because a slow browser shows a moving arm too late to aim at.
    weights = tab.locator(".mean").all_text_contents()
    rig.run_task(until=2.0)
    rig.do(topics.PAUSE)
    expect(tab.locator("#state")).to_have_text("Paused")
    rig.wait(lambda: "plan" in drawn(rig), "the plan to be drawn")
    rig.sleep(0.5)
    before, since = drawn(rig)["plan"], time.time()
    tab.mouse.move(*on_screen(hand(rig)))
    tab.mouse.down()
    rig.do(topics.RESUME)
    rig.wait_state("moving")
    tab.mouse.move(*on_screen(hand(rig) - [0.25, 0, 0]), steps=2)
    rig.wait_for(topics.CONTACT, since, kind="correction", phase="ongoing")
    rig.sleep(0.7)
    tab.mouse.up()
    learned = rig.wait_for(topics.UPDATES, since, status="learned")
    assert (learned.feedback.kind, learned.feedback.source) == ("correction", "detector")
    rig.wait(lambda: {"deformed", "previous plan"} <= set(drawn(rig)), "the push to be drawn")
    assert np.abs(drawn(rig)["plan"] - before).max() > 0.01

    tab.keyboard.press("Escape")
    rig.wait_state("stopped")
    expect(lessons.last).to_have_text(learned.sentence)
    assert tab.locator(".mean").all_text_contents() != weights
    expect(tab.locator("#state")).to_have_text("Stopped")
    rig.wait(lambda: at_rest(rig), "the arm to swing out")
    held = rig.position
    rig.sleep(0.5)
    assert rig.position == pytest.approx(held, abs=0.005)
    assert rig.status.state == "stopped" and rig.status.at < rig.task.duration

    # Undoing every lesson leaves the prior, which an answer narrows.
    for left in reversed(range(len(rig.call(topics.GET_LESSON).updates))):
        tab.get_by_role("button", name="Undo").click()
        expect(lessons).to_have_count(left)
    assert tab.locator(".mean").all_text_contents() == weights
    prior = uncertainty(tab)
    tab.get_by_role("button", name="A or B").click()
    tab.get_by_role("button", name="I prefer A").click()
    expect(lessons).to_have_count(1)
    assert uncertainty(tab) < prior

    tab.locator("#resume").click()
    rig.wait_state("moving", "idle")


@pytest.fixture
def console(rig, tab):
    """The page, on an untaught arm. It keeps each sentence that its bar shows in `said`."""
    rig.do(topics.RESET)
    tab.goto(rig.wait(lambda: rig.last(topics.CONSOLE_ADDRESS), "the address").data)
    expect(tab.locator(".mean")).to_have_count(4)
    tab.evaluate("""() => {
        window.said = [];
        const watcher = new MutationObserver(() => said.push(detail.textContent));
        watcher.observe(detail, {childList: true});
    }""")
    return tab


def test_a_hand_that_rests_on_the_arm_before_it_pulls_gives_one_push(rig, console, on_screen):
    rig.run_task(until=2.0)
    rig.do(topics.PAUSE)
    expect(console.locator("#state")).to_have_text("Paused")
    rig.wait(lambda: at_rest(rig), "the arm to brake")
    pressed, since = hand(rig), time.time()
    x, y = on_screen(pressed)
    console.mouse.move(x, y)
    console.mouse.down()
    console.mouse.move(x + 4, y + 4)  # Nobody presses without a tremor.
    rig.resume()
    rig.wait_state("moving")
    rig.sleep(1.5)
    assert rig.since(since, topics.CONTACT) == []
    console.mouse.move(*on_screen(pressed - [0.25, 0, 0]))
    rig.wait_for(topics.CONTACT, since, phase="ongoing")
    rig.sleep(0.6)
    console.mouse.up()
    learned = rig.wait_for(topics.UPDATES, since, status="learned")
    expect(console.locator("#detail")).to_have_text(learned.sentence)
    assert [each["kind"] for each in rig.lesson()["feedback"]] == ["correction"]
    assert rig.status.state == "moving"


def test_a_demonstration_outlasts_stops_and_is_not_said_to_teach_nothing(rig, console, on_screen):
    def stop_and_resume():
        console.locator("#stop").click()
        expect(console.locator("#detail")).to_contain_text("Resume to begin the demonstration")
        rig.wait(lambda: at_rest(rig), "the arm to brake")
        console.locator("#resume").click()
        expect(console.locator("#state")).to_have_text("Following your hand")

    rig.run_task(until=1.0)
    console.get_by_role("button", name="Guide a demonstration").click()
    rig.wait_state("returning")
    stop_and_resume()
    stop_and_resume()

    rig.do(topics.RESET)
    console.evaluate("said.length = 0")
    since, goal = time.time(), rig.task.arm.poses(rig.task.goal).tool_position[0]
    console.mouse.move(*on_screen(hand(rig)))
    console.mouse.down()
    console.mouse.move(*on_screen(np.add(hand(rig), [0.05, 0.05, 0])))
    console.mouse.move(*on_screen(np.add(goal, [0.1, -0.3, 0])))
    rig.wait(lambda: hand(rig)[1] > -0.05, "the cup to be half way")
    console.mouse.move(*on_screen(goal))
    rig.wait(lambda: np.linalg.norm(hand(rig) - goal) < 0.15, "the cup to reach the goal")
    console.mouse.up()
    rig.wait_untouched()
    console.get_by_role("button", name="Finish the demonstration").click()
    learned = rig.wait_for(topics.UPDATES, since, status="learned")
    assert learned.feedback.kind == "demonstration"
    expect(console.locator("#detail")).to_have_text(learned.sentence)
    assert not any("teaches nothing" in each for each in console.evaluate("said"))
    rig.wait_state("returning")

    # An arm at rest can always be started.
    rig.do(topics.GUIDE, data=True)
    rig.do(topics.GUIDE, data=False)
    console.get_by_role("button", name="Start").click()
    rig.wait_state("returning")


def test_a_verdict_is_about_the_move_that_was_last_made(rig, console):
    rig.wait(lambda: rig.status.state == "idle" and at_rest(rig), "the arm to rest")
    goal = rig.position + np.eye(7)[0] * 0.2
    assert rig.outcome(rig.go_to(positions=goal.tolist(), duration=1.5)).success
    expect(console.get_by_role("button", name="Start")).to_be_enabled()
    since = time.time()
    console.get_by_role("button", name="Thumbs up").click()
    update = rig.wait_for(topics.UPDATES, since, lambda each: each.feedback.kind == "reward")
    assert update.status == "learned", update.sentence
    assert Scene.from_json(update.feedback.scene).goal == pytest.approx(goal)


def test_a_profile_is_named_with_enter_and_keeps_what_was_taught(rig, console):
    def name(typed):
        console.locator("#who").click()
        console.get_by_label("Your name").fill(typed)
        console.keyboard.press("Enter")

    lessons = console.locator(".lessons li")
    rig.do(
        topics.GIVE_FEEDBACK, feedback={"kind": "proxy", "value_names": ["cup"], "values": [5.0]}
    )
    expect(lessons).to_have_count(1)
    name("Ana María")
    console.get_by_role("button", name="Keep them").click()
    expect(console.locator("#who")).to_have_text("Profile: Ana María")
    name("J. R.")
    expect(console.locator("#who")).to_have_text("Profile: J. R.")
    expect(lessons).to_have_count(0)
    name(" ana maría")
    expect(console.locator("#who")).to_have_text("Profile: Ana María")
    expect(lessons).to_have_count(1)


def test_rviz_pushes_and_stops_through_its_handles(rig):
    def feed(name, event, at=(0, 0, 0)):
        pose = {"position": point(at)}
        rig.send(topics.HANDLE_FEEDBACK, marker_name=name, event_type=event, pose=pose)

    rig.wait_for(topics.HANDLE_UPDATE, time.time(), lambda update: update.poses)
    handles = {each.name: each for each in rig.call(topics.GET_HANDLES).markers}
    assert set(handles) == {"push", "start", "stop", "resume"}

    feed("stop", Event.BUTTON_CLICK)
    rig.wait_state("stopped")
    rig.wait(lambda: at_rest(rig), "the arm to brake")
    since, held = time.time(), hand(rig)
    rig.wait_for(
        topics.HANDLE_UPDATE,
        since,
        lambda news: any(np.allclose(xyz(p.pose.position), held, atol=0.02) for p in news.poses),
    )
    feed("push", Event.POSE_UPDATE, held - [0, 0, 0.1])
    rig.wait_for(topics.HEARTBEAT, since, touching=True)
    feed("push", Event.MOUSE_UP)
    rig.wait_for(topics.DRAG, since, active=False)

    rig.wait(lambda: rig.since(since, topics.HANDLE_UPDATE)[2:], "three updates")
    numbers = [update.seq_num for update in rig.since(since, topics.HANDLE_UPDATE)]
    assert set(np.diff(numbers)) == {1}
