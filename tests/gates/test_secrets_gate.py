import json
import re
from pathlib import Path

import pytest
from gating import FILE, drawn, task

import sdd
from sdd.workspace.secrets import fingerprint, redact

GATE = "secrets"
KEY, WORD, HEX = f"sk-ant-{drawn(60)}", drawn(18, 1), drawn(40, 2, "0123456789abcdef")
PEM = "-----BEGIN RSA " + "PRIVATE KEY-----"


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (FILE, f'c = Client(api_key="{WORD}")'),
        (FILE, f'os.getenv("DB_PASSWORD", "{WORD}")'),
        (FILE, f'os.environ.get("GATEWAY_KEY", "{HEX}")'),
        (FILE, f'TOKEN: Final[bytes] = b"{WORD}"'),
        (FILE, f'get(url, auth=("me", "{WORD}"))'),
        (FILE, f'smtp.login(user, "{WORD}")'),
        (FILE, f'URL = "postgres://me:{WORD}@db/shop"'),
        (FILE, f"x = '{'a ' * 3000}{KEY}'"),
        ("a.yaml", f"password: {WORD}"),
        ("a.yaml", f"db: {{password: {WORD}}}"),
        (".env", f"MAPS_KEY={drawn(30)}"),
        ("a.sh", f"curl -H 'Authorization: Bearer {drawn(30)}'"),
        ("id_rsa", f"{PEM}\n{drawn(64)}\n"),
        ("tests/test_a.py", f"# {KEY}"),
    ],
    ids=lambda value: value[:30],
)
def test_rejects(gate, path, text):
    assert gate.places({path: text}) == [f"{path}:1 secret"]


def test_accepts(gate):
    source = f"""
        COMMIT = "{HEX}"
        password = os.environ["DB_PASSWORD"]
        token = "access_token"
        API_KEY_HEADER = "X-Api-Key"
        SECRET_RE = r"[a-z]+\\d{{4}}"
        cache_key = "OrderTotalsByCustomerAndRegion2024"
        if line.startswith("{PEM}"): ...
        """
    files = {
        FILE: source,
        ".env.example": "API_KEY=your-key-here\nDB=postgres://user:password@localhost/db\nTOKEN=${TOKEN}",
        "uv.lock": f'hash = "sha256:{HEX}{HEX[:24]}"',
        "package-lock.json": f'"integrity": "sha512-{drawn(86)}=="',
        "ci.yml": f"uses: actions/checkout@{HEX}\ntoken: ${{{{ secrets.TOKEN }}}}",
        "job.yml": "with: {depth: 0, persist-credentials: false}\nauth: [{token: required}]",
        "README.md": "The password is kept secret: supercalifragilisticexpialidocious tokens are ordinary words.",
        "tests/test_a.py": 'login("me", "hunter2")\nURL = "https://user:pass%5B%7F@foo/bar"',
        "logo.png": bytes(range(256)) * 20,
    }
    assert gate.places(files) == []


def test_an_old_secret_may_move_but_not_change(gate):
    assert gate({FILE: "", "src/shop/b.py": f"k = '{KEY}'"}, f"# {KEY}") == []
    assert gate(f"# {KEY}x", f"# {KEY}") == ["secret"]


@pytest.mark.parametrize(
    "excused", [f"# {KEY}  # pragma: allowlist secret", f"# pragma: allowlist nextline secret\n# {KEY}"]
)
def test_a_person_may_use_a_pragma(gate, excused):
    assert gate(excused) == []
    assert gate(excused, task=task()) == ["secret"]
    assert gate(f"# {KEY}", excused) == ["secret"]


def test_only_the_bases_baseline_counts_and_not_for_an_audited_secret(gate):
    def baseline(**more):
        return {".secrets.baseline": json.dumps({"results": {FILE: [{"hashed_secret": fingerprint(WORD), **more}]}})}

    source = f'password = "{WORD}"'
    assert gate(source, baseline()) == []
    assert gate({FILE: source, **baseline()}) == ["secret"]
    assert gate(source, baseline(is_secret=True)) == ["secret"]
    assert "not a detect-secrets baseline" in gate.verdict(source, {".secrets.baseline": "[1]"}).gates[0].error


def test_a_secret_that_holds_a_shorter_one_is_redacted_whole():
    assert redact("one, one two", also={"one": "<a>", "one two": "<b>"}) == "<a>, <b>"


def test_a_finding_gives_the_kind_and_the_way_out_and_never_the_secret(gate):
    first, second = gate.findings({FILE: f"x = 1\n# {KEY}\n# {KEY}", "a.txt": f"a\r\nb\r{KEY}".encode("utf-16")})
    assert [(each.gate, each.path, each.line) for each in (first, second)] == [(GATE, "a.txt", 3), (GATE, FILE, 2)]
    assert first.message.endswith("). Read it from the environment, and revoke it if it is real.")
    assert first.fingerprint != second.fingerprint and KEY not in repr(first)
    assert gate({"a.bin": b"\1\2" + KEY.encode() + b"\xff"}) == ["secret"]


def test_a_pragma_excuses_only_its_own_line(gate):
    assert gate.places(f"# {KEY}  # pragma: whitelist secret\nk = '{KEY}'") == [f"{FILE}:1 secret"]


def test_a_baseline_follows_a_rename_and_may_come_with_the_hub(gate):
    entry = {"hashed_secret": fingerprint(WORD)}
    baseline = {".secrets.baseline": json.dumps({"results": {FILE.replace("/", "\\"): [entry]}})}
    source = f'password = "{WORD}"'
    assert gate({FILE: source, **baseline}, {"rules/baseline.yaml": None}) == []
    assert gate({"src/shop/b.py": source}, baseline) == ["secret"]


@pytest.mark.parametrize(
    ("entry", "before", "rules"),
    [
        ({"type": "GitHub Token"}, {}, []),
        ({"hashed_secret": fingerprint("ghp")}, {}, []),
        ({"type": "Other"}, {}, ["secret"]),
        ({"type": "GitHub Token", "line_number": 2}, {}, ["secret"]),
        ({"type": "GitHub Token"}, {FILE: "x = 1"}, ["secret"]),
    ],
)
def test_an_entry_that_does_not_identify_its_secret_is_good_for_one_line_of_a_new_file(gate, entry, before, rules):
    baseline = {".secrets.baseline": json.dumps({"results": {FILE: [{"line_number": 1, **entry}]}})}
    assert gate(f"# ghp_{drawn(36)}", baseline | before) == rules


def test_no_pattern_repeats_a_group_possessively_which_early_pythons_get_wrong():
    sources = (file.read_text() for file in Path(sdd.__file__).parent.rglob("*.py"))
    assert [found for text in sources for found in re.findall(r".*(?<!\\)\)[*+?]\+.*", text)] == []
