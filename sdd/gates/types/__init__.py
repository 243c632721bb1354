"""mypy, at the project's own level for people's code and strictly for a model's."""

import re
from dataclasses import replace
from pathlib import Path

from sdd.core.errors import ToolError
from sdd.core.finding import Finding, Outcome
from sdd.core.paths import is_python, is_test
from sdd.gates.change import Change
from sdd.gates.novelty import anchored, introduced
from sdd.gates.tool_settings import judged_versions, listed
from sdd.gates.types import record
from sdd.gates.types.checker import check
from sdd.gates.types.invocation import inputs_of
from sdd.gates.types.packages import Package, packages_of
from sdd.gates.types.reach import altered, may_be_new, reached_by, with_importers
from sdd.workspace.layout import layout_of
from sdd.workspace.tree import Tree

# Calls into untyped code stay allowed: a model cannot annotate what it may not write.
_CHECKED = "check-untyped-defs, strict-optional, warn-no-return, strict-equality"
_STRICT = f"{_CHECKED}, disallow-untyped-defs, disallow-incomplete-defs, disallow-any-generics, warn-return-any"
_CAUSED_BY_ANY = ("no-any-return", "unused-ignore", "untyped-decorator")


def run(change: Change) -> Outcome:
    if not any(map(is_python, change.paths)):
        return Outcome(skipped="no Python files changed")
    results = [
        _introduced(change, package, before, after)
        for before, after in judged_versions(change, "mypy")
        for package in packages_of(after)
    ]
    checked = any(result is not None for result in results)
    found = [finding for result in results for finding in result or ()]
    found += (
        Finding("types", "unreadable-name", path, 0, "mypy cannot read a file with this name. Rename it.")
        for path in change.python_files
        if not path.isprintable()
    )
    if not (checked or found):
        return Outcome(skipped="the changed files are outside mypy's `files`, or excluded")
    frozen = change.brief.task.test_files if change.brief else ()
    return Outcome.of(each for each in dict.fromkeys(found) if each.path not in frozen)


def _introduced(change: Change, package: Package, before: Tree, after: Tree) -> list[Finding] | None:
    """None if mypy has nothing to check."""
    scope = files_in_scope(change, package, after)
    changed = [path for path in change.python_files if path in scope]
    if change.project.warm and package.is_largest and changed and not _errors(change, package, after, scope, scope):
        return []  # a warm mypy holds the whole scope anyway, and remembers this answer
    if not altered(change):
        targets = changed
    else:
        targets = scope if change.project.warm else with_importers(change, scope, package.settings(after)[1])
    found = _errors(change, package, after, scope, targets)
    new = anchored((each for each in found if may_be_new(change, each)), after)
    if not (change.project.warm or any(_is_strict(change, path) for path in change.python_files)):
        known = record.recall(change, package, before)
        looked_at = {*targets, *change.paths}
        record.keep(change, package, after, [*found, *(each for each in known if each.path not in looked_at)])
        if known and not introduced(change, anchored(known, before), new):
            new = []
    if not new:
        return [] if changed or (scope and altered(change)) else None
    # Only a file that has errors now, or that changed, can hold the old twin of one.
    old_scope, compared = files_in_scope(change, package, before), {*change.paths, *(each.path for each in new)}
    old = _errors(change, package, before, old_scope, [path for path in old_scope if path in compared], is_base=True)
    return introduced(change, anchored(old, before), new)


def files_in_scope(change: Change, package: Package, tree: Tree) -> list[str]:
    """What the project's own `mypy` command would check, or everything if its settings do not say."""
    _, settings = package.settings(tree)
    layout = layout_of(tree, change.project.cache)
    named = [
        (package.folder + re.sub(r"^(\$MYPY_CONFIG_FILE_DIR|\.)(/|$)", "", each)).rstrip("/")
        for each in listed(settings.get("files"))
    ]
    modules = [each for key in ("packages", "modules") for each in listed(settings.get(key))]
    named += [
        root + module.replace(".", "/") + end for module in modules for root in layout.roots for end in ("", ".py")
    ]
    wanted = "|".join(
        re.escape(each).replace(r"\*\*/", "(.*/)?").replace(r"\*", "[^/]*") + "(/|$)" * bool(each) for each in named
    )
    excluded = settings.get("exclude", [])
    try:
        unwanted = [
            re.compile(each.strip()) for each in ([excluded] if isinstance(excluded, str) else excluded) if each.strip()
        ]
    except re.error as error:
        raise ToolError(f"mypy's `exclude` is not a regular expression: {error}. Correct it.") from None
    included = re.compile(wanted).match
    forced = {path for path in change.python_files if _is_strict(change, path)}

    def is_checked(path: str) -> bool:
        inside = path[len(package.folder) :]
        return bool(included(path)) and f"{path}i" not in tree and not any(each.search(inside) for each in unwanted)

    # mypy crashes on a name that is not UTF-8, and its output is ambiguous for one with a line break.
    sources = (path for path in tree if is_python(path) and path.isprintable() and tree.is_file(path))
    return sorted(path for path in sources if package.holds(path) and (path in forced or is_checked(path)))


def _is_strict(change: Change, path: str) -> bool:
    return change.generated or any(rule.check == "strict-typing" for rule in change.rules(path))


def _made_strict(package: Package, tree: Tree, paths: list[str]) -> Tree:
    """A comment in a file outranks every setting, but for `ignore_errors`, under which its bodies are never parsed."""
    config, settings = package.settings(tree)
    disabled = {code for key, value in settings.items() if key.endswith("disable_error_code") for code in listed(value)}
    enabled = f', enable-error-code="{",".join(sorted(disabled))}"' if disabled else ""
    files = {
        path: tree.read(path) + f"\n# mypy: {_CHECKED if is_test(path) else _STRICT}{enabled}\n".encode()
        for path in filter(tree.is_file, paths)
    }
    if any(key.endswith("ignore_errors") for key in settings):
        files[config] = re.sub(rb"""(ignore_errors["']?\s*[=:]\s*)["']?\w+["']?""", rb"\1false", tree.read(config))
    return tree.with_files(files)


def _errors(
    change: Change, package: Package, tree: Tree, scope: list[str], targets: list[str], *, is_base: bool = False
) -> list[Finding]:
    if not targets:
        return []
    _, settings = package.settings(tree)
    strict = [path for path in change.python_files if _is_strict(change, path)]
    inputs = inputs_of(tree)
    if strict:
        inputs = _made_strict(package, inputs, strict)
    found, aside = check(change, package, inputs, layout_of(tree, change.project.cache), scope, targets, is_base)
    if aside and not is_base:
        found = _without_echoes(change, found, aside)
    wants_deprecations = "deprecated" in listed(settings.get("enable_error_code"))
    return [
        replace(each, origin="strict-typing") if each.path in strict else each
        for each in found
        if not _is_about_environment(change, each)
        and (each.rule != "deprecated" or wants_deprecations or _is_deprecated_by_package(change, each))
    ]


def _without_echoes(change: Change, found: list[Finding], aside: set[str]) -> list[Finding]:
    """A file that mypy cannot read is set aside, and to its importers all that it defines then has the type Any."""
    importers = reached_by(change, aside) - aside

    def is_echo(each: Finding) -> bool:
        names_any = bool(re.search("Any|Untyped", each.message))
        return each.rule in _CAUSED_BY_ANY or (each.rule == "misc" and names_any)

    return [each for each in found if not (each.path in importers and is_echo(each))]


def _is_about_environment(change: Change, finding: Finding) -> bool:
    """Missing stubs never block, and whether a package exists is for the dependencies gate to say.

    A module that is missing from the standard library, or from an installed and typed package, was made up.
    """
    missing = re.search(r'module named "(\w+)', finding.message) if finding.rule == "import-not-found" else None
    if not missing:
        return finding.rule in ("import-untyped", "import")
    packages = [Path(folder, missing[1]) for folder in change.python.path if folder.endswith("-packages")]
    typed = any((each / "py.typed").exists() and (each / "__init__.py").exists() for each in packages)
    return missing[1] in change.layout.modules or not (typed or missing[1] in change.python.stdlib)


def _is_deprecated_by_package(change: Change, finding: Finding) -> bool:
    """Not by the project, whose own callers need time, nor by typeshed, which marks much that is not going away."""
    owner = re.match(r"(?:function|class) (\w+)\.|overload .* of function (\w+)\.", finding.message)
    top = owner and (owner[1] or owner[2])
    foreign = bool(top) and top not in change.layout.modules and top not in change.python.stdlib
    return foreign and any(rule.check == "deprecated-names" for rule in change.rules(finding.path))


def preload(change: Change) -> None:
    package = packages_of(change.after)[0]
    scope = files_in_scope(change, package, change.after)
    _errors(change, package, change.after, scope, scope)
