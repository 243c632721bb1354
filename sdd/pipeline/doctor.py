"""`sdd doctor`: what will run, with which interpreter, and what is missing."""

import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import cached_property
from importlib.metadata import version
from typing import Literal, NamedTuple

from sdd import __version__, models
from sdd.core.errors import SddError
from sdd.core.paths import RUFF_SETTINGS, is_python, is_test_module
from sdd.core.text import plural
from sdd.gates import ALL
from sdd.gates.change import Change, Options
from sdd.gates.dependencies.declarations import required
from sdd.gates.lint import is_formatted_by_ruff, ruff_program
from sdd.gates.tool_settings import first_settings
from sdd.gates.types.packages import packages_of
from sdd.hub.dialects import is_checklist
from sdd.hub.load import has_hub
from sdd.hub.tasks import load_tasks
from sdd.install.ci import installed_ci
from sdd.install.hooks import hook_states
from sdd.pipeline.check import change_between
from sdd.workspace.interpreter import installed
from sdd.workspace.project import Project
from sdd.workspace.sandbox.canary import prove

State = Literal["ok", "off", "broken"]  # what is off does not run, and what is broken fails a check
Answers = Iterator[tuple[State, str]]
_PROVIDE = "Activate the project's environment, or run `sdd install project` to make .venv."


class Row(NamedTuple):
    subject: str
    state: State
    text: str


def diagnose(project: Project, *subjects: str) -> list[Row]:
    """By default, every subject."""
    doctor = _Doctor(project)
    examinations: dict[str, Callable[[], Answers]] = {
        "sdd": doctor.sdd,
        "hub": doctor.hub,
        "python": doctor.python,
        "packages": doctor.packages,
        "lint": doctor.lint,
        "types": doctor.types,
        "tests": doctor.tests,
        "sandbox": doctor.sandbox,
        "model": doctor.model,
        "hooks": doctor.hooks,
        "ci": doctor.ci,
    }
    rows: list[Row] = []
    for subject in subjects or examinations:
        try:
            rows += [Row(subject, *answer) for answer in examinations[subject]()]
        except (SddError, OSError) as error:
            cause = next((row.subject for row in rows if row.text == str(error)), "")
            rows.append(Row(subject, "broken", f"See `{cause}` above." if cause else str(error)))
    return rows


class _Doctor:
    def __init__(self, project: Project) -> None:
        self.project, self.tree = project, project.work_tree()

    @cached_property
    def change(self) -> Change:
        return change_between(self.project, self.tree, self.tree, Options(ALL))

    def sdd(self) -> Answers:
        git = self.project.repo.git("--version").decode().strip()
        yield "ok", f"{__version__} under {sys.executable}, with {git}"

    def hub(self) -> Answers:
        hub = self.change.hub
        if not has_hub(self.tree):
            yield "off", "None, so the built-in sdd:python baseline applies. `sdd init` writes one."
            return
        rules = [*hub.rules, *(rule for domain in hub.domains for rule in domain.rules)]
        tasks = [task for path in filter(is_checklist, self.tree) for task in load_tasks(self.tree, path)]
        counts = {"rule": len(rules), "domain": len(hub.domains), "waiver": len(hub.waivers)}
        counts["open task"] = sum(not task.done for task in tasks)
        yield "ok", ", ".join(plural(count, noun) for noun, count in counts.items())
        if unenforced := [rule.id for rule in rules if not rule.enforced]:
            yield "off", f"Unenforced, and only for the prompt: {', '.join(unenforced)}"
        if hub.gates:
            yield "ok", f"More gates: {', '.join(f'{gate.name} beside {gate.beside}' for gate in hub.gates)}"

    def python(self) -> Answers:
        yield "ok", f"{self.change.python.label} at {self.change.python.executable}"

    def packages(self) -> Answers:
        wanted = required(self.tree)
        if missing := sorted(wanted - installed(self.change.python, self.project.cache).keys()):
            names = ", ".join(missing[:5]) + (f" and {len(missing) - 5} more" if missing[5:] else "")
            python = self.change.python.executable
            yield "off", f"{python} lacks {names}, so their use is not type-checked and tests may not run. {_PROVIDE}"
        else:
            yield "ok", f"{plural(len(wanted), 'required package')}, none missing"

    def lint(self) -> Answers:
        program = ruff_program(self.change)
        said = subprocess.run([program, "--version"], capture_output=True, text=True)
        if said.returncode:
            raise SddError(f"{program} does not start: {said.stderr.strip()}")
        path = first_settings(self.tree, RUFF_SETTINGS, "ruff")[0]
        rules = f"the hub's rules and those in {path}" if path else "the hub's rules alone"
        formatting = ", and checks formatting" if is_formatted_by_ruff(self.tree) else ""
        yield "ok", f"{said.stdout.strip()} at {program} applies {rules}{formatting}"

    def types(self) -> Answers:
        theirs = installed(self.change.python, self.project.cache).get("mypy")
        mypy = f"the project's mypy {theirs.version}" if theirs else f"sdd's mypy {version('mypy')}"
        path = ", ".join(filter(None, (each.settings(self.tree)[0] for each in packages_of(self.tree))))
        yield "ok", f"{mypy}, with {f'the settings in {path}' if path else 'its default settings'}"

    def tests(self) -> Answers:
        files, python = sum(is_test_module(path) and is_python(path) for path in self.tree), self.change.python
        if not files:
            yield "off", "There are no test files, so the tests, coverage and mutation gates are skipped."
        elif "pytest" in python.tools:
            yield "ok", f"pytest runs {plural(files, 'test file')}"
        else:
            yield "broken", f"pytest is not installed for {python.executable}, so a push cannot be checked. {_PROVIDE}"

    def sandbox(self) -> Answers:
        namespaces = " and namespaces" if prove() else ""
        yield "ok", f"{'Seatbelt' if sys.platform == 'darwin' else f'Landlock{namespaces}'} held against a canary"

    def model(self) -> Answers:
        settings = self.change.hub.settings
        if not settings.model:
            yield "off", "None is set. `sdd generate` needs `model` in [tool.sdd], or --model."
        for name in filter(None, (settings.model, *settings.escalate)):
            where = f"{name} sends code to {models.destination(name)}"
            try:
                models.load(name)
            except SddError as error:
                yield "off", f"{where}, but cannot be used yet: {error}"
            else:
                yield "ok", where

    def hooks(self) -> Answers:
        for name, state in hook_states(self.project.root).items():
            runs = state.startswith(("installed", "left to"))
            yield ("ok", f"{name}: {state}") if runs else ("off", f"{name}: {state}. Run `sdd install hooks`.")

    def ci(self) -> Answers:
        files = installed_ci(self.project.root)
        yield ("ok", ", ".join(files)) if files else ("off", "No job. `sdd install ci github` or `gitlab` writes one.")
