"""A web site of the test's own, on loopback, that records what it is asked."""

import ssl
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from xml.sax.saxutils import escape

from tests.samples import PARAGRAPHS, article


@dataclass
class Reply:
    body: str | bytes | Iterable[bytes] = b""
    """Pieces are sent as they come, with no length."""
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)
    type: str = "text/html; charset=utf-8"


def redirect(to, status=302):
    return Reply(status=status, headers={"Location": to})


def robots(*lines):
    return Reply("\n".join(lines), type="text/plain")


def sitemap(urls, index=False):
    outer, inner = ("sitemapindex", "sitemap") if index else ("urlset", "url")
    entries = "".join(f"<{inner}><loc>{escape(url)}</loc></{inner}>" for url in urls)
    return Reply(
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        f'<{outer} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</{outer}>',
        type="application/xml",
    )


def story(mark, marked=False):
    return article([f"{text} Story {mark}." for text in PARAGRAPHS], marked)


class Site:
    """`with Site() as site:`, and then `site[path] = ...`. Any other path is a 404.

    A route is HTML, a Reply, a list of them to give in turn (the last one for ever), or a function
    from the request's headers to one. `name` is for a stubbed resolver.
    """

    def __init__(self, ip="127.0.0.1", name=None, tls: ssl.SSLContext | None = None):
        self.routes: dict[str, str | Reply | list | Callable] = {}
        self.asked: list[str] = []
        self.headers: list = []
        self.connections = 0
        self.closing = threading.Event()
        """For a route that stalls to wait on."""
        self._server = _Server((ip, 0), _Handler)
        self._server.site = self
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.ip, self.port = ip, self._server.server_port
        self.root = f"http{'s' * bool(tls)}://{name or ip}:{self.port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *failure):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()

    def __setitem__(self, path, route):
        self.routes[path] = route

    def url(self, path):
        return self.root + path

    def add(self, path, route=None):
        """Its address. Without a route, it is an article of its own."""
        self[path] = story(self.url(path)) if route is None else route
        return self.url(path)

    def stories(self, count, folder="news", marked=False):
        """Their addresses. `marked` ones have labels."""
        paths = [f"/{folder}/story-{number}" for number in range(count)]
        return [self.add(path, story(self.url(path), marked)) for path in paths]

    def reply_to(self, path, headers):
        self.asked.append(path)
        self.headers.append(headers)
        route = self.routes.get(path, Reply("Not here", 404))
        if isinstance(route, list):
            route = route.pop(0) if len(route) > 1 else route[0]
        route = route(headers) if callable(route) else route
        return route if isinstance(route, Reply) else Reply(route)


class _Server(ThreadingHTTPServer):
    def server_bind(self):
        """Without looking up its own name."""
        self.socket.bind(self.server_address)
        self.server_port = self.socket.getsockname()[1]


class _Handler(BaseHTTPRequestHandler):
    protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

    def handle(self):
        self.server.site.connections += 1
        with suppress(OSError):
            super().handle()

    def do_GET(self):
        reply = self.server.site.reply_to(self.path, self.headers)
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        is_whole = isinstance(body, bytes)
        ending = {"Content-Length": str(len(body))} if is_whole else {"Connection": "close"}
        self.send_response_only(reply.status)
        for name, value in {"Content-Type": reply.type, **ending, **reply.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        for piece in [body] if is_whole else body:
            self.wfile.write(piece)
