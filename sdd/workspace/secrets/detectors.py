"""Judges one line, with detect-secrets' detectors and the key formats that it lacks.

The detectors are called directly. Its scanner is avoided because it skips files and lines without saying so, and can
be told by a baseline to send what it finds to vendors.
"""

import re
from collections.abc import Iterator

from detect_secrets.core.plugins.util import get_mapping_from_secret_type_to_class
from detect_secrets.filters import heuristic
from detect_secrets.plugins.base import RegexBasedDetector
from detect_secrets.plugins.high_entropy_strings import Base64HighEntropyString
from detect_secrets.plugins.keyword import KeywordDetector

from sdd.core.paths import is_test

_NOT_SECRETS = ("Public IP (ipv4)", "Private Key")  # private keys span lines, and are found by the caller
_KINDS: dict[str, type] = get_mapping_from_secret_type_to_class()
_VENDORS: list[RegexBasedDetector] = [
    detector()
    for kind, detector in _KINDS.items()
    if issubclass(detector, RegexBasedDetector) and kind not in _NOT_SECRETS
]
_CURRENT = {
    kind: re.compile(rf"(?<![A-Za-z0-9])(?:{pattern})")
    for kind, pattern in {
        "Anthropic Key": r"sk-ant-[\w-]{20,}",
        "OpenAI Key": r"sk-(?:proj|svcacct|admin)-[\w-]{20,}|sk-[A-Za-z0-9]{32,}",
        "OpenRouter Key": r"sk-or-v1-[0-9a-f]{32,}",
        "GitHub Token": r"github_pat_\w{22,}",
        "Google Key": r"AIza[\w-]{35}|GOCSPX-[\w-]{28}",
        "Hugging Face Token": r"hf_[A-Za-z0-9]{30,}",
        "Groq Key": r"gsk_[A-Za-z0-9]{40,}",
        "xAI Key": r"xai-[A-Za-z0-9]{40,}",
        "npm Token": r"npm_[A-Za-z0-9]{36}",
        "DigitalOcean Token": r"do[opr]_v1_[0-9a-f]{64}",
        "Discord Webhook": r"discord(?:app)?\.com/api/webhooks/\d+/[\w-]{40,}",
        "Azure Storage Key": r"AccountKey=[A-Za-z0-9+/]{80,}=*",
        "Stripe Key": r"whsec_[A-Za-z0-9]{32,}",
    }.items()
}
_KEYWORDS, _BASE64 = KeywordDetector(), Base64HighEntropyString()
_NAME = r"(?:api[_-]?key|(?:access|secret|private|signing|auth)[_-]?key|passw(?:or)?d|secret|token|credential)s?"
# Forms that its keyword detector misses: annotated and bytes assignments, defaults of getenv, tokens, shell exports.
_ASSIGNED = re.compile(
    rf"""(?i){_NAME}\w{{0,30}}["'\]]{{0,2}}\s*(?:(?::[\w \[\]|.]{{1,40}})?=|:)\s*[bru]?(["'])(?P<value>[^"'\s]+)\1"""
)
_DEFAULTED = re.compile(
    rf"""(?i)(?:getenv|get|setdefault|setenv|env|config)\(\s*["']\w*{_NAME}["'],\s*(?:default=)?(["'])(?P<value>[^"'\s]+)\1"""
)
_BARE = re.compile(
    rf"""(?i){_NAME}\w{{0,30}}(?:\s*=|:)\s*(?P<value>[^\s"'`(\[{{<$][^\s"'`;&(\[]*)(?:\s*$|\s+[#\\]|[;&])"""
)
_PAIRED = re.compile(r"""(?i)(?:auth|login)\w{0,12} ?=? ?\([^()]{1,80}, ?(["'])(?P<value>[^"'\s]+)\1\s*\)""")
_BEARER = re.compile(r"(?i)\bbearer (?P<value>[\w.~+/-]{20,}=*)")
# Names too common to go by alone, with a value that is long and random.
_KEY_LIKE = re.compile(
    r"""(?i)(?:key|auth|salt)\w{0,20}(?:["'\]]{0,2}\s*[:=]|["'],)\s*(?:default=)?b?["']?"""
    r"""(?P<value>[0-9a-f]{32,}|(?-i:(?=\w*\d)(?=\w*[a-z])(?=\w*[A-Z])[A-Za-z0-9]{24,}))(?:["']|\s*$)"""
)
_CODE = re.compile(r"\.(pyi?|pyx|ipynb|[cm]?[jt]sx?|go|rs|java|kt|c|h|cc|cpp|cs|rb|php|swift|s?css|html?)$")
_MACHINE_MADE = re.compile(r"(\.lock|-lock\.(json|yaml)|\.sum|\.svg|\.ipynb|\.min\.\w+|\.map|\.secrets\.baseline)$")
_DIGEST = re.compile(
    r"(?i)sha-?\d|md5|hash|digest|integrity|checksum|commit|\brev\b|etag|base64,|alphabet|chars|public|nonce|fingerprint"
)
_PLACEHOLDER = re.compile(
    r"(?i)example|change.?me|x{5}|\*{3}|\.{3}|your|dummy|fake|placeholder|redacted|sample|0{8}|1234567|abcdef|[{<].*[>}]|^[$%]"
)
# An atomic group, because Python before 3.11.5 gets a group's possessive repeat wrong.
_WORDS_ONLY = re.compile(
    r"(?>(?:[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[-_./:@!?,\\ }\]]|(?<![A-Za-z0-9])\d+|(?<=[-_.][a-z])\d|[^\x00-\x7f])+)"
)
_TEST_VALUE = re.compile(r"(?i)test|secret|passw|token|foo|bar|mock")
_WINDOW = 2000  # the detectors backtrack, so a long line is read in overlapping pieces


def detect(path: str, line: str) -> list[tuple[str, str, str]]:
    """Each secret's kind, its value, and what detect-secrets would record for it."""
    found: dict[str, tuple[str, str, str]] = {}
    for start in range(0, len(line), _WINDOW // 2) if len(line) > _WINDOW else [0]:
        piece = line[start : start + _WINDOW]
        for kind, value, recorded_as in (*_by_format(path, piece), *_by_context(path, piece)):
            if not any(value in other or other in value for other in found):
                found[value] = (kind, value, recorded_as)
    return list(found.values())


def _by_format(path: str, line: str) -> Iterator[tuple[str, str, str]]:
    for kind, pattern in _CURRENT.items():
        yield from ((kind, key, "") for key in pattern.findall(line) if not _looks_made_up(key))
    for detector in _VENDORS:
        for pattern in detector.denylist:
            for match in pattern.finditer(line):
                part = match[1] if pattern.groups and match[1] else match[0]
                value = part if len(part) > 5 or detector.secret_type.startswith("Basic") else match[0]
                if _is_vendor_key(path, detector, match, value):
                    rest = re.match(r"[\w.-]*", line[match.end() :]) if value == match[0] else None
                    yield detector.secret_type, (value + (rest[0] if rest else "")).strip(' "=:.'), part


def _is_vendor_key(path: str, detector: RegexBasedDetector, match: re.Match[str], value: str) -> bool:
    kind, line = detector.secret_type, match.string
    if kind.startswith("Basic"):
        imaginary = re.match(r"(\w+\.)*example\.", line[match.end() :]) or _is_test_value(path, value)
        return _could_be_password(value) and not imaginary
    if kind.startswith("JSON"):
        return match[0].count(".") == 2 and any(detector.analyze_string(line))
    if kind.startswith("Artifactory") and not re.search(r"[a-z].*\d|\d.*[a-z]", value[4:]):
        return False
    inside_a_word = match[0][0].isalnum() and line[match.start() - 1 : match.start()].isalnum()
    return not (inside_a_word and value == match[0]) and not _looks_made_up(value)


def _by_context(path: str, line: str) -> Iterator[tuple[str, str, str]]:
    if _MACHINE_MADE.search(path) and not path.endswith(".ipynb"):
        return
    named = [_ASSIGNED, _DEFAULTED, _PAIRED, _BEARER] + ([] if _CODE.search(path) else [_BARE])
    values = [*_KEYWORDS.analyze_string(line), *(match["value"] for each in named for match in each.finditer(line))]
    for value in values:
        if _could_be_password(value) and not _is_test_value(path, value):
            yield "Secret Keyword", value, ""
    if _DIGEST.search(line):
        return
    for value in (match["value"] for match in _KEY_LIKE.finditer(line)):
        wordy = len("".join(re.findall(r"[A-Z][a-z]{2,}", value))) > len(value) * 0.7
        if _could_be_password(value) and not (wordy or _looks_made_up(value)):
            yield "Hex High Entropy String" if value == value.lower() else _BASE64.secret_type, value, ""
    if not (is_test(path) or _MACHINE_MADE.search(path)):
        for value in _BASE64.analyze_string(line):
            random = _BASE64.calculate_shannon_entropy(value) > _BASE64.entropy_limit
            if (
                random
                and len(value) <= 128
                and len(line) > len(value) + line.count(" ") + 4
                and _could_be_password(value)
            ):
                yield _BASE64.secret_type, value, ""


def _is_test_value(path: str, value: str) -> bool:
    return is_test(path) and (len(value) < 12 or bool(_TEST_VALUE.search(value)))


def _looks_made_up(value: str) -> bool:
    return bool(re.search(r"EXAMPLE|(?i:x{8}|your[-_])", value)) or len(set(value)) < 7


def _could_be_password(value: str) -> bool:
    if len(value) < 6 or " " in value or _PLACEHOLDER.search(value) or heuristic.is_sequential_string(value):
        return False
    if re.match(r"\w+://|[~.]?/|[<>=^~]*\d+\.\d|\W+$|\d+$|(sha|md|utf-?|base|[ehr]s|oauth)\d+$", value, re.IGNORECASE):
        return False
    if re.search(r"\(\?|\\[wsdb]|\]\+|\]\*", value):  # a regular expression
        return False
    flips = len(re.findall(r"[a-z][A-Z]", value))
    return not _WORDS_ONLY.fullmatch(value) or (len(value) >= 16 and flips > len(value) / 6)
