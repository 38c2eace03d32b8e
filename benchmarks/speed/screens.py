"""Every screen and filter in Chromium, on WCXB against the study suite; a click; an upload."""

import gzip
import shutil
import statistics
from collections.abc import Callable, Iterator
from functools import partial

from playwright.sync_api import Locator, Page, expect, sync_playwright

from benchmarks.speed.measuring import Bench, report, sixway
from pages.widgets.navigation import SCREENS
from sixway.store import Store
from sixway.store.files import back_up
from sixway.store.runs import StoredRun, list_runs
from tests.pages.dashboard import Server, open_screen, visit

_WATCH = """() => {
  window.watch?.disconnect();
  window.pressed = window.changed = null;
  const press = () => { pressed = performance.now(); };
  document.addEventListener("pointerdown", press, {capture: true, once: true});
  window.watch = new MutationObserver(() => { changed = performance.now(); });
  watch.observe(document.querySelector("[data-testid=stApp]"), {
    subtree: true, childList: true, characterData: true,
    attributeFilter: ["data-test-script-state"],
  });
}"""
_QUIET = """() => changed && performance.now() - changed > 700
  && document.querySelector("[data-testid=stApp]").dataset.testScriptState == "notRunning"
"""


def seconds_for(tab: Page, click: Callable[[], object]) -> float:
    """From the press of the mouse to the last change on the screen."""
    tab.evaluate(_WATCH)
    click()
    tab.wait_for_function(_QUIET, polling=100)
    expect(tab.get_by_test_id("stException")).to_have_count(0)
    return tab.evaluate("changed - pressed") / 1000


def screens(bench: Bench) -> None:
    """Time every screen, a click and an upload."""
    db = bench.scratch / "results.db"
    if bench.stored:
        back_up(str(bench.stored), db)
    sixway("run", bench.corpora / "wcxb.zip", "--db", db)
    sixway("run", "--suite", "shapes", "--db", db)
    sixway("export", "--suite", "study", "-o", bench.scratch / "study.zip", "--db", db)
    for _ in range(2):  # A copy, since a built-in suite has no Label screen to compare with.
        sixway("run", bench.scratch / "study.zip", "--db", db)
    study, warm_up, _, wcxb, *_ = list_runs(Store(str(db)))

    with Server(db) as server, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        tab = browser.new_page(viewport={"width": 1440, "height": 1000})
        tab.set_default_timeout(20_000)
        tours = []
        for run in (warm_up, study, wcxb):
            # A new session, with no filter remembered, that has loaded the charts' script.
            visit(tab, server, f"?run={warm_up.id}")
            expect(tab.locator(".js-plotly-plot")).to_be_visible(timeout=60_000)
            tours.append(dict(_tour(tab, run)))
        first, small, large = tours
        for step, seconds in large.items():
            baseline = small.get(step) or small["Breakdown: filter"]
            figure, met = (
                f"{seconds / baseline:.1f}x (at most 2x and 1 s)",
                seconds <= min(1, 2 * baseline),
            )
            report(f"Screen: {step}", f"{seconds:.2f} s", f"{baseline:.2f} s, study", figure, met)
        step = max(first, key=first.__getitem__)
        report(
            f"Slowest first visit after a start: {step}",
            f"{first[step]:.2f} s",
            f"{small[step]:.2f} s later",
            "",
        )

        open_screen(tab, "Label")
        clicks = [seconds_for(tab, tab.locator(".unit").nth(unit).click) for unit in range(7)]
        figure, met = f"slowest {max(clicks):.2f} s (at most 0.5 s)", max(clicks) <= 0.5
        report(
            "A label click to new scores, on WCXB",
            f"{statistics.median(clicks):.2f} s",
            "",
            figure,
            met,
        )
        uploads = list(_uploads(tab, bench))[1:]  # The first warms the workers.
        figure, met = (
            f"slowest {max(uploads):.2f} s (at most 1.5 s)",
            statistics.median(uploads) <= 1.5,
        )
        report(
            "An uploaded page to its grid of blocks",
            f"{statistics.median(uploads):.2f} s",
            "",
            figure,
            met,
        )


def _tour(tab: Page, run: StoredRun) -> Iterator[tuple[str, float]]:
    """Each step is this run's first visit to that view, so nothing of it is cached."""

    def choose(label: str, option: str | int) -> float:
        tab.get_by_role("combobox", name=label).first.click()
        options = tab.get_by_role("option")
        found = options.nth(option) if isinstance(option, int) else options.filter(has_text=option)
        return seconds_for(tab, found.first.click)

    def press(name: str) -> float:
        button = tab.get_by_test_id("stMain").locator(
            "button", has=tab.get_by_text(name, exact=True)
        )
        return seconds_for(tab, button.first.click)

    open_screen(tab, "Runs")
    if run.id not in tab.url:
        choose("Run", run.id)
    group = "Page type" if run.pages > 100 else "Family"
    further: dict[str, dict[str, Callable[[], float]]] = {
        "Breakdown": {
            "by group": partial(press, f"By {group.lower()}"),
            **({"by site": partial(press, "By site")} if run.pages > 100 else {}),
            "by kind of block": partial(press, "By kind of block"),
            "mistakes": partial(press, "Mistakes"),
            "damage": partial(press, "Damage"),
            "failures": partial(press, "Failures"),
            "test shapes": partial(press, "Test shapes"),
            "by page": partial(press, "Pages"),
            "another figure": partial(choose, "Figure", "Leak rate"),
            "worst for one": partial(choose, "Worst first for", "goose3"),
            "filter": partial(choose, group, 0),
            "filter by kind": partial(choose, "Kind of block", "paragraph"),
            "filter by status": partial(choose, "Status", "ok"),
        },
        "Headline": {
            "another use": partial(press, "Archiving"),
            "the first use": partial(press, "Balanced"),
        },
        "Page": {
            "another page": partial(choose, "Page", 3),
            **{
                v.lower(): partial(press, v)
                for v in ("The page", "Outputs", "Compare two", "Source")
            },
        },
        "Suites": {"this suite": partial(choose, "Suite", run.suite_name)},
    }
    for title, _ in (screen for section in SCREENS.values() for screen in section.values()):
        link = tab.get_by_test_id("stSidebarNav").get_by_text(title, exact=True)
        yield title, seconds_for(tab, link.click)
        if title == "Suites":
            choose("Suite", "shapes")
        for name, step in further.get(title, {}).items():
            yield f"{title}: {name}", step()


def _uploads(tab: Page, bench: Bench) -> Iterator[float]:
    for source in sorted((bench.corpora / "zyte" / "html").iterdir())[::20]:
        page = bench.scratch / source.stem
        page.write_bytes(gzip.decompress(source.read_bytes()) + b"<!-- not stored before -->")
        open_screen(tab, "New run")
        tab.locator('input[type="file"]').first.set_input_files(page)
        start = tab.get_by_role("button", name="Start the run")
        expect(start).to_be_enabled()
        tab.wait_for_timeout(500)

        def until_the_grid(start: Locator = start) -> None:
            start.click()
            tab.get_by_role("columnheader", name="Block", exact=True).wait_for()

        yield seconds_for(tab, until_the_grid)
