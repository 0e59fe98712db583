"""Measures fedsched's speed and memory, each figure as a ratio to something measured beside it.

With FEDSCHED_TRACES set, the replays use Alibaba's 2017 trace; otherwise synthetic jobs of the same size.
"""

import argparse
import json
import os
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import inputs
import kubernetes
import live
from measure import Command, Result, once, output_of, side_by_side

FIRST_FIT = "least-load/fifo/first-fit"
BEST_FIT = "least-load/fifo/best-fit"
LATE = "late/shortest/best-fit"
# With 64 KiB for each actor in place of 8 MiB, SimGrid is twice as fast.
SMALL_STACKS = "--cfg=contexts/stack-size:64"


class Bench:
    def __init__(self, build: Path, rounds: int, peer_workload: Path | None) -> None:
        self.bin = build / "bin"
        self.fedsched = self.bin / "fedsched"
        self.folder = build / "bench"
        self.folder.mkdir(exist_ok=True)
        self.rounds = rounds
        self.peer_workload = peer_workload
        traces = os.environ.get("FEDSCHED_TRACES")
        self.real = Path(traces, "alibaba-v2017") if traces else None
        self.trace = self.real / "batch_task.csv.gz" if self.real else self.generate(11_625, 100_000)

    def generate(self, jobs: int, max_instances: int) -> Path:
        path = self.folder / f"synthetic-{jobs}-{max_instances}.csv"
        output_of([self.fedsched, "trace", "generate", "--jobs", jobs, "--max-instances", max_instances, "--out", path])
        return path

    def instances(self, workload: Path) -> int:
        return int(json.loads(output_of([self.fedsched, "trace", "inspect", workload, "--json"]))["instances"])

    def machines(self, nodes: int) -> Command:
        if self.real:
            return ["--federation", self.real / "server_event.csv", "--nodes", nodes, "--clusters", 4]
        return self.equal_clusters(4, nodes // 4)

    def equal_clusters(self, clusters: int, nodes: int) -> Command:
        return ["--federation", inputs.federation(self.folder, clusters, nodes)]

    def replay(self, workload: Path, policy: str, options: Command, schedule: bool = False) -> Command:
        return [self.fedsched, "replay", "--workload", workload, "--policy", policy, *options,
                "--out", self.folder / "out", *([] if schedule else ["--no-schedule"])]

    def batch_for_peer(self) -> Path:
        path = self.folder / "peer.csv"
        output_of([self.fedsched, "trace", "convert", self.trace, "--from", 40_000, "--max-instances", 5000,
                   "--jobs", 250, "--at-once", "--out", path])
        return path

    def throughput(self) -> Iterator[Result]:
        batch = self.peer_workload or self.batch_for_peer()
        runs = [(FIRST_FIT, 1313, 100), ("least-load", 1313, 30), (LATE, 328, 30), ("learned", 328, 40)]
        simgrid: Command = [self.bin / "fedsched-simgrid-peer", batch, SMALL_STACKS]
        peer, *costs = side_by_side(
            [simgrid] + [self.replay(self.trace, policy, self.machines(nodes)) for policy, nodes, _ in runs], self.rounds)
        peer_rate = self.instances(batch) / peer.seconds
        instances = self.instances(self.trace)
        for (policy, nodes, target), cost in zip(runs, costs):
            work = f"Whole trace, {nodes} nodes, {policy}"
            rate = instances / cost.seconds
            yield Result(work, rate / peer_rate, "x SimGrid", target, True,
                         f"{cost.seconds:.2f} s; {rate:,.0f} instances/s against {peer_rate:,.0f}")
            writing = once(self.replay(self.trace, policy, self.machines(nodes), schedule=True), 1)
            (self.folder / "out/schedule.csv").unlink()
            yield Result("  its peak memory", max(cost.megabytes, writing.megabytes), "MB", 500, False,
                         f"{cost.megabytes:.0f} MB without the schedule; {writing.seconds:.2f} s with it")

    def growth(self, work: str, small: Command, large: Command, target: float) -> Result:
        few, many = side_by_side([small, large], self.rounds)
        return Result(work, many.seconds / few.seconds, "x the time", target, False,
                      f"{many.seconds:.2f} s against {few.seconds:.2f} s")

    def scaling(self) -> Iterator[Result]:
        small = self.generate(10_000, 1000)
        large = inputs.repeated(small, 10)
        # The streams keep their nodes about 80% busy; the batches keep theirs full until nearly the end.
        for work, options in (("jobs", self.equal_clusters(4, 64)),
                              ("queue depth", [*self.equal_clusters(4, 16), "--at-once"])):
            for policy in (FIRST_FIT, "least-load/shortest/best-fit", LATE):
                yield self.growth(f"Ten times the {work}, {policy}", self.replay(small, policy, options),
                                  self.replay(large, policy, options), 13)

    def overload(self) -> Iterator[Result]:
        for policy in ("learned", "easy", "least-load"):
            for work, gangs in (("jobs", False), ("gangs", True)):
                few, many = (inputs.overload(self.folder, jobs, 8, gangs=gangs) for jobs in (3000, 30_000))
                yield self.growth(f"Ten times the {work} at twice the load, {policy}",
                                  self.replay(few, policy, self.equal_clusters(4, 2)),
                                  self.replay(many, policy, self.equal_clusters(4, 2)), 13)
            plain = self.replay(inputs.overload(self.folder, 10_000, 100), policy, self.equal_clusters(4, 25))
            for work, ruled in (("90 queues", inputs.overload(self.folder, 10_000, 100, queues=90)),
                                ("100 priorities", inputs.overload(self.folder, 10_000, 100, priorities=100))):
                yield self.growth(f"{work} against one, {policy}", plain,
                                  self.replay(ruled, policy, self.equal_clusters(4, 25)), 2)

    def size(self) -> Iterator[Result]:
        for policy in (FIRST_FIT, BEST_FIT):
            for load, scale in (("overloaded", 1.0), ("half loaded", 0.25)):
                small = [*self.equal_clusters(4, 328), "--load-scale", scale]
                large = [*self.equal_clusters(100, 1000), "--load-scale", scale * 100_000 / 1312]
                yield self.growth(f"100 x 1,000 nodes against 4 x 328 {load}, {policy.split('/')[2]}",
                                  self.replay(self.trace, policy, small), self.replay(self.trace, policy, large), 3)

    def reading(self) -> Iterator[Result]:
        table = inputs.table_2018(self.folder, 14_000_000)
        window: Command = [self.fedsched, "trace", "convert", table, "--out", self.folder / "window.csv", "--from", "3d"]
        unpacking, hour = side_by_side([["gzip", "-dc", table], [*window, "--until", "73h"]], self.rounds)
        ten_hours = once([*window, "--until", "82h"], 1)
        yield Result("An hour of a 2018-format file of 14 million rows", hour.seconds / unpacking.seconds, "x gzip -dc", 4,
                     False, f"{hour.seconds:.2f} s against {unpacking.seconds:.2f} s; {hour.megabytes:.0f} MB, "
                     f"and {ten_hours.megabytes:.0f} MB for ten hours")

    def inference(self) -> Iterator[Result]:
        report = json.loads(output_of([
            self.bin / "fedsched-inference-benchmark", "--benchmark_format=json", "--benchmark_min_time=0.2",
            f"--benchmark_repetitions={2 * self.rounds + 1}", "--benchmark_enable_random_interleaving=true"]))
        times = {row["run_name"]: row["real_time"] for row in report["benchmarks"] if row.get("aggregate_name") == "median"}
        for width, target in ((32, 5), (64, None)):  # the first is the size of ppo's actor
            ours, theirs = times[f"ours/{width}"], times[f"libtorch/{width}"]
            yield Result(f"A 9-{width}-{width}-1 network over 64 candidates", theirs / ours, "x libtorch", target, True,
                         f"{ours / 1000:.1f} us against {theirs / 1000:.1f} us")

    def cores(self) -> Iterator[Result]:
        compare: Command = [self.fedsched, "compare", "--workload", self.trace, *self.machines(1313), "--seeds", 4,
                            "--policies", f"least-load,{FIRST_FIT},{LATE}", "--out", self.folder / "compared"]
        one, two = side_by_side([compare, compare], self.rounds, cores=[1, 2])
        yield Result("compare on two cores", one.seconds / two.seconds, "x one core", 1.8, True,
                     f"{two.seconds:.2f} s against {one.seconds:.2f} s")

    def live(self) -> Iterator[Result]:
        return live.results(self.fedsched, self.folder, self.rounds)

    def kubernetes(self) -> Iterator[Result]:
        return kubernetes.results(self.rounds)


GROUPS: dict[str, Callable[[Bench], Iterator[Result]]] = {
    group.__name__: group
    for group in (Bench.throughput, Bench.scaling, Bench.overload, Bench.size, Bench.reading, Bench.inference, Bench.cores,
                  Bench.live, Bench.kubernetes)
}


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=f"any of {', '.join(GROUPS)} (default: all)")
    parser.add_argument("--rounds", type=int, default=3, help="runs of each command; the median counts (default 3)")
    parser.add_argument("--peer-workload", type=Path, help="what SimGrid replays (default: 250 of the trace's jobs)")
    args = parser.parse_args()
    if unknown := set(args.groups) - set(GROUPS):
        parser.error(f"unknown group {unknown.pop()}; known: {', '.join(GROUPS)}")
    if args.rounds < 1:
        parser.error("--rounds must be at least 1")
    bench = Bench(Path("build"), args.rounds, args.peer_workload)
    print("The trace is", "Alibaba's of 2017." if bench.real else "synthetic, because FEDSCHED_TRACES is not set.")
    missed = False
    for name in args.groups or GROUPS:
        for result in GROUPS[name](bench):
            print(result.line(), flush=True)
            missed |= not result.met()
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
