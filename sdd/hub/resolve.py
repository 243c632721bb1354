"""Reads the baseline, its packs, the domains and the waivers into one Hub."""

import posixpath
import re
from dataclasses import replace
from pathlib import Path

from sdd.core import plugins
from sdd.core.errors import HubError
from sdd.core.paths import BASELINES, WAIVERS
from sdd.core.rules import THRESHOLDS, DeclaredGate, Domain, Hub, Rule, Threshold, TypeFile, Waiver
from sdd.hub import packs
from sdd.hub.additions import declared_gate, type_files
from sdd.hub.bundle import is_document
from sdd.hub.documents import Document, read_settings
from sdd.hub.reading import existing, inside
from sdd.hub.ruff_codes import is_known
from sdd.hub.schema import BaselineFile, DomainFile, RuleEntry, Thresholds, WaiversFile
from sdd.hub.scope import matcher
from sdd.workspace.tree import Tree

PACKS = {f"sdd:{name}": plugins.load("packs", name, packs.NAMES) for name in packs.NAMES}
_WAIVERS = (WAIVERS, WAIVERS.replace(".yaml", ".yml"))


class _Reader:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.files: list[str] = []
        self.seen: dict[str, Rule] = {}
        self.layers: dict[str, dict[str, Threshold]] = {}
        self.packs: dict[str, Path] = dict(PACKS)
        self.gates: dict[str, DeclaredGate] = {}
        self.types: dict[str, TypeFile] = {}

    def open(self, name: str) -> Document:
        if name in self.packs:
            return Document(name, self.packs[name].read_bytes())
        self.files.append(existing(self.tree, name, f"{name}:1"))
        return Document(name, self.tree.read(name))

    def baseline(self, name: str, via: tuple[str, ...] = ()) -> dict[str, Threshold]:
        """Collects the rules of this file and all that it extends, and returns the thresholds that they set."""
        if name in self.layers:
            return self.layers[name]
        document = self.open(name)
        file = document.parsed(BaselineFile)
        above: dict[str, Threshold] = {}
        for number, written in enumerate(file.extends):
            place = document.place("extends", number)
            parent = self._pack(written, name, place)
            if parent in (*via, name):
                raise HubError(place, f"this makes a cycle: {' -> '.join((*via, name, parent))}. Remove one `extends`.")
            for key, threshold in self.baseline(parent, (*via, name)).items():
                above[key] = max(threshold, above.get(key, threshold), key=lambda each: each.percent)
        self.rules(document, file.rules)
        for number, entry in enumerate(file.gates):
            gate = declared_gate(
                entry, document.place("gates", number), self._patterns(document, entry.paths, "gates", number)
            )
            if (twin := self.gates.setdefault(gate.name, gate)) is not gate:
                raise HubError(
                    gate.origin, f"the gate `{gate.name}` is declared at {twin.origin} too. Give this one another name."
                )
        self.layers[name] = above | _tightened(document, file.thresholds, above)
        return self.layers[name]

    def _pack(self, written: str, beside: str, place: str) -> str:
        if written.lower().startswith("sdd:"):
            try:
                self.packs[written.lower()] = Path(plugins.load("packs", written[4:].lower(), packs.NAMES))
            except plugins.PluginError as error:
                fix = re.sub(r"(?<=mean `)", "sdd:", str(error))
                raise HubError(place, f"there is no pack `{written}`. {fix}") from None
            return written.lower()
        sibling = posixpath.normpath(posixpath.join(posixpath.dirname(beside), written))
        return existing(self.tree, sibling if sibling in self.tree and written not in self.tree else written, place)

    def rules(self, document: Document, entries: list[RuleEntry]) -> tuple[Rule, ...]:
        rules = []
        for number, entry in enumerate(entries):
            rule = Rule(
                id=entry.id,
                says=" ".join(entry.says.split()),
                origin=document.place("rules", number),
                use=entry.use.strip().rstrip("."),
                ban=tuple(entry.ban),
                query=entry.query,
                ruff=tuple(entry.ruff),
                complexity=entry.complexity,
                check=entry.check,
                paths=self._patterns(document, entry.paths, "rules", number),
                generated_only=entry.applies == "generated",
                in_tests=entry.in_tests,
                language=entry.language,
                tampering=entry.tampering,
            )
            if rule.query and document.name not in PACKS:
                _check_query(rule.query, rule.language, document.place("rules", number, "query"))
            for at, code in enumerate(rule.ruff if document.name not in PACKS else ()):
                if not is_known(code):
                    place = document.place("rules", number, "ruff", at)
                    raise HubError(place, f"ruff has no stable rule `{code}`. Use a code from `ruff rule --all`.")
            for above in self.seen.values():
                _require_no_looser(rule, above)
            self.seen[rule.id] = rule
            rules.append(rule)
        return tuple(rules)

    def _patterns(self, document: Document, patterns: list[str], *steps: str | int) -> tuple[str, ...]:
        for number, pattern in enumerate(patterns):
            place = document.place(*steps, "paths", number)
            inside(self.tree, pattern.lstrip("!").removeprefix("/"), place)
            try:
                matcher((_plain(pattern),))
            except (ValueError, re.error):
                raise HubError(place, f"`{pattern}` is not a pattern. Write it as in .gitignore.") from None
        return tuple(map(_plain, patterns))

    def domain(self, path: str, above: dict[str, Threshold]) -> Domain:
        document = self.open(path)
        file = document.parsed(DomainFile)
        contracts, decisions = (
            tuple(existing(self.tree, written, document.place(key, number)) for number, written in enumerate(paths))
            for key, paths in (("contracts", file.contracts), ("decisions", file.decisions))
        )
        for contract in contracts:
            if is_document(contract):
                from sdd.hub.contracts import validate_contract

                self.files += validate_contract(self.tree, contract)
        for each in type_files(self.tree, document, file.types, contracts):
            twin = self.types.setdefault(each.path, each)
            if twin.source != each.source:
                raise HubError(
                    each.origin, f"{each.path} is generated differently at {twin.origin}. Name another file."
                )
            self.files += each.inputs
            contracts += (each.path,) * (each.path not in contracts)
        shared = dict(self.seen)
        rules = self.rules(document, file.rules)
        self.seen = shared  # two domains may use one id
        return Domain(
            Path(path).stem,
            document.place("may_import"),
            self._patterns(document, file.paths),
            contracts,
            decisions,
            None if file.may_import is None else tuple(file.may_import),
            rules,
            tuple(_tightened(document, file.thresholds, above).values()),
        )


def _plain(pattern: str) -> str:
    """`./name` is anchored at the top, which a .gitignore pattern writes as `/name`."""
    return re.sub(r"^(!?)\.(/$|$)", r"\1**", re.sub(r"^(!?)\./(?=.)", r"\1/", pattern.replace("\\", "/")))


def _require_no_looser(rule: Rule, above: Rule) -> None:
    if rule.id == above.id:
        problem = f"the rule `{rule.id}` is already defined at {above.origin}, and cannot be replaced or loosened"
        raise HubError(rule.origin, f"{problem}. Give this one another id.")
    same_file = above.origin.rpartition(":")[0] == rule.origin.rpartition(":")[0]
    if 0 < above.complexity < rule.complexity and not (same_file or above.paths or above.generated_only):
        problem = f"complexity {rule.complexity} loosens the {above.complexity} set at {above.origin}"
        raise HubError(rule.origin, f"{problem}. A lower layer can only tighten: lower it, or waive the findings.")


def _tightened(document: Document, own: Thresholds, above: dict[str, Threshold]) -> dict[str, Threshold]:
    found = {
        name: Threshold(name, percent, document.place("thresholds", name))
        for name, percent in own
        if percent is not None
    }
    for name, threshold in found.items():
        if name in above and threshold.percent < above[name].percent:
            floor = above[name]
            raise HubError(
                threshold.origin,
                f"{name}: {threshold.percent:g} loosens the {floor.percent:g} set at {floor.origin}. "
                "A lower layer can only tighten: raise it, or change it there.",
            )
    return found


def _check_query(query: str, language: str, place: str) -> None:
    import tree_sitter
    import tree_sitter_python
    import tree_sitter_typescript

    name = "TypeScript" if language == "typescript" else "Python"
    grammar = tree_sitter_python.language() if name == "Python" else tree_sitter_typescript.language_tsx()
    try:
        tree_sitter.Query(tree_sitter.Language(grammar), query)
    except tree_sitter.QueryError as error:
        raise HubError(place, f"this is not a tree-sitter query for {name}: {error}. Correct it.") from None
    if not re.search(r"@found\b", query):
        raise HubError(
            place,
            "this query captures nothing as @found, so it could never fail. Add `@found` after the node to report.",
        )


def _require_known_place(path: str) -> None:
    """A hub file that is nearly in the right place would be passed over, and its rules with it."""
    near = re.fullmatch(r"(?i)rules/(?:(baseline)|waiver)s?\.ya?ml(\.txt)?", path)
    if near and path not in (*BASELINES, *_WAIVERS):
        right = BASELINES[0] if near[1] else WAIVERS
        raise HubError(f"{path}:1", f"sdd does not read a file of this name. Rename it to {right}.")
    if re.fullmatch(r"rules/domain/.+\.ya?ml", path):
        raise HubError(f"{path}:1", "sdd does not read this folder. Rename it to rules/domains.")


def resolve(tree: Tree) -> Hub:
    """A repository with no baseline gets the built-in Python pack."""
    reader = _Reader(tree)
    baselines = [path for path in BASELINES if path in tree]
    if len(baselines) > 1:
        raise HubError(f"{baselines[1]}:1", f"{baselines[0]} exists too. Keep one of them.")
    for path in tree:
        _require_known_place(path)
    start = baselines[0] if baselines else "sdd:python"
    defaults = {name: Threshold(name, percent, f"{start} (the default)") for name, percent in THRESHOLDS.items()}
    thresholds = defaults | reader.baseline(start)
    rules = tuple(reader.seen.values())
    paths = sorted(path for path in tree if re.fullmatch(r"rules/domains/.+\.ya?ml", path, re.IGNORECASE))
    domains = tuple(reader.domain(path, thresholds) for path in paths)
    waivers = tuple(
        Waiver(entry.rule, _plain(entry.path), entry.reason, entry.finding)
        for path in _WAIVERS
        if path in tree
        for entry in reader.open(path).parsed(WaiversFile).waivers
    )
    settings = read_settings(tree.get("pyproject.toml") or b"")
    hub = Hub(rules, tuple(thresholds.values()), domains, waivers, settings, tuple(dict.fromkeys(reader.files)))
    installed = tuple(str(file) for name, file in reader.packs.items() if name not in PACKS)
    return replace(hub, gates=tuple(reader.gates.values()), types=tuple(reader.types.values()), packs=installed)
