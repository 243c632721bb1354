import fcntl
import json
import os
import shutil
import signal
import subprocess
import time

import pytest

ADULT = "def is_adult(age):\n    return age >= 18\n"
IMPORT = "from shop.age import is_adult\n"
THOROUGH = IMPORT + "def test_age():\n    assert is_adult(18) and not is_adult(17)\n"
HOLLOW = IMPORT + "def test_age():\n    is_adult(18)\n"


def tally(result):
    return tuple(result["mutation"][name] for name in ("killed", "survived", "uncovered"))


def test_hollow_tests_are_rejected_with_diffs_and_a_report(repo, check, tmp_path):
    source = ADULT + "\ndef unused(n):\n    return n\n\ndef plain(box):\n    del box.item\n"
    repo.write({"src/shop/age.py": source, "tests/test_age.py": HOLLOW})
    state = repo.state()
    result = check("tests mutation", "--report", f"mutants={tmp_path / 'mutants.json'}")
    assert (result.code, tally(result)) == (1, (0, 2, 1))
    assert [(each["line"], each["detail"]) for each in result.findings] == [
        (2, "- return age >= 18\n+ return age > 18\n  run by tests/test_age.py::test_age"),
        (5, "- return n\n+ return None\n  no test runs this line"),
    ]
    assert result["mutation"]["notes"] == ["Changed code with no mutants, so not measured: src/shop/age.py:plain"]
    assert repo.state() == state
    report = json.loads((tmp_path / "mutants.json").read_text())
    file = report["files"]["src/shop/age.py"]
    assert (file["source"], [each["status"] for each in file["mutants"]]) == (source, ["Survived"] * 2 + ["NoCoverage"])
    assert file["mutants"][0] == {
        "id": "0",
        "mutatorName": "operator",
        "replacement": ">",
        "location": {"start": {"line": 2, "column": 16}, "end": {"line": 2, "column": 18}},
        "status": "Survived",
        "coveredBy": ["tests/test_age.py::test_age"],
    }
    assert report["testFiles"]["tests/test_age.py"]["tests"][0]["id"] == "tests/test_age.py::test_age"


def test_code_with_no_mutants_is_not_measured(repo, check):
    repo.write({"src/shop/age.py": "def is_adult(age):\n    del age\n", "tests/test_age.py": HOLLOW})
    gate = check("mutation")["mutation"]
    assert (gate["status"], "killed" in gate) == ("skipped", False)
    assert "not measured" in gate["reason"]


AWKWARD = {
    "src/shop/hard.py": """
        import functools

        def build():
            return 2

        FACTOR = build()

        @functools.cache
        def cached():
            return 7

        def fixture_only():
            return 5

        def in_child():
            return 3

        def numbers():
            yield 1

        STARTED = numbers()

        class Box:
            size = 4

            @property
            def double(self):
                return self.size << 1
    """,
    "src/shop/late.py": "def late():\n    return 9\n",
    "tests/test_hard.py": """
        import subprocess, sys
        import pytest
        from shop import hard
        from shop.hard import FACTOR

        @pytest.fixture(scope="module")
        def five():
            return hard.fixture_only()

        def test_warms(five):
            hard.cached()

        def test_cached():
            assert hard.cached() == 7

        def test_fixture(five):
            assert five == 5

        @pytest.mark.parametrize("factor", [FACTOR])
        def test_factor(factor):
            assert factor == 2

        def test_child():
            code = "from shop.hard import in_child; exit(in_child())"
            assert subprocess.run([sys.executable, "-c", code]).returncode == 3

        def test_generator():
            assert next(hard.STARTED) == 1

        @pytest.mark.parametrize("file", [__file__])
        def test_late(file):
            from shop.late import late
            assert late() == 9

        def test_box():
            assert hard.Box().double > 7
    """,
}


def test_each_route_agrees_with_the_reference_and_with_plain_pytest(repo, check, tmp_path):
    repo.write(AWKWARD)
    fast = check("mutation")
    routes = {name: {route for _, route in fast.fates(name)} for name in {each["function"] for each in fast.mutants}}
    assert {name for name in routes if routes[name] == {"swap"}} == {
        "cached",
        "fixture_only",
        "in_child",
        "late",
        "Box.double",
    }
    assert {name for name in routes if routes[name] == {"refork"}} == {"", "build", "numbers"}
    statuses = [each["status"] for each in fast.mutants]
    assert set(statuses) == {"killed", "survived"}
    reference = check("mutation", "--reference-runner")
    assert [(each["status"], each["route"]) for each in reference.mutants] == [(each, "fresh") for each in statuses]
    copy = shutil.copytree(repo.root, tmp_path / "copy")
    for each in fast.mutants:
        lines, (line, start, _, end) = repo.read(each["path"]).split("\n"), each["span"]
        lines[line - 1] = lines[line - 1][: start - 1] + each["replacement"] + lines[line - 1][end - 1 :]
        (copy / each["path"]).write_text("\n".join(lines))
        env = os.environ | {"PYTHONPATH": "src", "PYTHONDONTWRITEBYTECODE": "1"}
        done = subprocess.run([tmp_path / "venv/bin/python", "-m", "pytest", "-x", "--tb=no"], cwd=copy, env=env)
        assert (done.returncode == 0) == (each["status"] == "survived"), each["diff"]
        shutil.copy(repo.root / each["path"], copy / each["path"])


def test_every_way_that_a_test_can_fail_is_a_kill(repo, check):
    ways = ("subtest", "case", "teardown", "warning", "finaliser", "thread", "log", "doctest", "output")
    source = "".join(f"def {name}():\n    return 1\n" for name in ways)
    test = """
        import logging, threading, unittest, warnings
        import pytest
        from shop import ways

        class Case(unittest.TestCase):
            def test_subtest(self):
                with self.subTest():
                    self.assertEqual(ways.subtest(), 1)

            def test_case(self):
                self.assertEqual(ways.case(), 1)

        @pytest.fixture
        def after():
            yield
            assert ways.teardown() == 1

        def test_teardown(after):
            pass

        @pytest.mark.filterwarnings("error")
        def test_warning():
            if ways.warning() != 1:
                warnings.warn("changed")

        class Dying:
            def __del__(self):
                assert ways.finaliser() == 1

        @pytest.mark.filterwarnings("error")
        def test_finaliser():
            Dying()

        @pytest.mark.filterwarnings("error")
        def test_thread():
            (thread := threading.Thread(target=lambda: 1 / (2 - ways.thread()))).start()
            thread.join()

        def test_log():
            logging.getLogger("shop").error("%s" * ways.log(), "one")

        def test_output(capfd):
            print(ways.output())
            assert capfd.readouterr().out == "1\\n"
    """
    doctest = ">>> from shop import ways\n>>> ways.doctest()\n1\n"
    repo.write({"src/shop/ways.py": source, "tests/test_ways.py": test, "tests/test_ways.txt": doctest})
    result = check("mutation")
    assert [result.fates(name) for name in ways] == [{("killed", "swap")}] * len(ways)


def test_what_pytest_lets_pass_is_no_kill(repo, check):
    ways = ("skip", "skip_case", "xfail", "late_mark", "finaliser")
    source = "import multiprocessing\n" + "".join(f"def {name}():\n    return 1\n" for name in ways)
    # Without `force`, this fails only when one process runs it twice.
    source += "def once(method):\n    multiprocessing.set_start_method(method, force=True)\n"
    test = """
        import unittest
        import pytest
        from shop import ways

        def test_skip():
            ways.skip() == 1 or pytest.skip()

        class Case(unittest.TestCase):
            def test_skip(self):
                ways.skip_case() == 1 or self.skipTest("changed")

        def test_xfail():
            ways.xfail() == 1 or pytest.xfail()

        def test_late_mark(request):
            request.applymarker(pytest.mark.xfail(ways.late_mark() != 1, reason="changed"))
            assert ways.late_mark() == 1

        class Dying:
            def __del__(self):
                assert ways.finaliser() == 1

        def test_finaliser():
            Dying()

        def test_once():
            ways.once("spawn")
    """
    repo.write({"src/shop/ways.py": source, "tests/test_ways.py": test})
    result = check("mutation")
    assert [result.fates(name) for name in ways] == [{("survived", "swap")}] * len(ways)
    assert [each["status"] for each in result.mutants if "force=False" in each["diff"]] == ["survived"]


def test_a_plug_in_that_judges_tests_is_heard(repo, check):
    lenient = """
        import pytest

        @pytest.hookimpl(hookwrapper=True)
        def pytest_runtest_makereport():
            (yield).get_result().outcome = "passed"
    """
    repo.write({"src/shop/age.py": ADULT, "tests/test_age.py": THOROUGH, "tests/conftest.py": lenient})
    assert tally(check("mutation")) == (0, 2, 0)


def test_ctrl_c_ends_the_run_and_its_workers(repo, site_packages, outside):
    test = f"""
        import fcntl, sys, time
        from shop.age import is_adult

        def test_age():
            if not is_adult(18):
                fcntl.flock(held := open("{outside}/held", "w"), fcntl.LOCK_EX)
                open("{outside}/started", "w").close()
                time.sleep(600)
    """
    repo.write({"src/shop/age.py": ADULT, "tests/test_age.py": test})
    with subprocess.Popen(["sdd", "check", "--gate", "mutation"], cwd=repo.root) as process:
        while not (outside / "started").exists():
            assert process.poll() is None
            time.sleep(0.02)
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130
    with open(outside / "held") as file:
        fcntl.flock(file, fcntl.LOCK_EX)  # free once the mutant's process has ended


def test_mutants_that_hang_crash_or_eat_memory_are_stopped_and_tidied_after(repo, check, tmp_path):
    source = """
        import os, time

        ZERO = 0  # pragma: no mutate

        def spin():
            while ZERO < ZERO:
                pass

        def wait():
            while ZERO < ZERO:
                time.sleep(9)  # pragma: no mutate

        def die():
            if ZERO < ZERO:
                os._exit(0)  # pragma: no mutate

        def grow():
            if ZERO < ZERO:
                bytes(2 << 30)  # pragma: no mutate
    """
    test = """
        import pytest
        from shop import risky

        @pytest.mark.parametrize("name", ["spin", "wait", "die", "grow"])
        def test_returns(name):
            getattr(risky, name)()
    """
    repo.write({"src/shop/risky.py": source, "tests/test_risky.py": test})
    result = check("mutation")
    assert [(each["function"], each["status"]) for each in result.mutants] == [
        ("spin", "timeout"),
        ("wait", "timeout"),
        ("die", "killed"),
        ("grow", "killed"),
    ]


def test_a_mutant_cannot_write_outside_its_copy(repo, check, tmp_path):
    target = repo.root / "written"
    source = f"def save(dry):\n    if not dry:\n        open({str(target)!r}, 'w')  # pragma: no mutate\n"
    repo.write(
        {"src/shop/io.py": source, "tests/test_io.py": "from shop.io import save\ndef test_dry():\n    save(True)\n"}
    )
    assert tally(check("mutation")) == (1, 0, 0)
    assert not target.exists()


@pytest.mark.parametrize(
    "litter",
    [
        "os.mkdir('leftover')",
        "os.mkdir(tempfile.gettempdir() + '/leftover')",
        "os.remove('data.txt')",
        "assert open('data.txt').read() == 'a'; open('data.txt', 'w').write('b')",
        "assert not hasattr(os, 'seen'); os.seen = True",
    ],
)
def test_a_test_that_trips_over_its_own_litter_kills_nothing(repo, check, litter):
    test = f"import os, tempfile\n{HOLLOW}    {litter}\n"
    repo.write({"src/shop/age.py": ADULT, "data.txt": "a", "tests/test_age.py": test})
    assert tally(check("mutation")) == (0, 2, 0)


@pytest.fixture
def outside(repo, tmp_path):
    """A folder that tests may write to, and that nothing tidies."""
    (folder := tmp_path / "outside").mkdir()
    repo.commit({"pyproject.toml": repo.read("pyproject.toml") + f'[tool.sdd.sandbox]\nwritable = ["{folder}"]\n'})
    return folder


def test_tests_that_pass_only_once_are_an_error(repo, check, outside):
    repo.write({"src/shop/age.py": ADULT, "tests/test_age.py": f"import os\n{HOLLOW}    os.mkdir('{outside}/once')\n"})
    result = check("mutation")
    assert result.code == 2
    assert "no kill could be trusted" in result["mutation"]["reason"]


# Runs 1 and 2 are the traced run's. In the second case the test passes its first control, and its kill is taken back.
@pytest.mark.parametrize("fails", ["run > 2 and run % 3 != 2", "run > 2 and run != 4"])
def test_a_flaky_test_kills_nothing_and_is_named(repo, check, outside, fails):
    test = f"""
        import os
        from shop.age import is_adult

        def test_flaky():
            is_adult(18)
            run = len(os.listdir("{outside}")) + 1
            os.mkdir(f"{outside}/{{run}}")
            assert not ({fails})

        def test_steady():
            is_adult(18)
    """
    repo.write({"src/shop/age.py": ADULT, "tests/test_age.py": test})
    result = check("mutation")
    assert tally(result) == (0, 2, 0)
    assert result["mutation"]["notes"][0].startswith(
        "1 test failed with no mutant, and could kill none: tests/test_age.py::test_flaky"
    )


@pytest.mark.skipif(os.cpu_count() < 2, reason="one core runs one worker anyway")
def test_workers_that_would_fight_over_a_resource_take_turns(repo, check, outside):
    test = f"""
        import os, time
        from shop.many import many

        def test_locked():
            os.mkdir("{outside}/lock")
            many()
            time.sleep(0.3)
            os.rmdir("{outside}/lock")
    """
    repo.write({"src/shop/many.py": "def many():\n    return 1, 2, 3, 4, 5, 6\n", "tests/test_many.py": test})
    result = check("mutation")
    assert tally(result) == (0, 6, 0)
    assert result["mutation"]["notes"] == ["The tests fail when two runs overlap, so the mutants ran one at a time."]


def test_a_slow_shared_fixture_is_not_taken_for_a_hang(repo, check):
    test = """
        import time, pytest
        from shop.age import is_adult

        @pytest.fixture(scope="session", autouse=True)
        def slow():
            until = time.process_time() + 0.5
            while time.process_time() < until:
                pass

        def test_first():
            pass

        def test_age():
            is_adult(18)
    """
    repo.write({"src/shop/age.py": "def is_adult(age):\n    return age\n", "tests/test_age.py": test})
    assert check("mutation").fates("is_adult") == {("survived", "swap")}


def test_a_test_that_needs_an_earlier_one_kills_only_what_it_should(repo, check):
    test = """
        from shop.age import is_adult
        state = []

        def test_first():
            state.append(1)

        def test_second():
            assert is_adult(30) and state
    """
    repo.write({"src/shop/age.py": "def is_adult(age):\n    return age == 30 or age > 99\n", "tests/test_age.py": test})
    result = check("mutation")
    assert (tally(result), result["mutation"]["notes"]) == ((3, 2, 0), [])


def test_cases_that_each_process_names_differently(repo, check):
    test = """
        import os, pytest
        from shop.age import is_adult

        @pytest.mark.parametrize("case", [(19, True)], ids=lambda case: f"{os.getpid()}")
        def test_age(case):
            assert is_adult(case[0]) == case[1]
    """
    repo.write({"src/shop/age.py": ADULT.replace(">=", ">"), "tests/test_age.py": test})
    assert check("mutation").fates("is_adult") == {("killed", "swap"), ("survived", "swap")}


def test_a_failing_test_kills_nothing_and_is_named(repo, check):
    repo.write({"src/shop/age.py": ADULT, "tests/test_age.py": HOLLOW + "def test_wrong():\n    assert is_adult(1)\n"})
    result = check("mutation")
    assert tally(result) == (0, 2, 0)
    assert result["mutation"]["notes"] == ["1 failing test could kill no mutant: tests/test_age.py::test_wrong."]


def test_an_internal_error_of_pytest_is_not_a_kill(repo, check):
    broken = """
        def pytest_collection_finish(session):
            assert not session.config.option.basetemp
    """
    repo.write({"src/shop/age.py": ADULT, "tests/test_age.py": HOLLOW, "tests/conftest.py": broken})
    assert check("mutation").statuses == ["errored"]


@pytest.mark.parametrize("weakened", ["tests/helper.py", "tests/conftest.py", "ages.txt", "dependency"])
def test_a_kill_does_not_outlive_what_made_it(repo, check, site_packages, weakened):
    (site_packages / "library.py").write_text("ON = 1\n")
    test = """
        import helper, library
        from shop.age import is_adult

        def test_age(on):
            adult = is_adult(18)
            assert adult or not (on and helper.ON and library.ON and "1" in open("ages.txt").read())
    """
    files = {
        "tests/helper.py": "ON = 1\n",
        "tests/conftest.py": "import pytest\n@pytest.fixture\ndef on():\n    return 1\n",
        "ages.txt": "1",
    }
    repo.write({"src/shop/age.py": ADULT, "tests/test_age.py": test, **files})
    assert tally(check("mutation")) == (2, 0, 0)
    if weakened == "dependency":
        (site_packages / "library.py").write_text("ON = None\n")
    else:
        repo.write({weakened: files[weakened].replace("1", "0")})
    assert tally(check("mutation")) == (0, 2, 0)


def test_a_second_check_runs_less_and_still_sees_every_edit(repo, check, outside):
    def runs():
        names = sorted((outside / "log").read_text().split())
        (outside / "log").write_text("")
        return names

    log = f"""
        import pytest

        @pytest.fixture(autouse=True)
        def log(request):
            open("{outside}/log", "a").write(request.node.name + " ")
    """
    other = "from shop import age\ndef test_other():\n    assert age.other() is not False\n"
    repo.commit(
        {"src/shop/age.py": "def other():\n    return None\n", "tests/conftest.py": log, "tests/test_other.py": other}
    )
    source = "def other():\n    return None\n" + ADULT
    repo.write({"src/shop/age.py": source, "tests/test_age.py": HOLLOW})
    assert tally(check("mutation")) == (0, 2, 0)
    assert "test_other" in runs()
    repo.write({"tests/test_age.py": THOROUGH})
    assert tally(check("mutation")) == (2, 0, 0)
    assert "test_other" not in runs()
    # Now the other test reaches the function, through an edit of one that it ran.
    calling = source.replace("return None", "return is_adult(18)  # pragma: no mutate")
    repo.write({"src/shop/age.py": calling, "tests/test_age.py": HOLLOW})
    assert tally(check("mutation")) == (2, 0, 0)
    repo.write({"src/shop/age.py": source})
    check("tests mutation"), runs()
    assert tally(check("tests mutation")) == (0, 2, 0)
    assert runs() == ["test_age", "test_age", "test_other"]  # the traced run alone: survivors are cached


@pytest.mark.parametrize(
    ("path", "module", "packages"),
    [
        ("flat/age.py", "flat.age", ["flat"]),
        ("age.py", "age", []),
        ("lib/town/age.py", "town.age", ["lib/town"]),
        ("src/space/town/age.py", "space.town.age", []),
        ("src/shop/age.py", "src.shop.age", []),
    ],
)
def test_layouts_need_no_settings(repo, check, site_packages, path, module, packages):
    (site_packages / "editable.pth").write_text(str(repo.root / path.removesuffix(module.replace(".", "/") + ".py")))
    source = "LIMIT = int(open('limit.txt').read()) + 1  # é\r\ndef is_adult(age):\r\n\treturn age >= LIMIT\r\n"
    repo.write(
        {
            **{f"{each}/__init__.py": "" for each in packages},
            path: b"# coding: latin-1\r\n" + source.encode("latin-1"),
            "limit.txt": "17",
            "tests/conftest.py": f"import {module}\n",
            "tests/test_age.py": THOROUGH.replace("shop.age", module),
        }
    )
    result = check("mutation")
    assert (result.fates("is_adult"), result.fates("")) == ({("killed", "swap")}, {("killed", "refork")})


@pytest.mark.parametrize("name", ["functools", "pluggy"])
def test_a_namespace_does_not_shadow_the_library_that_its_package_is_named_after(repo, check, name):
    test = THOROUGH.replace("shop.age", f"acme.{name}")
    repo.write({f"acme/{name}/__init__.py": f"import {name}\n{ADULT}", "tests/test_age.py": test})
    assert tally(check("mutation")) == (2, 0, 0)


def test_without_fork_each_mutant_gets_a_fresh_process(repo, check, site_packages, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(site_packages))  # ahead of Debian's own sitecustomize
    (site_packages / "sitecustomize.py").write_text("import os\ndel os.fork, os.register_at_fork\n")
    test = IMPORT + "def test_age():\n    assert is_adult(19)\n"
    repo.write({"src/shop/age.py": ADULT.replace(">=", ">"), "tests/test_age.py": test})
    assert check("mutation").fates("is_adult") == {("killed", "fresh"), ("survived", "fresh")}


def test_a_thread_started_on_import_is_not_lost_to_a_fork(repo, check):
    test = """
        from concurrent.futures import ThreadPoolExecutor
        from shop.age import is_adult

        pool = ThreadPoolExecutor(1)
        pool.submit(int).result()

        def test_age():
            assert pool.submit(is_adult, 18).result()
    """
    repo.write({"src/shop/age.py": ADULT, "tests/test_age.py": test})
    assert check("mutation").fates("is_adult") == {("killed", "refork")}


def test_a_time_budget_samples_and_says_so(repo, check):
    repo.commit({"pyproject.toml": repo.read("pyproject.toml") + "[tool.sdd]\nmutation-seconds = 0.5\n"})
    test = "import time\nfrom shop.many import many\ndef test_many():\n    many()\n    time.sleep(0.2)\n"
    repo.write({"src/shop/many.py": f"def many():\n    return {list(range(500))}\n", "tests/test_many.py": test})
    result = check("mutation")
    assert result.code == 1
    assert result["mutation"]["notes"][0].endswith(f"random sample: {len(result.mutants)} of 500 mutants.")
