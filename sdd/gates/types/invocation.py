"""How mypy is started for a tree."""

import os
import re
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from sdd.core.paths import is_python, is_settings
from sdd.gates.types.packages import Package
from sdd.workspace.git import without_git_variables
from sdd.workspace.interpreter import Interpreter
from sdd.workspace.layout import Layout
from sdd.workspace.tree import Tree

CLASH = re.compile("Duplicate module|found twice")
_GUEST = Path(__file__).parent.parent / "guest" / "sdd_mypy.py"
_FLAGS = (
    "--explicit-package-bases",
    "--namespace-packages",
    "--no-pretty",
    "--no-color-output",
    "--no-error-summary",
    "--show-error-codes",
    "--hide-error-context",
    "--hide-column-numbers",
    "--hide-error-end",
    "--hide-absolute-path",
    "--no-warn-unused-configs",
    "--soft-error-limit=-1",
    "--enable-error-code=deprecated",
)


class Answer(NamedTuple):
    blocked: bool  # mypy stopped early, so the output is not all that is wrong
    output: str


@dataclass(frozen=True)
class Invocation:
    python: str
    flags: tuple[str, ...]
    roots: str
    follows_imports: bool  # into the repository's own files, so that they need not all be named
    inputs: tuple[str, ...]  # what mypy reads only when it starts: its settings and the installed packages
    package: str  # its folder. Other settings would spoil a shared cache.
    is_base: bool = field(default=False, compare=False)  # the next check will have no use for what this one caches

    def serve(self, folder: Path) -> "subprocess.Popen[bytes]":
        return start(self.python, "serve", *self.flags, folder=folder, roots=self.roots, errors=subprocess.DEVNULL)


def inputs_of(tree: Tree) -> Tree:
    return tree.only(lambda path: is_python(path) or is_settings(path) or path.endswith("py.typed"))


def runner(python: Interpreter) -> str:
    """The interpreter whose mypy is used."""
    return python.executable if "mypy" in python.tools else sys.executable


def start(
    python: str, *arguments: str, folder: Path | None = None, roots: str = "", errors: int = subprocess.STDOUT
) -> "subprocess.Popen[bytes]":
    """A script's own folder, not the working one, leads the import path, so a `mypy.py` there is not run."""
    variables = {name: value for name, value in without_git_variables().items() if name != "PYTHONPATH"}
    return subprocess.Popen(
        [python, "-E", str(_GUEST), *arguments],
        cwd=folder,
        env=variables | {"MYPYPATH": roots},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=errors,
    )


def invocation_for(python: Interpreter, package: Package, tree: Tree, layout: Layout) -> Invocation:
    config, settings = package.settings(tree)
    flags = [f"--config-file={config}", *_FLAGS]
    if runner(python) != python.executable:
        flags.append(f"--python-executable={python.executable}")
        if "python_version" not in settings:
            flags.append(f"--python-version=3.{max(python.version[1], 10)}")
    follows = not any(
        key.endswith("follow_imports") and value in ("skip", "error") and _may_be_ours(key.rpartition(":")[0], layout)
        for key, value in settings.items()
    )
    if follows:
        # mypy then drops the function bodies of the files that it only imports, which are two thirds of its work.
        flags.append("--follow-imports=silent")
    roots = os.pathsep.join(root or "." for root in layout.roots)
    return Invocation(runner(python), tuple(flags), roots, follows, (python.stamp, tree.oid(config)), package.folder)


def _may_be_ours(pattern: str, layout: Layout) -> bool:
    top = pattern.partition(".")[0]
    return top in ("", "*") or top in layout.modules
