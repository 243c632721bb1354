"""Work of pytest's that is left out, because no verdict depends on it."""

from __future__ import annotations

from functools import cache
from importlib import import_module
from types import FunctionType
from typing import Any


def explain_nothing() -> None:
    """No one reads why a test failed, and explaining it costs more than running the test."""
    import_module("_pytest._code.code").ExceptionInfo.getrepr = lambda *_, **__: ""
    import_module("_pytest.nodes").Node._repr_failure_py = lambda *_, **__: ""


class Shortcuts:
    """A plug-in for the fast routes."""

    def pytest_configure(self, config: Any) -> None:
        config.option.no_header = True
        # It looks through every plug-in and class for a mistake to warn of, and no mutant edits a fixture.
        import_module("_pytest.fixtures").FixtureManager._check_for_wrapped_fixture = lambda *_, **__: None

    def pytest_sessionstart(self, session: Any) -> None:
        """Gives pytest's own answers, sooner, to two questions that it keeps asking."""
        fixtures: Any = import_module("_pytest.fixtures")
        parameters, hooks = fixtures.getfuncargnames, session.gethookproxy
        conftests = session.config.pluginmanager._conftest_plugins
        known_hooks = cache(lambda path, _conftests: hooks(path))

        def parameters_of(function: Any, **options: Any) -> Any:
            """Each use of a fixture has pytest inspect the signature of a new `lambda: request`."""
            bare = type(function) is FunctionType and not (vars(function) or function.__code__.co_varnames)
            return () if bare else parameters(function, **options)

        fixtures.getfuncargnames = parameters_of
        session.gethookproxy = lambda path: known_hooks(path, len(conftests))


def remember_packages(session: Any) -> None:
    """To set up a test in a package, pytest works out again which module the package's `__init__.py` is."""
    python: Any = import_module("_pytest.python")
    if not hasattr(python, "importtestmodule"):  # before pytest 8
        return
    python.importtestmodule = cache(python.importtestmodule)
    loaded = set(import_module("sdd_probe").modules().values())
    for package in {item.getparent(python.Package) for item in session.items} - {None}:
        if str(file := package.path / "__init__.py") in loaded:
            python.importtestmodule(file, session.config)
