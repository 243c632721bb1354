"""A module without its bodies, as a model that calls it needs to see it."""

import re
from collections.abc import Collection

from sdd.source.module import Definition, Module, parse, text_of


def with_bodies(module: Module, replacements: list[tuple[Definition, str]]) -> str:
    parts, at = [], 0
    for definition, text in replacements:
        parts += [module.data[at : definition.body.start_byte].decode(), text]
        at = definition.body.end_byte
    return "".join([*parts, module.data[at:].decode()])


def outline(module: Module, keeping: Collection[str] = (), *, docstrings: bool = True) -> str:
    """Signatures and docstrings, for a model that needs to call the code. The functions named keep their bodies."""
    hidden = [
        each
        for each in module.definitions
        if not (each.is_class or each.is_stub or each.name.rpartition(".")[2] in keeping)
    ]
    return with_bodies(module, [(each, text_of(each.docstring) * docstrings or "...") for each in hidden])


def summary(definition: Definition, limit: int) -> str:
    """A top-level definition's outline, or past `limit` characters, its header and the names of its methods."""
    module = parse(text_of(definition.outer))
    if len(whole := outline(module)) <= limit:
        return whole
    purpose = text_of(definition.docstring).strip("rR\"' \n").partition("\n")[0]
    methods = [name.partition(".")[2] for name in module.by_name if re.fullmatch(r"\w+\.[A-Za-z]\w*", name)]
    notes = filter(None, [purpose, ", ".join(methods)[:limit]])
    return "\n    ".join([" ".join(definition.header.split()), *(f"# {each}" for each in notes), "..."])
