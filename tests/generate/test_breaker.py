import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sdd.core.finding import Finding, GateResult, Outcome, Verdict
from sdd.core.task import Candidate
from sdd.pipeline.breaker import Attempt, Move, best, decide

GATES = {"s": "syntax", "l": "lint", "t": "tests", "c": "coverage", "m": "mutation", "r": "reply", "x": "reply"}


def attempt(move, text):
    """`A:t1,t2` is candidate A with two findings of the tests gate. `:r1` is an unusable reply, and `:x1` a cut-off."""
    code, _, faults = text.partition(":")
    found = [
        Finding(GATES[each[0]], "cut-off" if each[0] == "x" else "rule", "a.py", 1, each) for each in faults.split(",")
    ]
    verdict = Verdict(tuple(GateResult(each.gate, Outcome((each,), figures={"own": 4})) for each in found))
    return Attempt(move, Candidate({"a.py": code.encode()}) if code else None, verdict)


def play(script, cap=4, rungs=1, **options):
    """What follows each attempt: a move, with the attempt that it builds on, or a stop."""
    attempts, said, move = [], [], decide([], cap, rungs)
    assert move == Move("first")
    for text in script.split():
        attempts.append(attempt(move, text))
        move = decide(attempts, cap, rungs, **options)
        said.append(move if isinstance(move, str) else move.kind + ("" if move.base is None else str(move.base)))
    return " ".join(said)


@pytest.mark.parametrize(
    ("script", "moves"),
    [
        ("A:s1 B:l1 C:t1,t2 D:t1", "repair0 repair1 repair2 max-attempts"),
        ("A:t1 A:t1 A:t1", "repair0 restart same-candidate"),
        ("A:t1 B:t1 C:t1", "repair0 restart same-findings"),
        ("A:t1 B:t2 A:t1 B:t2", "repair0 repair0 restart oscillation"),
        ("A:t1 B:l1 C:t2 D:t3", "repair0 repair0 restart max-attempts"),
        ("A:t1 A:t1 B:t2 C:t3", "repair0 restart restart max-attempts"),
        ("A:l1 B:t1 B:t1 C:t2", "repair0 repair1 restart max-attempts"),
        (":r1 A:t1 :r1", "repair repair1 repair1"),
        ("A:t1 :r1 :r2", "repair0 repair0 repair0"),
        (":x1 :x1 :x1", "repair restart cut-off"),
        (":x1 :r1 :r1", "repair repair restart"),
        ("A:c1 B:t1 C:m1 D:m2", "more-tests0 more-tests0 more-tests2 weak-tests"),
        ("A:m1 A:m1 A:m1", "more-tests0 more-tests0 weak-tests"),
    ],
)
def test_moves(script, moves):
    assert play(script) == moves


def test_a_repair_that_has_helped_is_tried_again_after_a_fresh_start():
    assert play("A:l1 B:t1 B:t1 C:t2", cap=6) == "repair0 repair1 restart repair3"


@pytest.mark.parametrize(
    ("script", "moves"),
    [
        ("A:t1,t2", "repair0"),
        ("A:l1,l2,l3", "repair0"),
        ("A:t1,t2,t3 B:t1", "rewrite repair1"),
        ("A:t1,t2,t3,t4 B:t1,t2,t3", "rewrite rewrite"),
        ("A:t1,t2,t3 B:l1 C:t4,t5,t6", "rewrite restart restart"),
    ],
)
def test_one_function_that_fails_most_of_its_four_tests_is_written_again(script, moves):
    assert play(script, small=True) == moves
    assert "rewrite" not in play(script)


def test_a_model_that_findings_have_not_helped_only_starts_a_small_task_afresh():
    assert play("A:l1 B:t1 B:t1 C:t2", small=True, unhelped=[0]) == "restart restart restart max-attempts"
    assert play("A:t1 A:t1 A:t1 B:t2", rungs=2, small=True, unhelped=[0]) == "restart restart escalate repair3"
    assert play("A:t1", unhelped=[0]) == "repair0"


def test_each_model_has_its_own_attempts():
    assert play("A:t1 A:t1 A:t1 A:t1 A:t1 A:t1", rungs=2) == "repair0 restart escalate repair3 restart same-candidate"
    assert play("A:m1 B:m2", cap=1, rungs=2) == "more-tests0 weak-tests"


def test_the_best_attempt_got_furthest_with_the_fewest_findings():
    attempts = [attempt(Move("first"), text) for text in (":r1", "A:s1", "B:l1", "C:t1,t2", "D:t3", "E:t4")]
    assert [best(attempts[:end]) for end in range(1, 7)] == [0, 1, 2, 3, 4, 4]


@settings(derandomize=True, deadline=None, database=None)
@given(st.data(), st.integers(1, 6), st.integers(1, 3), st.booleans())
def test_every_loop_ends_and_never_repairs_code_that_passes_its_tests(data, cap, rungs, small):
    attempts = []
    while isinstance(move := decide(attempts, cap, rungs, small=small), Move):
        assert move.rung < rungs and (move.base is None or attempts[move.base].candidate)
        assert (move.kind == "more-tests") == any(each.lacks_only_tests for each in attempts)
        attempts.append(attempt(move, data.draw(st.from_regex(r"[ABC]:([sltcm][12]|t1,t2,t3)|:[rx]1", fullmatch=True))))
        assert len(attempts) <= cap * rungs
