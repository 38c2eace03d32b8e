"""The gate rests on Streamlit's internals. These fail when those have moved."""

import json
import subprocess
import sys
import tomllib

import pytest
import streamlit
from anyio.from_thread import start_blocking_portal
from packaging.requirements import Requirement
from packaging.version import Version
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.responses import PlainTextResponse
from starlette.routing import Route, WebSocketRoute

from pages.server.gate import ROUTES, Gate
from tests.pages.dashboard import ROOT

# In a process of its own, since Streamlit's settings and runtime are global.
LIST_ROUTES = """
import json, sys
from streamlit import config

for name, option in list(config.get_config_options().items()):
    if name.startswith("server.") and "enable" in name.lower() and option.value is False:
        config.set_option(name, True)
config.set_option("server.baseUrlPath", sys.argv[1])

from app import app
from pages.server.gate import name_of

print(json.dumps([name_of(route) for route in app._build_starlette_app().routes]))
"""


@pytest.mark.parametrize("sub_path", ["", "tools/sixway"])
def test_the_gate_knows_every_route_that_streamlit_can_have(sub_path):
    command = [sys.executable, "-c", LIST_ROUTES, sub_path]
    assert set(json.loads(subprocess.check_output(command, cwd=ROOT))) == set(ROUTES)


def test_no_later_minor_release_than_the_tested_one_is_allowed():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    [allowed] = [r.specifier for r in map(Requirement, listed) if r.name == "streamlit"]
    tested = Version(streamlit.__version__)
    assert tested in allowed
    assert f"{tested.major}.{tested.minor + 1}" not in allowed


@pytest.mark.parametrize(
    ("kind", "refusal"), [("http", {"status": 403}), ("websocket", {"type": "websocket.close"})]
)
def test_a_route_that_the_gate_does_not_know_is_closed(kind, refusal):
    routes = [Route("/new", PlainTextResponse("Secret")), WebSocketRoute("/new", pytest.fail)]
    app, sent = Starlette(routes=routes, middleware=[Middleware(Gate)]), []

    async def send(message):
        sent.append(message)

    # In a thread, since the browser tests leave an event loop running in this one.
    with start_blocking_portal() as portal:
        portal.call(app, {"type": kind, "method": "GET", "path": "/new", "headers": []}, None, send)
    assert refusal.items() <= sent[0].items()
