"""An OpenAPI or JSON Schema contract as one document. `$ref` reaches the repository's files, and nothing else."""

import posixpath
import re
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote, unquote

from sdd.core.errors import HubError
from sdd.hub.data import load_data
from sdd.hub.reading import existing
from sdd.workspace.tree import Tree

_VALUES = ("example", "examples", "default", "const", "enum")  # data, in which `$ref` is only a key
_MAPS = ("properties", "schemas", "$defs", "definitions", "responses", "patternProperties")  # their keys are names


@dataclass(frozen=True)
class Bundle:
    content: dict[str, Any]
    files: tuple[str, ...]  # the contract, and those that it refers to

    @property
    def is_openapi(self) -> bool:
        return "openapi" in self.content


def is_document(path: str) -> bool:
    return path.lower().endswith((".json", ".yaml", ".yml"))


def pointer_to(*steps: str | int) -> str:
    return "".join(f"/{str(step).replace('~', '~0').replace('/', '~1')}" for step in steps)


def pointed_at(content: Any, pointer: str) -> Any:
    """Raises LookupError."""
    for step in unquote(pointer).split("/")[1:]:
        key = step.replace("~1", "/").replace("~0", "~")
        if not isinstance(content, dict | list) or (isinstance(content, list) and not key.isdecimal()):
            raise LookupError(pointer)
        content = content[int(key)] if isinstance(content, list) else content[key]
    return content


def bundle(tree: Tree, path: str) -> Bundle:
    content = load_data(path, tree.read(path))
    if not isinstance(content, dict):
        raise HubError(f"{path}:1", "this is not a contract. Name a Python module, JSON Schema or OpenAPI file.")
    if "swagger" in content or not re.match(r"3\.[01]", str(content.get("openapi", "3.1"))):
        raise HubError(f"{path}:1", "only OpenAPI 3.0 and 3.1 are read. Convert this document.")
    try:
        return _Bundler(tree, path, content).bundle()
    except RecursionError:
        raise HubError(f"{path}:1", "a `$ref` leads back to itself, or the nesting is too deep.") from None


class _Bundler:
    """A schema of another file becomes a named schema of the contract. Anything else is copied to where it is used."""

    def __init__(self, tree: Tree, path: str, content: dict[str, Any]) -> None:
        self._tree, self._path, self._files = tree, path, {path: content}
        self._home = ("components", "schemas") if "openapi" in content else ("$defs",)
        try:
            self._taken = dict(pointed_at(content, pointer_to(*self._home)))
        except (LookupError, TypeError, ValueError):
            self._taken = {}
        self._names: dict[tuple[str, str], str] = {}
        self._added: dict[str, Any] = {}
        self._copies: dict[tuple[str, str], Any] = {}

    def bundle(self) -> Bundle:
        aliases = {}
        for name, schema in self._taken.items():  # `Pet: {$ref: pet.yaml}` gives that file its name
            if isinstance(schema, dict) and list(schema) == ["$ref"] and not str(schema["$ref"]).startswith("#"):
                file, pointer, target = self._target(self._path, str(schema["$ref"]))
                if self._names.setdefault((file, pointer), name) == name:
                    aliases[name] = file, target
        for name, (file, target) in aliases.items():
            self._added[name] = _unscoped(self._copy(target, file, is_schema=True))
        content = self._copy(self._files[self._path], self._path, is_schema=self._home == ("$defs",))
        if self._added:
            home = content
            for key in self._home:
                home[key] = home.get(key) or {}
                home = home[key]
            home.update(self._added)
        return Bundle(content, tuple(self._files))

    def _target(self, source: str, reference: str) -> tuple[str, str, Any]:
        address, _, pointer = reference.partition("#")
        place = self._place(source, reference) if address else ""
        if re.match(r"\w+:|/", address):
            raise HubError(
                place, f"`$ref: {reference}` is not a file of this repository. Add a copy, and refer to that."
            )
        relative = posixpath.join(posixpath.dirname(source), unquote(address))
        file = existing(self._tree, relative, place) if address else source
        if file not in self._files:
            self._files[file] = load_data(file, self._tree.read(file))
        try:
            return file, pointer, pointed_at(self._files[file], pointer)
        except LookupError:
            place = self._place(source, reference)
            raise HubError(place, f"`$ref: {reference}` points at nothing. Correct it.") from None

    def _place(self, source: str, reference: str) -> str:
        before, found, _ = self._tree.read(source).partition(reference.encode(errors="replace"))
        return f"{source}:{len((before + found).splitlines()) if found else 1}"

    def _copy(self, node: Any, source: str, *, is_schema: bool, is_map: bool = False) -> Any:
        if isinstance(node, list):
            return [self._copy(each, source, is_schema=is_schema) for each in node]
        if not isinstance(node, dict):
            return node
        copy = {
            key: value
            if not is_map and (key in _VALUES or key.startswith("x-"))
            else self._copy(
                value,
                source,
                is_schema=is_schema or (not is_map and key in ("schema", "schemas")),
                is_map=not is_map and key in _MAPS,
            )
            for key, value in node.items()
        }
        if not is_map and "propertyName" in node and isinstance(node.get("mapping"), dict):
            copy["mapping"] = {value: self._mapped(str(target), source) for value, target in node["mapping"].items()}
        if not isinstance(node.get("$ref"), str):
            return copy
        file, pointer, target = self._target(source, copy.pop("$ref"))
        if file == self._path and not is_map:
            return {"$ref": f"#{pointer}", **copy}
        if is_schema and not is_map:
            return {"$ref": "/".join(("#", *self._home, quote(self._named(file, pointer, target)))), **copy}
        if (file, pointer) not in self._copies:
            self._copies[file, pointer] = self._copy(target, file, is_schema=is_schema, is_map=is_map)
        found = self._copies[file, pointer]
        return found | copy if isinstance(found, dict) else found

    def _mapped(self, target: str, source: str) -> str:
        """A discriminator's target is a schema's name, or a reference."""
        is_name = target in self._taken or not re.search(r"[#/.]", target)
        return target if is_name else str(self._copy({"$ref": target}, source, is_schema=True)["$ref"])

    def _named(self, file: str, pointer: str, target: Any) -> str:
        if (file, pointer) not in self._names:
            name = re.sub(r"\W", "_", pointer.rpartition("/")[2] or posixpath.basename(file).partition(".")[0])
            while name in self._taken or name in self._added:
                name += "_"
            self._names[file, pointer], self._added[name] = name, None  # first, as it may refer to itself
            self._added[name] = _unscoped(self._copy(target, file, is_schema=True))
        return self._names[file, pointer]


def _unscoped(schema: Any) -> Any:
    """An `$id` would change what the references below it are relative to."""
    return {key: schema[key] for key in schema if key not in ("$id", "$schema")} if isinstance(schema, dict) else schema
