"""The loop: propose, judge, and let the breaker choose what comes next. It writes nothing."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from sdd.core.errors import ToolError
from sdd.core.finding import GateResult, Outcome, Verdict
from sdd.core.task import Candidate
from sdd.gates.change import Change
from sdd.pipeline.breaker import Attempt, Move, best, decide
from sdd.pipeline.budget import Purse
from sdd.pipeline.judge import judge
from sdd.pipeline.proposer import Proposer
from sdd.pipeline.stops import stopped
from sdd.prompt.reply import Unusable
from sdd.report.data import verdict_data
from sdd.workspace.diff import patch
from sdd.workspace.journal import Log


@dataclass(frozen=True)
class Loop:
    proposer: Proposer
    ladder: tuple[str, ...]
    max_attempts: int
    purse: Purse
    log: Log
    attempts: list[Attempt]
    unhelped: Collection[str]  # the models that findings have not helped

    def run(self) -> Attempt:
        """The accepted attempt. Raises Stopped, or SddError for a fault of the environment."""
        if self.attempts and self._settles(self._judged_again(self.attempts.pop())):
            return self.attempts[-1]
        while isinstance(move := self._next_move(), Move):
            model, log = self.ladder[move.rung], self.log.within(attempt=len(self.attempts) + 1)
            log.record("attempt", move=move.kind, trip=move.trip, model=model)
            try:
                candidate = self.proposer.propose(model, move, self.attempts, log)
                attempt = Attempt(move, candidate, self._judge(candidate, log))
            except Unusable as fault:
                rejected = GateResult(fault.finding.gate, Outcome((fault.finding,)))
                attempt = Attempt(move, None, Verdict((rejected,)))
            if self._settles(attempt):
                return attempt
        start = self.proposer.start
        raise stopped(move, self.attempts[best(self.attempts)].verdict, start.before, start.python)

    def _next_move(self) -> Move | str:
        has_agent = any(model.startswith("command:") for model in self.ladder)  # it mends its own files
        small = self.proposer.context.is_one_function and not has_agent
        unhelped = [rung for rung, model in enumerate(self.ladder) if model in self.unhelped]
        return decide(self.attempts, self.max_attempts, len(self.ladder), small=small, unhelped=unhelped)

    def _settles(self, attempt: Attempt) -> bool:
        self.attempts.append(attempt)
        self.log.record("verdict", attempt=len(self.attempts), **verdict_data(attempt.verdict))
        self.purse.seconds_left()  # gates that were hurried prove less
        if broken := next((gate for gate in attempt.verdict.gates if gate.error), None):
            raise ToolError(f"The {broken.name} gate could not run: {broken.error}")
        return attempt.verdict.status == "passed"

    def _judged_again(self, accepted: Attempt) -> Attempt:
        """On a tree that has changed since it was accepted."""
        assert accepted.candidate
        return replace(
            accepted, verdict=self._judge(accepted.candidate, self.log.within(attempt=len(self.attempts) + 1))
        )

    def _judge(self, candidate: Candidate, log: Log) -> Verdict:
        change = self._change(candidate)
        log.record("candidate", id=candidate.id, diff=patch(change.before, change.after).decode(errors="replace"))
        if known := next((each for each in self.attempts if each.candidate == candidate), None):
            return known.verdict
        return judge(change, lambda gate: log.record("gate", name=gate.name, status=gate.status, seconds=gate.seconds))

    def _change(self, candidate: Candidate) -> Change:
        start, task = within(self.proposer.start, self.purse.seconds_left()), self.proposer.task
        assert start.brief
        if self.proposer.extra_tests in candidate.files:
            task = replace(task, writes=(*task.writes, self.proposer.extra_tests))
        return replace(start, after=start.before.with_files(candidate.files), brief=replace(start.brief, task=task))


def within(change: Change, seconds: float) -> Change:
    """The change, with no gate allowed to run past what is left of the budget."""
    settings = change.hub.settings
    settings = replace(
        settings,
        sandbox=replace(settings.sandbox, seconds=min(settings.sandbox.seconds, seconds)),
        mutation_seconds=min(settings.mutation_seconds, seconds),
    )
    return replace(change, hub=replace(change.hub, settings=settings))
