"""A past run's replies, put through today's loop and gates. It calls no model and changes none of the user's files."""

import tempfile
from collections.abc import Generator, Iterable
from dataclasses import replace
from pathlib import Path

from sdd.core.errors import SddError
from sdd.core.model import End, Model, Request, Usage
from sdd.core.result import TaskResult
from sdd.core.rules import Hub
from sdd.core.task import Task
from sdd.core.text import digest
from sdd.hub.load import load_hub
from sdd.pipeline.agenda import recorded_task
from sdd.pipeline.briefing import starting_change
from sdd.pipeline.budget import Purse, Stopped
from sdd.pipeline.task_work import Means, TaskWork
from sdd.prompt.masking import Mask
from sdd.report.generation import task_data
from sdd.report.replays import Replayed
from sdd.report.timeline import Timeline, Work, timeline
from sdd.workspace import starting_point
from sdd.workspace.journal import Event, Log, Run
from sdd.workspace.project import Project
from sdd.workspace.sandbox.canary import prove
from sdd.workspace.tree import Tree


class Recorded:
    """Gives one task's replies in the order in which they came, whatever it is asked."""

    def __init__(self, replies: Iterable[Event]) -> None:
        self._replies = iter(replies)

    def stream(self, request: Request) -> Generator[str | End, None, None]:
        reply = next(self._replies, None)
        if reply is None:
            raise Stopped("no-more-replies", "The loop would ask again, and the run recorded no more replies.")
        yield from reply["text"].splitlines(keepends=True)
        yield End(reply["cut_off"], Usage())


def replay(project: Project, run: Run, *, current_rules: bool, sandbox: bool) -> list[Replayed]:
    """Each task starts from the files that it started from then, so one task's new verdict does not touch the next."""
    recorded = timeline(run.events())
    tasks = [task for task in recorded.tasks if task.replies]
    if not tasks:
        raise SddError(f"Run {run.id} recorded no replies for a task, so there is nothing to judge again.")
    if sandbox:
        prove()
    results = []
    for task in tasks:
        start = starting_point.restore(project.repo, run, task.spec, task.id)
        tree = _under_current_rules(project, start.tree) if current_rules else start.tree
        notes = [
            f"{path} was not kept, as it is large or holds a secret, and has changed since." for path in start.missing
        ]
        if any(digest(each["text"])[:16] != each["digest"] for each in task.replies):
            notes.append("A reply held a secret. It was recorded, and is now judged, with the secret redacted.")
        results.append(Replayed(task, _again(project, recorded, task, tree, sandbox), tuple(notes)))
    return results


def task_in(tree: Tree, hub: Hub, run: Timeline, work: Work) -> Task:
    """The task as the run had it, with whatever the command line added."""
    order = run.start["order"]
    writes, tests = tuple(order.get("writes", ())), tuple(order.get("tests", ()))
    if order.get("ask"):
        return Task(work.id, order["ask"].strip(), "", 0, writes=writes, tests=tests)
    task = recorded_task(tree, hub, work.spec, work.id)
    if task is None:
        raise SddError(f"The checklist of {work.spec}, as far as it was kept, has no task {work.id}.")
    return replace(task, writes=writes) if writes else task


def _under_current_rules(project: Project, tree: Tree) -> Tree:
    now = project.work_tree()
    files = {*load_hub(now, project.cache).files, *(path for path in (*tree, *now) if path.startswith("rules/"))}
    return tree.taking(files, now)


def _again(project: Project, recorded: Timeline, then: Work, tree: Tree, sandbox: bool) -> Work:
    hub, ladder = load_hub(tree, project.cache), tuple(recorded.start["ladder"])
    task = task_in(tree, hub, recorded, then)
    models: dict[str, Model] = dict.fromkeys(ladder, Recorded(then.replies))
    means = Means(
        ladder,
        models,
        recorded.start["max_attempts"],
        Purse(hub.settings.budget),
        Mask(),
        {},
        lambda: then.start.get("unhelped", []),
    )
    with tempfile.TemporaryDirectory(prefix="sdd") as scratch:
        journal = Run(Path(scratch))
        journal.known_secrets = means.mask.known
        log = Log(journal, spec=then.spec, task=then.id)
        work = TaskWork(starting_change(project, tree, hub, task, sandbox=sandbox), task, means, log)
        work.solve(tree)
        result = work.ending or TaskResult(task, "accepted" if task.tests or work.tests.files else "unverified")
        if result.status == "errored":
            raise SddError(result.advice)
        log.record("done", result=task_data(result))
        return timeline(journal.events()).tasks[0]
