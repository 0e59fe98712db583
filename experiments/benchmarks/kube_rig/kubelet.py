"""Stands in for every kubelet of one cluster, since a real one changes the machine's kernel settings.

It admits a bound pod only if it fits, runs its first container's command as a plain process (`sleep` is only a timer), reports
the status, serves the log, and confirms deletions. An image whose name has "missing" in it cannot be pulled,
or with "missing-volume" never gets its container made.
"""

import json
import os
import re
import signal
import ssl
import subprocess
import threading
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from .api import NETWORK_ERRORS, Json, Refused
from .control_plane import ApiServer

UNITS = {"": 1, "m": 1e-3, "k": 1e3, "M": 1e6, "G": 1e9, "Ki": 2**10, "Mi": 2**20, "Gi": 2**30, "Ti": 2**40}


def thousandths(amounts: dict[str, str]) -> Counter[str]:
    numbers = {name: text.rstrip("kmKMGTi") for name, text in amounts.items()}
    return Counter({name: round(1000 * float(number) * UNITS[amounts[name][len(number):]]) for name, number in numbers.items()})


def stamp() -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())


@dataclass
class Run:
    pod: Json
    request: Counter[str]
    stop: threading.Event = field(default_factory=threading.Event)
    # Why it was not admitted.
    refusal: str = ""
    # By the monotonic clock.
    start: float | None = None
    end: float | None = None
    exit_code: int | None = None
    is_evicted: bool = False

    @property
    def name(self) -> str:
        return str(self.pod["metadata"]["name"])

    @property
    def node(self) -> str:
        return str(self.pod["spec"]["nodeName"])

    @property
    def environment(self) -> dict[str, str]:
        entries = self.pod["spec"]["containers"][0].get("env", [])
        return {entry["name"]: self.node if "valueFrom" in entry else entry.get("value", "").replace("$$", "$") for entry in entries}


class Kubelet:
    def __init__(self, server: ApiServer, folder: Path) -> None:
        """Commands run in `folder`."""
        self.server, self.folder = server, folder
        self.runs: dict[str, Run] = {}
        self.nodes: dict[str, Counter[str]] = {}
        # What the nodes run that the API server has not heard of.
        self.unseen: dict[str, Counter[str]] = {}
        self.labels: dict[str, dict[str, str]] = {}
        # By node: the reason with which it refuses each pod that has the label `picky`.
        self.objections: dict[str, str] = {}
        self.can_pull_all = False
        self.confirms_deletions = True
        self.serves_logs = True
        self.log_requests = 0
        self.holders: dict[str, list[Run]] = {}
        self.closed = False
        self.logs = self.serve_logs()
        threading.Thread(target=self.follow_pods, daemon=True).start()

    def add_node(self, name: str, cpu: str | int = 4, memory: str = "16Gi", **more: Any) -> None:
        self.nodes[name] = thousandths({"cpu": str(cpu), "memory": memory, "pods": str(more.get("pods", 110)),
                                        "nvidia.com/gpu": str(more.get("gpu", 0)), **more.get("others", {})})
        self.labels[name] = {"kubernetes.io/hostname": name, **more.get("labels", {})}
        self.server.add_node(name, cpu, memory, kubelet_port=self.logs.server_port, **more)

    def delete_node(self, name: str) -> None:
        """As when its machine vanishes: what ran there ends, and nothing reports that."""
        del self.nodes[name]
        for run in self.holders.get(name, []):
            run.stop.set()
        self.server.admin.send("DELETE", f"/api/v1/nodes/{name}")

    def close(self) -> None:
        self.closed = True
        for run in list(self.runs.values()):
            run.stop.set()
        self.logs.shutdown()
        self.logs.server_close()

    def serve_logs(self) -> ThreadingHTTPServer:
        kubelet, folder = self, self.folder

        class Handler(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"
            disable_nagle_algorithm = True

            def do_GET(self) -> None:
                log = folder / (self.path.split("/")[3] + ".log")
                limit = re.search(r"limitBytes=(\d+)", self.path)
                tail = re.search(r"tailLines=(\d+)", self.path)
                lines = log.read_bytes().splitlines(keepends=True) if log.exists() else []
                body = b"".join(lines[-int(tail[1]):] if tail else lines)[:int(limit[1]) if limit else None]
                kubelet.log_requests += 1
                self.send_response(200 if kubelet.serves_logs else 500)
                self.send_header("Content-Length", str(len(body)))
                self.end_headers()
                self.wfile.write(body)

            def handle(self) -> None:
                with suppress(OSError):
                    super().handle()

            def log_message(self, format: str, *args: Any) -> None:
                pass

        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(self.server.folder / "server.crt", self.server.folder / "server.key")
        logs = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        logs.socket = tls.wrap_socket(logs.socket, server_side=True)
        threading.Thread(target=logs.serve_forever, args=(0.05,), daemon=True).start()
        return logs

    def follow_pods(self) -> None:
        while not self.closed:
            try:
                pods = self.server.admin.call("GET", "/api/v1/pods")
                listed = {pod["metadata"]["uid"] for pod in pods["items"]}
                for uid in self.runs.keys() - listed:
                    self.runs[uid].stop.set()
                for pod in pods["items"]:
                    self.see(pod, gone=False)
                for line in self.server.admin.watch("/api/v1/pods", pods["metadata"]["resourceVersion"]):
                    event = json.loads(line)
                    if event["type"] == "ERROR" or self.closed:
                        break
                    self.see(event["object"], gone=event["type"] == "DELETED")
            except (Refused, ValueError, *NETWORK_ERRORS):
                time.sleep(0.1)

    def see(self, pod: Json, gone: bool) -> None:
        uid = pod["metadata"]["uid"]
        if uid not in self.runs and not gone and not self.closed and pod["spec"].get("nodeName") in self.nodes:
            requests = [thousandths(each["resources"].get("requests", {})) for each in pod["spec"]["containers"]]
            run = self.runs[uid] = Run(pod, sum(requests, Counter(pods=1000)))
            holders = self.holders[run.node] = [each for each in self.holders.get(run.node, []) if each.end is None]
            wanted = sum((each.request for each in holders), run.request + self.unseen.get(run.node, Counter()))
            run.refusal = next((f"OutOf{name}" for name in wanted - self.nodes[run.node]), "") or self.objection_to(run)
            if not run.refusal:
                holders.append(run)
            threading.Thread(target=self.live, args=(run,), daemon=True).start()
        if uid in self.runs and (gone or "deletionTimestamp" in pod["metadata"]):
            self.runs[uid].stop.set()

    def objection_to(self, run: Run) -> str:
        if not run.pod["spec"].get("nodeSelector", {}).items() <= self.labels[run.node].items():
            return "NodeAffinity"
        return self.objections.get(run.node, "") if "picky" in run.pod["metadata"].get("labels", {}) else ""

    def evict(self, run: Run) -> None:
        """As under memory pressure, for a command that exits with 0 when it is told to stop."""
        run.is_evicted = True
        run.stop.set()

    def tell(self, run: Run, method: str, suffix: str, body: Json) -> None:
        path = f"/api/v1/namespaces/{run.pod['metadata']['namespace']}/pods/{run.name}{suffix}"
        while not self.closed and run.node in self.nodes:
            try:
                self.server.admin.send(method, path, json.dumps(body).encode())
                return
            except (Refused, *NETWORK_ERRORS) as failure:
                if isinstance(failure, Refused) and failure.status in (404, 409):
                    return
                time.sleep(0.1)

    def report(self, run: Run, phase: str, state: Json | None, **more: Any) -> None:
        statuses = [{"name": each["name"], "image": each["image"], "imageID": "", "state": state}
                    for each in run.pod["spec"]["containers"] if state]
        self.tell(run, "PATCH", "/status", {"status": {"phase": phase, "containerStatuses": statuses, **more}})

    def live(self, run: Run) -> None:
        if run.refusal:
            self.report(run, "Failed", None, reason=run.refusal, message="Pod was rejected")
            return
        image = run.pod["spec"]["containers"][0]["image"]
        if "missing" in image:
            backing_off = {"reason": "ImagePullBackOff", "message": f'Back-off pulling image "{image}"'}
            self.report(run, "Pending", {"waiting": {"reason": "ContainerCreating"} if "volume" in image else backing_off})
            while not self.can_pull_all and not run.stop.wait(0.05):
                pass
        if not run.stop.is_set():
            self.execute(run)
        run.end = run.end or time.monotonic()
        if run.stop.is_set() and not run.is_evicted:
            self.tell(run, "DELETE", "", {"gracePeriodSeconds": 0, "preconditions": {"uid": run.pod["metadata"]["uid"]}})

    def execute(self, run: Run) -> None:
        spec = run.pod["spec"]
        container = spec["containers"][0]
        command = [word.replace("$$", "$") for word in container.get("command", []) + container.get("args", [])]
        deadline = spec.get("activeDeadlineSeconds", 86_400)
        run.start, started = time.monotonic(), stamp()
        self.report(run, "Running", {"running": {"startedAt": started}}, startTime=started)
        if command[0] == "sleep":
            seconds = float(command[1])
            interrupted = run.stop.wait(run.start + min(seconds, deadline) - time.monotonic())
            code = None if interrupted or seconds > deadline else 0
        else:
            code = self.run_process(run, command, run.start + deadline)
        while run.stop.is_set() and not self.confirms_deletions and not self.closed:
            time.sleep(0.05)
        run.end, run.exit_code = time.monotonic(), 143 if code is None else code
        state = {"exitCode": run.exit_code, "reason": "Error" if run.exit_code else "Completed", "startedAt": started, "finishedAt": stamp()}
        if run.is_evicted:
            self.report(run, "Succeeded", {"terminated": {**state, "exitCode": 0, "reason": "Completed"}},
                        conditions=[{"type": "DisruptionTarget", "status": "True", "reason": "TerminationByKubelet"}])
            return
        overdue = {"reason": "DeadlineExceeded"} if code is None and not run.stop.is_set() else {}
        self.report(run, "Failed" if run.exit_code else "Succeeded", {"terminated": state}, **overdue)

    def run_process(self, run: Run, command: list[str], deadline: float) -> int | None:
        """None if it had to be stopped."""
        with (self.folder / f"{run.name}.log").open("w") as log, subprocess.Popen(
                command, cwd=self.folder, env={"PATH": os.defpath, **run.environment}, stdin=subprocess.DEVNULL, stdout=log,
                stderr=log, start_new_session=True) as process:
            while process.poll() is None:
                if run.stop.wait(0.02) or time.monotonic() > deadline:
                    os.killpg(process.pid, signal.SIGKILL)
                    return None
            return process.returncode
