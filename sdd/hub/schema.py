"""The shape of each hub file. `sdd schema` publishes these models for editors."""

import re
import shlex
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints, TypeAdapter, model_validator

from sdd.core.rules import ALL
from sdd.core.settings import Settings


def _listed(value: object) -> object:
    return [value] if isinstance(value, str) else value


def _split(value: object) -> object:
    return value.split(",") if isinstance(value, str) else value


def _number(value: object) -> object:
    return float(value.rstrip("% ")) if isinstance(value, str) and re.fullmatch(r"\d+(\.\d+)? ?%?", value) else value


Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Dotted = Annotated[str, StringConstraints(strip_whitespace=True, pattern=r"^\w+(\.\w+)*$")]
Code = Annotated[str, StringConstraints(strip_whitespace=True, pattern=r"^[A-Z]+\d*$")]
Texts = Annotated[list[Text], BeforeValidator(_listed, json_schema_input_type=list[Text] | Text | None)]
Names = Annotated[list[Dotted], BeforeValidator(_split, json_schema_input_type=list[Dotted] | Text | None)]
Codes = Annotated[list[Code], BeforeValidator(_split, json_schema_input_type=list[Code] | Text | None)]
Percent = Annotated[float, Field(ge=0, le=100, strict=True), BeforeValidator(_number)]
Check = Literal["", "deprecated-names", "guessable-secrets", "private-names", "strict-typing"]


class _Entry(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _blank_is_absent(cls, data: object) -> object:
        if isinstance(data, dict):
            return {key: value for key, value in data.items() if value is not None or key not in cls.model_fields}
        return data


class RuleEntry(_Entry):
    """One rule. With no ban, query, ruff, complexity or check, it only goes into the prompt."""

    id: Annotated[str, StringConstraints(pattern=r"^\w[\w.-]*$")] = Field(description="Unique across the hub.")
    says: Text = Field(description="The rule and its reason, for models and people.")
    use: str = Field("", description="What to use instead.")
    ban: Names = Field([], description="Modules or dotted names, followed through aliases.")
    query: str = Field("", description="A tree-sitter query. Each @found capture is a finding.")
    ruff: Codes = Field([], description="ruff codes or prefixes, enforced whatever ruff's settings say.")
    complexity: int = Field(0, ge=0, description="The highest McCabe complexity of a function.")
    check: Check = Field("", description="A check built into sdd.")
    paths: Texts = Field([], description="Limits the rule to these gitignore-style patterns.")
    applies: Literal["always", "generated"] = Field("always", description="`generated` spares people's code.")
    in_tests: bool = Field(True, description="Whether the rule holds in test files too.")
    language: Literal["", "python", "typescript"] = Field("", description="By default, a check is for Python.")
    tampering: bool = Field(False, description="For TypeScript: a breach is a finding of the tamper gate.")

    @model_validator(mode="after")
    def _one_check(self) -> Self:
        given = [name for name in ("ban", "query", "ruff", "complexity", "check") if getattr(self, name)]
        if len(given) > 1:
            raise ValueError(f"this rule has both `{given[0]}` and `{given[1]}`. Split it into two rules")
        if self.language == "typescript" and given and given != ["query"]:
            raise ValueError(f"`{given[0]}` checks only Python. Write a `query`")
        if self.tampering and not (self.language == "typescript" and self.query):
            raise ValueError("`tampering` goes with a `query` and `language: typescript`. Remove it")
        return self


# A key with nothing under it but comments is null, which editors should accept too.
Rules = Annotated[list[RuleEntry], BeforeValidator(lambda value: value, json_schema_input_type=list[RuleEntry] | None)]


class Thresholds(_Entry):
    coverage: Percent | None = Field(
        default=None, description="Percent of changed statements that tests run. Default 80."
    )
    mutation: Percent | None = Field(
        default=None, description="Percent of mutants on changed lines killed. Default 70."
    )


class GateEntry(_Entry):
    """A gate of your own: a command, or with no `run`, the plug-in of this name."""

    name: Annotated[str, StringConstraints(pattern=r"^\w[\w.-]*$")]
    beside: Literal["lint", "types", "tests", "coverage", "mutation"] | None = Field(
        default=None, description="It runs whenever this gate does. By default lint, or tests for JUnit output."
    )
    run: str = Field("", description="The command, run with no shell. It may hold {files} and {report}.")
    output: Literal["lines", "sarif", "junit"] = "lines"
    pattern: str = Field(
        r"(?P<path>[^\s:][^:]*):(?P<line>\d+):(\d+:)?\s*(?P<message>.+)",
        description="A finding's line, with the groups path, line, rule and message.",
    )
    heading: str = Field("", description="A line that gives the path of the findings below it.")
    incomplete: str = Field("", description="A line which shows that the tool did not check everything.")
    checked: str = Field("", description="A line that gives the path of a file which the tool checked.")
    exits: list[int] = Field([0, 1], description="The exit statuses of a run that finished.")
    paths: Texts = Field([], description="The files that it covers, as gitignore-style patterns. By default, all.")
    root: Texts = Field([], description="It runs in each folder with a file of such a name. By default, at the top.")
    containing: str = Field("", description="Text that the `root` file must hold.")
    settings: Texts = Field([], description="The tool's other settings files, which no model may change.")
    needs: Texts = Field([], description="Other programs that the command starts.")
    borrows: Texts = Field([], description="Names of ignored folders of packages, such as node_modules.")

    @model_validator(mode="after")
    def _usable(self) -> Self:
        if self.name in ALL:
            raise ValueError(f"`{self.name}` is a built-in gate. Give this one another name")
        if not self.run.strip() and (extra := sorted(self.model_fields_set - {"name", "beside"})):
            raise ValueError(f"`{extra[0]}` is for a command, and this gate has none. Add `run`")
        if {"|", "||", "&&", ";", ">", "2>&1"} & set(words := shlex.split(self.run)):
            raise ValueError("`run` is given to no shell. Put it in a script, or write `sh -c '...'`")
        if any("{files}" in each and each != "{files}" for each in words):
            raise ValueError("`{files}` stands for several arguments. Make it a word of its own")
        for key, group in (("pattern", "message"), ("heading", "path"), ("incomplete", ""), ("checked", "path")):
            try:
                groups = re.compile(getattr(self, key)).groupindex
            except re.error as error:
                raise ValueError(f"`{key}` is not a regular expression: {error}. Correct it") from None
            if group and getattr(self, key) and group not in groups:
                raise ValueError(f"`{key}` lacks the group `(?P<{group}>...)`. Add it")
        return self


class TypesEntry(_Entry):
    """A file that `sdd sync` generates. Its path alone will do."""

    file: Text = Field(description="A .py or .ts file.")
    contract: str = Field("", description="Its OpenAPI or JSON Schema file, if the domain has several.")
    style: Literal["pydantic", "typeddict"] = Field("pydantic", description="For Python.")


def _type_files(value: object) -> object:
    entries = [value] if isinstance(value, str | dict) else value
    return (
        [{"file": each} if isinstance(each, str) else each for each in entries] if isinstance(entries, list) else value
    )


Types = Annotated[
    list[TypesEntry], BeforeValidator(_type_files, json_schema_input_type=list[TypesEntry | Text] | Text | None)
]


class BaselineFile(_Entry):
    """rules/baseline.yaml, or a pack that it extends."""

    extends: Texts = Field(
        [], description="Packs (`sdd:python`, `sdd:typescript`, a plug-in's), or paths from the repository's root."
    )
    thresholds: Thresholds = Thresholds()
    rules: Rules = []
    gates: list[GateEntry] = []


class DomainFile(_Entry):
    """rules/domains/<name>.yaml"""

    paths: Annotated[Texts, Field(min_length=1)] = Field(description="The domain's files, as gitignore-style patterns.")
    contracts: Texts = Field([], description="Python types, JSON Schema or OpenAPI files.")
    types: Types = Field([], description="Files of types to generate from the contracts.")
    decisions: Texts = Field([], description="Decision records to show the model.")
    may_import: Names | None = Field(
        default=None, description="First-party code outside the domain. Omit for no boundary."
    )
    thresholds: Thresholds = Thresholds()
    rules: Rules = []


class WaiverEntry(_Entry):
    rule: Text
    path: Text = Field(description="A file, or a gitignore-style pattern.")
    reason: Text
    finding: str = Field("", description="One finding's fingerprint. Omit to waive the rule throughout the path.")


class WaiversFile(_Entry):
    """rules/waivers.yaml"""

    waivers: list[WaiverEntry] = []


SHAPES: dict[str, type] = {"baseline": BaselineFile, "domain": DomainFile, "waivers": WaiversFile, "settings": Settings}


def json_schema(name: str) -> dict[str, Any]:
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **TypeAdapter(SHAPES[name]).json_schema()}
