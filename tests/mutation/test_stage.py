"""The copy, environment and confinement that code runs with."""

import os
from dataclasses import replace

import pytest
from gating import task

from sdd.core.task import Brief
from sdd.gates.change import Options
from sdd.gates.suite.stage import stage
from sdd.pipeline.check import change_between
from sdd.workspace.project import Project

GRANTS = """
[tool.sdd.sandbox]
env = ["PASSED", "SET=a=b", "ABSENT"]
paths = ["data", "/granted"]
writable = ["/out"]
sockets = ["run.sock"]
ports = [5432]
memory-mb = 99
"""
IGNORED = ("src/shop/_version.py", "a_pb2.py", "data/rows.csv", ".env", "a.pyc", "build/b.txt")


@pytest.fixture
def change(repo, monkeypatch):
    repo.commit({"pyproject.toml": repo.read("pyproject.toml") + GRANTS, ".gitignore": "\n".join([*IGNORED, "build"])})
    repo.write(dict.fromkeys(IGNORED, ""))
    for name in ("PASSED", "PRIVATE", "GIT_AUTHOR_NAME", "LANG", "LC_ALL", "TZ", "PYTHONDONTWRITEBYTECODE"):
        monkeypatch.setenv(name, "C")
    monkeypatch.setenv("PYTHONPATH", str(repo.root / "lib"))
    with Project(repo.root) as project:
        tree = project.work_tree()
        yield change_between(project, tree, tree, Options(()))


def copied(where):
    return [path for path in IGNORED if (where.snapshot.folder / path).exists()]


def test_a_models_code_gets_only_what_is_granted(change, repo):
    with stage(replace(change, brief=Brief(task(), (), (), ())), change.after) as where:
        env, policy, folder = where.env, where.policy, where.snapshot.folder
        assert copied(where) == list(IGNORED[:3])
    assert [env.get(name) for name in ("PASSED", "SET", "LANG", "LC_ALL", "TZ")] == ["C", "a=b", "C", "C", "C"]
    assert env.keys().isdisjoint(("PRIVATE", "ABSENT")) and env["PATH"].endswith(":/usr/local/bin:/usr/bin:/bin")
    assert (env["HOME"], env["TMPDIR"], env["PYTHONHASHSEED"]) == (str(where.temp), str(where.temp), "0")
    assert env["GIT_CEILING_DIRECTORIES"] == str(folder.parent) and not folder.exists()
    assert (policy.write, policy.ports) == ((str(folder), str(where.temp), "/out"), (5432,))
    assert (policy.sockets, policy.memory_mb) == ((str(repo.root / "run.sock"),), 99)
    assert "/granted" in policy.read and str(repo.root) not in policy.read and not policy.writes_only


def test_a_persons_code_runs_as_usual_and_only_its_mutants_are_confined(change):
    with stage(change, change.after) as plain, stage(change, change.after, mutated=True) as mutated:
        assert copied(plain) == list(IGNORED[:4]) and plain.snapshot.folder != mutated.snapshot.folder
    assert plain.policy is None and mutated.policy.writes_only and "/out" in mutated.policy.write
    assert (plain.env["PRIVATE"], plain.env["PYTHONDONTWRITEBYTECODE"]) == ("C", "C")
    assert "PYTHONDONTWRITEBYTECODE" not in mutated.env
    search, folder = plain.env["PYTHONPATH"].split(os.pathsep)[2:], plain.snapshot.folder
    assert search == [str(each) for each in (folder / "lib", folder, folder / "src", change.project.root / "lib")]
    with stage(replace(change, options=Options((), sandbox=False)), change.after, mutated=True) as free:
        assert free.policy is None
