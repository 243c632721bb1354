"""What a hub resolves to, and that every mistake in one gives its file, its line and the fix."""

import json
import re

import pytest
from gating import tree_of
from jsonschema import Draft202012Validator
from ruamel.yaml import YAML

from sdd.core.errors import HubError
from sdd.core.rules import Rule
from sdd.hub.load import load_hub
from sdd.hub.resolve import PACKS, resolve
from sdd.hub.ruff_codes import is_known
from sdd.hub.schema import json_schema
from sdd.hub.scope import rules_for, threshold_for
from sdd.workspace.tree import SYMLINK

BASE, DOMAIN, WAIVERS = "rules/baseline.yaml", "rules/domains/billing.yaml", "rules/waivers.yaml"
RULE = "rules:\n  - id: a\n    says: A.\n"
BASELINE = """\
extends: [sdd:python]
thresholds:
  coverage: 85
rules:
  - id: no-xml
    says: Don't parse XML, café.
    ban: [xml, lxml]
    use: json
  - id: no-print
    says: Log.
    query: '(call function: (identifier) @found (#eq? @found "print"))'
    in_tests: false
"""
BILLING = "paths: [src/billing/**]\ncontracts: [src/billing/types.py]\nthresholds: {mutation: 90}\n" + RULE


@pytest.fixture
def hub(project):
    return lambda files: resolve(tree_of(project, {BASE: "", "src/billing/types.py": "", **files}))


@pytest.fixture
def error(hub):
    def of(files):
        with pytest.raises(HubError) as raised:
            hub(files)
        return str(raised.value)

    return of


def test_the_layers_add_up(hub):
    resolved = hub({BASE: BASELINE, DOMAIN: BILLING})

    def own(path):
        return [rule.id for rule in rules_for(resolved, path, False) if not rule.origin.startswith("sdd:")]

    assert (own("src/billing/a.py"), own("src/b.py")) == (["no-xml", "no-print", "a"], ["no-xml", "no-print"])
    assert own("tests/test_a.py") == ["no-xml"]
    assert [threshold_for(resolved, "mutation", path).percent for path in ("src/billing/a.py", "a.py")] == [90, 70]
    assert threshold_for(resolved, "coverage", "src/billing/a.py").origin == f"{BASE}:3"


@pytest.mark.parametrize(
    ("path", "text", "line", "fix"),
    [
        (BASE, "extend: [sdd:python]", 1, "Did you mean `extends`?"),
        (BASE, "rules:\n  - id: a\n    say: A.", 3, "Did you mean `says`?"),
        (BASE, "rules:\n  - id: a\n    ban: b", 2, "`says` is missing. Add it."),
        (BASE, RULE + "  - id: a\n    says: B.", 4, f"already defined at {BASE}:2"),
        (BASE, RULE + "    says: B.", 4, "Remove one."),
        (BASE, RULE + "    ban: b\n    ruff: F", 2, "Split it into two rules"),
        (BASE, RULE + "    ban: os.system()", 4, "such as `os.system`"),
        (BASE, RULE + "    ruff:\n      - F401\n      - ZZ9", 6, "ruff has no stable rule `ZZ9`"),
        (BASE, RULE + "    query: (no_such_node) @found", 4, "not a tree-sitter query"),
        (BASE, RULE + "    query: (call)", 4, "Add `@found`"),
        (BASE, RULE + "    check: spelling", 4, "'private-names'"),
        (BASE, RULE + "    query: (call) @found\n    complexity: 1", 2, "both `query` and `complexity`"),
        (BASE, RULE + "    language: typescript\n    check: strict-typing", 2, "`check` checks only Python"),
        (BASE, RULE + "    language: typescript\n    query: (lambda) @found", 5, "query for TypeScript"),
        (BASE, RULE + "    tampering: true\n    query: (call) @found", 2, "`tampering` goes with"),
        (BASE, RULE + "    complexity: -1", 4, "greater than or equal to 0"),
        (BASE, RULE + "    ruff: s101", 4, "such as `S602`"),
        (BASE, RULE + "    paths:\n      - a\n      - '[z-a]'", 6, "is not a pattern"),
        (BASE, RULE + '    use: "a\n\n\n', 4, "quote text"),
        (BASE, "a:\n" + "".join(" " * at + "a:\n" for at in range(1, 70)), 65, "nested more than 64 deep"),
        (BASE, "gates:\n  - {name: a, run: a}\n  - {name: a, run: b}", 3, f"declared at {BASE}:2 too"),
        (BASE, "gates:\n  - {name: a, paths: b}", 2, "`paths` is for a command"),
        (BASE, "gates:\n  - {name: a, run: 'a --in={files}'}", 2, "Make it a word of its own"),
        (BASE, "gates:\n  - {name: a, run: a, heading: b}", 2, "`heading` lacks the group `(?P<path>"),
        (BASE, "gates:\n  - {name: a, run: a, checked: b}", 2, "`checked` lacks the group `(?P<path>"),
        *(
            (BASE, f"gates:\n  - {{name: a, run: a {each} b}}", 2, "no shell")
            for each in ("||", "&&", ";", ">", "2>&1")
        ),
        (BASE, "thresholds:\n  mutation: -1", 2, "greater than or equal to 0"),
        (BASE, "thresholds:\n  mutatoin: 1", 2, "Did you mean `mutation`?"),
        (DOMAIN, "paths: []", 1, "at least 1 item"),
        (DOMAIN, "paths: [a]\ntypes: 3", 2, "Write a valid list"),
        (DOMAIN, "paths: [a]\ntypes: a.go", 2, "not a .py or .ts file"),
        (DOMAIN, "paths: [a]\ntypes:\n  - a.py", 3, "Add one to `contracts`"),
        ("rules/baselines.yaml.txt", "", 1, f"Rename it to {BASE}."),
        (BASE, RULE + "    paths: [../a]", 4, "Write a path from the repository's root."),
        (BASE, RULE + "    paths:\n      - *.py", 5, "Put the text in quotes."),
        (BASE, RULE + "    paths:\n      - !vendor", 5, "Put it in quotes."),
        (BASE, RULE + "    use: a: b", 4, "quote text that holds `: `"),
        (BASE, RULE + "    ban: [a, b\n\n\n", 4, "brackets"),
        (BASE, RULE + "\tban: a", 4, "Indent with spaces"),
        (BASE, RULE + "---\nrules: []", 4, "Remove this `---`."),
        (BASE, RULE + "    use: \x01", 4, "control character"),
        (BASE, "rules:\n  - id: no pickle\n    says: A.", 2, "with hyphens for spaces"),
        (BASE, "rules:\n  - Do not use pickle.", 2, "expected keys and values here, such as `id`."),
        (BASE, "rules:\n  a: {says: A.}", 1, "Write a valid list"),
        (BASE, "```yaml\nrules: []\n```", 1, "Remove the Markdown fence"),
        (BASE, "- a", 1, "such as `extends`"),
        (BASE, "thresholds:\n  coverage: 120", 2, "100"),
        (BASE, "thresholds:\n  coverage: high", 2, "Write a valid number"),
        (BASE, "extends:\n  - sdd:pyton", 2, "Did you mean `sdd:python`?"),
        (BASE, "extends:\n  - org.yaml", 2, "does not exist. Create it"),
        (BASE, "extends:\n  - /etc/rules.yaml", 2, "outside the repository"),
        (BASE, f"extends:\n  - {BASE}", 2, "Remove one `extends`."),
        (BASE, b"rules: []\n# caf\xe9", 2, "Save the file as UTF-8."),
        (BASE, "rules: []".encode("utf-16"), 1, "Save the file as UTF-8."),
        ("rules/baseline.yml", "", 1, "Keep one of them."),
        ("rules/Baseline.yaml", "", 1, f"Rename it to {BASE}."),
        ("rules/waivers.YAML", "", 1, f"Rename it to {WAIVERS}."),
        (DOMAIN, "paths: [a]\ncontracts: [src/Billing/TYPES.PY]", 2, "Did you mean `src/billing/types.py`?"),
        ("rules/domain/a.yaml", "", 1, "Rename it to rules/domains."),
        (BASE, "gates:\n  - {name: go vet, run: go vet}", 2, "with hyphens for spaces"),
        (DOMAIN, "contracts: []", 1, "`paths` is missing."),
        (DOMAIN, "paths: [a]\nmay-import: []", 2, "Did you mean `may_import`?"),
        (DOMAIN, "paths: [a]\nmay_import: [src/money.py]", 2, "such as `shop.money`"),
        (DOMAIN, "paths: [a]\ncontracts: [src/biling/types.py]", 2, "Did you mean `src/billing/types.py`?"),
        (DOMAIN, "paths: [a]\ndecisions: [.git/config]", 2, "outside the repository"),
        (WAIVERS, "waivers:\n  - {rule: a, path: b}", 2, "`reason` is missing."),
        (WAIVERS, "waivers:\n  - rule: a\n    path: b\n    reason: ' '", 4, "at least 1 character"),
        ("pyproject.toml", "[tool.sdd]\nmodel = 'a'\nmax_attempts = 2", 3, "Did you mean `max-attempts`?"),
        ("pyproject.toml", "[tool.sdd]\n[tool.sdd.budget]\ncalls = 0", 3, "must be above 0"),
        ("pyproject.toml", "[tool.sdd]\nmodel = a", 2, "not valid TOML"),
    ],
)
def test_a_mistake(error, path, text, line, fix):
    said = error({path: text})
    assert said.startswith(f"{path}:{line}: ") and fix in said, said


def test_a_path_through_a_symbolic_link(project):
    tree = tree_of(project, {BASE: "", DOMAIN: "paths: [a]\ncontracts: [link/types.py]"})
    with pytest.raises(HubError, match=f"{DOMAIN}:2: .* symbolic link `link`. Name the real file."):
        resolve(tree.with_entries({"link": tree.entry(b"/etc", SYMLINK)}))


@pytest.mark.parametrize(
    ("above", "below"),
    [
        ("thresholds:\n  coverage: 90", "thresholds:\n  coverage: 85"),
        ("rules:\n  - {id: a, says: A., ban: b}", "rules:\n  - {id: a, says: A., ban: c}"),
        ("rules:\n  - {id: a, says: A., complexity: 5}", "rules:\n  - {id: b, says: B., complexity: 6}"),
    ],
)
def test_a_lower_layer_cannot_loosen_and_both_places_are_named(error, above, below):
    assert re.match(rf"{DOMAIN}:2: .* at {BASE}:2\b", error({BASE: above, DOMAIN: f"{below}\npaths: [a]"}))
    assert re.match(rf"{BASE}:2: .* at org.yaml:2\b", error({"org.yaml": above, BASE: f"{below}\nextends: org.yaml"}))


def test_a_baseline_may_set_a_threshold_below_the_default_and_a_domain_may_not(hub, error):
    assert threshold_for(hub({BASE: "thresholds: {coverage: 10}"}), "coverage", "a.py").percent == 10
    assert "(the default)" in error({DOMAIN: "paths: [a]\nthresholds: {coverage: 10}"})


def test_packs_may_share_a_parent_and_domains_an_id(hub):
    packs = {"rules/a.yaml": "extends: sdd:python", "rules/b.yaml": "extends: [a.yaml, sdd:python]"}
    resolved = hub({**packs, BASE: "extends: [rules/a.yaml, b.yaml]", DOMAIN: BILLING, "rules/domains/b.yml": BILLING})
    assert resolved.rules == hub({BASE: "extends: sdd:python"}).rules
    assert [domain.name for domain in resolved.domains] == ["b", "billing"]


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: f"\ufeff{text}",
        lambda text: text.replace("\n", " \t\n"),
        lambda text: text.rstrip(),
        lambda text: text.replace(": ", ":\xa0").replace("\n  ", "\n\xa0 "),
        lambda text: text.replace("85", "85%"),
        lambda text: text.replace("[xml, lxml]", "xml, lxml").replace("[sdd:python]", "sdd:python"),
        lambda text: text.replace("false", "no").replace("use: json", "use: json."),
        lambda text: text.replace("src/billing/", ".\\src\\billing\\").replace(
            "[.\\src\\billing\\**", "[src\\billing\\**"
        ),
        lambda text: f"{text}...\n",
    ],
)
def test_as_people_save_and_type_them(hub, saved):
    files = {BASE: BASELINE, DOMAIN: BILLING}
    assert hub({path: saved(text).encode() for path, text in files.items()}) == hub(files)


@pytest.mark.parametrize(
    ("pattern", "matched"), [(".", 2), ("./", 2), ("a.py", 2), ("./a.py", 1), ("src", 1), ("src/", 1)]
)
def test_patterns(hub, pattern, matched):
    resolved = hub({DOMAIN: f"paths: ['{pattern}']\n{RULE}"})
    assert sum(bool(rules_for(resolved, path, False)) for path in ("a.py", "src/a.py")) == matched


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("rules: &a [*a]", "names no finished anchor"),
        ("rules: !!python/object/apply:os.getcwd []", "YAML tag"),
    ],
    ids=lambda value: value[:20],
)
def test_yaml_that_holds_itself_or_would_run_code(error, text, said):
    assert said in error({BASE: text})


def test_a_remembered_hub_follows_the_files_that_it_names(project):
    files = {BASE: "extends: org.yaml", "org.yaml": RULE, DOMAIN: "paths: [a]\ncontracts: [a.py]", "a.py": ""}
    tree = tree_of(project, files)
    assert len(load_hub(tree, project.cache).rules) == 1
    assert load_hub(tree.with_files({"org.yaml": b""}), project.cache).rules == ()
    with pytest.raises(HubError, match="does not exist"):
        load_hub(tree.with_files({"org.yaml": b"", "a.py": None}), project.cache)


def test_ruff_has_every_code_in_the_built_in_pack(hub):
    assert is_known(",".join(code for rule in hub({BASE: "extends: sdd:python"}).rules for code in rule.ruff))


@pytest.mark.parametrize(
    ("name", "good", "bad"),
    [
        ("baseline", [BASELINE, PACKS["sdd:python"].read_text(), "rules:\n  # none yet"], "rules: [{id: a}]"),
        ("domain", [BILLING, "paths: src\nmay_import: []"], "contracts: []"),
        ("waivers", ["waivers: [{rule: a, path: b, reason: c}]"], "waivers: [{rule: a, path: b}]"),
        ("settings", ["max-attempts: 2\nbudget: {calls: 3}"], "max_attempts: 2"),
    ],
)
def test_the_published_schemas(name, good, bad):
    Draft202012Validator.check_schema(json_schema(name))
    validator, read = Draft202012Validator(json_schema(name)), YAML(typ="safe").load
    for text in good:
        validator.validate(read(text))
    assert not validator.is_valid(read(bad))


def test_the_commands(repo):
    assert json.loads(repo.sdd("schema", "domain").stdout) == json_schema("domain")
    repo.stage({BASE: "extend: [sdd:python]"})
    done = repo.sdd("check", "--staged")
    assert (done.returncode, done.stderr) == (2, f"sdd: {BASE}:1: unknown key `extend`. Did you mean `extends`?\n")


def test_the_published_schemas_explain_a_rules_keys_to_an_editor():
    fields = json_schema("baseline")["$defs"]["RuleEntry"]["properties"] | json_schema("domain")["properties"]
    assert [name for name, each in fields.items() if not each.get("description")] == ["thresholds", "rules"]


def test_a_rule_and_a_gate_as_they_are_resolved(hub):
    rule = "{id: 7, says: ' A\n   b. ', use: 'json. ', paths: ./src, applies: generated, query: , language: python}"
    resolved = hub(
        {BASE: f"rules: [{rule}]\ngates: [{{name: a, run: a 'b c', paths: ./d}}, {{name: b, run: b, output: junit}}]"}
    )
    assert resolved.rules == (
        Rule("7", "A b.", f"{BASE}:1", "json", paths=("/src",), generated_only=True, language="python"),
    )
    assert [(each.run, each.paths, each.beside, each.exits, each.origin) for each in resolved.gates] == [
        (("a", "b c"), ("/d",), "lint", (0, 1), f"{BASE}:3"),
        (("b",), (), "tests", (0, 1), f"{BASE}:3"),
    ]


def test_the_strictest_of_several_packs_holds(hub):
    packs = {f"{name}.yaml": f"thresholds: {{coverage: {percent}}}" for name, percent in (("a", 95), ("b", 90))}
    assert threshold_for(hub({**packs, BASE: "extends: [a.yaml, b.yaml]"}), "coverage", "a.py").percent == 95


@pytest.mark.parametrize("limit", ["paths: a", "applies: generated"])
def test_a_limit_on_some_code_may_be_lower_than_one_on_all(hub, limit):
    base = f"rules: [{{id: a, says: A., complexity: 5, {limit}}}, {{id: b, says: B., complexity: 7}}]"
    assert hub({BASE: base, DOMAIN: "paths: a\nrules: [{id: c, says: C., complexity: 7}]"}).domains[0].rules
