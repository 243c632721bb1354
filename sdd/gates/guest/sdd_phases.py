"""A run of mypy in which forks check function bodies on the other cores, while it goes on to further interfaces.

The phases are mypy's own, and its parallel mode orders them in the same way. That mode starts new processes, which
lose much of the gain in loading each other's results.
"""

from __future__ import annotations

import gc
import io
import os
import sys
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from mypy import build
from mypy.errors import CompileError
from mypy.fscache import FileSystemCache
from mypy.main import process_options
from mypy.util import count_stats

if TYPE_CHECKING:
    from sdd.gates.guest.sdd_sharing import Shared
else:  # sdd is not installed for this interpreter, but this folder is on its path
    from sdd_sharing import Shared

_WORTH_A_FORK = 100_000  # bytes of source
_MOST_FORKS = 7


class _Module(NamedTuple):
    size: int
    name: str
    entry: str | None  # in the cache


def check(arguments: list[str]) -> tuple[int, list[str]] | None:
    """mypy's exit status and output. None if its settings do not allow for two phases."""
    sys.setrecursionlimit(2**14)
    files = FileSystemCache()
    sources, options = process_options(arguments, fscache=files)
    if options.num_workers or options.report_dirs or options.cache_fine_grained or not options.local_partial_types:
        return None
    options.dump_graph = True  # so that `build` stops once it has found the modules
    output: list[str] = []
    try:
        found = build.build(sources, options, None, lambda _, lines, __: output.extend(lines), files, io.StringIO())
        if not all(state.options.local_partial_types for state in found.graph.values()):
            return None
        output += _Run(found.manager, found.graph).check()
    except CompileError as error:
        return 2, output + error.messages
    return int(count_stats(output)[1] < len(output)), output


class _Run:
    def __init__(self, manager: build.BuildManager, graph: build.Graph) -> None:
        self.manager, self.graph = manager, graph
        self.cycles = build.sorted_components(graph)
        manager.scc_by_id = {cycle.id: cycle for cycle in self.cycles}
        manager.scc_by_mod_id = {name: cycle for cycle in self.cycles for name in cycle.mod_ids}
        manager.top_order = list(manager.scc_by_id)
        manager.gc_freeze_cycles = build.MAX_GC_FREEZE_CYCLES  # or mypy would switch the collector on again
        gc.disable()

    def check(self) -> list[str]:
        """The messages, but for those from the cache, which go to `flush_errors`."""
        output: list[str] = []
        batches: list[Shared] = []
        waiting: list[_Module] = []
        for cycle in self.cycles:
            for module in self._check_interfaces(cycle):
                if self.graph[module.name].type_checker().can_skip_diagnostics:
                    output += self._check_bodies(module)
                else:
                    waiting.append(module)
            if _forks_for(waiting) and not (batches and batches[-1].is_in_hand()):
                batches.append(self._share(waiting))
                waiting = []
        batches.append(self._share(waiting))
        while any(batch.take_one() for batch in batches):
            pass
        output += (line for batch in batches for line in batch.results())
        build.write_plugins_snapshot(self.manager)
        self.manager.commit()
        return output

    def _check_interfaces(self, cycle: build.SCC) -> list[_Module]:
        """The modules whose bodies are now due: none, if the cache holds them."""
        manager, graph = self.manager, self.graph
        if not build.find_stale_sccs([cycle], graph, manager)[0]:
            return []
        states = [graph[name] for name in cycle.mod_ids]
        manager.parse_all(states, post_parse=False)
        for state in states:
            # If the run ended before the bodies were checked, the cache would pair the new source with the old errors.
            entry = build.get_cache_names(state.id, state.xpath, manager.options)[0]
            with suppress(FileNotFoundError):
                manager.metastore.remove(build.get_meta_ex_name(entry))
        manager.commit()
        results = build.process_stale_scc_interface(graph, cycle, manager, {each.id for each in states if each.meta})
        build.process_results({name: result for name, result, _ in results}, graph, manager)
        return [_Module(os.path.getsize(graph[name].xpath), name, written) for name, _, written in results]

    def _check_bodies(self, module: _Module) -> list[str]:
        results = build.process_stale_scc_implementation(self.graph, [module.name], self.manager, [module.entry])
        return [line for result in results.values() for line in result.error_lines]

    def _share(self, modules: list[_Module]) -> Shared:
        jobs = [partial(self._check_bodies, each) for each in sorted(modules, reverse=True)]
        return Shared(jobs, _forks_for(modules), self._fork)

    def _fork(self) -> int:
        """A connection to the cache must not cross a fork."""
        self.manager.commit()
        self.manager.metastore.close()
        child = os.fork()
        self.manager.metastore = build.create_metastore(self.manager.options, parallel_worker=True)
        return child


def _forks_for(modules: list[_Module]) -> int:
    if len(modules) < 2 or not hasattr(os, "fork"):
        return 0
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores - 1, _MOST_FORKS, len(modules) - 1, sum(each.size for each in modules) // _WORTH_A_FORK)
