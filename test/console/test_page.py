"""The page in Chromium, with no ROS: who may reach it, and what each control asks for."""

import asyncio
import http.client
import io
import re
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from unittest.mock import create_autospec
from xml.etree.ElementTree import fromstring, tostring

import numpy as np
import pytest
import trimesh
from PIL import Image
from playwright.sync_api import expect
from viser._messages import ShareUrlRequest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from rrc_ros.arm.model import Arm
from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.choice.queries import Question
from rrc_ros.console.activity import Activity
from rrc_ros.console.drawing import draw_objects, draw_scene
from rrc_ros.console.link import Robot
from rrc_ros.console.page import Page
from rrc_ros.console.server import PrivateServer
from rrc_ros.console.visuals import visuals
from rrc_ros.errors import InputError
from rrc_ros.reward.task import Task

MARKUP = "<img src=x id=injected>"


class Rig:
    """A page whose requests are recorded, and which ticks while a test waits."""

    def __init__(self, task):
        self.robot = create_autospec(Robot, instance=True)
        self.page = Page(task, self.robot, port=0)
        self.address, self.activity = self.page.server.address, Activity("stopped")
        self.page.show_arm(task.start)
        self.page.show_layer("scene", draw_scene(task))
        self.page.show_layer("objects", draw_objects(task.scene))

    def until(self, condition):
        deadline = time.monotonic() + 60
        while True:
            self.page.show_activity(self.activity)
            self.page.tick(0.0)
            if condition():
                return
            assert time.monotonic() < deadline, self.robot.mock_calls
            time.sleep(0.02)

    def after(self, request, action):
        """The arguments of the `request` that `action` causes."""
        request.reset_mock()
        action()
        self.until(lambda: request.called)
        return request.call_args.args


@pytest.fixture
def rig(tabletop):
    rig = Rig(tabletop)
    yield rig
    rig.page.server.stop()


@pytest.fixture
def other_site():
    class Blank(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(b"<p>Another site</p>")

    with ThreadingHTTPServer(("127.0.0.1", 0), Blank) as server:
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_another_site_can_neither_connect_nor_frame_the_page(rig, tab, other_site):
    opens = """url => new Promise(done => {
        const socket = new WebSocket(url, "viser-v1");
        socket.onopen = () => done(true);
        socket.onerror = () => done(false);
    })"""
    socket = rig.address.replace("http", "ws")
    tab.goto(other_site)
    assert not tab.evaluate(opens, socket)
    assert not tab.evaluate(opens, f"{socket}/bar")

    with tab.expect_console_message(lambda message: "frame-ancestors" in message.text):
        tab.set_content(f'<iframe src="{rig.address}"></iframe>')
    assert tab.frames[1].locator("#stop").count() == 0

    # The same call from the console's own origin does connect.
    tab.goto(f"{rig.address}/nothing")
    assert tab.evaluate(opens, f"{socket}/bar")


def test_only_the_page_itself_is_served_and_only_on_loopback(rig):
    def status(path, **headers):
        connection = http.client.HTTPConnection("127.0.0.1", rig.page.server.get_port())
        connection.request("GET", path, headers=headers)
        return connection.getresponse().status

    assert rig.page.server.get_host() == "127.0.0.1"
    assert status("/") == status("/", Host="localhost:9000") == 200
    assert status("/", Host="localhost.example") == status("/", Host="example") == 403
    assert status("/?playbackPath=scene.viser") == 404
    for origin in (None, "null", rig.address.replace("http", "https")):
        with pytest.raises(InvalidStatus, match="403"):
            connect(rig.address.replace("http", "ws"), origin=origin, proxy=None)


def test_a_request_to_share_opens_no_tunnel(rig, monkeypatch):
    tunnel = create_autospec(lambda *_: None)
    monkeypatch.setattr("viser._viser.ViserTunnel", tunnel)
    for handler in rig.page.server._websock_server._incoming_handlers[ShareUrlRequest]:
        handler(0, ShareUrlRequest())
    rig.page.server._thread_executor.shutdown(wait=True)
    assert not tunnel.called


def test_drawing_wakes_the_server_only_in_its_own_thread(rig, tabletop, monkeypatch):
    """An `asyncio.Event` that another thread sets raises, once in some thousand times."""
    threads, wake = set(), asyncio.Event.set
    monkeypatch.setattr(
        asyncio.Event, "set", lambda event: threads.add(threading.current_thread()) or wake(event)
    )
    rig.page.show_arm(tabletop.goal)
    rig.until(lambda: threads)
    assert threading.current_thread() not in threads


def test_a_port_out_of_range_is_refused():
    with pytest.raises(InputError, match="use port 70000"):
        PrivateServer(70000, bar=None)


def test_each_control_asks_for_what_it_says(rig, tab, on_screen, tabletop):
    page, robot, requested = rig.page, rig.robot, []
    run = Trajectory(np.array([0.0, 10.0]), np.array([tabletop.start, tabletop.goal]))
    other = Trajectory(run.times, run.positions + 0.2)
    hand = tabletop.arm.poses(tabletop.start).tool_position[0]

    def click(name):
        # Of inputs within 50 ms of each other, viser sends only the last.
        tab.evaluate("new Promise(done => setTimeout(done, 60))")
        return tab.get_by_role("button", name=name).click

    def drag(start, end):
        tab.mouse.up()
        tab.mouse.move(*on_screen(start))
        tab.mouse.down()
        tab.mouse.move(*on_screen(end), steps=2)

    # Names from users' files stay text, and nothing comes from elsewhere.
    page.show_belief([], [MARKUP])
    page.show_profile(MARKUP, [MARKUP])
    rig.until(lambda: True)
    page.notice.answer(MARKUP)
    page.controls.set_run(run, tabletop)
    tab.on("request", lambda request: requested.append(request.url))
    tab.goto(rig.address)
    rig.until(page.server.get_clients)
    for part in (".lessons", "#detail"):
        expect(tab.locator(part)).to_have_text(MARKUP)
    assert tab.locator("#injected, .tabler-icon-share").count() == 0

    # On hardware it stops and teaches, and that is all.
    expect(tab.locator("#resume")).to_be_disabled()
    expect(tab.get_by_role("button", name="Guide")).to_be_disabled()
    tab.evaluate("resume.disabled = false; resume.click()")
    rig.after(robot.stop, tab.locator("#stop").click)
    laptop = np.add(tabletop.scene.objects["laptop"].position, [0, 0, 0.015])
    for point in (hand, laptop):
        drag(point, point - [0, 0.2, 0])
    tab.mouse.up()
    (verdict,) = rig.after(robot.teach, click("Thumbs down"))
    assert (verdict.kind, verdict.text, verdict.plan) == ("reward", "-1", run)
    assert {call[0] for call in robot.mock_calls} == {"stop", "teach"}

    rig.activity = Activity("stopped", simulated=True)
    rig.until(tab.get_by_role("button", name="Guide").is_enabled)
    assert rig.after(robot.guide, click("Guide")) == (True,)
    rig.after(robot.undo, click("Undo"))

    # Escape closes the list, and only the next one stops the arm.
    robot.stop.reset_mock()
    tab.get_by_role("combobox").click()
    expect(tab.get_by_role("option", name="tilt the cup")).to_be_visible()
    tab.keyboard.press("Escape")
    expect(tab.get_by_role("option", name="tilt the cup")).to_be_hidden()
    rig.after(robot.resume, tab.locator("#resume").click)  # A stop would have come before this.
    assert not robot.stop.called
    rig.after(robot.stop, lambda: tab.keyboard.press("Escape"))

    tab.get_by_role("combobox").click()
    (said,) = rig.after(robot.teach, tab.get_by_role("option", name="tilt the cup").click)
    assert (said.kind, said.text) == ("language", "tilt the cup")

    tab.get_by_label("Say").fill("not so close")
    (said,) = rig.after(robot.teach, lambda: tab.keyboard.press("Enter"))
    assert (said.kind, said.text, said.plan) == ("language", "not so close", None)
    page.controls.offer("Close to what?", ["the laptop", f"the {MARKUP}"])
    assert rig.after(robot.teach, click(f"the {MARKUP}"))[0].text == f"the {MARKUP}"

    tab.get_by_role("slider").press("End")
    rig.until(lambda: page.controls._part.value == 80)
    (part,) = rig.after(robot.teach, click("This part was best"))
    assert (part.kind, part.plan, part.at) == ("credit", run, 8.0)

    assert rig.after(robot.ask, click("A or B")) == (["comparison"],)
    page.controls.pose(Question("comparison", "Which?", 1.0, 1.0, paths=(run, other)))
    (answer,) = rig.after(robot.teach, click("I prefer B"))
    assert (answer.kind, answer.paths) == ("comparison", (other, run))

    tab.get_by_text("Profile:").click()
    tab.get_by_label("Your name").fill("left-handed")
    assert rig.after(robot.switch_profile, click("Use this profile")) == ("left-handed", False)

    # An object that is dropped on the arm would hit it, as a person who stops it does.
    person = np.add(tabletop.scene.objects["person"].position, [0, 0, 0.1])
    drag(person, hand * [1, 1, 0] + person * [0, 0, 1])
    tab.mouse.up()
    rig.until(lambda: "The arm is in the way" in tab.locator("#detail").text_content())
    assert not robot.set_scene.called

    drag(laptop, laptop - [0, 0.2, 0])
    (scene,) = rig.after(robot.set_scene, tab.mouse.up)
    assert scene.objects["laptop"].position == pytest.approx((0.66, -0.2, 0.015), abs=0.02)

    # A connection that drops in mid-drag lets go.
    body, point, _ = rig.after(robot.pull, lambda: drag(hand, hand - [0, 0, 0.1]))
    held = tabletop.arm.poses(tabletop.start).frames[0, body] @ np.append(point, 1)
    assert np.linalg.norm(held[:3] - hand) < 0.1
    assert not robot.let_go.called
    rig.after(robot.let_go, page.server._websock_server.disconnect_all_clients)
    robot.pull.reset_mock()
    page.tick(0.0)
    assert not robot.pull.called

    assert [url for url in requested if url.startswith("http")] == [f"{rig.address}/"]
    page.tick(10.0)
    expect(tab.locator("#state")).to_have_text("Waiting for the robot")


def test_it_fits_a_laptop_and_a_phone_and_loads_without_an_error(rig, tab, on_screen, tabletop):
    def covered(x, y):
        return (
            tab.evaluate("([x, y]) => document.elementFromPoint(x, y).tagName", [x, y]) != "CANVAS"
        )

    errors = []
    tab.on("pageerror", errors.append)
    tab.on("console", lambda message: message.type == "error" and errors.append(message.text))
    rig.page.show_belief([], ["A lesson."], spread=False)
    rig.page.show_profile("", [])
    tab.goto(rig.address)
    rig.until(rig.page.server.get_clients)
    for control in (tab.locator("#who"), tab.get_by_role("button", name="A or B")):
        expect(control).to_be_in_viewport(ratio=1)
    expect(tab.locator(".interval")).to_have_text([""] * 4)

    tab.set_viewport_size({"width": 390, "height": 800})
    expect(tab.locator(".weights")).to_have_css("width", re.compile(r"^3[5-9]\d"))
    for part in ("#stop", "#resume", "#state", "#detail", "#who", ".weights"):
        expect(tab.locator(part)).to_be_in_viewport(ratio=1)
    poses = tabletop.arm.poses(np.array([tabletop.start, tabletop.goal]))
    points = [*poses.tool_position, *poses.origins.reshape(-1, 3)]
    assert not any(covered(*on_screen(point)) for point in points)
    assert errors == []


def test_the_bar_says_one_plain_sentence_that_is_still_true(rig, tab):
    def bar(state, reason="", cause=""):
        rig.activity = Activity(state, reason, simulated=True, cause=cause)
        rig.until(lambda: tab.locator("#state").text_content() == rig.activity.headline[1])
        return tab.locator("#detail").text_content()

    tab.goto(rig.address)
    notice, hint = rig.page.notice, bar("moving")
    notice.felt("That push says: keep low.", taught=True)
    notice.felt("The touch was too slight, so it teaches nothing.", taught=False)
    assert bar("returning") == "That push says: keep low."
    stopped = bar("stopped", "the stop service", "stop")
    assert stopped == "The arm was told to stop; press Resume to go on."
    notice.answer(rig.activity.refusal("The arm is holding; call `resume` first.", resuming=False))
    rig.until(lambda: tab.locator("#detail").text_content() != stopped)
    expect(tab.locator("#detail")).to_have_text("The arm is stopped; press Resume first.")
    assert bar("moving") == hint
    assert bar("fault", "The detector has gone silent.") == (
        "The arm holds: the detector has gone silent; press Resume to go on."
    )


def test_an_arms_own_meshes_are_drawn_and_can_be_pulled(panda, tabletop, tab, on_screen, tmp_path):
    trimesh.creation.box([300, 300, 100]).export(tmp_path / "glove.stl")
    root, glove = fromstring(panda.urdf), f'filename="{tmp_path}/glove.stl" scale=".001 .001 .001"'
    meshes = {"panda_hand_tcp": glove, "panda_link2": 'filename="gone.stl"'}
    for link, mesh in meshes.items():
        red = '<material name="red"><color rgba="1 0 0 1"/></material>'
        visual = f"<visual><geometry><mesh {mesh}/></geometry>{red}</visual>"
        root.find(f"link[@name='{link}']").append(fromstring(visual))
    arm = Arm(panda.profile, tostring(root, encoding="unicode"))
    assert set(visuals(arm)) == set(range(-1, 7)) - {1} and not visuals(panda)

    rig = Rig(Task(arm, tabletop.scene))
    try:
        rig.activity = Activity("moving", simulated=True)
        tab.goto(rig.address)
        frame = arm.poses(tabletop.start).frames[0, -1] @ arm.chain.tool
        x, y = on_screen((frame @ [0.13, 0.13, 0, 1])[:3])  # Well clear of the stylised hand.

        def is_red():
            shot = tab.screenshot(clip={"x": x, "y": y, "width": 2, "height": 2})
            red, green, _ = Image.open(io.BytesIO(shot)).convert("RGB").getpixel((0, 0))
            return red > 2 * green

        def drag():
            tab.mouse.move(x, y)
            tab.mouse.down()
            tab.mouse.move(x, y - 80, steps=2)

        rig.until(is_red)
        assert rig.after(rig.robot.pull, drag)[0] == 6
    finally:
        rig.page.server.stop()
