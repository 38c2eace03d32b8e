import csv
import io
import json

from sixway.inputs import from_text
from sixway.views.exports.formats import FORMATS
from tests.samples import article, run_pages


def export(name, store, results):
    return "".join(FORMATS[name].chunks(store, results))


def table(text):
    return list(csv.DictReader(io.StringIO(text.removeprefix("\ufeff"))))


def test_every_form_has_the_same_counts(study):
    run = json.loads(export("json", *study))
    headline, pages, units = (table(export(name, *study)) for name in ("csv", "pages", "units"))
    for slot, contender in enumerate(run["contenders"]):
        recovered, label = contender["recovered_units"], contender["label"]
        assert recovered == sum(
            kept and unit["label"] == "article"
            for page in run["pages"]
            for unit, kept in zip(page["units"], page["results"][slot]["kept"], strict=True)
        )
        assert recovered == int(headline[slot]["recovered_units"])
        assert recovered == sum(int(r["recovered_units"]) for r in pages if r["contender"] == label)
        assert recovered == sum(row[label].startswith("recovered") for row in units)
        assert f"{recovered}/74" in export("markdown", *study).splitlines()[slot + 4]
        assert contender["word_f1"] is contender["estimated_word_f1"] is None


def test_nothing_runs_in_a_spreadsheet(store):
    page = from_text("=cmd().html", article(["=1+1", "@SUM(A1)", "+1", "-2+3"]))
    results = run_pages(store, [page], "resiliparse")
    for name in ("pages", "units"):
        values = [value for row in table(export(name, store, results)) for value in row.values()]
        assert "'=cmd().html" in values
        assert not any(value.startswith(("=", "@", "+", "-")) for value in values)
