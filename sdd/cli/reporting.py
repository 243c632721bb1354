"""The output options that `check` and `merge` share."""

import os
from pathlib import Path

import click

from sdd.cli.options import together
from sdd.core.finding import Verdict
from sdd.report.formats import FORMATS, render

Reports = list[tuple[str, Path]]


def _reports(_context: click.Context, _parameter: click.Parameter, values: tuple[str, ...]) -> Reports:
    pairs = [value.partition("=") for value in values]
    if any(name not in FORMATS or not path for name, _, path in pairs):
        raise click.BadParameter(f"write FORMAT=PATH, with one of {', '.join(FORMATS)}")
    return [(name, Path(path)) for name, _, path in pairs]


output_options = together(
    click.option("--format", "style", type=click.Choice(FORMATS), default="text", help="What to print."),
    click.option(
        "--report",
        "reports",
        multiple=True,
        metavar="FORMAT=PATH",
        callback=_reports,
        help="Also write a report to a file.",
    ),
)


def publish(verdict: Verdict, style: str, reports: Reports, colour: bool) -> int:
    for name, path in reports:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(render(name, verdict), "utf-8")
    if style == "github" and (summary := os.environ.get("GITHUB_STEP_SUMMARY")):
        with open(summary, "a", encoding="utf-8") as file:
            file.write(render("markdown", verdict))
    click.echo(render(style, verdict, colour=colour).rstrip("\n"), color=colour)
    return verdict.exit_code
