"""The Python and TypeScript that each form of schema becomes."""

import pytest

from sdd.gates.typefiles.python import python_types
from sdd.gates.typefiles.typescript import typescript_types
from sdd.hub.shapes import HOME, Shapes

TEXT, WHOLE, A, B = {"type": "string"}, {"type": "integer"}, {"$ref": f"{HOME}A"}, {"$ref": f"{HOME}B"}


@pytest.mark.parametrize(
    ("schema", "written"),
    [
        ({}, "unknown"),
        ({"type": ["integer", "number", "boolean", "null", "file"]}, "number | boolean | null | unknown"),
        ({"enum": []}, "never"),
        ({"enum": [1, "a", None]}, '1 | "a" | null'),
        ({"enum": [[1]], "type": "array"}, "unknown[]"),
        ({"items": {"anyOf": [A, B]}}, "(A | B)[]"),
        ({"items": {"allOf": [A, B]}}, "(A & B)[]"),
        ({"allOf": [A, {"oneOf": [B, TEXT]}]}, "A & (B | string)"),
        ({"oneOf": [{"allOf": [A, B]}, TEXT], "type": "object"}, "A & B | string"),
        (A | {"properties": {"a": TEXT}}, "A & { a?: string; }"),
        (A | {"items": TEXT}, "A & string[]"),
        ({"prefixItems": [TEXT, A]}, "[string, A, ...unknown[]]"),
        ({"prefixItems": [TEXT], "maxItems": 1}, "[string]"),
        ({"prefixItems": [TEXT], "items": {"enum": []}}, "[string]"),
        ({"items": {"type": "object"}}, "{ [key: string]: unknown; }[]"),
        ({"items": {"additionalProperties": False}}, "{ [key: string]: never; }[]"),
        ({"items": {"additionalProperties": A, "patternProperties": {"a": B}}}, "{ [key: string]: A | B; }[]"),
        (
            {"items": {"properties": {"é": A}, "additionalProperties": B}},
            '{ "\\u00e9"?: A; [key: string]: unknown; }[]',
        ),
    ],
)
def test_typescript(schema, written):
    assert " ".join(typescript_types(Shapes({"T": schema})).split()) == f"export type T = {written};"


def test_the_layout_of_a_typescript_file():
    schemas = {"A": TEXT, "T": {"properties": {"$a": {"properties": {"b": A}}}, "required": ["$a"]}}
    assert typescript_types(Shapes(schemas)) == (
        "export type A = string;\n\nexport interface T {\n  $a: {\n    b?: A;\n  };\n}\n"
    )
    assert typescript_types(Shapes({})) == "export {};\n"


def python(style="pydantic", **schemas):
    return " ".join(python_types(Shapes(schemas), style).split())


@pytest.mark.parametrize(
    ("form", "name"),
    [
        ("date", "date"),
        ("date-time", "AwareDatetime"),
        ("time", "time"),
        ("uuid", "UUID"),
        ("binary", "bytes"),
        ("email", "str"),
    ],
)
def test_a_format_has_a_python_type_only_in_a_model_and_with_no_other_package(form, name):
    schema = {"properties": {"a": TEXT | {"format": form}}, "required": ["a"]}
    assert python(T=schema).endswith(f"class T(BaseModel): a: {name}")
    assert python("typeddict", T=schema).endswith("class T(TypedDict): a: str")


def test_the_style_of_a_python_model():
    fields = {
        "a": {"type": "array", "items": WHOLE | {"enum": [1, 2]}},
        "b": TEXT | {"maxLength": 1},
        "c": WHOLE | {"default": 1},
    }
    text = python(A=TEXT, T={"properties": fields, "required": ["a"]})
    assert text.startswith("from __future__") and 'A = TypeAliasType("A", str)' in text
    assert text.endswith("a: list[Literal[1, 2]] b: Annotated[str | None, Field(max_length=1)] = None c: int = 1")


@pytest.mark.parametrize(
    ("more", "base"),
    [
        ({"allOf": [A, {"properties": {"b": TEXT}}]}, "A"),
        ({"allOf": [A, {"properties": {"a": WHOLE}}]}, "BaseModel"),
        ({"allOf": [A], "required": ["a"]}, "BaseModel"),
        ({"allOf": [A], "properties": {"b": TEXT}}, "A"),
    ],
)
def test_a_model_inherits_unless_it_redefines_a_field(more, base):
    assert f"class T({base}):" in python(A={"properties": {"a": TEXT}}, T=more)
