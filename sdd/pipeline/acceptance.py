"""Putting an accepted candidate into the work tree, with its ticks and its evidence, all or nothing."""

from collections import Counter
from dataclasses import replace

from sdd.core.finding import GateResult
from sdd.core.paths import is_pytest, is_python, is_test_module
from sdd.core.task import Task
from sdd.gates.change import Change
from sdd.gates.ticks.digests import Digests
from sdd.gates.ticks.evidence import Record, evidence_path, new_record, tests_of, with_records
from sdd.hub.checklist import entries, task_of
from sdd.hub.requirements import requirements_of
from sdd.hub.tasks import load_tasks, with_ticks
from sdd.pipeline.breaker import Attempt
from sdd.source.module import parse
from sdd.workspace import history, transaction
from sdd.workspace.journal import Run
from sdd.workspace.transaction import Conflict, Files, on_disk
from sdd.workspace.tree import Tree

_COUNTS = ("passed", "statements", "covered", "killed", "survived", "uncovered")


def strength(task: Task, attempt: Attempt) -> str:
    """`verified` takes tests that ran: the task's own, or those that came with its code."""
    assert attempt.candidate
    written = [path for path, data in attempt.candidate.files.items() if data and is_test_module(path)]
    tests = next(gate for gate in attempt.verdict.gates if gate.name == "tests")
    by_pytest = tests.status == "passed" and any(map(is_pytest, (*task.test_files, *written)))
    by_command = any(gate.outcome.figures.get("own_passed") for gate in attempt.verdict.gates)
    return "verified" if by_pytest or by_command else "unverified"


def accept(start: Change, attempt: Attempt, status: str, model: str, run: Run) -> Files:
    """Returns what it wrote. A person may have edited other tasks of the checklist meanwhile."""
    assert start.brief and attempt.candidate
    task, root, code = start.brief.task, start.project.root, attempt.candidate.files
    prepared = dict(task.prepared)
    files = {**{path: start.before.get(path) for path in prepared}, **code}
    expected = {path: start.before.get(path) for path in code} | prepared
    if task.checklist:
        members, evidence = task.members or (task,), evidence_path(task)
        expected |= {path: on_disk(root, path) for path in (task.checklist, evidence) if path not in prepared}
        checklist = files.get(task.checklist, expected[task.checklist])
        after = start.before.with_files({**code, task.checklist: checklist})
        _require_unchanged(members, start.before, after)
        records = _records(start, members, attempt, after, status, model)
        files[evidence] = with_records(load_tasks(after, task.checklist), expected[evidence], records)
        files[task.checklist] = with_ticks(after, task.checklist, {each.id for each in members})
    transaction.apply(root, run, expected, files)
    return files


def _require_unchanged(members: tuple[Task, ...], before: Tree, now: Tree) -> None:
    path = members[0].checklist

    def as_written(tree: Tree) -> dict[str, Task]:
        tasks = (task_of(each, path, at) for at, each in enumerate(entries(path, tree.get(path) or b""), 1))
        return {task.id: replace(task, line=0) for task in tasks}

    old, new = as_written(before), as_written(now)
    for task in members:
        if new.get(task.id) != old[task.id] or new[task.id].text != task.text:
            raise Conflict(f"{task.id} changed in {path} while sdd was working, so nothing was written.")


def _records(
    start: Change, members: tuple[Task, ...], attempt: Attempt, after: Tree, status: str, model: str
) -> dict[str, Record | None]:
    assert attempt.candidate
    gates, digests = attempt.verdict.gates, Digests(after)
    written = [test for path in filter(is_test_module, attempt.candidate.files) for test in _tests_in(after, path)]
    proof: Record = {
        "status": status,
        "by": model,
        "gates": {gate.name: gate.status for gate in gates},
        "counts": _counts(gates),
        "written_by_model": written,
    }
    requirements = requirements_of(after, members[0].spec)
    return {
        each.id: new_record(each, start.hub, digests, requirements, tests_of(each, proof), **proof) for each in members
    }


def _counts(gates: tuple[GateResult, ...]) -> dict[str, int]:
    """Several gates may run tests."""
    counts: Counter[str] = Counter()
    for gate in gates:
        counts.update(
            {name: each for name, each in gate.outcome.figures.items() if name in _COUNTS and isinstance(each, int)}
        )
    return dict(counts)


def _tests_in(tree: Tree, path: str) -> list[str]:
    """One by one, so that a later task can add to the file without making this one stale."""
    names = [name for name in parse(tree.text(path)).by_name if "." not in name] if is_python(path) else []
    return [f"{path}::{name}" for name in names if name.startswith(("test", "Test"))] or [path] * (path in tree)


def commit(start: Change, task: Task, attempt: Attempt, status: str, model: str, paths: list[str]) -> str:
    passed = [gate.name for gate in attempt.verdict.gates if gate.status == "passed"]
    name = f"{task.spec} {task.id}".strip()
    trailers = {"Task": name, "Evidence": status, "Gates": ", ".join(passed), "Model": model}
    subject = " ".join(" ".join(each.text for each in task.members or (task,)).split())
    body = f"{subject}\n\n" if len(subject) > 72 else ""
    subject = subject if len(subject) <= 72 else f"{subject[:69]}..."
    footer = "\n".join(f"Sdd-{name}: {value}" for name, value in trailers.items())
    return history.commit_paths(start.project.repo, paths, f"{subject}\n\n{body}{footer}")
