"""Deciding each mutant's fate: by which route to run it, and whether to believe a failure."""

import time
from collections import deque
from collections.abc import Iterator
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import ExitStack
from typing import NamedTuple

from sdd.core.errors import ToolError
from sdd.core.paths import file_of
from sdd.gates.change import Change
from sdd.gates.mutation.controls import Controls
from sdd.gates.mutation.ordering import Ordering
from sdd.gates.mutation.worker import Answer, Job, Runner, Trial
from sdd.gates.suite.run import SuiteRun, extra_test_files
from sdd.source.mutants import Mutant

_SCREENED = 3  # tests tried on an import-time mutant before the whole suite is collected
_HEAD_START = 0.2  # seconds
_MEMORY_MB = 700  # that the tests may allocate by the fast routes; beyond it, the fresh route decides


class Fate(NamedTuple):
    status: str  # killed, timeout, survived or uncovered
    tests: tuple[int, ...] = ()  # the one that killed it, or the first few that ran it
    route: str = ""


class Campaign:
    def __init__(self, change: Change, traced: SuiteRun, mutants: list[Mutant]) -> None:
        self.change, self.traced, self.mutants = change, traced, mutants
        self.ordering, self.controls = Ordering(change, traced), Controls()
        self.fates: dict[Mutant, Fate] = {}
        self.ran_alone = False  # because the tests cannot run side by side
        self._ids = traced.passed
        self._swapped = [each for each in mutants if not self.ordering.runs_on_import(each)]
        self._job = self._describe_job()
        # Only survivors are cached. A kill is proved afresh by the test that made it, so it cannot go stale.
        self._key = ("survivors", traced.inputs, self._ids, change.options.reference_runner)
        self._survivors: dict[Mutant, Fate] = change.project.cache.get(self._key) or {}

    def _describe_job(self) -> Job:
        paths = sorted({each.path for each in self.mutants})
        only = sorted({file_of(self._ids[at]) for at in self.ordering.reached(self._swapped)})
        return {
            "ids": self._ids,
            "excluded": dict.fromkeys(self.traced.results.keys() - self._ids),
            "only": [] if any(map(self.ordering.reaches_every_test, self._swapped)) else only,
            "also": extra_test_files(self.change, self.change.after),
            "seconds": [self.traced.results[name].seconds for name in self._ids],
            "start_seconds": self.traced.start_seconds,
            "files": paths,
            "packages": sorted({self.change.layout.module_of(path).partition(".")[0] for path in paths}),
            "preload": self.traced.libraries,
            "patterns": self.traced.patterns,
            "memory_mb": _MEMORY_MB,
        }

    def run(self, runners: list[Runner]) -> None:
        """Fills `fates`, in the order of the mutants, until time is up."""
        with ThreadPoolExecutor(len(runners)) as pool, ExitStack() as stack:
            for runner in runners:
                stack.callback(runner.stop)
            queue = deque(self.mutants)
            if len(runners) > 1 and (trial := self._overlap_trial()):
                pool.submit(self._head_start, runners, trial.route, queue).result()
                if queue and not self._can_share(pool, runners, trial):
                    self.ran_alone, runners = True, runners[:1]
                queue.extend(self._revoke())
            deadline = time.monotonic() + self.change.hub.settings.mutation_seconds
            while queue and time.monotonic() < deadline:
                shifts = [pool.submit(self._work, runner, queue, deadline) for runner in runners]
                for shift in wait(shifts, return_when=FIRST_EXCEPTION).done:
                    shift.result()
                queue = deque(self._revoke())
        self.ordering.save()
        if not self.controls.unreliable:
            survivors = {each: fate for each, fate in self.fates.items() if fate.status == "survived"}
            self.change.project.cache.put(self._key, self._survivors | survivors)

    def _overlap_trial(self) -> Trial | None:
        """One case of each test that a mutant will run, if any will."""
        reached = self.ordering.reached([each for each in self.mutants if each not in self._survivors])
        if not (tests := tuple({self._ids[at].partition("[")[0]: at for at in reached}.values())):
            return None
        if self.change.options.reference_runner:
            return Trial("fresh", tests, True)
        # A swap worker has collected only the tests of its own mutants.
        return Trial("swap" if set(tests) <= set(self.ordering.reached(self._swapped)) else "refork", tests)

    def _head_start(self, runners: list[Runner], route: str, queue: deque[Mutant]) -> None:
        """The first works, and may finish, while the others load pytest. They run nothing of the project's yet."""
        for runner in runners[1:]:
            runner.start(route)
        runners[0].is_ready(self._job, route)
        self._work(runners[0], queue, time.monotonic() + _HEAD_START)

    def _can_share(self, pool: ThreadPoolExecutor, runners: list[Runner], trial: Trial) -> bool:
        """Workers that fight over one port, file or database would fail each other's tests, which looks like a kill."""

        def pass_together(some: list[Runner]) -> bool:
            list(pool.map(lambda runner: runner.is_ready(self._job, trial.route), some))
            answers = list(pool.map(lambda runner: runner.ask(self._job, trial, None), some))
            return all(each.verdict == "passed" for each in answers)

        return pass_together(runners) or not pass_together(runners[:1])

    def _work(self, runner: Runner, queue: deque[Mutant], deadline: float) -> None:
        while time.monotonic() < deadline:
            try:
                mutant = queue.popleft()
            except IndexError:
                return
            self.fates[mutant] = self._survivors.get(mutant) or self._decide(runner, mutant)

    def _revoke(self) -> Iterator[Mutant]:
        """Takes back the kills of tests that have since failed with no mutant."""
        for mutant, fate in list(self.fates.items()):
            if fate.status in ("killed", "timeout") and self.controls.unreliable.intersection(fate.tests):
                del self.fates[mutant]
                yield mutant

    def _plan(self, mutant: Mutant, excluded: set[int]) -> Iterator[tuple[Trial, bool]]:
        """Trials to try in turn, fastest first, each with whether a pass settles it."""
        if not self.change.options.reference_runner:
            on_import = self.ordering.runs_on_import(mutant)
            for route in ("refork",) if on_import else ("swap", "refork"):
                fussy = self.controls.fussy[route]
                if not (tests := self.ordering.tests(mutant, excluded, last=fussy)):
                    return
                if tests[0] in fussy:
                    continue
                if on_import:
                    yield Trial(route, tests[:_SCREENED]), False
                yield Trial(route, tests, on_import), True
        yield Trial("fresh", tuple(at for at in range(len(self._ids)) if at not in excluded), True), True

    def _decide(self, runner: Runner, mutant: Mutant) -> Fate:
        excluded = set(self.controls.unreliable)
        if len(excluded) == len(self._ids):
            raise _untrustworthy()
        for trial, settles in self._plan(mutant, excluded):
            answer = runner.ask(self._job, trial, mutant)
            if answer.verdict not in ("passed", "unsound"):
                answer = self._confirmed(runner, mutant, trial, answer)
            if len(self.controls.unreliable) > len(excluded):
                return self._decide(runner, mutant)
            if answer.verdict == "passed":
                if settles:
                    ran = self.ordering.covering(mutant) or self.ordering.reaches_every_test(mutant)
                    tests = [at for at in self.ordering.covering(mutant) if at not in excluded][:3]
                    return Fate("survived" if ran else "uncovered", tuple(tests), trial.route)
            elif answer.verdict != "unsound":
                if answer.test >= 0:
                    self.ordering.learn(mutant, answer.test)
                status = "timeout" if answer.verdict in ("timeout", "stalled") else "killed"
                return Fate(status, (answer.test,) * (answer.test >= 0), trial.route)
            elif trial.route == "fresh":
                raise _untrustworthy()
        return Fate("uncovered")

    def _confirmed(self, runner: Runner, mutant: Mutant, trial: Trial, failure: Answer) -> Answer:
        """The failure, if it is the mutant's doing: its control passes and, if it was a surprise, it happens again."""

        def control(each: Trial) -> bool:
            return self.controls.passes(each, lambda asked: runner.ask(self._job, asked, None))

        def repeats(each: Trial) -> bool:
            return runner.ask(self._job, each, mutant).verdict not in ("passed", "unsound")

        unsound = Answer("unsound")
        if trial.route == "fresh":
            if not control(trial):
                return unsound
            return failure if self.change.options.reference_runner or repeats(trial) else Answer("passed")
        expected = failure.verdict in ("failed", "timeout") and failure.test in (-1, trial.tests[0])
        if failure.test < 0:  # in collection, which depends only on the files, or in a test that the mutant added
            same = trial._replace(tests=() if trial.everything else self.ordering.one_of_each_file(trial.tests))
            return failure if (expected or repeats(trial)) and control(same) else unsound
        alone = Trial(trial.route, (failure.test,))
        so_far = trial._replace(tests=trial.tests[: trial.tests.index(failure.test) + 1])
        for each in dict.fromkeys((alone, so_far)):
            if ((expected and each == so_far) or repeats(each)) and control(each):
                return failure
        return unsound


def _untrustworthy() -> ToolError:
    return ToolError(
        "The tests pass once, but not when they are run again with no mutant, so no kill could be trusted. "
        "If they write outside the repository, grant the folder with `writable` in [tool.sdd.sandbox]."
    )
