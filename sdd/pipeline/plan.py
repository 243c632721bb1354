"""`sdd plan`: from a spec or a sentence to a checklist for a person to read. It writes no code."""

import posixpath
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from itertools import count

from sdd import models
from sdd.core.errors import HubError, SddError
from sdd.core.model import Cost, Message, Request, estimate_tokens
from sdd.core.rules import Hub
from sdd.core.task import NOT_CODE, Task
from sdd.hub.background import background
from sdd.hub.dialects import is_checklist, requirement_files
from sdd.hub.load import load_hub
from sdd.hub.mentions import is_code
from sdd.hub.reading import hub_text
from sdd.hub.requirements import gaps
from sdd.hub.scope import contracts_of
from sdd.hub.tasks import load_tasks
from sdd.pipeline.budget import Purse, Stopped
from sdd.pipeline.caller import Caller
from sdd.pipeline.drafts import checklist_from, scopes_from
from sdd.pipeline.generate import Order
from sdd.pipeline.scoping import Scoper
from sdd.prompt import planning
from sdd.prompt.masking import Mask
from sdd.workspace import transaction
from sdd.workspace.journal import FORMAT, Log, Run
from sdd.workspace.project import Project
from sdd.workspace.secrets import redact
from sdd.workspace.tree import Tree

_DOCUMENTS = ("spec.md", "requirements.md", "bugfix.md", "proposal.md", "tasks.md")
_NAME_WORDS = 5


@dataclass(frozen=True)
class Plan:
    checklist: str
    files: Mapping[str, bytes] = field(default_factory=dict)  # what was written
    questions: tuple[str, ...] = ()
    problem: str = ""  # with the last reply, if none could be used
    cost: Cost = Cost()
    is_new: bool = False  # it is for a sentence, and so has no spec yet


def plan(project: Project, subject: str, order: Order, *, name: str = "", answers: tuple[str, ...] = ()) -> Plan:
    """`subject` is a sentence, or a feature. Where that has a checklist already, its tasks' files are proposed."""
    with transaction.exclusive(project.root):
        tree = project.work_tree()
        spec, new = _feature(tree, subject, name, answers)
        path = f"{spec}/tasks.md"
        tree = project.repo.from_disk(tree, [path, *new])
        expected = {each: tree.get(each) for each in (path, *new)}
        if new and any(expected.values()):
            raise SddError(f"{spec} exists already. Run `sdd plan {spec}`, or choose another --name.")
        tree = tree.with_files(new)
        asked = [gap for each in requirement_files(tree, spec) for gap in gaps(each, hub_text(each, tree.read(each)))]
        if asked:
            return Plan(path, questions=tuple(redact(f"{place}: {question}") for place, question in asked))
        planner = _Planner(project, tree, load_hub(tree, project.cache), path, order)
        try:
            result = planner.scopes() if expected[path] else planner.checklist()
        except Stopped as stop:
            result = Plan(path, problem=stop.advice)
        files = {**new, **result.files} if result.files else {}
        if files:
            transaction.apply(project.root, planner.run, expected, files)
        planner.run.record("end", status="passed" if files else "failed")
        return Plan(path, files, result.questions, result.problem, planner.caller.cost, bool(new))


def _feature(tree: Tree, subject: str, name: str, answers: tuple[str, ...]) -> tuple[str, dict[str, bytes]]:
    """Its folder, and for a sentence the spec that is to be written there."""
    wanted = posixpath.normpath(subject.replace("\\", "/"))
    folder = posixpath.dirname(wanted) if posixpath.basename(wanted) in _DOCUMENTS else wanted
    homes = {posixpath.dirname(path) for path in tree if posixpath.basename(path) in _DOCUMENTS}
    found = sorted(each for each in homes if f"/{each}".endswith(f"/{folder}") and is_checklist(f"{each}/tasks.md"))
    if found and answers:
        raise SddError(f"Answers belong in the spec, where `sdd generate` will find them. Edit it in {found[0]}.")
    if len(found) > 1:
        raise SddError(f"`{subject}` could be {' or '.join(found)}. Give the whole path.")
    if found:
        return found[0], {}
    if re.fullmatch(r"[\w./\\-]*", subject.strip(), re.ASCII) or tree.is_file(wanted):
        raise SddError(f"There is no feature `{subject}`. Write specs/<feature>/spec.md, or give a whole sentence.")
    slug = "-".join(re.findall(r"\w+", (name or subject).lower())[: None if name else _NAME_WORDS])[:60] or "change"
    names = (f"specs/{slug}{f'-{at}' * (at > 1)}" for at in count(1))
    spec = next(each for each in names if name or each not in homes)
    text = "\n\n".join([f"# {_title(spec)}", subject.strip(), *(each.strip() for each in answers)])
    return spec, {f"{spec}/spec.md": f"{text}\n".encode(errors="replace")}


def _title(spec: str) -> str:
    return posixpath.basename(spec).replace("-", " ").capitalize()


class _Planner:
    def __init__(self, project: Project, tree: Tree, hub: Hub, path: str, order: Order) -> None:
        self.project, self.tree, self.hub, self.path = project, tree, hub, path
        self.model, self.attempts = order.ladder(hub)[0], order.max_attempts or hub.settings.max_attempts
        self.mask = Mask()
        self.caller = Caller({self.model: models.load(self.model)}, Purse(hub.settings.budget), self.mask, {})
        self.run = Run.start(project.root)
        self.run.known_secrets = self.mask.known
        self.run.record("run", format=FORMAT, command="plan", ladder=[self.model])

    def checklist(self) -> Plan:
        opening, title = planning.for_checklist(self._background()), _title(posixpath.dirname(self.path))
        return self._asked(opening, lambda reply: checklist_from(reply, self.tree, self.hub, self.path, title))

    def scopes(self) -> Plan:
        scoper = Scoper(self.tree, self.hub)
        tasks = [scoper.scoped(task) for task in load_tasks(self.tree, self.path) if not task.done]
        bare = [task for task in tasks if task.kind not in NOT_CODE and not (task.writes or task.tests or task.verify)]
        if not bare:
            raise SddError(f"{self.path} exists, and no open task lacks files. Delete it to plan afresh.")
        opening = planning.for_scopes(self._background(), bare)
        return self._asked(opening, lambda reply: scopes_from(reply, self.tree, self.hub, bare))

    def _background(self) -> str:
        tree, tokens = self.tree, self.hub.settings.context_tokens
        documents, steering = background(tree, Task("plan", "", self.path, 0), tokens // 2)
        for path in documents:
            self.mask.learn(tree.text(path), path)
        spec = "\n\n".join(tree.text(path).strip() for path in documents)
        rules = [f"- {rule.advice}" for rule in (*self.hub.rules, *steering) if not rule.enforced]
        rules += [f"- {path} is a contract: use it, and never change it." for path in sorted(contracts_of(self.hub))]
        told = "\n".join(["Rules:", *rules]) if rules else ""
        room = tokens - estimate_tokens(spec + told)
        if room < 0:
            raise SddError(
                f"The spec needs {-room:,} more tokens than `context-tokens` allows. Split it, or raise that."
            )
        tracked = [path for path in self.project.repo.listed() if is_code(path) and tree.is_file(path)]
        files = planning.repository_map(tree, tracked, spec, min(room, tokens // 4))
        return "\n\n".join(filter(None, [files, told, f"Specification:\n{spec}" * bool(spec)]))

    def _asked(self, opening: tuple[Message, ...], read: Callable[[str], bytes]) -> Plan:
        messages, problem, seen = opening, "", set[str]()
        for attempt in range(1, self.attempts + 1):
            log = Log(self.run, spec=posixpath.dirname(self.path), task="plan", attempt=attempt)
            request = Request(messages, self.hub.settings.max_reply_tokens)
            reply = self.caller.ask(self.model, request, log, lambda _: False)
            text = redact(reply.text, also=self.mask.known)
            if questions := planning.questions_in(text):
                return Plan(self.path, questions=tuple(questions))
            try:
                if reply.cut_off:
                    raise HubError(self.path, "the reply was cut off. Write fewer, shorter tasks.")
                return Plan(self.path, {self.path: read(text)})
            except HubError as error:
                problem = error.problem
            if text in seen:
                break
            seen.add(text)
            messages = planning.correction(opening, text, problem)
        return Plan(self.path, problem=f"No reply could be used, so nothing was written. In the last, {problem}")
