"""Edits after which a long-lived mypy is known to go wrong, and a short seeded replay. The benchmark has a long one."""

import textwrap

import pytest

from benchmarks.speed.upheaval import Upheaval
from sdd.gates import FAST
from sdd.gates.change import Options
from sdd.gates.types.worker import Worker
from sdd.pipeline.check import check_uncommitted
from sdd.pipeline.warm_up import warm_up
from sdd.workspace.project import Project

MONEY = """
class Money:
    def __init__(self, cents: int) -> None:
        self.cents = cents

    def __gt__(self, other: "Money") -> bool:
        return self.cents > other.cents


def label(cents: int) -> str:
    return str(cents)
"""
ORDER = """
from typing import TypeVar

import shop
from shop.money import Money, label

M = TypeVar("M", bound="shop.Money")


class Tip(Money):
    pass


def tip() -> Tip:
    return Tip(5)


def dearer(a: Money, b: Money) -> bool:
    return a > b


def cents(money: M) -> int:
    return money.cents


def shown() -> str:
    return label("5")  # type: ignore[arg-type]  # on purpose
"""
SELF_REFERENCE = """

class Lazy:
    def get(self) -> int:
        if self.value is None:
            self.value = self.other()
        return self.value

    def other(self) -> int:
        return len(self.value) + ""
"""
CELLS = """
class Field:
    def __get__(self, owner: object, kind: object) -> str:
        return str(owner)


class Cell(Field): ...


class Note:
    def __getattr__(self, name: str) -> str:
        return str(name)


class Row:
    cell = Cell()
    note = Note()
"""
SHOP = {
    "mypy.ini": "[mypy]\nstrict = True\n",
    "src/shop/__init__.py": "from shop.money import Money as Money\n",
    "src/shop/money.py": MONEY,
    "src/shop/order.py": ORDER,
}


def findings(project, gates):
    verdict = check_uncommitted(project, Options(gates), staged=True)
    assert verdict.status != "errored", verdict
    return verdict.findings


@pytest.fixture
def both(repo):
    """Stages files, and gives the findings on which a warm and a cold check agree."""
    repo.commit(SHOP)
    with Project(repo.root, warm=True) as warm:
        warm_up(warm)

        def check(files, gates=("types",)):
            repo.stage(files)
            with Project(repo.root) as cold:
                expected = findings(cold, gates)
            assert findings(warm, gates) == expected
            return sorted((each.path.removeprefix("src/shop/"), each.rule) for each in expected)

        check.process = lambda: warm.service(Worker)._process.child.pid
        yield check


def test_edits_that_reach_other_files(repo, both):
    def money(old, new):
        assert old in MONEY
        return {"src/shop/money.py": MONEY.replace(old, new)}

    process = both.process()
    assert both(money("label(cents: int)", "label(cents: str)")) == [("order.py", "unused-ignore")]
    assert both(money("self, cents: int", "self, cents: str")) == [
        ("order.py", "arg-type"),
        ("order.py", "return-value"),
    ]
    assert ("order.py", "return-value") in both(money("-> bool", "-> None"))
    assert both({"src/shop/money.py": MONEY, "src/shop/order.py": f"{ORDER}\n\nsize = Tip(1) > Tip(2)\n"}) == []
    assert ("order.py", "has-type") in both({"src/shop/order.py": ORDER + SELF_REFERENCE})
    assert both({"src/shop/order.py": f"import decimal\n{ORDER}\nrate: int = decimal.Decimal(1)\n"}) == [
        ("order.py", "assignment")
    ]
    broken = {**money("def label(", "def label((("), "src/shop/order.py": f"{ORDER}\ncount: int = ''\n"}
    assert {("money.py", "syntax"), ("order.py", "assignment")} <= set(both(broken))
    assert both({"src/shop/money.py": f"{MONEY}\nrate = 1\n", "src/shop/order.py": ORDER}) == []
    assert both.process() == process  # none of this was answered by starting again


def test_special_methods_that_no_caller_names(repo, both):
    use = "from shop.cells import Row\n\n\ndef width() -> int:\n    return len(Row().cell) + len(Row.note.text)\n"
    assert both({"src/shop/cells.py": CELLS, "src/shop/use.py": use}) == []
    for name in ("owner", "name"):
        changed = CELLS.replace(f"str:\n        return str({name})", "int:\n        return 0")
        assert both({"src/shop/cells.py": changed}) == [("use.py", "arg-type")]


def test_a_function_that_appears_mends_an_import_that_had_failed(repo, both):
    repo.commit({"src/shop/use.py": "from shop.money import rate as tax\n\n\ndef due() -> None:\n    len(tax())\n"})
    assert both({"src/shop/money.py": f"{MONEY}\n\ndef other() -> int:\n    return 1\n"}) == []
    assert both({"src/shop/money.py": f"{MONEY}\n\ndef rate() -> int:\n    return 1\n"}) == [("use.py", "arg-type")]


def test_files_that_come_and_go(repo, both):
    process = both.process()
    repo.commit({"src/shop/report.py": "from shop import tax\nfrom shop.order import tip\n\ndue: str = tax.RATE\n"})
    assert both({"src/shop/tax.py": "RATE = 20\n"}) == [("report.py", "assignment")]
    assert both({"src/shop/tax.py": None, "src/shop/vat/__init__.py": "RATE: str = 20\n"}) == [
        ("vat/__init__.py", "assignment")
    ]
    repo.commit({"src/shop/money.py": None})
    back = both({"src/shop/money.py": MONEY.replace("self.cents = cents", "self.cents = str(cents)")})
    assert ("order.py", "return-value") in back
    assert both.process() == process
    assert ("order.py", "call-arg") in both({"src/shop/money.pyi": "class Money: ...\ndef label() -> str: ...\n"})


def test_a_file_that_mypy_cannot_parse_when_it_starts_hides_no_other_error(repo):
    repo.commit({**SHOP, "src/shop/old.py": "print 'x'\n"})
    repo.stage({"src/shop/order.py": f"{ORDER}\ncount: int = ''\n"})
    with Project(repo.root, warm=True) as warm:
        assert [(each.path, each.rule) for each in findings(warm, ("types",))] == [("src/shop/order.py", "assignment")]


def test_a_plug_in_of_the_repository_is_loaded_again_when_it_changes(repo, both):
    plugin = """
        from mypy.plugin import Plugin


        class Shop(Plugin):
            def get_function_hook(self, name):
                if name == "shop.money.{}":
                    return lambda context: context.api.named_type("builtins.int")


        def plugin(version):
            return Shop
    """
    plugin = textwrap.dedent(plugin)
    repo.commit({"mypy.ini": "[mypy]\nfiles = src\nplugins = tools/hook.py\n", "tools/hook.py": plugin.format("none")})
    use = {"src/shop/use.py": "from shop.money import label\n\ntext: str = label(1)\n"}
    assert both(use) == []
    repo.commit({"src/shop/use.py": None, "tools/hook.py": plugin.format("label")})
    assert both(use) == [("use.py", "assignment")]


@pytest.mark.parametrize(
    "use",
    [
        "size = twice({}){}",
        "def size() -> object:\n    return twice({}){}",
        "class Box:\n    def __init__(self) -> None:\n        self.size = twice({}){}",
        "class Box:\n    @property\n    def size(self) -> object:\n        return twice({}){}",
    ],
)
def test_a_new_signature_reaches_the_rest_of_its_own_file(both, use):
    for value, comment, rule in (("1", "", "arg-type"), ("'1'", "  # type: ignore[arg-type]", "unused-ignore")):
        text = f"def twice(n: int) -> object:\n    return n * 2\n\n\n{use.format(value, comment)}\n"
        assert both({"src/shop/own.py": text}) == []
        assert both({"src/shop/own.py": text.replace("n: int", "n: str")}) == [("own.py", rule)]


def test_a_seeded_replay(repo, both):
    results = [both({}, FAST) for _ in Upheaval(repo.root, repo.git, seed=1).steps(20)]
    assert 5 < sum(map(bool, results)) < 20
