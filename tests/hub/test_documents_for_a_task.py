"""Requirements, design documents and steering files, and which of them a task is given."""

import pytest

from sdd.core.task import Requirement, Task
from sdd.hub.background import background
from sdd.hub.dialects import design_files, requirement_files
from sdd.hub.requirements import covered, gaps, requirements_in, requirements_of
from sdd.hub.steering import steering_rules


def task(text="Do it.", checklist="specs/a/tasks.md", **fields):
    return Task("T1", text, checklist, 3, **fields)


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("- R1: a\n  b\n\n  c\nNot this.\n  Nor this.", {"R1": "a\n  b\n  c"}),
        ("**FR-1.2a.** a\n## Next\n  b", {"FR-1.2a": "a"}),
        ("## R1 a\nb\n### Case\nc\n## Other\nd", {"R1": "a\nb\n### Case\nc"}),
        ("## R1 a\n```\n# a comment\n- R2: b\n```\n# Other\nd", {"R1": "a\n```\n# a comment\n- R2: b\n```"}),
        ("### user story 2 - a", {"US2": "a"}),
        ("### Requirement: Empty cart \nIt empties.", {"Empty cart": "It empties."}),
        ("## Requirement 3\n### Criteria\n1) a\n## Notes\n2. b\n\n4.1 c", {"3.1": "a", "4.1": "c"}),
        ("## Requirement 3\n# Notes\n1. a", {}),
        ("1. a\nR1 is mentioned\n<!--\n- R2: b\n-->", {}),
    ],
)
def test_requirements(text, found):
    assert {each.id: each.text for each in requirements_in("spec.md", text)} == found


def test_the_first_statement_of_a_requirement_stands(tree):
    files = tree(
        {"specs/a/spec.md": "# A\n- R1: a", "specs/a/requirements.md": "- R1: b", "specs/a/bugfix.md": "- R2: c"}
    )
    assert requirements_of(files, "specs/a") == [
        Requirement("R1", "a", "specs/a/spec.md", 2),
        Requirement("R2", "c", "specs/a/bugfix.md", 1),
    ]


@pytest.mark.parametrize(
    ("cited", "found"),
    [
        (task("See FR-1a, not FR-12."), "FR-1a"),
        (task(covers=("fr-1",)), "FR-1"),
        (task("_Requirements: 1.1-1.3_"), "1.1 1.2 1.3"),
        (task("requirement 2, in version 1.4"), "2.1"),
        (task("Make the EMPTY CART work, and the total"), "Empty cart"),
    ],
)
def test_citations(cited, found):
    names = ("FR-1", "FR-1a", "1.1", "1.2", "1.3", "1.4", "2.1", "Empty cart", "Total")
    assert " ".join(each.id for each in covered(cited, [Requirement(name, "", "", 1) for name in names])) == found


def test_a_gap_is_a_question_and_not_a_mention_of_the_marker():
    text = (
        "[NEEDS CLARIFICATION: which markers? ]\n How? [NEEDS CLARIFICATION]\nNo [NEEDS CLARIFICATION] Markers remain\n"
        "Write `[NEEDS CLARIFICATION: x]`\n```\n[NEEDS CLARIFICATION: y]\n```\n"
    )
    assert list(gaps("a.md", text)) == [("a.md:1", "which markers?"), ("a.md:2", "How? [NEEDS CLARIFICATION]")]


def test_the_documents_beside_a_checklist(tree):
    home = "openspec/changes/a"
    design = [f"{home}/{name}" for name in ("proposal.md", "data-model.md", "design.md", "plan.md", "contracts/a.yaml")]
    others = [f"{home}/notes.md", f"{home}/specs/b/notes.md", "openspec/specs/b/spec.md", "specs/a/specs/b/spec.md"]
    files = tree(dict.fromkeys([*design, *others, f"{home}/specs/b/spec.md"], ""))
    assert (design_files(files, home), requirement_files(files, home)) == (design, [f"{home}/specs/b/spec.md"])
    assert requirement_files(files, "specs/a") == []


def test_documents_go_in_while_there_is_room_and_the_rest_are_named(tree):
    sizes = {
        "spec.md": b"a" * 29,
        "proposal.md": b"\0",
        "data-model.md": b"\xff",
        "design.md": b"a" * 29,
        "plan.md": b"a",
    }
    files = tree({f"specs/a/{name}": data for name, data in sizes.items()})
    shown, (rest,) = background(files, task(), 20)
    assert shown == ["specs/a/spec.md", "specs/a/design.md"]
    assert (rest.id, rest.origin) == ("more-documents", "specs/a/tasks.md:3")
    assert rest.says.endswith("not shown: specs/a/proposal.md, specs/a/data-model.md, specs/a/plan.md.")
    steered = files.with_files({"openspec/project.md": b"a"})
    assert background(steered, task(), 20)[0] == ["specs/a/spec.md"]


def test_a_spec_is_left_out_only_for_a_task_that_cites_its_part(tree):
    files = tree({"specs/a/spec.md": "- R1: a\n- R2: b"})
    assert background(files, task(), 0) == background(files, task("R1"), 99) == (["specs/a/spec.md"], [])
    cited = background(files, task("R1"), 0)[1][0]
    assert (cited.id, cited.says, cited.origin) == ("R1", "R1: a", "specs/a/spec.md")


@pytest.mark.parametrize(
    ("path", "text", "said"),
    [
        ("memory/constitution.md", "a\r\nb <!-- c\n -->", "a\n  b"),
        (".specify/memory/constitution.md", "[PRINCIPLE_1_DESCRIPTION]", ""),
        ("api/openspec/project.md", "a", "a"),
        ("web/openspec/project.md", "a", ""),
        ("openspec/config.yml", "context: a\nrules: {design: [b, c], tasks: d, specs: e}", "a\n  - b\n  - c\n  - d"),
        ("openspec/config.yaml", "rules: [a]", ""),
        ("openspec/config.yaml", "- a", ""),
        (".kiro/steering/a.txt", "a", ""),
        (".kiro/steering/a.md", "---\ntitle: b\n---\na", "a"),
        (".kiro/steering/ops.md", "---\ninclusion: 'manual'\n---\na", "a"),
        (".kiro/steering/prices.md", "---\ninclusion: manual\n---\na", ""),
        (".kiro/steering/All-Prices.md", "---\ninclusion: auto\n---\na", "a"),
        (".kiro/steering/to-ship.md", "---\ninclusion: auto\n---\na", ""),
        ("api/.kiro/steering/a.md", "---\ninclusion: fileMatch\nfileMatchPattern:\n- x\n- /src/*.{ts,py}\n---\na", "a"),
        (".kiro/steering/a.md", "---\ninclusion: fileMatch\nfileMatchPattern: /src/*.py\n---\na", ""),
        (".kiro/steering/a.md", "---\ninclusion: fileMatch\n---\na", ""),
    ],
)
def test_steering(tree, path, text, said):
    work = task("Add PRICES to the cart, see #ops.", "api/.kiro/specs/a/tasks.md", writes=("api/src/a.py",))
    rules = [(each.id, each.says, each.origin) for each in steering_rules(tree({path: text.encode()}), work)]
    assert rules == [(path, f"Follow {path}:\n  {said}", f"{path}:1")] * bool(said)
