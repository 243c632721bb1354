"""pytest and `verify` commands. A change answers for the tests that it breaks, and a task for its own as well."""

import os
from collections.abc import Iterator

from sdd.core.errors import ToolError
from sdd.core.finding import Finding, Outcome
from sdd.core.paths import file_of, is_pytest, is_test_module, selects
from sdd.core.text import plural, shorten
from sdd.gates.change import Change
from sdd.gates.suite.failures import as_finding, errors_in, missing_grant, missing_package, needs_environment
from sdd.gates.suite.run import SuiteRun, baseline_run, has_tests, is_pending, overlaps, rerun
from sdd.gates.suite.stage import stage
from sdd.gates.suite.tracing import traced_run
from sdd.workspace import sandbox


def run(change: Change) -> Outcome:
    if not change.paths and not change.generated:
        return Outcome(skipped="nothing changed")
    if not has_tests(change):
        verified = change.brief and change.brief.task.verify
        return Outcome.of(verify_commands(change)) if verified else Outcome(skipped="the repository has no tests")
    now = traced_run(change)
    if now.ended_early:
        return Outcome((_ended_early(change, now),))
    broken = [name for name, result in now.results.items() if result.broken]
    before = baseline_run(change) if change.generated else rerun(change, change.before, broken)
    findings, old, pending = [], [], []
    for name in broken:
        was = before.results.get(name) or before.results.get(file_of(name))
        if (
            _is_own(change, name)
            or (was and was.outcome == "passed")
            or any(selects(name, each) for each in before.passed)
        ):
            findings.append(as_finding(name, now.results[name]))
        elif is_pending(change, name):
            pending.append(name)
        elif was and was.broken:
            _require_runnable(change, now, name)
            old.append(name)
        else:
            findings.append(as_finding(name, now.results[name]))
    if change.brief:
        findings += _not_run(change, before, now)
        findings = findings or list(verify_commands(change))
    elif not findings and not now.passed and not old:
        if pending:
            return Outcome(skipped="every test belongs to an open task")
        raise ToolError(
            "There are test files, but pytest ran no test. "
            f"Check `testpaths` and the tests' names.\n{shorten(now.output, 600)}"
        )
    notes = [
        f"{plural(len(names), 'test')} {why}: {shorten(', '.join(names), 300)}"
        for names, why in ((old, "failed before this change too"), (pending, "of open tasks pending"))
        if names
    ]
    figures: dict[str, object] = {"passed": len(now.passed), "failed": len(broken)}
    if change.brief:
        figures["own"] = sum(_is_own(change, name) for name in now.results)
    return Outcome(tuple(findings), notes=tuple(notes), figures=figures)


def _is_own(change: Change, name: str) -> bool:
    task = change.brief.task if change.brief else None
    return task is not None and any(overlaps(each, name) for each in (*task.tests, *task.writes))


def _require_runnable(change: Change, run: SuiteRun, name: str) -> None:
    """A test that cannot run says nothing about the code, so it is not an old failure to be excused."""
    result = run.results[name]
    advice = missing_grant(change, result.text)
    if advice or result.outcome != "failed" or needs_environment(result.text):
        raise ToolError(
            f"{name} cannot run, with or without this change: "
            f"{errors_in(result.text)[0]}\n{advice or 'Mend it, or install what it needs.'}"
        )


def _ended_early(change: Change, now: SuiteRun) -> Finding:
    if not (change.generated or now.last_started):
        before = baseline_run(change) if any(map(is_test_module, change.before)) else None
        if before is None or (before.ended_early and not before.last_started):
            raise ToolError(f"pytest does not start:\n{shorten(now.output.strip(), 1500)}")
    message = f"The test run did not finish: {now.ended_early}."
    return Finding(
        "tests",
        "tests-crashed",
        file_of(now.last_started),
        0,
        message,
        detail="" if now.last_started else shorten(now.output.strip(), 1500),
    )


def _not_run(change: Change, before: SuiteRun, now: SuiteRun) -> Iterator[Finding]:
    assert change.brief
    task = change.brief.task
    reported = [name for name, result in now.results.items() if result.broken]
    own = [
        name
        for name, result in before.results.items()
        if result.outcome in ("failed", "error") and _is_own(change, name)
    ]
    rewritten = [path for path in task.writes if path in change.paths]
    required = [name for name in (*before.passed, *own) if file_of(name) not in rewritten]
    # A parametrised test's ID can depend on the code, so what must not vanish is the test function.
    functions = {name.partition("[")[0] for name in now.passed}
    lost = [
        name
        for name in required
        if (now.results[name].outcome == "skipped" if name in now.results else name.partition("[")[0] not in functions)
    ]
    lost += [
        each for each in filter(is_pytest, task.tests) if not any(selects(each, name) for name in (*now.passed, *lost))
    ]
    for name in dict.fromkeys(lost):
        if not any(overlaps(name, each) for each in reported):
            yield Finding(
                "tests", "test-not-run", file_of(name), 0, f"{name} must pass, but was skipped or not collected.", name
            )


def verify_commands(change: Change) -> Iterator[Finding]:
    assert change.brief
    task = change.brief.task
    for command in task.verify:
        with stage(change, change.after) as where:
            shell = ["cmd", "/c"] if os.name == "nt" else ["/bin/sh", "-c"]
            done = sandbox.run(
                [*shell, command], where.snapshot.folder, where.env, where.policy, change.hub.settings.sandbox.seconds
            )
        if done.code == 127:
            raise ToolError(
                f"{task.place}: `{command}` cannot run: {done.output.strip()[-300:]}. "
                "Install the program, or grant its folder with `paths` in [tool.sdd.sandbox]."
            )
        if done.code:
            message = (
                f"`{command}` "
                f"{f'was stopped because {done.stopped}' if done.stopped else f'exited with status {done.code}'}."
            )
            yield Finding(
                "tests",
                "verify-failed",
                task.checklist,
                task.line,
                message,
                command,
                detail=shorten(done.output.replace(f"{where.snapshot.folder}/", "").strip(), 1500),
            )


def already_passing(change: Change) -> bool:
    """Whether a task's tests pass before any change. Raises ToolError if no change could be judged."""
    assert change.brief
    task = change.brief.task
    if not has_tests(change):
        return _pass_elsewhere(change) and not list(verify_commands(change))
    before = baseline_run(change)
    if before.ended_early:
        advice = missing_grant(change, before.output) or "Mend that first, or raise the limits in [tool.sdd.sandbox]."
        raise ToolError(
            f"The tests do not finish before any change: {before.ended_early}. "
            f"{advice}\n{shorten(before.output.strip(), 1500)}"
        )
    for name, result in before.results.items():
        if result.broken and _is_own(change, name):
            if package := missing_package(change, result.text):
                raise ToolError(
                    f"{name} imports `{package}`, which is not installed for {change.python.executable}. Install it."
                )
            if missing_grant(change, result.text) and not any(path in result.text for path in task.writes):
                _require_runnable(change, before, name)
        elif result.broken and not is_pending(change, name):
            _require_runnable(change, before, name)
    for selector in filter(is_pytest, task.tests):
        if not any(
            overlaps(selector, name) and (result.outcome != "skipped" or "::" not in name)
            for name, result in before.results.items()
        ):
            raise ToolError(
                f"{task.place}: `{selector}` selects no test that runs. Check the name, and that it is not skipped."
            )
    own = [result for name, result in before.results.items() if any(overlaps(each, name) for each in task.tests)]
    return (
        (any(each.outcome == "passed" for each in own) or not any(map(is_pytest, task.tests)))
        and not any(each.broken for each in own)
        and _pass_elsewhere(change)
        and not list(verify_commands(change))
    )


def _pass_elsewhere(change: Change) -> bool:
    """Whether the task has tests, and those in other languages pass."""
    assert change.brief
    tests = change.brief.task.tests
    if not (others := [each for each in tests if not is_pytest(each)]):
        return bool(tests)
    from sdd.gates.commands.testing import all_pass

    return all_pass(change, others)
