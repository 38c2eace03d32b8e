import pytest
from bpe_openai import get_encoding
from hypothesis import given
from hypothesis import strategies as st

from sixway.scoring.fields import MISSING, RIGHT, WITH_SITE, WRONG, judge
from sixway.scoring.tokens import TOKENIZER, count_tokens
from tests.samples import PARAGRAPHS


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
        ("date", "2026-05-01", "2026-05-01T23:30:00-05:00", RIGHT),
        ("date", "2026-05-01 23:30:00-05:00", "2026-05-02T04:30:00Z", RIGHT),
        ("date", "2026-05-01", "Fri, 1 May 2026 10:00 GMT", RIGHT),
        ("date", "2026-05-01", "May 2026", WRONG),
        ("date", "2026-05-01", "2026-05-02", WRONG),
    ],
)
def test_how_fields_are_compared(field, wanted, given, found):
    assert judge(field, wanted, given) == found


@given(st.sampled_from(["title", "author", "date"]), st.text().filter(str.strip), st.text())
def test_any_field_equals_itself_and_none_fails(field, wanted, given):
    assert judge(field, wanted, wanted) == RIGHT
    assert judge(field, wanted, given) in (RIGHT, WITH_SITE, MISSING, WRONG)


def test_a_long_text_has_the_tokens_of_its_whole():
    text = "\n".join(PARAGRAPHS * 200)
    assert count_tokens(text) == len(get_encoding(TOKENIZER).encode_ordinary(text))
    assert (count_tokens("Hello world"), count_tokens("")) == (2, 0)
    assert count_tokens("<|endoftext|>" + "港" * 300_000) > 100_000
