import pytest

from sdd.prompt.critique import Objection, passages, read_objections
from sdd.workspace.diff import hunks

OLD = "".join(f"line {number}\n" for number in range(1, 101))
NEW = OLD.replace("line 50\n", "changed\n")


def shown(path="src/a.py", old=OLD, new=NEW, tokens=10_000):
    return list(passages(path, path, old, new, hunks(old, new), tokens))


@pytest.mark.parametrize(
    "reply",
    [
        "FAULT: src/a.py:50 It is wrong.",
        "Here is what I found.\r\n\r\n1. **FAULT:** `src/a.py:50` - It is wrong.\r\n",
        "Fault 1: a.py, line 50: It is\nwrong.\n\nThat is all.",
        "```\nFAULT: ./src/a.py:50-52 It is wrong.\n```",
        "NO FAULT\nFAULT: src/a.py:50 It is wrong.",
        "FAULT: src/a.py (module a): line 50: It is wrong.",
        "FAULT: Line 50\nIt is wrong.",
    ],
)
def test_a_fault_is_read_however_it_is_dressed(reply):
    assert read_objections(reply, shown()) == [Objection("src/a.py", 50, "It is wrong.")]


@pytest.mark.parametrize("place", ["src/a.py:500", "src/a.py:2", "src/a.py:0", "src/b.py:50", "../src/a.py:50", ""])
def test_only_a_line_that_was_shown_can_be_cited(place):
    assert [each.path for each in read_objections(f"FAULT: {place} It is wrong.", shown())] == [""]


@pytest.mark.parametrize(
    ("reply", "read"),
    [
        ("NO FAULT", []),
        ("**No faults found.**", []),
        ("The empty list is handled on line 50.\n\nNO FAULT\n", []),
        ("NO FAULT\n\nBut it divides by zero.", None),
        ("NO FAULT: except that it divides by zero.", None),
        ("NO FAULT\n```python\nassert mean([]) == 0\n```", None),
        ("Looks fine to me", None),
        ("", None),
        ("The code says:\n```python\n# NO FAULT\n```", None),
        ("If the change meets the requirements, reply with one line: NO FAULT", None),
    ],
)
def test_only_saying_so_clears_a_change(reply, read):
    assert read_objections(reply, shown()) == read


def test_a_line_needs_its_file_when_several_are_shown():
    assert [each.path for each in read_objections("FAULT: line 50 It is wrong.", shown() + shown("b.py"))] == [""]


def test_each_example_goes_with_its_fault():
    reply = "FAULT: a.py:49 One.\nFAULT: a.py:50 Two.\n```python\nassert two\n```\nFAULT: a.py:51 Three."
    assert [each.example for each in read_objections(reply, shown())] == ["", "assert two\n", ""]


def test_a_deleted_file_can_be_faulted():
    assert read_objections("FAULT: src/a.py:1 It is needed.", shown(new="")) == [
        Objection("src/a.py", 0, "It is needed.")
    ]


def test_a_long_change_is_split_and_loses_no_line():
    pieces = shown(old="", tokens=100)
    assert len(pieces) > 3
    assert [line for piece in pieces for line, _ in piece.rows] == list(range(1, 101))
