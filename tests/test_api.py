import gzip
import io
import json

import numpy as np
import pandas as pd
import pytest

import sixway
from sixway.cli import main
from tests.sample_pages import PARAGRAPHS, article

STORY = "\n".join(PARAGRAPHS)


@pytest.fixture
def db(tmp_path):
    return tmp_path / "results.db"


def test_the_command_line_and_python_give_the_same_run(tmp_path, db, capsys):
    (folder := tmp_path / "pages").mkdir()
    (folder / "a.html").write_text(article(marked=True))
    run = sixway.compare(folder, ["justext", "resiliparse"], db=db)
    assert (
        main(["run", str(folder), "-e", "justext", "-e", "resiliparse", "--json", f"--db={db}"])
        == 0
    )
    printed = json.loads(capsys.readouterr().out)
    assert run.to_dict()["contenders"] == printed["contenders"]
    assert list(run.table()) == list(printed["contenders"][0])
    assert run.table()["score"].tolist() == [each["score"] for each in printed["contenders"]]
    assert run.verdict.pick == printed["contenders"][printed["verdict"]["pick"]]["label"]
    assert (len(run.pages()), len(run.units())) == (2, 7)
    assert sixway.open_run(run.id, db=db).verdict == run.verdict
    assert sixway.open_run(db=db).id == printed["run"]
    assert "def extract" in run.verdict.call and f"Use {run.verdict.pick}" in repr(run)
    assert run.verdict.pick in run.report(tmp_path / "choice.html").read_text()
    assert run.report(tmp_path / "choice.md", title="Ours").read_text().startswith("### Ours")


def test_a_dataframe_brings_its_labels_and_a_bad_row_costs_only_itself(db):
    frame = pd.DataFrame(
        {
            "html": [article(), None, article(PARAGRAPHS[:2])],
            "reference": [STORY, STORY, None],
            "url": ["https://a.com/1", None, None],
            "date": pd.to_datetime(["2026-05-01", None, None]),
        }
    )
    with pytest.warns(UserWarning, match="Refused: page 2"):
        run = sixway.compare(frame, "resiliparse", db=db)
    assert run.pages()[["name", "estimated"]].values.tolist() == [
        ["https://a.com/1", False],
        ["page 3", True],
    ]
    assert run.to_dict()["pages"][0]["fields"]["date"].startswith("2026-05-01")


@pytest.mark.parametrize(
    ("pages", "names"),
    [
        (article(), ["page 1"]),
        ([article(), article(PARAGRAPHS[:1]).encode()], ["page 1", "page 2"]),
        (pd.Series([article()]), ["page 1"]),
        ({"<b>crane</b>": article()}, ["<b>crane</b>"]),
        ({"html": article(), "id": 7}, ["7"]),
    ],
)
def test_html_in_any_form(db, pages, names):
    run = sixway.compare(pages, "resiliparse", db=db)
    assert run.pages()["name"].tolist() == names
    assert "<table>" in run._repr_html_() and "<b>crane" not in run._repr_html_()


@pytest.mark.parametrize("mode", ["r", "rb"])
def test_an_open_file_is_one_page_in_its_own_encoding(db, tmp_path, mode):
    html = article([*PARAGRAPHS, "Café Münster"], head='<meta charset="windows-1252">')
    (path := tmp_path / "crane.html").write_bytes(html.encode("windows-1252"))
    with path.open(mode) as file:
        for pages in (file, [file], {"crane.html": file}):
            [page] = sixway.compare(pages, "resiliparse", db=db).to_dict()["pages"]
            assert page["name"] == "crane.html"
            assert "Café Münster" in page["results"][0]["text"]


def test_open_files_of_other_kinds(db, tmp_path):
    records = [{"html": article(PARAGRAPHS[:n]), "reference": STORY} for n in (1, 2)]
    with gzip.open(tmp_path / "crawl.jsonl.gz", "wt") as file:
        file.write("\n".join(map(json.dumps, records)))
    with gzip.open(tmp_path / "crawl.jsonl.gz", "rt") as file:
        run = sixway.compare([file, io.StringIO(article())], "resiliparse", db=db)
    assert run.pages()["estimated"].tolist() == [False, False, True]
    with pytest.raises(sixway.UserError, match="closed"):
        sixway.compare(file, "resiliparse", db=db)


def test_numpy_numbers_count_as_numbers(db):
    pages = [article(PARAGRAPHS[:n], marked=True) for n in (1, 2, 3)]
    numbers = {"sample": 2, "seed": 3, "repeats": 1, "timeout": 20, "memory": 2000}
    plain = sixway.compare(pages, "resiliparse", db=db, **numbers)
    run = sixway.compare(
        pages, "resiliparse", db=db, **{k: np.int64(v) for k, v in numbers.items()}
    )
    assert run.pages()["name"].tolist() == plain.pages()["name"].tolist()
    limits = {"max_ms": np.int64(500), "max_mb": np.float32(900)}
    assert run.recommend(**limits).text == run.recommend(max_ms=500, max_mb=900).text


def test_predictions_may_be_an_open_file(db, tmp_path):
    (path := tmp_path / "theirs.json").write_text(json.dumps({"crane": STORY}))
    with path.open() as file:
        run = sixway.compare({"crane": article(marked=True)}, predictions=file, db=db)
    assert run.table()["answered"].tolist() == [1]


def test_a_function_that_is_in_no_file_and_selectors(db):
    names = {"__name__": "__main__"}
    exec("def mine(html):\n    return html.split('<p>')[1].split('</p>')[0]", names)
    run = sixway.compare(article(), [names["mine"]], db=db, article="article p", boilerplate="body")
    [row] = run.table().to_dict("records")
    assert (row["recovered_units"], row["article_units"], row["leaked"]) == (1, 3, 0)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"pages": []}, "No page was given"),
        ({"pages": "nowhere/"}, "There is no file or folder"),
        ({"pages": 3}, "not int"),
        ({"pages": pd.DataFrame({"page": ["x"]})}, "The keys here are: page"),
        ({"extractors": "nothing"}, "There is no extractor"),
        ({"extractors": []}, "at least one extractor"),
        ({"timeout": 0}, "must be positive"),
    ],
)
def test_mistakes(db, arguments, message):
    with pytest.raises(sixway.UserError, match=message):
        sixway.compare(db=db, **arguments)
