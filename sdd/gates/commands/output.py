"""What a gate's command said: SARIF, JUnit XML, or lines that fit a pattern."""

import json
import posixpath
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote
from xml.etree import ElementTree

from sdd.core import limits
from sdd.core.finding import Finding
from sdd.core.rules import DeclaredGate
from sdd.core.text import shorten
from sdd.workspace.sandbox import Finished
from sdd.workspace.tree import Tree

_Locate = Callable[[str], str]


class Case(NamedTuple):
    id: str  # `path::title`, or the path of a file that could not be loaded
    outcome: str  # passed, failed or skipped
    message: str = ""
    detail: str = ""


@dataclass(frozen=True)
class Report:
    findings: tuple[Finding, ...] = ()
    cases: tuple[Case, ...] = ()
    output: str = ""
    problem: str = ""  # why it cannot be trusted
    incomplete: str = ""  # a line which shows that the tool stopped early
    checked: frozenset[str] = frozenset()  # if the tool says which files it checked

    def __add__(self, other: "Report") -> "Report":
        first = self if self.problem else other
        return replace(
            first,
            findings=self.findings + other.findings,
            cases=self.cases + other.cases,
            incomplete=self.incomplete or other.incomplete,
            checked=self.checked | other.checked,
        )


def read(gate: DeclaredGate, done: Finished, written: Path, snapshot: Path, folder: str, tree: Tree) -> Report:
    """A command that fails and names no fault has not passed."""
    here = "|".join(re.escape(str(each)) for each in sorted({snapshot, snapshot.resolve()}, reverse=True))

    def plain(text: str) -> str:
        return re.sub(f"(?:{here})/", "", re.sub(r"\x1b\[[\d;]*m", "", text)).replace("\r\n", "\n")

    def locate(said: str) -> str:
        paths = [posixpath.normpath(each + said.replace("\\", "/")) for each in (folder, "")]
        return next((path for path in paths if path in tree), paths[0])

    lines = plain(done.output).split("\n")
    listed = {line: found["path"] for line in lines if gate.checked and (found := re.match(gate.checked, line))}
    text = output = "\n".join(line for line in lines if line not in listed)
    if done.stopped or done.code not in gate.exits:
        problem = f"it was stopped because {done.stopped}" if done.stopped else f"it exited with status {done.code}"
        return Report(output=output, problem=problem)
    if any("{report}" in each for each in gate.run):
        if written.is_symlink() or not written.is_file() or written.stat().st_size > 5 * limits.OUTPUT_BYTES:
            return Report(output=output, problem="it wrote no report that can be read")
        text = plain(written.read_text("utf-8-sig", "replace"))
    try:
        if gate.output == "junit":
            report = Report(cases=tuple(_junit(text, locate, tree)))
        else:
            report = Report(tuple((_sarif if gate.output == "sarif" else _lines)(gate, text, locate)))
    except (ValueError, LookupError, TypeError, AttributeError, ElementTree.ParseError) as error:
        return Report(output=output, problem=f"its output is not a complete report in {gate.output} ({error})")
    stops = [line for line in text.split("\n") if re.match(gate.incomplete, line)] if gate.incomplete else []
    is_explained = report.findings or stops or any(each.outcome == "failed" for each in report.cases)
    problem = f"it exited with status {done.code}, and named no fault" if done.code and not is_explained else ""
    if gate.output == "junit" and not report.cases:
        problem = problem or "it ran no test"
    incomplete, checked = shorten("".join(stops[:1]), 400), frozenset(map(locate, listed.values()))
    return replace(report, output=output, problem=problem, incomplete=incomplete, checked=checked)


def _lines(gate: DeclaredGate, text: str, locate: _Locate) -> list[Finding]:
    """The indented lines below a finding are its detail."""
    found: list[Finding] = []
    current, is_open = "", False
    for line in text.split("\n"):
        if fits := re.match(gate.pattern, line):
            parts = fits.groupdict()
            path, message = parts.get("path") or current, shorten((parts.get("message") or line).strip(), 1000)
            rule, number = parts.get("rule") or gate.name, int(parts.get("line") or 0)
            found.append(Finding(gate.name, rule, path and locate(path), number, message, origin=gate.origin))
            is_open = True
        elif gate.heading and (heading := re.match(gate.heading, line)):
            current, is_open = heading["path"], False
        elif is_open := is_open and line[:1].isspace() and len(found[-1].detail) < 1500:
            found[-1] = replace(found[-1], detail=f"{found[-1].detail}\n{line.strip()}".strip())
    return found


def _sarif(gate: DeclaredGate, text: str, locate: _Locate) -> Iterator[Finding]:
    start = re.search(r"(?m)^\{", text)  # a tool may log before and after its report
    log = json.JSONDecoder().raw_decode(text, start.start() if start else 0)[0]
    if not log["runs"]:
        raise ValueError("it has no run")
    for run in log["runs"]:
        if any(each.get("executionSuccessful") is False for each in run.get("invocations", ())):
            raise ValueError("it says that the tool failed")
        rules = {each["id"]: each for each in run.get("tool", {}).get("driver", {}).get("rules", ())}
        for result in run["results"]:
            name = result.get("ruleId") or result.get("rule", {}).get("id") or gate.name
            level = result.get("level") or rules.get(name, {}).get("defaultConfiguration", {}).get("level")
            is_suppressed = any(
                each.get("status", "accepted") == "accepted" for each in result.get("suppressions") or ()
            )
            if result.get("kind", "fail") == "fail" and level != "none" and not is_suppressed:
                path, line = _place(result, run)
                message = shorten(str(result["message"].get("text") or name), 1000)
                finding = Finding(gate.name, str(name), path and locate(path), line, message, origin=gate.origin)
                yield replace(finding, advisory=level == "note")


def _place(result: dict[str, Any], run: dict[str, Any]) -> tuple[str, int]:
    place = (result.get("locations") or [{}])[0].get("physicalLocation", {})
    file = place.get("artifactLocation", {})
    uri = file.get("uri") or ("index" in file and run["artifacts"][file["index"]]["location"]["uri"]) or ""
    return unquote(re.sub(r"^file:(//)?", "", uri)), int(place.get("region", {}).get("startLine", 0))


def _junit(text: str, locate: _Locate, tree: Tree) -> Iterator[Case]:
    seen: Counter[str] = Counter()
    # Any element, because Node's runner puts a test that has no suite straight under <testsuites>.
    for suite in ElementTree.fromstring(text[max(0, text.find("<testsuite")) : text.rfind(">") + 1]).iter():
        for case in suite.findall("testcase"):
            named = [each for each in (case.get("file"), case.get("classname"), suite.get("name")) if each]
            path = next((each for each in map(locate, named) if each in tree), "".join(named[:1]))
            title = case.get("name", "")
            name = path if locate(title) == path else f"{path}::{title}"
            seen[name] += 1
            if name != path and seen[name] > 1:  # titles may repeat, and one's outcome must not stand for another's
                name += f"[{seen[name]}]"
            if faults := [*case.findall("failure"), *case.findall("error")]:
                detail = (faults[0].text or "").strip()
                yield Case(name, "failed", faults[0].get("message") or detail.partition("\n")[0], detail)
            else:
                yield Case(name, "skipped" if case.find("skipped") is not None else "passed")
