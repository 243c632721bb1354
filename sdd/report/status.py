"""`sdd status`, as data and as text."""

from collections import Counter
from collections.abc import Iterator, Mapping

from sdd.core.paths import file_of
from sdd.core.standing import STATUSES, Feature, Standing
from sdd.core.task import NOT_CODE
from sdd.core.text import one_line

_TITLE_CHARS = 70


def _reason(standing: Standing, failures: Mapping[str, str]) -> str:
    changed = (f"{what} changed: {', '.join(names)}" for what, names in standing.changed.items())
    return "; ".join(filter(None, [failures.get(standing.task.place), *changed]))


def _task_data(standing: Standing, failures: Mapping[str, str]) -> dict[str, object]:
    task = standing.task
    evidence = {key: standing.evidence.get(key) for key in ("by", "date", "gates", "counts", "written_by_model")}
    return {
        "id": task.id,
        "spec": task.spec,
        "status": standing.status,
        "changed": list(standing.changed),
        "reason": _reason(standing, failures),
        "kind": task.kind,
        "optional": task.optional,
        "line": task.line,
        "text": task.text,
        "covers": standing.covers,
        "writes": task.writes,
        "tests": standing.tests,
        "inferred": sorted(task.inferred),
        "evidence": evidence if standing.evidence else None,
    }


def status_data(features: list[Feature], failures: Mapping[str, str]) -> dict[str, object]:
    return {
        "tasks": [_task_data(each, failures) for feature in features for each in feature.tasks],
        "requirements": [
            {
                "id": each.id,
                "spec": feature.spec,
                "status": feature.status_of(each),
                "text": each.text,
                "tasks": [standing.task.id for standing in feature.covering[each.id]],
                "tests": list(dict.fromkeys(test for standing in feature.covering[each.id] for test in standing.tests)),
            }
            for feature in features
            for each in feature.requirements
        ],
        "problems": [feature.problem for feature in features if feature.problem],
    }


def status_text(features: list[Feature], failures: Mapping[str, str]) -> str:
    if not features:
        return "There is no checklist. Write one at specs/<feature>/tasks.md, or run `sdd plan`.\n"
    lines = [one_line(line) for feature in features for line in _feature_lines(feature, failures)]
    counts = Counter(each.status for feature in features for each in feature.tasks)
    lines.append(", ".join(f"{counts[status]:,} {status}" for status in reversed(STATUSES)))
    if counts["stale"] or counts["unverified"]:
        lines.append("`sdd status --verify` runs the tests of these tasks, and records those that hold.")
    return "\n".join(lines) + "\n"


def _title(text: str) -> str:
    first = text.partition("\n")[0]
    return first if len(first) <= _TITLE_CHARS else f"{first[: _TITLE_CHARS - 3]}..."


def _feature_lines(feature: Feature, failures: Mapping[str, str]) -> Iterator[str]:
    yield feature.spec
    if feature.problem:
        yield f"  {feature.problem}"
    width = max((len(each.task.id) for each in feature.tasks), default=0)
    for each in feature.tasks:
        task, indent = each.task, " " * (width + 16)
        labels = [task.kind] * (task.kind in NOT_CODE) + ["optional"] * task.optional
        yield f"  {task.id:{width}}  {each.status:10}  {''.join(f'({label}) ' for label in labels)}{_title(task.text)}"
        if reason := _reason(each, failures):
            yield indent + reason
        if each.status == "open" and "writes" in task.inferred and task.kind not in NOT_CODE:
            yield indent + (f"would write {', '.join(task.writes)}" if task.writes else "names no files")
        if each.tests:
            proof = f" ({each.evidence.get('by')}, {each.evidence.get('date')})" if each.status == "verified" else ""
            files = dict.fromkeys(test if test in task.tests else file_of(test) for test in each.tests)
            yield f"{indent}tests: {', '.join(files)}{proof * bool(each.evidence)}"
    if feature.requirements:
        yield "  Requirements"
    for requirement in feature.requirements:
        tasks = ", ".join(each.task.id for each in feature.covering[requirement.id]) or "no task"
        yield f"  {requirement.id:{width}}  {feature.status_of(requirement):10}  {_title(requirement.text)}  [{tasks}]"
    yield ""
