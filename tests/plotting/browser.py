"""A saved map in headless Chromium, used with the mouse."""

import io
import shutil
from contextlib import contextmanager

import numpy as np
from matplotlib.colors import to_rgb
from PIL import Image

CHROMIUM = next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
)


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        # WebGL runs on the processor, so that no graphics card is needed.
        flags = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"]
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=flags)


class MapPage:
    def __init__(self, browser, path):
        self.page = browser.new_page(viewport={"width": 1200, "height": 800}, offline=True)
        self.requests, self.errors = [], []
        self.page.on("request", lambda request: self.requests.append(request.url))
        self.page.on("pageerror", lambda error: self.errors.append(error))
        self.page.goto(path.as_uri(), timeout=120_000)
        self.page.wait_for_selector(".legendtext")

    def texts(self, selector):
        return self.page.locator(selector).all_text_contents()

    def pixel(self, x, y):
        """Return where on the screen the coordinates are. Playwright refuses NumPy's integers."""
        script = """([x, y]) => {
            const {xaxis, yaxis} = document.getElementById("map")._fullLayout;
            return [xaxis._offset + xaxis.l2p(x), yaxis._offset + yaxis.l2p(y)];
        }"""
        return np.array(self.page.evaluate(script, [float(x), float(y)]), float)

    def hover(self, x, y):
        """Return the lines that appear when the mouse is at the coordinates."""
        self.page.mouse.move(0, 0)
        self.page.wait_for_selector(".hovertext", state="detached")
        self.page.mouse.move(*self.pixel(x, y))
        self.page.wait_for_selector(".hovertext")
        return self.texts(".hovertext .line")

    def switch(self, name):
        """Click an entry of the legend, and wait until the map is redrawn."""
        with self.redrawing("plotly_restyle"):
            self.page.locator(".legend .traces", has_text=name).locator(".legendtoggle").click()

    @contextmanager
    def redrawing(self, event="plotly_relayout"):
        script = """event => {
            window.redrawn = false;
            document.getElementById("map").once(event, () => window.redrawn = true);
        }"""
        self.page.evaluate(script, event)
        yield
        self.page.wait_for_function("window.redrawn")

    def shows(self, color, x, y):
        """Whether a pixel near the coordinates has the colour, or a tint of it."""
        column, row = self.pixel(x, y).round().astype(int)
        screen = np.asarray(Image.open(io.BytesIO(self.page.screenshot())).convert("RGB"))
        ink = 255.0 - screen[row - 2 : row + 3, column - 2 : column + 3].reshape(-1, 3)
        ink, wanted = ink[ink.max(axis=1) > 20], 1 - np.array(to_rgb(color))
        return (ink @ wanted > 0.99 * np.linalg.norm(ink, axis=1) * np.linalg.norm(wanted)).any()
