"""Loads an HTTP server from one thread, and takes little of the cores that it shares with that server."""

import selectors
import socket
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

Address = tuple[str, int]


def post(path: str, headers: dict[str, str], body: str) -> bytes:
    lines = [f"POST {path} HTTP/1.1", "Host: localhost", f"Content-Length: {len(body)}", *map(": ".join, headers.items())]
    return "\r\n".join([*lines, "", body]).encode()


def repeat(address: Address, request: bytes, times: int, clients: int) -> None:
    """Each client keeps its connection, and awaits the answer before it sends again. An answer must be one line of JSON."""
    with ExitStack() as stack:
        waiting = stack.enter_context(selectors.DefaultSelector())
        for _ in range(clients):
            client = stack.enter_context(socket.create_connection(address))
            waiting.register(client, selectors.EVENT_READ, (client, bytearray()))
            client.sendall(request)
        unsent = times - clients
        while waiting.get_map():
            for key, _ in waiting.select():
                client, answer = key.data
                more = client.recv(65536)
                answer += more
                if more and not answer.endswith(b"}\n"):
                    continue
                if not more or not answer.startswith(b"HTTP/1.1 2"):
                    raise SystemExit(f"the server answered {bytes(answer)!r}")
                answer.clear()
                unsent -= 1
                if unsent >= 0:
                    client.sendall(request)
                else:
                    waiting.unregister(client)


@contextmanager
def stalled(address: Address, clients: int) -> Iterator[None]:
    """Holds connections open. Half of them say nothing, and the others stop in the middle of a request."""
    with ExitStack() as stack:
        for number in range(clients):
            client = stack.enter_context(socket.create_connection(address))
            if number % 2:
                client.sendall(b"GET /healthz HTTP/1.1\r\nHost: local")
        yield
