import sys

import click

from sdd.cli import Session
from sdd.cli.options import attempts_option, format_option, model_option
from sdd.cli.places import from_root
from sdd.core.text import decode, one_line, printable
from sdd.pipeline.generate import Order
from sdd.pipeline.plan import Plan, plan
from sdd.report.data import to_json


@click.command("plan")
@click.argument("subject", metavar="SPEC_OR_SENTENCE")
@click.option("--name", default="", help="For a sentence, the folder to make under specs/.")
@click.option("--answer", "answers", multiple=True, metavar="TEXT", help="Answer a question about a sentence.")
@model_option
@attempts_option
@format_option
@click.pass_obj
def command(
    session: Session,
    subject: str,
    name: str,
    answers: tuple[str, ...],
    model: str,
    max_attempts: int | None,
    style: str,
) -> int:
    """Draft a checklist from a feature's spec.md, or from one sentence. It asks about gaps, and writes no code.

    Where the feature has a checklist already, it proposes files for the tasks that name none.
    """
    order = Order(model=model, max_attempts=max_attempts or 0)
    with session.project() as project:
        subject = from_root(project.root, subject)
        result = plan(project, subject, order, name=name, answers=answers)
        while result.questions and result.is_new and style == "text" and sys.stdin.isatty():
            answers += tuple(f"{each} {click.prompt(one_line(each), prompt_suffix=' ')}" for each in result.questions)
            result = plan(project, subject, order, name=name, answers=answers)
    click.echo(to_json(_data(result)) if style == "json" else _text(result), nl=style != "json")
    return 0 if result.files else 1


def _data(result: Plan) -> dict[str, object]:
    return {
        "status": "passed" if result.files else "failed",
        "gates": [],
        "findings": [],
        "checklist": result.checklist if result.files else None,
        "files": list(result.files),
        "questions": result.questions,
        "problem": result.problem or None,
        "calls": result.cost.calls,
        "tokens": result.cost.tokens,
    }


def _text(result: Plan) -> str:
    if result.questions:
        fix = "Run this again with --answer TEXT for each." if result.is_new else "Answer them in the spec."
        questions = (f"  {one_line(each)}" for each in result.questions)
        return "\n".join(["Nothing was written. These need answers first:", *questions, fix])
    if not result.files:
        return one_line(result.problem)
    spec, text = result.checklist.rpartition("/")[0], decode(result.checklist, result.files[result.checklist])
    return printable(
        f"{text}\nWrote {' and '.join(result.files)}. Read and correct it, then run `sdd generate {spec}`."
    )
