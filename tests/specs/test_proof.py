"""What a tick needs before any test is run, and which edits leave its evidence standing."""

import json

import pytest
from gating import FILE, START, Gate, task, tree_of

from sdd.core.errors import HubError
from sdd.core.task import Requirement
from sdd.gates.ticks.digests import Digests, of_content, of_prose, of_task
from sdd.gates.ticks.evidence import changes_since, new_record, read_evidence, with_records
from sdd.gates.ticks.evidence import tests_of as recorded_tests
from sdd.hub.resolve import resolve
from sdd.hub.tasks import load_tasks

TASKS, EVIDENCE, TESTS = "specs/x/tasks.md", "specs/x/evidence.json", "tests/test_a.py"
STUB = {FILE: "class A:\n    def total(self): ...\n"}


@pytest.mark.parametrize(
    ("text", "files", "problem"),
    [
        (f"Add it.\n  - writes: {FILE}", {}, f"{FILE} does not exist"),
        (f"Remove it.\n  - writes: {FILE}", {}, ""),
        (f"Add it.\n  - tests: {TESTS}::test_a", {}, f"{TESTS} does not exist"),
        (f"Add `A.total`.\n  - writes: {FILE}", STUB, f"`A.total` in {FILE} is still a stub"),
        (f"Add a Stub, `total`.\n  - writes: {FILE}", STUB, ""),
        (f"Add `totals`.\n  - writes: {FILE}", STUB, ""),
        ("Run.\n  - verify: `exit 3`", {}, "`exit 3` exited with status 3"),
    ],
)
def test_a_tick(project, text, files, problem):
    found = Gate(project, "scope").findings({TASKS: f"# X\n- [x] T1 {text}", **files})
    message = f"T1 is ticked, but {problem}. Finish the task, or untick it."
    assert [(each.rule, each.path, each.line, each.message) for each in found] == [
        ("unproven-tick", TASKS, 2, message)
    ] * bool(problem)


@pytest.mark.parametrize(("named", "rules"), [("a/b.md", []), ("a/b.py", ["unproven-tick"])])
def test_of_the_files_that_prose_names_only_code_must_exist(project, named, rules):
    assert Gate(project, "scope")({"specs/001-x/tasks.md": f"- [x] T1 Edit {FILE} and {named}", **STUB}) == rules


def test_an_old_tick_may_be_renumbered_or_reworded_and_a_bare_one_is_noted(project):
    missing = f"\n  - writes: {FILE}\n"
    before = {TASKS: f"- [x] T1 One.{missing}- [x] T2 Two.{missing}"}
    after = {TASKS: f"- [x] T1 First.{missing}- [x] T3 Two.{missing}- [x] T4 Four.\n- [x] T5 Five.\n"}
    (result,) = Gate(project, "scope").verdict(after, before).gates
    assert (result.status, result.outcome.notes) == ("passed", ("Ticked with no tests to prove it: T4, T5.",))


def test_current_evidence_spares_a_commit_the_proof_until_the_code_changes(project):
    files = {TASKS: f"- [x] T1 Add it.\n  - writes: {FILE}\n  - verify: `exit 3`", FILE: "x = 1"}
    tree = tree_of(project, START | files)
    tasks = load_tasks(tree, TASKS)
    record = new_record(tasks[0], resolve(tree), Digests(tree), [], [], status="verified")
    files[EVIDENCE] = with_records(tasks, b'{"format": 1,\r\n"tasks": {}}', {"T1": record})
    assert files[EVIDENCE].startswith(b'{\r\n  "format": 1,\r\n') and files[EVIDENCE].endswith(b"}\r\n")
    gate = Gate(project, "scope")
    assert (gate(files), gate(files | {FILE: "x = 2"})) == ([], ["unproven-tick"])


TWO_TESTS = "import a, b\ndef helper(): 1\ndef test_a(): a.f('x')\ndef test_b(): b.f()\n"


@pytest.mark.parametrize(
    ("edit", "changed"),
    [
        ({TESTS: TWO_TESTS.replace("'x'", '\n"x",\n').replace("a, b", "b\nimport a  # moved")}, {}),
        ({TESTS: TWO_TESTS.replace("b.f()", "c.g()").replace("a, b", "a, c")}, {}),
        ({TESTS: TWO_TESTS.replace("'x'", "'y'")}, {"tests": [TESTS]}),
        ({TESTS: TWO_TESTS.replace("helper(): 1", "helper(): 2")}, {"tests": [TESTS]}),
        ({TESTS: TWO_TESTS.replace("import a", "import c as a")}, {"tests": [TESTS]}),
        ({"api.yaml": "# Words.\ntitle: A\ntype: 'string'"}, {}),
        ({"api.yaml": "{type: integer, title: A}"}, {"contract": ["api.yaml"]}),
    ],
)
def test_what_makes_evidence_stale(project, edit, changed):
    files = {
        TESTS: TWO_TESTS,
        "api.yaml": "{type: string, title: A}",
        "rules/domains/a.yaml": "paths: src\ncontracts: api.yaml",
    }
    tree, work, stated = tree_of(project, files), task("See R1."), [Requirement("R1", "One.", "", 1)]
    record = new_record(work, resolve(tree), Digests(tree), stated, [f"{TESTS}::test_a[1]"])
    assert changes_since(record, work, Digests(tree_of(project, files | edit)), stated) == changed
    assert changes_since(record, task("Other."), Digests(tree), []) == {"text": [f"{TASKS}:1"], "requirement": ["R1"]}


def test_formatters_change_no_digest():
    assert of_prose("- a _b_\n  c\\.") == of_prose("1. a *b* c.") != of_prose("a b c.")
    assert of_content("a.ts", "f('a', [\n  1,\n]);") == of_content("a.ts", 'f("a", [1])') != of_content("a.ts", "f()")
    assert of_task(task(tests=("a", "b"))) == of_task(task(tests=("b", "a"))) != of_task(task())
    assert of_task(task(tests=("a",), inferred=("tests",))) == of_task(task(inferred=("tests",)))
    assert of_task(task(verify=("a",))) != of_task(task())


def test_a_task_answers_for_its_own_tests_and_the_single_ones_that_a_model_added():
    written = ["a.py::test_new", "b.py::test_b"]
    assert recorded_tests(task(tests=("a.py", "b.py::test_b", "c.py")), {"written_by_model": written}) == [
        "c.py",
        *written,
    ]


RECORD = {"status": "", "text": "", "tests": {}, "contracts": {}, "requirements": {}, "selectors": []}


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("{\n<<<", "e.json:2: this is not evidence that sdd wrote"),
        ('{"tasks": {}}', "e.json:1: this is not evidence that sdd wrote"),
        ('{"format": 2, "tasks": {}}', r"e.json:1: this was written by a newer sdd \(format 2\)"),
        *(
            (json.dumps({"format": 1, "tasks": {"T1": RECORD | {key: 1}}}), "e.json:1: the evidence of T1")
            for key in RECORD
        ),
    ],
)
def test_evidence_that_cannot_be_read(text, said):
    with pytest.raises(HubError, match=said):
        read_evidence("e.json", text.encode())
