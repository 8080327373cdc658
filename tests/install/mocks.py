"""A model hub, a package index and two proxies on this machine, which fail when told to."""

import hashlib
import json
import re
import socket
import struct
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import StreamRequestHandler, ThreadingTCPServer
from urllib.parse import urlsplit

NEWEST = "c" * 40
"""The commit that every model's main branch is at."""
_LARGE = 10_000


def _etag(content):
    """As the hub gives it: SHA-256 for a large file, and git's digest for a small one."""
    if len(content) > _LARGE:
        return hashlib.sha256(content).hexdigest()
    return hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest()


def damaged(content):
    """The same length, with one byte changed a third of the way in."""
    changed = bytearray(content)
    changed[len(changed) // 3] ^= 0xFF
    return bytes(changed)


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_CONNECT(self):
        self.send_error(403)

    def do_GET(self):
        path = urlsplit(self.path).path
        self.server.asked.append(path)
        models, wheels = self.server.models, self.server.wheels
        if found := re.fullmatch(r"/api/models/([^/]+/[^/]+)(/tree)?.*", path):
            self._describe(found[1], as_tree=bool(found[2]))
        elif found := re.fullmatch(r"/(.+)/resolve/([^/]+)/(.+)", path):
            commit = NEWEST if found[2] == "main" else found[2]
            self._send_file(models.get(found[1], {}).get(found[3]), commit)
        elif path.startswith("/simple/"):
            links = "".join(self._link(name, content) for name, content in wheels.items())
            self._send(links.encode(), {"Content-Type": "text/html"})
        else:
            self._send_file(wheels.get(path[1:]), NEWEST)

    do_HEAD = do_GET

    def _link(self, name, content):
        digest = f"#sha256={hashlib.sha256(content).hexdigest()}"
        return f'<a href="/{name}{digest if self.server.lists_digests else ""}">{name}</a>'

    def _describe(self, model, as_tree):
        if not (files := self.server.models.get(model)):
            return self.send_error(404)
        about = {"id": model, "sha": NEWEST, "siblings": [{"rfilename": name} for name in files]}
        tree = [
            {"type": "file", "path": name, "size": len(content), "oid": _etag(content)}
            for name, content in files.items()
        ]
        self._send(json.dumps(tree if as_tree else about).encode(), {})

    def _send_file(self, content, commit):
        if content is None:
            return self.send_error(404)
        headers = {"ETag": f'"{_etag(content)}"', "X-Repo-Commit": commit}
        headers["Cache-Control"] = "max-age=600"
        sent = {"corrupt": damaged(content), "interrupted": content[: len(content) // 2]}
        self._send(sent.get(self.server.fault, content), headers, len(content))

    def _send(self, body, headers, length=None):
        self.send_response(200)
        for header in (headers | {"Content-Length": str(length or len(body))}).items():
            self.send_header(*header)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)


class Hub(ThreadingHTTPServer):
    """It is the package index too, and as a proxy it refuses everyone."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.models, self.wheels, self.asked = {}, {}, []
        self.fault, self.lists_digests = None, True


def _relay(source, target):
    with suppress(OSError):
        while block := source.recv(1 << 16):
            target.sendall(block)
        target.shutdown(socket.SHUT_WR)


class _SocksHandler(StreamRequestHandler):
    rbufsize = 0

    def handle(self):
        _, methods = self.rfile.read(2)
        self.rfile.read(methods)
        self.wfile.write(b"\5\0")
        self.rfile.read(10)  # The IPv4 address that is asked for. Only the hub is ever reached.
        if self.server.refuses:
            return self.wfile.write(struct.pack("4B6x", 5, 2, 0, 1))
        self.server.connections += 1
        with socket.create_connection(self.server.hub.server_address) as hub:
            self.wfile.write(struct.pack("4B6x", 5, 0, 0, 1))
            threading.Thread(target=_relay, args=(self.connection, hub), daemon=True).start()
            _relay(hub, self.connection)


class SocksProxy(ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, hub):
        super().__init__(("127.0.0.1", 0), _SocksHandler)
        self.url = f"socks5://127.0.0.1:{self.server_address[1]}"
        self.hub, self.refuses, self.connections = hub, False, 0


@contextmanager
def serving(server):
    with server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()
