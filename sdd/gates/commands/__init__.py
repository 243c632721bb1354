"""Gates that the hub declares as commands. Like the built-in ones, each fails only on what a change introduces."""

from dataclasses import replace

from sdd.core.errors import ToolError
from sdd.core.finding import Finding, Outcome
from sdd.core.rules import DeclaredGate
from sdd.core.text import plural, shorten
from sdd.gates.change import Change
from sdd.gates.commands.output import Report
from sdd.gates.commands.places import Job, folder_of, is_setting, jobs, may_hold_tests
from sdd.gates.commands.running import report_of
from sdd.gates.commands.testing import judged_tests, own_tests
from sdd.gates.novelty import anchored, introduced
from sdd.hub.scope import matcher
from sdd.workspace.tree import Tree


def run(gate: DeclaredGate, change: Change) -> Outcome:
    settings = [path for path in change.paths if is_setting(gate, path)]
    # Stricter settings do not make old code new, and looser ones must not hide what the change brings.
    outcome = _judged(gate, change, change.before.taking(settings, change.after), change.after)
    altered = _altered(gate, change, settings)
    if altered and not outcome.findings and (hidden := _hidden(gate, change, altered)):
        first = hidden[0]
        message = (
            f"With the settings as they were, {gate.name} has {plural(len(hidden), 'finding')} in this change, "
            f"such as {first.path}:{first.line}: {first.message}"
        )
        anchor = change.after.oid(altered[0])
        return Outcome((Finding(gate.name, "loosened-settings", altered[0], 0, message, anchor, gate.origin),))
    return outcome


def _altered(gate: DeclaredGate, change: Change, settings: list[str]) -> list[str]:
    """A new ignore file hides as much as an edited one. But new tests, projects and gates may need new settings."""
    added = [path for path in settings if path not in change.before]
    if gate.output == "junit" or gate.name in change.new_gates:
        return [path for path in settings if path not in added]

    def is_new_project(folder: str) -> bool:
        inside = (path for path in change.before if path.startswith(folder))
        return all(folder_of(gate, change, change.before, path) is None for path in inside)

    new = tuple(filter(is_new_project, (path[: path.rfind("/") + 1] for path in filter(matcher(gate.root), added))))
    return [path for path in settings if not (path in added and path.startswith(new))]


def _hidden(gate: DeclaredGate, change: Change, settings: list[str]) -> tuple[Finding, ...]:
    try:
        return _judged(gate, change, change.before, change.after.taking(settings, change.before)).findings
    except ToolError:
        return ()  # the change mends settings under which the tool cannot run


def _judged(gate: DeclaredGate, change: Change, before: Tree, after: Tree) -> Outcome:
    found = jobs(gate, change, after, [*change.paths, *own_tests(gate, change)])
    if not found:
        where = f" below a {' or '.join(gate.root)}" if gate.root else ""
        has_tests = gate.output != "junit" or any(map(may_hold_tests, after))
        return Outcome(skipped=f"it has no changed file{where}" if has_tests else "the repository has no tests")
    reports = [report_of(gate, change, after, job) for job in found]
    outcomes = [_job(gate, change, job, now, before, after) for job, now in zip(found, reports, strict=True)]
    findings = tuple(dict.fromkeys(finding for each in outcomes for finding in each.findings))
    written = filter(after.is_file, change.paths) if gate.checked else ()
    covered = [path for path in written if folder_of(gate, change, after, path) is not None]
    checked = {path for each in reports for path in each.checked}
    missed = [path for path in covered if path not in checked]
    unchecked = f"its settings leave out {shorten(', '.join(missed), 300)}"
    if missed and missed == covered and not findings:
        return Outcome(skipped=unchecked)
    names = {name for each in outcomes for name in each.figures}
    return Outcome(
        findings,
        notes=(*(note for each in outcomes for note in each.notes), *[f"Not checked, as {unchecked}."] * bool(missed)),
        figures={name: sum(int(str(each.figures.get(name, 0))) for each in outcomes) for name in sorted(names)},
    )


def _job(gate: DeclaredGate, change: Change, job: Job, now: Report, before: Tree, after: Tree) -> Outcome:
    def earlier() -> Report:
        files = [path for path in map(change.origin, job.files) if before.is_file(path) and path.startswith(job.folder)]
        is_new = not any(path.startswith(job.folder) and not is_setting(gate, path) for path in before)
        if is_new or (job.files and not files):
            return Report()
        return report_of(gate, change, before, replace(job, files=tuple(files)))

    if now.problem:
        if change.generated and not earlier().problem:  # the candidate's doing, and not the environment's
            message = f"{gate.name} did not finish: {now.problem}."
            return Outcome((Finding(gate.name, "crashed", "", 0, message, detail=shorten(now.output, 1500)),))
        raise ToolError(
            f"{gate.name} did not finish in {job.folder or './'}: {now.problem}.\n{shorten(now.output, 1500)}"
        )
    if gate.output == "junit":
        return judged_tests(gate, change, job, now, earlier)
    new = anchored(now.findings, after)
    new = new and introduced(change, anchored(earlier().findings, before), new)
    frozen = change.brief.task.test_files if change.brief else ()
    new = [each for each in new if each.path not in frozen and each.path not in change.hub.type_paths]
    if now.incomplete and all(each.advisory or change.is_pending(each.path) for each in new):
        raise ToolError(f"{gate.name} stopped short of checking everything. Mend this first: {now.incomplete}")
    return Outcome.of(new)
