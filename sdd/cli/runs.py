from pathlib import Path

import click

from sdd.cli import Session
from sdd.cli.documents import html_option, show, write_page
from sdd.cli.options import format_option, sandbox_option
from sdd.report.history import run_document, run_summary, runs_document
from sdd.report.replays import replay_data, replay_document
from sdd.report.timeline import timeline
from sdd.workspace.journal import Run, find_run, runs


@click.group("runs", invoke_without_command=True)
@format_option
@click.pass_context
def command(context: click.Context, style: str) -> None:
    """List past runs, oldest first. RUN is an ID or its start, and by default the latest."""
    if context.invoked_subcommand:
        context.default_map = {name: {"style": style} for name in command.commands}
    else:
        context.invoke(list_, style=style)


@command.command("list")
@format_option
@click.pass_obj
def list_(session: Session, style: str) -> None:
    """List past runs, as `sdd runs` alone does."""
    with session.project() as project:
        found = {run.id: timeline(run.events()) for run in runs(project.root)}
    show(style, runs_document(found), {"runs": [run_summary(*each) for each in found.items()]})


@command.command("show")
@click.argument("name", metavar="[RUN]", required=False)
@format_option
@html_option
@click.pass_obj
def show_(session: Session, name: str | None, style: str, html: Path | None) -> None:
    """Show a run's prompts, replies, diffs and findings. RUN may also be the folder of an evaluation's trial."""
    if name and Path(name, "events.jsonl").is_file():
        run = Run(Path(name).resolve())
    else:
        with session.project() as project:
            run = find_run(project.root, name)
    events = run.events()
    document = run_document(run.id, timeline(events))
    show(style, document, run_summary(run.id, timeline(events)) | {"events": events})
    if html:
        write_page(html, document)


@command.command("replay")
@click.argument("name", metavar="[RUN]", required=False)
@click.option("--current-rules", is_flag=True, help="Judge by the rules in the work tree, not those that the run had.")
@sandbox_option
@format_option
@click.pass_obj
def replay_(session: Session, name: str | None, current_rules: bool, no_sandbox: bool, style: str) -> int:
    """Judge a run's recorded replies again, with no model. Exits 1 if any verdict differs."""
    from sdd.pipeline.replay import replay

    with session.project() as project:
        generated = (each for each in reversed(runs(project.root)) if timeline(each.events()).command == "generate")
        run = (not name and next(generated, None)) or find_run(project.root, name)
        tasks = replay(project, run, current_rules=current_rules, sandbox=not no_sandbox)
    show(style, replay_document(run.id, tasks), replay_data(run.id, tasks))
    return int(not all(each.same for each in tasks))
