"""What has changed in the hub's contracts, and since which commit."""

from sdd.core.errors import HubError
from sdd.core.paths import is_python
from sdd.core.rules import Hub
from sdd.core.survey import Difference
from sdd.gates.ticks.digests import of_content
from sdd.gates.typefiles import fault_of
from sdd.hub.bundle import bundle, is_document
from sdd.hub.differences import differences
from sdd.hub.scope import contracts_of
from sdd.hub.shapes import Schema, Shapes, shapes_of
from sdd.source.interface import interface
from sdd.source.module import Definition, field, parse, tokens
from sdd.workspace import history
from sdd.workspace.git import Repository
from sdd.workspace.tree import Tree


def starting_commit(repo: Repository, tree: Tree, hub: Hub, base: str | None) -> str | None:
    """By default HEAD, unless it has a new contract with old types: then the commit that last wrote those."""
    head = repo.resolve("HEAD")
    if head is None or base is not None:
        return head and history.merge_base(repo, base or "", head)
    committed = repo.commit(head)
    behind = [
        file.path
        for file in hub.types
        if fault_of(committed, file) == "stale-types"
        and all(tree.oid(each) == committed.oid(each) for each in file.inputs)
    ]
    last = [repo.git("rev-list", "-1", head, "--", f":(literal){path}").decode().strip() for path in behind]
    return repo.git("merge-base", "--octopus", head, *last).decode().strip() if last else head


def contract_changes(old: Tree, new: Tree, hub: Hub) -> dict[str, list[Difference]]:
    """Of each contract that differs. One that is new, or could not be read before, has nothing to differ from."""
    found = {}
    for path in sorted(contracts_of(hub) - hub.type_paths):
        try:
            was = shapes_in(old, path) if old.is_file(path) else None
        except HubError:
            continue
        if was is not None and (changes := differences(was, shapes_in(new, path))):
            found[path] = changes
        elif was is not None and not is_document(path) and _outside(old, path) != _outside(new, path):
            found[path] = [Difference(path, "has changed, in a way that sdd cannot compare", True)]
    return found


def _outside(tree: Tree, path: str) -> object:
    """All that other code can depend on, such as the aliases and base classes that shapes leave out."""
    return interface(parse(tree.text(path))) if is_python(path) else of_content(path, tree.text(path))


def shapes_in(tree: Tree, path: str) -> Shapes:
    if is_document(path):
        return shapes_of(bundle(tree, path), descriptions=True)
    definitions = parse(tree.text(path)).by_name if is_python(path) else {}
    return Shapes({name: _shape(each) for name, each in definitions.items() if "._" not in f".{name}"})


def _shape(definition: Definition) -> Schema:
    """A Python definition as a schema, in which an annotation or a signature stands for a type."""
    if not definition.is_class:
        return {"type": " ".join(definition.header.split()).removesuffix(":")}
    statements = [each.children[0] for each in definition.statements if each.type == "expression_statement"]
    assigned = {field(each, "left"): each for each in statements if each.type == "assignment"}
    if "Enum" in field(definition.node, "superclasses"):
        return {"enum": list(assigned)}
    typed = {name: each for name, each in assigned.items() if tokens(each.child_by_field_name("type"))}
    return {
        "type": "object",
        "properties": {name: {"type": " ".join(field(each, "type").split())} for name, each in typed.items()},
        "required": [name for name, each in typed.items() if not field(each, "right")],
    }
