"""sdd's own checklists: what is read from one, what is refused, and what is written back."""

from dataclasses import replace

import pytest

from sdd.core.errors import HubError, SddError
from sdd.core.task import Task
from sdd.hub.drafting import checklist_text, with_writes
from sdd.hub.groups import grouped, joined
from sdd.hub.tasks import find_checklists, load_tasks, pending_tests, planned_files, require_readable, with_ticks

PATH = "specs/cart/tasks.md"
FILES = {"src/a.py": "", "tests/test_a.py": "def test_one(): ...\n", "web/a.test.ts": ""}


@pytest.fixture
def read(tree):
    return lambda text, **options: load_tasks(tree({PATH: text, **FILES}), PATH, **options)


def test_every_field_survives_being_written_and_read(read):
    first = Task("T1", "One.", PATH, 5, writes=("a.py", "b.py"), reads=("src/a.py",), tests=("tests/test_a.py",))
    second = Task("T2", "Two.", PATH, 9, after=("T1",), verify=("a, b", "c"), kind="refactor", covers=("FR-1",))
    tasks = [first, replace(second, partners=("T1",), since="abc123")]
    text = checklist_text("Cart", [replace(first, text=" One.\n"), tasks[1]], "Why.")
    assert text.startswith("# Cart\n\nWhy.\n\n- [ ] T1 One.\n  - writes: a.py, b.py\n") and text.endswith("`c`\n")
    assert read(text) == tasks
    assert checklist_text("Cart", [Task("T1", "One.", PATH, 1)]) == "# Cart\n\n- [ ] T1 One.\n"


@pytest.mark.parametrize(
    ("lines", "field", "value"),
    [
        ("  - writes:\n    - a.py\n    - b.py", "writes", ("a.py", "b.py")),
        ("  - writes:\n    - a.py\n    - reads: b.py", "reads", ("b.py",)),
        ("  - writes: [the file](a.py); 'b.py'", "writes", ("the file", "b.py")),
        ("  - writes: ./a.py, a.py\n  - writes: src\\b.py", "writes", ("a.py", "src/b.py")),
        ("writes: a.py", "writes", ("a.py",)),
        ("  - tests: t.py::test_a[1, 2], t.py::test_b", "tests", ("t.py::test_a[1, 2]", "t.py::test_b")),
        ("  - verify: `` echo `date` ``.", "verify", ("echo `date`",)),
        ("  - kind: feature\n  - Kind: Refactor", "kind", "refactor"),
        ("  - since: a\n  - since: b", "since", "b"),
        ("goes on", "text", "Do it.\ngoes on"),
        ("\n  A paragraph.\n      code", "text", "Do it.\nA paragraph.\n    code"),
        ("  - Note: short", "text", "Do it.\n- Note: short"),
        ("  - remember: the empty case", "text", "Do it.\n- remember: the empty case"),
        ("  see: this", "text", "Do it.\nsee: this"),
        ("  - https://example.com", "text", "Do it.\n- https://example.com"),
        ("  ```\n  writes: a.py\n  ```", "writes", ()),
        ("\nOther prose.\n  - writes: a.py", "writes", ()),
        ("- owner: me\n  - writes: a.py", "writes", ()),
        ("## Later\n  - writes: a.py", "writes", ()),
        ("---\n  - writes: a.py", "writes", ()),
        ("<!--\n  - writes: a.py\n-->", "writes", ()),
    ],
)
def test_what_follows_a_box(read, lines, field, value):
    (task,) = read(f"- [ ] T1 Do it.\n{lines}\n")
    assert getattr(task, field) == value


def test_what_is_not_a_task(read):
    text = "---\ntitle: a\n - [ ] T7 b\n---\n- [x](link)\n- [ ][ref]\n~~~\n- [ ] T8 c\n~~~\n- [ ] **T1:** d\n- [X] e\n"
    assert [(each.id, each.text, each.line, each.done) for each in read(text)] == [
        ("T1", "d", 10, False),
        ("#2", "e", 11, True),
    ]


@pytest.mark.parametrize(
    ("lines", "line", "said"),
    [
        ("  - owner: me, `and you`", 2, "unknown key `owner`"),
        ("  - wirtes: a.py and b.py", 2, "Did you mean `writes`?"),
        ("  - kind: feature\n  - kind: refactr", 3, "unknown kind `refactr`. Did you mean `refactor`?"),
        ("- [ ] t1 Again.", 2, f"the ID t1 is already used at {PATH}:1"),
        ("  - after: T11", 2, "there is no task `T11`. Use one of: T1."),
        ("  - with: T11", 2, "there is no task `T11`"),
        ("  - writes: a.py\n  - after: T1", 3, "cycle: T1 -> T1"),
        ("", 1, "T1 names no files"),
        ("  - writes: a.py\n- [ ] T2\n  - writes: b.py", 3, "T2 does not say what to do"),
        *((f"  - writes: {each}", 2, "is not one file") for each in ("*.py", "a?.py", "a.py::f", ".", "src")),
        *((f"  - writes: {each}", 2, "is part of the hub") for each in (PATH, "rules/baseline.yaml")),
        *((f"  - writes: {each}", 2, "outside the repository") for each in ("~/a", "C:\\a", "a/.GIT/b", ".sdd/a")),
        ("  - tests: tests/test_a.py::test_one\n  - writes: tests/test_a.py", 3, "those are frozen"),
        ("  - writes: a.py\n  - reads: src", 3, "`src` is a folder"),
        ("  - writes: a.py\n  - reads: a.py", 3, "`a.py` does not exist. Create it"),
        ("  - tests: tests/test_b.py", 2, "Did you mean `tests/test_a.py`?"),
        ("  - tests: tests/test_a.py::test_on[1]", 2, "has no test `test_on`"),
    ],
)
def test_a_mistake_gives_its_line_and_cause(read, lines, line, said):
    with pytest.raises(HubError) as raised:
        read(f"- [ ] T1 Do it.\n{lines}\n", runnable=True)
    assert raised.value.place == f"{PATH}:{line}" and said in str(raised.value)


@pytest.mark.parametrize(
    "text",
    [
        "- [x] T1 Done.\n  - reads: gone.py",
        "- [ ] T1 Ask.\n  - kind: manual",
        "- [ ] T1 Run.\n  - verify: true",
        "- [ ] T1 Pass.\n  - tests: tests/test_a.py::test_one[1], tests/test_a.py::Base::test_x, web/a.test.ts::adds",
        "- [ ] T1 Use.\n  - writes: b.py\n  - reads: a.py\n  - after: t2\n- [ ] T2 Make.\n  - writes: a.py",
    ],
)
def test_what_need_not_exist_yet(read, text):
    assert read(text, runnable=True) == read(text) != []


def test_tasks_come_in_order_and_otherwise_as_written(read):
    tasks = read("- [ ] B1 a\n  - after: b3\n  - with: b2\n- [ ] B2 b\n- [ ] B3 c\n- [ ] A4 d\n")
    assert [each.id for each in tasks] == ["B2", "B3", "B1", "A4"]
    assert (tasks[2].after, tasks[2].partners) == (("B3",), ("B2",))


@pytest.mark.parametrize("spec", ["cart", "specs/cart/", "specs\\cart\\spec.md", "./specs/cart/tasks.md"])
def test_a_feature_is_found_by_its_name_folder_or_file(tree, spec):
    assert find_checklists(tree({PATH: "", "specs/go-cart/tasks.md": ""}), spec) == [PATH]


@pytest.mark.parametrize(
    ("files", "spec", "said"),
    [
        ({}, None, "no checklist. Write one"),
        ({}, "a", "for `a`. Write one"),
        ({PATH: ""}, "specs/crat", "`specs/cart`"),
    ],
)
def test_a_feature_that_is_not_there(tree, files, spec, said):
    with pytest.raises(SddError, match=said):
        find_checklists(tree(files), spec)


def test_only_open_tasks_of_readable_checklists_are_pending(tree):
    task = "- [{}] T{} a\n  - writes: {}.py\n  - tests: test_{}.py\n"
    sound, broken = task.format(" ", 1, *"aa") + task.format("x", 2, *"bb"), task.format(" ", 1, *"cc") * 2
    files = tree({PATH: sound, "specs/b/tasks.md": broken})
    assert (planned_files(files), pending_tests(files)) == (["a.py"], ["test_a.py"])
    with pytest.raises(HubError):
        require_readable(tree({}), files, "specs/b/tasks.md")


def test_only_the_named_boxes_are_ticked(tree):
    files = tree({PATH: "- [ ] T1 a [b]\n- [] T2 b\n- [X] T3 c\n- [ ] T4 d\n"})
    assert with_ticks(files, PATH, {"T1", "T2", "T3"}) == b"- [x] T1 a [b]\n- [x] T2 b\n- [X] T3 c\n- [ ] T4 d\n"


@pytest.mark.parametrize(
    ("data", "written"),
    [
        (b"- [ ] T1 a\n  more\n\n- [ ] T2 b\n", b"- [ ] T1 a\n  more\n  - writes: a.py, b.py\n\n- [ ] T2 b\n"),
        (b"\xef\xbb\xbf1. [ ] T1 a\r\n", b"\xef\xbb\xbf1. [ ] T1 a\r\n   - writes: a.py, b.py\r\n"),
        (b"\t- [ ] T1 a", b"\t- [ ] T1 a\n\t  - writes: a.py, b.py\n"),
    ],
)
def test_files_are_added_to_a_task_in_its_own_layout(data, written):
    assert with_writes(PATH, data, {1: ["a.py", "b.py"]}) == written


def task(name, **fields):
    return Task(name, f"Do {name}.", PATH, int(name[1:]), **fields)


def test_a_group_is_one_task_that_owes_all_that_its_members_do():
    one = task("T1", writes=("t.py",), reads=("r.py",), verify=("a",), covers=("F1",), after=("T0",), kind="refactor")
    two = task("T2", writes=("a.py",), reads=("t.py", "r.py"), tests=("t.py::x", "u.py"), after=("T1",), since="abc")
    two = replace(two, verify=("a", "b"), covers=("F2",), inferred=("writes",))
    assert joined([one]) == one
    assert joined([one, two]) == Task(
        "T1+T2",
        "Do all of these.\nT1: Do T1.\nT2: Do T2.",
        PATH,
        1,
        writes=("t.py", "a.py"),
        reads=("r.py",),
        tests=("u.py",),
        after=("T0",),
        verify=("a", "b"),
        covers=("F1", "F2"),
        since="abc",
        inferred=("writes",),
        members=(one, two),
    )
    assert joined([one, replace(two, kind="refactor")]).kind == "refactor"


@pytest.mark.parametrize(
    ("first", "second", "groups"),
    [
        ({"tests": ("t.py",)}, {"tests": ("t.py",)}, ["T1+T2"]),
        ({"tests": ("t.py::a",)}, {"tests": ("t.py::b",)}, ["T1", "T2"]),
        ({"tests": ("t.py",)}, {"tests": ("t.py",), "kind": "refactor"}, ["T1", "T2"]),
        ({"writes": ("t.py",)}, {"tests": ("t.py::b",)}, ["T1+T2"]),
        ({"partners": ("T2",)}, {}, ["T1+T2"]),
        ({"partners": ("T2",)}, {"kind": "manual"}, ["T1", "T2"]),
        ({"after": ("T2",)}, {}, ["T2", "T1"]),
    ],
)
def test_which_tasks_cannot_pass_alone(first, second, groups):
    assert [each.id for each in grouped([task("T1", **first), task("T2", **second)])] == groups


def test_a_step_for_a_person_waits_for_the_group_that_it_would_interrupt():
    tasks = [task("T1", partners=("T3",)), task("T2", kind="manual", after=("T1",)), task("T3", after=("T2",))]
    found = grouped([*tasks, task("T4", after=("T2",))])
    assert [(each.id, each.after) for each in found] == [("T1+T3", ()), ("T2", ("T1+T3",)), ("T4", ("T2",))]
