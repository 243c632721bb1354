"""Checklists, checked against the repository and put in order."""

import posixpath
import re
from dataclasses import replace
from graphlib import CycleError

from sdd.core.errors import HubError, SddError, suggest
from sdd.core.model import estimate_tokens
from sdd.core.paths import file_of, other_language
from sdd.core.rules import Hub
from sdd.core.task import NOT_CODE, Brief, Task
from sdd.hub.background import background
from sdd.hub.checklist import Entry, checklists, entries, task_of, tick
from sdd.hub.dialects import dialect_of
from sdd.hub.foreign import interpreted
from sdd.hub.groups import ordered
from sdd.hub.reading import existing, inside
from sdd.hub.scope import domains_for, rules_for
from sdd.workspace.tree import Tree

KINDS = ["feature", "refactor", "command", "manual"]
_CONTRACT_SHARE = 8
_DOCUMENTS_SHARE = 2  # a feature's documents get at most this fraction of the prompt


def find_checklists(tree: Tree, spec: str | None) -> list[str]:
    """`spec` is a feature's name, its folder, or a file in it."""
    found = checklists(tree)
    if spec is None:
        if not found:
            raise SddError("There is no checklist. Write one at specs/<feature>/tasks.md.")
        return found
    wanted = posixpath.normpath(spec.replace("\\", "/"))
    folder = posixpath.dirname(wanted) if wanted.endswith(".md") else wanted
    chosen = [path for path in found if f"/{posixpath.dirname(path)}".endswith(f"/{folder}")]
    if not chosen:
        names = [posixpath.dirname(path) for path in found]
        fix = suggest(folder, names) if names else "Write one at specs/<feature>/tasks.md."
        raise SddError(f"There is no checklist for `{spec}`. {fix}")
    return chosen


def load_tasks(tree: Tree, path: str, *, runnable: bool = False) -> list[Task]:
    """In dependency order, and otherwise as written. If `runnable`, each open task's inputs must exist by its turn."""
    written = entries(path, tree.read(existing(tree, path, f"{path}:1")))
    tasks = [_checked(tree, task_of(entry, path, position), entry) for position, entry in enumerate(written, 1)]
    by_id: dict[str, Task] = {}
    for task in tasks:
        if (twin := by_id.setdefault(task.id.lower(), task)) is not task:
            raise HubError(task.place, f"the ID {task.id} is already used at {twin.place}. Give this task another.")
    is_foreign = dialect_of(path, source := tree.text(path)) != "sdd"
    if is_foreign:
        tasks = interpreted(tree, list(zip(tasks, written, strict=True)), source)
    entry_of = {task.id: entry for task, entry in zip(tasks, written, strict=True)}
    by_id = {task.id.lower(): task for task in tasks}
    tasks = _in_order([_linked(task, entry_of[task.id], by_id) for task in tasks], entry_of)
    if runnable:
        _check_open_tasks(tree, tasks, entry_of, is_foreign)
    return tasks


def _places(task: Task, entry: Entry, key: str) -> list[tuple[str, str]]:
    return [(value, f"{task.checklist}:{line}") for value, line in entry.fields.get(key, ())]


def _checked(tree: Tree, task: Task, entry: Entry) -> Task:
    if task.kind not in KINDS:
        raise HubError(_places(task, entry, "kind")[-1][1], f"unknown kind `{task.kind}`. {suggest(task.kind, KINDS)}")
    writes, reads, tests = (
        tuple(dict.fromkeys(plain(tree, *each) for each in _places(task, entry, key)))
        for key in ("writes", "reads", "tests")
    )
    return replace(task, writes=writes, reads=reads, tests=tests)


def plain(tree: Tree, written: str, place: str) -> str:
    path, colons, node = written.partition("::")
    return inside(tree, path, place) + colons + node


def _linked(task: Task, entry: Entry, by_id: dict[str, Task]) -> Task:
    """With other tasks' IDs spelt as they spell them. To come after a heading is to come after all below it."""
    for name, place in (*_places(task, entry, "after"), *_places(task, entry, "with")):
        if name.lower() not in by_id:
            known = [each.id for each in by_id.values()][:20]
            raise HubError(place, f"there is no task `{name}`. {suggest(name, known)}")

    def leaves(name: str) -> list[str]:
        other = by_id[name.lower()]
        return [leaf for child in other.children for leaf in leaves(child)] or [other.id]

    if not task.after and not task.partners:
        return task
    after = (leaf for name in task.after if task.id not in by_id[name.lower()].children for leaf in leaves(name))
    return replace(task, after=tuple(after), partners=tuple(by_id[name.lower()].id for name in task.partners))


def _in_order(tasks: list[Task], entry_of: dict[str, Entry]) -> list[Task]:
    try:
        return ordered(tasks)
    except CycleError as error:
        cycle = error.args[1]
        entry = entry_of[cycle[0]]
        line = entry.fields["after"][0][1] if entry.fields.get("after") else entry.line
        raise HubError(
            f"{tasks[0].checklist}:{line}", f"`after` makes a cycle: {' -> '.join(cycle)}. Remove one of the links."
        ) from None


def _check_open_tasks(tree: Tree, tasks: list[Task], entry_of: dict[str, Entry], is_foreign: bool) -> None:
    planned: set[str] = set()
    for task in (each for each in tasks if not each.done and each.kind not in NOT_CODE):
        if not task.text:
            raise HubError(task.place, f"{task.id} does not say what to do. Add a sentence after the ID.")
        if not (task.writes or task.verify or task.tests or is_foreign):
            raise HubError(task.place, f"{task.id} names no files. Add a line `  - writes: path/to/file.py` under it.")
        listed = {
            key: [(plain(tree, value, place), place) for value, place in _places(task, entry_of[task.id], key)]
            for key in ("writes", "reads", "tests")
        }
        for path, place in listed["writes"]:
            check_output(tree, task, path, place)
        for path, place in (*listed["reads"], *listed["tests"]):
            if file_of(path) not in planned:
                check_input(tree, path, place)
        planned.update(task.writes)


def _is_folder(tree: Tree, path: str) -> bool:
    return path not in tree and any(other.startswith(f"{path}/") for other in tree)


def check_output(tree: Tree, task: Task, path: str, place: str) -> None:
    if re.search(r"[*?]|::", path) or path == "." or _is_folder(tree, path):
        raise HubError(place, f"`{path}` is not one file. List each file that the task may write.")
    if path in task.test_files:
        raise HubError(place, f"`{path}` is under `tests` too, and those are frozen. Remove it from one of them.")
    if path == task.checklist or path.startswith("rules/"):
        raise HubError(place, f"`{path}` is part of the hub, which a model never writes. Edit it yourself.")


def check_input(tree: Tree, path: str, place: str) -> None:
    file, _, node = path.partition("::")
    if _is_folder(tree, file):
        raise HubError(place, f"`{file}` is a folder. List its files.")
    existing(tree, file, place)
    name = node.partition("[")[0].rpartition("::")[2]
    if (
        name
        and "::" not in node
        and not other_language(file)
        and not re.search(rf"\b{re.escape(name)}\b", tree.text(file))
    ):
        raise HubError(place, f"{file} has no test `{name}`. Correct the name.")


def with_ticks(tree: Tree, path: str, ids: set[str]) -> bytes:
    """The checklist with these tasks ticked, and each heading that they complete."""
    data, tasks = tree.read(path), load_tasks(tree, path)
    ticked, settled = set(ids), {task.id for task in tasks if task.done or task.optional}
    for task in sorted(tasks, key=lambda each: -each.line):
        if ticked.intersection(task.children) and (ticked | settled).issuperset(task.children):
            ticked.add(task.id)
        if task.id in ticked:
            data = tick(data, task.line)
    return data


def require_readable(before: Tree, after: Tree, path: str) -> None:
    """A change may not break a checklist. One that was broken already does not block it."""
    try:
        load_tasks(after, path)
    except HubError:
        if not before.is_file(path) or _loads(before, path):
            raise


def _loads(tree: Tree, path: str) -> bool:
    try:
        load_tasks(tree, path)
    except HubError:
        return False
    return True


def pending_tests(tree: Tree) -> list[str]:
    """The tests of open tasks: written first, and not expected to pass yet."""
    return [test for task in _open_tasks(tree) for test in task.tests]


def planned_files(tree: Tree) -> list[str]:
    return [path for task in _open_tasks(tree) for path in task.writes]


def _open_tasks(tree: Tree) -> list[Task]:
    return [task for path in checklists(tree) for task in readable_tasks(tree, path) if not task.done]


def readable_tasks(tree: Tree, path: str) -> list[Task]:
    """A broken checklist excuses nothing. It is reported to whoever changes it or generates from it."""
    try:
        return load_tasks(tree, path)
    except HubError:
        return []


def brief_for(task: Task, hub: Hub, tree: Tree) -> Brief:
    rules = [rule for path in task.writes for rule in rules_for(hub, path, generated=True)]
    domains = tuple(dict.fromkeys(domain for path in task.writes for domain in domains_for(hub, path)))
    decisions = [path for domain in domains for path in domain.decisions if tree.is_file(path)]
    documents, steering = background(tree, task, hub.settings.context_tokens // _DOCUMENTS_SHARE)
    shown = tuple(dict.fromkeys(decisions + documents))
    types = tuple(path for domain in domains for path in domain.contracts if path in hub.type_paths)
    return Brief(task, tuple(dict.fromkeys(rules + steering)), domains, shown, _unshown(task, hub, tree), types)


def _unshown(task: Task, hub: Hub, tree: Tree) -> tuple[str, ...]:
    """Types in another language than the task's, and a long document for which its types can stand."""
    languages = {other_language(path) for path in task.writes}
    useful = [each for each in hub.types if other_language(each.path) in languages and each.path in tree]
    room = 0 if task.since else hub.settings.context_tokens // _CONTRACT_SHARE
    replaced = [each.contract for each in useful if estimate_tokens(tree.text(each.contract)) > room]
    return (*(each.path for each in hub.types if each not in useful), *replaced)
