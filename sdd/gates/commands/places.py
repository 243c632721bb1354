"""Where a command gate runs, and on which files."""

import posixpath
from collections.abc import Iterable
from dataclasses import dataclass

from sdd.core.paths import is_test, is_test_module, other_language
from sdd.core.rules import DeclaredGate
from sdd.gates.change import Change
from sdd.hub.scope import matcher
from sdd.workspace.tree import Tree

_NAMES_TELL = ("", "TypeScript", "JavaScript", "Vue", "Svelte", "shell")  # which of their files are tests


@dataclass(frozen=True)
class Job:
    folder: str  # with its slash, or empty for the repository's root
    files: tuple[str, ...] = ()  # for a command that takes {files}


def is_setting(gate: DeclaredGate, path: str) -> bool:
    return matcher((*gate.root, *gate.settings))(path)


def may_hold_tests(path: str) -> bool:
    """In a language such as Go or Rust, only its runner can say."""
    return is_test_module(path) or other_language(path) not in _NAMES_TELL


def folders(gate: DeclaredGate, change: Change, tree: Tree) -> list[str]:
    """The projects that it is set up for, deepest first."""

    def find() -> list[str]:
        marks = [path for path in tree if matcher(gate.root)(posixpath.basename(path))]
        found = {path[: path.rfind("/") + 1] for path in marks if gate.containing in tree.text(path)}
        return sorted(found, key=lambda folder: (-len(folder), folder))

    return change.once(("folders", gate, tree), find) if gate.root else [""]


def folder_of(gate: DeclaredGate, change: Change, tree: Tree, path: str) -> str | None:
    """None for a file that the gate does not cover."""
    if gate.paths and not matcher(gate.paths)(path):
        return None
    return next(filter(path.startswith, folders(gate, change, tree)), None)


def jobs(gate: DeclaredGate, change: Change, tree: Tree, paths: Iterable[str]) -> list[Job]:
    """A command that takes no files runs in every installed project, as one may break another that imports it."""
    covered: dict[str, list[str]] = {}
    takes_files = "{files}" in gate.run
    for path in paths:
        if is_setting(gate, path) and not takes_files:
            folder = next(filter(path.startswith, folders(gate, change, tree)), None)
        else:
            folder = folder_of(gate, change, tree, path)
        if folder is not None and not (takes_files and (path in change.hub.type_paths or not tree.is_file(path))):
            covered.setdefault(folder, []).append(path)
    if takes_files or not covered:
        return [Job(folder, tuple(dict.fromkeys(files))) for folder, files in covered.items()]
    from sdd.gates.commands.running import program

    others = [each for each in folders(gate, change, tree) if not is_test(each) and program(gate, change, each)]
    chosen = sorted({*covered, *others})
    if gate.output == "junit":
        tested = {folder_of(gate, change, tree, path) for path in tree if may_hold_tests(path)}
        chosen = [folder for folder in chosen if folder in tested or not gate.root]
    return [Job(folder) for folder in chosen]
