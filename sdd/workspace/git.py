"""Reads trees from git without writing to the user's repository, and starts scratch ones.

This is the path that every commit waits on, so it calls git's plumbing itself and leaves GitPython, which is slow to
import, to sdd.workspace.history.
"""

import os
import subprocess
import threading
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

from sdd.core.errors import SddError, ToolError
from sdd.workspace.tree import EXECUTABLE, FILE, SUBMODULE, SYMLINK, Entry, Tree


def without_git_variables() -> dict[str, str]:
    """The environment for a child. Under a hook's GIT_* variables, a test's `git add` would hit the user's index."""
    return {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}


def leave_repository() -> None:
    """For a process that goes on to work in scratch ones. Under a git hook or alias, these name the user's."""
    for name in ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"):
        os.environ.pop(name, None)


def _run(folder: Path, *args: str, ok: tuple[int, ...] = (0,), env: dict[str, str] | None = None) -> bytes:
    try:
        done = subprocess.run(
            ["git", "--no-optional-locks", *args], cwd=folder, env=env, stdin=subprocess.DEVNULL, capture_output=True
        )
    except FileNotFoundError:
        raise ToolError("git is not on PATH. Install git 2.31 or later.") from None
    if done.returncode not in ok:
        raise ToolError(f"`git {args[0]}` failed: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout


def start_repository(folder: Path) -> None:
    """Makes a scratch folder a repository with one commit, whatever the user's git settings are.

    GitPython would not do: it adds the inherited GIT_* variables to any environment that it is given.
    """
    env = {**without_git_variables(), "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    env |= {f"GIT_{role}_{part}": "sdd" for role in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL")}
    _run(folder, "init", "-q", "--template=", env=env)
    _run(folder, "add", "-A", env=env)
    _run(folder, "commit", "-q", "--allow-empty", "-m", "Start", env=env)


def _fields(output: bytes) -> list[str]:
    return os.fsdecode(output).split("\0")[:-1]


class Repository:
    def __init__(self, start: Path, env: dict[str, str] | None = None) -> None:
        self._env = env
        try:
            found = _run(start, "rev-parse", "--show-object-format", "--absolute-git-dir", "--show-toplevel", env=env)
        except ToolError as error:
            raise SddError(f"{error}\nRun sdd inside a git work tree (`git init` makes one).") from None
        self.hash_name, git_dir, root = os.fsdecode(found).rstrip("\n").split("\n", 2)
        self.git_dir, self.root = Path(git_dir), Path(root)
        self.empty = Tree({}, self)
        self._reader: subprocess.Popen[bytes] | None = None
        self._reading = threading.Lock()
        self._last = ("", self.empty)
        self._blob = lru_cache(maxsize=512)(self._object)

    def git(self, *args: str, ok: tuple[int, ...] = (0,)) -> bytes:
        return _run(self.root, *args, ok=ok, env=self._env)

    def _object(self, oid: str) -> bytes:
        with self._reading:
            if self._reader is None or self._reader.poll() is not None:
                self._reader = subprocess.Popen(
                    ["git", "cat-file", "--batch"],
                    cwd=self.root,
                    env=self._env,
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                )
            assert self._reader.stdin and self._reader.stdout
            self._reader.stdin.write(f"{oid}\n".encode())
            self._reader.stdin.flush()
            header = self._reader.stdout.readline().split()
            if len(header) != 3:
                raise ToolError(f"git cannot read the object {oid}. Run `git fsck`.")
            return self._reader.stdout.read(int(header[2]) + 1)[:-1]

    def read(self, oid: str) -> bytes:
        return self._blob(oid)

    def close(self) -> None:
        if self._reader:
            self._reader.communicate()
            self._reader = None

    def resolve(self, ref: str) -> str | None:
        found = self.git("rev-parse", "-q", "--verify", "--end-of-options", f"{ref}^{{commit}}", ok=(0, 1))
        return found.decode().strip() or None

    def merging(self) -> list[str]:
        """The commits being merged in. During pre-merge-commit, git names them only in the environment."""
        heads = self.git_dir / "MERGE_HEAD"
        if heads.exists():
            return heads.read_text().split()
        return [name.removeprefix("GITHEAD_") for name in os.environ if name.startswith("GITHEAD_")]

    def commit(self, sha: str | None) -> Tree:
        if sha is None:
            return self.empty
        if sha != self._last[0]:
            entries = {}
            for row in _fields(self.git("ls-tree", "-r", "-z", "--full-tree", sha)):
                about, _, path = row.partition("\t")
                mode, _, oid = about.split()
                entries[path] = Entry(mode, oid)
            self._last = (sha, Tree(entries, self))
        return self._last[1]

    def index(self, head: str | None, *, conflicts: bool = False) -> Tree:
        """What `git commit` would record, from the index that git names for a hook."""
        against = head or self.git("hash-object", "-t", "tree", "--stdin").decode().strip()
        options = ("--cached", "-z", "--no-renames", "--ita-invisible-in-index", "--ignore-submodules=none")
        rows = _fields(self.git("diff-index", *options, against, "--"))
        changes: dict[str, Entry | None] = {}
        for about, path in zip(rows[::2], rows[1::2], strict=True):
            _, mode, _, oid, status = about.split()
            if status == "U" and not conflicts:
                raise SddError(f"{path} has unresolved conflicts. Resolve them and `git add` it.")
            changes[path] = None if status in "DU" else Entry(mode, oid)
        return self.commit(head).with_entries(changes)

    def work_tree(self, head: str | None) -> Tree:
        """The files as they stand, untracked ones included and ignored ones left out."""
        index = self.index(head, conflicts=True)
        loose = self.listed("--modified", "--unmerged", "--others", "--exclude-standard")
        return self.from_disk(index, [path for path in loose if not path.endswith("/")])

    def listed(self, *options: str) -> list[str]:
        rows = _fields(self.git("ls-files", "-z", *options))
        # --unmerged puts "mode oid stage<tab>" before the paths that the index holds.
        return [
            row.partition("\t")[2] if row[:6].isdigit() and row[6:7] == " " and "\t" in row else row for row in rows
        ]

    def from_disk(self, tree: Tree, paths: Iterable[str]) -> Tree:
        """`tree` with these paths as they are in the work tree, byte for byte."""
        changes: dict[str, Entry | None] = {}
        for path in paths:
            file = self.root / path
            if file.is_symlink():
                changes[path] = tree.entry(os.fsencode(os.readlink(file)), SYMLINK)
            elif file.is_file():
                runs = os.name == "posix" and file.stat().st_mode & 0o100
                changes[path] = tree.entry(file.read_bytes(), EXECUTABLE if runs else FILE)
            elif path in tree and tree.entries[path].mode != SUBMODULE:
                changes[path] = None
        return tree.with_entries(changes)

    def ignores(self, path: str) -> bool:
        return bool(self.git("check-ignore", "--", path, ok=(0, 1, 128)))
