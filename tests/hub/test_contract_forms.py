"""A contract's files become one document, and every dialect one normal form."""

import json

import pytest

from sdd.core.errors import HubError
from sdd.hub.bundle import Bundle, bundle, is_document, pointed_at, pointer_to
from sdd.hub.data import load_data
from sdd.hub.shapes import Operation, merged, shapes_of

TEXT, WHOLE, NULL = {"type": "string"}, {"type": "integer"}, {"type": "null"}
OTHER = {"$ref": "#/$defs/Other"}


def named(name):
    return {"$ref": f"#/components/schemas/{name}"}


def shapes(content, **options):
    return shapes_of(Bundle(content, ("api/pet-shop.v1.json",)), **options)


@pytest.fixture
def bundled(tree):
    return lambda files: bundle(tree({path: json.dumps(each, indent=0) for path, each in files.items()}), "api/a.json")


def test_yaml_is_read_as_json_would_be():
    text = "a: &a {200: no, b: 12:30, c: 2024-01-31}\nd: {<<: *a, b: [1, 1.5, ~, TRUE, false, 'true']}"
    first = {"200": "no", "b": "12:30", "c": "2024-01-31"}
    assert load_data("a.yml", text.encode()) == {"a": first, "d": first | {"b": [1, 1.5, None, True, False, "true"]}}
    assert load_data("a.yaml", b"") is None
    assert load_data("a.yaml", b"- []\n" * 100 + b"- " + b"[" * 63 + b"]" * 63)[0] == []
    assert list(map(is_document, ("a.JSON", "a.yaml", "a.yml", "a.py"))) == [True, True, True, False]


@pytest.mark.parametrize(
    ("path", "text", "line", "said"),
    [
        ("a.json", '{\n"a": }', 2, "not valid JSON: Expecting value"),
        ("a.yaml", "a: 1\nb: c: d\ne: '\t'", 2, "Correct it."),
        ("a.yaml", "[" * 65 + "]" * 65, 1, "nested too deeply"),
        ("a.yaml", "&a [*a]", 1, "holds itself"),
        ("a.yaml", "a: !!int b", 1, "not valid YAML"),
    ],
)
def test_data_that_cannot_be_read(path, text, line, said):
    with pytest.raises(HubError, match=f"^{path}:{line}: .*{said}"):
        load_data(path, text.encode())


def test_pointers():
    content = {"a/b": {"~1": ["x", {"c d": 1}]}}
    assert pointer_to("a/b", "~1", 1) == "/a~1b/~01/1"
    assert pointed_at(content, "/a~1b/~01/1/c%20d") == 1
    for pointer in ("/a~1b/~01/-1", "/a~1b/~01/0/0", "/a"):
        with pytest.raises(LookupError):
            pointed_at(content, pointer)


def test_a_schema_of_another_file_gets_a_free_name(bundled):
    parts = {"one": {"$ref": "b%20c/my-pet.v1.json", "title": "a"}, "two": {"$ref": "b c/d.json#/x/my_pet"}}
    found = bundled(
        {
            "api/a.json": {"properties": parts, "$defs": {"my_pet": TEXT}},
            "api/b c/my-pet.v1.json": {"$id": "x", "$schema": "y", "items": {"$ref": "../a.json#/$defs/my_pet"}},
            "api/b c/d.json": {"x": {"my_pet": True}},
        }
    )
    assert found.files == ("api/a.json", "api/b c/my-pet.v1.json", "api/b c/d.json")
    assert found.content == {
        "properties": {"one": {"$ref": "#/$defs/my_pet_", "title": "a"}, "two": {"$ref": "#/$defs/my_pet__"}},
        "$defs": {"my_pet": TEXT, "my_pet_": {"items": {"$ref": "#/$defs/my_pet"}}, "my_pet__": True},
    }


def test_what_is_not_a_schema_is_copied_to_where_it_is_used(bundled):
    paths = {"/a": {"$ref": "item.json", "summary": "Own."}, "/b": {"$ref": "item.json#/summary"}}
    item = {"summary": "Shared.", "get": {"parameters": [{"schema": {"$ref": "#/Id"}}]}, "Id": WHOLE}
    content = bundled({"api/a.json": {"openapi": "3.1.0", "paths": paths}, "api/item.json": item}).content
    assert content["components"] == {"schemas": {"Id": WHOLE}}
    assert content["paths"] == {
        "/a": {"summary": "Own.", "get": {"parameters": [{"schema": named("Id")}]}, "Id": WHOLE},
        "/b": "Shared.",
    }


@pytest.mark.parametrize("key", ["example", "examples", "default", "const", "enum", "x-own"])
@pytest.mark.parametrize("names", ["properties", "patternProperties", "definitions", "$defs", "schemas", "responses"])
def test_a_reference_in_data_is_data_but_a_field_may_have_any_name(bundled, key, names):
    schema = {key: {"$ref": "gone.json"}, names: {key: {"$ref": "b.json", "title": "a"}}}
    content = bundled({"api/a.json": schema, "api/b.json": TEXT}).content
    assert (content[key], content[names][key]["$ref"]) == (schema[key], "#/$defs/b")


def test_a_discriminator_names_schemas_or_refers_to_them(bundled):
    mapping = {"a": "Cat", "b": "pet.Dog", "c": "b.json"}
    schema = {"discriminator": {"propertyName": "kind", "mapping": mapping}, "$defs": {"pet.Dog": TEXT}}
    content = bundled({"api/a.json": schema, "api/b.json": TEXT}).content
    assert content["discriminator"]["mapping"] == mapping | {"c": "#/$defs/b"}


@pytest.mark.parametrize(
    ("content", "line", "said"),
    [
        ([], 1, "not a contract"),
        ({"swagger": "2.0"}, 1, "only OpenAPI 3.0 and 3.1"),
        ({"openapi": "4.0"}, 1, "only OpenAPI 3.0 and 3.1"),
        ({"a": 1, "$ref": "#/b"}, 3, "`\\$ref: #/b` points at nothing"),
        ({"$ref": "/b.json"}, 2, "not a file of this repository"),
        ({"openapi": "3.0.0", "paths": {"$ref": "b.json"}}, 1, "leads back to itself"),
        ({"openapi": "3.0.0", "paths": {"/a": {"$ref": "#/paths/~1a"}}}, 1, "leads back to itself"),
        ({"openapi": "3.0.0", "paths": {"/a": {"get": {"parameters": [{}]}}}}, 1, "`GET /a` is not written as"),
        ({"$defs": {"A": {"properties": 3}}}, 1, "`#/\\$defs/A` is not written as"),
    ],
)
def test_a_contract_that_cannot_be_followed(bundled, content, line, said):
    with pytest.raises(HubError, match=f"^api/a.json:{line}: .*{said}"):
        shapes_of(bundled({"api/a.json": content, "api/b.json": {"$ref": "b.json"}}))


KEYWORDS = (
    "minimum exclusiveMinimum minLength minItems minProperties maximum exclusiveMaximum maxLength maxItems "
    "maxProperties format pattern multipleOf uniqueItems type enum default readOnly writeOnly"
)
PLAIN = dict.fromkeys(KEYWORDS.split(), 0)
NULLABLE = {"description": "a", "readOnly": True, "writeOnly": False, "default": 1}


@pytest.mark.parametrize(
    ("written", "normal"),
    [
        (PLAIN | {"title": "a", "x-python-type": "b"}, PLAIN),
        (True, {}),
        (False, {"enum": []}),
        ({"const": None, "default": None}, {"enum": [None]}),
        ({"required": ["b", 1, "b"]}, {"required": ["1", "b"]}),
        ({"required": True}, {}),
        ({"items": [TEXT, True]}, {"prefixItems": [TEXT, {}]}),
        ({"minimum": 1, "exclusiveMinimum": True}, {"exclusiveMinimum": 1}),
        ({"maximum": 1, "exclusiveMaximum": True}, {"exclusiveMaximum": 1}),
        ({"maximum": 1, "exclusiveMaximum": False, "exclusiveMinimum": True}, {"maximum": 1}),
        ({"patternProperties": {"a": OTHER}}, {"patternProperties": {"a": named("Other")}}),
        ({"additionalProperties": OTHER}, {"additionalProperties": named("Other")}),
        ({"allOf": [OTHER, {"description": "a"}], "minimum": 1}, named("Other") | {"minimum": 1}),
        ({"allOf": [TEXT], "required": ["a"]}, {"allOf": [TEXT], "required": ["a"]}),
        ({"allOf": [TEXT], "properties": {}}, {"allOf": [TEXT], "properties": {}}),
        ({"allOf": [TEXT]} | OTHER, {"allOf": [TEXT]} | named("Other")),
        (TEXT | {"nullable": True, "enum": ["a"]}, {"type": ["string", "null"], "enum": ["a", None]}),
        (TEXT | {"nullable": True, "enum": [None]}, {"type": ["string", "null"], "enum": [None]}),
        (TEXT | {"nullable": False}, TEXT),
        (OTHER | TEXT | NULLABLE | {"nullable": True}, {"anyOf": [named("Other") | TEXT, NULL], **NULLABLE}),
        ({"nullable": True}, {}),
        ({"discriminator": {"propertyName": "a"}}, {}),
        (
            {"anyOf": [TEXT], "discriminator": {"propertyName": "a"}},
            {"anyOf": [TEXT], "discriminator": {"propertyName": "a"}},
        ),
    ],
)
def test_the_normal_form(written, normal):
    assert shapes({"$defs": {"T": written, "Other": {}}}, descriptions=True).schemas["T"] == normal


def test_every_schema_gets_a_name_that_a_program_can_use():
    names = {"pet.dog": {}, "petDog": {}, "pet_dog": {}, "2fa": {}, "None": {}, "a": {"properties": {"b c": TEXT}}}
    content = {"definitions": names, "$ref": "#/definitions/a/properties/b%20c"}
    assert list(shapes(content).schemas) == [
        *("A", "ABC", "Model2fa", "NoneModel"),
        *("PetDog", "PetDog2", "PetDog3", "PetShop"),
    ]
    for key, value in (("type", "string"), ("enum", [1]), ("properties", {}), ("oneOf", [])):
        assert list(shapes({key: value, "title": "an order"}).schemas) == ["AnOrder"]


@pytest.mark.parametrize("method", ["get", "put", "post", "delete", "options", "head", "patch", "trace"])
def test_an_operation(method):
    pair = {"properties": {"a": TEXT}}
    operation = {
        "parameters": [{"$ref": "#/components/q"}, {"name": "id", "in": "path", "required": True, "schema": WHOLE}],
        "requestBody": {"required": True, "content": {"a/xml": {"schema": TEXT}, "b/json": {"schema": pair}}},
        "responses": {
            "200": {"content": {"text/plain": {"schema": {"items": TEXT}}}},
            "204": {"description": "Nothing."},
            "404": {"content": {"b/json": {"schema": pair}}},
            "x-own": 1,
        },
    }
    item = {method: operation, "parameters": [{"name": "id", "in": "path", "schema": TEXT}]}
    query = {"name": "q", "in": "query", "description": "Words.", "schema": TEXT}
    content = {"openapi": "3.1.0", "paths": {"/a/{id}": item, "/b": None, "x-own": 1}, "components": {"q": query}}
    found, name = shapes(content, descriptions=True), f"{method.title()}AId"
    assert found.operations == {
        f"{method.upper()} /a/{{}}": Operation(
            f"{method.upper()} /a/{{id}}",
            {"parameters": named(f"{name}Parameters"), "body": named(f"{name}Request")},
            {"200": named(f"{name}Response"), "204": {}, "404": pair},
            needs_body=True,
            places={"id": {"path"}, "q": {"query"}},
        )
    }
    fields = {"id": WHOLE, "q": TEXT | {"description": "Words."}}
    assert found.schemas == {
        f"{name}Parameters": {"type": "object", "properties": fields, "required": ["id"]},
        f"{name}Request": pair,
        f"{name}Response": {"items": TEXT},
    }


def test_parts_are_merged_field_by_field():
    base = {"properties": {"a": TEXT, "b": named("X"), "c": TEXT, "d": named("X")}, "required": ["a"]}
    own = {"a": {"maxLength": 1}, "b": TEXT, "c": named("X"), "d": {"default": 1}}
    schema = {"allOf": [named("Base"), {"properties": own, "required": ["b", "a"]}], "type": "object"}
    assert merged(schema, {"Base": base | {"allOf": [named("Base")]}}) == {
        "type": "object",
        "properties": {"a": TEXT | own["a"], "b": TEXT, "c": named("X"), "d": named("X") | own["d"]},
        "required": ["a", "b"],
    }
