"""The pytest plug-in of a worker: it forks where its route says, and runs a request's tests until one fails."""

from __future__ import annotations

import re
import threading
import warnings
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from importlib import import_module
from typing import Any

import pytest

probe = import_module("sdd_probe")
shortcuts = import_module("sdd_shortcuts")
Direct = import_module("sdd_direct").Direct
run_test = import_module("_pytest.runner").runtestprotocol


def run(server: Any) -> None:
    trial = Trial(server)
    plugins, options = [trial], [f"--basetemp={server.job['temp']}/b", "-p", "no:faulthandler"]
    shortcuts.explain_nothing()
    if server.route != "swap":
        server.job["only"] = []
    if server.route != "fresh":
        options.append("--assert=plain")
        plugins.append(shortcuts.Shortcuts())
    if server.route == "refork":
        plugins.append(import_module("sdd_refork").Refork(server, trial.preload))
    probe.Plain(server.job).main(plugins, options)


class Trial:
    def __init__(self, server: Any) -> None:
        self.server, self.job, self.route = server, server.job, server.route
        self.position = {name: at for at, name in enumerate(self.job["ids"])}
        self.failed = False

    def _loaded(self) -> set[str]:
        return set(probe.modules().values()).intersection(self.job["files"])

    def preload(self) -> None:
        """Other packages and regular expressions that the tests go on to use are loaded once, not in every fork."""
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            for name in self.job["preload"]:
                with suppress(Exception, SystemExit):
                    import_module(name)
            for text, flags in self.job["patterns"]:
                re.compile(text, flags)
        # A fork loses the other threads. Plug-ins often leave a daemon, and a control shows if a test needs one.
        if sum(not each.daemon for each in threading.enumerate()) > 1:
            self.server.finish("unsound")

    def _swap(self, session: pytest.Session, direct: Any) -> None:
        loaded = self._loaded()
        self.preload()
        late = self._loaded() - loaded  # the trace does not know what their import ran
        functions = import_module("sdd_swap").Functions(loaded)
        shortcuts.remember_packages(session)
        direct.prepare(session.items)

        def prepare(mutant: dict[str, Any], _: bytes) -> None:
            with suppress(SyntaxError, ValueError):
                mutant["edits"] = functions.edits(mutant)

        self.server.fork(prepare)
        if mutant := self.server.request["mutant"]:
            if mutant["file"] in late or (mutant["file"] in loaded and not mutant.get("edits")):
                self.server.finish("unsound")
            for edit in mutant.get("edits", ()):
                setattr(*edit)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed and self.route != "swap" and report.nodeid not in self.job["excluded"]:
            self.server.finish("failed")

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self.failed |= report.failed

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_protocol(self, item: Any, nextitem: Any) -> bool:
        vars(item)["location"] = ("", 0, item.name)  # pytest would search the source for it
        for report in run_test(item, log=False, nextitem=nextitem):
            self.pytest_runtest_logreport(report)
        return True

    def _chosen(self, items: dict[int, Any], renamed: dict[str, list[Any]]) -> Iterator[tuple[int, Any]]:
        """The request's tests, each with the position that answers for it.

        A mutant can change the IDs of a function's cases, and those drawn from a set differ in each process. If all of
        that function's cases passed, the renamed ones stand in for the first that is missing.
        """
        request, replaced = self.server.request, set()
        for at in request["tests"]:
            if at in items:
                yield at, items[at]
            elif (function := _function(self.job["ids"][at])) not in replaced:
                if function in renamed and function not in map(_function, self.job["excluded"]):
                    replaced.add(function)
                    yield from ((at, item) for item in renamed[function])
                elif not request["everything"]:
                    self.server.finish("unsound")
        if request["everything"]:
            yield from ((-1, item) for function in renamed if function not in replaced for item in renamed[function])

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: Any) -> None:
        items, renamed = {}, defaultdict(list)
        for item in session.items:
            if (name := probe.name_of(item)) in self.position:
                items[self.position[name]] = item
            elif name not in self.job["excluded"]:
                renamed[_function(name)].append(item)
        direct = Direct(session.config)
        if self.route == "swap":
            self._swap(session, direct)
        chosen = list(self._chosen(items, renamed))
        for (at, item), (_, following) in zip(chosen, [*chosen[1:], (-1, None)]):
            self.server.begin(at, timed=item is items.get(at))
            if not (outcome := "" if self.route == "fresh" else direct.outcome(item, following)):
                item.ihook.pytest_runtest_protocol(item=item, nextitem=following)
            if self.failed or outcome == "failed":
                session._setupstate.teardown_exact(None)  # a fixture may hold a database or a server
                self.server.finish("failed")
        self.server.finish("passed")


def _function(test: str) -> str:
    return test.partition("[")[0]
