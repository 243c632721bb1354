import pytest
from gating import FILE, PROJECT, task

GATE = "dependencies"


def needing(*names, more=""):
    return {"pyproject.toml": PROJECT.replace("[]", str(list(names))) + more}


@pytest.mark.parametrize(
    ("source", "rule"),
    [
        ("import vat_toolkit", "unknown-import"),
        ("def f():\n    from vat_toolkit.rates import a", "unknown-import"),
        ("import rich", "undeclared-dependency"),
        ("import cv2", "undeclared-dependency"),
        ("from typing_extensions import Self", "undeclared-dependency"),
        ("from shop.utils import a", "missing-module"),
        ("from .utils import a", "missing-module"),
    ],
)
def test_rejects_an_import(gate, source, rule):
    assert gate(source, {"docs/vat_toolkit/index.md": ""}) == [rule]


def test_accepts_imports(gate):
    source = """
        from __future__ import annotations
        import os.path, sys
        from . import b
        from shop.b import c
        from shop._speedups import d
        from shop.api_pb2 import e
        try:
            import ujson
        except ImportError:
            pass
        if sys.version_info < (3, 11):
            import tomli
        if TYPE_CHECKING:
            from typing_extensions import Self
        """
    files = {"src/shop/b.py": "", "src/shop/_speedups.pyx": "", "protos/api.proto": "", "tests/helpers.py": ""}
    script = '# /// script\n# dependencies = ["cowsay"]\n# ///\nimport cowsay'
    assert gate({FILE: source, "tests/test_a.py": "import pytest, helpers", "run.py": script}, files) == []


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("pyproject.toml", PROJECT.replace("[]", '["Scikit_Learn[a] >= 1"]')),
        ("pyproject.toml", PROJECT + '[project.optional-dependencies]\nml = ["scikit-learn"]'),
        ("pyproject.toml", '[tool.poetry.dependencies]\npython = "^3.11"\nscikit-learn = {version = "1"}'),
        ("requirements.txt", b"\xef\xbb\xbfscikit-learn==1.4 \\\r\n  --hash=sha256:0\r\n"),
        ("requirements/base.in", "# ours\nscikit-learn  # models\n"),
        ("setup.cfg", "[options]\ninstall_requires =\n    scikit-learn>=1\n"),
        ("setup.cfg", "[options.extras_require]\nml = scikit-learn\n"),
        ("setup.py", "setup(\n    install_requires=['scikit-learn'],\n)\n"),
        ("Pipfile", '[packages]\nscikit-learn = "*"\n'),
        ("environment.yml", "dependencies:\n  - conda-forge::scikit-learn=1.4\n"),
    ],
)
def test_each_way_to_declare(gate, path, text):
    assert gate("import sklearn", {path: text}) == []
    assert gate("import skimage", {path: text}) == ["undeclared-dependency"]


def test_what_the_repository_already_relies_on_is_not_new(gate):
    assert gate("import vat_toolkit", {"src/shop/b.py": "import vat_toolkit"}) == []


def test_a_development_dependency_is_for_tests_and_scripts(gate):
    base = needing(more='[dependency-groups]\ndev = ["rich"]')
    assert gate({"tests/test_a.py": "import rich", "scripts/a.py": "import rich"}, base) == []
    assert gate("import rich", base) == ["undeclared-dependency"]


def test_a_model_needs_the_package_installed(gate):
    assert gate("import cv2", needing("opencv-python"), task()) == ["not-installed"]


def test_taking_away_what_an_unchanged_file_imports(gate):
    base = {**needing("rich", "click"), FILE: "import rich\nfrom . import b", "src/shop/b.py": "x = 1"}
    assert gate.places(needing("click"), base) == [f"{FILE}:1 undeclared-dependency"]
    assert gate.places({"src/shop/b.py": None}, base) == [f"{FILE}:2 missing-module"]
    assert gate(needing("rich"), base) == []
    assert gate({"src/shop/b.py": None, "src/shop/b/__init__.py": "x = 1"}, base) == []


@pytest.mark.parametrize(
    "name", ["reqeusts", "requestss", "request", "djamgo", "pythondateutil", "sklearn", "asyncio", "acme-cora"]
)
def test_a_lookalike(gate, name):
    assert gate.places(needing("acme-core", name), needing("acme-core")) == ["pyproject.toml:4 lookalike-dependency"]


def test_a_new_package_is_pointed_out(gate):
    verdict = gate.verdict(needing("boto", "boto3", "acme-core", "shop[a]"))
    assert verdict.status == "passed"
    assert verdict.gates[0].outcome.notes == ("Newly declared: acme-core, boto, boto3.",)


def test_a_package_named_like_one_of_ours(gate):
    assert gate(needing("acme-tools"), {"src/acme_tools/__init__.py": ""}) == ["dependency-confusion"]


@pytest.mark.parametrize(
    "files",
    [
        {"requirements.txt": "--extra-index-url https://a.example/simple\n"},
        {"requirements.txt": "-i https://a.example/simple\n"},
        {"requirements.txt": "--find-links=https://a.example/simple\n"},
        needing(more='[[tool.uv.index]]\nurl = "https://a.example/simple"'),
        needing(more='[tool.uv]\nextra-index-url = ["https://a.example/simple"]'),
        needing(more='[[tool.poetry.source]]\nurl = "https://a.example/simple"'),
    ],
)
def test_a_new_index(gate, files):
    assert gate(files) == ["new-index"]
    assert gate(files, {"requirements-dev.txt": "-i https://a.example/simple\n"}) == []


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_requirements_as_windows_saves_them(gate, encoding):
    saved = "click==8\r\nreqeusts==2\r\n".encode(encoding)
    assert gate.places({"requirements.txt": saved, FILE: "import click\n"}) == [
        "requirements.txt:2 lookalike-dependency"
    ]


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("asyncio", "`asyncio` is in the standard library"),
        ("sklearn", "`sklearn` is the name to import. The package is `scikit-learn`."),
        ("requuests", "`requuests` is one slip away from `requests`"),
        ("reuests", "`reuests` is one slip away from `requests`"),
    ],
)
def test_a_lookalike_says_what_was_meant(gate, name, said):
    (finding,) = gate.findings(needing(name))
    assert finding.message.startswith(said)


def test_backports_short_names_and_the_usual_index_are_not_suspicious(gate):
    names = ("argparse", "configparser", "contextvars", "dataclasses", "ipaddress", "typing", "abcd", "rqeuestz")
    files = {**needing(*names, "abce"), "requirements.txt": "-i https://pypi.org/simple/"}
    assert gate(files, needing("abce")) == []


def test_a_new_index_is_shown_at_its_line_without_its_password(gate):
    (finding,) = gate.findings({"requirements.txt": "click\n-i https://me:pw@a.example/x"})
    assert (finding.line, finding.message.partition(",")[0]) == (2, "This adds the package index https://a.example/x")
    assert gate.places({"requirements.txt": "click\nAcme_Cora"}, needing("acme-core")) == [
        "requirements.txt:2 lookalike-dependency"
    ]


@pytest.mark.parametrize("package", ["python-vat", "pyvat", "django-vat", "vat-binary", "vat2", "vatpy"])
def test_a_declared_package_that_is_not_installed_is_known_by_its_spelling(gate, package):
    assert gate("import vat", needing(package)) == []
    assert gate("import at", needing(package)) == ["unknown-import"]


@pytest.mark.parametrize(
    ("files", "before"),
    [
        ({FILE: "import __main__, _typeshed, setuptools"}, {}),
        ({"src/shop/a.pyi": "import typing_extensions"}, {}),
        ({FILE: "import rich"}, {"pyproject.toml": None}),
        ({FILE: "import vat\nx = 1"}, {FILE: "import vat"}),
        ({FILE: "import tool"}, {"scripts/tool/main.py": ""}),
        ({FILE: "from shop import a\nimport shop.api_pb2_grpc"}, {"api.proto": ""}),
        ({"src/shop/json.py": None, "json.py": None}, {"json.py": "", FILE: "import json"}),
        ({"vat.py": None, **needing("vat")}, {"vat.py": "", FILE: "import vat"}),
        ({"src/shop/b.py": None, "src/shop/__init__.py": "b = 1"}, {"src/shop/b.py": "", FILE: "from shop import b"}),
        (needing(), {**needing("rich"), "tests/test_a.py": "import rich", FILE: "if TYPE_CHECKING:\n    import rich"}),
        (needing(), {**needing("dataclasses"), FILE: "import dataclasses"}),
        (needing("opencv-python-headless"), {**needing("opencv-python"), FILE: "import cv2"}),
    ],
)
def test_what_is_provided_after_all(gate, files, before):
    assert gate(files, before) == []


@pytest.mark.parametrize(
    ("files", "before", "said"),
    [
        ({FILE: "import pytest"}, {}, "`pytest` comes from `pytest`, which the project does not declare."),
        ({FILE: "import vat.rates"}, {}, "`vat.rates` is not in the standard library, this repository or a declared"),
        ({FILE: "import shop.api_pb2"}, {}, "There is no module `shop.api_pb2` in this repository."),
        ({"vat.py": None}, {"vat.py": "", FILE: "import vat"}, "This change removes `vat`, which is imported here."),
        (needing(), {**needing("a-b"), FILE: "import a_b\nimport a_b.c"}, "This change stops declaring `a-b`"),
        (needing(), {**needing("opencv-python"), FILE: "import cv2"}, "This change stops declaring `opencv-python`"),
        (
            {FILE: None, "src/shop/c/a.py": "from .b import x"},
            {FILE: "from .b import x", "src/shop/b.py": ""},
            "There is no module `shop.c.b`",
        ),
    ],
)
def test_what_is_missing_is_named(gate, files, before, said):
    (finding,) = gate.findings(files, before)
    assert finding.gate == GATE and finding.message.startswith(said)


def test_a_development_dependency_may_be_imported_late_or_where_it_already_was(gate):
    base = needing(more='[dependency-groups]\ndev = ["rich"]')
    assert (
        gate({FILE: "def f():\n    import rich", "src/shop/plugin.py": "import rich", "a.py": "import rich"}, base)
        == []
    )
    assert gate("import rich", {**base, "src/shop/b.py": "import rich"}) == []
    assert gate("import rich", {**base, "tests/test_a.py": "import rich"}) == ["undeclared-dependency"]


def test_a_model_may_not_rely_on_an_import_that_was_never_installed(gate):
    assert gate("import vat", {"src/shop/b.py": "import vat"}, task()) == ["unknown-import"]
    assert gate("import rich", {"src/shop/b.py": "import rich"}, task()) == []
