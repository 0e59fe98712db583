"""Stands between an agent and a real API server, to lose what a network could lose."""

import selectors
import socket
import ssl
import threading
from contextlib import suppress


class Relay:
    def __init__(self, server):
        self.server = server
        self.replies_to_lose = 0
        # While this is clear, watches get no further.
        self.watches_flow = threading.Event()
        self.watches_flow.set()
        # Of each create that got an answer, lost or not.
        self.statuses = []
        self.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.tls.load_cert_chain(server.folder / "server.crt", server.folder / "server.key")
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"https://127.0.0.1:{self.listener.getsockname()[1]}"
        threading.Thread(target=self.accept, daemon=True).start()

    def close(self):
        self.watches_flow.set()
        self.listener.shutdown(socket.SHUT_RDWR)
        self.listener.close()

    def accept(self):
        with suppress(OSError):
            while True:
                threading.Thread(target=self.pass_on, args=(self.listener.accept()[0],), daemon=True).start()

    def pass_on(self, plain):
        with (suppress(OSError), self.tls.wrap_socket(plain, server_side=True) as agent, selectors.DefaultSelector() as selector,
              self.server.admin.tls.wrap_socket(socket.create_connection(("127.0.0.1", self.server.port)), server_hostname="127.0.0.1") as server):
            for side in (agent, server):
                side.settimeout(0.2)
                selector.register(side, selectors.EVENT_READ)
            request = b""
            while True:
                source = selector.select()[0][0].fileobj
                try:
                    data = source.recv(1 << 16)
                except TimeoutError:
                    continue  # it was only TLS's own
                if source is agent and data.startswith((b"GET ", b"POST ", b"DELETE ")):
                    request = data
                if not data or (source is server and not self.lets_through(request, data)):
                    return
                (server if source is agent else agent).sendall(data)

    def lets_through(self, request, data):
        if b"watch=true" in request:
            self.watches_flow.wait()
        if not request.startswith(b"POST ") or b"dryRun" in request or not data.startswith(b"HTTP/"):
            return True
        self.statuses.append(int(data.split()[1]))
        self.replies_to_lose -= 1
        return self.replies_to_lose < 0
