"""A type-checked program in memory, kept up to date with mypy's fine-grained machinery.

mypy's own daemon checks again only the functions that a change reaches, and so loses the errors that take a whole file
to find, such as unused ignores. It also visits every file, and every old error, for each change. Here the functions
only show which files need a second look, and every error that is reported comes from a check of a whole file.
"""

from __future__ import annotations

import gc
import os
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import TYPE_CHECKING

from mypy import nodes
from mypy.build import State, build
from mypy.errors import CompileError
from mypy.find_sources import create_source_list
from mypy.fscache import FileSystemCache
from mypy.lookup import lookup_fully_qualified
from mypy.main import process_options
from mypy.modulefinder import compute_search_paths
from mypy.server.update import propagate_changes_using_dependencies
from mypy.util import module_prefix

if TYPE_CHECKING:
    from sdd.gates.guest.sdd_edit import Edit, edit_between
    from sdd.gates.guest.sdd_observed import Observed, differs, now_types, observe
    from sdd.gates.guest.sdd_recheck import recheck
else:  # sdd is not installed for this interpreter, but this folder is on its path
    from sdd_edit import edit_between
    from sdd_observed import Observed, differs, now_types, observe
    from sdd_recheck import recheck

_MESSAGE_PATH = re.compile(r".+?\.pyi?(?=:)")
_MADE_UP_NAME = re.compile(r"[@<[-]")  # of a wildcard, a local class or an intersection, which no code can write
_MANY_MODULES = 60  # with more than this to check, and half of the program, starting again is quicker
_MOST_VISITS = 8  # to one file for one change: more is a loop


class Blocked(Exception):
    """mypy cannot read a file. The program is still sound, and can be asked again."""


class Outdated(Exception):
    """Only a new process can go on."""


class Program:
    def __init__(self, flags: list[str]) -> None:
        sys.setrecursionlimit(2**14)
        self.flags = flags
        self.files: set[str] = set()
        self.messages: dict[str, list[str]] = {}  # by path
        self.modules: dict[str, str] = {}  # by path
        self.observed: dict[str, Observed] = {}  # by module
        self.sources: dict[str, bytes] = {}  # as last checked, for modules that nothing else has disturbed since
        self.queue: dict[str, str] = {}  # modules to check whole, with their paths
        self.reshaped: set[str] = set()  # modules whose interfaces the change has altered
        self.triggers: set[str] = set()  # what it has altered in them
        self.resolved: set[str] = set()  # names that were of unknown type, and that it has made into types
        self.libraries: dict[str, int] = {}
        self.started = False

    def check(self, files: list[str] | None, changed: list[str]) -> str:
        """mypy's output for `files`, or for the same files as last time. `changed` includes added and deleted ones."""
        if not self.started:
            self.files = self.files if files is None else set(files)  # a start that is blocked is tried again
            self._start(sorted(self.files))
        else:
            self.require_same_libraries()
            self.manager.fscache.flush()
            self.manager.find_module_cache.clear()
            self._enqueue(files, changed)
            if len(self.queue) > max(_MANY_MODULES, len(self.files) // 2):
                raise Outdated
            self._drain()
            self._follow_failed_names()
            self._drain()
        self.reshaped, self.triggers, self.resolved = set(), set(), set()
        return "\n".join([message for messages in self.messages.values() for message in messages])

    def require_same_libraries(self) -> None:
        """An editable dependency changes with no sign of it in the repository or in the list of packages."""
        if any(os.stat(path).st_ctime_ns != stamp for path, stamp in self.libraries.items()):
            raise Outdated

    def _start(self, files: list[str]) -> None:
        options = process_options(self.flags, require_targets=False)[1]
        if not options.local_partial_types:
            raise Outdated  # fine-grained mode needs it, and would give other errors than plain mypy
        options.incremental = options.fine_grained_incremental = options.raise_exceptions = True
        options.use_fine_grained_cache, options.cache_dir, options.num_workers = False, os.devnull, 0
        fscache = FileSystemCache()
        try:
            result = build(create_source_list(files, options, fscache), options, fscache=fscache)
        except CompileError as error:
            raise Blocked("\n".join(error.messages)) from None
        self.manager, self.graph = result.manager, result.graph
        self.manager.cache_enabled = False
        self.started = True
        self._record(self.graph.values(), result.errors)
        self.plugins = {_relative(getattr(each, "__file__", None) or os.sep) for each in [*sys.modules.values()]}
        # In an import cycle, a first check can meet a variable before its type is known, and no later check does.
        # Such files are checked again now, so that the difference is not blamed on the next change to them.
        self._require(name for name, seen in self.observed.items() if seen.met_unknown_type)
        self._drain()
        fscache.flush()
        gc.collect()

    def _enqueue(self, files: list[str] | None, changed: list[str]) -> None:
        paths = [os.path.normpath(path) for path in changed if path.endswith((".py", ".pyi"))]
        if self.plugins.intersection(paths):
            raise Outdated
        entering = [] if files is None else sorted(set(files) - self.files)
        self.files = self.files if files is None else set(files)
        self.queue.update({self.modules[path]: path for path in paths if path in self.modules})
        missing = [path for path in paths if not os.path.exists(path)]
        unknown = [path for path in paths if path not in self.modules and path not in missing]
        if missing or unknown or entering:
            names = self._appeared(entering, unknown) | self._vanished(missing)
            self._require(name for name, state in self.graph.items() if _imports_any(state, names))

    def _appeared(self, entering: list[str], others: list[str]) -> set[str]:
        """Queues the files that are entering the scope, and gives the names that can now be imported."""
        options, fscache = self.manager.options, self.manager.fscache
        sources = create_source_list([*entering, *others], options, fscache)
        if {source.base_dir for source in sources} - {*self.manager.search_paths.python_path, None}:
            everything = create_source_list(sorted(self.files), options, fscache)
            self.manager.search_paths = compute_search_paths(everything, options, self.manager.data_dir)
            self.manager.find_module_cache.search_paths = self.manager.search_paths
        for source in sources:
            path = _relative(source.path or "")
            if source.module in self.graph and _shown(self.graph[source.module]) != path:
                raise Outdated  # two files have this name, and the search path decides between them
            if source.path in entering:
                self.queue[source.module] = path
                self.sources.pop(source.module, None)
        return {name for source in sources for name in _with_packages(source.module)} - self.graph.keys()

    def _vanished(self, paths: list[str]) -> set[str]:
        names = {self.modules[path] for path in paths if path in self.modules}
        for name in names:
            self.manager.source_set.source_modules.pop(name, None)
            taken_over = isinstance(self.manager.find_module_cache.find_module(name), str)
            packages = [self.graph[each] for each in _with_packages(name) if each in self.graph and each not in names]
            if taken_over or not all(os.path.exists(each.xpath) for each in packages):
                raise Outdated
        for name, path in list(self.queue.items()):
            if path in paths and name not in self.graph:  # it was added, was never readable, and has gone again
                del self.queue[name]
        return names

    def _require(self, names: Iterable[str]) -> None:
        """Queues modules for a check of all that they hold."""
        for name in names:
            self.queue.setdefault(name, _shown(self.graph[name]))
            self.sources.pop(name, None)

    def _drain(self) -> None:
        visits: Counter[str] = Counter()
        while self.queue:
            name, path = next(iter(self.queue.items()))
            visits[name] += 1
            if visits[name] > _MOST_VISITS or (path in self.files and not os.path.exists(path)):
                raise Outdated
            self._visit(name, path)

    def _visit(self, name: str, path: str) -> None:
        edit = self._edit(name, path)
        try:
            states, triggers = recheck(self.manager, self.graph, name, path, edit)
        except CompileError as error:
            raise Blocked("\n".join(error.messages)) from None
        if name in self.observed and name in self.graph:
            if f"<{name}.__getattr__>" in triggers:
                raise Outdated  # any name at all may have changed its meaning
            self.resolved |= now_types(self.graph[name], self.observed[name])
        for each in (name, *(state.id for state in states)):
            self.queue.pop(each, None)
            self.observed.pop(each, None)
            self.sources.pop(each, None)
        for each in (path, *map(_shown, states)):
            self.messages.pop(each, None)
            self.modules.pop(each, None)
        self._record(states, self.manager.errors.new_messages())
        if edit and path in self.messages:
            self._require([name])
        if triggers:
            self.reshaped.add(name)
            self.triggers |= triggers
            self._propagate(triggers, set(), set() if edit else {name})

    def _edit(self, name: str, path: str) -> Edit | None:
        tree = self.manager.modules.get(name)
        if not (tree and name in self.sources and os.path.isfile(path)) or path in self.messages:
            return None
        return edit_between(self.sources[name], self.manager.fscache.read(path), tree, self.observed[name].ignored)

    def _record(self, states: Iterable[State], messages: list[str]) -> None:
        paths = set()
        for state in states:
            paths.add(_shown(state))
            self.modules[_shown(state)] = state.id
            if not _is_library(state.xpath):
                self.observed[state.id] = observe(state)
                if not state.ignore_all and os.path.isfile(state.xpath):
                    self.sources[state.id] = self.manager.fscache.read(state.xpath)
            elif state.tree and not state.tree.is_typeshed_file(state.options) and os.path.isfile(state.xpath):
                self.libraries[state.xpath] = os.stat(state.xpath).st_ctime_ns
        for message in messages:
            if (start := _MESSAGE_PATH.match(message)) and (path := _relative(start[0])) in paths:
                self.messages.setdefault(path, []).append(message)

    def _propagate(self, triggers: set[str], targets: set[str], up_to_date: set[str]) -> None:
        """Checks the targets, and all that the triggers reach. Queues each file in which they give new results."""
        self.manager.errors.reset()
        checked: list[str] = []
        deps = self.manager.fg_deps
        propagate_changes_using_dependencies(self.manager, self.graph, deps, triggers, up_to_date, targets, checked)
        by_module: dict[str, set[str]] = defaultdict(set)
        for target in (*checked, *targets):
            by_module[module_prefix(self.graph, target) or ""].add(target)
        for name in sorted(by_module.keys() & self.observed.keys()):
            if differs(self.graph[name], by_module[name], self.observed[name]):
                self._require([name])

    def _follow_failed_names(self) -> None:
        """mypy records no dependency for some of the names that it could not resolve, which may now resolve."""
        if not self.resolved and not (self.reshaped and any(each.errors for each in self.observed.values())):
            return
        reached = self._importers(self.reshaped)
        for name in sorted(reached) if self.resolved else ():
            source = self.manager.fscache.read(self.graph[name].xpath)
            if any(word.encode() in source for word in self.resolved):
                self._require([name])
        if len(self.reshaped) == 1:
            reached -= self.reshaped  # it has just been checked whole
        failing = [name for name in reached if self.observed[name].errors and self._may_name_the_change(name)]
        self._propagate(set(), {each.target for name in failing for each in self.observed[name].errors}, set())

    def _may_name_the_change(self, module: str) -> bool:
        """If only ordinary functions have changed, a module that does not mention them has no name to gain."""
        source = self.manager.fscache.read(self.graph[module].xpath)
        for name in (each[1:-1] for each in self.triggers if not _MADE_UP_NAME.search(each, 1)):
            symbol, word = lookup_fully_qualified(name, self.manager.modules), name.rpartition(".")[2]
            is_function = symbol and isinstance(symbol.node, (nodes.FuncBase, nodes.Decorator))
            if not is_function or word.endswith("__") or re.search(re.escape(word).encode() + rb"(?!\w)", source):
                return True
        return False

    def _importers(self, modules: set[str]) -> set[str]:
        """Direct or not."""
        direct: dict[str, list[str]] = defaultdict(list)
        for name in self.observed:
            for imported in (*self.graph[name].dependencies, *self.graph[name].suppressed):
                direct[imported].append(name)
        reached: set[str] = set()
        while modules := {name for each in modules for name in direct[each]} - reached:
            reached |= modules
        return reached


def _relative(path: str) -> str:
    """From the snapshot's root. A path outside it comes out absolute."""
    return os.path.abspath(path).removeprefix(os.getcwd() + os.sep)


def _shown(state: State) -> str:
    return _relative(state.xpath)


def _is_library(path: str) -> bool:
    return os.path.isabs(_relative(path))


def _with_packages(name: str) -> list[str]:
    parts = name.split(".")
    return [".".join(parts[:end]) for end in range(1, len(parts) + 1)]


def _imports_any(state: State, modules: set[str]) -> bool:
    named = {*state.dependencies, *state.suppressed}
    if not named.isdisjoint(modules):
        return True
    # Until a submodule exists, `from package import module` passes for the import of a name.
    members = {name.rpartition(".")[2] for name in modules if name.rpartition(".")[0] in (*named, state.id)}
    statements = [each for each in state.tree.imports if isinstance(each, nodes.ImportFrom)] if state.tree else []
    return any(name in members for each in statements for name, _ in each.names)
