"""JSON and YAML files that may be far larger than a hub file, read for their values alone."""

import json
from typing import Any

from sdd.core import limits
from sdd.core.errors import HubError
from sdd.hub.reading import hub_text

_FIXES = {
    "\t": "Indent with spaces, not tabs.",
    "\xa0": "Replace the no-break space here, or on the line above, with a plain one.",
    "```": "Remove the Markdown fence.",
}


def load_data(path: str, data: bytes) -> Any:
    """As JSON's types, with YAML's keys and dates as text."""
    text = hub_text(path, data, limits.CONTRACT_BYTES)
    try:
        return json.loads(text) if path.endswith(".json") else _yaml(path, text)
    except json.JSONDecodeError as error:
        raise HubError(f"{path}:{error.lineno}", f"this is not valid JSON: {error.msg}. Correct it.") from None
    except RecursionError:
        raise HubError(f"{path}:1", "this is nested too deeply, or holds itself. Flatten it.") from None


def _yaml(path: str, text: str) -> Any:
    """libyaml reads a large contract in a second, where the parser that keeps line numbers takes a minute."""
    import yaml

    count = 0

    def value_of(node: yaml.Node) -> Any:
        nonlocal count
        if (count := count + 1) > limits.CONTRACT_VALUES:
            raise HubError(
                f"{path}:1", f"the file expands to more than {limits.CONTRACT_VALUES:,} values. Use fewer aliases."
            )
        if isinstance(node, yaml.SequenceNode):
            return [value_of(each) for each in node.value]
        if isinstance(node, yaml.MappingNode):
            loader.flatten_mapping(node)
            return {str(key.value): value_of(each) for key, each in node.value}
        # OpenAPI is YAML 1.2, in which `no`, `on` and `12:30` are text.
        is_typed = node.tag.endswith(("null", "int", "float")) or node.value.lower() in ("true", "false")
        return loader.construct_object(node) if is_typed and ":" not in node.value else node.value

    try:
        depth = 0
        for event in yaml.parse(text, yaml.CSafeLoader):  # libyaml composes by recursion, with no limit of its own
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if depth > limits.YAML_DEPTH:
                raise RecursionError
        loader = yaml.CSafeLoader(text)
        root = loader.get_single_node()
        return root and value_of(root)
    except (yaml.YAMLError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)
        near = "".join(text.split("\n")[max(0, mark.line - 1) : mark.line + 1]) if mark else ""
        fix = next((advice for sign, advice in _FIXES.items() if sign in near), "Correct it.")
        problem = f"this is not valid YAML: {getattr(error, 'problem', error)}. {fix}"
        raise HubError(f"{path}:{mark.line + 1 if mark else 1}", problem) from None
