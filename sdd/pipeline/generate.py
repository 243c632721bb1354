"""`sdd generate`: a checklist's open tasks, in order, each applied whole or not at all."""

import re
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace

from sdd import __version__, models
from sdd.core.errors import SddError
from sdd.core.model import Model
from sdd.core.result import FINISHED, RunResult, TaskResult
from sdd.core.rules import Hub
from sdd.core.task import Task
from sdd.core.text import digest
from sdd.pipeline import acceptance
from sdd.pipeline.agenda import Agenda, agenda_for
from sdd.pipeline.briefing import starting_change
from sdd.pipeline.budget import Purse, Stopped
from sdd.pipeline.caller import finished_calls
from sdd.pipeline.mcp_contracts import refresh_contracts
from sdd.pipeline.task_work import Means, TaskWork
from sdd.pipeline.track_record import TrackRecord
from sdd.pipeline.waves import together, waves
from sdd.prompt.masking import Mask
from sdd.prompt.wording import fingerprint
from sdd.report.generation import task_data
from sdd.workspace import starting_point, transaction
from sdd.workspace.diff import patch
from sdd.workspace.files import write_atomically
from sdd.workspace.journal import FORMAT, Listener, Log, Run, runs
from sdd.workspace.project import Project
from sdd.workspace.sandbox.canary import prove
from sdd.workspace.secrets import redact


@dataclass(frozen=True)
class Order:
    """What the caller asks for. Whatever it leaves empty comes from [tool.sdd]."""

    spec: str | None = None
    tasks: tuple[str, ...] = ()
    model: str = ""
    escalate: tuple[str, ...] = ()
    max_attempts: int = 0
    sandbox: bool = True
    commit: bool = False
    jobs: int = 0
    temperature: float = 0.0  # the least that any call uses
    sample: int = 0  # tells one run of a task from another, for pass@k
    ask: str = ""  # a task that is in no checklist
    writes: tuple[str, ...] = ()
    tests: tuple[str, ...] = ()

    def agenda(self, project: Project) -> Agenda:
        return agenda_for(project, self.spec, self.tasks, self.ask, self.writes, self.tests)

    def ladder(self, hub: Hub) -> tuple[str, ...]:
        """`--model` replaces the whole ladder, so that code goes to no model but the one named."""
        first, rest = (self.model, ()) if self.model else (hub.settings.model, hub.settings.escalate)
        if not first:
            raise SddError("No model is chosen. Pass --model, or set `model` in [tool.sdd] (`sdd init` does).")
        return first, *(self.escalate or rest)


def generate(
    project: Project,
    order: Order,
    listeners: Sequence[Listener] = (),
    load_model: Callable[[str], Model] = models.load,
    draw_up: Callable[[Project], Agenda] | None = None,  # for a caller that has read the contracts already
) -> RunResult:
    with transaction.exclusive(project.root):
        for path in () if draw_up else refresh_contracts(project):
            for listener in listeners:
                listener({"kind": "contract", "path": path})
        agenda = (draw_up or order.agenda)(project)
        if not agenda.tasks:
            return RunResult("", ())
        loaded = {name: load_model(name) for name in order.ladder(agenda.hub)}
        if order.sandbox:
            prove()
        work = _Work(project, order, agenda, loaded, listeners)
        try:
            result = work.through_tasks()
        except KeyboardInterrupt:
            work.means.purse.close()
            work.run.record("end", status="interrupted")
            raise
        work.run.record("end", status=result.status)
        return result


class _Work:
    def __init__(
        self, project: Project, order: Order, agenda: Agenda, loaded: dict[str, Model], listeners: Sequence[Listener]
    ) -> None:
        self.project, self.order, self.agenda = project, order, agenda
        self.tree, self.hub = agenda.tree, agenda.hub
        settings = self.hub.settings
        earlier = runs(project.root)
        record = TrackRecord(earlier)
        self.means = Means(
            order.ladder(self.hub),
            loaded,
            order.max_attempts or settings.max_attempts,
            Purse(settings.budget),
            Mask(),
            finished_calls(earlier),
            record.unhelped,
            order.temperature,
            order.sample,
        )
        self.run = Run.start(project.root, [*listeners, record])
        self.run.known_secrets = self.means.mask.known
        self.results: list[TaskResult] = []

    def through_tasks(self) -> RunResult:
        self._record_start()
        for wave in waves(self.agenda.tasks, self.order.jobs or self.hub.settings.jobs):
            waiting = {task: self._reason_to_wait(task) for task in wave}
            works = {task: self._begin(task) for task in wave if not waiting[task]}
            together(lambda work: work.solve(self.tree), list(works.values()))
            for task in wave:
                result = (
                    self._finish(works[task]) if task in works else TaskResult(task, "waiting", advice=waiting[task])
                )
                self._log(task).record("done", result=task_data(result), diff=result.diff)
                self.results.append(result)
        return RunResult(self.run.id, tuple(self.results))

    def _record_start(self) -> None:
        self.run.record(
            "run",
            format=FORMAT,
            command="generate",
            sdd=__version__,
            order=asdict(self.order),
            ladder=self.means.ladder,
            max_attempts=self.means.max_attempts,
            prompt=fingerprint(),
            rules=_rules_digest(self.hub),
            head=self.project.repo.resolve("HEAD"),
            tasks=[[task.spec, task.id] for task in self.agenda.tasks],
        )

    def _log(self, task: Task) -> Log:
        return Log(self.run, spec=task.spec, task=task.id)

    def _reason_to_wait(self, task: Task) -> str:
        unfinished = [each for each in self.results if each.status not in FINISHED]
        if before := [
            each.task.id for each in unfinished if each.task.checklist == task.checklist and each.task.id in task.after
        ]:
            return f"It comes after {', '.join(before)}."
        ended = any(each.status == "errored" or each.stop.startswith("budget-") for each in unfinished)
        return "The run stopped before its turn." if ended else ""

    def _begin(self, task: Task) -> TaskWork:
        starting_point.save(self.project.repo, self.run, task.spec, task.id, self.tree)
        start = starting_change(self.project, self.tree, self.hub, task, sandbox=self.order.sandbox)
        return TaskWork(start, task, self.means, self._log(task))

    def _finish(self, work: TaskWork) -> TaskResult:
        if not work.ending and work.start.before is not self.tree:
            work.solve(self.tree)  # together with the tasks that were applied meanwhile
        if not work.ending:
            try:
                return work.account(self._accept(work))
            except transaction.Conflict as conflict:
                work.stop(Stopped("conflict", f"{conflict} Run again to start from the edited files."))
            except (SddError, OSError) as error:
                work.stop(error)
        assert work.ending
        result = work.account(work.ending)
        if text := _patch(work):
            file = self.run.folder / f"{len(self.results) + 1}.patch"
            write_atomically(file, text, 0o600)
            result = replace(result, patch=file.relative_to(self.project.root).as_posix())
        return result

    def _accept(self, work: TaskWork) -> TaskResult:
        task, attempt = work.task, work.leader
        assert attempt
        evidence = acceptance.strength(task, attempt)
        written = acceptance.accept(work.start, attempt, evidence, work.model, self.run)
        self.tree = self.tree.with_files(written)
        diff = redact(_patch(work).decode(errors="replace"), also=self.means.mask.known)
        result = TaskResult(task, "accepted", diff=diff)
        if evidence == "unverified":
            advice = "It passed the other gates, but has no `tests` to prove that it works."
            result = replace(result, status="unverified", advice=advice)
        elif not task.tests and work.tests.files:
            result = replace(result, advice=f"Its tests were made from the spec. Read {', '.join(work.tests.files)}.")
        try:
            if self.order.commit:
                acceptance.commit(work.start, task, attempt, evidence, work.model, list(written))
        except SddError as error:
            return replace(result, status="errored", stop="environment", advice=redact(str(error)))
        return result


def _patch(work: TaskWork) -> bytes:
    before, attempt = work.start.before, work.leader
    return patch(before, before.with_files(attempt.candidate.files)) if attempt and attempt.candidate else b""


def _rules_digest(hub: Hub) -> str:
    """Of what the hub asks for, and not of where it is written."""
    layers = repr((hub.rules, hub.thresholds, hub.domains, hub.waivers))
    return digest(re.sub(r"origin='[^']*'", "", layers))[:12]
