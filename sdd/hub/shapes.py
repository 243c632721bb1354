"""A contract in one normal form, whatever its dialect: named schemas, and the operations that use them.

Types are generated from this form, and two versions of a contract are compared in it. Only the keywords listed here
get through, so nothing else in a document, such as a generator's `x-python-type`, can reach generated code.
"""

import posixpath
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import unquote

from sdd.core.errors import HubError
from sdd.hub.bundle import Bundle, pointed_at, pointer_to

Schema = dict[str, Any]
HOME = "#/components/schemas/"
LOWER_BOUNDS = ("minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties")
UPPER_BOUNDS = ("maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties")
RESTRICTIONS = ("format", "pattern", "multipleOf", "uniqueItems")
_PLAIN = ("type", "enum", "default", "readOnly", "writeOnly", *LOWER_BOUNDS, *UPPER_BOUNDS, *RESTRICTIONS)
_LISTS = ("allOf", "anyOf", "oneOf", "prefixItems")
_METHODS = ("get", "put", "post", "delete", "options", "head", "patch", "trace")
# Generated modules use these themselves.
_RESERVED = re.compile(
    "Any|Annotated|Array|AwareDatetime|BaseModel|ConfigDict|Enum|False|Field|Literal|None|NotRequired|RootModel|True"
    "|TypeAlias|TypeAliasType|TypedDict|Union|UUID"
)


@dataclass(frozen=True)
class Operation:
    title: str
    request: dict[str, Schema]  # `parameters` and `body`
    responses: dict[str, Schema]  # by status
    needs_body: bool = False
    places: dict[str, set[str]] = field(default_factory=dict)  # where the parameters of each name are sent


@dataclass(frozen=True)
class Shapes:
    schemas: dict[str, Schema]
    operations: dict[str, Operation] = field(default_factory=dict)


def name_of(schema: Schema) -> str:
    """The named schema that it refers to, if it does."""
    return str(schema.get("$ref", "")).removeprefix(HOME)


def with_parts(schema: Schema, change: Callable[[Schema], Schema]) -> Schema:
    """A copy, with each schema directly inside it changed."""
    copy = dict(schema)
    for key, value in schema.items():
        if key in _LISTS:
            copy[key] = [change(each) for each in value]
        elif key in ("properties", "patternProperties"):
            copy[key] = {name: change(each) for name, each in value.items()}
        elif key == "items" or (key == "additionalProperties" and not isinstance(value, bool)):
            copy[key] = change(value)
    return copy


def names_in(schema: Schema) -> set[str]:
    found = set[str]()

    def visit(part: Schema) -> Schema:
        found.add(name_of(part))
        return with_parts(part, visit)

    visit(schema)
    return found - {""}


def merged(schema: Schema, schemas: dict[str, Schema], via: tuple[str, ...] = ()) -> Schema:
    """As one schema, with no `$ref` or `allOf` at its top."""
    name, whole = name_of(schema), Schema()
    parts = [merged(schemas[name], schemas, (*via, name))] if name and name not in via else []
    parts += [merged(each, schemas, via) for each in schema.get("allOf", ())]
    for part in (*parts, {key: value for key, value in schema.items() if key not in ("$ref", "allOf")}):
        fields = dict(whole.get("properties", {}))
        for key, value in part.get("properties", {}).items():
            is_replaced = key not in fields or "$ref" in value or ("$ref" in fields[key] and "type" in value)
            fields[key] = value if is_replaced else fields[key] | value
        required = list(dict.fromkeys((*whole.get("required", ()), *part.get("required", ()))))
        whole |= part | {key: value for key, value in (("properties", fields), ("required", required)) if value}
    return whole


def shapes_of(contract: Bundle, *, descriptions: bool = False) -> Shapes:
    path = contract.files[0]
    try:
        return _Reader(contract, descriptions).shapes()
    except RecursionError:
        raise HubError(f"{path}:1", "a `$ref` leads back to itself, or the nesting is too deep.") from None


class _Reader:
    def __init__(self, contract: Bundle, descriptions: bool) -> None:
        self._contract, self._plain = contract, (*_PLAIN, *["description"] * descriptions)
        self._names: dict[str, str] = {}  # by pointer
        self._schemas: dict[str, Schema] = {}
        self._waiting: list[tuple[str, str]] = []
        self._reading = ""

    def shapes(self) -> Shapes:
        content, operations = self._contract.content, {}
        if not self._contract.is_openapi and content.keys() & {"$ref", "type", "enum", "properties", *_LISTS}:
            self._named("#", str(content.get("title") or posixpath.basename(self._contract.files[0]).partition(".")[0]))
        try:
            homes = {"components/schemas": (content.get("components") or {}).get("schemas")}
            for home, named in (homes | {key: content.get(key) for key in ("$defs", "definitions")}).items():
                for name in sorted(named or ()):
                    self._named(f"#/{home}{pointer_to(name)}", name)
            operations = dict(self._operations())
            while self._waiting:
                self._reading, name = self._waiting.pop()
                self._schemas[name] = self._schema(pointed_at(content, self._reading))
        except (AttributeError, TypeError, LookupError, ValueError) as error:
            problem = f"`{self._reading or '#'}` is not written as the standard asks ({error}). Correct it."
            raise HubError(f"{self._contract.files[0]}:1", problem) from None
        return Shapes(dict(sorted(self._schemas.items())), operations)

    def _free(self, written: str) -> str:
        base = "".join(word[0].upper() + word[1:] for word in re.findall(r"[A-Za-z0-9]+", written))
        name = base = f"{base}Model" if _RESERVED.fullmatch(base) else base if base[:1].isalpha() else f"Model{base}"
        number = 1
        while name in self._schemas:
            name = f"{base}{(number := number + 1)}"
        self._schemas[name] = {}
        return name

    def _named(self, pointer: str, written: str = "") -> Schema:
        if not re.match(r"#(/|$)", pointer):
            raise ValueError(f"`{pointer}` is an anchor, and only JSON pointers are followed")
        if (key := unquote(pointer)) not in self._names:
            steps = [each for each in key.split("/")[2:] if each not in ("properties", "schemas", "schema")]
            self._names[key] = self._free(written or " ".join(steps[-2:]))
            self._waiting.append((pointer, self._names[key]))
        return {"$ref": HOME + self._names[key]}

    def _schema(self, written: Any) -> Schema:
        if isinstance(written, bool) or written is None:
            return {"enum": []} if written is False else {}
        kept = (*self._plain, *_LISTS, "properties", "patternProperties", "items", "additionalProperties")
        schema = {key: written[key] for key in kept if written.get(key) is not None}
        if isinstance(schema.get("items"), list):
            schema["prefixItems"] = schema.pop("items")
        schema = with_parts(schema, self._schema)
        if "const" in written:
            schema["enum"] = [written["const"]]
        if isinstance(written.get("required"), list):
            schema["required"] = sorted(set(map(str, written["required"])))
        for exclusive, bound in (("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")):
            if isinstance(schema.get(exclusive), bool) and schema.pop(exclusive) and bound in schema:
                schema[exclusive] = schema.pop(bound)
        if "$ref" in written:
            schema |= self._named(written["$ref"])
        if schema.keys() & {"oneOf", "anyOf"} and isinstance(told := written.get("discriminator"), dict):
            schema["discriminator"] = self._discriminator(told)
        if parts := [each for each in schema.pop("allOf", ()) if each.keys() - {"description"}]:
            schema["allOf"] = parts
        if len(parts) == 1 and not schema.keys() & {"properties", "required", "$ref"}:
            schema = schema.pop("allOf")[0] | schema
        return _or_null(schema) if written.get("nullable") is True else schema

    def _discriminator(self, told: Schema) -> Schema:
        mapping = {
            value: self._named(target if target.startswith("#") else HOME + target)["$ref"]
            for value, target in (told.get("mapping") or {}).items()
        }
        return {"propertyName": told["propertyName"], **({"mapping": mapping} if mapping else {})}

    def _followed(self, node: Any) -> Any:
        return self._followed(pointed_at(self._contract.content, node["$ref"])) if "$ref" in node else node

    def _operations(self) -> Iterator[tuple[str, Operation]]:
        paths = self._contract.content.get("paths") if self._contract.is_openapi else None
        for path in sorted(each for each in paths or () if each.startswith("/")):
            self._reading = path
            item = self._followed(self._contract.content["paths"][path] or {})
            for method in filter(item.get, _METHODS):
                title = self._reading = f"{method.upper()} {path}"
                yield re.sub(r"\{.*?\}", "{}", title), self._operation(title, self._followed(item[method]), item)

    def _operation(self, title: str, written: Schema, item: Schema) -> Operation:
        name = str(written.get("operationId") or title.lower())
        listed = list(map(self._followed, (*(item.get("parameters") or ()), *(written.get("parameters") or ()))))
        parameters = {str(each["name"]): each for each in listed}
        places = {key: {str(each.get("in")) for each in listed if str(each["name"]) == key} for key in parameters}
        taken = {
            "type": "object",
            "properties": {key: self._carried(each) for key, each in parameters.items()},
            "required": sorted(key for key, each in parameters.items() if each.get("required")),
        }
        request = {"parameters": self._hoisted(taken, f"{name} Parameters") if parameters else taken}
        if body := self._followed(written.get("requestBody") or {}):
            request["body"] = self._hoisted(self._carried(body), f"{name} Request")
        responses = {}
        for status, response in sorted((written.get("responses") or {}).items()):
            if not status.startswith("x-"):
                responses[status] = self._carried(self._followed(response))
                if status.startswith("2"):
                    responses[status] = self._hoisted(responses[status], f"{name} Response")
        return Operation(title, request, responses, bool(body.get("required")), places)

    def _carried(self, holder: Schema) -> Schema:
        """The schema of a parameter, body or response. Of several media types, JSON's."""
        media = holder.get("content") or {"": holder}
        schema = self._schema((media[min(media, key=lambda kind: ("json" not in kind, kind))] or {}).get("schema"))
        is_described = "description" in self._plain and "in" in holder and holder.get("description")
        return schema | {"description": holder["description"]} if is_described else schema

    def _hoisted(self, schema: Schema, written: str) -> Schema:
        if not schema.keys() & {"properties", "items", *_LISTS}:
            return schema
        self._schemas[name := self._free(written)] = schema
        return {"$ref": HOME + name}


def _or_null(schema: Schema) -> Schema:
    """OpenAPI 3.0's `nullable`, as 3.1 writes it."""
    if isinstance(schema.get("type"), str) and not schema.keys() & {"$ref", *_LISTS}:
        listed = {"enum": [*schema["enum"], None]} if None not in schema.get("enum", [None]) else {}
        return schema | listed | {"type": [schema["type"], "null"]}
    about: Schema = {
        key: schema.pop(key) for key in ("description", "readOnly", "writeOnly", "default") if key in schema
    }
    return {"anyOf": [schema, {"type": "null"}], **about} if schema else about
