"""The published packages that the mutation benchmarks run on, each set up once in a cache folder."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks import environments

HOME = environments.HOME / "mutation"
TOOLS = ("pytest==9.2.0", "mutmut==3.10.0")
SDD = str(Path(sys.executable).with_name("sdd"))


class Measured(NamedTuple):
    seconds: float
    mutants: list[dict[str, Any]]


@dataclass(frozen=True)
class Package:
    name: str
    version: str
    source: str  # for mutmut's `source_paths`; sdd gets no settings
    shards: int  # the reference runner is slow, so it takes one of this many
    needs: tuple[str, ...] = ()
    mutmut: dict[str, list[str]] = field(default_factory=dict)  # further settings that it needs to run

    @property
    def folder(self) -> Path:
        return HOME / self.name / "repo"

    @property
    def venv(self) -> Path:
        return HOME / self.name / "venv"

    @property
    def cache(self) -> Path:
        return HOME / self.name / "cache"

    def report(self, label: str) -> Path:
        return HOME / self.name / f"{label}.json"

    def mutants(self, label: str) -> list[dict[str, Any]]:
        outcome = json.loads(self.report(label).read_text())["gates"][0]["outcome"]
        if any(note.startswith("Time ran out") for note in outcome["notes"]):
            sys.exit(f"{self.name}: time ran out before every mutant was run.")
        return list(outcome["mutants"])

    def run(self, *command: str | Path, check: bool = True) -> subprocess.CompletedProcess[str]:
        """As a developer would: in the package's environment, outside CI, with bytecode caches allowed."""
        env = {name: value for name, value in os.environ.items() if name not in ("CI", "PYTHONDONTWRITEBYTECODE")}
        env |= {
            "VIRTUAL_ENV": str(self.venv),
            "PATH": f"{self.venv / 'bin'}{os.pathsep}{env['PATH']}",
            "SDD_CACHE_DIR": str(self.cache),
        }
        done = subprocess.run(command, cwd=self.folder, env=env, capture_output=True, text=True)
        if check and done.returncode:
            sys.exit(f"{' '.join(map(str, command))} failed:\n{done.stdout[-3000:]}{done.stderr[-3000:]}")
        return done

    def prepare(self) -> None:
        """A git repository of the sdist, installed as editable. Later calls put it back as it was, with no caches."""
        if not (self.folder / ".git").exists():
            self._install()
        self.run("git", "reset", "-q", "--hard", "published")
        self.run("git", "clean", "-qfdx")
        shutil.rmtree(self.cache, ignore_errors=True)

    def _install(self) -> None:
        shutil.rmtree(self.folder.parent, ignore_errors=True)
        self.folder.mkdir(parents=True)
        environments.uv("venv", "--python", sys.executable, self.venv)
        pip = environments.environment("pip", "pip") / "bin" / "pip"
        with tempfile.TemporaryDirectory() as downloads:
            pin = f"{self.name}=={self.version}"
            self.run(pip, "download", "--no-deps", "--no-binary", self.name, "--dest", downloads, pin)
            self.run("tar", "xf", next(Path(downloads).iterdir()), "--strip-components=1", "--no-same-owner")
        self.run("uv", "pip", "install", "--compile-bytecode", *TOOLS, *self.needs, "--editable", ".")
        self.run("git", "init", "-q")
        self.run("git", "add", "--force", ".")  # an sdist holds built files that its own .gitignore leaves out
        self.commit("Publish")
        self.run("git", "tag", "published")

    def commit(self, message: str) -> None:
        self.run("git", "add", "-A")
        self.run("git", "-c", "user.name=Benchmark", "-c", "user.email=b@example.com", "commit", "-qm", message)

    def sdd(self, label: str, *options: str) -> Measured:
        """Times the mutation gate from the command line, and keeps its report under this label."""
        started = time.perf_counter()
        done = self.run(SDD, "check", "--gate=mutation", f"--report=shard={self.report(label)}", *options, check=False)
        seconds = time.perf_counter() - started
        if done.returncode > 1:
            sys.exit(done.stdout + done.stderr)
        return Measured(seconds, self.mutants(label))


# Coverage would only slow mutmut down, and this test fails when mutmut runs it a second time in one process.
_SEMVER = {
    "also_copy": [".pytest.ini", "docs"],
    "pytest_add_cli_args": ["--no-cov", "-k", "not test_should_process_parsed_cli_arguments"],
}
PACKAGES = {
    each.name: each
    for each in (
        Package("itsdangerous", "2.2.0", "src", 10, ("freezegun",)),
        Package("cachetools", "5.5.2", "src", 14),
        Package("inflection", "0.5.1", "inflection", 9, mutmut={"also_copy": ["test_inflection.py"]}),
        Package("semver", "3.0.4", "src", 16, ("pytest-cov",), _SEMVER),
        Package("isodate", "0.7.2", "src", 16),
        Package("uritemplate", "4.2.0", "uritemplate", 8),
        Package("hyperframe", "6.1.0", "src", 12),
        Package("w3lib", "2.3.1", "w3lib", 30),
        Package("cssselect", "1.3.0", "cssselect", 30, ("lxml",)),
        Package("wsproto", "1.2.0", "src", 30),
        Package("jaraco.functools", "4.1.0", "jaraco", 8, ("jaraco.classes",)),
        Package("click", "8.5.1", "src", 400),
    )
}
COMPARED = [name for name in PACKAGES if name not in ("jaraco.functools", "click")]  # with mutmut
