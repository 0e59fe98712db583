"""A live federation with the emulated executor. Its writes are as durable as ever, and all its processes share the machine."""

import json
import math
import resource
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

import http_load
import inputs
from measure import Result, output_of

BATCH = 500


class Federation:
    def __init__(self, state: Path) -> None:
        self.state = state
        host, port = (state / "server").read_text().strip().removeprefix("http://").split(":")
        self.address = (host, int(port))
        self.headers = {"Authorization": "Bearer " + (state / "token").read_text().strip()}

    def call(self, path: str) -> Any:
        with closing(HTTPConnection(*self.address)) as connection:
            connection.request("GET", path, None, self.headers)
            response = connection.getresponse()
            answer = json.load(response)
        if response.status >= 300:
            raise SystemExit(f"{path}: {answer}")
        return answer

    def submit(self, jobs: int, seconds: float, batch: int = BATCH, cpu: int = 1, clients: int = 1) -> None:
        job = {"name": "bench", "tasks": [{"cpu": cpu, "memory": "1Gi", "duration": seconds}]}
        body = json.dumps(job if batch == 1 else {"jobs": [job] * batch})
        request = http_load.post("/v1/jobs" if batch == 1 else "/v1/batches", self.headers, body)
        http_load.repeat(self.address, request, jobs // batch, clients)

    def count(self, state: str) -> int:
        return sum(queue[state] for queue in self.call("/v1/status?limit=0")["queues"])

    def rate(self, jobs: int, seconds: float = 0, batch: int = BATCH, cpu: int = 1, clients: int = 1) -> float:
        """Jobs a second, from the first request until the last job is stored as succeeded."""
        goal = self.count("succeeded") + jobs
        start = time.perf_counter()
        self.submit(jobs, seconds, batch, cpu, clients)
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
    def beside_sqlite(jobs: int, batch: int, clients: int) -> tuple[float, float, str]:
        turns = [(federation.rate(jobs, batch=batch, clients=clients), sqlite_rate(folder, jobs, batch)) for _ in range(rounds)]
        ours, alone = (median(column) for column in zip(*turns))
        return ours, ours / alone, f"the {alone:,.0f} rows/s that SQLite alone commits {batch} at a time"

    with running(fedsched, folder, 4, 16) as federation:
        rate, ratio, reference = beside_sqlite(50_000, BATCH, 1)
        yield Result(f"From submission to completion, {BATCH} to a request", rate, "jobs/s", 12_000, True, f"{ratio:.3f} x {reference}")
        rate, ratio, reference = beside_sqlite(5000, 1, 1)
        yield Result("  one to a request, from one client", ratio, "x SQLite", 0.5, True, f"{rate:,.0f} jobs/s against {reference}")
        rate, ratio, reference = beside_sqlite(10_000, 1, 32)
        yield Result("  one to a request, from 32 clients", rate, "jobs/s", 3000, True, f"{ratio:.2f} x {reference}")


def health(fedsched: Path, folder: Path) -> Iterator[Result]:
    def slowest_answer() -> float:
        seconds = []
        for _ in range(200):
            start = time.perf_counter()
            federation.call("/healthz")
            seconds.append(time.perf_counter() - start)
        return 1000 * max(seconds)

    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    with running(fedsched, folder, 4, 16) as federation:
        alone = slowest_answer()
        with http_load.stalled(federation.address, 1000):
            yield Result("`/healthz` beside 1,000 idle or slow connections, slowest of 200", slowest_answer(), "ms", 100, False,
                         f"{alone:.1f} ms without them")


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
        starts = [job["started"] for job in reversed(federation.call("/v1/jobs")["jobs"])]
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
    yield from health(fedsched, folder)
    yield from latency(fedsched, folder)
    yield from long_queue(fedsched, folder)
    yield from many_agents(fedsched, folder)
