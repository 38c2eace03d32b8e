"""Label, behind 80 ms of delay."""

import pytest
from playwright.sync_api import expect

from sixway.inputs import from_text
from sixway.store import Store
from sixway.store import suites as catalog
from sixway.store.runs import list_runs
from sixway.suites.importing import add_pages, built_in_suite
from sixway.suites.labels import set_labels
from tests.pages.dashboard import (
    Server,
    button,
    double_click,
    expect_told,
    press,
    select,
    settle,
    stale_tab,
    visit,
)
from tests.pages.held_messages import Line, ends_the_script
from tests.pages.slow_network import Delayed
from tests.sample_pages import article, numbered, run_suite, suite_of


@pytest.fixture(scope="module")
def hosted(tmp_path_factory):
    path = tmp_path_factory.mktemp("labelling") / "results.db"
    store = Store(str(path))
    study = run_suite(store, built_in_suite(store, "study"), "resiliparse").run
    with Server(path) as server, Delayed(server) as distant:
        yield store, server, distant, study


class Labelling:
    """A tab on the Label screen of a suite of its own."""

    def __init__(self, tab, hosted, pages=2, address="&page=0"):
        self.tab, (self.store, self.server, distant, _) = tab, hosted
        self.suite, added = suite_of(self.store, numbered(pages, marked=False), "Quay")
        self.ids = list(added.entry_ids)
        self.run = run_suite(self.store, self.suite, "resiliparse", "justext").run
        self.blocks, self.status = tab.locator(".unit"), tab.locator(".labeller .status")
        tab.set_viewport_size({"width": 1280, "height": 900})
        visit(tab, distant, f"label?run={self.run.id}{address}")

    @property
    def labels(self):
        return [entry.labels for entry in catalog.suite_entries(self.store, self.suite.id)]

    def keys(self, *keys):
        for key in keys:
            self.tab.keyboard.press(key)

    def expect_done(self, share):
        """The browser keeps a replaced box, hidden, until the script ends."""
        box = self.tab.get_by_text("Pages in the suggested order").filter(visible=True)
        expect(box).to_contain_text(f"{share} done")

    def saved(self):
        expect(self.status).to_contain_text("Saved")
        settle(self.tab)
        return self.labels

    def next_page(self):
        """Presses `n`, and gives the number of the page that comes."""
        text = self.blocks.nth(3).locator(".text")
        before = text.text_content()
        self.keys("n")
        expect(text).not_to_have_text(before)
        settle(self.tab)
        return int(text.text_content().rstrip(".")[-1])


def test_clicks_are_saved_and_scored_under_a_toolbar_that_stays_still(tab, hosted):
    screen = Labelling(tab, hosted)

    def layout():
        parts = tab.locator(".labeller button, .labeller .units").all()
        return [part.bounding_box() for part in parts]

    expect(tab.get_by_role("combobox", name="suggested order")).to_be_visible()
    expect(button(tab, "By CSS selector")).to_be_visible()  # Placeholders have other heights.
    before = layout()
    screen.blocks.nth(3).click()
    screen.keys("a")
    screen.blocks.nth(5).click(modifiers=["Shift"])
    screen.blocks.nth(4).click()
    assert screen.saved() == ["...aba.", "......."]
    assert layout() == before
    screen.keys(*"zac")  # Undo, and take the whole <article>.
    assert layout() == before
    screen.blocks.nth(0).click()
    screen.keys("b", "ArrowDown", "b", *["j"] * 5, "b")  # Faster than the server can answer.
    assert screen.saved() == ["bbaaaab", "......."]
    assert layout() == before
    screen.expect_done("1 of 2")
    scores = tab.get_by_test_id("stColumn").last
    expect(scores).to_contain_text("resiliparse")
    cut_off = "e => [...e.querySelectorAll('*')].filter(x => x.scrollWidth > x.clientWidth + 1 && x.clientWidth > 1).length"  # noqa: E501
    assert scores.evaluate(cut_off) == 0
    runs = len(list_runs(screen.store))
    double_click(tab, "Save these scores as a run")
    expect(tab.get_by_role("heading", name="Headline", level=1)).to_be_visible()
    assert len(list_runs(screen.store)) == runs + 1


def test_next_goes_through_every_waiting_page(tab, hosted):
    screen = Labelling(tab, hosted, 5)
    catalog.remove_pages(screen.store, screen.suite.id, [screen.ids[4]])
    set_labels(screen.store, screen.ids[3], dict(enumerate("bba...b")))
    tab.reload()
    screen.expect_done("1 of 4")
    settle(tab)
    first, second, *again = (screen.next_page() for _ in range(4))
    assert ({first, second}, again) == ({1, 2}, [0, first])

    tab.get_by_role("combobox", name="suggested order").click()
    expect(tab.get_by_role("option")).to_contain_text([f"{n} " for n in range(1, 6)])
    expect(tab.get_by_role("option", name="✓ done")).to_contain_text("3.html")
    tab.get_by_role("option", name="(removed)").click()
    expect(tab.get_by_text("This page has left the suite")).to_be_visible()
    press(tab, "Next page to label")
    expect(screen.blocks).to_have_count(7)

    add_pages(screen.store, screen.suite.id, [from_text("late.html", article())])
    tab.reload()
    expect(tab.get_by_text("that this run lacks: late.html")).to_be_visible()
    runs = len(list_runs(screen.store))
    double_click(tab, "Run the suite as it is now")
    screen.expect_done("1 of 5")
    select(tab, "suggested order", "late.html")
    expect(screen.blocks.nth(3)).not_to_contain_text("Item")
    screen.keys("r")
    assert "." not in screen.saved()[-1]
    assert len(list_runs(screen.store)) == runs + 1


def test_pages_are_labelled_one_after_another_without_a_pause(tab, hosted):
    screen = Labelling(tab, hosted, 4)
    screen.keys("r")
    screen.expect_done("1 of 4")
    settle(tab)
    screen.keys("z")  # Finishing a page draws the screen afresh, and must not forget its history.
    screen.expect_done("0 of 4")
    for done in range(1, 4):
        screen.keys("r", "n")
        screen.expect_done(f"{done} of 4")
        expect(tab.locator(".unit.open")).to_have_count(7)
    screen.keys("r", "n")
    expect_told(tab, "No other page is waiting")
    assert "." not in "".join(screen.saved())


def test_a_saved_click_stays_in_view_while_a_slow_server_redraws_the_page(tab, hosted):
    line = Line(tab)
    screen = Labelling(tab, hosted)
    line.lose_next = True  # So the frame sends the click, and hears first that it is saved.
    line.hold_from = lambda message: b'"unclicked"' in message
    screen.blocks.first.click()
    tab.wait_for_function("() => sixwayOutbox.edits.length === 0")
    assert screen.labels[0] == "a......"
    screen.keys("r")
    line.release()
    assert screen.saved()[0] == "abbaaab"


def test_a_key_before_the_next_page_is_fully_drawn_does_not_turn_back(tab, hosted):
    line = Line(tab)
    screen = Labelling(tab, hosted)
    line.lose_next = True  # So both keys arrive together.
    line.hold_from = ends_the_script
    screen.keys("r")
    tab.wait_for_timeout(100)
    screen.keys("n")
    expect(tab.get_by_text("Pages in the suggested order")).to_have_count(3)  # Two are left over.
    screen.expect_done("1 of 2")
    expect(tab.locator(".unit.open")).to_have_count(7)
    screen.keys("b")
    line.release()
    screen.saved()
    assert "page=1" in tab.url
    expect(tab.locator(".unit.open")).to_have_count(6)


def test_each_selector_is_applied_and_says_what_it_matched(tab, hosted):
    screen = Labelling(tab, hosted, address="&way=By+CSS+selector")
    box = tab.get_by_role("textbox", name="Article")
    box.fill("main")
    press(tab, "Preview")
    expect(tab.get_by_role("cell", name="Crane to go")).to_have_count(2)
    assert screen.labels[0] == "......."
    for css, said, labels in (
        ("main", "“main” matched 2 of 2 pages", "..aaaa."),
        (".story", "“.story” matched none of the 2 pages", "......."),
        ("main p", "“main p” matched 2 of 2 pages", "...aaa."),
    ):
        box.fill(css)
        double_click(tab, "Apply to the suite")
        expect(tab.get_by_test_id("stAlert").filter(has_text=said)).to_be_visible()
        assert screen.labels == [labels] * 2
        tab.mouse.click(640, 20)  # The next click on the button is no third of a double click.

    selecting = stale_tab(tab)
    press(tab, "Disputed kinds")
    ruling = stale_tab(tab)
    double_click(tab, "boilerplate")
    expect_told(tab, "Title blocks now count as boilerplate in the suite “Quay")
    assert screen.labels[0] == "..baaa."
    catalog.delete_suite(screen.store, screen.suite.id)
    for stale, name in ((selecting, "Apply to the suite"), (ruling, "unscored")):
        button(stale, name).click()
        expect_told(stale, "Nothing was changed: the suite “Quay")


def test_a_built_in_suite_is_copied_once(tab, hosted):
    store, _, distant, study = hosted
    visit(tab, distant, f"label?run={study.id}")
    stale = stale_tab(tab)
    double_click(tab, "Make a copy to label")
    expect(tab.locator(".unit").first).to_be_visible()
    button(stale, "Make a copy to label").click()
    expect_told(stale, "out of date, so “Make a copy to label” changed nothing")
    assert [s.name for s in catalog.list_suites(store) if "copy" in s.name] == ["study copy"]


def test_clicks_outlast_a_restart_and_never_undo_later_ones(tab, hosted):
    screen = Labelling(tab, hosted)
    screen.blocks.nth(0).click()
    screen.server.kill()
    screen.keys("b", "j", "b", "j", "a")
    expect(screen.status).to_contain_text("Not saved yet")
    leaving = "!dispatchEvent(new Event('beforeunload', {cancelable: true}))"
    assert tab.evaluate(leaving)
    set_labels(screen.store, screen.ids[0], {1: "a"})
    screen.server.start()
    assert screen.saved()[0] == "baa...."
    assert not tab.evaluate(leaving)


def test_clicks_follow_the_reader_to_another_screen(tab, hosted):
    screen = Labelling(tab, hosted)
    screen.blocks.nth(0).click()
    screen.saved()
    tab.evaluate(
        """() => {
        for (const key of "bjbja") {
          document.activeElement.shadowRoot.activeElement.dispatchEvent(
            new KeyboardEvent("keydown", {key, bubbles: true}));
        }
        document.querySelector("[data-testid=stSidebarNavLink][href$=runs]").click();
        }"""
    )
    expect(tab.get_by_role("heading", name="Runs", level=1)).to_be_visible()
    tab.wait_for_function("sixwayOutbox.edits.length === 0")
    assert screen.labels[0] == "bba...."
    expect(tab.get_by_role("heading", name="Runs", level=1)).to_be_visible()
