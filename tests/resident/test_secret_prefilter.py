"""The prefilter is there for speed alone: it never drops a line in which the detectors would find something."""

import re
import string
from random import Random

from detect_secrets.plugins.keyword import DENYLIST, QUOTES_REQUIRED_DENYLIST_REGEX_TO_GROUP
from gating import drawn
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from sdd.workspace.secrets import detectors
from sdd.workspace.secrets.prefilter import suspect_lines


def patterns_in(value):
    if isinstance(value, re.Pattern):
        yield value
    elif isinstance(value, dict):
        yield from patterns_in([*value, *value.values()])
    elif isinstance(value, list | tuple):
        for each in value:
            yield from patterns_in(each)
    elif hasattr(value, "denylist") and not isinstance(value, type):
        yield from value.denylist


def detected(line):
    """Asserts that the prefilter keeps the line if the detectors find anything in it, in code or in settings."""
    found = detectors.detect("app.py", line) or detectors.detect(".env", line)
    assert not found or 2 in suspect_lines(f"é\n{line}\n"), (line, found)
    return found


def disguised(pattern, key, characters):
    """As much like a long name as the pattern allows, which is the hardest key to tell from code."""
    random = Random(key)
    for at in range(min(len(key), 200)):
        other = key[:at] + random.choice(characters) + key[at + 1 :]
        key = other if pattern.fullmatch(other) else key
    return key


def kinds_found(pattern):
    kinds = set()

    @settings(
        max_examples=10,
        derandomize=True,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(st.from_regex(pattern, alphabet=string.printable.replace("\n", "") + "ñ"))
    def check(text):
        key = pattern.search(text)[0]
        for line in (text, key, disguised(pattern, key, "abcdefghij_-"), disguised(pattern, key, "ABCDEFGH12_")):
            kinds.update(kind for kind, *_ in detected(line))

    check()
    return kinds


def test_lines_generated_from_every_pattern_of_the_detectors():
    patterns = {*patterns_in(list(vars(detectors).values())), *QUOTES_REQUIRED_DENYLIST_REGEX_TO_GROUP}
    # Only the patterns that reject values have an atomic group.
    kinds = {kind for pattern in patterns if "(?>" not in pattern.pattern for kind in kinds_found(pattern)}
    assert len(kinds) >= 25, kinds


def test_a_name_with_a_letter_outside_ascii():
    assert detected(f'login_año(user, "{drawn(18, 1)}")')


def test_every_way_to_name_a_value():
    random = Random(0)
    names = [name.replace("_?", joint) for name in DENYLIST for joint in ("", "_")]
    names += [
        "token",
        "access-key",
        "signingKey",
        "credentials",
        "salt",
        "key",
        "auth",
        "login",
        "aws_pw",
        "ibm_key",
        "cloudant_pw",
        "name",
    ]
    forms = [
        *("{n} = '{v}'", '{n}: str = b"{v}"', '"{n}": "{v}",', "x['{n}']='{v}'", "{n} => `{v}`", "'{v}' == self.{n}"),
        *("{n} != '{v}'", 'set_{n}("{v}");', "export {n}={v}", "{n}: {v}  # note", "?{n}={v}&page=f(2)", "{n} {v}"),
        *("os.getenv('{n}', default='{v}')", "{n}=('me', '{v}')", "smtp.{n}('me', '{v}')", "Bearer {v}"),
        *("postgres://me:{v}@db/shop", "send(to, '{v}', 2)", "{n}\t=\t{v} \\", "{n}_for_the_second_server = '{v}'"),
    ]
    alphabets = [
        string.ascii_letters + string.digits + "+/_-",
        string.hexdigits.lower(),
        string.ascii_lowercase,
        string.ascii_letters + string.digits + "!#%*.^~é\\",
    ]
    lines = [
        random.choice(forms).format(
            n=random.choice([str.lower, str.upper, str.title])(random.choice(names)),
            v="".join(random.choices(random.choice(alphabets), k=random.choice([6, 7, 12, 20, 24, 28, 32, 40, 44]))),
        )
        for _ in range(5000)
    ]
    assert sum(bool(detected(line)) for line in lines) > 1500


def test_ordinary_code_is_dropped():
    code = """
        class InstrumentedAttribute(QueryableAttribute):
            def _generate_delete_statement(self, key: str = "identity") -> None:
                token = self.tokenizer.read()
                pass  # see https://example.com/docs
    """
    assert suspect_lines(code) == []
