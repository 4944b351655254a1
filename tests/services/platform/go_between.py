"""Servers on loopback that stand before a real service and change one thing about it."""

from __future__ import annotations

import http.client
import re
import select
import socket
import socketserver
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import PurePosixPath
from urllib.parse import parse_qs, unquote, urlsplit

# The services' certificate is not for this address.
OTHER_NAME = "127.0.0.2"


@contextmanager
def serving(server: socketserver.TCPServer) -> Iterator[int]:
    threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
    try:
        yield server.server_address[1]
    finally:
        server.shutdown()
        server.server_close()


@contextmanager
def under_another_name(address: str) -> Iterator[str]:
    """The same address, with a host for which the server has no certificate."""
    port = urlsplit(address).port

    class Handler(socketserver.BaseRequestHandler):
        def handle(self) -> None:
            with suppress(OSError), socket.create_connection(("127.0.0.1", port)) as service:
                other = {self.request: service, service: self.request}
                while data := (ready := select.select(list(other), [], [])[0][0]).recv(65536):
                    other[ready].sendall(data)

    server = socketserver.ThreadingTCPServer((OTHER_NAME, 0), Handler)
    server.daemon_threads = True
    with serving(server) as own:
        yield address.replace(f"localhost:{port}", f"{OTHER_NAME}:{own}")


@contextmanager
def hierarchical(endpoint: str) -> Iterator[str]:
    """Azurite has no hierarchical namespace. This lists directories among the blobs, and refuses to delete them."""
    port, directories = urlsplit(endpoint).port, set[str]()

    def with_directories(listing: str, container: str, prefix: str) -> str:
        model = re.search("<Blob>.*?</Blob>", listing)
        if model is None:
            return listing
        entry = model[0].replace("</Properties>", "<ResourceType>directory</ResourceType></Properties>")
        names = sorted(path.removeprefix(container) for path in directories if path.startswith(container + prefix))
        entries = "".join(re.sub("<Name>.*?</Name>", f"<Name>{name}</Name>", entry) for name in names)
        files = listing.replace("</Properties>", "<ResourceType>file</ResourceType></Properties>")
        return files.replace("<Blobs>", "<Blobs>" + entries)

    class Handler(BaseHTTPRequestHandler):
        def pass_on(self) -> None:
            url, body = urlsplit(self.path), self.rfile.read(int(self.headers.get("Content-Length", 0)))
            path, query = unquote(url.path), parse_qs(url.query)
            if self.command == "DELETE" and path in directories:
                return self.answer(409, [("x-ms-error-code", "DirectoryIsNotEmpty")], b"")
            if self.command == "PUT":
                directories.update(map(str, PurePosixPath(path).parents))
            azurite = http.client.HTTPConnection("127.0.0.1", port)
            azurite.request(self.command, self.path, body, dict(self.headers))
            response = azurite.getresponse()
            answer = response.read()
            if "prefix" in query:
                answer = with_directories(answer.decode(), f"{path}/", query["prefix"][0]).encode()
            self.answer(response.status, response.getheaders(), answer)
            azurite.close()

        do_GET = do_PUT = do_DELETE = pass_on

        def answer(self, status: int, headers: list[tuple[str, str]], body: bytes) -> None:
            self.send_response_only(status)
            for name, value in headers:
                if name.lower() not in ("content-length", "transfer-encoding", "connection", "keep-alive"):
                    self.send_header(name, value)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    with serving(ThreadingHTTPServer(("127.0.0.1", 0), Handler)) as own:
        yield endpoint.replace(f":{port}", f":{own}")
