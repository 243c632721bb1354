"""Finding secrets in text, and keeping them out of prompts, logs and reports. Nothing is ever sent for verification."""

import hashlib
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from sdd.workspace.secrets.prefilter import suspect_lines

_KEY_BLOCK = re.compile(
    r"(?:BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-*|PuTTY-User-Key-File-\d)(.*?)(?:-+ ?END |Private-MAC|\Z)", re.DOTALL
)
_KEY_BODY = re.compile(r"(?<!\\)[A-Za-z0-9+/]{16,}={0,2}")
_PRIVATE_VARIABLE = re.compile(r"KEY|TOKEN|SECRET|PASSWORD|CREDENTIAL")


@dataclass(frozen=True)
class Secret:
    kind: str
    value: str
    line: int
    recorded_as: str = ""  # the part that detect-secrets hashes into a baseline, where that is not the whole


def fingerprint(value: str) -> str:
    """As `.secrets.baseline` holds it."""
    return hashlib.sha1(value.encode(errors="replace"), usedforsecurity=False).hexdigest()


def scan(path: str, text: str, known: frozenset[str] | set[str] = frozenset()) -> Iterator[Secret]:
    """The secrets on the lines of `text` that are not among the `known` lines."""
    if "PRIVATE KEY" in text or "PuTTY" in text:
        for line, body in _private_keys(text):
            yield Secret("Private Key", body[0], line, "PRIVATE KEY")
    lines = text.split("\n")
    fresh = "\n".join(["" if line in known else line for line in lines]) if known else text
    if suspects := suspect_lines(fresh):
        from sdd.workspace.secrets.detectors import detect

        for number in suspects:
            for kind, value, recorded_as in detect(path, lines[number - 1]):
                yield Secret(kind, value, number, recorded_as)


def _private_keys(text: str) -> Iterator[tuple[int, list[str]]]:
    """A header with no key material after it is code that handles keys, not a key."""
    for block in _KEY_BLOCK.finditer(text):
        body = [
            part
            for part in _KEY_BODY.findall(block[1].replace("\\n", "\n")[:20_000])
            if not part.isalpha() or len(part) > 39
        ]
        if body and max(map(len, body)) > 39 and block[1].find(body[0]) < 200:
            yield text.count("\n", 0, block.start()) + 1, body


@lru_cache(maxsize=64)
def _values(path: str, text: str) -> frozenset[str]:
    return frozenset(
        [*(secret.value for secret in scan(path, text)), *(part for _, body in _private_keys(text) for part in body)]
    )


def placeholders(text: str, path: str = "") -> dict[str, str]:
    """What stands in for each secret of `text`, longest secret first."""
    ours = {
        value
        for name, value in os.environ.items()
        if _PRIVATE_VARIABLE.search(name) and len(value) > 11 and value in text
    }
    values = sorted(ours | _values(path, text), key=lambda value: (-len(value), value))
    return {value: f"<redacted-{fingerprint(value)[:4]}>" for value in values}


def redact(text: str, path: str = "", also: dict[str, str] | None = None) -> str:
    """`also` holds secrets known from elsewhere, which `text` may quote without the context that gives them away."""
    known = {**(also or {}), **placeholders(text, path)}
    for value in sorted(known, key=len, reverse=True):  # or a secret that holds a shorter one would keep its remainder
        text = text.replace(value, known[value])
    return text
