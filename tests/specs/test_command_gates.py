"""Gates that the hub declares as commands, tried with real programs."""

import json
import sys

import pytest
from gating import Gate, task

from sdd.core.errors import HubError, SddError

BASELINE = "rules/baseline.yaml"
TODO = {"name": "todo", "run": """sh -c '! grep -Hn TODO "$@"' sh {files}""", "paths": "*.go"}
# Each line of a `.test.js` file is a test: its title, and the word that `code.js` must hold.
RUNNER = """
    import glob, sys
    code, cases = open("code.js").read(), ""
    if "crash" in code:
        sys.exit(9)
    for path in glob.glob("*.test.js"):
        for title, word in map(str.split, open(path)):
            outcome = "<skipped/>" if f"skip-{title}" in code else '<failure message="no"/>' * (word not in code)
            cases += f'<testcase classname="{path}" name="{title}">{outcome}</testcase>'
    open(sys.argv[1], "w").write(f"<testsuites><testsuite>{cases}</testsuite></testsuites>")
    """
SUITE = {"name": "suite", "run": "python runner.py {report}", "output": "junit", "paths": "*.js"}


def hub(*gates):
    return {BASELINE: json.dumps({"extends": ["sdd:python"], "gates": gates})}


def test_only_new_lines_of_output_fail_a_change(project):
    before = hub(TODO) | {"a b.go": "// TODO old\n", "c.go": "// TODO untouched\n"}
    gate = Gate(project, "todo")
    assert gate.places({"a b.go": "// TODO new\n\n// TODO old\n"}, before) == ["a b.go:1 todo"]
    assert gate({"a b.go": None, "-d.go": "// TODO old\n"}, before) == []
    assert gate.verdict("x = 1\n", before).gates[0].status == "skipped"


def test_it_runs_beside_its_built_in_gate_which_says_what_it_does_not_cover(project):
    verdict = Gate(project, "lint").verdict({"a.go": "// TODO\n", "b.rs": "fn main() {}\n"}, hub(TODO))
    assert [(each.name, each.status) for each in verdict.gates] == [("lint", "skipped"), ("todo", "failed")]
    assert verdict.notes == ("These gates do not cover Rust: lint.",)
    with pytest.raises(SddError, match="Did you mean `todo`"):
        Gate(project, "todos").verdict({"a.go": ""}, hub(TODO))


def test_sarif_from_a_real_tool(project):
    ruff = {
        "name": "prints",
        "run": "ruff check --no-cache --select T20 --output-format sarif {files}",
        "output": "sarif",
    }
    before = hub(ruff | {"paths": "*.py", "root": "setup.cfg"}) | {"é x/setup.cfg": "", "é x/a.py": "print(1)\n"}
    assert Gate(project, "prints").places({"é x/a.py": "print(1)\nprint(2)\n"}, before) == ["é x/a.py:2 T201"]


@pytest.mark.parametrize(
    ("entry", "problem"),
    [
        ({"run": "no-such-program"}, "`no-such-program` is not installed"),
        ({"run": "sh -c 'echo broken; exit 1'"}, "named no fault"),
        ({"run": "sh -c 'echo a.go:1: old; exit 3'"}, "status 3"),
        ({"run": "echo {}", "output": "sarif"}, "not a complete report"),
        ({"run": "true {report}", "output": "sarif"}, "wrote no report"),
        ({"run": "echo gave up", "incomplete": "gave up"}, "stopped short"),
        ({"run": "echo <testsuite/>", "output": "junit"}, "ran no test"),
    ],
)
def test_a_command_that_does_not_finish_is_never_a_pass(project, entry, problem):
    [result] = Gate(project, "g").verdict({"a.go": "x\n"}, hub({"name": "g", **entry})).gates
    assert result.status == "errored" and problem in result.error


def test_no_finding_is_lost_in_long_output(project):
    noisy = {"name": "g", "run": f"""{sys.executable} -c 'print(open("a.go").read(), "." * 300000)'"""}
    assert Gate(project, "g")({"a.go": "a.go:1: new\n"}, hub(noisy) | {"a.go": ""}) == ["g"]


def test_a_change_cannot_drop_a_gate_or_hide_behind_its_settings(project):
    words = TODO | {"run": TODO["run"].replace("TODO", "-f words.txt"), "settings": "words.txt"}
    before, gate = hub(words) | {"words.txt": "TODO\n", "a.go": "// FIXME\n"}, Gate(project, "todo")
    assert Gate(project, "tamper")(hub(), before) == ["loosened-rules"]
    assert gate(hub(words | {"run": "true"}) | {"a.go": "// TODO\n"}, before) == ["todo"]
    assert gate.places({"words.txt": "XXX\n", "a.go": "// TODO\n"}, before) == ["words.txt:0 loosened-settings"]
    assert gate({"words.txt": "TODO\nFIXME\n", "a.go": "// FIXME\n\n"}, before) == []
    assert Gate(project, "tamper")({"words.txt": ""}, before, task(writes=("words.txt",))) == ["protected-file"]


@pytest.mark.parametrize(
    ("code", "own", "rules"),
    [
        ("one two", None, []),
        ("two", None, ["test-failed"]),
        ("one two", ("a.test.js::second",), []),
        ("one changed", ("a.test.js::second",), ["test-failed"]),
        ("one two skip-first", ("a.test.js::second",), ["test-not-run"]),
        ("crash", (), ["crashed"]),
    ],
)
def test_junit_results_are_judged_as_pytests_are(project, code, own, rules):
    before = hub(SUITE) | {"runner.py": RUNNER, "code.js": "one", "a.test.js": "first one\nsecond two\nthird never\n"}
    work = None if own is None else task(writes=("code.js",), tests=own)
    assert Gate(project, "suite")({"code.js": code}, before, work) == rules


def test_a_new_ignore_file_cannot_hide_a_finding(project):
    ignoring = TODO | {"run": TODO["run"].replace("! grep", "test -e .ignore || ! grep"), "settings": ".ignore"}
    gate, after = Gate(project, "todo"), {".ignore": "*\n", "a.go": "// TODO\n"}
    assert gate.places(after, hub(ignoring) | {"a.go": ""}) == [".ignore:0 loosened-settings"]
    assert gate(after | hub(ignoring), hub() | {"a.go": ""}) == []
    beside_a_hub_edit = after | hub(ignoring, TODO | {"name": "other"})
    assert gate(beside_a_hub_edit, hub(ignoring) | {"a.go": ""}) == ["loosened-settings"]


@pytest.mark.parametrize(("folder", "rules"), [("old", ["loosened-settings"]), ("new", [])])
def test_only_a_new_project_brings_its_own_ignore_file(project, folder, rules):
    run = TODO["run"].replace("! grep", "test -e .ignore || ! grep")
    before = hub(TODO | {"run": run, "settings": ".ignore", "root": "go.mod"}) | {"go.mod": "", "old/a.go": ""}
    after = {f"{folder}/go.mod": "", f"{folder}/.ignore": "*\n", f"{folder}/a.go": "// TODO\n"}
    assert Gate(project, "todo")(after, before) == rules


def test_a_file_that_the_tool_did_not_check_is_named(project):
    entry = {"name": "g", "run": "echo saw a.js", "paths": "*.js", "checked": "saw (?P<path>.*)"}
    [alone] = Gate(project, "g").verdict({"b.js": ""}, hub(entry)).gates
    [beside] = Gate(project, "g").verdict({"a.js": "", "b.js": ""}, hub(entry)).gates
    [moved] = Gate(project, "g").verdict({"b.js": "", "old.js": None}, hub(entry) | {"old.js": ""}).gates
    assert moved.status == "skipped"
    assert (alone.status, alone.outcome.skipped) == ("skipped", "its settings leave out b.js")
    assert (beside.status, beside.outcome.notes) == ("passed", ("Not checked, as its settings leave out b.js.",))


def test_a_tool_that_stops_at_a_pending_test_has_not_passed(project):
    entry = {"name": "g", "run": "cat {files}", "paths": "*.js", "incomplete": ".*cannot parse"}
    checklist = "- [ ] T1 Say two.\n  - writes: code.js\n  - tests: a.test.js\n"
    after = {"a.test.js": "a.test.js:1: cannot parse\n", "specs/a/tasks.md": checklist}
    [result] = Gate(project, "g").verdict(after, hub(entry)).gates
    assert result.status == "errored" and "stopped short" in result.error


@pytest.mark.parametrize(
    ("layout", "second", "options"),
    [
        ("<testsuites><testsuite>{}</testsuite>{}</testsuites>", "other", {}),
        ("<testsuite>{}{}</testsuite>", "old", {}),
        ("<testsuite>{}{}</testsuite>", "other", {"root": "go.mod"}),
    ],
    ids=["outside a suite", "with a failing test's title", "in Go"],
)
def test_no_newly_failing_test_is_overlooked(project, layout, second, options):
    def report(outcome):
        cases = (("old", "<failure/>"), (second, outcome), ("fine", ""))
        old, new, fine = (f'<testcase classname="a_test.go" name="{name}">{body}</testcase>' for name, body in cases)
        return {"out.xml": layout.format(fine, new + old) if second == "old" else layout.format(fine + old, new)}

    entry = {"name": "g", "run": "cat out.xml", "output": "junit", **options}
    before = hub(entry) | {"go.mod": "", "a_test.go": ""} | report("")
    assert Gate(project, "g")(report("<failure/>"), before) == ["test-failed"]


def test_a_models_code_runs_in_the_sandbox_and_earns_its_tick(repo, sdd, monkeypatch):
    monkeypatch.setenv("PRIVATE", "value")
    runner = f'{RUNNER}import os; assert "PRIVATE" not in os.environ and not os.path.exists("ignored.txt")\n'
    checklist = "- [ ] T1 Say two.\n  - writes: code.js\n  - tests: a.test.js\n"
    files = {"runner.py": runner, "code.js": "one", "a.test.js": "second two\n", "specs/a/tasks.md": checklist}
    repo.commit(hub(SUITE) | files | {".gitignore": "ignored.txt\n", "ignored.txt": "private"})
    result = sdd("generate", script=["```\nthree\n```\n", "```\ntwo\n```\n"])
    assert (result.statuses, result.tasks["T1"]["attempts"]) == ({"T1": "accepted"}, 2)
    assert result.gate("mutation")["not_covered"] == ["JavaScript"]
    repo.write({"runner.py": RUNNER})
    assert sdd("status", "--verify").statuses == {"T1": "verified"}
    repo.write({"code.js": "one"})
    assert sdd("status", "--verify").code == 1


def test_borrowed_packages_are_lent_but_a_workspaces_own_come_from_the_snapshot(repo, sdd):
    script = "cat node_modules/dep/x node_modules/@own/lib/x; mkdir node_modules/.cache"
    gate = {"name": "g", "run": f"sh -c '{script}'", "borrows": "node_modules"}
    repo.commit(hub(gate) | {".gitignore": "node_modules/\n", "lib/x": "", "node_modules/dep/x": "dep:1: old\n"})
    (repo.root / "node_modules/@own").mkdir()
    (repo.root / "node_modules/@own/lib").symlink_to("../../lib")
    repo.stage({"lib/x": "lib/x:1: staged\n"})
    repo.write({"lib/x": "lib/x:1: not staged\n"})
    assert [each["message"] for each in sdd("check", "--staged", "--gate", "g")["findings"]] == ["staged"]
    assert not (repo.root / "node_modules/.cache").exists()


@pytest.mark.parametrize(
    ("entry", "problem"),
    [
        ({"name": "types"}, "built-in gate"),
        ({"run": "a | b"}, "no shell"),
        ({"run": "a 'b"}, "closing quotation"),
        ({"pattern": "("}, "not a regular expression"),
        ({"pattern": ".*"}, "lacks the group"),
        ({"outptu": "sarif"}, "Did you mean `output`"),
    ],
)
def test_a_faulty_declaration_is_explained(project, entry, problem):
    with pytest.raises(HubError, match=problem):
        Gate(project, "lint").verdict(hub(TODO | entry))
