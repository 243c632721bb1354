"""What is worked out from the sentences of another tool's tasks."""

import pytest

from sdd.core.errors import HubError
from sdd.hub.dialects import active_feature, dialect_of, home_of
from sdd.hub.tasks import load_tasks

PATH = "specs/001-cart/tasks.md"
FILES = ("src/cart.py", "src/money.py", "a/util.py", "b/util.py", "tests/test_money.py", "specs/001-cart/plan.md")


@pytest.fixture
def read(tree):
    def tasks(text, path=PATH, files=FILES):
        return {each.id: each for each in load_tasks(tree({path: text, **dict.fromkeys(files, "")}), path)}

    return tasks


@pytest.mark.parametrize(
    ("text", "writes", "reads", "tests"),
    [
        ("Edit cart.py", "src/cart.py", "", ""),
        ("Edit src\\cart.py and Dockerfile in deploy/", "src/cart.py deploy/Dockerfile", "", ""),
        ("Edit util.py", "", "", ""),
        ("Edit util.py in a/", "a/util.py", "", ""),
        ("Add util.py, as c/util.py", "c/util.py", "", ""),
        ("Add new.py in a/ or b/", "", "", ""),
        ("Use Node.js in web/", "", "", ""),
        ("Edit cart.py, like money.py, following the docs/gone.md", "src/cart.py", "src/money.py", ""),
        ("Edit cart.py, plan.md, tasks.md, rules/a.yaml, .kiro/a.md and .specify/a.md", "src/cart.py", "", ""),
        ("Edit cart.py for tests/test_money.py::test_a", "src/cart.py", "", "tests/test_money.py::test_a"),
        ("Add new.py for tests/test_money.py", "", "", "tests/test_money.py"),
        ("Edit cart.py and add tests to tests/test_money.py", "src/cart.py tests/test_money.py", "", ""),
        ("Edit cart.py and tests/test_new.py", "src/cart.py tests/test_new.py", "", ""),
        ("Mend tests/test_money.py", "tests/test_money.py", "", ""),
        ("Edit cart.py\n  - writes: b.py", "b.py", "", ""),
        ("Edit cart.py like money.py\n  - reads: a/util.py", "src/cart.py", "a/util.py", ""),
        ("Run cart.py\n  - tests: t.py, u.py", "src/cart.py", "", "t.py u.py"),
        ("Edit cart.py\n  - writes: everything\n  - reads: the a.py file\n  - Tests: t.py", "src/cart.py", "", ""),
    ],
)
def test_files(read, text, writes, reads, tests):
    task = read(f"- [ ] T001 {text}")["T001"]
    assert [" ".join(each) for each in (task.writes, task.reads, task.tests)] == [writes, reads, tests]


def test_it_says_which_fields_were_worked_out(read):
    tasks = read("- [ ] T1 cart.py\n- [ ] T2 cart.py, tests/test_money.py\n- [ ] T3 a\n  - writes: a.py\n")
    assert [each.inferred for each in tasks.values()] == [("writes",), ("writes", "tests"), ()]


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("[P] **Re-run** the seed", "command"),
        ("`npm test` passes", "command"),
        ("Review src/cart.py", "manual"),
        ("Verify the totals", "manual"),
        ("Validate the input in src/cart.py", "feature"),
        ("Runtime checks", "feature"),
        ("Run faster in src/cart.py\n  - kind: refactor", "refactor"),
    ],
)
def test_kinds(read, text, kind):
    assert read(f"- [ ] T001 {text}")["T001"].kind == kind


def test_only_a_command_in_backticks_is_ever_run(read):
    task = read("- [ ] T001 a\n  - verify: it loads\n  - verify: `make`.\n  - covers: Empty cart\n- verify: `rm`")[
        "T001"
    ]
    assert (task.verify, task.covers) == (("make",), ("Empty cart",))


@pytest.mark.parametrize(
    ("text", "after"),
    [
        ("(after T1 to T3)", ("T1", "T2", "T3")),
        ("Blocked by: t2, T4 and 1.2.3; unlike T1", ("T2",)),
        ("(depends on T2-T9)", ("T2",)),
        ("(depends on T1)\n  - after: T3", ("T3",)),
    ],
)
def test_order(read, text, after):
    assert read(f"- [ ] T1 a\n- [ ] T2 b\n- [ ] T3 c\n- [ ] T4 d {text}")["T4"].after == after


def test_to_come_after_a_heading_is_to_come_after_all_below_it(read):
    text = "- [ ]* 1. a\n- [ ] 1.1 b\n- [ ] 1.1.1 c\n- [ ] 1.2 d\n  - after: 1\n- [ ] 2. e\n  - after: 1\n"
    tasks = read(f"{text}## Task Dependency Graph\n```json\n{{}}\n```", ".kiro/specs/a/tasks.md")
    assert (tasks["2"].after, tasks["1.2"].after) == (("1.1.1", "1.2"), ())
    assert [name for name, each in tasks.items() if each.optional] == ["1", "1.1", "1.1.1", "1.2"]


@pytest.mark.parametrize(
    ("text", "tests", "partners"),
    [
        (
            "- [ ] T1 tests/cart_test.py\n- [ ] T2 src/cart.py\n- [ ] T3 src/b.py",
            {"T2": ("tests/cart_test.py",)},
            ("T2",),
        ),
        (
            "- [ ] T1 tests/test_x.py\n- [ ] T2 src/a.py\n- [ ] T3 src/b.py\n## Next\n- [ ] T4 src/c.py",
            {},
            ("T2", "T3"),
        ),
        (
            "- [ ] T1 tests/test_a.py\n## Next\n- [ ] T2 src/a.py\n- [ ] T3 src/a.py",
            {"T2": ("tests/test_a.py",)},
            ("T2",),
        ),
        ("- [ ] T2 src/a.py\n- [ ] T1 tests/test_a.py", {}, ()),
        ("- [ ] T2 src/a.py\n- [ ] T1 tests/test_x.py\n- [ ] T3 src/b.py", {}, ()),
        ("- [ ] T2 src/a.py\n- [x] T1 tests/test_a.py", {"T2": ("tests/test_a.py",)}, ()),
        ("- [ ] T1 tests/test_a.py\n- [ ] T2 src/a.py\n  - tests: t.py", {"T2": ("t.py",)}, ("T2",)),
        ("- [ ] T1 tests/test_a.py\n- [ ] T2 docs/a.md", {}, ()),
    ],
)
def test_a_task_that_writes_tests_is_linked_to_their_code(read, text, tests, partners):
    tasks = read(text)
    assert ({name: each.tests for name, each in tasks.items() if each.tests}, tasks["T1"].partners) == (tests, partners)


def test_a_project_in_a_folder_names_its_files_from_there(read):
    path, files = "api/.kiro/specs/a/tasks.md", ("api/src/cart.py", "web/cart.py", "README.md")
    assert read("- [ ] 1. cart.py, src/new.py, README.md", path, files)["1"].writes == (
        "api/src/cart.py",
        "api/src/new.py",
        "README.md",
    )
    assert (home_of(path), home_of(PATH), home_of("")) == ("api/", "", "")


@pytest.mark.parametrize(
    ("path", "text", "dialect"),
    [
        ("specs/a/TASKS.MD", "- [ ] T1 a", "sdd"),
        ("", "", "sdd"),
        ("specs/a/tasks.md", "# A\n- [ ] T001 a", "speckit"),
        ("specs/team/001-a/Tasks.md", "", "speckit"),
        ("openspec/changes/a/tasks.md", "- [ ] T001 a", "openspec"),
        (".kiro/specs/a/tasks.md", "", "kiro"),
    ],
)
def test_dialects(path, text, dialect):
    assert dialect_of(path, text) == dialect


def test_spec_kits_active_feature(tree):
    file = ".specify/feature.json"
    assert active_feature(tree({})) == active_feature(tree({file: '{"feature_directory": null}'})) == ""
    assert active_feature(tree({file: r'{"feature_directory": ".\\specs\\001-a"}'})) == "specs/001-a"
    for broken in ("{", "[]"):
        with pytest.raises(HubError, match=f"{file}:1: this names no `feature_directory`"):
            active_feature(tree({file: broken}))
