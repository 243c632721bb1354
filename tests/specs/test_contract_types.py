"""Types generated from OpenAPI and JSON Schema, and the findings about them."""

import json
import sys
from types import ModuleType

import orders
import pydantic
import pytest
from gating import Gate, task, tree_of

from sdd.core.errors import HubError
from sdd.gates.ticks.digests import short
from sdd.gates.typefiles import fault_of, generated
from sdd.hub.data import load_data
from sdd.hub.resolve import resolve
from sdd.prompt.excerpt import excerpt
from sdd.prompt.reply import read_reply

PY, TS, API = "src/shop/api.py", "web/api.ts", "api/openapi.yaml"
HUB = {"rules/domains/shop.yaml": f"paths: [src/**, web/**]\ncontracts: {API}\ntypes: [{PY}, {TS}]\n"}
PETS = {
    API: """
        openapi: 3.0.3
        paths:
          /pets/{id}:
            get:
              operationId: get-pet
              parameters: [{name: id, in: path, required: true, schema: {type: integer}}]
              responses:
                200: {content: {application/json: {schema: {type: array, items: {$ref: "parts/pet.yaml"}}}}}
        components:
          schemas:
            Pet: {$ref: parts/pet.yaml}
            pet.Dog:
              allOf:
                - $ref: "#/components/schemas/Pet"
                - {properties: {name: {type: integer}}, required: [owner]}
        """,
    "api/parts/pet.yaml": """
        type: object
        description: "*/ Text that stays out."
        required: [name]
        properties:
          name: {type: string, maxLength: 3, x-python-type: os.system}
          chip-id: {type: string, enum: [no, "on"], nullable: true}
          mother: {$ref: pet.yaml}
          owner: {allOf: [$ref: "people.json#/$defs/Person"], nullable: true}
        """,
    "api/parts/people.json": '{"$defs": {"Person": {"type": "object", "additionalProperties": {"type": "number"}}}}',
}


def with_types(project, files):
    tree = tree_of(project, files)
    return files | {file.path: generated(tree, file) for file in resolve(tree).types}


@pytest.fixture(scope="module")
def pets(project):
    return with_types(project, HUB | PETS)


def imported(source, monkeypatch):
    monkeypatch.setitem(sys.modules, "types_under_test", module := ModuleType("types_under_test"))
    exec(source, vars(module))
    return module


def test_python_models_validate_what_the_contract_says(pets, monkeypatch):
    api = imported(pets[PY], monkeypatch)
    pet = api.Pet.model_validate({"name": "Rex", "chip-id": "no", "mother": {"name": "Ada", "owner": None}})
    assert (pet.chip_id, pet.mother.name) == ("no", "Ada")
    for wrong in ({}, {"name": "Longer"}, {"name": "Rex", "chip-id": "off"}):
        with pytest.raises(pydantic.ValidationError):
            api.Pet.model_validate(wrong)
    assert api.PetDog.model_fields["owner"].is_required() and api.GetPetParameters(id=1).id == 1
    assert b"os" not in pets[PY].split() and b"stays out" not in pets[PY] + pets[TS]


def test_typescript_has_the_same_names(pets):
    text = " ".join(pets[TS].decode().split())
    assert (
        'interface Pet { name: string; "chip-id"?: "no" | "on" | null; mother?: Pet; owner?: Person | null; }' in text
    )
    assert "type GetPetResponse = Pet[];" in text and "interface Person { [key: string]: number; }" in text


def test_json_schema_gives_typed_dicts(project, monkeypatch):
    schema = {"title": "Invoice", "properties": {"due": {"type": "string", "format": "date"}}, "required": ["due"]}
    domain = f"paths: src/**\ncontracts: a.json\ntypes: {{file: {PY}, style: typeddict}}"
    files = with_types(project, {"rules/domains/a.yaml": domain, "a.json": json.dumps(schema)})
    assert imported(files[PY], monkeypatch).Invoice.__required_keys__ == {"due"} and b"due: str" in files[PY]


@pytest.mark.parametrize(
    ("path", "old", "new", "places"),
    [
        ("api/parts/people.json", "number", "string", [f"{PY}:0 stale-types", f"{TS}:0 stale-types"]),
        ("api/parts/pet.yaml", "Text that", "Prose that", []),
        (API, "\n", "\r\n", []),
        (PY, "max_length=3", "max_length=9", [f"{PY}:0 edited-types"]),
        (TS, "name: string", "name?: string", [f"{TS}:0 edited-types"]),
        (TS, "sdd-stamp", "", [f"{TS}:0 handwritten-types"]),
        (PY, '"', "'", []),
        (PY, "\n", "\r\n", []),
        (TS, ";\n", "\n", []),
    ],
)
def test_types_must_be_current_and_unedited_however_they_are_formatted(project, pets, path, old, new, places):
    text = tree_of(project, pets).text(path)
    assert old in text
    assert Gate(project, "contracts").places({path: text.replace(old, new).encode()}, pets) == places


@pytest.mark.parametrize(("path", "old", "new"), [(PY, "max_length=3", "max_length=9"), (TS, "name:", "name?:")])
def test_a_forged_header_hides_no_edit(project, pets, path, old, new):
    header, _, body = tree_of(project, pets).text(path).partition("\n\n")
    edited = body.replace(old, new)
    forged = {path: f"{header.replace(short(body), short(edited))}\n\n{edited}".encode()}
    gate = Gate(project, "contracts")
    assert gate(forged, pets) == ["forged-types"]
    assert gate({path: pets[path]}, pets | forged) == []


@pytest.mark.parametrize(
    ("comment", "rules"), [("mypy: ignore-errors", ["forged-types"]), ("type: ignore", ["forged-types"]), ("MIT", [])]
)
def test_a_comment_cannot_switch_off_the_checking_of_generated_types(project, pets, comment, rules):
    assert Gate(project, "contracts")({PY: f"# {comment}\n".encode() + pets[PY]}, pets) == rules


def test_a_forged_header_hides_no_changed_contract(project, pets):
    contract = {"api/parts/people.json": pets["api/parts/people.json"].replace("number", "string")}
    tree = tree_of(project, pets | contract)
    forged = {
        old.path: pets[old.path].replace(short(old.source).encode(), short(new.source).encode())
        for old, new in zip(resolve(tree_of(project, pets)).types, resolve(tree).types, strict=True)
    }
    assert Gate(project, "contracts")(contract | forged, pets) == ["forged-types"] * 2


def test_types_must_exist_but_old_faults_block_nothing(project, pets):
    gate = Gate(project, "contracts")
    assert gate({TS: None}, pets) == ["missing-types"]
    assert gate("x = 1\n", pets | {TS: "export {};\n"}) == []
    assert gate("class Pet: ...\n", pets) == ["redeclared-type"]


def test_generated_types_are_closed_to_models_and_spared_by_style_rules(project, pets):
    assert Gate(project, "tamper")({PY: pets[PY] + b"\n"}, pets, task(writes=(PY,))) == ["protected-file"]
    assert Gate(project, "lint")(pets, {"ruff.toml": 'lint.select = ["D"]'}) == []
    domain = {"rules/domains/shop.yaml": f"paths: [src/**, web/**]\ncontracts: [{API}, {PY}, {TS}]"}
    assert Gate(project, "tamper")(domain, pets) == ["loosened-rules"] * 2


@pytest.mark.parametrize(
    ("reference", "problem"),
    [
        ("https://example.com/pet.yaml", "not a file of this repository"),
        ("../../pet.yaml", "outside the repository"),
        ("parts/pets.yaml", "Did you mean `api/parts/pet.yaml`"),
        ("parts/pet.yaml#/none", "points at nothing"),
    ],
)
def test_a_reference_reaches_only_the_repositorys_files(project, reference, problem):
    contract = PETS[API].replace("{$ref: parts/pet.yaml}", f'{{$ref: "{reference}"}}')
    with pytest.raises(HubError, match=problem) as raised:
        resolve(tree_of(project, HUB | PETS | {API: contract}))
    assert raised.value.place == f"{API}:11"


def test_a_prompt_gets_the_types_that_a_task_names_if_not_all_fit(pets):
    for path in (PY, TS):
        shown = excerpt(pets[path].decode(), "a GetPetParameters", 40)
        assert "GetPetParameters" in shown and "id: " in shown and "mother" not in shown


def test_the_examples_types_are_current(project):
    files = [file for file in orders.EXAMPLE.rglob("*.*") if file.suffix in (".yaml", ".py", ".ts") and file.is_file()]
    tree = tree_of(project, {file.relative_to(orders.EXAMPLE).as_posix(): file.read_bytes() for file in files})
    assert [fault_of(tree, file) for file in resolve(tree).types] == ["", ""]


def test_a_reply_may_echo_the_types_that_it_was_shown(project, pets):
    reply = f"{TS}\n```\n{excerpt(pets[TS].decode(), '', 9999)}```\na.py\n```\nx = 1\n```\n"
    assert list(read_reply(reply, ("a.py",), tree_of(project, pets)).code) == ["a.py"]


def test_a_variant_does_not_inherit_from_another_whose_tag_it_would_contradict(project, monkeypatch):
    stop, resize = ({"$ref": f"#/$defs/{name}"} for name in ("Stop", "Resize"))
    tags = {"propertyName": "kind", "mapping": {"stop": stop["$ref"], "resize": resize["$ref"]}}
    named = {
        "Stop": {"properties": {"kind": {"enum": ["stop", "resize"]}}, "required": ["kind"]},
        "Resize": {"allOf": [stop, {"properties": {"size": {"type": "integer"}}}]},
        "Job": {"properties": {"action": {"oneOf": [stop, resize], "discriminator": tags}}},
    }
    domain = f"paths: src/**\ncontracts: a.json\ntypes: {PY}"
    api = imported(
        with_types(project, {"rules/domains/a.yaml": domain, "a.json": json.dumps({"$defs": named})})[PY], monkeypatch
    )
    assert type(api.Job(action={"kind": "resize"}).action) is api.Resize and not issubclass(api.Resize, api.Stop)


def test_slips_that_leave_no_doubt_are_let_through(project):
    schema = {"$recursiveAnchor": True, "properties": {"a": {"type": "string"}}, "required": ["a", "a"]}
    domain = f"paths: src/**\ncontracts: a.json\ntypes: {TS}"
    assert b"  a: string;" in with_types(project, {"rules/domains/a.yaml": domain, "a.json": json.dumps(schema)})[TS]


@pytest.mark.parametrize(
    ("text", "fix"), [("a:\n\tb: 1", "not tabs"), ("a:\xa01\nb: 2", "no-break space"), ("```yaml\na: 1", "fence")]
)
def test_a_contract_that_was_pasted_is_refused_with_the_cause(text, fix):
    with pytest.raises(HubError, match=fix):
        load_data("a.yaml", text.encode())
