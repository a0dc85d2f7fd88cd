"""Film the console while a simulated hand pushes the arm: `./run python docs/media/push.py`.

It writes push.gif and console.png beside itself. The simulation waits for the browser, so the
film plays in real time however slowly it was rendered.
"""

import io
import shutil
from collections.abc import Iterator
from pathlib import Path
from unittest.mock import Mock

from PIL import Image
from playwright.sync_api import sync_playwright

from rrc_ros.arm.model import load_arm
from rrc_ros.arm.trajectory import Trajectory
from rrc_ros.console import drawing
from rrc_ros.console.activity import Activity
from rrc_ros.console.page import Page
from rrc_ros.console.runs import Runs
from rrc_ros.console.shapes import vector
from rrc_ros.execution.executor import TICK
from rrc_ros.reward.scene import load_scene
from rrc_ros.reward.task import Task
from rrc_ros.sim.hands import Grip
from rrc_ros.sim.lesson import Simulation
from rrc_ros.teaching.learner import Learner
from rrc_ros.teaching.run_path import RunPath

HERE = Path(__file__).parent
BEGINS, LASTS, OFFSET = 3.0, 1.5, (-0.14, 0.0, 0.0)
"""The push: its time [s] and length [s], and how far from the plan it aims the cup [m]."""

TICKS_PER_FRAME = 6


def push(simulation: Simulation, plan: Trajectory | None) -> None:
    """A hand that moves along with the cup, and pulls it away from the laptop."""
    robot, arm, grips = simulation.robot, simulation.task.arm, []
    if plan is not None and 0 < robot.time - BEGINS < LASTS:
        at = simulation.loop.executor.progress(simulation.driver.now).at
        target = arm.poses(plan.position(at)).tool_position[0] + OFFSET
        grips.append(Grip(arm.dof - 1, vector(arm.chain.tool[:3, 3]), vector(target)))
    robot.hands.hold(grips, robot.time)


def perform(task: Task, page: Page) -> Iterator[None]:
    """Simulate one run, and pause whenever the page holds the next frame."""
    learner, run, runs = Learner(task), RunPath(), Runs()
    simulation = Simulation(learner)
    loop, executor, shown, followed = simulation.loop, simulation.loop.executor, None, None
    page.show_layer("scene", drawing.draw_scene(task))
    page.show_layer("objects", drawing.draw_objects(task.scene))
    simulation.start()
    while not executor.runs:
        for _ in range(TICKS_PER_FRAME):
            push(simulation, runs.previous or runs.plan)
            simulation.step()
            if executor.plan is not followed:
                followed = executor.plan
                run.add(task, followed)
                runs.add(run.path, simulation.robot.time)
        q, updates = simulation.robot.position, learner.updates
        deformed = drawing.deformed_by(task, updates[-1].feedback) if updates else None
        if shown is not learner.estimate:
            shown = learner.estimate
            page.show_layer("fan", drawing.draw_fan(task, learner.samples(8)))
        estimates = [update.estimate for update in updates]
        estimates += [loop.pipeline.estimate] * loop.pipeline.provisional
        page.show_belief(estimates, [update.sentence for update in updates])
        page.show_arm(q)
        page.show_layer("paths", drawing.draw_paths(task, runs.plan, runs.previous, deformed))
        page.show_layer("push", drawing.draw_push(task.arm, q, loop.detector.torque))
        page.show_activity(Activity(executor.state, executor.reason, loop.detector.touching, True))
        page.tick(simulation.robot.time)
        yield


def main() -> None:
    task = Task(load_arm("panda"), load_scene("tabletop"))
    page, frames = Page(task, robot=Mock(), port=0), []
    clapper = page.server.gui.add_html("")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"),
            args=["--use-angle=swiftshader", "--enable-unsafe-swiftshader"],
        )
        # viser renders at three quarters of the resolution when frames come slowly.
        tab = browser.new_page(viewport={"width": 1000, "height": 540}, device_scale_factor=4 / 3)
        tab.set_default_timeout(120_000)
        tab.goto(page.server.address)
        for index, _ in enumerate(perform(task, page)):
            clapper.content = f'<i id="frame{index}"></i>'
            tab.wait_for_selector(f"#frame{index}", state="attached")
            tab.wait_for_timeout(100 if index else 4000)
            frames.append(Image.open(io.BytesIO(tab.screenshot(scale="css"))).convert("RGB"))
        tab.set_viewport_size({"width": 1366, "height": 768})
        tab.wait_for_timeout(3000)
        tab.screenshot(path=HERE / "console.png", scale="css")
    page.server.stop()

    # One palette and no dithering, so that only the pixels that move are stored.
    sheet = Image.new("RGB", (1000, 540 * 4))
    for row in range(4):
        sheet.paste(frames[(row + 1) * len(frames) // 5], (0, 540 * row))
    palette = sheet.quantize(255, Image.Quantize.MAXCOVERAGE)
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    durations = [round(1000 * TICK * TICKS_PER_FRAME)] * len(rest) + [2000]
    first.save(HERE / "push.gif", save_all=True, append_images=rest, duration=durations, loop=0)


if __name__ == "__main__":
    main()
