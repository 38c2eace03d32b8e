import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sixway.errors import UserError
from sixway.inputs import clean, from_text

FRENCH = "Un été très chaud – le café coûte déjà 3 €, dit “Zoë” à l’hôtel."
DIRTY = st.text(st.one_of(st.characters(), st.sampled_from("\0\r\n\f\x1b\ufeff\ud800\udfff\uffff")))


@settings(derandomize=True, deadline=None)
@given(DIRTY)
def test_clean_text_is_storable_and_stays_as_it_is(text):
    cleaned = clean(text)
    assert cleaned.encode().decode() == clean(cleaned) == cleaned
    assert all(char >= " " or char in "\t\n" for char in cleaned)
    assert not cleaned.startswith("\ufeff")
    assert [c for c in cleaned if c.isalnum()] == [c for c in text if c.isalnum()]


@settings(derandomize=True, deadline=None)
@given(DIRTY, st.sampled_from(["\r\n", "\r"]))
def test_line_endings_make_no_difference(text, ending):
    assert clean(clean(text).replace("\n", ending)) == clean(text)


def test_a_form_feed_still_separates_and_a_surrogate_is_replaced():
    assert clean("\ufeff<p\fid=a>one\ftwo\0\ud83d") == "<p id=a>one two\ufffd"


def test_labels_are_cleaned_like_pages(upload):
    dirty = "a\0\ud800\r\nb"
    labels = {"name": dirty, "reference": dirty, "with": [dirty, " "], "units": [{"text": dirty}]}
    page = upload({"a.html": "<p>a</p>", "a.labels.json": json.dumps(labels)}).page
    assert {page.name, page.reference, *page.wanted, page.declared[0].text} == {"a\ufffd\nb"}


@pytest.mark.parametrize("text", ["", " \n", "\0", "%PDF-1.7 and so on"])
def test_pasting_what_is_no_page_is_a_user_error(text):
    with pytest.raises(UserError):
        from_text("Pasted", text)


def test_a_page_full_of_controls_is_still_a_page(upload):
    assert upload({"a.html": "<p>a\0\1\2\3b</p>"}).page.html == "<p>ab</p>"


def test_utf16_with_no_byte_order_mark_is_named_as_such(upload):
    result = upload({"a.html": f"<html><body><p>{FRENCH}</p>".encode("utf-16-le")})
    assert not result.pages
    assert "UTF-16" in result.notices["a.html"]
