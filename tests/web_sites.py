"""A web site and a proxy of the test's own, on loopback, that record what they are asked."""

import select
import socket
import ssl
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit
from xml.sax.saxutils import escape

from tests.sample_pages import PARAGRAPHS, article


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

    A route is HTML, a Reply, the bytes of a whole response, a list of them to give in turn (the
    last one for ever), or a function from the request's headers to one. `name` is for a stubbed
    resolver.
    """

    def __init__(self, ip="127.0.0.1", name=None, tls: ssl.SSLContext | None = None):
        self.routes: dict[str, str | bytes | Reply | list | Callable] = {}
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
        return Reply(route) if isinstance(route, str) else route


class Proxy(Site):
    """An HTTP proxy that leads only to the sites in `behind`, by their names or IP addresses.

    `asked` has the address of each plain request, and the host and port of each tunnel.
    """

    def __init__(self, *behind, login=None, **more):
        super().__init__(**more)
        self._server.RequestHandlerClass = _ProxyHandler
        self.login = login
        """The `Proxy-Authorization` that it asks for."""
        self.behind = {f"{site.ip}:{site.port}": site for site in behind}
        self.behind |= {urlsplit(site.root).netloc: site for site in behind}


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
        self.send(self.server.site.reply_to(self.path, self.headers))

    def send(self, reply):
        if isinstance(reply, bytes):
            self.wfile.write(reply)
            self.close_connection = True
            return
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        is_whole = isinstance(body, bytes)
        ending = {"Content-Length": str(len(body))} if is_whole else {"Connection": "close"}
        self.send_response_only(reply.status)
        for name, value in {"Content-Type": reply.type, **ending, **reply.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        for piece in [body] if is_whole else body:
            self.wfile.write(piece)


class _ProxyHandler(_Handler):
    def do_GET(self):
        url = urlsplit(self.path)
        if site := self.admitted(url.netloc):
            self.send(site.reply_to(url.path, self.headers))

    def do_CONNECT(self):
        if site := self.admitted(self.path):
            self.send(b"HTTP/1.1 200 Connection established\r\n\r\n")
            with socket.create_connection((site.ip, site.port)) as far:
                other_end = {self.connection: far, far: self.connection}
                while True:
                    ready = select.select(list(other_end), [], [])[0][0]
                    if not (data := ready.recv(65536)):
                        return
                    other_end[ready].sendall(data)

    def admitted(self, host):
        """The site of that host, or None once the request has been refused."""
        proxy = self.server.site
        proxy.asked.append(self.path)
        proxy.headers.append(self.headers)
        if self.headers["Proxy-Authorization"] != proxy.login:
            return self.send(Reply(status=407))
        return proxy.behind.get(host) or self.send(Reply(status=403))
