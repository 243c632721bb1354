"""Which packages and indexes a repository's files declare."""

import pytest
from gating import tree_of

from sdd.gates.dependencies import is_manifest
from sdd.gates.dependencies.declarations import declared_in, development_only, indexes_in, own_names, required


@pytest.mark.parametrize(
    ("path", "text", "names"),
    [
        ("pyproject.toml", "a = ['no']\nbuild-system.requires = ['a', 1]\ndependency-groups.x = ['b', {}]", "a b"),
        *(
            ("pyproject.toml", f"[tool.poetry.group.dev.dependencies]\npython = '3'\na = {{{key} = 'b'}}", "a")
            for key in ("version", "git", "path", "url", "extras")
        ),
        ("pyproject.toml", "dependencies = [", ""),
        ("Pipfile", "[packages]\na = '*'\n[dev-packages]\nb = '*'\n[scripts]\nc = 'd'", "a b"),
        ("setup.py", "name = 'no'\nextras_require={'x': ['a', 'b>1']},\n", "a b"),
        ("tox.ini", "[testenv]\ndeps = a\n  py3{9,10}: b>1\ncommands = no", "a b"),
        ("setup.cfg", "[options.extras_require]\nx =\n  a\ny = b\n[other]\nz = no", "a b"),
        ("environment.yaml", "channels:\n  - no\ndependencies:\n  - a=1\n  - pip:\n    - b", "a b"),
        ("requirements.txt", "-r no.txt\n-e git+https://example.com/x#egg=a\nB_c @ file:///d\nnot a name", "a b-c"),
    ],
)
def test_declared(path, text, names):
    assert is_manifest(f"lib/{path}") and not is_manifest(f"{path}.bak")
    assert declared_in(path, text) == set(names.split())


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("Pipfile", "[[source]]\nurl = 'u'\n[[source]]\nname = 'n'"),
        ("pyproject.toml", "tool.pdm.source = [{url = 'u'}, 'url']"),
        ("setup.py", "dependency_links=['u'],"),
        ("requirements.txt", "# -i other\n-f u"),
    ],
)
def test_indexes(path, text):
    assert indexes_in(path, text) == {"u"}


def test_what_a_project_needs_to_run_and_only_to_be_developed(project):
    top = "[project]\nname = 'Top'\ndependencies = ['a', 'lib', 'win; os_name == \"nt\"']\n"
    files = {
        "pyproject.toml": f"{top}[dependency-groups]\ndev = ['a', 'b', 'c']",
        "lib/pyproject.toml": "tool.poetry.name = 'lib'\nproject.dependencies = ['b']",
        "examples/x/pyproject.toml": "project.dependencies = ['sample']",
        "requirements.txt": "d\ne",
    }
    tree = tree_of(project, files)
    assert (own_names(tree), required(tree), development_only(tree)) == ({"top", "lib"}, set("abde"), {"c"})
    assert development_only(tree_of(project, {"pyproject.toml": "dependency-groups.dev = ['a']"})) == set()
