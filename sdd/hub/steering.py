"""Spec Kit's constitution, OpenSpec's context and Kiro's steering files, as rules for the prompt."""

import posixpath
import re
from collections.abc import Iterator

from sdd.core.rules import Rule
from sdd.core.task import Task
from sdd.hub.dialects import home_of
from sdd.hub.reading import hub_text
from sdd.hub.scope import matcher
from sdd.workspace.tree import Tree

_FRONT_MATTER = re.compile(r"---[ \t]*\n(.*?\n)---[ \t]*\n", re.DOTALL)


def steering_rules(tree: Tree, task: Task) -> Iterator[Rule]:
    for home in dict.fromkeys(("", home_of(task.checklist))):
        for path, text in (*_spec_kit(tree, home), *_openspec(tree, home), *_kiro(tree, home, task)):
            if said := re.sub(r"(?s)<!--.*?-->", "", text).strip():
                yield Rule(path, f"Follow {path}:\n{said}".replace("\n", "\n  "), f"{path}:1")


def _text(tree: Tree, path: str) -> str:
    return hub_text(path, tree.get(path) or b"").replace("\r\n", "\n")


def _spec_kit(tree: Tree, home: str) -> Iterator[tuple[str, str]]:
    for path in (f"{home}.specify/memory/constitution.md", f"{home}memory/constitution.md"):
        if "[PRINCIPLE_1_DESCRIPTION]" not in (text := _text(tree, path)):  # else it is the unfilled template
            yield path, text


def _openspec(tree: Tree, home: str) -> Iterator[tuple[str, str]]:
    yield f"{home}openspec/project.md", _text(tree, f"{home}openspec/project.md")
    for path in filter(tree.is_file, (f"{home}openspec/config.yaml", f"{home}openspec/config.yml")):
        settings = _yaml(path, tree.read(path))
        # The other rules are for writing proposals and specs.
        rules = settings.get("rules")
        given = [rules.get(key) or [] for key in ("design", "tasks")] if isinstance(rules, dict) else []
        own = [each for listed in given for each in (listed if isinstance(listed, list) else [listed])]
        yield path, "\n".join([str(settings.get("context") or ""), *(f"- {each}" for each in own)])


def _kiro(tree: Tree, home: str, task: Task) -> Iterator[tuple[str, str]]:
    for path in sorted(path for path in tree if path.startswith(f"{home}.kiro/steering/") and path.endswith(".md")):
        text = _text(tree, path)
        front = _FRONT_MATTER.match(text)
        # Not read as YAML: people leave patterns such as **/*.py unquoted, and Kiro takes them.
        header = front[1] if front else ""
        mode = re.search(r"(?m)^inclusion:\W*(\w+)", header)
        if _is_included(mode[1].lower() if mode else "always", header, path, home, task):
            yield path, text[front.end() if front else 0 :]


def _is_included(mode: str, header: str, path: str, home: str, task: Task) -> bool:
    name = posixpath.basename(path).removesuffix(".md")
    if mode == "filematch":
        listed = re.search(r"(?m)^fileMatchPattern:(.*(?:\n[ -].*)*)", header)
        written = re.findall(r"(?:\{[^}]*\}|[^\s,|'\"\[\]])+", listed[1] if listed else "")
        patterns = tuple(each for pattern in written if pattern != "-" for each in _expanded(pattern))
        return any(matcher(patterns)(each.removeprefix(home)) for each in task.writes)
    if mode == "manual":
        return f"#{name}" in task.text
    return mode != "auto" or any(word in task.text.lower() for word in re.findall(r"[a-z]{3,}", name.lower()))


def _expanded(pattern: str) -> list[str]:
    found = re.fullmatch(r"(.*?)\{([^{}]*)\}(.*)", pattern)
    choices = found[2].split(",") if found else []
    return [each for choice in choices if found for each in _expanded(found[1] + choice + found[3])] or [pattern]


def _yaml(path: str, data: bytes) -> dict[str, object]:
    from sdd.hub.documents import Document

    content = Document(path, data).content
    return content if isinstance(content, dict) else {}
