"""The `sdd:typescript` pack with the real tsc, ESLint and Vitest, on the orders example."""

import os
import shutil
import subprocess

import orders
import pytest
from orders import CLIENT, CLIENT_TEST, SERVICE, TEST, healed, reply

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not shutil.which("npm"), reason="npm is not on PATH")]


@pytest.fixture(scope="session")
def packages(pytestconfig):
    folder = pytestconfig.cache.mkdir("orders-web")
    shutil.copy(orders.EXAMPLE / "web/package.json", folder)
    subprocess.run(["npm", "install", "--no-audit", "--no-fund", "--no-update-notifier"], cwd=folder, check=True)
    return folder / "node_modules"


@pytest.fixture
def shop(bare, packages):
    orders.adopt(bare, web=True)
    shutil.copytree(packages, bare.root / "web/node_modules", symlinks=True)
    return bare


def places(result):
    return [f"{each['gate']} {each['path']}:{each['line']} {each['rule']}" for each in result["findings"]]


def test_one_change_to_the_api_heals_the_service_and_its_client(shop, sdd):
    orders.change_contract(shop)
    result = sdd("sync", script=[reply(SERVICE, TEST, CLIENT_TEST), reply(CLIENT)])
    assert (result.code, result.statuses) == (0, {"T1+T2": "accepted"}), result
    assert {each["path"] for each in result["broken"]} == {SERVICE, TEST, CLIENT, CLIENT_TEST}
    assert "Property 'currency' is missing" in result.prompts[1].partition("That code fails")[2]
    assert [result.gate(name)["status"] for name in ("types", "tsc", "eslint", "tests", "vitest")] == ["passed"] * 5
    assert all(shop.read(path) == healed(path) for path in (SERVICE, TEST, CLIENT, CLIENT_TEST))
    assert sdd("status").statuses == {"T1": "verified", "T2": "verified"}
    shop.commit({})
    assert sdd("check", "--base", "HEAD~1")["status"] == "passed"


def test_each_tool_reports_what_a_change_brings_and_leaves_the_work_tree_alone(shop, sdd):
    shop.commit({"web/src/old.ts": 'export const old: number = "wrong";\n'})
    code = shop.read(CLIENT).replace("/ 100", "/ 10").replace("export function receipt", "export function receipt<T>")
    shop.write({CLIENT: code + 'export const wrong: number = "";\n'})
    before = sorted(os.listdir(shop.root / "web/node_modules"))
    assert places(sdd("check", "--gate", "lint", "--gate", "types", "--gate", "tests")) == [
        f"eslint {CLIENT}:7 @typescript-eslint/no-unused-vars",
        f"tsc {CLIENT}:10 TS2322",
        f"vitest {CLIENT_TEST}:5 test-failed",
    ]
    assert sorted(os.listdir(shop.root / "web/node_modules")) == before


def test_tsc_follows_references_and_cannot_be_loosened(shop, sdd):
    settings, loose = shop.read("web/tsconfig.json"), "export const f = (x) => x;\n"
    solution = '{"files": [], "references": [{"path": "./tsconfig.app.json"}]}'
    shop.commit({"web/tsconfig.json": solution, "web/tsconfig.app.json": settings})
    shop.write(
        {"web/src/new.ts": loose, "web/tsconfig.app.json": settings.replace('"strict": true', '"strict": false')}
    )
    result = sdd("check", "--gate", "tsc")
    assert places(result) == ["tsc web/tsconfig.app.json:0 loosened-settings"]
    assert "web/src/new.ts:1" in result["findings"][0]["message"]


def test_a_file_that_tsc_leaves_out_has_not_passed(shop, sdd):
    shop.write({"web/tools/odd.ts": 'export const odd: number = "wrong";\n'})
    assert sdd("check", "--gate", "tsc").gate("tsc")["status"] == "skipped"
    shop.write({"web/src/new.ts": "export const fine = 1;\n"})
    gate = sdd("check", "--gate", "tsc").gate("tsc")
    assert (gate["status"], gate["notes"]) == ("passed", ["Not checked, as its settings leave out web/tools/odd.ts."])
