OLD = """
    def old(n):
        total = n + 1
        return total
"""


def test_only_new_statements_count_wherever_they_run(repo, check):
    repo.commit({"src/shop/a.py": OLD})
    source = """
        import sys
        from typing import TYPE_CHECKING

        if TYPE_CHECKING:
            import absent

        def moved(n: int) -> int:
            total = n + 1
            return total

        def sign(n):
            if n < 0:
                print("negative")
                return -1
            if n > 100:  # pragma: no cover
                return 100
            return max(
                1,
                0,
            )

        def in_thread(seen):
            seen.append(1)

        def in_fork():
            return 0

        def in_child():
            return 0

        def never():
            return 0

        if __name__ == "__main__":
            sys.exit(in_child())
    """
    test = """
        import multiprocessing, subprocess, sys, threading
        from shop import b

        def test_all():
            assert b.sign(5) == 1
            fork = multiprocessing.get_context("fork").Process(target=b.in_fork)
            for each in (fork, threading.Thread(target=b.in_thread, args=([],))):
                each.start()
                each.join()
            subprocess.run([sys.executable, "-m", "shop.b"], check=True)
    """
    repo.write({"src/shop/a.py": None, "src/shop/b.py": source, "tests/test_b.py": test})
    result = check("tests coverage")
    assert (result.code, result["coverage"]["covered"], result["coverage"]["statements"]) == (1, 5, 8)
    assert [(each["path"], each["line"], each["message"]) for each in result.findings] == [
        (
            "src/shop/b.py",
            13,
            "Tests run 62% of the changed statements, and 80% is required. Add tests for lines 13, 14, 32.",
        )
    ]


def test_a_copy_of_old_code_is_new_and_a_reformatting_is_not(repo, check):
    repo.commit({"src/shop/a.py": OLD, "tests/test_a.py": "def test_a():\n    assert True\n"})
    repo.write({"src/shop/a.py": OLD.replace("n + 1", "(n+1)  # one more")})
    assert check("coverage mutation").statuses == ["skipped", "skipped"]
    repo.write({"src/shop/a.py": OLD + OLD.replace("old", "copy")})
    result = check("coverage")
    assert (result.code, result["coverage"]["statements"]) == (1, 2)


def test_each_domain_has_its_own_threshold_and_a_long_list_is_cut(repo, check):
    body = "def f():\n" + "".join(f"    a{at} = {at}\n" for at in range(31))
    repo.commit(
        {
            "rules/baseline.yaml": "thresholds: {coverage: 50}",
            "rules/domains/b.yaml": "paths: b.py\nthresholds: {coverage: 51}",
        }
    )
    half = "{} = 1\ndef f():\n    return {}\n".format
    test = "import a, b\ndef test_a():\n    assert a.a\n"
    repo.write({"a.py": half("a", 1), "b.py": half("b", 2), "tests/test_a.py": test})
    (finding,) = check("coverage").findings
    assert (finding["rule"], finding["path"], finding["origin"]) == ("low-coverage", "b.py", "rules/domains/b.yaml:2")
    assert finding["message"].endswith("50% of the changed statements, and 51% is required. Add tests for line 3.")
    repo.write({"b.py": body})
    assert check("coverage").findings[0]["message"].endswith(", 30, 31 and more.")
