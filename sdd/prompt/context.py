"""What a model is shown for a task, within a budget of tokens. What changes least comes first, for prompt caches."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

from sdd.core.errors import HubError
from sdd.core.model import estimate_tokens
from sdd.core.paths import is_python
from sdd.core.task import Brief
from sdd.prompt.excerpt import excerpt
from sdd.prompt.fences import fenced
from sdd.prompt.masking import Mask
from sdd.prompt.rulebook import rulebook
from sdd.prompt.symbols import Symbol, related
from sdd.source.module import Definition, children, parse, text_of
from sdd.source.outline import outline, summary
from sdd.source.splice import IMPORTS, selected_tests
from sdd.source.stubs import open_stubs, without_bodies
from sdd.workspace.layout import Layout
from sdd.workspace.tree import Tree

_RELATED_SHARE = 8  # related definitions get at most this fraction of the budget
_TYPES_SHARE = 6
_SYMBOL_CHARS = 700


@dataclass(frozen=True)
class Context:
    background: str  # platform, rules, documents, contracts and other code
    tests: str
    files: dict[str, str]  # what the task writes, as shown
    stubs: dict[str, list[str]]  # the functions to fill in
    symbols: tuple[Symbol, ...]
    only_stubs: bool  # the task is to fill in documented functions of one file
    purposes: str  # their docstrings as prose, if their tests are plain asserts too

    @property
    def is_one_function(self) -> bool:
        return self.only_stubs and sum(map(len, self.stubs.values())) == 1


def gather(brief: Brief, tree: Tree, layout: Layout, platform: str, budget: int, mask: Mask) -> Context:
    task = brief.task
    paths = dict.fromkeys((*brief.contracts, *brief.documents, *task.reads, *task.test_files, *task.writes))
    for path in paths:
        _require_text(brief, tree, path)
        mask.learn(tree.text(path), path)
    stubs = {path: found for path in task.writes if is_python(path) and (found := _stubs(brief, tree, path))}
    shown = {path: selected_tests(tree.text(path), path, task.tests) for path in paths}
    only_stubs = len(task.writes) == len(stubs) == 1 and all(each.documentation for each in stubs[task.writes[0]])
    terse = only_stubs and all(_only_asserts(shown[path]) for path in task.test_files)
    # A docstring that is shown as code comes back in the reply, where tokens cost most.
    purposes = "\n\n".join(f"`{each.name}`: {each.documentation}" for each in stubs[task.writes[0]]) if terse else ""
    shown |= {path: without_bodies(parse(shown[path]), found, docstrings=not terse) for path, found in stubs.items()}
    headers = "\n".join(each.header for found in stubs.values() for each in found)
    about = "\n".join([task.text, headers, *(shown[path] for path in brief.documents)])
    wanted = "\n".join([about, purposes, *(shown[path] for path in (*task.test_files, *task.writes))])
    shown |= {path: excerpt(shown[path], wanted, budget // _TYPES_SHARE) for path in brief.types if path in shown}
    rules = rulebook(brief.rules, about, index_packs=not only_stubs, typing=not terse)
    opening = [platform, _section("Rules:", [rules, *_boundaries(brief)], "\n")]
    room = _fit(brief, shown, budget - estimate_tokens("".join([*opening, purposes])))
    described = "\n".join([about, *(text_of(each.docstring) for found in stubs.values() for each in found)])
    symbols = _affordable(related(brief, tree, layout, described), tree, min(room, budget // _RELATED_SHARE))
    homes = sorted({path for path, _ in symbols})
    for path in homes:
        mask.learn(tree.text(path), path)

    def each_of(listed: tuple[str, ...]) -> list[str]:
        return [fenced(path, shown[path], _title(path, layout)) for path in listed if path not in task.writes]

    reads = tuple(path for path in task.reads if path not in (*brief.contracts, *brief.documents, *task.test_files))
    signatures = [fenced(path, _signatures(tree, path, symbols), _title(path, layout)) for path in homes]
    parts = [
        *opening,
        _section("Contracts. Import their types, and do not declare them again:", each_of(brief.contracts)),
        _section("Specification:", [shown[path].strip() for path in brief.documents]),
        _section("Code that you can use:", [*each_of(reads), *signatures]),
    ]
    has_examples = terse and all(f"{each.name}(" in each.documentation for each in stubs[task.writes[0]])
    tests = () if has_examples else task.test_files
    return Context(
        "\n\n".join(filter(None, parts)),
        _section("Tests that must pass:", [fenced(path, shown[path]) for path in tests]),
        {path: shown[path] for path in task.writes},
        {path: [each.name for each in found] for path, found in stubs.items()},
        tuple(symbols),
        only_stubs,
        purposes,
    )


def _require_text(brief: Brief, tree: Tree, path: str) -> None:
    text = tree.text(path)
    if "\0" in text or ("\ufffd" in text and "\ufffd".encode() not in tree.read(path)):
        raise HubError(brief.task.place, f"{path} is not UTF-8 text, so a model cannot be shown it. Save it as UTF-8.")


def _section(heading: str, items: list[str], between: str = "\n\n") -> str:
    return f"{heading}\n{between.join(filter(None, items))}" if any(items) else ""


def _title(path: str, layout: Layout) -> str:
    return f"{path} (module {layout.module_of(path)})" if is_python(path) else path


def _boundaries(brief: Brief) -> Iterator[str]:
    for domain in brief.domains:
        if domain.may_import is not None:
            others = "".join(f", and {name}" for name in domain.may_import)
            yield f"- Of this project's code, {domain.name} may import only its own modules{others}."


def _stubs(brief: Brief, tree: Tree, path: str) -> list[Definition]:
    """Those that the task names. If it names none, those that its tests call."""
    found = open_stubs(parse(tree.text(path)))
    tests = (selected_tests(tree.text(each), each, brief.task.tests) for each in brief.task.test_files)
    for text in (brief.task.text, "\n".join(tests)):
        named = set(re.findall(r"\w+", text))
        if chosen := [each for each in found if each.name.rpartition(".")[2] in named]:
            return chosen
    return []


def _only_asserts(tests: str) -> bool:
    """Whether each test is one assert, and so says no more than an example does."""
    module = parse(tests)
    single = [each for each in module.definitions if [one.type for one in each.statements] == ["assert_statement"]]
    return len(single) == sum(each.type not in IMPORTS for each in children(module.root))


def _fit(brief: Brief, shown: dict[str, str], budget: int) -> int:
    """Cuts Python files down to their signatures, the largest first and the task's own last. Returns what is left."""
    task = brief.task
    named = set(re.findall(r"\w+", " ".join([task.text, *(shown[path] for path in task.test_files)])))

    def left() -> int:
        return budget - sum(map(estimate_tokens, shown.values()))

    whole = {path: text for path, text in shown.items() if is_python(path) and path not in task.test_files}
    order = sorted(whole, key=lambda path: (path in task.writes, -len(whole[path])))
    for docstrings, path in product((True, False), order):
        if left() < 0:
            cut = outline(parse(whole[path]), named if path in task.writes else (), docstrings=docstrings)
            shown[path] = f"{cut}\n# Some bodies are not shown. Leave those functions out of your reply.\n"
    if left() < 0:
        largest = max(shown, key=lambda path: len(shown[path]))
        raise HubError(
            task.place,
            f"{task.id} needs {-left():,} more tokens than `context-tokens` allows, and {largest} is its largest file. "
            "Split the task, or raise `context-tokens` in [tool.sdd].",
        )
    return left()


def _signatures(tree: Tree, path: str, symbols: list[Symbol]) -> str:
    module = parse(tree.text(path))
    return "\n\n".join(summary(module.by_name[name], _SYMBOL_CHARS) for home, name in symbols if home == path)


def _affordable(ranked: list[Symbol], tree: Tree, room: int) -> list[Symbol]:
    chosen = []
    for symbol in ranked:
        cost = estimate_tokens(_signatures(tree, symbol[0], [symbol])) + 20
        if cost <= room:
            chosen.append(symbol)
            room -= cost
    return chosen
