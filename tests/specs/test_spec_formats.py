"""Other tools' checklists, read where they lie."""

import textwrap

import pytest

from sdd.core.errors import HubError
from sdd.hub.background import background
from sdd.hub.checklist import checklists, entries, tick
from sdd.hub.groups import grouped
from sdd.hub.requirements import covered, requirements_of
from sdd.hub.tasks import load_tasks, require_readable, with_ticks
from sdd.workspace.tree import Tree

SPEC_KIT, KIRO, OPENSPEC = "specs/001-cart/tasks.md", ".kiro/specs/cart/tasks.md", "openspec/changes/cart/tasks.md"
FILES = {
    "src/cart.py": "",
    "src/money.py": "",
    "tests/test_money.py": "",
    "specs/001-cart/plan.md": "Use one module.",
    "specs/001-cart/spec.md": """
        ### User Story 1 - Fill a cart (Priority: P1)
        Given a cart, When I add, Then it grows.
        ## Requirements
        - **FR-001**: The cart MUST total
          its lines.
        - **FR-002**: The cart MUST empty.
    """,
    SPEC_KIT: """
        ---
        description: "Tasks"
        ---
        ## Phase 1: Setup
        - [X] T001 Create the structure per plan.md, with Node.js
        - [ ] T002 Run `pip install -e .` for src/cart.py
        ```
        - [ ] T999 An example
        ```
        ## Phase 2: User Story 1
        - [P] tasks touch different files
        - [ ] T003 [P] [US1] Contract test in tests/test_lines.py
        - [ ] T004 [US1] Total lines (FR-001) in src/lines.py using `src/money.py` (depends on T001, T002)
          - verify: the total looks right
        - [ ] T005 在`cart.py`中实现清空，参考 https://example.com/a/b.py
        - [ ] T006 Round in src/money.py so that tests/test_money.py passes (depends on T003-T005, T777)
        - [ ] T007 Manually check the page
        - [ ] T008 Add logging to ../outside.py and /etc/x.py
          - tests: cover the edge cases
        ## Before release
        - [ ] All is well
    """,  # noqa: RUF001 - Chinese
    ".kiro/specs/cart/requirements.md": """
        ### Requirement 1
        #### Acceptance Criteria
        1. WHEN a line is added THEN it is counted
        2. WHEN it is removed THEN it is not
        ### Requirement 2
        1. THE cart SHALL empty
    """,
    KIRO: """
        - [ ] 1. Cart
          - [ ] 1.1 Count lines in `src/cart.py`
            - _Requirements: 1.1, 2.1_
          - [ ]* 1.2 Write property tests in tests/test_props.py
        - [~] 2. Money
        - [ ] 2.1 Round in src/money.py
        - [ ] 3. Checkpoint - ask the user

        ## Task Dependency Graph
        ```json
        {"waves": [{"id": 0, "tasks": ["2.1"]}, {"id": 1, "tasks": ["1.1"]}]}
        ```
    """,
    "openspec/changes/cart/specs/cart/spec.md": """
        ## ADDED Requirements
        ### Requirement: Empty cart
        The cart SHALL empty.
        #### Scenario: Emptied
        - **WHEN** emptied
    """,
    OPENSPEC: "## 1. Core\n* [ ] 1.1 Implement empty cart in src/cart.py\n  + [ ] keep the owner\n1. [x] 1.2 Note it\n",
}


class Blobs:
    hash_name = "sha1"


def tree_of(files):
    clean = {path: textwrap.dedent(text).lstrip("\n") for path, text in files.items()}
    return Tree({}, Blobs()).with_files({path: text.encode() for path, text in clean.items()})


TREE = tree_of(FILES)


def tasks_of(path, tree=TREE):
    return {task.id: task for task in load_tasks(tree, path, runnable=True)}


def test_checklists_are_found_but_not_archives_or_samples():
    found = ["api/.kiro/specs/a/tasks.md", "app/specs/002-b/tasks.md", OPENSPEC, "specs/a/tasks.md"]
    others = ["openspec/changes/archive/a/tasks.md", "examples/a/specs/001-a/tasks.md", "docs/specs/a/tasks.md"]
    assert checklists(tree_of(dict.fromkeys(found + others, ""))) == found


def test_spec_kit_prose_becomes_files_kinds_and_order():
    tasks = tasks_of(SPEC_KIT)
    assert {name: (task.kind, task.writes) for name, task in tasks.items()} == {
        "T001": ("feature", ()),
        "T002": ("command", ()),
        "T003": ("feature", ("tests/test_lines.py",)),
        "T004": ("feature", ("src/lines.py",)),
        "T005": ("feature", ("src/cart.py",)),
        "T006": ("feature", ("src/money.py",)),
        "T007": ("manual", ()),
        "T008": ("feature", ()),
        "#9": ("manual", ()),
    }
    assert (tasks["T004"].reads, tasks["T004"].after, tasks["T004"].verify) == (("src/money.py",), ("T001", "T002"), ())
    assert (tasks["T006"].tests, tasks["T006"].after) == (("tests/test_money.py",), ("T003", "T004", "T005"))
    assert not tasks["T008"].tests


def test_a_test_written_first_is_judged_with_its_code():
    groups = {task.id: task for task in grouped([task for task in tasks_of(SPEC_KIT).values() if not task.done])}
    assert (groups["T003+T004"].writes, groups["T003+T004"].tests) == (("tests/test_lines.py", "src/lines.py"), ())
    assert set(groups["T006"].after) == {"T003+T004", "T005"}


def test_a_task_between_two_members_joins_their_group():
    text = "- [ ] A1 a\n  - writes: a.py\n  - with: A3\n- [ ] A2 b\n  - writes: b.py\n  - after: A1\n"
    tree = tree_of({"specs/a/tasks.md": f"{text}- [ ] A3 c\n  - writes: c.py\n  - after: A2\n"})
    assert [task.id for task in grouped(load_tasks(tree, "specs/a/tasks.md"))] == ["A1+A2+A3"]


def test_kiro_nests_and_orders_its_tasks():
    tasks = tasks_of(KIRO)
    assert (tasks["1"].kind, tasks["1"].children, tasks["2"].children) == ("heading", ("1.1", "1.2"), ("2.1",))
    assert (tasks["1.2"].optional, tasks["1.1"].after, tasks["3"].kind) == (True, ("2.1",), "manual")
    ticked = tasks_of(KIRO, TREE.with_files({KIRO: with_ticks(TREE, KIRO, {"1.1"})}))
    assert {name for name, task in ticked.items() if task.done} == {"1", "1.1"}


def test_a_box_with_no_number_is_a_step_of_its_task():
    assert [task.id for task in grouped(list(tasks_of(OPENSPEC).values()))] == ["1.1+#2", "1.2"]


@pytest.mark.parametrize(
    ("path", "name", "stated", "cited"),
    [
        (SPEC_KIT, "T004", ["US1", "FR-001", "FR-002"], ["US1", "FR-001"]),
        (KIRO, "1.1", ["1.1", "1.2", "2.1"], ["1.1", "2.1"]),
        (OPENSPEC, "1.1", ["Empty cart"], ["Empty cart"]),
    ],
)
def test_tasks_cover_requirements(path, name, stated, cited):
    task = tasks_of(path)[name]
    requirements = requirements_of(TREE, task.spec)
    assert [each.id for each in requirements] == stated
    assert [each.id for each in covered(task, requirements)] == cited


@pytest.mark.parametrize("path", [SPEC_KIT, KIRO, OPENSPEC])
@pytest.mark.parametrize(
    "saved",
    [
        lambda data: data,
        lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n"),
        lambda data: data.rstrip(),
        lambda data: data.replace(b"\n", b"  \n"),
    ],
    ids=["clean", "windows", "no-last-newline", "trailing-spaces"],
)
def test_a_tick_changes_one_byte_however_the_file_was_saved(path, saved):
    data = saved(TREE.read(path))
    assert tasks_of(path, TREE.with_files({path: data})) == tasks_of(path)
    for entry in entries(path, data):
        ticked = tick(data, entry.line)
        assert [new for old, new in zip(data, ticked, strict=True) if old != new] == [ord("x")] * (not entry.done)


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("- [ ] T001 a\n- [ ] T001 b\n", "tasks.md:2: the ID T001 is already used"),
        ("- [ ] T001 a (depends on T002)\n- [ ] T002 b (depends on T001)\n", "cycle: T001 -> T002 -> T001"),
    ],
)
def test_a_change_may_not_bring_duplicates_or_cycles(text, problem):
    broken = TREE.with_files({SPEC_KIT: text.encode()})
    with pytest.raises(HubError, match=problem):
        require_readable(TREE, broken, SPEC_KIT)
    assert require_readable(broken, broken, SPEC_KIT) is None


def test_constitutions_and_steering_files_are_rules():
    tree = tree_of(
        FILES
        | {
            ".specify/memory/constitution.md": "<!-- a report -->\nKeep it small.",
            "openspec/config.yaml": "context: We sell tea.\nrules:\n  tasks: No floats.\n  proposal: [Be brief.]",
            ".kiro/steering/tech.md": "Use pathlib.",
            ".kiro/steering/py.md": "---\ninclusion: fileMatch\nfileMatchPattern: **/*.{py,pyi}\n---\nType it.",
            ".kiro/steering/ts.md": "---\ninclusion: fileMatch\nfileMatchPattern: ['*.ts', '*.tsx']\n---\nNo any.",
            ".kiro/steering/ops.md": "---\ninclusion: manual\n---\nPage someone.",
        }
    )
    said = " ".join(rule.says for rule in background(tree, tasks_of(KIRO)["1.1"], 1000)[1])
    wanted = ["Keep it small.", "We sell tea.", "No floats.", "Use pathlib.", "Type it."]
    assert [each for each in (*wanted, "a report", "Be brief.", "No any.", "Page someone.") if each in said] == wanted


def test_a_long_spec_gives_way_to_the_requirements_that_a_task_cites():
    documents, rules = background(TREE, tasks_of(SPEC_KIT)["T004"], 20)
    assert documents == ["specs/001-cart/plan.md"]
    assert "FR-001: The cart MUST total\n  its lines." in [rule.says for rule in rules]
    assert "MUST empty" not in str(rules)
