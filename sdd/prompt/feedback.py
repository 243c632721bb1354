"""Findings, worded for a model: causes before their effects, each with its line, and what really exists."""

import re
from difflib import get_close_matches

from sdd.core.finding import Finding, Verdict
from sdd.core.text import shorten
from sdd.source.module import Definition, parse, text_of
from sdd.source.splice import statement_key
from sdd.workspace.tree import Tree

_SHOWN = 6
_TESTS_SHOWN = 3  # failing tests mostly share one cause
_DETAIL_CHARS = 700
_CAUSES_FIRST = ("reply", "syntax", "scope", "dependencies", "contracts", "tamper", "secrets", "rules", "types", "lint")
_MISUSE = ("attr-defined", "union-attr", "call-arg", "arg-type", "name-defined")


def feedback(verdict: Verdict, tree: Tree, sources: list[str]) -> str:
    """`sources` are the files in which to look up a name that was misused."""
    order = {gate: at for at, gate in enumerate(_CAUSES_FIRST)}
    distinct: dict[object, Finding] = {}
    for each in sorted(verdict.findings, key=lambda each: order.get(each.gate, len(order))):
        undefined = each.rule in ("name-defined", "F821")  # mypy and ruff both report these
        distinct.setdefault((each.path, each.line) if undefined else each.message, each)
    known = {name: each for path in sources for name, each in parse(tree.text(path)).by_name.items()}
    room = _TESTS_SHOWN if all(each.gate == "tests" for each in verdict.findings) else _SHOWN
    lines = [_item(each, verdict, known) for each in list(distinct.values())[:room]]
    if len(distinct) > room:
        lines.append(f"({len(distinct) - room} more are not shown.)")
    return "\n".join(lines)


def _item(finding: Finding, verdict: Verdict, known: dict[str, Definition]) -> str:
    source = verdict.excerpts.get((finding.path, finding.line), "").strip()
    if values := _got_and_wanted(finding, source):
        return values
    place = f"{finding.path}: " if finding.path and finding.gate != "tests" else ""
    more = [
        f"at `{source}`" if source else "",
        shorten("\n".join(line for line in finding.detail.split("\n") if not _repeats(line, source)), _DETAIL_CHARS),
        _what_exists(finding, known) if finding.rule in _MISUSE else "",
    ]
    return "\n".join([f"- {place}{finding.message}", *filter(None, more)]).replace("\n", "\n  ")


def _got_and_wanted(finding: Finding, source: str) -> str:
    """One line, for a test that compares a call with a value. Values that pytest cut short need their detail."""
    test, _, values = re.sub(r" failed: (AssertionError: )?assert ", "\n", finding.message, count=1).partition("\n")
    sides = [re.split(" == | is (?!not )", each) for each in (source.removeprefix("assert "), values)]
    match sides:
        case [[call, _], [got, wanted]] if re.fullmatch(r"[\w.]+\(.*\)", call) and "..." not in values:
            return f"- `{call}` must give {wanted}, not {got} ({test})"
    return ""


def _repeats(line: str, source: str) -> bool:
    """pytest quotes the failing line, and then each call in it."""
    call = re.fullmatch(r"\+ +where .* = (.*)", line)
    return bool(source) and (line.endswith(f": {source}") or bool(call and f"assert {call[1]} " in source))


def _what_exists(finding: Finding, known: dict[str, Definition]) -> str:
    quoted = re.findall(r'"(\w+)', finding.message)
    for name in quoted:
        definition = known.get(name) or next((known[each] for each in known if each.endswith(f".{name}")), None)
        if definition and definition.is_class:
            return f"{name} has: {', '.join(_members(definition))}."
        if definition:
            return f"It is defined as `{' '.join(definition.header.split())}`"
    near = get_close_matches(quoted[-1], [each for each in known if "." not in each], n=3) if quoted else []
    return f"Names that exist: {', '.join(near)}." if near else ""


def _members(definition: Definition) -> list[str]:
    declared = [key[1] for key in map(statement_key, definition.statements) if key[0] == "name"]
    assigned = re.findall(r"\bself\.(\w+)(?::[^=\n]+)? = ", text_of(definition.body))
    return [name for name in dict.fromkeys((*declared, *assigned)) if not name.startswith("_")]
