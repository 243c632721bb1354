from pathlib import Path

import click

from sdd.cli import Session
from sdd.cli.generate import exit_code, watched
from sdd.cli.options import attempts_option, escalate_option, format_option, model_option, sandbox_option
from sdd.core.result import RunResult
from sdd.core.survey import Survey
from sdd.core.text import one_line
from sdd.pipeline import sync
from sdd.pipeline.generate import Order
from sdd.pipeline.mcp_contracts import refresh_contracts
from sdd.report.data import finding_data, to_json
from sdd.report.generation import run_data, summary
from sdd.report.sync import survey_data, survey_text
from sdd.workspace import transaction
from sdd.workspace.ci import in_ci
from sdd.workspace.diff import patch


@click.command("sync")
@click.option("--base", metavar="REF", help="Follow the contracts' changes since the merge base with REF.")
@click.option("--dry-run", is_flag=True, help="Say what has changed and what broke. Write nothing.")
@click.option("--no-heal", is_flag=True, help="Write the types and the checklist, and call no model.")
@model_option
@escalate_option
@attempts_option
@click.option(
    "--patch", "patch_file", type=click.Path(dir_okay=False, path_type=Path), help="Also save what is written."
)
@sandbox_option
@format_option
@click.pass_obj
def command(
    session: Session,
    base: str | None,
    dry_run: bool,
    no_heal: bool,
    model: str,
    escalate: tuple[str, ...],
    max_attempts: int | None,
    patch_file: Path | None,
    no_sandbox: bool,
    style: str,
) -> int:
    """Follow changed contracts: say what broke, generate the types again, and have a model mend the code.

    The types and the code are written together, or not at all.
    """
    result = RunResult("", ())
    with session.project(warm=not in_ci()) as project:
        with transaction.exclusive(project.root):
            if not dry_run:
                refresh_contracts(project)
            before = project.work_tree()
            found = sync.survey(project, base)
            click.echo(survey_text(found), nl=False, err=style == "json")
            heals = bool(found.checklist) and not (dry_run or no_heal)
            if not (dry_run or heals or (found.broken and not no_heal)):
                sync.write(project, found)
        if heals:
            order = Order(model=model, escalate=escalate, max_attempts=max_attempts or 0, sandbox=not no_sandbox)
            result = watched(project, order, lambda each: sync.agenda(each, found))
        after = project.work_tree()
        written = before.differences(after)
        if patch_file and written:
            patch_file.write_bytes(patch(before, after))
    is_left = not heals and bool(found.broken or found.checklist or (dry_run and found.types))
    if style == "json":
        left = {"status": "failed", "findings": [finding_data(each) for each in found.broken]} if is_left else {}
        click.echo(to_json(run_data(result) | left | survey_data(found) | {"written": written}), nl=False)
    else:
        click.echo((summary(result) if heals else "") + one_line(_ending(found, written, heals=heals, dry_run=dry_run)))
    return exit_code(result) or int(is_left)


def _ending(found: Survey, written: list[str], *, heals: bool, dry_run: bool) -> str:
    if dry_run and found.files:
        return f"`sdd sync` would write {', '.join(found.files)}{', and mend the code' * bool(found.checklist)}."
    said = f"Wrote {', '.join(written)}." if written else "Nothing was written."
    if heals:
        return said if written else f"{said} `sdd sync --no-heal` writes the types and a checklist to work from."
    if found.checklist:
        return f"{said} To mend the code, run `sdd sync` or `sdd generate {found.checklist.rpartition('/')[0]}`."
    if found.broken:
        return f"{said} sdd cannot tell which files to mend, so mend them yourself, after `sdd sync --no-heal`."
    return said if written else "The types and the code fit the contracts."
