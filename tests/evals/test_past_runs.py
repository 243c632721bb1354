import pricing
from eval_suites import MODEL, REFUSAL, SECRET
from pricing import GOOD, SOURCE, TESTS, WRONG
from scripted import Refusal

from sdd.evals.suite import load_suite


def test_a_run_is_listed_shown_and_replayed_from_the_files_it_had(bare, sdd, serve):
    shop = pricing.adopt(bare)
    assert sdd.json("runs") == {"runs": []}
    shop.write({TESTS: shop.read(TESTS).replace("test_total_is", "test_uncommitted")})
    server = serve([f"\x1b[2J{WRONG}", GOOD])
    run = sdd.json("generate", *MODEL)["run"]
    shop.write(
        {TESTS: None, "rules/baseline.yaml": "rules:\n- {id: no-if, says: No., query: '(if_statement) @found'}\n"}
    )
    shop.commit({})
    before = shop.state()

    (listed,) = sdd.json("runs")["runs"]
    assert (listed["id"], listed["status"], listed["calls"], listed["tasks"][0]["id"]) == (run, "passed", 2, "T1")
    assert "1 of 1 accepted" in sdd("runs").stdout
    shown = sdd("runs", "show", run[:8]).stdout
    parts = ("Attempt 1", "[system]", "\\x1b[2J", "+    return line.unit_cents + ", "tests/test-failed", "Attempt 2")
    places = [shown.index(each) for each in parts]
    assert places == sorted(places) and "\x1b" not in shown

    same = sdd.json("runs", "replay")
    (task,) = same["tasks"]
    assert (same.code, task["status"], [each["status"] for each in task["attempts"]]) == (
        0,
        "accepted",
        ["failed", "passed"],
    )
    assert "test_uncommitted" in task["attempts"][0]["findings"][0]["message"]

    stricter = sdd("runs", "replay", run, "--current-rules")
    assert stricter.returncode == 1
    assert "failed (rules/no-if)" in stricter.stdout and "blocked (no-more-replies)" in stricter.stdout
    assert (len(server.requests), len(sdd.json("runs")["runs"]), shop.state()) == (2, 1, before)
    assert "There is no run `x`" in sdd("runs", "show", "x").stderr


def test_bad_runs_become_candidates_once_and_only_a_person_promotes_them(bare, sdd, serve):
    shop = pricing.adopt(bare)
    shop.write({"notes.txt": "uncommitted", "token.txt": f"token = {SECRET}\n"})
    serve([REFUSAL, REFUSAL, Refusal(401), GOOD])
    assert [sdd("generate", *MODEL).returncode for _ in range(3)] == [1, 1, 2]
    shop.write({SOURCE: f"# Another task now.\n{shop.read(SOURCE)}"})
    assert sdd("generate", *MODEL).returncode == sdd("undo").returncode == 0

    harvest = sdd.json("eval", "harvest")

    found = [(each["status"], each["why"].partition(":")[0]) for each in harvest["tasks"]]
    assert found == [
        ("new", "spec-conflict"),
        ("duplicate", "spec-conflict"),
        ("set-aside", "environment"),
        ("new", "undone"),
    ]
    blocked, undone = (each["candidate"] for each in harvest["tasks"] if each["status"] == "new")
    assert not (shop.root / "evals").exists()
    assert not any(SECRET.encode() in file.read_bytes() for file in shop.root.glob(".sdd/**/*") if file.is_file())

    assert "hidden/ holds no test" in sdd("eval", "promote", undone, "evals/ours").stderr
    assert "several candidates" in sdd("eval", "promote", "pricing", "evals/ours").stderr
    assert sdd("eval", "promote", blocked, "evals/ours").returncode == 0
    (case,) = load_suite(shop.root / "evals/ours").cases
    assert (case.about.tasks, case.about.tags, list(case.hidden)) == (("T1",), ("harvested", "spec-conflict"), [TESTS])
    assert case.repo["notes.txt"].data == b"uncommitted" and b"Another" not in case.repo[SOURCE].data

    again = sdd.json("eval", "harvest")
    assert again["candidates"] == [undone] and "new" not in [each["status"] for each in again["tasks"]]
    assert sdd.json("eval", "run", "evals/ours", *MODEL)["cases"][0]["outcome"] == "solved"


def test_a_task_that_names_single_tests_is_harvested_with_those_alone(bare, sdd, serve):
    shop = pricing.adopt(bare)
    name = "test_total_is_price_times_quantity"
    shop.write({pricing.TASKS: shop.read(pricing.TASKS).replace(TESTS, f"{TESTS}::{name}")})
    serve([REFUSAL])
    assert sdd("generate", *MODEL).returncode == 1
    (candidate,) = sdd.json("eval", "harvest")["candidates"]
    hidden = shop.read(f".sdd/candidates/{candidate}/hidden/{TESTS}")
    assert name in hidden and hidden.count("def test") == 1 < shop.read(TESTS).count("def test")
