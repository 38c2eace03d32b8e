from pathlib import Path

from playwright.sync_api import expect

from sixway.inputs import from_text
from sixway.store.files import back_up
from sixway.views.report import Contents, report_file
from tests.pages.dashboard import Server, visit
from tests.sample_pages import PARAGRAPHS, article, run_pages

MARKUP = '</script><img src="x.png" onerror="document.title=1">"'


def open_from_disk(tab, file):
    """Returns what it requested besides the file, and what the browser complained of."""
    noticed = []
    tab.on("request", lambda r: r.url == file.as_uri() or noticed.append(r.url))
    tab.on("console", lambda message: message.type == "error" and noticed.append(message.text))
    tab.on("pageerror", noticed.append)
    tab.goto(file.as_uri())
    expect(tab.locator(".chart .point").first).to_be_visible()
    return noticed


def figures_on(tab):
    """Each table's cells. A report has its tables in another order."""
    tables = tab.locator(".sw-table:is(.ranked, .study)").all()
    return sorted(table.locator("td").all_text_contents() for table in tables)


def test_the_download_opens_offline_with_the_dashboards_numbers(study, new_tab, tmp_path):
    back_up(str(study[0].file), tmp_path / "results.db")
    dashboard, offline = new_tab(), new_tab(offline=True)
    with Server(tmp_path / "results.db") as server:
        visit(dashboard, server)
        expect(dashboard.locator(".sw-table.figures tbody tr")).to_have_count(6)
        figures = figures_on(dashboard)
        answer = dashboard.locator(".sw-lead").inner_text()
        dashboard.get_by_role("button", name="Download").first.click()
        with dashboard.expect_download() as started:
            dashboard.get_by_role("button", name="Report as one HTML file").click()
        file = Path(started.value.path()).rename(tmp_path / "report.html")
    noticed = open_from_disk(offline, file)
    assert sum(map(len, figures)) > 30
    assert figures_on(offline) == figures
    expect(offline.locator(".sw-lead")).to_have_text(answer)
    expect(offline.locator(".chart .scatterlayer .point")).to_have_count(6)
    offline.emulate_media(media="print")
    overflowing = "tables => tables.filter(t => t.scrollWidth > t.clientWidth + 1).length"
    assert offline.locator(".sw-table").evaluate_all(overflowing) == 0
    offline.emulate_media(media="screen")
    offline.set_viewport_size({"width": 360, "height": 740})
    offline.reload()
    expect(offline.locator(".chart .point").first).to_be_visible()
    assert offline.locator("#part-0 .sw-table, html").evaluate_all(overflowing) == 0
    assert noticed == []


def test_users_text_stays_text(store, tab, tmp_path):
    quoted = MARKUP.replace("<", "&lt;")
    page = from_text(f"{MARKUP}.html", article([*PARAGRAPHS, quoted], marked=True))
    results = run_pages(store, [page], "resiliparse", "justext")
    file = tmp_path / "report.html"
    html = report_file(store, results, Contents(MARKUP, MARKUP, MARKUP, "text"))
    file.write_text(html, encoding="utf-8")
    noticed = open_from_disk(tab, file)
    assert tab.title() == tab.locator("h1").inner_text() == MARKUP
    expect(tab.locator("img")).to_have_count(0)
    assert noticed == []
