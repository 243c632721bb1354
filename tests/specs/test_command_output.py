"""Reading what a gate's command said."""

import json

import pytest
from gating import tree_of

from sdd.gates.commands.output import Case, Report, read
from sdd.hub.additions import declared_gate
from sdd.hub.schema import GateEntry
from sdd.workspace.sandbox import Finished


@pytest.fixture
def said(project, tmp_path):
    tree = tree_of(project, {"web/a b.js": "", "top.js": ""})

    def report(text, code=0, stopped="", **entry):
        gate = declared_gate(GateEntry(name="g", run="tool", **entry), "hub:1", ())
        return read(
            gate, Finished(code, text.replace("ROOT", str(tmp_path)), stopped), tmp_path, tmp_path, "web/", tree
        )

    return report


def places(report):
    return [(each.path, each.line, each.rule, each.message) for each in report.findings]


def test_lines(said):
    text = "\x1b[1;31m./a b.js:3:9: first \x1b[0m\r\n  why\n\tmore\ndone\n  not detail\n"
    report = said(f"{text}ROOT/top.js:1: 2nd\nx\\new.js:2: 3rd", 1)
    assert places(report) == [
        ("web/a b.js", 3, "g", "first"),
        ("top.js", 1, "g", "2nd"),
        ("web/x/new.js", 2, "g", "3rd"),
    ]
    assert [(each.detail, each.origin) for each in report.findings[:2]] == [("why\nmore", "hub:1"), ("", "hub:1")]
    assert (report.problem, report.incomplete, report.checked) == ("", "", set())


def test_a_path_that_is_coloured_in_parts(said):
    assert places(said("\x1b[2mROOT\x1b[0m/top.js:1: a")) == [("top.js", 1, "g", "a")]


def test_lines_under_a_heading(said):
    report = said(
        "- early\n# top.js\n  aside\n- [r1] late",
        pattern=r"- (\[(?P<rule>.*)\])?(?P<message>.*)",
        heading="# (?P<path>.*)",
    )
    assert places(report) == [("", 0, "g", "early"), ("top.js", 0, "r1", "late")]
    assert not report.findings[0].detail


def sarif(*results, **run):
    return "log\n" + json.dumps({"runs": [{"results": results, **run}]}) + "\nlog"


def test_sarif(said):
    def result(text, file=None, **more):
        place = {"physicalLocation": {"artifactLocation": file, "region": {"startLine": 4}}}
        return {"message": {"text": text}, **({"locations": [place]} if file else {}), **more}

    results = (
        result("a", {"uri": "file://ROOT/web/a%20b.js"}, ruleId="plain"),
        result("b", {"index": 0}, rule={"id": "soft"}),
        result("", ruleId="soft", level="error", suppressions=[{"status": "rejected"}]),
        result("d"),
        *(result("no", **each) for each in ({"level": "none"}, {"kind": "pass"}, {"suppressions": [{}]})),
    )
    driver = {"rules": [{"id": "soft", "defaultConfiguration": {"level": "note"}}, {"id": "plain"}]}
    artifacts, invocations = [{"location": {"uri": "top.js"}}], [{"executionSuccessful": True}]
    report = said(
        sarif(*results, tool={"driver": driver}, artifacts=artifacts, invocations=invocations), output="sarif"
    )
    assert places(report) == [
        ("web/a b.js", 4, "plain", "a"),
        ("top.js", 4, "soft", "b"),
        ("", 0, "soft", "soft"),
        ("", 0, "g", "d"),
    ]
    assert [each.advisory for each in report.findings] == [False, True, False, False]


def test_junit(said):
    text = """log <testsuites><testsuite name="top.js">
        <testcase file="a b.js" classname="x" name="same"><failure message="No.">at 1</failure></testcase>
        <testcase classname="a b.js" name="same"><skipped/></testcase>
        <testcase classname="Suite" name="top.js"><error> Broken\nbadly </error></testcase>
        </testsuite><testcase classname="pkg" name="fine"/></testsuites> log"""
    assert said(text, 1, output="junit").cases == (
        Case("pkg::fine", "passed"),
        Case("web/a b.js::same", "failed", "No.", "at 1"),
        Case("web/a b.js::same[2]", "skipped"),
        Case("top.js", "failed", "Broken", "Broken\nbadly"),
    )


@pytest.mark.parametrize(
    ("text", "options", "problem"),
    [
        ("top.js:1: a", {"stopped": "it hung"}, "it was stopped because it hung"),
        ("top.js:1: a", {"code": 2}, "it exited with status 2"),
        ("top.js:1: a", {"code": 2, "exits": [2]}, ""),
        ("gave up", {"code": 1, "incomplete": "gave"}, ""),
        ('{"runs": []}', {"output": "sarif"}, "(it has no run)"),
        (sarif(invocations=[{"executionSuccessful": False}]), {"output": "sarif"}, "(it says that the tool failed)"),
        ("<testsuite><testcase/></testsuite>", {"output": "junit", "code": 1}, "status 1, and named no fault"),
    ],
)
def test_a_run_that_cannot_be_trusted(said, text, options, problem):
    report = said(text, **options)
    assert report.problem.endswith(problem) and bool(report.problem) == bool(problem) and report.output == text


def test_batches_add_up_and_the_first_problem_stands():
    first = Report((1,), (2,), "one", "broke", "", frozenset("a"))
    second = Report((3,), (4,), "two", "", "stopped", frozenset("b"))
    assert first + second == Report((1, 3), (2, 4), "one", "broke", "stopped", frozenset("ab"))
    assert second + first == Report((3, 1), (4, 2), "one", "broke", "stopped", frozenset("ab"))


def test_a_path_is_found_when_the_snapshot_is_behind_a_link(project, tmp_path):
    (link := tmp_path / "link").symlink_to(tmp_path.resolve())
    gate = declared_gate(GateEntry(name="g", run="tool", checked="(?P<path>.*js)"), "hub:1", ())
    done = Finished(0, f"{tmp_path.resolve()}/a.js")
    assert read(gate, done, link, link, "", tree_of(project, {"a.js": ""})).checked == {"a.js"}
