"""Loads and ticks every tasks.md at HEAD of the given clones: python -m benchmarks.specs.checklists CLONE..."""

import re
import subprocess
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from markdown_it import MarkdownIt

from benchmarks.measuring import print_table
from sdd.core.errors import HubError
from sdd.hub.checklist import entries, tick
from sdd.hub.dialects import dialect_of, is_checklist
from sdd.hub.tasks import load_tasks
from sdd.workspace.git import Repository


def checklists_of(clone: str) -> Iterator[tuple[str, bytes]]:
    """An archived OpenSpec change is read as it was before it was archived."""

    def git(*arguments: str) -> bytes:
        return subprocess.run(["git", "-C", clone, *arguments], capture_output=True, check=True).stdout

    for path in git("ls-tree", "-r", "-z", "--name-only", "HEAD").decode(errors="replace").split("\0"):
        if is_checklist(active := path.replace("changes/archive/", "changes/")):
            yield active, git("show", f"HEAD:{path}")


def boxes(data: bytes) -> int:
    """The list items that open with a box, as a CommonMark parser sees them."""
    tokens = MarkdownIt().disable("inline").parse(data.decode("utf-8-sig"))
    items = (tokens[at + 2] for at, token in enumerate(tokens[:-2]) if token.type == "list_item_open")
    return sum(bool(re.match(r"\[[ xX~/!>?-]\](?![(\[])", each.content)) for each in items)


def ticks_cleanly(path: str, data: bytes) -> bool:
    """Each box, emptied first if need be, differs by one byte once it is ticked."""
    emptied = re.sub(rb"\[[xX]\]", b"[ ]", data)
    for entry in entries(path, emptied):
        old, new = emptied.splitlines(keepends=True), tick(emptied, entry.line).splitlines(keepends=True)
        was, now = old.pop(entry.line - 1), new.pop(entry.line - 1)
        if old != new or [b for a, b in zip(was, now, strict=False) if a != b] != [ord("x")] or len(was) != len(now):
            return False
    return True


def main(clones: list[str]) -> None:
    empty, counts, homes = Repository(Path.cwd()).empty, defaultdict[str, Counter[str]](Counter), defaultdict(set)
    for clone in clones:
        for path, data in checklists_of(clone):
            dialect, found = dialect_of(path, data.decode(errors="replace")), len(entries(path, data))
            try:
                load_tasks(empty.with_files({path: data}), path)
                problem = ""
            except HubError as error:
                problem = str(error)
            checks = {"load": not problem, "same count": found == boxes(data), "clean tick": ticks_cleanly(path, data)}
            counts[dialect].update({"files": 1, "tasks": found, **checks})
            homes[dialect].add(clone)
            if not all(checks.values()):
                print(f"{clone} {path}: {found} tasks, {boxes(data)} boxes, {checks}. {problem}", file=sys.stderr)
    columns = ("files", "tasks", "load", "same count", "clean tick")
    rows = ((name, len(homes[name]), *(int(each[key]) for key in columns)) for name, each in counts.items())
    print_table(("format", "repositories", *columns), rows)


if __name__ == "__main__":
    main(sys.argv[1:])
