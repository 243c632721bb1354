"""Changed Python compiles under the project's version of Python, data files parse, and no conflict is left in."""

import json
import re
import subprocess
import sys

from sdd.core import limits
from sdd.core.errors import ToolError
from sdd.core.finding import Finding, Outcome
from sdd.core.paths import is_python, is_test
from sdd.gates.change import Change
from sdd.gates.guest import sdd_compile
from sdd.workspace.tree import Tree

Errors = dict[str, tuple[int, str]]  # each broken file's line and problem

_CONFLICT = re.compile(rb"(?ms)^<{7} [^\n]*$(?:(?!^<{7} ).)*?^={7}\r?$(?:(?!^<{7} ).)*?^>{7} ")
_DATA = (".json", ".toml", ".yaml", ".yml")


def run(change: Change) -> Outcome:
    files = [path for path in change.paths if change.after.is_file(path)]
    if not files:
        return Outcome(skipped="no files were added or edited")
    broken = _errors(change, change.after, files)
    earlier = [change.origin(path) for path in broken if change.before.is_file(change.origin(path))]
    already = _errors(change, change.before, earlier) if earlier and not change.generated else {}
    findings = (
        Finding("syntax", "syntax", path, line, problem, "syntax")
        for path, (line, problem) in broken.items()
        if change.origin(path) not in already
    )
    notes = (f"{path} did not compile before this change either." for path in already if is_python(path))
    return Outcome(tuple(findings), notes=tuple(notes))


def is_oversized(tree: Tree, path: str) -> bool:
    return is_python(path) and len(tree.get(path) or b"") > limits.SOURCE_BYTES


def _errors(change: Change, tree: Tree, paths: list[str]) -> Errors:
    found: Errors = {}
    sources = {}
    for path in paths:
        data = tree.read(path)
        if is_oversized(tree, path):
            found[path] = (1, f"The file is over {limits.SOURCE_BYTES // 1_000_000} MB, too large to check. Split it.")
        elif is_python(path):
            sources[path] = data
        elif not is_test(path) and (error := _conflict(data) or _unreadable(path, data)):  # tests need broken samples
            found[path] = error
    for path, (line, problem) in _compiled(change, sources).items():
        found[path] = _conflict(sources[path]) or (line, f"{problem} (Python {change.python.label})")
    return found


def _conflict(data: bytes) -> tuple[int, str] | None:
    """One inside a Markdown fence is an illustration."""
    found = _CONFLICT.search(data) if b"<<<<<<< " in data else None
    if not found or data.count(b"\n```", 0, found.start()) % 2:
        return None
    line = data.count(b"\n", 0, found.start()) + 1
    return line, "A merge conflict is left here. Keep one side, and remove the markers."


def _unreadable(path: str, data: bytes) -> tuple[int, str] | None:
    if not path.endswith(_DATA):
        return None
    from sdd.source.data_files import parse_error

    return parse_error(path, data)


def _compiled(change: Change, sources: dict[str, bytes]) -> Errors:
    if not sources or change.python.version[:2] == sys.version_info[:2]:
        return sdd_compile.errors(sources)
    done = subprocess.run(
        [change.python.executable, "-I", "-S", sdd_compile.__file__],
        input=json.dumps({path: data.decode("latin-1") for path, data in sources.items()}),
        capture_output=True,
        text=True,
    )
    if done.returncode:
        raise ToolError(f"{change.python.executable} could not compile the change: {done.stderr.strip()}")
    return {path: (line, problem) for path, (line, problem) in json.loads(done.stdout).items()}
