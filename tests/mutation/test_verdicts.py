"""From runs of the tests to findings: the order of tests, controls, scores, and what a failure says."""

from dataclasses import replace

import pytest
from gating import FILE, START, project, task, tree_of  # noqa: F401 - a fixture

from sdd.core.finding import MutantResult
from sdd.core.task import Brief
from sdd.gates.change import Options
from sdd.gates.mutation.controls import Controls
from sdd.gates.mutation.ordering import Ordering
from sdd.gates.mutation.scoring import described, score
from sdd.gates.mutation.worker import Answer, Trial
from sdd.gates.suite import run as suite
from sdd.gates.suite.failures import as_finding, missing_grant, missing_package, needs_environment
from sdd.pipeline.check import change_between
from sdd.source.module import parse
from sdd.source.mutants import mutants

SOURCE = "LIMIT = 5\n\n\ndef f(a):\n    a = a * b\n    return a < LIMIT\n"
CONSTANT, PRODUCT, COMPARISON = (mutants(FILE, parse(SOURCE), {line})[-1] for line in (1, 5, 6))


@pytest.fixture
def change(project):  # noqa: F811 - a fixture
    project.cache.put("killers", {})
    before = tree_of(project, START | {"specs/a/tasks.md": "- [ ] T1 a\n  - writes: src/planned.py"})
    return change_between(project, before, before.with_files({FILE: SOURCE.encode()}), Options(()))


@pytest.fixture
def traced():
    seconds = {"slow": 11, "a[1]": 1, "a[2]": 1, "b": 1, "reader": 1, "other": 1}
    results = {name: suite.TestResult("passed", "", each) for name, each in seconds.items()}
    by_line = {(FILE, 5): ["slow", "a[1]", "a[2]", "b", "broken"], (FILE, 6): ["b", "reader"]}
    return suite.SuiteRun(results, tests_by_line=by_line, at_import={(FILE, 1)})


def order(ordering, traced, mutant, excluded=(), last=()):
    return " ".join(traced.passed[at] for at in ordering.tests(mutant, excluded, last))


def test_quick_and_different_tests_go_first_and_only_those_that_reach_the_mutant(change, traced):
    ordering = Ordering(change, traced)
    assert order(ordering, traced, PRODUCT) == "a[1] b a[2] slow"
    assert order(ordering, traced, PRODUCT, excluded={3}, last={1}) == "a[2] slow a[1]"
    assert order(ordering, traced, CONSTANT) == "b reader a[1] other a[2] slow"
    assert (ordering.reached([COMPARISON]), ordering.reached([CONSTANT])) == ([3, 4], list(range(6)))
    traced.shared.add((FILE, 6))
    assert ordering.reaches_every_test(COMPARISON) and not ordering.runs_on_import(COMPARISON)


def test_killers_go_first_in_this_run_and_the_next(change, traced):
    ordering = Ordering(change, traced)
    neighbour = replace(PRODUCT, replacement="other")
    ordering.learn(COMPARISON, 3)
    assert order(ordering, traced, PRODUCT) == "b a[1] a[2] slow"
    ordering.learn(neighbour, 2)
    ordering.learn(PRODUCT, 0)
    ordering.save()
    assert order(ordering, traced, PRODUCT) == "slow a[2] b a[1]"
    assert order(Ordering(change, traced), traced, neighbour) == "a[2] slow a[1] b"


@pytest.mark.parametrize(
    ("route", "verdicts", "uses", "flaky", "fussy"),
    [
        ("swap", "passed passed passed", 31, False, False),
        ("swap", "failed failed", 9, False, True),
        ("refork", "failed failed", 1, False, True),
        ("swap", "failed passed", 1, True, False),
        ("swap", "passed failed", 9, True, False),
        ("fresh", "failed", 2, True, False),
    ],
)
def test_a_control_is_repeated_ever_less_often_and_tells_a_flaky_test_from_a_fussy_one(
    route, verdicts, uses, flaky, fussy
):
    controls, answers = Controls(), iter(verdicts.split())
    passed = [controls.passes(Trial(route, (0,)), lambda _: Answer(next(answers), 0)) for _ in range(uses)]
    assert (passed[-1], list(answers)) == (not (flaky or fussy), [])
    assert (controls.unreliable, controls.fussy.get(route, set())) == ({0} if flaky else set(), {0} if fussy else set())


def test_a_mutant_is_described_by_its_place_and_a_diff(change):
    assert described(change, COMPARISON, "survived", ("t",), "swap") == MutantResult(
        FILE,
        (6, 14, 6, 15),
        COMPARISON.operator,
        "<=",
        "f",
        "- return a < LIMIT\n+ return a <= LIMIT",
        "survived",
        ("t",),
        70,
        "rules/baseline.yaml (the default)",
        "swap",
    )


def result(status, line=1, function="f", tests=(), threshold=50):
    return MutantResult(FILE, (line, 1, line, 2), "", "", function, f"diff {line}", status, tests, threshold, "hub:1")


def test_a_score_at_the_threshold_passes():
    outcome = score(map(result, ("killed", "timeout", "survived", "uncovered")))
    assert (outcome.findings, outcome.figures) == ((), {"killed": 2, "survived": 1, "uncovered": 1})


def test_each_function_with_survivors_shows_one_for_each_of_three_lines():
    own = [result("survived", line, tests=("a", "b")) for line in (6, 5, 4, 4)]
    easy = result("survived", function="spared", threshold=0)
    found = score([*own, result("uncovered", 3), result("survived", 9, ""), result("killed"), easy]).findings
    assert [(each.line, each.anchor, each.origin, each.detail) for each in found] == [
        (3, "f", "hub:1", "diff 3\n  no test runs this line\ndiff 4\n  run by a, b\ndiff 5\n  run by a, b"),
        (9, "-", "hub:1", "diff 9\n  run by an import or a fixture"),
    ]
    assert [each.message.removesuffix(" Tests kill 14% of mutants, and 50% is required.") for each in found] == [
        "No test notices 5 faults planted in `f`.",
        "No test notices 1 fault planted in module-level code.",
    ]


def test_a_failure_gives_its_line_its_error_and_the_last_frames():
    frames = "t.py:3: in test\n    f()\na.py:5: in f\n    g()\n/lib/x.py:1: in x\n    y()\nb.py:7: in g\n    h()\n"
    text = f"{frames}E   Oops: <A at 0x1f>\nE\nE   more\nE   Use -v to get more"
    found = as_finding("t.py::test", suite.TestResult("failed", text, 0))
    assert (found.path, found.line, found.anchor) == ("t.py", 3, "t.py::test")
    assert (found.message, found.detail) == ("test failed: Oops: <A>", "a.py:5: g()\nb.py:7: h()\nmore")
    unloaded = [as_finding(name, suite.TestResult("uncollected", "a\nb\n", 0)) for name in ("t.py", "")]
    assert [(each.line, each.message) for each in unloaded] == [
        (0, "t.py could not be loaded: b"),
        (0, "The suite could not be loaded: b"),
    ]


@pytest.mark.parametrize(
    ("error", "grant", "environment"),
    [
        ("ConnectionRefusedError", "`ports` or `sockets`", True),
        ("OSError: Read-only file system", "`paths` or `writable`", False),
        ("KeyError: 'DATABASE_URL'", "`env`", True),
        ("ModuleNotFoundError", "", True),
        ("KeyError: 'id'", "", False),
    ],
)
def test_a_failure_that_the_sandbox_caused_names_the_grant(change, error, grant, environment):
    advice = missing_grant(replace(change, brief=Brief(task(), (), (), ())), f"E   {error}")
    assert advice.partition(" with ")[2] == (grant and f"{grant} in [tool.sdd.sandbox].")
    assert (missing_grant(change, f"E   {error}"), needs_environment(f"E   {error}")) == ("", environment)


def test_a_missing_module_is_a_package_unless_it_is_ours_or_planned(change):
    found = [missing_package(change, f"No module named '{name}'") for name in ("vat.rates", "shop.b", "planned")]
    assert found == ["vat", "", ""]
