"""Runs `fedsched env`, and exchanges its JSON lines."""

import contextlib
import json
import os
import subprocess
import tempfile
from collections.abc import Mapping
from typing import Any

# These flags take one item of a list each, and all others take its items with commas between.
REPEATED = ("--model", "--plugin")


class FedschedError(RuntimeError):
    """fedsched has refused its input, or has ended. The message is its own."""


def as_flags(options: Mapping[str, object]) -> list[str]:
    """Turns `load_scale=2` into `--load-scale=2`. True is a switch, and `from_` is `--from`."""
    flags = []
    for name, value in options.items():
        flag = "--" + name.rstrip("_").replace("_", "-")
        if isinstance(value, Mapping):
            value = [f"{key}={each}" for key, each in value.items()]
        if value is True:
            flags.append(flag)
        elif isinstance(value, (list, tuple)):
            items = [str(each) for each in value]
            flags += [f"{flag}={each}" for each in (items if flag in REPEATED else [",".join(items)])]
        elif value is not None and value is not False:
            flags.append(f"{flag}={value}")
    return flags


class EnvProcess:
    """A running `fedsched env`. It ends when it is closed, or when this process does."""

    def __init__(self, program: str | os.PathLike[str], options: Mapping[str, object]) -> None:
        self._command = [program, "env", *as_flags(options)]
        self._interrupted = False
        self._start()

    def ask(self, key: str, value: int) -> dict[str, Any]:
        if self._interrupted:
            # An answer may be unread, or half read, so only a new process is sure to be in step.
            self.close()
            self._start()
        requests = self._child.stdin
        if requests is None or requests.closed:
            raise FedschedError("the environment is closed")
        self._interrupted = True
        with contextlib.suppress(BrokenPipeError):  # reading the answer then tells why
            requests.write(b'{"%s":%d}\n' % (key.encode(), value))
            requests.flush()
        answer = self._receive()
        self._interrupted = False
        if "error" in answer:
            raise FedschedError(answer["error"])
        return answer

    def close(self) -> None:
        self._interrupted = False
        with contextlib.suppress(BrokenPipeError):
            self._resources.close()

    def _start(self) -> None:
        with contextlib.ExitStack() as stack:
            self._errors = stack.enter_context(tempfile.TemporaryFile())
            try:
                self._child = stack.enter_context(subprocess.Popen(
                    self._command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self._errors,
                    start_new_session=True))  # so that a Ctrl-C stops the trainer alone
            except FileNotFoundError:
                raise FedschedError(f"{self._command[0]} was not found; put fedsched on the PATH, or pass `program`") from None
            stack.callback(self._child.kill)
            self.greeting = self._receive()
            self._resources = stack.pop_all()

    def _receive(self) -> dict[str, Any]:
        assert self._child.stdout is not None
        line = self._child.stdout.readline()
        if not line:
            status = self._child.wait()
            self._errors.seek(0)
            raise FedschedError(self._errors.read().decode(errors="replace").strip() or f"fedsched ended with {status}")
        answer: dict[str, Any] = json.loads(line)
        return answer
