"""A live federation on real API servers, which share the machine with it. No kubelet is real."""

import csv
import json
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import http_load
from kube_rig.api import PODS, Client, pod
from kube_rig.control_plane import ApiServer, control_planes
from kube_rig.federation import Up, entry_for, fedsched
from kube_rig.kubelet import Kubelet
from live import Federation
from measure import Result

POD_COUNT, NODE_COUNT = 2000, 200
REQUESTS = {"cpu": "1", "memory": "1Gi"}
# As many as a local agent has.
CONNECTIONS = 16


def seconds_until_bound(server: ApiServer, submit: Callable[[], object]) -> float:
    version = server.admin.call("GET", PODS + "?limit=1")["metadata"]["resourceVersion"]
    with ThreadPoolExecutor(1) as pool:
        start = time.perf_counter()
        submission = pool.submit(submit)
        bound = 0
        while bound < POD_COUNT:
            for line in server.admin.watch(PODS, version, "&fieldSelector=spec.nodeName!="):
                bound += line.startswith(b'{"type":"ADDED"')
                version = line.split(b'"resourceVersion":"', 1)[1].split(b'"', 1)[0].decode()
                if bound == POD_COUNT:
                    break
            if submission.done():
                submission.result()
        return time.perf_counter() - start


def through_fedsched(server: ApiServer, folder: Path) -> float:
    """Each pod is a job of its own, stored durably, and routed and placed by `learned`."""
    up = Up(folder, [entry_for(server, folder)])
    try:
        federation = Federation(up.state)
        batch = json.dumps({"jobs": [{"name": "bench", "tasks": [{"command": ["sleep", "3600"], **REQUESTS}]}] * 500})
        request = http_load.post("/v1/batches", federation.headers, batch)
        return seconds_until_bound(server, lambda: http_load.repeat(federation.address, request, POD_COUNT // 500, 1))
    finally:
        up.remove()


def through_kube_scheduler(server: ApiServer, _folder: Path) -> float:
    """The pods are created as the agent's user, and are smaller than the agent's."""
    user = Client(server.port, server.folder / "ca.crt", server.agent_token)
    bodies = [json.dumps(pod(f"bench-{number}", REQUESTS)).encode() for number in range(POD_COUNT)]
    with server.scheduler(), ThreadPoolExecutor(CONNECTIONS) as pool:
        return seconds_until_bound(server, lambda: list(pool.map(lambda body: user.send("POST", PODS, body), bodies)))


def binding_race(folder: Path, rounds: int) -> Result:
    times: dict[Callable[[ApiServer, Path], float], list[float]] = {through_fedsched: [], through_kube_scheduler: []}
    for _ in range(rounds):
        for contender, own in times.items():
            with control_planes("race") as (server,):
                for number in range(NODE_COUNT):
                    server.add_node(f"node-{number}", 16, "64Gi")
                own.append(contender(server, folder))
    ours, theirs = (median(own) for own in times.values())
    return Result(f"{POD_COUNT:,} pods on {NODE_COUNT} nodes, from submission to bound", theirs / ours, "x as fast", 2, True,
                  f"{POD_COUNT / ours:.0f} pods/s against kube-scheduler's {POD_COUNT / theirs:.0f}")


def write_workload(folder: Path) -> int:
    """Alibaba-shaped jobs, all at once and five times as fast. Returns the number of instances.

    Tasks over a minute are left out. Where one task fills much of the makespan, a few milliseconds can change when it
    starts, and even two replays differ by several percent.
    """
    fedsched(folder, "trace", "generate", "--jobs", 120, "--max-instances", 40, "--seed", 1, "--out", "generated.csv")
    with (folder / "generated.csv").open() as source, (folder / "workload.csv").open("w") as target:
        rows = [row for row in csv.DictReader(source) if float(row["duration"]) <= 60]
        writer = csv.DictWriter(target, list(rows[0]))
        writer.writeheader()
        writer.writerows({**row, "submit": 0, "duration": float(row["duration"]) / 5} for row in rows)
    return sum(int(row["instances"]) for row in rows)


def prediction(folder: Path) -> Result:
    instances = write_workload(folder)
    with control_planes("east", "west", "north") as servers, ExitStack() as stack:
        for server, nodes in zip(servers, (1, 2, 3)):
            kubelet = Kubelet(server, folder)
            stack.callback(kubelet.close)
            for number in range(nodes):
                kubelet.add_node(f"node-{number}", 4, "64Gi")
            (folder / f"{server.name}.json").write_text(server.kubectl("get", "nodes", "-o", "json"))
        fedsched(folder, "trace", "convert", *(f"{server.name}.json" for server in servers), "--out", "nodes.yaml")
        fedsched(folder, "replay", "--workload", "workload.csv", "--federation", "nodes.yaml", "--policy", "learned", "--out", "replay")
        stack.callback(Up(folder, [entry_for(server, folder) for server in servers]).remove)
        fedsched(folder, "play", "--workload", "workload.csv", "--image", "busybox")
        fedsched(folder, "wait", seconds=900)
        jobs = json.loads(fedsched(folder, "status", "--json").stdout)["jobs"]
    real = max(job["ended"] for job in jobs) - min(job["submitted"] for job in jobs)
    replayed = json.loads((folder / "replay/summary.json").read_text())["makespan"]
    return Result("Makespan on three control planes, off the replay's", 100 * abs(real / replayed - 1), "%", 5, False,
                  f"{real:.1f} s against {replayed:.1f} s, for {len(jobs)} jobs of {instances} pods")


def results(rounds: int) -> Iterator[Result]:
    with TemporaryDirectory() as folder:
        yield binding_race(Path(folder), rounds)
        yield prediction(Path(folder))
