"""The hub as the rest of sdd sees it, once its files are validated and resolved."""

from dataclasses import dataclass

from sdd.core.settings import Settings

FAST = ("syntax", "scope", "tamper", "secrets", "rules", "contracts", "dependencies", "lint", "types")
ALL = (*FAST, "tests", "coverage", "mutation")
THRESHOLDS = {"coverage": 80.0, "mutation": 70.0}


@dataclass(frozen=True)
class Rule:
    id: str
    says: str
    origin: str
    use: str = ""
    ban: tuple[str, ...] = ()
    query: str = ""
    ruff: tuple[str, ...] = ()
    complexity: int = 0
    check: str = ""
    paths: tuple[str, ...] = ()  # empty: everywhere in its layer
    generated_only: bool = False
    in_tests: bool = True
    language: str = ""  # empty: Python if it is enforced, and otherwise any
    tampering: bool = False  # reported by the tamper gate

    @property
    def enforced(self) -> bool:
        return bool(self.ban or self.query or self.ruff or self.complexity or self.check)

    @property
    def advice(self) -> str:
        return f"{self.says} Use {self.use}." if self.use else self.says


@dataclass(frozen=True)
class Threshold:
    name: str
    percent: float
    origin: str


@dataclass(frozen=True)
class DeclaredGate:
    """A command, or with no `run`, a plug-in. sdd.hub.schema describes each field."""

    name: str
    origin: str
    beside: str
    run: tuple[str, ...]
    output: str
    pattern: str
    heading: str
    incomplete: str
    checked: str
    exits: tuple[int, ...]
    paths: tuple[str, ...]
    root: tuple[str, ...]
    containing: str
    settings: tuple[str, ...]
    needs: tuple[str, ...]
    borrows: tuple[str, ...]


@dataclass(frozen=True)
class TypeFile:
    """Types that are generated from a contract."""

    path: str
    contract: str
    style: str
    origin: str
    inputs: tuple[str, ...]  # the contract, and the files that it refers to
    source: str  # a digest of all in them that shapes the types


@dataclass(frozen=True)
class Domain:
    name: str
    origin: str
    paths: tuple[str, ...]
    contracts: tuple[str, ...] = ()
    decisions: tuple[str, ...] = ()
    may_import: tuple[str, ...] | None = None  # None: no boundary
    rules: tuple[Rule, ...] = ()
    thresholds: tuple[Threshold, ...] = ()


@dataclass(frozen=True)
class Waiver:
    rule: str
    path: str
    reason: str
    finding: str = ""  # empty: every finding of the rule under the path


@dataclass(frozen=True)
class Hub:
    rules: tuple[Rule, ...]
    thresholds: tuple[Threshold, ...]
    domains: tuple[Domain, ...]
    waivers: tuple[Waiver, ...]
    settings: Settings
    files: tuple[str, ...]  # the repository's files that it was read from
    gates: tuple[DeclaredGate, ...] = ()
    types: tuple[TypeFile, ...] = ()  # each is among its domain's contracts too
    packs: tuple[str, ...] = ()  # the files of other packages that it was read from

    @property
    def type_paths(self) -> set[str]:
        return {each.path for each in self.types}
