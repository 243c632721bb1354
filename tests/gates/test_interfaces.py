"""Which edits to a function's body other code can see, and so need its importers to be type-checked."""

import pytest

from sdd.source.interface import interface
from sdd.source.module import parse

CART = """
class Cart:
    size: int
    owner = None

    def first(self):
        self.early = 0
        FIRST

    def __init__(self):
        self.total = self.early = 0
        if ON_WINDOWS:
            self.handle = 0

    async def change(self):
        BODY
"""


def is_seen(old, new, place="BODY"):
    return interface(parse(CART.replace(place, old))) != interface(parse(CART.replace(place, new)))


@pytest.mark.parametrize(
    ("body", "seen"),
    [
        ("self.size = 1", False),
        ("self.total, other.new = 1, 1", False),
        ("self.new[0] = self.new.part = 1", False),
        ("self.new += 1", False),
        ("yield 1", False),
        ("self.new = 1", True),
        ("self.owner = 1", True),
        ("self.handle = 1", True),
        ("self.total: Literal[1] = 0", True),
        ("self.total = 0  # type: Literal[1]", True),
        ("self.size = self.new = 1", True),
        ("(a,\n         [*self.new]) = 1", True),
        ("for a, self.new in f(1): pass", True),
        ("with f(1) as (a, self.new): pass", True),
        ("global count; count = 1", True),
    ],
)
def test_a_body_is_seen_only_if_it_can_declare_a_type(body, seen):
    assert is_seen(body, body.replace("1", "2")) == seen


def test_an_attribute_gets_its_type_where_it_is_first_assigned():
    assert is_seen("self.total = 1", "self.total = ''", "FIRST")


def test_a_function_that_becomes_a_generator_is_seen():
    assert is_seen("print()", "yield")
    assert not is_seen("print()", "def inner(): yield")
