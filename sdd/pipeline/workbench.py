"""The copy of a tree that a coding agent edits, and its edits in the form of a reply."""

from dataclasses import dataclass
from pathlib import Path

from sdd.prompt.fences import fenced
from sdd.prompt.reply import WHOLE
from sdd.workspace.git import Repository, start_repository, without_git_variables
from sdd.workspace.snapshot import Snapshot
from sdd.workspace.tree import Tree


@dataclass(frozen=True)
class Copy:
    tree: Tree
    writes: tuple[str, ...]

    def lay_out(self, folder: Path) -> None:
        """With no links, as one could lead the agent's edits out of the copy."""
        Snapshot(folder).restore(self.tree.only(self.tree.is_file))
        start_repository(folder)

    def changes(self, folder: Path) -> str:
        """The notes and caches that agents leave are not changes."""
        repo, before = Repository(folder, without_git_variables()), self.tree.only(self.tree.is_file)
        listed = repo.listed("--cached", "--others", "--exclude-standard")
        added = [path for path in listed if not any(part.startswith((".", "__pycache__")) for part in path.split("/"))]
        after = repo.from_disk(before, {*before, *added, *self.writes})
        return "\n\n".join(
            fenced(path, after.text(path), f"{path} {WHOLE}") if after.is_file(path) else f"DELETE: {path}"
            for path in before.differences(after)
            if before.get(path) != after.get(path)
        )
