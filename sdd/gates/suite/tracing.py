"""The one traced run that serves the tests, coverage and mutation gates.

Without the tests gate, a second check traces only some tests. A test that ran none of the functions edited since
runs as it did before, so it still cannot reach the changed code.
"""

import posixpath
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

from sdd.core.paths import file_of, is_test, is_test_module
from sdd.core.text import digest
from sdd.gates.change import Change
from sdd.gates.suite.run import SuiteRun, TestResult, new_code, rerun, run_suite
from sdd.source.module import Definition, Module, line_of, lines_of, parse, text_of
from sdd.source.statements import statements


class _Function(NamedTuple):
    body: str
    tests: set[str]
    lasting: bool  # it ran on import, in a shared fixture or behind a cache


@dataclass(frozen=True)
class _Survey:
    """What the last run of the whole suite showed."""

    oids: dict[str, str]
    results: dict[str, TestResult]
    skeletons: dict[str, str]
    functions: dict[str, list[_Function]]


def traced_run(change: Change) -> SuiteRun:
    def compute() -> SuiteRun:
        gates, cache = change.options.gates, change.project.cache
        traced = list(new_code(change)) if {"coverage", "mutation"} & set(gates) else []
        repeat = [_statement_lines(change, path) for path in traced] if "mutation" in gates else []
        whole = "tests" in gates or change.generated or change.options.reference_runner
        job, key = {"repeat": repeat, "unexplained": not whole}, ("survey", change.python.stamp)
        if not whole and (survey := cache.get(key)) and (run := _focused_run(change, survey, job)):
            return run
        run = run_suite(change, change.after, traced, job)
        broken = [name for name, result in run.results.items() if result.broken]
        # A test may need what an unexplained run leaves out, such as the text of a failed `assert`.
        if not whole and rerun(change, change.after, broken).passed:
            run = run_suite(change, change.after, traced, {"repeat": repeat})
        if "mutation" in gates and not (change.generated or run.ended_early):
            cache.put(key, _survey(change, run))
        return run

    return change.once("traced run", compute)


def _statement_lines(change: Change, path: str) -> list[int]:
    """The lines of the changed statements. A changed default value is used by its whole function."""
    changed = new_code(change)[path]
    return [
        line
        for each in statements(parse(change.after.text(path)))
        if not changed.isdisjoint(each.lines)
        for line in (
            lines_of(each.node) if each.node.type in ("function_definition", "match_statement") else each.lines
        )
    ]


def _functions(module: Module) -> list[Definition]:
    return [each for each in module.definitions if not each.is_class]


def _skeleton(module: Module) -> str:
    """The file without its functions' bodies."""
    cuts = [0, *(at for each in _functions(module) for at in each.body.byte_range), len(module.data)]
    return digest([module.data[start:end] for start, end in zip(cuts[::2], cuts[1::2], strict=True)])


def _survey(change: Change, run: SuiteRun) -> _Survey:
    def described(path: str, function: Definition) -> _Function:
        lines = range(line_of(function.body), lines_of(function.node).stop)
        lasting = any((path, line) in known for line in lines for known in (run.at_import, run.shared))
        return _Function(text_of(function.body), run.covering(path, lines), lasting)

    modules = {path: parse(change.after.text(path)) for path in new_code(change)}
    return _Survey(
        {path: change.after.oid(path) for path in change.after},
        {name: replace(result, text="") for name, result in run.results.items()},
        {path: _skeleton(module) for path, module in modules.items()},
        {path: [described(path, each) for each in _functions(module)] for path, module in modules.items()},
    )


def _focused_run(change: Change, survey: _Survey, job: Mapping[str, object]) -> SuiteRun | None:
    """None if the edits since the survey could affect any test."""
    edited = {path for path in {*survey.oids, *change.after} if survey.oids.get(path, "") != change.after.oid(path)}
    test_files = {path for path in edited if _stands_alone(change, survey, path)}
    tests: set[str] = set()
    for path in (edited - test_files) | new_code(change).keys():
        if not (affected := _affected(change, survey, path)):
            return None
        tests |= affected
    files = {*test_files, *map(file_of, tests)}
    # In the suite's own order.
    only = [path for path in dict.fromkeys(map(file_of, survey.results)) if path in files]
    selection = {"only": only, "tests": dict.fromkeys((*tests, *test_files))}
    run = run_suite(change, change.after, list(new_code(change)), {**job, **selection})
    if run.ended_early or any(result.broken for result in run.results.values()) or tests - run.results.keys():
        return None  # they may depend on the tests that were left out
    run.results = {name: each for name, each in survey.results.items() if file_of(name) not in test_files} | run.results
    return run


def _stands_alone(change: Change, survey: _Survey, path: str) -> bool:
    """Whether it is a known test module that no other test file mentions."""
    if not (is_test_module(path) and path in change.after and path in map(file_of, survey.results)):
        return False
    name = posixpath.basename(path).removesuffix(".py").encode()
    others = (other for other in change.after if other != path and other.endswith(".py") and is_test(other))
    return not any(name in (change.after.get(other) or b"") for other in others)


def _affected(change: Change, survey: _Survey, path: str) -> set[str]:
    """The tests of the file's edited and measured functions. Empty if others could be affected too."""
    if path not in survey.skeletons or _skeleton(module := parse(change.after.text(path))) != survey.skeletons[path]:
        return set()
    measured = new_code(change).get(path, set())
    functions = [
        old
        for old, new in zip(survey.functions[path], _functions(module), strict=True)
        if old.body != text_of(new.body) or not measured.isdisjoint(lines_of(new.node))
    ]
    return set() if any(each.lasting for each in functions) else {name for each in functions for name in each.tests}
