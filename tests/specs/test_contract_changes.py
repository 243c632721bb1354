"""Which changes to a contract break its users."""

import pytest

from sdd.core.survey import Difference
from sdd.hub.bundle import Bundle
from sdd.hub.differences import differences
from sdd.hub.shapes import shapes_of

TEXT, WHOLE = {"type": "string"}, {"type": "integer"}
SECRET = TEXT | {"writeOnly": True}


def thing(*required, **fields):
    return {"type": "object", "properties": fields, "required": list(required)}


def document(schema, use="responses", **operation):
    body = {"content": {"application/json": {"schema": {"$ref": "#/components/schemas/T"}}}}
    operation = {use: {"200": body} if use == "responses" else body} | operation
    return {"openapi": "3.0.3", "paths": {"/t": {"post": operation}}, "components": {"schemas": {"T": schema}}}


def compared(old, new):
    found = differences(*(shapes_of(Bundle(each, ("a.json",))) for each in (old, new)))
    return [(f"{each.subject} {each.what}", each.breaking) for each in found]


@pytest.mark.parametrize(
    ("old", "new", "said", "in_request", "in_response"),
    [
        (thing(a=TEXT), thing(b=TEXT), "T.a is renamed to `b`", True, True),
        (thing(a=TEXT), thing(), "T.a is removed", True, True),
        (thing(), thing("a", a=TEXT), "T.a is a new required field", True, False),
        (thing(), thing("a", a=TEXT | {"readOnly": True}), "T.a is a new required field", False, False),
        (thing(), thing(a=TEXT), "T.a is a new optional field", False, False),
        (thing(a=TEXT), thing("a", a=TEXT), "T.a is now required", True, False),
        (thing("a", a=TEXT), thing(a=TEXT), "T.a is now optional", False, True),
        (TEXT, WHOLE, "T changes from string to integer", True, True),
        (WHOLE, {"type": "number"}, "T changes from integer to number", False, True),
        (TEXT, TEXT | {"nullable": True}, "T changes from string to null or string", False, True),
        ({"enum": [1, 2]}, {"enum": [1]}, "T can no longer be 2", True, False),
        ({"enum": [1]}, {"enum": [1, 2]}, "T can now be 2", False, True),
        ({"maxLength": 5}, {"maxLength": 3}, "T now has `maxLength` 3", True, False),
        ({"minimum": 5}, {"minimum": 3}, "T now has `minimum` 3", False, True),
        ({"items": thing(a=TEXT)}, {"items": thing()}, "T[].a is removed", True, True),
        ({"oneOf": [TEXT]}, {"oneOf": [WHOLE, TEXT]}, "T can now be integer", False, True),
        ({"allOf": [thing(a=TEXT), thing(b=TEXT)]}, thing(b=TEXT), "T.a is removed", True, True),
        (thing(), thing() | {"additionalProperties": False}, "T refuses other fields", True, False),
        (
            thing(a=SECRET),
            thing(a=SECRET | {"nullable": True}),
            "T.a changes from string to null or string",
            False,
            False,
        ),
        ({}, TEXT, "T changes from anything to string", True, False),
        (TEXT, {}, "T changes from string to anything", False, True),
        ({"properties": {}}, TEXT, "T changes from object to string", True, True),
        (TEXT, TEXT | {"enum": ["é"]}, 'T is now limited to "é"', True, False),
        (TEXT | {"enum": ["a"]}, TEXT, "T is no longer limited to a list of values", False, True),
        ({"maxItems": 3}, {"maxItems": 5}, "T now has `maxItems` 5", False, True),
        ({"minItems": 3}, {"minItems": 5}, "T now has `minItems` 5", True, False),
        ({}, {"pattern": "a"}, 'T now has `pattern` "a"', True, False),
        ({"format": "date"}, {}, "T no longer has a `format`", False, True),
        ({"multipleOf": 2}, {"multipleOf": 3}, "T now has `multipleOf` 3", True, True),
        ({}, {"default": 1}, "T now has `default` 1", False, False),
        ({"default": 1}, {"default": 2}, "T now has `default` 2", True, False),
        ({"anyOf": [TEXT, WHOLE, {}]}, {"anyOf": [TEXT]}, "T can no longer be integer, another form", True, False),
        ({"oneOf": [TEXT, thing(a=TEXT)]}, {"oneOf": [thing(), TEXT]}, "T.a is removed", True, True),
        (thing() | {"oneOf": [TEXT]}, thing() | {"oneOf": [TEXT, WHOLE]}, "T can now be integer", False, True),
        (
            {"additionalProperties": True},
            {"additionalProperties": TEXT},
            "T[] changes from anything to string",
            True,
            False,
        ),
        ({"prefixItems": [TEXT]}, {"prefixItems": [WHOLE]}, "T has another structure", True, True),
        ({"patternProperties": {"a": TEXT}}, {}, "T has another structure", True, True),
    ],
)
def test_the_verdict_depends_on_who_sends_the_data(old, new, said, in_request, in_response):
    for use, breaking in (("requestBody", in_request), ("responses", in_response)):
        assert compared(document(old, use), document(new, use)) == [(said, breaking)]
    assert compared({"$defs": {"T": old}}, {"$defs": {"T": new}}) == [(said, in_request or in_response)]


def test_prose_order_and_dialect_are_no_change():
    itself = {"$ref": "#/components/schemas/T"}
    old = document(thing("a", "b", a=TEXT | {"nullable": True}, b=itself))
    new = document(thing("b", "a", b=itself, a={"type": ["string", "null"], "description": "New."}))
    assert compared(old, new | {"openapi": "3.1.0"}) == []


def test_operations_and_their_parameters():
    old = document(TEXT)
    asking = document(TEXT, parameters=[{"name": "q", "in": "query", "required": True, "schema": TEXT}])
    assert compared(old, asking)[0] == ("POST /t parameters.q is a new required field", True)
    moved = document(TEXT, parameters=[{"name": "q", "in": "header", "required": True, "schema": TEXT}])
    assert compared(asking, moved) == [("POST /t parameters.q is now in the header, and not the query", True)]
    assert compared(old, old | {"paths": {}}) == [("POST /t is removed", True)]
    assert compared(old | {"paths": {}}, old) == [("POST /t is new", False)]
    assert compared(old, document(TEXT, responses={"201": {}}))[0] == ("POST /t no longer answers 200", True)


def test_unlike_fields_are_not_taken_for_a_rename():
    found = compared(document(thing(name=TEXT, city=TEXT)), document(thing(full_name=TEXT, zip=TEXT)))
    assert [said for said, _ in found] == [
        "T.name is renamed to `full_name`",
        "T.city is removed",
        "T.zip is a new optional field",
    ]


def test_bodies_and_answers():
    plain, taking = document(TEXT), document(TEXT, requestBody={"content": {"a/json": {"schema": TEXT}}})
    needing = document(TEXT, requestBody={"required": True, "content": {"a/json": {"schema": {}}}})
    assert compared(plain, taking) == [("POST /t now takes a body", False)]
    assert compared(needing, plain) == [("POST /t no longer takes a body", False)]
    assert compared(taking, needing) == [
        ("POST /t now requires a body", True),
        ("POST /t body changes from string to anything", False),
    ]
    old, new = (
        document(TEXT, responses={"200": {"content": {"a/json": {"schema": schema}}}, status: {}})
        for schema, status in ((WHOLE, "404"), ({"type": "number"}, "201"))
    )
    assert compared(old, new) == [
        ("POST /t 200 changes from integer to number", True),
        ("POST /t may now answer 201", False),
        ("POST /t no longer answers 404", False),
    ]


def test_a_schema_is_used_as_the_one_that_holds_it_is():
    def holding(inner):
        content = document(thing(inner={"$ref": "#/components/schemas/Inner"}))
        return content | {"components": {"schemas": content["components"]["schemas"] | {"Inner": inner}}}

    assert compared(holding(thing()), holding(thing("a", a=TEXT))) == [("Inner.a is a new required field", False)]


def test_a_difference_carries_the_names_to_look_for_and_the_new_fields_purpose():
    old = {"$defs": {"Gone": {}, "T": thing(a=TEXT, b={"enum": ["x", "y"]}, c=WHOLE)}}
    fields = {"z": TEXT | {"description": "Zed."}, "b": {"enum": ["x"]}, "c": WHOLE, "d": {"description": "Dee."}}
    new = {"$defs": {"New": {}, "T": thing(**fields)}}
    found = differences(*(shapes_of(Bundle(each, ("a.json",)), descriptions=True) for each in (old, new)))
    assert found == [
        Difference("Gone", "is removed", True, ("Gone",)),
        Difference("T.a", "is renamed to `z`", True, ("a",), "Zed."),
        Difference("T.b", 'can no longer be "y"', True, ("y",)),
        Difference("New", "is new", False),
        Difference("T.d", "is a new optional field", False, note="Dee."),
    ]
