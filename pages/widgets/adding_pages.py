"""Take pages from the browser, as files, HTML or addresses, and say what became of them."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import streamlit as st

from pages.server.identity import session_locality
from pages.server.settings import Locality
from pages.widgets.actions import Done, about_suite
from pages.widgets.display import show_table
from pages.widgets.progress import job_button
from sixway.errors import UserError
from sixway.inputs import Item, from_text, limits, may_hold_records, read_uploads
from sixway.inputs.web.lists import (
    REFRESH_LABEL,
    RETRY_LABEL,
    is_address,
    is_only_addresses,
    listed_in,
)
from sixway.phrases import counted
from sixway.progress import Progress
from sixway.store import Store
from sixway.store.suites import Suite
from sixway.suites.importing import copies_of, copy_suite
from sixway.suites.sources import Sources
from sixway.views.document import Cell, Column, Table
from sixway.views.markdown import without_options

ADDRESSES, SITEMAP = "Addresses", "A sitemap"

TYPED = ("Paste HTML", ADDRESSES, SITEMAP)
"""What is typed arrives only with the click, so a button must not wait for it."""
WAYS = ("Upload files", "Upload a folder", *TYPED)
_HELP = (
    "HTML (also gzipped), a browser's .mhtml, zip, tar, WARC, WACZ or JSON Lines. Labels are "
    "optional: add NAME.txt with the wanted text beside NAME.html, or label by clicking "
    "afterwards."
)

_HOW_IT_FETCHES = (
    "Sixway follows robots.txt and goes gently on each site. It runs no script, so a page that is "
    "built in the browser is better saved there and uploaded."
)

_WORDS = {
    "refused": "refused file",
    "duplicate": "duplicate",
    "changed": "changed page",
    "warning": "warning",
}


@dataclass(frozen=True)
class Brought:
    """Pages that were uploaded or pasted."""

    name: str
    """A name for the suite, from what was brought."""
    items: Callable[[], Iterable[Item]]


@dataclass(frozen=True)
class ToFetch:
    """Addresses or a sitemap, whose pages are yet to be fetched."""

    sources: Callable[[], Sources]


def bring_pages(way: str, key: str = "") -> Brought | ToFetch | None:
    """Show the inputs for one of the WAYS, and return what they hold, if anything."""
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


def is_hosted() -> bool:
    """Say whether the reader is anyone but the owner of a private server, on its own machine."""
    return session_locality() != Locality.OWNER


def pasted_addresses(
    text: str, refresh: bool = False, retry: bool = False
) -> Callable[[], Sources]:
    """Return a function that reads these pasted lines as addresses to fetch."""
    hosted = is_hosted()

    def sources() -> Sources:
        urls = list(listed_in("Pasted text", text))
        return Sources(urls=urls, refresh=refresh, retry_failed=retry, hosted=hosted)

    return sources


def ask_for_addresses(key: str) -> Callable[[], Sources]:
    """Show the box for a list of addresses."""
    text = st.text_area(
        "Addresses, one a line",
        height=160,
        key=f"addresses {key}",
        placeholder="https://example.com/news/harbour",
        persist_state="page",
    )
    return pasted_addresses(text or "", *_again(key))


def ask_for_sitemap(key: str) -> Callable[[], Sources]:
    """Show the inputs for a sitemap and the size of its sample."""
    with st.container(horizontal=True):
        typed = st.text_input(
            "The address of a sitemap, or of its site",
            key=f"sitemap {key}",
            placeholder="https://example.com/sitemap.xml",
            persist_state="page",
        )
        size = st.number_input(
            "Pages to take",
            1,
            limits.ADDRESSES,
            limits.SITEMAP_SAMPLE,
            key=f"sitemap sample {key}",
            help="They are spread over the site's sections.",
            width=180,
        )
    (refresh, retry), hosted = _again(key), is_hosted()

    def sources() -> Sources:
        if not (url := (typed or "").strip()):
            raise UserError("Type the address of a sitemap first.")
        sample = None if size == limits.SITEMAP_SAMPLE else size
        return Sources(
            sitemaps=[url], sample=sample, refresh=refresh, retry_failed=retry, hosted=hosted
        )

    return sources


def _again(key: str) -> tuple[bool, bool]:
    """Show the choices to fetch all again and to retry failures, and return both."""
    st.caption(
        _HOW_IT_FETCHES + (" This server fetches only public addresses." if is_hosted() else "")
    )
    with st.container(horizontal=True):
        help = "Otherwise, what these addresses answered before is used again."
        refresh = st.checkbox(REFRESH_LABEL, key=f"refresh {key}", help=help)
        return refresh, st.checkbox(RETRY_LABEL, key=f"retry addresses {key}")


def show_notices(notices: Sequence[Mapping[str, str]], just_now: bool = False) -> None:
    """List the files that were refused or gave a warning.

    A short list is open where a file was refused, or where the files came `just_now`.
    """
    if not notices:
        return
    kinds = Counter(notice["kind"] for notice in notices)
    has_urls = any(is_address(n["name"]) for n in notices if n["kind"] == "refused")
    words = {**_WORDS, "refused": "refused URL"} if has_urls else _WORDS
    title = ", ".join(counted(number, words[kind]) for kind, number in kinds.items())
    rows = [
        [Cell(n["name"]), Cell(n["kind"]), Cell(without_options(n["message"]))] for n in notices
    ]
    is_open = (just_now or "refused" in kinds) and len(notices) <= 8
    with st.expander(title, expanded=is_open, icon=":material/info:"):
        show_table(Table([Column("About"), Column("What"), Column("Why")], rows))


def copy_button(
    store: Store,
    suite: Suite,
    label: str,
    go_on: Callable[[Suite], dict[str, str | None]],
    **look: Any,
) -> None:
    """Show the button that copies a suite.

    `go_on` gets the copy, and returns the choices to show next. `follow_job("copy")` follows.
    """
    about = about_suite(store, suite)

    def copy(progress: Progress) -> Done:
        made = copy_suite(store, suite.id, progress)
        return Done(f"Copied {about.name} as “{made.name}”.", choices=go_on(made))

    seen = str(copies_of(store, suite))  # A tab that has not seen the last copy makes no twin.
    job_button(label, about, "copy", "Copying", copy, key=seen, **look)
