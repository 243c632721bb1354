"""Files that a model does not change, even where its task lists them."""

import posixpath
import re
import tomllib
from collections.abc import Iterator

from sdd.core.finding import Finding
from sdd.core.paths import is_settings, is_test
from sdd.core.task import Task
from sdd.gates.change import Change
from sdd.hub.dialects import is_checklist
from sdd.hub.scope import contracts_of, matcher

_DECIDE_CHECKS = re.compile(
    r"^(rules|\.github)/|\.pth$|(^|/)((site|user)customize\.py|\.secrets\.baseline|\.gitignore|\.gitattributes"
    r"|\.pre-commit-config\.yaml|\.gitlab-ci\.yml)$"
)
_PYTEST_HOOK = re.compile(r"\bpytest_\w+|collect_ignore|autouse")


def of(change: Change, task: Task) -> Iterator[Finding]:
    for path in change.paths:
        if problem := _problem(change, task, path):
            yield Finding("tamper", "protected-file", path, 0, problem)


def _problem(change: Change, task: Task, path: str) -> str:
    name = posixpath.basename(path)
    someone_elses_test = is_test(path) and path in change.before and path not in task.writes
    if path in task.test_files or change.is_pending(path) or someone_elses_test:
        return "Tests are frozen. Change the code instead."
    if path in contracts_of(change.hub) and (path not in task.writes or path in change.hub.type_paths):
        return "A contract is authoritative. Change the code to fit it."
    if name == "pyproject.toml":
        return _guarded_keys(change, path)
    of_commands = tuple(each for gate in change.hub.gates for each in (*gate.root, *gate.settings))
    if is_settings(path) or matcher(of_commands)(path) or is_checklist(path) or _DECIDE_CHECKS.search(path):
        return "This file decides how code is checked, so only a person changes it."
    if name == "conftest.py":
        lines = change.after.text(path).split("\n")
        if any(_PYTEST_HOOK.search(lines[line - 1]) for line in change.added_lines(path)):
            return "pytest hooks decide which tests pass, so only a person adds them."
    if path.endswith(".pyi") and path not in change.before and path[:-1] in change.after:
        return "A stub beside a module hides the module from the type checker."
    return ""


def _guarded_keys(change: Change, path: str) -> str:
    """pyproject.toml is judged key by key: a model may describe the project, and not change its tools or packages."""
    try:
        old, new = (tomllib.loads(tree.text(path)) for tree in (change.before, change.after))
    except tomllib.TOMLDecodeError as error:
        return f"This is not valid TOML: {error}"
    changed = [key for key in old | new if key != "project" and old.get(key) != new.get(key)]
    was, now = old.get("project", {}), new.get("project", {})
    changed += [
        f"project.{key}"
        for key in ("dependencies", "optional-dependencies", "requires-python")
        if was.get(key) != now.get(key)
    ]
    if was.get("entry-points", {}).get("pytest11") != now.get("entry-points", {}).get("pytest11"):
        changed.append("project.entry-points.pytest11")
    return f"Only a person changes `{'`, `'.join(changed)}`. Leave it as it was." if changed else ""
