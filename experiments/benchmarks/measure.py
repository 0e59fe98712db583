"""Times whole commands, and holds a figure to its target."""

import os
import subprocess
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median

Command = Sequence[str | Path | int | float]


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float


@dataclass(frozen=True)
class Result:
    work: str
    figure: float
    unit: str
    target: float | None
    at_least: bool
    detail: str

    def met(self) -> bool:
        return self.target is None or (self.figure >= self.target if self.at_least else self.figure <= self.target)

    def line(self) -> str:
        target = "no target" if self.target is None else f"{'at least' if self.at_least else 'at most'} {self.target:g}"
        verdict = "" if self.target is None else "ok" if self.met() else "MISSED"
        return f"{verdict:6} {self.work:62} {self.figure:7.2f} {self.unit:12} ({target}; {self.detail})"


def output_of(command: Command) -> str:
    run = subprocess.run([str(word) for word in command], capture_output=True, text=True, check=False)
    if run.returncode != 0:
        raise SystemExit(f"{' '.join(map(str, command))}\n{run.stderr}")
    return run.stdout


def once(command: Command, cores: int) -> Cost:
    """Wall time and peak resident memory, on the first `cores` cores."""
    allowed = sorted(os.sched_getaffinity(0))[:cores]
    with tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        child = subprocess.Popen([str(word) for word in command], stdout=subprocess.DEVNULL, stderr=errors,
                                 preexec_fn=lambda: os.sched_setaffinity(0, allowed))
        _, child.returncode, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        if child.returncode != 0:
            errors.seek(0)
            raise SystemExit(f"{' '.join(map(str, command))}\n{errors.read()}")
    return Cost(seconds, usage.ru_maxrss * 1024 / 1e6)


def side_by_side(commands: Sequence[Command], rounds: int, cores: Sequence[int] = ()) -> list[Cost]:
    """Each command's median time and highest memory. They take turns, so a slow spell hits all alike."""
    costs = [[once(command, cores[i] if cores else 1) for i, command in enumerate(commands)] for _ in range(rounds)]
    return [Cost(median(c.seconds for c in column), max(c.megabytes for c in column)) for column in zip(*costs)]
