import json
from datetime import date

import pytest
from bpe_openai import get_encoding
from hypothesis import given
from hypothesis import strategies as st

import sixway
from sixway.scoring.fields import AMBIGUOUS, MISSING, RIGHT, WITH_SITE, WRONG, judge
from sixway.scoring.tokens import TOKENIZER, count_tokens
from tests.sample_pages import PARAGRAPHS, article


@pytest.mark.parametrize(
    ("field", "wanted", "given", "found"),
    [
        ("title", "Crane’s last  lift", " crane's LAST lift\n", RIGHT),
        ("title", "Crane to go", "Crane to go | Quay News", WITH_SITE),
        ("title", "Crane to go", "Quay News – Crane to go", WITH_SITE),
        ("title", "Crane to go", "Crane to go on Monday", WRONG),
        ("title", "Crane to go", "Crane", WRONG),
        ("title", "Crane to go", None, MISSING),
        ("author", ["A. Writer", "B Editor"], "By B Editor and A. Writer", RIGHT),
        ("author", "A Writer; B Editor", ["b editor", "A Writer"], RIGHT),
        ("author", ["A Writer", "B Editor"], "A Writer", WRONG),
        ("author", "A Writer", [], MISSING),
        ("author", ["أحمد علي", "سارة حسن"], "سارة حسن، أحمد علي", RIGHT),
        ("author", ["山田太郎", "鈴木花子"], "鈴木 花子・山田 太郎", RIGHT),
        ("author", ["山田太郎", "鈴木花子"], "鈴木花子，山田太郎", RIGHT),
        ("author", ["山田太郎", "鈴木花子"], "山田太郎・佐藤一郎", WRONG),
        ("date", "2026-05-01", "2026-05-01T23:30:00-05:00", RIGHT),
        ("date", "2026-05-01 23:30:00-05:00", "2026-05-02T04:30:00Z", RIGHT),
        ("date", "2026-05-01", "Fri, 1 May 2026 10:00 GMT", RIGHT),
        ("date", "2026-05-01", "May 2026", WRONG),
        ("date", "2026-05-01", "2026-05-02", WRONG),
    ],
)
def test_how_fields_are_compared(field, wanted, given, found):
    assert judge(field, wanted, given) == found


@pytest.mark.parametrize(
    ("language", "wanted", "given", "found"),
    [
        ("de", "2026-05-01", "01.05.2026", RIGHT),
        ("de", "2026-01-05", "01.05.2026", WRONG),
        ("en", "2026-05-01", "01.05.2026", RIGHT),
        ("de", "01.05.2026", "2026-05-01T08:00:00+02:00", RIGHT),
        ("de", "2026-05-01", "Freitag, 1. Mai 2026 um 10:30 Uhr", RIGHT),
        ("en", "1. Mai 2026", "2026-05-01", RIGHT),
        ("ja", "2026-05-01", "２０２６年５月１日", RIGHT),
        ("zh", "2026年5月1日", "2026-01-05", WRONG),
        ("ko", "2026-05-01", "2026. 5. 1.", RIGHT),
        ("de", "2026-05-01", "2026/05/01", RIGHT),
        ("no", "2026-05-01", "1. mai 2026", RIGHT),
        ("no", "2026-05-01", "01/05/2026", RIGHT),
        ("ar", "2026-05-01", "١ مايو ٢٠٢٦", RIGHT),
        ("pl", "2026-11-01", "1 listopada 2026", RIGHT),
        ("hr", "2026-10-01", "1. listopada 2026.", RIGHT),
        ("xx", "2026-05-01", "May 1st, 2026", RIGHT),
        ("fr", "2026-05-01", "01/05/2026 10:30", RIGHT),
        ("fr", "2026-05-13", "05/13/2026", RIGHT),
        ("en", "2026-05-13", "13/05/2026", RIGHT),
        ("en", "2026-05-05", "5/5/26", RIGHT),
        ("en", "2026-05-01", "05/01/2026", AMBIGUOUS),
        ("en", "2026-05-01", "01-05-2026", AMBIGUOUS),
        ("en", "2026-05-01", "05/02/2026", WRONG),
        ("en", "05/01/2026", "2019-01-01", AMBIGUOUS),
        ("en", "05/01/2026", None, AMBIGUOUS),
        ("en", "2026-05-01T23:30:00-05:00", "Sat, 2 May 2026 04:30:00 GMT", RIGHT),
        ("en", "1 May 2026 23:30 EST", "2026-05-02T04:30:00Z", RIGHT),
        ("en", "2026-05-01T10:00:00-05:00", "Sat, 2 May 2026 14:30:00 GMT", WRONG),
        ("en", "2026-05-01", "2 days ago", WRONG),
    ],
)
def test_dates_are_read_in_the_language_and_zone_of_the_page(language, wanted, given, found):
    assert judge("date", wanted, given, language) == found


@given(st.dates(date(1990, 1, 1), date(2060, 1, 1)), st.sampled_from(["de", "en", "ru", "ja"]))
def test_a_date_with_dots_has_its_day_first_in_any_language(day, language):
    assert judge("date", day.isoformat(), f"{day:%d.%m.%Y}", language) == RIGHT


def test_a_run_leaves_out_a_date_that_could_be_two_days_and_says_so(tmp_path):
    dates = {"en": "05/01/2026", "fr": "01/05/2026"}
    pages = [
        {"name": code, "html": article(["Un mot."], lang=code), "date": "2026-05-01"}
        for code in dates
    ]
    theirs = {code: {"text": "Un mot.", "date": day} for code, day in dates.items()}
    (file := tmp_path / "theirs.json").write_text(json.dumps(theirs))
    run = sixway.compare(pages, predictions=file, db=tmp_path / "results.db")
    assert run.to_dict()["contenders"][0]["fields"]["date"] == {"labelled": 1, "right": 1}
    assert "On 1 page, a date is written like 05/01/2026" in " ".join(repr(run).split())


@given(st.sampled_from(["title", "author", "date"]), st.text().filter(str.strip), st.text())
def test_any_field_equals_itself_and_none_fails(field, wanted, given):
    assert judge(field, wanted, wanted) == RIGHT
    assert judge(field, wanted, given) in (RIGHT, WITH_SITE, MISSING, WRONG)


def test_a_long_text_has_the_tokens_of_its_whole():
    text = "\n".join(PARAGRAPHS * 200)
    assert count_tokens(text) == len(get_encoding(TOKENIZER).encode_ordinary(text))
    assert (count_tokens("Hello world"), count_tokens("")) == (2, 0)
    assert count_tokens("<|endoftext|>" + "港" * 300_000) > 100_000
