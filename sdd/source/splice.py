"""Merging a model's definitions into the file that they belong to."""

import re
from collections.abc import Iterable

from tree_sitter import Node

from sdd.core.paths import file_of, is_python
from sdd.source.module import (
    Definition,
    Module,
    children,
    field,
    is_docstring,
    line_of,
    lines_of,
    parse,
    text_of,
    tokens,
    walk,
)

IMPORTS = ("import_statement", "import_from_statement", "future_import_statement")
Edit = tuple[int, int, list[str]]  # lines from, lines up to (counted from 0), and their replacement


def _definition(node: Node) -> Definition | None:
    inner = node.child_by_field_name("definition") or node
    return (
        Definition(field(inner, "name"), inner) if inner.type in ("function_definition", "class_definition") else None
    )


def statement_key(node: Node) -> tuple[str, ...]:
    """What makes a statement a new version of another."""
    if definition := _definition(node):
        roles = [
            name
            for name in definition.decorators
            if name.endswith((".setter", ".deleter", "overload")) or ".register" in name
        ]
        return (
            "name",
            definition.name,
            *roles,
            *([definition.header] if roles and not roles[0].endswith("ter") else []),
        )
    if node.type == "expression_statement" and node.children[0].type == "assignment":
        return ("name", field(node.children[0], "left"))
    if is_docstring(node):
        return ("docstring",)
    if node.type == "if_statement":
        return ("if", *tokens(node.child_by_field_name("condition")))
    return tokens(node)


def _end(node: Node) -> int:
    return lines_of(node)[-1] - (node.end_point[1] == 0)


def reindented(module: Module, node: Node, indent: str) -> list[str]:
    """A statement's lines at another depth. Lines inside a string are data, and stay as they are."""
    lines = module.text.split("\n")[line_of(node) - 1 : _end(node)]
    old = lines[0][: len(lines[0]) - len(lines[0].lstrip())]
    data = {
        line
        for each in walk(node)
        if each.type == "string" and not (each.parent and is_docstring(each.parent))
        for line in lines_of(each)[1:]
    }
    return [
        text if number in data or not text.strip() or not text.startswith(old) else indent + text[len(old) :]
        for number, text in enumerate(lines, line_of(node))
    ]


def indent_of(module: Module, node: Node) -> str:
    return re.split(r"\S", module.text.split("\n")[line_of(node) - 1], maxsplit=1)[0]


def _merge(old: Module, block: Node, new: Module, additions: list[Node]) -> list[Edit]:
    existing = children(block)
    known = {statement_key(node): node for node in existing}
    top = block.type == "module"
    indent = indent_of(old, existing[0]) if existing else ""
    edits: list[Edit] = []
    for position, node in enumerate(additions):
        twin, definition = known.get(statement_key(node)), _definition(node)
        if is_docstring(node) or text_of(node) in ("...", "pass"):
            continue
        if twin is None and top and definition and (method := _only_method(old, definition)):
            twin = method.outer
        previous = _definition(twin) if twin else None
        if (
            twin
            and definition
            and previous
            and definition.is_class
            and previous.is_class
            and _is_partial(previous, definition)
        ):
            edits += _merge(old, previous.body, new, children(definition.body))
        elif twin:
            if tokens(twin) != tokens(node):
                edits.append((line_of(twin) - 1, _end(twin), reindented(new, node, indent_of(old, twin))))
        else:
            at = _place(
                existing,
                node,
                [known[key] for each in additions[position + 1 :] if (key := statement_key(each)) in known],
                old,
            )
            gap = [""] * (2 if top else 1) if definition else []
            lines = reindented(new, node, indent)
            edits.append((at, at, [*gap, *lines] if existing and at >= _end(existing[-1]) else [*lines, *gap]))
    return edits


def _is_partial(old: Definition, new: Definition) -> bool:
    """Whether a class is given with only some of its members, on lines of their own."""
    members = {statement_key(node) for node in new.statements}
    missing = any(statement_key(node) not in members for node in old.statements if text_of(node) not in ("...", "pass"))
    return missing and line_of(old.body) > line_of(old.node) and line_of(new.body) > line_of(new.node)


def _only_method(module: Module, function: Definition) -> Definition | None:
    """The method that a function with a `self` parameter must be, when a model leaves out the class line."""
    methods = [each for each in module.definitions if each.name.endswith(f".{function.name}")]
    return (
        methods[0] if len(methods) == 1 and re.match(r"\(\s*(self|cls)\b", field(function.node, "parameters")) else None
    )


def _place(existing: list[Node], node: Node, later: list[Node], module: Module) -> int:
    """Imports go after the others. Anything else goes before what followed it in the reply, or else at the end."""
    if node.type in IMPORTS:
        kinds = IMPORTS[2:] if node.type == IMPORTS[2] else IMPORTS
        end = next(
            (at for at, each in enumerate(existing) if each.type not in kinds and not (at == 0 and is_docstring(each))),
            len(existing),
        )
        if end:
            return _end(existing[end - 1])
        return sum(bool(re.match(r"#!|#.*coding[:=]", line)) for line in module.text.split("\n")[:2])
    main_guards = [each for each in existing if each.type == "if_statement" and "__main__" in field(each, "condition")]
    for following in (*later, *main_guards):
        if following.type not in IMPORTS and not is_docstring(following):
            at, lines = line_of(following) - 1, module.text.split("\n")
            while at and lines[at - 1].lstrip().startswith("#") and not re.match(r"#!|#.*coding[:=]", lines[at - 1]):
                at -= 1
            return at
    return _end(existing[-1]) if existing else len(module.text.split("\n"))


def apply_edits(text: str, edits: list[Edit]) -> str:
    lines = text.split("\n")
    # Of two versions of the same lines, the last wins.
    replaced = {(start, end): at for at, (start, end, _) in enumerate(edits) if end > start}
    ordered = sorted(enumerate(edits), key=lambda each: (*each[1][:2], each[0]), reverse=True)
    for at, (start, end, replacement) in ordered:
        if replaced.get((start, end), at) == at:
            lines[start:end] = replacement
    return "\n".join(lines).rstrip("\n") + "\n"


def splice(original: str, reply: str) -> str:
    """Each statement of the reply replaces the one of the same name, or is added. All else stays as it was."""
    old, new = parse(original), parse(reply)
    return apply_edits(original, _merge(old, old.root, new, children(new.root)))


def is_whole(original: str, reply: str) -> bool:
    """Whether the reply has every statement and top-level comment of the original, so that taking it loses nothing."""
    old, new = parse(original), parse(reply)
    keys = {statement_key(node) for node in children(new.root)}
    comments = (text_of(node) for node in old.root.children if node.type == "comment")
    return (
        old.by_name.keys() <= new.by_name.keys()
        and all(statement_key(node) in keys for node in children(old.root))
        and all(comment in reply for comment in comments)
    )


def without_nodes(text: str, nodes: list[Node]) -> str:
    """The module with these statements removed, and the comments directly above them."""
    lines = text.split("\n")
    edits: list[Edit] = []
    for node in nodes:
        start = line_of(node) - 1
        while start > 1 and lines[start - 1].lstrip().startswith("#") and node.type not in IMPORTS:
            start -= 1
        edits.append((start, _end(node), []))
    return apply_edits(text, edits) if edits else text


def without(text: str, names: list[str]) -> str:
    """The module with these definitions removed."""
    doomed = [
        each.outer
        for each in parse(text).definitions
        if each.name in names and each.name.rpartition(".")[0] not in names
    ]
    return without_nodes(text, doomed)


def selected_tests(text: str, path: str, selectors: Iterable[str]) -> str:
    """A file without its other tests, if the selectors name single tests of it."""
    own = [each for each in selectors if file_of(each) == path]
    if not own or path in own or not is_python(path):
        return text
    wanted = {each.partition("[")[0].split("::")[1] for each in own}
    tests = (name for name in parse(text).by_name if re.fullmatch(r"(?i)test\w*", name))
    return without(text, [name for name in tests if name not in wanted])
