"""Tests notice enough of the small faults planted in the changed lines."""

import os
import random
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace

from sdd.core.errors import ToolError
from sdd.core.finding import Outcome
from sdd.core.text import digest, plural, shorten
from sdd.gates.change import Change
from sdd.gates.mutation.campaign import Campaign
from sdd.gates.mutation.scoring import described, score
from sdd.gates.mutation.worker import Runner
from sdd.gates.suite.measuring import measured_code, measured_run, module_of, pending_note, unmeasurable
from sdd.gates.suite.run import new_code
from sdd.gates.suite.stage import confines_mutants
from sdd.source.module import lines_of
from sdd.source.mutants import Mutant, mutants

_WORTH_A_CORE = 6  # mutants: for fewer, another worker costs more to start than it saves


def run(change: Change) -> Outcome:
    outcome = Outcome(skipped=reason) if (reason := unmeasurable(change)) else _measure(change)
    if change.options.shard[1] == 1:
        return outcome
    # `sdd merge` checks that the shares are of one change, and applies the threshold to them all.
    figures = {**outcome.figures, "change": digest(change.before.digest, change.after.digest)}
    return replace(outcome, findings=(), figures=figures)


def _measure(change: Change) -> Outcome:
    index, count = change.options.shard
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    with ExitStack() as stack:
        runners = [stack.enter_context(Runner(change)) for _ in range(cores)]
        # Another core prepares while this one runs the tests.
        planting = stack.enter_context(ThreadPoolExecutor(1)).submit(_prepare, change, runners[0])
        traced = measured_run(change)
        code = measured_code(change)
        planted = [each for each in planting.result() if not code.get(each.path, set()).isdisjoint(each.touched)]
        notes = [*pending_note(change), *_without_mutants(change, code, planted)]
        if not planted:
            return Outcome(skipped="the changed code has no mutants, so it is not measured", notes=tuple(notes))
        if not traced.passed:
            raise ToolError("No test passes, so no mutant could be told from the real code.")
        # In a random order, each shard, and whatever has run when time is up, is a fair sample.
        random.Random(0).shuffle(planted)
        campaign = Campaign(change, traced, planted[index - 1 :: count])
        campaign.run(runners[: 1 + len(campaign.mutants) // _WORTH_A_CORE])
    if campaign.mutants and not campaign.fates:
        raise ToolError("No mutant was run within `mutation-seconds`. Raise it in [tool.sdd].")
    ids = traced.passed
    outcome = score(
        described(change, mutant, fate.status, tuple(ids[at] for at in fate.tests), fate.route)
        for mutant, fate in campaign.fates.items()
    )
    sources = {path: module_of(change, path).text for path in code}
    return replace(outcome, notes=(*notes, *_caveats(campaign)), sources=sources)


def _prepare(change: Change, runner: Runner) -> list[Mutant]:
    runner.start("fresh" if change.options.reference_runner else "swap")
    return _plant(change)


def _plant(change: Change) -> list[Mutant]:
    code = new_code(change)
    key = ("mutants", [(path, change.after.oid(path), sorted(lines)) for path, lines in code.items()])
    return change.project.cache.memo(
        key, lambda: [each for path, lines in code.items() for each in mutants(path, module_of(change, path), lines)]
    )


def _without_mutants(change: Change, code: dict[str, set[int]], planted: list[Mutant]) -> list[str]:
    mutated = {(each.path, each.line) for each in planted}
    names = [
        f"{path}:{each.name}"
        for path, lines in code.items()
        for each in module_of(change, path).definitions
        if not (
            each.is_class
            or each.is_stub
            or lines.isdisjoint(lines_of(each.node))
            or any((path, line) in mutated for line in lines_of(each.node))
        )
    ]
    return [f"Changed code with no mutants, so not measured: {shorten(', '.join(names), 600)}"] if names else []


def _caveats(campaign: Campaign) -> Iterator[str]:
    if len(campaign.fates) < len(campaign.mutants):
        yield (
            "Time ran out (`mutation-seconds`), so the score is from a random sample: "
            f"{len(campaign.fates)} of {len(campaign.mutants)} mutants."
        )
    failing = [name for name, result in campaign.traced.results.items() if result.broken]
    if failing and "tests" not in campaign.change.options.gates:  # that gate names them itself
        yield f"{plural(len(failing), 'failing test')} could kill no mutant: {shorten(', '.join(failing), 400)}."
    if unreliable := campaign.controls.unreliable:
        names = [name for at, name in enumerate(campaign.traced.passed) if at in unreliable]
        yield (
            f"{plural(len(names), 'test')} failed with no mutant, and could kill none: "
            f"{shorten(', '.join(names), 400)}. "
            "Such a test is flaky, or writes where `writable` in [tool.sdd.sandbox] does not allow."
        )
    if campaign.ran_alone:
        yield "The tests fail when two runs overlap, so the mutants ran one at a time."
    if campaign.change.options.sandbox and not confines_mutants():
        yield "The sandbox does not work on this machine, so the mutants ran unconfined."
