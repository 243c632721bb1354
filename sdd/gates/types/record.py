"""The type errors that earlier checks found. One commit is the base of the next, whose old errors are then known.

A record may lack errors. It can show that an error is old, and only mypy can show that one is new.
"""

from sdd.core.finding import Finding
from sdd.gates.change import Change
from sdd.gates.types.invocation import inputs_of
from sdd.gates.types.packages import Package
from sdd.workspace.tree import Tree


def _key(change: Change, package: Package, tree: Tree) -> object:
    return "type errors", change.python.stamp, package.folder, inputs_of(tree).digest


def recall(change: Change, package: Package, tree: Tree) -> list[Finding]:
    return change.project.cache.get(_key(change, package, tree)) or []


def keep(change: Change, package: Package, tree: Tree, errors: list[Finding]) -> None:
    if errors:
        change.project.cache.put(_key(change, package, tree), errors)
