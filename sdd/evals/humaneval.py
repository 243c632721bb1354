"""Problems in HumanEval's JSONL format, turned into a suite. Nothing here runs their code."""

import ast
import copy
import json
import re
import textwrap
from collections.abc import Iterator
from pathlib import Path

from pydantic import BaseModel, ValidationError

from sdd.core.errors import HubError, SddError
from sdd.evals.suite import CASE_BYTES, File, write_files
from sdd.hub.reading import hub_text

_PYPROJECT = '[project]\nname = "solution"\nversion = "1"\ndependencies = []\n'
_CHECKLIST = """\
# Solution

- [ ] T1 Implement `{name}`.
  - writes: solution.py
  - tests: tests/test_solution.py
"""


class Problem(BaseModel):
    task_id: str | int
    prompt: str
    entry_point: str
    test: str
    canonical_solution: str | None = None


def import_suite(file: Path, folder: Path) -> int:
    """Returns the number of cases. One bad line, and nothing is written."""
    if folder.exists() and any(folder.iterdir()):
        raise SddError(f"{folder} is not empty. Name a new folder.")
    cases: dict[str, dict[str, str]] = {}
    for number, line in enumerate(re.split(r"\r\n|\r|\n", hub_text(str(file), file.read_bytes(), CASE_BYTES)), 1):
        if line.strip():
            name, files = _read_line(line, f"{file}:{number}", file.name)
            if name in cases:
                raise HubError(f"{file}:{number}", f"an earlier line is named `{name}` too. Change its `task_id`.")
            cases[name] = files
    if not cases:
        raise SddError(f"{file} holds no problems. Each line must be one JSON object.")
    for name, files in cases.items():
        write_files(folder / name, {path: File(text.encode()) for path, text in files.items()})
    return len(cases)


def _read_line(line: str, place: str, source: str) -> tuple[str, dict[str, str]]:
    try:
        problem = Problem.model_validate_json(line)
        return re.sub(r"[^\w-]+", "-", str(problem.task_id)).strip("-") or "case", _case(problem, source)
    except ValidationError as error:
        first = error.errors()[0]
        where = f"`{first['loc'][0]}`: " if first["loc"] else ""
        needs = "Each line is one JSON object with `task_id`, `prompt`, `entry_point` and `test`."
        raise HubError(place, f"{where}{first['msg']}. {needs}") from None
    except SyntaxError as error:
        where = f"line {error.lineno} of `{error.filename}`" if error.lineno else "the code"
        raise HubError(place, f"{where} is not valid Python: {error.msg}.") from None
    except ValueError as error:
        raise HubError(place, str(error)) from None


def _case(problem: Problem, source: str) -> dict[str, str]:
    name, stub = problem.entry_point, _stub(problem)
    tests = ast.parse(problem.test, "test")
    check = next((each for each in tests.body if isinstance(each, ast.FunctionDef) and each.name == "check"), None)
    if check is None or not check.args.args:
        raise ValueError("`test` does not define `check(candidate)`. Add it.")
    helpers = {each.name for each in ast.parse(stub).body if isinstance(each, ast.FunctionDef | ast.ClassDef)}
    used = sorted({name} | (helpers & _names(tests)))
    # The tests may rely on the prompt's imports, as the two were written to run as one file.
    imports = [
        ast.unparse(each)
        for each in ast.parse(stub).body
        if isinstance(each, ast.Import | ast.ImportFrom)
        and {(alias.asname or alias.name).partition(".")[0] for alias in each.names} & _names(tests)
    ]
    unseeded = "random" in problem.test and not re.search(r"Random\(|seed\(", problem.test)
    head = "\n".join([*["import random"] * unseeded, *imports, f"from solution import {', '.join(used)}"])
    seed = "    random.seed(0)\n" * unseeded
    shared = [ast.unparse(each) for each in tests.body if each is not check and _is_needed(each, tests)]
    visible = [f"def test_{at}():\n{seed}{body}" for at, body in enumerate(_visible_half(check, name), 1)]
    if not visible:
        raise ValueError("`check` holds no assert. Add one.")
    hidden = [head, problem.test.strip(), f"def test_every_assert():\n{seed}    check({name})"]
    files = {
        "case.yaml": f"spec: solution\ntags: [humaneval]\nsource: {json.dumps(f'{problem.task_id} of {source}')}\n",
        "repo/pyproject.toml": _PYPROJECT,
        "repo/rules/baseline.yaml": "extends: [sdd:python]\n",
        "repo/specs/solution/tasks.md": _CHECKLIST.format(name=name),
        "repo/solution.py": stub,
        "repo/tests/test_solution.py": "\n\n\n".join([head, *shared, *visible]) + "\n",
        "hidden/tests/test_hidden.py": "\n\n\n".join(hidden) + "\n",
    }
    if problem.canonical_solution:
        files["reference/solution.py"] = (problem.prompt + problem.canonical_solution).lstrip("\n")
    return files


def _stub(problem: Problem) -> str:
    prompt = problem.prompt.lstrip("\n").rstrip() + "\n"
    last = ast.parse(prompt + "    pass" * prompt.endswith(":\n"), "prompt").body[-1:]
    if not (last and isinstance(last[0], ast.FunctionDef) and last[0].name == problem.entry_point):
        raise ValueError(f"`prompt` does not end in the function `{problem.entry_point}`. Correct `entry_point`.")
    indent = (prompt.split("\n")[last[0].body[0].lineno - 1] or "    ")[: last[0].body[0].col_offset]
    return f"{prompt}{indent}raise NotImplementedError\n"


def _names(node: ast.AST) -> set[str]:
    return {each.id for each in ast.walk(node) if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Load)}


def _is_needed(statement: ast.stmt, tests: ast.Module) -> bool:
    """Leaves out what nothing reads, such as METADATA, and any call of `check`."""
    if isinstance(statement, ast.Assign):
        return any(ast.unparse(target) in _names(tests) for target in statement.targets)
    return not isinstance(statement, ast.Expr) or "check" not in _names(statement)


def _visible_half(check: ast.FunctionDef, name: str) -> Iterator[str]:
    """The bodies of the tests: every second assert, and every second turn of a loop, each after its set-up."""
    check = copy.deepcopy(check)
    for node in ast.walk(check):
        if isinstance(node, ast.Name) and node.id == check.args.args[0].arg:
            node.id = name
        elif isinstance(node, ast.Assert):
            node.msg = None
    set_up: list[ast.stmt] = []
    shown = True
    for statement in check.body:
        asserts = [each for each in ast.walk(statement) if isinstance(each, ast.Assert)]
        if not asserts:
            set_up += [] if re.match(r"""print\b|pass$|['"]""", ast.unparse(statement)) else [statement]
        elif isinstance(statement, ast.For):
            statement.iter = ast.parse(f"list({ast.unparse(statement.iter)})[::2]", mode="eval").body
            yield _body([*set_up, statement])
        elif not all(isinstance(each.test, ast.Constant) for each in asserts):
            if shown:
                yield _body([*set_up, statement])
            shown = not shown


def _body(statements: list[ast.stmt]) -> str:
    return textwrap.indent("\n".join(map(ast.unparse, statements)), "    ")
