from pathlib import Path

import click

from sdd import models
from sdd.cli.options import model_option, sandbox_option, together
from sdd.core.extras import require_extra
from sdd.serve.jobs import Jobs
from sdd.workspace.git import Repository

_PORT = click.IntRange(0, 65535)
_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


_job_options = together(
    click.option("--root", type=_FOLDER, default=".", help="The repository to serve. By default, this one."),
    model_option,
    sandbox_option,
)


def _jobs(root: Path, model: str, no_sandbox: bool) -> Jobs:
    if model:
        models.split(model)
    return Jobs(Repository(root).root, model, not no_sandbox)


@click.group("serve")
def command() -> None:
    """Offer one repository's gates and loop to assistants and agents on this machine."""


@command.command()
@click.option("--http", is_flag=True, help="Serve Streamable HTTP on loopback, and not standard input and output.")
@click.option("--port", type=_PORT, help="For --http, which it implies. By default, 8711. 0 takes any free port.")
@_job_options
def mcp(http: bool, port: int | None, root: Path, model: str, no_sandbox: bool) -> None:
    """Serve the Model Context Protocol: check, rules, briefs, verify and generate."""
    require_extra("mcp", "`sdd serve mcp`", "mcp")
    from sdd.serve.mcp_server import serve

    serve(_jobs(root, model, no_sandbox), 8711 if http and port is None else port)


@command.command()
@click.option("--port", type=_PORT, default=8712, help="By default, 8712. 0 takes any free port.")
@_job_options
def a2a(port: int, root: Path, model: str, no_sandbox: bool) -> None:
    """Serve Agent2Agent 1.0 on loopback: `sdd generate`, as a task that another agent can follow."""
    require_extra("a2a", "`sdd serve a2a`", "a2a", "uvicorn", "sse_starlette")
    from sdd.serve.a2a_server import serve

    serve(_jobs(root, model, no_sandbox), port)
