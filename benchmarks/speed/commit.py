"""A commit on a developer's machine, where every tool's caches are warm."""

from collections.abc import Iterator
from functools import partial
from random import Random

from benchmarks.environments import sdd_program
from benchmarks.measuring import Plan, medians, print_table, seconds, timed, times
from benchmarks.speed import edits
from benchmarks.speed.contenders import ALONE, PEERS, peers, sdd_check, stage_next
from benchmarks.speed.samples import COMPARED, Checkout, checkout, resident

_ROUNDS = ((15, 3), (5, 1))  # on a small package and a large one: of a one-file change, and of 50 files


def fill_caches(sample: Checkout) -> None:
    for name, command in peers(sample).items():
        timed(partial(sample.run, "mypy", owner=name))
        timed(command)
    timed(partial(sample.run, sdd_program(), "check", "--all", "--gate", "types", owner="cold", variables=ALONE))


def run(plan: Plan) -> None:
    header = ("Package", "Change", *PEERS, "sdd", "Faster by", "sdd, no resident", "Faster by")
    print_table(header, (row for name in plan.samples or COMPARED for row in _rows(name, plan)))


def _rows(name: str, plan: Plan) -> Iterator[list[str]]:
    sample, random = checkout(name), Random(plan.seed)
    commands = {**peers(sample), "warm": sdd_check(sample), "cold": sdd_check(sample, "cold", **ALONE)}
    with resident(sample):
        fill_caches(sample)
        for change, edit in edits.TIMED.items():
            rounds = plan.repeat or _ROUNDS[sample.is_large][edit is edits.fifty_files]
            found = medians(commands, rounds, partial(stage_next, sample, edit, random))
            best = min(found[peer] for peer in PEERS)
            ours = [cell for state in ("warm", "cold") for cell in (seconds(found[state]), times(best / found[state]))]
            yield [sample.label, change, *(seconds(found[peer]) for peer in PEERS), *ours]
