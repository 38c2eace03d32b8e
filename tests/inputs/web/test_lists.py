import pytest
from hypothesis import given
from hypothesis import strategies as st

from sixway.errors import UserError
from sixway.inputs.web.address import Address
from sixway.inputs.web.lists import listed_in, read_list

A, B = "https://example.com/a,b;c?d=1#e", "https://example.org/é"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("urls.txt", f"{A}\n{B}"),
        ("urls.txt", f"\ufeff# Ours\r\n\r\n  {A}  # the first\r\n{B}\u200b\r\n"),
        ("urls.txt", f"- {A}\n2. <{B}>"),
        ("urls.txt", f"{A}, {B}"),
        ("urls.txt", f"{A}\tA title\n{B[8:]}"),
        ("urls.json", f'[\n "{A}",\n "{B}"\n]'),
        ("urls.json", f'["{A}", "{B}"]'),
        ("urls.csv", f"URL\n{A}\n{B}"),
        ("urls.csv", f'Export\n\nImage;Address;Title\nhttps://i.test/;"{A}";"x\ny"\n;;\n;{B};z'),
        ("urls.csv", f'Top pages,Clicks\n"{A}",1\n{B},2'),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_lists_as_people_keep_them(tmp_path, name, text, encoding):
    (tmp_path / name).write_bytes(text.encode(encoding))
    assert read_list(tmp_path / name) == [A, B]


def test_a_bad_line_is_named_and_never_quoted():
    first, *notices = listed_in("urls.txt", f"{A}\nann:secret@host/a\npage.html")
    assert first == A and [notice.name for notice in notices] == ["urls.txt:2", "urls.txt:3"]
    assert "secret" not in repr(notices)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "holds no address"),
        (b"<html>\nhttps://example.com/a\n", "HTML or XML"),
        (b'{"url": "https://example.com/a", "html": "<p>"}', "holds no address"),
        (b"PK\x03\x04", "Save the list as CSV"),
        (None, "No such file"),
    ],
)
def test_what_is_no_list_is_refused(tmp_path, data, cause):
    if data is not None:
        (tmp_path / "urls").write_bytes(data)
    with pytest.raises(UserError, match=f"urls: .*{cause}"):
        read_list(tmp_path / "urls")


PIECES = [
    "http://",
    "//",
    "a",
    ".",
    "@",
    ":",
    "[",
    "]",
    "%",
    "é",
    "xn--",
    "\\",
    "?",
    "#",
    " ",
    "\0",
    "1",
]


@given(st.lists(st.sampled_from(PIECES), max_size=8).map("".join))
def test_any_text_is_an_address_or_a_plain_refusal(text):
    for parse in (
        lambda: Address.parse(f"http://{text}"),
        lambda: Address.parse(A).leading_to(text, True),
    ):
        try:
            address = parse()
        except UserError:
            continue
        assert address.host and not address.url.userinfo and address.robots().host == address.host
