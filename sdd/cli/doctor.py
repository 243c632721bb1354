import os

import click

from sdd.cli import Session
from sdd.cli.options import format_option
from sdd.core.text import plural, printable
from sdd.pipeline.doctor import Row, diagnose
from sdd.report.data import to_json
from sdd.serve import client
from sdd.workspace.secrets import redact

_COLOURS = {"ok": "green", "off": "yellow", "broken": "red"}


@click.command("doctor")
@format_option
@click.pass_obj
def command(session: Session, style: str) -> int:
    """Say what will run, with which interpreter, and what is missing. Exits with 1 if something is broken."""
    with session.project() as project:
        rows = [row._replace(text=redact(row.text)) for row in (*diagnose(project), _resident())]
    broken = any(row.state == "broken" for row in rows)
    if style == "json":
        report = {"status": "failed" if broken else "passed", "checks": [row._asdict() for row in rows]}
        click.echo(to_json(report), nl=False)
    else:
        for row in rows:
            state = click.style(f"{row.state:<7}", fg=_COLOURS[row.state])
            text = printable(row.text).replace("\n", "\n" + " " * 18)
            click.echo(f"{state} {row.subject:<9} {text}", color=session.colour)
    return int(broken)


def _resident() -> Row:
    if not client.is_enabled():
        return Row("resident", "off", "Not used in CI, on Windows or with SDD_RESIDENT=0, so each check starts afresh.")
    answer = client.exchange(client.address(os.getcwd()), {})
    if not isinstance(answer, dict):
        return Row("resident", "ok", "Not running. The next check starts it.")
    return Row(
        "resident", "ok", f"Process {answer['pid']} has made {plural(answer['checks'], 'check')}. `sdd stop` ends it."
    )
