"""A gate with nothing to judge is skipped, and says why."""

import pytest
from gating import FILE, Gate, task

NOTES = {"notes.txt": "a"}


@pytest.mark.parametrize(
    ("name", "change", "reason"),
    [
        *((name, NOTES, "no Python files changed") for name in ("rules", "contracts", "lint", "types")),
        *((name, NOTES, "the repository has no tests") for name in ("tests", "coverage", "mutation")),
        ("syntax", {"src/shop/__init__.py": None}, "no files were added or edited"),
        ("scope", NOTES, "only generated code has a scope"),
        ("scope", {"specs/a/tasks.md": "- [ ] T1 a"}, "no task was ticked"),
        ("contracts", {FILE: ""}, "the hub has no domains"),
        ("dependencies", NOTES, "no Python files or dependency lists changed"),
        ("tests", {}, "nothing changed"),
        ("coverage", {"test_a.py": ""}, "no code changed that tests are expected to run"),
    ],
)
def test_for_a_person(project, name, change, reason):
    (result,) = Gate(project, name).verdict(change).gates
    assert (result.name, result.status, result.reason) == (name, "skipped", reason)


def test_a_task_with_no_tests_is_not_measured(project):
    (result,) = Gate(project, "mutation").verdict("x = 1", {"test_a.py": ""}, task()).gates
    assert result.reason == "the task names no tests"


@pytest.mark.parametrize(
    ("name", "missed"),
    [*((name, ["Go", "TypeScript"]) for name in ("syntax", "tamper", "rules", "contracts", "dependencies", "lint")),
     *((name, ["Go", "TypeScript"]) for name in ("types", "tests", "coverage", "mutation")),
     ("secrets", None), ("scope", None)],
)  # fmt: skip
def test_a_gate_names_the_languages_that_it_passes_by(project, name, missed):
    verdict = Gate(project, name).verdict({"a.ts": "", "b.go": ""})
    assert verdict.gates[0].outcome.figures.get("not_covered") == missed
    assert verdict.notes == tuple(f"These gates do not cover {each}: {name}." for each in missed or ())
