"""mypy with no resident checker: its forks, its cache, and the record of old errors."""

import os
import subprocess
import sys
import venv

import pytest

from sdd.gates.change import Options
from sdd.pipeline.check import check_uncommitted
from sdd.workspace.project import Project

# It notes each process that checks a call of `mark`, and ends the one that the file `stop` asks for.
PLUGIN = """
import os, time
from pathlib import Path
from mypy.plugin import Plugin

NOTES, FIRST = Path(os.environ["NOTES"]), os.getpid()

class Marks(Plugin):
    def get_function_hook(self, name):
        if name.endswith(".mark"):
            (NOTES / str(os.getpid())).touch()
            time.sleep(0.02)
            if (NOTES.parent / ("stop" if os.getpid() == FIRST else "stop-forks")).exists():
                assert not os.environ.get("CRASH")
                os._exit(9)

def plugin(version):
    return Marks
"""
MARK = "def mark(n: int) -> int:\n    return n\n"
USER = "from shop.marks import mark\n\n\ndef use() -> {}:\n    return mark(1)\n"
needs_two_cores = pytest.mark.skipif(os.cpu_count() < 2 or not hasattr(os, "fork"), reason="mypy would not fork")


@pytest.fixture
def notes(tmp_path, monkeypatch):
    (folder := tmp_path / "notes").mkdir()
    monkeypatch.setenv("NOTES", str(folder))
    return folder


@pytest.fixture
def check(repo, notes):
    """Stages files, and gives the findings, or None if the gate errors."""
    settings = "[mypy]\nfiles = src\nplugins = tools/marks.py\n"
    repo.commit({"mypy.ini": settings, "tools/marks.py": PLUGIN, "src/shop/marks.py": MARK})

    def findings(files):
        repo.stage(files)
        for note in notes.iterdir():
            note.unlink()
        with Project(repo.root) as project:
            verdict = check_uncommitted(project, Options(("types",)), staged=True)
        return None if verdict.status == "errored" else [(each.path, each.line) for each in verdict.findings]

    return findings


@needs_two_cores
@pytest.mark.parametrize("forks_die", [False, True])
def test_a_large_check_is_shared_with_forks_and_agrees_with_mypy(repo, check, notes, tmp_path, forks_die):
    if forks_die:
        (tmp_path / "stop-forks").touch()
    padding = f"# {forks_die} {'.' * 30_000}\n"
    texts = [f"import shop.part{at ^ 1}\n{USER.format('str' if at % 3 else 'int')}{padding}" for at in range(12)]
    files = {f"src/shop/part{at}.py": text for at, text in enumerate(texts)}
    found = check(files)
    assert len(list(notes.iterdir())) > 1
    command = [sys.executable, "-m", "mypy", "--no-error-summary", "--cache-dir", os.environ["MYPY_CACHE_DIR"]]
    lines = subprocess.run(command, cwd=repo.root, capture_output=True, text=True).stdout.splitlines()
    assert len(lines) == 8
    assert found == sorted((line.split(":")[0], int(line.split(":")[1])) for line in lines)
    assert (check({}), list(notes.iterdir())) == (found, [])  # from the cache, which the forks wrote to as well


@pytest.mark.parametrize(
    "setting", ["", "[mypy-shop.marks]\nlocal_partial_types = false\n"], ids=["in phases", "by mypy's own driver"]
)
@pytest.mark.parametrize("crash", ["", "1"], ids=["killed", "crashed"])
def test_a_stopped_run_leaves_no_false_pass_in_the_cache(repo, check, tmp_path, monkeypatch, setting, crash):
    monkeypatch.setenv("CRASH", crash)
    if setting:
        monkeypatch.delenv("MYPY_CACHE_DIR")
    repo.commit({"mypy.ini": repo.read("mypy.ini") + setting})
    assert check({"src/shop/use.py": USER.format("int")}) == []
    (tmp_path / "stop").touch()
    assert check({"src/shop/use.py": USER.format("str")}) is None
    (tmp_path / "stop").unlink()
    assert check({}) == [("src/shop/use.py", 5)]


def test_errors_that_an_earlier_check_found_need_no_second_run(repo, check, notes):
    def commit(files):
        found, runs = check(files), len(list(notes.iterdir()))
        repo.commit({"README.md": f"{files}"})
        return found, runs

    repo.commit({"src/shop/use.py": USER.format("str")})
    assert commit({"src/shop/marks.py": MARK.replace("int)", "int, m: int = 0)")}) == ([], 2)
    assert commit({"src/shop/marks.py": MARK.replace("int)", "int, m: int = 0)") + "    pass\n"}) == ([], 0)
    assert commit({"src/shop/marks.py": MARK.replace("int)", "int, k: int = 0)")}) == ([], 1)
    # Once it is mended, the same error is new again.
    assert commit({"src/shop/marks.py": "def mark(n: int) -> str:\n    return ''\n"}) == ([], 1)
    assert commit({"src/shop/marks.py": MARK}) == ([("src/shop/use.py", 5)], 2)
    # The run on the base has left the cache as it was.
    assert commit({"src/shop/extra.py": "import shop.use\n"}) == ([], 0)


@pytest.mark.parametrize("warm", [False, True], ids=["cold", "warm"])
@pytest.mark.parametrize("broken", ["def f(\n", "break\n"])
def test_an_old_unreadable_file_excuses_only_what_it_may_have_caused(repo, warm, broken):
    header = "from shop.broken import Base, f\n"
    repo.commit({"mypy.ini": "[mypy]\nstrict = true\n", "src/shop/broken.py": broken, "src/shop/near.py": header})
    repo.commit({"src/shop/far.py": "from typing import Any\nBase: Any\nf: Any\n"})
    code = "class A(Base):\n    def __init__(self) -> object: ...\ndef g() -> int:\n    return f()\n"
    repo.stage({path: repo.read(path) + code for path in ("src/shop/far.py", "src/shop/near.py")})
    with Project(repo.root, warm=warm) as project:
        verdict = check_uncommitted(project, Options(("types",)), staged=True)
    found = {(each.path.rpartition("/")[2], each.line, each.rule) for each in verdict.findings}
    assert {each for each in found if each[2] != "empty-body"} == {
        ("far.py", 4, "misc"),
        ("far.py", 5, "misc"),
        ("far.py", 7, "no-any-return"),
        ("near.py", 3, "misc"),
    }


@pytest.mark.parametrize("warm", [False, True], ids=["cold", "warm"])
def test_a_file_with_an_ordinary_error_is_not_set_aside_with_the_one_that_stops_mypy(repo, warm):
    repo.commit({"src/shop/marks.py": MARK + "old: str = 1\n", "src/shop/broken.py": "import shop.marks\nbreak\n"})
    repo.stage(
        {
            "src/shop/use.py": USER.format("str") + "import shop.broken\n",
            "src/shop/marks.py": MARK + "old: str = 1\nA = 1\n",
        }
    )
    with Project(repo.root, warm=warm) as project:
        verdict = check_uncommitted(project, Options(("types",)), staged=True)
    assert [(each.path, each.rule) for each in verdict.findings] == [("src/shop/use.py", "return-value")]


@pytest.mark.parametrize("warm", [False, True], ids=["cold", "warm"])
def test_an_edit_to_an_old_unreadable_file_excuses_no_more(repo, warm):
    repo.commit({"src/shop/broken.py": "break\n"})
    near = "import shop.broken\nclass A:\n    def __init__(self) -> object:\n        return 1\n"
    repo.stage({"src/shop/broken.py": "break\nA = 1\n", "src/shop/near.py": near})
    with Project(repo.root, warm=warm) as project:
        verdict = check_uncommitted(project, Options(("types",)), staged=True)
    assert [(each.path, each.line, each.rule) for each in verdict.findings] == [("src/shop/near.py", 3, "misc")]


@pytest.mark.slow
@pytest.mark.parametrize("version", ["1.0.1", "1.13.0", "1.18.2", "2.0.0"])
@pytest.mark.parametrize("warm", [False, True], ids=["cold", "warm"])
def test_a_project_s_older_mypy_finds_each_new_error(repo, tmp_path, monkeypatch, version, warm):
    venv.create(tmp_path / "venv", symlinks=True)
    monkeypatch.setenv("VIRTUAL_ENV", str(tmp_path / "venv"))
    (folder,) = (tmp_path / "venv").glob("lib/*/site-packages")
    subprocess.run([sys.executable, "-m", "pip", "install", "--target", folder, f"mypy=={version}"], check=True)
    settings = "[mypy]\nlocal_partial_types = true\n"
    repo.commit({"mypy.ini": settings, "src/shop/marks.py": MARK, "src/shop/use.py": USER.format("int")})
    with Project(repo.root, warm=warm) as project:
        for parameters, places in [("n: str", ["marks", "use"]), ("n: int, m: int", ["use"]), ("m: int", ["marks"])]:
            repo.stage({"src/shop/marks.py": MARK.replace("n: int", parameters)})
            verdict = check_uncommitted(project, Options(("types",)), staged=True)
            assert [each.path for each in verdict.findings] == [f"src/shop/{name}.py" for name in places]
