"""`sdd status --verify`: proving tasks with no model, so that anyone's work can earn its tick."""

from sdd.core.standing import Standing
from sdd.core.task import Brief, Task
from sdd.gates.change import Change, Options
from sdd.gates.ticks.digests import Digests
from sdd.gates.ticks.evidence import Record, as_recorded, evidence_path, new_record, with_records
from sdd.gates.ticks.proof import failures, provable_by
from sdd.hub.load import load_hub
from sdd.hub.tasks import with_ticks
from sdd.pipeline.agenda import named_tasks
from sdd.pipeline.status import features
from sdd.workspace import transaction
from sdd.workspace.project import Project
from sdd.workspace.secrets import redact


def verify(
    project: Project, spec: str | None, ids: tuple[str, ...], *, sandbox: bool, brief: Brief | None = None
) -> dict[str, str]:
    """Records what holds and withdraws what does not. Returns why each task that was tried fails, by its place."""
    with transaction.exclusive(project.root):
        tree = project.work_tree()
        books = [path for each in features(tree, spec) for path in (each.checklist, f"{each.spec}/evidence.json")]
        tree = project.repo.from_disk(tree, books)
        found = features(tree, spec)
        standings = [each for feature in found for each in feature.tasks]
        named = named_tasks([each.task for each in standings], ids)
        tried = [each for each in standings if (each.task in named if ids else _is_due(each))]
        subjects = {each.task: as_recorded(each.task, each.evidence) for each in tried}
        claims = {subjects[each.task]: provable_by(each.task, list(each.tests)) for each in tried}
        change = Change(project, tree, tree, load_hub(tree, project.cache), Options(("tests",), sandbox=sandbox), brief)
        failed, digests, files = failures(change, claims), Digests(tree), {}
        for feature in found:
            records: dict[str, Record | None] = {}
            for each in (each for each in feature.tasks if each.task in subjects):
                task = subjects[each.task]
                if task in failed and each.evidence:
                    records[task.id] = None
                elif task not in failed and each.status != "verified" and _has_proof(task, claims[task]):
                    written = each.evidence.get("written_by_model", [])
                    proof = {"status": "verified", "by": "sdd status --verify", "written_by_model": written}
                    requirements = list(feature.requirements)
                    records[task.id] = new_record(task, change.hub, digests, requirements, claims[task], **proof)
            if records:
                path = evidence_path(feature.tasks[0].task)
                files[path] = with_records([each.task for each in feature.tasks], tree.get(path), records)
                files[feature.checklist] = with_ticks(tree, feature.checklist, set(filter(records.get, records)))
        if files:
            transaction.apply_as_run(project.root, "status", {path: tree.get(path) for path in files}, files)
    return {task.place: redact(problem) for task, problem in failed.items()}


def _has_proof(task: Task, tests: list[str]) -> bool:
    """Commands alone prove a task only if it writes no code."""
    return bool(tests or (task.verify and not task.writes))


def _is_due(standing: Standing) -> bool:
    """An open task is ticked unasked only on tests that it lists itself, and that its work makes pass."""
    task = standing.task
    if task.done:
        return task.kind != "heading"
    return _has_proof(task, list(task.tests)) and task.kind != "refactor" and "tests" not in task.inferred
