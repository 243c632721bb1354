"""mypy with no state but its cache, in processes that each check once."""

import json
import os
import re
import shutil
import subprocess
import threading
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self

from sdd.core.errors import ToolError
from sdd.gates.types.invocation import Answer, Invocation, start
from sdd.workspace.cache import Cache
from sdd.workspace.tree import Tree

# mypy prints errors as it goes, and a crash after some of them has the same exit status as a finished run.
_CRASH = re.compile(r"(?m)INTERNAL ERROR|^Traceback \(most recent call last\)")


class Fresh:
    def __init__(self) -> None:
        self._spare: dict[str, subprocess.Popen[bytes]] = {}
        self._turn = threading.Lock()
        self._answers: dict[object, Answer] = {}
        self._started: list[subprocess.Popen[bytes]] = []

    def prepare(self, python: str) -> None:
        """Lets mypy load while sdd works out what to ask it."""
        if not self._started:
            self._spare[python] = self._start(python)

    def _start(self, python: str) -> "subprocess.Popen[bytes]":
        self._started.append(start(python, "once"))
        return self._started[-1]

    def check(
        self, cache: Cache, invocation: Invocation, tree: Tree, files: list[str], asked: Callable[[], None]
    ) -> Answer:
        """`asked` is called once there is only waiting left to do."""
        key = (invocation, tree.digest, tuple(files))
        if self._turn.locked():
            asked()
        with self._turn:
            if key not in self._answers:
                self._answers[key] = self._run(cache, invocation, tree, files, asked)
            return self._answers[key]

    def _run(
        self, cache: Cache, invocation: Invocation, tree: Tree, files: list[str], asked: Callable[[], None]
    ) -> Answer:
        with cache.snapshot("types") as snapshot, ExitStack() as running:
            snapshot.update(tree)
            stored = Path(os.environ.get("MYPY_CACHE_DIR") or snapshot.folder.with_suffix(".mypy")).resolve()
            stored = stored / invocation.package / "sdd-cache"
            if invocation.is_base and stored.exists():
                copy = running.enter_context(TemporaryDirectory(ignore_cleanup_errors=True))
                stored = shutil.copytree(stored, Path(copy, "cache"))
            child = self._spare.pop(invocation.python, None) or self._start(invocation.python)
            running.callback(child.kill)
            paths = [f"./{path}" if path.startswith(("-", "@")) else path for path in files]
            places = (snapshot.folder, invocation.roots, stored)
            assert child.stdin
            child.stdin.write(json.dumps([*map(str, places), [*invocation.flags, *paths]]).encode() + b"\n")
            child.stdin.flush()
            asked()
            return _answer(child)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for child in self._started:
            if child.returncode is None:
                child.kill()
                child.wait()


def _answer(child: "subprocess.Popen[bytes]") -> Answer:
    output = os.fsdecode(child.communicate()[0])
    explained = child.returncode in (1, 2) and ": error: " in output and not _CRASH.search(output)
    if child.returncode and not explained:
        raise ToolError(f"mypy failed: {output.strip()[-2000:] or f'exit status {child.returncode}'}")
    return Answer(child.returncode == 2, output)
