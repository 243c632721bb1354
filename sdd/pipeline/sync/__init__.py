"""`sdd sync`: after a contract changes, its types and the code that it broke are rewritten together, or not at all."""

import posixpath
import re
from dataclasses import replace

from sdd.core.errors import HubError, SddError
from sdd.core.finding import Finding
from sdd.core.paths import is_python
from sdd.core.rules import Hub, TypeFile
from sdd.core.survey import Difference, Survey
from sdd.core.task import Task
from sdd.core.text import digest, one_line
from sdd.gates.healing import with_old_contracts
from sdd.gates.typefiles import fault_of, generated
from sdd.hub.drafting import checklist_text
from sdd.hub.groups import joined
from sdd.hub.load import load_hub
from sdd.hub.tasks import load_tasks
from sdd.pipeline.agenda import Agenda, agenda_of
from sdd.pipeline.sync import affected
from sdd.pipeline.sync.versions import contract_changes, shapes_in, starting_commit
from sdd.workspace import transaction
from sdd.workspace.interpreter import find_interpreter, installed
from sdd.workspace.project import Project
from sdd.workspace.tree import Tree

_LISTED = 60  # differences, and findings, in the spec that the model reads


def survey(project: Project, base: str | None) -> Survey:
    """What has changed, what that broke, and what to write. It writes nothing, and calls no model."""
    repo, tree = project.repo, project.work_tree()
    hub = load_hub(tree, project.cache)
    tree = repo.from_disk(tree, hub.type_paths)
    types = {file.path: _types(project, tree, hub, file) for file in hub.types if fault_of(tree, file)}
    since = starting_commit(repo, tree, hub, base)
    old, new = repo.commit(since), tree.with_files(types)
    changes = contract_changes(old, new, hub)
    found = Survey(changes, types)
    if not (since and changes):
        return found
    if begun := [path for path in _checklists(new, changes) if path in new and _open_tasks(new, path)]:
        return replace(found, checklist=begun[0])
    broken, notes = affected.breakage(project, hub, with_old_contracts(new, hub, old), new)
    fields = {
        name: each.get("properties", ()) for path in changes for name, each in shapes_in(old, path).schemas.items()
    }
    names = affected.names_in((each for listed in changes.values() for each in listed), fields)
    stale, typed = affected.users(new, hub, changes, names)
    tasks = affected.tasks_for(new, broken, names, stale, typed)
    unproven = [path for path in stale if not any(path in task.writes for task in tasks)]
    found = replace(found, broken=tuple(broken), unproven=tuple(unproven), notes=notes)
    if not any(task.writes for task in tasks):
        return found
    path = _checklists(new, changes)[-1]
    return replace(found, checklist=path, papers=_papers(path, tasks, since, changes, broken))


def _types(project: Project, tree: Tree, hub: Hub, file: TypeFile) -> bytes:
    if fault_of(tree, file) == "handwritten-types":
        problem = f"sdd did not generate {file.path}, so it will not replace it. Delete it, or name another file."
        raise HubError(file.origin, problem)
    if project.repo.ignores(file.path):
        raise HubError(file.origin, f"git ignores {file.path}, so no gate would see it. Take it out of .gitignore.")
    if is_python(file.path) and file.style == "pydantic":
        python = find_interpreter(project.root, hub.settings.python, project.cache)
        if "pydantic" not in installed(python, project.cache):
            problem = (
                f"{file.path} needs pydantic, which {python.executable} lacks. Install it, or set `style: typeddict`."
            )
            raise HubError(file.origin, problem)
    return generated(tree, file)


def _checklists(tree: Tree, changes: dict[str, list[Difference]]) -> list[str]:
    """Those that were written for this very change, and then the path for a new one."""
    stem = re.sub(r"\W+", "-", posixpath.basename(next(iter(changes))).partition(".")[0])
    name = f"specs/sync-{stem}-{digest(changes)[:6]}"
    paths = [f"{name}/tasks.md"]
    while paths[-1] in tree:
        paths.append(f"{name}-{len(paths) + 1}/tasks.md")
    return paths


def _open_tasks(tree: Tree, checklist: str) -> list[Task]:
    return [task for task in load_tasks(tree, checklist, runnable=True) if not task.done]


def _papers(
    checklist: str, tasks: list[Task], since: str, changes: dict[str, list[Difference]], broken: list[Finding]
) -> dict[str, bytes]:
    def listed(items: list[str]) -> list[str]:
        rest = [f"- And {len(items) - _LISTED} more."] * (len(items) > _LISTED)
        return ["", *(f"- {one_line(each)}" for each in items[:_LISTED]), *rest, ""]

    lines = ["# A contract has changed", ""]
    for path, found in changes.items():
        lines += [f"In {one_line(path)}:", *listed([each.sentence for each in found])]
    lines += ["That broke:", *listed([f"{each.path}:{each.line}: {each.message}" for each in broken])]
    linked = [replace(task, since=since[:12], partners=(tasks[0].id,) * (task != tasks[0])) for task in tasks]
    return {
        posixpath.join(posixpath.dirname(checklist), "spec.md"): "\n".join(lines).encode(errors="replace"),
        checklist: checklist_text("Follow the changed contract", linked).encode(errors="replace"),
    }


def agenda(project: Project, found: Survey) -> Agenda:
    """One task, which brings the types and the checklist with it if it is accepted."""
    tree = project.work_tree()
    prepared = tuple((path, transaction.on_disk(project.root, path)) for path in found.files)
    tree = tree.with_files(found.files)
    task = replace(joined(_open_tasks(tree, found.checklist)), prepared=prepared)
    if not task.writes:
        raise SddError(f"{found.checklist} lists no file to write. Add them under `writes`.")
    return agenda_of(project, load_hub(tree, project.cache), tree, [task])


def write(project: Project, found: Survey) -> None:
    """The types and any checklist, as a run that `sdd undo` takes back."""
    if found.files:
        expected = {path: transaction.on_disk(project.root, path) for path in found.files}
        transaction.apply_as_run(project.root, "sync", expected, found.files)
