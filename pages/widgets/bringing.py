"""Take pages from the browser, and read them into a suite in the background."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import streamlit as st

from pages.widgets.addresses import (
    ADDRESSES,
    SITEMAP,
    ask_for_addresses,
    ask_for_sitemap,
    pasted_addresses,
)
from sixway.inputs import Item, from_text, may_hold_records, read_uploads
from sixway.inputs.web.lists import is_only_addresses
from sixway.suites.sources import Sources

TYPED = ("Paste HTML", ADDRESSES, SITEMAP)
"""What is typed arrives only with the click, so a button must not wait for it."""
WAYS = ("Upload files", "Upload a folder", *TYPED)
_HELP = (
    "HTML (also gzipped), a browser's .mhtml, zip, tar, WARC, WACZ or JSON Lines. Labels are "
    "optional: add NAME.txt with the wanted text beside NAME.html, or label by clicking "
    "afterwards."
)


@dataclass(frozen=True)
class Brought:
    name: str
    """A name for the suite, from what was brought."""
    items: Callable[[], Iterable[Item]]


@dataclass(frozen=True)
class ToFetch:
    sources: Callable[[], Sources]


def bring_pages(way: str, key: str = "") -> Brought | ToFetch | None:
    if way in (ADDRESSES, SITEMAP):
        return ToFetch(ask_for_addresses(key) if way == ADDRESSES else ask_for_sitemap(key))
    if way == "Paste HTML":
        html = st.text_area(
            "HTML", height=220, key=f"pasted {key}", placeholder="<html>…", persist_state="page"
        )
        if html and is_only_addresses(html):
            return ToFetch(pasted_addresses(html))
        return Brought("Pasted page", lambda: [from_text("pasted.html", html)]) if html else None
    is_folder = way == "Upload a folder"
    files = st.file_uploader(
        "Pages",
        accept_multiple_files="directory" if is_folder else True,
        key=f"{way} {key}",
        label_visibility="collapsed",
    )
    st.caption(_HELP)
    if not files:
        return None
    name = files[0].name.partition("/")[0]
    name += f" and {len(files) - 1} more" if len(files) > 1 and not is_folder else ""
    reference_key = None
    if any(may_hold_records(file.name) for file in files):
        reference_key = st.text_input(
            "Reference key, for JSON Lines",
            key=f"reference key {key}",
            placeholder="reference",
            help='The key that holds the wanted text. "text" counts only if you type it here, '
            "since in a crawl it is usually some tool's output, and that tool would win.",
            width=320,
        )
    return Brought(name, lambda: read_uploads(((f.name, f) for f in files), reference_key, 0))
