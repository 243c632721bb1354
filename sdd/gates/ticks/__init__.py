"""A box that a change ticks must hold up. This is the `scope` gate's part in a person's change."""

from sdd.core.finding import Finding, Outcome
from sdd.core.task import Task
from sdd.gates.change import Change
from sdd.gates.ticks.digests import Digests, of_code, of_prose
from sdd.gates.ticks.evidence import Record, as_recorded, changes_since, evidence_of, evidence_path, tests_of
from sdd.gates.ticks.proof import failures, provable_by
from sdd.hub.checklist import entries, task_of
from sdd.hub.dialects import is_checklist
from sdd.hub.requirements import requirements_of
from sdd.hub.tasks import readable_tasks


def run(change: Change) -> Outcome:
    ticked = [each for path in filter(is_checklist, change.paths) for each in _newly_ticked(change, path)]
    if not ticked:
        return Outcome(skipped="no task was ticked")
    digests = Digests(change.after)
    claims = {}
    for task, record in ticked:
        # Anyone can write evidence, so where tests are run at all, it is not taken on trust.
        if "tests" in change.options.gates or not _is_current(change, task, record, digests):
            claims[as_recorded(task, record)] = provable_by(task, tests_of(task, record))
    findings = [
        Finding("scope", "unproven-tick", task.checklist, task.line, _message(task, problem), task.id)
        for task, problem in failures(change, claims).items()
    ]
    bare = [task.id for task, tests in claims.items() if not tests and not task.verify]
    notes = [f"Ticked with no tests to prove it: {', '.join(bare[:20])}."] if bare and not findings else []
    return Outcome(tuple(findings), notes=tuple(notes))


def _message(task: Task, problem: str) -> str:
    return f"{task.id} is ticked, but {problem}. Finish the task, or untick it."


def _newly_ticked(change: Change, path: str) -> list[tuple[Task, Record]]:
    """Each with its evidence. A ticked task that was only renumbered or reworded is not new."""
    was = change.origin(path)
    earlier = [task_of(each, was, 0) for each in entries(was, change.before.get(was) or b"") if each.done]
    ids, texts = {task.id for task in earlier}, {of_prose(task.text) for task in earlier}
    tasks = readable_tasks(change.after, path) if change.after.is_file(path) else []
    ticked = [
        task
        for task in tasks
        if task.done and task.kind != "heading" and task.id not in ids and of_prose(task.text) not in texts
    ]
    records = evidence_of(tasks, change.after.get(evidence_path(tasks[0]))) if ticked else {}
    return [(task, records.get(task.id, {})) for task in ticked]


def _is_current(change: Change, task: Task, record: Record, digests: Digests) -> bool:
    if record.get("code") != of_code(change.after, as_recorded(task, record)):
        return False
    return not changes_since(record, task, digests, requirements_of(change.after, task.spec))
