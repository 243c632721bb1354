"""The output that `eval` and `runs` share."""

from pathlib import Path

import click

from sdd.report.data import to_json
from sdd.report.document import Section, as_text

html_option = click.option(
    "--html", type=click.Path(dir_okay=False, path_type=Path), help="Also write a self-contained page, with plots."
)


def show(style: str, document: Section, data: object) -> None:
    click.echo(to_json(data) if style == "json" else as_text(document), nl=False)


def write_file(file: Path, text: str) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text, "utf-8")


def write_page(file: Path, document: Section) -> None:
    from sdd.report.page import as_html

    write_file(file, as_html(document))
