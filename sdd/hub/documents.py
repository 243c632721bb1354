"""YAML and TOML, validated so that each mistake is reported with its file, line and fix."""

import re
import tomllib
from collections.abc import Sequence
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError
from ruamel.yaml import YAML, events
from ruamel.yaml.constructor import RoundTripConstructor
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.reader import ReaderError

from sdd.core import limits
from sdd.core.errors import HubError, suggest
from sdd.core.settings import Settings
from sdd.hub.reading import hub_text

T = TypeVar("T")
Steps = Sequence[str | int]
_FORMS = {
    "id": "Write one word, with hyphens for spaces",
    "name": "Write one word, with hyphens for spaces",
    "ban": "Write a module or dotted name, such as `os.system`",
    "may_import": "Write a module's dotted name, such as `shop.money`",
    "ruff": "Write one of ruff's codes or prefixes, such as `S602`",
}


class _Constructor(RoundTripConstructor):
    """Leaves a date as the text that it is in JSON."""


_Constructor.add_constructor("tag:yaml.org,2002:timestamp", RoundTripConstructor.construct_scalar)


class Document:
    def __init__(self, name: str, data: bytes) -> None:
        self.name = name
        text = "\n".join(line.rstrip(" \t") for line in re.split(r"\r\n?|\n", hub_text(name, data)))
        text = re.sub(r"(?m)(^|[:-])\xa0[ \xa0]*", lambda gap: gap[0].replace("\xa0", " "), text)  # pasted from a page
        form = "JSON" if name.lower().endswith(".json") else "YAML"
        if form == "JSON":
            text = text.replace("\t", " ")  # JSON may be indented with tabs, and has none inside its strings
        self.text, reader = text, YAML()
        reader.Constructor = _Constructor
        try:
            self._refuse_if_huge(text)
            self.content = reader.load(text)
        except MarkedYAMLError as error:
            line, problem = (error.problem_mark or error.context_mark).line, str(error.problem)
            if error.context_mark and "end" in problem and ("flow" in error.context or "quoted" in error.context):
                line = error.context_mark.line  # where the bracket or quote was opened
            raise HubError(f"{name}:{line + 1}", f"this is not valid {form}: {problem}. {_yaml_fix(problem)}") from None
        except ReaderError as error:
            line = text.count("\n", 0, error.position) + 1
            raise HubError(
                f"{name}:{line}", "this holds a control character. Remove it, or save the file as UTF-8."
            ) from None
        except (YAMLError, ValueError, TypeError) as error:
            raise HubError(f"{name}:1", f"this is not valid {form}: {error}. Correct it.") from None

    def _refuse_if_huge(self, text: str) -> None:
        """Before anything is built from it. A tag is refused too: it would turn `!pattern` into nothing."""
        if deep := re.search(
            rf"(?:[\[{{]\s*){{{limits.YAML_DEPTH + 1}}}", text
        ):  # the scanner is slow to get through these
            line = text.count("\n", 0, deep.start()) + 1
            raise HubError(f"{self.name}:{line}", f"this is nested more than {limits.YAML_DEPTH} deep. Flatten it.")
        sizes: dict[str, int] = {}
        opened: list[tuple[str, int]] = []
        total = 0
        for event in YAML().parse(text):
            total += sizes.get(event.anchor, limits.YAML_NODES) if isinstance(event, events.AliasEvent) else 1
            if isinstance(event, events.CollectionStartEvent):
                opened.append((event.anchor, total))
            elif isinstance(event, events.CollectionEndEvent):
                anchor, start = opened.pop()
                sizes[anchor] = total - start
            elif isinstance(event, events.ScalarEvent):
                sizes[event.anchor] = 1
            place = f"{self.name}:{event.start_mark.line + 1}"
            if isinstance(event, events.AliasEvent) and event.anchor not in sizes:
                raise HubError(
                    place,
                    f"`*{event.anchor}` is read as a YAML alias, and names no finished anchor. Put the text in quotes.",
                )
            if getattr(event, "tag", None):
                raise HubError(place, "text that starts with `!` is read as a YAML tag. Put it in quotes.")
            if len(opened) > limits.YAML_DEPTH:
                raise HubError(place, f"this is nested more than {limits.YAML_DEPTH} deep. Flatten it.")
            if total > limits.YAML_NODES:
                raise HubError(place, f"the file expands to more than {limits.YAML_NODES:,} values. Use fewer aliases.")

    def place(self, *steps: str | int) -> str:
        """The file and line of the deepest of these keys and indexes that is there."""
        node, line = self.content, 0
        for step in steps:
            if step not in (getattr(getattr(node, "lc", None), "data", None) or {}):
                break
            node, line = node[step], node.lc.data[step][0]
        return f"{self.name}:{line + 1}"

    def parsed(self, shape: type[T]) -> T:
        try:
            return TypeAdapter(shape).validate_python({} if self.content is None else self.content)
        except ValidationError as error:
            steps, problem = _explain(error, shape)
            raise HubError(self.place(*steps), problem) from None


def _yaml_fix(problem: str) -> str:
    if "\\t" in problem:
        return "Indent with spaces, not tabs."
    if "'`'" in problem:
        return "Remove the Markdown fence, or quote the text."
    if "duplicate" in problem:
        return "Remove one."
    if "another document" in problem:
        return "Remove this `---`."
    return "Check the indentation and brackets, and quote text that holds `: ` or starts with a symbol."


def read_settings(data: bytes) -> Settings:
    text = hub_text("pyproject.toml", data)
    try:
        tools = tomllib.loads(text).get("tool")
        return TypeAdapter(Settings).validate_python(tools.get("sdd", {}) if isinstance(tools, dict) else {})
    except tomllib.TOMLDecodeError as error:
        at = re.search(r"line (\d+)", str(error))
        raise HubError(
            f"pyproject.toml:{at[1] if at else len(text.splitlines())}", f"this is not valid TOML: {error}. Correct it."
        ) from None
    except ValidationError as error:
        steps, problem = _explain(error, Settings)
        offset = max(0, text.find("tool.sdd"))
        for key in [*steps, *re.findall(r"`([\w-]+)`", problem)[:1]]:
            offset = max(offset, text.find(str(key), offset))
        line = text.count("\n", 0, offset) + 1
        raise HubError(f"pyproject.toml:{line}", f"in [tool.sdd], {problem}") from None


def _explain(error: ValidationError, shape: type) -> tuple[Steps, str]:
    unknown = ("extra_forbidden", "unexpected_keyword_argument", "invalid_key")
    first = min(error.errors(), key=lambda each: each["type"] not in unknown)  # a misspelt key is a missing one too
    steps = first["loc"]
    key = next((step for step in reversed(steps) if isinstance(step, str)), "")
    if first["type"] in unknown:
        return steps, f"unknown key `{steps[-1]}`. {suggest(str(steps[-1]), _keys(shape, steps[:-1]))}"
    if first["type"] == "missing":
        return steps, f"`{key}` is missing. Add it."
    if first["type"] == "value_error":
        return steps, f"{first['ctx']['error']}."
    if first["type"] in ("model_type", "dataclass_type"):
        return steps, f"expected keys and values here, such as `{_keys(shape, steps)[0]}`."
    fix = (
        _FORMS[key] if first["type"] == "string_pattern_mismatch" else first["msg"].replace("Input should be", "Write")
    )
    return steps, f"`{key}` cannot be {str(first['input'])[:60]!r}. {fix}."


def _keys(shape: type, steps: Steps) -> list[str]:
    schema: dict[str, Any] = TypeAdapter(shape).json_schema()
    node = schema
    for step in steps:
        node = node["items"] if isinstance(step, int) else node["properties"][step]
        node = node.get("anyOf", [node])[0]
        node = schema["$defs"][node["$ref"].rpartition("/")[2]] if "$ref" in node else node
    return list(node["properties"])
