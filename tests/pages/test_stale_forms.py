"""A form saves only what its reader changed, and Share's form is true of the link below it."""

from playwright.sync_api import expect

from sixway.store.runs import find_run, rename_run
from sixway.store.suites import get_suite, suite_entries
from sixway.suites.labels import set_fields, set_selectors
from tests.pages.dashboard import button, expect_told, open_screen, press, select, visit
from tests.pages.test_hosting import make_link
from tests.pages.test_reconnecting import Cable
from tests.sample_pages import numbered, run_pages


def new_run(store, name):
    return run_pages(store, numbered(1), "resiliparse", name=name).run


def test_an_older_tab_applies_only_the_selector_that_it_changed(tab, hosted):
    store, server = hosted
    run = new_run(store, "Selected")
    set_selectors(store, run.suite_id, {"article": "main", "boilerplate": "nav"})
    visit(tab, server, f"label?run={run.id}&way=By+CSS+selector")
    set_selectors(store, run.suite_id, {"boilerplate": "footer"})
    tab.get_by_role("textbox", name="Article").fill("article")
    button(tab, "Apply to the suite").click()
    expect_told(tab, "Saved the selectors")
    expected = {"article": "article", "boilerplate": "footer"}
    assert get_suite(store, run.suite_id).selectors == expected
    expect(tab.get_by_role("textbox", name="Boilerplate")).to_have_value("footer")

    set_selectors(store, run.suite_id, {"article": "main"})
    button(tab, "Apply to the suite").press("Enter")
    expect(tab.get_by_role("textbox", name="Article")).to_have_value("main")
    assert get_suite(store, run.suite_id).selectors == {**expected, "article": "main"}


def test_an_older_tab_does_not_put_an_old_name_back(tab, hosted):
    store, server = hosted
    run = new_run(store, "Old name")
    visit(tab, server, f"runs?run={run.id}")
    press(tab, "Rename")
    rename_run(store, run.id, "Better name")
    button(tab, "Save the name").click()
    expect(tab.get_by_test_id("stToast")).to_be_visible()
    assert find_run(store, run.id).name == "Better name"
    expect_told(tab, "Nothing was changed")


def test_a_tab_that_has_slept_saves_only_the_field_that_it_changed(tab, hosted):
    store, server = hosted
    run, cable = new_run(store, "Slept"), Cable(tab)
    [entry] = suite_entries(store, run.suite_id)
    long_title = "Crane " * 200 + "to go"
    set_fields(store, entry.id, {"title": long_title, "author": "Desk", "date": "2026-05-01"})
    visit(tab, server, f"label?run={run.id}&way=Title%2C+author%2C+date")
    button(tab, "Save the fields").click()
    expect_told(tab, "Nothing was changed")
    tab.get_by_role("textbox", name="Authors").fill("Quay Desk")
    set_fields(store, entry.id, {"date": "2026-06-02"})
    cable.reconnect()
    expect(tab.get_by_role("cell", name="2026-06-02").first).to_be_visible()
    button(tab, "Save the fields").press("Enter")
    expect_told(tab, "Saved the title")
    expected = {"title": long_title, "author": "Quay Desk", "date": "2026-06-02"}
    assert suite_entries(store, run.suite_id)[0].fields == expected


def test_a_new_link_is_shown_only_under_the_choices_that_made_it(tab, hosted):
    store, server = hosted
    other, run = new_run(store, "Kept private"), new_run(store, "Shown in full")
    visit(tab, server, f"share?run={run.id}")
    select(tab, "What to show of the pages", "Figures, page names and page text")
    select(tab, "Expiry", "Expires in 7 days")
    link, box = make_link(tab), tab.locator(".st-key-new-link")
    reveals = tab.get_by_role("combobox", name="What to show of the pages")
    expiry = tab.get_by_role("combobox", name="Expiry")

    open_screen(tab, "Runs")
    open_screen(tab, "Share")
    expect(reveals).to_have_value("Figures, page names and page text")
    expect(expiry).to_have_value("Expires in 7 days")
    expect(box).to_contain_text(link)
    expect(box).to_contain_text("figures, page names and page text")

    select(tab, "What to show of the pages", "Figures only")
    expect(tab.get_by_text("Your last link was made with other choices")).to_be_visible()
    assert link not in tab.content()

    select(tab, "Run", other.id)
    expect(reveals).to_have_value("Figures only")
    expect(expiry).to_have_value("No expiry")
