"""A small client for an API server, and the objects that the rig makes."""

import json
import ssl
import time
from collections.abc import Callable, Iterator
from http.client import HTTPException, HTTPSConnection
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

Json = dict[str, Any]
Value = TypeVar("Value")
PODS = "/api/v1/namespaces/batch/pods"
NETWORK_ERRORS = (OSError, HTTPException)


class Refused(Exception):
    def __init__(self, status: int, text: str) -> None:
        super().__init__(f"{status}: {text}")
        self.status = status


def eventually(condition: Callable[[], Value], what: str = "", seconds: float = 120) -> Value:
    end = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > end:
            raise TimeoutError(f"it did not happen: {what}")
        time.sleep(0.05)
    return value


class Client:
    """Any thread may call it."""

    def __init__(self, port: int, authority: Path, token: str) -> None:
        self.port = port
        self.token = token
        self.tls = ssl.create_default_context(cafile=authority)
        self.idle: SimpleQueue[HTTPSConnection] = SimpleQueue()

    def connect(self) -> HTTPSConnection:
        return HTTPSConnection("127.0.0.1", self.port, context=self.tls, timeout=60)

    def send(self, method: str, path: str, body: bytes | None = None) -> bytes:
        kind = "application/merge-patch+json" if method == "PATCH" else "application/json"
        while True:
            try:
                connection, reused = self.idle.get_nowait(), True
            except Empty:
                connection, reused = self.connect(), False
            try:
                connection.request(method, path, body, {"Authorization": f"Bearer {self.token}", "Content-Type": kind})
                response = connection.getresponse()
                answer = response.read()
            except NETWORK_ERRORS:
                connection.close()
                if reused:
                    continue
                raise
            self.idle.put(connection)
            if response.status >= 300:
                raise Refused(response.status, answer.decode())
            return answer

    def call(self, method: str, path: str, body: Json | None = None) -> Json:
        answer: Json = json.loads(self.send(method, path, None if body is None else json.dumps(body).encode()))
        return answer

    def items(self, path: str) -> list[Json]:
        return list(self.call("GET", path)["items"])

    def watch(self, path: str, version: str, query: str = "") -> Iterator[bytes]:
        """Each event as a line of JSON."""
        connection = self.connect()
        try:
            connection.request("GET", f"{path}?watch=true&resourceVersion={version}&timeoutSeconds=50{query}",
                               headers={"Authorization": f"Bearer {self.token}"})
            response = connection.getresponse()
            if response.status != 200:
                raise Refused(response.status, response.read().decode())
            yield from response
        finally:
            connection.close()

    def close(self) -> None:
        while not self.idle.empty():
            self.idle.get().close()


def pod(name: str, requests: dict[str, str], node: str | None = None, command: tuple[str, ...] = ("sleep", "3600")) -> Json:
    limits = {key: value for key, value in requests.items() if "/" in key}
    container = {"name": "main", "image": "busybox", "command": command, "resources": {"requests": requests, "limits": limits}}
    return {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name},
            "spec": {"nodeName": node, "restartPolicy": "Never", "containers": [container]}}
