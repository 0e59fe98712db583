"""Makes the benchmarks' input files, once."""

import gzip
import json
import random
from pathlib import Path

WEEK = 7 * 86400


def federation(folder: Path, clusters: int, nodes: int) -> Path:
    """Equal clusters of the 2017 trace's usual machine."""
    path = folder / f"federation-{clusters}x{nodes}.json"
    group = {"name": "node", "count": nodes, "cpu": 64, "memory": "180870Mi"}
    path.write_text(json.dumps({"clusters": [{"name": f"c{i}", "nodes": [group]} for i in range(clusters)]}))
    return path


def repeated(workload: Path, times: int) -> Path:
    """The same jobs again and again, end to end, so that the load is exactly the same."""
    header, *rows = (line.split(",", 3) for line in workload.read_text().splitlines())
    span = int(rows[-1][2])
    path = workload.with_stem(f"{workload.stem}-x{times}")
    with path.open("w") as file:
        file.write(",".join(header) + "\n")
        for copy in range(times):
            file.writelines(f"{job}-{copy},{task},{int(submit) + copy * span},{rest}\n" for job, task, submit, rest in rows)
    return path


def overload(folder: Path, jobs: int, nodes: int, gangs: bool = False, queues: int = 1, priorities: int = 1) -> Path:
    """Small jobs that arrive steadily at twice the load which so many of the usual machines can carry."""
    path = folder / f"overload-{jobs}-{nodes}-{gangs}-{queues}-{priorities}.csv"
    rng, rules = random.Random(1), random.Random(2)
    shapes = [(rng.choice((2, 4, 8)), rng.randrange(256, 8192)) for _ in range(8)]
    mean_duration, mean_instances = 300, 4
    mean_work = mean_duration * mean_instances * sum(cores for cores, _ in shapes) / len(shapes)
    submit = 0.0
    with path.open("w") as file:
        file.write("job,submit,duration,instances,cpu,memory,gang,queue,priority\n")
        for job in range(jobs):
            submit += rng.expovariate(2 * 64 * nodes / mean_work)
            cores, memory = rng.choice(shapes)
            file.write(f"j{job},{submit:.3f},{max(1, rng.expovariate(1 / mean_duration)):.1f},"
                       f"{rng.randrange(1, 2 * mean_instances)},{cores},{memory}Mi,{str(gangs).lower()},"
                       f"q{rules.randrange(queues)},{rules.randrange(priorities)}\n")
    return path


def job_rows_2018(rng: random.Random, number: int) -> list[str]:
    submit = 86400 + rng.randrange(WEEK)
    rows = []
    for task in range(1, 2 + int(rng.expovariate(0.35))):
        name = f"R{task}_{rng.randrange(1, task)}" if task > 1 else "M1"
        status = "Terminated" if rng.random() < 0.98 else "Failed"
        start = submit + task - 1
        rows.append(f"{name},{int(rng.paretovariate(0.6)) % 5000 + 1},j_{number},1,{status},{start},"
                    f"{start + int(rng.expovariate(0.01))},{rng.choice((50, 100))},0.{rng.randrange(20, 60)}\n")
    return rows


def table_2018(folder: Path, rows: int) -> Path:
    """Made-up rows in the format of Alibaba's 2018 batch_task.csv, over a week and in no order of time."""
    path = folder / f"synthetic-2018-{rows}.csv.gz"
    if path.exists():
        return path
    rng = random.Random(1)
    draft = path.with_suffix(".part")
    with gzip.open(draft, "wt", compresslevel=6) as file:
        number = 0
        while rows > 0:
            number += 1
            job = job_rows_2018(rng, number)[:rows]
            file.write("".join(job))
            rows -= len(job)
    return draft.rename(path)
