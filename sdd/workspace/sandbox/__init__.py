"""Running code that sdd does not trust. docs/security.md says what is confined, and how."""

import json
import math
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from sdd.core import limits
from sdd.core.errors import ToolError

_WATCH_SECONDS = 0.2
OVERDUE = "it ran past its deadline"
SYSTEM = (
    "/usr",
    "/bin",
    "/sbin",
    "/lib",
    "/lib32",
    "/lib64",
    "/nix/store",
    "/sys/devices/system/cpu",
    "/sys/fs/cgroup",
)


@dataclass(frozen=True)
class Policy:
    """A path is a file, or a folder and all beneath it."""

    read: tuple[str, ...]
    write: tuple[str, ...]
    ports: tuple[int, ...] = ()
    sockets: tuple[str, ...] = ()
    memory_mb: int = 0
    writes_only: bool = False  # confine writes, and leave reads and the network alone
    namespaces: bool = True


@dataclass(frozen=True)
class Finished:
    code: int
    output: str
    stopped: str = ""  # the limit that it ran into


def confined(command: Sequence[str], policy: Policy | None) -> list[str]:
    if policy is None:
        return list(command)
    launcher = {"linux": "linux.py", "darwin": "macos.py"}.get(sys.platform)
    if launcher is None:
        raise ToolError(
            f"There is no sandbox for {sys.platform}. Use WSL, or pass --no-sandbox to run generated code unconfined."
        )
    rules = json.dumps({**asdict(policy), "read": [*SYSTEM, *policy.read]})
    return [sys.executable, "-I", "-S", str(Path(__file__).with_name(launcher)), rules, *command]


def stop(process: subprocess.Popen[bytes]) -> None:
    """Ends a process that was started in a session of its own, and what it left running."""
    with suppress(ProcessLookupError, PermissionError):
        if sys.platform == "win32":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGKILL)
    process.wait()


class Watched(subprocess.Popen[bytes]):
    """A command in a session of its own. It is stopped at its deadline, or under a policy if it takes too much."""

    def __init__(self, command: Sequence[str], policy: Policy | None, **options: Any) -> None:
        self.stopped, self.deadline = "", math.inf
        super().__init__(confined(command, policy), start_new_session=True, **options)
        threading.Thread(target=self._watch, args=(policy,), daemon=True).start()

    def _watch(self, policy: Policy | None) -> None:
        while self.returncode is None:
            reason = OVERDUE if time.monotonic() > self.deadline else self._excess(policy) if policy else ""
            if reason and self.returncode is None:
                self.stopped = reason
                stop(self)
            # Each look reads the whole process table, and a person's own tests need fewer than a model's code does.
            time.sleep(_WATCH_SECONDS * (5 if policy and policy.writes_only else 1))

    def _excess(self, policy: Policy) -> str:
        from sdd.workspace.sandbox.watch import excess

        return excess(self.pid, policy.memory_mb)


def run(
    command: Sequence[str],
    folder: Path,
    env: Mapping[str, str],
    policy: Policy | None,
    seconds: float,
    given: Path | None = None,
    kept: int = 100_000,  # bytes, from the end of its output
) -> Finished:
    """`given` is its input. Output goes to a file, which cannot block as a pipe held open by a stray child can."""
    deadline, stopped = time.monotonic() + seconds, ""
    with tempfile.TemporaryFile() as output, open(given or os.devnull, "rb") as source:
        process = Watched(command, policy, cwd=folder, env=env, stdin=source, stdout=output, stderr=output)
        try:
            while not stopped and process.poll() is None:
                time.sleep(0.004)
                if time.monotonic() > deadline:
                    stopped = f"it ran for more than {seconds:g} s"
                elif os.fstat(output.fileno()).st_size > limits.OUTPUT_BYTES:
                    stopped = f"it printed more than {limits.OUTPUT_BYTES // 1_000_000} MB"
        finally:
            stop(process)
        output.seek(max(0, output.seek(0, os.SEEK_END) - kept))
        return Finished(process.returncode, output.read().decode(errors="replace"), stopped or process.stopped)
