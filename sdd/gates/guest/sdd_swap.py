"""Putting a mutant into functions that are already imported."""

from __future__ import annotations
import __future__

import ast
import gc
from collections import defaultdict
from importlib import import_module
from types import FunctionType, GeneratorType
from typing import Any

Mutant = dict[str, Any]
Edit = tuple[FunctionType, str, object]  # an attribute and its new value
graft = import_module("sdd_graft")


class Functions:
    """Every live function of some files, found wherever it is held: behind a decorator, in a registry or a closure."""

    def __init__(self, files: set[str]) -> None:
        self._live: dict[tuple[str, int], list[FunctionType]] = defaultdict(list)  # by file and first line
        self._started: set[tuple[str, int]] = set()  # generators that exist already, and keep their old code
        for each in gc.get_objects():
            if type(each) is FunctionType and each.__code__.co_filename in files and each.__name__ != "__annotate__":
                self._live[each.__code__.co_filename, each.__code__.co_firstlineno].append(each)
            elif type(each) is GeneratorType and each.gi_code.co_filename in files:
                self._started.add((each.gi_code.co_filename, each.gi_code.co_firstlineno))

    def edits(self, mutant: Mutant) -> list[Edit]:
        """After these, every function that holds the mutated line runs the mutant. Empty if that cannot be done."""
        places = [(mutant["file"], line) for line in range(mutant["first"], mutant["line"] + 1)]
        holders = [each for place in places for each in self._live.get(place, ())]
        found = [edit for each in holders if (edit := (_default if mutant["parameter"] else _code)(each, mutant))]
        return found if len(found) == len(holders) and self._started.isdisjoint(places) else []


def _default(function: FunctionType, mutant: Mutant) -> Edit | None:
    name, value = mutant["parameter"], ast.literal_eval(mutant["value"])
    positional = function.__code__.co_varnames[: function.__code__.co_argcount]
    defaults = dict(zip(reversed(positional), reversed(function.__defaults__ or ())))
    if name in defaults:
        return function, "__defaults__", tuple(reversed((defaults | {name: value}).values()))
    if function.__kwdefaults__ and name in function.__kwdefaults__:
        return function, "__kwdefaults__", function.__kwdefaults__ | {name: value}
    return None


def _code(function: FunctionType, mutant: Mutant) -> Edit | None:
    old = function.__code__
    futures = old.co_flags & __future__.annotations.compiler_flag
    compiled = compile(mutant["code"], old.co_filename, "exec", futures, dont_inherit=True)
    twins = [each for each in graft.code_objects(compiled) if graft.place_of(each) == graft.place_of(old)]
    return (function, "__code__", twins[0]) if len(twins) == 1 and twins[0].co_freevars == old.co_freevars else None
