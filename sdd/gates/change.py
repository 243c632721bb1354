"""What every gate is given: two trees, the rules, and facts about them that are worked out once."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from sdd.core.finding import Finding
from sdd.core.paths import file_of, is_python, other_language
from sdd.core.rules import DeclaredGate, Hub, Rule
from sdd.core.task import Brief
from sdd.hub.scope import matcher, rules_for
from sdd.workspace.diff import Hunk, hunks, renames
from sdd.workspace.interpreter import Interpreter, find_interpreter
from sdd.workspace.layout import Layout, layout_of
from sdd.workspace.project import Project
from sdd.workspace.tree import Tree

T = TypeVar("T")


@dataclass(frozen=True)
class Options:
    gates: tuple[str, ...]
    sandbox: bool = True
    commits: tuple[tuple[str, list[str]], ...] = ()  # those between the two trees, each with its parents
    shard: tuple[int, int] = (1, 1)
    reference_runner: bool = False


@dataclass(frozen=True)
class Change:
    project: Project
    before: Tree
    after: Tree
    hub: Hub
    options: Options
    brief: Brief | None = None  # set when a model wrote the change
    loosenings: tuple[Finding, ...] = ()  # of the hub
    new_gates: frozenset[str] = frozenset()  # the declared gates that it brings
    mypy_asked: threading.Event = field(default_factory=threading.Event, init=False)
    _known: dict[object, Any] = field(default_factory=dict, init=False)
    _locks: dict[object, threading.Lock] = field(default_factory=dict, init=False)

    def once(self, key: object, compute: Callable[[], T]) -> T:
        with self._locks.setdefault(key, threading.Lock()):
            if key not in self._known:
                self._known[key] = compute()
        value: T = self._known[key]
        return value

    @property
    def generated(self) -> bool:
        return self.brief is not None

    @property
    def paths(self) -> list[str]:
        """Added, changed and deleted."""
        return self.once("paths", lambda: self.before.differences(self.after))

    @property
    def python_files(self) -> list[str]:
        """Added or changed, and not generated from a contract."""
        return self._written(is_python)

    @property
    def other_code(self) -> list[str]:
        """The same, in other languages."""
        return self.once("other code", lambda: self._written(other_language))

    def _written(self, is_wanted: Callable[[str], object]) -> list[str]:
        types = self.hub.type_paths
        return [path for path in self.paths if is_wanted(path) and self.after.is_file(path) and path not in types]

    def concerns(self, gate: DeclaredGate) -> bool:
        """Whether it touches a file that a command gate covers, or the task has such a test."""
        paths = (*self.paths, *(self.brief.task.test_files if self.brief else ()))
        return any(map(matcher((*(gate.paths or "*"), *gate.root, *gate.settings)), paths))

    @property
    def python(self) -> Interpreter:
        return self.once(
            "python", lambda: find_interpreter(self.project.root, self.hub.settings.python, self.project.cache)
        )

    @property
    def layout(self) -> Layout:
        return self.once("layout", lambda: layout_of(self.after, self.project.cache))

    @property
    def pending(self) -> list[str]:
        """The tests of open tasks, but for the one being generated."""
        from sdd.hub.tasks import pending_tests

        tasks = (self.brief.task, *self.brief.task.members) if self.brief else ()
        own = {test for task in tasks for test in task.tests}
        return self.once("pending", lambda: [test for test in pending_tests(self.after) if test not in own])

    def is_pending(self, path: str) -> bool:
        return path in map(file_of, self.pending)

    def rules(self, path: str) -> list[Rule]:
        return rules_for(self.hub, path, self.generated)

    def origin(self, path: str) -> str:
        """The path that a file had before."""
        return self.once("renames", lambda: renames(self.before, self.after, self.paths)).get(path, path)

    def hunks(self, path: str) -> list[Hunk]:
        return self.once(("hunks", path), lambda: hunks(self.before.text(self.origin(path)), self.after.text(path)))

    def added_lines(self, path: str) -> set[int]:
        return {line for hunk in self.hunks(path) if not hunk.same for line in hunk.new}
