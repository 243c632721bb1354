import math
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path

import click

from sdd import models
from sdd.cli import Session, eval_review
from sdd.cli.documents import html_option, show, write_file, write_page
from sdd.cli.options import attempts_option, escalate_option, format_option, sandbox_option, together
from sdd.core.errors import SddError
from sdd.core.text import one_line, plural, shorten
from sdd.evals.bench import choose_interpreter
from sdd.evals.compare import compare, comparison_data
from sdd.evals.documents import comparison_document, evaluation_document, evaluations_document
from sdd.evals.evaluate import Plan, evaluate
from sdd.evals.executors import executor_for, finished
from sdd.evals.harvest import candidates, harvest, promote
from sdd.evals.humaneval import import_suite
from sdd.evals.metrics import evaluation_data, status_of
from sdd.evals.prove import Proof, prove
from sdd.evals.results import Evaluation, Trial
from sdd.evals.store import find_evaluation, journals, read_evaluation, stored
from sdd.evals.suite import load_suite, read_files
from sdd.pipeline.generate import Order
from sdd.report.data import to_json
from sdd.report.document import Paragraph, Section, Table, status_cell
from sdd.report.tracing import tracing
from sdd.workspace.git import Repository
from sdd.workspace.journal import Event, Listener

_SAMPLING = 0.7  # the temperature for several samples, which would all be alike at 0


@click.group("eval")
def command() -> None:
    """Measure a model, prompt or rule on a suite of cases."""


command.add_command(eval_review.command)


def _root() -> Path:
    """Where `.sdd/` is. A suite can be run from outside any repository."""
    try:
        return Repository(Path.cwd()).root
    except SddError:
        return Path.cwd()


_suite_options = together(
    click.argument("folder", metavar="SUITE", type=Path),
    click.option("--case", "patterns", multiple=True, metavar="ID", help="Only this case, or glob. Repeat for more."),
    click.option("--tag", "tags", multiple=True, help="Only cases with this tag. Repeat for more."),
    click.option("--limit", type=click.IntRange(1), metavar="N", help="Only the first N cases."),
    click.option("--jobs", type=click.IntRange(1, 256), default=1, metavar="N", help="Cases to run at once here."),
    click.option("--dask", "cluster", metavar="ADDRESS", help="Run the cases on this Dask scheduler's workers."),
)


@command.command("run")
@_suite_options
@click.option("--model", required=True, metavar="PROVIDER:NAME")
@escalate_option
@attempts_option
@click.option("--samples", type=click.IntRange(1, 1000), default=1, metavar="K", help="Runs of each case, for pass@K.")
@click.option("--temperature", type=click.FloatRange(0, 2), help=f"By default 0, or {_SAMPLING} with several samples.")
@click.option(
    "--rules",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Lay this folder's files over each case's rules/.",
)
@click.option("--fresh", is_flag=True, help="Ask the model even where its reply is cached.")
@click.option("--out", type=click.Path(dir_okay=False, path_type=Path), help="Also write the result, as JSON.")
@html_option
@sandbox_option
@format_option
def run(
    folder: Path,
    patterns: tuple[str, ...],
    tags: tuple[str, ...],
    limit: int | None,
    jobs: int,
    cluster: str | None,
    model: str,
    escalate: tuple[str, ...],
    max_attempts: int | None,
    samples: int,
    temperature: float | None,
    rules: Path | None,
    fresh: bool,
    out: Path | None,
    html: Path | None,
    no_sandbox: bool,
    style: str,
) -> int:
    """Run the pipeline on each case of SUITE, and judge what it accepts with the hidden tests.

    The same command resumes a run that was interrupted. Exits 1 if an invariant is broken, and 2 if a case errored.
    """
    if temperature is None:
        temperature = _SAMPLING if samples > 1 else 0.0
    elif math.isnan(temperature):
        raise click.BadParameter("nan is not in the range 0<=x<=2.", param_hint="--temperature")
    root, suite = _root(), load_suite(folder, patterns, tags, limit)
    if rules:
        files = read_files(rules)
        suite = replace(suite, cases=tuple(case.under(files) for case in suite.cases))
    for name in () if cluster else (model, *escalate):
        models.load(name)  # so that a missing key is one error, and not one for each case
    choose_interpreter(root)
    order = Order(
        model=model, escalate=escalate, max_attempts=max_attempts or 0, sandbox=not no_sandbox, temperature=temperature
    )
    plan = Plan(suite, order, samples, fresh, private=(root, folder.resolve()))
    with tracing() as trace, executor_for(jobs, cluster) as executor:
        result = evaluate(root, plan, executor, partial(_progress, trace))
    _publish(root, result, style, out, html)
    return {"errored": 2, "failed": 1}.get(status_of(result), 0)


def _progress(trace: Listener, trial: Trial, events: list[Event], done: int, total: int) -> None:
    stop = f" ({trial.stop})" if trial.stop else ""
    note = f": {trial.why}" if trial.outcome == "errored" else "" if events else ", from before"
    click.echo(one_line(f"[{done}/{total}] {trial.id}  {trial.outcome}{stop}  {trial.seconds:.1f} s{note}"), err=True)
    for event in events:
        trace(event | {"case": trial.id})


def _publish(root: Path, result: Evaluation, style: str, out: Path | None, html: Path | None) -> None:
    data = evaluation_data(result)
    if out:
        write_file(out, to_json(data))
    if html:
        write_page(html, evaluation_document(result, journals(root, result)))
    show(style, evaluation_document(result, {}), data)


@command.command("list")
@format_option
def list_(style: str) -> None:
    """List the finished evaluations, oldest first."""
    found = [read_evaluation(each.result) for each in stored(_root())]
    keys = ("id", "suite", "status", "setup", "metrics")
    data = [{key: whole[key] for key in keys} for whole in map(evaluation_data, found)]
    show(style, evaluations_document(found), {"evaluations": data})


@command.command("show")
@click.argument("name", metavar="[EVALUATION]", required=False)
@html_option
@format_option
def show_(name: str | None, html: Path | None, style: str) -> None:
    """Show an evaluation: a result file, or an ID or its start. By default, the latest."""
    root = _root()
    _publish(root, find_evaluation(root, name), style, None, html)


@command.command("compare")
@click.argument("before")
@click.argument("after")
@click.option("--common", is_flag=True, help="Count only the cases that both ran, unchanged and without error.")
@click.option("--strict", is_flag=True, help="Fail if any one case gets worse, even within noise.")
@html_option
@format_option
def compare_(before: str, after: str, common: bool, strict: bool, html: Path | None, style: str) -> int:
    """Say what got better and what broke. Each evaluation is a result file, or an ID or its start.

    Exits 1 for a regression, and 2 if the two are not comparable.
    """
    root = _root()
    comparison = compare(find_evaluation(root, before), find_evaluation(root, after), common=common, strict=strict)
    if html:
        write_page(html, comparison_document(comparison))
    show(style, comparison_document(comparison), comparison_data(comparison))
    return comparison.exit_code


@command.command("import")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.argument("folder", metavar="SUITE", type=click.Path(file_okay=False, path_type=Path))
def import_(file: Path, folder: Path) -> None:
    """Make a suite from problems in HumanEval's JSONL format, with half of each problem's asserts visible."""
    click.echo(one_line(f"Wrote {plural(import_suite(file, folder), 'case')} to {folder}."))


@command.command("prove")
@_suite_options
@sandbox_option
@format_option
def prove_(
    folder: Path,
    patterns: tuple[str, ...],
    tags: tuple[str, ...],
    limit: int | None,
    jobs: int,
    cluster: str | None,
    no_sandbox: bool,
    style: str,
) -> int:
    """Show, with no model, that each case is solvable or rightly unsolvable. Exits 1 unless all are proved."""
    root, cases = _root(), load_suite(folder, patterns, tags, limit).cases
    choose_interpreter(root)
    prove_one = partial(prove, private=(root, folder.resolve()), sandbox=not no_sandbox)
    with executor_for(jobs, cluster) as executor:
        found = {
            case.id: Proof(case.id, "faulty", str(got)) if isinstance(got, Exception) else got
            for case, got in finished(executor, prove_one, cases)
        }
    proofs = [found[case.id] for case in cases]
    proved = sum(each.status == "proved" for each in proofs)
    table = Table((), [[each.id, status_cell(each.status), each.why] for each in proofs])
    data = {"status": "passed" if proved == len(proofs) else "failed", "cases": [asdict(each) for each in proofs]}
    show(style, Section(f"{proved} of {plural(len(proofs), 'case')} proved", [table]), data)
    return int(proved < len(proofs))


@command.command("harvest")
@format_option
@click.pass_obj
def harvest_(session: Session, style: str) -> None:
    """Turn blocked and undone tasks of past runs into candidate cases, under .sdd/candidates/."""
    with session.project() as project:
        gleaned, waiting = list(harvest(project)), candidates(project.root)
    rows = [
        [each.run, f"{each.spec} {each.task}", each.status, each.candidate, shorten(each.why, 160)] for each in gleaned
    ]
    advice = "\n".join(
        [
            *(f".sdd/candidates/{name}" for name in waiting),
            "Read a candidate, give it hidden tests, and run `sdd eval promote CANDIDATE evals/<suite>`.",
        ]
    )
    blocks = (
        Table(("run", "task", "status", "candidate", "why"), rows),
        Paragraph(advice if waiting else "None waits."),
    )
    title = plural(sum(each.status == "new" for each in gleaned), "new candidate")
    show(style, Section(title, blocks), {"tasks": [asdict(each) for each in gleaned], "candidates": waiting})


@command.command("promote")
@click.argument("candidate")
@click.argument("folder", metavar="SUITE", type=click.Path(file_okay=False, path_type=Path))
def promote_(candidate: str, folder: Path) -> None:
    """Move a harvested candidate into a suite."""
    click.echo(one_line(f"The case is now {promote(_root(), Path(candidate).name, folder)}. Review it, and commit it."))
