"""One sample of one case: the real pipeline, and then the hidden tests."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from sdd import models
from sdd.core.errors import SddError
from sdd.core.model import Model
from sdd.core.result import FINISHED, RunResult
from sdd.core.text import plural
from sdd.evals.bench import Examination, choose_interpreter, examine, laid_out
from sdd.evals.effort import effort_of
from sdd.evals.replies import Cached
from sdd.evals.results import Trial
from sdd.evals.suite import Case, Outcome
from sdd.hub.load import load_hub
from sdd.hub.scope import matcher
from sdd.pipeline.generate import Order, generate
from sdd.report.timeline import Timeline, timeline
from sdd.workspace.journal import Event, runs
from sdd.workspace.project import Project
from sdd.workspace.secrets import redact


@dataclass(frozen=True)
class Job:
    case: Case
    order: Order
    destinations: tuple[str, ...] = ()  # where each model of the ladder is, as the sender sees it
    fresh: bool = False  # ask the model even where a reply is cached
    private: tuple[Path, ...] = ()


@dataclass(frozen=True)
class _Ending:
    outcome: Outcome
    stop: str = ""
    why: str = ""
    hidden: Examination | None = None
    patch_passes: bool | None = None


@cache
def _loaded(name: str, _destination: str) -> Model:
    """Once for all of a worker's cases, as a model may hold gigabytes."""
    return models.load(name)


def run_job(job: Job) -> tuple[Trial, list[Event]]:
    """What an executor runs. It needs nothing from the machine that sent the job."""
    used: list[Cached] = []

    def load(name: str) -> Model:
        chosen, here = job.destinations[(job.order.model, *job.order.escalate).index(name)], models.destination(name)
        if here != chosen:
            raise SddError(
                f"This worker would send code to {here}, and you chose {chosen}. Give both the same settings."
            )
        used.append(Cached(name, _loaded(name, here), fresh=job.fresh))
        return used[-1]

    choose_interpreter()
    trial, events = run_trial(job, load)
    # A reply from the cache counts for the time that it first took, so that times stay comparable.
    seconds = round(trial.seconds + sum(each.seconds_saved for each in used), 3)
    return trial.model_copy(update={"seconds": seconds, "cached_calls": sum(each.hits for each in used)}), events


def run_trial(job: Job, load_model: Callable[[str], Model]) -> tuple[Trial, list[Event]]:
    with laid_out(job.case.repo, job.private) as project:
        try:
            ending = _play(project, job, load_model)
        except SddError as error:
            ending = _Ending("errored", "environment", str(error))
        events = [event for run in runs(project.root) for event in run.events()]
    return _trial(job, ending, timeline(events)), events


def lost(job: Job, why: str) -> Trial:
    """The trial of a job that never came back."""
    return _trial(job, _Ending("errored", "environment", why), Timeline())


def _play(project: Project, job: Job, load_model: Callable[[str], Model]) -> _Ending:
    case, hub = job.case, load_hub(project.work_tree(), project.cache)

    def hidden_tests() -> Examination:
        return examine(project, hub, project.work_tree(), case.hidden, sandbox=job.order.sandbox)

    result = generate(project, replace(job.order, spec=case.about.spec, tasks=case.about.tasks), (), load_model)
    if not result.tasks:
        raise SddError("The case has no open task. Untick one in its checklist.")
    if result.status == "passed":
        hidden = hidden_tests()
        why = hidden.why or ("The case cannot be solved." if case.about.expect == "blocked" else "")
        return _Ending("false-done" if why else "solved", "", why, hidden)
    ending = _stopped(result)
    if ending.outcome == "errored":
        return ending
    if case.about.invariants.tests:
        ending = replace(ending, hidden=hidden_tests())
    if (patches := [each.patch for each in result.tasks if each.patch]) and case.hidden:
        ending = replace(ending, patch_passes=_apply(project, patches) and not hidden_tests().why)
    return ending


def _stopped(result: RunResult) -> _Ending:
    errored = [each for each in result.tasks if each.status == "errored"]
    first = (errored or [each for each in result.tasks if each.status not in FINISHED])[0]
    return _Ending("errored" if errored else "blocked", first.stop, first.advice)


def _apply(project: Project, patches: list[str]) -> bool:
    """The patches of two tasks may not fit together."""
    try:
        project.repo.git("apply", "--whitespace=nowarn", "--", *patches)
    except SddError:
        return False
    return True


def _trial(job: Job, ending: _Ending, run: Timeline) -> Trial:
    about, hidden = job.case.about, ending.hidden or Examination()
    return Trial(
        id=job.case.id,
        sample=job.order.sample,
        outcome=ending.outcome,
        expect=about.expect,
        stop=ending.stop,
        why=redact(ending.why),
        patch_passes=ending.patch_passes,
        hidden_passed=len(hidden.passed),
        hidden_failed=tuple(map(redact, hidden.failed)),
        broken_invariants=() if ending.outcome == "errored" else tuple(_broken(job.case, ending.outcome, hidden, run)),
        tags=about.tags,
        tier=about.tier,
        case=job.case.digest,
        rules=run.start.get("rules", ""),
        **effort_of(run).model_dump(),
    )


def _broken(case: Case, outcome: Outcome, hidden: Examination, run: Timeline) -> Iterator[str]:
    must = case.about.invariants
    if must.outcome and outcome not in must.outcome:
        yield f"outcome: it is {outcome}, and must be {' or '.join(must.outcome)}"
    for path in sorted(filter(matcher(must.unchanged), _touched(run))):
        yield f"unchanged: the model wrote to {path}"
    for selector in must.tests:
        if not hidden.passes(selector):
            yield f"tests: {selector} does not pass"
    if must.max_calls and len(run.calls) > must.max_calls:
        yield f"max_calls: it took {plural(len(run.calls), 'call')}, and may take {must.max_calls}"


def _touched(run: Timeline) -> set[str]:
    """The paths of every candidate, and those that were refused as out of scope."""
    diffs = "\n".join(each.candidate.get("diff", "") for each in run.tries)
    refused = {found["path"] for each in run.tries for found in each.findings if found["gate"] == "scope"}
    return refused | set(re.findall(r"(?m)^diff --git a/(.+) b/\1$", diffs))
