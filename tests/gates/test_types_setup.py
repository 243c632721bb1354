"""What mypy is given, and how it is started: decided without running it."""

from dataclasses import replace

import pytest
from gating import FILE, START, tree_of

from sdd.gates.change import Options
from sdd.gates.types import files_in_scope
from sdd.gates.types.invocation import invocation_for
from sdd.gates.types.packages import Package, packages_of
from sdd.gates.types.reach import with_importers
from sdd.pipeline.check import change_between

SOURCES = ("a.py", "a.pyi", "ab.py", "src/shop/a.py", "src/shop/deep/b.py", "tests/test_a.py")


@pytest.fixture
def change(project):
    def between(before, edits=None):
        old = tree_of(project, {**START, **dict.fromkeys(SOURCES, ""), **before})
        return change_between(project, old, old.with_files(edits or {}), Options(("types",)))

    return between


@pytest.mark.parametrize(
    ("settings", "files"),
    [
        ("files = ./tests/, $MYPY_CONFIG_FILE_DIR/ab.py", "ab.py tests/test_a.py"),
        ("files = a, src/*/a.py", "src/shop/a.py"),
        ("files = **/b.py", "src/shop/deep/b.py"),
        ("files = .\nexclude = shop|tests", "a.pyi ab.py"),
        ("packages = shop.deep\nmodules = ab", "ab.py src/shop/deep/b.py"),
    ],
)
def test_the_scope_is_what_the_projects_own_mypy_would_check(change, settings, files):
    found = change({"mypy.ini": f"[mypy]\n{settings}"})
    assert " ".join(files_in_scope(found, Package(), found.after)) == files


def test_packages_with_settings_of_their_own_the_largest_first(change):
    settings = dict.fromkeys(("src/mypy.ini", "src/shop/deep/setup.cfg", "tests/mypy.ini"), "[mypy]")
    assert packages_of(change({"src/pyproject.toml": ""}).after) == [Package()]
    assert packages_of(change(settings).after) == [
        Package("", ("src/", "src/shop/deep/"), is_largest=True),
        Package("src/", ("src/shop/deep/",), is_largest=False),
        Package("src/shop/deep/", (), is_largest=False),
    ]


@pytest.mark.parametrize(
    ("section", "value", "follows"),
    [
        ("mypy", "normal", True),
        ("mypy", "skip", False),
        ("mypy-*.vendor", "error", False),
        ("mypy-shop.*", "skip", False),
        ("mypy-numpy.*", "skip", True),
    ],
)
def test_imports_are_followed_unless_the_project_skips_its_own(change, section, value, follows):
    found = change({"mypy.ini": f"[{section}]\nfollow_imports = {value}"})
    invocation = invocation_for(found.python, Package(), found.after, found.layout)
    assert (invocation.follows_imports, "--follow-imports=silent" in invocation.flags) == (follows, follows)
    assert (invocation.flags[0], invocation.roots) == ("--config-file=mypy.ini", "src/:.")


@pytest.mark.parametrize(
    ("version", "settings", "flag"),
    [
        ((3, 9), "", ["--python-version=3.10"]),
        ((3, 12), "", ["--python-version=3.12"]),
        ((3, 12), "python_version = 3.11", []),
    ],
)
def test_sdds_own_mypy_is_pointed_at_a_project_that_has_none(change, version, settings, flag):
    found = change({"mypy.ini": f"[mypy]\n{settings}"})
    python = replace(found.python, executable="theirs", tools=(), version=version)
    flags = invocation_for(python, Package(), found.after, found.layout).flags
    assert [each for each in flags if each.startswith("--python")] == ["--python-executable=theirs", *flag]


@pytest.mark.parametrize(
    ("edits", "settings", "everything"),
    [
        ({FILE: b"x = 1"}, {}, False),
        ({"tests/test_new.py": b"", "src/shop/new.py": b""}, {}, False),
        ({FILE: b"x = 1"}, {"plugins": "a"}, True),
        ({"new.py": b""}, {}, True),
        ({"ab.py": None}, {}, True),
        ({"src/shop/deep/__init__.py": b""}, {}, True),
        ({"src/shop/a-b.py": b""}, {}, True),
        ({"src/pyproject.toml": b"", "tests/setup.py": b"", FILE: b"x = 1"}, {}, True),
    ],
)
def test_when_a_change_may_reach_files_that_do_not_import_it(change, edits, settings, everything):
    assert ("tests/test_a.py" in with_importers(change({}, edits), list(SOURCES), settings)) == everything
