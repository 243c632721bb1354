import socket

import pytest

DOUBLE = "def double(n):\n    return n * 2\n"
WRONG = "def double(n):\n    return n * 3\n"
TEST = "from shop.maths import double\n\ndef test_double():\n    assert double(3) == 6\n"


@pytest.fixture
def tested(repo):
    repo.commit({"src/shop/maths.py": DOUBLE, "tests/test_maths.py": TEST})
    return repo


def test_a_change_answers_for_the_tests_that_it_breaks_and_not_for_old_failures(tested, check):
    tested.commit(
        {"tests/test_old.py": "def test_old():\n    assert 1 == 2\n", "pytest.ini": "[pytest]\naddopts = -x\n"}
    )
    tested.write({"src/shop/maths.py": WRONG, "tests/test_new.py": "import shop.absent\n"})
    state = tested.state()
    result = check("tests coverage mutation")
    assert (result.code, result.statuses) == (1, ["failed", "skipped", "skipped"])
    assert sorted((each["path"], each["line"], each["message"]) for each in result.findings) == [
        ("tests/test_maths.py", 4, "test_double failed: assert 9 == 6"),
        (
            "tests/test_new.py",
            1,
            "tests/test_new.py could not be loaded: ModuleNotFoundError: No module named 'shop.absent'",
        ),
    ]
    assert result["tests"]["notes"] == ["1 test failed before this change too: tests/test_old.py::test_old"]
    assert tested.state() == state


@pytest.mark.parametrize(
    "source",
    [
        "import os\nos._exit(0)\n",
        "import os\ndef double(n):\n    os._exit(0)\n",
        "import pytest\ndef double(n):\n    pytest.exit('done', returncode=0)\n",
    ],
)
def test_a_run_that_exits_with_status_0_has_not_passed(tested, check, source):
    tested.write({"src/shop/maths.py": source})
    result = check("tests")
    assert (result.code, [each["rule"] for each in result.findings]) == (1, ["tests-crashed"])


@pytest.mark.parametrize("options", ["", "False, reason='not here'", "raises=KeyError"])
def test_a_failure_that_its_mark_does_not_expect_is_explained(tested, check, options):
    marked = "import pytest\n" + TEST.replace("def ", f"@pytest.mark.xfail({options})\ndef ")
    tested.commit({"tests/test_maths.py": marked + "\ndef test_other():\n    assert double(0) == 0\n"})
    tested.write({"src/shop/maths.py": WRONG})
    found = [(each["line"], each["message"]) for each in check("tests").findings if each["rule"] == "test-failed"]
    assert found == ([(6, "test_double failed: assert 9 == 6")] if options else [])


def test_with_no_tests_the_gates_are_skipped_visibly(repo, check):
    repo.write({"src/shop/maths.py": DOUBLE})
    result = check("tests coverage mutation")
    assert result.code == 0
    assert {(gate["status"], gate["reason"]) for gate in result.values()} == {
        ("skipped", "the repository has no tests")
    }


def test_test_files_of_which_nothing_runs_are_no_pass(repo, check):
    repo.write({"src/shop/maths.py": DOUBLE, "tests/test_maths.py": TEST.replace("def test_", "def check_")})
    result = check("tests")
    assert result.code == 2
    assert "pytest ran no test" in result["tests"]["reason"]


def test_a_suite_that_does_not_start_is_an_error_unless_the_change_broke_it(tested, check):
    tested.write({"tests/conftest.py": "import psycopg\n"})
    assert check("tests").code == 1
    tested.commit({})
    tested.write({"src/shop/other.py": "A = 1\n"})
    for result in (check("tests"), check("tests", "--all")):
        assert (result.code, "No module named 'psycopg'" in result["tests"]["reason"]) == (2, True)


def test_a_missing_pytest_is_named(tested, check, site_packages):
    (site_packages / "pytest.pth").unlink()
    tested.write({"src/shop/maths.py": WRONG})
    result = check("tests")
    assert result.code == 2
    assert "pytest is not installed for" in result["tests"]["reason"]


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("import psycopg\n", "No module named 'psycopg'"),
        ("def test_db():\n    import psycopg\n", "No module named 'psycopg'"),
        ("def test_db(database):\n    pass\n", "fixture 'database' not found"),
        ("import os\ndef test_db():\n    os.environ['SHOP_DATABASE']\n", "SHOP_DATABASE"),
        ("import socket\ndef test_db():\n    socket.create_connection(('127.0.0.1', PORT))\n", "Connection refused"),
    ],
)
def test_a_test_that_cannot_run_is_not_excused_as_an_old_failure(tested, check, source, cause):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        tested.commit({"tests/test_db.py": source.replace("PORT", str(closed.getsockname()[1]))})
        tested.write({"src/shop/other.py": "A = 1\n"})
        result = check("tests")
    assert result.code == 2
    assert "cannot run, with or without this change" in result["tests"]["reason"]
    assert cause in result["tests"]["reason"]


def test_a_persons_tests_have_their_usual_environment_and_an_ignored_folder_can_be_granted(tested, check, monkeypatch):
    monkeypatch.setenv("SHOP_MODE", "on")
    test = """
        import os
        def test_data():
            assert open(".env").read() + os.environ["SHOP_MODE"] + open("data/big.txt").read() == "1on2"
    """
    tested.commit({".gitignore": ".env\ndata/\n", ".env": "1", "data/big.txt": "2", "tests/test_data.py": test})
    tested.write({"src/shop/other.py": "A = 1\n"})
    assert 'Grant `paths = ["data/big.txt"]` in [tool.sdd.sandbox]' in check("tests")["tests"]["reason"]
    tested.commit({"pyproject.toml": tested.read("pyproject.toml") + '[tool.sdd.sandbox]\npaths = ["data"]\n'})
    tested.write({"src/shop/other.py": "A = 2\n"})
    assert check("tests")["tests"]["passed"] == 2


def test_spec_first_work_passes_every_gate_until_its_task_is_ticked(repo, check):
    tasks = "- [ ] T1 Total it.\n  - writes: src/shop/total.py\n  - tests: tests/test_total.py\n"
    test = """
        from shop.contracts import Line
        from shop.total import total

        def test_total():
            assert total(Line()) == 1
    """
    contract = "class Line:\n    quantity: int = 1\n"
    repo.write({"specs/a/tasks.md": tasks, "tests/test_total.py": test, "src/shop/contracts.py": contract})
    result = check("tests coverage mutation")
    assert (result.code, result.statuses) == (0, ["skipped"] * 3)
    assert result["tests"]["reason"] == "every test belongs to an open task"
    assert "src/shop/contracts.py" in result["mutation"]["notes"][0]
    repo.write({"specs/a/tasks.md": tasks.replace("[ ]", "[x]")})
    assert check("tests").code == 1


def test_an_open_task_does_not_excuse_breaking_a_test_that_passed(tested, check):
    tasks = "- [ ] T1 Later.\n  - writes: src/shop/maths.py\n  - tests: tests/test_maths.py\n"
    tested.write({"specs/a/tasks.md": tasks, "src/shop/maths.py": WRONG})
    assert check("tests").code == 1


FINDER = """
import sys
from importlib.machinery import PathFinder

class Finder:
    def find_spec(name, path=None, target=None):
        return PathFinder.find_spec(name, [{folder!r}]) if name == "shop" else None

sys.meta_path.append(Finder)
"""


@pytest.mark.parametrize("kind", ["path", "finder"])
def test_an_editable_install_does_not_hide_a_broken_index(tested, check, site_packages, kind):
    folder = str(tested.root / "src")
    (site_packages / "shop_finder.py").write_text(FINDER.format(folder=folder))
    (site_packages / "shop.pth").write_text({"path": folder, "finder": "import shop_finder"}[kind])
    tested.stage({"src/shop/maths.py": WRONG})
    tested.write({"src/shop/maths.py": DOUBLE})
    assert [each["rule"] for each in check("tests", "--staged").findings] == ["test-failed"]


def test_an_import_from_the_work_tree_is_an_error(tested, check):
    tested.commit({"tests/conftest.py": f"import sys\nsys.path.insert(0, {str(tested.root / 'src')!r})\n"})
    tested.stage({"src/shop/maths.py": WRONG})
    tested.write({"src/shop/maths.py": DOUBLE})
    result = check("tests", "--staged")
    assert result.code == 2
    assert "from the work tree" in result["tests"]["reason"]


def test_a_test_that_runs_git_under_a_hook_leaves_the_index_alone(tested, check, monkeypatch):
    test = """
        import subprocess
        def test_git(tmp_path):
            (tmp_path / "stray").write_text("")
            subprocess.run("git init -q && git add -A", shell=True, check=True, cwd=tmp_path)
    """
    tested.stage({"tests/test_git.py": test})
    state, settings = tested.state(), tested.read(".git/config")
    monkeypatch.setenv("GIT_DIR", str(tested.root / ".git"))
    monkeypatch.setenv("GIT_INDEX_FILE", str(tested.root / ".git/index"))
    assert check("tests", "--staged")["tests"]["passed"] == 2
    assert (tested.state(), tested.read(".git/config")) == (state, settings)


def test_a_sample_project_does_not_shadow_a_module_and_sitecustomize_still_runs(
    tested, check, site_packages, monkeypatch
):
    monkeypatch.setenv("PYTHONPATH", str(site_packages))  # ahead of Debian's own sitecustomize
    (site_packages / "sitecustomize.py").write_text("import sys\nsys.customised = True\n")
    tested.write(
        {
            "examples/demo/pyproject.toml": "",
            "examples/demo/csv.py": "raise SystemExit\n",
            "tests/test_site.py": "import csv, sys\ndef test_site():\n    assert sys.customised and csv.reader\n",
        }
    )
    result = check("tests")
    assert (result.code, result["tests"]["passed"]) == (0, 2)


def test_the_figures_and_notes_of_a_run(tested, check):
    tasks = "- [ ] T1 Later.\n  - writes: src/shop/b.py\n  - tests: tests/test_b.py\n"
    unittest = "import unittest\nclass A(unittest.TestCase):\n    def test_a(self):\n        self.assertTrue(1)\n"
    tested.write({"specs/a/tasks.md": tasks, "tests/test_b.py": "import shop.b\n", "tests.py": unittest})
    gate = check("tests")["tests"]
    assert (gate["status"], gate["passed"], gate["failed"]) == ("passed", 2, 1)
    assert gate["notes"] == ["1 test of open tasks pending: tests/test_b.py"]


def test_a_crash_names_the_test_that_was_running(tested, check):
    tested.write({"src/shop/maths.py": "import os\ndef double(n):\n    os._exit(0)\n"})
    (finding,) = check("tests").findings
    assert (finding["gate"], finding["path"]) == ("tests", "tests/test_maths.py")
    assert (
        finding["message"] == "The test run did not finish: the process ended during tests/test_maths.py::test_double."
    )
    assert check("coverage")["coverage"]["reason"].startswith("The test run did not finish: the process ended")
