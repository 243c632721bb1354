"""Tests that come from the spec, tasks that run at once, and coding agents as models."""

import shlex
import sys
import threading

import pytest
from pricing import GOOD, SOURCE, TASKS, TESTS, WRONG, block, function

from sdd.source.examples import Example, examples

UNTESTED = f"- [ ] T1 Implement `line_total`.\n  - writes: {SOURCE}\n"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (">>> f([1, 2], k='a)')\n    [2]", [Example("f([1, 2], k='a)')", "[2]")]),
        ("* `f(1)` returns `'a'`, and so on. f(2) => -3.", [Example("f(1)", "'a'"), Example("f(2)", "-3")]),
        ("f(Line(1)) == None  # nothing", [Example("f(Line(1))", "None")]),
        (
            ">>> f(-1)\nTraceback (most recent call last):\n  ...\nValueError: no",
            [Example("f(-1)", raises="ValueError")],
        ),
        ("f(n) == 1\nf(1) -> about 3\ng.f(1) == 2\nf(1) != 2\nf(1)\n2\nf(...) == 1\nf(1) == [1, ...]", []),
        (">>> round(f(1), 2)\n0.5\n2 * f(1) == 4\nnot f(1) == 2\n>>> x = f(1)\n3\nf(3) = 1 + 2", []),
    ],
)
def test_only_examples_with_one_meaning_are_read(text, expected):
    assert list(examples(text, "f", ["Line"])) == expected


def test_an_example_in_the_spec_catches_what_the_tests_miss(shop, generate):
    shop.write({"specs/pricing/spec.md": "Every tenth is free: `line_total(Line(7, 10))` returns `63`.\n"})
    right = block(function("line.unit_cents * (line.quantity - line.quantity // 10)"))
    result = generate([GOOD, right])
    assert (result.code, result.task["attempts"]) == (0, 2)
    assert "must give 63, not 70" in result.prompts[1]
    assert "assert line_total(Line(7, 10)) == 63" in shop.read("tests/test_pricing_examples.py")


def test_a_task_with_no_tests_gets_them_first_and_they_are_frozen(shop, generate):
    tests = block(shop.read(TESTS))
    shop.write({TASKS: UNTESTED, TESTS: None})
    result = generate([tests, WRONG, GOOD])
    assert (result.code, result.task["status"], result.task["attempts"]) == (0, "accepted", 2)
    assert "Write only its pytest tests" in result.prompts[0] and "== 750" in result.prompts[1]
    assert "== 750" in shop.read("tests/test_pricing_spec.py")


@pytest.mark.parametrize("body", ["assert True", "assert callable(line_total)"])
def test_drafted_tests_that_do_not_fail_first_prove_nothing(shop, generate, body):
    shop.write({TASKS: UNTESTED, TESTS: None})
    result = generate([block(f"def test_it() -> None:\n    {body}\n"), GOOD])
    assert result.task["status"] == "unverified"
    assert not list(shop.root.glob("tests/*.py"))


def test_independent_tasks_run_at_once_and_are_checked_together(shop, generate):
    tasks = "- [ ] A1 Give `rate` a name.\n  - writes: src/shop/a.py\n- [ ] B1 Use `rate`.\n  - writes: src/shop/b.py\n"
    shop.write({TASKS: tasks, TESTS: None, "src/shop/a.py": "rate = 1\n"})
    shop.write({"pyproject.toml": shop.read("pyproject.toml") + "[tool.sdd]\nwrite-tests = false\n"})
    both = threading.Barrier(2, timeout=60)

    def reply(prompt):
        if "fails these checks" in prompt:
            return block("from shop.a import rate\n\ndouble: str = rate * 2\n")
        both.wait()
        return block("rate = 'low'\n" if "a name" in prompt else "from shop.a import rate\n\ndouble: int = rate * 2\n")

    result = generate([reply], "--jobs", "2")
    assert [(task["status"], task["attempts"]) for task in result["tasks"]] == [("unverified", 1), ("unverified", 2)]
    assert "double: str" in shop.read("src/shop/b.py")


@pytest.fixture
def agent(tmp_path):
    def program(code, *arguments):
        (tmp_path / "agent.py").write_text(f"import pathlib, sys\nsource = pathlib.Path({SOURCE!r})\n{code}")
        return f"command:{shlex.join([sys.executable, str(tmp_path / 'agent.py'), *arguments])}"

    return program


def test_an_agent_edits_a_copy_and_repairs_its_own_work(shop, generate, agent):
    first = "from shop.billing.contracts import Line\n\n\n" + function("line.unit_cents + line.quantity")
    code = f"""
assert sys.argv[1:] == ['./{SOURCE}']
pathlib.Path('.agent-history').write_text('notes')
source.write_text(source.read_text().replace('+', '*') if 'not 253' in sys.stdin.read() else {first!r})
"""
    result = generate([], model=agent(code, "{files}"))
    assert (result.code, result.task["attempts"]) == (0, 2)
    assert "unit_cents * line.quantity" in shop.read(SOURCE) and not (shop.root / ".agent-history").exists()


def test_an_agents_copy_is_its_own_repository_under_gits_variables(shop, generate, agent, monkeypatch):
    """`git rebase --exec` and aliases set them."""
    head, staged = shop.git("rev-parse", "HEAD"), shop.git("ls-files", "--stage")
    (shop.root / ".git/info").mkdir(exist_ok=True)
    (shop.root / ".git/info/exclude").write_text("/stray.py\n")
    monkeypatch.setenv("GIT_DIR", str(shop.root / ".git"))
    monkeypatch.setenv("GIT_INDEX_FILE", str(shop.root / ".git/index"))
    result = generate([], "--max-attempts", "1", model=agent("pathlib.Path('stray.py').write_text('x = 1')"))
    assert (shop.git("rev-parse", "HEAD"), shop.git("ls-files", "--stage")) == (head, staged)
    assert (result.code, result.rules) == (1, ["out-of-scope"])


def test_an_agent_is_held_to_the_scope_and_its_failure_is_the_environments(shop, generate, agent):
    before = shop.state()
    result = generate([], "--max-attempts", "1", model=agent(f"pathlib.Path({TESTS!r}).write_text('x = 1')"))
    assert (result.code, result.rules) == (1, ["out-of-scope"])
    result = generate([], model=agent("sys.exit('Please log in.')", "{prompt_file}"))
    assert result.code == 2 and "Please log in." in result.stderr
    assert shop.state() == before
