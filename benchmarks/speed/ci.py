"""The same changes with every cache empty, as in a CI job or a new clone."""

import shutil
from collections.abc import Iterator
from functools import partial
from random import Random

from benchmarks.measuring import Plan, medians, print_table, seconds, times
from benchmarks.speed import edits
from benchmarks.speed.contenders import PEERS, peers, sdd_check, stage_next
from benchmarks.speed.samples import COMPARED, checkout


def run(plan: Plan) -> None:
    header = ("Package", "Change", *PEERS, "sdd", "Faster by")
    print_table(header, (row for name in plan.samples or COMPARED for row in _rows(name, plan)))


def _rows(name: str, plan: Plan) -> Iterator[list[str]]:
    sample, random = checkout(name, "-ci"), Random(plan.seed)
    commands = {**peers(sample), "sdd": sdd_check(sample, CI="true")}

    def afresh(edit: edits.Edit) -> None:
        stage_next(sample, edit, random)
        shutil.rmtree(sample.caches(""), ignore_errors=True)

    for change, edit in edits.TIMED.items():
        rounds = plan.repeat or (1 if edit is edits.fifty_files else 3 if sample.is_large else 5)
        found = medians(commands, rounds, partial(afresh, edit))
        best = min(found[peer] for peer in PEERS)
        yield [sample.label, change, *map(seconds, found.values()), times(best / found["sdd"])]
