import zipfile

from playwright.sync_api import expect

from sixway.store import Store
from sixway.store.suites import list_suites, suite_entries
from tests.browser.driving import open_screen, press, settle, upload_and_run, visit
from tests.samples import numbered


def stored_labels(server, name):
    store = Store(server.db)
    suite = next(suite for suite in list_suites(store) if suite.name == name)
    return sorted(entry.labels for entry in suite_entries(store, suite.id))


def saved(tab):
    expect(tab.locator(".labeller .status")).to_contain_text("Saved")
    settle(tab)


def test_labels_change_the_scores_and_survive_a_restart(tab, server, tmp_path):
    with zipfile.ZipFile(tmp_path / "news.zip", "w") as archive:
        for page in numbered(2, marked=False):
            archive.writestr(f"news/{page.name}", page.html)
    visit(tab, server)
    upload_and_run(tab, tmp_path / "news.zip")
    open_screen(tab, "Label")
    units, tags = tab.locator(".unit"), tab.locator(".unit .tag")
    scores = tab.locator(".sw-table tr", has_text="trafilatura").first
    expect(units).to_have_count(7)

    units.nth(3).click()
    tab.keyboard.press("a")
    units.nth(5).click(modifiers=["Shift"])
    expect(scores).to_contain_text("3/3")
    units.nth(4).click()  # Now the second paragraph is boilerplate, so keeping it is a leak.
    expect(scores).to_contain_text("2/2")
    expect(scores).to_contain_text("1/1 · 1/1 answered")
    for key in "zac":  # Undo, and take the whole <article>.
        tab.keyboard.press(key)
    expect(scores).to_contain_text("4/4")
    units.nth(0).click()
    for key in ("b", "ArrowDown", "b", *["j"] * 5, "b"):  # Faster than the server can answer.
        tab.keyboard.press(key)
    saved(tab)
    assert stored_labels(server, "news.zip") == [".......", "bbaaaab"]

    address = tab.url
    server.kill()
    server.start()
    tab.goto(address)
    expect(tags).to_have_text(["boilerplate"] * 2 + ["article"] * 4 + ["boilerplate"])
    tab.get_by_role("button", name="Next unlabelled page").click()
    expect(tab.locator(".unit.open")).to_have_count(7)

    press(tab, "By CSS selector")
    tab.get_by_role("textbox", name="Article").fill("article")
    tab.get_by_role("textbox", name="Boilerplate").fill("body")
    press(tab, "Preview")
    expect(tab.get_by_role("cell", name="Crane to go")).to_have_count(2)
    assert stored_labels(server, "news.zip")[0] == "......."
    press(tab, "Apply to the suite")
    expect(scores).to_contain_text("8/8")
    press(tab, "Disputed kinds")
    press(tab, "unscored")
    expect(scores).to_contain_text("7/7")  # The title that was clicked stays an article unit.
    press(tab, "Save these scores as a run")
    expect(tab.get_by_text("2 pages, 7 article and 6 boilerplate units")).to_be_visible()


def test_a_suite_is_made_filled_exported_and_deleted(tab, server, tmp_path):
    visit(tab, server, "suites")
    press(tab, "New suite")
    tab.get_by_label("Name of the new suite").fill("Quay")
    tab.get_by_role("button", name="Create").click()
    expect(tab.get_by_text("This suite has no pages yet")).to_be_visible()
    (tmp_path / "a.html").write_text(numbered(1)[0].marked_html)
    tab.locator('input[type="file"]').set_input_files(tmp_path / "a.html")
    tab.get_by_role("button", name="Add to the suite").click()
    expect(tab.get_by_text("Read 1 page.")).to_be_visible()
    settle(tab)

    tab.get_by_test_id("stDataFrame").click(position={"x": 16, "y": 52})
    tab.get_by_role("textbox", name="Shape").fill("quay news")
    tab.keyboard.press("Enter")
    settle(tab)
    press(tab, "Tag 1 page")
    with tab.expect_download() as download:
        tab.get_by_role("button", name="Export as zip").click()
    with zipfile.ZipFile(download.value.path()) as archive:
        labels = archive.read(next(n for n in archive.namelist() if n.endswith("labels.json")))
    assert b'"shape": "quay news"' in labels

    press(tab, "Delete")
    tab.get_by_role("button", name="Delete for good", exact=True).click()
    expect(tab.get_by_text("Add pages")).to_have_count(0)
    assert "Quay" not in [suite.name for suite in list_suites(Store(server.db))]
