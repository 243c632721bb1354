"""What ruff mends before the gates, for a person and for a model."""

from dataclasses import replace

import pytest
from gating import FILE, START, task, tree_of

from sdd.core.task import Brief
from sdd.gates.change import Options
from sdd.gates.fixes import fixed_files
from sdd.pipeline.check import change_between

UNUSED, UNSAFE = "import os\n\nx=1\n", "def f(a):\n    return a == None\n"


@pytest.fixture
def fixed(project):
    def text(new, before=None, *, generated=False, path=FILE):
        old = tree_of(project, START | (before or {}))
        change = change_between(project, old, old.with_files({path: new.encode()}), Options(()))
        brief = Brief(task(), change.hub.rules, (), ()) if generated else None
        found = fixed_files(replace(change, brief=brief))
        return found[path].decode() if found else None

    return text


@pytest.mark.parametrize(
    ("settings", "new", "result"),
    [
        ({}, UNUSED, None),
        ({"ruff.toml": "lint.select = ['F']"}, UNUSED, "\nx=1\n"),
        ({"ruff.toml": "lint.select = ['F']\nexclude = ['src']\n[format]"}, UNUSED, None),
        ({"ruff.toml": "unsafe-fixes = true\nlint.select = ['E711']"}, UNSAFE, None),
        ({".pre-commit-config.yaml": "- id: ruff-format"}, UNUSED, "import os\n\nx = 1\n"),
        ({".pre-commit-config.yaml": "# - id: ruff-format"}, UNUSED, None),
    ],
)
def test_a_persons_code_gets_only_the_projects_safe_fixes(fixed, settings, new, result):
    assert fixed(new, settings) == result


def test_a_models_code_is_pruned_and_formatted_but_a_package_keeps_its_exports(fixed):
    assert fixed(UNUSED, generated=True) == "x = 1\n"
    assert fixed(UNUSED, generated=True, path="src/shop/b/__init__.py") == "import os\n\nx = 1\n"


@pytest.mark.parametrize(
    ("old", "new", "result"),
    [
        ("a=1\n\n\nb = 2\n", "a=1\n\n\nb = 2\nc=3\n", "a=1\n\n\nb = 2\nc = 3\n"),
        ("import os\n\nb = 2\n", "import os\nimport sys\n\nb = 2\n", "import os\nb = 2\n"),
        ("a=1\n", "a=1\nb=2\n", None),
    ],
)
def test_a_task_restyles_no_line_that_was_there(fixed, old, new, result):
    assert fixed(new, {FILE: old}, generated=True) == result
