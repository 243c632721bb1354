"""`evidence.json`, beside a checklist: what proved each ticked task, and the state of what the proof relied on."""

import json
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from sdd import __version__
from sdd.core import limits
from sdd.core.errors import HubError
from sdd.core.paths import file_of
from sdd.core.rules import Hub
from sdd.core.task import Requirement, Task
from sdd.gates.ticks.digests import Digests, of_code, of_prose, of_task
from sdd.hub.reading import hub_text
from sdd.hub.requirements import covered
from sdd.hub.scope import domains_for

FORMAT = 1
Record = dict[str, Any]
_SHAPES = {"status": str, "text": str, "tests": dict, "contracts": dict, "requirements": dict, "selectors": list}


def evidence_path(task: Task) -> str:
    return f"{task.spec}/evidence.json"


def read_evidence(path: str, data: bytes | None) -> dict[str, Record]:
    """By the ID that each task had when it was written."""
    if not data:
        return {}
    try:
        content = json.loads(hub_text(path, data, limits.EVIDENCE_BYTES))
        version, tasks = int(content["format"]), dict(content["tasks"])
    except (ValueError, KeyError, TypeError) as error:
        line = getattr(error, "lineno", 1)
        raise HubError(
            f"{path}:{line}", f"this is not evidence that sdd wrote ({error}). Restore it from git."
        ) from None
    if version > FORMAT:
        raise HubError(f"{path}:1", f"this was written by a newer sdd (format {version}). Upgrade sdd.")
    for name, record in tasks.items():
        if not (isinstance(record, dict) and all(isinstance(record.get(key), kind) for key, kind in _SHAPES.items())):
            raise HubError(f"{path}:1", f"the evidence of {name} is not as sdd wrote it. Restore it from git.")
    return tasks


def evidence_of(tasks: list[Task], data: bytes | None) -> dict[str, Record]:
    """By the IDs that a checklist's tasks have now. One with no ID is followed by its text when it changes places."""
    records = read_evidence(evidence_path(tasks[0]), data) if tasks else {}
    unnamed = {task.id: of_task(task) for task in tasks if task.id.startswith("#")}
    texts, by_text = set(unnamed.values()), {each["text"]: each for each in records.values()}
    unmoved = {key: each for key, each in records.items() if not (key.startswith("#") and each["text"] in texts)}
    return unmoved | {key: by_text[text] for key, text in unnamed.items() if text in by_text}


def with_records(tasks: list[Task], data: bytes | None, records: dict[str, Record | None]) -> bytes:
    """`tasks` are all those of the checklist. None withdraws a task's evidence."""
    kept = {key: each for key, each in (evidence_of(tasks, data) | records).items() if each}
    text = json.dumps({"format": FORMAT, "tasks": kept}, indent=2, ensure_ascii=False) + "\n"
    return text.replace("\n", "\r\n" if data and b"\r\n" in data else "\n").encode()


def tests_of(task: Task, record: Record) -> list[str]:
    """Its own, and those that a model wrote with it, which the checklist does not list."""
    written = record.get("written_by_model", ())
    return [*(each for each in task.tests if each not in map(file_of, written) and each not in written), *written]


def as_recorded(task: Task, record: Record) -> Task:
    """`writes` only permits, so a task that sdd accepted answers for the files that it did write."""
    return replace(task, writes=tuple(record["files"])) if "files" in record else task


def new_record(
    task: Task, hub: Hub, digests: Digests, requirements: list[Requirement], tests: list[str], **proof: object
) -> Record:
    contracts = {path for each in task.writes for domain in domains_for(hub, each) for path in domain.contracts}
    return {
        **proof,
        "date": f"{datetime.now(UTC):%Y-%m-%d}",
        "sdd": __version__,
        "text": of_task(task),
        "files": [path for path in task.writes if path in digests.tree],
        "code": of_code(digests.tree, task),
        "selectors": tests,
        "tests": {path: digests.of(path, tests) for path in dict.fromkeys(map(file_of, tests))},
        "contracts": {path: digests.of(path) for path in sorted(contracts)},
        "requirements": {each.id: of_prose(each.text) for each in covered(task, requirements)},
    }


def changes_since(
    record: Record, task: Task, digests: Digests, requirements: list[Requirement]
) -> dict[str, list[str]]:
    """What the proof relied on and is no longer so: `text`, `requirement`, `contract` or `tests`, each with names."""
    stated = {each.id: each.text for each in requirements if each.id in record["requirements"]}
    changed = {
        "text": [task.place] if record["text"] != of_task(task) else [],
        "requirement": [name for name, was in record["requirements"].items() if was != of_prose(stated.get(name, ""))],
        "contract": [path for path, was in record["contracts"].items() if not digests.matches(was, path)],
        "tests": [path for path, was in record["tests"].items() if not digests.matches(was, path, record["selectors"])],
    }
    return {what: names for what, names in changed.items() if names}
