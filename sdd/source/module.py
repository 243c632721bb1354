"""A Python file's syntax tree. tree-sitter reads the syntax of newer Pythons than the one that runs sdd."""

import inspect
import io
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache

import tree_sitter_python
from tree_sitter import Language, Node, Parser, Query, QueryCursor, Tree

PYTHON = Language(tree_sitter_python.language())
_OPENING = 200  # characters: texts that start with the same ones may be versions of one file
DEFINITIONS = ("function_definition", "class_definition")
_CLAUSES = ("elif_clause", "else_clause", "except_clause", "finally_clause", "case_clause")
COMPOUND = frozenset(
    (
        "if_statement",
        "for_statement",
        "while_statement",
        "try_statement",
        "with_statement",
        "match_statement",
        *_CLAUSES,
        *DEFINITIONS,
    )
)


def text_of(node: Node | None) -> str:
    return node.text.decode() if node and node.text else ""


def field(node: Node, name: str) -> str:
    return text_of(node.child_by_field_name(name))


def line_of(node: Node) -> int:
    return node.start_point[0] + 1


def lines_of(node: Node) -> range:
    return range(node.start_point[0] + 1, node.end_point[0] + 2)


def ancestors(node: Node) -> Iterator[Node]:
    while node.parent:
        yield (node := node.parent)


def walk(node: Node) -> Iterator[Node]:
    """This node and all below it, in source order."""
    stack = [node]
    while stack:
        yield (current := stack.pop())
        stack.extend(reversed(current.children))


def children(node: Node | None) -> list[Node]:
    return [child for child in node.named_children if child.type != "comment"] if node else []


def is_docstring(statement: Node) -> bool:
    return statement.type == "expression_statement" and statement.children[0].type in ("string", "concatenated_string")


def tokens(node: Node | None) -> tuple[str, ...]:
    """The code's structure, without what a formatter changes: spacing, comments, quotes, spare brackets and commas."""
    layout = (
        "comment",
        "string_end",
        "line_continuation",
        "escape_sequence",
        "parenthesized_expression",
        "(",
        ")",
        ",",
    )
    return tuple(
        text_of(each).rstrip("\"'")
        if each.type == "string_start"
        else text_of(each)
        if each.type == "string_content" or not each.child_count
        else f"<{each.type} {len(children(each))}>"
        for each in (walk(node) if node else ())
        if each.type not in layout
    )


@cache
def _query(source: str) -> Query:
    return Query(PYTHON, source)


def find(node: Node, query: str) -> list[Node]:
    """The nodes that a query captures as @found, in source order."""
    return sorted(QueryCursor(_query(query)).captures(node).get("found", []), key=lambda each: each.start_byte)


@dataclass(frozen=True)
class Definition:
    name: str  # dotted, for one inside a class
    node: Node

    @property
    def outer(self) -> Node:
        """With its decorators."""
        parent = self.node.parent
        return parent if parent and parent.type == "decorated_definition" else self.node

    @property
    def is_class(self) -> bool:
        return self.node.type == "class_definition"

    @property
    def body(self) -> Node:
        return self.node.child_by_field_name("body") or self.node

    @property
    def decorators(self) -> list[str]:
        return [text_of(child)[1:].strip() for child in self.outer.children if child.type == "decorator"]

    @property
    def docstring(self) -> Node | None:
        return next(filter(is_docstring, children(self.body)[:1]), None)

    @property
    def documentation(self) -> str:
        """The docstring as it is written, without its quotes and indentation."""
        parts = find(self.docstring, "(string_content) @found") if self.docstring else []
        return inspect.cleandoc("".join(map(text_of, parts)))

    @property
    def statements(self) -> list[Node]:
        return children(self.body)[bool(self.docstring) :]

    @property
    def header(self) -> str:
        """From `def` or `class` to the colon."""
        colon = [child for child in self.node.children if child.type == ":"][-1:] or [self.node]
        return (self.node.text or b"")[: colon[0].end_byte - self.node.start_byte].decode()

    @property
    def is_stub(self) -> bool:
        empty = ("...", "pass")
        return not self.is_class and all(
            text_of(each) in empty or text_of(each).startswith("raise NotImplementedError") for each in self.statements
        )


class Module:
    def __init__(self, text: str, like: "Module | None" = None) -> None:
        """`like` changes nothing but the speed: if it is another version of this file, its tree is reused."""
        self.text, self.data = text, text.encode("utf-8", "replace")
        self.tree: Tree = (like and _reparsed(like, self.data)) or Parser(PYTHON).parse(self.data)
        self.root = self.tree.root_node

    @cached_property
    def definitions(self) -> list[Definition]:
        """Functions, classes and methods, but not those inside a function."""
        return list(_definitions(self.root, ""))

    @cached_property
    def by_name(self) -> dict[str, Definition]:
        """Of several with one name, such as overloads, the last."""
        return {definition.name: definition for definition in self.definitions}

    def node_at(self, offset: int) -> Node:
        return self.root.descendant_for_byte_range(offset, offset + 1) or self.root

    def function_at(self, line: int) -> Definition | None:
        return next((each for each in self.definitions if not each.is_class and line in lines_of(each.outer)), None)


def _definitions(node: Node, prefix: str) -> Iterator[Definition]:
    for child in node.named_children:
        if child.type in DEFINITIONS:
            yield (found := Definition(prefix + field(child, "name"), child))
            if found.is_class:
                yield from _definitions(found.body, f"{found.name}.")
        elif child.type in COMPOUND or child.type in ("block", "decorated_definition"):
            yield from _definitions(child, prefix)


def _reparsed(old: Module, data: bytes) -> Tree | None:
    """None unless both are free of errors, from which the parser recovers differently when it reuses a tree."""
    before, after = io.BytesIO(old.data).readlines(), io.BytesIO(data).readlines()
    shared = min(len(before), len(after))
    head = next((at for at in range(shared) if before[at] != after[at]), shared)
    tail = next((at for at in range(shared - head) if before[-1 - at] != after[-1 - at]), shared - head)
    if not tail or head + tail < len(after) / 2 or old.root.has_error:
        return None
    start, kept = sum(map(len, before[:head])), sum(map(len, before[-tail:]))
    edited = old.tree.copy()
    edited.edit(
        start, len(old.data) - kept, len(data) - kept, (head, 0), (len(before) - tail, 0), (len(after) - tail, 0)
    )
    tree = Parser(PYTHON).parse(data, edited)
    return None if tree.root_node.has_error else tree


_recent: deque[Module] = deque(maxlen=64)


@lru_cache(maxsize=128)
def parse(text: str) -> Module:
    """A check reads the old and the new version of each file, so the second is parsed as an edit of the first."""
    similar = [each for each in _recent.copy() if each.text[:_OPENING] == text[:_OPENING]]
    module = Module(text, min(similar, key=lambda each: abs(len(each.text) - len(text)), default=None))
    _recent.append(module)
    return module


def forget_parsed() -> None:
    parse.cache_clear()
    _recent.clear()
