import pytest
from gating import FILE, task

GATE = "rules"
HUB = {
    "rules/baseline.yaml": """
        extends: sdd:python
        rules:
          - {id: no-system, says: No., ban: os.system, use: subprocess}
          - {id: no-xml, says: No., ban: xml}
          - {id: no-input, says: No., ban: builtins.input}
          - {id: no-legacy, says: No., ban: shop.legacy, paths: [src/**]}
          - {id: no-print, says: No., query: '(call function: (identifier) @found (#eq? @found "print"))'}
        """
}


@pytest.mark.parametrize(
    ("source", "rule"),
    [
        ("import os\nos.system('a')", "no-system"),
        ("import os as o\no.system('a')", "no-system"),
        ("from os import system as run\nrun('a')\nrun('b')", "no-system"),
        ("from os import *\nsystem('a')", "no-system"),
        ("import os.path\n(os).system('a')", "no-system"),
        ("import os\ngetattr(os, 'system')('a')", "no-system"),
        ("import os\no = os\no.system('a')", "no-system"),
        ("__import__('os').system('a')", "no-system"),
        ("import importlib\nimportlib.import_module('os').system('a')", "no-system"),
        ("from importlib import import_module\nm = import_module('os')\nm.system('a')", "no-system"),
        ("import sys\nsys.modules['os'].system('a')", "no-system"),
        ("import xml.dom.minidom\nxml.dom.minidom.parse('a')", "no-xml"),
        ("try:\n    import xml\nexcept ImportError:\n    pass", "no-xml"),
        ("input()", "no-input"),
        ("from . import legacy", "no-legacy"),
        ("from .legacy import old", "no-legacy"),
        ("print(1)", "no-print"),
        ("from datetime import datetime\ndatetime.utcnow()", "no-naive-utc"),
        ("import asyncio\nasyncio.create_subprocess_shell('a')", "no-async-shell"),
        ("import ssl\ncontext.verify_mode = ssl.CERT_NONE", "verify-certificates"),
        ("import cgi", "no-removed-modules"),
        (
            "try:\n    import cPickle as p\nexcept ImportError:\n    import pickle as p\np.loads(b'')",
            "no-unsafe-loading",
        ),
        ("from httpx._config import A\nA.b", "no-private-names"),
        ("import httpx\nhttpx._api", "no-private-names"),
        ("import random\ndef new_password():\n    return random.choices('ab', k=9)", "no-guessable-secrets"),
        ("from random import randint\notp = randint(0, 999)", "no-guessable-secrets"),
    ],
)
def test_rejects(gate, source, rule):
    assert gate(source, HUB) == [rule]


@pytest.mark.parametrize(
    "source",
    [
        "import os\n# os.system\nx = 'os.system'\nos.systems",
        "import os\ndef f(os):\n    os.system('a')",
        "from shop import os\nos.system('a')",
        "import xmlrpc",
        "def f(input):\n    return input",
        "def input():\n    return 1\ninput()",
        "try:\n    import cgi\nexcept ImportError:\n    cgi = None",
        "from ._b import _c\nfrom shop._b import _d\nimport os\nos._exit(0)",
        "import httpx\nhttpx.__version__",
        "import random\ndef next_token(words):\n    return random.choice(words)",
        "import random\npassword = random.SystemRandom().choice('ab')",
    ],
)
def test_accepts(gate, source):
    assert gate(source, HUB) == []


def test_a_finding_names_its_rule_and_the_way_out(gate):
    (finding,) = gate.findings("import os\n\nos.system('a')", HUB)
    assert (finding.line, finding.message) == (3, "`os.system`: No. Use subprocess.")
    assert finding.origin == "rules/baseline.yaml:3"


def test_a_rule_holds_only_where_and_for_whom_it_says(gate):
    assert gate({"tools/a.py": "import shop.legacy", "tests/test_a.py": "from pickle import loads"}, HUB) == []
    hub = {"rules/baseline.yaml": "rules: [{id: r, says: No., ban: xml, applies: generated}]"}
    assert (gate("import xml", hub), gate("import xml", hub, task())) == ([], ["r"])


class TestOldCode:
    OLD = "import os\n\n\ndef clear():\n    os.system('clear')\n"

    def found(self, gate, after):
        return gate.places(after, {**HUB, FILE: self.OLD})

    def test_shifted_edited_or_rewrapped(self, gate):
        assert self.found(gate, f"# a\n# b\n{self.OLD}") == []
        assert self.found(gate, self.OLD.replace("'clear'", "\n        'reset',\n    ")) == []

    def test_renamed_or_moved(self, gate):
        assert self.found(gate, {FILE: None, "src/shop/b.py": self.OLD}) == []
        assert self.found(gate, {FILE: "x = 1\n", "src/shop/b.py": f"class A: ...\n{self.OLD}"}) == []

    def test_a_copy_is_new_and_is_the_one_reported(self, gate):
        assert self.found(gate, self.OLD.replace("def", "def wipe():\n    os.system('clear')\n\n\ndef")) == [
            f"{FILE}:5 no-system"
        ]
        assert self.found(gate, {"src/shop/b.py": self.OLD}) == ["src/shop/b.py:5 no-system"]

    def test_mending_one_does_not_pay_for_another(self, gate):
        traded = "import os\nos.system('rm')\n\n\ndef clear():\n    pass\n"
        assert self.found(gate, traded) == [f"{FILE}:2 no-system"]

    def test_a_fingerprint_outlives_a_shift(self, gate):
        first, second = (gate.findings(gap + self.OLD, HUB)[0] for gap in ("", "x = 1\n"))
        assert first.line != second.line and first.fingerprint == second.fingerprint


@pytest.mark.parametrize("draw", ["choice", "choices", "sample", "randint", "randrange", "getrandbits", "randbytes"])
def test_each_way_to_draw_a_guessable_secret(gate, draw):
    (finding,) = gate.findings(
        f"import random\nsession_id = random.{draw}(a)\ndelay = random.{draw}(a)\nsalt = random.e"
    )
    assert (finding.line, finding.message.partition(":")[0]) == (2, f"`random.{draw}`")


def test_private_names_that_are_meant_to_be_used(gate):
    uses = "".join(f"httpx.Row.{name}\n" for name in ("_asdict", "_fields", "_make", "_replace", "_field_defaults"))
    assert gate(f"import httpx\n{uses}try:\n    from httpx import _a\nexcept ImportError:\n    pass\n_a._b") == []


def test_a_model_gets_no_fallback_to_a_removed_module(gate):
    assert gate("try:\n    import cgi\nexcept ImportError:\n    cgi = None", task=task()) == ["no-removed-modules"]
