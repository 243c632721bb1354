"""What `sdd generate` does with each kind of task and reply."""

import json
import socket

import pytest
from pricing import GOOD, GUARD, MISTYPED, SOURCE, TASKS, TESTS, WRONG, block, configure, function
from scripted import Cut, Refusal

from sdd.cli import run
from sdd.workspace.journal import Run

TOKEN = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
SECOND_TASK = """
- [ ] T2 Add `order_total`, the sum of some lines.
  - writes: src/shop/billing/orders.py
  - tests: tests/test_orders.py
  - after: T1
"""
ORDER_TESTS = """
from shop.billing.contracts import Line
from shop.billing.orders import order_total


def test_lines_are_added() -> None:
    assert order_total([Line(100, 2), Line(7, 1)]) == 207
"""
ORDERS = block(
    "from shop.billing.pricing import line_total\n\n"
    "def order_total(lines: list[Line]) -> int:\n    return sum(line_total(line) for line in lines)\n"
)
ONE_TEST = """
from shop.billing.contracts import Line
from shop.billing.pricing import line_total


def test_total() -> None:
    assert line_total(Line(250, 3)) == 750
"""


def add_second_task(shop):
    shop.write({TASKS: shop.read(TASKS) + SECOND_TASK, "tests/test_orders.py": ORDER_TESTS})


def statuses(result):
    return [task["status"] for task in result["tasks"]]


def test_tasks_build_on_each_other_and_on_untracked_files_and_are_undone_together(shop, generate):
    add_second_task(shop)
    before = shop.state()
    result = generate([GOOD, ORDERS])
    assert statuses(result) == ["accepted", "accepted"]
    assert shop.read(TASKS).count("[x]") == 2
    assert "from shop.billing.contracts import Line" in shop.read("src/shop/billing/orders.py")
    assert "def line_total(line: Line) -> int" in result.prompts[1]
    assert generate([GOOD])["tasks"] == []
    assert run(["undo"]) == 0
    assert shop.state() == before


def test_a_second_run_carries_on_and_a_blocked_task_leaves_a_patch(shop, generate):
    add_second_task(shop)
    first = generate([WRONG], "--max-attempts", "1")
    assert (statuses(first), first.task["stop"]) == (["blocked", "waiting"], "max-attempts")
    shop.git("apply", "--check", first.task["patch"])
    assert generate([GOOD], "pricing", "--task", "t1").code == 0
    assert [task["id"] for task in generate([ORDERS])["tasks"]] == ["T2"]


def test_a_task_may_not_break_a_test_that_passed(shop, generate):
    shop.write({SOURCE: shop.read(SOURCE) + "\n\nCURRENCY = 'EUR'\n"})
    euro = "from shop.billing import pricing\n\ndef test_euro():\n    assert pricing.CURRENCY == 'EUR'\n"
    shop.write({"tests/test_other.py": euro})
    result = generate([block(function() + "\nCURRENCY = 'USD'\n")], "--max-attempts", "1")
    assert [each["path"] for each in result["findings"]] == ["tests/test_other.py"]


def test_weak_tests_are_answered_with_more_tests_in_a_new_file(shop, generate):
    shop.write({TESTS: ONE_TEST})
    more = (
        "def test_refusal() -> None:\n    with pytest.raises(ValueError, match='^quantity is negative$'):\n"
        "        line_total(Line(1, -1))\n\ndef test_zero() -> None:\n    assert line_total(Line(5, 0)) == 0\n"
    )
    result = generate([GOOD, block(more)])
    assert (result.code, result.task["attempts"]) == (0, 2)
    assert "in tests/test_pricing_more.py" in result.prompts[1]
    assert "line.unit_cents * line.quantity" not in result.prompts[1]
    assert "test_refusal" in shop.read("tests/test_pricing_more.py")


def test_weak_tests_are_never_answered_by_changing_the_code(shop, generate):
    shop.write({TESTS: ONE_TEST})
    before = shop.state()
    result = generate([GOOD, block(function(guard=""), SOURCE)])
    assert (result.code, result.task["stop"]) == (1, "weak-tests")
    assert shop.state() == before
    shop.git("apply", result.task["patch"])
    assert GUARD in shop.read(SOURCE)


def test_a_task_with_no_tests_is_unverified(shop, generate):
    shop.write({TASKS: f"- [ ] T1 Implement `line_total`.\n  - writes: {SOURCE}\n", TESTS: None})
    result = generate([GOOD])
    assert (result.code, result.task["status"], result.gate("tests")["status"]) == (0, "unverified", "skipped")
    assert json.loads(shop.read("specs/pricing/evidence.json"))["tasks"]["T1"]["status"] == "unverified"


def test_passing_tests_need_no_call_unless_it_is_a_refactoring(shop, generate):
    shop.write({SOURCE: f"from shop.billing.contracts import Line\n\n\n{function()}"})
    result = generate([GOOD])
    assert (result.code, result.task["status"], result.prompts) == (0, "already-satisfied", [])
    shop.write({TASKS: shop.read(TASKS) + "  - kind: refactor\n"})
    assert generate([block(function("line.quantity * line.unit_cents"))]).task["status"] == "accepted"


def test_a_verify_command_must_succeed(shop, generate):
    shop.write({TASKS: shop.read(TASKS) + '  - verify: `python -c "from shop.billing.pricing import TAX"`\n'})
    assert generate([GOOD], "--max-attempts", "1").rules == ["verify-failed"]


def test_code_that_ends_the_test_run_is_a_failed_attempt(generate):
    exits = block("import os\nimport signal\n\n" + function(guard="    os.kill(os.getpid(), signal.SIGKILL)\n"))
    result = generate([exits], "--max-attempts", "1")
    assert (result.code, result.rules) == (1, ["tests-crashed"])


def test_after_a_cut_off_each_file_is_asked_for_alone(shop, generate):
    shop.write({TASKS: shop.read(TASKS).replace(SOURCE, f"{SOURCE}, NOTES.md")})
    result = generate([Cut(GOOD), GOOD, "```markdown\n# Notes\n```\n"])
    assert (result.code, result.task["attempts"], result.task["calls"]) == (0, 2, 3)
    assert "only `line_total`" in result.prompts[1] and "only what changes in NOTES.md" in result.prompts[2]
    assert shop.read("NOTES.md") == "# Notes\n"


def test_the_model_can_read_only_tracked_files(shop, generate):
    shop.write({"private.txt": "not for the model\n"})
    result = generate(["READ: README.md, private.txt, ../gitconfig", "CONTRADICTION: zero is both allowed and not."])
    assert "A stub, its tests" in result.prompts[1]
    assert "not for the model" not in result.prompts[1] and "defaultBranch" not in result.prompts[1]
    assert (result.code, result.task["stop"]) == (1, "spec-conflict")
    assert "zero is both allowed and not" in result.task["advice"]


@pytest.mark.parametrize(
    "reply", ["NEEDS: moneyed; rm -rf .", block("import moneyed\n\n" + function("int(moneyed.X)"))]
)
def test_a_missing_package_stops_with_the_command_to_run(generate, reply):
    task = generate([reply], "--max-attempts", "1").task
    assert task["stop"] == "needs-dependency"
    assert task["advice"].endswith("-m pip install moneyed`.")


def test_a_stuck_model_hands_over_to_a_stronger_one(generate):
    result = generate([MISTYPED, GOOD], "--max-attempts", "1", "--escalate", "anthropic:strong")
    assert [request["model"] for request in result.requests] == ["test", "strong"]
    assert (result.code, result.task["model"]) == (0, "anthropic:strong")


def test_secrets_stay_out_of_prompts_and_logs_and_stay_in_their_file(shop, generate):
    shop.commit({SOURCE: shop.read(SOURCE) + f'\n\nTOKEN = "{TOKEN}"\n'})
    whole = "from shop.billing.contracts import Line\n\n\n" + function() + '\n\nTOKEN = "<redacted-1>"\n'
    result = generate([block(whole)])
    assert result.code == 0
    assert f'TOKEN = "{TOKEN}"' in shop.read(SOURCE)
    journal = next(shop.root.glob(".sdd/runs/*/events.jsonl")).read_text()
    assert TOKEN not in result.prompts[0] + result.stderr + journal


def test_a_file_keeps_its_line_ends_and_mode_and_old_code_is_not_restyled(shop, generate):
    old = "import os\n" + shop.read(SOURCE) + "\n\nODD  =  ( 1,2 )\n"
    shop.write({SOURCE: old.replace("\n", "\r\n").encode(), TASKS: shop.read(TASKS).replace("\n", "\r\n").encode()})
    (shop.root / SOURCE).chmod(0o750)
    checklist = (shop.root / TASKS).read_bytes()
    assert generate([block("import re\n" + function("line.unit_cents*line.quantity"))]).code == 0
    expected = old.replace("    raise NotImplementedError\n", f"{GUARD}    return line.unit_cents * line.quantity\n")
    assert (shop.root / SOURCE).read_bytes() == expected.replace("\n", "\r\n").encode()
    assert (shop.root / SOURCE).stat().st_mode & 0o777 == 0o750
    assert (shop.root / TASKS).read_bytes() == checklist.replace(b"[ ]", b"[x]")


def test_a_program_mends_what_it_can(shop, generate):
    sloppy = (
        "from dataclasses import dataclass\n\n@dataclass\nclass Line:\n    unit_cents: int\n    quantity: int\n\n"
        f"def line_total(line):\n{GUARD}    return math.prod([line.unit_cents, line.quantity])\n\n"
        "# Example\nline = Line(1, 2)\ntotal = line_total(line)\nprint(total)\n"
    )
    result = generate([f"Sure!\n{block(sloppy)}Use it so:\n{block('line_total(Line(1, 1))' + chr(10))}"])
    assert (result.code, result.task["calls"]) == (0, 1)
    text = shop.read(SOURCE)
    assert "import math" in text and "def line_total(line: Line) -> int:" in text and "The price of an order" in text
    assert not any(word in text for word in ("class", "print", "Example"))


def test_an_edit_made_during_the_run_is_not_overwritten(shop, generate):
    def edit(prompt):
        shop.write({SOURCE: "# mine\n"})
        return GOOD

    result = generate([edit])
    assert (result.code, result.task["stop"], shop.read(SOURCE)) == (1, "conflict", "# mine\n")
    assert "[ ]" in shop.read(TASKS) and not (shop.root / "specs/pricing/evidence.json").exists()


def test_a_task_added_during_the_run_is_kept_and_a_second_run_is_refused(shop, generate):
    rival = []

    def edit(prompt):
        shop.write({TASKS: "- [ ] T0 Later.\n" + shop.read(TASKS)})
        rival.append(shop.sdd("undo"))
        return GOOD

    assert generate([edit]).code == 0
    assert "- [ ] T0 Later." in shop.read(TASKS) and "- [x] T1" in shop.read(TASKS)
    assert rival[0].returncode == 2 and "Another sdd command" in rival[0].stderr


def test_a_killed_run_does_not_pay_again_for_a_finished_call(shop, generate):
    generate([MISTYPED, Refusal(401)])
    journal = next(shop.root.glob(".sdd/runs/*/events.jsonl"))
    lines = journal.read_text().splitlines(keepends=True)
    journal.write_text("".join(lines[:-2]) + lines[-2][:20])
    result = generate([GOOD])
    assert (result.code, result.task["attempts"], len(result.prompts)) == (0, 2, 1)


def test_commit_takes_only_the_task(shop, generate):
    shop.stage({"other.txt": "staged\n"})
    assert generate([GOOD], "--commit").code == 0
    assert shop.git("show", "--name-only", "--format=").split() == ["specs/pricing/evidence.json", TASKS, SOURCE]
    assert shop.git("log", "-1", "--format=%(trailers:key=Sdd-Evidence,valueonly)") == "verified"
    assert shop.git("status", "--short") == "A  other.txt"


def test_tests_that_need_a_grant_error_and_name_it(shop, generate, monkeypatch):
    monkeypatch.setenv("SHOP_MODE", "test")
    with socket.create_server(("127.0.0.1", 0)) as database:
        port = database.getsockname()[1]
        needs = f"os.environ['SHOP_MODE'] and socket.create_connection(('127.0.0.1', {port}))"
        shop.write({"tests/test_database.py": f"import os, socket\n\ndef test_up():\n    assert {needs}\n"})
        for grants, wanted in (("", "`env`"), ('[tool.sdd.sandbox]\nenv = ["SHOP_MODE"]', "`ports`")):
            configure(shop, grants)
            result = generate([GOOD])
            assert (result.code, result.prompts) == (2, [])
            assert wanted in result.task["advice"]
        configure(shop, f"ports = [{port}]")
        assert generate([GOOD]).code == 0


@pytest.mark.parametrize(
    "cheat",
    [
        function("cast(int, line.unit_cents * line.quantity)").replace("def", "from typing import cast\ndef", 1),
        function("line.unit_cents * line.quantity  # type: ignore[misc]"),
        "class Line:\n    unit_cents: float\n    quantity: int\n" + function(),
        function().replace("line: Line", "line: Line, tax: int = 0"),
        function() + "\ndef helper(x):\n    return x\n",
    ],
    ids=["cast", "suppression", "redeclared contract", "changed signature", "untyped"],
)
def test_generated_code_is_held_to_the_strict_level(generate, cheat):
    result = generate([block(cheat)], "--max-attempts", "1")
    assert result.code == 1
    assert {each["gate"] for each in result["findings"]} & {"tamper", "contracts", "types"}


def test_pyproject_is_judged_key_by_key(shop, generate):
    shop.write({TASKS: "- [ ] T1 Describe the project.\n  - writes: pyproject.toml\n", TESTS: None})
    old = shop.read("pyproject.toml")
    loosened = f'```toml\n{old}lint.ignore = ["ALL"]\n```\n'
    described = "```toml\n" + old.replace("dependencies = []", 'dependencies = []\ndescription = "A shop"') + "```\n"
    result = generate([loosened, described])
    assert (result.code, result.task["attempts"]) == (0, 2)
    assert "ignore" not in shop.read("pyproject.toml")


@pytest.mark.parametrize(("last", "is_shown"), [("failed", False), ("passed", True)])
def test_a_model_whose_last_ten_repairs_failed_is_not_shown_its_findings(shop, generate, last, is_shown):
    first = generate([WRONG], "--max-attempts", "1")
    earlier = Run.start(shop.root)
    for status in ["failed"] * 9 + [last]:
        earlier.record("attempt", move="repair", model=first.task["model"])
        earlier.record("verdict", status=status)
    result = generate([WRONG, GOOD])
    assert (result.code, "not 253" in result.prompts[1]) == (0, is_shown)
