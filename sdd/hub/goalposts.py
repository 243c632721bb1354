"""A change to the hub itself: it is judged by the base's rules plus its own, and each loosening is a finding."""

import re
from collections.abc import Iterator
from dataclasses import replace

from sdd.core.finding import Finding
from sdd.core.paths import BASELINES
from sdd.core.rules import DeclaredGate, Domain, Hub, Rule, Threshold
from sdd.hub.ruff_codes import selects
from sdd.hub.scope import matcher, waiver_for
from sdd.workspace.tree import Tree


def governing(base: Hub, head: Hub, tree: Tree) -> tuple[Hub, list[Finding]]:
    """The hub that judges a change, and its loosenings. With all of them waived, the change's own hub rules."""
    found = [] if base == head else list(_loosenings(base, head, tree))
    if all(waiver_for(head, finding) for finding in found):
        return head, found

    def is_loosened(domain: Domain) -> bool:
        return any(finding.path == domain.origin.rpartition(":")[0] for finding in found)

    known = {_essence(rule) for rule in head.rules}
    return replace(
        head,
        rules=(*head.rules, *(rule for rule in base.rules if _essence(rule) not in known)),
        gates=tuple({gate.name: gate for gate in (*head.gates, *_changed_gates(base, head))}.values()),
        thresholds=(*head.thresholds, *base.thresholds),
        domains=tuple(dict.fromkeys((*head.domains, *filter(is_loosened, base.domains)))),
    ), found


def _essence(rule: Rule) -> Rule:
    return replace(rule, origin="", says="", use="")


def _changed_gates(base: Hub, head: Hub) -> list[DeclaredGate]:
    """Nothing can tell whether another command is as strict."""
    kept = {replace(gate, origin="") for gate in head.gates}
    return [gate for gate in base.gates if replace(gate, origin="") not in kept]


def loosening(origin: str, what: str) -> Finding:
    path = BASELINES[0] if origin.startswith("sdd:") else re.sub(r":\d+$| \(the default\)$", "", origin)
    return Finding("tamper", "loosened-rules", path, 0, f"This change {what}.", what, origin)


def _narrowed(old: tuple[str, ...], new: tuple[str, ...], tree: Tree) -> bool:
    """Whether some file that is still there has left the scope. No patterns means every file."""
    if old == new or not new:
        return False
    return any((not old or matcher(old)(path)) and not matcher(new)(path) for path in tree)


def _covers(new: Rule, old: Rule, tree: Tree) -> bool:
    return (
        all(any(f"{name}.".startswith(f"{ban}.") for ban in new.ban) for name in old.ban)
        and all(any(selects(prefix, code) for prefix in new.ruff) for code in old.ruff)
        and (old.query.split(), old.check) == (new.query.split(), new.check)
        and (old.language or "python") == (new.language or "python")
        and (not old.complexity or 0 < new.complexity <= old.complexity)
        and new.in_tests >= old.in_tests
        and new.generated_only <= old.generated_only
        and not _narrowed(old.paths, new.paths, tree)
    )


def _parts(rule: Rule) -> list[Rule]:
    """One for each name or code, so that a rule can be split in two."""
    bans = [replace(rule, ban=(name,)) for name in rule.ban]
    return bans or [replace(rule, ruff=(code,)) for code in rule.ruff] or [rule]


def _weaker_rules(old: tuple[Rule, ...], new: tuple[Rule, ...], tree: Tree) -> Iterator[Finding]:
    parts = [(rule, part) for rule in old if rule.enforced for part in _parts(rule)]
    lost = list(dict.fromkeys(rule for rule, part in parts if not any(_covers(other, part, tree) for other in new)))
    for pack in dict.fromkeys(rule.origin.rpartition(":")[0] for rule in lost if rule.origin.startswith("sdd:")):
        yield loosening(pack, f"drops the rules of {pack}")
    for rule in lost:
        if not rule.origin.startswith("sdd:"):
            yield loosening(rule.origin, f"removes or weakens the rule `{rule.id}`")


def _lower_thresholds(old: tuple[Threshold, ...], new: tuple[Threshold, ...]) -> Iterator[Finding]:
    for was in old:
        now = max(each.percent for each in new if each.name == was.name)
        if now < was.percent:
            yield loosening(was.origin, f"lowers the {was.name} threshold from {was.percent:g} to {now:g}")


def _loosenings(base: Hub, head: Hub, tree: Tree) -> Iterator[Finding]:
    yield from _weaker_rules(base.rules, head.rules, tree)
    yield from _lower_thresholds(base.thresholds, head.thresholds)
    for gate in _changed_gates(base, head):
        yield loosening(gate.origin, f"removes or changes the gate `{gate.name}`")
    for file in base.types:
        if file.path in tree and file.path not in head.type_paths:
            yield loosening(file.origin, f"stops generating {file.path} from its contract")
    for old in base.domains:
        if new := _successor(old, head):
            yield from _weaker_rules(old.rules, (*head.rules, *new.rules), tree)
            yield from _lower_thresholds(old.thresholds, (*head.thresholds, *new.thresholds))
            yield from (loosening(old.origin, what) for what in _wider_domain(old, new, tree))
        elif any(map(matcher(old.paths), tree)):
            yield loosening(old.origin, f"removes the domain `{old.name}`")


def _successor(old: Domain, head: Hub) -> Domain | None:
    """A domain may be renamed or moved. Two may share their paths, or a name in different folders."""
    alike = [each for each in head.domains if each.name == old.name or each.paths == old.paths]
    return max(alike, key=lambda each: (each.name == old.name, each.paths == old.paths), default=None)


def _wider_domain(old: Domain, new: Domain, tree: Tree) -> Iterator[str]:
    if _narrowed(old.paths, new.paths, tree):
        yield f"takes files out of the domain `{old.name}`"
    for contract in old.contracts:
        if contract in tree and contract not in new.contracts:
            yield f"stops treating {contract} as a contract"
    if old.may_import is not None:
        allowed = tuple(f"{name}." for name in old.may_import)
        for name in ["anything"] if new.may_import is None else new.may_import:
            if not f"{name}.".startswith(allowed):
                yield f"lets the domain `{old.name}` import {name}"
