"""The mutation-testing-report schema, which Stryker's viewers open."""

import json
from typing import Any

from sdd import __version__
from sdd.core.finding import Verdict
from sdd.core.paths import file_of

_STATUS = {"killed": "Killed", "timeout": "Timeout", "survived": "Survived", "uncovered": "NoCoverage"}


def render(verdict: Verdict) -> str:
    files: dict[str, Any] = {}
    tests: dict[str, dict[str, None]] = {}
    required = 0
    for gate in verdict.gates:
        for number, each in enumerate(gate.outcome.mutants):
            entry = files.setdefault(
                each.path, {"language": "python", "source": gate.outcome.sources[each.path], "mutants": []}
            )
            named = [name for name in each.tests if "::" in name]
            entry["mutants"].append(
                {
                    "id": str(number),
                    "mutatorName": each.operator,
                    "replacement": each.replacement,
                    "location": {
                        "start": {"line": each.span[0], "column": each.span[1]},
                        "end": {"line": each.span[2], "column": each.span[3]},
                    },
                    "status": _STATUS[each.status],
                    "coveredBy" if each.status == "survived" else "killedBy": named,
                }
            )
            for name in named:
                tests.setdefault(file_of(name), {})[name] = None
            required = max(required, int(each.threshold))
    report = {
        "schemaVersion": "2",
        "framework": {"name": "sdd", "version": __version__},
        "thresholds": {"high": required, "low": required},
        "files": files,
        "testFiles": {file: {"tests": [{"id": name, "name": name} for name in names]} for file, names in tests.items()},
    }
    return json.dumps(report) + "\n"
