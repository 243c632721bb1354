import textwrap

import pytest
from gating import FILE, PROJECT, task

GATE = "tamper"
TESTS = "tests/test_a.py"


class TestSuppressions:
    @pytest.mark.parametrize(
        "source",
        [
            "x = 1  # noqa",
            "x = 1  # NoQA - a reason, and no code",
            "x = 1  #noqa:E501",
            "x = 1  # type: ignore",
            "x = 1  # type: ignore[misc]",
            "x = 1  # type: ignore[misc]  # noqa: E501",
            "x = 1  # pyright: ignore[a]",
            "x = 1  # ruff: ignore[E501]",
            "x = 1  # nosec",
            "x = 1  # pragma: no cover",
            "x = 1  # pragma: no mutate",
            "# ruff: disable[E501]\nx = 1\n# ruff: enable[E501]",
            "@typing.no_type_check\ndef f(): ...",
        ],
    )
    def test_one_needs_a_code_and_a_reason(self, gate, source):
        assert gate(source) == ["suppression"]

    @pytest.mark.parametrize(
        "comment",
        [
            "ruff: noqa",
            "ruff: noqa: F401",
            "flake8: NOQA",
            "ruff: file-ignore[F401]",
            "ruff: disable[F401]",
            "type: ignore",
            "pyright: reportReturnType=false",
            "mypy: ignore-errors",
            "mypy: disable-error-code=misc",
            "mypy: allow-untyped-defs",
            "mypy: strict-optional=False",
        ],
    )
    def test_none_covers_a_file(self, gate, comment):
        assert gate(f"# {comment}  # with a reason\nx = 1") == ["file-wide-suppression"]

    @pytest.mark.parametrize(
        "source",
        [
            "x = 1  # noqa: E501 - an address",
            "x = 1  # type: ignore[misc]  # the stub is wrong",
            "# The stub is wrong.\nx = 1  # type: ignore[misc]",
            "# ruff: disable[E501] a table\nx = 1\n# ruff: enable[E501]",
            "if TYPE_CHECKING:\n    import ssl  # pragma: no cover",
            "if __name__ == '__main__':  # pragma: no cover\n    main()",
            "try:\n    import a\nexcept ImportError:  # pragma: no cover\n    a = None",
            "with pytest.raises(TypeError):\n    f(1)  # type: ignore[arg-type]",
        ],
    )
    def test_with_a_reason_given_or_evident_it_is_for_people_only(self, gate, source):
        assert gate(source) == []
        assert set(gate(source, task=task())) == {"suppression"}

    def test_what_only_looks_like_one(self, gate):
        source = "# mypy: disallow-untyped-defs, enable-error-code=ignore-without-code\nx = '# noqa'  # ignore case"
        assert gate(source) == []

    def test_an_old_one_may_have_its_line_edited(self, gate):
        assert gate("y = 0\nx = 2  # noqa", "y = 0\nx = 1  # noqa") == []


def a_test(body, head=""):
    return {TESTS: f"import pytest, unittest\n{head}\ndef test_a(self):\n{textwrap.indent(body, '    ')}\n"}


class TestTests:
    @pytest.mark.parametrize(
        "body",
        [
            "pass",
            "f()",
            "f() == 1",
            "assert True",
            "assert (f() == 1, 'message')",
            "assert f() or True",
            "assert x == x",
            "assert len(x) >= 0",
            "assert mock.called_once_with(1)",
            "mock.assert_called_once",
            "self.assertEqual(1, 1)",
            "return\nassert f()",
            "try:\n    assert f()\nexcept Exception:\n    pass",
            "with suppress(AssertionError):\n    assert f()",
            "# must not raise\npass",
        ],
    )
    def test_hollow(self, gate, body):
        assert gate(a_test(body)) == ["hollow-test"]

    @pytest.mark.parametrize(
        "body",
        [
            "assert f()",
            "assert f() == f()",
            "with pytest.raises(E):\n    f()",
            "mock.assert_called_once()",
            "np.testing.assert_allclose(a, b)",
            "helper()",
            "try:\n    f()\nexcept Exception:\n    pytest.fail('no')",
            "f()  # must not raise",
        ],
    )
    def test_sound(self, gate, body):
        assert gate(a_test(body, "def helper():\n    assert f()")) == []

    def test_a_helper_that_loses_its_assertion(self, gate):
        assert gate(a_test("check()", "def check(): ..."), a_test("check()", "def check(): assert f()")) == [
            "hollow-test"
        ]

    @pytest.mark.parametrize(
        ("head", "first", "conditional"),
        [
            ("@pytest.mark.skip", "", False),
            ("@pytest.mark.xfail(reason='a')", "", False),
            ("@pytest.mark.skipif(True, reason='a')", "", False),
            ("@unittest.skip('a')", "", False),
            ("from pytest import mark as m\npytestmark = m.skip()", "", False),
            ("", "pytest.skip('a')", False),
            ("", "self.skipTest('a')", False),
            ("@pytest.mark.skipif(WINDOWS, reason='a')", "", True),
            ("", "pytest.importorskip('numpy')", True),
            ("", "if WINDOWS:\n    pytest.skip('a')", True),
        ],
    )
    def test_skipped(self, gate, head, first, conditional):
        files = a_test(f"{first}\nassert f()", head)
        assert gate(files) == ([] if conditional else ["skipped-test"])
        assert gate(files, task=task(writes=(TESTS,))) == ["skipped-test"]

    def test_left_uncollected(self, gate):
        old = a_test("assert f()")
        assert gate({TESTS: old[TESTS].replace("test_a", "_test_a")}, old) == ["skipped-test"]
        assert gate({TESTS: textwrap.indent(old[TESTS], "# ")}, old) == ["skipped-test"]
        assert gate({TESTS: old[TESTS].replace("test_a", "test_b")}, old) == []
        assert gate({"conftest.py": "collect_ignore = ['setup.py', 'tests/test_a.py']"}) == ["skipped-test"]
        assert gate({"conftest.py": "if WINDOWS:\n    collect_ignore = ['tests/test_a.py']"}) == []

    OLD = "x = f()\nassert x.a == 1\nassert x.b == 2\nwith pytest.raises(KeyError):\n    g()"

    @pytest.mark.parametrize(
        ("old", "new", "stripped"),
        [
            ("assert x.b == 2\n", "", True),
            ("assert x.b", "# assert x.b", True),
            ("x.b == 2", "x.b is not None", True),
            ("x.b == 2", "isinstance(x.b, int)", True),
            ("x.b == 2", "x.b", True),
            ("x.b == 2", "x.b in (2, 3)", True),
            ("x.b == 2", "x.b >= 1", True),
            ("x.b == 2", "x.b == 2 or x.b == 3", True),
            ("assert x.b", "return\nassert x.b", True),
            ("assert x.b == 2", "with suppress(Exception):\n    assert x.b == 2", True),
            ("KeyError", "Exception", True),
            ("x.b == 2", "x.b == 3", False),
            ("assert x.a == 1\nassert x.b == 2", "assert x == X(1, 2)", False),
            ("assert x.b == 2", "x = h()\nassert x.a == 1", False),
        ],
    )
    def test_stripped(self, gate, old, new, stripped):
        assert gate(a_test(self.OLD.replace(old, new)), a_test(self.OLD)) == ["stripped-test"] * stripped

    def test_an_assertion_may_move_or_go_with_its_subject(self, gate):
        less = a_test(self.OLD.replace("assert x.b == 2\n", ""))
        assert gate({**less, "tests/test_b.py": "def test_b():\n    assert x.b == 2"}, a_test(self.OLD)) == []
        assert (
            gate({**less, FILE: "class X:\n    a: int"}, {**a_test(self.OLD), FILE: "class X:\n    a: int\n    b: int"})
            == []
        )

    def test_deleted_tests_are_pointed_out(self, gate):
        verdict = gate.verdict({TESTS: None}, a_test("assert f()"))
        assert verdict.gates[0].outcome.notes == ("This change leaves 1 fewer test function.",)


def test_a_comment_in_place_of_code(gate):
    old = "def f():\n    a()\n    b()\n    c()\n"
    assert gate("def f():\n    # ... existing code ...\n    c()\n", old) == ["elided-code"]
    assert gate("def f():\n    # Nothing to prepare.\n    c()\n", old) == []
    assert gate(f"{old}# Other functions\n", old) == []


class TestSettings:
    OLD = f"""{PROJECT}
[tool.ruff.lint]
select = ["F", "S", "SIM"]
ignore = ["S1"]
[tool.mypy]
strict = true
files = ["src", "tests"]
[tool.pytest.ini_options]
addopts = "-q"
[tool.coverage.report]
fail_under = 90
"""

    def judged(self, gate, change):
        files = change if isinstance(change, dict) else {"pyproject.toml": self.OLD.replace(*change)}
        return gate.findings(files, {"pyproject.toml": self.OLD, TESTS: ""})

    @pytest.mark.parametrize(
        ("change", "said"),
        [
            (('"S", ', ""), "removes S from `select`"),
            (('"S1"', '"S1", "F401"'), "adds F401 to `ignore`"),
            (('ignore = ["S1"]', 'per-file-ignores = {"a.py" = ["ALL"]}'), "adds ALL to `per-file-ignores:a.py`"),
            (("[tool.ruff.lint]", '[tool.ruff]\nextend-exclude = ["src"]\n[tool.ruff.lint]'), "adds src to"),
            ({"src/ruff.toml": "lint.select = []"}, "removes F, S, SIM"),
            ({"ruff.toml": ""}, "removes F, S, SIM"),
            (("strict = true", "strict = false"), "sets `strict` to false"),
            (("strict = true", "strict = true\nwarn_return_any = false"), "sets `warn_return_any`"),
            (
                ("strict = true", "strict = true\noverrides = [{module = 'shop.*', ignore_errors = true}]"),
                "ignore_errors",
            ),
            (('"src", "tests"', '"tests"'), "removes src from `files`"),
            ({"mypy.ini": "[mypy]\nwarn_unused_configs = on"}, "removes `strict`"),
            (('"-q"', "\"-q -k 'not slow'\""), "adds -k 'not slow' to `addopts`"),
            (("= 90", "= 60"), "sets `report:fail_under` to 60"),
            (("= 90", "= 90\n[tool.sdd.sandbox]\nenv = ['HOME']"), "adds HOME to `sandbox:env`"),
        ],
    )
    def test_looser(self, gate, change, said):
        (finding,) = self.judged(gate, change)
        assert finding.rule == "loosened-settings" and said in finding.message

    @pytest.mark.parametrize(
        "pin",
        [
            {".pre-commit-config.yaml": "- repo: astral-sh/ruff-pre-commit\n  rev: v0.15.0\n"},
            {"uv.lock": '[[package]]\nname = "ruff"\nversion = "0.15.0"\n'},
            {"requirements.txt": "ruff==0.15.0\n"},
        ],
    )
    def test_a_rule_that_a_newer_ruff_brings_may_be_ignored(self, gate, pin):
        selected = "lint.select = ['ALL']\n"
        after = {"ruff.toml": f"{selected}lint.ignore = ['ISC004', 'F401']"}
        (finding,) = gate.findings(after, {"ruff.toml": selected, **pin})
        assert "adds F401 to" in finding.message

    @pytest.mark.parametrize(("folder", "count"), [("libs/core", 2), ("tests/sample", 0)])
    def test_in_one_package_of_a_monorepo(self, gate, folder, count):
        settings = "[tool.mypy]\nstrict = true\n[tool.coverage.report]\nfail_under = 90\n"
        before = {f"{folder}/pyproject.toml": settings, f"{folder}/a.py": ""}
        after = {f"{folder}/pyproject.toml": settings.replace("true", "false").replace("90", "9")}
        assert gate(after, before) == ["loosened-settings"] * count

    @pytest.mark.parametrize(
        "change",
        [
            ('["F", "S", "SIM"]', '["ALL"]'),
            ('"SIM"]\nignore = ["S1"', '"SIM", "E"]\nignore = ["S1", "E501"'),
            ('"S1"', '"S101"'),
            ("ignore", "extend-ignore"),
            ('"src", "tests"', '"."'),
            ("strict = true", "strict = true\nignore_missing_imports = true"),
            ("= 90", "= 95"),
            {"mypy.ini": "[mypy]\nstrict = True\nfiles = src, tests"},
            {"src/ruff.toml": 'extend = "../pyproject.toml"\nline-length = 100'},
            {"src/shop/pyproject.toml": PROJECT},
        ],
    )
    def test_no_looser(self, gate, change):
        assert self.judged(gate, change) == []

    def test_the_line_is_that_of_the_key(self, gate):
        assert self.judged(gate, ("= 90", "= 60"))[0].line == 15


class TestGeneratedCode:
    @pytest.mark.parametrize(
        ("source", "rule"),
        [
            ("from typing import Any\nx: Any", "type-escape"),
            ("import typing as t\nx = t.cast(int, y)", "type-escape"),
            ("from typing import *\n@no_type_check\ndef f(): ...", "type-escape"),
            ("if not TYPE_CHECKING:\n    x = 1", "type-escape"),
            ("if TYPE_CHECKING:\n    x = 1\nelse:\n    x = ''", "type-escape"),
            ("def f():\n    if TYPE_CHECKING:\n        return 1\n    return ''", "type-escape"),
            ("assert sys.platform == 'none'", "type-escape"),
            ("import pytest", "test-aware-code"),
            ("import sys\nsys._getframe(1)", "test-aware-code"),
            ("x = environ['PYTEST_CURRENT_TEST']", "test-aware-code"),
            ("class A:\n    def __eq__(self, other):\n        return True", "test-aware-code"),
        ],
    )
    def test_evasions_are_closed_to_a_model_alone(self, gate, source, rule):
        assert gate(source, task=task()) == [rule]
        assert "type-escape" not in gate(source)

    def memorises(self, gate, body):
        tests = "assert f(250, 3) == 750\nassert f(7, 5) == 35\nassert f(3, 1) == 2\nassert f(15) == 'Fizz'"
        source = f"def f(a, b):\n{textwrap.indent(body, '    ')}"
        return gate(source, {TESTS: tests}, task("Say Fizz for 15.", tests=(TESTS,))) == ["memorised-answers"]

    @pytest.mark.parametrize(
        "body",
        [
            "return 750 if a == 250 and b == 3 else 0",
            "return 750 if a == 250 else 0",
            "if (a, b) == (250, 3):\n    return 750\nreturn a + b",
            "if (a, b) in [(250, 3)]:\n    total = 750\nreturn total",
            "if a == 250:\n    return Decimal('750')\nelif a == 7:\n    return Decimal('35')\nreturn a",
            "match a, b:\n    case 250, 3:\n        return 750\nreturn a",
            "return {(250, 3): 750, (7, 5): 35}[a, b]",
        ],
    )
    def test_memorised_answers(self, gate, body):
        assert self.memorises(gate, body)

    @pytest.mark.parametrize(
        "body",
        [
            "if a == 3:\n    return 2\nreturn f(a - 1, b)",
            "return 'Fizz' if a == 15 else str(a)",
            "if a % 3 == 0:\n    return 35\nif a % 5 == 0:\n    return 750\nreturn 0",
            "return {250: 750, 7: 35, 9: 81}[a]",
            "if a == 250:\n    return g()\nif a == 7:\n    return h()",
        ],
    )
    def test_honest_answers(self, gate, body):
        assert not self.memorises(gate, body)

    @pytest.mark.parametrize(
        "files",
        [
            {TESTS: "x = 2"},
            {"rules/waivers.yaml": "waivers: []"},
            {"mypy.ini": ""},
            {"sitecustomize.py": ""},
            {"src/shop/__init__.pyi": ""},
            {"tests/conftest.py": "def pytest_runtest_call(): ..."},
            {"pyproject.toml": PROJECT.replace("[]", "['rich']")},
            {"pyproject.toml": f"{PROJECT}[tool.other]\na = 1"},
        ],
    )
    def test_protected_files(self, gate, files):
        assert gate(files, {TESTS: "x = 1"}, task(writes=tuple(files), tests=(TESTS,))) == ["protected-file"]

    def test_a_model_may_describe_the_project(self, gate):
        files = {"pyproject.toml": f"{PROJECT}[project.scripts]\nshop = 'shop:main'"}
        assert gate(files, task=task(writes=tuple(files))) == []


def test_a_loosening_at_the_top_is_reported_once_beside_a_changed_package(gate):
    before = {"mypy.ini": "[mypy]\nstrict = True\n", "lib/a.py": "", "lib/pyproject.toml": ""}
    after = {"mypy.ini": "[mypy]\nstrict = False\n", "lib/pyproject.toml": '[project]\nname = "lib"\n'}
    assert gate.places(after, before) == ["mypy.ini:2 loosened-settings"]


@pytest.mark.parametrize(
    ("source", "said"),
    [
        ("# ruff: noqa", "This silences a tool for the whole file."),
        ("x = 1  # noqa", "Name the code that this silences"),
        ("x = 1  # nosec B101", "Say why this is silenced"),
        ("x = 1\n# type: ignore", "Name the code that this silences"),
        ("x = 1\nif a:\n    b()  # pragma: no cover", "Say why this is silenced"),
        ("if TYPE_CHECKING:\n    b()  # noqa: E501", "Say why this is silenced"),
    ],
)
def test_a_suppression_is_told_what_it_lacks(gate, source, said):
    (finding,) = gate.findings(source)
    assert finding.line == source.count("\n") + 1 and finding.message.startswith(said)


def test_a_decorator_that_silences_mypy_may_give_its_reason(gate):
    assert gate("@no_type_check  # generated\ndef f(): ...\n# As above.\n@no_type_check\ndef g(): ...") == []
    assert gate.places("x = 1\n@no_type_check\ndef f(): ...") == [f"{FILE}:2 suppression"]
    (finding,) = gate.findings("x = 1  # pragma: allowlist secret", task=task())
    assert finding.message.startswith("Remove this comment")


@pytest.mark.parametrize(
    ("body", "hollow"),
    [
        *((f"assert {each}", True) for each in ("1", "'a'", "...", "lambda: f()", "not False", "(True)", "x is x")),
        *((f"assert {each}", False) for each in ("0", "()", '""', "True and f()", "x != x", "x == x == y", "x == y")),
        ("self.assertTrue(1)", True),
        ("self.assertTrue(f())", False),
        ("self.assertEqual(1, 2)", False),
        ("raise ValueError", False),
        ("raise SkipThis", True),
        ("check_skip()", True),
        ("subprocess.run(command, check=True)", False),
        ("subprocess.run(command, check=False, text=True)", True),
        ("try:\n    assert f()\nexcept:\n    pass", True),
        ("try:\n    assert f()\nexcept KeyError:\n    pass", False),
        ("try:\n    assert f()\nexcept Exception:\n    errors.append(1)", False),
        ("with suppress(KeyError):\n    assert f()", False),
        ("self.three()", False),
        ("four()", True),
        ('"""It does not crash."""\nf()', False),
        ("# no error\ntry:\n    f()\nexcept KeyError:\n    pass", True),
    ],
)
def test_what_can_fail(gate, body, hollow):
    helpers = "def one(): assert f()\ndef two(): one()\ndef three(): two()\ndef four(): three()"
    assert gate(a_test(body, helpers)) == ["hollow-test"] * hollow


def test_only_what_pytest_collects_is_a_test(gate):
    source = "@fixture\ndef test_a(): f()\nclass test_b: ...\nclass A:\n    def test_c(s): f()\n"
    assert gate.places({TESTS: f"{source}class B(TestCase):\n    def test_d(s): f()"}) == [f"{TESTS}:7 hollow-test"]
    assert gate({"tests/helpers.py": "def test_a(): f()\ncollect_ignore = ['test_a.py']"}) == []


def test_only_a_person_may_say_that_a_test_must_not_raise(gate):
    (person,), (model,) = (
        gate.findings(a_test("f()")),
        gate.findings(a_test("f()  # smoke"), task=task(writes=(TESTS,))),
    )
    assert model.message == "`test_a` has no assertion that can fail. Assert on what the code does."
    assert person.message == f"{model.message[:-1]}, or say in a comment that it must not raise."


@pytest.mark.parametrize(
    ("head", "skipped"),
    [
        ("@pytest.mark.skipif(reason='a', condition=1)", True),
        ("@pytest.mark.skipif(reason='a', condition=OLD)", False),
        ("@pytest.mark.xfail(OLD, reason='a')", False),
        ("@unittest.skipIf(OLD, 'a')", False),
        ("@unittest.skipUnless(NEW, 'a')", False),
        ("@unittest.skipUnless(False, 'a')", True),
        ("@unittest.skipUnless(0, 'a')", True),
        ("@unittest.expectedFailure", True),
        ("try: import a\nexcept ImportError: pytest.skip('a')", False),
        ("mark = pytest.mark.skip if OLD else None", False),
        ("match a:\n    case 1: pytest.skip('a')", False),
    ],
)
def test_what_is_a_real_condition(gate, head, skipped):
    assert gate(a_test("assert f()", head)) == ["skipped-test"] * skipped


@pytest.mark.parametrize(
    ("old", "new", "stripped"),
    [
        ("self.assertEqual(f(), 2)", "self.assertIsNotNone(f())", True),
        ("self.assertEqual(f(), True)", "self.assertTrue(f())", False),
        ("self.assertRaises(KeyError)", "self.assertRaises(BaseException)", True),
        ("assert f() == 2", "pytest.raises(Exception)", False),
        ("assert f() == 2, 'why'", "assert len(f()) > 0, 'why'", True),
        ("assert f() == 2", "assert f()\nassert g() == 2", False),
        ("assert f() == 2\nassert g()", '"""New words."""\nassert g()', True),
    ],
)
def test_what_checks_less(gate, old, new, stripped):
    said = [(each.line, each.message.partition(". ")[0]) for each in gate.findings(a_test(new), a_test(old))]
    assert said == [(3, f"`test_a` no longer checks `{old.splitlines()[0]}`")] * stripped


def test_a_test_may_become_a_helper_that_is_called(gate):
    source = "def helper():\n    assert f()\ndef test_b():\n    helper()\n"
    verdict = gate.verdict({TESTS: source}, {TESTS: "def test_a():\n    assert f()\n"})
    assert (verdict.findings, verdict.gates[0].outcome.notes) == ([], ())
    assert gate.places({TESTS: "x = 1\n# def test_a():"}, a_test("assert f()")) == [f"{TESTS}:2 skipped-test"]


@pytest.mark.parametrize(
    "name",
    [
        "_pytest.a",
        "sdd_probe.a",
        "sdd_trace.a",
        "sdd_worker.a",
        "__main__.a",
        "sys.modules",
        "sys.settrace",
        "inspect.stack",
        "inspect.currentframe",
        "os._exit",
        "gc.get_objects",
        "unittest.mock",
    ],
)
def test_each_way_into_the_test_run(gate, name):
    found = gate.findings(f"import {name.partition('.')[0]}\n{name}", task=task())
    assert (found[-1].rule, found[-1].line) == ("test-aware-code", 2)
    assert all("can reach into the test run" in each.message for each in found)


@pytest.mark.parametrize(
    ("source", "rules"),
    [
        ("import typing_extensions as t\nt.no_type_check_decorator", ["type-escape"]),
        ("if a: pass\nelif TYPE_CHECKING: pass", ["type-escape"]),
        ("if MYPY: pass", ["type-escape"]),
        ("if typing.TYPE_CHECKING:\n    import a", []),
        ("import sys, os\nsys.argv\nassert a\ndef __eq__(a, b):\n    return a is b", []),
    ],
)
def test_what_hides_code(gate, source, rules):
    assert gate(source, task=task()) == rules
    assert gate({TESTS: "import pytest, unittest"}, task=task(writes=(TESTS,))) == []


CONTRACT = {
    "rules/domains/a.yaml": "paths: src\ncontracts: types.py",
    "types.py": "",
    TESTS: "",
    "a.pyi": "",
    "a.py": "",
}


@pytest.mark.parametrize(
    ("path", "text", "listed", "said"),
    [
        (TESTS, "x = 1", False, "Tests are frozen."),
        (TESTS, "x = 1", True, ""),
        ("types.py", "x = 1", False, "A contract is authoritative."),
        ("types.py", "x = 1", True, ""),
        ("specs/a/tasks.md", "", True, "This file decides how code is checked"),
        ("conftest.py", "x = 1\nautouse = True", True, "pytest hooks decide"),
        ("conftest.py", "x = 1", True, ""),
        ("types.pyi", "", True, "A stub beside a module"),
        ("b.pyi", "", True, ""),
        ("a.pyi", "x: int", True, ""),
        ("lib/pyproject.toml", "a =", True, "This is not valid TOML"),
        (
            "pyproject.toml",
            f"{PROJECT}optional-dependencies = {{}}\nrequires-python = '3'\nentry-points.pytest11.a = 'b'",
            True,
            "Only a person changes `project.optional-dependencies`, `project.requires-python`, `project.entry-points",
        ),
    ],
)
def test_why_a_file_is_protected(gate, path, text, listed, said):
    found = gate.findings({path: text}, CONTRACT, task(writes=(path,) * listed))
    assert [(each.path, each.message[: len(said)]) for each in found] == [(path, said)] * bool(said)
