"""Where a case is laid out as a repository, and where its hidden tests are run."""

import os
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from importlib.util import find_spec
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout

from sdd.core.errors import ToolError
from sdd.core.paths import is_test_module, selects
from sdd.core.rules import Hub
from sdd.core.task import Task
from sdd.core.text import shorten
from sdd.evals.suite import Files, write_files
from sdd.gates.change import Change
from sdd.gates.suite.failures import errors_in, missing_package
from sdd.gates.suite.run import SuiteRun, run_suite
from sdd.gates.suite.stage import private_folders
from sdd.pipeline.briefing import starting_change
from sdd.workspace.cache import cache_home
from sdd.workspace.git import leave_repository, start_repository
from sdd.workspace.project import Project
from sdd.workspace.tree import Tree


def choose_interpreter(root: Path | None = None) -> None:
    """A case has no environment of its own. It gets the active one, or the project's, or sdd's if that has pytest."""
    if os.environ.get("VIRTUAL_ENV"):
        return
    if root and (root / ".venv").is_dir():
        os.environ["VIRTUAL_ENV"] = str(root / ".venv")
    elif find_spec("pytest"):
        os.environ["VIRTUAL_ENV"] = sys.prefix


@contextmanager
def laid_out(files: Files, private: Sequence[Path]) -> Iterator[Project]:
    """One worker's cases all use the same path, and so share what sdd and mypy keep for a work tree.

    `private` is the user's repository and the suite, which an editable install would otherwise open to generated code.
    """
    leave_repository()
    with _free_folder() as folder:
        _empty(folder)
        try:
            write_files(folder, files)
            start_repository(folder)
            with Project(folder) as project:
                project.service(private_folders).extend(private)
                yield project
        finally:
            _empty(folder)


@contextmanager
def _free_folder() -> Iterator[Path]:
    home = cache_home() / "benches"
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    for number in count():
        lock = FileLock(home / f"{number}.lock")
        with suppress(Timeout):
            lock.acquire(blocking=False)
            break
    try:
        yield home / str(number)
    finally:
        lock.release()


def _empty(folder: Path) -> None:
    with suppress(FileNotFoundError):
        shutil.rmtree(folder)
    folder.mkdir()


@dataclass(frozen=True)
class Examination:
    passed: tuple[str, ...] = ()
    failed: tuple[str, ...] = ()  # a test that was skipped has not passed
    why: str = ""  # empty only if every test ran and passed

    def passes(self, selector: str) -> bool:
        failed = any(selects(selector, name) or selects(name, selector) for name in self.failed)
        return not failed and any(selects(selector, name) for name in self.passed)


def overlaid(tree: Tree, files: Files) -> Tree:
    return tree.with_files({path: file.data for path, file in files.items() if file.mode != "link"})


def examine(project: Project, hub: Hub, tree: Tree, tests: Files, *, sandbox: bool) -> Examination:
    """Runs `tests` on a copy of `tree`, confined as generated code is. They never reach the work tree."""
    modules = sorted(filter(is_test_module, tests))
    if not modules:
        return Examination(why="There are no hidden tests.")
    tree = overlaid(tree, tests)
    change = starting_change(project, tree, hub, Task("hidden", "", "", 0), sandbox=sandbox)
    run = run_suite(change, tree, [], {"only": modules})
    _require_packages(replace(change, after=project.repo.commit(project.repo.resolve("HEAD"))), run)
    failed = [name for name, result in run.results.items() if result.outcome != "passed"]
    failed += [path for path in modules if not any(selects(path, name) for name in run.results)]
    if run.ended_early:
        failed += [run.last_started] if run.last_started else []
        why = f"The tests did not finish: {run.ended_early}."
    elif failed:
        first = run.results.get(failed[0])
        why = f"{failed[0]}: {errors_in(first.text)[0] if first and first.broken else 'it did not run.'}"
    else:
        why = ""
    return Examination(tuple(run.passed), tuple(failed), shorten(why, 400))


def _require_packages(start: Change, run: SuiteRun) -> None:
    """Tests that import what neither the case nor its tasks provide say nothing about the code."""
    for name, result in run.results.items():
        if result.outcome == "uncollected" and (package := missing_package(start, result.text)):
            raise ToolError(f"{name} imports `{package}`, which is not installed for {start.python.executable}.")
