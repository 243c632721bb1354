"""`sdd eval review`."""

from dataclasses import asdict
from pathlib import Path

import click

from sdd.cli import Session
from sdd.cli.options import format_option
from sdd.core.text import one_line
from sdd.evals.labelled import calibration_of, judgements, load_cases
from sdd.hub.load import load_hub
from sdd.pipeline.budget import Purse
from sdd.pipeline.calibration import PATH, read_calibrations, why_only_advice, with_calibration
from sdd.pipeline.review import choose_model
from sdd.report.data import to_json
from sdd.workspace.files import write_atomically
from sdd.workspace.transaction import on_disk


@click.command("review")
@click.argument("labels", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--model", default="", metavar="PROVIDER:NAME", help="By default, `model` in [tool.sdd.review].")
@click.option("--fresh", is_flag=True, help="Ask again about changes that this model has already reviewed.")
@format_option
@click.pass_obj
def command(session: Session, labels: Path, model: str, fresh: bool, style: str) -> int:
    """Calibrate `sdd review` against LABELS, a list of commits that are each labelled good or faulty."""
    with session.project() as project:
        settings = load_hub(project.work_tree(), project.cache).settings
        model, cases = model or choose_model(settings, set()), load_cases(project, labels)
        read_calibrations(on_disk(project.root, PATH))  # a fault in it shows before any call is paid for
        judged = []
        for each in judgements(project, cases, model, Purse(settings.budget), fresh=fresh):
            judged.append(each)
            line = f"[{len(judged)}/{len(cases)}] {each.case.name}  labelled {each.case.label}, found {each.said}"
            click.echo(one_line(line), err=True)
        result = calibration_of(judged)
        write_atomically(project.root / PATH, with_calibration(on_disk(project.root, PATH), model, result))
    advice = why_only_advice(model, result, settings.review.threshold)
    falls_short = bool(advice) and settings.review.threshold is not None
    unreadable = sum(each.said == "unreadable" for each in judged)
    if style == "json":
        changes = [{"commit": each.case.name, "label": each.case.label, "found": each.said} for each in judged]
        facts = {"status": "failed" if falls_short else "passed", "model": model, "blocks": not advice}
        click.echo(to_json({**facts, **asdict(result), "unreadable": unreadable, "changes": changes}), nl=False)
        return int(falls_short)
    for what, rate in (("Faulty changes caught", result.caught), ("Good changes cleared", result.cleared)):
        click.echo(f"{what}: {rate.agreed} of {rate.of} (at least {rate.at_least:g}%, by the 95% interval)")
    click.echo(f"Unreadable replies, counted as wrong: {unreadable}")
    ending = f"It only advises, because {advice}." if advice else f"It blocks changes once {PATH} is committed."
    click.echo(one_line(ending))
    return int(falls_short)
