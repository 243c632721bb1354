from collections.abc import Callable
from dataclasses import replace

import click

from sdd.cli import Session
from sdd.cli.options import attempts_option, escalate_option, format_option, model_option, sandbox_option
from sdd.cli.places import from_root
from sdd.core.result import RunResult
from sdd.core.text import one_line, printable
from sdd.pipeline.agenda import Agenda
from sdd.pipeline.generate import Order, generate
from sdd.report.data import to_json
from sdd.report.generation import price, run_data, summary
from sdd.report.progress import watching
from sdd.report.tracing import tracing
from sdd.workspace.ci import in_ci
from sdd.workspace.project import Project


@click.command("generate")
@click.argument("spec", required=False)
@click.option("--task", "tasks", multiple=True, metavar="ID", help="Work only on this task. Repeat for more.")
@click.option("--ask", metavar="TEXT", help="Do this one thing, with no checklist.")
@click.option("--write", "writes", multiple=True, metavar="FILE", help="A file that --ask, or one --task, may write.")
@click.option("--test", "tests", multiple=True, metavar="TEST", help="A test that --ask must make pass.")
@model_option
@escalate_option
@attempts_option
@click.option("--jobs", type=click.IntRange(1), metavar="N", help="Work on up to N independent tasks at once.")
@click.option("--commit", is_flag=True, help="Make one commit for each task, with its evidence in trailers.")
@click.option("--dry-run", is_flag=True, help="Show each task's prompt and what it costs, and call no model.")
@sandbox_option
@format_option
@click.pass_obj
def command(
    session: Session,
    spec: str | None,
    tasks: tuple[str, ...],
    ask: str | None,
    writes: tuple[str, ...],
    tests: tuple[str, ...],
    model: str,
    escalate: tuple[str, ...],
    max_attempts: int | None,
    jobs: int | None,
    commit: bool,
    dry_run: bool,
    no_sandbox: bool,
    style: str,
) -> int:
    """Work through the open tasks of specs/SPEC, or of every checklist.

    A task's code is written, and its box ticked, only when it passes every gate.
    """
    if ask is not None and not ask.strip():
        raise click.BadParameter("write a sentence that says what to do", param_hint="--ask")
    with session.project(warm=not in_ci()) as project:
        spec = spec and from_root(project.root, spec)
        writes = tuple(from_root(project.root, path, new=True) for path in writes)
        tests = tuple(from_root(project.root, test) for test in tests)
        order = Order(spec, tasks, model, escalate, max_attempts or 0, not no_sandbox, commit, jobs or 0)
        order = replace(order, ask=ask or "", writes=writes, tests=tests)
        return _show_prompts(project, order, style) if dry_run else work(project, order, style)


def work(project: Project, order: Order, style: str) -> int:
    result = watched(project, order)
    click.echo(to_json(run_data(result)) if style == "json" else summary(result), nl=False)
    return exit_code(result)


def watched(project: Project, order: Order, draw_up: Callable[[Project], Agenda] | None = None) -> RunResult:
    with tracing() as trace, watching() as progress:
        return generate(project, order, [progress, trace], draw_up=draw_up)


def exit_code(result: RunResult) -> int:
    """It also says on standard error what could not run."""
    for each in result.tasks:
        if each.status == "errored":
            click.echo(printable(f"sdd: {each.advice}"), err=True)
    return result.exit_code


def _show_prompts(project: Project, order: Order, style: str) -> int:
    from sdd.pipeline.preview import preview

    prompts = list(preview(project, order))
    if style == "json":
        tasks = [
            {
                "id": task.id,
                "spec": task.spec,
                "prompt": text,
                "tokens": cost.tokens,
                "dollars": None if cost.unpriced else cost.dollars,
            }
            for task, text, cost in prompts
        ]
        click.echo(to_json({"status": "passed", "gates": [], "findings": [], "tasks": tasks}), nl=False)
        return 0
    for task, text, cost in prompts:
        click.echo(one_line(f"=== {task.id} ({task.place}): about {cost.tokens:,} tokens, costing {price(cost)}"))
        click.echo(f"{printable(text)}\n")
    return 0
