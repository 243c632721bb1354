"""Open tasks that cannot pass alone, joined into one task."""

from collections.abc import Iterable
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter
from heapq import heappop, heappush

from sdd.core.paths import file_of
from sdd.core.task import NOT_CODE, Task


def ordered(tasks: list[Task]) -> list[Task]:
    """In dependency order, and otherwise as written. Raises CycleError with the IDs."""
    by_id = {task.id: task for task in tasks}
    sorter = TopologicalSorter({task.id: [name for name in task.after if name in by_id] for task in tasks})
    sorter.prepare()
    ready: list[tuple[int, str]] = []
    order = []
    while sorter.is_active():
        for name in sorter.get_ready():
            heappush(ready, (by_id[name].line, name))
        order.append(by_id[name := heappop(ready)[1]])
        sorter.done(name)
    return order


def companies(tasks: list[Task]) -> list[list[Task]]:
    """The open tasks of one checklist. Those that say `with`, or share a test to write or to pass, go together."""
    code = {task.id: task for task in tasks if task.kind not in NOT_CODE}
    leader = {task.id: task.id for task in tasks}

    def leader_of(name: str) -> str:
        while leader[name] != name:
            name = leader[name]
        return name

    first_with: dict[str, str] = {}
    writer_of = {path: task.id for task in code.values() for path in task.writes}
    for task in code.values():
        sharing = [first_with.setdefault(test, task.id) for test in task.tests if task.kind != "refactor"]
        sharing += [writer_of[path] for path in task.test_files if path in writer_of]
        for other in (*sharing, *(name for name in task.partners if name in code)):
            leader[leader_of(task.id)] = leader_of(other)
    while True:
        found: dict[str, list[Task]] = {}
        for task in tasks:
            found.setdefault(leader_of(task.id), []).append(task)
        needs = {
            name: {leader_of(other) for task in members for other in task.after if other in code} - {name}
            for name, members in found.items()
            if name in code
        }
        try:
            TopologicalSorter(needs).prepare()
        except CycleError as cycle:  # a task that must come between two members is one too
            leader |= dict.fromkeys(cycle.args[1], cycle.args[1][0])
        else:
            return list(found.values())


def joined(members: list[Task]) -> Task:
    if len(members) == 1:
        return members[0]

    def union(values: Iterable[tuple[str, ...]], without: Iterable[str] = ()) -> tuple[str, ...]:
        left_out = set(without)
        return tuple(dict.fromkeys(each for own in values for each in own if file_of(each) not in left_out))

    writes = union(each.writes for each in members)
    return replace(
        members[0],
        id="+".join(each.id for each in members),
        text="Do all of these.\n" + "\n".join(f"{each.id}: {each.text}" for each in members),
        writes=writes,
        reads=union((each.reads for each in members), without=writes),
        tests=union((each.tests for each in members), without=writes),
        after=union((each.after for each in members), without=(each.id for each in members)),
        verify=tuple(dict.fromkeys(command for each in members for command in each.verify)),
        kind="refactor" if all(each.kind == "refactor" for each in members) else "feature",
        covers=union(each.covers for each in members),
        since=max(each.since for each in members),
        inferred=union(each.inferred for each in members),
        members=tuple(members),
    )


def grouped(tasks: list[Task]) -> list[Task]:
    groups = [joined(members) for members in companies(tasks)]
    name_of = {member.id: group.id for group in groups for member in group.members}
    # A step for a person cannot be done in the middle of a group, so it waits for the group and not the reverse.
    between = {task.id for task in groups if task.kind in NOT_CODE and not name_of.keys().isdisjoint(task.after)}
    return ordered(
        [
            replace(
                each,
                after=tuple(name_of.get(name, name) for name in each.after if not (each.members and name in between)),
            )
            for each in groups
        ]
    )
