import ast
import dis
import inspect
import textwrap
from importlib import import_module

import pytest

from sdd.gates.guest.sdd_graft import Original
from sdd.gates.suite.stage import GUEST
from sdd.source.module import parse
from sdd.source.mutants import mutants, swap_instructions


def made(source, lines=None):
    module = parse(textwrap.dedent(source).lstrip("\n"))
    return module, mutants("m.py", module, lines or range(10_000))


def versions(source, lines=None):
    module, found = made(source, lines)
    return [each.applied(module.data).decode() for each in found]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("class A:\n    @property\n    def f(self):\n        return self.n + 1\n", "self.n - 1"),
        ("@cache\ndef f(n):\n    return n * 2\n", "n / 2"),
        ("def f(n):\n    return len(n[1:])\n", "n[2:]"),
        ("def f(u):\n    return u.is_admin\n", "return None"),
        ("def f(db):\n    db.commit()\n", "    pass\n"),
        ("async def f(db):\n    await db.commit()\n", "    pass\n"),
        ("def f(u):\n    if u.ok:\n        raise E\n", "if not (u.ok):"),
        ("def f(u):\n    if u.ok:\n        raise E\n", "        pass\n"),
        ("LIMIT = 10\n", "LIMIT = 11"),
        ("type = 10\n", "type = 11"),
        ("class A:\n    size: int = 3\n", "size: int = 4"),
        ("class A:\n    class B:\n        def f(self, n):\n            return n < 0\n", "n <= 0"),
        ("def f(n=1):\n    return n\n", "n=2"),
        ("def f(n):\n    match n:\n        case 1:\n            g()\n        case _:\n            h()\n", "case 2:"),
        ("def f(n):\n    with g(n, 5) as h:\n        return h\n", "g(n, 6) as h"),
        ("def f(é):\n    return 'ü' + é\n", "'ü' - é"),
        ("if TYPE_CHECKING:\n    A = 1\nelse:\n    A = 2\n", "A = 3"),
    ],
)
def test_code_that_mutmut_passes_over_gets_mutants(source, expected):
    assert any(expected in each for each in versions(source))


@pytest.mark.parametrize(
    "source",
    [
        "def f(n):\n    logger.info('got %s', n + 1)\n",
        "def f(n):\n    warnings.warn('old', stacklevel=2)\n",
        "def f(n: Literal['a', 1]) -> Literal[2]:\n    '''Doc.'''\n    x: Annotated[int, 3]\n",
        "T = TypeVar('T', covariant=True)\nlog = logging.getLogger('x')\n",
        "__all__ = ['a']\n__version__: str = '1'\nAlias: TypeAlias = 'int'\n",
        "if TYPE_CHECKING:\n    A = 1\nif __name__ == '__main__':\n    main(1)\n",
        "def f(n):\n    return n + 1  # pragma: no mutate\n",
        "def f(n):  # pragma: no cover\n    return n + 1\n",
        "def f(n=1):\n    raise NotImplementedError\n",
    ],
)
def test_what_no_one_would_test_gets_none(source):
    assert versions(source) == []


def test_a_message_is_left_alone_but_the_other_arguments_are_not():
    assert versions("def f():\n    raise E('too big', code)\n") == [
        "def f():\n    raise E('too big', None)\n",
        "def f():\n    raise E('too big', )\n",
    ]


def test_a_codec_is_renamed_but_not_recased():
    assert versions("def f(b):\n    yield b.x['utf-8']\n") == ["def f(b):\n    yield b.x['XXutf-8XX']\n"]


def test_only_changed_lines_of_a_long_statement_are_mutated():
    assert versions("SIZES = [\n    1,\n    2,\n]\n", [1, 3]) == ["SIZES = None\n", "SIZES = [\n    1,\n    3,\n]\n"]
    assert versions("A = 1\nB = 2\n", [2]) == ["A = 1\nB = None\n", "A = 1\nB = 3\n"]


def test_every_mutant_of_a_real_module_compiles_and_differs():
    """One that did not compile would be an undeserved kill."""
    source = inspect.getsource(textwrap.TextWrapper) + "for x in y:\n    break\n"
    module, found = made(source)
    assert len(found) > 150
    original = ast.dump(ast.parse(source))
    for each in found:
        tree = ast.parse(each.applied(module.data))
        compile(tree, "m.py", "exec")
        assert ast.dump(tree) != original


def test_every_mutant_that_mutmut_makes_is_made(tmp_path, monkeypatch):
    from mutmut.mutation.file_mutation import create_mutations

    source = textwrap.dedent("""
        def f(items, limit=3, *, name="x"):
            total = 0
            for item in sorted(items, key=lambda each: each.size):
                if item.kind in ("a", "B") and not item.hidden:
                    continue
                elif item.size is None or item.size >= limit:
                    break
                total += item.size * 2 if item.big else -1
            while total > 10:
                total //= 2
            return dict(total=total, name=name.lower().split(",", 1), done=True)
    """)
    (tmp_path / "src").mkdir()
    monkeypatch.chdir(tmp_path)
    module, mutations, *_ = create_mutations("src/m.py", source)
    theirs = {
        ast.dump(ast.parse(module.deep_replace(each.original_node, each.mutated_node).code)) for each in mutations
    }
    assert len(theirs) > 40
    assert theirs <= {ast.dump(ast.parse(each)) for each in versions(source)}


def test_a_swapped_function_behaves_as_the_mutated_file_does(monkeypatch):
    module, found = made("""
        def twice(function):
            return lambda *args: 2 * function(*args)

        class Base:
            def size(self):
                self.seen = True
                return 1

        class Outer:
            class Inner(Base):
                __hidden = 5

                @twice
                def size(self):
                    super().size()
                    def local(n):
                        return n + self.__hidden
                    return local(1) + len(local.__qualname__) + hasattr(self, "seen")

        if Base:
            def scale(n, by=3, *, plus=4):
                return n * by + plus
    """)

    def load(source):
        names = {"__name__": "m"}
        exec(compile(source, "m.py", "exec"), names)
        return names

    def behaviour(names):
        try:
            return names["Outer"].Inner().size(), names["scale"](2)
        except Exception as error:
            return type(error)

    swapped = [each for each in found if each.owner in ("Outer.Inner.size", "scale")]
    assert len(swapped) > 12
    live = load(module.data)
    monkeypatch.syspath_prepend(GUEST)
    functions = import_module("sdd_swap").Functions({"m.py"})
    for mutant in swapped:
        inner, scale = live["Outer"].Inner.size.__closure__[0].cell_contents, live["scale"]
        saved = inner.__code__, scale.__code__, scale.__defaults__, dict(scale.__kwdefaults__)
        (edit,) = functions.edits({"file": "m.py", **swap_instructions(module, mutant)})
        setattr(*edit)
        assert behaviour(live) == behaviour(load(mutant.applied(module.data)))
        inner.__code__, scale.__code__, scale.__defaults__, scale.__kwdefaults__ = saved


def test_grafted_code_is_what_compiling_the_whole_mutant_gives():
    module, found = made("""
        "A docstring."
        from __future__ import annotations
        LIMIT: int = max(1,
                         2)

        def one_line(n=1): return n + 1

        @decorate(3)
        async def spread(
            n=4,
        ):  # a comment
            @decorate(5)
            def local():
                global LIMIT
                yield n - 6
            return local

        class Outer(Base, size=7):
            class Inner:
                __hidden = 8

                def size(self):
                    return super().size() * self.__hidden

            @property
            def double(self):
                return [n << 1 for n in self]

            @double.setter
            def double(self, n=9):
                self.n = n
    """)
    original = Original("m.py", module.data)

    def described(code):
        inner = [described(each) if inspect.iscode(each) else each for each in code.co_consts]
        steps = [
            (each.opname.replace("GLOBAL", "NAME"), each.argrepr.partition(" at 0x")[0]) for each in dis.Bytecode(code)
        ]
        return code.co_qualname, code.co_flags, code.co_firstlineno, code.co_freevars, code.co_cellvars, steps, inner

    assert len(found) > 20
    for content in (each.applied(module.data) for each in found):
        assert described(original.compiled(content)) == described(compile(content, "m.py", "exec", dont_inherit=True))
    # The old code is used as it is, and not compiled again.
    first, second = (
        original.compiled(each.applied(module.data)).co_consts
        for each in found
        if each.replacement in ("2", "3") and each.line < 5
    )
    assert [one.co_name for one in first for other in second if inspect.iscode(one) and one is other] == [
        "spread",
        "Outer",
    ]
