"""What the protocol allows and a real API server cannot be made to do on demand, from a scripted one."""

import json
import threading
import time
import unittest
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import parse_qs, urlparse

from kube_rig.api import eventually
from kube_rig.federation import Up, fedsched


def node(name, cpu, version="1"):
    return {"metadata": {"name": name, "uid": name, "resourceVersion": version},
            "status": {"allocatable": {"cpu": str(cpu), "pods": "9"}, "conditions": [{"type": "Ready", "status": "True"}]}}


def page(items, version, rest=""):
    return 200, [json.dumps({"items": items, "metadata": {"resourceVersion": version, "continue": rest}})]


def event(kind, body):
    return json.dumps({"type": kind, "object": body}) + "\n"


class OddReplies(unittest.TestCase):
    def serve(self, replies):
        """The replies are to the requests for nodes, in turn. Each is a status and the pieces of a body."""
        self.requests = requests = []
        self.over = over = threading.Event()

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                url = urlparse(self.path)
                query = {key: values[0] for key, values in parse_qs(url.query).items()}
                if url.path == "/api/v1/nodes":
                    requests.append((time.monotonic(), query.get("continue") or query.get("resourceVersion", "")))
                scripted = url.path == "/api/v1/nodes" and replies
                status, pieces = replies.pop(0) if scripted else (200, []) if "watch" in query else page([], "1")
                self.send_response(status)
                self.send_header("Retry-After", "1")
                self.end_headers()
                for piece in pieces:
                    self.wfile.write(piece.encode())
                    time.sleep(0.02)
                if not pieces:
                    over.wait()

            def log_message(self, *args):
                pass

        server = self.enterContext(ThreadingHTTPServer(("127.0.0.1", 0), Handler))
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        self.addCleanup(server.shutdown)
        self.addCleanup(over.set)
        self.folder = Path(self.enterContext(TemporaryDirectory()))
        (self.folder / "k").write_text(json.dumps({
            "contexts": [{"name": "c", "context": {"cluster": "c"}}],
            "clusters": [{"name": "c", "cluster": {"server": f"http://127.0.0.1:{server.server_port}"}}]}))
        self.addCleanup(Up(self.folder, [{"name": "c", "kubeconfig": "k", "context": "c"}]).stop)

    def await_cores(self, cores):
        def capacity():
            return json.loads(fedsched(self.folder, "cluster", "list", "--json").stdout)["clusters"][0]["capacity"]["cpu"]

        eventually(lambda: capacity() == cores, f"there are {cores} cores", 30)

    def test_a_list_has_an_empty_page_and_expires_halfway(self):
        self.serve([page([node("gone", 1)], "1", "a/b="), (410, ["{}"]), page([], "2", "c"), page([node("x", 2)], "2", "d"),
                    page([node("y", 4)], "2")])
        self.await_cores(6)
        eventually(lambda: len(self.requests) == 6)
        self.assertEqual([token for _, token in self.requests], ["", "a/b=", "", "c", "d", "2"])

    def test_events_come_in_any_pieces_and_versions_are_opaque(self):
        events = event("ADDED", node("y", 2, "zz")) + event("ADDED", node("z", 4, "b+")) + event("BOOKMARK", {"metadata": {"resourceVersion": "a&"}})
        self.serve([page([node("x", 1)], "9"), (200, [events[:7], events[7:200], events[200:], '{"type": "DELE'])])
        self.await_cores(7)
        eventually(lambda: len(self.requests) == 3)
        self.assertEqual(self.requests[-1][1], "a&")

    def test_a_silent_watch_ends_when_a_probe_finds_the_server_behind_it(self):
        self.serve([page([node("x", 1)], "900"), (200, []), (504, ['{"message": "Timeout: Too large resource version: 900, current: 7"}']),
                    page([node("y", 2)], "7")])
        self.await_cores(2)
        self.assertEqual([token for _, token in self.requests[:4]], ["", "900", "900", ""])

    def test_an_error_in_a_stream_brings_a_new_list_and_retry_after_is_kept_to(self):
        self.serve([page([node("x", 1), node("y", 2)], "1"), (200, [event("ERROR", {"code": 410}) + event("ADDED", node("late", 8))]),
                    (503, ["busy"]), page([node("y", 2), {"metadata": {"name": "odd", "uid": "odd"}, "status": []}], "5")])
        self.await_cores(2)
        self.assertGreaterEqual(self.requests[3][0] - self.requests[2][0], 1)
