"""Every sentence that sdd says to a model, and the conversations made of them.

A repair's conversation holds one earlier candidate and not the whole history, so it does not grow with the attempts.
"""

import re
from dataclasses import replace
from pathlib import Path

from tree_sitter import Node

from sdd.core.model import Message, Request
from sdd.core.paths import is_python
from sdd.core.task import Task
from sdd.core.text import digest
from sdd.prompt.context import Context
from sdd.prompt.fences import fenced
from sdd.source.module import children, line_of, parse, text_of, tokens
from sdd.source.outline import outline
from sdd.source.splice import without_nodes
from sdd.source.stubs import open_stubs
from sdd.workspace.tree import Tree

SYSTEM = "You are a careful programmer. Reply with code only."
_FORM = """\
For each file, give its path and a fenced block with the definitions that you add or change, or the whole file. \
To remove something, add a line `DELETE: path` or `DELETE: path::name`."""
_STUB_FORM = "Complete the code."
_TERSE_FORM = f"{_STUB_FORM} Reply with code only."
_WAYS_OUT = """\
If you cannot, reply with one line: `READ: path` to see a file, `NEEDS: package`, or `CONTRADICTION: why`."""
_AGENT = """\
Do this task by editing the files in the current folder. Change no others. \
If the specification cannot be met, change nothing, and print one line: `CONTRADICTION: why`."""
_FROM_THE_SPEC = "Change no other file. Take each expected value from the specification, and not from the code."

Conversation = tuple[Message, ...]


def fingerprint() -> str:
    """Changes with anything that shapes a prompt."""
    return digest(*(file.read_text("utf-8") for file in sorted(Path(__file__).parent.glob("*.py"))))[:12]


def opening(task: Task, context: Context, *, again: bool = False, mistakes: str = "") -> Conversation:
    """For documented stubs, only the first try shows the tests. A later one gets those that failed."""
    files = [fenced(path, text) if text.strip() else f"{path} (a new file)" for path, text in context.files.items()]
    job = "".join([f"Task: {task.text}", *(f"\n`{command}` must succeed." for command in task.verify)])
    if not context.only_stubs:
        return _asking(context.background, context.tests, *files, f"{job}\n{_FORM} {_WAYS_OUT}")
    tests, mistakes = "" if again else context.tests, mistakes and f"It must get these cases right:\n{mistakes}"
    if context.purposes:
        return _asking(context.background, tests, job, context.purposes, mistakes, *files, _TERSE_FORM)
    return _asking(context.background, tests, mistakes, *files, f"{job}\n{_STUB_FORM}")


def _asking(*parts: str) -> Conversation:
    return Message("system", SYSTEM), Message("user", "\n\n".join(filter(None, parts)))


def repair(start: Conversation, before: Tree, after: Tree, problems: str) -> Conversation:
    request = f"That code fails these checks:\n{problems}\n\nSend corrected code. {_WAYS_OUT}"
    return *start, Message("assistant", _changes(before, after)), Message("user", request)


def first_tests(task: Task, context: Context, tree: Tree, modules: dict[str, str], path: str) -> Conversation:
    interfaces = [fenced(each, outline(parse(tree.text(each))), f"Module {name}:") for each, name in modules.items()]
    request = f"Someone else will do this task: {task.text}\n\nWrite only its pytest tests, in {path}. {_FROM_THE_SPEC}"
    return _asking(context.background, *interfaces, request)


def for_agent(conversation: Conversation) -> Conversation:
    """An agent finds its last candidate in the files."""
    asked = (each.text for each in conversation if each.role == "user")
    forms = "|".join(map(re.escape, (_FORM, _WAYS_OUT, _TERSE_FORM, _STUB_FORM)))
    return Message("system", _AGENT), *(Message("user", re.sub(forms, "", text).rstrip()) for text in asked)


def more_tests(task: Task, context: Context, tree: Tree, path: str, gaps: str) -> Conversation:
    """The implementation is shown only where a gap is, so that expected values come from the specification."""
    interfaces = [fenced(each, outline(parse(tree.text(each)))) for each in context.files if is_python(each)]
    so_far = [fenced(path, tree.text(path), f"{path}, so far")] if path in tree else []
    request = (
        f"This task has been implemented: {task.text}\n\nIts tests have gaps:\n{gaps}\n\n"
        f"Write pytest tests that close these gaps, in {path}. {_FROM_THE_SPEC}"
    )
    return _asking(context.background, context.tests, *interfaces, *so_far, request)


def adding(conversation: Conversation, text: str) -> Conversation:
    return *conversation[:-1], Message("user", f"{conversation[-1].text}\n\n{text}")


def setback(problems: str) -> str:
    return f"Your last reply was rejected. Do not repeat its faults:\n{problems}"


def only(piece: str, before: Tree, after: Tree) -> str:
    so_far = f"You have written this so far:\n{_changes(before, after)}\n\n" if before.differences(after) else ""
    return f"{so_far}A longer reply was cut off. Now send only {piece}, as briefly as you can."


def requested(path: str, text: str | None) -> str:
    return f"{path} is not a tracked text file, or is too large to show." if text is None else fenced(path, text)


def continued(request: Request, reply: str, answer: str) -> Request:
    return replace(request, messages=(*request.messages, Message("assistant", reply), Message("user", answer)))


def _changes(before: Tree, after: Tree) -> str:
    """A candidate as the model should have sent it."""
    parts = []
    for path in before.differences(after):
        text = after.text(path)
        if is_python(path) and not parse(text).root.has_error:
            text = without_nodes(text, _repeated_docstrings(before.text(path), text))
            old = set(map(tokens, children(parse(before.text(path)).root)))
            text = "\n\n".join(text_of(node) for node in children(parse(text).root) if tokens(node) not in old)
        parts.append(fenced(path, text) if path in after else f"DELETE: {path}")
    return "\n\n".join(parts)


def _repeated_docstrings(original: str, text: str) -> list[Node]:
    """Those of the stubs that are now filled in, which the model has been shown already."""
    written = parse(text).by_name
    filled = [each for stub in open_stubs(parse(original)) if (each := written.get(stub.name)) and not each.is_stub]
    return [each.docstring for each in filled if each.docstring and line_of(each.docstring) > line_of(each.node)]
