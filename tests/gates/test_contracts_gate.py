import pytest
from gating import FILE, task

GATE = "contracts"
PRICING = "src/shop/billing/pricing.py"
FIELDS = "    sku: str\n    price: int\n    count: int\n"
BASE = {
    "rules/domains/billing.yaml": """
        paths: [src/shop/billing/**]
        contracts: [src/shop/billing/contracts.py]
        may_import: [shop.money]
        """,
    "src/shop/billing/__init__.py": "",
    "src/shop/billing/contracts.py": f"class Line:\n{FIELDS}class Status(Enum):\n    OPEN = 'o'\n    PAID = 'p'\n",
    "src/shop/money.py": "",
    "src/shop/store.py": "def save(): ...\n",
}


@pytest.mark.parametrize(
    ("source", "rule"),
    [
        ("class Line: ...", "redeclared-type"),
        (f"class Item:\n{FIELDS}", "redeclared-type"),
        ('class State(StrEnum):\n    PAID = "p"\n    OPEN = "o"\n', "redeclared-type"),
        ("Line = namedtuple('Line', 'a b')", "redeclared-type"),
        ("import shop.store", "forbidden-import"),
        ("from shop import store", "forbidden-import"),
        ("from shop.store import save\nsave()", "forbidden-import"),
        ("def f():\n    from ..store import save", "forbidden-import"),
        ("import shop\nshop.store.save()", "forbidden-import"),
        ("import importlib\nimportlib.import_module('shop.store')", "forbidden-import"),
    ],
)
def test_rejects(gate, source, rule):
    assert gate({PRICING: source}, BASE) == [rule]


def test_accepts(gate):
    source = """
        import json
        from shop import money
        from . import contracts
        from .contracts import Line
        Status = contracts.Status
        class Pair:
            sku: str
            price: int
        """
    outside = "import shop.store\nclass Line: ..."
    assert gate({PRICING: source, FILE: outside, "src/shop/billing/test_a.py": outside}, BASE) == []


def test_an_old_crossing_may_stay_or_move_but_not_spread_or_move_in(gate):
    old, other = "from shop.store import save\n", "src/shop/billing/tax.py"
    base = {**BASE, PRICING: old, FILE: f"{old}a = 1\n"}
    assert gate({PRICING: f"{old}x = 1"}, base) == []
    assert gate({PRICING: "", other: old}, base) == []
    assert gate.places({PRICING: f"{old}x = 1", other: old}, base) == [f"{other}:1 forbidden-import"]
    assert gate({FILE: None, other: base[FILE]}, base) == ["forbidden-import"]


@pytest.mark.parametrize(
    ("stub", "written", "kept"),
    [
        ("def f(a: int) -> int: ...", "def f(\n    a: int,\n) -> int:\n    return a", True),
        ("def f(a, b=1): ...", "def f(a: int, b: int = 1) -> int:\n    return a", True),
        ("def f(a: int) -> int: ...", "def f(a: float) -> int:\n    return 1", False),
        ("def f(a: int) -> int: ...", "async def f(a: int) -> int:\n    return 1", False),
        ("def f(a, b=1): ...", "def f(a, b=2):\n    return a", False),
        ("def f(a: int) -> int: ...", "x = 1", False),
    ],
)
def test_a_model_keeps_a_stubs_signature(gate, stub, written, kept):
    assert gate(written, stub, task()) == ([] if kept else ["changed-signature"])
    assert gate(written, {**BASE, FILE: stub}) == []


def test_findings_say_what_to_use_and_where_that_is_laid_down(gate):
    crossing, copy = gate.findings({PRICING: f"import shop.store\nclass Item:\n{FIELDS}"}, BASE)
    assert (crossing.line, crossing.origin) == (1, "rules/domains/billing.yaml:3")
    assert crossing.message == "The domain `billing` may not import `shop.store`. It may import shop.money."
    assert (copy.line, copy.origin) == (2, "src/shop/billing/contracts.py:1")
    assert copy.message.startswith("`Item` declares the contract's `Line` again.")
    assert copy.message.endswith("use `from shop.billing.contracts import Line`.")
    (changed,) = gate.findings(b"\ndef f(b: int): return 1\n", "def f(\n    a: int\n): ...", task())
    assert (changed.line, changed.message) == (2, "The signature of `f` is fixed. Keep it as `def f( a: int ):`")


def test_a_domain_with_no_boundary_and_one_that_allows_nothing(gate):
    domain, change = "rules/domains/billing.yaml", {PRICING: "import shop\nimport shop.money"}
    assert gate(change, {**BASE, domain: "paths: src/shop/billing"}) == []
    (finding,) = gate.findings(change, {**BASE, domain: "paths: src/shop/billing\nmay_import: []"})
    assert finding.message.endswith("`shop.money`. It may import nothing outside itself.")


def test_a_contract_may_declare_its_types_and_others_may_share_a_few_fields(gate):
    contract = "src/shop/billing/contracts.py"
    assert gate({contract: BASE[contract] + "class Pair:\n    a: int\n    b: int\n"}, BASE) == []
    pair = "class {}:\n    a: int\n    b: int\n"
    source = pair.format("Other") + "    class Line: ...\ndef Pair(): ..."
    assert gate({PRICING: source}, {**BASE, contract: BASE[contract] + pair.format("Pair")}) == []
