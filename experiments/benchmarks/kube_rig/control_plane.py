"""etcd, API servers, kube-scheduler and the controller manager as child processes.

FEDSCHED_KUBERNETES names the folder of their programs.
"""

import json
import os
import secrets
import shutil
import socket
import subprocess
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from .api import NETWORK_ERRORS, Client, Json, Refused, eventually

ROOT = Path(__file__).resolve().parents[3]
AGENT = "system:serviceaccount:fedsched:fedsched-local"
SERVER_NAME = "api.fedsched.test"


def program(name: str) -> Path:
    return Path(os.environ["FEDSCHED_KUBERNETES"], name)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def spawn(log: Path, *command: str | Path) -> subprocess.Popen[bytes]:
    """It cannot outlive this process."""
    with log.open("a") as out:
        return subprocess.Popen(["setpriv", "--pdeathsig=KILL", *command], stdout=out, stderr=out, cwd=log.parent)


def end(process: subprocess.Popen[bytes]) -> None:
    process.kill()
    process.wait()


def make_certificate(folder: Path, name: str, subject: str, *options: str) -> None:
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-noenc", "-days", "2",
                    "-subj", f"/CN={subject}", "-keyout", f"{name}.key", "-out", f"{name}.crt", *options],
                   cwd=folder, check=True, capture_output=True)


def make_keys(folder: Path) -> None:
    signed = ("-CA", "ca.crt", "-CAkey", "ca.key", "-addext", "basicConstraints=CA:FALSE")
    make_certificate(folder, "ca", "authority", "-addext", "keyUsage=keyCertSign")
    make_certificate(folder, "other-ca", "another authority")
    make_certificate(folder, "server", "server", *signed, "-addext", f"subjectAltName=IP:127.0.0.1,DNS:{SERVER_NAME}")
    make_certificate(folder, "agent", AGENT, *signed)


class Etcd:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.url, self.peer = (f"http://127.0.0.1:{free_port()}" for _ in range(2))
        self.start()

    def start(self) -> None:
        self.process = spawn(self.folder / "etcd.log", program("etcd"), "--data-dir=etcd", f"--listen-client-urls={self.url}",
                             f"--advertise-client-urls={self.url}", f"--listen-peer-urls={self.peer}",
                             f"--initial-advertise-peer-urls={self.peer}", f"--initial-cluster=default={self.peer}")

    def kill(self) -> None:
        end(self.process)

    def back_up(self) -> None:
        self.kill()
        shutil.copytree(self.folder / "etcd", self.folder / "etcd-backup")
        self.start()

    def restore(self) -> None:
        self.kill()
        shutil.rmtree(self.folder / "etcd")
        (self.folder / "etcd-backup").rename(self.folder / "etcd")
        self.start()


class ApiServer:
    def __init__(self, name: str, folder: Path, etcd: Etcd) -> None:
        self.name, self.folder, self.etcd = name, folder, etcd
        self.port = free_port()
        self.admin = Client(self.port, folder / "ca.crt", secrets.token_hex(16))
        self.agent_token = ""
        (folder / f"{name}-tokens.csv").write_text(f"{self.admin.token},admin,admin,system:masters\n")
        self.admin_config = self.write_kubeconfig(folder / f"{name}-admin.kubeconfig", {"token": self.admin.token})
        self.start()

    def start(self) -> None:
        self.process = spawn(
            self.folder / f"{self.name}.log", program("kube-apiserver"), f"--etcd-servers={self.etcd.url}", f"--etcd-prefix=/{self.name}",
            f"--secure-port={self.port}", "--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none",
            "--tls-cert-file=server.crt", "--tls-private-key-file=server.key", "--client-ca-file=ca.crt",
            f"--token-auth-file={self.name}-tokens.csv", "--authorization-mode=RBAC", "--service-cluster-ip-range=10.96.0.0/24",
            "--service-account-key-file=ca.crt", "--service-account-signing-key-file=ca.key",
            "--service-account-issuer=https://127.0.0.1", "--kubelet-preferred-address-types=InternalIP",
            # Both need controllers that do not always run here.
            "--disable-admission-plugins=ServiceAccount,TaintNodesByCondition")

    def await_ready(self) -> None:
        def is_ready() -> bool:
            if self.process.poll() is not None:
                raise RuntimeError((self.folder / f"{self.name}.log").read_text()[-2000:])
            try:
                return self.admin.send("GET", "/readyz") == b"ok"
            except (Refused, *NETWORK_ERRORS):
                return False

        eventually(is_ready, f"API server {self.name} is ready")

    def kill(self) -> None:
        end(self.process)
        self.admin.close()

    def kubectl(self, *arguments: str | Path) -> str:
        command = [program("kubectl"), "--kubeconfig", self.admin_config, "--cache-dir", self.folder / "cache", *arguments]
        return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout

    def write_kubeconfig(self, path: Path, user: Json | None = None, **cluster: Any) -> Path:
        """Without a user, it is the agent's, which has only the example's role."""
        cluster = {"server": f"https://127.0.0.1:{self.port}", "certificate-authority": str(self.folder / "ca.crt"), **cluster}
        path.write_text(json.dumps({
            "apiVersion": "v1", "kind": "Config", "current-context": self.name,
            "contexts": [{"name": self.name, "context": {"cluster": "c", "user": "u"}}],
            "clusters": [{"name": "c", "cluster": cluster}],
            "users": [{"name": "u", "user": {"token": self.agent_token} if user is None else user}]}))
        return path

    def add_node(self, name: str, cpu: str | int = 4, memory: str = "16Gi", *, gpu: int = 0, pods: int = 110,
                 labels: dict[str, str] | None = None, spec: Json | None = None, ready: bool = True, kubelet_port: int = 0,
                 others: dict[str, str] | None = None) -> None:
        amounts = {"cpu": str(cpu), "memory": memory, "pods": str(pods), **(others or {}), **({"nvidia.com/gpu": str(gpu)} if gpu else {})}
        self.admin.call("POST", "/api/v1/nodes", {
            "metadata": {"name": name, "labels": {"kubernetes.io/hostname": name, **(labels or {})}}, "spec": spec or {},
            "status": {"capacity": amounts, "allocatable": amounts, "conditions": [{"type": "Ready", "status": str(ready)}],
                       "addresses": [{"type": "InternalIP", "address": "127.0.0.1"}],
                       "daemonEndpoints": {"kubeletEndpoint": {"Port": kubelet_port}}}})

    def clear(self) -> None:
        for space in {each["metadata"]["namespace"] for each in self.admin.items("/api/v1/pods")}:
            self.admin.send("DELETE", f"/api/v1/namespaces/{space}/pods?gracePeriodSeconds=0")
        self.admin.send("DELETE", "/api/v1/nodes")

    def scheduler(self) -> AbstractContextManager[None]:
        """kube-scheduler with its default profile, and its client limit raised."""
        return self.component("kube-scheduler", "/readyz", "--kube-api-qps=5000", "--kube-api-burst=5000")

    def controllers(self) -> AbstractContextManager[None]:
        """The controller manager. Stand-in kubelets send no heartbeats, so it leaves the nodes alone."""
        return self.component("kube-controller-manager", "/healthz", "--controllers=*,-node-lifecycle-controller",
                              "--service-account-private-key-file=ca.key", "--flex-volume-plugin-dir=plugins",
                              "--kube-api-qps=500", "--kube-api-burst=500")

    @contextmanager
    def component(self, name: str, probe: str, *flags: str) -> Iterator[None]:
        port = free_port()
        process = spawn(self.folder / f"{self.name}-{name}.log", program(name), f"--kubeconfig={self.admin_config}",
                        "--leader-elect=false", "--bind-address=127.0.0.1", f"--secure-port={port}", "--tls-cert-file=server.crt",
                        "--tls-private-key-file=server.key", *flags)
        health = Client(port, self.folder / "ca.crt", "")

        def is_ready() -> bool:
            try:
                return health.send("GET", probe) == b"ok"
            except (Refused, *NETWORK_ERRORS):
                return False

        try:
            eventually(is_ready, f"{name} is ready")
            yield
        finally:
            health.close()
            end(process)


@contextmanager
def control_planes(*names: str) -> Iterator[list[ApiServer]]:
    """They share one etcd. Each has the example's namespaces and role."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory(prefix="fedsched-kubernetes-")))
        make_keys(folder)
        etcd = Etcd(folder)
        stack.callback(etcd.kill)
        servers = []
        for name in names:
            servers.append(ApiServer(name, folder, etcd))
            stack.callback(servers[-1].kill)
        for server in servers:
            server.await_ready()
            server.kubectl("apply", "-f", ROOT / "examples/kubernetes/rbac.yaml")
            server.agent_token = server.kubectl("create", "token", "fedsched-local", "-n", "fedsched", "--duration=12h").strip()
        yield servers
