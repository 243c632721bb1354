"""Imports, in files that may not have changed, of what a change takes away."""

import re
from collections.abc import Iterable, Iterator

from sdd.core.finding import Finding
from sdd.core.paths import is_product, is_python
from sdd.gates.change import Change
from sdd.gates.dependencies.declarations import declared
from sdd.gates.dependencies.resolution import provider, well_known
from sdd.source.module import parse
from sdd.source.names import Import, imports
from sdd.workspace.interpreter import installed


def deleted_modules(change: Change) -> Iterator[Finding]:
    deleted = [path for path in change.paths if is_python(path) and path not in change.after]
    gone = set(map(change.layout.module_of, deleted)) - change.layout.modules.keys()
    for path, imported in _imports_mentioning(change, [name.rpartition(".")[2] for name in gone]):
        name = min({change.layout.absolute(path, each) for each in (imported.module, imported.name)} & gone, default="")
        if name and not _is_still_provided(change, name, imported):
            message = f"This change removes `{name}`, which is imported here."
            yield Finding("dependencies", "missing-module", path, imported.line, message, imported.name)


def dropped_packages(change: Change, manifests: list[str]) -> Iterator[Finding]:
    if not manifests:
        return
    names, present = declared(change.after), installed(change.python, change.project.cache)
    for package in sorted(declared(change.before) - names):
        modules = present[package].modules if package in present else well_known().get(package)
        lost = [
            module
            for module in modules or [package.replace("-", "_")]
            if module not in change.python.stdlib
            and module not in change.layout.modules
            and not provider(change, module, names).is_declared
        ]
        for path, imported in _imports_mentioning(change, lost):
            if imported.module.partition(".")[0] in lost and is_product(path) and not imported.for_type_checking:
                message = f"This change stops declaring `{package}`, which is imported here."
                yield Finding("dependencies", "undeclared-dependency", path, imported.line, message, package)
                break


def _imports_mentioning(change: Change, words: Iterable[str]) -> Iterator[tuple[str, Import]]:
    wanted = [word.encode(errors="replace") for word in words]
    for path in filter(is_python, change.after) if wanted else ():
        data = change.after.get(path) or b""
        if any(word in data for word in wanted):
            yield from ((path, each) for each in imports(parse(change.after.text(path))) if not each.optional)


def _is_still_provided(change: Change, name: str, imported: Import) -> bool:
    """A vendored module may give way to a package, and a submodule to a name in its package's `__init__`."""
    parent, _, member = name.rpartition(".")
    if not parent:
        return name in change.python.stdlib or provider(change, name, declared(change.after)).is_declared
    package = change.after.text(change.layout.modules.get(parent, ""))
    return imported.member == member and bool(re.search(rf"\b{member}\b", package))
