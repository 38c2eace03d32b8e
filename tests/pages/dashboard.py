"""Start the dashboard, and do what a visitor does."""

import os
import socket
import subprocess
import sys
import time
import urllib.request
from pathlib import Path

from playwright.sync_api import expect

ROOT = Path(__file__).parents[2]


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Server:
    def __init__(self, db, **variables):
        self.db, self.port = str(db), free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.log = Path(f"{db}.log")
        self.variables = {"SIXWAY_DB": self.db, "SIXWAY_MEASURE_COST": "no", **variables}

    def command(self):
        options = [f"--server.port={self.port}", "--server.headless=true"]
        return [sys.executable, "-m", "streamlit", "run", "app.py", *options]

    def start(self):
        with self.log.open("a") as log:
            environment = {**os.environ, **self.variables}
            self.process = subprocess.Popen(
                self.command(), cwd=ROOT, env=environment, stdout=log, stderr=log
            )
        deadline = time.monotonic() + 120
        while time.monotonic() < deadline and self.process.poll() is None:
            try:
                urllib.request.urlopen(f"{self.url}/_stcore/health", timeout=5).close()
                return
            except OSError:
                time.sleep(0.1)
        self.kill()
        raise AssertionError(f"The server did not start:\n{self.log.read_text()}")

    def kill(self):
        self.process.kill()
        self.process.wait()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, failure, *details):
        self.kill()
        assert failure or "Traceback" not in self.log.read_text(), self.log.read_text()


def settle(tab):
    """Wait until the screen's script has finished, and check that it did not fail."""
    app = tab.locator('[data-testid="stApp"]')
    for _ in range(2):  # One run can start another.
        tab.wait_for_timeout(200)
        expect(app).to_have_attribute("data-test-script-state", "notRunning")
    expect(tab.locator('[data-testid="stException"]')).to_have_count(0, timeout=1)


def visit(tab, server, address=""):
    tab.goto(f"{server.url}/{address}")
    expect(tab.locator("h1").first).to_be_visible()
    # Things move when Sixway's styles arrive, which on a first visit can be after the script's end.
    expect(tab.get_by_test_id("stMainBlockContainer")).to_have_css("padding-top", "64px")
    settle(tab)


def open_screen(tab, title):
    tab.get_by_test_id("stSidebarNav").get_by_text(title, exact=True).click()
    expect(tab.get_by_role("heading", name=title, level=1)).to_be_visible()
    settle(tab)


def let_expanders_open(tab):
    """Playwright scrolls inside one that is still opening, and its target then slides away."""
    expect(tab.locator('details[style*="overflow: hidden"]')).to_have_count(0)


def select(tab, label, option):
    let_expanders_open(tab)
    box = tab.get_by_role("combobox", name=label).first
    box.click()
    box.fill(option)
    tab.get_by_role("option", name=option).first.click()
    settle(tab)


def press(tab, name):
    """Click a button, or one choice of a row of choices."""
    let_expanders_open(tab)
    tab.get_by_test_id("stMain").locator(
        "button", has=tab.get_by_text(name, exact=True)
    ).first.click()
    settle(tab)


def button(tab, name):
    """The visible button with this text, also in a popover."""
    named = tab.locator("button:visible", has=tab.get_by_text(name, exact=True))
    return named.first


def double_click(tab, name, apart=180):
    """Two clicks on one spot, `apart` ms apart, whatever is there by the second."""
    target = button(tab, name) if isinstance(name, str) else name
    expect(target).to_be_enabled()
    let_expanders_open(tab)
    target.hover()  # It waits until the button has stopped moving.
    for wait in (apart, 0):
        tab.mouse.down()
        tab.mouse.up()
        tab.wait_for_timeout(wait)
    settle(tab)


def stale_tab(tab):
    """A second tab on the same address, which will know nothing of what the first does next."""
    other = tab.context.new_page()
    other.goto(tab.url)
    expect(other.locator("h1").first).to_be_visible()
    settle(other)
    return other


def dozing_tab(tab, name):
    """A stale tab that shows this button of a progress bar, and then stops asking for progress.

    Browsers hold back the timers of a tab that is out of sight.
    """
    other = tab.context.new_page()
    other.add_init_script(
        """const every = setInterval;
        window.setInterval = (work, ms) => every(() => window.dozing || work(), ms);"""
    )
    other.goto(tab.url)
    expect(button(other, name)).to_be_enabled()
    other.evaluate("window.dozing = true")
    settle(other)
    return other


def expect_told(tab, text):
    """What an action says afterwards."""
    expect(tab.get_by_test_id("stToast").filter(has_text=text).first).to_be_visible()


def upload_and_run(tab, *files):
    open_screen(tab, "New run")
    tab.locator('input[type="file"]').first.set_input_files(files)
    start = tab.get_by_role("button", name="Start the run")
    expect(start).to_be_enabled()
    start.click()
    expect(tab.locator(".sw-table.figures, .sw-table.grid").first).to_be_visible()
    settle(tab)
