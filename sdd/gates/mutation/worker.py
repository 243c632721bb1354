"""The processes that run tests against mutants. Each has a copy of the tree to itself."""

import json
import math
import subprocess
import time
from contextlib import ExitStack, suppress
from typing import Any, NamedTuple, Self

from sdd.core.errors import ToolError
from sdd.core.text import encode_like
from sdd.gates.change import Change
from sdd.gates.suite.measuring import module_of
from sdd.gates.suite.stage import GUEST, stage
from sdd.source.mutants import Mutant, swap_instructions
from sdd.workspace import sandbox

Job = dict[str, Any]


class Trial(NamedTuple):
    route: str  # swap, refork or fresh: see guest/sdd_worker.py
    tests: tuple[int, ...]  # in order, as positions in the job's list of IDs
    everything: bool = False  # collect the whole suite, and not only these tests


class Answer(NamedTuple):
    verdict: str  # passed, failed, crashed, timeout, stalled, or unsound if this route cannot run the trial
    test: int = -1  # the last one started


class Worker:
    def __init__(self, change: Change, route: str) -> None:
        self._change, self._route = change, route
        self.is_briefed = self.is_spent = False
        with ExitStack() as stack:
            self._where = where = stack.enter_context(stage(change, change.after, mutated=True))
            self._process = sandbox.Watched(
                [change.python.executable, str(GUEST / "sdd_worker.py"), route],
                where.policy,
                cwd=where.snapshot.folder,
                env=where.env,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
            )
            stack.enter_context(suppress(BrokenPipeError))
            stack.enter_context(self._process)
            stack.callback(self.stop)
            self.close = stack.pop_all().close

    def brief(self, job: Job) -> bool:
        """Whether it got as far as its fork."""
        self.is_briefed = True
        files = [str(self._where.snapshot.folder / path) for path in job["files"]]
        memory = self._change.hub.settings.sandbox.memory_mb if self._route == "fresh" else job["memory_mb"]
        own = {"files": files, "temp": str(self._where.temp), "memory_mb": memory}
        return bool(self._exchange(job | own, 60 + 20 * job["start_seconds"]) == "ready")

    def ask(self, trial: Trial, mutant: Mutant | None, seconds: float) -> Answer:
        request = {"tests": trial.tests, "everything": trial.everything, "mutant": mutant and self._describe(mutant)}
        match self._exchange(request, seconds):
            case [str(verdict), int(test), bool(intact)] if test == -1 or test in trial.tests:
                self.is_spent = not intact
                return Answer(verdict, test)
        self.is_spent = True
        return Answer("stalled" if self._process.stopped == sandbox.OVERDUE else "crashed")

    def _describe(self, mutant: Mutant) -> dict[str, object]:
        module = module_of(self._change, mutant.path)
        original = self._change.once(("bytes", mutant.path), lambda: self._change.after.read(mutant.path))
        start, end, text = mutant.start, mutant.end, mutant.replacement.encode()
        if original != module.data:
            start, end, text = (
                0,
                len(original),
                encode_like(mutant.path, mutant.applied(module.data).decode(), original),
            )
        about = {"file": str(self._where.snapshot.folder / mutant.path), "edit": (start, end, text.decode("latin-1"))}
        return about | (swap_instructions(module, mutant) if self._route == "swap" else {})

    def _exchange(self, message: object, seconds: float) -> Any:
        """None if the process ends. It times each test itself: `seconds` is for tests that take over its timers."""
        assert self._process.stdin and self._process.stdout
        self._process.deadline = time.monotonic() + seconds
        try:
            self._process.stdin.write(json.dumps(message).encode() + b"\n")
            self._process.stdin.flush()
            return json.loads(self._process.stdout.readline(1000))
        except (OSError, ValueError):
            return None
        finally:
            self._process.deadline = math.inf

    def stop(self) -> None:
        if self._process.returncode is None:
            sandbox.stop(self._process)


class Runner:
    """One core's workers: one for each route, started when it is first needed.

    The sandbox ends a process when the thread that started it ends, so that thread must outlive its use.
    """

    def __init__(self, change: Change) -> None:
        self._change = change
        self._workers: dict[str, Worker] = {}
        self._unusable: set[str] = set()
        self._stopped = False

    def start(self, route: str) -> Worker:
        if route not in self._workers:
            self._workers[route] = Worker(self._change, route)
        if self._stopped:
            raise ToolError("Mutation testing was stopped.")
        return self._workers[route]

    def is_ready(self, job: Job, route: str) -> bool:
        if route not in self._unusable:
            worker = self.start(route)
            if not (worker.is_briefed or worker.brief(job)):
                self._unusable.add(route)
        return route not in self._unusable

    def ask(self, job: Job, trial: Trial, mutant: Mutant | None) -> Answer:
        if not self.is_ready(job, trial.route):
            return Answer("unsound")
        worker = self._workers[trial.route]
        usual = job["start_seconds"] + sum(job["seconds"][at] for at in trial.tests)
        answer = worker.ask(trial, mutant, 20 + 80 * usual)
        if worker.is_spent:
            self._workers.pop(trial.route).close()
        return answer

    def stop(self) -> None:
        """From any thread."""
        self._stopped = True
        for worker in list(self._workers.values()):
            worker.stop()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        while self._workers:
            self._workers.popitem()[1].close()
