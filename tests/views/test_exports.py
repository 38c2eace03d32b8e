import csv
import io
import json
from statistics import fmean

import pytest

from sixway.inputs import from_text
from sixway.views.exports import FORMATS
from tests.sample_pages import article, run_pages


def export(name, store, results):
    return "".join(FORMATS[name].chunks(store, results, None))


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
        lines = export("markdown", *study).splitlines()
        assert any(line.startswith(f"| {label}") and f"{recovered}/74" in line for line in lines)
        for name in ("score", "lost", "leaked"):
            by_page = [page["results"][slot][name] for page in run["pages"]]
            in_csv = [float(r[name]) for r in pages if r["contender"] == label and r[name]]
            assert in_csv == [value for value in by_page if value is not None]
            assert contender[name] == float(headline[slot][name]) == pytest.approx(fmean(in_csv))
        kinds = run["groups"]["kind"].values()
        assert recovered == sum(kind[slot]["recovered_units"] or 0 for kind in kinds)
        assert contender["word_f1"] is contender["estimated_word_f1"] is None
    assert [row["unit"] for row in units[:2]] == ["1", "2"]  # As the Page screen numbers them.


def test_nothing_runs_in_a_spreadsheet(store):
    page = from_text("=cmd().html", article(["=1+1", "@SUM(A1)", "+1", "-2+3"]))
    results = run_pages(store, [page], "resiliparse")
    for name in ("pages", "units"):
        values = [value for row in table(export(name, store, results)) for value in row.values()]
        assert "'=cmd().html" in values
        assert not any(value.startswith(("=", "@", "+", "-")) for value in values)
