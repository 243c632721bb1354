"""What to try next, as a pure function of the attempts so far."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from sdd.core.finding import Verdict
from sdd.core.task import Candidate

# How far a candidate got. All the other fast gates are one stage, as they run together.
_STAGES = {"syntax": 1, "tests": 3, "coverage": 4, "mutation": 5}
_FAST_STAGE = 2


@dataclass(frozen=True)
class Move:
    kind: Literal["first", "repair", "rewrite", "restart", "escalate", "more-tests"]
    rung: int = 0  # on the ladder of models
    base: int | None = None  # the attempt to build on
    trip: str = ""  # what the breaker saw, if this is a way out


@dataclass(frozen=True)
class Attempt:
    move: Move
    candidate: Candidate | None  # None if the reply could not be used
    verdict: Verdict

    @property
    def faults(self) -> frozenset[tuple[str, str, str]]:
        return frozenset((each.path, each.rule, each.message) for each in self.verdict.findings)

    @property
    def stage(self) -> int:
        stages = (
            _STAGES.get("tests" if each.rule == "test-failed" else each.gate, _FAST_STAGE)
            for each in self.verdict.findings
        )
        return 0 if self.candidate is None else min(stages, default=len(_STAGES) + 2)

    @property
    def merit(self) -> tuple[int, int, int]:
        figures = [gate.outcome.figures.get(name) for gate in self.verdict.gates for name in ("covered", "killed")]
        return self.stage, -len(self.verdict.findings), sum(each for each in figures if isinstance(each, int))

    @property
    def lacks_only_tests(self) -> bool:
        return self.stage >= _STAGES["coverage"]

    @property
    def is_far_off(self) -> bool:
        """Whether it fails most of its task's tests."""
        failed = sum(each.gate == "tests" for each in self.verdict.findings)
        own = (gate.outcome.figures.get("own") for gate in self.verdict.gates)
        return any(isinstance(each, int) and 2 * failed > each for each in own)

    @property
    def cut_off(self) -> bool:
        return any(each.rule == "cut-off" for each in self.verdict.findings)


def best(attempts: Sequence[Attempt]) -> int:
    """Of equals, the earliest."""
    return max(range(len(attempts)), key=lambda at: attempts[at].merit)


def trip(attempts: Sequence[Attempt]) -> str:
    """How the last attempt shows that its model is stuck. Empty if it does not."""
    *earlier, last = attempts
    own = [each for each in earlier if each.move.rung == last.move.rung]
    if not own:
        return ""
    if last.candidate is not None and last.candidate == own[-1].candidate:
        return "same-candidate"
    if last.faults == own[-1].faults:
        return "same-findings"
    if any(last.faults == each.faults for each in own):
        return "oscillation"
    if last.candidate is not None and last.move.kind == "repair" and last.move.base is not None:
        base = attempts[last.move.base]
        if last.merit <= base.merit and last.faults - base.faults:
            return "traded-errors"
    return ""


def decide(
    attempts: Sequence[Attempt], cap: int, rungs: int, *, small: bool = False, unhelped: Collection[int] = ()
) -> Move | str:
    """The next move, or the reason to stop. Each model of the ladder has `cap` attempts.

    A `small` task is one function, which costs less to write again than to show. For such a task, the models
    on the `unhelped` rungs, which findings have not helped before, only start afresh.
    """
    if not attempts:
        return Move("first")
    rung, tripped, leader = attempts[-1].move.rung, trip(attempts), best(attempts)
    weak = attempts[leader].lacks_only_tests
    if weak:
        move = _more_tests(attempts, tripped)
    elif small and rung in unhelped:
        move = None if tripped and attempts[-1].move.trip else Move("restart", rung, None, tripped)
    else:
        move = _mend(attempts, tripped, small)
    if move and sum(each.move.rung == rung for each in attempts) < cap:
        return move
    if rung + 1 < rungs:
        reason = tripped or "max-attempts"
        return Move("more-tests", rung + 1, leader, reason) if weak else Move("escalate", rung + 1, None, reason)
    if weak:
        return "weak-tests"
    return "cut-off" if all(each.cut_off for each in attempts) else tripped or "max-attempts"


def _more_tests(attempts: Sequence[Attempt], tripped: str) -> Move | None:
    """The code passes its tests, so it is never touched again."""
    last = attempts[-1].move
    return None if tripped and last.trip else Move("more-tests", last.rung, best(attempts), tripped)


def _mend(attempts: Sequence[Attempt], tripped: str, small: bool) -> Move | None:
    last, leader = attempts[-1], best(attempts)
    rung = last.move.rung
    own = [each for each in attempts if each.move.rung == rung]
    if not tripped:
        repairs = [(each, attempts[at]) for each in own if each.candidate and (at := each.move.base) is not None]
        repairs += [(each, before) for before, each in pairwise(own) if each.move.kind == "rewrite"]
        if repairs and not any(after.merit > before.merit for after, before in repairs):
            return Move("restart", rung)  # feedback has gained this model nothing, and a fresh sample costs less
        if small and last.is_far_off:
            return Move("rewrite", rung)
        return Move("repair", rung, len(attempts) - 1 if last.candidate else last.move.base)
    first_trip = not any(each.move.trip for each in own[1:])
    if first_trip and attempts[leader].candidate and attempts[leader].faults != last.faults:
        return Move("repair", rung, leader, tripped)
    restarted = any(each.move.kind == "restart" for each in own)
    return None if restarted else Move("restart", rung, None, tripped)
