"""What the coverage and mutation gates both need before they can measure."""

from sdd.core.errors import ToolError
from sdd.core.paths import file_of, is_test_module
from sdd.core.text import shorten
from sdd.gates.change import Change
from sdd.gates.suite.run import SuiteRun, has_tests, is_pending, new_code
from sdd.gates.suite.tracing import traced_run
from sdd.source.module import Module, parse
from sdd.source.names import imports
from sdd.source.statements import statements


def unmeasurable(change: Change) -> str:
    if not has_tests(change):
        return "the repository has no tests"
    if change.brief and not change.brief.task.tests and not any(map(is_test_module, change.brief.task.writes)):
        return "the task names no tests"
    return "" if new_code(change) else "no code changed that tests are expected to run"


def module_of(change: Change, path: str) -> Module:
    return change.once(("module", path), lambda: parse(change.after.text(path)))


def measured_run(change: Change) -> SuiteRun:
    run = traced_run(change)
    if run.ended_early:
        raise ToolError(f"The test run did not finish: {run.ended_early}. `sdd check --gate tests` says more.")
    return run


def measured_code(change: Change) -> dict[str, set[int]]:
    """The new code, without the parts of an open task's files that no passing test runs yet."""
    waiting, code = _awaiting_tests(change), dict(new_code(change))
    for path in waiting:
        run = measured_run(change)
        passed = set(run.passed)
        tested = [
            statement.lines
            for statement in statements(module_of(change, path))
            if not passed.isdisjoint(run.covering(path, statement.lines))
        ]
        code[path] = code[path] & {line for lines in tested for line in lines}
    return code


def pending_note(change: Change) -> list[str]:
    paths = shorten(", ".join(_awaiting_tests(change)), 300)
    return [f"Open tasks' tests are pending, so only what other tests run is measured in: {paths}"] if paths else []


def _awaiting_tests(change: Change) -> list[str]:
    """The changed files that the failing tests of open tasks import. A model's change has no such excuse."""

    def compute() -> list[str]:
        if change.generated:
            return []
        broken = [name for name, result in measured_run(change).results.items() if result.broken]
        files = {file_of(name) for name in broken if is_pending(change, name)}
        imported = {
            change.layout.file_of(change.layout.absolute(file, each.name))
            for file in files
            for each in imports(module_of(change, file))
        }
        return [path for path in new_code(change) if path in imported]

    return change.once("awaiting tests", compute)
