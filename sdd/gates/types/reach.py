"""Where a change can alter mypy's errors. Checking less than everything is only as sound as this file."""

import re
import sys
from collections import defaultdict
from collections.abc import Iterable
from functools import cache, partial

from sdd.core.finding import Finding
from sdd.core.paths import is_python, is_test
from sdd.gates.change import Change
from sdd.gates.tool_settings import Table
from sdd.source.interface import interface, opaque_functions
from sdd.source.module import lines_of, parse, text_of
from sdd.workspace.layout import Layout, layout_of

# It matches in strings and comments too, which only adds files. Parsing every file would cost more than it saves.
_IMPORT = re.compile(r"import\b[ \t]*(\((?>(?:#.*|[\w\s,])*)\)|[\w., \t]*)")
_SOURCE = re.compile(r"\bfrom\b([\w. \t]+)$")
_NAME, _SPACED_DOT = re.compile(r"\w[\w.]*"), re.compile(r" *\. *")
_LONGEST = 500  # characters from `from` to `import`


def altered(change: Change) -> list[str]:
    """The files that look different to their importers."""
    before, after = change.before, change.after
    return change.once(
        "altered interfaces",
        lambda: [
            path
            for path in filter(is_python, change.paths)
            if not (before.is_file(path) and after.is_file(path))
            or interface(parse(before.text(path))) != interface(parse(after.text(path)))
        ],
    )


def with_importers(change: Change, scope: list[str], settings: Table) -> list[str]:
    """The part of `scope` that is changed, or imports an altered file, directly or through others."""
    has_links = not all(map(change.after.is_file, filter(is_python, change.after)))
    has_unseen_ties = settings.get("plugins") or settings.get("mypy_path") or has_links
    if has_unseen_ties or set(scope).issubset(change.paths) or _rearranges(change):
        return scope
    wanted = {*reached_by(change, altered(change)), *change.paths}
    return [path for path in scope if path in wanted]


def reached_by(change: Change, paths: Iterable[str]) -> set[str]:
    """These files, and those that import them, directly or through others."""
    importers = defaultdict(list)
    for path, names in _imports(change).items():
        for name in names:
            importers[name].append(path)
    reached = list(paths)
    for path in reached:
        for root in filter(path.startswith, change.layout.roots):  # under nested roots, a file has several names
            name = Layout((root,), {}).module_of(path)
            reached += importers.pop(name, ())
    return set(reached)


def _imports(change: Change) -> dict[str, list[str]]:
    """Only the files that have changed since the last check are read."""
    tree, key = change.after, ("imports", change.layout.roots)
    known = change.project.cache.get(key) or {}
    files = [(path, tree.oid(path)) for path in tree if is_python(path) and tree.is_file(path)]
    found = {file: known.get(file) or sorted(_imported(change.layout, file[0], tree.text(file[0]))) for file in files}
    if found.keys() != known.keys():
        change.project.cache.put(key, found)
    return {path: names for (path, _), names in found.items()}


def _rearranges(change: Change) -> bool:
    """Whether a file that comes or goes may change what other names resolve to, in libraries as well."""
    before, after = change.before, change.after
    names = {path: change.layout.module_of(path) for path in altered(change)}
    return layout_of(before, change.project.cache).roots != change.layout.roots or any(
        name.partition(".")[0] in sys.stdlib_module_names
        or not all(map(str.isidentifier, name.split(".")))
        or (before.is_file(path) != after.is_file(path) and ("__init__" in path or not ("." in name or is_test(path))))
        for path, name in names.items()
    )


def _imported(layout: Layout, path: str, text: str) -> set[str]:
    """At least every module that the file imports, with the packages above those and above itself."""
    text, names = text.replace("\\\n", " "), {layout.module_of(path)}
    absolute = cache(partial(layout.absolute, path))
    for found in _IMPORT.finditer(text):
        source = _SOURCE.search(text[max(0, found.start() - _LONGEST) : found.start()].rpartition("\n")[2])
        module = absolute("".join(source[1].split())) if source else ""
        members = _NAME.findall(_SPACED_DOT.sub(".", found[1]))
        names.update([module], (f"{module}.{each}" for each in members) if module else members)
    return {name.rsplit(".", up)[0] for name in names for up in range(name.count(".") + 1)}


def may_be_new(change: Change, finding: Finding) -> bool:
    """Not if only bodies have changed, and it is inside a function that has not."""

    def untouched() -> set[int]:
        old, new = (opaque_functions(parse(tree.text(finding.path))) for tree in (change.before, change.after))
        same = (now for was, now in zip(old, new, strict=True) if text_of(was.body) == text_of(now.body))
        return {line for each in same for line in lines_of(each.body)}

    return bool(altered(change)) or finding.line not in change.once(("untouched", finding.path), untouched)
