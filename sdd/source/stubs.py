"""Functions that a person has declared and left for a model to fill in."""

import re
import textwrap

from sdd.source.module import Definition, Module, ancestors, children, field, find, line_of, lines_of, parse, text_of
from sdd.source.splice import Edit, apply_edits, indent_of, reindented


def open_stubs(module: Module) -> list[Definition]:
    """Not the methods of a protocol, or abstract or overloaded ones, which stay as they are."""
    return [
        each
        for each in module.definitions
        if each.is_stub
        and not any(name.endswith(("abstractmethod", "overload")) for name in each.decorators)
        and not any("Protocol" in field(outer, "superclasses") for outer in ancestors(each.node))
    ]


def without_bodies(module: Module, stubs: list[Definition], *, docstrings: bool = True) -> str:
    """With the stubs' bodies left out, as a small model copies whatever stands in for one."""
    edits: list[Edit] = []
    for stub in stubs:
        gone = stub.statements if docstrings else children(stub.body)
        if gone and line_of(stub.body) > line_of(stub.node) + stub.header.count("\n"):
            body = [] if stub.docstring else [f"{indent_of(module, gone[0])}..."]
            edits.append((line_of(gone[0]) - 1, lines_of(gone[-1])[-1], body))
    return apply_edits(module.text, edits) if edits else module.text


def as_definition(stub: Definition, text: str) -> str:
    """`text`, with the stub's header if it is only a body."""
    returns = find(parse(text).root, "(return_statement) @found")
    if all(any(outer.type == "function_definition" for outer in ancestors(each)) for each in returns):
        return text
    return f"{stub.header}\n{textwrap.indent(text, '    ')}"


def with_stub_signatures(original: str, text: str) -> str:
    """Gives each stub its decorators, signature and docstring back, and its body if it was left unfilled."""
    old, new = parse(original), parse(text)
    edits: list[Edit] = []
    for name, stub in old.by_name.items():
        written = new.by_name.get(name)
        if not stub.is_stub or written is None or written.is_class:
            continue
        indent = indent_of(new, written.node)
        if written.is_stub:
            edits.append((line_of(written.outer) - 1, lines_of(written.node)[-1], reindented(old, stub.outer, indent)))
            continue
        colon = line_of(written.node) + written.header.count("\n")
        if line_of(written.body) == colon or _calling(stub) != _calling(written):
            continue
        decorators = [f"{indent}@{each}" for each in stub.decorators or written.decorators]
        edits.append((line_of(written.outer) - 1, colon, [*decorators, *(indent + stub.header).split("\n")]))
        if stub.docstring and line_of(stub.docstring) > line_of(stub.node):
            theirs = written.docstring
            span = (line_of(theirs) - 1, lines_of(theirs)[-1]) if theirs else (colon, colon)
            edits.append((*span, reindented(old, stub.docstring, indent_of(new, written.statements[0]))))
    return apply_edits(text, edits) if edits else text


def _calling(definition: Definition) -> list[str]:
    """`def` or `async`, and the parameters' names: what the body was written against."""
    parameters = definition.node.child_by_field_name("parameters")
    named = (each for each in (parameters.named_children if parameters else ()) if each.type != "comment")
    return [definition.header.split()[0], *(re.split(r"[:=]", text_of(each))[0].strip() for each in named)]
