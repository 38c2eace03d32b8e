"""Take addresses or a sitemap from the browser."""

from collections.abc import Callable

import streamlit as st

from pages.server.identity import session_standing
from pages.server.standing import Standing
from sixway.errors import UserError
from sixway.inputs import limits
from sixway.inputs.web.lists import listed_in
from sixway.inputs.web.words import REFRESH_LABEL, RETRY_LABEL
from sixway.suites.sources import Sources

ADDRESSES, SITEMAP = "Addresses", "A sitemap"
_MANNERS = (
    "Sixway follows robots.txt and goes gently on each site. It runs no script, so a page that is "
    "built in the browser is better saved there and uploaded."
)


def is_hosted() -> bool:
    """All but the account that started a private server, on its own machine."""
    return session_standing() != Standing.OWNER


def pasted_addresses(
    text: str, refresh: bool = False, retry: bool = False
) -> Callable[[], Sources]:
    hosted = is_hosted()

    def sources() -> Sources:
        urls = list(listed_in("Pasted text", text))
        return Sources(urls=urls, refresh=refresh, retry_failed=retry, hosted=hosted)

    return sources


def ask_for_addresses(key: str) -> Callable[[], Sources]:
    text = st.text_area(
        "Addresses, one a line",
        height=160,
        key=f"addresses {key}",
        placeholder="https://example.com/news/harbour",
        persist_state="page",
    )
    return pasted_addresses(text or "", *_again(key))


def ask_for_sitemap(key: str) -> Callable[[], Sources]:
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
    st.caption(_MANNERS + " This server fetches only public addresses." * is_hosted())
    with st.container(horizontal=True):
        help = "Otherwise, what these addresses answered before is used again."
        refresh = st.checkbox(REFRESH_LABEL, key=f"refresh {key}", help=help)
        return refresh, st.checkbox(RETRY_LABEL, key=f"retry addresses {key}")
