import pytest
from gating import FILE, PROJECT, START, task, tree_of

from sdd.gates.change import Options
from sdd.gates.types.reach import with_importers
from sdd.pipeline.check import change_between

GATE = "types"
WRONG = "def f(a: int) -> str:\n    return a\n"


def mypy(settings):
    return {"pyproject.toml": f"{PROJECT}[tool.mypy]\n{settings}\n"}


def test_only_the_new_error_counts(gate):
    assert gate.places(f"x: int = ''\n\n\n{WRONG}", WRONG) == [f"{FILE}:1 assignment"]


def test_a_renamed_file_or_class_keeps_its_old_errors(gate):
    old = "class Cart: ...\n\n\ndef f() -> int:\n    return Cart()\n"
    assert gate({FILE: None, "src/shop/b.py": old}, old) == []
    assert gate(old.replace("Cart", "Basket"), old) == []


def test_people_get_the_projects_level_and_a_model_the_strictest(gate):
    untyped, lax = "def f(a):\n    return a\n", mypy("ignore_errors = true\ndisable_error_code = ['no-untyped-def']")
    assert gate(untyped) == []
    assert gate(untyped, mypy("strict = true")) == ["no-untyped-def"]
    assert gate(untyped, {**lax, "src/shop/old.py": WRONG}, task()) == ["no-untyped-def"]


def test_the_projects_scope_is_kept_and_said(gate):
    assert gate.verdict(WRONG, mypy("files = ['tests']")).gates[0].status == "skipped"
    assert gate.verdict(WRONG, mypy("exclude = 'shop/a'")).status == "passed"
    assert "`exclude`" in gate.verdict(WRONG, mypy("exclude = '('")).gates[0].error


def test_each_package_of_a_monorepo_is_held_to_its_own_settings(gate):
    untyped = "def f(a):\n    return a\n"
    base = {
        "libs/core/pyproject.toml": "[tool.mypy]\nstrict = true\nfiles = ['core']\nexclude = '^core/old'\n",
        "libs/core/core/__init__.py": "def g(a: int) -> None: ...\n",
        "apps/web/pyproject.toml": "",
        "apps/web/web/__init__.py": "from core import g\n\ng(1)\n",
    }
    added = ("libs/core/core/a.py", "libs/core/core/old.py", "libs/core/tool.py", "apps/web/web/a.py")
    change = {**dict.fromkeys(added, untyped), "libs/core/core/__init__.py": "def g(a: str) -> None: ...\n"}
    assert gate.places(change, base) == ["apps/web/web/__init__.py:3 arg-type", "libs/core/core/a.py:1 no-untyped-def"]


def test_a_module_that_was_made_up_and_not_one_without_stubs(gate):
    source = "import no_such_package\nimport pre_commit.main\nimport click.retry\nimport urllib.encode\n"
    assert gate.places(source) == [f"{FILE}:3 import-not-found", f"{FILE}:4 import-not-found"]


def test_what_a_package_deprecates_and_not_what_the_project_does(gate):
    own = "from typing_extensions import deprecated\n@deprecated('a')\ndef old() -> None: ...\n"
    source = "import pydantic\nfrom shop.b import old\nold()\npydantic.BaseModel().dict()\n"
    assert gate.places({FILE: source, "tests/test_a.py": source}, {"src/shop/b.py": own}) == [f"{FILE}:4 deprecated"]


def test_a_file_that_does_not_parse_blames_no_other(gate):
    caller = "from shop.a import f\ndef g() -> int:\n    return f()\n"
    base = {**mypy("strict = true"), FILE: "def f() -> int:\n    return 1\n", "src/shop/b.py": caller}
    assert gate("def f(\n", base) == ["syntax"]


OLD, NEW = "def f() -> int:\n    return 1\n", "def f() -> str:\n    return ''\n"


@pytest.mark.parametrize(
    "relay",
    [
        "from shop.a import f",
        "from .a import *",
        "from . import a\nf = a.f",
        "from shop import (  # (these)\n    c,\n    a as b,\n)\nf = b.f",
        "import os, shop.a\nf = shop.a.f",
        "import os; from shop . a \\\r\n    import f",
        "# import (\nif True: from .a import f",
    ],
)
def test_a_changed_signature_reaches_a_caller_through_any_import(gate, relay):
    base = {FILE: OLD, "src/shop/b.py": f"{relay}\n", "src/shop/c.py": "", "use.py": "from shop.b import f\nf() + 1\n"}
    assert gate.places(NEW, base) == ["use.py:2 operator"]


def test_a_changed_signature_reaches_a_caller_by_mypys_own_path(gate):
    base = {**mypy("mypy_path = 'vendor'"), "vendor/lib1.py": OLD, "use.py": "from lib1 import f\nf() + 1\n"}
    assert gate.places({"vendor/lib1.py": NEW}, base) == ["use.py:2 operator"]


def test_a_module_that_goes_or_comes_reaches_its_importers(gate):
    caller = {"use.py": "from shop import a\na.f() + 1\n"}
    assert gate({FILE: None}, {FILE: OLD, **caller}) == ["attr-defined"]
    assert gate(NEW, caller) == ["operator"]


def test_only_the_importers_of_a_changed_signature_are_checked(project):
    files = {
        FILE: OLD,
        "src/shop/b.py": "from .a import f\n",
        "src/shop/c.py": "import os\n",
        "d.py": "import shop.b\n",
    }
    before = tree_of(project, START | files)

    def checked(edit):
        change = change_between(project, before, before.with_files(edit), Options(("types",)))
        return with_importers(change, sorted(files), {})

    assert checked({FILE: NEW.encode()}) == ["d.py", FILE, "src/shop/b.py"]
    assert checked({"src/shop/c.py": NEW.encode()}) == ["src/shop/c.py"]
    assert checked({"src/shop/__init__.py": NEW.encode()}) == checked({"json.py": b""}) == sorted(files)


def test_an_edit_to_one_body_answers_for_that_body_alone(gate):
    old = f"{WRONG}\n\ndef g() -> int:\n    return 1\n"
    assert gate(old.replace("return 1", "return 2"), old) == []
    assert gate.places(old.replace("return 1", "return ''"), old) == [f"{FILE}:6 return-value"]


@pytest.mark.parametrize("start", ["names = []", "if input():\n    names = [\n    ]", "size = 0; names = list()"])
def test_a_body_that_decides_the_type_of_a_container_reaches_its_users(gate, start):
    old = f"{start}\n\n\ndef fill() -> None:\n    names.append(1)\n"
    base = {**mypy("local_partial_types = false"), FILE: old, "use.py": "from shop.a import names\nnames[0] + 1\n"}
    assert gate.places(old.replace("(1)", "('')"), base) == ["use.py:2 operator"]


def test_a_model_is_held_to_each_strict_check_but_not_in_its_tests(gate):
    source = """
        import json
        def untyped(a): return 1 + ""
        def partial(a: int, b) -> list: return []
        def loose() -> int: return json.loads("")
        def silent(a: int) -> int: print(a == "")
        nothing: int = None
    """
    lax = mypy("ignore_errors = 'True'\nstrict_optional = false\nwarn_no_return = false")
    found = gate.findings({FILE: source, "tests/test_a.py": "def test_a(): 1 + ''"}, lax, task())
    assert sorted(f"{each.line} {each.rule}" for each in found) == [
        *("1 operator", "2 no-untyped-def", "2 operator", "3 no-untyped-def", "3 type-arg"),
        *("4 no-any-return", "5 comparison-overlap", "5 return", "6 assignment"),
    ]
    assert {(each.gate, each.origin) for each in found} == {(GATE, "strict-typing")}


def test_mypys_notes_are_a_findings_detail_and_any_file_name_is_safe(gate):
    files = {FILE: "int([], [], [])\n", "-b.py": WRONG, "c\n.py": ""}
    dash, unreadable, call = gate.findings(files)
    assert [each.path for each in (dash, unreadable)] == ["-b.py", "c\n.py"]
    assert (unreadable.rule, call.origin) == ("unreadable-name", "")
    assert call.detail.startswith("Possible overload variants:\n")


def test_two_files_with_one_module_name_are_both_checked(gate):
    files = {f"{folder}/{name}": text for folder in "ab" for name, text in (("setup.cfg", ""), ("tool.py", WRONG))}
    assert [each.path for each in gate.findings(files)] == ["a/tool.py", "b/tool.py"]


def test_a_module_that_becomes_a_package_keeps_its_old_errors(gate):
    old = {"src/shop/moving.py": WRONG}
    assert gate({"src/shop/moving.py": None, "src/shop/moving/__init__.py": WRONG}, old) == []


def test_a_crash_after_some_old_errors_is_no_pass(gate):
    plugin = """
        import os
        from mypy.plugin import Plugin
        class Crash(Plugin):
            def get_function_hook(self, name):
                if name.endswith("boom"):
                    print("Traceback (most recent call last):", flush=True)
                    os._exit(1)
        def plugin(version): return Crash
    """
    settings = mypy("plugins = ['crash.py']\nfiles = ['src']\nlocal_partial_types = false")  # it prints as it goes
    base = {**settings, "crash.py": plugin, "src/shop/b.py": WRONG}
    (result,) = gate.verdict("import shop.b\ndef boom() -> None: ...\nboom()\n", base).gates
    assert result.status == "errored" and "Traceback" in result.error and "return-value" in result.error


def test_settings_that_mypy_refuses_are_an_error(gate):
    assert "mypy failed" in gate.verdict(WRONG, mypy("plugins = ['no_such_plugin']")).gates[0].error
