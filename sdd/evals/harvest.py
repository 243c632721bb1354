"""Tasks that went badly, turned into candidate cases under `.sdd/candidates/`. Only a person puts one in a suite."""

import io
import posixpath
import re
import shutil
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from ruamel.yaml import YAML

from sdd.core.errors import SddError, suggest
from sdd.core.task import Task
from sdd.core.text import digest, encode_like
from sdd.evals.suite import File, Files, load_case, write_files
from sdd.hub.load import load_hub
from sdd.pipeline.replay import task_in
from sdd.report.timeline import Timeline, Work, timeline
from sdd.source.splice import selected_tests
from sdd.workspace import starting_point
from sdd.workspace.journal import Run, data_folder, runs
from sdd.workspace.project import Project
from sdd.workspace.tree import EXECUTABLE, SUBMODULE, SYMLINK, Tree

# Stops that say nothing about the model, the prompt or the rules.
_ENVIRONMENT = (
    "environment",
    "conflict",
    "needs-dependency",
    "nothing-to-write",
    "needs-scope",
    "command",
    "manual",
    "budget-",
)


@dataclass(frozen=True)
class Gleaning:
    run: str
    spec: str
    task: str
    status: Literal["new", "duplicate", "set-aside"]
    why: str
    candidate: str = ""


def _home(root: Path) -> Path:
    return data_folder(root) / "candidates"


def candidates(root: Path) -> list[str]:
    return sorted(file.parent.name for file in root.glob(".sdd/candidates/*/case.yaml"))


def harvest(project: Project) -> Iterator[Gleaning]:
    for run in runs(project.root):
        recorded = timeline(run.events())
        for task in recorded.tasks:
            if trouble := _trouble(recorded, task):
                yield _glean(project, run, recorded, task, trouble)


def _trouble(run: Timeline, task: Work) -> str:
    if task.status in ("blocked", "errored"):
        return str(task.result["stop"])
    return "undone" if run.undone and task.accepted else ""


def _glean(project: Project, run: Run, recorded: Timeline, work: Work, trouble: str) -> Gleaning:
    if trouble.startswith(_ENVIRONMENT):
        return Gleaning(run.id, work.spec, work.id, "set-aside", f"{trouble}: {work.result['advice']}")
    try:
        start = starting_point.restore(project.repo, run, work.spec, work.id)
        task = task_in(start.tree, load_hub(start.tree, project.cache), recorded, work)
    except SddError as error:
        return Gleaning(run.id, work.spec, work.id, "set-aside", str(error))
    if withheld := sorted(set(start.uncopied) & {task.checklist, *task.writes, *task.reads, *task.test_files}):
        why = f"{withheld[0]} was uncommitted, and is large or holds a secret."
        return Gleaning(run.id, work.spec, work.id, "set-aside", why)
    name = _name(task, start.tree)
    # The mark outlives the candidate, so that one which a person has promoted or deleted does not come back.
    seen = _home(project.root) / ".seen" / name
    if seen.exists() or any(project.root.glob(f"evals/*/{name}")):
        return Gleaning(run.id, work.spec, work.id, "duplicate", trouble, name)
    folder = _home(project.root) / name
    shutil.rmtree(folder, ignore_errors=True)  # what an interrupted harvest left
    task, tree = _written_down(task, start.kept) if recorded.start["order"].get("writes") else (task, start.kept)
    write_files(folder, _case_files(run, task, trouble, tree))
    (folder / "hidden").mkdir(exist_ok=True)
    seen.parent.mkdir(exist_ok=True)
    seen.touch()
    left_out = f": without the uncommitted content of {', '.join(start.uncopied)}" if start.uncopied else ""
    return Gleaning(run.id, work.spec, work.id, "new", trouble + left_out, name)


def _name(task: Task, tree: Tree) -> str:
    """The same words, on the same files, are the same case, whatever else in the repository has changed."""
    paths = sorted({*task.writes, *task.reads, *task.test_files, f"{task.spec}/spec.md"})
    key = digest(task.text.split(), task.tests, task.verify, [(path, tree.text(path)) for path in paths])
    return re.sub(r"[^\w-]+", "-", f"{posixpath.basename(task.spec)}-{task.id}-{key[:8]}".lower()).strip("-")


def _written_down(task: Task, tree: Tree) -> tuple[Task, Tree]:
    """A task whose files were named on the command line needs a checklist of its own."""
    fields = {"writes": task.writes, "reads": task.reads, "tests": task.tests}
    lines = [
        f"- [ ] T1 {' '.join(task.text.split())}",
        *(f"  - {key}: {path}" for key in fields for path in fields[key]),
    ]
    written = replace(task, id="T1", checklist="specs/harvested/tasks.md")
    spec = tree.get(f"{task.spec}/spec.md")
    return written, tree.with_files(
        {written.checklist: "\n".join([*lines, ""]).encode(), f"{written.spec}/spec.md": spec}
    )


def _case_files(run: Run, task: Task, trouble: str, tree: Tree) -> Files:
    other_cases = tuple(path.removesuffix("case.yaml") for path in tree if path.endswith("/case.yaml"))
    modes: dict[str, Literal["executable", "link"]] = {EXECUTABLE: "executable", SYMLINK: "link"}
    repo = {
        path: File(tree.read(path), modes.get(entry.mode, "plain"))
        for path, entry in tree.entries.items()
        if entry.mode != SUBMODULE and not path.startswith(other_cases)
    }
    about = io.StringIO()
    YAML().dump(
        {
            "spec": task.spec,
            "tasks": [task.id],
            "about": task.text,
            "tags": ["harvested", trouble],
            "source": f"run {run.id}",
        },
        about,
    )
    # Code that was undone passed the task's own tests, so only a person can say what was wrong with it.
    own = [path for path in task.test_files if path in repo and trouble != "undone"]
    hidden = {path: selected_tests(tree.text(path), path, task.tests) for path in own}
    return {
        "case.yaml": File(about.getvalue().encode()),
        **{f"repo/{path}": file for path, file in repo.items()},
        **{f"hidden/{path}": File(encode_like(path, text, repo[path].data)) for path, text in hidden.items()},
    }


def promote(root: Path, name: str, suite: Path) -> Path:
    """Moves a candidate into a suite, if it is a whole case."""
    known = candidates(root)
    matching = [name] if name in known else [each for each in known if each.startswith(name)]
    if len(matching) != 1:
        fix = suggest(name, matching or known) if known else "`sdd eval harvest` makes them."
        raise SddError(f"`{name}` names {'several candidates' if matching else 'no candidate'}. {fix}")
    source, target = _home(root) / matching[0], suite / matching[0]
    load_case(source)
    if target.exists():
        raise SddError(f"{target} exists already. Remove it first.")
    suite.mkdir(parents=True, exist_ok=True)
    shutil.move(source, target)
    return target
