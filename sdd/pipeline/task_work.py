"""One task, from its starting tree to an accepted candidate or a reason to stop. It writes nothing."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace

from sdd.core.errors import SddError
from sdd.core.model import Model, Reply
from sdd.core.result import TaskResult
from sdd.core.task import Candidate, Task
from sdd.gates.change import Change
from sdd.gates.tests import already_passing, verify_commands
from sdd.pipeline.breaker import Attempt, best
from sdd.pipeline.briefing import context_for
from sdd.pipeline.budget import Purse, Stopped
from sdd.pipeline.caller import Caller
from sdd.pipeline.proposer import NOTHING, Proposer
from sdd.pipeline.scoping import refuse_if_not_code
from sdd.pipeline.solve import Loop, within
from sdd.pipeline.spec_tests import example_tests, frozen, objection, wants_tests
from sdd.prompt.masking import Mask
from sdd.prompt.reply import Unusable
from sdd.workspace.journal import Log
from sdd.workspace.secrets import redact
from sdd.workspace.tree import Tree


@dataclass(frozen=True)
class Means:
    """What a run's tasks share."""

    ladder: tuple[str, ...]
    models: dict[str, Model]
    max_attempts: int
    purse: Purse
    mask: Mask
    paid_for: dict[str, Reply]
    unhelped: Callable[[], list[str]]  # the models that findings have not helped so far
    temperature: float = 0.0
    sample: int = 0


class TaskWork:
    def __init__(self, start: Change, task: Task, means: Means, log: Log) -> None:
        self.start, self.task, self.means, self.log = start, task, means, log
        self.caller = Caller(means.models, means.purse, means.mask, means.paid_for)
        self.attempts: list[Attempt] = []
        self.tests = NOTHING  # those that come from the spec
        self.ending: TaskResult | None = None  # set if there is nothing to apply
        self._drafted, self._unhelped = False, means.unhelped()
        self._started = time.monotonic()

    def solve(self, tree: Tree) -> None:
        """Given a newer tree, it judges its accepted candidate there, and goes on if that no longer passes."""
        self.start = replace(self.start, before=tree, after=tree)
        try:
            if not self.attempts:
                scope = self.task.writes * ("writes" in self.task.inferred)
                self.log.record("task", text=self.task.text, scope=scope, unhelped=self._unhelped)
                refuse_if_not_code(self.task)
                self.ending = self._prepare()
            if not self.ending:
                means = self.means
                Loop(
                    self._proposer(),
                    means.ladder,
                    means.max_attempts,
                    means.purse,
                    self.log,
                    self.attempts,
                    self._unhelped,
                ).run()
        except (Stopped, SddError) as error:
            self.stop(self.means.purse.overdue() or error)

    def _proposer(self) -> Proposer:
        start, means = frozen(self.start, self.tests), self.means
        assert start.brief
        # Examples are in the prompt already, as part of the spec.
        context = context_for(start if self._drafted else self.start, means.mask)
        return Proposer(start, start.brief.task, context, self.caller, means.mask, means.temperature, means.sample)

    def _prepare(self) -> TaskResult | None:
        task, proposer = self.task, self._proposer()
        self.tests = example_tests(self.start, proposer.context)
        start = within(frozen(self.start, self.tests), self.means.purse.seconds_left())
        if already_passing(start) and task.tests and task.kind != "refactor":
            advice = "Its tests pass already. If it is done, run `sdd status --verify`. If not, add a test that fails."
            return TaskResult(task, "already-satisfied", advice=advice)
        if not task.writes:
            if task.verify and not task.tests and not list(verify_commands(start)):
                return TaskResult(
                    task, "already-satisfied", advice="Its `verify` commands pass. Tick it if it is done."
                )
            raise Stopped("nothing-to-write", "Its checks fail, and it lists no files under `writes`. Add them.")
        if not self.tests.files and wants_tests(start):
            self.tests, self._drafted = self._draft_tests(start, proposer), True
        if self.tests.files:
            self.log.record("tests", paths=list(self.tests.files), refused="")
        return None

    def _draft_tests(self, start: Change, proposer: Proposer) -> Candidate:
        """One try. Without good tests, the task goes on and can be no more than unverified."""
        try:
            tests = proposer.draft_tests(self.means.ladder[0], self.log)
            refused = objection(start, tests)
        except Unusable as fault:
            refused = str(fault)
        if refused:
            self.log.record("tests", paths=[], refused=refused)
        return NOTHING if refused else tests

    @property
    def leader(self) -> Attempt | None:
        """The accepted attempt or the best, with the tests that it was judged by."""
        if not self.attempts:
            return None
        attempt = self.attempts[best(self.attempts)]
        return replace(
            attempt, candidate=attempt.candidate and Candidate({**self.tests.files, **attempt.candidate.files})
        )

    @property
    def model(self) -> str:
        return self.means.ladder[self.attempts[-1].move.rung if self.attempts else 0]

    def stop(self, error: Exception) -> None:
        advice = redact(str(error), also=self.means.mask.known)
        if self.tests.files and self.attempts:
            advice += (
                f"\nIts tests include {', '.join(self.tests.files)}, made from the spec, which the patch holds too."
            )
        if isinstance(error, Stopped):
            self.ending = TaskResult(self.task, "blocked", error.reason, advice)
        else:
            self.ending = TaskResult(self.task, "errored", "environment", advice)

    def account(self, result: TaskResult) -> TaskResult:
        return replace(
            result,
            attempts=sum(each.verdict.status != "errored" for each in self.attempts),
            model=self.model,
            cost=self.caller.cost,
            seconds=time.monotonic() - self._started,
            verdict=self.leader.verdict if self.leader else result.verdict,
        )
