"""Runs a plain test without pytest's three rounds of hooks and reports, which cost more than most tests do.

Fixtures, warning filters, capture and the log handler are pytest's own. A test that a plug-in, a mark or a fixture
could treat differently is not plain, and goes through pytest's whole protocol.
"""

from __future__ import annotations

import os
import sys
import threading
import warnings
from contextlib import ExitStack
from importlib import import_module
from typing import Any

import pytest

_KINDS = (pytest.Function, import_module("_pytest.unittest").TestCaseFunction)
_PHASES = ("protocol", "setup", "call", "teardown", "makereport")
_UNDERSTOOD = ("_pytest", "sdd_trial", "__main__", "pytest_cov")  # coverage is switched off
_MARKS = {"skip", "skipif", "xfail"}
_FIXTURES_OF_PHASES = ("cap", "tmp_path", "tmpdir", "subtests")  # `cap` starts capsys, capfd, caplog and their kin
_catching_warnings = import_module("_pytest.warnings").catch_warnings_for_item
_logging = import_module("_pytest.logging")
_python = import_module("_pytest.python")


class _Surroundings:
    """What pytest puts around each test."""

    def __init__(self, config: Any) -> None:
        self._config, plugins = config, config.pluginmanager
        self._capture, self._log = plugins.get_plugin("capturemanager"), plugins.get_plugin("logging-plugin")
        reports_strays = plugins.has_plugin("unraisableexception") and plugins.has_plugin("threadexception")
        self.are_usual = bool(self._capture and self._log and reports_strays)
        self.strays: list[type[Warning]] = []
        self._streams: object = None  # as capture set them
        self._stack = ExitStack()

    def enter(self, item: Any) -> None:
        self.leave()
        if self._streams != (sys.stdin, sys.stdout, sys.stderr):  # pytest or a test has replaced one
            self._capture.suspend_global_capture()
            self._capture.resume_global_capture()
            self._streams = (sys.stdin, sys.stdout, sys.stderr)
        self._stack.enter_context(_catching_warnings(self._config, self._config.hook, "runtest", item))
        self._stack.enter_context(_logging.catching_logs(self._log.report_handler, self._log.log_level)).reset()
        self._stack.callback(_catch_strays, sys.unraisablehook, threading.excepthook)
        self.strays.clear()
        _catch_strays(
            lambda _: self.strays.append(pytest.PytestUnraisableExceptionWarning),
            lambda _: self.strays.append(pytest.PytestUnhandledThreadExceptionWarning),
        )

    def leave(self) -> None:
        self._stack.close()


class Direct:
    def __init__(self, config: Any) -> None:
        self.surroundings = _Surroundings(config)
        self._usable = self.surroundings.are_usual and _understood(config, *(f"runtest_{name}" for name in _PHASES))
        self._calls_plainly = _understood(config, "pyfunc_call", "fixture_setup")
        self._prepared: set[Any] = set()  # any of these can go first in the surroundings that `prepare` entered
        self._is_first = True

    def prepare(self, items: list[Any]) -> None:
        """Does before the fork what each child would do for its first test, at the cost of many copied pages."""
        self._prepared = {
            each for each in items if self._is_plain(each) and not each.get_closest_marker("filterwarnings")
        }
        if self._prepared:
            self.surroundings.enter(None)

    def _is_plain(self, item: Any) -> bool:
        return item in self._prepared or (
            self._usable
            and type(item) in _KINDS
            and not any(name.startswith(_FIXTURES_OF_PHASES) for name in item.fixturenames)
            and _MARKS.isdisjoint(mark.name for mark in item.iter_markers())
        )

    def outcome(self, item: Any, following: Any) -> str:
        """`passed`, `failed` or `skipped`. Empty if the test is not plain, and so has not been run."""
        is_first, self._is_first = self._is_first, False
        if not self._is_plain(item):
            self.surroundings.leave()
            return ""
        if not (is_first and item in self._prepared):
            self.surroundings.enter(item)
        os.environ["PYTEST_CURRENT_TEST"] = f"{item.nodeid} (call)".replace("\0", "(null)")
        try:
            self._run(item, following)
            for kind in self.surroundings.strays:
                warnings.warn(kind("An exception was ignored."), stacklevel=1)
        except BaseException as error:
            return "skipped" if _is_excused(item, error) else "failed"
        return "passed"

    def _run(self, item: Any, following: Any) -> None:
        plainly = self._calls_plainly and type(item) is pytest.Function
        if not item._request:  # it has run before
            item._initrequest()
        try:
            if plainly and hasattr(item, "callspec"):
                item.funcargs.update(_given_values(item))
            item.session._setupstate.setup(item)
            if plainly:
                _python.pytest_pyfunc_call(item)
            else:
                item.runtest()
        finally:
            item.session._setupstate.teardown_exact(following)
            item._request, item.funcargs = False, None
        for caught in getattr(item, "_excinfo", None) or ():  # by unittest
            raise caught.value


def _understood(config: Any, *names: str) -> bool:
    hooks = (each for name in names for each in getattr(config.hook, f"pytest_{name}").get_hookimpls())
    return all(each.function.__module__.partition(".")[0] in _UNDERSTOOD for each in hooks)


def _given_values(item: Any) -> dict[str, object]:
    """pytest would set up a fixture for each value of `parametrize`, only to hand it back."""
    fixtures, given = item._fixtureinfo.name2fixturedefs, getattr(_python, "get_direct_param_fixture_func", None)
    return {
        name: value
        for name, value in item.callspec.params.items()
        if name in fixtures and fixtures[name][-1].func is given
    }


def _catch_strays(unraisable: Any, in_thread: Any) -> None:
    """An exception in a finaliser or a thread becomes a warning, which a project's filters may make an error."""
    sys.unraisablehook, threading.excepthook = unraisable, in_thread


def _is_excused(item: Any, error: BaseException) -> bool:
    skips = (pytest.skip.Exception, pytest.xfail.Exception, getattr(sys.modules.get("unittest"), "SkipTest", ()))
    return isinstance(error, skips) or bool(item.get_closest_marker("xfail"))
