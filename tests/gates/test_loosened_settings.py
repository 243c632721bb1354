"""Each setting that makes a tool check less, one by one."""

import pytest

GATE = "tamper"


@pytest.fixture
def judged(gate):
    def messages(tool, old, new):
        before, after = ({"pyproject.toml": f"[tool.{tool}]\n{each}\n"} for each in (old, new))
        return [each.message for each in gate.findings(after, {"lib/a/b.py": "", **before})]

    return messages


@pytest.mark.parametrize(
    ("tool", "old", "new", "said"),
    [
        *(
            ("mypy", "", f"{key} = ['a', 'b']", f"adds a, b to `{key}`")
            for key in ("disable_error_code", "always_true")
        ),
        *(("coverage", "", f"run.{key} = ['a']", f"adds a to `run:{key}`") for key in ("omit", "exclude_also")),
        *(("sdd", "", f"sandbox.{key} = ['a']", f"adds a to `sandbox:{key}`") for key in ("paths", "writable")),
        *(
            ("mypy", f"{key} = ['a', 'b']", "", f"removes a, b from `{key}`")
            for key in ("enable_error_code", "plugins")
        ),
        *(
            ("mypy", "", f"{key} = true", f"sets `{key}` to true")
            for key in ("allow_any_generics", "implicit_optional")
        ),
        *(("mypy", "", f"{key} = false", f"sets `{key}` to false") for key in ("strict_optional", "warn_no_return")),
        ("mypy", "extra_checks = true", "", "removes `extra_checks`"),
        ("mypy", "", "follow_imports = 'skip'", "sets `follow_imports` to skip"),
        ("mypy", "packages = ['a.b', 'gone']", "packages = ['c']", "removes a.b from `packages`"),
        (
            "mypy",
            "check_untyped_defs = true",
            "check_untyped_defs = true\noverrides = [{module = ['a'], check_untyped_defs = false}]",
            "sets `a:check_untyped_defs` to false",
        ),
        ("pytest", "python_files = ['x_*.py']", "python_files = ['y.py']", "removes x_*.py from `python_files`"),
        ("pytest", "addopts = ['-m a']", "addopts = ['-m a', '--co']", "adds --co to `addopts`"),
        ("ruff", "", "fix-only = true", "sets `fix-only` to true"),
        ("ruff", "", "lint.select = ['E']", "replaces ruff's default rules with a narrower `select`"),
        ("ruff", "", "lint.extend-ignore = ['F']", "adds F to `extend-ignore`"),
        ("ruff", "lint.select = ['F401']", "lint.select = ['F401']\nlint.ignore = ['F']", "adds F to `ignore`"),
        ("ruff", "lint.extend-select = ['B']", "", "removes B from `extend-select`"),
        ("ruff", "lint.mccabe.max-complexity = 9", "", "removes `mccabe:max-complexity`"),
        ("ruff", "mccabe.max-complexity = 12", "mccabe.max-complexity = 13", "sets `mccabe:max-complexity` to 13"),
        ("coverage", "report.fail_under = 0.5", "", "removes `report:fail_under`"),
        ("sdd", "", "mutation-seconds = 599", "sets `mutation-seconds` to 599"),
        ("sdd", "mutation-seconds = 601", "", "removes `mutation-seconds`"),
    ],
)
def test_looser(judged, tool, old, new, said):
    assert judged(tool, old, new) == [f"This loosens {tool}: it {said}."]


@pytest.mark.parametrize(
    ("tool", "old", "new"),
    [
        ("mypy", "warn_unused_configs = true", ""),
        ("mypy", "strict = true", "strict = true\nwarn_unreachable = false"),
        ("mypy", "strict = true\ndisallow_untyped_defs = true", "strict = true"),
        ("mypy", "", "strict = false"),
        ("mypy", "ignore_errors = true\nfollow_imports = 'skip'", "ignore_errors = false"),
        ("mypy", "", "follow_imports = 'silent'"),
        ("mypy", "files = ['lib/a']", "files = ['lib']"),
        ("mypy", "files = ['lib']", ""),
        ("pytest", "addopts = '-m a'", "addopts = '-m a -q --color=yes'"),
        ("ruff", "", "lint.select = ['E', 'F']"),
        ("ruff", "lint.select = ['B']", "lint.select = ['E']\nlint.extend-select = ['B']"),
        ("ruff", "lint.mccabe.max-complexity = 10", ""),
        ("ruff", "", "lint.mccabe.max-complexity = 99"),
        ("coverage", "report.fail_under = 90", "report.fail_under = 'high'"),
        ("coverage", "report.fail_under = 90", "report.fail_under = '90'"),
        ("sdd", "", "mutation-seconds = 600"),
    ],
)
def test_no_looser(judged, tool, old, new):
    assert judged(tool, old, new) == []


@pytest.mark.parametrize(
    ("path", "head", "old", "new"),
    [
        (".coveragerc", "[report]", "fail_under = 90", "fail_under = 9"),
        ("setup.cfg", "[coverage:report]", "fail_under = 90", "fail_under = 9"),
        ("tox.ini", "[coverage:run]", "omit = a", "omit = a\n  b"),
        ("setup.cfg", "[tool:pytest]", "xfail_strict = On", "xfail_strict = Off"),
        ("pytest.toml", "[pytest]", "norecursedirs = []", "norecursedirs = ['a']"),
        (".pytest.toml", "[pytest]", "norecursedirs = []", "norecursedirs = ['a']"),
        (".mypy.ini", "[mypy-a.*]", "ignore_errors = no", "ignore_errors = 1"),
        (".ruff.toml", "[lint]", "ignore = []", "'ignore' = ['F']"),
        ("libs/a/pytest.ini", "[pytest]", "addopts = -q", "addopts = -k 50%"),
    ],
)
def test_in_each_tools_own_files(gate, path, head, old, new):
    before = {path: f"{head}\n{old}\n", "libs/a/a.py": ""}
    (place,) = gate.places({path: f"# New.\n{head}\n{new}\n"}, before)
    assert place == f"{path}:{1 if new.startswith(old) else 3} loosened-settings"


def test_settings_that_governed_nothing_may_be_anything(gate):
    assert gate({"ruff.toml": "lint.ignore = ['F']", ".coveragerc": "[run]\nomit = a"}) == []
    assert gate({"docs/ruff.toml": "lint.ignore = ['F']"}, {"ruff.toml": ""}) == []
    assert gate({"lib/pytest.ini": "[pytest]\naddopts = -k a"}, {"lib/a.py": ""}) == []


def test_a_deleted_file_answers_for_what_it_enforced(gate):
    assert gate.places({"mypy.ini": None}, {"mypy.ini": "[mypy]\nstrict = true"}) == ["mypy.ini:0 loosened-settings"]
