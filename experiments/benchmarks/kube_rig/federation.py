"""`fedsched up` on some control planes, and its clients."""

import json
import os
import shutil
import subprocess
from pathlib import Path
from typing import Any

from .api import Json, eventually
from .control_plane import ROOT, ApiServer

FEDSCHED = Path(os.environ.get("FEDSCHED_PROGRAM", ROOT / "build/bin/fedsched"))


def entry_for(server: ApiServer, folder: Path, **more: Any) -> Json:
    """A cluster of a federation file in `folder`."""
    kubeconfig = server.write_kubeconfig(folder / f"{server.name}.kubeconfig")
    return {"name": server.name, "kubeconfig": kubeconfig.name, "context": server.name, "namespace": "batch", "image": "busybox", **more}


def fedsched(folder: Path, *arguments: Any, check: bool = True, seconds: float = 120) -> subprocess.CompletedProcess[str]:
    run = subprocess.run([FEDSCHED, *map(str, arguments)], cwd=folder, env={**os.environ, "FEDSCHED_STATE": "state"},
                         capture_output=True, text=True, timeout=seconds, check=False)
    if check and run.returncode != 0:
        raise RuntimeError(f"fedsched {arguments} exited with {run.returncode}\n{run.stdout}{run.stderr}")
    return run


class NotUp(Exception):
    pass


class Up:
    """Its state is in folder/state."""

    def __init__(self, folder: Path, clusters: list[Json], *flags: str, env: dict[str, str] | None = None,
                 settings: Json | None = None) -> None:
        self.state = folder / "state"
        (folder / "federation.json").write_text(json.dumps({"clusters": clusters, **(settings or {})}))
        (self.state / "ready").unlink(missing_ok=True)
        errors = folder / "up.err"
        with errors.open("w") as err:
            self.process = subprocess.Popen(
                ["setpriv", "--pdeathsig=KILL", FEDSCHED, "up", "--state", self.state, "--federation", folder / "federation.json", *flags],
                env={**os.environ, **(env or {})}, stdout=subprocess.DEVNULL, stderr=err)
        eventually(lambda: (self.state / "ready").exists() or self.process.poll() is not None, "fedsched is up")
        if self.process.poll() is not None:
            raise NotUp(f"status {self.process.returncode}: {errors.read_text()}")

    def pid(self, agent: str) -> int:
        return int((self.state / f"{agent}.pid").read_text())

    def events(self, agent: str) -> list[str]:
        return [json.loads(line)["event"] for line in (self.state / f"logs/{agent}.log").read_text().splitlines()]

    def stop(self) -> None:
        self.process.terminate()
        self.process.wait()

    def remove(self) -> None:
        self.stop()
        shutil.rmtree(self.state)
