"""sdd's mutation score on its own code, from a seeded share of each area's mutants.

python -m benchmarks.mutation.itself [AREA]...
"""

import json
import os
import subprocess
import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.environments import CHECKOUT
from benchmarks.measuring import print_table
from sdd.evals.statistics import wilson

# Each area's share, and its parts: code under sdd/, and the tests that may kill its mutants. Other tests would only
# raise the score, and a survivor would have to wait for them all. sdd/gates/guest is left out, as it runs in
# interpreters that the trace does not follow.
AREAS = {
    "breaker": (1, {"pipeline/breaker.py": "generate/test_breaker.py"}),
    "hub": (40, {"hub": "hub specs/test_contract_* specs/test_spec_formats.py specs/test_command_*"}),
    "gates": (
        120,
        {
            "gates/tamper gates/dependencies gates/[_lnr]*.py gates/change.py gates/contracts.py gates/fixes.py "
            "gates/scope.py gates/secrets.py gates/syntax.py gates/tool_settings.py": (
                "gates/test_[!t]* gates/test_tamper* specs/test_command_gates.py specs/test_typescript.py"
            ),
            "gates/commands gates/ticks gates/typefiles gates/healing.py": (
                "specs/test_command_* specs/test_contract_types.py specs/test_type_forms.py specs/test_proof.py "
                "specs/test_status.py specs/test_sync.py"
            ),
            "gates/types": "gates/test_types_* gates/test_skipping.py resident/test_warm_equals_cold.py",
            "gates/tests.py gates/coverage.py gates/suite gates/mutation": "gates/test_skipping.py mutation",
        },
    ),
}


def _files(folder: str, patterns: str) -> list[str]:
    return [str(path.relative_to(CHECKOUT)) for each in patterns.split() for path in (CHECKOUT / folder).glob(each)]


def measure(folder: Path, code: list[str], tests: list[str], shares: int) -> Counter[str]:
    def git(*words: str | Path) -> None:
        subprocess.run(["git", "-c", "user.name=b", "-c", "user.email=b@example.com", *words], cwd=folder, check=True)

    git("clone", "-q", CHECKOUT, ".")
    manifest = folder / "pyproject.toml"
    manifest.write_text(manifest.read_text().replace('testpaths = ["tests"]', f"testpaths = {json.dumps(tests)}"))
    git("rm", "-qr", *code)
    git("commit", "-qam", "Leave the area out, so that each of its lines is new")
    git("checkout", "-q", "HEAD~", "--", *code)
    report = CHECKOUT / ".sdd" / f"mutants-{Path(code[0]).stem}.json"
    report.parent.mkdir(exist_ok=True)
    options = ["--gate=mutation", f"--shard=1/{shares}", f"--report=shard={report}"]
    variables = os.environ | {"VIRTUAL_ENV": sys.prefix}
    done = subprocess.run(
        [sys.executable, "-Pm", "sdd", "check", *options], cwd=folder, env=variables, stdout=sys.stderr
    )
    if done.returncode > 1:
        sys.exit(done.returncode)
    figures = json.loads(report.read_text())["gates"][0]["outcome"]["figures"]
    return Counter({name: figures[name] for name in ("killed", "survived", "uncovered")})


def _row(area: str) -> tuple[str, ...]:
    (shares, parts), found = AREAS[area], Counter[str]()
    for code, tests in parts.items():
        with TemporaryDirectory() as scratch:
            found += measure(Path(scratch), _files("sdd", code), sorted(_files("tests", tests)), shares)
    killed, run = found["killed"], found.total()
    low, high = wilson(killed, run)
    return area, f"1 in {shares}", f"{killed} of {run}", f"{killed / run:.0%} ({low:.0%} to {high:.0%})"


if __name__ == "__main__":
    print_table(("Area", "Share", "Killed", "Score (95% interval)"), map(_row, sys.argv[1:] or AREAS))
