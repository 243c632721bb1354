"""What a change is reviewed against, and who wrote it."""

from dataclasses import dataclass

from sdd.core.rules import Hub, Rule
from sdd.core.task import Task
from sdd.gates.change import Change
from sdd.gates.ticks.evidence import evidence_path, read_evidence
from sdd.hub.checklist import checklists
from sdd.hub.scope import domains_for, rules_for
from sdd.hub.tasks import brief_for, load_tasks
from sdd.prompt.fences import fenced
from sdd.prompt.masking import Mask


@dataclass(frozen=True)
class Requirements:
    rules: tuple[Rule, ...]  # those that no gate checks
    text: str


def tasks_of(change: Change) -> list[Task]:
    """Those that write a changed file."""
    tasks = (task for path in checklists(change.after) for task in load_tasks(change.after, path))
    return [task for task in tasks if not set(task.writes).isdisjoint(change.paths)]


def authors(change: Change) -> set[str]:
    """The models that the change's own evidence names."""
    found = set()
    for path in {evidence_path(task) for task in tasks_of(change)}:
        old, new = (read_evidence(path, tree.get(path)) for tree in (change.before, change.after))
        found |= {str(entry.get("by")) for entry in new.values() if entry not in old.values()}
    return found


def requirements_for(change: Change, base: Hub, paths: list[str], mask: Mask) -> Requirements:
    """`base` is the hub from before the change, whose rules hold even if the change drops them."""
    tree, tasks = change.after, tasks_of(change)
    applying = (rule for hub in (change.hub, base) for path in paths for rule in rules_for(hub, path, False))
    rules = {rule.says: rule for rule in applying if not rule.enforced}.values()
    domains = [domain for path in paths for domain in domains_for(change.hub, path)]
    documents = [
        *(path for task in tasks for path in brief_for(task, change.hub, tree).documents),
        *(path for domain in domains for path in (*domain.decisions, *domain.contracts)),
    ]
    for path in documents:
        mask.learn(tree.text(path), path)
    listed = [*(f"- {task.text}" for task in tasks), *(f"- {rule.id}: {rule.advice}" for rule in rules)]
    parts = [
        fenced("", "\n".join(listed or ["- The code does what its names and documentation say."]), "Requirements:"),
        *(fenced(path, tree.text(path)) for path in dict.fromkeys(documents)),
    ]
    return Requirements(tuple(rules), "\n\n".join(parts))
