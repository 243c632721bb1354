"""A change to the hub is judged by the base's rules and its own, and a loosening needs a waiver."""

import pytest
from gating import FILE, Gate, tree_of

from sdd.core.rules import Waiver
from sdd.hub.goalposts import governing
from sdd.hub.resolve import resolve
from sdd.hub.waivers import with_waivers

BASE, DOMAIN, WAIVERS = "rules/baseline.yaml", "rules/domains/shop.yaml", "rules/waivers.yaml"
HUB = {
    BASE: "extends: [sdd:python]\nthresholds: {coverage: 90}\nrules:\n"
    "  - {id: no-xml, says: No., ban: [xml.dom, lxml]}\n  - {id: lean, says: No., complexity: 9}\n"
    "  - {id: safe, says: No., ruff: [SIM101]}\n  - {id: advice, says: Be kind.}\n"
    "  - {id: calm, says: No., query: (call) @found}\n  - {id: few, says: No., ruff: PLR0913}\n"
    "gates: [{name: make, run: make}]\n",
    DOMAIN: "paths: [src/**]\ncontracts: [src/shop/__init__.py]\nmay_import: [money]\nthresholds: {mutation: 90}\n"
    "rules: [{id: own, says: No., ban: csv}]\n",
}


def edited(path, old, new):
    assert old in HUB[path]
    return {path: HUB[path].replace(old, new)}


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (edited(BASE, "[sdd:python]", "[]"), "drops the rules of sdd:python"),
        (edited(BASE, "90", "85"), "lowers the coverage threshold from 90 to 85"),
        (edited(BASE, "thresholds: {coverage: 90}\n", ""), "from 90 to 80"),
        (edited(BASE, ", lxml", ""), "weakens the rule `no-xml`"),
        (edited(BASE, "lxml]", "lxml], in_tests: false"), "weakens the rule `no-xml`"),
        (edited(BASE, "lxml]", "lxml], applies: generated"), "weakens the rule `no-xml`"),
        (edited(BASE, "lxml]", "lxml], paths: [docs]"), "weakens the rule `no-xml`"),
        (edited(BASE, "complexity: 9", "complexity: 10"), "weakens the rule `lean`"),
        (edited(BASE, "SIM101", "S"), "weakens the rule `safe`"),
        (edited(DOMAIN, "src/**", "lib/**"), "takes files out of the domain"),
        (edited(DOMAIN, "[src/shop/__init__.py]", "[]"), "stops treating src/shop/__init__.py as a contract"),
        (edited(DOMAIN, "[money]", "[money, store]"), "import store"),
        (edited(DOMAIN, "may_import: [money]\n", ""), "import anything"),
        (edited(DOMAIN, "90", "80"), "lowers the mutation threshold"),
        ({DOMAIN: None}, "removes the domain `shop`"),
        (edited(BASE, "xml.dom", "xml.do"), "weakens the rule `no-xml`"),
        (edited(BASE, "complexity: 9", "ban: a"), "weakens the rule `lean`"),
        (edited(BASE, "(call) @found", "(lambda) @found"), "weakens the rule `calm`"),
        (edited(BASE, "run: make", "run: 'true'"), "removes or changes the gate `make`"),
        (edited(DOMAIN, "[money]", "[moneybags]"), "import moneybags"),
        (edited(DOMAIN, "ban: csv", "ban: csv.reader"), "weakens the rule `own`"),
    ],
)
def test_looser(project, change, said):
    (finding,) = Gate(project, "tamper").findings(change, HUB)
    assert (finding.rule, finding.path) == ("loosened-rules", *change) and said in finding.message


@pytest.mark.parametrize(
    "change",
    [
        edited(BASE, "id: no-xml, says: No.", "id: renamed, says: Never."),
        edited(BASE, "xml.dom", "xml"),
        edited(BASE, ", lxml]}", "]}\n  - {id: split, says: No., ban: lxml}"),
        edited(BASE, "SIM101", "SIM"),
        edited(BASE, "PLR0913", "PL"),
        edited(BASE, "PLR0913", "ALL"),
        edited(BASE, "(call) @found", "(call)   @found"),
        edited(BASE, "complexity: 9", "complexity: 8"),
        edited(BASE, "lxml]", "lxml], paths: ['**']"),
        edited(BASE, "extends", "# Every line moves.\nextends"),
        edited(BASE, "  - {id: advice, says: Be kind.}\n", ""),
        edited(DOMAIN, "[money]", "[money.cents]"),
        {DOMAIN: None, "rules/domains/renamed.yaml": HUB[DOMAIN]},
        {BASE: None, "rules/baseline.yml": HUB[BASE]},
    ],
)
def test_no_looser(project, change):
    assert Gate(project, "tamper")(change, HUB) == []


@pytest.mark.parametrize(("other", "paths"), [("a.yaml", "src/**"), ("a/shop.yaml", "lib/**")])
def test_a_domain_is_compared_with_itself_and_not_with_one_like_it(project, other, paths):
    files = {**HUB, "src/shop/__init__.py": "", f"rules/domains/{other}": f"paths: [{paths}]"}
    base, tree = resolve(tree_of(project, files)), tree_of(project, {**files, **edited(BASE, "90", "95")})
    assert governing(base, resolve(tree), tree)[1] == []


def test_removing_the_baseline(project):
    assert Gate(project, "tamper")({BASE: None}) == ["loosened-rules"]


def test_a_removed_rule_holds_until_its_removal_is_waived(project):
    change = {**edited(BASE, ", lxml", ""), FILE: "import lxml"}
    assert Gate(project, "rules")(change, HUB) == ["no-xml"]
    change[WAIVERS] = f"waivers: [{{rule: loosened-rules, path: {BASE}, reason: Agreed.}}]"
    assert Gate(project, "rules")(change, HUB) == []
    assert [each.waived for each in Gate(project, "tamper").verdict(change, HUB).waived] == ["Agreed."]


def test_an_added_rule_holds_at_once_for_new_lines_alone(project):
    change = {
        **edited(BASE, "rules:\n", "rules:\n  - {id: no-csv, says: No., ban: csv}\n"),
        FILE: "import csv\nx = 1",
        "b.py": "import csv",
    }
    assert Gate(project, "rules").places(change, {**HUB, FILE: "import csv\n"}) == ["b.py:1 no-csv"]


def test_a_change_may_mend_a_broken_hub(project):
    assert Gate(project, "tamper")(HUB, {BASE: "rules: 3"}) == []


@pytest.mark.parametrize("start", [b"", b"# Ours.", b"# Ours.\r\nwaivers:\r\n", b"\xef\xbb\xbf# Ours.\nwaivers: []\n"])
def test_adding_waivers_keeps_the_files_comments_and_form(project, start):
    waiver = Waiver("no-xml", FILE, "it's: #1\nand 2", "0123456e78")
    written = with_waivers(start, [waiver, waiver])
    assert with_waivers(written, [waiver]) == written
    assert written.startswith(start[:10]) and (b"\r" in start) == (written.count(b"\r\n") == written.count(b"\n"))
    assert resolve(tree_of(project, {WAIVERS: written})).waivers == (waiver,)


def test_a_rule_that_is_only_reworded_is_not_applied_twice_beside_a_loosening(project):
    text = HUB[BASE].replace("90", "85").replace("no-xml, says: No.", "no-xml, use: json, says: Never.")
    assert Gate(project, "rules")({BASE: f"# Moved.\n{text}", "a.py": "import lxml"}, HUB) == ["no-xml"]
