import os
import shutil
import sys
import tempfile
from pathlib import Path

import click

from sdd import models
from sdd.cli.generate import work
from sdd.cli.options import format_option, sandbox_option
from sdd.pipeline.generate import Order
from sdd.workspace.git import leave_repository, start_repository
from sdd.workspace.installation import shipped
from sdd.workspace.project import Project

MODEL = "local:HuggingFaceTB/SmolLM2-1.7B-Instruct"


@click.command("demo")
@click.option("--model", default=MODEL, show_default=True, metavar="PROVIDER:NAME")
@sandbox_option
@format_option
def command(model: str, no_sandbox: bool, style: str) -> int:
    """Copy the pricing example to a scratch repository, and have a real model do its task.

    The default model runs on this machine. It is a 3.4 GB download, and needs about 10 GB of memory.
    """
    models.load(model)  # so that a missing extra or key leaves no folder behind
    folder = Path(tempfile.mkdtemp(prefix="sdd-demo-")).resolve()
    shutil.copytree(shipped("examples") / "pricing", folder, dirs_exist_ok=True)
    leave_repository()
    start_repository(folder)
    os.environ["VIRTUAL_ENV"] = sys.prefix  # the example has no environment of its own
    click.echo(f"The example is in {folder}. Its code goes to {models.destination(model)}.\n", err=True)
    with Project(folder) as project:
        return work(project, Order(model=model, sandbox=not no_sandbox), style)
