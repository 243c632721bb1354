"""sdd's loop beside other loops, with one model on the same problems. docs/comparison.md has the method."""

import json
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from benchmarks.environments import HOME
from benchmarks.generation import techniques
from benchmarks.generation.aider import aider, as_model
from benchmarks.generation.loops import CALLS, LOOPS, REPLY_TOKENS, Problem, Result
from benchmarks.measuring import print_table
from sdd.evals.humaneval import import_suite
from sdd.evals.statistics import paired_p, wilson
from sdd.evals.store import find_evaluation, journals
from sdd.evals.suite import Case, load_suite
from sdd.report.timeline import timeline

PEERS = {**LOOPS, "aider": aider}
_HEADER = ("Loop", "Solved (95% interval)", "False done", "Calls", "Tokens", "Tokens per solved", "p")


def _part(case: Case) -> str:
    """The tuning part is every problem whose replies were read while the prompt was being worked on."""
    number = int(case.id.rpartition("-")[2])
    return "tuning" if number < 16 or number % 12 == 0 else "held-out"


def _suite(problems: Path) -> Path:
    folder = HOME / "generation" / problems.stem
    if not folder.exists():
        import_suite(problems, folder)
        for manifest in folder.glob("*/repo/pyproject.toml"):
            manifest.write_text(f"{manifest.read_text()}\n[tool.sdd]\nmax-reply-tokens = {REPLY_TOKENS}\n")
    return folder


def _evaluate(folder: Path, cases: list[Case], model: str, attempts: int) -> str:
    """The evaluation's ID."""
    options = [f"--model={model}", f"--max-attempts={attempts}", *(f"--case={each.id}" for each in cases)]
    command = [sys.executable, "-m", "sdd", "eval", "run", str(folder), "--format=json", *options]
    return str(json.loads(subprocess.run(command, cwd=HOME, stdout=subprocess.PIPE).stdout)["id"])


def _trials(evaluation: str, cases: list[Case]) -> list[techniques.Trial]:
    found = find_evaluation(HOME, evaluation)
    events, outcomes = journals(HOME, found), {each.id: each.outcome for each in found.cases}
    return [techniques.Trial(case, outcomes[case.id], timeline(events[case.id, 0]).tries) for case in cases]


def _stopped_after(trial: techniques.Trial, attempts: int) -> Result:
    """The cap decides only when the loop stops, so a run with a lower one is the start of this run."""
    calls = [call for each in trial.tries[:attempts] for call in each.calls]
    outcome = trial.outcome if len(trial.tries) <= attempts else "blocked"
    return Result(outcome, sum(call.tokens for call in calls), len(calls))


def _peers(loops: list[str], cases: list[Case], model: str) -> dict[str, list[Result]]:
    """Problem by problem, so that the server's prompt cache hits."""
    results: dict[str, list[Result]] = {loop: [] for loop in loops}
    for case in cases:
        for loop in loops:
            results[loop].append(PEERS[loop](Problem(case, model)))
            click.echo(f"{loop} {case.id} {json.dumps(asdict(results[loop][-1]))}", err=True)
    return results


def _rows(results: dict[str, list[Result]]) -> Iterator[tuple[object, ...]]:
    """`p` is against the other loop that solved most, and of equals the cheapest."""

    def solved(loop: str) -> list[bool]:
        return [each.outcome == "solved" for each in results[loop]]

    def spent(loop: str) -> int:
        return sum(each.tokens for each in results[loop])

    best = max(results.keys() & PEERS, key=lambda loop: (sum(solved(loop)), -spent(loop)), default="")
    for loop, found in results.items():
        count = sum(solved(loop))
        low, high = wilson(count, len(found))
        differences = [ours - theirs for ours, theirs in zip(solved(loop), solved(best or loop), strict=True)]
        yield (
            loop,
            f"{count} of {len(found)} ({low:.0%} to {high:.0%})",
            sum(each.outcome == "false-done" for each in found),
            sum(each.calls for each in found),
            f"{spent(loop):,}",
            f"{spent(loop) // count:,}" if count else "-",
            f"{paired_p(differences):.2f}" if best not in ("", loop) else "",
        )


@click.command()
@click.argument("problems", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.argument("loops", nargs=-1, type=click.Choice(["sdd", "sdd-resampling", "sdd-with-aider", *PEERS]))
@click.option("--model", required=True)
@click.option("--part", type=click.Choice(["tuning", "held-out"]), default="held-out")
@click.option("--limit", type=click.IntRange(1), help="Only the first problems of the part.")
@click.option("--attempts", type=click.IntRange(1), default=CALLS, help="sdd's. Each lower number gets a row too.")
@click.option("--evaluation", default="", metavar="ID", help="Take sdd's trials from this earlier evaluation.")
def main(
    problems: Path, loops: tuple[str, ...], model: str, part: str, limit: int | None, attempts: int, evaluation: str
) -> None:
    """Run each loop on the even-numbered HumanEval problems in PROBLEMS, a JSONL file. Replies are cached."""
    folder, loops = _suite(problems), loops or ("sdd", *LOOPS)
    cases = [each for each in load_suite(folder).cases if _part(each) == part][:limit]
    results = _peers([each for each in loops if each in PEERS], cases, model)
    if "sdd-with-aider" in loops:
        with TemporaryDirectory() as home:
            driven = _trials(_evaluate(folder, cases, as_model(model, Path(home)), attempts), cases)
        results["sdd-with-aider"] = [_stopped_after(each, attempts) for each in driven]
    trials = _trials(evaluation or _evaluate(folder, cases, model, attempts), cases) if "sdd" in loops else []
    for cap in range(1, attempts + 1) if trials else ():
        results[f"sdd, --max-attempts {cap}"] = [_stopped_after(each, cap) for each in trials]
    if "sdd-resampling" in loops:
        results["sdd-resampling"] = [techniques.resampled(each, model, attempts) for each in cases]
    print_table(_HEADER, _rows(results))
    if trials:
        techniques.report(trials)


if __name__ == "__main__":
    main()
