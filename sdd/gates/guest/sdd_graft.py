"""Compiles a mutated module without the definitions that the mutant leaves alone, and grafts their old code in."""

from __future__ import annotations

import ast
import warnings
from collections.abc import Iterator
from contextlib import suppress
from types import CodeType
from typing import NamedTuple

Place = tuple[int, str]


def place_of(code: CodeType) -> Place:
    return code.co_firstlineno, code.co_name


def code_objects(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from code_objects(constant)


class _Definition(NamedTuple):
    lines: slice
    hollow: list[bytes]  # as many lines, with next to nothing in the body
    code: CodeType
    members: list[_Definition]


class Original:
    def __init__(self, file: str, content: bytes) -> None:
        self._file, self._lines = file, content.splitlines(keepends=True)
        self._definitions: list[_Definition] = []
        with warnings.catch_warnings(), suppress(SyntaxError):
            warnings.simplefilter("ignore")
            codes = {place_of(each): each for each in code_objects(self._compile(content))}
            self._definitions = list(self._defined(ast.parse(content).body, codes))

    def _compile(self, content: bytes) -> CodeType:
        return compile(content, self._file, "exec", dont_inherit=True)

    def _defined(self, statements: list[ast.stmt], codes: dict[Place, CodeType]) -> Iterator[_Definition]:
        for each in statements:
            if isinstance(each, (ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)):
                top, body, end = _top(each), _top(each.body[0]), each.end_lineno or 0
                indent = self._lines[each.body[0].lineno - 1][: each.body[0].col_offset]
                if indent.isspace() and (code := codes.get((top, each.name))):
                    # It names the same variables of outer scopes, so that it is given the same closure.
                    names = indent + f"[{', '.join(code.co_freevars)}]\n".encode()
                    hollow = [*self._lines[top - 1 : body - 1], names, *[b"\n"] * (end - body)]
                    members = self._defined(each.body, codes) if isinstance(each, ast.ClassDef) else ()
                    yield _Definition(slice(top - 1, end), hollow, code, list(members))

    def compiled(self, content: bytes) -> CodeType:
        """What `compile` gives for a version of the file with one statement edited."""
        lines, kept = content.splitlines(keepends=True), {}
        waiting = list(self._definitions) if len(lines) == len(self._lines) else []
        for each in waiting:
            if lines[each.lines] == self._lines[each.lines]:
                lines[each.lines], kept[place_of(each.code)] = each.hollow, each.code
            else:
                waiting += each.members
        with suppress(SyntaxError):
            code = _grafted(self._compile(b"".join(lines)), kept)
            if not kept:
                return code
        return self._compile(content)


def _top(statement: ast.stmt) -> int:
    return min(each.lineno for each in (statement, *getattr(statement, "decorator_list", ())))


def _grafted(code: CodeType, kept: dict[Place, CodeType]) -> CodeType:
    """Takes out of `kept` the code that it has used."""
    if place_of(code) in kept and kept[place_of(code)].co_freevars == code.co_freevars:
        return kept.pop(place_of(code))
    constants = [_grafted(each, kept) if isinstance(each, CodeType) else each for each in code.co_consts]
    return code.replace(co_consts=tuple(constants))
