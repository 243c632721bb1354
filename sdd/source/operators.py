"""mutmut's operators, applied to a fragment of code.

This is the only module that touches mutmut, whose interface is internal. Each fragment is parsed by itself, so the
cost follows the size of the change and not of the file.
"""

import re
from collections.abc import Callable, Iterable
from functools import cache

import sdd.source.matchers  # noqa: F401 - before mutmut imports them the slow way

# isort: split
import libcst as cst
from libcst.metadata import MetadataWrapper, WhitespaceInclusivePositionProvider
from mutmut.mutation.mutators import mutation_operators

from sdd.source.statements import LOGGING_CALL

_TYPING_CALL = re.compile(r"(\w+\.)?(TypeVar|NewType|ParamSpec|TypeVarTuple|getLogger)$")
_CODEC = re.compile(r"utf[-_]?(8|16|32)(-sig)?|ascii|latin[-_]?1", re.IGNORECASE)  # names that ignore case
_TOKEN = re.compile(r"\w+|[-+*/%&|^<>=!~]+|.", re.DOTALL)
_LAYOUT = {cst.SimpleWhitespace, cst.ParenthesizedWhitespace, cst.TrailingWhitespace, cst.Comma, cst.Dot}
_PRINTER = cst.Module(body=[])
Edit = tuple[int, int, str, str]  # from and to, as offsets into the fragment; the new text; the operator


def edits(text: str, *, statement: bool = False) -> list[Edit]:
    """For one expression, or one simple statement."""
    code = f"{text}\n" if statement else f"({text}\n)\n"
    try:
        tree = cst.parse_module(code, cst.PartialParserConfig(default_newline="\n"))
    except cst.ParserSyntaxError:
        return []  # syntax that libcst does not know: the gate lists code that got no mutants
    visitor = _Operators()
    tree.visit(visitor)
    if not visitor.found:
        return []
    positions = MetadataWrapper(tree, unsafe_skip_copy=True).resolve(WhitespaceInclusivePositionProvider)
    starts = [0, *(found.end() for found in re.finditer("\n", code))]
    changes = []
    for node, mutated, operator in visitor.found:
        span = positions[node]
        start, end = (starts[point.line - 1] + point.column for point in (span.start, span.end))
        changed = code[:start] + _PRINTER.code_for_node(mutated) + code[end:]
        if statement:
            changes.append(_narrowed(text, changed[:-1], operator))
        elif changed.startswith("(") and changed.endswith("\n)\n"):
            changes.append(_narrowed(text, changed[1:-3], operator))
        else:
            changes.append((0, len(text), f"({changed.strip()})", operator))
    return changes


def _narrowed(old: str, new: str, operator: str) -> Edit:
    """Only the words and symbols that differ."""
    before, after = _TOKEN.findall(old), _TOKEN.findall(new)
    head = _shared_start(before, after)
    tail = _shared_start(before[head:][::-1], after[head:][::-1])
    start, end = (len("".join(before[:count])) for count in (head, len(before) - tail))
    return start, end, "".join(after[head : len(after) - tail]), operator


def _shared_start(one: list[str], other: list[str]) -> int:
    shortest = min(len(one), len(other))
    return next((at for at in range(shortest) if one[at] != other[at]), shortest)


def _is_message(argument: cst.Arg) -> bool:
    return isinstance(argument.value, cst.BaseString) and " " in _PRINTER.code_for_node(argument.value)


@cache
def _operators_for(kind: type) -> list[tuple[str, Callable[[cst.CSTNode], Iterable[cst.CSTNode]]]]:
    """mutmut offers every node to the one that swaps `+` and `-`, which takes long to turn it down."""
    return [
        (name, operator)
        for suited, name, operator in mutation_operators
        if issubclass(kind, suited) and (name != "operator" or hasattr(kind, "operator"))
    ]


class _Operators(cst.CSTVisitor):
    def __init__(self) -> None:
        super().__init__()
        self.found: list[tuple[cst.CSTNode, cst.CSTNode, str]] = []
        self._untested: set[cst.CSTNode] = set()  # wording and types, which no one would test

    def on_visit(self, node: cst.CSTNode) -> bool:
        if type(node) in _LAYOUT:
            return False
        call = node.value if isinstance(node, cst.Assign | cst.AnnAssign) else node
        called = _PRINTER.code_for_node(call.func) if isinstance(call, cst.Call) else ""
        if isinstance(node, cst.Annotation) or node in self._untested:
            return False
        if LOGGING_CALL.match(called) or _TYPING_CALL.match(called):
            return False
        function = called.rpartition(".")[2] if isinstance(node, cst.Call) else ""
        match node:
            case cst.Raise(exc=cst.Call(args=arguments)):
                self._untested.update(each for each in arguments if _is_message(each))
            case cst.Assert(msg=cst.BaseExpression() as message):
                self._untested.add(message)
            case cst.Call(args=[target, *_]) if function == "cast":
                self._untested.add(target)
        if function not in ("len", "isinstance", "cast"):
            for name, operator in _operators_for(type(node)):
                self.found += [(node, each, name) for each in operator(node) if self._matters(node, each, name)]
        return True

    def _matters(self, node: cst.CSTNode, mutated: cst.CSTNode, operator: str) -> bool:
        if isinstance(node, cst.Call) and isinstance(mutated, cst.Call):
            return self._untested.intersection(node.args) <= set(mutated.args)
        recased = operator in ("string.lower", "string.upper")
        return not (recased and isinstance(node, cst.SimpleString) and _CODEC.fullmatch(node.raw_value))

    def on_visit_attribute(self, node: cst.CSTNode, attribute: str) -> None:
        """The default looks up a method by name for every attribute of every node."""

    def on_leave_attribute(self, original_node: cst.CSTNode, attribute: str) -> None:
        """As above."""
