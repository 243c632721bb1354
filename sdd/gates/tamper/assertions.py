"""A module's tests, and the ways in which each can fail on purpose."""

import re
from collections.abc import Iterator
from functools import lru_cache

from tree_sitter import Node

from sdd.source.module import Definition, Module, ancestors, children, field, find, text_of, tokens

_CHECKING = re.compile(
    r"(?i)assert|raises|warns|deprecated_call|check|verif|expect|validat|compare|ensure|fail|match|benchmark|snapshot"
    r"|(^|[._])test|_test$"
)
_CONSTANTS = ("true", "integer", "string", "tuple", "ellipsis", "lambda")
_INVENTED_ON_MOCK = re.compile(r"\.(called_once|called_with|called_once_with|not_called|has_calls)$")
_HELPER_DEPTH = 3


def tests_of(module: Module) -> dict[str, Definition]:
    def is_collected(name: str, definition: Definition) -> bool:
        owner, _, own_name = name.rpartition(".")
        return (
            own_name.startswith("test")
            and not definition.is_class
            and not any("fixture" in each for each in definition.decorators)
            and (not owner or "test" in module.by_name[owner].header.lower())
        )

    return {name: each for name, each in module.by_name.items() if is_collected(name, each)}


def assertions(test: Definition, module: Module, depth: int = _HELPER_DEPTH) -> Iterator[Node]:
    """Its `assert` and `raise` statements that can take effect, and its calls to what has some."""
    end = next((each.start_byte for each in test.statements if text_of(each) == "return"), test.node.end_byte)
    for node in find(test.body, "[(assert_statement) (raise_statement) (call)] @found"):
        if node.start_byte < end and _can_fail(node, module, depth) and not _is_swallowed(node):
            yield node


@lru_cache(maxsize=16)
def _helpers(module: Module) -> dict[str, Definition]:
    return {name.rpartition(".")[2]: each for name, each in module.by_name.items() if not each.is_class}


def _can_fail(node: Node, module: Module, depth: int) -> bool:
    if node.type == "assert_statement":
        return not _always_true(children(node)[0])
    if node.type == "raise_statement":
        return "Skip" not in text_of(node)
    name, arguments = field(node, "function"), children(node.child_by_field_name("arguments"))
    if name.endswith("assertTrue") and arguments:
        return not _always_true(arguments[0])
    if name.endswith("assertEqual") and len(arguments) > 1:
        return not _are_identical(*arguments[:2])
    if name == "subprocess.run":
        return any(field(each, "name") == "check" and field(each, "value") == "True" for each in arguments)
    if helper := _helpers(module).get(name.removeprefix("self.")):
        return depth > 0 and any(assertions(helper, module, depth - 1))
    return bool(_CHECKING.search(name.rpartition("(")[2])) and not re.search(r"(?i)skip|xfail", name)


def _are_identical(left: Node, right: Node) -> bool:
    return left.type in ("identifier", *_CONSTANTS) and tokens(left) == tokens(right)


def _always_true(node: Node) -> bool:
    parts = children(node)
    if node.type == "parenthesized_expression":
        return _always_true(parts[0])
    if node.type == "boolean_operator":
        return (any if field(node, "operator") == "or" else all)(map(_always_true, parts))
    if node.type == "comparison_operator" and len(parts) == 2:
        any_length = re.fullmatch(r"len\([^()]*\) *>= *0", text_of(node))
        return bool(any_length) or (field(node, "operators") in ("==", "is") and _are_identical(*parts))
    if node.type == "call":
        return bool(_INVENTED_ON_MOCK.search(field(node, "function")))
    return (node.type in _CONSTANTS and text_of(node) not in ("0", "()", '""')) or text_of(node) == "not False"


def _is_swallowed(node: Node) -> bool:
    broad = r"\b(AssertionError|Exception|BaseException)\b"
    for block in ancestors(node):
        owner = block.parent if block.type == "block" else None
        if owner and owner.type == "with_statement" and re.search(rf"suppress\(.*{broad}", text_of(children(owner)[0])):
            return True
        for clause in children(owner) if owner and owner.type == "try_statement" else ():
            catches = re.match(rf"except\s*:|except[^:]*{broad}", text_of(clause))
            if catches and not re.search(r"\b(raise|assert|fail|append)", text_of(children(clause)[-1])):
                return True
    return False
