"""The refork route's plug-in. It forks when pytest has found the test files, or the project is first imported."""

from __future__ import annotations

import sys
from collections.abc import Callable, Generator, Iterable
from importlib import import_module
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import CodeType
from typing import Any

import pytest

Wrapper = Generator[None, Any, None]
probe = import_module("sdd_probe")
Original = import_module("sdd_graft").Original


class Refork:
    def __init__(self, server: Any, preload: Callable[[], None]) -> None:
        self._server, self._job, self._preload = server, server.job, preload
        self._originals: dict[str, Any] = {}
        self._waiting: list[pytest.File] | None = []  # found, and not yet imported
        self._wanted: set[str] = set()  # if any, the only tests to collect
        self._names: set[str] = set()  # of their classes and functions
        self._paths: set[Path] = set()  # of their files and folders
        sys.meta_path.insert(0, self)

    def find_spec(self, name: str, path: object, target: object = None) -> None:
        """A conftest or a plug-in may import the project."""
        if name.rpartition(".")[2] in self._job["packages"]:
            self._fork()

    @pytest.hookimpl(hookwrapper=True)
    def pytest_collection(self, session: Any) -> Wrapper:
        expand = session.genitems

        def items_of(node: Any) -> Iterable[pytest.Item]:
            if self._waiting is not None and isinstance(node, pytest.File):
                self._waiting.append(node)
                return ()
            return () if self._paths and node.path not in self._paths else expand(node)

        session.genitems = items_of
        yield

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(self, session: pytest.Session, items: list[pytest.Item]) -> Wrapper:
        if self in sys.meta_path:
            self._fork()
        files, self._waiting = self._waiting or [], None
        items += (item for file in files for item in session.genitems(file))
        yield

    def _fork(self) -> None:
        sys.meta_path = [each for each in sys.meta_path if each is not self]  # the import under way reads the old list
        self._preload()
        loaded = set(probe.modules().values()).intersection(self._job["files"])
        self._server.fork(self._prepare)
        request = self._server.request
        if mutant := request["mutant"]:
            if mutant["file"] in loaded:
                self._server.finish("unsound")
            _import_from(mutant["file"], lambda: self._originals[mutant["file"]].compiled(mutant["content"]))
        if not request["everything"]:
            self._wanted = {self._job["ids"][at] for at in request["tests"]}
            parts = sorted(name.partition("[")[0].split("::") for name in self._wanted)
            self._job["only"] = files = list(dict.fromkeys(each[0] for each in parts))
            self._names = {name for each in parts for name in each[1:]}
            self._paths = {
                each for file in files for path in [Path(probe.ROOT, file)] for each in (path, *path.parents)
            }

    def _prepare(self, mutant: dict[str, Any], original: bytes) -> None:
        if mutant["file"] not in self._originals:
            self._originals[mutant["file"]] = Original(mutant["file"], original)

    @pytest.hookimpl(tryfirst=True)
    def pytest_pycollect_makeitem(self, name: str) -> list[Any] | None:
        return [] if self._wanted and name not in self._names else None

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_generate_tests(self, metafunc: Any) -> Wrapper:
        yield
        if self._wanted:
            function, cases = metafunc.definition.nodeid, metafunc._calls
            kept = [each for each in cases if probe.portable(f"{function}[{each.id}]") in self._wanted]
            cases[:] = kept or cases


def _import_from(file: str, compiled: Callable[[], CodeType]) -> None:
    """Importing the file now runs this code, and Python's bytecode cache is left with the original."""
    loaders: Any = SourceFileLoader
    usual = loaders.get_code
    loaders.get_code = lambda loader, name: (
        compiled() if type(loader) is SourceFileLoader and loader.path == file else usual(loader, name)
    )
