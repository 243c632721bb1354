"""The one reader of `tasks.md` files, and the one writer of their ticks."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from difflib import get_close_matches

from sdd.core import limits
from sdd.core.errors import HubError, suggest
from sdd.core.task import Task
from sdd.hub.dialects import dialect_of, is_checklist
from sdd.hub.reading import hub_text
from sdd.workspace.tree import Tree

__all__ = ["KEYS", "Entry", "checklists", "entries", "is_checklist", "prose", "task_of", "tick"]

KEYS = ("writes", "reads", "tests", "after", "verify", "kind", "covers", "with", "since")
_MARKER = r"(?:[-*+•]|\d+[.)])"
_BOX = re.compile(
    rf"\s*{_MARKER}\s*\[(?P<mark>\s?[\sxX~/!>?-]?\s?)\](?![(\[])(?P<optional>\\?\*(?!\*))?\s*(?P<rest>.*)"
)
_ID = re.compile(r"(?:\*\*|`)?(?P<id>[A-Za-z]{0,12}[-_]?\d+(?:\.\d+)*[a-z]?)[.:]?(?:\*\*|`)?[.:：]?(?:\s+|$)")  # noqa: RUF001 - the full-width colon of Chinese text
_FIELD = re.compile(rf"\s*(?P<bullet>{_MARKER}\s*)?[*_`]*(?P<key>[A-Za-z-]+)[*_`]*\s*[:：][*_]*(?!//)\s*(?P<value>.*)")  # noqa: RUF001 - as above
_ITEM = re.compile(rf"\s*{_MARKER}\s+(?P<value>.*)")


@dataclass
class Entry:
    """A task as written: each value of each field is kept with its line."""

    line: int
    indent: int
    done: bool
    text: list[str]
    optional: bool = False
    section: str = ""  # the last heading above it, of the first two levels
    last: int = 0  # its last line
    fields: dict[str, list[tuple[str, int]]] = field(default_factory=dict)


def checklists(tree: Tree) -> list[str]:
    return sorted(path for path in tree if is_checklist(path))


def prose(text: str) -> Iterator[tuple[int, str, bool]]:
    """Each line with its number, and whether it is an example in a fence. Comments and front matter are left out."""
    lines = re.split(r"\r\n|\r|\n", text)
    hidden, fenced = set[int](), set[int]()
    if front := re.match(r"---[ \t]*\r?\n(?:\w+:.*\n(?:[ \t].*\n)*)+---", text):
        hidden.update(range(front[0].count("\n") + 1))
    if re.search(r"```|~~~|<!--", text):
        from markdown_it import MarkdownIt

        for token in MarkdownIt().disable("inline").parse(text):
            if token.map and token.type == "fence":
                fenced.update(range(*token.map))
            elif token.map and token.type == "html_block" and token.content.lstrip().startswith("<!--"):
                hidden.update(range(*token.map))
    return ((at + 1, line.expandtabs(4).rstrip(), at in fenced) for at, line in enumerate(lines) if at not in hidden)


def entries(path: str, data: bytes) -> list[Entry]:
    found: list[Entry] = []
    current: Entry | None = None
    open_list: tuple[str, int] | None = None  # a field whose values follow as a nested list
    text, section = hub_text(path, data), ""
    read_field = _field if dialect_of(path, text) == "sdd" else _field_among_prose
    for number, line, fenced in prose(text):
        indent = len(line) - len(line.lstrip())
        if not line:
            continue
        if not fenced and (box := _BOX.match(line)):
            done = box["mark"].strip().lower() == "x"
            current, open_list = Entry(number, indent, done, [box["rest"]], bool(box["optional"]), section), None
            found.append(current)
            if len(found) > limits.TASKS:
                raise HubError(f"{path}:{number}", f"there are more than {limits.TASKS:,} tasks. Split the checklist.")
        elif not fenced and re.match(r"##? ", line):
            current, section = None, line.lstrip("# ")
        elif current is None:
            continue
        elif open_list and indent > open_list[1] and (item := _ITEM.match(line)) and not _is_field(line):
            current.fields[open_list[0]] += _values(open_list[0], item["value"], number)
        elif not fenced and (key := read_field(line, f"{path}:{number}", indent > current.indent)):
            current.fields.setdefault(key[0], []).extend(_values(*key, number))
            open_list = (key[0], indent)
        elif indent > current.indent or (
            number == current.line + len(current.text) and not re.match(rf"#|{_MARKER}\s|---", line)
        ):
            current.text.append(line[min(indent, current.indent + 2) :])
            open_list = None
        else:
            current = None
        if current:
            current.last = number
    return found


def _is_field(line: str) -> bool:
    """Even one that is indented too far."""
    return bool((found := _FIELD.match(line)) and found["key"].lower() in KEYS)


def _field(line: str, place: str, nested: bool) -> tuple[str, str] | None:
    found = _FIELD.match(line)
    if found is None:
        return None
    key = found["key"].lower()
    if key in KEYS:
        return key, found["value"]
    # Prose may start with a word and a colon too, but is capitalised or goes on for more than a value would.
    short = found["key"].islower() and len(re.sub(r",\s*|`.*?`", ",", found["value"]).split()) < 2
    if nested and found["bullet"] and (short or (found["key"].islower() and get_close_matches(key, KEYS, cutoff=0.75))):
        raise HubError(place, f"unknown key `{found['key']}`. {suggest(key, list(KEYS))}")
    return None


def _field_among_prose(line: str, place: str, nested: bool) -> tuple[str, str] | None:
    """In another tool's checklist, `- verify: the page loads` is a sentence, and must never be run."""
    found = _FIELD.match(line)
    if not (found and nested and found["key"] in KEYS):
        return None
    shape = {"verify": r"`[^`]+`\.?", "covers": r".+"}.get(found["key"], r"[^\s,]+(?:,\s*[^\s,]+)*,?")
    names_files = found["key"] not in ("writes", "reads", "tests") or re.search(r"[./]\w", found["value"])
    return (found["key"], found["value"]) if names_files and re.fullmatch(shape, found["value"]) else None


def _values(key: str, text: str, line: int) -> list[tuple[str, int]]:
    if key == "verify":
        parts = [re.sub(r"^(`+)\s*(.*?)\s*\1\.?$", r"\2", text)]
    else:
        linked = re.sub(r"\[([^][]*)\]\([^()]*\)", r"\1", text)
        parts = [part.strip().strip("`\"'").strip() for part in re.split(r"[,;，、](?![^][]{0,200}+\])", linked)]  # noqa: RUF001 - Chinese commas
    return [(part, line) for part in parts if part]


def task_of(entry: Entry, path: str, position: int) -> Task:
    """A task with no ID of its own is known by its position."""
    label = _ID.match(entry.text[0])
    text = "\n".join([entry.text[0][label.end() if label else 0 :], *entry.text[1:]]).strip()
    values = {key: tuple(dict.fromkeys(value for value, _ in entry.fields.get(key, ()))) for key in KEYS}
    return Task(
        label["id"] if label else f"#{position}",
        text,
        path,
        entry.line,
        entry.done,
        writes=values["writes"],
        reads=values["reads"],
        tests=values["tests"],
        after=values["after"],
        verify=values["verify"],
        kind=(values["kind"] or ("feature",))[-1].lower(),
        covers=values["covers"],
        partners=values["with"],
        since=(values["since"] or ("",))[-1],
        optional=entry.optional,
    )


def tick(data: bytes, line: int) -> bytes:
    """The checklist with the box on this line ticked, and every other byte as it was."""
    lines = data.splitlines(keepends=True)
    lines[line - 1] = re.sub(rb"\[([^]]*)\]", _ticked, lines[line - 1], count=1)
    return b"".join(lines)


def _ticked(box: re.Match[bytes]) -> bytes:
    return box[0] if box[1].strip().lower() == b"x" else b"[x]"
