"""`sixway serve`. Streamlit runs as a program of its own, so nothing here imports it."""

import argparse
import os
import re
import shlex
import socket
import subprocess
import sys

from sixway.cli import options
from sixway.cli.options import named_contenders
from sixway.errors import UserError
from sixway.paths import APP_ROOT, default_store
from sixway.runtimes.own.options import add_contenders
from sixway.store import Store
from sixway.team.local import Listening, Owner
from sixway.team.offered import VARIABLE
from sixway.team.sign_ins import Team

_FIRST_PORT, _PORTS_TRIED = 8501, 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's options to its parser."""
    parser.add_argument(
        "--host",
        default="127.0.0.1",
        help="the address to listen on; 0.0.0.0 is every interface (default: this machine only)",
    )
    parser.add_argument("--port", type=int, help=f"default: the first free one from {_FIRST_PORT}")
    parser.add_argument(
        "--base-path",
        default=os.environ.get("SIXWAY_BASE_PATH", ""),
        metavar="PATH",
        help="the sub-path under which a proxy serves it, such as /sixway (also SIXWAY_BASE_PATH)",
    )
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")
    options.add_store(parser)
    add_contenders(parser, "repeatable. The screens offer it beside the built-in ones")


def run(args: argparse.Namespace) -> int:
    """Check the settings, and hand this process over to Streamlit."""
    sub_path = args.base_path.strip("/")
    if sub_path and not re.fullmatch(r"\w[\w.-]*(/\w[\w.-]*)*", sub_path, re.ASCII):
        raise UserError("--base-path takes letters, digits and hyphens, such as /tools/sixway.")
    # Whether there is an [auth] section is for Streamlit to find out.
    team = Team.from_environment()
    if team.passphrase and not team.takes_passphrase:
        raise UserError(team.problems[0])
    port = _free_port(args.host, args.port)
    location = args.db or default_store()
    Store(location).engine.dispose()  # A bad store is one message here, and a traceback later.

    host = "127.0.0.1" if args.host in ("0.0.0.0", "::") else args.host
    if ":" in host:
        host = f"[{host}]"
    url = f"http://{host}:{port}/{sub_path}/" if sub_path else f"http://{host}:{port}/"
    private = Listening(args.host, sub_path).privately
    # Through the environment, since a command line shows a database's password to other users.
    environment = {**os.environ, "SIXWAY_DB": location}
    if args.extractor:
        named_contenders(args, args.extractor)  # A mistake is one message here.
        words = [f"--extractor={spec}" for spec in args.extractor]
        if args.python:
            words.append(f"--python={args.python}")
        if args.allow_network:
            words.append("--allow-network")
        environment[VARIABLE] = shlex.join(words)
    owner = Owner.here() if private and not team.configured else Owner()
    url = owner.address(url)
    # On Linux a browser's command line would show the key to every account.
    shows_key = bool(owner.key) and sys.platform == "linux"
    if private and not args.no_browser and _has_desktop() and not shows_key:
        environment["SIXWAY_OPEN"] = url
    if owner.key:
        environment["SIXWAY_KEY"] = owner.key
    print(f"Sixway is starting at {url} (listening on {args.host}). Ctrl+C stops it.", flush=True)
    if not private and not team.configured:
        print("Without SIXWAY_PASSPHRASE or OIDC, it shows only the built-in results.", flush=True)
    settings = {
        "server.address": args.host,
        "server.port": port,
        "server.baseUrlPath": sub_path,
        "server.headless": "true",  # Or Streamlit asks for an e-mail address.
        "logger.hideWelcomeMessage": "true",
    }
    # -P: a `sixway` or `pages` in the user's folder must not stand in for ours.
    command = [sys.executable, "-P", "-m", "streamlit", "run", str(APP_ROOT / "app.py")]
    command += [f"--{name}={value}" for name, value in settings.items()]
    if os.name == "nt":  # There, exec would start another process and return to the prompt.
        return subprocess.call(command, env=environment)
    return os.execve(sys.executable, command, environment)


def _free_port(host: str, wanted: int | None) -> int:
    if wanted is not None and not 0 < wanted < 65_536:
        raise UserError("--port takes a number from 1 to 65535.")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    for port in [wanted] if wanted else range(_FIRST_PORT, _FIRST_PORT + _PORTS_TRIED):
        try:
            socket.create_server((host, port), family=family).close()
            return port
        except OSError as error:
            reason = os.strerror(number) if (number := error.errno or 0) > 0 else "No such address"
    raise UserError(
        f"Could not listen on {host} port {port}: {reason}. Try another --port or --host."
    )


def _has_desktop() -> bool:
    displays = os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    return (sys.platform != "linux" or bool(displays)) and not os.environ.get("SSH_CONNECTION")
