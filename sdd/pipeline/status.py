"""`sdd status`: what each tick rests on, and which requirements that proves."""

from dataclasses import replace

from sdd.core.errors import HubError
from sdd.core.standing import Feature, Standing
from sdd.core.task import Requirement, Task
from sdd.gates.ticks.digests import Digests
from sdd.gates.ticks.evidence import Record, changes_since, evidence_of, tests_of
from sdd.hub.checklist import checklists
from sdd.hub.requirements import covered, requirements_of
from sdd.hub.tasks import find_checklists, load_tasks
from sdd.workspace.tree import Tree


def features(tree: Tree, spec: str | None) -> list[Feature]:
    """A broken checklist is reported, and does not hide the others."""
    digests, found = Digests(tree), []
    for path in checklists(tree) if spec is None else find_checklists(tree, spec):
        try:
            found.append(_feature(tree, path, digests))
        except HubError as error:
            found.append(Feature(path, problem=str(error)))
    return found


def _feature(tree: Tree, checklist: str, digests: Digests) -> Feature:
    spec = checklist.rpartition("/")[0]
    tasks = load_tasks(tree, checklist)
    records = evidence_of(tasks, tree.get(f"{spec}/evidence.json"))
    requirements = requirements_of(tree, spec)
    standings: dict[str, Standing] = {}
    for task in sorted(tasks, key=lambda each: -each.line):  # headings after their children
        standing = _standing(task, records.get(task.id, {}), digests, requirements)
        if task.done and task.children:
            below = [standings[name] for name in task.children]
            proved = all(each.status == "verified" for each in below if each.task.done or not each.task.optional)
            standing = replace(standing, status="verified" if proved else "unverified")
        standings[task.id] = standing
    return Feature(checklist, tuple(reversed(standings.values())), tuple(requirements))


def _standing(task: Task, record: Record, digests: Digests, requirements: list[Requirement]) -> Standing:
    covers, tests = tuple(each.id for each in covered(task, requirements)), tuple(tests_of(task, record))
    if not (task.done and record):
        return Standing(task, "unverified" if task.done else "open", covers, tests, record)
    changed = changes_since(record, task, digests, requirements)
    status = "stale" if changed else "verified" if record["status"] == "verified" else "unverified"
    return Standing(task, status, covers, tests, record, changed)
