"""What `sdd generate` reads: its checklist, and the prompt that it makes."""

import pytest
from pricing import GOOD, SOURCE, TASKS, TESTS, configure

from sdd.cli import run

WRITES = f"  - writes: {SOURCE}\n"


@pytest.mark.parametrize(
    ("files", "place", "fix"),
    [
        ({TASKS: f"- [ ] T1 Do.\n  - write: {SOURCE}\n"}, f"{TASKS}:2", "Did you mean `writes`?"),
        ({TASKS: f"- [ ] T1 Do.\n{WRITES}- [ ] T1 Again.\n{WRITES}"}, f"{TASKS}:3", "Give this task another"),
        ({TASKS: "- [ ] T1 A.\n  - after: T2\n- [ ] T2 B.\n  - after: T1\n"}, f"{TASKS}:2", "Remove one"),
        ({TASKS: f"- [ ] T1 Do.\n{WRITES}  - after: T9\n"}, f"{TASKS}:3", "T1"),
        ({TASKS: f"- [ ] T1 Do.\n{WRITES}  - tests: tests/test_pricin.py\n"}, f"{TASKS}:3", f"Did you mean `{TESTS}`"),
        ({TASKS: "- [ ] T1 Do.\n  - writes: ../elsewhere.py\n"}, f"{TASKS}:2", "from the repository's root"),
        ({TASKS: "- [ ] T1 Do.\n  - writes: .git/hooks/pre-commit\n"}, f"{TASKS}:2", "from the repository's root"),
        ({TASKS: "- [ ] T1 Do.\n  - writes: link/a.py\n"}, f"{TASKS}:2", "Name the real file"),
        ({TASKS: "- [ ] T1 Do.\n  - writes: link/a.py\n", ".gitignore": "link\n"}, f"{TASKS}:1", "Name a plain file"),
        ({TASKS: "- [ ] T1 Do.\n  - writes: rules/waivers.yaml\n"}, f"{TASKS}:2", "Edit it yourself"),
        ({TASKS: "- [ ] T1 Do.\n"}, f"{TASKS}:1", "writes: path/to/file.py"),
        ({"rules/baseline.yaml": "extends: [sdd:python]\nrulez: []\n"}, "rules/baseline.yaml:2", "`rules`"),
        ({"specs/pricing/evidence.json": "{\n<<<<<<< HEAD\n"}, "specs/pricing/evidence.json:2", "Restore it"),
        ({"specs/pricing/evidence.json": '{"format": 2, "tasks": {}}'}, "specs/pricing/evidence.json:1", "Upgrade"),
    ],
)
def test_a_fault_is_named_before_any_call(shop, generate, tmp_path, files, place, fix):
    (shop.root / "link").symlink_to(tmp_path)
    shop.write(files)
    result = generate([GOOD])
    assert (result.code, result.prompts) == (2, [])
    assert place in result.stderr and fix in result.stderr


def test_an_unknown_spec_or_task_is_named(generate):
    assert "Did you mean `specs/pricing`" in generate([GOOD], "specs/pricng").stderr
    assert "There is no task `t7`" in generate([GOOD], "--task", "T7").stderr


def prompt(generate):
    result = generate([GOOD], "--dry-run")
    assert result.prompts == [] and result.code == 0, result.stderr
    return result.task["prompt"]


def test_the_prompt_has_what_applies_in_a_stable_order(shop, generate):
    shop.write(
        {
            "rules/domains/billing.yaml": shop.read("rules/domains/billing.yaml")
            + "decisions: [docs/cents.md]\nrules: [{id: plain, says: Use the glossary.}]\n",
            "rules/domains/web.yaml": "paths: [src/shop/web/**]\nrules: [{id: escape, says: Escape all HTML.}]\n",
            "docs/cents.md": "We count in cents.\n",
        }
    )
    text = prompt(generate)
    parts = ["Python 3.", "pytest ", "never a float", "Use the glossary", "class Line", "We count in cents",
             "costs nothing.", "def test_total", "def line_total", "The price of", "Task: Implement"]  # fmt: skip
    assert [text.index(part) for part in parts] == sorted(text.index(part) for part in parts)
    assert "Escape all HTML" not in text and "NotImplementedError" not in text
    assert prompt(generate) == text


def test_a_stubs_examples_stand_in_for_tests_that_are_only_asserts(shop, generate):
    example = "line_total(Line(unit_cents=2, quantity=3)) == 6"
    plain = shop.read(TESTS).partition("\n\ndef test_negative")[0]
    shop.write({TESTS: plain})
    assert "== 750" in prompt(generate)
    shop.write({SOURCE: shop.read(SOURCE).replace("in cents.", f"in cents: {example}.")})
    text = prompt(generate)
    assert example in text and "== 750" not in text and '"""The price' not in text
    shop.write({TESTS: f"{plain}\n\nLIMIT = 9\n"})
    assert "== 750" in prompt(generate)


def test_the_prompt_has_signatures_of_what_the_task_names_and_only_its_own_tests(shop, generate):
    money = 'def round_cents(amount: int) -> int:\n    """To the nearest coin."""\n    return amount // 5 * 5\n'
    tests = f"  - tests: {TESTS}::test_zero_quantity_costs_nothing\n"
    shop.write(
        {
            "src/shop/money.py": f"{money}\ndef unrelated() -> None:\n    print()\n",
            TASKS: f"- [ ] T1 Implement `line_total` with `round_cents`, and no pickle.loads.\n{WRITES}{tests}",
        }
    )
    text = prompt(generate)
    assert "def round_cents(amount: int) -> int" in text and "nearest coin" in text and "Unpickling" in text
    assert not any(each in text for each in ("amount // 5", "unrelated", "test_negative"))


def test_a_large_file_is_cut_to_signatures_and_one_that_cannot_be_is_refused(shop, generate):
    helpers = "".join(f"\ndef helper{n}() -> int:\n" + "    print('a long line of filler')\n" * 30 for n in range(20))
    shop.write({SOURCE: shop.read(SOURCE) + helpers})
    configure(shop, "[tool.sdd]\ncontext-tokens = 2000")
    text = prompt(generate)
    assert "def helper19() -> int" in text and "filler" not in text
    shop.write({"specs/pricing/spec.md": "Words. " * 2000})
    assert "spec.md is its largest file" in generate([GOOD], "--dry-run").stderr


CLEAN = f"- [ ] T1 Implement `line_total`.\n{WRITES}  - tests: {TESTS}\n"


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("  -", "\t*").replace("\n", "  \n\n"),
        CLEAN.replace("- [ ]", "1. [ ]").replace("writes", "**Writes**").replace(SOURCE, f"`./{SOURCE}`"),
        CLEAN.replace("/", "\\") + "\n```\n- [ ] T1 An example.\n```\n<!--\n- [ ] T1 Dropped.\n-->\n",
    ],
)
def test_a_checklist_reads_the_same_however_it_is_saved(shop, generate, saved):
    shop.write({TASKS: CLEAN})
    expected = prompt(generate)
    shop.write({TASKS: saved.encode()})
    assert prompt(generate) == expected


def test_init_writes_a_working_hub_and_overwrites_nothing(bare, monkeypatch, capsys):
    manifest = b'[project]\r\nname = "app"\r\nversion = "1"'
    bare.commit({"pyproject.toml": manifest, "app/__init__.py": "", "app/contracts.py": "class Order: ...\n"})
    monkeypatch.chdir(bare.root)
    monkeypatch.setenv("ANTHROPIC_API_KEY", "any")
    assert run(["init"]) == 0
    assert "anthropic:" in (said := capsys.readouterr().out) and "api.anthropic.com" in said
    assert (bare.root / "pyproject.toml").read_bytes().startswith(manifest + b"\r\n\r\n[tool.sdd]\r\n")
    assert "app/contracts.py" in bare.read("rules/domains/app.yaml")
    written = bare.state()
    assert [run(["init"]), run(["generate"]), run(["check"])] == [0, 0, 0]
    assert bare.state() == written


def test_the_demo_runs_in_a_scratch_repository(bare, tmp_path):
    from scripted import ScriptedServer

    variables = {"TMPDIR": str(tmp_path), "CI": "", "GIT_DIR": str(bare.root / ".git")}  # as under a git alias
    with ScriptedServer([GOOD]) as server:
        done = bare.sdd("demo", "--model", "ollama:test", env=server.env | variables)
    assert done.returncode == 0, done.stderr
    assert "Start" not in bare.git("log", "--all")
    assert "+    return line.unit_cents * line.quantity" in done.stderr
    assert done.stdout.split()[:9] == [
        "task",
        "status",
        "attempts",
        "calls",
        "tokens",
        "cost",
        "time",
        "T1",
        "accepted",
    ]
    assert "[x]" in next(tmp_path.glob(f"sdd-demo-*/{TASKS}")).read_text()
