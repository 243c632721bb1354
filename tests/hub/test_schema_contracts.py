"""Contracts written as JSON Schema or OpenAPI."""

import json
from http.server import BaseHTTPRequestHandler, HTTPServer
from select import select

import pytest
from gating import tree_of

from sdd.core.errors import HubError
from sdd.hub.differences import differences
from sdd.hub.load import load_hub
from sdd.hub.shapes import Shapes

MONEY = {"api/money.json": '{"type": "integer", "minimum": 0}'}


@pytest.fixture
def problem(project):
    def of(path, text, others=MONEY):
        text = text if isinstance(text, str) else json.dumps(text, indent="\t")
        files = {"rules/domains/a.yaml": f"paths: [a]\ncontracts: ['{path}']", path: text, **others}
        try:
            load_hub(tree_of(project, files), project.cache)
        except HubError as error:
            return str(error)
        return ""

    return of


def order(total, **more):
    return {"properties": {"total": {"$ref": "money.json"}}, "examples": [{"total": total}], **more}


@pytest.mark.parametrize(
    "more", [{}, {"$id": "https://example.com/v1/order.json"}, {"$schema": "http://json-schema.org/draft-07/schema#"}]
)
def test_an_example_is_checked_through_a_reference(problem, more):
    assert problem("api/an order.json", order(1, **more)) == ""
    assert problem("api/an order.json", order(-1, **more)) == (
        "api/an order.json:8: this example does not fit its schema: -1 is less than the minimum of 0. "
        "Correct one of them."
    )


def test_a_change_to_the_file_referred_to_is_noticed(problem):
    assert problem("api/order.json", order(1)) == ""
    assert "not of type 'string'" in problem("api/order.json", order(1), {"api/money.json": '{"type": "string"}'})


def test_yaml_with_nested_examples_and_dates(problem):
    schema = "$defs:\n  a/b:\n    items:\n      type: string\n      examples:\n        - 2024-01-31\n"
    assert problem("a.yaml", schema) == ""
    assert problem("a.yaml", f"{schema}        - 7\n").startswith("a.yaml:7: this example does not fit")


def test_to_admit_other_fields_breaks_no_sender():
    closed, opened = (Shapes({"T": {"type": "object", **more}}) for more in ({"additionalProperties": False}, {}))
    assert [(each.what, each.breaking) for each in differences(closed, opened)] == [("admits other fields", False)]


def test_to_require_a_field_that_is_not_described_breaks_senders():
    free, strict = (Shapes({"T": {"type": "object", **more}}) for more in ({}, {"required": ["id"]}))
    assert [(each.what, each.breaking) for each in differences(free, strict)] == [("is now required", True)]


def test_openapi(problem):
    api = "openapi: 3.1.0\ncomponents:\n  schemas:\n    Id: {type: integer}\n    Ids:\n"
    api += "      items: {$ref: '#/components/schemas/Id'}\n      examples: [[1]]\n"
    assert problem("a.yaml", api) == ""
    assert problem("a.yaml", api.replace("[1]", "[a]")).startswith("a.yaml:7: this example does not fit")
    assert problem("a.yaml", "openapi: 3.0.3\ncomponents: {schemas: {A: {exclusiveMinimum: true}}}") == ""


@pytest.mark.parametrize(
    ("schema", "said"),
    [
        ({"properties": {"a": {"type": "text"}}}, "a.json:4: this is not valid JSON Schema"),
        ({"properties": [], "$id": 3}, "this is not valid JSON Schema"),
        ([1], "a.json:1: this is not a contract"),
        ({"$ref": "#", "examples": [1]}, "refers to itself"),
        ({"$ref": "../../etc/a.json", "examples": [1]}, "not in this repository"),
        ({"pattern": "(", "examples": ["a"]}, "`pattern` that cannot be read"),
        ('{"a": 1', "a.json:1: "),
    ],
)
def test_a_bad_contract(problem, schema, said):
    assert said in problem("a.json", schema)


def test_nothing_is_fetched(problem):
    with HTTPServer(("127.0.0.1", 0), BaseHTTPRequestHandler) as server:
        schema = {"$ref": f"http://127.0.0.1:{server.server_port}/a.json", "examples": [1]}
        assert "not in this repository" in problem("a.json", schema)
        assert select([server], [], [], 0)[0] == []
