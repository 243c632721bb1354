import click

from sdd.cli import Session
from sdd.cli.options import format_option
from sdd.cli.places import from_root
from sdd.core.text import one_line
from sdd.pipeline.status import features
from sdd.report.data import to_json
from sdd.report.status import status_data, status_text


@click.command("status")
@click.argument("spec", required=False)
@click.option("--verify", is_flag=True, help="Run the tasks' tests and commands, and tick and record those that hold.")
@click.option("--task", "tasks", multiple=True, metavar="ID", help="Verify only this task. Repeat for more.")
@click.option("--strict", is_flag=True, help="Exit with 1 if a tick is stale or unverified.")
@click.option("--no-sandbox", is_flag=True, help="Run `verify` commands with your own rights.")
@format_option
@click.pass_obj
def command(
    session: Session, spec: str | None, verify: bool, tasks: tuple[str, ...], strict: bool, no_sandbox: bool, style: str
) -> int:
    """Show each task and requirement of SPEC, or of every checklist, with its tests and evidence."""
    if tasks and not verify:
        raise click.UsageError("--task goes with --verify.")
    failures: dict[str, str] = {}
    with session.project() as project:
        spec = spec and from_root(project.root, spec)
        if verify:
            from sdd.pipeline.verify import verify as prove

            failures = prove(project, spec, tasks, sandbox=not no_sandbox)
        found = features(project.work_tree(), spec)
    standings = [each for feature in found for each in feature.tasks]
    is_false = any(each.task.place in failures and (each.task.done or tasks) for each in standings)
    is_weak = strict and any(each.status in ("stale", "unverified") for each in standings)
    problems = [feature.problem for feature in found if feature.problem]
    code = 2 if problems else int(is_false or is_weak)
    data: dict[str, object] = {"status": ("passed", "failed", "errored")[code], "gates": [], "findings": []}
    click.echo(
        to_json(data | status_data(found, failures)) if style == "json" else status_text(found, failures), nl=False
    )
    for problem in problems:
        click.echo(one_line(f"sdd: {problem}"), err=True)
    return code
