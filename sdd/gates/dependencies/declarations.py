"""The packages and indexes that a repository's files declare, in all the usual formats."""

import re
import tomllib
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

from sdd.core.paths import is_product
from sdd.gates.dependencies import is_manifest
from sdd.workspace.interpreter import canonical
from sdd.workspace.tree import Tree

_REQUIREMENT = re.compile(r"\s*([A-Za-z0-9][\w.-]*)\s*(?:$|[\[(<>=!~;@#\\])")
_LISTS_PACKAGES = re.compile(r"dependenc|^requires$|^deps$")
_INDEX = re.compile(
    r"(?m)^[^#\n]*?(?:index-url|find-links|^-[if]|dependency_links)"
    r"""[\s=\["']+([^\s"'\],]+)"""
)


@lru_cache(maxsize=16)
def _toml(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        return {}


def _names(requirements: Iterable[str]) -> set[str]:
    return {canonical(found[1]) for each in requirements if (found := _REQUIREMENT.match(each))} - {"python"}


def _under(value: object, wanted: bool) -> Iterator[str]:
    """The requirements under any key that names dependencies, as list items or, as Poetry has them, table keys."""
    if isinstance(value, list):
        yield from (each for each in value if wanted and isinstance(each, str))
    for key, inner in value.items() if isinstance(value, dict) else ():
        is_constraint = isinstance(inner, dict) and inner.keys() & {"version", "git", "path", "url", "extras"}
        if wanted and (isinstance(inner, str) or is_constraint):
            yield key
        else:
            yield from _under(inner, wanted or bool(_LISTS_PACKAGES.search(key)))


def _in_python(text: str) -> Iterator[str]:
    for block in re.findall(r"(?is)(?:require|dependencies)\w*[\"']?\s*[=:]\s*[\[{(](.*?)[\]})]\s*[,)]?\s*\n", text):
        yield from (each for _, each, is_key in re.findall(r"""(["'])(.*?)\1(\s*:)?""", block) if not is_key)


def _in_ini(text: str) -> Iterator[str]:
    keys = re.findall(r"(?m)^(?:\w*_requires?|deps)\s*=(.*(?:\n[ \t]+.*)*)", text)
    extras = re.findall(r"(?m)^\[options.extras_require\]((?:\n(?!\[).*)*)", text)
    for line in "\n".join([*keys, *(re.sub(r"(?m)^[\w-]+ *=", "", each) for each in extras)]).split("\n"):
        yield re.sub(r"^\s*[\w!,{}-]+: ", "", line)  # tox's conditions


def declared_in(path: str, text: str) -> set[str]:
    if path.endswith("Pipfile"):
        return _names(name for table in ("packages", "dev-packages") for name in _toml(text).get(table, ()))
    if path.endswith(".toml"):
        return _names(_under(_toml(text), False))
    if path.endswith(".py"):
        return _names(_in_python(text))
    if path.endswith((".cfg", ".ini")):
        return _names(_in_ini(text))
    if path.endswith((".yml", ".yaml")):
        return _names(re.findall(r"(?m)^\s*- (?:[\w-]+::)?(.*)", text.partition("dependencies:")[2]))
    return _names(re.sub(r".*#egg=", "", line) for line in text.split("\n"))


def declared(tree: Tree) -> set[str]:
    return {name for path in filter(is_manifest, tree) for name in declared_in(path, tree.text(path))}


def declared_inline(source: str) -> set[str]:
    """In a script's `# /// script` block."""
    block = re.search(r"(?ms)^# /// script$(.*?)^# ///$", source)
    return declared_in(".toml", re.sub(r"(?m)^#", "", block[1])) if block else set()


def development_only(tree: Tree) -> set[str]:
    """In a dependency group and nowhere else, for a project that lists what it needs to run in pyproject.toml."""
    data = _toml(tree.text("pyproject.toml"))
    if "dependencies" not in data.get("project", ()):
        return set()
    others = (path for path in tree if path.endswith("/pyproject.toml"))
    elsewhere = {name for path in others for name in declared_in(path, tree.text(path))}
    return _names(_under(data.get("dependency-groups"), True)) - _names(_under(data["project"], False)) - elsewhere


def required(tree: Tree) -> set[str]:
    """What the repository's projects need from others to run on every platform."""
    manifests = (path for path in tree if path.endswith("pyproject.toml") and is_product(f"{path}.py"))
    listed = (each for path in manifests for each in _toml(tree.text(path)).get("project", {}).get("dependencies", ()))
    always = (each for each in (*listed, *tree.text("requirements.txt").split("\n")) if ";" not in each)
    return _names(always) - own_names(tree)


def own_names(tree: Tree) -> set[str]:
    """The distributions that this repository builds."""
    files = [_toml(tree.text(path)) for path in tree if path.endswith("pyproject.toml")]
    tables = [table for data in files for table in (data.get("project", {}), data.get("tool", {}).get("poetry", {}))]
    return {canonical(str(table["name"])) for table in tables if "name" in table}


def indexes_in(path: str, text: str) -> set[str]:
    data = _toml(text) if path.endswith((".toml", "Pipfile")) else {}
    tools = data.get("tool", {})
    places = (("uv", "index"), ("poetry", "source"), ("pdm", "source"))
    tables = [*data.get("source", ()), *(table for tool, key in places for table in tools.get(tool, {}).get(key, ()))]
    return {*_INDEX.findall(text), *(table["url"] for table in tables if isinstance(table, dict) and "url" in table)}
