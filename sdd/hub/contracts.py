"""Contracts written as JSON Schema must be valid, and their examples must fit them. So must OpenAPI 3.1's schemas."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, partial
from typing import Any
from urllib.parse import quote, unquote, urljoin

from jsonschema import Draft202012Validator
from jsonschema.exceptions import ValidationError, best_match
from jsonschema.validators import validator_for
from referencing import Registry, Resource
from referencing.exceptions import Unresolvable
from referencing.jsonschema import DRAFT202012

from sdd.core.errors import HubError
from sdd.hub.bundle import pointer_to
from sdd.hub.data import load_data
from sdd.hub.documents import Document, Steps
from sdd.workspace.tree import Tree

_MAPS_OF_SCHEMAS = ("properties", "patternProperties", "dependentSchemas", "$defs", "definitions")
_SCHEMAS = ("allOf", "anyOf", "oneOf", "prefixItems", "items", "additionalProperties", "not", "if", "then", "else")
_ONCE_FLAGS = ("$recursiveAnchor", "exclusiveMinimum", "exclusiveMaximum")
_TOP = "file:///"  # the address of the repository's root. Nothing is ever fetched.


@dataclass(frozen=True)
class _Places:
    """Reading a large contract with its line numbers is slow, so that waits until there is a fault to point at."""

    tree: Tree
    path: str

    def place(self, *steps: str | int) -> str:
        try:
            return Document(self.path, self.tree.read(self.path)).place(*steps)
        except HubError:  # past the limits of a hub file
            return f"{self.path}, at {'/'.join(map(str, steps))}"


def validate_contract(tree: Tree, path: str) -> list[str]:
    """Returns the files that were read: the contract and those that it refers to."""
    document, content = _Places(tree, path), load_data(path, tree.read(path))
    if not isinstance(content, dict):
        raise HubError(document.place(), "this is not a contract. Name a Python module, JSON Schema or OpenAPI file.")
    kind = validator_for(content, Draft202012Validator)
    for top, schema in _schemas(content):
        if error := best_match(filter(_matters, kind(kind.META_SCHEMA).iter_errors(schema))):
            place = document.place(*top, *error.absolute_path)
            raise HubError(place, f"this is not valid JSON Schema: {error.message[:200]}. Correct it.")
    files, address = [path], _TOP + quote(path)
    folder, own_address = urljoin(address, "."), urljoin(address, str(content.get("$id", "")))

    @cache
    def local_file(wanted: str) -> Resource[Any]:
        """A file beside the contract is also found by the address that the contract's `$id` implies for it."""
        name = unquote(wanted.replace(urljoin(own_address, "."), folder).removeprefix(_TOP))
        files.append(name)
        return Resource.from_contents(load_data(name, tree.read(name)), DRAFT202012)

    registry: Registry[Any] = Registry(retrieve=local_file)  # type: ignore[call-arg]  # attrs alias for `_retrieve`
    registry = registry.with_resource(own_address, Resource.from_contents(content, DRAFT202012)).crawl()
    for steps, part in (each for top, schema in _schemas(content) for each in _subschemas(schema, top)):
        pointer = quote(pointer_to(*steps))
        _check_examples(document, steps, part, kind({"$ref": f"{own_address}#{pointer}"}, registry=registry))
    return files


def _matters(error: ValidationError) -> bool:
    """Published documents list a name twice, or keep an earlier draft's flag. Neither leaves the meaning in doubt."""
    is_flag = isinstance(error.instance, bool) and any(each in _ONCE_FLAGS for each in list(error.path)[-1:])
    return error.validator != "uniqueItems" and not is_flag


def _check_examples(document: _Places, steps: Steps, part: dict[str, Any], validator: Any) -> None:
    examples = part.get("examples")
    for number, example in enumerate(examples if isinstance(examples, list) else ()):
        place = partial(document.place, *steps, "examples", number)
        try:
            error = best_match(validator.iter_errors(example))
        except Unresolvable as missing:
            problem = f"this example needs `$ref: {missing.ref}`, which is not in this repository"
            raise HubError(place(), f"{problem}. Correct the reference, or add a copy of that schema.") from None
        except re.error as bad:
            raise HubError(place(), f"this example needs a `pattern` that cannot be read: {bad}. Correct it.") from None
        except RecursionError:
            raise HubError(place(), "this example's schema refers to itself without end. Remove a `$ref`.") from None
        if error:
            raise HubError(
                place(), f"this example does not fit its schema: {error.message[:200]}. Correct one of them."
            )


def _schemas(content: dict[str, Any]) -> list[tuple[Steps, Any]]:
    """Before 3.1, OpenAPI's schemas are a dialect of its own."""
    version = str(content.get("openapi") or content.get("swagger") or "")
    if not version:
        return [((), content)]
    components = content.get("components") if version >= "3.1" else None
    named = components.get("schemas") if isinstance(components, dict) else None
    return [(("components", "schemas", name), named[name]) for name in named] if isinstance(named, dict) else []


def _subschemas(schema: object, steps: Steps) -> Iterator[tuple[Steps, dict[str, Any]]]:
    if isinstance(schema, list):
        for number, child in enumerate(schema):
            yield from _subschemas(child, (*steps, number))
    elif isinstance(schema, dict):
        yield steps, schema
        for key, value in schema.items():
            if key in _SCHEMAS:
                yield from _subschemas(value, (*steps, key))
            elif key in _MAPS_OF_SCHEMAS and isinstance(value, dict):
                for name, child in value.items():
                    yield from _subschemas(child, (*steps, key, name))
