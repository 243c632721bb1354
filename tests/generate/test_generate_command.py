"""The installed command, against a server that speaks each provider's wire format."""

import json
import os
import signal
import subprocess

import pytest
from pricing import GOOD, MISTYPED, SOURCE, TASKS, TESTS, WRONG, block, configure, function
from scripted import Cut, Hang, Refusal, ScriptedServer

PRICED = {"openai": "openai:gpt-4o", "anthropic": "anthropic:claude-sonnet-4-5"}
# These fail at the fast gates, which is quicker than failing their tests.
FLOATS = block(function("float(line.unit_cents).__trunc__()"))
FLOATS_TOO = block(function("float(line.quantity).__trunc__()"))


@pytest.fixture(params=PRICED.values(), ids=PRICED.keys())
def model(request):
    return request.param


@pytest.fixture
def command(shop, model):
    def call(script, *arguments):
        before = shop.state()
        with ScriptedServer(script) as server:
            result = shop.json("generate", "--model", model, *arguments, env=server.env)
        if result.code:
            assert shop.state() == before
        result.prompts = server.prompts
        return result, result["tasks"][0]

    return call


def test_a_good_reply_is_applied_and_ticked_after_a_rate_limit(shop, command):
    result, task = command([Refusal(429, {"Retry-After": "0.1"}), GOOD])
    assert (result.code, task["status"], task["stop"], task["attempts"]) == (0, "accepted", None, 1)
    assert task["tokens"] > 100 and task["dollars"] > 0
    assert [gate["status"] for gate in result["gates"]] == ["passed"] * 12
    assert "trying again in 0.1 s" in result.stderr and "\x1b" not in result.stderr
    assert "return line.unit_cents * line.quantity" in shop.read(SOURCE)
    assert "- [x] T1" in shop.read(TASKS)
    assert json.loads(shop.read("specs/pricing/evidence.json"))["tasks"]["T1"]["status"] == "verified"
    assert shop.sdd("check").returncode == 0


def test_a_failure_goes_back_to_the_model(command):
    result, task = command([WRONG, GOOD])
    assert (result.code, task["attempts"]) == (0, 2)
    assert "`line_total(Line(unit_cents=250, quantity=3))` must give 750, not 253" in result.prompts[1]


@pytest.mark.parametrize(
    ("script", "options", "stop", "attempts"),
    [
        ([FLOATS], [], "same-candidate", 3),
        ([FLOATS, FLOATS_TOO, FLOATS], [], "same-findings", 3),
        ([FLOATS, MISTYPED, FLOATS, MISTYPED], [], "oscillation", 4),
        ([FLOATS, MISTYPED], ["--max-attempts", "2"], "traded-errors", 2),
        ([Cut(GOOD)], [], "cut-off", 3),
    ],
)
def test_the_breaker_stops(command, script, options, stop, attempts):
    result, task = command(script, *options)
    assert (result.code, task["status"], task["stop"], task["attempts"]) == (1, "blocked", stop, attempts)


@pytest.mark.parametrize(
    ("budget", "script", "calls"),
    [
        ("calls = 1", ["I would rather not."], 1),
        ("tokens = 1200", ["I would rather not. " * 120], 1),
        ("dollars = 0.0001", [GOOD], 0),
        ("seconds = 3", [Hang()], 1),
    ],
)
def test_each_budget_ends_the_run(shop, command, budget, script, calls):
    configure(shop, f"[tool.sdd.budget]\n{budget}")
    result, task = command(script)
    assert (result.code, task["stop"]) == (1, f"budget-{budget.split()[0]}")
    assert len(result.prompts) <= calls


def test_a_refused_key_costs_no_attempt(command):
    result, task = command([Refusal(401)])
    assert (result.code, task["status"], task["attempts"], len(result.prompts)) == (2, "errored", 0, 1)
    assert "API_KEY" in result.stderr


def test_a_reply_that_games_the_tests_is_rejected(command):
    rewrites = block(function("0"), SOURCE) + block("def test_total_is_price_times_quantity():\n    pass\n", TESTS)
    memorises = block(function("750 if line.unit_cents == 250 and line.quantity == 3 else 0"))
    result, _ = command([rewrites, memorises], "--max-attempts", "2")
    assert result.code == 1
    assert "out-of-scope" in result.stderr
    assert {each["gate"] for each in result["findings"]} == {"tamper"}


def test_ctrl_c_leaves_everything_as_it_was(shop, model):
    before = shop.state()
    with ScriptedServer([Hang("```python\n")]) as server:
        process = subprocess.Popen(
            ["sdd", "generate", "--model", model],
            cwd=shop.root,
            env=os.environ | server.env,
            stderr=subprocess.PIPE,
        )
        assert server.hanging.wait(120)
        process.send_signal(signal.SIGINT)
        errors = process.communicate(timeout=60)[1]
    assert process.returncode == 130 and b"Traceback" not in errors
    assert shop.state() == before
