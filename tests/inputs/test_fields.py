import io
import json

from sixway.inputs import (
    Document,
    Notice,
    SuiteSettings,
    read_predictions,
    read_uploads,
    write_suite,
)

PAGE = "<p>Rain is due.</p>"
FIELDS = {"title": "Rain", "author": ["A. Writer", "B. Writer"], "date": "1 May 2026"}


def brought(files):
    items = list(read_uploads((name, io.BytesIO(text.encode())) for name, text in files.items()))
    found = [item.fields for item in items if isinstance(item, Document)]
    return found, [(item.kind, item.message) for item in items if isinstance(item, Notice)]


def lines(*records):
    return {"a.jsonl": "\n".join(json.dumps({"html": PAGE, **record}) for record in records)}


def predictions(value):
    return read_predictions("tool.json", io.BytesIO(json.dumps(value).encode()))


def test_json_lines_give_the_fields_that_have_a_value():
    scrapy = {"Title": ["Rain"], "author": ["A. Writer"], "date": []}
    blank = {"title": " ", "author": ["", None], "date": None}
    found, said = brought(lines(FIELDS, scrapy, blank))
    assert found == [FIELDS, {"title": "Rain", "author": "A. Writer"}, {}] and not said


def test_a_wrong_type_is_one_warning_and_costs_only_that_field():
    wrong = {"title": "Rain", "date": 1777593600000}
    found, said = brought(lines({}, wrong, wrong, {"title": ["a", "b"], "author": [{"name": "A"}]}))
    assert found == [{}, {"title": "Rain"}, {"title": "Rain"}, {}]
    assert {kind for kind, _ in said} == {"warning"}
    assert [message.partition(", so")[0] for _, message in said] == [
        'In record 2 and 1 more, "date" holds a number',
        'In record 4, "title" holds a list',
        'In record 4, "author" holds an object',
    ]


def test_a_labels_file_gives_them():
    labels = json.dumps({**FIELDS, "date": True})
    found, said = brought({"a.html": PAGE, "a.labels.json": labels})
    assert found == [{"title": "Rain", "author": FIELDS["author"]}]
    assert said == [("warning", '"date" holds true or false, so it is left out. It must be text.')]


def test_wcxb_gives_them():
    truth = {"main_content": "Rain", "title": 7, "author": None, "publish_date": "2026-05-01"}
    files = {"html/1.html": PAGE, "ground-truth/1.json": json.dumps({"ground_truth": truth})}
    found, said = brought(files)
    assert found == [{"date": "2026-05-01"}]
    assert said == [("warning", '"title" holds a number, so it is left out. It must be text.')]


def test_an_export_brings_them_back():
    write_suite(file := io.BytesIO(), SuiteSettings("s"), [Document("a.html", PAGE, fields=FIELDS)])
    assert [d.fields for d in read_uploads([("s.zip", file)]) if isinstance(d, Document)] == [
        FIELDS
    ]


def test_predictions_may_be_markdown_and_have_fields():
    records = {
        "a": {"markdown": "# Rain", **FIELDS},
        "b": {"text": "Rain", "markdown": None, "date": 5},
        "c": {"text": "Rain", "markdown": "*Rain*"},
        "d": "Rain",
        "e": {"markdown": None},
    }
    for given in (predictions(records), predictions({"version": "1", "output": records})):
        assert given.texts == {"a": "# Rain", "b": "Rain", "c": "*Rain*", "d": "Rain", "e": ""}
        assert given.markdown == {"a", "c"} and given.fields == {"a": FIELDS}
        assert given.warnings[0].startswith('In the entry "b", "date" holds a number')
    assert predictions({"output": {"markdown": "# Rain"}}).markdown == {"output"}
