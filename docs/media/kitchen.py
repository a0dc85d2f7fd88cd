"""Photographs the console during the kitchen's task: `./run python docs/media/kitchen.py`."""

import io
import shutil
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright
from rclpy.parameter import Parameter

from harness.rig import CORE, live
from rrc_ros.interface import topics
from rrc_ros.nodes.bringup.graph import SimulationGraph

SET = topics.Service("executor/set_parameters", "rcl_interfaces/srv/SetParameters")
FLAGS = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"]

options = SimulationGraph(scene="kitchen", console=True, use_sim_time=True)
with sync_playwright() as playwright, live(options, (*CORE, "visualizer", "console")) as rig:
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)
    tab = browser.new_page(viewport={"width": 1280, "height": 720})
    tab.set_default_timeout(180_000)
    rig.listen(topics.CONSOLE_ADDRESS)
    address = rig.wait(lambda: rig.last(topics.CONSOLE_ADDRESS), "the address").data
    scene = rig.task.scene  # The cook stays at the stove, or would be gone before the picture.
    track = scene.objects["cook"].track.model_copy(update={"route": ((1.2, 0.0),)})
    cook = scene.objects["cook"].model_copy(update={"track": track})
    rig.do(topics.SET_SCENE, json=scene.changed(objects=scene.objects | {"cook": cook}).to_json())
    rig.do(topics.START)
    rig.wait(
        lambda: (
            (rig.status.handling, rig.status.state) == ("carrying", "moving")
            and rig.status.at > 1.5
        ),
        "the mug to be on its way",
        180,
    )
    rig.push((-0.2, 0, 0), seconds=1.0)
    rig.wait(lambda: rig.last(topics.BELIEF).count, "the lesson")
    # A browser with no graphics card needs a scene that all but stands still.
    rig.call(SET, parameters=[Parameter("speed", value=0.01).to_parameter_msg()])
    tab.goto(address)
    tab.locator("canvas[data-engine]").wait_for()
    tab.locator(".mean").first.wait_for()
    tab.screenshot()  # Its labels are set only once a frame has been drawn.
    rig.sleep(8.0)
    picture = Image.open(io.BytesIO(tab.screenshot())).convert("RGB")
    picture.quantize(256).save(Path(__file__).with_suffix(".png"), optimize=True)
