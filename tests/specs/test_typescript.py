"""The pack's rules, and merging a model's edits. Neither needs Node."""

import textwrap

import pytest
from gating import Gate, task

from sdd.source.typescript import merged, without

PACK = {"rules/baseline.yaml": "extends: [sdd:python, sdd:typescript]\n"}


@pytest.mark.parametrize(
    ("code", "from_person", "from_model"),
    [
        ("const a = b as any;", ["ts-no-any"], None),
        ("let a: Array<any>;", ["ts-no-any"], None),
        ("// @ts-ignore because\nf();", ["ts-no-ignore"], None),
        ("/* @ts-nocheck */", ["ts-no-ignore"], None),
        ("/* eslint-disable */", ["ts-explained-suppression"], None),
        ('/* eslint no-var: "off" */', ["ts-explained-suppression"], None),
        ("// @ts-expect-error\nf();", ["ts-explained-suppression"], None),
        ("// @ts-expect-error the package's types are wrong\nf();", [], ["ts-no-suppression"]),
        ("f(); // eslint-disable-line no-var -- needed by the loader", [], ["ts-no-suppression"]),
        ("const a = b as unknown as C;", [], ["ts-no-suppression"]),
        ('test.only("a", f);', ["ts-no-skipped-tests"], None),
        ('it.concurrent.skip("a", f);', ["ts-no-skipped-tests"], None),
        ('it.skipIf(true)("a", f);', ["ts-no-skipped-tests"], None),
        ('xit("a", f);', ["ts-no-skipped-tests"], None),
        ('it.concurrent("a", f); item.skip();', [], None),
        ('const any = "as any // @ts-ignore"; // never write @ts-ignore\nlet b: unknown;', [], None),
    ],
)
def test_silencing_a_checker_is_tampering(project, code, from_person, from_model):
    gate = Gate(project, "tamper")
    assert gate({"a.ts": code}, PACK) == from_person
    assert gate({"a.ts": code}, PACK, task(writes=("a.ts",))) == (from_model or from_person)


def test_old_breaches_may_move(project):
    assert Gate(project, "tamper")({"a.ts": "f();\nlet a: any;\n"}, PACK | {"a.ts": "let a: any;\n"}) == []


def test_a_teams_query_holds_in_its_own_language(project):
    rule = "{id: no-b, says: Use strong., language: typescript, query: '(jsx_opening_element) @found'}"
    hub = {"rules/baseline.yaml": f"rules: [{rule}]"}
    files = {"a.tsx": "f();\nconst a = <b>x</b>;", "b.ts": "const b = <T>c;", "c.py": "x = 1\n"}
    assert Gate(project, "rules").places(files, hub) == ["a.tsx:2 no-b"]


def test_without_the_pack_the_gates_say_that_they_pass_it_by(project):
    verdict = Gate(project, "tamper").verdict({"a.ts": "let a: any;"})
    assert verdict.notes == ("These gates do not cover TypeScript: tamper.",)


CURRENT = textwrap.dedent("""\
    import { a } from "./a";

    /** Doubles é. */
    export function f() { return 1; }

    export class C {
      m() { return 1; }
      n() { return 1; }
    }

    describe("s", () => {
      it("one", () => 1);
      it("two", () => 1);
    });
    """)


@pytest.mark.parametrize(
    ("written", "old", "new"),
    [
        ("export function f() { return 2; }", "f() { return 1", "f() { return 2"),
        ("export class C {\n  n() { return 2; }\n}", "n() { return 1", "n() { return 2"),
        ("describe('s', () => {\n  it(\"two\", () => 2);\n});", '"two", () => 1', '"two", () => 2'),
        ('import { b } from "./b";', '"./a";', '"./a";\nimport { b } from "./b";'),
        ("const x = 1;\nconst y = x;", "\n});", "\n});\n\nconst x = 1;\n\nconst y = x;"),
        (CURRENT.partition("\n")[2], 'import { a } from "./a";\n', ""),
    ],
)
def test_a_partial_reply_loses_nothing(written, old, new):
    assert merged("a.ts", CURRENT, written) == CURRENT.replace(old, new)


def test_a_declaration_is_deleted_by_name():
    assert without("a.ts", CURRENT, "C.m") == CURRENT.replace("m() { return 1; }", "")
    assert without("a.ts", CURRENT, "g") is None


def test_init_adopts_the_pack_where_there_is_typescript(bare, sdd):
    bare.write({"web/tsconfig.json": "{}"})
    assert sdd("init", text=True).code == 0 and "[sdd:python, sdd:typescript]" in bare.read("rules/baseline.yaml")
