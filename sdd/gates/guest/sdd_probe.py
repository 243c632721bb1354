"""`sdd_probe.py JOB_FILE` runs pytest, and logs each test's result and lines as it goes."""

from __future__ import annotations

import glob
import json
import os
import re
import signal
import sys
import time
from collections.abc import Generator
from importlib import import_module
from typing import Any

import pytest

Wrapper = Generator[None, Any, None]
ROOT = os.getcwd() + os.sep


def portable(node_id: str) -> str:
    """The same in every copy of the tree, even with a path among the test's parameters."""
    return node_id.replace(ROOT, "")


def name_of(item: pytest.Item) -> str:
    return portable(item.nodeid)


def modules() -> dict[str, str]:
    """The file of each imported module. No attribute is asked for, as that would wake a lazy one."""
    files = {}
    for name, module in list(sys.modules.items()):
        if issubclass(type(module), type(sys)):
            files[name] = object.__getattribute__(module, "__dict__").get("__file__")
    return {name: file for name, file in files.items() if isinstance(file, str)}


def patterns() -> list[tuple[str, int]]:
    """The regular expressions in the cache of `re`."""
    return [(text, int(flags)) for _, text, flags in list(vars(re)["_cache"]) if type(text) is str]


class Plain:
    """One process, one order and no second tracer, whatever the project's options ask for."""

    def __init__(self, job: dict[str, Any]) -> None:
        self.job = job

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_load_initial_conftests(self, early_config: pytest.Config) -> Wrapper:
        early_config.known_args_namespace.no_cov = True
        yield

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_cmdline_main(self, config: pytest.Config) -> Wrapper:
        vars(config.option).update(
            numprocesses=0, dist="no", no_cov=True, maxfail=0, usepdb=False, randomly_reorganize=False, randomly_seed=1
        )
        yield

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection(self, session: pytest.Session) -> None:
        paths = session.config.args
        if self.job.get("only"):
            paths[:] = self.job["only"]
        else:
            for extra in self.job["also"]:
                inside = any((os.path.abspath(extra) + os.sep).startswith(os.path.abspath(at) + os.sep) for at in paths)
                # pytest drops an argument that another includes, so there the file must match a pattern.
                session.config.addinivalue_line("python_files", glob.escape(os.path.abspath(extra)))
                if not inside:
                    paths.append(extra)

    def main(self, plugins: list[object], options: list[str]) -> None:
        cache = os.path.join(self.job["temp"], "pytest-cache")
        usual = ["--rootdir=.", "--continue-on-collection-errors", "--tb=short", "--color=no"]
        pytest.main([*usual, "-o", f"cache_dir={cache}", *options], [self, *plugins])


class Recorder:
    def __init__(self, job: dict[str, Any]) -> None:
        self.job, self.pid = job, os.getpid()
        self.clock = time.perf_counter  # held here, where a library that freezes time does not look
        self.began = self.clock()
        self.log = open(job["log"], "a")  # noqa: SIM115 - open for the life of the process
        self.at_import: set[int] = set()
        self.shared: set[int] = set()  # their effect outlasts the test that ran them
        self.fixture_seconds: dict[str, float] = {}
        self.reports: list[Any] = []
        self.direct: Any = None
        self.tracer = import_module("sdd_trace").trace_suite(job, self.at_import.add)

    def write(self, kind: str, **facts: object) -> None:
        if os.getpid() == self.pid:
            print(json.dumps({"kind": kind, **facts}), file=self.log, flush=True)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if not report.passed:
            outcome = "uncollected" if report.failed else "skipped"
            self.write("test", id=report.nodeid, outcome=outcome, text=report.longreprtext[-6000:], seconds=0)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self.reports.append(report)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_fixture_setup(self, fixturedef: Any) -> Wrapper:
        if fixturedef.scope == "function":
            yield
        else:
            outer, started = self.tracer.credit("", self.shared.add), self.clock()
            yield
            self.fixture_seconds[fixturedef.argname] = self.clock() - started
            self.tracer.credit(*outer)

    def _run(self, item: Any, following: Any, seconds: float) -> tuple[str, str, set[int]]:
        """The outcome, the failure's text, and the lines run."""
        lines: set[int] = set()
        self.reports = []
        self.tracer.credit(name_of(item), lines.add)
        if limited := seconds and hasattr(signal, "SIGALRM"):
            signal.signal(signal.SIGALRM, self._too_slow)
            signal.setitimer(signal.ITIMER_REAL, seconds)
        outcome = self.direct.outcome(item, following) if self.direct else ""
        if not outcome:
            self._run_by_hooks(item, following)
        if limited:
            signal.setitimer(signal.ITIMER_REAL, 0)
        if failure := next((each for each in self.reports if each.failed), None):
            return "error" if failure.when == "setup" else "failed", failure.longreprtext[-6000:], lines
        called = [each for each in self.reports if each.when == "call"]
        return outcome or ("passed" if called and called[-1].passed else "skipped"), "", lines

    def _run_by_hooks(self, item: Any, following: Any) -> None:
        """pytest explains an expected failure too, which is dear under a tracer. Here that waits until it is needed."""
        errors: list[Any] = []

        def note(error: Any, *_: object, **__: object) -> str:
            errors.append(error)
            return ""

        if item.get_closest_marker("xfail"):
            item.repr_failure = note
        item.ihook.pytest_runtest_protocol(item=item, nextitem=following)
        if vars(item).get("repr_failure") is note:
            del item.repr_failure
        unexplained = (each for each in self.reports if each.failed and not each.longrepr)
        for report, error in zip(unexplained, errors):
            report.longrepr = item.repr_failure(error)

    def _too_slow(self, *_: object) -> None:
        self.write("timeout")
        os._exit(1)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        items = session.items
        if wanted := self.job.get("tests"):  # node IDs and whole files
            items = [item for item in items if name_of(item) in wanted or item.nodeid.partition("::")[0] in wanted]
        self.write("collected", seconds=self.clock() - self.began)
        if self.job.get("unexplained"):
            self.direct = import_module("sdd_direct").Direct(session.config)
        by_line: dict[int, list[int]] = {}
        passed: dict[int, float] = {}
        for at, (item, following) in enumerate(zip(items, [*items[1:], None])):
            self.write("start", id=name_of(item))
            started = self.clock()
            outcome, text, lines = self._run(item, following, self.job["test_seconds"])
            # Run alone, it would have to set up its shared fixtures too.
            fixtures = sum(self.fixture_seconds.get(name, 0) for name in getattr(item, "fixturenames", ()))
            seconds = self.clock() - started + fixtures
            self.write("test", id=name_of(item), outcome=outcome, text=text, seconds=seconds)
            for line in list(lines):  # a thread may still be adding to it
                by_line.setdefault(line, []).append(at)
            if outcome == "passed":
                passed[at] = seconds
        self.write("lines", at_import=list(self.at_import), by_line=by_line, tests=list(map(name_of, items)))
        self.write("shared", lines=list(self.shared))
        self.write("finished", modules=modules(), patterns=patterns())
        if self.job.get("repeat"):
            self._find_cached(items, by_line, passed)
        if self.direct:
            self.direct.surroundings.leave()
        return True

    def _find_cached(self, items: list[Any], by_line: dict[int, list[int]], passed: dict[int, float]) -> None:
        """Repeats the first and last test of each line. If the line does not run again, it is behind a cache."""
        expected: dict[int, set[int]] = {}
        for line in self.tracer.numbers(self.job["repeat"]).intersection(by_line):
            for at in filter(passed.__contains__, (by_line[line][0], by_line[line][-1])):
                expected.setdefault(at, set()).add(line)
        order = sorted(expected)
        for at, following in zip(order, [*(items[at] for at in order[1:]), None]):
            outcome, _, lines = self._run(items[at], following, 2 + 20 * passed[at])
            if outcome == "passed" and expected[at] - lines:
                self.write("shared", lines=list(expected[at] - lines))


if __name__ == "__main__":
    with open(sys.argv[1]) as job_file:
        asked = json.load(job_file)
    if asked.get("unexplained"):  # no one will read why a test failed, so the tests can run as they do on mutants
        Plain(asked).main([import_module("sdd_shortcuts").Shortcuts(), Recorder(asked)], ["--assert=plain"])
    else:
        Plain(asked).main([Recorder(asked)], [])
    sys.stdout.flush()
    os._exit(0)  # past threads that a test left running
