"""Picks out the few lines that could hold a secret, so that the slow detectors see nothing else.

Each test here is something that a detector needs in order to match, so none of them is a guess. A new detector may
need a new test, which tests/resident/test_secret_prefilter.py shows by generating lines from the detectors' patterns.
"""

import re
import string
from collections.abc import Iterator

# Each pattern starts with literal text, which `re` finds ten times faster than a choice of texts.
_SHORT_FORMATS = [
    re.compile(pattern)
    for pattern in (rb"://[^\s/:]+:[^\s/]+@", rb"xox[a-z]-", rb"_authtoken=", rb"hooks\.slack\.com", rb"bearer \S{20}")
]
_CASED_FORMATS = [re.compile(pattern) for pattern in (rb"eyJ", rb"AKC\w{10}", rb"AP[0-9A-F]\w{8}")]

_KEY_KINDS = "api|auth|service|account|db|database|priv|private|client|access|secret|signing"
_BEFORE_KEY = "|".join(f"(?<={kind}key)|(?<={kind}[_-]key)" for kind in _KEY_KINDS.split("|"))
_WORDS = ("pwd", "secret", "token", "credential", "contrase", r"pass(?:w|(?<=\wpass))", f"key(?:{_BEFORE_KEY})")
_NAMES = [re.compile(pattern.encode()) for pattern in (*_WORDS, r"auth[\w?]* ?=? ?\(", r"login[\w?]* ?=? ?\(")]
_QUOTED_VALUE = re.compile(rb"""["'`][^ "']{6}""")
_BARE_VALUE = re.compile(rb"""[\w?]{0,40}\s*[=:]\s*[^\s"'`(\[]{6,}+(?![(\[])|[\w?]{0,40}\s*[=:]\s*\S{6,200}?[;&]""")

# `?` stands for any character outside ASCII.
_KEY_CHARACTERS = f"{string.ascii_letters}{string.digits}+/_-=\\?"
_RUNS_AS_A = bytes(ord("a" if chr(byte) in _KEY_CHARACTERS else " ") for byte in range(256))
_RUN = re.compile(b"a" * 20 + b"a*")
_LONGEST_NAME = 34  # a longer run is suspect whatever it holds
_VENDOR_MARK = re.compile(rb"sk-|github_pat_|gl[a-z]+-|GR1|[A-Z0-9]{20}|[A-Za-z0-9]{24}")
_THIRD_PART = re.compile(rb"\.[\w?-]{6}\.")  # of a Discord token
_FEWEST_SYMBOLS = 23  # that can carry the 4.5 bits a character which make a string look random


def suspect_lines(text: str) -> list[int]:
    data = text.encode("ascii", "replace")  # one byte a character
    lowered = data.lower()
    offsets = [
        *(found.start() for pattern in _SHORT_FORMATS for found in pattern.finditer(lowered)),
        *(found.start() for pattern in _CASED_FORMATS for found in pattern.finditer(data)),
        *_named_values(lowered),
        *_long_keys(data),
    ]
    numbers, line, last = [], 1, 0
    for offset in sorted(offsets):
        line += data.count(b"\n", last, offset)
        last = offset
        numbers.append(line)
    return list(dict.fromkeys(numbers))


def _named_values(lowered: bytes) -> Iterator[int]:
    """Where a line has a name such as `password`, and something that could be its value."""
    for pattern in _NAMES:
        start = end = 0
        for name in pattern.finditer(lowered):
            if name.start() >= end:  # the first on its line
                start = lowered.rfind(b"\n", 0, name.start()) + 1
                end = lowered.find(b"\n", start) % (len(lowered) + 1)
                if _QUOTED_VALUE.search(lowered, start, end):
                    yield start
            if _BARE_VALUE.match(lowered, name.end(), min(end, name.end() + 2000)):
                yield start


def _long_keys(data: bytes) -> Iterator[int]:
    """Where a long run of key characters is more than a long name."""
    for found in _RUN.finditer(data.translate(_RUNS_AS_A)):
        start, end = found.span()
        run = data[start:end]
        if not run.strip(b"-=") and data[start - 1 : start].isspace():
            continue  # a heading's underline
        if (
            len(run) > _LONGEST_NAME
            or _VENDOR_MARK.search(run)
            or len(set(run)) >= _FEWEST_SYMBOLS
            or _THIRD_PART.fullmatch(data, max(start - 8, 0), start)
        ):
            yield start
