"""A live federation with the emulated executor. Its writes are as durable as ever, and all its processes share the machine."""

import json
import math
import shutil
import sqlite3
import subprocess
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from statistics import median
from typing import Any

import inputs
from measure import Result, output_of

BATCH = 500


class Federation:
    def __init__(self, state: Path) -> None:
        self.state = state
        self.last_call = 0.0
        self.connection = HTTPConnection((state / "server").read_text().strip().removeprefix("http://"))
        self.headers = {"Authorization": "Bearer " + (state / "token").read_text().strip()}

    def call(self, path: str, body: str | None = None) -> Any:
        if time.monotonic() > self.last_call + 0.5:
            self.connection.close()  # the server ends a connection that idles
        self.connection.request("POST" if body else "GET", "/v1/" + path, body.encode() if body else None, self.headers)
        response = self.connection.getresponse()
        answer = json.load(response)
        self.last_call = time.monotonic()
        if response.status >= 300:
            raise SystemExit(f"{path}: {answer}")
        return answer

    def submit(self, jobs: int, seconds: float, batch: int = BATCH, cpu: int = 1) -> None:
        job = {"name": "bench", "tasks": [{"cpu": cpu, "memory": "1Gi", "duration": seconds}]}
        body = json.dumps(job if batch == 1 else {"jobs": [job] * batch})
        for _ in range(jobs // batch):
            self.call("jobs" if batch == 1 else "batches", body)

    def count(self, state: str) -> int:
        return sum(queue[state] for queue in self.call("status?limit=0")["queues"])

    def rate(self, jobs: int, seconds: float = 0, batch: int = BATCH, cpu: int = 1) -> float:
        """Jobs a second, from the first request until the last job is stored as succeeded."""
        goal = self.count("succeeded") + jobs
        start = time.perf_counter()
        self.submit(jobs, seconds, batch, cpu)
        while self.count("succeeded") < goal:
            time.sleep(0.01)
        return jobs / (time.perf_counter() - start)

    def peak_megabytes(self) -> float:
        """Summed over its processes."""
        statuses = (Path("/proc", pid.read_text().strip(), "status").read_text() for pid in self.state.glob("*.pid"))
        return sum(int(status.split("VmHWM:")[1].split()[0]) for status in statuses) * 1024 / 1e6


@contextmanager
def running(fedsched: Path, folder: Path, clusters: int, nodes: int) -> Iterator[Federation]:
    state = folder / "state"
    shutil.rmtree(state, ignore_errors=True)
    federation = inputs.federation(folder, clusters, nodes)
    with subprocess.Popen([fedsched, "up", "--state", state, "--federation", federation, "--executor", "emulated"],
                          stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as up:
        try:
            while not (state / "ready").exists():
                if up.poll() is not None:
                    raise SystemExit("the federation did not come up")
                time.sleep(0.02)
            yield Federation(state)
        finally:
            up.terminate()
    shutil.rmtree(state)


def sqlite_rate(folder: Path, rows: int, batch: int) -> float:
    """Rows a second that SQLite alone commits with the same settings, each the size of a job."""
    path = folder / "alone.db"
    path.unlink(missing_ok=True)
    with closing(sqlite3.connect(path)) as database:
        database.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; CREATE TABLE jobs (spec BLOB)")
        start = time.perf_counter()
        for _ in range(rows // batch):
            with database:
                database.executemany("INSERT INTO jobs VALUES (?)", [(bytes(400),)] * batch)
        return rows / (time.perf_counter() - start)


def throughput(fedsched: Path, folder: Path, rounds: int) -> Iterator[Result]:
    with running(fedsched, folder, 4, 16) as federation:
        for jobs, batch, target in ((50_000, BATCH, 5000), (3000, 1, None)):
            turns = [(federation.rate(jobs, batch=batch), sqlite_rate(folder, jobs, batch)) for _ in range(rounds)]
            ours, alone = (median(column) for column in zip(*turns))
            yield Result(f"From submission to completion, {batch} to a request", ours, "jobs/s", target, True,
                         f"{ours / alone:.3f} x the {alone:,.0f} rows/s that SQLite alone commits {batch} at a time")


def latency(fedsched: Path, folder: Path) -> Iterator[Result]:
    """A job's `started` is when the global agent heard of the start, so the figure errs on the high side."""
    moments = []
    with running(fedsched, folder, 4, 16) as federation:
        for _ in range(1000):
            time.sleep(0.005)
            asked = time.time()
            federation.submit(1, 0, batch=1)
            moments.append((asked, time.time()))
        time.sleep(0.2)
        starts = [job["started"] for job in reversed(federation.call("jobs")["jobs"])]
    from_request, from_answer = (
        1000 * sorted(start - moment for start, moment in zip(starts, column))[math.ceil(0.99 * len(starts)) - 1]
        for column in zip(*moments))
    yield Result("From acknowledgement to start when idle, p99", from_answer, "ms", 5, False,
                 f"{from_request:.2f} ms from the request; one commit of SQLite alone takes {1000 / sqlite_rate(folder, 500, 1):.2f} ms")


def long_queue(fedsched: Path, folder: Path) -> Iterator[Result]:
    def status_seconds(federation: Federation) -> float:
        start = time.perf_counter()
        output_of([fedsched, "status", "--state", federation.state])
        return time.perf_counter() - start

    with running(fedsched, folder, 4, 1) as federation:
        federation.submit(2000, 86_400)
        short = median(status_seconds(federation) for _ in range(9))
        federation.submit(1_000_000, 86_400, batch=5000)
        long = median(status_seconds(federation) for _ in range(9))
        yield Result("A million queued jobs, all processes", federation.peak_megabytes(), "MB", 1000, False,
                     f"{federation.count('queued'):,} are queued")
        yield Result("  `status` then, against 2,000 jobs", long / short, "x the time", 2, False,
                     f"{1000 * long:.0f} ms against {1000 * short:.0f} ms")


def many_agents(fedsched: Path, folder: Path) -> Iterator[Result]:
    with running(fedsched, folder, 100, 1) as federation:
        rate = federation.rate(20_000, seconds=1, cpu=2)
        with closing(sqlite3.connect(federation.state / "global.db")) as store:
            used = store.execute("SELECT count(DISTINCT cluster) FROM jobs").fetchone()[0]
        lost = (federation.state / "logs/global.log").read_text().count("cluster_lost")
        yield Result("Local agents that run jobs for one global agent", used - lost, "agents", 100, True,
                     f"{rate:,.0f} jobs of a second each per second, where the nodes allow 3,200; {lost} went silent")


def results(fedsched: Path, folder: Path, rounds: int) -> Iterator[Result]:
    yield from throughput(fedsched, folder, rounds)
    yield from latency(fedsched, folder)
    yield from long_queue(fedsched, folder)
    yield from many_agents(fedsched, folder)
