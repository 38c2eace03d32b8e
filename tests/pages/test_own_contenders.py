"""The host's own contenders on the screens, and a browser that tries to name its own."""

from playwright.sync_api import expect

from sixway.store import Store
from sixway.store.runs import list_runs
from tests.pages.dashboard import Server, double_click, press, select, settle, visit
from tests.sample_pages import numbered, suite_of

SOURCE = """
import re
def extract(html, most=10, rules=""):
    return "\\n".join(re.findall("<p>(.*?)<", html)[:most])
"""


def test_they_are_offered_and_their_runs_open_without_them(tab, tmp_path):
    (mine := tmp_path / "mine.py").write_text(SOURCE)
    store = Store(str(tmp_path / "results.db"))
    suite, _ = suite_of(store, numbered(3))
    main = tab.get_by_test_id("stMain")
    named = f"-e {mine}::extract --command cat --allow-network"
    with Server(tmp_path / "results.db", SIXWAY_CONTENDERS=named) as server:
        visit(tab, server, f"new_run?suite={suite.id}")
        press(tab, "A stored suite")
        main.locator("button", has_text="mine.py").click()
        settle(tab)
        press(tab, "cat (command)")
        tab.get_by_text("Change versions or parameters").click()
        tab.get_by_role("tab", name="mine.py").click()
        expect(tab.get_by_role("spinbutton", name="most")).to_be_visible()
        expect(tab.get_by_role("textbox", name="rules")).to_have_count(0)
        tab.get_by_role("tab", name="More rows").click()
        more = tab.get_by_role("textbox", name="Further contenders")
        more.fill(f"{mine}::extract")
        more.blur()
        expect(main).to_contain_text("Code of your own is named on the command line")
        more.fill("")
        more.blur()
        settle(tab)
        double_click(tab, "Start the run")
        expect(tab.locator(".sw-table").first).to_contain_text("cat (command)", timeout=120_000)
        settle(tab)
        (run,) = (each for each in list_runs(store) if each.suite_id == suite.id)
        assert run.total == 8 * 3

        visit(tab, server, "sweeps")
        select(tab, "Extractor", "mine.py::extract")
        double_click(tab, "Run the sweep")
        expect(main).to_contain_text(": most", timeout=120_000)
        settle(tab)

    with Server(tmp_path / "results.db") as server:
        for screen in ("", "breakdown", "page", "label", "compare", "cost", "sweeps", "share"):
            visit(tab, server, f"{screen}?run={run.id}")
            if screen in ("", "breakdown", "page", "sweeps"):
                expect(main).to_contain_text("mine.py")
        visit(tab, server, "new_run")
        expect(main).not_to_contain_text("mine.py")
