"""A module as its importers see it."""

import re
from collections.abc import Collection, Iterator

from sdd.source.module import Definition, Module, ancestors, field, parse, text_of

_GIVEN_EMPTY = re.compile(rb"=[\s(]*(?:\[\s*\]|\{\s*\}|[\w.]*(?:[dD]ict|list|set)\(\s*\w*\s*\))")


def _replace_bodies(module: Module, replacements: list[tuple[Definition, str]]) -> str:
    parts, at = [], 0
    for definition, text in replacements:
        parts += [module.data[at : definition.body.start_byte].decode(), text]
        at = definition.body.end_byte
    return "".join([*parts, module.data[at:].decode()])


def _is_opaque(definition: Definition, untyped: list[str]) -> bool:
    """Whether this function's body can be changed without changing the types of anything outside it."""
    if definition.is_class or definition.is_stub:
        return False
    body = text_of(definition.body)
    if re.search(rf"\b(?:{'|'.join(['global', 'yield', *untyped])})\b|# mypy:", body):
        return False
    owner = re.match(r"\(\s*(\w+)", text_of(definition.node.child_by_field_name("parameters")))
    if "." not in definition.name or not owner:
        return True
    # A method's assignments to its first parameter declare attributes.
    return not re.search(
        rf"\b{owner[1]}\.\w+[\s)\]]*(?:[:,][^\n]*)?=(?!=)|\b(?:as|for)\b[^\n]*\b{owner[1]}\.\w+[\s)]*(?::|,|\bin\b)",
        body,
    )


def _untyped_containers(module: Module) -> Iterator[str]:
    """mypy can take the type of a module's or a class's empty container from the first function that fills it."""
    for found in _GIVEN_EMPTY.finditer(module.data):
        around = list(ancestors(module.node_at(found.start())))
        if all(each.type != "function_definition" for each in around):
            targets = (field(each, "left") for each in around if each.type == "assignment" and not field(each, "type"))
            yield from filter(str.isidentifier, targets)


def opaque_functions(module: Module) -> list[Definition]:
    untyped = list(_untyped_containers(module))
    return [each for each in module.definitions if _is_opaque(each, untyped)]


def interface(module: Module) -> str:
    """Equal for two versions of a module only if no other module's type errors can differ between them."""
    return _replace_bodies(module, [(each, "<body>") for each in opaque_functions(module)])


def outline(module: Module, keeping: Collection[str] = (), *, docstrings: bool = True) -> str:
    """Signatures and docstrings, for a model that needs to call the code. The functions named keep their bodies."""
    hidden = [
        each
        for each in module.definitions
        if not (each.is_class or each.is_stub or each.name.rpartition(".")[2] in keeping)
    ]
    return _replace_bodies(module, [(each, text_of(each.docstring) * docstrings or "...") for each in hidden])


def summary(definition: Definition, limit: int) -> str:
    """A top-level definition's outline, or past `limit` characters, its header and the names of its methods."""
    module = parse(text_of(definition.outer))
    if len(whole := outline(module)) <= limit:
        return whole
    purpose = text_of(definition.docstring).strip("rR\"' \n").partition("\n")[0]
    methods = [name.partition(".")[2] for name in module.by_name if re.fullmatch(r"\w+\.[A-Za-z]\w*", name)]
    notes = filter(None, [purpose, ", ".join(methods)[:limit]])
    return "\n    ".join([" ".join(definition.header.split()), *(f"# {each}" for each in notes), "..."])
