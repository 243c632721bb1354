"""What each of the loop's techniques added to an evaluation, mostly from its journals."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple
from unittest.mock import patch

import click

from benchmarks.environments import HOME
from benchmarks.generation.loops import TESTS, Result
from benchmarks.measuring import print_table
from sdd import models
from sdd.evals.bench import choose_interpreter, examine, laid_out
from sdd.evals.suite import Case
from sdd.evals.trial import Job, run_job, run_trial
from sdd.hub.load import load_hub
from sdd.pipeline.generate import Order
from sdd.pipeline.replay import Recorded
from sdd.pipeline.track_record import TrackRecord
from sdd.report.timeline import Try

_Row = tuple[object, ...]


class Trial(NamedTuple):
    case: Case
    outcome: str
    tries: list[Try]


def report(trials: list[Trial]) -> None:
    choose_interpreter()
    print_table(("Move", "Calls", "Tokens a call", "Closed early", "Accepted", "Solved"), _moves(trials))
    print_table(("Rejected by", "Wrong code", "Right code"), _beyond_the_tests(trials))
    accepted = [each for each in trials if each.outcome == "solved"]
    print(f"With no mechanical fixes, {sum(map(_passes_unmended, accepted))} of {len(accepted)} solutions pass.")


def resampled(case: Case, model: str, attempts: int) -> Result:
    """The loop as it runs once a repository's journals show that findings do not help this model."""
    job = Job(case, Order(model=model, max_attempts=attempts), (models.destination(model),), private=(HOME,))
    with patch.object(TrackRecord, "unhelped", lambda _: [model]):
        trial, _ = run_job(job)
    click.echo(f"sdd-resampling {case.id} {trial.outcome} {trial.calls} {trial.tokens}", err=True)
    return Result(trial.outcome, trial.tokens, trial.calls)


def _moves(trials: list[Trial]) -> Iterator[_Row]:
    kinds: dict[str, list[tuple[Try, str]]] = defaultdict(list)
    for trial in trials:
        for each in trial.tries:
            kinds[each.start["move"]].append((each, trial.outcome if each.status == "passed" else ""))
    for kind, tries in kinds.items():
        calls, outcomes = [call for each, _ in tries for call in each.calls], [outcome for _, outcome in tries]
        closed = sum(call.reply["usage"]["estimated"] for call in calls)
        tokens = sum(call.tokens for call in calls) // len(calls)
        yield kind, len(calls), tokens, closed, sum(map(bool, outcomes)), outcomes.count("solved")


def _beyond_the_tests(trials: list[Trial]) -> Iterator[_Row]:
    """Candidates that pass the visible tests, so that a plain loop would have taken them, and that sdd rejected."""
    counts: dict[str, Counter[bool]] = defaultdict(Counter)
    for trial in trials:
        tries = {each.candidate["id"]: each for each in trial.tries if each.candidate and each.findings}
        for each in tries.values():
            first = each.findings[0]
            if each.start["move"] != "more-tests" and all(found["path"] != TESTS for found in each.findings):
                visible, hidden = _passes(trial.case, each.candidate["diff"])
                if visible:
                    counts["examples" if first["gate"] == "tests" else first["gate"]][hidden] += 1
    return ((gate, found[False], found[True]) for gate, found in counts.items())


def _passes(case: Case, diff: str) -> list[bool]:
    with laid_out(case.repo, (HOME,)) as project:
        (project.root / "candidate.patch").write_text(diff)
        project.repo.git("apply", "candidate.patch")
        tree = project.work_tree()
        hub = load_hub(tree, project.cache)
        return [
            not examine(project, hub, tree, each, sandbox=True).why for each in ({TESTS: case.repo[TESTS]}, case.hidden)
        ]


def _passes_unmended(trial: Trial) -> bool:
    """The reply that held the solution, judged again as a first attempt."""
    last = [each for each in trial.tries if each.start["move"] != "more-tests"][-1]
    job = Job(trial.case, Order(model=last.start["model"], max_attempts=1), private=(HOME,))
    with patch("sdd.pipeline.proposer.mended", lambda _start, candidate, *_: candidate):
        again, _ = run_trial(job, lambda _: Recorded(call.reply for call in last.calls))
    return again.outcome == "solved" or again.stop == "weak-tests"
