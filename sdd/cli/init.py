import click

from sdd import models
from sdd.cli import Session
from sdd.core.text import one_line
from sdd.hub.load import load_hub
from sdd.install.starter import starter_files
from sdd.pipeline.doctor import diagnose
from sdd.workspace import transaction
from sdd.workspace.layout import layout_of

_NEXT = """\
Next:
  1. Run `sdd install hooks`, and `sdd install ci github` or `gitlab`.
  2. Commit these files.
  3. Write a task in specs/<feature>/tasks.md, and run `sdd generate`."""


@click.command("init")
@click.option("--model", default="", metavar="PROVIDER:NAME", help="By default, one that your API keys allow.")
@click.option("--boundaries", is_flag=True, help="Hold each domain to what it imports today, and not just propose it.")
@click.pass_obj
def command(session: Session, model: str, boundaries: bool) -> None:
    """Write a working hub for this repository. It asks nothing, and overwrites nothing."""
    chosen = model or models.suggest()
    models.split(chosen)
    with session.project() as project, transaction.exclusive(project.root):
        tree = project.repo.from_disk(project.work_tree(), ["pyproject.toml", "rules/baseline.yaml"])
        files = starter_files(tree, layout_of(tree, project.cache), chosen, boundaries=boundaries)
        configured = load_hub(tree.with_files(files), project.cache).settings.model
        if files:
            transaction.apply_as_run(project.root, "init", {path: tree.get(path) for path in files}, files)
        rows = diagnose(project, "packages", "tests", "model")
    for path in files:
        click.echo(one_line(f"{'Added [tool.sdd] to' if path in tree else 'Wrote'} {path}"))
    if any(path.startswith("rules/domains/") for path in files):
        click.echo("The domains, their contracts and their imports are proposed from the code. Read them.")
    if not files:
        click.echo("This repository has a hub already.")
    for row in rows:
        if row.subject == "model" and configured:
            click.echo(one_line(f"`sdd check` sends nothing anywhere. For `sdd generate`, {row.text}"))
        elif row.state == "broken" or (row.subject, row.state) == ("packages", "off"):
            click.echo(one_line(row.text))
    if not configured or (model and model != configured):
        click.echo(one_line(f'To use {chosen}, set `model = "{chosen}"` in [tool.sdd] of pyproject.toml.'))
    click.echo(_NEXT)
