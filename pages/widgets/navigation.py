"""The list of screens, and the frame around them."""

from collections.abc import Callable
from typing import Any

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from pages.server.identity import connection_mark, leave
from pages.server.settings import team
from pages.widgets import outside
from pages.widgets.actions import EndOfScreen, acting
from pages.widgets.address import NotHere, forget, screen_path
from pages.widgets.display import add_styles, asset, caption, caution, problem
from pages.widgets.labeller import deliver_clicks
from sixway.errors import UserError
from sixway.team.sign_ins import Member

# A screen's script is pages/NAME.py, and its address is /NAME.
SCREENS = {
    "Results": {
        "headline": ("Headline", "leaderboard"),
        "breakdown": ("Breakdown", "grid_on"),
        "page": ("Page", "find_in_page"),
        "share": ("Share", "share"),
    },
    "Your pages": {
        "new_run": ("New run", "add_circle"),
        "label": ("Label", "edit_note"),
        "suites": ("Suites", "folder"),
        "runs": ("Runs", "history"),
    },
    "Explore": {
        "cost": ("Cost", "speed"),
        "sweeps": ("Sweeps", "tune"),
        "compare": ("Compare", "compare_arrows"),
    },
}

# Streamlit serves the default screen at / alone, so /headline has to lead there.
_ROOT = "root"
_UNSEEN = "<style>:has(> [class*='st-key-sw-connection-']) { display: none; }</style>"


def show_member_screen(member: Member) -> None:
    """Show the sidebar, and the screen that the address names."""
    sections = {
        section: [
            st.Page(
                screen_path(name),
                title=title,
                icon=f":material/{icon}:",
                url_path=_ROOT if name == "headline" else name,
                default=name == "headline",
            )
            for name, (title, icon) in screens.items()
        ]
        for section, screens in SCREENS.items()
    }
    sections["Results"] += [_headline_by_name(), _shared()]
    screen = _navigate(sections, expanded=True)
    _mark_connection()
    if member.token:
        with st.sidebar:
            caption(f"Signed in as {member.name}" if member.name else "Signed in")
            if st.button("Sign out", key="sign-out", icon=":material/logout:"):
                leave(member)
    with acting(screen.url_path or "headline"):
        _show(screen, deliver_clicks)


def show_visitor_screen() -> None:
    """Show an outsider the sign-in, a shared run or the built-in results.

    Members' addresses all lead to the way in, so a link from a colleague survives signing in.
    """
    has_sign_in = team().configured
    show: Callable[[], None] = outside.sign_in if has_sign_in else outside.built_in_results
    title = "Sign in" if has_sign_in else "Built-in results"
    names = sorted({_ROOT, *(name for group in SCREENS.values() for name in group)})
    stand_ins = [st.Page(show, title=title, url_path=n, default=n == _ROOT) for n in names]
    _show(_navigate([*stand_ins, _shared()], position="hidden"))


def _mark_connection() -> None:
    """Tell the browser which connection drew this screen, and have it redrawn after a break."""
    with st.container(key=f"sw-connection-{connection_mark()}"):
        st.markdown(_UNSEEN, unsafe_allow_html=True)
        _redraw_on_reconnecting()


@st.fragment(run_every=7 * 24 * 3600)
def _redraw_on_reconnecting() -> None:
    """Streamlit redraws a screen when it reconnects only if a fragment on it has a timer.

    Otherwise the screen would keep buttons that a restarted server has never heard of.
    """


def _headline_by_name() -> StreamlitPage:
    def forward() -> None:
        given = {key: st.query_params.get_all(key) for key in st.query_params}
        st.switch_page(screen_path("headline"), query_params=given)

    return st.Page(forward, title="Headline", url_path="headline", visibility="hidden")


def _shared() -> StreamlitPage:
    return st.Page(outside.shared, title="Shared run", url_path="shared", visibility="hidden")


def _navigate(screens: Any, **options: Any) -> StreamlitPage:
    # Our icon comes first, or the browser would fetch the screen's own from Google.
    st.set_page_config(page_icon=asset("icon.svg"), layout="wide")
    return st.navigation(screens, **options)


def _show(screen: StreamlitPage, first: Callable[[], object] = lambda: None) -> None:
    """Draw a screen inside the dashboard's frame."""
    st.set_page_config(page_title=f"{screen.title} · Sixway")
    st.logo(asset("logo.svg"), size="large")
    add_styles()
    try:
        first()
        screen.run()
    except EndOfScreen:
        pass
    except NotHere as missing:
        caution(str(missing))
        st.button(f"Show another {missing.noun}", on_click=forget, args=[missing.key])
    except UserError as error:
        problem(str(error))
