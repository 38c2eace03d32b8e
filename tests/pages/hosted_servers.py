"""A hosted dashboard: `sixway serve`, nginx in front of it, and an OIDC provider, on loopback."""

import json
import os
import pwd
import secrets
import shutil
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlencode, urlsplit

import pytest
from joserfc import jwt
from joserfc.jwk import RSAKey
from playwright.sync_api import expect

from tests.pages.dashboard import ROOT, Server, free_port, settle

PASSPHRASE = "six ways to skin a page"


class Served(Server):
    def command(self):
        return [sys.executable, "-m", "sixway.cli", "serve", "--port", str(self.port)]


class Hosted(Server):
    """Under /sixway, as deploy/nginx.conf expects."""

    def __init__(self, folder, db=None, **variables):
        super().__init__(folder / "results.db", **variables)
        self.variables["SIXWAY_DB"] = db or self.db
        self.url += "/sixway"

    def command(self):
        options = ["--port", str(self.port), "--base-path", "/sixway"]
        return [sys.executable, "-m", "sixway.cli", "serve", *options]


@contextmanager
def nginx(folder, server, port=None, tls=False, more=""):
    """The sample configuration, with its port changed and any `more` directives added."""
    program = shutil.which("nginx", path=os.environ["PATH"] + ":/usr/sbin")
    if not program:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("nginx is not installed.")
    port, sample = port or free_port(), (ROOT / "deploy" / "nginx.conf").read_text()
    listen = f"listen 127.0.0.1:{port}"
    if tls:
        request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout key -out cert"
        subprocess.run(["openssl", *request.split()], cwd=folder, check=True, capture_output=True)
        listen += f" ssl; ssl_certificate {folder}/cert; ssl_certificate_key {folder}/key"
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    temporary = "".join(f"{kind}_temp_path {folder}/{kind};" for kind in kinds)
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {folder}/nginx.pid; events {{}}\n"
        f"http {{ access_log off; {temporary} server {{ {listen};\n"
        f"{sample.replace(':8501;', f':{server.port}; {more}')} }} }}"
    )
    process = subprocess.Popen([program, "-e", folder / "nginx.log", "-c", folder / "nginx.conf"])
    try:
        while not _listens(port):
            assert process.poll() is None, (folder / "nginx.log").read_text()
            time.sleep(0.05)
        yield SimpleNamespace(url=f"http{'s' * tls}://127.0.0.1:{port}/sixway")
    finally:
        process.kill()
        process.wait()


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def tunnel(server, account=None, host="127.0.0.1"):
    """As `ssh -L` does, this connects to the server as `account`, and adds no header."""
    if account and os.geteuid() != 0:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Only root can be a second account.")
    uid = pwd.getpwnam(account).pw_uid if account else os.geteuid()
    command = [sys.executable, Path(__file__).with_name("tunnel_script.py"), f"{uid}", host]
    with subprocess.Popen([*command, f"{server.port}"], stdout=subprocess.PIPE) as process:
        try:
            yield SimpleNamespace(url=f"http://127.0.0.1:{int(process.stdout.readline())}")
        finally:
            process.kill()


def sign_in(tab, name="", passphrase=PASSPHRASE):
    tab.get_by_label("Your name").fill(name)
    tab.get_by_label("Team passphrase", exact=True).fill(passphrase)
    tab.get_by_role("button", name="Sign in", exact=True).click()
    if passphrase == PASSPHRASE:
        expect(tab.locator("html")).to_have_attribute("data-signed-in", "true")
    settle(tab)


@contextmanager
def oidc_provider():
    """Signs in, without asking, as whoever `provider.claims` describes."""
    key, grants = RSAKey.generate_key(2048, {"kid": "only"}), {}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            address = urlsplit(self.path)
            if address.path == "/authorize":
                asked, code = dict(parse_qsl(address.query)), secrets.token_hex()
                grants[code] = {**provider.claims, "nonce": asked["nonce"]}
                back = urlencode({"code": code, "state": asked["state"]})
                self.send_response(302)
                self.send_header("Location", f"{asked['redirect_uri']}?{back}")
                self.end_headers()
            elif address.path == "/keys":
                self.answer(keys=[key.as_dict(private=False)])
            else:
                self.answer(
                    issuer=provider.url,
                    authorization_endpoint=f"{provider.url}/authorize",
                    token_endpoint=f"{provider.url}/token",
                    jwks_uri=f"{provider.url}/keys",
                    id_token_signing_alg_values_supported=["RS256"],
                )

        def do_POST(self):
            sent = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
            now = int(time.time())
            claims = {"iss": provider.url, "aud": "sixway", "iat": now, "exp": now + 600}
            token = jwt.encode({"alg": "RS256", "kid": "only"}, claims | grants[sent["code"]], key)
            self.answer(access_token="unused", token_type="Bearer", id_token=token)

        def answer(self, **body):
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

        def log_message(self, *details):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        provider = SimpleNamespace(url=f"http://127.0.0.1:{server.server_port}", claims={})
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield provider
        finally:  # Left serving on a closed socket, its thread would spin for ever.
            server.shutdown()
