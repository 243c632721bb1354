"""The parts of a module from which mypy takes types that other code can see."""

import re
from collections import defaultdict
from collections.abc import Iterator

from tree_sitter import Node

from sdd.source.module import Definition, Module, ancestors, field, find, text_of
from sdd.source.outline import with_bodies

_GIVEN_EMPTY = re.compile(rb"=[\s(]*(?:\[\s*\]|\{\s*\}|[\w.]*(?:[dD]ict|list|set)\(\s*\w*\s*\))")
_TARGETS = """
(assignment left: (_) @found) (for_statement left: (_) @found) (for_in_clause left: (_) @found)
(as_pattern_target) @found
"""
_GROUPS = ("pattern_list", "tuple_pattern", "list_pattern", "list_splat_pattern", "as_pattern_target", "tuple", "list",
           "parenthesized_expression", "list_splat")  # fmt: skip


def interface(module: Module) -> str:
    """Equal for two versions of a module only if no other module's type errors can differ between them."""
    return with_bodies(module, [(each, _kind(each)) for each in opaque_functions(module)])


def _kind(function: Definition) -> str:
    for found in find(function.body, "(yield) @found") if "yield" in text_of(function.body) else ():
        if next(each for each in ancestors(found) if each.type in ("function_definition", "lambda")) == function.node:
            return "<generator>"
    return "<body>"


def opaque_functions(module: Module) -> list[Definition]:
    """Those whose bodies can be changed without changing the type of anything outside them."""
    telling = re.compile(rf"\b(?:{'|'.join(['global', *_untyped_containers(module)])})\b|# (?:mypy:|type:(?! *ignore))")
    declared: dict[Node | None, set[str]] = defaultdict(set)  # the attributes of each class, so far
    found = []
    for each in module.definitions:
        if each.is_class and "Protocol" not in field(each.node, "superclasses"):  # assigning ends its abstractness
            declared[each.body] |= {field(one, "left") for one in _assignments(each) if field(one, "type")}
        elif not (each.is_class or each.is_stub):
            known = declared[each.outer.parent]
            if not telling.search(text_of(each.body)) and _new_attributes(each) <= known:
                found.append(each)
            if each.name.endswith(".__init__") and not each.decorators:
                prefix = f"{_owner(each)}."
                targets = (field(one, "left") for one in _assignments(each))
                known |= {target.removeprefix(prefix) for target in targets if target.startswith(prefix)}
    return found


def _assignments(definition: Definition) -> list[Node]:
    """Only those under no condition, as mypy passes over a block that is for another platform or version."""
    return [each.children[0] for each in definition.statements if each.children[0].type == "assignment"]


def _owner(method: Definition) -> str:
    first = re.match(r"\((?:\s|#.*\n)*(\w+)", field(method.node, "parameters"))
    return first[1] if first and "." in method.name else ""


def _new_attributes(function: Definition) -> set[str]:
    """What a method assigns to its first parameter. An annotated one declares its type again, so it keeps its colon."""
    if not (owner := _owner(function)):
        return set()
    return {
        field(each, "attribute") + ":" * bool(target.parent and field(target.parent, "type"))
        for target in find(function.body, _TARGETS)
        for each in _leaves(target)
        if each.type == "attribute" and field(each, "object").strip("()* ") == owner
    }


def _leaves(target: Node) -> Iterator[Node]:
    if target.type in _GROUPS:
        for each in target.named_children:
            yield from _leaves(each)
    else:
        yield target


def _untyped_containers(module: Module) -> Iterator[str]:
    """mypy can take the type of a module's or a class's empty container from the first function that fills it."""
    for found in _GIVEN_EMPTY.finditer(module.data):
        around = list(ancestors(module.node_at(found.start())))
        if all(each.type != "function_definition" for each in around):
            targets = (field(each, "left") for each in around if each.type == "assignment" and not field(each, "type"))
            yield from filter(str.isidentifier, targets)
