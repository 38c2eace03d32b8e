"""How this Streamlit server is set up."""

import os
from urllib.parse import urlsplit

import streamlit as st
from streamlit import net_util

from sixway.team.local import Listening
from sixway.team.team import Team


def team() -> Team:
    # Loading the secrets also puts those at the top level, such as ours, in the environment.
    return Team.from_environment(oidc=st.secrets.load_if_toml_exists() and "auth" in st.secrets)


def listening() -> Listening:
    return Listening(st.get_option("server.address"), st.get_option("server.baseUrlPath"))


def root_path() -> str:
    """Such as `/` or `/sixway/`."""
    return "/".join(["", *filter(None, listening().sub_path.split("/")), ""])


def root_url() -> str:
    """The dashboard's address as other people would type it, ending in a slash."""
    if named := os.environ.get("SIXWAY_URL"):
        return f"{named.rstrip('/')}/"
    here = urlsplit(st.context.url or "")
    return f"{here.scheme}://{here.netloc}{root_path()}"


def host_drops_cookies() -> bool:
    return os.environ.get("SIXWAY_COOKIES") == "no"


def never_look_up_own_address() -> None:
    """Any WebSocket from another origin makes Streamlit ask Amazon for this machine's address.

    It has no setting for that. Origins at that address are simply not treated as its own.
    """
    net_util.get_external_ip = net_util.get_internal_ip = lambda: None  # type: ignore[assignment]
