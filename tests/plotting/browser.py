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
def chromium(flags=("--disable-gpu",)):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=list(flags))


class MapPage:
    def __init__(self, browser, path, width=1200, height=800, **options):
        size = {"width": width, "height": height}
        self.page = browser.new_page(viewport=size, offline=True, **options)
        self.requests, self.errors = [], []
        self.page.on("request", lambda request: self.requests.append(request.url))
        self.page.on("pageerror", lambda error: self.errors.append(error))
        self.page.goto(path.as_uri(), timeout=120_000)
        self.settle()

    def settle(self):
        """Wait until the canvas shows the result of the last action."""
        self.page.evaluate("() => new Promise(requestAnimationFrame)")
        self.page.wait_for_function("document.querySelector('main[aria-busy=false]')")

    def texts(self, selector):
        return self.page.locator(selector).all_text_contents()

    def scene(self, part):
        self.settle()
        return self.page.evaluate(f"d3.select('canvas').datum().{part}")

    def labels(self):
        return [" ".join(label["lines"]) for label in self.scene("labels")]

    def dots(self):
        return {dot["node"]: dot for dot in self.scene("dots")}

    def pixel(self, *rows):
        """Return where in the window a node is, or the middle between several."""
        dots, box = self.dots(), self.page.locator("main").bounding_box()
        return np.mean([[dots[row][axis] + box[axis] for axis in "xy"] for row in rows], axis=0)

    def hover(self, pixel):
        """Return the lines that appear when the mouse is there."""
        self.page.mouse.move(*pixel)
        return self.texts("#tip:visible p")

    def drag(self, start, end):
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end, steps=3)
        self.page.mouse.up()

    def entry(self, name):
        return self.page.locator("#legend label").get_by_text(name, exact=True)

    def save(self, button):
        """Click a button, and return the bytes of the file that it gives."""
        self.settle()
        with self.page.expect_download() as download:
            self.page.get_by_role("button", name=button).click()
        return download.value.path().read_bytes()

    def shows(self, color, pixel):
        """Whether a pixel nearby has the colour, or a tint of it."""
        self.page.mouse.move(0, 0)
        self.settle()
        column, row = np.round(pixel).astype(int)
        screen = np.asarray(Image.open(io.BytesIO(self.page.screenshot())).convert("RGB"))
        ink = 255.0 - screen[row - 2 : row + 3, column - 2 : column + 3].reshape(-1, 3)
        ink, wanted = ink[ink.max(axis=1) > 50], 1 - np.array(to_rgb(color))
        return (ink @ wanted > 0.99 * np.linalg.norm(ink, axis=1) * np.linalg.norm(wanted)).any()
