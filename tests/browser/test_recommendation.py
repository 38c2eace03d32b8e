import zipfile

from playwright.sync_api import expect

from tests.browser.driving import open_screen, press, settle, upload_and_run, visit
from tests.samples import numbered


def test_from_an_unlabelled_upload_to_a_recommendation(tab, new_tab, server, tmp_path):
    with zipfile.ZipFile(tmp_path / "news.zip", "w") as archive:
        for page in numbered(6, marked=False):
            archive.writestr(page.name, page.html)
    visit(tab, server)
    upload_and_run(tab, tmp_path / "news.zip")

    open_screen(tab, "Label")
    expect(tab.get_by_text("Estimated word F1, 6 unlabelled pages")).to_be_visible()
    tab.get_by_role("button", name="Accept the rest").click()
    expect(tab.get_by_text("Estimated with your labels, all 6 pages")).to_be_visible()
    expect(tab.get_by_text("On 1 page the suggestions were accepted unchanged")).to_be_visible()

    open_screen(tab, "Recommendation")
    expect(tab.get_by_text("Estimate, not a measurement")).to_be_visible()
    expect(tab.get_by_text("has the highest estimated word F1")).to_be_visible()
    press(tab, "Leaked text")
    tab.get_by_text("Python only").click()
    expect(tab.locator("tr", has_text="Readability").first).to_contain_text("needs Node")
    tab.get_by_label("Median call at most (ms)").fill("2.5")
    tab.keyboard.press("Enter")
    expect(tab.get_by_text("Your latency budget was not applied")).to_be_visible()
    settle(tab)
    pick = tab.locator(".sw-card b").first.inner_text()
    expect(tab.get_by_test_id("stCode")).to_contain_text(f'pip install "{pick.lower()}')

    press(tab, "Run the shapes suite")
    expect(tab.get_by_role("columnheader", name="Built-in shape")).to_be_visible()

    other = new_tab()
    other.goto(tab.url)
    expect(other.get_by_text(f"{pick} has the highest estimated word F0.5 among")).to_be_visible()
    expect(other.get_by_label("Median call at most (ms)")).to_have_value("2.5")
    other.locator("tr[data-pick]").last.click()
    expect(other.get_by_role("heading", name="Page", level=1)).to_be_visible()
