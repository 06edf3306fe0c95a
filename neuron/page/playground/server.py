"""The playground's server. It listens to this machine alone, and touches no file of the user's."""

from __future__ import annotations

import json
import os
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

from neuron.page.playground import replies

HOST = "127.0.0.1"
MOST_BYTES = 100_000  # of a request: the longest formula and its numbers fit
_OWN_NAMES = HOST, "localhost"
_PATIENCE = 10  # seconds, for a request that stalls
_POLICY = (
    "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:; "
    "connect-src 'self'; frame-ancestors 'none'"
)


class Playground(ThreadingHTTPServer):
    """With a port of 0, the system picks a free one."""

    allow_reuse_address = os.name != "nt"  # on Windows, that would bind a port that is in use

    def __init__(self, port: int) -> None:
        super().__init__((HOST, port), _Handler)
        self.page = replies.page()
        self.address = f"http://{HOST}:{self.server_port}/"


class _Handler(BaseHTTPRequestHandler):
    server: Playground
    timeout = _PATIENCE

    def do_GET(self) -> None:
        if not self._is_for_us():
            self._refuse(HTTPStatus.FORBIDDEN, f"open {self.server.address}")
        elif urlsplit(self.path).path != "/":
            self._refuse(HTTPStatus.NOT_FOUND, f"open {self.server.address}")
        else:
            self._send(HTTPStatus.OK, "text/html", self.server.page)

    def do_POST(self) -> None:
        length = self.headers.get("Content-Length", "")
        if not self._is_for_us():
            self._refuse(HTTPStatus.FORBIDDEN, f"open {self.server.address}")
        elif not length.isdecimal():
            self._refuse(HTTPStatus.LENGTH_REQUIRED, "the request must give its length")
        elif float(length) > MOST_BYTES:
            limit = f"a request has at most {MOST_BYTES:,} bytes"
            self._refuse(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, limit)
        elif self.path.removeprefix("/") not in replies.REPLIES:
            self._refuse(HTTPStatus.NOT_FOUND, "there is no such request")
        elif self.headers.get_content_type() != "application/json":
            # A browser lets another site's page send a form here, but not JSON.
            self._refuse(HTTPStatus.UNSUPPORTED_MEDIA_TYPE, "the request must be JSON")
        else:
            reply = replies.reply_to(self.path.removeprefix("/"), self.rfile.read(int(length)))
            is_refused = reply.startswith('{"error"')
            self._send(
                HTTPStatus.BAD_REQUEST if is_refused else HTTPStatus.OK, "application/json", reply
            )

    def _is_for_us(self) -> bool:
        """Another site can point its own name at this address, but then it sends that name."""
        name, _, port = self.headers.get("Host", "").lower().partition(":")
        return name in _OWN_NAMES and (port == "" or port.isdecimal())

    def _refuse(self, status: HTTPStatus, reason: str) -> None:
        self._send(status, "application/json", json.dumps({"error": reason}))

    def _send(self, status: HTTPStatus, kind: str, text: str) -> None:
        body = text.encode()
        self.send_response(status)
        self.send_header("Content-Type", f"{kind}; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Content-Security-Policy", _POLICY)
        self.send_header("X-Content-Type-Options", "nosniff")
        self.end_headers()
        self.wfile.write(body)

    def handle(self) -> None:
        with suppress(ConnectionError):  # the learner has closed or reloaded the page
            super().handle()

    def log_message(self, format: str, *args: object) -> None:
        """A line for each key press would bury the address."""
