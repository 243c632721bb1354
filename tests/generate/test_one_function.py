"""A task of one documented stub: its shorter prompt, and what a model's record changes."""

import pytest
from pricing import GOOD, SOURCE, TESTS, WRONG

from sdd.pipeline.track_record import TRIES, TrackRecord

PURPOSE = "The price of an order line, in cents."
PLAIN = """
    from shop.billing.contracts import Line
    from shop.billing.pricing import line_total

    def test_total() -> None:
        assert line_total(Line(250, 3)) == 750
"""


@pytest.mark.parametrize("example", ["", " So line_total(Line(2, 2)) == 4."])
def test_beside_plain_asserts_a_docstring_is_prose_and_its_examples_stand_in_for_them(shop, generate, example):
    shop.write({TESTS: PLAIN, SOURCE: shop.read(SOURCE).replace(PURPOSE, PURPOSE + example)})
    (prompt,) = generate(["CONTRADICTION: enough."]).prompts
    assert f"`line_total`: {PURPOSE}" in prompt and '"""' not in prompt
    assert ("== 750" in prompt) == (not example)


def test_a_candidate_that_is_far_off_is_written_again_from_its_failures(generate):
    first, second = generate([WRONG, GOOD]).prompts
    assert f'"""{PURPOSE}' in first and "Tests that must pass" in first
    assert "It must get these cases right" in second and "must give 750, not 253" in second
    assert "Tests that must pass" not in second and "unit_cents + line.quantity" not in second


@pytest.mark.parametrize(
    ("tries", "unhelped"),
    [
        ([("repair", "failed")] * (TRIES - 1) + [("rewrite", "failed")], ["m"]),
        ([("repair", "failed")] * (TRIES - 1) + [("restart", "failed"), ("repair", "errored")], []),
        ([("repair", "passed")] + [("repair", "failed")] * (TRIES - 1), []),
        ([("repair", "passed")] + [("repair", "failed")] * TRIES, ["m"]),
    ],
)
def test_a_model_is_unhelped_once_its_last_tries_with_findings_have_all_failed(tries, unhelped):
    record = TrackRecord([])
    for move, status in tries:
        record({"kind": "attempt", "task": "T1", "move": move, "model": "m"})
        record({"kind": "verdict", "task": "T1", "status": status})
    assert record.unhelped() == unhelped
