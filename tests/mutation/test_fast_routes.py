"""What the fast routes leave out must make no difference to a verdict."""

import subprocess
import sys

import pytest

ONE = "def one():\n    return 1\n"


def test_values_of_parametrize_reach_tests_and_fixtures_as_usual(repo, check):
    ways = ("direct", "indirect", "through", "overridden")
    test = """
        import pytest
        from shop import ways

        @pytest.fixture
        def half(request):
            return request.param // 2

        @pytest.fixture
        def double(n):
            return 2 * n

        @pytest.mark.parametrize("n", [1])
        def test_direct(n):
            assert ways.direct() == n

        @pytest.mark.parametrize("half", [2], indirect=True)
        def test_indirect(half):
            assert ways.indirect() == half

        @pytest.mark.parametrize("n", [3], scope="module")
        def test_through(double, n):
            assert ways.through() == double - n - 2

        @pytest.mark.parametrize("half", [1])
        def test_overridden(half):
            assert ways.overridden() == half
    """
    repo.write({"src/shop/ways.py": "".join(ONE.replace("one", name) for name in ways), "tests/test_ways.py": test})
    result = check("mutation")
    assert [result.fates(name) for name in ways] == [{("killed", "swap")}] * len(ways)


@pytest.mark.parametrize(
    "hook",
    [
        "def pytest_pyfunc_call(pyfuncitem):\n    pyfuncitem.obj(ANY)\n    return True",
        "def pytest_fixture_setup(fixturedef):\n    fixturedef.cached_result = (ANY, 1, None)\n    return 0",
    ],
)
def test_a_plug_in_that_calls_tests_or_makes_their_values_is_heard(repo, check, hook):
    test = """
        import pytest
        from shop.a import one

        @pytest.mark.parametrize("n", [1])
        def test_one(n):
            assert one() == n
    """
    conftest = f"from unittest.mock import ANY\n{hook}\n"
    repo.write({"src/shop/a.py": ONE, "tests/test_a.py": test, "tests/conftest.py": conftest})
    assert check("mutation").fates("one") == {("survived", "swap")}


def test_what_one_test_does_to_streams_and_filters_does_not_reach_the_next(repo, check):
    test = """
        import io, sys, warnings
        from shop.a import one

        def test_first():
            one()
            warnings.simplefilter("error")
            (closed := io.StringIO()).close()
            sys.stdout = closed

        def test_second():
            if one() != 1:
                print("changed")
                warnings.warn("changed")
    """
    repo.write({"src/shop/a.py": ONE, "tests/test_a.py": test})
    assert check("mutation").fates("one") == {("survived", "swap")}


def test_a_library_s_fork_handler_still_runs(repo, check):
    test = """
        import os
        from shop.a import one

        owner = [os.getpid()]
        os.register_at_fork(after_in_child=lambda: owner.append(os.getpid()))

        def test_owner():
            assert (owner[-1], one()) == (os.getpid(), 1)
    """
    repo.write({"src/shop/a.py": ONE, "tests/test_a.py": test})
    assert check("mutation").fates("one") == {("killed", "swap")}


def test_cases_that_a_mutant_renames_stand_in_unless_one_was_failing(repo, check):
    test = """
        import pytest
        from shop.a import CHECKED, FREE, OLD

        @pytest.mark.parametrize("n", [CHECKED])
        def test_checked(n):
            assert n == 1

        @pytest.mark.parametrize("n", [FREE])
        def test_free(n):
            pass

        @pytest.mark.parametrize("n", [OLD, pytest.param([OLD], id=f"not-{OLD}", marks=pytest.mark.skip)])
        def test_old(n):
            assert n == 1
    """
    repo.write({"src/shop/a.py": "CHECKED = 1\nFREE = 1\nOLD = 1\n", "tests/test_a.py": test})
    assert {(each["span"][0], each["status"], each["route"], *each["tests"]) for each in check("mutation").mutants} == {
        (1, "killed", "refork", "tests/test_a.py::test_checked[1]"),
        (2, "survived", "refork"),
        (3, "killed", "refork"),
    }


@pytest.mark.parametrize("importer", ["", "tests/conftest.py", "tests/a/conftest.py", "tests/b/conftest.py"])
def test_an_import_time_mutant_meets_every_folder_s_tests_and_hooks(repo, check, importer):
    skipping = """
        import pytest

        def pytest_collection_modifyitems(items):
            for item in items:
                if item.name == "test_skipped":
                    item.add_marker(pytest.mark.skip)
    """
    files = {
        "src/shop/a.py": "A = 1\nB = 1\nC = 1\n",
        "conftest.py": skipping,
        "tests/a/test_a.py": "from shop import a\ndef test_a():\n    assert a.A == 1\n",
        "tests/b/test_b.py": "from shop import a\nassert a.B == 1\ndef test_skipped():\n    assert a.C == 1\n",
    }
    repo.write(files | ({importer: "import shop.a\n"} if importer else {}))
    fates = {(each["span"][0], each["status"], each["route"]) for each in check("mutation").mutants}
    assert fates == {(1, "killed", "refork"), (2, "killed", "refork"), (3, "survived", "refork")}


def test_a_test_that_reads_the_text_of_an_assert_still_kills(repo, check):
    test = """
        import pytest
        from shop.a import one

        def test_text():
            with pytest.raises(AssertionError, match="assert 1 == 0"):
                assert one() == 0
    """
    repo.write({"src/shop/a.py": ONE, "tests/test_a.py": test})
    assert check("mutation").fates("one") == {("killed", "fresh")}


def test_a_seed_that_is_set_on_import_holds_in_each_fork(repo, check):
    test = """
        import random
        from shop.a import one

        random.seed(1)

        def test_draw():
            assert random.random() == random.Random(1).random() * one()
    """
    repo.write({"src/shop/a.py": ONE, "tests/test_a.py": test})
    assert check("mutation").fates("one") == {("killed", "swap")}


def test_the_operators_leave_dataclasses_as_they_were():
    code = """if True:
        import dataclasses
        usual = dataclasses.dataclass
        from sdd.source.operators import edits
        import libcst.matchers
        assert dataclasses.dataclass is usual and not dataclasses.is_dataclass(libcst.matchers.While)
        assert [each[2] for each in edits("a.lower() + b")] == ["-", "upper"]
        assert libcst.matchers.While(test=1).test == 1 and dataclasses.is_dataclass(libcst.matchers.While)
    """
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.slow
@pytest.mark.parametrize("version", ["7.4.4", "8.4.2"])
def test_older_versions_of_pytest_take_the_fast_routes(repo, check, site_packages, version):
    (site_packages / "pytest.pth").unlink()
    subprocess.run(
        [sys.executable, "-m", "pip", "install", "--target", site_packages, f"pytest=={version}"], check=True
    )
    test = """
        import pytest
        from shop import a

        @pytest.mark.parametrize("n", [1])
        def test_one(n):
            assert a.one() == a.ONE == n
    """
    repo.write(
        {
            "src/shop/a.py": f"ONE = 1\n{ONE}",
            "tests/__init__.py": "",
            "tests/a/__init__.py": "",
            "tests/a/test_a.py": test,
        }
    )
    result = check("mutation")
    assert (result.fates("one"), result.fates("")) == ({("killed", "swap")}, {("killed", "refork")})
