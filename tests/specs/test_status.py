"""What a tick rests on: `sdd status`, and the same proof in `sdd check`."""

import pytest
from pricing import GOOD, SOURCE, TASKS, TESTS, function

from sdd.core.task import Task
from sdd.gates.ticks.digests import of_task
from sdd.gates.ticks.evidence import evidence_of, with_records

CONTRACT, EVIDENCE = "src/shop/billing/contracts.py", "specs/pricing/evidence.json"


def edit(repo, path, old, new):
    assert old in repo.read(path)
    repo.write({path: repo.read(path).replace(old, new).encode()})


def implement(repo, code=None):
    repo.write({SOURCE: f"from shop.billing.contracts import Line\n\n\n{code or function()}"})


def test_evidence_goes_stale_with_what_it_relied_on_and_not_with_formatting(shop, sdd):
    edit(shop, TASKS, "  - writes", "  - covers: R1\n  - writes")
    shop.write({"specs/pricing/spec.md": "- R1: A total is *exact*.\n- R2: Nothing else.\n"})
    assert sdd("status").statuses == {"T1": "open"}
    assert sdd("generate", script=[GOOD]).code == 0
    shop.commit({})
    edit(shop, TASKS, "Implement ", "Implement\n  ")
    edit(shop, "specs/pricing/spec.md", "*exact*", "_exact_")
    edit(shop, TESTS, " == ", "  ==  ")
    edit(shop, TESTS, '"', "'")
    edit(shop, CONTRACT, "\n", "  # noted\r\n")
    status = sdd("status", "--strict")
    assert (status.code, status.statuses) == (0, {"T1": "verified"})
    assert [(each["id"], each["status"]) for each in status["requirements"]] == [
        ("R1", "verified"),
        ("R2", "uncovered"),
    ]
    for what, path, old, new in [
        ("text", TASKS, "Implement", "Rewrite"),
        ("requirement", "specs/pricing/spec.md", "exact", "rough"),
        ("contract", CONTRACT, "quantity: int", "quantity: float"),
        ("tests", TESTS, "750", "751"),
    ]:
        shop.git("checkout", ".")
        edit(shop, path, old, new)
        status = sdd("status", "--strict")
        assert (status.code, status.statuses["T1"], status.tasks["T1"]["changed"]) == (1, "stale", [what])
    assert f"tests changed: {TESTS}" in sdd("status", text=True).stdout
    failed = sdd("status", "--verify")
    assert (failed.code, failed.statuses) == (1, {"T1": "unverified"})


def test_a_persons_work_earns_its_tick_and_other_tasks_tests_leave_it_fresh(shop, sdd):
    name = shop.read(TESTS).partition("def ")[2].partition("(")[0]
    edit(shop, TASKS, TESTS, f"{TESTS}::{name}")
    before = shop.state()
    unfinished = sdd("status", "--verify")
    assert (unfinished.code, unfinished.statuses, shop.state()) == (0, {"T1": "open"}, before)
    assert "still a stub" in unfinished.tasks["T1"]["reason"]
    implement(shop)
    assert sdd("status", "--verify").statuses == {"T1": "verified"} and "- [x] T1" in shop.read(TASKS)
    shop.write({TESTS: f"import os\n{shop.read(TESTS)}\n\ndef test_another():\n    assert os.sep\n"})
    assert sdd("status").statuses == {"T1": "verified"}


def test_only_real_proof_earns_a_tick(shop, sdd):
    implement(shop)
    shop.write(
        {
            "tests/test_idle.py": "def test_idle():\n    assert 1 + 1 == 2\n",
            "tests/test_skip.py": "import pytest\n\n\ndef test_skip():\n    pytest.skip()\n",
            TASKS: f"""
                - [x] T1 Tests that do not need the code
                  - writes: {SOURCE}
                  - tests: tests/test_idle.py
                - [x] T2 Tests that do not run
                  - tests: tests/test_skip.py
                - [x] T3 No tests
                  - writes: {SOURCE}
                - [ ] T4 A refactoring, whose tests passed all along
                  - writes: {SOURCE}
                  - tests: {TESTS}
                  - kind: refactor
                - [ ] T5 A command that holds
                  - verify: `test -f README.md`
                - [ ] T6 A command that does not
                  - verify: `test -f MISSING.md`
            """,
        }
    )
    result = sdd("status", "--verify")
    assert list(result.statuses.values()) == ["unverified"] * 3 + ["open", "verified", "open"]
    assert result.code == 1 and "even when" in result.tasks["T1"]["reason"]
    assert "no test that runs" in result.tasks["T2"]["reason"]


@pytest.mark.parametrize(
    ("code", "rules"), [(function("line.unit_cents + line.quantity"), ["unproven-tick"]), (function(), [])]
)
def test_a_new_tick_must_hold(shop, sdd, code, rules):
    implement(shop, code)
    edit(shop, TASKS, "[ ]", "[x]")
    assert sdd("check", "--gate", "scope").rules == rules


def test_a_tick_for_a_file_that_does_not_exist_is_a_finding_but_an_old_one_is_not(shop, sdd):
    path = "openspec/changes/tax/tasks.md"
    tasks = "- [x] 1.1 Add src/old.py\n- [ ] 1.2 Add src/shop/tax.py\n- [ ] 1.3 Delete src/gone.py\n- [ ] 1.4 Think\n"
    shop.commit({path: tasks})
    edit(shop, path, "[ ]", "[x]")
    [finding] = sdd("check", "--gate", "scope")["findings"]
    assert (finding["path"], finding["line"]) == (path, 2) and "src/shop/tax.py does not exist" in finding["message"]


def test_broken_files_are_named_and_hide_nothing_else(shop, sdd):
    shop.write({"specs/a/tasks.md": "- [ ] T1 a\n- [ ] T1 b\n", "specs/b/tasks.md": "- [x] B1 b\n"})
    shop.write({EVIDENCE: '{"format": 1, "tasks": {"T1": 3}}'})
    result = sdd("status")
    assert (result.code, result.statuses) == (2, {"B1": "unverified"})
    assert [each.partition(" ")[0] for each in result["problems"]] == ["specs/a/tasks.md:2:", f"{EVIDENCE}:1:"]


def test_evidence_follows_tasks_that_have_no_id_when_they_swap_places():
    def task(position, text):
        return Task(f"#{position}", text, TASKS, position)

    def record(each):
        return {
            "status": "verified",
            "text": of_task(each),
            "tests": {},
            "contracts": {},
            "requirements": {},
            "selectors": [],
        }

    old, tasks = task(1, "Add."), [task(1, "Subtract."), task(2, "Add.")]
    first = with_records([old], None, {"#1": record(old)})
    assert evidence_of(tasks, first) == {"#2": record(old)}
    both = with_records(tasks, first, {"#1": record(tasks[0])})
    assert evidence_of(tasks, both) == {"#1": record(tasks[0]), "#2": record(old)}
    for data in (first, both):
        assert evidence_of(tasks, with_records(tasks, data, {"#1": None})) == {"#2": record(old)}
