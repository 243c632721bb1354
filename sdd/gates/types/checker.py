"""mypy's errors for some files of a tree: from the process that stays up if there is one, and else afresh."""

import os
import re
from collections import Counter, defaultdict
from contextlib import nullcontext
from dataclasses import replace

from sdd.core.errors import ToolError
from sdd.core.finding import Finding
from sdd.core.text import digest
from sdd.gates.change import Change
from sdd.gates.types.fresh import Fresh
from sdd.gates.types.invocation import CLASH, Answer, Invocation, invocation_for, runner
from sdd.gates.types.packages import Package
from sdd.gates.types.worker import Worker
from sdd.workspace.layout import Layout
from sdd.workspace.tree import Tree

_MESSAGE = re.compile(
    r"(?P<path>.+?\.pyi?)(?::(?P<line>\d+))?: (?P<kind>error|note): (?P<text>.*?)(?:  \[(?P<code>[\w-]+)\])?"
)
_OPAQUE = b"from typing import Any\ndef __getattr__(name: str) -> Any: ...\n"
_RETRIES = 20


def prepare(change: Change) -> None:
    change.project.service(Fresh).prepare(runner(change.python))


def check(
    change: Change, package: Package, tree: Tree, layout: Layout, scope: list[str], targets: list[str], is_base: bool
) -> tuple[list[Finding], set[str]]:
    """The targets' errors, and the files that were set aside. `scope` is all that the project's mypy would be given."""
    invocation = replace(invocation_for(change.python, package, tree, layout), is_base=is_base)
    wanted, found, aside = set(targets), [], set[str]()
    for number, batch in enumerate(_batches(layout, scope)):
        if needed := [path for path in batch if path in wanted]:
            held = batch if change.project.warm and package.is_largest and number == 0 else []
            files = needed if invocation.follows_imports else batch
            errors = _past_blockers(change, invocation, tree, files, held, aside)
            stale = {each.path for each in errors if each.path in tree and _is_stale(layout, each)}
            if stale := stale | _namesakes(layout, errors, batch, needed):
                touched = tree.with_files({path: tree.read(path) + f"\n# {digest(path)}\n".encode() for path in stale})
                errors = _past_blockers(change, invocation, touched, files, held, aside)
            found += [each for each in errors if each.path in wanted and not _depends_on_order(tree, each)]
    return found, aside


def _is_stale(layout: Layout, finding: Finding) -> bool:
    """Until a file is edited, mypy's cache does not notice that a module which it imports from a package now exists."""
    missing = re.match(r'Module "([\w.]+)" has no attribute "(\w+)"', finding.message)
    return bool(missing and f"{missing[1]}.{missing[2]}" in layout.modules)


def _namesakes(layout: Layout, errors: list[Finding], batch: list[str], files: list[str]) -> set[str]:
    """For a file that was moved or copied and keeps its module's name, mypy's cache gives errors under the old path."""

    def name(path: str) -> str:
        return layout.module_of(path).rpartition(".")[2]

    strays = {name(path) for path in {each.path for each in errors}.difference(batch)}
    return {path for path in files if strays and name(path) in strays}


def _depends_on_order(tree: Tree, finding: Finding) -> bool:
    """Whether an `ignore[has-type]` is needed can depend on which file of an import cycle mypy reads first."""
    if finding.rule != "unused-ignore":
        return False
    return "has-type" in "".join(tree.text(finding.path).split("\n")[finding.line - 1 : finding.line])


def _batches(layout: Layout, files: list[str]) -> list[list[str]]:
    """mypy stops at two files with one module name, so they go in separate runs."""
    seen: Counter[str] = Counter()
    batches: dict[int, list[str]] = defaultdict(list)
    for path in files:
        # mypy starts a module's name below the last folder that could not be imported.
        name = re.sub(r".*(^\d|\.\d|[^\w.])[^.]*\.", "", layout.module_of(path))
        batches[seen[name]].append(path)
        seen[name] += 1
    return list(batches.values())


def _past_blockers(
    change: Change, invocation: Invocation, tree: Tree, files: list[str], held: list[str], aside: set[str]
) -> list[Finding]:
    """One file that mypy cannot read hides every other error, so it is reported, put `aside`, and the rest checked.

    `held` are the files for the process that stays up to hold, if it is to be asked.
    """
    blockers: list[Finding] = []
    for _ in range(_RETRIES):
        blocked, output = _run(change, invocation, tree, files, held)
        if not blocked:
            return blockers + sorted(_parse(output), key=lambda each: each.path)
        found = list(dict.fromkeys(_parse(output)))
        broken = {each.path for each in _blocking(found) if each.path in tree and tree.get(each.path) != _OPAQUE}
        clashing = {each.path for each in found if CLASH.search(each.message)}.intersection(files)
        if len(clashing) == len(files) or not (broken or clashing):
            raise ToolError(f"mypy failed: {output.strip()[-2000:]}")
        if clashing:
            blockers += _past_blockers(change, invocation, tree, sorted(clashing), [], aside)
            files = [path for path in files if path not in clashing]
        else:
            blockers += [each for each in found if each.path in broken]
            aside |= broken
            tree = tree.with_files(dict.fromkeys(broken, _OPAQUE))
            if not broken.isdisjoint(change.paths):
                held = []  # the file will soon be mended, and its state is slow to rebuild
    unread = ", ".join(each.path for each in blockers[:3])
    raise ToolError(f"mypy cannot read {unread} and more. Add them to its `exclude`.")


def _blocking(errors: list[Finding]) -> list[Finding]:
    """Before it stops, mypy may report ordinary errors of other files. What stops it has no code, or is of syntax."""
    return next(filter(None, ([each for each in errors if each.rule == rule] for rule in ("mypy", "syntax"))), errors)


def _run(change: Change, invocation: Invocation, tree: Tree, files: list[str], held: list[str]) -> Answer:
    project = change.project
    asked = change.mypy_asked.set
    if held and (answer := project.service(Worker).check(project.cache, invocation, tree, held, asked)):
        return answer
    # A Fresh remembers its answers, which is sound only for the length of one command.
    with Fresh() if project.warm else nullcontext(project.service(Fresh)) as fresh:
        return fresh.check(project.cache, invocation, tree, files, asked)


def _parse(output: str) -> list[Finding]:
    found: list[Finding] = []
    for row in output.split("\n"):
        if parts := _MESSAGE.fullmatch(row.rstrip("\r")):
            path, line = parts["path"].replace(os.sep, "/"), int(parts["line"] or 0)
            if parts["kind"] == "error":
                found.append(Finding("types", parts["code"] or "mypy", path, line, parts["text"]))
            elif found and (found[-1].path, found[-1].line) == (path, line) and "https://" not in parts["text"]:
                found[-1] = replace(found[-1], detail=f"{found[-1].detail}\n{parts['text']}".strip())
    return found
