"""A real browser, and a way to point at things in its 3D view."""

import os
import shutil

import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

from rrc_ros.console.stage import EYE, FOCUS, field_of_view

FLAGS = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"]


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium")
    if path is None:
        missing = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        missing("There is no `chromium` on the PATH.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=FLAGS)


@pytest.fixture
def tab(browser):
    """At half resolution, because it is rendered in software."""
    context = browser.new_context(viewport={"width": 1100, "height": 720}, device_scale_factor=0.5)
    context.set_default_timeout(60_000)
    expect.set_options(timeout=60_000)
    yield context.new_page()
    context.close()


@pytest.fixture
def on_screen(tab):
    """Gives the pixel at which a point [m] of the base frame appears."""

    def project(point):
        box = tab.locator("canvas[data-engine]").bounding_box()
        ahead = -EYE / np.linalg.norm(EYE)
        right = np.cross(ahead, [0, 0, 1])
        right /= np.linalg.norm(right)
        x, y, depth = np.array([right, np.cross(ahead, right), ahead]) @ (point - FOCUS - EYE)
        scale = box["height"] / 2 / np.tan(field_of_view(box["width"] / box["height"]) / 2) / depth
        return box["x"] + box["width"] / 2 + scale * x, box["y"] + box["height"] / 2 + scale * y

    return project
