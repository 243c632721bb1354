"""Which tests could notice a mutant, and in which order to try them."""

import re
import threading
from collections import Counter, defaultdict
from collections.abc import Collection

from sdd.core.paths import file_of
from sdd.gates.change import Change
from sdd.gates.suite.measuring import module_of
from sdd.gates.suite.run import SuiteRun
from sdd.source.mutants import Mutant

_LIKELY = 4  # tests tried ahead of their turn
_REMEMBERED = 50_000  # killers kept between runs


class Ordering:
    """Tests are positions in the list of those that passed the traced run."""

    def __init__(self, change: Change, traced: SuiteRun) -> None:
        self._change, self._traced, self._ids = change, traced, traced.passed
        self._position = {name: at for at, name in enumerate(self._ids)}
        self._covering: dict[tuple[str, range], list[int]] = {}
        self._kills: dict[object, Counter[int]] = defaultdict(Counter)
        self._lock = threading.Lock()
        self._remembered: dict[tuple[str, ...], str] = dict(change.project.cache.get("killers") or {})
        for (path, line, *_), name in self._remembered.items():
            if name in self._position:
                self._kills[path, line][self._position[name]] += 1
        # Slow tests come last, and one case of each parametrised test comes before the further cases of any.
        seconds = [traced.results[name].seconds for name in self._ids]
        slow = 10 * sorted(seconds)[len(seconds) // 2]
        cases: Counter[str] = Counter()
        self._turn: list[tuple[bool, int, int]] = []
        for at, name in enumerate(self._ids):
            function = name.partition("[")[0]
            self._turn.append((seconds[at] > slow, min(cases[function], 2), at))
            cases[function] += 1
        self._everything = sorted(range(len(self._ids)), key=self._turn.__getitem__)
        self._quickest = {file_of(self._ids[at]): at for at in reversed(self._everything)}

    def covering(self, mutant: Mutant) -> list[int]:
        key = (mutant.path, mutant.lines)
        if key not in self._covering:
            self._covering[key] = self._positions(self._traced.covering(*key))
        return self._covering[key]

    def runs_on_import(self, mutant: Mutant) -> bool:
        return mutant.function is None or any((mutant.path, line) in self._traced.at_import for line in mutant.lines)

    def reaches_every_test(self, mutant: Mutant) -> bool:
        """Whether it runs where its effect outlasts one test: on import, in a shared fixture or behind a cache."""
        spots = [(mutant.path, line) for line in mutant.lines]
        lasting = self.runs_on_import(mutant) or not self._traced.shared.isdisjoint(spots)
        return lasting and self._traced.ran(mutant.path, mutant.lines)

    def reached(self, mutants: list[Mutant]) -> list[int]:
        """The tests that could notice any of these, in the suite's own order."""
        if any(map(self.reaches_every_test, mutants)):
            return list(range(len(self._ids)))
        return sorted(set().union(*map(self.covering, mutants)))

    def tests(self, mutant: Mutant, excluded: Collection[int], last: Collection[int]) -> tuple[int, ...]:
        """First its own killer of an earlier run, then the killers of its line, its function and its file."""
        eligible = dict.fromkeys(self.covering(mutant))
        if self.reaches_every_test(mutant):
            eligible |= dict.fromkeys(self._readers(mutant) + self._everything)
        identity = self._identity(mutant)
        with self._lock:
            known = [self._position.get(self._remembered.get(identity, ""), -1)]
            for place in _places(mutant, identity):
                known += [at for at, _ in self._kills[place].most_common()]
        likely = [at for at in dict.fromkeys(known) if at in eligible][:_LIKELY]
        ordered = [at for at in dict.fromkeys(likely) | eligible if at not in excluded]
        return tuple(sorted(ordered, key=last.__contains__))

    def one_of_each_file(self, tests: Collection[int]) -> tuple[int, ...]:
        """The same for any tests of the same files."""
        files = {file_of(self._ids[at]) for at in tests}
        return tuple(at for file, at in self._quickest.items() if file in files)

    def _readers(self, mutant: Mutant) -> list[int]:
        """The tests of the lines that mention what a module or class assigns, or the function that has a default."""
        module = module_of(self._change, mutant.path)
        source = module.text.split("\n")
        if not (named := re.match(r"\s*(?:def )?(\w+)", source[mutant.lines.start - 1])):
            return []
        lines = [number for number, text in enumerate(source, 1) if named[1] in text]
        return self._positions(self._traced.covering(mutant.path, lines))

    def _positions(self, names: set[str]) -> list[int]:
        return sorted((self._position[name] for name in names if name in self._position), key=self._turn.__getitem__)

    def learn(self, mutant: Mutant, killer: int) -> None:
        identity = self._identity(mutant)
        with self._lock:
            self._remembered.pop(identity, None)
            self._remembered[identity] = self._ids[killer]
            for place in _places(mutant, identity):
                self._kills[place][killer] += 1

    def save(self) -> None:
        self._change.project.cache.put("killers", dict(list(self._remembered.items())[-_REMEMBERED:]))

    def _identity(self, mutant: Mutant) -> tuple[str, ...]:
        """It stays the same when the file around the mutant's line is edited."""
        data = module_of(self._change, mutant.path).data
        before = data[data.rfind(b"\n", 0, mutant.start) + 1 : mutant.start].decode()
        after = data[mutant.start :].partition(b"\n")[0].decode()
        return mutant.path, (before + after).strip(), before.lstrip() + mutant.replacement


def _places(mutant: Mutant, identity: tuple[str, ...]) -> tuple[object, ...]:
    return identity[:2], (mutant.path, mutant.function), mutant.path
